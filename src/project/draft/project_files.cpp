// The files are laid out by hand, with comments, since people are to read and edit them.

#include <fmt/ranges.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "project/draft/outline.h"

namespace glossa::project::draft {
namespace {

// Safe anywhere in YAML, between braces too.
std::string scalar(const std::string& text) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_safe = [&](char c) { return is_letter(c) || is_digit(c) || std::string_view("_ .()*'").contains(c); };
  const bool looks_typed =
      std::ranges::contains(Words{"true", "false", "yes", "no", "on", "off", "y", "n", "null"}, lower(text));
  if (!text.empty() && is_letter(text[0]) && !text.ends_with(' ') && !looks_typed && std::ranges::all_of(text, is_safe))
    return text;
  const bool fits_single_quotes = text.contains('"') && !text.contains('\'') && printable(text) == text;
  return fits_single_quotes ? "'" + text + "'" : dump(Json(text));
}

// What identifier_from_label() reads back as the identifier.
std::string label_of(const std::string& identifier) {
  return is_plain_identifier(identifier) && identifier == upper(identifier) ? lower(identifier)
                                                                            : quote_identifier(identifier);
}

std::string written_name(const Name& name) {
  Words parts;
  std::ranges::transform(name.parts, std::back_inserter(parts), column_sql);
  return joined(parts, ".");
}

std::string column_list(const TableProfile& table, const ColumnSet& columns) {
  Words names;
  for (const std::size_t column : columns) names.push_back(scalar(label_of(table.columns[column].name)));
  return fmt::format("{{columns: [{}]}}", joined(names, ", "));
}

std::string members_text(std::string_view heading, const std::vector<Member>& members, const OutlineTable& table) {
  std::string text = members.empty() ? "" : fmt::format("    {}:\n", heading);
  for (const Member& member : members) {
    Words fields = {"name: " + scalar(member.name), "expr: " + scalar(member.expr)};
    if (!member.synonym.empty()) fields.push_back("synonyms: [" + scalar(member.synonym) + "]");
    if (!member.description.empty()) fields.push_back("description: " + scalar(member.description));
    if (heading == "facts" && (member.role == Role::Amount || member.role == Role::Rate))
      fields.emplace_back(member.role == Role::Rate ? "default_aggregation: avg" : "default_aggregation: sum");
    if (heading == "metrics" && member.role == Role::Level) {
      text += fmt::format(
          "      - {}\n        non_additive_dimensions: [{{table: {}, dimension: {}, sort_direction: ascending, "
          "null_order: first}}]\n",
          joined(fields, "\n        "), scalar(table.name), scalar(table.snapshot_date));
    } else {
      text += fmt::format("      - {{{}}}\n", joined(fields, ", "));
    }
  }
  return text;
}

std::string table_text(const OutlineTable& table) {
  const TableProfile& profile = *table.profile;
  const std::vector<std::string>& base = profile.name.parts;
  std::string text = fmt::format("  - name: {}\n", scalar(table.name));
  if (!table.description.empty()) text += fmt::format("    description: {}\n", scalar(table.description));
  text += fmt::format("    base_table: {{database: {}, schema: {}, table: {}}}\n", scalar(label_of(base[0])),
                      scalar(label_of(base[1])), scalar(label_of(base[2])));
  if (!profile.key.empty()) {
    text +=
        fmt::format("    primary_key: {}{}\n", column_list(profile, profile.key),
                    profile.is_checked_whole ? "" : fmt::format("  # checked in at most {} rows", kMostCheckedRows));
  }
  Words keys;
  for (const ColumnSet& key : profile.other_keys) keys.push_back(column_list(profile, key));
  if (!keys.empty()) text += fmt::format("    unique_keys: [{}]\n", joined(keys, ", "));
  text += members_text("dimensions", table.dimensions, table) + members_text("time_dimensions", table.times, table) +
          members_text("facts", table.facts, table);
  if (profile.snapshot_date && !table.is_copy)
    text += "    # These rows are snapshots, so a level is read at the last date and not added up over dates.\n";
  return text + members_text("metrics", table.metrics, table);
}

std::string link_text(const Outline& outline, const OutlineLink& named) {
  const Link& link = *named.link;
  const OutlineTable& from = outline.tables[named.from];
  const OutlineTable& to = outline.tables[named.to];
  Words pairs;
  for (std::size_t i = 0; i < link.columns.size(); ++i) {
    pairs.push_back(fmt::format("{{left_column: {}, right_column: {}}}",
                                scalar(label_of(from.profile->columns[link.columns[i]].name)),
                                scalar(label_of(to.profile->columns[link.key[i]].name))));
  }
  return fmt::format(
      "  - name: {}  # {} of {} values matched\n    left_table: {}\n    right_table: {}\n    relationship_columns: "
      "[{}]\n",
      scalar(named.name), link.values - link.unmatched, link.values, scalar(from.name), scalar(to.name),
      joined(pairs, ", "));
}

std::string titled(const std::string& name) {
  std::string title = spoken(name);
  for (std::size_t i = 0; i < title.size(); ++i) {
    if (i == 0 || title[i - 1] == ' ') title[i] = upper(title.substr(i, 1))[0];
  }
  return title;
}

std::string define(const Member& metric, const OutlineTable& table) {
  const std::string rows = spoken(table.name);
  if (!metric.description.empty()) return metric.description;
  const std::string when =
      metric.role == Role::Level ? fmt::format(", at the last {} of the period", spoken(table.snapshot_date)) : "";
  if (metric.expr == "COUNT(*)") return fmt::format("The number of rows in {}{}.", rows, when);
  const std::string fact = spoken(metric.expr.substr(std::size("SUM"), metric.expr.size() - std::size("SUM(")));
  return fmt::format("The {} of {} in {}{}.", metric.role == Role::Rate ? "mean" : "sum", fact, rows, when);
}

}  // namespace

