#include "agent/input_schema.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace glossa::agent {
namespace {

constexpr const char* kSchema = R"({
  "type": "object",
  "properties": {
    "id": {"type": "string", "minLength": 2},
    "limit": {"type": "integer", "default": 20, "minimum": 1, "maximum": 50},
    "order": {"enum": ["up", "down"]},
    "note": {"type": ["string", "null"]},
    "either": {"oneOf": [{"type": "integer"}, {"type": "number", "minimum": 10}]},
    "params": {"type": "object", "required": ["tags"], "additionalProperties": {"type": "boolean"},
               "properties": {"tags": {"type": "array", "maxItems": 2, "items": {"type": "string"}}}}
  },
  "required": ["id"]
})";

// The arguments as the function gets them, or the error.
std::string checked(const char* arguments) {
  try {
    return dump(checked_arguments(Json::parse(kSchema), parse_json(arguments)));
  } catch (const Error& error) {
    return error.message();
  }
}

TEST(InputSchema, FillsDefaultsAndDropsOptionalNulls) {
  EXPECT_EQ(checked(R"({"id": "ab", "order": null, "note": null})"), R"({"id":"ab","note":null,"limit":20})");
  EXPECT_EQ(checked(R"({"id": "ab", "limit": 5, "either": 1, "params": {"tags": ["x"], "more": true}})"),
            R"({"id":"ab","limit":5,"either":1,"params":{"tags":["x"],"more":true}})");
}

TEST(InputSchema, NamesThePlaceOfABreach) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"[]", "the arguments must be a JSON object"},
      {"{", "the arguments must be a JSON object"},
      {"{}", "id must be given"},
      {R"({"id": null})", R"(id must be of type "string", not null)"},
      {R"({"id": "é"})", "id must have at least 2 characters"},
      {R"({"id": "ab", "cypher": ""})", "cypher is not an argument"},
      {R"({"id": "ab", "limit": 1.5})", R"(limit must be of type "integer", not number)"},
      {R"({"id": "ab", "limit": "5"})", R"(limit must be of type "integer", not string)"},
      {R"({"id": "ab", "limit": 51})", "limit must be at most 50"},
      {R"({"id": "ab", "order": "left"})", R"(order must be one of ["up","down"])"},
      {R"({"id": "ab", "either": 11})", "either must fit exactly one of"},
      {R"({"id": "ab", "params": {}})", "params.tags must be given"},
      {R"({"id": "ab", "params": {"tags": ["x", 1]}})", R"(params.tags[1] must be of type "string")"},
      {R"({"id": "ab", "params": {"tags": ["x", "y", "z"]}})", "params.tags must have at most 2 items"},
      {R"({"id": "ab", "params": {"tags": [], "more": 1}})", R"(params.more must be of type "boolean")"}};
  for (const auto& [arguments, message] : cases)
    EXPECT_TRUE(checked(arguments).starts_with(message)) << checked(arguments);
}

}  // namespace
}  // namespace glossa::agent
