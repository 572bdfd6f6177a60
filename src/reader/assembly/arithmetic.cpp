// Figures made of figures: ratios, averages over groups and shares.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

using Kind = Measure::Kind;

void narrow(Measure& measure, const Condition& condition) {
  for (Measure* leaf : semantic::leaves(measure)) leaf->conditions.push_back(condition);
}

// Moves the conditions whose place passes `test` from the whole question to `measure`. False if there are none.
bool move_conditions(Sketch& sketch, Measure& measure, const std::function<bool(int)>& test) {
  const auto take = [&](const auto& each) {
    if (each.at == kNone || !test(each.at)) return false;
    narrow(measure, each.condition);
    return true;
  };
  return std::erase_if(sketch.restrictions, take) + std::erase_if(sketch.clauses, take) > 0;
}

int phrase_start(const Sketch& sketch, const Figure& figure) {
  int from = figure.from;
  while (from > 0 && sketch.items[from].adjoins() && sketch.items[from - 1].is_any({"Cond", "Period"})) --from;
  return from;
}

// In "the ratio of web orders to orders by phone in May" the phone answers to the web, and May is about both.
void divide_between_operands(Sketch& sketch, const std::vector<int>& starts) {
  Measure& first = sketch.figures[0].measure;
  Measure& second = sketch.figures[1].measure;
  const int noun = sketch.figures[1].at;
  const bool alike = first == second;
  move_conditions(sketch, first, [&](int at) { return starts[0] <= at && at < starts[1]; });
  const bool own = move_conditions(sketch, second, [&](int at) { return starts[1] <= at && at <= noun; });
  const std::vector<Condition> tested = semantic::leaves(first)[0]->conditions;
  const auto answers = [&](int at) {
    return at > noun && std::ranges::contains(tested, sketch.items[at].member, &Condition::member);
  };
  const bool answered = move_conditions(sketch, second, answers);
  const auto later = [&](const auto& each) { return each.at > noun; };
  if (own || answered ||
      (std::ranges::none_of(sketch.restrictions, later) && std::ranges::none_of(sketch.clauses, later)))
    return;
  const bool whole =
      sketch.context.tokens[sketch.items[starts[1]].begin - 1].text == "all" || sketch.items[starts[1]].is("Agg");
  if (alike && !whole && sketch.forks.choose(2) == 1)
    move_conditions(sketch, second, [&](int at) { return at > noun; });
}

// In "orders and cancelled orders" each figure has its own conditions; in "web orders and revenue in May" neither has.
void divide_conditions(Sketch& sketch) {
  std::vector<int> starts;
  starts.reserve(sketch.figures.size());
  for (const Figure& figure : sketch.figures) starts.push_back(phrase_start(sketch, figure));
  const auto any_between = [&](int from, int to) {
    return std::ranges::any_of(sketch.restrictions,
                               [&](const Restriction& each) { return from <= each.at && each.at <= to; });
  };
  bool inner = false;
  bool trailing = false;
  for (std::size_t at = 1; at < starts.size(); ++at) {
    const Figure& figure = sketch.figures[at];
    const Figure& before = sketch.figures[at - 1];
    if (before.at == kNone || before.at == figure.at || sketch.items[starts[at]].after({"their"})) continue;
    inner = inner || any_between(starts[at], figure.at);
    trailing = trailing || (figure.asked && before.asked && sketch.subject() == nullptr &&
                            any_between(before.at + 1, starts[at] - 1));
  }
  const bool operands = sketch.has({"Ratio", "Operator", "Share"});
  if (operands && any_between(starts[0], sketch.figures[0].at)) inner = true;
  if (!inner && !trailing) return;
  if (operands && starts.size() == 2) return divide_between_operands(sketch, starts);
  if (trailing && !operands && !any_between(sketch.figures.back().at + 1, sketch.size()) && sketch.forks.choose(2) == 0)
    return;
  for (std::size_t at = 0; at < starts.size(); ++at) {
    const int end = !trailing ? sketch.figures[at].at : at + 1 < starts.size() ? starts[at + 1] - 1 : sketch.size();
    move_conditions(sketch, sketch.figures[at].measure, [&](int place) { return starts[at] <= place && place <= end; });
  }
}

