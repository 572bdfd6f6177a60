#pragma once

// PackStream, the encoding of Bolt's messages, to and from JSON.

#include <cstdint>

#include "base/json.h"

namespace glossa::graph {

// A Bolt message is one structure: a tag and its fields.
struct Message {
  std::uint8_t tag = 0;
  Json fields = Json::array();
};

inline constexpr std::uint8_t kRecordTag = 0x71;
// Of lists, maps and structures. A query's plan, which comes in another kind of message, may go deeper.
inline constexpr int kMaxRecordDepth = 48;

std::string encode(const Message& message);

// Takes any bytes, and throws an Error unless they are one message. Time and memory are linear in their number.
//
// A node becomes the map of its properties, less any embedding; a relationship {"type", "properties"}; a path its
// nodes with the types between them; a point {"srid", "x", "y"}; bytes hexadecimal; dates, times and durations ISO 8601
// text. NaN and the infinities become null.
Message decode(std::string_view bytes);

}  // namespace glossa::graph
