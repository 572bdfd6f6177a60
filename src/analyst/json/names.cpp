#include "analyst/json/names.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analyst/view_text.h"
#include "base/text.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using semantic::kNone;
using semantic::Member;
using semantic::MemberId;
using semantic::TableId;
using semantic::View;

constexpr std::size_t kSuggestions = 6;
constexpr std::size_t kListedValues = 20;

std::vector<MemberId> members_where(const View& view, const std::function<bool(MemberId)>& test) {
  std::vector<MemberId> found;
  for (MemberId id = 0; id < std::ssize(view.members); ++id) {
    if (is_offered(view.members[id]) && test(id)) found.push_back(id);
  }
  return found;
}

std::vector<std::string> labels(const View& view, const std::vector<MemberId>& members) {
  std::vector<std::string> all;
  all.reserve(members.size());
  for (const MemberId id : members) all.push_back(member_label(view, id));
  return all;
}

TableId find_table(const View& view, std::string_view name) {
  if (name.ends_with(".*")) name.remove_suffix(2);
  TableId found = kNone;
  for (TableId id = 0; id < std::ssize(view.tables); ++id) {
    if (table_label(view, id) == name) return id;
    if (equals_ignoring_case(view.tables[id].name, name)) found = id;
  }
  return found;
}

// By the closest rule that any member meets.
std::vector<MemberId> members_named(const View& view, std::string_view name) {
  const std::function<bool(MemberId)> rules[] = {
      [&](MemberId id) { return member_label(view, id) == name; },
      [&](MemberId id) { return equals_ignoring_case(member_label(view, id), name); },
      [&](MemberId id) { return equals_ignoring_case(view.members[id].name, name); },
      [&](MemberId id) {
        const auto same = [&](const std::string& said) { return semantic::spoken(said) == semantic::spoken(name); };
        return (same(view.members[id].name) || std::ranges::any_of(view.members[id].synonyms, same)) &&
               find_table(view, name) == kNone;
      }};
  for (const auto& rule : rules) {
    if (std::vector<MemberId> found = members_where(view, rule); !found.empty()) return found;
  }
  return {};
}

Error unknown(const View& view, std::string_view name) {
  const std::string_view last = name.substr(name.rfind('.') + 1);
  std::vector<std::string> near = labels(view, members_named(view, last));
  if (near.empty()) near = labels(view, members_about(view, name, kSuggestions));
  std::vector<std::string> tables;
  tables.reserve(view.tables.size());
  for (TableId id = 0; id < std::ssize(view.tables); ++id) tables.push_back(table_label(view, id));
  if (const auto table = nearest(name, tables)) near.insert(near.begin(), *table);
  return Error(ErrorKind::Invalid, fmt::format("the view has nothing named {:?}", name))
      .hint(near.empty() ? "use a name from the view's description; expressions are not taken"
                         : "the nearest names are " + enumerate(near));
}

Error no_such_value(const ViewSource& source, MemberId member, const std::string& text) {
  std::vector<FoundValue> found = find_values(source, member, text, kListedValues);
  std::string lead = "the nearest values are";
  if (found.empty()) {
    found = find_values(source, member, "", kListedValues + 1);
    lead = found.size() > kListedValues ? "nothing is close; its first values are" : "its values are";
  }
  std::vector<std::string> near;
  near.reserve(found.size());
  for (FoundValue& one : found) near.push_back(std::move(one.value));
  return invalid(fmt::format("no row has {:?} in {}", text, member_label(source.view(), member)))
      .hint(near.empty() ? "it has no values" : fmt::format("{} {:n}", lead, near));
}

}  // namespace

Field find_field(const View& view, std::string_view name, Member::Kind preferred) {
  std::vector<MemberId> found = members_named(view, name);
  const auto keep = [&](const std::function<bool(Member::Kind)>& test) {
    const auto fails = [&](MemberId id) { return !test(view.members[id].kind); };
    if (!std::ranges::all_of(found, fails)) std::erase_if(found, fails);
  };
  keep([&](Member::Kind kind) { return (kind == Member::Kind::Metric) == (preferred == Member::Kind::Metric); });
  keep([&](Member::Kind kind) { return (kind == Member::Kind::Filter) == (preferred == Member::Kind::Filter); });
  if (found.size() == 1) return {found[0]};
  if (found.size() > 1) {
    throw invalid(fmt::format("{:?} names several members", name))
        .hint("write " + enumerate(labels(view, found), "or"));
  }
  if (const TableId table = find_table(view, name); table != kNone) return {.table = table};
  throw unknown(view, name);
}

std::string field_label(const View& view, Field field) {
  if (field.member != kNone) return member_label(view, field.member);
  const std::string name = table_label(view, field.table);
  return members_named(view, name).empty() ? name : name + ".*";
}

std::vector<Value> spellings(const ViewSource& source, MemberId member, const std::vector<Value>& texts) {
  std::vector<sql::ExprPtr> operands = {sql::slot(member)};
  for (const Value& text : texts) operands.push_back(sql::literal(to_text(text)));
  const std::vector<std::string> present =
      source.values(member, sql::operation(sql::Op::In, std::move(operands)), std::ssize(texts));
  std::multimap<std::string, std::string> by_folding;
  std::vector<Value> spelt;
  for (const Value& value : texts) {
    const std::string text = to_text(value);
    if (std::ranges::contains(present, text)) {
      spelt.emplace_back(text);
      continue;
    }
    if (by_folding.empty()) {
      for (FoundValue& known : find_values(source, member, "", kMaxIndexedValues + 1))
        by_folding.emplace(fold(trim(known.value)), known.value);
    }
    const std::size_t before = spelt.size();
    if (std::ssize(by_folding) <= kMaxIndexedValues) {
      for (auto [alike, end] = by_folding.equal_range(fold(trim(text))); alike != end; ++alike)
        spelt.emplace_back(alike->second);
    }
    if (spelt.size() > before) continue;
    // The view vouches for its sample values, so it is true that no row has one.
    if (!std::ranges::contains(source.view().members[member].sample_values, text))
      throw no_such_value(source, member, text);
    spelt.emplace_back(text);
  }
  return spelt;
}

std::optional<semantic::Period> days_of(std::string_view text) {
  for (const auto& [rest, grain] : {std::pair{"", Grain::Day}, {"-01", Grain::Month}, {"-01-01", Grain::Year}}) {
    if (const auto first = Date::parse(std::string(text) + rest)) {
      return semantic::Period{first, first->plus(1, grain).plus(-1, Grain::Day)};
    }
  }
  return std::nullopt;
}

}  // namespace glossa::analyst
