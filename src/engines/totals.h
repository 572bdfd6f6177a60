#pragma once

#include <array>
#include <optional>

#include "engines/data_file.h"

namespace glossa::engines {

// A row's filled cells, for a message.
std::string show_cells(Cells cells);

// Tells totals from data, by their labels and by adding up the rows above them. A label alone proves nothing: a firm
// may be called Total.
class TotalFinder {
 public:
  enum class Verdict {
    Data,
    Total,
    // These are data, unless no data follows.
    LastIsTotal,
    LastMayBeTotal,  // it is labelled as one, and does not add up
    LastMayBeFooter,
    Heading,  // it has words where all the rows above have figures
  };

  // `first` is the place of the first column among a row's `width` fields.
  TotalFinder(const DataFile& file, std::size_t first, std::size_t width, Warnings& warnings);

  // Of the next row that is not empty. One that may as well be a total as data is an Error.
  Verdict judge(std::int64_t row, const Cells& fields, bool after_gap);
  void finish();

  // Whether the first column has had a number or a date in every row that has more than a note.
  bool starts_with_figures() const { return sums_.rows > 1 && !columns_[first_].ever_worded; }
  static Error in_doubt(std::int64_t row, const Cells& fields);

 private:
  // By the decimal point, and by the decimal comma: which the file has is not known yet.
  using Readings = std::array<double, 2>;

  struct Figure {
    enum class Kind { Empty, Number, Other, Words };  // Other is a date, or a code

    Kind kind = Kind::Empty;
    int digits = 0;
    Readings value{};
    Readings step{};  // of its last digit
  };
  struct Column {
    std::string last;  // that was not empty
    bool ever_empty = false;
    bool ever_worded = false;
    bool empty_in_group = false;  // since the last total
  };
  struct Sums {
    std::vector<Readings> columns;
    std::int64_t rows = 0;
  };
  // How a row's cells compare with the sums of some rows.
  struct Fit {
    int matches = 0;
    int misses = 0;  // without the cells that repeat the row above, as a group's key does
    int digits = 0;  // of the matches
    std::int64_t rows = 0;
  };
  // The first row that was loaded although it is labelled as a total.
  struct Kept {
    std::int64_t row = 0;
    std::vector<std::string> cells;
    std::optional<Sums> sums;  // up to and with it, while its group lasts
  };

  static Figure skim(std::string_view cell);
  Fit fit(const Cells& fields, const Sums& since, bool rounded) const;
  bool close_group(const Cells& fields, bool is_marked);
  bool is_plain(const Cells& fields, std::size_t label) const;
  bool leaves_labels_empty(const Cells& fields) const;
  bool is_heading(const Cells& fields, bool after_gap) const;
  Verdict judge_labelled(std::int64_t row, const Cells& fields, std::size_t label);
  Verdict judge_unlabelled(const Cells& fields, bool after_gap) const;
  void check_kept();
  void add(const Cells& fields);

  const DataFile& file_;
  std::size_t first_;
  Warnings& warnings_;
  std::vector<Figure> figures_;  // of the row that is being judged
  std::vector<Column> columns_;
  Sums sums_;
  std::vector<Sums> group_starts_;  // the outermost first
  std::optional<Kept> kept_;
  bool found_total_ = false;
  bool after_total_ = false;
};

}  // namespace glossa::engines
