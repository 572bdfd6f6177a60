#pragma once

// Columns and values as Snowflake's clients read them.

#include "base/json.h"
#include "session/context.h"

namespace glossa::server {

enum class Protocol { SqlApi, Driver };

Json row_type(const Columns& columns);

// Writes rows as JSON arrays whose every cell is a string or null.
class RowWriter {
 public:
  // The SQL API follows the caller's output formats; drivers apply them themselves. Without `nullable`, NULL is "null".
  RowWriter(const Columns& columns, Protocol protocol, const session::Caller& caller, std::string time_zone,
            bool nullable);

  void write(const Row& row, std::string& out) const;

 private:
  struct Style {
    Type::Kind kind;
    std::string format;
  };

  std::string text_of(const Value& value, const Style& style) const;

  std::vector<Style> styles_;
  Protocol protocol_;
  std::string time_zone_;
  bool nullable_;
};

}  // namespace glossa::server
