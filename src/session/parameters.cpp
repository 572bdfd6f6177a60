#include "session/parameters.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include "base/number.h"
#include "base/text.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

constexpr std::size_t kMaxValueBytes = 2000;
constexpr std::size_t kMaxParameters = 64;

const std::vector<std::string> kNumbers = {"STATEMENT_TIMEOUT_IN_SECONDS", "ROWS_PER_RESULTSET",
                                           "MULTI_STATEMENT_COUNT"};
const std::vector<std::string> kTexts = {"TIMEZONE", "AUTOCOMMIT", "BINARY_OUTPUT_FORMAT", "DATE_OUTPUT_FORMAT",
                                         "TIME_OUTPUT_FORMAT", "TIMESTAMP_OUTPUT_FORMAT", "TIMESTAMP_LTZ_OUTPUT_FORMAT",
                                         "TIMESTAMP_NTZ_OUTPUT_FORMAT", "TIMESTAMP_TZ_OUTPUT_FORMAT",
                                         // These change no result, so they can be accepted without effect.
                                         "QUERY_TAG", "USE_CACHED_RESULT", "ABORT_DETACHED_QUERY",
                                         "QUERY_CONTEXT_CACHE_SIZE"};
// Of the parameters that only drivers act on.
constexpr std::array kDriverPrefixes = {"CLIENT_", "GCS_", "GO_", "JDBC_", "JS_", "ODBC_", "PYTHON_"};

