// Threads and their messages, in the form of Cortex Agents.

#include <fmt/format.h>

#include "app/cortex/response.h"

namespace glossa::app::cortex {
namespace {

constexpr std::int64_t kMaxPageMessages = 100;
constexpr std::size_t kMaxPageBytes = std::size_t{32} << 20;

Json message_json(const turns::Exchange& exchange, bool from_user) {
  const char* role = from_user ? "user" : "assistant";
  std::string payload = from_user ? exchange.user_message : exchange.reply_message;
  if (payload.empty()) {
    const Json item = {{"type", "text"}, {"text", from_user ? exchange.question.text : exchange.question.reply}};
    payload = dump({{"role", role}, {"content", Json::array({item})}});
  }
  const std::int64_t parent = from_user ? assistant_message_id(exchange.parent) : user_message_id(exchange.turn);
  return {{"message_id", from_user ? user_message_id(exchange.turn) : assistant_message_id(exchange.turn)},
          {"parent_id", parent == 0 ? Json() : Json(parent)},
          {"created_on", (from_user ? exchange.asked : exchange.replied.value_or(exchange.asked)).micros / 1000},
          {"role", role},
          {"message_payload", std::move(payload)},
          {"request_id", exchange.request_id},
          {"message_type", "conversation"}};
}

}  // namespace

Json thread_json(const turns::Thread& thread) {
  return {{"thread_id", thread.id},
          {"thread_name", thread.name},
          {"origin_application", thread.origin},
          {"created_on", thread.created.micros / 1000},
          {"updated_on", thread.updated.micros / 1000}};
}

Json thread_page(const Threads& threads, std::int64_t id, std::optional<std::int64_t> size,
                 std::optional<std::int64_t> before) {
  const std::int64_t wanted = size.value_or(20);
  if (wanted < 1 || wanted > kMaxPageMessages) throw invalid(fmt::format("page_size is 1 to {}", kMaxPageMessages));
  const turns::Thread thread = threads.find(id);
  Json messages = Json::array();
  std::size_t bytes = 0;
  std::int64_t next = before.value_or(0) == 0 ? kNewest : *before - 1;  // the newest message that may still be listed
  while (std::ssize(messages) < wanted && bytes < kMaxPageBytes) {
    const std::optional<turns::Exchange> exchange = threads.exchange(thread, turn_of_message(next));
    if (!exchange) break;
    if (exchange->replied && assistant_message_id(exchange->turn) <= next)
      messages.push_back(message_json(*exchange, false));
    if (std::ssize(messages) < wanted) messages.push_back(message_json(*exchange, true));
    bytes += exchange->user_message.size() + exchange->reply_message.size();
    next = user_message_id(exchange->turn) - 1;
  }
  return {{"metadata", thread_json(thread)}, {"messages", std::move(messages)}};
}

}  // namespace glossa::app::cortex
