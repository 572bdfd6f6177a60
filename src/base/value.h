#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/calendar.h"

namespace glossa {

// A SQL type.
struct Type {
  enum class Kind {
    Unknown,  // of NULL, or of a column when there is no data to look at
    Boolean,
    Integer,  // 64 bits; shown as NUMBER(38,0)
    Decimal,
    Float,
    Text,
    Binary,
    Date,
    Time,
    Timestamp,
    TimestampTz,
    Variant,
    Object,
    Array,
  };

  Kind kind = Kind::Unknown;
  int precision = 0;  // of a Decimal
  int scale = 0;

  bool is_number() const { return kind == Kind::Integer || kind == Kind::Decimal || kind == Kind::Float; }
  bool has_date() const { return kind == Kind::Date || kind == Kind::Timestamp || kind == Kind::TimestampTz; }
  bool is_json() const { return kind == Kind::Variant || kind == Kind::Object || kind == Kind::Array; }
  // As Snowflake prints it: NUMBER(12,2), VARCHAR, TIMESTAMP_NTZ.
  std::string show() const;

  bool operator==(const Type&) const = default;
};

// An exact number, in plain digits: "-12.50".
struct Decimal {
  std::string digits;
  bool operator==(const Decimal&) const = default;
};

// A VARIANT, OBJECT or ARRAY, as JSON.
struct JsonText {
  std::string text;
  bool operator==(const JsonText&) const = default;
};

// std::monostate is NULL. Times, zoned timestamps and binary values travel as text.
using Value = std::variant<std::monostate, bool, std::int64_t, double, Decimal, std::string, Date, Timestamp, JsonText>;

inline bool is_null(const Value& value) { return std::holds_alternative<std::monostate>(value); }
// Nothing unless the value is a number.
std::optional<double> as_number(const Value& value);
// Without loss: ISO dates, and the shortest digits that read back as the same float. NULL gives "NULL".
std::string to_text(const Value& value);

// For people: thousands apart, and a float cut to the digits that matter.
std::string to_figure(const Value& value);
// Equal, or numbers that differ by at most `tolerance` of the larger.
bool about_equal(const Value& a, const Value& b, double tolerance);

struct Column {
  std::string name;
  Type type;

  bool operator==(const Column&) const = default;
};

using Columns = std::vector<Column>;
using Row = std::vector<Value>;

struct ResultSet {
  Columns columns;
  std::vector<Row> rows;
};

}  // namespace glossa
