// The commands that take files in.

#include "cli/commands.h"
#include "project/apply.h"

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
