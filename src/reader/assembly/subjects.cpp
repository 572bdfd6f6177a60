// What follows once the groups are known: whose the columns are, and what a bare fact beside them means.

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

constexpr int kOtherTable = 4;  // the cost of a dimension that is not the figures' own

bool is_bare_name(const Token& word) {
  return English::get().listed("key", word.stem) || English::get().listed("label", word.stem);
}

// "Which customers are active customers": a metric that counts the subject says which of them to list.
void list_counted_things(Sketch& sketch) {
  if (sketch.figures.size() != 1 || sketch.has({"Rank", "Ranked", "Comparison", "HowMany", "Sort"})) return;
  const Figure figure = sketch.figures[0];
  const Item& item = sketch.item(figure.at);
  if (!item.is("Measure") || figure.measure.kind != Measure::Kind::Metric) return;
  const TableId table = sketch.profile.members[figure.measure.member].counts;
  if (table == kNone || (sketch.profile.tables[table].shown_by() == kNone)) return;
  const Grouping* subject = sketch.subject();
  const Item& start = sketch.items[phrase_start(sketch, figure.at)];
  const bool listed = start.after({"list", "who"}) || start.is_pointed_at();
  if (subject == nullptr ? !listed || !sketch.groups.empty()
                         : sketch.table_of(subject->group) != table || !start.after({"verb"}))
    return;
  if (subject == nullptr) sketch.groups.push_back({sketch.group_of(table), figure.at, true});
  sketch.clauses.push_back({{.kind = Condition::Kind::Related,
                             .table = table,
                             .op = sql::Op::GreaterEqual,
                             .values = {std::int64_t{1}},
                             .measure = {figure.measure}},
                            figure.at,
                            figure.at});
  sketch.figures.clear();
}

// "What is the price of the Trail Runner": a fact of the things that a name picks out.
void list_named_things(Sketch& sketch) {
  const auto is_fact = [](const Figure& figure) { return figure.bare_fact != kNone; };
  if (sketch.subject() != nullptr || !sketch.groups.empty() || sketch.figures.empty() ||
      !std::ranges::all_of(sketch.figures, is_fact))
    return;
  const TableId table = sketch.profile.table_of(sketch.figures[0].bare_fact);
  const TableProfile& known = sketch.profile.tables[table];
  for (const Restriction& restriction : sketch.restrictions) {
    const MemberId member = restriction.condition.member;
    if (member != kNone && (member == known.label || member == known.key) && !restriction.condition.negated) {
      return sketch.groups.push_back({sketch.group_of(table), restriction.at, true});
    }
  }
}

// In "the ID and name of artists" the artists own what is named before them by a word that fits many tables.
void prefer_owners_fields(Sketch& sketch) {
  for (int at = 1; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    int from = phrase_start(sketch, at);
    if (sketch.item(from - 1).is("Rank") && sketch.items[from].links.empty()) --from;
    const bool owner =
        item.is("Dim") ? item.table != kNone : item.is_things() && sketch.items[from].after({"of", "all"});
    if (!owner) continue;
    for (int field = from - 1; sketch.item(field).is_any({"Dim", "Fact", "DateField", "Measure"}); --field) {
      if (sketch.items[field].end == sketch.items[field].begin + 1 && !sketch.items[field].is("Measure") &&
          sketch.profile.table_of(sketch.items[field].member) != item.table)
        sketch.cost += is_bare_name(sketch.word(field)) ? 2 * kOtherTable : kOtherTable;
    }
  }
}

// "Cashier", "seller name".
bool names_someone(const semantic::Member& dimension) {
  Tokens name = name_tokens(dimension.wording());
  if (name.size() > 1 && name.back().text == "name") name.pop_back();
  return English::get().listed("person", name.back().stem);
}

