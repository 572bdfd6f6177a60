#include <fmt/ranges.h>

#include "cli/output.h"
#include "session/registry.h"
#include "turns/json.h"

namespace glossa::cli {

void print_nodes(const std::vector<ontology::Node>& nodes, Format format) {
  if (format == Format::Json) return print(dump(turns::to_json(nodes)) + "\n");
  ResultSet result = session::text_columns({"name", "kind", "definition", "formula", "synonyms"});
  for (const ontology::Node& node : nodes) {
    result.rows.push_back({node.qualified(), std::string(show(node.kind)), node.definition, node.formula,
                           fmt::to_string(fmt::join(node.synonyms, ", "))});
  }
  print_result(result, format);
}

void print_turn(const turns::Turn& turn, Format format) {
  if (format == Format::Json) print_json_with_rows(dump(turns::to_json(turn)), turn.table.result);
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
