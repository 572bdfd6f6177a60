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
