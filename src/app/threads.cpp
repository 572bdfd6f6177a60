#include "app/threads.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/grounds.h"
#include "base/json.h"
#include "base/text.h"

namespace glossa::app {
namespace {

using agent::ClientResult;

constexpr std::size_t kMaxOriginBytes = 16;
constexpr std::size_t kMaxNameBytes = 1000;
constexpr std::size_t kMaxFeedbackBytes = 65'536;
// A model is told of this many turns, even if the question cannot build on them.
constexpr std::size_t kRecentTurns = 10;

void require_within(std::string_view what, std::size_t size, std::size_t limit) {
  if (size > limit) throw Error(ErrorKind::Limit, fmt::format("{} is longer than {} bytes", what, limit));
}

std::vector<ClientResult> read_client_calls(const std::string& text) {
  std::vector<ClientResult> calls;
  for (const Json& one : text.empty() ? Json::array() : Json::parse(text)) {
    const auto part = [&](const char* key) { return one.at(key).get<std::string>(); };
    calls.push_back({{part("id"), part("type"), part("name"), part("input"), true},
                     {part("result_of"), part("result"), one.at("failed").get<bool>()}});
  }
  return calls;
}

}  // namespace

Threads::Threads(session::Context& context, turns::Log& log)
    : context_(context), log_(log), owner_(agent::owner_of(context)) {}

turns::Thread Threads::create(const std::string& origin) const {
  require_within("origin_application", origin.size(), kMaxOriginBytes);
  return log_.create_thread(owner_, origin);
}

std::vector<turns::Thread> Threads::list(const std::string& origin, std::int64_t before, std::int64_t limit) const {
  return log_.threads(owner_, origin, before, limit);
}

void Threads::rename(std::int64_t id, const std::string& name) const {
  require_within("the thread's name", name.size(), kMaxNameBytes);
  log_.rename_thread(find(id).id, name);
}

std::optional<turns::Exchange> Threads::exchange(const turns::Thread& thread, std::int64_t up_to) const {
  std::optional<turns::Exchange> found = log_.exchange(thread.id, up_to, true);
  if (!found) return found;
  const bool is_theirs = agent::asked_by_same_tenant(context_, found->grounds);
  if (!is_theirs) {
    found->question.text = "This question is withheld: it was asked with other session attributes.";
    found->user_message.clear();
  }
  if (found->replied && (!is_theirs || !agent::still_hold(context_, found->grounds))) {
    found->question.reply = "This reply is withheld: it rests on something that the current role cannot read.";
    found->reply_message.clear();
    found->client_calls.clear();
  }
  return found;
}

bool Threads::allows(std::int64_t thread, std::int64_t turn) const {
  const std::optional<turns::Exchange> found = log_.exchange(find(thread).id, turn, false);
  return found && found->turn == turn && agent::still_hold(context_, found->grounds);
}

std::int64_t Threads::recall(std::int64_t thread, std::optional<std::int64_t> parent, agent::Request& request) const {
  std::optional<turns::Exchange> at = log_.exchange(find(thread).id, parent.value_or(kNewest), false);
  if (parent.value_or(0) != 0 && (!at || at->turn != *parent || !at->replied)) {
    throw invalid(fmt::format("the parent is not an assistant message of thread {}", thread))
        .hint("give the assistant_message_id of an earlier response, or 0 to start afresh");
  }
  const std::int64_t first = at ? at->turn : 0;
  if (!request.client_results.empty()) {
    const bool resumable =
        at && agent::asked_by_same_tenant(context_, at->grounds) && agent::still_hold(context_, at->grounds);
    request.client_results = settle(read_client_calls(resumable ? at->client_calls : ""), request.client_results);
    request.question = at->question.text;
  }

  bool building = true;  // until the last question that stood alone
  for (; at && (building || request.earlier.size() < kRecentTurns); at = log_.exchange(thread, at->parent, false)) {
    if (!at->client_calls.empty() || !agent::asked_by_same_tenant(context_, at->grounds)) continue;
    turns::Question& question = at->question;
    if (request.earlier.size() >= kRecentTurns || !agent::still_hold(context_, at->grounds)) question.reply.clear();
    question.aside = question.aside || !building;
    building = building && (question.aside || at->follows_up);
    if (!question.aside || request.earlier.size() < kRecentTurns) request.earlier.push_back(std::move(question));
  }
  std::ranges::reverse(request.earlier);
  return first;
}

void Threads::give(turns::Feedback feedback) const {
  require_within("the feedback", feedback.message.size() + dump(feedback.categories).size(), kMaxFeedbackBytes);
  if (feedback.thread != 0) find(feedback.thread);
  feedback.owner = owner_;
  feedback.role = context_.access().role();
  feedback.user = context_.circumstances().user;
  log_.add(feedback);
}

std::vector<ClientResult> settle(std::vector<ClientResult> calls, const std::vector<ClientResult>& results) {
  for (const ClientResult& given : results) {
    const auto call = std::ranges::find_if(
        calls, [&](const ClientResult& one) { return one.call.id == given.result.call && one.result.call.empty(); });
    if (call == calls.end()) {
      throw invalid(
          fmt::format("no client-side tool_use with the id '{}' waits for a result", printable(given.result.call)))
          .hint("send a tool_result right after the assistant message that asked for it");
    }
    call->result = given.result;
  }
  for (const ClientResult& one : calls) {
    if (one.result.call.empty()) throw invalid(fmt::format("the tool_use '{}' has no tool_result", one.call.id));
  }
  return calls;
}

std::string client_calls_of(const turns::Turn& turn, const agent::Request& request) {
  if (turn.reply.ending != turns::Reply::Ending::Paused) return "";
  std::vector<ClientResult> calls = request.client_results;
  for (const turns::ToolCall& call : turn.tools) {
    if (call.client_side) calls.push_back({call});
  }
  Json all = Json::array();
  for (const auto& [call, result] : calls) {
    all.push_back({{"id", call.id},
                   {"type", call.type},
                   {"name", call.name},
                   {"input", call.input},
                   {"result_of", result.call},
                   {"result", result.content},
                   {"failed", result.failed}});
  }
  return dump(all);
}

}  // namespace glossa::app
