#include "engines/delimited.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/file.h"
#include "engines/data_rows.h"

namespace glossa::engines {
namespace {

constexpr int kSampleRows = 200;
constexpr std::size_t kMaxFields = 4096;

// Of DuckDB's reader, for rows of `width` fields of text.
std::string reader_arguments(const PlainText& text, const DataFile& file, char delimiter, std::size_t width) {
  std::vector<std::string> columns;
  columns.reserve(width);
  for (std::size_t i = 0; i < width; ++i) columns.push_back(fmt::format("f{}: 'VARCHAR'", i));
  const std::string_view quote = file.quotes == "none" ? "" : "\"";
  return fmt::format(R"({}, delim = {}, quote = '{}', escape = '{}', columns = {{{}}}, auto_detect = false,
                        hive_partitioning = false, buffer_size = 4194304)",
                     path_argument(text.path), duck_string({&delimiter, 1}), quote,
                     file.quotes == "backslash" ? "\\" : quote, fmt::join(columns, ", "));
}

// Every row. An empty field is '', and only one that a short row lacks is NULL.
// Unless `strict`, faults in quotes and further fields are passed over.
std::string csv_reader(const std::string& arguments, bool strict) {
  return fmt::format(
      "read_csv({}, strict_mode = {}, header = false, null_padding = true, nullstr = chr(1) || 'NULL', parallel = "
      "false)",
      arguments, strict);
}

Error bad_quote(const std::string& where) {
  return invalid(where + " a quote that is never closed, or one inside a quoted field that is not doubled")
      .hint(R"(mend it; or pass --quotes none if quotes are plain text, or --quotes backslash if they are written \")");
}

// Runs a query that reads the file, with the reader's complaints put in the user's terms.
void stream_csv(const DuckDb& engine, const std::string& sql, const std::function<void(Cells&)>& visit) {
  try {
    engine.stream(sql, visit);
  } catch (const Error& error) {
    constexpr std::string_view kPlace = "CSV Error on Line: ";
    const std::string& message = error.message();
    if (error.kind() != ErrorKind::Failed) throw;
    const std::string row =
        message.starts_with(kPlace) ? "row " + message.substr(kPlace.size(), message.find('\n') - kPlace.size()) : "it";
    if (message.contains("Invalid unicode")) {
      throw invalid(row + " is not UTF-8 text")
          .hint("save it as UTF-8, or name its encoding, as in --encoding latin-1");
    }
    if (message.contains("Expected Number of Columns")) {
      throw invalid(row + " has more fields than the header")
          .hint("put quotes around a field that holds the delimiter");
    }
    if (message.contains("unterminated quote")) throw bad_quote(row + " has");
    if (message.contains("Maximum line size"))
      throw Error(ErrorKind::Limit, row + " is longer than 2 MB").hint("look there for a quote that is never closed");
    if (message.contains("invalid state")) {
      throw invalid("its lines end in different ways").hint("save it again, with one kind of line ending");
    }
    throw;
  }
}

// The reader passes over lines that have no character at all. Counting those at the top gives rows the numbers that
// an editor shows.
class RowNumbers {
 public:
  explicit RowNumbers(const std::string& path) {
    std::string buffer(1 << 14, '\0');
    const std::string_view top = path.ends_with(".gz") ? "" : File(path, O_RDONLY).read(buffer);
    std::int64_t row = 0;
    bool quoted = false;
    bool blank = true;
    for (const char c : top) {
      quoted ^= c == '"';
      if (c == '\n' && !quoted) {
        ++row;
        if (!std::exchange(blank, true)) numbers_.push_back(row);
      } else if (c != '\r') {
        blank = false;
      }
    }
  }

  // Of the row that the reader gives after `index` others.
  std::int64_t operator[](std::int64_t index) const {
    const auto known = std::ssize(numbers_);
    return index < known ? numbers_[index] : index + 1 + (known == 0 ? 0 : numbers_.back() - known);
  }

 private:
  std::vector<std::int64_t> numbers_;
};

struct Layout {
  char delimiter = ',';
  std::vector<TextRow> sample;
  std::size_t width = 0;  // of its widest row

  // How many rows have the commonest number of fields above one, and that number.
  std::pair<std::size_t, std::size_t> agreement() const {
    std::map<std::size_t, std::size_t> rows_of_width;
    std::pair<std::size_t, std::size_t> most;
    for (const TextRow& row : sample) {
      if (const std::size_t fields = row.cells.size(); fields > 1)
        most = std::max(most, {++rows_of_width[fields], fields});
    }
    return most;
  }