// "Who owes the most" is about whichever named things the figure belongs to.
void suppose_someone(Sketch& sketch) {
  // "Who is on the field team".
  const TableId picked = sketch.restrictions.size() == 1 ? sketch.table_of(sketch.restrictions[0].condition) : kNone;
  if (sketch.size() == 1 && picked != kNone && sketch.profile.tables[picked].label != kNone &&
      sketch.profile.tables[picked].label != sketch.restrictions[0].condition.member) {
    const Stems& nouns = sketch.profile.tables[picked].nouns;
    sketch.doubtful = sketch.doubtful || std::ranges::none_of(nouns, [](const std::string& noun) {
                        return English::get().listed("person", noun);
                      });
    return sketch.groups.push_back({.group = sketch.group_of(picked), .subject = true});
  }
  std::vector<Group> named;
  for (TableId table = 0; table < std::ssize(sketch.profile.tables) && sketch.has({"Rank", "Comparison"}); ++table) {
    if (sketch.profile.tables[table].label != kNone && !sketch.figures.empty() && sketch.bases_reach(table))
      named.push_back(sketch.group_of(table));
  }
  const auto is_person = [&](const Group& group) {
    return std::ranges::any_of(sketch.profile.tables[group.table].nouns,
                               [](const std::string& noun) { return English::get().listed("person", noun); });
  };
  const std::vector<Group> things = named;
  std::erase_if(named, std::not_fn(is_person));
  // An order's "cashier" is someone too.
  for (TableId table = 0; table < std::ssize(sketch.profile.tables) && !sketch.figures.empty(); ++table) {
    if (!std::ranges::contains(sketch.bases(), table) && (named.empty() || !sketch.bases_reach(table))) continue;
    for (const MemberId id : sketch.profile.tables[table].members) {
      const semantic::Member& member = sketch.profile.view.members[id];
      if (member.kind == semantic::Member::Kind::Dimension && member.type.kind == Type::Kind::Text &&
          names_someone(member) && !sketch.profile.identifies(id) && sketch.has({"Rank", "Comparison"}) &&
          !std::ranges::contains(named, id, &Group::member))
        named.push_back({.member = id});
    }
  }
  if (named.empty()) {
    named = things;
    sketch.doubtful = true;
  }
  if (!named.empty()) sketch.groups.push_back({.group = sketch.one_of(named), .subject = true});
}

// "Who" asks for someone, and "where" for some place.
void answer_who_and_where(Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto asks_who = [](const Token& a, const Token& b) { return a.text == "," && b.text == "who"; };
  const bool later = sketch.subject() == nullptr && std::ranges::adjacent_find(tokens, asks_who) != tokens.end();
  const std::string opener = later ? "who" : tokens[0].text;
  // After a figure by crew, "who is lowest" is one of the crews.
  if (opener == "who" && sketch.previous != nullptr && sketch.has({"Rank"}) && sketch.groups.size() == 1 &&
      !sketch.groups[0].group.is_temporal())
    return;
  if (opener == "who" && sketch.subject() == nullptr) suppose_someone(sketch);
  const Grouping* subject = sketch.subject();
  // In "who works there, and in what role" and "where do members shop" the noun is not what the first word asks for.
  const Item& named =
      sketch.item(subject == nullptr || subject->at == kNone ? kNone : phrase_start(sketch, subject->at));
  const bool other = (subject != nullptr && subject->at > 0 && named.after({"which"}) && named.after({"link"})) ||
                     (opener == "where" && named.is_things() && named.after({"verb"}));
  const bool someone = subject != nullptr && !other && !subject->group.is_temporal() &&
                       (subject->at == kNone || sketch.item(subject->at).is("Dim") ||
                        sketch.profile.tables[sketch.table_of(subject->group)].lasting);
  if (((opener == "who" || opener == "whom" || opener == "whose") && !someone) ||
      (opener == "where" && (subject == nullptr || other) && !sketch.says({"stands"}))) {
    refuse("Say what to list, such as \"which customers\" or \"which region\".");
  }
}

// "Fares" may be all of them, or the view's "fare revenue", which leaves some rows out.
void offer_governed_total(Sketch& sketch, Figure& figure) {
  const Profile& profile = sketch.profile;
  const auto is_its_total = [&](MemberId id) {
    const auto is_plain = [&](const std::string& stem) {
      return English::get().listed("generic", stem) || English::get().listed("earned", stem) ||
             profile.members[figure.bare_fact].name.contains(stem);
    };
    return profile.members[id].conditional && profile.is_built_on(id, figure.bare_fact) &&
           semantic::is_additive(profile.view, {.member = id}) &&
           profile.members[id].name.contains(sketch.word(figure.at).stem) &&
           std::ranges::all_of(profile.members[id].name, is_plain);
  };
  const std::vector<MemberId> totals = metrics_of(profile, profile.table_of(figure.bare_fact), is_its_total);
  if (!totals.empty() && sketch.forks.choose(2) == 0) figure.measure = {.member = sketch.one_of(totals)};
}

// "The states and their population" is that of the states, though cities have one too.
void prefer_own_figures(Sketch& sketch) {
  for (const Figure& figure : sketch.figures) {
    const Item& owner = sketch.item(figure.from - 1);
    if (figure.at != kNone && sketch.items[figure.from].after({"their"}) && sketch.items[figure.at].shortened &&
        owner.is_noun() && sketch.table_at(figure.at) != owner.table)
      sketch.cost += 2;
  }
}

}  // namespace

