#include "base/json.h"

#include "base/error.h"
#include "base/text.h"

namespace glossa {
namespace {

// Not by the parser's callback, with which it takes quadratic time over an array of objects.
bool is_nested_too_deep(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
    } else if (text[at] == '[' || text[at] == '{') {
      if (++depth > kMaxYamlDepth) return true;
    } else if ((text[at] == ']' || text[at] == '}') && depth > 0) {
      --depth;
    }
  }
  return false;
}

}  // namespace

Json parse_json(std::string_view text) {
  if (is_nested_too_deep(text)) {
    throw Error(ErrorKind::Limit, "JSON is nested more than " + std::to_string(kMaxYamlDepth) + " levels deep");
  }
  return Json::parse(text, nullptr, false);
}

Json to_json(const Yaml& node) {
  Json json;
  switch (node.kind) {
    case Yaml::Kind::Null:
      break;
    case Yaml::Kind::Scalar:
      if (!node.quoted) json = Json::parse(lower(node.scalar), nullptr, false);
      if (!json.is_number() && !json.is_boolean()) json = node.scalar;
      break;
    case Yaml::Kind::List:
      json = Json::array();
      for (const Yaml& item : node.children) json.push_back(to_json(item));
      break;
    case Yaml::Kind::Map:
      json = Json::object();
      for (const Yaml& entry : node.children) json[entry.key] = to_json(entry);
      break;
  }
  return json;
}

}  // namespace glossa
