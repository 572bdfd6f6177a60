#pragma once

// Which rows below a header are data, and which only stand among them.

#include <deque>
#include <optional>

#include "engines/heading.h"
#include "engines/totals.h"

namespace glossa::engines {

// Passes on the data rows. It leaves out empty rows and, with a warning, totals, notes and repeated headers.
// A row that does not fit the header, or that may or may not be data, is an Error.
class RowSieve {
 public:
  // Each row will have `width` fields.
  RowSieve(const Heading& heading, std::size_t width, const DataFile& file, const Grid::Visitor& visit,
           Warnings& warnings);

  // `fields` are as they were written, with NULL for those that the row lacks.
  void add(std::int64_t row, Cells& fields);
  void finish();
  // Whether it has passed on every row below the header, with each field as it was written.
  bool changed_nothing() const { return !changed_ && left_out_ == 0 && filled_down_.empty() && file_.nulls.empty(); }

 private:
  struct Place {
    std::int64_t row = 0;
    std::int64_t index = 0;  // among the rows that are not empty
    bool is_short = false;
    bool after_gap = false;
  };
  // A row that is data if data follows it.
  struct Held {
    Place place;
    TextRow row;
    std::optional<TotalFinder::Verdict> verdict;  // none if it has only its first cell
  };

  void sift(const Place& place, const Cells& fields);
  bool is_note(const Place& place, std::string_view text) const;
  bool is_footer(const Held& held) const;
  Error in_doubt(const Place& place, std::string_view what, const Cells& fields) const;
  void release();
  void pass(const Place& place, const Cells& fields);
  bool fill_down();
  void leave_out(std::string_view what, const Cells& fields);

  const Heading& heading_;
  const DataFile& file_;
  const Grid::Visitor& visit_;
  Warnings& warnings_;
  TotalFinder totals_;
  std::deque<Held> footer_;  // the last DataFile::footer_rows
  std::deque<Held> held_;
  std::optional<Held> second_header_;
  Cells cells_;
  std::vector<std::pair<std::size_t, std::string>> filled_down_;  // a column, and the value that it repeats
  Place last_;
  std::int64_t last_total_ = 0;  // its index
  std::int64_t left_out_ = 0;
  bool changed_ = false;
};

}  // namespace glossa::engines
