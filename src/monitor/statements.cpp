#include "monitor/statements.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "monitor/external_agent.h"
#include "monitor/sight.h"
#include "turns/contract.h"
#include "turns/report.h"
#include "turns/retention.h"

namespace glossa::monitor {
namespace {

using session::Context;
using session::text_or_null;
using turns::Entry;
using turns::Filter;
using turns::Outcome;

constexpr std::int64_t kMinuteMicros = 60'000'000;
constexpr std::size_t kMaxRatingBytes = 65'536;
const std::vector<std::string> kRatingWords = {"none", "up", "down"};  // in the order of Rating

std::optional<std::int64_t> natural_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && end == text.data() + text.size() && number >= 0 ? std::optional(number) : std::nullopt;
}

std::size_t choose_word(std::string_view text, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, lower(trim(text)));
  if (found == words.end()) throw invalid(fmt::format("'{}' is none of {}", printable(text), enumerate(words)));
  return found - words.begin();
}

void set_outcomes(Filter& filter, const std::string& text) {
  std::vector<std::string> words;
  for (int i = 0; i <= static_cast<int>(Outcome::Error); ++i) words.emplace_back(show(static_cast<Outcome>(i)));
  for (const auto word : std::views::split(text, ',')) {
    filter.outcomes.insert(static_cast<Outcome>(choose_word(std::string_view(word), words)));
  }
}

void set_until(Filter& filter, const std::string& text) {
  const bool whole_day = Date::parse(text).has_value();
  filter.until = {filter_moment(text).micros + (whole_day ? kMinuteMicros * 24 * 60 : 0)};
}

std::string outcome_word(const Entry& entry) { return std::string(entry.running ? "running" : show(entry.outcome)); }

// Reads KEY = 'text' into the filter, if one is next.
bool accept_filter(sql::Parser& parser, Filter& filter) {
  for (const FilterKey& key : filter_keys()) {
    if (!parser.accept(upper(key.name) + " =")) continue;
    const Span place = parser.span();
    try {
      key.set(filter, parser.string());
    } catch (Error& error) {
      throw std::move(error).at(place);
    }
    return true;
  }
  return false;
}

Error no_filter(const sql::Parser& parser) {
  std::vector<std::string> known;
  for (const FilterKey& key : filter_keys()) known.push_back(upper(key.name));
  return parser.unexpected("a filter, such as AGENT = 'name'", known);
}

