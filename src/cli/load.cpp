#include "project/load.h"

#include "cli/commands.h"

namespace glossa::cli {
namespace {

using session::Context;

struct Loading {
  std::string into;
  bool replace = false;
  bool append = false;
};

int load_command(const Options& options, const Loading& loading) {
  using Rows = project::LoadOptions::Rows;
  const project::LoadOptions load{option_name("--into", loading.into),
                                  loading.replace  ? Rows::Replace
                                  : loading.append ? Rows::Append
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

}  // namespace

void add_load_commands(Command program, Options& options) {
  auto& loading = program.own<Loading>();
  const Command load =
      program.add("load", "Load CSV, xlsx, Parquet or JSON Lines files into tables",
                  "glossa load data/*.csv --into shop.sales", [&] { return load_command(options, loading); });
  load.option("FILE", options.arguments, "Data files").required();
  load.option("--into", loading.into, "A schema, for a table per file; or a table, to fill by position")
      .shown_as("DB.SCHEMA[.TABLE]")
      .required();
  const Option replace = load.flag("--replace", loading.replace, "Replace the rows that a table has");
  load.flag("--append", loading.append, "Add to the rows that a table has").excludes(replace);
  options.add_reading(load);
  load.option("--decimal", options.reading.decimal, "The decimal mark").one_of({".", ","});
  load.option("--date-format", options.reading.date_format, "How dates are written, such as %d/%m/%Y");
}

}  // namespace glossa::cli
