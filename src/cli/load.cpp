#include "project/load.h"

#include "cli/commands.h"
#include "cli/progress.h"

namespace glossa::cli {
namespace {

using session::Context;

struct Loading {
  std::string into;
  bool replace = false;
  bool append = false;
  bool every_sheet = false;
};

int load_command(const Options& options, const Loading& loading) {
  using Rows = project::LoadOptions::Rows;
  ProgressBar bar;
  project::LoadOptions load{.into = option_name("--into", loading.into),
                            .rows = loading.replace  ? Rows::Replace
                                    : loading.append ? Rows::Append
                                                     : Rows::Default,
                            .reading = options.reading,
                            .every_sheet = loading.every_sheet};
  load.reading.progress = [&](double share) { bar.show(share, "loading"); };
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Write);
  const ResultSet report = project::load(context, options.arguments, load);
  context.commit();
  bar.clear();
  print_result(report, options.format);
  print_warnings(context.warnings());
  return 0;
}

void add_value_options(Command command, Options& options) {
  engines::DataFile& reading = options.reading;
  options.add_reading(command);
  command.flag("--no-header", reading.no_header, "The first row is data");
  command.option("--decimal", reading.decimal, "The decimal mark").one_of({".", ","});
  command.option("--date-format", reading.date_format, "How dates are written, such as %d/%m/%Y; or serial")
      .shown_as("FORMAT");
  command.option("--null", reading.nulls, "A text that stands for a missing value; may be repeated").shown_as("TEXT");
  command.option("--text", reading.text_columns, "A column to keep as text; may be repeated").shown_as("COLUMN");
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
  load.flag("--every-sheet", loading.every_sheet, "A table for each sheet of a workbook, named after the sheet");
  add_value_options(load, options);
}

}  // namespace glossa::cli
