#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace glossa::server {

std::string gzip(std::string_view text);
// Nothing if it would be larger than `most_bytes`, which is found out without making more. Malformed data is an Error.
std::optional<std::string> gunzip(std::string_view data, std::size_t most_bytes);

}  // namespace glossa::server
