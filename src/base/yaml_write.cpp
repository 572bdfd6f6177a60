#include "base/yaml_write.h"

#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "base/text.h"

namespace glossa {
namespace {

// Whether a reader that guesses types might take the text for a number, a date or a truth value.
bool looks_typed(std::string_view text) {
  constexpr std::string_view kWords[] = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"};
  return text.empty() || std::string_view("+-.0123456789").contains(text.front()) ||
         std::ranges::any_of(kWords, [&](std::string_view word) { return equals_ignoring_case(text, word); });
}

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }

// A literal block keeps exactly one final newline, and cannot start with an indent.
bool suits_block(std::string_view text) {
  return text.size() > 1 && text.ends_with('\n') && !text.ends_with("\n\n") && text.front() > ' ' &&
         std::ranges::none_of(text, [](char byte) { return byte != '\n' && is_control(byte); });
}

void emit(const Yaml& node, YAML::Emitter& out) {
  if (node.kind == Yaml::Kind::Null) {
    out << YAML::Null;
  } else if (node.kind == Yaml::Kind::Scalar) {
    if (suits_block(node.scalar)) {
      out << YAML::Literal;
    } else if ((node.quoted && looks_typed(node.scalar)) || std::ranges::any_of(node.scalar, is_control)) {
      out << YAML::DoubleQuoted;
    }
    out << node.scalar;
  } else {
    const bool is_map = node.kind == Yaml::Kind::Map;
    out << (is_map ? YAML::BeginMap : YAML::BeginSeq);
    for (const Yaml& child : node.children) {
      if (is_map) out << YAML::Key << child.key << YAML::Value;
      emit(child, out);
    }
    out << (is_map ? YAML::EndMap : YAML::EndSeq);
  }
}

Yaml to_yaml(const Json& json) {
  if (json.is_string()) return {.kind = Yaml::Kind::Scalar, .scalar = json, .quoted = true};
  if (!json.is_structured()) return {.kind = Yaml::Kind::Scalar, .scalar = dump(json)};
  Yaml node{.kind = json.is_object() ? Yaml::Kind::Map : Yaml::Kind::List};
  for (const auto& [key, value] : json.items()) {
    const bool blank = value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
    if (json.is_object() && blank) continue;
    node.children.push_back(to_yaml(value));
    if (json.is_object()) node.children.back().key = key;
  }
  return node;
}

}  // namespace

std::string write_as_yaml(const Json& json) { return write_yaml(to_yaml(json)); }

std::string write_yaml(const Yaml& node) {
  YAML::Emitter out;
  emit(node, out);
  std::string text(out.c_str(), out.size());
  return text.ends_with('\n') ? text : text + "\n";
}

}  // namespace glossa
