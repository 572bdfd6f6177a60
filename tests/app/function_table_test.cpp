// Every row of the function table runs on the real engine and gives the type that it promises. Another
// engine, if there is one, gives the same values.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "app/other_engine.h"
#include "sql/functions.h"

namespace glossa {
namespace {

// A column of the kind that the letter asks for, or a constant.
std::string argument(char letter, const sql::Function& function) {
  const std::map<std::string_view, std::string> arguments = {
      {"asiInN", "i"}, {"E", "e"}, {"b", "b"}, {"tT", "t"}, {"dM", "m"}, {"D", "d"},       {"H", "h"},
      {"vV", "v"},     {"Y", "y"}, {"*", "*"}, {"C1", "1"}, {"0", "0"},  {"UKW", "'week'"}};
  if (letter == 'i' && function.names == "NTILE") return "2";
  if (letter == 'v' && (function.names.starts_with("OBJECT") || function.names.starts_with("GET_")))
    return "{'Friday': v}";
  if (letter == 'F' && function.names == "ROUND") return "'HALF_TO_EVEN'";
  if (letter == 'F') return function.names.starts_with("REGEXP") ? "'i'" : function.allows("#}") ? "'9'" : "'MM'";
  if (letter == 't' && (function.allows("string_agg") || function.allows("array_to_string"))) return "','";
  if (letter == 'n' && function.allows("quantile")) return "0.5";
  return std::ranges::find_if(arguments, [&](const auto& entry) { return entry.first.contains(letter); })->second;
}

std::string call_of(const sql::Function& function) {
  std::vector<std::string> arguments;
  for (const char letter : function.parameters) {
    if (!std::string_view("?()").contains(letter)) arguments.push_back(argument(letter, function));
  }
  return fmt::format("{}({}){}{}", function.names.substr(0, function.names.find(' ')), fmt::join(arguments, ", "),
                     function.allows("{K}") ? " WITHIN GROUP (ORDER BY e)" : "",
                     function.allows("{W}") || function.allows("{E}") ? " OVER (ORDER BY i)" : "");
}

TEST(FunctionTable, EveryFormRunsAndHasItsType) {
  TestHome test;
  test.sql(R"(CREATE DATABASE d;
    CREATE TABLE one (i INT, e NUMBER(5,2), b BOOLEAN, t TEXT, m TIMESTAMP, d DATE, h TIME, v VARIANT, y BINARY);
    INSERT INTO one (i) VALUES (NULL);
    CREATE TABLE several AS SELECT * FROM one UNION ALL
      SELECT 1, 2.5, TRUE, 'Né b', '2024-03-31 23:59:59.25'::TIMESTAMP, '2023-01-01'::DATE, '10:30'::TIME,
        [2, 'a']::VARIANT, X'00ff' UNION ALL
      SELECT 3, -0.25, FALSE, 'Friday', '1969-12-28 00:10'::TIMESTAMP, '2024-02-29'::DATE, '00:00'::TIME, []::VARIANT, X'41')");
  for (const sql::Function& function : sql::all_functions()) {
    if (function.names == "/" || function.names.starts_with("GROUPING")) continue;
    const std::string select = "SELECT " + call_of(function) + " AS x FROM one";
    SCOPED_TRACE(select);
    // Ties have no winner, and only a constant pattern can be translated.
    if (function.names != "ANY_VALUE" && function.names != "MODE" && !function.names.starts_with("REGEXP")) {
      expect_same_on_other_engine(test, "SELECT " + call_of(function) + " FROM several");
    }
    try {
      const Type actual = test.sql(select).result.columns.at(0).type;
      const Source source("test", select);
      session::Context context(test.home.services(), test.caller(), session::Context::Mode::Read);
      const Type promised = context.bind(sql::parse_query(source)).query->bound_columns->at(0).type;
      EXPECT_EQ(actual.kind, promised.kind) << actual.show() << " is not " << promised.show();
      EXPECT_EQ(actual.scale, promised.scale);
    } catch (const Error& error) {
      const bool is_cast = function.duckdb == sql::kCast && error.message().starts_with("cannot convert");
      EXPECT_TRUE(is_cast) << error.message();
    }
  }
}

}  // namespace
}  // namespace glossa