// "Revenue by region, sorted by revenue" names one figure twice.
void merge_repeats(Sketch& sketch) {
  for (auto later = sketch.figures.begin(); later != sketch.figures.end();) {
    const auto first = std::ranges::find(sketch.figures.begin(), later, later->measure, &Figure::measure);
    const bool repeats = first != later && later->at != kNone && first->over == later->over &&
                         !sketch.item(later->from - 1).is_any({"Operator", "Share"}) &&
                         (sketch.items[later->from].after({"by", "with"}) || sketch.item(later->from - 1).is("Sort")) &&
                         !(sketch.item(later->at - 1).is("Cond") && sketch.items[later->at].links.empty());
    if (!repeats) {
      ++later;
      continue;
    }
    first->tests.append_range(later->tests);
    if (later->sorting) first->sorting = later->sorting;
    later = sketch.figures.erase(later);
  }
}

// Two figures that are both asked for are joined by a word: "revenue from active customers" names one, not two.
void require_conjunctions(const Sketch& sketch) {
  const Figure* before = nullptr;
  for (const Figure& figure : sketch.figures) {
    if (!figure.asked || figure.at == kNone) continue;
    if (before != nullptr && before->at != figure.at && before->measure != figure.measure) {
      const auto between = std::span(sketch.items).subspan(before->at + 1, figure.at - before->at);
      const Item& start = sketch.items[phrase_start(sketch, figure)];
      const bool joined =
          std::ranges::any_of(between,
                              [](const Item& item) { return item.after({"link", "versus", "their", "stop"}); }) ||
          (start.after({"with", "source"}) && sketch.says({"compare"}));
      if (!joined || (start.after({"place", "of"}) && !start.after({"link"}))) sketch.stray(figure.at);
    }
    before = &figure;
  }
}

bool are_alike(const Sketch& sketch, const Measure& a, const Measure& b) {
  const auto differs = [&](const Measure& money, const Measure& count) {
    if (money.member == kNone || sketch.profile.counted_by(count) == kNone) return false;
    return sketch.profile.members[money.member].money || sketch.profile.members[money.member].percent_scale > 0;
  };
  return !differs(a, b) && !differs(b, a);
}

void merge(Sketch& sketch, std::size_t first, Kind kind) {
  Figure& a = sketch.figures[first];
  const Figure b = sketch.figures[first + 1];
  if (kind != Kind::Ratio && !are_alike(sketch, a.measure, b.measure))
    refuse("I don't add or subtract an amount and a count.");
  a.beside = {a.measure, b.measure};
  a.measure = combined(kind, {a.measure, b.measure});
  a.tests.append_range(b.tests);
  if (b.sorting) a.sorting = b.sorting;
  a.at = b.at;
  sketch.figures.erase(sketch.figures.begin() + static_cast<std::ptrdiff_t>(first) + 1);
}

// "The average tip per cover" divides all tips, not their average.
void make_dividend(const Sketch& sketch, Figure& figure) {
  figure.over.reset();
  Measure& measure = figure.measure;
  if (measure.member == kNone || !measure.operands.empty()) return;
  const bool metric = measure.kind == Kind::Metric;
  const Aggregation how = metric ? sketch.profile.members[measure.member].aggregation : measure.aggregation;
  const MemberId fact = metric ? sketch.profile.members[measure.member].fact : measure.member;
  if (how == Aggregation::Sum || how == Aggregation::Count || how == Aggregation::CountDistinct) return;
  if (how != Aggregation::Average || fact == kNone) sketch.stray(figure.from);
  std::vector<Condition> conditions = std::move(measure.conditions);
  measure = aggregate(sketch, Aggregation::Sum, fact);
  measure.conditions = std::move(conditions);
}

// "Web than mobile", "the ratio of won to lost": one figure for each of two values.
bool split_figure(Sketch& sketch) {
  if (sketch.figures.size() != 1) return false;
  const auto pair = std::ranges::find_if(sketch.restrictions, [](const Restriction& each) {
    return each.condition.kind == Condition::Kind::OneOf && !each.condition.negated &&
           each.condition.values.size() == 2;
  });
  if (pair == sketch.restrictions.end() || sketch.item(pair->at).sense == "or") return false;
  sketch.figures.push_back(sketch.figures[0]);
  for (const std::size_t at : {0, 1}) {
    narrow(sketch.figures[at].measure,
           {.kind = Condition::Kind::OneOf, .member = pair->condition.member, .values = {pair->condition.values[at]}});
  }
  sketch.restrictions.erase(pair);
  return true;
}

