// The commands of a steward.

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "ontology/file.h"
#include "project/candidates.h"
#include "project/drift.h"
#include "project/import.h"
#include "session/definitions.h"
#include "session/ontology.h"

namespace glossa::cli {
namespace {

using session::Context;

struct OntologyOptions {
  std::string domain;
  bool approve = false;
  bool plan = false;
};

int drift_command(const Options& options, const OntologyOptions& own) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Read);
  const std::vector<project::Finding> findings = project::find_drift(context, own.domain);
  ResultSet table = session::text_columns({"severity", "type", "node", "view", "message"});
  std::map<project::Finding::Severity, int> counts;
  for (const project::Finding& one : findings) {
    table.rows.push_back({std::string(show(one.severity)), one.type, one.node, one.view, one.message});
    ++counts[one.severity];
  }
  if (options.format == Format::Json) {
    print(dump(to_json(findings)) + "\n");
  } else if (!findings.empty() || options.format == Format::Csv) {
    print_result(table, options.format);
  }
  print_warnings(context.warnings());
  using enum project::Finding::Severity;
  print_note(fmt::format("Semantic views: {}. Blockers: {}. Warnings: {}. Notes: {}.",
                         session::visible_in(context, nullptr, catalog::Kind::SemanticView).size(), counts[Blocker],
                         counts[Warn], counts[Info]));
  return counts[Blocker] > 0 ? 1 : 0;
}

int import_command(const Options& options, const OntologyOptions& own) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Write);
  const ResultSet report =
      project::import_ontology(context, options.arguments, {own.domain, own.approve, options.reading});
  if (!own.plan) context.commit();
  print_result(report, options.format);
  print_warnings(context.warnings());

  std::map<std::string, int> counts;
  bool drafted = false;
  for (const Row& row : report.rows) {
    ++counts[to_text(row.front())];
    drafted |= to_text(row.back()).starts_with("draft");
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [action, count] : counts) parts.push_back(fmt::format("{} {}", count, action));
  print_note(parts.empty() ? "There is nothing to import." : enumerate(parts) + ".");
  if (own.plan) print_note("This is a preview: nothing was changed.");
  if (!own.plan && drafted) {
    print_note(
        "Drafts take effect once approved: see SYSTEM$APPROVE_ALL_ONTOLOGY_TERMS, _RELATIONSHIPS and _ASSETS, or "
        "--approve.");
  }
  return 0;
}

int embed_command(const Options& options) {
  constexpr std::size_t kBetweenNotes = 2048;
  app::Home home(options.home_folder());
  const Context context(home.services(), options.caller(), Context::Mode::Read);
  const std::size_t embedded = session::embed_nodes(context, [](std::size_t done, std::size_t of) {
    if (done > 0 && done % kBetweenNotes == 0) print_note(fmt::format("{} of {}", done, of));
  });
  print_note(fmt::format("Nodes embedded: {}. Search goes by meaning too.", embedded));
  return 0;
}

int export_command(const Options& options, const OntologyOptions& own) {
  app::Home home(options.home_folder());
  const Context context(home.services(), options.caller(), Context::Mode::Read);
  const auto domains = own.domain.empty() ? ontology::readable_domains(context.access())
                                          : std::vector{&ontology::find_domain(context.access(), own.domain)};
  if (options.format == Format::Table) {
    print(ontology::print_file(context.access(), domains));
  } else {
    print_result(project::to_table(context.access(), domains), options.format);
  }
  return 0;
}

}  // namespace

void add_ontology_commands(Command program, Options& options) {
  auto& own = program.own<OntologyOptions>();
  const Command group = program.add_group("ontology", "Import, export or embed the ontology");
  const Command in =
      group.add("import", "Draft nodes and links from other catalogs and from semantic views",
                "glossa ontology import glossary.csv --domain sales", [&] { return import_command(options, own); });
  in.option("SOURCE", options.arguments,
            "Data files, DataHub YAML, a dbt manifest; or a table or semantic view by name")
      .required();
  in.option("--domain", own.domain, "Put every node in this domain").shown_as("NAME");
  in.flag("--plan,--preview", own.plan, "Show the changes without making them");
  in.flag("--approve", own.approve, "Approve them too, where the role may");
  options.add_reading(in);
  options.add_schema(in);
  group.add("embed", "Download the embedding model and embed the nodes, so that search goes by meaning too",
            "glossa ontology embed", [&] { return embed_command(options); });
  group
      .add("export", "Print what the role can read: as the YAML that apply reads, or with --format csv as a table",
           "glossa ontology export --domain sales", [&] { return export_command(options, own); })
      .option("--domain", own.domain, "Only this domain")
      .shown_as("NAME");
  program
      .add("drift", "Compare the ontology with the semantic views; fail if a bound formula disagrees", "glossa drift",
           [&] { return drift_command(options, own); })
      .option("--domain", own.domain, "Only the findings about this domain")
      .shown_as("NAME");
}

}  // namespace glossa::cli
