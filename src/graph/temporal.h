#pragma once

// Bolt's temporal values as ISO 8601 text. A value outside the years 0 to 9999, or one that is no time, is an Error.

#include <cstdint>
#include <string>

namespace glossa::graph {

std::string iso_date(std::int64_t days);
std::string iso_time(std::int64_t nanoseconds);
std::string iso_offset(std::int64_t seconds);
std::string iso_local(std::int64_t seconds, std::int64_t nanoseconds);
// `seconds` count in UTC.
std::string iso_with_offset(std::int64_t seconds, std::int64_t nanoseconds, std::int64_t offset);
// With the zone's offset at that moment; in UTC if this machine does not know the zone.
std::string iso_in_zone(std::int64_t seconds, std::int64_t nanoseconds, const std::string& zone);
std::string iso_duration(std::int64_t months, std::int64_t days, std::int64_t seconds, std::int64_t nanoseconds);

}  // namespace glossa::graph
