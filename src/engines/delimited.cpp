#include "engines/delimited.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/file.h"
#include "base/text.h"

namespace glossa::engines {
namespace {

constexpr int kSampleRows = 200;
constexpr std::size_t kMaxFields = 4096;
constexpr std::string_view kQuoteDelimiters = "put quotes around a field that holds the delimiter";

std::string_view cell(const Value& value) { return is_null(value) ? "" : trim(std::get<std::string>(value)); }

std::size_t filled(const Row& row) {
  return std::ranges::count_if(row, [](const Value& value) { return !cell(value).empty(); });
}

std::string encoding_of(const DataFile& file) {
  std::string buffer(2, '\0');
  const std::string_view start = File(file.path, O_RDONLY).read(buffer);
  if (start.empty()) throw invalid("the file is empty");
  if (!file.encoding.empty()) return file.encoding;
  return start == "\xFF\xFE" ? "utf-16" : "utf-8";
}

// The first `width` fields of every row, as text. An empty field is '', and only one that a short row lacks is NULL.
// Unless `strict`, faults in quotes and further fields are passed over.
std::string reader(const DataFile& file, char delimiter, std::size_t width, bool strict) {
  std::vector<std::string> columns;
  columns.reserve(width);
  for (std::size_t i = 0; i < width; ++i) columns.push_back(fmt::format("f{}: 'VARCHAR'", i));
  return fmt::format(
      "read_csv({}, delim = {}, encoding = {}, columns = {{{}}}, strict_mode = {}, auto_detect = false, header = "
      "false, "
      "quote = '\"', escape = '\"', null_padding = true, nullstr = chr(1), parallel = false, hive_partitioning = "
      "false)",
      path_argument(file.path), duck_string({&delimiter, 1}), duck_string(encoding_of(file)), fmt::join(columns, ", "),
      strict);
}

Error bad_quote(const std::string& where) {
  return invalid(where + " a quote that is never closed, or one inside a quoted field that is not doubled")
      .hint("mend the quotes; if they are right, give every line the same line ending");
}

// Runs a statement that reads the file, with the reader's complaints put in the user's terms.
ResultSet read(const DuckDb& engine, const std::string& sql) {
  try {
    return engine.run(sql);
  } catch (const Error& error) {
    constexpr std::string_view kPlace = "CSV Error on Line: ";
    const std::string& message = error.message();
    const std::string row =
        message.starts_with(kPlace) ? "row " + message.substr(kPlace.size(), message.find('\n') - kPlace.size()) : "it";
    if (message.contains("Invalid unicode")) {
      throw invalid(row + " is not UTF-8 text").hint("save it as UTF-8, or pass --encoding latin-1");
    }
    if (message.contains("Expected Number of Columns")) {
      throw invalid(row + " has more fields than the header").hint(std::string(kQuoteDelimiters));
    }
    if (message.contains("unterminated quote")) throw bad_quote(row + " has");
    if (message.contains("invalid state")) {
      throw invalid("its lines end in different ways").hint("save it again, with one kind of line ending");
    }
    throw;
  }
}

struct Layout {
  char delimiter = ',';
  std::vector<Row> sample;  // its last column is empty
};

Layout sample_with(const DuckDb& engine, const DataFile& file, char delimiter) {
  for (std::size_t width = 16; width <= kMaxFields; width *= 4) {
    Layout layout{delimiter};
    layout.sample =
        read(engine, fmt::format("FROM {} LIMIT {}", reader(file, delimiter, width, false), kSampleRows)).rows;
    if (std::ranges::all_of(layout.sample, [](const Row& row) { return is_null(row.back()); })) return layout;
  }
  throw Error(ErrorKind::Limit, fmt::format("it has {} columns or more", kMaxFields));
}

// The delimiter that splits the most rows, if it splits most of them.
Layout find_layout(const DuckDb& engine, const DataFile& file) {
  Layout best;
  std::ptrdiff_t most = 0;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    if (file.delimiter != 0 && delimiter != file.delimiter) continue;
    Layout layout = sample_with(engine, file, delimiter);
    const auto split = std::ranges::count_if(layout.sample, [](const Row& row) { return !is_null(row[1]); });
    const bool splits = split > most && 2 * split >= std::ssize(layout.sample);
    if (splits) most = split;
    if (splits || delimiter == ',') best = std::move(layout);
    if (most > 0 && most == std::ssize(best.sample) && !is_null(best.sample[0][2])) break;
  }
  std::ptrdiff_t width = 0;
  for (const Row& row : best.sample) width = std::max(width, std::ranges::find_if(row, is_null) - row.begin());
  for (Row& row : best.sample) row.resize(width + 1);
  return best;
}

// The first row that is about as full as the fullest, if any follows it. What stands above it is a title.
std::size_t find_header(const std::vector<Row>& sample) {
  std::size_t width = 0;
  for (const Row& row : sample) width = std::max(width, filled(row));
  if (width == 0) throw invalid("the file is empty");
  const auto header = std::ranges::find_if(sample, [&](const Row& row) { return 2 * filled(row) > width; });
  return (header + 1 < sample.end() ? header : std::ranges::find_if(sample, filled)) - sample.begin();
}

std::string show_row(const Row& row) {
  std::vector<std::string_view> cells;
  for (const Value& value : row) {
    if (!cell(value).empty()) cells.push_back(cell(value));
  }
  return printable(fmt::format("{:.100}", fmt::to_string(fmt::join(cells, ", "))));
}

bool is_total(const Row& row) {
  const auto label = std::ranges::find_if(row, [](const Value& value) { return !cell(value).empty(); });
  std::string text;
  for (const Word& word : words(cell(*label))) text += word.text;
  const auto has_digit = [](const Value& value) {
    return cell(value).find_first_of("0123456789") != std::string::npos;
  };
  if (filled(row) > 1 && std::ranges::none_of(row, has_digit)) return false;
  return text == "total" || text == "totals" || text == "grandtotal" || text == "sum";
}

void drop_total(const DuckDb& engine, Warnings& warnings) {
  const std::string last = "FROM grid WHERE line = (SELECT max(line) FROM grid)";
  const ResultSet found = engine.run("SELECT * EXCLUDE (line, short) " + last);
  if (found.rows.empty() || !is_total(found.rows[0])) return;
  engine.run("DELETE " + last);
  warnings.push_back({"row_skipped", "left out the closing total: " + show_row(found.rows[0])});
}

void refuse_rows(const DuckDb& engine, const std::string& condition, std::string_view fault, std::string hint) {
  ResultSet found = engine.run(fmt::format("SELECT * EXCLUDE (short) FROM grid WHERE {} LIMIT 1", condition));
  if (found.rows.empty()) return;
  const std::string line = to_text(std::exchange(found.rows[0][0], {}));
  throw invalid(fmt::format("row {} {}: {}", line, fault, show_row(found.rows[0]))).hint(std::move(hint));
}

}  // namespace