ResultSet show_turns(const turns::Log& log, Context& context, sql::Parser& parser) {
  turns::Listing listing;
  while (!parser.at_end()) {
    if (parser.accept("LIMIT")) {
      parser.accept("=");
      listing.limit = parser.integer();
    } else if (parser.accept("AFTER =")) {
      listing.after = parse_cursor(parser.string());
    } else if (!parser.accept(",") && !accept_filter(parser, listing.filter)) {
      throw no_filter(parser);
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
  while (!parser.at_end()) {
    if (!parser.accept(",") && !accept_filter(parser, filter)) throw no_filter(parser);
  }
  return report_turns(context, log, filter, by);
}

void require_listable(std::size_t limit) {
  if (limit <= kMaxListedTurns) return;
  throw Error(ErrorKind::Limit, fmt::format("at most {} are listed at once", kMaxListedTurns))
      .hint("go on AFTER the last one, or query SNOWFLAKE.LOCAL.TURNS_V1");
}

ResultSet show_turn_feedback(const turns::Log& log, Context& context, sql::Parser& parser) {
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

Json stored_json(const std::string& text, Json otherwise) {
  return text.empty() ? std::move(otherwise) : Json::parse(text);
}

Json json_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json json_or_null(const std::optional<std::int64_t>& number) { return number ? Json(*number) : Json(); }

Json milliseconds_of(std::int64_t micros) { return static_cast<double>(micros) / 1000; }

// An external agent's parts may lack any key, or have it in another type.
Json timeline_step(const Entry& entry, const char* type, const Json& name, const Json& part) {
  const auto moment = [&](const char* key) {
    const Json text = part.value(key, Json());
    return text.is_string() ? turns::parse_utc(text.get<std::string>()) : std::nullopt;
  };
  const std::optional<Timestamp> started = moment("started_at");
  const std::optional<Timestamp> ended = moment("ended_at");
  Json step = {{"type", type},
               {"name", name},
               {"start_ms", started ? milliseconds_of(started->micros - entry.asked.micros) : Json()},
               {"milliseconds", started && ended ? milliseconds_of(ended->micros - started->micros) : Json()},
               {"status", part.value("status", Json())}};
  for (const char* key : {"input", "sql", "rows", "error", "input_tokens", "output_tokens"}) {
    if (part.contains(key)) step[key] = part[key];
  }
  return step;
}

Json timeline_of(const Entry& entry, const Json& model_calls) {
  std::vector<Json> steps;
  for (const Json& call : model_calls) steps.push_back(timeline_step(entry, "model", call["model"], call));
  for (const Json& call : stored_json(entry.tool_calls, Json::array())) {
    steps.push_back(timeline_step(entry, "tool", call["name"], call));
  }
  for (const Json& statement : stored_json(entry.statements, Json::array())) {
    steps.push_back(timeline_step(entry, "sql", "SQL", statement));
  }
  std::ranges::stable_sort(steps, [](const Json& a, const Json& b) { return a["start_ms"] < b["start_ms"]; });
  return steps;
}

Json feedback_json(const std::vector<turns::Feedback>& given) {
  Json list = Json::array();
  for (const turns::Feedback& one : given) {
    list.push_back({{"positive", one.positive},
                    {"message", json_or_null(one.message)},
                    {"categories", one.categories},
                    {"user", json_or_null(one.user)},
                    {"given_at", turns::utc_text(one.given)}});
  }
  return list;
}

Json logged_warnings(const Json& extra) {
  Json warnings = Json::array();
  for (const Json& warning : extra.value("warnings", Json())) {
    const Json one = warning.is_object() ? warning : Json{{"message", warning}};
    warnings.push_back({{"code", one.value("code", Json())}, {"message", one.value("message", Json())}});
  }
  return warnings;
}

Json cost_of(const Context& context, const Entry& entry) {
  if (entry.running || entry.unpriced) return nullptr;
  if (entry.origin.respondent != turns::Origin::Respondent::External) return turns::show_money(entry.cost);
  const turns::Prices prices = external_agent(context.snapshot(), context.snapshot().at(entry.origin.target)).prices;
  const auto cost = prices.of_turn(entry.outcome != Outcome::Error, entry.input_tokens, entry.output_tokens);
  return cost ? Json(turns::show_money(*cost)) : Json();
}

}  // namespace

std::span<const FilterKey> filter_keys() {
  using Text = const std::string&;
  static const std::vector<FilterKey> kKeys = {
      {"agent", "NAME", "Put to this agent or external agent, or straight to this semantic view",
       [](Filter& filter, Text text) { filter.target_name = text; }},
      {"view", "NAME", "Answered from this semantic view", [](Filter& filter, Text text) { filter.view = text; }},
      {"user", "NAME", "Asked by this user", [](Filter& filter, Text text) { filter.user = text; }},
      {"surface", "NAME", "Asked through cli, agents, analyst, mcp, sql, web or eval",
       [](Filter& filter, Text text) { filter.surface = text; }},
      {"outcome", "WORD,...", "answer, definition, clarify, decline or error", set_outcomes},
      {"feedback", "WORD", "up, down or none",
       [](Filter& filter, Text text) { filter.rating = static_cast<turns::Rating>(choose_word(text, kRatingWords)); }},
      {"contains", "TEXT", "With this in the question", [](Filter& filter, Text text) { filter.words = text; }},
      {"conversation", "ID", "In this thread", [](Filter& filter, Text text) { filter.conversation = text; }},
      {"since", "TIME", "From this date or time in UTC on, or for the last 24h, 7d...",
       [](Filter& filter, Text text) { filter.from = filter_moment(text); }},
      {"until", "TIME", "Before this time, or to the end of this date", set_until},
  };
  return kKeys;
}

Timestamp filter_moment(const std::string& text) {
  static const std::map<char, std::int64_t> kMinutes = {{'m', 1}, {'h', 60}, {'d', 24 * 60}, {'w', 7 * 24 * 60}};
  if (const std::optional<Timestamp> moment = turns::parse_utc(text)) return *moment;
  if (!text.empty() && text.size() < 7 && kMinutes.contains(text.back())) {
    if (const auto count = natural_number(text.substr(0, text.size() - 1))) {
      return {Timestamp::now().micros - (*count * kMinutes.at(text.back()) * kMinuteMicros)};
    }
  }
  throw invalid(fmt::format("'{}' is not a time", printable(text)))
      .hint("write 2027-01-31, 2027-01-31T08:00:00Z, or how long ago: 30m, 24h, 7d, 4w");
}

std::int64_t turn_argument(const Value& value) {
  if (const auto id = natural_number(to_text(value)); id && *id > 0) return *id;
  throw invalid("a turn's id is a whole number").hint("SHOW TURNS lists them");
}

turns::Cursor parse_cursor(const std::string& text) {
  const std::size_t dash = std::min(text.find('-'), text.size());
  const auto asked = natural_number(text.substr(0, dash));
  const auto id = natural_number(text.substr(std::min(dash + 1, text.size())));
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
    const auto rating = static_cast<std::size_t>(entry.rating);
    result.rows.push_back({entry.id, entry.asked, text_or_null(origin.target_name), text_or_null(user_of(origin)),
                           text_or_null(origin.role_name), text_or_null(origin.surface), outcome_word(entry),
                           entry.latency ? Value(static_cast<double>(*entry.latency) / 1000) : Value(),
                           text_or_null(rating != 0 ? kRatingWords[rating] : ""), entry.question,
                           text_or_null(origin.view), text_or_null(entry.conversation),
                           fmt::format("{}-{}", entry.asked.micros, entry.id)});
  }
  return result;
}

Json describe_turn(const Context& context, const turns::Log& log, std::int64_t id) {
  const Entry entry = turns::find(log, sight_of(context), id);
  const turns::Origin& origin = entry.origin;
  const Json extra = stored_json(entry.extra, Json::object());
  const bool external = origin.respondent == turns::Origin::Respondent::External;
  const Json error = {{"type", json_or_null(entry.error_type)}, {"message", json_or_null(entry.error_message)}};
  return {{"id", entry.id},
          {"request_id", json_or_null(entry.key)},
          {"asked_at", turns::utc_text(entry.asked)},
          {"milliseconds", entry.latency ? milliseconds_of(*entry.latency) : Json()},
          {"agent", json_or_null(origin.target_name)},
          {"agent_type", show(origin.respondent)},
          {"view", json_or_null(origin.view)},
          {"user", json_or_null(user_of(origin))},
          {"role", json_or_null(origin.role_name)},
          {"surface", json_or_null(origin.surface)},
          {"model", json_or_null(origin.model)},
          {"conversation", json_or_null(entry.conversation)},
          {"position", entry.position > 0 ? Json(entry.position) : Json()},
          {"outcome", outcome_word(entry)},
          {"question", entry.question},
          {"interpretation", json_or_null(entry.interpretation)},
          {"answer", json_or_null(entry.answer)},
          {"sql", json_or_null(entry.sql)},
          {"error", entry.outcome == Outcome::Error && !entry.running ? error : Json()},
          {"missing", entry.missing},
          {"verified_query", json_or_null(entry.verified_query)},
          {"analysis", stored_json(entry.analysis, nullptr)},
          {"definitions", stored_json(entry.definitions, Json::array())},
          {"warnings", logged_warnings(extra)},
          {"input_tokens", json_or_null(entry.input_tokens)},
          {"output_tokens", json_or_null(entry.output_tokens)},
          {"cost", cost_of(context, entry)},
          {"timeline", timeline_of(entry, external ? Json() : extra.value("model_calls", Json()))},
          {"feedback", feedback_json(turns::feedback_on(log, entry))},
          {"withheld", entry.withheld},
          {"extra", extra.empty() ? Json() : extra}};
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
