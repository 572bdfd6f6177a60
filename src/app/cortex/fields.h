#pragma once

// The fields of a request's JSON. One that is null counts as absent; one of the wrong type is an Error that names it.

#include <optional>

#include "base/json.h"

namespace glossa::app::cortex {

// Null if it is absent.
const Json& field(const Json& object, const char* key, Json::value_t type);
std::string text_field(const Json& object, const char* key);
std::optional<bool> flag_field(const Json& object, const char* key);
// A list of texts, or one text.
std::vector<std::string> texts_field(const Json& object, const char* key);
// Not negative. Some clients send it as a string.
std::optional<std::int64_t> number_field(const Json& object, const char* key);
std::int64_t whole_number(std::string_view digits, std::string_view what);

}  // namespace glossa::app::cortex