void settle_subject(Sketch& sketch) {
  list_counted_things(sketch);
  list_named_things(sketch);
  answer_who_and_where(sketch);
  const Grouping* subject = sketch.subject();
  // "Which products made revenue" has a test without a number, and "orders with discounts" is no list of discounts.
  const bool shaped = sketch.has({"Rank", "Ranked", "Sort", "Direction", "Comparison", "Change", "Share", "Average"});
  for (const Figure& figure : sketch.figures) {
    if (subject == nullptr || subject->at == kNone || shaped || figure.at < subject->at || figure.at == kNone) continue;
    const auto words = std::span(sketch.items).subspan(subject->at + 1, figure.at - subject->at);
    const bool attached =
        std::ranges::any_of(words, [](const Item& item) { return item.after({"link", "their", "by", "stop"}); }) ||
        sketch.items[figure.from].is_any({"Agg", "HowMany", "HowMuch"});
    if (!attached) sketch.stray(figure.at);
  }
  const bool lists = subject != nullptr && sketch.figures.empty();
  const std::vector<TableId> bases = lists ? std::vector{sketch.table_of(subject->group)} : sketch.bases();
  for (const Grouping& grouping : sketch.groups) {
    const TableId table = sketch.table_of(grouping.group);
    // What is counted through rows that the question names may as well be grouped by theirs.
    const auto names_it = [&](const Item& item) {
      return !lists && item.is_noun() && !item.used && item.table == table;
    };
    const bool own = std::ranges::contains(bases, table) || grouping.group.member == kNone ||
                     std::ranges::any_of(sketch.items, names_it);
    // A bare "ID" or "name" is that of the things that the rows are for.
    const auto is_thing = [&](const Grouping& other) {
      return sketch.item(other.at).is_noun() && sketch.table_of(other.group) == table;
    };
    const auto is_any_thing = [&](const Grouping& other) { return sketch.item(other.at).is_noun(); };
    const Item& word = sketch.item(grouping.at);
    if (word.is("Dim") && word.end == word.begin + 1 && is_bare_name(sketch.word(grouping.at)) &&
        std::ranges::any_of(sketch.groups, is_any_thing) && std::ranges::none_of(sketch.groups, is_thing))
      sketch.cost += 2 * kOtherTable;
    if (word.is("Dim") && word.end == word.begin + 1 && is_bare_name(sketch.word(grouping.at)) && subject != nullptr &&
        sketch.item(grouping.at - 1).is("Sort") && table != sketch.table_of(subject->group))
      sketch.doubtful = true;
    const bool thing =
        !own && (!lists || sketch.profile.reaches(bases[0], sketch.table_of(grouping.group))) &&
        grouping.group == Group{Group::Kind::Entity, grouping.group.member, sketch.table_of(grouping.group)};
    // "Their first name" is the subject's, whatever is counted beside it.
    const bool of_thing =
        subject != nullptr && subject != &grouping && sketch.item(subject->at).is_noun() && !grouping.each;
    const bool other = of_thing ? sketch.table_of(grouping.group) != sketch.table_of(subject->group) : !own;
    // "By channel" may be the sale's or the customer's, where neither is called just that.
    const bool open = word.shortened && !lists && !of_thing && word.after({"by", "each", "per"}) &&
                      sketch.figures.size() == 1 && !bases.empty() && !is_bare_name(sketch.word(grouping.at)) &&
                      (!sketch.mentions(sketch.profile.tables[bases[0]].nouns) ||
                       (sketch.item(grouping.at - 1).is("Measure") &&
                        !English::get().listed("classifier", sketch.word(grouping.at).stem)));
    if (other && !thing && !open && grouping.group.member != kNone &&
        sketch.item(grouping.at).is_any({"Dim", "DateField"}))
      sketch.cost += kOtherTable;
  }
  prefer_owners_fields(sketch);
  prefer_own_figures(sketch);
  // A list of some thing's dimensions takes the thing's own, whichever came first.
  for (int at = 0; subject != nullptr && sketch.figures.empty() && at < sketch.size(); ++at) {
    const bool owner = sketch.items[at].is_noun() && !sketch.items[at].used && at > subject->at &&
                       sketch.items[phrase_start(sketch, at)].after({"of", "place"});
    if (owner && sketch.items[at].table != sketch.table_of(subject->group)) sketch.cost += kOtherTable;
  }
  for (const Grouping& grouping : sketch.groups) {
    // Customers are listed from their own table sooner than from the rows that refer to them.
    const MemberId member = grouping.group.member;
    if (lists && grouping.subject && member != kNone && sketch.profile.members[member].foreign_key) sketch.cost += 2;
    // The total of one row is its own amount, which says it more plainly.
    const auto sums_it = [&](const Figure& each) {
      const MemberId metric = each.bare_fact == kNone ? each.measure.member : kNone;
      return metric != kNone && sketch.profile.members[metric].fact != kNone &&
             (sketch.profile.tables[sketch.profile.table_of(metric)].key == member ||
              sketch.profile.tables[sketch.profile.table_of(metric)].label == member);
    };
    if (member != kNone && std::ranges::any_of(sketch.figures, sums_it)) sketch.cost += 2;
  }
}

