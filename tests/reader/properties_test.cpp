// Seeded properties: a restatement reads back as what it restates, and no word is dropped.

#include <algorithm>
#include <random>
#include <ranges>

#include "reader/hire.h"

namespace glossa::reader {
namespace {

using semantic::Analysis;
using semantic::Condition;
using semantic::Group;
using semantic::MemberId;
using Outcome = Reading::Outcome;

class RandomAnalyses {
 public:
  Analysis next() {
    Analysis analysis;
    for (const MemberId metric : some({"REVENUE", "RENTAL_COUNT", "AVERAGE_RIDE_MINUTES", "CANCELLATION_RATE"}, 1, 2)) {
      analysis.measures.push_back({.member = metric});
    }
    for (const MemberId dimension : some({"TIER", "CHANNEL", "FRAME_TYPE", "HOME_COUNTRY"}, 0, 2)) {
      analysis.groups.push_back({.member = dimension});
    }
    if (below(3) == 0) analysis.groups.push_back({.kind = Group::Kind::Time, .grain = static_cast<Grain>(below(5))});
    std::vector<MemberId> tested = some({"TIER", "RENTAL_STATUS", "TARIFF", "ORIGIN_DOCK", "AGE", "IS_INSURED"}, 0, 3);
    std::ranges::sort(tested);
    for (const MemberId member : tested) analysis.conditions.push_back(condition(member));
    add_dates(analysis);
    if (below(10) == 0) return related_rows(analysis);
    if (below(8) == 0) {
      add_growth(analysis);
    } else if (below(3) == 0) {
      add_across_groups(analysis);
    } else if (!analysis.groups.empty()) {
      add_shape(analysis);
    }
    return analysis;
  }

  std::size_t below(std::size_t count) { return random_() % count; }

 private:
  static MemberId named(const char* name) { return hire().view().find_members(name).at(0); }

  std::vector<MemberId> some(std::vector<const char*> names, std::size_t least, std::size_t most) {
    std::vector<MemberId> members;
    for (std::size_t count = least + below(most - least + 1); count > 0; --count) {
      const auto picked = names.begin() + static_cast<std::ptrdiff_t>(below(names.size()));
      members.push_back(named(*picked));
      names.erase(picked);
    }
    return members;
  }

  Condition condition(MemberId id) {
    const semantic::Member& member = hire().view().members[id];
    const bool negated = below(3) == 0;
    if (member.type.kind == Type::Kind::Boolean) return {.negated = negated, .member = id};
    if (below(5) == 0) return {.kind = Condition::Kind::Missing, .negated = negated, .member = id};
    if (member.type.is_number()) {
      return {.kind = Condition::Kind::Compare, .member = id, .op = comparison(), .values = {number()}};
    }
    Condition test{.kind = Condition::Kind::OneOf, .negated = negated, .member = id};
    for (const std::string& value : member.sample_values | std::views::take(1 + below(2)))
      test.values.emplace_back(value);
    return test;
  }

  sql::Op comparison() {
    constexpr std::array kOps{sql::Op::Less, sql::Op::LessEqual, sql::Op::Greater, sql::Op::GreaterEqual};
    return kOps[below(kOps.size())];
  }
  std::int64_t number() { return static_cast<std::int64_t>(2 + below(90)); }

  void add_dates(Analysis& analysis) {
    std::optional<semantic::Period> period;
    const Date first = today().today.plus(-static_cast<int>(below(900)), Grain::Day);
    if (below(2) == 0) period = {first, first.plus(static_cast<int>(below(200)), Grain::Day)};
    if (period && below(4) == 0) period->last.reset();
    if (!period && std::ranges::none_of(analysis.groups, &Group::is_temporal)) return;
    const MemberId date = named(below(2) == 0 ? "RIDE_DATE" : "CREATED_DATE");
    for (semantic::Measure& measure : analysis.measures) {
      measure.period = period;
      measure.dates = {{hire().view().members[date].table, date}};
    }
  }

  // The riders who have, or lack, the rentals that the analysis measures.
  Analysis related_rows(const Analysis& of) {
    const semantic::View& view = hire().view();
    const MemberId name = named("RIDER_NAME");
    semantic::Measure rentals{.kind = semantic::Measure::Kind::Count, .table = view.members[named("CHANNEL")].table};
    std::ranges::copy_if(of.conditions, std::back_inserter(rentals.conditions), [&](const Condition& each) {
      return view.members[each.member].table == rentals.table && each.kind == Condition::Kind::OneOf && !each.negated;
    });
    rentals.conditions.resize(std::min<std::size_t>(rentals.conditions.size(), 1));
    return {.groups = {{.kind = Group::Kind::Entity, .member = name, .table = view.members[name].table}},
            .conditions = {{.kind = Condition::Kind::Related,
                            .negated = below(2) == 0,
                            .table = view.members[name].table,
                            .op = sql::Op::GreaterEqual,
                            .values = {std::int64_t{1}},
                            .measure = {rentals}}}};
  }