std::string view_file(const Outline& outline, const Draft& draft, const Name& from) {
  std::string text =
      "# The semantic view: how the tables join, and how each figure is computed. It was drafted from names and data.\n"
      "# Give members the words that people use, as in `synonyms: [revenue]`, and put the business's rules into the\n"
      "# metrics: as drafted, every row counts, whatever its status.\n";
  if (!draft.notes.empty()) text += "#\n# To look at:\n";
  for (const std::string& note : draft.notes) text += fmt::format("# - {}\n", printable(note));
  text += fmt::format("name: {}\ndescription: {}\n\ntables:\n", scalar(label_of(draft.view.last())),
                      scalar(fmt::format("The tables of {}.", from.show())));
  Words tables;
  std::ranges::transform(outline.tables, std::back_inserter(tables), table_text);
  text += joined(tables, "\n");
  if (!outline.links.empty()) text += "\nrelationships:\n";
  for (const OutlineLink& link : outline.links) text += link_text(outline, link);
  return text;
}

std::string ontology_file(const Outline& outline, const Draft& draft, const std::string& domain) {
  std::string text = fmt::format(
      "# The ontology: what the business's words mean. Agents use a node only once it is approved. To approve one, "
      "say\n"
      "# in its definition what it means to the business, and delete each `status: draft` in it.\n"
      "domain: {}\nnodes:\n",
      scalar(domain));
  std::set<std::string> names;
  const auto add = [&](const std::string& name, std::string_view kind, const std::string& definition,
                       const std::string& rest) {
    if (!names.insert(fold(spoken(name))).second) return;
    text += fmt::format("  - name: {}\n    kind: {}\n    status: draft\n    definition: {}\n{}", scalar(titled(name)),
                        kind, scalar(definition), rest);
  };
  for (const OutlineTable& table : outline.tables) {
    if (table.is_copy) continue;
    const TableProfile& profile = *table.profile;
    if (profile.key.size() == 1) {
      add(joined(profile.noun(), "_"), "ENTITY",
          fmt::format("A row of {}, known by its {}.", spoken(table.name),
                      joined(profile.columns[profile.key[0]].words)),
          fmt::format("    representations: [{{table: {}, status: draft}}]\n", scalar(written_name(profile.name))));
    }
    for (const Member& metric : table.metrics) {
      if (metric.role == Role::Rate || (metric.expr == "COUNT(*)" && profile.key.size() != 1)) continue;
      add(metric.name, "METRIC", define(metric, table),
          fmt::format("    representations: [{{semantic_view: {}, member: {}, status: draft}}]\n",
                      scalar(written_name(draft.view)),
                      scalar(written_name({{identifier_from_label(table.name), identifier_from_label(metric.name)}}))));
    }
  }
  return text;
}

std::string agent_file(const Draft& draft, const Name& from) {
  std::string text = fmt::format(
      R"(# The agent: it looks a question's terms up in the ontology, then asks the semantic view.
name: {}
comment: {}
experimental: {{EnableSnowscopeBusinessOntologySearch: true}}
tools:
  - tool_spec: {{type: snowscope_search, name: business_ontology}}
  - tool_spec: {{type: cortex_analyst_text_to_sql, name: analyst}}
tool_resources:
  business_ontology: {{corpus: businessOntology}}
  analyst: {{semantic_view: {}}}
)",
      scalar(written_name(draft.agent)), scalar(fmt::format("Answers questions about {}.", from.show())),
      scalar(written_name(draft.view)));
  if (!draft.questions.empty()) text += "instructions:\n  sample_questions:\n";
  for (const std::string& question : draft.questions) text += fmt::format("    - question: {}\n", scalar(question));
  return text;
}

}  // namespace glossa::project::draft
