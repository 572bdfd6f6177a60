#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "engines/data_file.h"
#include "sql/ast.h"

namespace glossa::engines {

// One version of a table: a file that never changes once it is made.
struct TableFile {
  std::string file;  // unique, and without folder or extension
  Columns columns;
  std::int64_t rows = 0;
};

// The tables of a home, and the DuckDB that reads them. It can touch no file outside its folder. Thread-safe.
class Embedded {
 public:
  // DuckDB starts on first use.
  explicit Embedded(std::string folder);

  // The name that a Stored table has in queries. It costs nothing until a query reads it.
  static Name stored_name(const std::string& file);

  // `query` is bound, and reads only `files`. With a sink, the rows go there.
  ResultSet run(const sql::Query& query, const std::set<std::string>& files, const Settings& settings,
                RowSink* sink = nullptr);

  // These make a new file, which is on disk when they return. The caller holds the home's write lock.
  // The query's columns are cast to `columns` by position; with no query the table is empty.
  TableFile write(const Columns& columns, const sql::Query* query, const std::set<std::string>& files,
                  const Settings& settings);
  // With `target`, the data file's columns are cast to it by position.
  TableFile import(const DataFile& data, const std::optional<Columns>& target, Warnings& warnings);

  // See read_text_file(). It stores nothing.
  ResultSet read_as_text(const DataFile& data, Warnings& warnings) const;

  // Deletes every table file but these, and returns what it deleted.
  std::vector<std::string> remove_except(const std::set<std::string>& files);

 private:
  const DuckDb& attach(const std::set<std::string>& files);
  TableFile store(const DuckDb& engine, const Selection& rows, const Settings& settings) const;
  std::string path_of(const std::string& file) const;
  std::string scratch() const;

  std::string folder_;
  std::mutex mutex_;
  std::optional<DuckDb> engine_;
  std::set<std::string> attached_;
};

}  // namespace glossa::engines
