#include "monitor/statements.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "monitor/external_agent.h"
#include "monitor/filters.h"
#include "monitor/sight.h"
#include "monitor/turn_details.h"
#include "session/clearance.h"
#include "turns/people.h"
#include "turns/report.h"
#include "turns/retention.h"

namespace glossa::monitor {
namespace {

using session::Context;
using session::text_or_null;
using turns::Entry;
using turns::Filter;

constexpr std::size_t kMaxRatingBytes = 65'536;

ResultSet show_turns(const turns::Log& log, Context& context, sql::Parser& parser) {
  session::count_protected_as_read(context);
  turns::Listing listing;
  while (!parser.at_end()) {
    if (parser.accept("LIMIT")) {
      parser.accept("=");
      listing.limit = parser.integer();
    } else if (parser.accept("AFTER =")) {
      listing.after = parse_cursor(parser.string());
    } else {
      read_filter(parser, listing.filter);
    }
  }
  return list_turns(context, log, listing);
}

ResultSet show_turn_report(const turns::Log& log, Context& context, sql::Parser& parser) {
  std::vector<std::string> by;
  if (parser.accept("BY")) {
    do {
      if (parser.peek().kind != sql::Token::Kind::Word) throw parser.unexpected(enumerate(turns::report_keys(), "or"));
      by.push_back(parser.next().text);
    } while (parser.accept(","));
  }
  Filter filter;
  while (!parser.at_end()) read_filter(parser, filter);
  return report_turns(context, log, filter, by);
}

void require_listable(std::size_t limit) {
  if (limit <= kMaxListedTurns) return;
  throw Error(ErrorKind::Limit, fmt::format("at most {} are listed at once", kMaxListedTurns))
      .hint("go on AFTER the last one, or query SNOWFLAKE.LOCAL.TURNS_V1");
}

ResultSet show_turn_feedback(const turns::Log& log, Context& context, sql::Parser& parser) {
  session::count_protected_as_read(context);
  const std::size_t limit = parser.accept("LIMIT") ? parser.integer() : turns::Listing().limit;
  const std::int64_t after = parser.accept("AFTER =") ? parser.integer() : 0;
  require_listable(limit);
  using Of = Type::Kind;
  ResultSet result{{{"id", {Of::Integer}},
                    {"given_at", {Of::Timestamp}},
                    {"turn", {Of::Integer}},
                    {"agent", {Of::Text}},
                    {"user", {Of::Text}},
                    {"positive", {Of::Boolean}},
                    {"message", {Of::Text}},
                    {"categories", {Of::Array}}}};
  for (const turns::Feedback& one : turns::list_feedback(log, sight_of(context), after, limit)) {
    const catalog::Object* agent = one.target != 0 ? context.snapshot().find(one.target) : nullptr;
    const bool named = agent != nullptr && context.access().sees(*agent);
    result.rows.push_back({one.id, one.given, one.turn != 0 ? Value(one.turn) : Value(),
                           text_or_null(named ? context.snapshot().name_of(*agent).show() : ""), text_or_null(one.user),
                           one.positive, text_or_null(one.message), JsonText{dump(one.categories)}});
  }
  return result;
}

}  // namespace

std::int64_t turn_argument(const Value& value) {
  if (const auto id = parse_count<std::int64_t>(to_text(value)); id && *id > 0) return *id;
  throw invalid("a turn's id is a whole number").hint("SHOW TURNS lists them");
}

turns::Cursor parse_cursor(const std::string& text) {
  const std::size_t dash = std::min(text.find('-'), text.size());
  const auto asked = parse_count<std::int64_t>(text.substr(0, dash));
  const auto id = parse_count<std::int64_t>(text.substr(std::min(dash + 1, text.size())));
  if (!asked || !id) throw invalid("that is not a cursor").hint("give the cursor of the last turn that was listed");
  return {{*asked}, *id};
}

ResultSet list_turns(const Context& context, const turns::Log& log, const turns::Listing& listing) {
  require_listable(listing.limit);
  ResultSet result = session::text_columns({"id", "asked_at", "agent", "user", "role", "surface", "outcome",
                                            "milliseconds", "feedback", "question", "view", "conversation", "cursor"});
  result.columns[0].type = {Type::Kind::Integer};
  result.columns[1].type = {Type::Kind::Timestamp};
  result.columns[7].type = {Type::Kind::Float};
  for (const Entry& entry : turns::list(log, sight_of(context), listing)) {
    const turns::Origin& origin = entry.origin;
    result.rows.push_back({entry.id, entry.asked, text_or_null(origin.target_name), text_or_null(user_of(origin)),
                           text_or_null(origin.role_name), text_or_null(origin.surface), outcome_word(entry),
                           entry.latency ? Value(static_cast<double>(*entry.latency) / 1000) : Value(),
                           text_or_null(entry.rating != turns::Rating::None ? rating_word(entry.rating) : ""),
                           entry.question, text_or_null(origin.view), text_or_null(entry.conversation),
                           fmt::format("{}-{}", entry.asked.micros, entry.id)});
  }
  return result;
}

void rate_turn(const Context& context, turns::Log& log, std::int64_t id, bool positive, const std::string& message) {
  if (message.size() > kMaxRatingBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the feedback is longer than {} bytes", kMaxRatingBytes));
  }
  const turns::Sight sight = sight_of(context);
  const Entry entry = turns::find(log, sight, id);
  log.add({.owner = sight.owner,
           .target = entry.origin.target,
           .positive = positive,
           .message = message,
           .turn = entry.id,
           .role = context.access().role(),
           .user = context.circumstances().user});
}

ResultSet report_turns(Context& context, const turns::Log& log, const Filter& filter,
                       const std::vector<std::string>& by) {
  turns::ReportRequest request{filter, by};
  for (const catalog::Object* agent : context.snapshot().all(catalog::Kind::ExternalAgent)) {
    request.prices[agent->id] = external_agent(context.snapshot(), *agent).prices;
  }
  ResultSet result = turns::report(log, sight_of(context), request);
  const auto column = std::ranges::find(result.columns, "unpriced", &Column::name) - result.columns.begin();
  std::int64_t unpriced = 0;
  for (const Row& row : result.rows) unpriced += std::get<std::int64_t>(row[column]);
  if (unpriced > 0) {
    context.warn(
        "unpriced_turns",
        fmt::format("The cost leaves out {} turn{}, for lack of a price on the model's connection or the external "
                    "agent, or of a count of tokens.",
                    unpriced, unpriced == 1 ? "" : "s"));
  }
  return result;
}

std::int64_t purge_turns(const Context& context, const turns::Log& log) {
  context.find(catalog::Kind::Account, {}, "OWNERSHIP");
  // By the latest catalog, since an agent may have been made and synced after this request began.
  return turns::purge(log, turns::expiry(context.account().turn_retention_days), [&](catalog::Id agent) {
    return context.services().catalog.read().snapshot->find(agent) != nullptr;
  });
}

void refuse_to_apply(const Context& context, const std::string& what) {
  if (context.mode() == Context::Mode::Apply) throw invalid(what + " cannot be applied").hint("run it with glossa sql");
}

void add_turn_statements(session::Registry& registry, turns::Log& log) {
  using Arguments = const std::vector<Value>&;
  constexpr auto kReads = session::Statement::Effect::Reads;
  registry.statements.push_back({"SHOW TURNS", kReads, std::bind_front(show_turns, std::cref(log))});
  registry.statements.push_back({"SHOW TURN REPORT", kReads, std::bind_front(show_turn_report, std::cref(log))});
  registry.statements.push_back({"SHOW TURN FEEDBACK", kReads, std::bind_front(show_turn_feedback, std::cref(log))});
  registry.statements.push_back({"PURGE TURNS", kReads, [&log](Context& context, sql::Parser& parser) {
                                   refuse_to_apply(context, "a purge");
                                   parser.expect_end();
                                   return session::status(fmt::format("Turns deleted: {}.", purge_turns(context, log)));
                                 }});
  registry.functions["SYSTEM$GET_TURN"] = {1, 1, false,
                                           [&log](Context& context, Arguments arguments, const sql::Expr&) -> Value {
                                             session::count_protected_as_read(context);
                                             return dump(describe_turn(context, log, turn_argument(arguments[0])));
                                           }};
  registry.functions["SYSTEM$RATE_TURN"] = {
      2, 3, true, [&log](Context& context, Arguments arguments, const sql::Expr& call) -> Value {
        context.edit();  // a request that may only read gives no feedback
        if (!std::holds_alternative<bool>(arguments[1])) throw invalid("a rating is TRUE or FALSE", call.args[1]->span);
        const bool has_message = arguments.size() > 2 && !is_null(arguments[2]);
        rate_turn(context, log, turn_argument(arguments[0]), std::get<bool>(arguments[1]),
                  has_message ? to_text(arguments[2]) : "");
        return std::string("Feedback submitted successfully");
      }};
}

}  // namespace glossa::monitor
