#include <fmt/ranges.h>

#include "base/json.h"
#include "cli/output.h"
#include "ontology/link.h"
#include "session/registry.h"

namespace glossa::cli {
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

void print_json(const turns::Turn& turn) {
  Json warnings = Json::array();
  for (const Warning& warning : turn.warnings)
    warnings.push_back({{"code", warning.code}, {"message", warning.message}});
  Json tools = Json::array();
  for (const turns::ToolCall& call : turn.tools) tools.push_back(call.name);
  const auto id = [](std::int64_t number) { return number != 0 ? Json(number) : Json(); };
  const std::string head = dump({{"outcome", show(turn.reply.outcome)},
                                 {"text", turn.reply.text},
                                 {"interpretation", or_null(turn.interpretation)},
                                 {"definitions", to_json(turn.definitions)},
                                 {"warnings", warnings},
                                 {"sql", or_null(turn.table.sql)},
                                 {"tools", tools},
                                 {"thread_id", id(turn.thread)},
                                 {"turn_id", id(turn.id)}});
  print_json_with_rows(head, turn.table.result);
}

}  // namespace

void print_nodes(const std::vector<ontology::Node>& nodes, Format format) {
  if (format == Format::Json) return print(dump(to_json(nodes)) + "\n");
  ResultSet result = session::text_columns({"name", "kind", "definition", "formula", "synonyms"});
  for (const ontology::Node& node : nodes) {
    result.rows.push_back({node.qualified(), std::string(show(node.kind)), node.definition, node.formula,
                           fmt::to_string(fmt::join(node.synonyms, ", "))});
  }
  print_result(result, format);
}

void print_turn(const turns::Turn& turn, Format format) {
  if (format == Format::Json) print_json(turn);
  if (turn.reply.outcome == turns::Outcome::Error) return print_error(turn.reply.text);
  const ResultSet& result = turn.table.result;
  if (format == Format::Csv) {
    print_note(turn.reply.text);
    if (!result.columns.empty()) print_result(result, format);
  } else if (format == Format::Table) {
    print_lines(turn.reply.text);  // it says every warning
    if (result.rows.size() > 1) {
      print("\n");
      print_result(result, format);
    }
    if (!turn.table.sql.empty()) print_lines("\n" + turn.table.sql);
  }
}

}  // namespace glossa::cli
