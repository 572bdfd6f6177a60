#include <filesystem>

#include "base/file.h"
#include "cli/commands.h"
#include "session/stages.h"

namespace glossa::cli {

int put_command(const Options& options) {
  session::StagePath folder = session::parse_stage_path(options.into);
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

}  // namespace glossa::cli
