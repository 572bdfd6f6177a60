#include "graph/packstream.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "graph/temporal.h"

namespace glossa::graph {
namespace {

constexpr int kMaxSummaryDepth = 600;
// A node's list of this many floats or more is taken for an embedding, which would only fill a model's prompt.
constexpr std::size_t kLeastEmbeddingSize = 64;
// A path names its nodes by index, so a short one could stand for a huge value.
constexpr std::size_t kMaxPathGrowth = 128;

// A sized value's first byte holds a size below 16; otherwise it says that 1, 2 or 4 bytes of size follow.
struct Markers {
  std::uint8_t tiny;
  std::uint8_t wide;
};
constexpr Markers kString{0x80, 0xD0};
constexpr Markers kList{0x90, 0xD4};
constexpr Markers kMap{0xA0, 0xD8};
constexpr std::uint8_t kStructure = 0xB0;
constexpr std::uint8_t kNull = 0xC0;
constexpr std::uint8_t kFloat = 0xC1;
constexpr std::uint8_t kFalse = 0xC2;
constexpr std::uint8_t kTrue = 0xC3;
constexpr std::uint8_t kInteger = 0xC8;  // and the next three, for 1, 2, 4 and 8 bytes
constexpr std::uint8_t kBytes = 0xCC;    // and the next two

void write_number(std::string& out, int marker, std::uint64_t bits, int bytes) {
  out += static_cast<char>(marker);
  while (bytes-- > 0) out += static_cast<char>(bits >> (8 * bytes));
}

void write_size(std::string& out, Markers markers, std::size_t size) {
  if (size < 16) return write_number(out, markers.tiny | static_cast<int>(size), 0, 0);
  const int width = size <= UINT8_MAX ? 0 : size <= UINT16_MAX ? 1 : 2;
  write_number(out, markers.wide + width, size, 1 << width);
}

void write_string(std::string& out, const std::string& text) {
  write_size(out, kString, text.size());
  out += text;
}

void write_integer(std::string& out, std::int64_t number) {
  if (number >= -16 && number <= INT8_MAX) return write_number(out, static_cast<int>(number), 0, 0);
  const int width = std::in_range<std::int8_t>(number)    ? 0
                    : std::in_range<std::int16_t>(number) ? 1
                    : std::in_range<std::int32_t>(number) ? 2
                                                          : 3;
  write_number(out, kInteger + width, number, 1 << width);
}

void write(std::string& out, const Json& value) {
  if (value.is_boolean()) {
    out += static_cast<char>(value.get<bool>() ? kTrue : kFalse);
  } else if (value.is_number_float() || (value.is_number_unsigned() && value.get<std::uint64_t>() > INT64_MAX)) {
    write_number(out, kFloat, std::bit_cast<std::uint64_t>(value.get<double>()), 8);
  } else if (value.is_number()) {
    write_integer(out, value.get<std::int64_t>());
  } else if (value.is_string()) {
    write_string(out, value.get_ref<const std::string&>());
  } else if (value.is_array()) {
    write_size(out, kList, value.size());
    for (const Json& element : value) write(out, element);
  } else if (value.is_object()) {
    write_size(out, kMap, value.size());
    for (const auto& [key, element] : value.get_ref<const Json::object_t&>()) {
      write_string(out, key);
      write(out, element);
    }
  } else {
    out += static_cast<char>(kNull);
  }
}

Error malformed(std::string_view why) {
  return {ErrorKind::Failed, fmt::format("the server sent a malformed message: {}", why)};
}

// `shape` has a letter for each field: integer, float, string, list or map. Fields after those are ignored.
void require_shape(const Json& fields, std::string_view shape) {
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const Json::value_t wanted = shape[i] == 'i'   ? Json::value_t::number_integer
                                 : shape[i] == 'f' ? Json::value_t::number_float
                                 : shape[i] == 's' ? Json::value_t::string
                                 : shape[i] == 'l' ? Json::value_t::array
                                                   : Json::value_t::object;
    if (i >= fields.size() || fields[i].type() != wanted) throw malformed("a structure has the wrong fields");
  }
}

Json node(Json& fields) {
  for (Json& property : fields[2]) {
    if (property.is_array() && property.size() >= kLeastEmbeddingSize && property[0].is_number_float()) {
      property = fmt::format("<vector of {} numbers>", property.size());
    }
  }
  return std::move(fields[2]);
}

Json relationship(Json& type, Json& properties) {
  return {{"type", std::move(type)}, {"properties", std::move(properties)}};
}

struct Structure {
  char tag;
  std::string_view shape;
  Json (*convert)(Json& fields);
};

constexpr auto kStructures = std::to_array<Structure>({
    {'N', "ilm", node},
    {'R', "iiism", [](Json& f) { return relationship(f[3], f[4]); }},
    {'r', "ism", [](Json& f) { return relationship(f[1], f[2]); }},
    {'D', "i", [](Json& f) { return Json(iso_date(f[0])); }},
    {'t', "i", [](Json& f) { return Json(iso_time(f[0])); }},
    {'T', "ii", [](Json& f) { return Json(iso_time(f[0]) + iso_offset(f[1])); }},
    {'d', "ii", [](Json& f) { return Json(iso_local(f[0], f[1])); }},
    {'I', "iii", [](Json& f) { return Json(iso_with_offset(f[0], f[1], f[2])); }},
    {'i', "iis", [](Json& f) { return Json(iso_in_zone(f[0], f[1], f[2])); }},
    {'E', "iiii", [](Json& f) { return Json(iso_duration(f[0], f[1], f[2], f[3])); }},
    {'X', "iff", [](Json& f) { return Json{{"srid", f[0]}, {"x", f[1]}, {"y", f[2]}}; }},
    {'Y', "ifff", [](Json& f) { return Json{{"srid", f[0]}, {"x", f[1]}, {"y", f[2]}, {"z", f[3]}}; }},
});

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes), path_bytes_left_(bytes.size() * kMaxPathGrowth) {}

  Message message() {
    const auto marker = static_cast<std::uint8_t>(number(1));
    if ((marker & 0xF0) != kStructure) throw malformed("it is not a structure");
    Message message{.tag = static_cast<std::uint8_t>(number(1))};
    message.fields = list(marker & 0x0F, message.tag == kRecordTag ? kMaxRecordDepth : kMaxSummaryDepth);
    if (!rest_.empty()) throw malformed("bytes follow its end");
    return message;
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw malformed("it ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t number(int bytes) {
    std::uint64_t bits = 0;
    for (const char byte : take(bytes)) bits = bits << 8 | static_cast<std::uint8_t>(byte);
    return bits;
  }

  std::optional<std::size_t> size(std::uint8_t marker, Markers markers) {
    if ((marker & 0xF0) == markers.tiny) return marker & 0x0F;
    if (marker >= markers.wide && marker <= markers.wide + 2) return number(1 << (marker - markers.wide));
    return std::nullopt;
  }

  std::string string(std::size_t size) {
    const std::string_view text = take(size);
    if (first_invalid_utf8(text)) throw malformed("a string is not UTF-8");
    return std::string(text);
  }

  // Room is never reserved for a declared size, which may be a lie.
  Json list(std::size_t size, int levels) {
    Json elements = Json::array();
    while (elements.size() < size) elements.push_back(value(levels));
    return elements;
  }

  Json map(std::size_t size, int levels) {
    std::vector<std::pair<std::string, Json>> entries;
    while (entries.size() < size) {
      const std::optional<std::size_t> key_size = this->size(number(1), kString);
      if (!key_size) throw malformed("a key is not a string");
      std::string key = string(*key_size);
      entries.emplace_back(std::move(key), value(levels));
    }
    // Built at once, since adding keys one by one searches those before.
    return Json::object_t(std::move_iterator(entries.begin()), std::move_iterator(entries.end()));
  }

  // Indices alternate: a relationship, counted from 1 and negative against its direction, then a node.
  Json path(const Json& fields) {
    require_shape(fields, "lll");
    Json steps = Json::array();
    const auto step = [&](const Json& candidates, std::uint64_t index) -> Json& {
      if (index >= candidates.size() || !candidates[index].is_object()) throw malformed("a path has a wrong index");
      const std::size_t size = dump(candidates[index]).size();
      if (size > path_bytes_left_) throw malformed("a path repeats too much");
      path_bytes_left_ -= size;
      return steps.emplace_back(candidates[index]);
    };
    step(fields[0], 0);
    for (const Json& index : fields[2]) {
      if (!index.is_number_integer()) throw malformed("a path has a wrong index");
      const auto bits = index.get<std::uint64_t>();
      if (steps.size() % 2 == 0) {
        step(fields[0], bits);
      } else {
        Json& link = step(fields[1], (index.get<std::int64_t>() < 0 ? -bits : bits) - 1);
        link = Json(link["type"]);
      }
    }
    return steps;
  }

  Json structure(std::size_t size, int levels) {
    const char tag = take(1)[0];
    Json fields = list(size, levels);
    if (tag == 'P') return path(fields);
    const auto* known = std::ranges::find(kStructures, tag, &Structure::tag);
    if (known == kStructures.end()) throw malformed("a value is of an unknown type");
    require_shape(fields, known->shape);
    return known->convert(fields);
  }

  Json value(int levels) {
    if (levels == 0) throw Error(ErrorKind::Failed, "a value in the result is nested too deeply");
    const auto marker = static_cast<std::uint8_t>(number(1));
    if (marker < 0x80 || marker >= 0xF0) return std::int64_t{static_cast<std::int8_t>(marker)};
    if (const auto count = size(marker, kString)) return string(*count);
    if (const auto count = size(marker, kList)) return list(*count, levels - 1);
    if (const auto count = size(marker, kMap)) return map(*count, levels - 1);
    if ((marker & 0xF0) == kStructure) return structure(marker & 0x0F, levels - 1);
    if (marker == kNull) return nullptr;
    if (marker == kTrue || marker == kFalse) return marker == kTrue;
    if (marker == kFloat) {
      const auto real = std::bit_cast<double>(number(8));
      return std::isfinite(real) ? Json(real) : Json();
    }
    if (marker >= kInteger && marker <= kInteger + 3) {
      const int bytes = 1 << (marker - kInteger);
      const int unused = 64 - 8 * bytes;
      return static_cast<std::int64_t>(number(bytes) << unused) >> unused;
    }
    if (marker >= kBytes && marker <= kBytes + 2) {
      std::string hex;
      for (const unsigned char byte : take(number(1 << (marker - kBytes)))) hex += fmt::format("{:02X}", byte);
      return hex;
    }
    throw malformed("a marker is unknown");
  }

  std::string_view rest_;
  std::size_t path_bytes_left_;
};

}  // namespace

std::string encode(const Message& message) {
  std::string out;
  write_number(out, kStructure | static_cast<int>(message.fields.size()), message.tag, 1);
  for (const Json& field : message.fields) write(out, field);
  return out;
}

Message decode(std::string_view bytes) { return Decoder(bytes).message(); }

}  // namespace glossa::graph
