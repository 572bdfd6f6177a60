#include "base/json.h"

#include "base/error.h"
#include "base/text.h"

namespace glossa {

Json parse_json(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t, const Json&) {
    if (static_cast<std::size_t>(depth) <= kMaxYamlDepth) return true;
    throw Error(ErrorKind::Limit, "JSON is nested more than " + std::to_string(kMaxYamlDepth) + " levels deep");
  };
  return Json::parse(text, limit_depth, false);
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
