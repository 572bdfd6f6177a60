#include "reader/columns.h"

#include <algorithm>

#include "reader/english.h"
#include "reader/search.h"
#include "reader/tagger.h"

namespace glossa::reader {
namespace {

using semantic::Aggregation;
using semantic::Analysis;
using semantic::Condition;
using semantic::Group;
using semantic::Measure;
using Words = std::span<const Token>;

constexpr int kAdded = 8;    // the cost of a column that the answer does not have yet
constexpr int kFurther = 4;  // and of each step from the things that it lists
constexpr std::size_t kMaxColumns = 12;

// The length of the longest phrase of one of these categories that `words` start with, or end with.
std::size_t length_of(Words words, std::initializer_list<std::string_view> categories, bool at_end = false) {
  for (std::size_t size = std::min(words.size(), English::kLongestPhrase); size > 0; --size) {
    const std::string text = joined(at_end ? words.last(size) : words.first(size), &Token::text);
    const auto fits = [&](const English::Sense& sense) { return std::ranges::contains(categories, sense.category); };
    const English& english = English::get();
    if (std::ranges::any_of(english.column_senses(text), fits) || std::ranges::any_of(english.senses(text), fits))
      return size;
  }
  return 0;
}

bool is_stop(const Token& token) { return token.text == "." || token.text == "?" || token.text == ";"; }

struct Parts {
  Tokens question;  // with any words on order that follow the columns
  std::vector<Tokens> columns;
};

std::vector<Tokens> cut_into_columns(Words list) {
  std::vector<Tokens> columns(1);
  for (std::size_t at = 0; at < list.size();) {
    const std::size_t joint = length_of(list.subspan(at), {"Joint"});
    const std::size_t filler = columns.back().empty() ? length_of(list.subspan(at), {"Filler"}) : 0;
    if (joint > 0 && !columns.back().empty()) columns.emplace_back();
    if (joint + filler == 0) columns.back().push_back(list[at]);
    at += std::max({joint, filler, std::size_t{1}});
  }
  for (Tokens& column : columns) {
    while (const std::size_t size = length_of(column, {"Afterword"}, true)) column.resize(column.size() - size);
  }
  std::erase_if(columns, [](const Tokens& column) { return column.empty(); });
  return columns;
}

std::optional<Parts> split(Words tokens) {
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::size_t verb = length_of(tokens.subspan(at), {is_stop(tokens[at - 1]) ? "Return" : "Returning"});
    if (verb == 0) continue;
    std::size_t end = at + verb;
    while (end < tokens.size() && !is_stop(tokens[end]) &&
           length_of(tokens.subspan(end), {"Sort", "Direction", "Sorting"}) == 0)
      ++end;
    Parts parts{{tokens.begin(), tokens.begin() + std::ptrdiff_t(at)},
                cut_into_columns(tokens.subspan(at + verb, end - at - verb))};
    parts.question.append_range(tokens.subspan(end));
    if (!parts.columns.empty() && parts.columns.size() <= kMaxColumns) return parts;
  }
  return std::nullopt;
}

std::vector<Phrase> tags_of(const Context& context) {
  std::vector<Phrase> tags = tag(context);
  apply_terms(context, tags);
  return tags;
}

// The ways in which one column can be had from, or added to, one reading.
class Fitting {
 public:
  Fitting(const Profile& profile, const Candidate& reading, std::vector<Candidate>& ways)
      : profile_(profile), reading_(reading), asked_(reading.analysis), ways_(ways) {}

  // "The count", "the ratio", "the month".
  void refer_back(std::string_view kind) {
    const auto is_named = [&](const Group& group) {
      return !group.is_temporal() && !profile_.named(group.member, "key");
    };
    const auto is_kind = [&](const Measure& measure) { return is_of_kind(measure, kind); };
    const bool had = kind == "name"   ? std::ranges::any_of(asked_.groups, is_named)
                     : kind == "time" ? std::ranges::any_of(asked_.groups, &Group::is_temporal)
                                      : std::ranges::any_of(asked_.measures, is_kind);
    // A name of the view is surer than the word's plain sense.
    if (had) offer(asked_, kind == "name" ? kWord + 2 * kAdded : 0);
    const bool one = asked_.measures.size() == 1 && !asked_.summary;
    if (kind != "rank" || !one || (!asked_.order.empty() && !asked_.order[0].descending)) return;
    Analysis ranked = asked_;
    ranked.measures.push_back({.kind = Measure::Kind::Rank, .operands = asked_.measures});
    offer(std::move(ranked), 0);
  }

