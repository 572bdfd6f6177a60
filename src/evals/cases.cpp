#include "evals/cases.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"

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

Outcome read_expectation(const Json& line) {
  const std::string word = lower(trim(line.value("expect", line.contains("rows") ? "answer" : "decline")));
  for (const Outcome outcome : {Outcome::Answer, Outcome::Definition, Outcome::Clarify, Outcome::Decline}) {
    if (word == show(outcome)) return outcome;
  }
  throw invalid("'expect' must be answer, definition, clarify or decline");
}

Case read_case(const Json& written, std::size_t number) {
  if (!written.is_object()) throw invalid("this line is not a JSON object");
  Json line = Json::object();
  line.merge_patch(written);  // leaves out the keys that are null
  const Json id = line.value("id", Json(number));
  Case one{.id = id.is_string() ? id.get<std::string>() : dump(id),
           .kind = line.value("kind", line.value("category", "")),
           .history = line.value("history", std::vector<std::string>{}),
           .question = std::string(trim(line.at("question").get<std::string>() + " " + line.value("instructions", ""))),
           .expected = read_expectation(line),
           .ordered = line.value("ordered", false),
           .has_caveat = line.contains("caveat")};
  one.now = Timestamp::parse(line.value("now", ""));
  if (line.contains("now") && !one.now) {
    throw invalid("'now' is not a timestamp such as 2026-11-18T10:00:00");
  }
  if (one.expected != Outcome::Answer) return one;
  one.results.push_back(read_rows(line.at("rows")));
  for (const Json& other : line.value("alternatives", Json::array()))
    one.results.push_back(read_rows(other.at("rows")));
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

}  // namespace glossa::evals
