#include "graph/bolt.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "graph/packstream.h"

namespace glossa::graph {
namespace {

using namespace std::string_view_literals;

// The magic number, then an offer of 5.4 down to 5.0, and three that are unused.
constexpr std::string_view kHandshake = "\x60\x60\xB0\x17\0\4\4\5\0\0\0\0\0\0\0\0\0\0\0\0"sv;
constexpr std::string_view kAgent = "Glossa/1";
constexpr std::size_t kMaxSummaryBytes = std::size_t{4} << 20;
constexpr std::size_t kMaxReasonBytes = 1000;

constexpr std::uint8_t kHello = 0x01;
constexpr std::uint8_t kGoodbye = 0x02;
constexpr std::uint8_t kReset = 0x0F;
constexpr std::uint8_t kRun = 0x10;
constexpr std::uint8_t kPull = 0x3F;
constexpr std::uint8_t kLogon = 0x6A;
constexpr std::uint8_t kSuccess = 0x70;
constexpr std::uint8_t kIgnored = 0x7E;
constexpr std::uint8_t kFailure = 0x7F;

// In chunks, each after its length in two bytes, and then an empty one.
std::string framed(std::uint8_t tag, Json fields = Json::array()) {
  const std::string bytes = encode({tag, std::move(fields)});
  std::string out;
  for (std::size_t at = 0; at < bytes.size(); at += UINT16_MAX) {
    const std::string_view chunk = std::string_view(bytes).substr(at, UINT16_MAX);
    out += {static_cast<char>(chunk.size() >> 8), static_cast<char>(chunk.size())};
    out += chunk;
  }
  return out.append(2, '\0');
}

Json credentials(const Login& login) {
  if (login.secret.empty()) return {{"scheme", "none"}};
  if (login.user.empty()) return {{"scheme", "bearer"}, {"credentials", login.secret}};
  return {{"scheme", "basic"}, {"principal", login.user}, {"credentials", login.secret}};
}

Error out_of_turn() { return {ErrorKind::Failed, "the server sent a message out of turn"}; }

std::string text_at(const Json& map, const char* key) {
  const auto found = map.find(key);
  return found != map.end() && found->is_string() ? found->get<std::string>() : "";
}

// Only what is wrong with the query is told in the server's words. Other messages can describe the server's insides.
Error refusal(const Json& failure) {
  const std::string code = printable(text_at(failure, "code").substr(0, 100));
  if (code.starts_with("Neo.ClientError.Transaction.TransactionTimedOut")) {
    return {ErrorKind::Limit, "the query ran out of time"};
  }
  if (code.starts_with("Neo.ClientError.Statement.") || code.starts_with("Neo.ClientError.Procedure.")) {
    const std::string message = text_at(failure, "message");
    return invalid(printable(message.substr(0, std::min(message.find('\n'), kMaxReasonBytes))));
  }
  return invalid(code == "Neo.ClientError.Security.Unauthorized" ? "the server refused the login" : code);
}

}  // namespace

struct Bolt::Reply {
  std::uint8_t tag = 0;
  Json content;  // a record's list, or a summary's map
};

Bolt::Bolt(const Server& server, const Patience& patience) : server_(server), channel_(server.endpoint, patience) {
  channel_.write(kHandshake, patience);
  const std::string_view version = channel_.read(4, patience);
  const int minor = static_cast<unsigned char>(version[2]);
  if (!version.starts_with("\0\0"sv) || version[3] != 5 || minor > 4) {
    throw Error(ErrorKind::Failed, fmt::format("{} does not speak Bolt 5; it takes the Bolt port of Neo4j 5 or later",
                                               server.endpoint.show()));
  }
  Json hello = {{"user_agent", kAgent}};
  if (minor >= 3) hello["bolt_agent"] = {{"product", kAgent}};
  if (server.routing) hello["routing"] = {{"address", server.endpoint.show()}};
  if (minor == 0) hello.update(credentials(server.login));
  std::string greeting = framed(kHello, Json::array({hello}));
  if (minor > 0) greeting += framed(kLogon, Json::array({credentials(server.login)}));
  channel_.write(greeting, patience);
  succeeded(receive_summary(patience), patience);
  if (minor > 0) succeeded(receive_summary(patience), patience);
  signed_in_ = ready_ = true;
}

Bolt::~Bolt() { channel_.offer(framed(ready_ ? kGoodbye : kReset)); }

std::optional<Bolt::Reply> Bolt::receive(std::size_t most, const Patience& patience) {
  std::string bytes;
  while (true) {
    const std::string_view length = channel_.read(2, patience);
    const std::size_t size = static_cast<unsigned char>(length[0]) << 8 | static_cast<unsigned char>(length[1]);
    // Before a message, an empty chunk only keeps the connection alive.
    if (size == 0 && !bytes.empty()) break;
    if (bytes.size() + size > most) return std::nullopt;
    bytes += channel_.read(size, patience);
  }
  Message message = decode(bytes);
  if (message.tag == kIgnored) return Reply{kIgnored};
  const Json::value_t wanted = message.tag == kRecordTag ? Json::value_t::array : Json::value_t::object;
  if (message.fields.size() != 1 || message.fields[0].type() != wanted) throw out_of_turn();
  return Reply{message.tag, std::move(message.fields[0])};
}

Bolt::Reply Bolt::receive_summary(const Patience& patience) {
  std::optional<Reply> reply = receive(kMaxSummaryBytes, patience);
  if (!reply) throw Error(ErrorKind::Failed, "the server sent a message that is too long");
  return std::move(*reply);
}

Json Bolt::succeeded(Reply reply, const Patience& patience) {
  if (reply.tag == kSuccess) return std::move(reply.content);
  if (reply.tag != kFailure) throw out_of_turn();
  if (!signed_in_) reply.content.erase("message");
  // After a fault in anything but the query, such as an expired login, a new connection stands the better chance.
  if (signed_in_ && text_at(reply.content, "code").starts_with("Neo.ClientError.Statement.")) {
    channel_.write(framed(kReset), patience);
    std::uint8_t tag = kIgnored;
    while (tag == kIgnored) tag = receive_summary(patience).tag;
    ready_ = tag == kSuccess;
  }
  throw refusal(reply.content);
}

Records Bolt::run(const std::string& query, const Json& parameters, const Caps& caps, const Patience& patience) {
  patience.check();
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(patience.deadline - std::chrono::steady_clock::now());
  Json extra = {{"mode", "r"}, {"tx_timeout", std::max<std::int64_t>(left.count(), 1)}};
  if (!server_.database.empty()) extra["db"] = server_.database;
  ready_ = answered_ = false;
  channel_.write(framed(kRun, Json::array({query, parameters, std::move(extra)})) +
                     framed(kPull, Json::array({{{"n", caps.rows + 1}}})),
                 patience);
  const Json columns = succeeded(receive_summary(patience), patience)["fields"];
  answered_ = true;
  if (!columns.is_array() || !std::ranges::all_of(columns, &Json::is_string)) throw out_of_turn();

  Records records;
  for (std::size_t bytes = 0;;) {
    // A float can take more bytes on the wire than in JSON.
    std::optional<Reply> reply = receive(std::max(3 * caps.bytes, kMaxSummaryBytes), patience);
    if (reply && reply->tag != kRecordTag) {
      const Json summary = succeeded(std::move(*reply), patience);
      if (summary.contains("has_more") && summary["has_more"] != false) throw out_of_turn();
      records.type = text_at(summary, "type");
      ready_ = true;
      return records;
    }
    if (!reply || records.rows.size() == caps.rows) break;
    if (reply->content.size() != columns.size()) throw out_of_turn();
    Json::object_t row;
    row.reserve(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) row.emplace_back(columns[i], std::move(reply->content[i]));
    Json object(std::move(row));
    bytes += dump(object).size() + 1;
    if (bytes > caps.bytes) break;
    records.rows.push_back(std::move(object));
  }
  records.truncated = true;
  return records;
}

}  // namespace glossa::graph
