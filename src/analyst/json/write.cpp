#include <algorithm>

#include "analyst/analysis_json.h"
#include "analyst/json/names.h"
#include "analyst/json/words.h"

namespace glossa::analyst {
namespace {

using semantic::Analysis;
using semantic::Condition;
using semantic::Group;
using semantic::kNone;
using semantic::Measure;

Json write(const std::vector<Value>& values) {
  Json list = Json::array();
  for (const Value& value : values) {
    const std::string text = to_text(value);
    const Json plain = as_number(value) || std::holds_alternative<bool>(value) ? parse_json(text) : Json(text);
    // Digits that a JSON number would lose stay text.
    list.push_back(dump(plain) == text ? plain : Json(text));
  }
  return list;
}

Json write(const semantic::Period& period) {
  Json json = Json::object();
  if (period.first) json["from"] = period.first->iso();
  if (period.last) json["to"] = period.last->iso();
  return json;
}

class Writer {
 public:
  Writer(const Analysis& analysis, const semantic::View& view) : analysis_(analysis), view_(view) {}

  Json analysis() {
    Json json = Json::object();
    for (const Measure& shown : analysis_.measures) entries_.push_back({&shown});
    if (!entries_.empty()) json["measures"] = Json::array();
    for (const Group& one : analysis_.groups) json["group_by"].push_back(group(one));
    for (const Condition& one : analysis_.conditions) json["where"].push_back(condition(one));
    shape(json);
    // Writing one may add others, and may find that an earlier one needs a name.
    std::vector<Json> written;
    while (written.size() < entries_.size()) written.push_back(measure(*entries_[written.size()].measure));
    for (std::size_t at = 0; at < entries_.size(); ++at) {
      if (entries_[at].named) written[at]["name"] = name(at);
      if (at >= analysis_.measures.size()) written[at]["hidden"] = true;
      json["measures"].push_back(std::move(written[at]));
    }
    return json;
  }

 private:
  struct Entry {
    const Measure* measure = nullptr;
    bool named = false;
  };

  static std::string name(std::size_t entry) { return "#" + std::to_string(entry + 1); }

  std::string label(semantic::MemberId member, semantic::TableId table = kNone) const {
    return field_label(view_, {member, table});
  }

  std::string name_of_entry(std::size_t at) {
    entries_[at].named = true;
    return name(at);
  }

  std::string reference(const Measure& sought) {
    if (sought == Measure{.member = sought.member}) return label(sought.member);
    if (sought == Measure{.kind = Measure::Kind::Count, .table = sought.table}) return label(kNone, sought.table);
    const std::size_t at =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return *entry.measure == sought; }) - entries_.begin();
    if (at == entries_.size()) entries_.push_back({&sought});
    return name_of_entry(at);
  }

  Json measure(const Measure& one) {
    Json json;
    if (!one.operands.empty()) {
      json["function"] =
          word_for(kComputations, {one.kind, one.kind == Measure::Kind::Earlier ? one.grain : Grain::Year});
      for (const Measure& operand : one.operands) json["of"].push_back(reference(operand));
      return json;
    }
    json["field"] = one.kind == Measure::Kind::Count ? label(kNone, one.table) : label(one.member);
    if (one.kind == Measure::Kind::Aggregate) json["function"] = word_for(kAggregations, one.aggregation);
    if (one.through != kNone) json["through"] = label(kNone, one.through);
    for (const Condition& own : one.conditions) json["where"].push_back(condition(own));
    if (one.period) json["period"] = write(*one.period);
    for (const auto& [table, date] : one.dates) json["dates"].push_back(label(date));
    return json;
  }

  Json group(const Group& one) const {
    if (one.kind == Group::Kind::Entity) return {{"field", label(kNone, one.table)}, {"shown_by", label(one.member)}};
    Json json;
    if (one.member != kNone) json["field"] = label(one.member);
    if (const std::string grain = grain_of(one); !grain.empty()) json["grain"] = grain;
    for (const semantic::Period& period : one.periods) json["periods"].push_back(write(period));
    if (one.first_month != 1) json["first_month"] = one.first_month;
    return json;
  }

  static std::string grain_of(const Group& one) {
    return word_for(kBuckets, {one.kind, one.kind == Group::Kind::Time ? one.grain : Grain::Month});
  }

  Json condition(const Condition& one) {
    using Kind = Condition::Kind;
    Json json;
    bool negated = one.negated;
    for (const Condition& part : one.parts) json["any"].push_back(condition(part));
    if (one.kind != Kind::AnyOf) json["field"] = label(one.member, one.table);
    if (one.kind == Kind::Related) json["measure"] = reference(one.measure.front());
    if (one.kind == Kind::Compare || one.kind == Kind::Related) json["op"] = word_for(kComparisons, one.op);
    if (const std::string test = word_for(kTests, one.kind); !test.empty()) json["op"] = test;
    if (one.other != kNone) json["other"] = label(one.other);
    if (one.kind == Kind::Compare && !one.measure.empty()) json["other"] = reference(one.measure.front());
    if (!one.values.empty()) json["values"] = write(one.values);
    if (one.kind == Kind::Within) {
      const auto& [first, last] = one.period;
      json["op"] = first && last ? "between" : first ? ">=" : last ? "<=" : "is_null";
      for (const Json& day : write(one.period)) json["values"].push_back(day);
      if (!first && !last) negated = !negated;
    }
    if (negated) json["not"] = true;
    return json;
  }

  void shape(Json& json) {
    for (const Analysis::Threshold& one : analysis_.thresholds) {
      json["having"].push_back({{"measure", name_of_entry(one.measure)},
                                {"op", word_for(kComparisons, one.op)},
                                {"values", write(one.values)}});
    }
    std::size_t groups = analysis_.groups.size();
    if (const auto& summary = analysis_.summary) {
      json["summary"] = {{"function", word_for(kAggregations, summary->aggregation)}, {"keep", summary->kept}};
      groups = summary->kept;
    }
    for (const Analysis::Order& one : analysis_.order) {
      const std::string by =
          one.column < groups ? group_name(analysis_.groups[one.column]) : name_of_entry(one.column - groups);
      json["order_by"].push_back({{"by", by}, {"descending", one.descending}});
    }
    if (analysis_.limit) json["limit"] = *analysis_.limit;
    if (analysis_.skip > 0) json["skip"] = analysis_.skip;
    if (analysis_.empty_groups) json["empty_groups"] = true;
    if (analysis_.limit_within > 0) json["limit_per"] = analysis_.limit_within;
  }

  std::string group_name(const Group& one) const {
    if (one.kind == Group::Kind::Periods) return "periods";
    return one.is_temporal() ? grain_of(one) : label(one.member);
  }

  const Analysis& analysis_;
  const semantic::View& view_;
  std::vector<Entry> entries_;  // those that are shown, then those that are only referred to
};

}  // namespace

Json write_analysis(const Analysis& analysis, const semantic::View& view) { return Writer(analysis, view).analysis(); }

}  // namespace glossa::analyst
