#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.h"
#include "engines/duckdb.h"

namespace glossa::engines {

// A file of rows: Parquet, JSON Lines or an Excel workbook by its extension, else delimited text with a header.
struct DataFile {
  std::string path;
  bool same_names = false;  // whether it must have the column names of the table that it fills
  // For delimited text. Each is needed only where the file leaves it open.
  std::string encoding;     // as Utf8Decoder takes it; a byte order mark overrules it
  std::string decimal;      // "." or ","
  std::string date_format;  // as for strptime
  std::string sheet;        // of a workbook
  char delimiter = 0;       // 0 to find it out
  int header_row = 0;       // counted from 1; 0 to find it out
  bool no_header = false;
  int footer_rows = -1;                   // rows to leave out at the end; -1 to find it out
  std::string totals;                     // "keep" or "drop" the rows that are labelled as totals; "" to find it out
  std::string quotes;                     // "none", or "backslash" for \" inside them; "" if they are doubled there
  bool pad_rows = false;                  // the fields that a short row lacks are NULL
  std::vector<std::string> fill_down;     // headers of the columns in which an empty cell repeats the one above
  std::vector<std::string> nulls;         // texts that stand for a missing value
  std::vector<std::string> text_columns;  // headers of the columns that stay text, whatever they hold
  std::function<void(double)> progress;   // told the share that is done, on any thread but one call at a time
  std::stop_token cancelled;
};

struct Selection {
  Columns columns;
  std::string sql;  // gives exactly those, in `engine`
  // If set, a statement around `sql` must be run through this, which supplies what it reads. Returns the rows written.
  std::function<std::int64_t(const std::string& statement)> feed;
};

// Prepares the file's rows in `engine`. What cannot be read without guessing or rounding is an Error that names the
// row, the value and the fix.
Selection read_data_file(const DuckDb& engine, const DataFile& file, const std::optional<Columns>& target,
                         Warnings& warnings);

// The file's cells as they are written, under their own headers, after a first column of row numbers.
ResultSet read_text_file(const DuckDb& engine, const DataFile& file, Warnings& warnings);

// The sheets of a workbook that hold a table; none for any other file.
std::vector<std::string> table_sheets(const std::string& path);

// The path as an argument of DuckDB's readers, which would otherwise take it for a pattern or a URL.
std::string path_argument(const std::string& path);

}  // namespace glossa::engines
