// The commands that take files in.

#include "cli/commands.h"
#include "project/apply.h"
#include "project/check.h"

namespace glossa::cli {

using session::Context;

int load_command(const Options& options) {
  using Rows = project::LoadOptions::Rows;
  const project::LoadOptions load{option_name("--into", options.into),
                                  options.replace  ? Rows::Replace
                                  : options.append ? Rows::Append
                                                   : Rows::Default,
                                  options.reading};
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Write);
  const ResultSet report = project::load(context, options.arguments, load);
  context.commit();
  print_result(report, options.format);
  print_warnings(context.warnings());
  return 0;
}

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

int apply_command(const Options& options) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Apply);
  const ResultSet changes = project::apply(context, options.arguments, options.prune);
  if (!options.plan) context.commit();
  if (!changes.rows.empty() || options.format != Format::Table) print_result(changes, options.format);
  print_warnings(context.warnings());
  if (changes.rows.empty()) print_note("Nothing to change.");
  if (!changes.rows.empty() && options.plan) print_note("This is the plan: nothing was changed.");
  return 0;
}

}  // namespace glossa::cli
