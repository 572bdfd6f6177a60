#include <fmt/ranges.h>

#include "analyst/analysis_json.h"
#include "analyst/json/words.h"

namespace glossa::analyst {
namespace {

using Holds = Key::Holds;

Key choice(std::string name, std::string description, const auto&... tables) {
  Key key{std::move(name), Holds::Text, std::move(description)};
  const auto add = [&](const auto& table) {
    for (const auto& spelling : table) key.choices.emplace_back(spelling.first);
  };
  (add(tables), ...);
  return key;
}

std::vector<Key> analysis_keys() {
  return {
      {"measures", Holds::Objects, "The figures. With none, the distinct values of group_by are listed.",
       Part::Measure},
      {"group_by", Holds::Objects, "One result row for each combination that has data.", Part::Group},
      {"where", Holds::Objects, "Conditions on rows, all of which must hold, for every measure.", Part::Condition},
      {"period", Holds::Object, "For every shown measure without its own. Each goes by its usual date.", Part::Period},
      {"dates", Holds::Texts, "Date dimensions for period and grain to go by, in place of the usual ones."},
      {"having", Holds::Objects, "Keeps the result rows whose measure passes.", Part::Threshold},
      {"summary", Holds::Object,
       "Aggregates the result rows again: the average monthly revenue, or how many customers pass having.",
       Part::Summary},
      {"order_by", Holds::Objects, "", Part::Order},
      {"limit", Holds::Integer, "A limit of 1 keeps ties."},
      {"skip", Holds::Integer, "Places to pass over before the limit: 1 for the second best."},
      {"empty_groups", Holds::Flag, "Also shows the things that have no rows to measure, with zero. Not with a grain."},
      {"limit_per", Holds::Integer,
       "The limit holds within each combination of this many leading groups: 1 for the top 3 products per region."}};
}

std::vector<Key> measure_keys() {
  return {{"field", Holds::Text, "A metric; or a fact or dimension, with a function; or a table, to count its rows."},
          choice("function",
                 "sum to count_distinct aggregate field. add, subtract, ratio and growth (first / second - 1) take two "
                 "in `of`; "
                 "the rest take one. share, rank (1 is the highest) and group_average are across the groups. "
                 "running_total and "
                 "previous_* need a grain in group_by. Ratios are fractions, not percentages.",
                 kAggregations, kComputations),
          {"of", Holds::Texts, "Operands: names of other measures here, metrics or tables."},
          {"name", Holds::Text, "Its heading, and what of, having, order_by and a condition's measure call it."},
          {"hidden", Holds::Flag, "It is only referred to, and gets no column."},
          {"where", Holds::Objects, "For this measure alone.", Part::Condition},
          {"period", Holds::Object, "For this measure alone, as when two periods are compared.", Part::Period},
          {"dates", Holds::Texts, "For this measure alone."},
          {"through", Holds::Text,
           "With a table as field: count only its rows that rows of this finer table refer to, as in customers who "
           "ordered in the period."}};
}

std::vector<Key> group_keys() {
  return {{"field", Holds::Text,
           "A dimension or fact; or a table, for one row for each of its rows, with namesakes apart."},
          choice("grain",
                 "Buckets a date. Without field, each measure's own date. Weeks start on Monday, which is weekday 1.",
                 kBuckets),
          {"periods", Holds::Objects, "In place of grain: one row for each of these.", Part::Period},
          {"first_month", Holds::Integer, "Of fiscal years and quarters."},
          {"shown_by", Holds::Text, "With a table as field: the dimension to show, if not its name."}};
}

std::vector<Key> condition_keys(bool with_alternatives) {
  std::vector<Key> keys = {
      {"field", Holds::Text, "A dimension or fact; or, with no op, a filter or boolean."},
      choice("op",
             "between includes both ends. contains, starts_with and ends_with ignore case. != and not keep NULLs, <> "
             "drops them.",
             kComparisons, kTests),
      {"values", Holds::Values, "Dates as YYYY-MM-DD, YYYY-MM or YYYY, each meaning all of its days."},
      {"not", Holds::Flag, ""},
      {"other", Holds::Text,
       "In place of values: another field, or a metric or hidden measure taken over all rows, as in above the average "
       "price."},
      {"measure", Holds::Text,
       "Tests a total of related rows: field is a table, and this a finer table (counted), a metric or a hidden "
       "measure, under only its own where and period. "
       R"(Customers with no orders: {"field":"customers","measure":"orders","op":"=","values":[0]}.)"}};
  if (with_alternatives)
    keys.push_back({"any", Holds::Objects, "In place of field: at least one of these holds.", Part::Alternative});
  return keys;
}

class SchemaWriter {
 public:
  explicit SchemaWriter(SchemaForm form) : strict_(form == SchemaForm::Strict) {}

