#pragma once

// Which rows of a sheet or a delimited file are its header and its data, and which only stand around them.

#include <deque>
#include <optional>

#include "engines/grid.h"

namespace glossa::engines {

// The fields that a row has, trimmed.
struct TextRow {
  std::int64_t number = 0;
  std::vector<std::string> cells;
};

// Also without the no-break spaces and NULs that pasting and fixed widths leave.
std::string_view trim_cell(std::string_view cell);

struct Heading {
  std::vector<Grid::Field> columns;
  std::vector<std::string> cells;  // of the header's row; empty if there is none
  std::int64_t last_row = 0;       // the data starts after it
};

// `sample` is the file's first rows. Titles and a row of units are left out, with a warning.
Heading find_heading(const std::vector<TextRow>& sample, const DataFile& file, Warnings& warnings);

// Passes on the data rows. It leaves out empty rows and, with a warning, totals, closing notes and repeated headers.
// A row that does not fit the header, or a last row that may or may not be data, is an Error.
class RowSieve {
 public:
  RowSieve(const Heading& heading, const DataFile& file, const Grid::Visitor& visit, Warnings& warnings);

  // `fields` are as they were written, with NULL for those that the row lacks.
  void add(std::int64_t row, Cells& fields);
  void finish();

 private:
  enum class Look { Data, Lone, Labelled, Bare };
  // A row that is data if data follows it.
  struct Held {
    TextRow row;
    Look look = Look::Data;
    bool is_short = false;
    bool after_gap = false;
  };

  Look look_of(const Cells& fields, std::size_t filled) const;
  bool leaves_labels_empty(const Cells& fields) const;
  bool is_footer(const Held& held) const;
  void release();
  void pass(std::int64_t row, const Cells& fields, bool is_short);
  void leave_out(std::string_view what, const Cells& fields);

  const Heading& heading_;
  const DataFile& file_;
  const Grid::Visitor& visit_;
  Warnings& warnings_;
  std::size_t width_;
  std::deque<Held> held_;
  Cells cells_;
  std::vector<char> ever_empty_;  // by column
  std::int64_t passed_ = 0;
  std::int64_t left_out_ = 0;
  bool after_gap_ = false;
  bool starts_with_figure_ = false;  // the first data row does
  bool doubted_total_ = false;
};

}  // namespace glossa::engines
