#include "monitor/external_agent.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "session/connections.h"
#include "session/definitions.h"
#include "session/printing.h"
#include "session/stages.h"
#include "turns/intake.h"

namespace glossa::monitor {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;

struct PriceOption {
  const char* name;
  std::optional<std::int64_t> turns::Prices::* price;
};

constexpr std::array<PriceOption, 3> kPriceOptions = {{
    {"PRICE_PER_1000_MESSAGES", &turns::Prices::per_1000_messages},
    {"PRICE_PER_MILLION_INPUT_TOKENS", &turns::Prices::per_million_input},
    {"PRICE_PER_MILLION_OUTPUT_TOKENS", &turns::Prices::per_million_output},
}};

// An agent's body is a JSON object of these.
std::string read_agent_option(sql::Parser& parser) {
  std::vector<std::string> known = {"CONNECTION", "QUERY", "SEMANTIC_VIEWS", "COMMENT"};
  for (const PriceOption& option : kPriceOptions) known.emplace_back(option.name);
  for (const std::string& name : known) {
    if (parser.accept(name)) return name;
  }
  throw parser.unexpected(enumerate(known, "or"), known);
}

std::string read_log_connection(const Context& context, sql::Parser& parser) {
  const std::vector<std::string> types = {"SNOWFLAKE", "POSTGRES", "TRINO"};
  const Name name = parser.name();
  const Object& connection = context.find(Kind::Connection, name, "USAGE");
  if (const std::string type = session::connection_type(connection); !std::ranges::contains(types, type)) {
    throw invalid(fmt::format("connection {} is of type {}, not {}", name.show(), type, enumerate(types, "or")),
                  name.span);
  }
  return connection.name;
}

// Each as Cortex Analyst's log spells it.
Json read_semantic_views(sql::Parser& parser) {
  Json views = Json::array();
  parser.expect("(");
  while (!parser.accept(")")) {
    if (!views.empty()) parser.expect(",");
    const Span place = parser.span();
    const bool quoted = parser.peek().kind == sql::Token::Kind::String;
    const std::string text = quoted ? parser.string() : parser.name().show();
    try {
      views.push_back(text.starts_with('@') ? session::parse_stage_path(text).show()
                                            : sql::parse_name({"name", text}).show());
    } catch (const Error&) {
      throw invalid("that is not the name of a semantic view", place).hint("write DB.SCHEMA.VIEW, or @stage/path");
    }
  }
  return views;
}

Json read_agent_value(const Context& context, sql::Parser& parser, const std::string& option) {
  parser.expect("=");
  if (option == "CONNECTION") return read_log_connection(context, parser);
  if (option == "SEMANTIC_VIEWS") return read_semantic_views(parser);
  if (option == "QUERY") return parser.string();
  const Span place = parser.span();
  if (const auto price = turns::parse_price(parser.next().text)) return *price;
  throw invalid(option + " is a number from 0 to 1000000, with at most six decimals", place);
}

void read_agent_options(const Context& context, sql::Parser& parser, Object& agent, bool unset) {
  Json body = Json::parse(agent.body);
  while (!parser.at_end()) {
    if (parser.accept(",") || (!unset && session::accept_comment(parser, agent.comment))) continue;
    const std::string option = read_agent_option(parser);
    if (option == "COMMENT") agent.comment.clear();
    body.merge_patch({{option, unset ? Json() : read_agent_value(context, parser, option)}});
  }
  agent.body = dump(body);
}

ResultSet create_external_agent(Context& context, sql::Parser& parser, const session::Creation& creation) {
  Object content{.body = "{}"};
  read_agent_options(context, parser, content, false);
  session::Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  placement.copy_grants();  // in place, so that it keeps its turns
  placement.put(std::move(content));
  return placement.created();
}

ResultSet alter_external_agent(Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  const Object* found = session::find_owned(context, Kind::ExternalAgent, parser.name(), optional);
  Object agent = found != nullptr ? *found : Object{.body = "{}"};
  const bool unset = parser.accept("UNSET");
  if (!unset) parser.expect("SET");
  read_agent_options(context, parser, agent, unset);
  if (found != nullptr) context.edit().put(std::move(agent));
  return session::status();
}

std::string print_external_agent(const catalog::Snapshot& snapshot, const Object& object) {
  const ExternalAgent agent = external_agent(snapshot, object);
  std::string text = session::create_clause(snapshot, object);
  if (!agent.connection.empty()) text += "\n  CONNECTION = " + session::spell(Name{{agent.connection}});
  if (agent.query != kUsualTurnsQuery) text += "\n  QUERY = " + session::spell_document(agent.query);
  std::vector<std::string> views(agent.semantic_views.size());
  std::ranges::transform(agent.semantic_views, views.begin(), session::spell_text);
  if (!views.empty()) text += fmt::format("\n  SEMANTIC_VIEWS = ({})", fmt::join(views, ", "));
  for (const PriceOption& option : kPriceOptions) {
    const std::optional<std::int64_t> price = agent.prices.*option.price;
    if (price) text += fmt::format("\n  {} = {}", option.name, turns::show_price(*price));
  }
  return text + session::comment_clause(object);
}

ResultSet describe_agents(const Context& context, const turns::Log& log, const std::vector<const Object*>& objects) {
  std::vector<std::string> columns = {"created_on", "name", "connection", "query", "semantic_views"};
  for (const PriceOption& option : kPriceOptions) columns.push_back(lower(option.name));
  columns.insert(columns.end(), {"last_sync", "owner", "comment"});
  ResultSet result = session::describe_objects(context, objects, columns);
  result.columns[4].type = {Type::Kind::Array};
  for (std::size_t i = 5; i < 8; ++i) result.columns[i].type = {Type::Kind::Decimal, 38, 6};
  result.columns[8].type = {Type::Kind::Timestamp};

  for (std::size_t i = 0; i < objects.size(); ++i) {
    const ExternalAgent agent = external_agent(context.snapshot(), *objects[i]);
    const Object* connection = context.snapshot().find(catalog::kAccount, Kind::Connection, agent.connection);
    auto cell = result.rows[i].begin() + 2;
    *cell++ =
        session::text_or_null(connection != nullptr && context.access().sees(*connection) ? agent.connection : "");
    *cell++ = session::text_or_null(agent.connection.empty() ? "" : agent.query);
    *cell++ = JsonText{dump(agent.semantic_views)};
    for (const PriceOption& option : kPriceOptions) {
      const std::optional<std::int64_t> price = agent.prices.*option.price;
      *cell++ = price ? Value(Decimal{turns::show_price(*price)}) : Value();
    }
    for (const turns::Sync& sync : turns::syncs_of(log, objects[i]->id, 1)) *cell = sync.started;
  }
  return result;
}

}  // namespace

