#pragma once

#include <nlohmann/json.hpp>

#include "base/yaml.h"

namespace glossa {

// Keeps keys in the order they were added.
using Json = nlohmann::ordered_json;

// Compact. Bytes that are not UTF-8 become U+FFFD.
inline std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// Users' JSON. Gives a discarded value if it is malformed; nesting past kMaxYamlDepth is an Error.
Json parse_json(std::string_view text);

// Unquoted scalars that read as JSON numbers, or as true or false, become those.
Json to_json(const Yaml& node);

}  // namespace glossa
