#include <algorithm>
#include <array>

#include "sql/parser.h"

namespace glossa::sql {
namespace {

using Kind = Type::Kind;

struct Spelling {
  std::string_view words;
  Type::Kind kind;
};

// A spelling comes before any that is a prefix of it.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"NUMBER", Kind::Decimal},
    {"DECIMAL", Kind::Decimal},
    {"NUMERIC", Kind::Decimal},
    {"DEC", Kind::Decimal},
    {"INTEGER", Kind::Integer},
    {"INT", Kind::Integer},
    {"BIGINT", Kind::Integer},
    {"SMALLINT", Kind::Integer},
    {"TINYINT", Kind::Integer},
    {"BYTEINT", Kind::Integer},
    {"FLOAT", Kind::Float},
    {"FLOAT4", Kind::Float},
    {"FLOAT8", Kind::Float},
    {"DOUBLE PRECISION", Kind::Float},
    {"DOUBLE", Kind::Float},
    {"REAL", Kind::Float},
    {"VARCHAR", Kind::Text},
    {"STRING", Kind::Text},
    {"TEXT", Kind::Text},
    {"CHAR VARYING", Kind::Text},
    {"CHARACTER VARYING", Kind::Text},
    {"CHAR", Kind::Text},
    {"CHARACTER", Kind::Text},
    {"NCHAR", Kind::Text},
    {"NVARCHAR", Kind::Text},
    {"NVARCHAR2", Kind::Text},
    {"VARCHAR2", Kind::Text},
    {"BOOLEAN", Kind::Boolean},
    {"BINARY", Kind::Binary},
    {"VARBINARY", Kind::Binary},
    {"DATE", Kind::Date},
    {"TIME", Kind::Time},
    {"DATETIME", Kind::Timestamp},
    {"TIMESTAMP", Kind::Timestamp},
    {"TIMESTAMP_NTZ", Kind::Timestamp},
    {"TIMESTAMPNTZ", Kind::Timestamp},
    {"TIMESTAMP_LTZ", Kind::TimestampTz},
    {"TIMESTAMPLTZ", Kind::TimestampTz},
    {"TIMESTAMP_TZ", Kind::TimestampTz},
    {"TIMESTAMPTZ", Kind::TimestampTz},
    {"VARIANT", Kind::Variant},
    {"OBJECT", Kind::Object},
    {"ARRAY", Kind::Array},
});

constexpr int kMaxPrecision = 38;

// What follows NUMBER. Only DECIMAL(38,0), spelt so, is wider than 64 bits.
Type number_type(Parser& parser, bool spelt_number) {
  const std::size_t start = parser.position();
  if (!parser.accept("(")) return {Kind::Integer};
  const std::int64_t precision = parser.integer();
  const std::int64_t scale = parser.accept(",") ? parser.integer() : 0;
  parser.expect(")");
  if (precision < 1 || precision > kMaxPrecision || scale > precision) {
    throw invalid("invalid precision or scale", parser.span_since(start))
        .hint("the precision is from 1 to 38, and the scale no greater");
  }
  if (spelt_number && precision == kMaxPrecision && scale == 0) return {Kind::Integer};
  return {Kind::Decimal, static_cast<int>(precision), static_cast<int>(scale)};
}

}  // namespace

Type Parser::type() {
  const auto* found = std::ranges::find_if(kSpellings, [&](const Spelling& type) { return accept(type.words); });
  if (found == kSpellings.end()) {
    if (at("GEOGRAPHY") || at("GEOMETRY") || at("VECTOR") || at("MAP")) {
      throw unsupported("the type " + peek().text, span()).hint("hold such values as VARIANT or VARCHAR");
    }
    std::vector<std::string> names;
    names.reserve(kSpellings.size());
    for (const Spelling& type : kSpellings) names.emplace_back(type.words);
    throw unexpected("a type", names);
  }
  if (found->kind == Kind::Decimal) return number_type(*this, found->words == "NUMBER");
  if (at("(") && peek(1).kind == Token::Kind::Number) {  // a length or a precision, which is not kept
    expect("(");
    integer();
    expect(")");
  }
  if (found->kind == Kind::Timestamp && !accept("WITHOUT TIME ZONE")) {
    if (accept("WITH TIME ZONE") || accept("WITH LOCAL TIME ZONE")) return {Kind::TimestampTz};
  }
  return {found->kind};
}

}  // namespace glossa::sql
