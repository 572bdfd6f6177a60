#pragma once

#include "cli/output.h"
#include "engines/row_sink.h"
#include "server/statements/spool.h"

namespace glossa::cli {

// Prints a result once it is complete, so that one which fails halfway prints nothing, and a table's columns fit
// every row. Until then a large one waits in a nameless file in `folder` or, with no folder, in memory.
class ResultPrinter final : public engines::RowSink {
 public:
  explicit ResultPrinter(Format format, std::string folder = "") : format_(format), folder_(std::move(folder)) {}

  void start(const Columns& columns) override;
  std::size_t add(std::span<const Row> rows) override;
  // In JSON, "columns" and "rows" are added to `object`.
  void print(std::string_view object = "{}");

 private:
  struct Layout {
    std::size_t width = 0;
    bool numeric = false;
  };

  void add_table_row(const Row& row);
  void print_table();
  void print_table_rows(std::string_view cells) const;
  void each_piece(const std::function<void(std::string_view)>& visit) const;

  Format format_;
  std::string folder_;
  Row header_;
  std::vector<Layout> layouts_;
  std::size_t rows_ = 0;
  std::optional<std::string> prose_;  // the result, if it is one text that reads better without a frame
  // Whole rows, in pieces of which the last is `text_`. In a table each cell ends with a line feed.
  std::optional<server::Spool> spool_;
  std::vector<server::Spool::Ticket> pieces_;
  std::string text_;
};

}  // namespace glossa::cli
