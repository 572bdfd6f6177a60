#include "agent/input_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace glossa::agent {
namespace {

// Null if `schema` lacks it, or is not even an object.
const Json& keyword(const Json& schema, std::string_view name) {
  static const Json kAbsent;
  const auto found = schema.find(name);
  return found != schema.end() ? *found : kAbsent;
}

bool has_type(const Json& value, const Json& type) {
  if (type.is_array()) return std::ranges::any_of(type, [&](const Json& one) { return has_type(value, one); });
  if (type == "integer") return value.is_number() && std::trunc(value.get<double>()) == value.get<double>();
  return type == value.type_name();
}

struct Bound {
  const char* keyword;
  std::string_view type;
  const char* wording;
  bool (*holds)(double size, double bound);
};

constexpr auto kAtLeast = [](double size, double bound) { return size >= bound; };
constexpr auto kAtMost = [](double size, double bound) { return size <= bound; };
constexpr auto kBounds = std::to_array<Bound>({
    {"minimum", "number", "be at least {}", kAtLeast},
    {"maximum", "number", "be at most {}", kAtMost},
    {"exclusiveMinimum", "number", "be more than {}", [](double size, double bound) { return size > bound; }},
    {"exclusiveMaximum", "number", "be less than {}", [](double size, double bound) { return size < bound; }},
    {"minLength", "string", "have at least {} characters", kAtLeast},
    {"maxLength", "string", "have at most {} characters", kAtMost},
    {"minItems", "array", "have at least {} items", kAtLeast},
    {"maxItems", "array", "have at most {} items", kAtMost},
});

double size_of(const Json& value) {
  if (!value.is_string()) return value.is_number() ? value.get<double>() : static_cast<double>(value.size());
  return static_cast<double>(
      std::ranges::count_if(value.get_ref<const std::string&>(), [](char byte) { return (byte & 0xC0) != 0x80; }));
}

Error breach(const std::string& place, std::string_view duty) {
  return invalid(fmt::format("{} must {}", place.empty() ? "the arguments" : place, duty));
}

void check(const Json& schema, Json& value, const std::string& place);

void check_object(const Json& schema, Json& object, const std::string& place) {
  const Json& properties = keyword(schema, "properties");
  const Json& others = keyword(schema, "additionalProperties");
  const Json& required = keyword(schema, "required");
  const auto inside = [&](const std::string& key) { return place.empty() ? key : place + "." + key; };
  std::vector<std::string> known;
  for (const auto& [key, property] : properties.items()) {
    known.push_back(key);
    const bool nullable = has_type(nullptr, keyword(property, "type"));
    if (!nullable && keyword(object, key).is_null() && !std::ranges::contains(required, Json(key))) object.erase(key);
    if (!object.contains(key) && !keyword(property, "default").is_null()) object[key] = property["default"];
  }
  for (const auto& [key, member] : object.items()) {
    // A parameter of the function that the tool does not declare is not the model's to set.
    if (!properties.contains(key) &&
        (others == false || (place.empty() && others.is_null() && schema.contains("properties")))) {
      throw invalid(fmt::format("{} is not an argument", printable(inside(key))))
          .hint(known.empty() ? "" : "they are " + enumerate(known));
    }
    check(properties.contains(key) ? properties[key] : others, member, inside(key));
  }
  for (const Json& key : required) {
    if (key.is_string() && !object.contains(key.get<std::string>())) throw breach(inside(key), "be given");
  }
}

std::ptrdiff_t count_fitting(const Json& schemas, const Json& value, const std::string& place) {
  return std::ranges::count_if(schemas, [&](const Json& schema) {
    try {
      Json copy = value;
      check(schema, copy, place);
      return true;
    } catch (const Error&) {
      return false;
    }
  });
}

void check(const Json& schema, Json& value, const std::string& place) {
  if (const Json& type = keyword(schema, "type"); !type.is_null() && !has_type(value, type)) {
    throw breach(place, fmt::format("be of type {}, not {}", dump(type), value.type_name()));
  }
  if (const Json& choices = keyword(schema, "enum"); choices.is_array() && !std::ranges::contains(choices, value)) {
    throw breach(place, "be one of " + dump(choices));
  }
  if (schema.contains("const") && schema["const"] != value) throw breach(place, "be " + dump(schema["const"]));
  for (const Bound& bound : kBounds) {
    const Json& limit = keyword(schema, bound.keyword);
    if (!limit.is_number() || bound.type != value.type_name() || bound.holds(size_of(value), limit)) continue;
    throw breach(place, fmt::format(fmt::runtime(bound.wording), dump(limit)));
  }
  for (const Json& part : keyword(schema, "allOf")) check(part, value, place);
  if (schema.contains("anyOf") && count_fitting(schema["anyOf"], value, place) == 0) {
    throw breach(place, "fit one of " + dump(schema["anyOf"]));
  }
  if (schema.contains("oneOf") && count_fitting(schema["oneOf"], value, place) != 1) {
    throw breach(place, "fit exactly one of " + dump(schema["oneOf"]));
  }
  if (value.is_object()) check_object(schema, value, place);
  for (std::size_t i = 0; value.is_array() && i < value.size(); ++i) {
    check(keyword(schema, "items"), value[i], fmt::format("{}[{}]", place, i));
  }
}

}  // namespace

Json checked_arguments(const Json& schema, Json arguments) {
  if (!arguments.is_object()) throw breach("", "be a JSON object");
  check(schema, arguments, "");
  return arguments;
}

}  // namespace glossa::agent
