#pragma once

// Views from text, for the tests of definitions.

#include <gtest/gtest.h>

#include <string>

#include "base/text.h"
#include "semantic/definition.h"

namespace glossa::semantic::definitions {

inline std::optional<Columns> no_data(const Table&) { return std::nullopt; }

// YAML, or a CREATE SEMANTIC VIEW statement.
inline View load(const std::string& text, Warnings& warnings, const ColumnLookup& columns = no_data) {
  const Source source("view", text);
  return within(source, [&] {
    if (!equals_ignoring_case(trim(text).substr(0, 6), "create")) {
      return resolve(read_yaml(parse_yaml(source), source), columns, warnings);
    }
    sql::Parser parser(source);
    parser.expect("CREATE");
    parser.accept("OR REPLACE");
    parser.expect("SEMANTIC VIEW");
    Name name = parser.name();
    return resolve(read_ddl(parser, std::move(name)), columns, warnings);
  });
}

inline View load(const std::string& text, const ColumnLookup& columns = no_data) {
  Warnings ignored;
  return load(text, ignored, columns);
}

// Every view of the shared corpus, resolved without data. Skips the test if the corpus is absent.
void for_each_corpus_view(const std::function<void(const View&)>& check);

// "TABLE.NAME", or the bare name of a derived metric or a variable.
inline const Member& member(const View& view, const std::string& name) {
  const Name parts = sql::parse_name(Source("name", name));
  return view.members.at(
      view.find_member(parts.parts.size() > 1 ? view.find_table(parts.parts[0]) : kNone, parts.last()));
}

// A definition that is refused: part of the message, the text underlined, and part of the hint.
struct Refusal {
  std::string text;
  std::string message;
  std::string place;
  std::string hint;
};

inline void check_refused(const std::string& text, const Refusal& refusal, const ColumnLookup& columns = no_data) {
  SCOPED_TRACE(refusal.text.substr(0, 300));
  try {
    load(text, columns);
    ADD_FAILURE() << "accepted";
  } catch (const Error& error) {
    EXPECT_TRUE(error.message().contains(refusal.message)) << error.report();
    EXPECT_EQ(text.substr(error.span().begin, error.span().end - error.span().begin), refusal.place) << error.report();
    EXPECT_TRUE(!error.hint().empty() && error.hint().contains(refusal.hint)) << error.report();
  }
}

}  // namespace glossa::semantic::definitions