  void add_phrase(const Phrase& phrase) {
    if (phrase.is("Grain")) {
      const auto same = [&](const Group& group) {
        return group.kind == phrase.group.kind && group.grain == phrase.group.grain;
      };
      if (std::ranges::any_of(asked_.groups, same)) offer(asked_, phrase.cost);
    } else if (phrase.is("Entity")) {
      const TableProfile& table = profile_.tables[phrase.table];
      if (!phrase.verb && table.shown_by() != kNone) add_field(table.shown_by(), phrase.cost);
    } else if (phrase.is("Dim") || phrase.is("Fact") || phrase.is("DateField")) {
      if (!phrase.doubtful && phrase.echoes.empty()) add_field(phrase.member, phrase.cost);
    }
  }

  void add_figure(const Candidate& column) {
    const Analysis& alone = column.analysis;
    if (column.doubtful || alone.measures.empty() || !alone.groups.empty()) return;
    Measure figure = alone.measures.back();
    std::vector<Condition> conditions = alone.conditions;
    std::erase_if(conditions, [&](const Condition& each) { return std::ranges::contains(asked_.conditions, each); });
    const int cost = column.cost / 2;
    for (const Measure& measure : asked_.measures) {
      const auto has = [&](const Condition& each) { return std::ranges::contains(measure.conditions, each); };
      if (is_same(measure, figure) && std::ranges::all_of(conditions, has)) return offer(asked_, kWord);
    }
    if (!figure.operands.empty() || figure.period || asked_.summary) return;
    figure.conditions.append_range(conditions);
    if (!place_among_rows(figure)) return;
    Analysis wider = asked_;
    wider.measures.push_back(std::move(figure));
    offer(std::move(wider), cost + kAdded + (shares_rows(figure_table(alone.measures.back())) ? 0 : kFurther));
  }

 private:
  TableId figure_table(const Measure& measure) const {
    const std::vector<TableId> tables = semantic::anchors(profile_.view, *semantic::leaves(measure)[0]);
    return tables.empty() ? kNone : tables[0];
  }

  bool shares_rows(TableId table) const {
    return std::ranges::any_of(asked_.measures, [&](const Measure& each) { return figure_table(each) == table; });
  }

  bool is_same(const Measure& had, const Measure& named) const {
    const bool all = named.member == kNone || !profile_.members[named.member].conditional;
    if (profile_.counted_by(named) != kNone && profile_.counted_by(named) == profile_.counted_by(had) && all)
      return true;
    return had.kind == named.kind && had.member == named.member && had.aggregation == named.aggregation &&
           had.table == named.table &&
           std::ranges::equal(had.operands, named.operands, [&](auto& a, auto& b) { return is_same(a, b); });
  }

  bool is_of_kind(const Measure& measure, std::string_view kind) const {
    const MemberProfile* known = measure.kind == Measure::Kind::Metric ? &profile_.members[measure.member] : nullptr;
    const Aggregation how = known != nullptr ? known->aggregation : measure.aggregation;
    const bool counts = profile_.counted_by(measure) != kNone || how == Aggregation::CountDistinct;
    const bool divides = measure.kind == Measure::Kind::Ratio || measure.kind == Measure::Kind::Share ||
                         measure.kind == Measure::Kind::Growth || (known != nullptr && known->percent_scale > 0);
    if (kind == "count") return counts;
    if (kind == "total") return counts || (how == Aggregation::Sum && !divides);
    if (kind == "amount") return !counts;
    if (kind == "average") return how == Aggregation::Average || divides || asked_.summary;
    if (kind == "ratio") return divides;
    if (kind == "running") return measure.kind == Measure::Kind::Running;
    if (kind == "change") return measure.kind == Measure::Kind::Difference || measure.kind == Measure::Kind::Growth;
    return kind == "figure";
  }

  // A further figure is about the same rows and days as the others. False if that cannot be told.
  bool place_among_rows(Measure& figure) const {
    const TableId table = figure_table(figure);
    const auto picks_by_it = [&](const Condition& each) {
      if (each.kind != Condition::Kind::Related) return false;
      const Measure& rows = each.measure[0];
      return rows.period || !rows.conditions.empty() || each.negated;
    };
    if (table == kNone || std::ranges::any_of(asked_.conditions, picks_by_it)) return false;
    if (asked_.measures.empty()) return std::ranges::any_of(asked_.groups, [&](auto& g) { return names_rows(g); });
    const Measure& first = *semantic::leaves(asked_.measures[0])[0];
    const auto alike = [&](const Measure& each) {
      return std::ranges::all_of(semantic::leaves(each),
                                 [&](const Measure* leaf) { return leaf->period == first.period; });
    };
    if (!std::ranges::all_of(asked_.measures, alike) || (asked_.measures.size() == 1 && !first.conditions.empty()))
      return false;
    const TableId rows = figure_table(first);
    if (table != rows && profile_.reaches(rows, table)) {
      // "The number of users", beside their payments.
      if (profile_.counted_by(figure) != table ||
          (figure.member != kNone && profile_.members[figure.member].conditional))
        return false;
      figure = {.kind = Measure::Kind::Count, .table = table, .through = rows, .conditions = figure.conditions};
    } else if (table != rows && !first.dates.empty()) {
      return false;
    }
    figure.period = first.period;
    figure.dates = first.dates;
    return true;
  }

