#include "server/mcp/results.h"

#include <fmt/format.h>

#include <cmath>

#include "turns/json.h"

namespace glossa::server::mcp {
namespace {

// Room for the sentence that says that rows were cut.
constexpr std::size_t kReserve = 500;

Json cell(const Value& value) {
  constexpr std::size_t kExactDigits = 15;
  if (is_null(value)) return nullptr;
  if (const auto* truth = std::get_if<bool>(&value)) return *truth;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  if (const auto* real = std::get_if<double>(&value); real != nullptr && std::isfinite(*real)) return *real;
  std::string text = to_text(value);
  // A decimal that a client's floats would round stays text.
  const bool exact =
      std::holds_alternative<Decimal>(value) && text.find_last_not_of(text.contains('.') ? "0" : "") <= kExactDigits;
  if (!exact && !std::holds_alternative<JsonText>(value)) return text;
  const Json parsed = parse_json(text);
  return parsed.is_discarded() ? Json(text) : parsed;
}

}  // namespace

Json max_rows_property() {
  return property("integer",
                  fmt::format("The most rows to return: {} unless given, and up to {}.", kUsualRows, kMaxRows));
}

std::int64_t max_rows(const Json& arguments) {
  return std::clamp<std::int64_t>(arguments.value("max_rows", kUsualRows), 1, kMaxRows);
}

void add_rows(Json& content, const ResultSet& rows, std::int64_t most, bool complete) {
  for (const Column& column : rows.columns) content["columns"].push_back(column.name);
  std::size_t bytes = dump(content).size() + kReserve;
  Json kept = Json::array();
  for (const Row& row : rows.rows) {
    if (std::ssize(kept) == most) break;
    Json cells = Json::array();
    for (const Value& value : row) cells.push_back(cell(value));
    bytes += dump(cells).size() + 1;
    if (bytes > kMaxResultBytes) break;
    kept.push_back(std::move(cells));
  }
  if (kept.size() < rows.rows.size()) {
    content["truncated"] =
        fmt::format("Only the first {}{} rows are here, so do not total or count them. Aggregate, filter{}.",
                    kept.size(), complete ? fmt::format(" of {}", rows.rows.size()) : "",
                    bytes > kMaxResultBytes ? " or ask for fewer or shorter columns"
                    : most < kMaxRows       ? " or raise max_rows"
                                            : " or set a limit");
  }
  content["rows"] = std::move(kept);
}

Json without_empty(const Json& object) {
  Json kept = Json::object();
  for (const auto& [key, value] : object.items()) {
    if (!value.empty()) kept[key] = value;
  }
  return kept;
}

Tool::Result turn_result(const turns::Turn& turn, std::int64_t most_rows) {
  if (turn.reply.outcome == turns::Outcome::Error) return {turn.reply.text, true};
  Json content = turns::to_json(turn);
  for (Json& node : content["definitions"]) node = without_empty(node);
  content = without_empty(content);
  if (!turn.table.result.columns.empty()) add_rows(content, turn.table.result, most_rows);
  return {std::move(content)};
}

Json call_result(const Tool::Result& result) {
  std::string text = result.content.is_string() ? result.content.get<std::string>() : dump(result.content);
  const std::size_t whole = text.size();
  if (whole > kMaxResultBytes) {
    text.resize(kMaxResultBytes - kReserve);
    text += fmt::format("\n[truncated: this is the start of {} bytes. Ask for less.]", whole);
  }
  Json json = {{"content", Json::array({{{"type", "text"}, {"text", std::move(text)}}})}, {"isError", result.failed}};
  if (result.content.is_object() && whole <= kMaxResultBytes) json["structuredContent"] = result.content;
  return json;
}

}  // namespace glossa::server::mcp