  // The first measure in one period against an earlier one.
  static void add_growth(Analysis& analysis) {
    using Kind = semantic::Measure::Kind;
    const semantic::Measure now = analysis.measures[0];
    if (!now.period || !now.period->last || std::ranges::any_of(analysis.groups, &Group::is_temporal)) return;
    semantic::Measure then = now;
    then.period = now.period->shifted(-1, Grain::Year);
    analysis.measures = {now,
                         then,
                         {.kind = Kind::Difference, .operands = {now, then}},
                         {.kind = Kind::Growth, .operands = {now, then}}};
  }

  // A share, a running total or the groups that have no rows, where the analysis allows for one.
  static void add_across_groups(Analysis& analysis) {
    using Kind = semantic::Measure::Kind;
    const semantic::Measure only = analysis.measures[0];
    if (analysis.measures.size() > 1 || analysis.groups.size() != 1 || !semantic::is_additive(hire().view(), only))
      return;
    if (analysis.groups[0].is_temporal()) {
      analysis.measures.push_back({.kind = Kind::Running, .operands = {only}});
    } else if (analysis.conditions.empty()) {
      analysis.measures.push_back({.kind = Kind::Share, .operands = {only}});
    } else {
      analysis.empty_groups = true;
    }
  }

  void add_shape(Analysis& analysis) {
    const std::size_t measure = below(analysis.measures.size());
    // A rate that is held against a number above 1 is asked about.
    const auto is_rate = [](const semantic::Measure& each) {
      return each.member != semantic::kNone && hire().view().members[each.member].name.ends_with("RATE");
    };
    if (below(4) == 0)
      analysis.thresholds.push_back(
          {measure, comparison(), {is_rate(analysis.measures[measure]) ? Value(0.25) : Value(number())}});
    if (below(2) == 0) return;
    analysis.order.push_back({analysis.groups.size() + measure, below(2) == 0});
    if (below(2) == 0) return;
    analysis.limit = number();
    if (analysis.groups.size() > 1 && below(2) == 0) analysis.limit_within = 1;
  }

  std::mt19937 random_{4};
};

TEST(ReaderProperties, ARestatementReadsBack) {
  RandomAnalyses analyses;
  for (int round = 0; round < 400 && !HasFailure(); ++round) {
    const Analysis analysis = analyses.next();
    const std::string text = semantic::restate(hire().view(), analysis);
    const Reading reading = read(text, hire(), today());
    ASSERT_EQ(reading.outcome, Outcome::Answer) << text << "\n" << reading.message;
    EXPECT_TRUE(reading.analysis == analysis) << text << "\n" << semantic::restate(hire().view(), reading.analysis);
  }
}

TEST(ReaderProperties, AnUnknownWordNeverLeavesTheAnswerStanding) {
  constexpr std::array kUnknown{"organic", "refurbished", "Zanzibar", "weather", "fraudulent", "eligible"};
  RandomAnalyses analyses;
  for (int round = 0; round < 400; ++round) {
    std::string text = " " + semantic::restate(hire().view(), analyses.next()) + " ";
    text.insert(text.find(' ', analyses.below(text.size())),
                std::string(" ") + kUnknown[analyses.below(kUnknown.size())]);
    EXPECT_EQ(read(text, hire(), today()).outcome, Outcome::Decline) << text;
  }
}

// Any run of the reader's own words is read, asked about or declined, and what is read can be planned.
TEST(ReaderProperties, WordsInAnyOrderNeverFail) {
  const std::string text = read_file("tests/reader/readings.txt");
  std::vector<std::string> pool;
  for (const auto line : std::views::split(text, '\n')) {
    if (line.empty() || line[0] == ' ' || line[0] == '#') continue;
    for (const auto word : std::views::split(line, ' ')) pool.emplace_back(std::string_view(word));
  }
  RandomAnalyses random;
  Reading previous;
  int answers = 0;
  for (int round = 0; round < 6000; ++round) {
    std::string question;
    for (std::size_t pieces = 1 + random.below(3); pieces > 0; --pieces) {
      for (const std::string& word :
           pool | std::views::drop(random.below(pool.size())) | std::views::take(1 + random.below(4)))
        question += word + " ";
    }
    SCOPED_TRACE(question);
    Situation situation = today();
    situation.previous = round % 2 == 0 ? &previous : nullptr;
    Reading reading = read(question, hire(), situation);
    if (reading.outcome != Outcome::Answer) continue;
    EXPECT_NE(semantic::plan(hire().view(), reading.analysis).query, nullptr);
    previous = std::move(reading);
    ++answers;
  }
  EXPECT_GT(answers, 100);
}

}  // namespace
}  // namespace glossa::reader