  // A part is explained where it is met nearest to the root, which keeps the schema short.
  Json object(Part part, int depth) const {
    Json schema = {{"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
    for (const Key& key : keys_of(part)) {
      Json& property = schema["properties"][key.name] = value(key, depth);
      if (depth <= 1 && !strict_ && !key.description.empty()) property["description"] = key.description;
      if (strict_) schema["required"].push_back(key.name);
    }
    return schema;
  }

 private:
  static Json list(Json items) { return {{"type", "array"}, {"items", std::move(items)}}; }
  static Json type(const char* name) { return {{"type", name}}; }

  Json value(const Key& key, int depth) const {
    switch (key.holds) {
      case Holds::Integer:
        return type("integer");
      case Holds::Flag:
        return type("boolean");
      case Holds::Texts:
        return list(type("string"));
      case Holds::Values:
        return list(strict_ ? type("string")
                            : Json{{"anyOf", Json::array({type("string"), type("number"), type("boolean")})}});
      case Holds::Object:
        return object(key.part, depth + 1);
      case Holds::Objects: {
        const Json item = object(key.part, depth + 1);
        const bool may_be_bare = !strict_ && (key.part == Part::Measure || key.part == Part::Group);
        return list(may_be_bare ? Json{{"anyOf", Json::array({type("string"), item})}} : item);
      }
      case Holds::Text:
        break;
    }
    Json text = type("string");
    if (!key.choices.empty()) text["enum"] = key.choices;
    if (!key.choices.empty() && strict_) text["enum"].push_back("");
    return text;
  }

  bool strict_;
};

std::string explain(Part part, const std::string& indent) {
  std::string text;
  for (const Key& key : keys_of(part)) {
    const bool list = key.holds == Holds::Texts || key.holds == Holds::Values || key.holds == Holds::Objects;
    text += fmt::format("{}{}{}:", indent, key.name, list ? "[]" : "");
    if (key.holds == Holds::Flag) text += " true or false.";
    if (!key.choices.empty()) text += fmt::format(" {}.", fmt::join(key.choices, " | "));
    text += key.description.empty() ? "\n" : " " + key.description + "\n";
    if (part == Part::Analysis && key.holds >= Holds::Object) text += explain(key.part, "  ");
  }
  return text;
}

}  // namespace

const std::vector<Key>& keys_of(Part part) {
  static const std::map<Part, std::vector<Key>> kKeys = {
      {Part::Analysis, analysis_keys()},
      {Part::Measure, measure_keys()},
      {Part::Group, group_keys()},
      {Part::Condition, condition_keys(true)},
      {Part::Alternative, condition_keys(false)},
      {Part::Period,
       {{"from", Holds::Text, "The first day: YYYY-MM-DD."},
        {"to", Holds::Text, "The last day, which is included. Either end may be left open."}}},
      {Part::Threshold,
       {{"measure", Holds::Text, "The name or field of a shown measure."},
        choice("op", "", kComparisons),
        {"values", Holds::Values}}},
      {Part::Summary,
       {choice("function", "", kAggregations), {"keep", Holds::Integer, "How many leading groups stay as rows."}}},
      {Part::Order,
       {{"by", Holds::Text, "The name or field of a shown measure, or the field or grain of a group."},
        {"descending", Holds::Flag}}}};
  return kKeys.at(part);
}

std::string_view main_key(Part part) {
  if (part == Part::Order) return "by";
  if (part == Part::Summary) return "function";
  return part == Part::Measure || part == Part::Group || part == Part::Condition ? "field" : "";
}

Json analysis_schema(SchemaForm form) { return SchemaWriter(form).object(Part::Analysis, 0); }

std::string analysis_guide() {
  return "An analysis is a JSON object with these keys. Leave out those that you do not need, or leave them empty. "
         "Joins are made for you.\n" +
         explain(Part::Analysis, "") +
         "Examples, over another view:\n"
         R"({"measures":[{"field":"sales.revenue"}],"group_by":[{"field":"shops.city"}],"where":[{"field":"sales.channel","op":"=","values":["web"]}],)"
         R"("period":{"from":"2024-01-01","to":"2024-03-31"},"order_by":[{"by":"sales.revenue","descending":true}],"limit":5})"
         "\n"
         R"({"measures":[{"field":"sales","name":"late","hidden":true,"where":[{"field":"sales.days","op":">","values":[3]}]},)"
         R"({"function":"ratio","of":["late","sales"]}],"group_by":[{"grain":"month"}]})"
         "\n";
}

}  // namespace glossa::analyst
