// The commands that take data in.

#include "project/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "project/apply.h"
#include "project/init.h"

namespace glossa::cli {
namespace {

namespace fs = std::filesystem;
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

struct Starting {
  std::string from;
  std::string into;
  std::string folder = "project";
  std::vector<std::string> tables;
  bool replace = false;
};

// A folder stands for the data files in it.
std::vector<std::string> data_files(const std::vector<std::string>& paths) {
  static const std::set<std::string> kExtensions = {".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".xlsx", ".xlsm"};
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::set<std::string> inside;
    for (const fs::path& file : fs::is_directory(path) ? fs::directory_iterator(path) : fs::directory_iterator()) {
      const std::string name = file.filename();
      const fs::path unpacked = file.extension() == ".gz" ? file.stem() : file;
      if (kExtensions.contains(lower(unpacked.extension().string())) && !name.starts_with('.') &&
          !name.starts_with("~$"))
        inside.insert(file);
    }
    if (fs::is_directory(path) && inside.empty())
      throw invalid(path + " holds no CSV, TSV, Parquet, JSON Lines or xlsx file");
    files.append_range(inside.empty() ? std::set{path} : inside);
  }
  return files;
}

// The schema PUBLIC of a database that is named after the one file, or after the folder of several.
Name schema_for(const std::vector<std::string>& files) {
  fs::path named = fs::weakly_canonical(fs::absolute(files.front()));
  if (files.size() > 1) named = named.parent_path();
  if (files.size() > 1 &&
      std::set<std::string>{"data", "csv", "raw", "files"}.contains(lower(named.filename().string())))
    named = named.parent_path();
  std::string name;
  for (const Word& word : words(named.stem().string())) name += (name.empty() ? "" : "_") + upper(word.text);
  return {{is_plain_identifier(name) && name != "SNOWFLAKE" ? name : "DATA", "PUBLIC"}};
}

// The files of a new project. Unless they are kept they go again, with the folder if that was made for them.
class NewFiles {
 public:
  explicit NewFiles(const fs::path& folder) : folder_(folder) {
    for (const std::string_view name : project::kProjectFiles) {
      if (fs::exists(fs::symlink_status(folder / name)))
        throw invalid((folder / name).string() + " already exists").hint("name another folder with --out");
    }
  }
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles() {
    std::error_code ignored;
    for (const std::string& path : paths_) fs::remove(path, ignored);
    if (made_folder_) fs::remove(folder_, ignored);
  }

  const std::vector<std::string>& write(const project::Draft& draft) {
    std::error_code told_below;
    made_folder_ = fs::create_directories(folder_, told_below);
    for (const project::Draft::File& file : draft.files) {
      std::ofstream out(folder_ / file.path, std::ios::binary | std::ios::noreplace);
      if (out) paths_.push_back(folder_ / file.path);
      if (!(out << file.text << std::flush))
        throw Error(ErrorKind::Failed, "cannot create " + (folder_ / file.path).string());
    }
    return paths_;
  }

  void keep() {
    paths_.clear();
    made_folder_ = false;
  }

