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

// Every row as text. An empty field is '', and only a field that a short row lacks is NULL.
std::string reader(const DataFile& file, char delimiter) {
  return fmt::format(
      "read_csv({}, delim = {}, encoding = {}, header = false, skip = 0, all_varchar = true, quote = '\"', "
      "escape = '\"', comment = '', null_padding = true, nullstr = chr(1), parallel = false, "
      "hive_partitioning = false)",
      path_argument(file.path), duck_string({&delimiter, 1}), duck_string(encoding_of(file)));
}

struct Layout {
  char delimiter = ',';
  std::vector<Row> sample;
};

// The delimiter that splits the most rows, if it splits most of them.
Layout find_layout(const DuckDb& engine, const DataFile& file) {
  std::optional<Layout> best;
  std::optional<Error> refusal;
  std::ptrdiff_t most = 0;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    Layout layout{delimiter};
    try {
      layout.sample = engine.run(fmt::format("FROM {} LIMIT {}", reader(file, delimiter), kSampleRows)).rows;
    } catch (const Error& error) {
      if (!refusal) refusal = error;
      continue;
    }
    const auto split =
        std::ranges::count_if(layout.sample, [](const Row& row) { return row.size() > 1 && !is_null(row[1]); });
    const bool splits = split > most && 2 * split >= std::ssize(layout.sample);
    if (splits) most = split;
    if (splits || delimiter == ',') best = std::move(layout);
    if (most > 0 && most == std::ssize(best->sample) && best->sample[0].size() > 2) break;
  }
  if (best) return *best;
  if (refusal->message().contains("utf-8")) {
    throw invalid("it is not UTF-8 text").hint("save it as UTF-8, or pass --encoding latin-1");
  }
  if (refusal->kind() != ErrorKind::Failed || !refusal->message().contains("sniff")) throw Error(*refusal);
  throw invalid("its rows cannot be told apart")
      .hint("look for a quote that is never closed, or one inside a quoted field that is not doubled");
}

// The first row that is about as full as the fullest. What stands above it is a title.
std::size_t find_header(const std::vector<Row>& sample) {
  std::size_t width = 0;
  for (const Row& row : sample) width = std::max(width, filled(row));
  if (width == 0) throw invalid("the file is empty");
  return std::ranges::find_if(sample, [&](const Row& row) { return 2 * filled(row) > width; }) - sample.begin();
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
  engine.run(fmt::format(
      "CREATE TABLE grid AS FROM (SELECT row_number() OVER () AS line, #{} IS NULL AS short, {} FROM {}) "
      "WHERE line > {} AND coalesce({}) IS NOT NULL",
      width, fmt::join(cells, ", "), reader(file, layout.delimiter), header_at + 1, fmt::join(names, ", ")));
  drop_total(engine, warnings);

  refuse_rows(engine, "short", "has fewer fields than the header", "complete the row, or delete it if it is a note");
  if (width < header.size()) {
    refuse_rows(engine, fmt::format("coalesce({}) IS NOT NULL", fmt::join(std::span(names).subspan(width), ", ")),
                "has more fields than the header", "put quotes around a field that holds the delimiter");
  }
  for (std::size_t i = 0; i < width; ++i) {
    const bool named = !cell(header[i]).empty();
    if (!named && engine.run(fmt::format("FROM grid WHERE c{} IS NOT NULL LIMIT 1", i)).rows.empty()) continue;
    grid.columns.push_back({named ? std::string(cell(header[i])) : fmt::format("COLUMN_{}", i + 1), names[i]});
  }
  return grid;
}

}  // namespace glossa::engines