bool is_own_row(const Sketch& sketch, const Grouping& unit) {
  return sketch.item(unit.at).is_noun() &&
         std::ranges::all_of(sketch.bases(), [&](TableId base) { return base == sketch.table_of(unit.group); });
}

// Whether a group is what an average is taken over, not what it is shown for.
bool is_unit(Sketch& sketch, const Grouping& grouping, const Figure* told) {
  const Item& item = sketch.item(grouping.at);
  const bool described = item.links.empty() && sketch.item(grouping.at - 1).is_any({"Cond", "Verb", "Echo"});
  const Item& start = described ? sketch.item(grouping.at - 1) : item;
  if (told != nullptr) return start.after({"per", "a"}) || (item.sense == "every" && grouping.at > told->from);
  if (!start.after({"per"}) || !item.is_noun() || sketch.figures.empty()) return false;
  if (!sketch.profile.tables[item.table].lasting ||
      (is_own_row(sketch, grouping) && std::ranges::contains(sketch.context.tokens, "average", &Token::text)))
    return true;
  // "Spend per guest" is a row for each guest if there are few enough to read.
  const bool many = sketch.context.lexicon.value_counts[grouping.group.member] > kReadableRows ||
                    sketch.profile.tables[item.table].label == kNone;
  return many && !sketch.has({"Rank", "Comparison", "Sort", "Direction"}) && sketch.forks.choose(2) == 1;
}

// The average revenue per order is the average of the orders' own amounts.
bool aggregate_rows(Sketch& sketch, const Grouping& unit, Aggregation aggregation) {
  const auto sums_fact = [&](const Figure& each) {
    if (each.measure.kind != Kind::Metric || !each.measure.conditions.empty()) return false;
    const MemberProfile& known = sketch.profile.members[each.measure.member];
    return known.fact != kNone && known.aggregation == Aggregation::Sum;
  };
  if (!is_own_row(sketch, unit) || is_snapshot(sketch) || !std::ranges::all_of(sketch.figures, sums_fact)) return false;
  for (Figure& each : sketch.figures)
    each.measure = sketch.profile.aggregate(aggregation, sketch.profile.members[each.measure.member].fact);
  return true;
}

// "The average treatment cost", where a metric of that name adds up a fact called cost, is the average of that fact.
bool average_named_fact(Sketch& sketch) {
  for (Figure& figure : sketch.figures) {
    if (!figure.over) continue;
    const MemberProfile* known =
        figure.measure.kind == Kind::Metric ? &sketch.profile.members[figure.measure.member] : nullptr;
    if (known == nullptr || known->fact == kNone || known->aggregation != Aggregation::Sum || figure.at == kNone ||
        sketch.word(figure.at).plural || sketch.has({"Grain"}) ||
        !sketch.profile.members[known->fact].name.contains(sketch.word(figure.at).stem))
      return false;
    const TableId table = sketch.profile.table_of(known->fact);
    if (!sketch.mentions(sketch.profile.tables[table].nouns) || !figure.measure.conditions.empty()) return false;
    figure.measure = aggregate(sketch, *std::exchange(figure.over, std::nullopt), known->fact);
  }
  return true;
}

// "Claims per load" counts the loads that have no claim too. Whether customers who never ordered count is left open.
bool divide_by_count(Sketch& sketch, const Grouping& unit) {
  const TableId table = sketch.table_of(unit.group);
  if (!sketch.item(unit.at).is_noun() || is_snapshot(sketch) || !sketch.clauses.empty()) return false;
  const auto reached = [&](TableId other) { return other == kNone || sketch.profile.reaches(table, other); };
  const bool fits =
      std::ranges::all_of(sketch.restrictions,
                          [&](const Restriction& each) { return reached(sketch.table_of(each.condition)); }) &&
      std::ranges::all_of(sketch.groups, [&](const Grouping& each) { return reached(sketch.table_of(each.group)); });
  const bool dated = !sketch.periods.empty() || is_timed(sketch);
  // "Among customers with at least one order".
  const auto has_rows = [&](const Item& item) {
    return item.is("Entity") && item.after({"have", "verb"}) && &item > &sketch.items[unit.at] &&
           sketch.bases() == std::vector{item.table};
  };
  if (std::ranges::any_of(sketch.items, has_rows)) return false;
  if (!fits || (sketch.profile.tables[table].lasting && (dated || sketch.forks.choose(2) == 1))) return false;
  for (Figure& each : sketch.figures) each.measure = combined(Kind::Ratio, {each.measure, count_of(table)});
  return true;
}