  bool names_rows(const Group& group) const {
    return group.kind == Group::Kind::Entity ||
           (!group.is_temporal() && profile_.tables[profile_.table_of(group.member)].key == group.member);
  }

  void add_field(MemberId member, int cost) {
    const auto measures_it = [&](const Measure& each) {
      return each.member != kNone && (each.member == member || profile_.members[each.member].fact == member);
    };
    if (std::ranges::contains(asked_.groups, member, &Group::member) ||
        std::ranges::any_of(asked_.measures, measures_it))
      return offer(asked_, cost);
    const TableId table = profile_.table_of(member);
    const bool fact = profile_.view.members[member].kind == semantic::Member::Kind::Fact;
    std::optional<int> steps;
    for (std::size_t at = 0; at < asked_.groups.size() && !asked_.summary; ++at) {
      const Group& group = asked_.groups[at];
      if (group.is_temporal()) continue;
      std::optional<int> away = semantic::distance(profile_.view, profile_.table_of(group.member), table);
      // Beside a dimension that many rows share, another would part what is measured.
      if (!names_rows(group) && (fact || away != 0 || !(asked_.measures.empty() || profile_.named(member, "key"))))
        continue;
      if (away && at < asked_.limit_within) *away += 2;
      if (away && (!steps || away < steps)) steps = away;
    }
    if (!steps) return;
    Analysis wider = asked_;
    for (Analysis::Order& order : wider.order) order.column += order.column >= wider.groups.size() ? 1 : 0;
    wider.groups.push_back({.member = member});
    offer(std::move(wider), cost + kAdded + kFurther * *steps);
  }

  void offer(Analysis analysis, int cost) {
    const auto same = std::ranges::find(ways_, analysis, &Candidate::analysis);
    if (same != ways_.end()) {
      same->cost = std::min(same->cost, reading_.cost + cost);
      return;
    }
    try {
      if (analysis != asked_) semantic::plan(profile_.view, analysis);
      ways_.push_back({std::move(analysis), reading_.cost + cost, reading_.doubtful});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is no way then
    }
  }

  const Profile& profile_;
  const Candidate& reading_;
  const Analysis& asked_;
  std::vector<Candidate>& ways_;
};

std::vector<Candidate> with_column(const Context& whole, const std::vector<Candidate>& readings, Tokens words) {
  const Context context{whole.lexicon, whole.situation, whole.question, std::move(words)};
  Chart chart(context, tags_of(context));
  const std::vector<Phrase> phrases = chart.spanning();
  const std::vector<Candidate> figures = Search(context, std::move(chart), nullptr).run();
  std::vector<Candidate> ways;
  bool lost_best = false;
  for (const Candidate& reading : readings) {
    Fitting fitting(context.profile(), reading, ways);
    for (const English::Sense& sense : English::get().column_senses(joined(context.tokens, &Token::text))) {
      if (sense.category == "Column") fitting.refer_back(sense.sense);
    }
    for (const Phrase& phrase : phrases) fitting.add_phrase(phrase);
    for (const Candidate& figure : figures) fitting.add_figure(figure);
    lost_best = lost_best || (ways.empty() && readings.back().cost > reading.cost);
  }
  // That the likeliest reading cannot have the column does not make another one right.
  for (Candidate& way : ways) way.doubtful = way.doubtful || lost_best;
  keep_rivals(ways);
  return ways;
}

}  // namespace

std::vector<Candidate> read_with_columns(const Context& context) {
  std::optional<Parts> parts = split(context.tokens);
  if (!parts) return {};
  const Context question{context.lexicon, context.situation, context.question, std::move(parts->question)};
  std::vector<Candidate> readings = Search(question, Chart(question, tags_of(question)), nullptr).run();
  for (std::size_t at = 0; at < parts->columns.size() && !readings.empty(); ++at) {
    Tokens column = parts->columns[at];
    // "First and last name": the first word borrows the noun of the second.
    if (column.size() == 1 && at + 1 < parts->columns.size() && parts->columns[at + 1].size() > 1 &&
        English::get().listed("altering", column[0].stem))
      column.push_back(parts->columns[at + 1].back());
    readings = with_column(context, readings, std::move(column));
  }
  return readings;
}

}  // namespace glossa::reader
