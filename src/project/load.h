#pragma once

#include "session/context.h"

namespace glossa::project {

struct LoadOptions {
  enum class Rows { Default, Append, Replace };

  // DB.SCHEMA, for a table per file, named after it: one that holds rows is left alone by default.
  // Or DB.SCHEMA.TABLE, filled by position: by default a file is added unless the table has had that very content.
  Name into;
  Rows rows = Rows::Default;
  engines::DataFile reading;  // all but its path; its `progress` is of all the files together
  bool every_sheet = false;   // a table for each sheet of a workbook that has several, named after the sheet
};

// Loads the files, creating the database, schema and tables that are missing. The caller commits.
// Gives a row for each file: its table, the rows added and the rows that the table now has.
ResultSet load(session::Context& context, const std::vector<std::string>& paths, const LoadOptions& options);

// Creates the database and the schema, if they are missing.
void ensure_schema(session::Context& context, const Name& schema);

// A data file that came over the network.
struct Upload {
  std::string name;  // as its sender called it; a folder in it is ignored
  std::string_view bytes;
};

// Holds uploads as files in the home, for as long as it lives. It takes a request that writes.
class UploadFolder {
 public:
  struct Stored {
    std::string path;  // absolute
    std::string name;  // to call it by
  };

  explicit UploadFolder(session::Context& context);
  UploadFolder(const UploadFolder&) = delete;
  UploadFolder& operator=(const UploadFolder&) = delete;
  ~UploadFolder();

  Stored store(const Upload& upload);

 private:
  std::string path_;
  int count_ = 0;
};

// The same as load(). The report, warnings and errors call each file by its name.
ResultSet load_uploads(session::Context& context, const std::vector<Upload>& uploads, const LoadOptions& options);

}  // namespace glossa::project