// The words that say which part a share is of the whole: those before "as a share", or from the verb on.
std::function<bool(int)> part_of_whole(Sketch& sketch, int share, const Figure& figure) {
  const auto any = [&](const std::function<bool(int)>& test) {
    const auto passes = [&](const auto& each) { return each.at != kNone && test(each.at); };
    return std::ranges::count_if(sketch.restrictions, passes) + std::ranges::count_if(sketch.clauses, passes);
  };
  const auto before = [=](int at) { return at < share; };
  const Item& word = sketch.items[share];
  if (any(before) > 0 &&
      (word.after({"source"}) ||
       (word.adjoins() && (sketch.groups.empty() || time_group(sketch) != nullptr || sketch.forks.choose(2) == 0))))
    return before;
  for (int verb = std::max(share, figure.at) + 1; verb < sketch.size(); ++verb) {
    const Item& item = sketch.items[verb];
    if (!item.after({"verb", "have", "done", "lasted"}) && !item.verb && !item.is("Not")) continue;
    if (item.after({"each"}) || (item.sense == "except" && item.after({"link"}))) continue;
    const auto predicate = [=](int at) { return at >= verb; };
    if (any(predicate) > 1 && sketch.forks.choose(2) == 1) {
      // "What share of orders were cancelled in Europe": Europe may belong to the whole.
      int first = sketch.size();
      any([&](int at) { return at >= verb && (first = std::min(first, at)) >= 0; });
      return [=](int at) { return at == first; };
    }
    if (any(predicate) > 0) return predicate;
  }
  const auto none = [](int) { return false; };
  const auto all = [](int) { return true; };
  if (sketch.groups.empty()) {
    const auto later = [noun = figure.at](int at) { return at > noun; };
    if (any(all) == 1) return all;
    return any(later) == 1 ? std::function<bool(int)>(later) : none;
  }
  const int grouped = sketch.groups[0].at;
  const auto own = [share, grouped, &figure, &sketch](int at) {
    return at > share && (at < grouped || grouped < share) &&
           (at <= figure.at || !(sketch.item(at).after({"place", "link"}) || sketch.item(at - 1).sense == "except"));
  };
  const bool each_is_subject = sketch.item(grouped).after({"verb", "done"});
  if (any(own) != 1 || each_is_subject) return none;
  const bool prefix = any([&](int at) { return own(at) && at <= figure.at; }) == 1;
  // "The share of lost bids by reason" may be each reason's share of them.
  const bool open = figure.measure.kind != Kind::Count ||
                    (sketch.item(grouped).after({"by"}) && sketch.table_at(grouped) == sketch.table_at(figure.at) &&
                     !sketch.groups[0].group.is_temporal());
  return prefix && open && sketch.forks.choose(2) == 1 ? std::function<bool(int)>(none) : own;
}

}  // namespace

// "The ratio of female to male patients" names no figure, and means their numbers.
void count_both_kinds(Sketch& sketch) {
  const int ratio = sketch.find({"Ratio"});
  const int first = ratio + 1;
  const int second = ratio + 2;
  const auto is_count = [&](const Figure& each) { return each.measure.kind == Kind::Count && each.at <= second + 1; };
  if (ratio == kNone || !sketch.item(first).is("Cond") || !sketch.item(second).is("Cond") ||
      sketch.context.tokens[sketch.items[first].end].text != "to" ||
      sketch.items[first].member != sketch.items[second].member || sketch.figures.size() > 1 ||
      !std::ranges::all_of(sketch.figures, is_count))
    return;
  const Item& noun = sketch.item(second + 1);
  const bool named = noun.is_noun() && noun.links.empty();
  const TableId table = named ? noun.table : sketch.table_at(first);
  if (!sketch.profile.reaches(table, sketch.table_at(first)) || (!named && !sketch.items[second].plural)) return;
  if (named) sketch.use(second + 1);
  sketch.figures.clear();
  for (const int at : {first, second}) {
    narrow(sketch.figures.emplace_back(count_of(table), at, at).measure, sketch.items[at].condition);
    sketch.use(at);
  }
}