  bool has_in_cells(char c) const {
    return std::ranges::any_of(sample, [&](const TextRow& row) {
      return std::ranges::any_of(row.cells, [&](const std::string& cell) { return cell.contains(c); });
    });
  }
};

Layout sample_with(const DuckDb& engine, const PlainText& text, const DataFile& file, char delimiter) {
  const int rows = kSampleRows + file.header_row;
  for (std::size_t width = 16; width <= kMaxFields; width *= 4) {
    Layout layout{delimiter};
    stream_csv(engine,
               fmt::format("FROM {} LIMIT {}", csv_reader(reader_arguments(text, file, delimiter, width), false), rows),
               [&](Cells& fields) {
                 TextRow& row = layout.sample.emplace_back();
                 for (const std::string_view field : fields) {
                   if (field.data() != nullptr) row.cells.emplace_back(field);
                 }
                 layout.width = std::max(layout.width, row.cells.size());
               });
    if (layout.width < width) return layout;
  }
  throw Error(ErrorKind::Limit, fmt::format("it has {} columns or more", kMaxFields));
}

// The delimiter that splits the most rows alike. In a tie it is not the comma, which also stands in numbers and prose.
Layout find_layout(const DuckDb& engine, const PlainText& text, const DataFile& file) {
  const Layout first = sample_with(engine, text, file, file.delimiter != 0 ? file.delimiter : ',');
  Layout best = first;
  for (const char delimiter : {'|', ';', '\t'}) {
    if (file.delimiter != 0 || !first.has_in_cells(delimiter)) continue;
    Layout layout = sample_with(engine, text, file, delimiter);
    const auto [alike, fields] = layout.agreement();
    const bool splits = 2 * alike > layout.sample.size() || (alike > 1 && fields > 2);
    const auto [best_alike, best_fields] = best.agreement();
    if (splits && (alike > best_alike || (alike == best_alike && 2 * fields > best_fields))) best = std::move(layout);
  }
  return best;
}

std::int64_t count_rows(const DuckDb& engine, const std::string& arguments) {
  std::int64_t rows = 0;
  stream_csv(engine, "SELECT count(*)::VARCHAR FROM " + csv_reader(arguments, false),
             [&](const Cells& count) { rows = std::stoll(std::string(count[0])); });
  return rows;
}

}  // namespace

Grid open_delimited(const DuckDb& engine, const PlainText& text, const DataFile& file, Warnings& warnings) {
  Layout layout = find_layout(engine, text, file);
  const RowNumbers numbers(text.path);
  std::int64_t index = 0;
  for (TextRow& row : layout.sample) {
    row.number = numbers[index++];
    for (std::string& cell : row.cells) cell = std::string(trim_cell(cell));
  }
  const Heading heading = find_heading(layout.sample, file, warnings);

  Grid grid{heading.columns, layout.delimiter};
  const std::size_t width = layout.width + 1;
  const std::string arguments = reader_arguments(text, file, grid.delimiter, width);
  grid.rows = text.lines >= 0 ? text.lines : count_rows(engine, arguments);
  const std::size_t columns = heading.columns.size();
  const bool is_bare = heading.last_row <= 1 && columns > 1 && heading.columns.back().position + 1 == columns;
  const std::string direct = fmt::format("FROM read_csv({}, header = {})",
                                         reader_arguments(text, file, grid.delimiter, columns), heading.last_row == 1);
  // It holds `text`, which may be a copy.
  grid.walk = [=, &engine, all = grid.rows](const Grid::Visitor& visit, Warnings& told) {
    RowSieve sieve(heading, width, file, visit, told);
    std::int64_t read = 0;
    stream_csv(engine, "FROM " + csv_reader(arguments, true),
               [&](Cells& fields) { sieve.add(numbers[read++], fields); });
    // The strict reader says nothing when the file ends inside a quote, and drops all that the quote holds.
    if (read != all && read != count_rows(engine, arguments)) throw bad_quote(fmt::format("row {} has", numbers[read]));
    sieve.finish();
    // The parallel reader has to guess where a row starts, unless each is one line.
    return is_bare && read == text.lines && sieve.changed_nothing() ? direct : "";
  };
  return grid;
}

}  // namespace glossa::engines
