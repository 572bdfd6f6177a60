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

std::vector<Row> read_rows(const Json& rows) {
  std::vector<Row> result;
  for (const Json& cells : rows.get<std::vector<Json>>()) {
    Row& row = result.emplace_back();
    for (const Json& cell : cells.get<std::vector<Json>>()) {
      if (cell.is_null()) {
        row.emplace_back();
      } else if (cell.is_number()) {
        row.emplace_back(cell.get<double>());
      } else {
        row.emplace_back(cell.is_string() ? cell.get<std::string>() : dump(cell));
      }
    }
    if (row.size() != result.front().size()) throw invalid("the rows have different numbers of cells");
  }
  return result;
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

// A line that expects nothing is to be declined, so a slip in one of these keys would turn its meaning round.
void refuse_misspelt_expectation(const Json& line) {
  for (const auto& [key, value] : line.items()) {
    const std::string meant =
        key == "sql" ? "did you mean gold_sql?" : did_you_mean(key, {"expect", "rows", "gold_sql", "definitions"});
    if (key != "now" && !meant.empty()) throw invalid(fmt::format("unknown key '{}': {}", printable(key), meant));
  }
}

void read_outcome(const Json& line, Case& one) {
  const bool has_result = line.contains("rows") || !one.gold_sql.empty();
  if (!line.contains("expect")) {
    one.or_definition = !has_result && (!one.definitions.empty() || (one.tools && !one.tools->empty()));
    if (has_result || one.or_definition) return;
    refuse_misspelt_expectation(line);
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
    if (other.contains("rows") || !other.contains("gold_sql")) {
      one.results.push_back(read_rows(other.at("rows")));
    } else {
      one.gold_sql.append_range(read_texts(other, "gold_sql"));
    }
  }
}

Case read_case(const Json& written, std::size_t number) {
  if (!written.is_object()) throw invalid("this line is not a JSON object");
  Json line = Json::object();
  line.merge_patch(written);  // leaves out the keys that are null
  if (line.value("gold_sql", Json()) == "") line.erase("gold_sql");
  const Json id = line.value("id", Json(number));
  Case one{.id = id.is_string() ? id.get<std::string>() : dump(id),
           .named = line.contains("id"),
           .kind = line.value("kind", line.value("category", "")),
           .history = line.value("history", std::vector<std::string>{}),
           .question = std::string(trim(line.at("question").get<std::string>() + " " + line.value("instructions", ""))),
           .now = Timestamp::parse(line.value("now", "")),
           .view = line.contains("view") ? model_name(line.at("view").get<std::string>()) : "",
           .ordered = line.value("ordered", false),
           .has_caveat = line.contains("caveat"),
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
    } catch (const Json::exception& error) {
      const std::string_view reason = error.what();
      throw invalid(std::string(reason.substr(reason.find("] ") + 2)), source.span(begin, end)).hint(kHint);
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
