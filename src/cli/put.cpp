#include <filesystem>

#include "base/file.h"
#include "cli/commands.h"
#include "session/stages.h"

namespace glossa::cli {
namespace {

int put_command(const Options& options, const std::string& into) {
  session::StagePath folder = session::parse_stage_path(into);
  if (!folder.path.empty() && !folder.path.ends_with('/')) folder.path += '/';
  app::Home home(options.home_folder());
  session::Context context(home.services(), options.caller(), session::Context::Mode::Write);
  ResultSet report = session::text_columns({"source", "target"});
  for (const std::string& path : options.arguments) {
    const session::StagePath file{folder.stage, folder.path + std::filesystem::path(path).filename().string()};
    for (const Row& row : report.rows) {
      if (to_text(row[1]) == file.show()) throw invalid("two of the files would become " + file.show());
    }
    session::write_stage_file(context, file, read_source(path).text());
    report.rows.push_back({path, file.show()});
  }
  context.commit();
  print_result(report, options.format);
  return 0;
}

}  // namespace

void add_put_command(Command program, Options& options) {
  auto& into = program.own<std::string>();
  const Command put =
      program.add("put", "Put the files of semantic models on a stage",
                  "glossa put sales.yaml --into @shop.sales.models", [&] { return put_command(options, into); });
  put.option("FILE", options.arguments, "Text files").required();
  put.option("--into", into, "A stage, or a folder on one").shown_as("@STAGE[/FOLDER]").required();
}

}  // namespace glossa::cli
