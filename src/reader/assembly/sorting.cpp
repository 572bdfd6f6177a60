// The order of the rows, where nothing is ranked.

#include <fmt/format.h>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

std::optional<Sorting>* sort_key(Sketch& sketch, int from) {
  for (Figure& figure : sketch.figures) {
    if (figure.at == kNone || (figure.from != from && sketch.noun_from(from) != figure.at)) continue;
    figure.asked = false;
    return &figure.sorting;
  }
  for (Grouping& grouping : sketch.groups) {
    const Item& named = sketch.item(from);
    const bool same = named.is("Grain") ? grouping.group.is_temporal()
                                        : named.member != kNone && grouping.group.member == named.member;
    if (grouping.at != from && !same) continue;
    sketch.use(from);
    return &grouping.sorting;
  }
  return nullptr;
}

// What a direction with no "sorted by" is about.
std::optional<Sorting>* implied_key(Sketch& sketch, std::string_view direction) {
  const bool by_time = direction == "time" || direction == "recent";
  if (direction != "name" && !by_time && !sketch.figures.empty()) {
    const auto ranked = std::ranges::find_if(
        sketch.figures, [&](const Figure& each) { return each.sorting || sketch.item(each.from).after({"by"}); });
    if (ranked != sketch.figures.end()) return &ranked->sorting;
    const bool one = sketch.figures.size() == 1 || (sketch.figures.size() == 2 && sketch.has({"Ratio", "Operator"}));
    return one ? &sketch.figures[0].sorting : nullptr;
  }
  for (Grouping& grouping : sketch.groups) {
    const MemberId member = grouping.group.member;
    const Type type = member == kNone ? Type{Type::Kind::Date} : sketch.profile.view.members[member].type;
    const bool fact = member != kNone && sketch.profile.view.members[member].kind == semantic::Member::Kind::Fact;
    if (by_time               ? type.has_date() || sketch.profile.holds_years(member)
        : direction == "name" ? type.kind == Type::Kind::Text
                              : fact || sketch.groups.size() == 1)
      return &grouping.sorting;
  }
  return nullptr;
}

// A list "from the highest price to the lowest" gets a column of prices.
void show_named_key(Sketch& sketch, int direction) {
  const MemberId key = sketch.items[direction].weak ? sketch.items[direction].measure.member : kNone;
  if (key == kNone || !sketch.figures.empty() || sketch.groups.size() != 1 ||
      sketch.profile.view.members[key].kind != semantic::Member::Kind::Fact)
    return;
  const Group& listed = sketch.groups[0].group;
  if (sketch.table_of(listed) == sketch.profile.table_of(key) && sketch.profile.identifies(listed.member))
    sketch.groups.push_back({.group = {.member = key}, .at = direction});
}

const Figure* figure_of_key(const Sketch& sketch, const std::optional<Sorting>* key) {
  const auto found = std::ranges::find(sketch.figures, key, [](const Figure& figure) { return &figure.sorting; });
  return found == sketch.figures.end() ? nullptr : &*found;
}

}  // namespace

// A rate whose name does not tell may be good or bad.
bool less_is_better(Sketch& sketch, MemberId member) {
  if (member == kNone || sketch.profile.named(member, "boon")) return false;
  // A "first time fix rate" is no length of time.
  const auto burdens = [&](const std::string& stem) {
    const English& english = English::get();
    return english.listed("burden", stem) &&
           !(sketch.profile.members[member].percent_scale > 0 && english.listed("lapse", stem));
  };
  // The best price is the highest to those who are paid it.
  if (sketch.profile.members[member].name.contains("pric")) return sketch.forks.choose(2) == 0;
  if (std::ranges::any_of(sketch.profile.members[member].name, burdens)) return true;
  return sketch.profile.members[member].percent_scale > 0 && !sketch.profile.named(member, "merit") &&
         sketch.forks.choose(2) == 1;
}

void sort(Sketch& sketch) {
  const bool ranked = sketch.limit.has_value();
  int place = 1;
  const auto apply = [&](std::optional<Sorting>* key, int word, int direction) {
    if (key == nullptr) sketch.stray(word);
    const std::string_view way = sketch.item(direction).sense;
    const Figure* figure = figure_of_key(sketch, key);
    bool descending = direction == kNone ? figure != nullptr : way == "down" || way == "recent" || way == "best";
    if (way == "best" || way == "worst")
      descending = descending != less_is_better(sketch, figure == nullptr ? kNone : figure->measure.member);
    // Another order than the ranking's would change which rows are kept.
    if (ranked && (!*key || (direction != kNone && (*key)->descending != descending))) sketch.stray(word);
    if (!ranked) *key = Sorting{place++, descending};
    if (direction != kNone) sketch.use(direction);
    sketch.use(word);
  };
  if (!ranked && sketch.has({"Sort", "Direction", "Ranked"})) {
    for (Figure& figure : sketch.figures) figure.sorting.reset();
    for (Grouping& grouping : sketch.groups) grouping.sorting.reset();
  }
  for (int at = sketch.find({"Sort"}); at != kNone; at = sketch.find({"Sort"}, at + 1)) {
    const bool before = sketch.item(at + 1).is("Direction") || sketch.item(at - 1).is("Direction");
    const int next = sketch.find({"Sort"}, at + 1);
    int direction = sketch.find({"Direction"}, before ? std::max(at - 1, 0) : at);
    if (next != kNone && direction > next) direction = kNone;
    apply(sort_key(sketch, direction == at + 1 ? at + 2 : at + 1), at, direction);
  }
  if (const int direction = sketch.find({"Direction"}); direction != kNone) {
    show_named_key(sketch, direction);
    // "From the highest to the lowest" is no order of names.
    const bool of_size = English::get().can_be(sketch.word(direction).text, "Rank");
    const std::string_view way = sketch.items[direction].sense;
    if (of_size && sketch.figures.empty() && sketch.groups.size() == 1 && way != "time" && way != "recent")
      sketch.stray(direction);
    apply(implied_key(sketch, sketch.items[direction].sense), direction, direction);
    sketch.take("Ranked");
  } else if (const int at = sketch.find({"Ranked"}); at != kNone) {
    if (sketch.figures.empty() && sketch.groups.size() == 1)
      ask_for_figure(fmt::format("{} by which measure?", sketch.quoted(at)));
    // Months "in order" are in that of the calendar.
    if (sketch.groups.size() == 1 && sketch.groups[0].group.is_temporal() && sketch.items[at].sense == "plain" &&
        !ranked)
      return apply(&sketch.groups[0].sorting, at, kNone);
    std::optional<Sorting>* key = implied_key(sketch, "down");
    apply(key, at, kNone);
    (*key)->descending = ranked ? (*key)->descending : true;
  }
}

}  // namespace glossa::reader
