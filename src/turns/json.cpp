#include "turns/json.h"

#include "ontology/link.h"

namespace glossa::turns {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

void add_link(const ontology::Link& link, Json& node) {
  if (const ontology::Relationship* edge = link.relationship()) {
    node["relationships"].push_back({{"source", link.node_name},
                                     {"type", info(edge->type).word},
                                     {"target", edge->target_name},
                                     {"label", or_null(edge->label)}});
    return;
  }
  const ontology::Representation& one = *link.representation();
  node["representations"].push_back({{"type", show(one.kind)},
                                     {"object", show_object(one)},
                                     {"field", or_null(show_field(one))},
                                     {"role", one.role}});
}

}  // namespace

Json to_json(const std::vector<ontology::Node>& nodes) {
  Json list = Json::array();
  for (const ontology::Node& node : nodes) {
    list.push_back({{"name", node.qualified()},
                    {"kind", show(node.kind)},
                    {"definition", node.definition},
                    {"formula", or_null(node.formula)},
                    {"synonyms", node.synonyms},
                    {"domain", node.domain},
                    {"exclusions", node.exclusions},
                    {"relationships", Json::array()},
                    {"representations", Json::array()}});
    for (const ontology::Link& link : node.links) add_link(link, list.back());
  }
  return list;
}

Json to_json(const Warnings& warnings) {
  Json list = Json::array();
  for (const Warning& warning : warnings) list.push_back({{"code", warning.code}, {"message", warning.message}});
  return list;
}

Json to_json(const Turn& turn) {
  Json tools = Json::array();
  for (const ToolCall& call : turn.tools) tools.push_back(call.name);
  const auto id = [](std::int64_t number) { return number != 0 ? Json(number) : Json(); };
  return {{"outcome", show(turn.reply.outcome)},
          {"text", turn.reply.text},
          {"interpretation", or_null(turn.interpretation)},
          {"definitions", to_json(turn.definitions)},
          {"warnings", to_json(turn.warnings)},
          {"sql", or_null(turn.table.sql)},
          {"tools", tools},
          {"thread_id", id(turn.thread)},
          {"turn_id", id(turn.id)}};
}

}  // namespace glossa::turns
