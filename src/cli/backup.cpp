#include "app/backup/backup.h"

#include <filesystem>

#include "cli/commands.h"

namespace glossa::cli {
namespace {

// A backup holds everything, whatever a role may see.
void require_administrator(const Options& options) {
  if (options.caller().role == "ACCOUNTADMIN") return;
  throw Error(ErrorKind::Denied, "only ACCOUNTADMIN may back up or restore a home").hint("leave out --role");
}

int report(const app::BackupContents& contents, const std::string& file, const Options& options) {
  ResultSet result = session::text_columns({"backup", "home"});
  result.columns.push_back({"table_files", {Type::Kind::Integer}});
  result.columns.push_back({"bytes", {Type::Kind::Integer}});
  result.rows = {{file, options.home_folder(), static_cast<std::int64_t>(contents.table_files),
                  static_cast<std::int64_t>(std::filesystem::file_size(file))}};
  print_result(result, options.format);
  if (contents.secrets > 0 && !contents.has_key) {
    print_warnings({{"key_not_in_backup",
                     "The key to the secrets is kept outside the home, so the backup lacks it. Keep a copy of the "
                     "file that GLOSSA_SECRETS_KEY_FILE names."}});
  }
  return 0;
}

}  // namespace

void add_backup_commands(Command program, Options& options) {
  auto& file = program.own<std::string>();
  auto& replace = program.own<bool>();
  const Command backup =
      program.add("backup", "Write the home into one file, even while it is served", "glossa backup monday.zip", [&] {
        require_administrator(options);
        return report(app::back_up(options.home_folder(), file, replace), file, options);
      });
  backup.option("FILE", file, "The file to write").required();
  backup.flag("--replace", replace, "Replace the file if it exists");

  const Command restore = program.add("restore", "Make a home from a backup, in a new or empty folder",
                                      "glossa restore monday.zip --home restored", [&] {
                                        require_administrator(options);
                                        return report(app::restore(file, options.home_folder()), file, options);
                                      });
  restore.option("FILE", file, "What glossa backup wrote").required();
}

}  // namespace glossa::cli
