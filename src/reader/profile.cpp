#include "reader/profile.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.h"
#include "reader/english.h"
#include "sql/tree.h"

namespace glossa::reader {
namespace {

using semantic::Aggregation;
using semantic::Member;
using semantic::View;
using Node = sql::Expr::Kind;

bool listed(std::string_view list, const std::string& stem) { return English::get().listed(list, stem); }

bool any_listed(const Stems& stems, std::string_view list) {
  return std::ranges::any_of(stems, [&](const std::string& stem) { return listed(list, stem); });
}

void add_stems(Stems& stems, std::string_view text) {
  for (const Token& token : name_tokens(text)) stems.insert(token.stem);
}

// The physical column that an expression is, through casts and other members; empty if it is anything more.
std::string plain_column(const View& view, const sql::ExprPtr& expr) {
  if (expr->kind == Node::Cast) return plain_column(view, expr->args[0]);
  if (expr->kind == Node::Slot && view.members[expr->slot].expr)
    return plain_column(view, view.members[expr->slot].expr);
  return expr->kind == Node::Column ? expr->name.last() : "";
}

TableId referred_table(const View& view, TableId from, const std::string& column) {
  for (const semantic::Relationship& link : view.relationships) {
    if (link.from == from && link.columns.size() == 1 && link.columns[0].from == column) return link.to;
  }
  return kNone;
}

bool is_key(const semantic::Table& table, const std::string& column) {
  return table.primary_key == semantic::Key{column};
}

// The table whose key `column` of `from` holds: by a relationship, or by its name on a table that can be reached.
TableId keyed_table(const View& view, TableId from, const std::string& column) {
  if (is_key(view.tables[from], column)) return from;
  if (const TableId to = referred_table(view, from, column); to != kNone) return to;
  for (TableId to = 0; std::cmp_less(to, view.tables.size()); ++to) {
    if (is_key(view.tables[to], column) && semantic::distance(view, from, to)) return to;
  }
  return kNone;
}

// What a description says before it starts on exceptions and alternatives.
std::span<const Token> opening_of(const Tokens& tokens) {
  const auto end = std::ranges::find_if(tokens, [&](const Token& token) {
    const bool stops = token.text == "." || token.text == ";" || token.text == ":" || token.text == ",";
    return stops || (listed("caveat", token.stem) && &token != tokens.data());
  });  // Each side of "labor plus parts" is only a part of what it is.
  if (end != tokens.end() && listed("summing", end->stem)) return {};

  return {tokens.begin(), end};
}

void read_description(const Member& member, MemberProfile& profile) {
  const Tokens tokens = tokenize(member.description);
  const auto has = [&](std::string_view word) { return std::ranges::contains(tokens, word, &Token::singular); };
  for (const Token& token : opening_of(tokens)) {
    if (token.past) profile.verbs.insert(token.stem);
    // Rooms "fit to sell" were not sold.
    const bool infinitive =
        &token != tokens.data() && (&token - 1)->text == "to" && !has("day") && !has("hour") && !has("minute");
    if (token.kind == Token::Kind::Word && !infinitive) profile.said.insert(token.stem);
  }
  for (const Tokens& words : {tokens, name_tokens(member.wording())}) {
    for (const Token& word : words) {
      for (const English::Sense& sense : English::get().senses(word.text)) {
        if (sense.category == "Measurement") profile.units.emplace(sense.sense);
      }
    }
  }
  profile.nullable = has("null") || has("empty") || has("blank");
  profile.is_default = std::ranges::any_of(tokens, [](const Token& token) { return listed("usual", token.stem); }) ||
                       (has("unless") && (has("another") || has("otherwise") || has("other"))) ||
                       ((has("metric") || has("period") || has("figure")) && !has("not") && !has("only"));
  const bool percent = any_listed(profile.name, "percent");
  if (has("fraction")) {
    profile.percent_scale = 1;
  } else if (has("point") || has("100") || (percent && member.type.kind == Type::Kind::Integer)) {
    profile.percent_scale = percent || has("percent") || has("percentage") || has("%") ? 100 : 0;
  }
  for (const std::string_view unit : {"second", "minute", "hour", "day", "week", "month", "year"}) {
    const bool opens = !tokens.empty() && tokens[0].singular == unit && tokens[0].plural;
    const auto in_unit = std::ranges::adjacent_find(
        tokens, [&](const Token& a, const Token& b) { return a.text == "in" && b.plural && b.singular == unit; });
    if (profile.name.contains(English::get().stem(unit))) {
      profile.lapse = unit;
      break;
    }
    if (opens || in_unit != tokens.end()) profile.lapse = unit;
  }
}

void read_count(const View& view, const Member& metric, MemberProfile& profile) {
  profile.tally = true;
  const sql::Expr& call = *metric.expr;
  sql::ExprPtr counted = call.args.empty() ? sql::star() : call.args[0];
  if (counted->kind == Node::Case && counted->args.size() == 2) counted = counted->args[1];
  if (counted->kind == Node::Call && counted->function == "IFF") counted = counted->args[1];
  const bool rows = counted->kind == Node::Star || counted->kind == Node::Literal || call.function == "COUNT_IF";
  const TableId owner = counted->kind == Node::Slot ? view.members[counted->slot].table : metric.table;
  const bool in_key = !call.distinct && owner == metric.table &&
                      std::ranges::contains(view.tables[owner].primary_key, plain_column(view, counted));
  const TableId keyed = rows || in_key ? metric.table : keyed_table(view, owner, plain_column(view, counted));
  if (keyed == metric.table || call.distinct) profile.counts = keyed;
  profile.counts_all = keyed == metric.table && !profile.conditional && metric.non_additive_by.empty() &&
                       metric.using_relationships.empty();
}

void read_metric(const View& view, const Member& metric, const TableProfile* table, MemberProfile& profile) {
  static const std::map<std::string, Aggregation, std::less<>> kAggregations{
      {"SUM", Aggregation::Sum},     {"AVG", Aggregation::Average}, {"MEDIAN", Aggregation::Median},
      {"MIN", Aggregation::Minimum}, {"MAX", Aggregation::Maximum}, {"COUNT", Aggregation::CountDistinct}};
  const sql::Expr& expr = *metric.expr;
  profile.conditional = sql::contains(expr, [](const sql::Expr& node) {
    return node.kind == Node::Case || node.function == "IFF" || node.function == "COUNT_IF";
  });
  const auto is_hundred = [](const sql::Expr& node) { return as_number(node.value) == 100.0; };
  const auto divides = [](const sql::Expr& node) {
    return (node.kind == Node::Operator && node.op == sql::Op::Divide) || node.function.starts_with("DIV0");
  };
  if (sql::contains(expr, divides) || (expr.function == "AVG" && profile.conditional)) {
    profile.percent_scale = sql::contains(expr, is_hundred) ? 100 : 1;
  }
  if (expr.kind != Node::Call || expr.window || !table) return;
  if (expr.function == "COUNT" || expr.function == "COUNT_IF") read_count(view, metric, profile);
  const auto aggregation = kAggregations.find(expr.function);
  if (aggregation == kAggregations.end() || expr.args.size() != 1 || expr.distinct != (expr.function == "COUNT"))
    return;
  for (const MemberId id : table->members) {
    const Member& other = view.members[id];
    if (other.kind != Member::Kind::Fact && other.kind != Member::Kind::Dimension) continue;
    if (expr.args[0]->kind == Node::Slot ? expr.args[0]->slot == id : sql::same(*expr.args[0], *other.expr)) {
      profile.fact = id;
      profile.aggregation = aggregation->second;
    }
  }
}

// The one of `members` whose name, without the table's words, is a single word of `list`.
MemberId named_only(const Profile& profile, const TableProfile& table, Member::Kind kind, std::string_view list) {
  std::vector<MemberId> found;
  for (const MemberId id : table.members) {
    const Stems& name = profile.members[id].name;
    const auto fits = [&](const std::string& stem) {
      // "Holder" is short for "policyholder".
      const auto ends_so = [&](const std::string& word) { return word.ends_with(stem) || word.starts_with(stem); };
      return listed(list, stem) || table.words.contains(stem) || stem == "ful" || stem == "usd" ||
             (stem.size() > 2 && std::ranges::any_of(table.words, ends_so));
    };
    if (profile.view.members[id].kind == kind && !profile.members[id].shared && any_listed(name, list) &&
        std::ranges::all_of(name, fits))
      found.push_back(id);
  }
  return found.size() == 1 ? found[0] : kNone;
}

// The fact that a synonym calls the table's size, or else its only amount.
MemberId sized_by(const Profile& profile, const TableProfile& table) {
  std::vector<MemberId> amounts;
  for (const MemberId id : table.members) {
    const Member& member = profile.view.members[id];
    if (member.kind != Member::Kind::Fact) continue;
    for (const std::string& synonym : member.synonyms) {
      const Tokens name = name_tokens(synonym);
      if (name.size() == 2 && table.nouns.contains(name[0].stem) && listed("principal", name[1].stem)) return id;
    }
    if (profile.members[id].money) amounts.push_back(id);
  }
  return amounts.size() == 1 && profile.named(amounts[0], "principal") ? amounts[0] : kNone;
}

void find_dates(const View& view, TableProfile& table) {
  for (const MemberId id : table.members) {
    const Member& member = view.members[id];
    if (member.kind != Member::Kind::Dimension) continue;
    if (!member.type.has_date() && !(member.is_time && member.type.kind == Type::Kind::Unknown)) continue;
    const sql::Expr& expr = *member.expr;
    const bool cut = expr.function == "DATE_TRUNC" || expr.function == "TO_DATE" || expr.function == "DATE";
    const std::string column = plain_column(view, cut ? expr.args.back() : member.expr);
    const auto source = [&](MemberId other) {
      return other != id && !column.empty() && view.members[other].is_time &&
             plain_column(view, view.members[other].expr) == column &&
             (cut || expr.kind == Node::Cast || (other < id && view.members[other].expr->kind != Node::Cast));
    };
    if (std::ranges::none_of(table.members, source)) table.dates.push_back(id);
  }
}

void read_table(Profile& profile, TableId id) {
  const View& view = profile.view;
  TableProfile& table = profile.tables[id];
  find_dates(view, table);
  table.label = named_only(profile, table, Member::Kind::Dimension, "label");
  table.principal = named_only(profile, table, Member::Kind::Fact, "principal");
  if (table.principal == kNone) table.principal = sized_by(profile, table);
  // A sale is not as large as its cost, if it has an amount too.
  const auto is_amount = [&](MemberId at) {
    return view.members[at].kind == Member::Kind::Fact && profile.members[at].money && profile.named(at, "principal");
  };
  if (table.principal == kNone) {
    const MemberId price = named_only(profile, table, Member::Kind::Fact, "price");
    if (price == kNone || !profile.members[price].name.contains("cost") ||
        std::ranges::none_of(table.members, is_amount))
      table.principal = price;
  }
  for (const MemberId at : table.members) {
    const Member& member = view.members[at];
    MemberProfile& known = profile.members[at];
    if (member.kind == Member::Kind::Dimension) {
      const std::string column = plain_column(view, member.expr);
      if (is_key(view.tables[id], column) && table.key == kNone) table.key = at;
      known.foreign_key = !column.empty() && referred_table(view, id, column) != kNone && profile.named(at, "key");
      known.origin = any_listed(known.names, "origin");
    }
    if (known.counts_all && table.count == kNone) table.count = at;
    if (member.kind != Member::Kind::Metric) continue;
    table.snapshots = table.snapshots || !member.non_additive_by.empty();
    if (known.fact != kNone && known.aggregation == Aggregation::Sum) {
      profile.members[known.fact].summable = true;
      profile.members[known.fact].in_snapshot |= !member.non_additive_by.empty();
    }
  }
  // What the view only ever averages does not add up, whatever its name says: a "cell count".
  for (const MemberId at : table.members) {
    const MemberId fact = profile.members[at].fact;
    if (fact == kNone || profile.members[at].aggregation != Aggregation::Average) continue;
    const auto sums_it = [&](MemberId id) {
      return profile.members[id].fact == fact && profile.members[id].aggregation == Aggregation::Sum;
    };
    profile.members[fact].averaged = std::ranges::none_of(table.members, sums_it);
    if (profile.members[fact].averaged && !profile.members[fact].money && !view.members[fact].default_aggregation)
      profile.members[fact].summable = false;
  }
  // A dimension that is called by the table's own noun is what people know a row by.
  for (const MemberId at : table.members) {
    const Member& member = view.members[at];
    const auto is_noun = [&](const std::string& name) {
      return table.nouns.contains(joined(name_tokens(name), &Token::stem));
    };
    if (member.kind != Member::Kind::Dimension || member.is_time || member.is_enum || profile.members[at].shared)
      continue;
    if (!is_noun(member.wording()) && std::ranges::none_of(member.synonyms, is_noun)) continue;
    if (profile.named(at, "key")) {
      table.key = at;
    } else if (table.label == kNone) {
      table.label = at;
    }
  }
  for (const MemberId at : table.label == kNone ? table.members : std::vector<MemberId>()) {
    const auto is_own = [&](const std::string& stem) { return listed("known_as", stem) || table.words.contains(stem); };
    const Stems& name = profile.members[at].name;
    if (view.members[at].type.kind == Type::Kind::Text && at != table.key && any_listed(name, "known_as") &&
        std::ranges::all_of(name, is_own) && (name.size() > 1 || !profile.members[at].shared))
      table.known_as.push_back(at);
  }
  // Failing those, whatever no two rows have in common: a nickname, a fleet number.
  for (const MemberId at : table.members) {
    if (table.label == kNone && table.known_as.empty() && at != table.key && profile.members[at].unique &&
        !profile.members[at].foreign_key && !profile.named(at, "contact"))
      table.known_as.push_back(at);
  }
  const bool referred_to = std::ranges::contains(view.relationships, id, &semantic::Relationship::to);
  const bool refers = std::ranges::contains(view.relationships, id, &semantic::Relationship::from);
  table.lasting = table.label != kNone || (referred_to && !refers);
}

// Members that say the same as another, so that naming either is no ambiguity.
void find_twins(Profile& profile, const TableProfile& table) {
  const View& view = profile.view;
  const auto holding = [&](const TableProfile& in, const std::string& column) {
    const auto found = std::ranges::find_if(in.members, [&](MemberId id) {
      return view.members[id].kind == Member::Kind::Dimension && !column.empty() &&
             plain_column(view, view.members[id].expr) == column;
    });
    return found == in.members.end() ? kNone : *found;
  };
  for (const MemberId id : table.members) {
    const Member& member = view.members[id];
    if (member.kind == Member::Kind::Filter) {
      const sql::Expr& test = *member.expr;
      const bool is_true =
          test.kind == Node::Operator && test.op == sql::Op::Equal && test.args[1]->value == Value(true);
      profile.members[id].same_as = holding(table, plain_column(view, is_true ? test.args[0] : member.expr));
      const bool is_value = test.kind == Node::Operator && test.op == sql::Op::Equal &&
                            test.args[1]->kind == Node::Literal &&
                            std::holds_alternative<std::string>(test.args[1]->value);
      if (const MemberId of = is_value ? holding(table, plain_column(view, test.args[0])) : kNone; of != kNone)
        profile.members[id].picks = {
            .kind = semantic::Condition::Kind::OneOf, .member = of, .values = {test.args[1]->value}};
    }
    for (const semantic::Relationship& link : view.relationships) {
      if (link.to != member.table || link.columns.size() != 1 || member.type.kind != Type::Kind::Text) continue;
      if (holding(table, link.columns[0].to) == id && holding(profile.tables[link.from], link.columns[0].from) != kNone)
        profile.members[id].mirrored = true;
    }
  }
}

// A table's description may name the date that its periods go by.
void read_default_date(Profile& profile, TableId table) {
  const std::string text =
      " " + joined(name_tokens(profile.view.tables[table].description + " " + profile.view.description), &Token::text) +
      " ";
  for (const MemberId date : profile.tables[table].dates) {
    const std::string name = joined(name_tokens(profile.view.members[date].wording()), &Token::text);
    if (text.contains(" by " + name + " ") || text.contains(" on " + name + " "))
      profile.members[date].is_default = true;
  }
}

void add_currencies(Stems& currencies, std::string_view text) {
  for (const Token& word : tokenize(text)) {
    const std::string_view currency = English::get().sense_as(word.text, "Money");
    if (!currency.empty()) currencies.emplace(currency);
  }
}

// The stems of a text, each between spaces.
std::string spaced_stems(std::string_view text) { return " " + joined(name_tokens(text), &Token::stem) + " "; }

// A metric's snapshot date, or the one date that its description names or whose description says that it dates it.
MemberId default_date(const Profile& profile, const Member& metric) {
  for (const Member::SnapshotKey& key : metric.non_additive_by) {
    if (profile.view.members[key.dimension].is_time) return key.dimension;
  }
  const std::string described = spaced_stems(metric.description);
  const std::string dated = English::get().stem("date");
  const auto goes_by = [&](MemberId id) {
    const Member& date = profile.view.members[id];
    std::vector<std::string> names = date.synonyms;
    names.append_range(std::array{date.wording(), date.name});
    const auto is_named = [&](const std::string& name) { return described.contains(" by" + spaced_stems(name)); };
    // "By close date" names "closed on".
    const auto is_cued = [&](const std::string& stem) {
      return date.table == metric.table && !listed("generic", stem) &&
             described.contains(" by " + stem + " " + dated + " ");
    };
    return std::ranges::any_of(names, is_named) || std::ranges::any_of(profile.members[id].name, is_cued);
  };
  const auto claims_it = [&](MemberId id) {
    const std::string& text = profile.view.members[id].description;
    const std::size_t by = text.find(" by this");
    const std::size_t from = text.rfind(". ", by);
    return by != std::string::npos && !text.contains(" not ") &&
           spaced_stems(text.substr(0, by).substr(from == std::string::npos ? 0 : from))
               .contains(spaced_stems(metric.wording()));
  };
  std::vector<MemberId> named;
  for (std::size_t table = 0; described.contains(" by ") && table < profile.tables.size(); ++table)
    std::ranges::copy_if(profile.tables[table].dates, std::back_inserter(named), goes_by);
  if (named.empty() && metric.table != kNone)
    std::ranges::copy_if(profile.tables[metric.table].dates, std::back_inserter(named), claims_it);
  return named.size() == 1 ? named[0] : kNone;
}

}  // namespace

Profile::Profile(const View& of, const std::set<MemberId>& shared, const std::set<MemberId>& unique)
    : view(of), tables(of.tables.size()), members(of.members.size()) {
  add_currencies(currencies, view.description);
  for (std::size_t at = 0; at < tables.size(); ++at) {
    const Tokens description = tokenize(view.tables[at].description);
    for (const Token& token : opening_of(description)) tables[at].said.insert(token.stem);
    std::vector<std::string> names = view.tables[at].synonyms;
    names.push_back(view.tables[at].wording());
    add_stems(tables[at].name, view.tables[at].wording());
    for (const std::string& name : names) {
      add_stems(tables[at].words, name);
      if (const Tokens tokens = name_tokens(name); !tokens.empty()) tables[at].nouns.insert(tokens.back().stem);
    }
  }
  for (MemberId id = 0; std::cmp_less(id, members.size()); ++id) {
    const Member& member = view.members[id];
    if (member.is_private || member.kind == Member::Kind::Variable) continue;
    MemberProfile& known = members[id];
    add_stems(known.name, member.wording());
    known.shared = shared.contains(id);
    known.unique = unique.contains(id);
    known.names = known.name;
    for (const std::string& synonym : member.synonyms) add_stems(known.names, synonym);
    read_description(member, known);
    add_currencies(currencies, semantic::spoken(member.wording()) + " " + member.description);
    // "Tickets sold" are things, though "sales" are money.
    const Tokens said = name_tokens(member.wording());
    const bool things = said.size() == 2 && said[0].plural && said[1].text == "sold" && !listed("money", said[0].stem);
    known.money = named(id, "money") && !named(id, "quantity") && !things;
    known.summable = member.default_aggregation ? member.default_aggregation == Aggregation::Sum
                                                : (known.money || named(id, "quantity")) && !named(id, "level");
    if (named(id, "price") && known.name.contains("unit") && !member.default_aggregation) known.summable = false;
    if (member.table != kNone) tables[member.table].members.push_back(id);
  }
  for (MemberId id = 0; std::cmp_less(id, members.size()); ++id) {
    const Member& member = view.members[id];
    if (member.kind != Member::Kind::Metric || member.is_private) continue;
    MemberProfile& known = members[id];
    read_metric(view, member, member.table == kNone ? nullptr : &tables[member.table], known);
    known.money = known.money && !known.tally;
    if (known.fact == kNone) continue;
    known.money = known.money || (members[known.fact].money && !named(id, "quantity"));
    if (known.lapse.empty()) known.lapse = members[known.fact].lapse;
    known.units.insert_range(members[known.fact].units);
    if (known.percent_scale == 0) known.percent_scale = members[known.fact].percent_scale;
  }
  for (TableId id = 0; std::cmp_less(id, tables.size()); ++id) {
    read_table(*this, id);
    read_default_date(*this, id);
    find_twins(*this, tables[id]);
  }
  for (MemberId id = 0; std::cmp_less(id, members.size()); ++id) {
    if (view.members[id].kind == Member::Kind::Metric) members[id].default_date = default_date(*this, view.members[id]);
  }
}

TableId Profile::bridge(const std::vector<TableId>& ends) const {
  TableId best = kNone;
  int shortest = std::numeric_limits<int>::max();
  for (TableId from = 0; std::cmp_less(from, tables.size()); ++from) {
    std::optional<int> length = 0;
    for (const TableId end : ends) {
      if (length) length = semantic::distance(view, from, end).transform([&](int steps) { return *length + steps; });
    }
    if (!length || *length > shortest) continue;
    best = *length < shortest ? from : kNone;
    shortest = *length;
  }
  return best;
}

semantic::Measure Profile::aggregate(Aggregation aggregation, MemberId member) const {
  for (const MemberId id : tables[table_of(member)].members) {
    if (members[id].fact == member && members[id].aggregation == aggregation) return {.member = id};
  }
  return {.kind = semantic::Measure::Kind::Aggregate, .member = member, .aggregation = aggregation};
}

TableId Profile::counted_by(const semantic::Measure& measure) const {
  if (measure.kind == semantic::Measure::Kind::Count) return measure.table;
  return measure.kind == semantic::Measure::Kind::Metric ? members[measure.member].counts : kNone;
}

bool Profile::identifies(MemberId dimension) const {
  const TableProfile& table = tables[table_of(dimension)];
  return dimension == table.label || dimension == table.key ||
         (members[dimension].unique && std::ranges::contains(table.known_as, dimension));
}

bool Profile::is_built_on(MemberId metric, MemberId part) const {
  return view.members[metric].kind == Member::Kind::Metric &&
         sql::contains(*view.members[metric].expr, [&](const sql::Expr& node) {
           return node.kind == Node::Slot && (node.slot == part || is_built_on(node.slot, part));
         });
}

bool Profile::holds_years(MemberId member) const {
  const Member& held = view.members[member];
  return held.is_row_level() && held.type.is_number() &&
         std::ranges::contains(name_tokens(held.wording()), "year", &Token::text);
}

bool Profile::named(MemberId member, std::string_view list) const { return any_listed(members[member].name, list); }

}  // namespace glossa::reader