Grid stage_delimited(const DuckDb& engine, const DataFile& file, Warnings& warnings) {
  const Layout layout = find_layout(engine, file);
  const std::size_t header_at = find_header(layout.sample);
  const Row& header = layout.sample[header_at];
  for (const Row& title : std::span(layout.sample).first(header_at)) {
    if (filled(title) > 0) warnings.push_back({"row_skipped", "left out a row above the header: " + show_row(title)});
  }
  std::size_t width = header.size();
  while (cell(header[width - 1]).empty()) --width;

  Grid grid{.delimiter = layout.delimiter};
  std::vector<std::string> names;
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < header.size(); ++i) {
    names.push_back(fmt::format("c{}", i));
    cells.push_back(fmt::format("nullif(trim(#{}), '') AS c{}", i + 1, i));
  }
  const ResultSet staged = read(
      engine, fmt::format("CREATE TABLE grid AS SELECT row_number() OVER () AS line, #{} IS NULL AS short, {} FROM {}",
                          width, fmt::join(cells, ", "), reader(file, layout.delimiter, header.size(), true)));
  // The strict reader says nothing when the file ends inside a quote, and drops all that the quote holds.
  const ResultSet all = read(engine, "SELECT count(*) FROM " + reader(file, layout.delimiter, header.size(), false));
  if (const auto rows = std::get<std::int64_t>(staged.rows.at(0).at(0)); all.rows.at(0).at(0) != Value(rows)) {
    throw bad_quote(fmt::format("row {} has", rows + 1));
  }
  engine.run(
      fmt::format("DELETE FROM grid WHERE line <= {} OR coalesce({}) IS NULL", header_at + 1, fmt::join(names, ", ")));
  drop_total(engine, warnings);

  refuse_rows(engine, "short", "has fewer fields than the header",
              "complete the row or close its quote; delete it if it is a note");
  refuse_rows(engine, fmt::format("coalesce({}) IS NOT NULL", fmt::join(std::span(names).subspan(width), ", ")),
              "has more fields than the header", std::string(kQuoteDelimiters));
  for (std::size_t i = 0; i < width; ++i) {
    const bool named = !cell(header[i]).empty();
    if (!named && engine.run(fmt::format("FROM grid WHERE c{} IS NOT NULL LIMIT 1", i)).rows.empty()) continue;
    grid.columns.push_back({named ? std::string(cell(header[i])) : fmt::format("COLUMN_{}", i + 1), names[i]});
  }
  return grid;
}

}  // namespace glossa::engines
