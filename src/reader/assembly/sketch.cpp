#include "reader/assembly/sketch.h"

#include <fmt/format.h>

#include <algorithm>

namespace glossa::reader {

bool Clause::is_existence() const {
  return condition.op == sql::Op::GreaterEqual && as_number(condition.values[0]) == 1.0 &&
         condition.measure[0].kind == Measure::Kind::Count;
}

const Item& Sketch::item(int at) const {
  static const Item kNothing;
  return at >= 0 && at < size() ? items[at] : kNothing;
}

int Sketch::find(Names categories, int from) const {
  for (int at = from; at < size(); ++at) {
    if (!items[at].used && items[at].is_any(categories)) return at;
  }
  return kNone;
}

std::vector<int> Sketch::find_all(std::string_view category) const {
  std::vector<int> found;
  for (int at = find({category}); at != kNone; at = find({category}, at + 1)) found.push_back(at);
  return found;
}

bool Sketch::has(Names categories) const {
  return std::ranges::any_of(items, [&](const Item& each) { return each.is_any(categories); });
}

bool Sketch::mentions(const Stems& stems) const {
  return std::ranges::any_of(context.tokens, [&](const Token& word) { return stems.contains(word.stem); });
}

bool Sketch::any_item(std::initializer_list<bool (*)(const Sketch&, int)> tests) const {
  for (int at = 0; at < size(); ++at) {
    if (std::ranges::any_of(tests, [&](const auto test) { return test(*this, at); })) return true;
  }
  return false;
}

const Item* Sketch::take(std::string_view category) {
  const int at = find({category});
  if (at == kNone) return nullptr;
  use(at);
  return &items[at];
}

int Sketch::noun_from(int from) const {
  int last_condition = kNone;
  for (int at = from; at < size(); ++at) {
    const Item& here = items[at];
    const bool listed =
        last_condition == at - 1 && here.is("Cond") && here.links == std::vector<std::string_view>{"link"};
    const bool participle = last_condition == at - 1 && here.links == std::vector<std::string_view>{"relates", "done"};
    if (at > from && !here.adjoins() && !listed && !participle) break;
    const Item& next = item(at + 1);
    const bool compound = !here.plural && next.links.empty() && (next.is_noun() || next.is_any({"Measure", "Fact"}));
    if (here.is_any({"Measure", "Fact", "Dim", "DateField"}) || (here.is_noun() && !compound)) return at;
    if (here.is("Cond") || (here.is("Verb") && here.plural)) {
      if (here.plural && (here.table != kNone || here.is("Verb"))) return at;
      last_condition = at;
    } else if (!here.is_any({"Entity", "Period", "Verb", "Echo", "Current", "Distinct", "AllTime", "Days"})) {
      break;
    }
  }
  return last_condition;
}

int Sketch::described_by(int at) const {
  const int noun = item(at + 1).links.empty() ? noun_from(at + 1) : kNone;
  return noun != kNone && (!items[noun].is("Cond") || items[noun].table != kNone) ? noun : kNone;
}

TableId Sketch::table_at(int at) const {
  const Item& here = item(at);
  if (here.table != kNone) return here.table;
  if (here.is("Cond")) return table_of(here.condition);
  if (here.is("Measure") && here.measure.kind == Measure::Kind::Count) return here.measure.table;
  return here.member == kNone ? kNone : profile.table_of(here.member);
}

Figure* Sketch::figure_at(int at) { return const_cast<Figure*>(std::as_const(*this).figure_at(at)); }

const Figure* Sketch::figure_at(int at) const {
  const auto found = std::ranges::find(figures, at, &Figure::at);
  return at == kNone || found == figures.end() ? nullptr : &*found;
}

Grouping* Sketch::subject() {
  const auto found = std::ranges::find(groups, true, &Grouping::subject);
  return found == groups.end() ? nullptr : &*found;
}

TableId Sketch::bridge(TableId a, TableId b) const {
  if (const TableId nearest = profile.bridge({a, b}); nearest != kNone) return nearest;
  std::set<TableId> spoken;
  for (int at = 0; at < size(); ++at) {
    const TableId table = items[at].weak ? kNone : table_at(at);
    if (table != kNone && profile.reaches(table, a) && profile.reaches(table, b)) spoken.insert(table);
  }
  if (!spoken.empty()) return spoken.size() == 1 ? *spoken.begin() : kNone;
  // Rivers have countries by the table that is there to say so, not by the cities that happen to have both.
  std::vector<TableId> links;
  for (TableId table = 0; table < std::ssize(profile.tables); ++table) {
    if (!profile.tables[table].lasting && profile.reaches(table, a) && profile.reaches(table, b))
      links.push_back(table);
  }
  return links.size() == 1 ? links[0] : kNone;
}

std::vector<TableId> Sketch::bases() const {
  std::vector<TableId> tables;
  for (const Figure& figure : figures) {
    for (const Measure* leaf : semantic::leaves(figure.measure))
      tables.append_range(semantic::anchors(profile.view, *leaf));
  }
  if (!figures.empty()) return tables;
  for (const Grouping& grouping : groups) {
    const TableId table = table_of(grouping.group);
    if (table != kNone && (tables.empty() || profile.reaches(table, tables[0]))) tables = {table};
  }
  return tables;
}

bool Sketch::bases_reach(TableId table) const {
  return table == kNone || std::ranges::all_of(bases(), [&](TableId base) { return profile.reaches(base, table); });
}

TableId Sketch::table_of(const Condition& condition) const {
  if (condition.parts.empty()) return condition.member == kNone ? condition.table : profile.table_of(condition.member);
  TableId finest = kNone;
  for (const Condition& part : condition.parts) {
    const TableId table = table_of(part);
    if (finest == kNone || (table != kNone && profile.reaches(table, finest))) finest = table;
  }
  return finest;
}

TableId Sketch::table_of(const Group& group) const {
  return group.member == kNone ? kNone : profile.table_of(group.member);
}

Group Sketch::group_of(TableId table) const {
  const TableProfile& known = profile.tables[table];
  if (known.shown_by() == kNone) {
    refuse(fmt::format("The view has no name or key to show {} by.",
                       semantic::spoken(profile.view.tables[table].wording())));
  }
  if (known.label == kNone) return {.member = known.key};
  return {.kind = Group::Kind::Entity, .member = known.label, .table = table};
}

Group Sketch::group_of_member(MemberId member) const {
  const TableId table = profile.table_of(member);
  return profile.tables[table].label == member ? group_of(table) : Group{.member = member};
}

void Sketch::stray(int at) const {
  if (at == kNone) refuse("I can't tell what to compute from that.");
  throw Misfit{Misfit::Kind::Stray, fmt::format("I can't tell how {} fits into the question.", quoted(at))};
}

void refuse(std::string reason) { throw Misfit{Misfit::Kind::Refused, std::move(reason)}; }
void ask(std::string question) { throw Misfit{Misfit::Kind::Incomplete, std::move(question)}; }
void ask_for_figure(std::string question) { throw Misfit{Misfit::Kind::Incomplete, std::move(question), true}; }

void make_condition(Item& item, Condition condition) {
  item.category = "Cond";
  item.member = condition.member;
  item.table = kNone;
  item.plural = item.verb = false;
  item.sense = {};
  item.condition = std::move(condition);
}

std::vector<MemberId> facts_about(const Profile& profile, TableId table, std::string_view list) {
  std::vector<MemberId> facts;
  for (const MemberId id : profile.tables[table].members) {
    if (profile.view.members[id].kind == semantic::Member::Kind::Fact && profile.named(id, list)) facts.push_back(id);
  }
  return facts;
}

Measure count_of(TableId table) { return {.kind = Measure::Kind::Count, .table = table}; }

Measure combined(Measure::Kind kind, std::vector<Measure> operands) {
  return {.kind = kind, .operands = std::move(operands)};
}

std::vector<MemberId> metrics_of(const Profile& profile, TableId table, const std::function<bool(MemberId)>& test) {
  std::vector<MemberId> found;
  for (const MemberId id : profile.tables[table].members) {
    if (profile.view.members[id].kind == semantic::Member::Kind::Metric && test(id)) found.push_back(id);
  }
  return found;
}

bool is_timed(const Sketch& sketch) {
  return std::ranges::any_of(
      sketch.groups, [](const Grouping& each) { return each.group.is_temporal() && each.group.member == kNone; });
}

bool is_snapshot(const Sketch& sketch) {
  return std::ranges::any_of(
      sketch.figures, [&](const Figure& each) { return semantic::is_snapshot(sketch.profile.view, each.measure); });
}

Grouping* time_group(Sketch& sketch) {
  const auto found =
      std::ranges::find(sketch.groups, Group::Kind::Time, [](const Grouping& each) { return each.group.kind; });
  return found == sketch.groups.end() ? nullptr : &*found;
}

}  // namespace glossa::reader