void combine_figures(Sketch& sketch) {
  std::ranges::stable_sort(sketch.figures, {}, &Figure::at);
  merge_repeats(sketch);
  if (sketch.figures.size() > 1) divide_conditions(sketch);
  for (std::size_t at = 0; at + 1 < sketch.figures.size(); ++at) {
    const Figure& next = sketch.figures[at + 1];
    if (next.at == kNone) continue;
    const int start = phrase_start(sketch, next);
    const int sign = sketch.find({"Operator", "Share"}, std::max(sketch.figures[at].at, 0));
    const bool between =
        sign != kNone && sign < start && (sketch.items[sign].is("Operator") || sketch.items[sign].after({"source"}));
    if (!between && !sketch.items[start].after({"per"})) continue;
    const std::string_view sense = between ? sketch.items[sign].sense : "";
    if (between) sketch.use(sign);
    // "Orders + average value" are two figures.
    const auto adds_up = [&](const Figure& each) {
      return semantic::is_additive(sketch.profile.view, each.measure) ||
             semantic::is_snapshot(sketch.profile.view, each.measure);
    };
    if (sense == "sum" && !(adds_up(sketch.figures[at]) && adds_up(next) &&
                            are_alike(sketch, sketch.figures[at].measure, next.measure))) {
      sketch.items[start].links.emplace_back("link");
      continue;
    }
    if (!between) make_dividend(sketch, sketch.figures[at]);
    merge(sketch, at--, sense == "sum" ? Kind::Sum : sense == "difference" ? Kind::Difference : Kind::Ratio);
  }
  if (const int ratio = sketch.find({"Ratio"}); ratio != kNone) {
    if (sketch.figures.size() != 2 && !split_figure(sketch)) sketch.stray(ratio);
    sketch.use(ratio);
    merge(sketch, 0, Kind::Ratio);
  }
  // The difference between the lowest and the highest is never negative.
  const auto is_lowest = [&](const Figure& each) {
    return each.at == sketch.figures[1].at && sketch.item(each.from).sense == "min";
  };
  if (sketch.figures.size() == 2 && sketch.has({"Change"}) && is_lowest(sketch.figures[0]))
    std::swap(sketch.figures[0].measure, sketch.figures[1].measure);
  const int change = sketch.find({"Change"});
  const bool over_time =
      sketch.periods.size() > 1 || sketch.has({"Lag"}) || (!sketch.periods.empty() && !sketch.periods[0].ends.empty());
  const std::string_view sense = sketch.item(change).sense;
  // "Which has more, France or Germany" has a row for each.
  const auto is_subject = [&](const Restriction& each) {
    return sketch.subject() != nullptr && sketch.subject()->group.member == each.condition.member;
  };
  if (!over_time && change != kNone && sketch.figures.size() == 1 &&
      std::ranges::any_of(sketch.restrictions, is_subject) && (sense == "more" || sense == "fewer") && !sketch.limit) {
    sketch.use(change);
    sketch.figures[0].sorting = Sorting{0, sense == "more"};
  } else if (!over_time && (sense == "more" || sense == "fewer" || sense == "difference") &&
             (sketch.figures.size() == 2 || split_figure(sketch))) {
    if (sense == "fewer") std::swap(sketch.figures[0].measure, sketch.figures[1].measure);
    sketch.use(change);
    merge(sketch, 0, Kind::Difference);
    if (sketch.subject() != nullptr && !sketch.limit && sense != "difference")
      sketch.figures[0].tests.push_back({sql::Op::Greater, {0}});
  }
  // Values that are set against each other, and were not made two figures, are two rows.
  for (const Restriction& each : sketch.restrictions) {
    if (sketch.item(each.at).sense != "versus" || !sketch.has({"Change"}) || each.condition.values.size() < 2) continue;
    const Group group = sketch.group_of_member(each.condition.member);
    if (!std::ranges::contains(sketch.groups, group, &Grouping::group)) sketch.groups.push_back({group, each.at});
  }
  require_conjunctions(sketch);
}

