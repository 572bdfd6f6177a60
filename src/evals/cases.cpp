#include "evals/cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "sql/parser.h"

namespace glossa::evals {
namespace {

using turns::Outcome;

// A key of a case, and what it holds.
struct CaseKey {
  const char* name;
  const char* holds = nullptr;  // null if it is checked where it is read
  bool (Json::*fits)() const noexcept = nullptr;
};

constexpr auto kCaseKeys = std::to_array<CaseKey>({{"question", "text", &Json::is_string},
                                                   {"instructions", "text", &Json::is_string},
                                                   {"kind", "text", &Json::is_string},
                                                   {"category", "text", &Json::is_string},
                                                   {"view", "text", &Json::is_string},
                                                   {"expect", "text", &Json::is_string},
                                                   {"alternatives", "a list", &Json::is_array},
                                                   {"rows"},
                                                   {"history"},
                                                   {"ordered"},
                                                   {"gold_sql"},
                                                   {"definitions"},
                                                   {"tools"}});

// Other keys are passed over, but one that is a slip away from ours would leave something unchecked in silence.
void check_keys(const Json& line) {
  for (const auto& [key, value] : line.items()) {
    for (const CaseKey& known : kCaseKeys) {
      if (key == known.name) {
        if (known.fits != nullptr && !(value.*known.fits)()) throw invalid(fmt::format("'{}' is {}", key, known.holds));
      } else if (edit_distance(lower(trim(key)), known.name, 1) <= 1) {
        throw invalid(fmt::format("unknown key '{}': did you mean {}?", printable(key), known.name));
      }
    }
  }
  if (trim(line.value("question", "")).empty()) throw invalid("this line has no 'question'");
}

std::vector<Row> read_rows(const Json& rows) {
  const auto is_row = [](const Json& cells) { return cells.is_array() && !cells.empty(); };
  if (!rows.is_array() || !std::ranges::all_of(rows, is_row)) throw invalid("'rows' is a list of lists of cells");
  std::vector<Row> result;
  for (const Json& cells : rows) {
    Row& row = result.emplace_back();
    for (const Json& cell : cells) {
      if (cell.is_null()) {
        row.emplace_back();
      } else if (cell.is_number()) {
        row.push_back(cell.is_number_float() ? Value(cell.get<double>()) : Decimal{dump(cell)});
      } else {
        row.push_back(cell.is_string() ? Value(cell.get<std::string>()) : JsonText{dump(cell)});
      }
    }
    if (row.size() != result.front().size()) throw invalid("the rows have different numbers of cells");
  }
  return result;
}

Order read_order(const Json& ordered) {
  if (ordered.is_boolean()) return {.by_all = ordered.get<bool>()};
  const auto is_column = [](const Json& one) { return one.is_number_unsigned() && one != 0; };
  if (!ordered.is_array() || !std::ranges::all_of(ordered, is_column)) {
    throw invalid("'ordered' is true, false, or the columns that the order goes by, counted from 1: [2]");
  }
  Order order;
  for (const Json& column : ordered) order.by.push_back(column.get<std::size_t>() - 1);
  return order;
}

// One text counts as a list of one.
std::vector<std::string> read_texts(const Json& line, const char* key) {
  const Json value = line.value(key, Json::array());
  const Json list = value.is_array() ? value : Json::array({value});
  for (const Json& one : list) {
    if (!one.is_string() || trim(one.get<std::string_view>()).empty()) {
      throw invalid(fmt::format("'{}' is text that is not blank, or a list of such", key));
    }
  }
  return list.get<std::vector<std::string>>();
}

// A line that expects nothing is to be declined, so another name for an expectation would turn its meaning round.
void refuse_foreign_expectation(const Json& line) {
  constexpr std::array kTelling = {"answer", "expected", "gold", "output", "query", "result", "row", "sql", "truth"};
  const auto tells = [&](const Word& word) { return std::ranges::contains(kTelling, singular(word.text), singular); };
  for (const auto& [key, value] : line.items()) {
    if (!std::ranges::any_of(words(key), tells)) continue;
    throw invalid(fmt::format("unknown key '{}': say what is expected with rows, gold_sql or expect", printable(key)));
  }
}

void read_outcome(const Json& line, Case& one) {
  const bool has_result = line.contains("rows") || !one.gold_sql.empty();
  if (!line.contains("expect")) {
    one.or_definition = !has_result && (!one.definitions.empty() || (one.tools && !one.tools->empty()));
    if (has_result || one.or_definition) return;
    refuse_foreign_expectation(line);
    one.expected = Outcome::Decline;
    return;
  }
  const std::string word = lower(trim(line.at("expect").get<std::string>()));
  constexpr std::array kExpectable = {Outcome::Answer, Outcome::Definition, Outcome::Clarify, Outcome::Decline};
  const auto* found = std::ranges::find(kExpectable, word, [](Outcome outcome) { return show(outcome); });
  if (found == kExpectable.end()) throw invalid("'expect' must be answer, definition, clarify or decline");
  one.expected = *found;
  if (one.expected == Outcome::Answer && !has_result && one.definitions.empty() && !one.tools) {
    throw invalid("a case that expects an answer needs 'rows', 'gold_sql', 'definitions' or 'tools'");
  }
}

void read_expectations(const Json& line, Case& one) {
  one.gold_sql = read_texts(line, "gold_sql");
  one.definitions = read_texts(line, "definitions");
  if (line.contains("tools")) one.tools = read_texts(line, "tools");
  read_outcome(line, one);
  if (one.expected != Outcome::Answer || line.contains("rows")) one.gold_sql.clear();
  if (one.expected != Outcome::Answer) return;
  if (line.contains("rows")) one.results.push_back(read_rows(line.at("rows")));
  for (const Json& other : line.value("alternatives", Json::array())) {
    if (other.contains("rows")) {
      one.results.push_back(read_rows(other.at("rows")));
    } else if (other.contains("gold_sql")) {
      one.gold_sql.append_range(read_texts(other, "gold_sql"));
    } else {
      throw invalid("each of the 'alternatives' has 'rows' or 'gold_sql'");
    }
  }
}

Case read_case(const Json& written, std::size_t number) {
  if (written.is_discarded()) throw invalid("this line is not well-formed JSON");
  if (!written.is_object()) throw invalid("this line is not a JSON object");
  Json line = Json::object();
  line.merge_patch(written);  // leaves out the keys that are null
  for (const char* key : {"gold_sql", "caveat"}) {
    if (const Json text = line.value(key, Json()); text.is_string() && text.get<std::string_view>().empty()) {
      line.erase(key);
    }
  }
  check_keys(line);
  const Json now = line.value("now", Json());
  const Json id = line.value("id", Json(number));
  Case one{.id = id.is_string() ? id.get<std::string>() : dump(id),
           .named = line.contains("id"),
           .kind = line.value("kind", line.value("category", "")),
           .history = read_texts(line, "history"),
           .question = std::string(trim(line.at("question").get<std::string>() + " " + line.value("instructions", ""))),
           .now = now.is_string() ? Timestamp::parse(now.get<std::string>()) : std::nullopt,
           .view = line.contains("view") ? model_name(line.at("view").get<std::string>()) : "",
           .order = read_order(line.value("ordered", Json(false))),
           .has_caveat = line.value("caveat", Json(false)) != false,
           .written = dump(line)};
  if (line.contains("now") && !one.now) throw invalid("'now' is not a timestamp such as 2026-11-18T10:00:00");
  if (one.history.size() > kMaxHistory) {
    throw Error(ErrorKind::Limit, fmt::format("'history' has more than {} questions", kMaxHistory));
  }
  read_expectations(line, one);
  return one;
}

}  // namespace

std::vector<Case> read_cases(const Source& source) {
  constexpr const char* kHint = R"(write one object a line, such as {"question": "total revenue", "rows": [[120.5]]})";
  std::vector<Case> cases;
  const std::string_view text = source.text();
  std::size_t number = 0;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    ++number;
    const std::string_view line = trim(text.substr(begin, end - begin));
    try {
      if (!line.empty()) cases.push_back(read_case(parse_json(line), number));
    } catch (Error& error) {
      throw std::move(error).at(source.span(begin, end)).hint(kHint);
    }
  }
  if (cases.empty()) throw invalid(source.name() + " holds no questions").hint(kHint);
  return cases;
}

std::string model_name(const std::string& written) {
  if (written.starts_with('@')) return written;
  try {
    return sql::parse_name({"view", written}).show();
  } catch (const Error&) {
    throw invalid(fmt::format("'{}' is not the name of a semantic view", printable(written)));
  }
}

bool names_model(std::string_view model, std::string_view full) {
  return full == model || (!full.starts_with('@') && full.ends_with(fmt::format(".{}", model)));
}

}  // namespace glossa::evals