 private:
  fs::path folder_;
  std::vector<std::string> paths_;
  bool made_folder_ = false;
};

std::string for_shell(const std::string& text) {
  const auto is_safe = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("_./-").contains(c);
  };
  if (std::ranges::all_of(text, is_safe)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

void print_start(const project::Draft& draft, const Options& options, const Starting& starting) {
  if (options.format == Format::Json) return print(project::as_json(draft) + "\n");
  if (options.format == Format::Csv) {
    ResultSet questions = session::text_columns({"question"});
    for (const std::string& question : draft.questions) questions.rows.push_back({question});
    return print_result(questions, options.format);
  }
  const std::string glossa = "glossa" + (options.home.empty() ? "" : " --home " + for_shell(options.home)) +
                             (options.role.empty() ? "" : " --role " + for_shell(options.role));
  std::string text = fmt::format("Created the view {} and the agent {} from:\n", draft.view.show(), draft.agent.show());
  for (const project::Draft::File& file : draft.files)
    text += fmt::format("  {}\n", (fs::path(starting.folder) / file.path).string());
  if (!draft.notes.empty()) text += "\nTo look at:\n";
  for (const std::string& note : draft.notes) text += fmt::format("  {}\n", note);
  if (!draft.questions.empty()) text += "\nThese questions were run, and work:\n";
  for (const std::string& question : draft.questions)
    text += fmt::format("  {} ask --agent {} {}\n", glossa, for_shell(draft.agent.show()), for_shell(question));
  print_lines(text + fmt::format("\nAfter editing the files, run:\n  {} apply {} --schema {}", glossa,
                                 for_shell(starting.folder),
                                 for_shell(Name{{draft.view.parts[0], draft.view.parts[1]}}.show())));
}

// Gives the report, and lists the tables in `drafting`.
ResultSet load_for_start(Context& context, const std::vector<std::string>& files, project::LoadOptions load,
                         project::DraftOptions& drafting) {
  load.into = drafting.from;
  load.every_sheet = true;
  ResultSet report = project::load(context, files, load);
  for (const Row& row : report.rows) drafting.tables.push_back(option_name("table", to_text(row[1])).last());
  return report;
}

int init_command(const Options& options, const Starting& starting) {
  if (options.arguments.empty() && starting.from.empty()) {
    print_error("name the data files, or a schema with --from");
    return 2;
  }
  const std::vector<std::string> files = data_files(options.arguments);
  NewFiles written(starting.folder);
  ProgressBar bar;
  project::DraftOptions drafting{.into = starting.into.empty() ? Name() : option_name("--into", starting.into),
                                 .progress = [&](double share) { bar.show(share, "profiling"); }};
  drafting.from = files.empty()           ? option_name("--from", starting.from)
                  : starting.into.empty() ? schema_for(files)
                                          : drafting.into;
  for (const std::string& table : starting.tables) drafting.tables.push_back(option_name("--table", table).last());
  project::Draft draft = project::name_project(drafting);

  app::Home home(options.home_folder());
  {  // Another engine may take minutes, in which nobody should wait for the write lock.
    Context reading(home.services(), options.caller(), Context::Mode::Read);
    project::require_unused_names(reading, draft);
    if (files.empty()) draft = project::draft_project(reading, drafting);
  }
  Context context(home.services(), options.caller(), Context::Mode::Apply);
  project::require_unused_names(context, draft);
  ResultSet loaded;
  if (!files.empty()) {
    using Rows = project::LoadOptions::Rows;
    project::LoadOptions load{.rows = starting.replace ? Rows::Replace : Rows::Default, .reading = options.reading};
    load.reading.progress = [&](double share) { bar.show(share, "loading"); };
    loaded = load_for_start(context, files, load, drafting);
    draft = project::draft_project(context, drafting);
  }
  session::Caller inside = context.caller();
  inside.current = {draft.view.parts[0], draft.view.parts[1]};
  project::ensure_schema(context, inside.current.name());
  context.become(inside);
  project::apply(context, written.write(draft), false);
  context.commit();
  written.keep();

  bar.clear();
  if (!files.empty() && options.format == Format::Table) {
    print_result(loaded, options.format);
    print("\n");
  }
  print_warnings(context.warnings());
  print_start(draft, options, starting);
  return 0;
}

void add_value_options(Command command, Options& options) {
  engines::DataFile& reading = options.reading;
  options.add_reading(command);
  command.flag("--no-header", reading.no_header, "The first row is data");
  command.option("--decimal", reading.decimal, "The decimal mark").one_of({".", ","});
  command.option("--date-format", reading.date_format, "How dates are written, such as %d/%m/%Y; or serial")
      .shown_as("FORMAT");
  command.option("--totals", reading.totals, "What to do with all rows that are labelled as totals")
      .one_of({"keep", "drop"});
  command.option("--quotes", reading.quotes, "If quotes are plain text, or are escaped by a backslash")
      .one_of({"none", "backslash"});
  command.flag("--pad-rows", reading.pad_rows, "The fields that a short row lacks are NULL");
  command.option("--fill-down", reading.fill_down, "A column whose empty cells repeat the one above; may be repeated")
      .shown_as("COLUMN");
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

  auto& starting = program.own<Starting>();
  const Command init =
      program.add("init", "Draft a semantic view, ontology nodes and an agent from data, and apply them",
                  "glossa init data/*.csv", [&] { return init_command(options, starting); });
  const Option files = init.option("FILE", options.arguments, "Data files to load first, or a folder of them");
  const Option from = init.option("--from", starting.from, "A schema that has the tables already")
                          .shown_as("DB.SCHEMA")
                          .excludes(files);
  init.option("--table", starting.tables, "Only this table of that schema; may be repeated")
      .shown_as("NAME")
      .needs(from);
  init.option("--into", starting.into, "The schema for what is created").shown_as("DB.SCHEMA");
  init.option("--out", starting.folder, "The folder for the project's files").shown_as("DIR").with_default_shown();
  init.flag("--replace", starting.replace, "Replace the rows of tables that were loaded before").excludes(from);
  add_value_options(init, options);
}

}  // namespace glossa::cli