bool is_parameter(const std::string& name) {
  return std::ranges::contains(kNumbers, name) || std::ranges::contains(kTexts, name) ||
         std::ranges::any_of(kDriverPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

ResultSet alter_session(Context& context, sql::Parser& parser) {
  Caller caller = context.caller();
  const bool unset = parser.accept("UNSET");
  if (!unset) parser.expect("SET");
  do {
    const Span place = parser.span();
    const std::string name = parser.identifier();
    if (unset) {
      caller.parameters.erase(name);
      continue;
    }
    parser.expect("=");
    if (parser.at_end() || parser.peek().kind == sql::Token::Kind::Symbol) throw parser.unexpected("a value");
    set_parameter(caller, name, parser.next().text, place);
  } while (parser.accept(",") || !parser.at_end());
  context.become(std::move(caller));
  return status();
}

void put_session_value(std::map<std::string, std::string>& values, const std::string& name, const std::string& value) {
  if (name.size() + value.size() > kMaxValueBytes || (values.size() >= kMaxParameters && !values.contains(name))) {
    throw Error(ErrorKind::Limit, fmt::format("a session has at most {} variables or attributes, of {} bytes each",
                                              kMaxParameters, kMaxValueBytes));
  }
  values[name] = value;
}

// Nothing for NULL.
std::optional<std::string> read_constant_text(Context& context, sql::Parser& parser) {
  const sql::Query query{.items = {{sql::cast(parser.expression(), {Type::Kind::Text}), "VALUE"}}};
  const Value value = context.run(context.bind(sql::share(query))).rows.at(0).at(0);
  return is_null(value) ? std::nullopt : std::optional(to_text(value));
}

ResultSet set_variable(Context& context, sql::Parser& parser) {
  Caller caller = context.caller();
  const std::string name = parser.identifier();
  parser.expect("=");
  caller.variables.erase(name);
  if (const auto value = read_constant_text(context, parser)) put_session_value(caller.variables, name, *value);
  context.become(std::move(caller));
  return status();
}

ResultSet unset_variable(Context& context, sql::Parser& parser) {
  Caller caller = context.caller();
  caller.variables.erase(parser.identifier());
  context.become(std::move(caller));
  return status();
}

// A statement and not a function, so that no query that a model writes can choose its tenant.
ResultSet set_sys_context(Context& context, sql::Parser& parser) {
  std::vector<std::optional<std::string>> arguments;
  for (const char* before : {"(", ",", ","}) {
    parser.expect(before);
    arguments.push_back(read_constant_text(context, parser));
  }
  parser.expect(")");
  if (!arguments[1] || !arguments[2]) throw invalid("the key and the value of SET_SYS_CONTEXT cannot be NULL");
  const std::string space = arguments[0].value_or("");
  const std::string key = arguments[1].value_or("");
  Caller caller = context.caller();
  ResultSet result = text_columns({"SET_SYS_CONTEXT"});
  result.rows = {{Value()}};
  if (upper(space) == "SNOWFLAKE$SESSION_ATTRIBUTES") {
    set_attribute(caller, key, arguments[2].value_or(""));
  } else if (upper(space).starts_with("SNOWFLAKE$")) {
    throw invalid("nothing can be set in " + space).hint("attributes go in SNOWFLAKE$SESSION_ATTRIBUTES");
  } else {
    const std::string name = space.empty() ? key : space + "." + key;
    if (caller.variables.contains(name)) result.rows = {{caller.variables.at(name)}};
    put_session_value(caller.variables, name, arguments[2].value_or(""));
  }
  context.become(std::move(caller));
  return result;
}

// No transaction is ever open, and without one these do nothing on Snowflake either. Drivers and pools send them.
ResultSet end_transaction(Context&, sql::Parser& parser) {
  parser.accept("WORK");
  return status();
}

}  // namespace

void set_parameter(Caller& caller, const std::string& name, const std::string& value, Span place) {
  if (!is_parameter(name)) throw unsupported("the session parameter " + name, place).hint(did_you_mean(name, kTexts));
  if (name.size() + value.size() > kMaxValueBytes || caller.parameters.size() > kMaxParameters) {
    throw Error(ErrorKind::Limit, "the session's parameters are too long or too many").at(place);
  }
  if (name == "TIMEZONE" && !Timestamp{}.in_zone(value)) {
    throw invalid("unknown time zone '" + value + "'", place).hint("use an IANA name, such as 'Europe/Lisbon'");
  }
  if (name == "AUTOCOMMIT" && upper(value) != "TRUE") {
    throw unsupported("turning AUTOCOMMIT off", place).hint("each statement is a transaction of its own");
  }
  if (std::ranges::contains(kNumbers, name) && !parse_count<int>(value)) {
    throw invalid(name + " must be a whole number, 0 or more", place);
  }
  caller.parameters[name] = value;
}

void set_attribute(Caller& caller, const std::string& name, const std::string& value) {
  if (caller.attributes.contains(name)) {
    throw invalid("Cannot overwrite context value: " + printable(name)).hint("an attribute is set once in a session");
  }
  put_session_value(caller.attributes, name, value);
}

Caller for_run(Caller caller, const std::map<std::string, std::string>& variables) {
  caller.through_agent = true;
  for (const auto& [name, value] : variables) {
    if (!caller.attributes.contains(name) || caller.attributes.at(name) != value) set_attribute(caller, name, value);
    put_session_value(caller.variables, identifier_from_label(name), value);
  }
  return caller;
}

std::string parameter(const Caller& caller, const std::string& name) {
  const auto found = caller.parameters.find(name);
  return found == caller.parameters.end() ? "" : found->second;
}

int number_parameter(const Caller& caller, const std::string& name) {
  return caller.parameters.contains(name) ? std::stoi(caller.parameters.at(name)) : 0;
}

void add_session_statements(Registry& registry) {
  // Applications ask these to see that they are connected.
  registry.functions["CURRENT_VERSION"].run = [](auto&&...) { return Value(GLOSSA_VERSION); };
  registry.functions["CURRENT_ACCOUNT"].run = [](const Context& context, auto&&...) {
    return Value(context.snapshot().at(catalog::kAccount).name);
  };
  registry.statements.push_back({"ALTER SESSION", Statement::Effect::Reads, alter_session});
  registry.statements.push_back({"SET", Statement::Effect::Reads, set_variable});
  registry.statements.push_back({"UNSET", Statement::Effect::Reads, unset_variable});
  registry.statements.push_back({"CALL SET_SYS_CONTEXT", Statement::Effect::Reads, set_sys_context});
  registry.statements.push_back({"COMMIT", Statement::Effect::Reads, end_transaction});
  registry.statements.push_back({"ROLLBACK", Statement::Effect::Reads, [](Context& context, sql::Parser& parser) {
                                   context.warn("nothing_to_roll_back", "Each statement was committed as it ran.");
                                   return end_transaction(context, parser);
                                 }});
}

}  // namespace glossa::session