// "Including those with no orders".
void keep_empty_groups(Sketch& sketch) {
  const int at = sketch.find({"Empty"});
  if (at == kNone) {
    // "For each shop, its number of orders and its number of refunds" is about every shop.
    const std::vector<TableId> bases = sketch.bases();
    const auto is_count = [](const Figure& each) {
      return each.measure.kind == Measure::Kind::Count && each.tests.empty();
    };
    const auto is_timed = [](const Grouping& each) { return each.group.is_temporal(); };
    sketch.empty_groups =
        sketch.empty_groups ||
        (sketch.says({"their"}) && !sketch.groups.empty() && sketch.groups[0].each && !sketch.limit &&
         !sketch.summary && std::set(bases.begin(), bases.end()).size() > 1 &&
         std::ranges::all_of(sketch.figures, is_count) && std::ranges::none_of(sketch.groups, is_timed));
    return;
  }
  const TableId things = sketch.items[at].table;
  const auto is_things = [&](const Grouping& each) { return sketch.table_of(each.group) == things; };
  if (sketch.summary || (things != kNone && std::ranges::none_of(sketch.groups, is_things))) sketch.stray(at);
  sketch.empty_groups = true;
  sketch.use(at);
}

// A fact of the things that are listed is a column of the list. Any other needs an aggregation.
void settle_facts(Sketch& sketch) {
  const auto is_column = [&](const Figure& figure) {
    if (figure.bare_fact == kNone || !figure.tests.empty() || sketch.item(figure.from).after({"per"})) return false;
    const TableId table = sketch.profile.table_of(figure.bare_fact);
    return std::ranges::any_of(sketch.groups, [&](const Grouping& grouping) {
      const TableId listed = sketch.table_of(grouping.group);
      if (listed == kNone || !sketch.profile.reaches(listed, table)) return false;
      if (sketch.item(grouping.at).after({"per"}) && !sketch.profile.tables[listed].lasting) return false;
      return sketch.profile.identifies(grouping.group.member);
    });
  };
  const bool all = std::ranges::all_of(sketch.figures, is_column) &&
                   !sketch.has({"Share", "Change", "Running", "Lag", "Operator", "Ratio", "Grain"});
  for (Figure& figure : sketch.figures) {
    if (figure.bare_fact == kNone) continue;
    const MemberId fact = figure.bare_fact;
    const auto over_it = metrics_of(sketch.profile, sketch.profile.table_of(fact),
                                    [&](MemberId id) { return sketch.profile.members[id].fact == fact; });
    if (all) {
      const auto same = std::ranges::find(sketch.groups, Group{.member = fact}, &Grouping::group);
      if (same == sketch.groups.end()) {
        sketch.groups.push_back({.group = {.member = fact}, .at = figure.at, .sorting = figure.sorting});
      } else if (figure.sorting) {
        same->sorting = figure.sorting;
      }
    } else if (const auto declared = sketch.profile.view.members[fact].default_aggregation) {
      figure.measure = aggregate(sketch, *declared, fact);
    } else if (sketch.profile.members[fact].summable || sketch.item(figure.from).after({"per"})) {
      if (over_it.empty()) offer_governed_total(sketch, figure);
    } else if (is_column(figure) || (sketch.item(figure.at - 1).sense == "+lapse" && !sketch.word(figure.at).plural &&
                                     sketch.forks.choose(2) == 1)) {
      figure.measure = aggregate(sketch, Aggregation::Maximum, fact);  // "the longest delay" may be one delay
    } else if (over_it.size() == 1 && (!sketch.profile.members[fact].money || sketch.profile.named(fact, "price"))) {
      figure.measure = {.member = over_it[0]};
    } else if (sketch.profile.named(fact, "mean") && !sketch.profile.members[fact].money) {
      figure.measure = aggregate(sketch, Aggregation::Average, fact);
    } else if (!sketch.item(figure.from).is("HowMany") &&
               !(sketch.word(figure.at).plural && sketch.item(figure.at - 1).sense.ends_with("most"))) {
      figure.measure = aggregate(sketch, sketch.one_of(std::vector{Aggregation::Average, Aggregation::Sum}), fact);
    }
  }
  if (all) sketch.figures.clear();
}

}  // namespace glossa::reader
