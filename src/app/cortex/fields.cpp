#include "app/cortex/fields.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/number.h"

namespace glossa::app::cortex {
namespace {

const Json kAbsent;

const Json& member(const Json& object, const char* key) {
  if (object.is_null()) return kAbsent;
  if (!object.is_object())
    throw invalid(fmt::format("expected an object with '{}', found {}", key, object.type_name()));
  const auto found = object.find(key);
  return found == object.end() ? kAbsent : *found;
}

}  // namespace

const Json& field(const Json& object, const char* key, Json::value_t type) {
  const Json& value = member(object, key);
  if (value.is_null() || value.type() == type) return value;
  throw invalid(fmt::format("'{}' must be of the type {}, not {}", key, Json(type).type_name(), value.type_name()));
}

std::string text_field(const Json& object, const char* key) {
  const Json& value = field(object, key, Json::value_t::string);
  return value.is_null() ? "" : value.get<std::string>();
}

std::optional<bool> flag_field(const Json& object, const char* key) {
  const Json& value = field(object, key, Json::value_t::boolean);
  return value.is_null() ? std::nullopt : std::optional(value.get<bool>());
}

std::vector<std::string> texts_field(const Json& object, const char* key) {
  std::vector<std::string> texts;
  for (const Json& item : member(object, key)) {  // a scalar counts as a list of one, and null as none
    if (!item.is_string()) throw invalid(fmt::format("'{}' must be an array of strings", key));
    texts.push_back(item.get<std::string>());
  }
  return texts;
}

std::optional<std::int64_t> number_field(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (value.is_null()) return std::nullopt;
  return whole_number(value.is_string() ? value.get<std::string>() : dump(value), key);
}

std::int64_t whole_number(std::string_view digits, std::string_view what) {
  if (const auto number = parse_count<std::int64_t>(digits)) return *number;
  throw invalid(fmt::format("'{}' must be a whole number that is not negative", what));
}

}  // namespace glossa::app::cortex
