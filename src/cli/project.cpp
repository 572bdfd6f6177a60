// The commands that take definitions in.

#include "cli/commands.h"
#include "project/apply.h"
#include "project/check.h"

namespace glossa::cli {
namespace {

using session::Context;

struct Applying {
  bool plan = false;
  bool prune = false;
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
  const ResultSet changes = project::apply(context, options.arguments, applying.prune);
  if (!applying.plan) context.commit();
  if (!changes.rows.empty() || options.format != Format::Table) print_result(changes, options.format);
  print_warnings(context.warnings());
  if (changes.rows.empty()) print_note("Nothing to change.");
  if (!changes.rows.empty() && applying.plan) print_note("This is the plan: nothing was changed.");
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
}

}  // namespace glossa::cli
