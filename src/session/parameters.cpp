#include "session/parameters.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"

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
  if (std::ranges::contains(kNumbers, name)) {
    int number = -1;
    const char* end = value.data() + value.size();
    if (std::from_chars(value.data(), end, number).ptr != end || number < 0) {
      throw invalid(name + " must be a whole number, 0 or more", place);
    }
  }
  caller.parameters[name] = value;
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
  registry.statements.push_back({"COMMIT", Statement::Effect::Reads, end_transaction});
  registry.statements.push_back({"ROLLBACK", Statement::Effect::Reads, [](Context& context, sql::Parser& parser) {
                                   context.warn("nothing_to_roll_back", "Each statement was committed as it ran.");
                                   return end_transaction(context, parser);
                                 }});
}

}  // namespace glossa::session
