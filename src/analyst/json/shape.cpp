#include "analyst/json/shape.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analyst/json/comparison.h"
#include "analyst/view_text.h"
#include "base/text.h"

namespace glossa::analyst {
namespace {

using semantic::Aggregation;
using semantic::Analysis;
using semantic::Group;
using semantic::kNone;
using semantic::Measure;

struct ShapeReader {
  const Entry& root;
  const std::vector<const Entry*>& shown;
  const reader::Profile& profile;
  Analysis& result;
  const semantic::View& view = profile.view;

  // What a result column can be called, the surest first.
  using Callings = std::array<std::vector<std::string>, 2>;

  std::vector<std::string> names_of(Field one) const {
    if (one.member != kNone) return {member_label(view, one.member), view.members[one.member].name};
    return one.table == kNone ? std::vector<std::string>{}
                              : std::vector{field_label(view, one), table_label(view, one.table)};
  }

  // Of the first `groups` groups, then of the measures.
  std::vector<Callings> columns(std::size_t groups) const {
    std::vector<Callings> all;
    const std::vector<Entry> entries = root.entries("group_by");
    for (std::size_t at = 0; at < std::min(groups, entries.size()); ++at) {
      const Group& one = result.groups[at];
      Callings& names = all.emplace_back();
      names[1] = names_of({one.member});
      names[1].append_range(names_of({.table = one.table}));
      names[1].push_back(entries[at].text("field"));
      names[0] =
          one.is_temporal() ? std::vector{entries[at].has("grain") ? entries[at].text("grain") : "periods"} : names[1];
    }
    for (std::size_t at = 0; at < shown.size(); ++at) {
      const Measure& one = result.measures[at];
      Callings& names =
          all.emplace_back(Callings{std::vector{shown[at]->text("name")}, names_of({one.member, one.table})});
      names[1].push_back(shown[at]->text(one.operands.empty() ? "field" : "function"));
    }
    return all;
  }

  std::size_t column(const Entry& entry, const char* key, std::size_t groups) const {
    const std::string name = entry.text(key);
    const std::vector<Callings> all = columns(groups);
    for (std::size_t rank = 0; rank < 2 && !name.empty(); ++rank) {
      const auto called = [&](const Callings& names) {
        return std::ranges::any_of(names[rank],
                                   [&](const std::string& one) { return equals_ignoring_case(one, name); });
      };
      const auto found = std::ranges::find_if(all, called);
      if (found == all.end()) continue;
      if (rank > 0 && std::ranges::count_if(all, called) > 1)
        entry.fail(name + " could be several columns", "give the measure a name");
      return found - all.begin();
    }
    std::vector<std::string> known;
    known.reserve(all.size());
    for (const Callings& names : all) known.push_back(names[names[0][0].empty() ? 1 : 0][0]);
    entry.fail(fmt::format("{} must be a shown column, and {:?} is not", key, name),
               fmt::format("add it to the result, or use one of {:n}", known));
  }

  void read() {
    for (const Entry& entry : root.entries("having")) {
      Analysis::Threshold& test = result.thresholds.emplace_back(read_threshold(entry));
      test.measure = column(entry, "measure", 0);
      const bool only_zero = passes_zero(test) &&
                             as_number(test.values.back()) <= (test.op == sql::Op::Less ? 1.0 : 0.0) &&
                             test.op < sql::Op::Greater;
      if (only_zero && !root.has("empty_groups") && result.measures.size() == 1 &&
          counts(profile, result.measures[0])) {
        entry.fail("groups with no rows are left out of the result", R"(add "empty_groups": true)");
      }
    }
    for (const Entry& entry : root.entries("summary")) {
      const auto aggregation = meaning_of(kAggregations, entry.text("function"));
      if (!aggregation) entry.fail("it needs a function");
      result.summary = {*aggregation, static_cast<std::size_t>(entry.integer("keep"))};
    }
    const std::size_t groups = result.summary ? result.summary->kept : result.groups.size();
    for (const Entry& entry : root.entries("order_by"))
      result.order.push_back({column(entry, "by", groups), entry.has("descending")});
    if (root.has("limit")) result.limit = root.integer("limit");
    if (!result.limit) root.forbid({"limit_per", "skip"}, "without limit");
    result.skip = root.integer("skip");
    result.empty_groups = root.has("empty_groups");
    result.limit_within = root.integer("limit_per");
  }
};

}  // namespace

void read_shape(const Entry& root, const std::vector<const Entry*>& shown, const reader::Profile& profile,
                Analysis& analysis) {
  ShapeReader{root, shown, profile, analysis}.read();
}

bool counts(const reader::Profile& profile, const Measure& one) {
  if (one.kind == Measure::Kind::Metric) return profile.members[one.member].counts != kNone;
  return one.kind == Measure::Kind::Count ||
         (one.kind == Measure::Kind::Aggregate && one.aggregation >= Aggregation::Count);
}

}  // namespace glossa::analyst
