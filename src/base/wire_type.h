#pragma once

#include <map>

#include "base/value.h"

namespace glossa {

// A type's name in the `rowType` of Snowflake's APIs.
inline std::string_view wire_name(const Type& type) {
  using enum Type::Kind;
  static const std::map<Type::Kind, std::string_view> kNames = {{Unknown, "text"},
                                                                {Boolean, "boolean"},
                                                                {Integer, "fixed"},
                                                                {Decimal, "fixed"},
                                                                {Float, "real"},
                                                                {Text, "text"},
                                                                {Binary, "binary"},
                                                                {Date, "date"},
                                                                {Time, "time"},
                                                                {Timestamp, "timestamp_ntz"},
                                                                {TimestampTz, "timestamp_tz"},
                                                                {Variant, "variant"},
                                                                {Object, "object"},
                                                                {Array, "array"}};
  return kNames.at(type.kind);
}

}  // namespace glossa
