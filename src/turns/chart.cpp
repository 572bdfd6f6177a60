#include "turns/chart.h"

#include <algorithm>
#include <set>

#include "base/json.h"

namespace glossa::turns {
namespace {

using semantic::Group;
using semantic::Measure;

constexpr std::size_t kMaxRows = 2000;
constexpr std::size_t kMaxBars = 60;
constexpr std::size_t kMaxSeries = 10;  // the colours of the default scheme
constexpr std::size_t kMaxMeasures = 4;

// Columns are counted as in the result: groups, then measures.
class Chart {
 public:
  Chart(const Table& table, const semantic::Analysis& analysis)
      : table_(table),
        analysis_(analysis),
        groups_(analysis.summary ? analysis.summary->kept : analysis.groups.size()),
        axis_(groups_ == 2 && is_temporal(1) && !is_temporal(0) ? 1 : 0) {}

  bool fits() const {
    const std::vector<Row>& rows = table_.result.rows;
    const Columns& columns = table_.result.columns;
    const std::size_t measures = analysis_.measures.size();
    if (groups_ < 1 || groups_ > 2 || measures < 1 || measures > kMaxMeasures) return false;
    if (columns.size() != groups_ + measures || rows.size() < 2 || rows.size() > kMaxRows) return false;
    for (std::size_t column = groups_; column < columns.size(); ++column) {
      if (!columns[column].type.is_number()) return false;
    }
    const std::size_t series = groups_ == 2 ? distinct({1 - axis_}) : 1;
    return series <= kMaxSeries && (is_line() || distinct({axis_}) <= kMaxBars) &&
           distinct({0, groups_ - 1}) == rows.size();
  }

  Json specification() const {
    Json chart = {{"$schema", "https://vega.github.io/schema/vega-lite/v5.json"}, {"title", table_.title}};
    if (analysis_.measures.size() == 1) {
      chart.update(panel(measure(groups_), groups_ == 2 ? group(1 - axis_) : Json()));
    } else if (groups_ == 1 && share_a_unit()) {
      add_folded(chart);
    } else {
      for (std::size_t column = groups_; column < table_.result.columns.size(); ++column) {
        chart["vconcat"].push_back(panel(measure(column), groups_ == 2 ? group(1 - axis_) : Json()));
      }
    }
    chart["data"]["values"] = values();
    return chart;
  }

 private:
  bool is_temporal(std::size_t column) const {
    return analysis_.groups[column].is_temporal() || table_.result.columns[column].type.has_date();
  }

  bool is_line() const {
    return table_.result.columns[axis_].type.has_date() && analysis_.groups[axis_].kind != Group::Kind::Periods;
  }

  // One metric, under several conditions or periods.
  bool share_a_unit() const {
    const Measure& first = analysis_.measures.front();
    return std::ranges::all_of(analysis_.measures, [&](const Measure& one) {
      return one.operands.empty() && std::tie(one.kind, one.member, one.aggregation, one.table) ==
                                         std::tie(first.kind, first.member, first.aggregation, first.table);
    });
  }

  std::size_t distinct(std::initializer_list<std::size_t> columns) const {
    std::set<std::string> seen;
    for (const Row& row : table_.result.rows) {
      std::string key;
      for (const std::size_t column : columns) key += to_text(row[column]) + '\0';
      seen.insert(std::move(key));
    }
    return seen.size();
  }

  // Vega-Lite reads dots, brackets and quotes in a field's name as a path.
  std::string field(std::size_t column) const {
    const std::string& name = table_.result.columns[column].name;
    return is_plain_identifier(name) ? name : "column " + std::to_string(column + 1);
  }

  // Vega-Lite writes a title into its expressions and escapes only the quotes, so a backslash could end the text early.
  std::string title(std::size_t column) const {
    std::string text = semantic::spoken(table_.result.columns[column].name);
    std::ranges::replace_if(text, [](unsigned char byte) { return byte == '\\' || byte < ' '; }, ' ');
    return text;
  }

  // Categories stay in the order of the rows, which is that of a ranking.
  Json group(std::size_t column) const {
    Json channel = {{"field", field(column)}, {"type", "nominal"}, {"title", title(column)}};
    if (column == axis_ && is_line()) {
      channel.update({{"type", "temporal"}, {"scale", {{"type", "utc"}}}});
    } else if (is_temporal(column)) {
      channel["type"] = "ordinal";
    } else {
      channel["sort"] = nullptr;
    }
    return channel;
  }

  Json measure(std::size_t column) const {
    Json channel = {{"field", field(column)}, {"type", "quantitative"}, {"title", title(column)}};
    const Measure::Kind kind = analysis_.measures[column - groups_].kind;
    if (kind == Measure::Kind::Share || kind == Measure::Kind::Growth) channel["axis"] = {{"format", "~%"}};
    return channel;
  }

  // Series stand side by side and are never stacked, since a metric need not add up.
  Json panel(Json value, const Json& series) const {
    const bool upright = is_temporal(axis_);
    value["stack"] = nullptr;
    Json encoding = {{upright ? "x" : "y", group(axis_)}, {upright ? "y" : "x", value}};
    if (!series.is_null()) encoding["color"] = series;
    if (!series.is_null() && !is_line()) encoding[upright ? "xOffset" : "yOffset"] = series;
    Json mark = {{"type", is_line() ? "line" : "bar"}, {"tooltip", true}};
    if (is_line()) mark["point"] = true;
    return {{"mark", mark}, {"encoding", encoding}};
  }

  void add_folded(Json& chart) const {
    Json fields = Json::array();
    for (std::size_t column = groups_; column < table_.result.columns.size(); ++column) fields.push_back(field(column));
    chart["transform"].push_back({{"fold", fields}, {"as", Json::array({"measure name", "measure value"})}});
    chart.update(panel({{"field", "measure value"}, {"type", "quantitative"}, {"title", nullptr}},
                       {{"field", "measure name"}, {"type", "nominal"}, {"title", nullptr}, {"sort", fields}}));
  }

  Json cell(const Value& value, std::size_t column) const {
    if (is_null(value)) return nullptr;
    if (column >= groups_) return as_number(value).value_or(0);
    if (const auto* number = std::get_if<std::int64_t>(&value); number != nullptr && is_temporal(column))
      return *number;
    std::string text = to_text(value);
    // A browser takes a time without a zone for its own.
    if (std::holds_alternative<Timestamp>(value) && column == axis_ && is_line()) {
      std::ranges::replace(text, ' ', 'T');
      text += 'Z';
    }
    return text;
  }

  Json values() const {
    Json all = Json::array();
    for (const Row& row : table_.result.rows) {
      Json& record = all.emplace_back();
      for (std::size_t column = 0; column < row.size(); ++column) record[field(column)] = cell(row[column], column);
    }
    return all;
  }

  const Table& table_;
  const semantic::Analysis& analysis_;
  std::size_t groups_;
  std::size_t axis_;  // the group along the axis; another one is told apart by colour
};

}  // namespace

std::string chart_of(const Table& table) {
  if (!table.analysis) return "";
  const Chart chart(table, *table.analysis);
  return chart.fits() ? dump(chart.specification()) : "";
}

}  // namespace glossa::turns