// "Average revenue per customer" averages over the customers; so does "units per order", with no word for it.
void summarize(Sketch& sketch) {
  const auto figure = std::ranges::find_if(sketch.figures, [](const Figure& each) { return each.over.has_value(); });
  const Figure* told = figure == sketch.figures.end() ? nullptr : &*figure;
  const auto unit =
      std::ranges::find_if(sketch.groups, [&](const Grouping& each) { return is_unit(sketch, each, told); });
  if (unit == sketch.groups.end()) {
    // "The median cost of repairs" is over the repairs.
    for (int at = 0; told != nullptr && sketch.figures.size() == 1 && at < sketch.size(); ++at) {
      if (!sketch.items[at].is_noun() || sketch.bases() != std::vector{sketch.items[at].table}) continue;
      if (sketch.profile.tables[sketch.items[at].table].shown_by() == kNone || at != told->at + 1) continue;
      if (aggregate_rows(sketch, {sketch.group_of(sketch.items[at].table), at}, *told->over)) return;
    }
    if (told != nullptr && average_named_fact(sketch)) return;
    if (told != nullptr)
      refuse(fmt::format("Say what to take {} over, such as \"per month\".", sketch.quoted(told->from)));
    return;
  }
  const Grouping over = std::move(*unit);
  sketch.groups.erase(unit);
  if (sketch.limit_within > 0) --sketch.limit_within;
  const auto averaged = [&](const Figure& each) {
    return !each.over && !semantic::is_additive(sketch.profile.view, each.measure);
  };
  if (is_own_row(sketch, over) && std::ranges::all_of(sketch.figures, averaged)) return;
  const Aggregation aggregation = told == nullptr ? Aggregation::Average : *told->over;
  for (const Figure& each : sketch.figures) {
    const bool unlike = told == nullptr ? averaged(each) : each.over != aggregation;
    if (unlike) sketch.stray(each.at);
  }
  if (aggregate_rows(sketch, over, aggregation) ||
      (aggregation == Aggregation::Average && divide_by_count(sketch, over)))
    return;
  for (const Figure& each : sketch.figures) {
    if (!each.tests.empty()) sketch.stray(each.at);
  }
  sketch.summary = {aggregation, sketch.groups.size()};
  sketch.groups.push_back(over);
}

void take_shares(Sketch& sketch) {
  const int share = sketch.find({"Share"});
  if (share == kNone || sketch.has({"Change", "Lag"})) return;
  sketch.use(share);
  sketch.take("Share");
  if (sketch.figures.empty() || sketch.summary) sketch.stray(share);
  const auto after = std::ranges::find_if(sketch.figures, [&](const Figure& each) { return each.at > share; });
  Figure& figure = after == sketch.figures.end() ? sketch.figures.back() : *after;
  const bool counts = figure.measure.member != kNone && sketch.profile.members[figure.measure.member].counts != kNone;
  const bool adds_up = semantic::is_additive(sketch.profile.view, figure.measure);
  if (!adds_up && !counts && figure.measure.kind != Kind::Count) sketch.stray(share);
  Measure part = figure.measure;
  const auto grouped = [&](int at) { return std::ranges::contains(sketch.groups, at, &Grouping::at); };
  const auto is_part = part_of_whole(sketch, share, figure);
  std::set<int> places;
  for (int at = 0; at < sketch.size(); ++at) {
    if (is_part(at) && !grouped(at)) places.insert(at);
  }
  if (move_conditions(sketch, part, [&](int at) { return places.contains(at); })) {
    figure.beside = {part, figure.measure};
    figure.measure = combined(Kind::Ratio, {part, figure.measure});
    return;
  }
  // "Margin %" is a margin, not a share of all margin.
  if (figure.at == share - 1 && sketch.items[share].links.empty() &&
      (sketch.word(share).text == "%" || sketch.word(share).text == "percent") && !sketch.item(share + 1).after({"of"}))
    sketch.doubtful = true;
  if (sketch.groups.empty()) ask("A share of what whole, or by which groups?");
  // The whole would be only the values that were picked, or each of two groups might be the one that adds up to all.
  const auto picked = [&](const Restriction& each) {
    return !each.condition.negated && std::ranges::any_of(sketch.groups, [&](const Grouping& g) {
      return g.group.member == each.condition.member;
    });
  };
  const auto plain =
      std::ranges::count_if(sketch.groups, [](const Grouping& each) { return each.group.kind != Group::Kind::Time; });
  if (plain > 1 || std::ranges::any_of(sketch.restrictions, picked) || sketch.periods.size() > 1)
    sketch.doubtful = true;
  figure.beside = {figure.measure};
  figure.measure = combined(Kind::Share, {figure.measure});
}

}  // namespace glossa::reader
