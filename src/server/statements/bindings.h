#pragma once

#include <map>

#include "base/json.h"
#include "sql/parser.h"

namespace glossa::server {

// The values of a statement's ?, :1 and :name. Each takes its place as one literal, so it is never read as SQL.
class Bindings {
 public:
  Bindings() = default;
  // {"1": {"type": "TEXT", "value": "x"}}, or with an array of values for each, to run the statement once for each row.
  explicit Bindings(const Json& given);

  bool empty() const { return literals_.empty(); }
  // Python's driver labels an array of dates or times TEXT if it holds a None, and still sends counts since 1970. This
  // reads such arrays as what they are, where an INSERT ... VALUES puts them into `columns` of such a type.
  Bindings for_columns(const sql::Parser& insert, const Columns& columns) const;
  // Whether for_columns() might change anything.
  bool may_hide_moments(const sql::Parser& statement) const;
  // How often the statement is run. An INSERT ... VALUES takes all rows at once.
  std::size_t runs(const sql::Parser& statement) const;
  // The statement's text for one run. With `describing`, a placeholder without a value is NULL; else it is an Error.
  std::string fill(const sql::Parser& statement, std::size_t run, bool describing) const;

 private:
  std::string fill_row(const sql::Parser& statement, std::size_t first, std::size_t end, std::size_t row,
                       bool describing) const;

  std::map<std::string, std::vector<std::string>> literals_;  // by name in upper case, one for each row
  std::size_t rows_ = 1;
};

}  // namespace glossa::server