ExternalAgent external_agent(const catalog::Snapshot& snapshot, const Object& object) {
  const Json body = Json::parse(object.body);
  ExternalAgent agent{.connection = body.value("CONNECTION", ""),
                      .query = body.value("QUERY", std::string(kUsualTurnsQuery)),
                      .semantic_views = body.value("SEMANTIC_VIEWS", std::vector<std::string>())};
  if (snapshot.find(catalog::kAccount, Kind::Connection, agent.connection) == nullptr) agent.connection.clear();
  for (const PriceOption& option : kPriceOptions) {
    if (body.contains(option.name)) agent.prices.*option.price = body[option.name].get<std::int64_t>();
  }
  return agent;
}

void add_external_agents(session::Registry& registry, const turns::Log& log) {
  using enum session::Statement::Effect;
  registry.creators[Kind::ExternalAgent] = create_external_agent;
  registry.printers[Kind::ExternalAgent] = print_external_agent;
  registry.statements.push_back({"ALTER EXTERNAL AGENT", Defines, alter_external_agent});
  registry.statements.push_back({"SHOW EXTERNAL AGENTS", Reads, [&log](Context& context, sql::Parser& parser) {
                                   const auto agents = session::read_listing(context, parser, Kind::ExternalAgent);
                                   return describe_agents(context, log, agents);
                                 }});
  registry.add_describe("EXTERNAL AGENT", [&log](Context& context, sql::Parser& parser) {
    return describe_agents(context, log, {&context.find(Kind::ExternalAgent, parser.name())});
  });
}

}  // namespace glossa::monitor
