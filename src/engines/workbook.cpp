#include "engines/workbook.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "engines/delimited.h"
#include "engines/zipped_xml.h"

namespace glossa::engines {
namespace {

constexpr std::int64_t kMaxRows = 1'048'576;
constexpr std::size_t kMaxColumns = 4094;
constexpr double kShareOfUnpacking = 0.75;  // of the time that a load takes

template <class Number>
Number number_in(std::string_view text) {
  Number number{};
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// What a number format says that a cell's number stands for.
struct Format {
  bool date = false;
  bool time = false;
  std::size_t digits = 0;  // of a code such as 00000, which is padded with zeros
};

Format read_format(const std::string& code) {
  std::string letters;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const bool elapsed = code.substr(at).starts_with("[h") || code.substr(at).starts_with("[m]");
    if (code[at] == '"' || (code[at] == '[' && !elapsed)) {
      at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else {
      letters += code[at];
    }
  }
  letters = lower(letters);
  const bool time = letters.find_first_of("hs") != letters.npos;
  return {.date = letters.find_first_of(time ? "dy" : "dmy") != letters.npos,
          .time = time,
          .digits = code.find_first_not_of('0') == code.npos ? code.size() : 0};
}

// ECMA-376 numbers the formats that a file need not spell out. Those from 27 on are East Asian.
Format built_in_format(int id) {
  const auto in = [id](int first, int last) { return id >= first && id <= last; };
  return {.date = in(14, 17) || id == 22 || in(27, 31) || id == 36 || in(50, 58),
          .time = in(18, 22) || in(32, 35) || in(45, 47)};
}

std::string fixed_digits(double number) {
  std::string text(400, '\0');
  const auto rounded = number_in<double>(fmt::format("{:.15g}", number));
  text.resize(std::to_chars(text.data(), text.data() + text.size(), rounded, std::chars_format::fixed).ptr -
              text.data());
  return text;
}

std::string moment_text(double days, Format format, bool from_1904) {
  constexpr std::int64_t kDay = 86'400'000;
  const std::int64_t millis = std::llround(days * kDay);
  const std::int64_t clock = format.date ? millis % kDay : millis;
  std::string time = fmt::format("{:02}:{:02}:{:02}", clock / 3'600'000, clock / 60'000 % 60, clock / 1000 % 60);
  if (clock % 1000 != 0) time += fmt::format(".{:03}", clock % 1000);
  if (!format.date) return time;
  // The 1900 system counts a 29 February that the year did not have, as day 60.
  const std::int64_t serial = millis / kDay;
  const std::int64_t unix_epoch = from_1904 ? 24'107 : serial < 60 ? 25'568 : 25'569;
  const std::string day = Date{static_cast<std::int32_t>(serial - unix_epoch)}.iso();
  return format.time || clock != 0 ? day + " " + time : day;
}

// XML cannot hold control characters, so a workbook writes them as _x000D_, and a text's own `_x` as _x005F_x.
std::string unescaped(std::string text) {
  constexpr std::size_t kLength = 7;
  for (std::size_t at = text.find("_x00"); at != text.npos && at + kLength <= text.size();
       at = text.find("_x00", at + 1)) {
    int code = 0;
    const char* end = std::from_chars(&text[at + 2], &text[at + kLength - 1], code, 16).ptr;
    if (end == &text[at + kLength - 1] && *end == '_' && code < 0x80)
      text.replace(at, kLength, 1, static_cast<char>(code));
  }
  return text;
}

// Counts what is kept in memory of the parts that describe a workbook, which can unpack to any size.
class Description {
 public:
  void keep(std::size_t text_bytes) {
    constexpr std::size_t kBytesOfEntry = 128;
    constexpr std::size_t kMaxBytes = std::size_t{64} << 20;
    bytes_ += kBytesOfEntry + text_bytes;
    if (bytes_ > kMaxBytes)
      throw Error(ErrorKind::Limit, "its lists of sheets and styles take more than 64 MiB").hint("save it as CSV");
  }

 private:
  std::size_t bytes_ = 0;
};

// Gathers the runs of a text, without their phonetic readings.
struct RichText {
  std::string text;
  bool phonetic = false;

  void start(const Tag& tag) { phonetic |= tag.name == "rPh"; }
  void end(std::string_view name, const std::string& run) {
    if (name == "t" && !phonetic) text += unescaped(run);
    if (text.size() > kMaxCellBytes) throw cell_too_large();
    if (name == "rPh") phonetic = false;
  }
};

// The texts that cells refer to by number. Those that come first, which are the ones most used, stay in memory.
class SharedTexts {
 public:
  explicit SharedTexts(const DuckDb& engine) : texts_(engine), ends_(engine) { end_text(); }

  void add(std::string text) {
    constexpr std::size_t kBytesInMemory = 8 << 20;
    bytes_ += sizeof(std::string) + text.size();
    if (bytes_ > kMaxZippedXmlBytes)
      throw Error(ErrorKind::Limit, "its texts take more than 4 GiB").hint("save it as CSV");
    if (bytes_ < kBytesInMemory) return first_.push_back(std::move(text));
    texts_.write(text);
    end_text();
  }

  std::string at(std::size_t index) {
    if (index < first_.size()) return first_[index];
    index -= first_.size();
    if (index >= ends_.size() / sizeof(std::uint64_t) - 1) throw invalid("it is damaged: a text is missing");
    std::array<std::uint64_t, 2> bounds{};
    std::memcpy(bounds.data(), ends_.read(index * sizeof(std::uint64_t), sizeof(bounds)).data(), sizeof(bounds));
    return texts_.read(bounds[0], bounds[1] - bounds[0]);
  }

 private:
  void end_text() {
    const std::uint64_t end = texts_.size();
    ends_.write({reinterpret_cast<const char*>(&end), sizeof(end)});
  }

  std::vector<std::string> first_;
  ScratchFile texts_;
  ScratchFile ends_;
  std::size_t bytes_ = 0;
};

struct Place {
  std::int64_t row = 0;    // from 1
  std::size_t column = 0;  // from 1

  auto operator<=>(const Place&) const = default;
};

// "B12".
Place read_place(std::string_view reference) {
  const std::size_t letters = std::min({reference.find_first_of("0123456789"), reference.size(), 4UZ});
  Place place{number_in<std::int64_t>(reference.substr(letters))};
  for (const char letter : upper(reference.substr(0, letters))) place.column = place.column * 26 + (letter - 'A' + 1);
  return place;
}

struct Cell {
  Place place;
  std::string text;
  bool is_number = false;
};

struct Sheet {
  std::string name;
  std::string document;
  bool hidden = false;
  // Known once it is surveyed.
  std::size_t width = 0;
  std::int64_t rows = 0;
  std::map<Place, std::int64_t> merged;  // the last row of each cell that spans rows
};

class Workbook {
 public:
  explicit Workbook(const std::string& path) : zip_(path) {
    std::map<std::string, std::string, std::less<>> documents;
    zip_.read("xl/_rels/workbook.xml.rels", {[&](const Tag& tag) {
                const std::string target(tag["Target"]);
                description_.keep(tag["Id"].size() + target.size());
                const std::string& document = documents[std::string(tag["Id"])] =
                    target.starts_with('/') ? target.substr(1) : "xl/" + target;
                if (tag["Type"].ends_with("/sharedStrings")) strings_document_ = document;
                if (tag["Type"].ends_with("/styles")) read_styles(document);
              }});
    zip_.read("xl/workbook.xml", {[&](const Tag& tag) {
                from_1904_ |= tag.name == "workbookPr" && (tag["date1904"] == "1" || tag["date1904"] == "true");
                if (tag.name != "sheet") return;
                description_.keep(tag["name"].size() + tag["id"].size() + documents[std::string(tag["id"])].size());
                sheets_.push_back(
                    {std::string(tag["name"]), documents[std::string(tag["id"])], tag["state"].ends_with("idden")});
              }});
  }

  Sheet choose(const std::string& wanted, Warnings& warnings) const {
    std::vector<Sheet> filled;
    std::vector<std::string> names;
    for (const Sheet& sheet : sheets_) {
      names.push_back("'" + printable(sheet.name) + "'");
      if (wanted.empty() ? sheet.hidden : fold(sheet.name) != fold(wanted)) continue;
      if (Sheet surveyed = survey(sheet); surveyed.width > 0) filled.push_back(std::move(surveyed));
    }
    if (filled.size() == 1) return filled.front();
    const auto is_table = [](const Sheet& sheet) { return sheet.width > 1; };
    if (std::ranges::count_if(filled, is_table) == 1) {
      const Sheet& table = *std::ranges::find_if(filled, is_table);
      warnings.push_back(
          {"sheet_skipped", "read only the sheet '" + printable(table.name) + "': the others have one column"});
      return table;
    }
    if (filled.empty() && wanted.empty()) throw invalid("the file is empty");
    throw invalid(wanted.empty() ? "several of its sheets have cells" : "it has no sheet '" + wanted + "' with cells")
        .hint("pass --sheet with " + enumerate(names, "or"));
  }

  std::vector<std::string> wide_sheets() const {
    std::vector<std::string> names;
    for (const Sheet& sheet : sheets_) {
      if (!sheet.hidden && (sheets_.size() == 1 || survey(sheet).width > 1)) names.push_back(sheet.name);
    }
    return names;
  }

  // Visits the cells that hold something, row by row.
  void read_cells(const Sheet& sheet, SharedTexts& texts, const std::function<void(const Cell&)>& visit) const {
    read_strings(texts);
    Place place;
    std::string type;
    std::size_t style = 0;
    bool computed = false;
    RichText content;
    const auto start = [&](const Tag& tag) {
      content.start(tag);
      if (tag.name == "row") place = {tag["r"].empty() ? place.row + 1 : number_in<std::int64_t>(tag["r"])};
      computed |= tag.name == "f";
      if (tag.name != "c") return;
      place.column = tag["r"].empty() ? place.column + 1 : read_place(tag["r"]).column;
      type = tag["t"];
      style = number_in<std::size_t>(tag["s"]);
      computed = false;
      content = {};
    };
    const auto end = [&](std::string_view name, const std::string& text) {
      content.end(name == "v" ? "t" : name, text);
      if (name != "c") return;
      if (!content.text.empty() && type == "s") return visit({place, texts.at(number_in<std::size_t>(content.text))});
      if (!content.text.empty()) return visit(cell(place, type, style, content.text));
      if (!computed || type == "str") return;
      throw invalid(fmt::format("row {} has a formula that was never calculated", place.row))
          .hint("open it in a spreadsheet program and save it");
    };
    zip_.read(sheet.document, {start, end});
  }

 private:
  void read_strings(SharedTexts& texts) const {
    RichText item;
    const auto end = [&](std::string_view name, const std::string& text) {
      item.end(name, text);
      if (name == "si") texts.add(std::exchange(item.text, {}));
    };
    if (!strings_document_.empty()) zip_.read(strings_document_, {[&](const Tag& tag) { item.start(tag); }, end});
  }

  void read_styles(const std::string& document) {
    std::map<int, Format> spelt;
    bool of_cells = false;
    zip_.read(document, {[&](const Tag& tag) {
                if (tag.name == "numFmt" || tag.name == "xf") description_.keep(0);
                const int id = number_in<int>(tag["numFmtId"]);
                if (tag.name == "numFmt") spelt.emplace(id, read_format(std::string(tag["formatCode"].substr(0, 255))));
                if (tag.name.ends_with("Xfs")) of_cells = tag.name == "cellXfs";
                if (tag.name == "xf" && of_cells)
                  formats_.push_back(spelt.contains(id) ? spelt.at(id) : built_in_format(id));
              }});
  }

  Sheet survey(Sheet sheet) const {
    Place place;
    const auto start = [&](const Tag& tag) {
      if (tag.name == "row") place = {++sheet.rows};
      if (tag.name == "c") place.column = tag["r"].empty() ? place.column + 1 : read_place(tag["r"]).column;
      if (tag.name == "v" || tag.name == "is" || tag.name == "f") sheet.width = std::max(sheet.width, place.column);
      if (tag.name != "mergeCell") return;
      const Place first = read_place(tag["ref"]);
      const Place last = read_place(tag["ref"].substr(tag["ref"].find(':') + 1));
      if (last.row > first.row && last.column == first.column) sheet.merged[first] = last.row;
    };
    zip_.read(sheet.document, {start});
    return sheet;
  }

  Cell cell(Place place, const std::string& type, std::size_t style, const std::string& stored) const {
    constexpr double kLastDay = 2'958'466;  // 9999-12-31
    if (type == "b") return {place, stored == "0" || stored == "false" ? "false" : "true"};
    if (!type.empty() && type != "n") return {place, stored};
    const Format format = style < formats_.size() ? formats_[style] : Format();
    double number = 0;
    if (std::from_chars(stored.data(), stored.data() + stored.size(), number).ptr != stored.data() + stored.size()) {
      return {place, stored};
    }
    if ((format.date || format.time) && number >= 0 && number < kLastDay)
      return {place, moment_text(number, format, from_1904_)};
    const bool whole = stored.find_first_not_of("0123456789") == stored.npos;
    return {place, whole ? fmt::format("{:0>{}}", stored, format.digits) : fixed_digits(number), true};
  }

  ZippedXml zip_;
  Description description_;
  std::vector<Sheet> sheets_;
  std::string strings_document_;
  std::vector<Format> formats_;  // by style
  bool from_1904_ = false;
};

// A sheet as a temporary CSV file, each row on the line of its number.
class SheetText {
 public:
  SheetText(const DuckDb& engine, const Sheet& sheet)
      : sheet_(sheet), out_(std::make_shared<ScratchFile>(engine)), cells_(sheet.width) {}

  void add(const Cell& cell) {
    if (cell.place <= last_ || cell.place.row > kMaxRows || cell.place.column - 1 >= cells_.size()) {
      throw invalid("it is damaged: its cells are out of order");
    }
    if (cell.place.row != last_.row) end_row(cell.place.row);
    last_ = cell.place;
    // A label that spans rows belongs to each. A number does not: it would count several times.
    const auto merged = sheet_.merged.find(cell.place);
    cells_[cell.place.column - 1] = {cell.text,
                                     merged != sheet_.merged.end() && !cell.is_number ? merged->second : last_.row};
    if (cell.is_number && cell.text.contains('.')) pointed.insert(cell.place.column - 1);
  }

  PlainText finish() {
    end_row(last_.row + 1);
    return {out_->path(), out_};
  }

  std::set<std::size_t> pointed;  // the positions of the columns that have numbers with decimals

 private:
  struct Held {
    std::string text;
    std::int64_t last_row = 0;
  };

  void end_row(std::int64_t next) {
    std::string line;
    for (std::size_t i = 0; i < cells_.size() && last_.row > 0; ++i) {
      if (cells_[i].last_row >= last_.row) {
        line += '"';
        for (const char c : cells_[i].text) line.append(c == '"' ? 2 : 1, c);
        line += '"';
      }
      line += i + 1 < cells_.size() ? "," : ",\n";
    }
    for (std::int64_t empty = last_.row + 1; empty < next; ++empty) line += ",\n";
    out_->write(line);
    if (out_->size() > kMaxZippedXmlBytes) throw Error(ErrorKind::Limit, "its cells take more than 4 GiB as text");
  }

  const Sheet& sheet_;
  std::shared_ptr<ScratchFile> out_;
  std::vector<Held> cells_;
  Place last_;
};

}  // namespace

Grid open_workbook(const DuckDb& engine, const DataFile& file, Warnings& warnings) {
  const File readable(file.path, O_RDONLY);
  const Workbook workbook(file.path);
  const Sheet sheet = workbook.choose(file.sheet, warnings);
  if (sheet.width > kMaxColumns) throw Error(ErrorKind::Limit, fmt::format("it has more than {} columns", kMaxColumns));
  SheetText text(engine, sheet);
  SharedTexts texts(engine);
  std::int64_t row = 0;
  workbook.read_cells(sheet, texts, [&](const Cell& cell) {
    text.add(cell);
    if (cell.place.row == row) return;
    row = cell.place.row;
    if (file.cancelled.stop_requested()) throw cancellation();
    if (file.progress)
      file.progress(kShareOfUnpacking * static_cast<double>(row) / static_cast<double>(std::max(row, sheet.rows)));
  });
  DataFile as_text = file;
  as_text.delimiter = ',';
  Grid grid = open_delimited(engine, text.finish(), as_text, warnings);
  grid.share_done = kShareOfUnpacking;
  for (Grid::Field& field : grid.columns) field.has_decimal_point = text.pointed.contains(field.position);
  return grid;
}

std::vector<std::string> wide_sheets(const std::string& path) {
  const File readable(path, O_RDONLY);
  return Workbook(path).wide_sheets();
}

}  // namespace glossa::engines
