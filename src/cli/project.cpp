// The commands that take definitions in and give them out.

#include "cli/commands.h"
#include "project/apply.h"
#include "project/check.h"
#include "project/export.h"

namespace glossa::cli {
namespace {

using session::Context;

struct Applying {
  bool plan = false;
  bool prune = false;
  bool force = false;
  bool diff = false;
};

int check_command(const Options& options) {
  ResultSet report = session::text_columns({"file", "kind", "name", "status", "message"});
  int status = 0;
  for (const project::Checked& one : project::check(options.arguments)) {
    for (const Warning& warning : one.warnings) print_warnings({{warning.code, one.file + ": " + warning.message}});
    if (one.error) {
      print_error(one.error->report());
      status = 1;
    }
    report.rows.push_back(
        {one.file, one.kind, one.name, one.error ? "error" : "ok", one.error ? one.error->message() : ""});
  }
  print_result(report, options.format);
  return status;
}

int apply_command(const Options& options, const Applying& applying) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Apply);
  const project::Applied applied = project::apply(context, project::read_project(options.arguments), applying.prune);
  const auto refuse_to_undo_edits = [&] {
    if (!applying.force) applied.refuse_to_undo_edits("pass --force");
  };
  if (!applying.plan) {
    refuse_to_undo_edits();
    context.commit();
  }
  const ResultSet& changes = applied.changes;
  if (!changes.rows.empty() || options.format != Format::Table) print_result(changes, options.format);
  print_warnings(context.warnings());
  for (const project::Difference& one : applied.differences) {
    if (applying.diff) print_note(one.subject + ":\n" + one.diff);
  }
  refuse_to_undo_edits();
  if (changes.rows.empty()) print_note("Nothing to change.");
  if (!changes.rows.empty() && applying.plan) print_note("This is the plan: nothing was changed.");
  return 0;
}

int export_command(const Options& options, bool replace) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Read);
  const std::vector<project::ExportedFile> files = project::export_catalog(context);
  project::write_export(files, options.arguments.front(), replace);
  ResultSet written = session::text_columns({"file"});
  for (const project::ExportedFile& file : files) written.rows.push_back({file.path});
  print_result(written, options.format);
  print_warnings(context.warnings());
  return 0;
}

}  // namespace

void add_project_commands(Command program, Options& options) {
  program
      .add("check", "Validate semantic views, ontologies and agents, without data", "glossa check project/",
           [&] { return check_command(options); })
      .option("PATH", options.arguments, "Files, or folders of them")
      .required();

  auto& applying = program.own<Applying>();
  const Command apply =
      program.add("apply", "Create or update what SQL and YAML files define, all or nothing",
                  "glossa apply project/ --schema shop.sales", [&] { return apply_command(options, applying); });
  apply.option("PATH", options.arguments, "Files, or folders of them").required();
  options.add_schema(apply);
  apply.flag("--plan", applying.plan, "Show the changes without making them");
  apply.flag("--prune", applying.prune, "Drop what these paths once defined and no longer do");
  apply.flag("--diff", applying.diff, "Also show how each definition changes");
  apply.flag("--force", applying.force, "Go on even if that undoes what was changed since the last apply");

  auto& replace = program.own<bool>();
  const Command out = program.add("export", "Write the catalog as files that apply reads, without secrets",
                                  "glossa export project/", [&] { return export_command(options, replace); });
  out.option("FOLDER", options.arguments, "A new or empty folder").required().at_most_one();
  out.flag("--replace", replace, "Write over an earlier export in that folder");
}

}  // namespace glossa::cli
