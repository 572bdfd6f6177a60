#include "turns/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "turns/people.h"
#include "turns/walk.h"

namespace glossa::turns {
namespace {

constexpr std::int64_t kHourMicros = 3'600'000'000;
constexpr std::int64_t kDayMicros = 24 * kHourMicros;

using Labels = std::vector<std::string>;

struct ReportKey {
  std::string name;
  Labels columns;
  Labels (*of)(const Origin&);
};

const std::vector<ReportKey> kReportKeys = {
    {"agent",
     {"agent", "agent_type"},
     [](const Origin& origin) { return Labels{origin.target_name, std::string(show(origin.respondent))}; }},
    {"user", {"user"}, [](const Origin& origin) { return Labels{user_of(origin)}; }},
    {"view", {"view"}, [](const Origin& origin) { return Labels{origin.view}; }},
    {"surface", {"surface"}, [](const Origin& origin) { return Labels{origin.surface}; }},
    {"model", {"model"}, [](const Origin& origin) { return Labels{origin.model}; }},
};

// After "hour", in the order of Grain.
const Labels kPeriodKeys = {"hour", "day", "week", "month", "quarter", "year"};

struct Period {
  Timestamp start;
  Timestamp end;
};

Period period_of(Timestamp moment, std::optional<std::size_t> key) {
  if (!key) return {{}, {INT64_MAX}};
  if (*key == 0) {
    const std::int64_t start = moment.micros / kHourMicros * kHourMicros;
    return {{start}, {start + kHourMicros}};
  }
  const auto grain = static_cast<Grain>(*key - 1);
  const Date first = moment.date().start_of(grain);
  return {{first.days * kDayMicros}, {first.plus(1, grain).days * kDayMicros}};
}

// What is the same for all turns of an origin.
struct Profile {
  std::size_t group = 0;
  std::int32_t person = -1;  // -1 if nobody was recorded
  bool external = false;
  bool used_model = false;
  Prices prices;
  std::size_t counted_in = SIZE_MAX;  // the last tally that has its person
};

struct Tally {
  Timestamp period;
  std::size_t group = 0;
  std::int64_t turns = 0;
  std::array<std::int64_t, 5> outcomes{};
  std::array<std::int64_t, 3> ratings{};
  std::vector<std::int64_t> latencies;
  std::vector<std::int32_t> people;
  std::optional<std::int64_t> input_tokens;
  std::optional<std::int64_t> output_tokens;
  Money cost = 0;
  std::int64_t unpriced = 0;
  std::int64_t local_successes = 0;
  std::int64_t without_model = 0;  // of those
  Timestamp last;

  std::int64_t count(Outcome outcome) const { return outcomes[static_cast<std::size_t>(outcome)]; }

  void add(const Figures& figures, const Profile& profile) {
    ++turns;
    ++ratings.at(figures.rating);
    if (figures.outcome == Figures::kRunning) return;
    ++outcomes.at(figures.outcome);
    if (figures.latency >= 0) latencies.push_back(figures.latency);
    if (figures.input_tokens >= 0) input_tokens = input_tokens.value_or(0) + figures.input_tokens;
    if (figures.output_tokens >= 0) output_tokens = output_tokens.value_or(0) + figures.output_tokens;

    const bool succeeded = figures.outcome != static_cast<std::int16_t>(Outcome::Error);
    if (profile.external) {
      const std::optional<Money> price =
          profile.prices.of_turn(succeeded, if_recorded(figures.input_tokens), if_recorded(figures.output_tokens));
      cost += price.value_or(0);
      if (!price) ++unpriced;
      return;
    }
    cost += figures.cost;
    if (figures.unpriced) ++unpriced;
    if (!succeeded) return;
    ++local_successes;
    if (!profile.used_model) ++without_model;
  }
};

Value share_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? Value(static_cast<double>(part) / static_cast<double>(whole)) : Value();
}

// The 50th, 95th and 99th by nearest rank, in milliseconds.
std::array<Value, 3> percentiles(std::vector<std::int64_t>& latencies) {
  std::array<Value, 3> found;
  auto from = latencies.begin();
  for (std::size_t i = 0; const std::int64_t percent : {50, 95, 99}) {
    if (latencies.empty()) break;
    const auto rank = latencies.begin() + ((std::ssize(latencies) * percent + 99) / 100 - 1);
    std::nth_element(from, rank, latencies.end());
    found[i++] = static_cast<double>(*rank) / 1000;
    from = rank;
  }
  return found;
}

Columns figure_columns() {
  using enum Type::Kind;
  return {
      {"turns", {Integer}},    {"answered", {Integer}},     {"clarified", {Integer}},     {"declined", {Integer}},
      {"errors", {Integer}},   {"completeness", {Float}},   {"error_rate", {Float}},      {"p50_ms", {Float}},
      {"p95_ms", {Float}},     {"p99_ms", {Float}},         {"thumbs_up", {Integer}},     {"thumbs_down", {Integer}},
      {"users", {Integer}},    {"input_tokens", {Integer}}, {"output_tokens", {Integer}}, {"cost", {Decimal, 38, 12}},
      {"unpriced", {Integer}}, {"no_model", {Float}},       {"last_asked", {Timestamp}}};
}

Row figures_of(Tally& tally) {
  using enum Outcome;
  const auto or_null = [](const std::optional<std::int64_t>& sum) { return sum ? Value(*sum) : Value(); };
  const std::int64_t answered = tally.count(Answer) + tally.count(Definition);
  const std::int64_t successes = answered + tally.count(Clarify) + tally.count(Decline);
  const std::array<Value, 3> latency = percentiles(tally.latencies);
  std::ranges::sort(tally.people);
  return {tally.turns,
          answered,
          tally.count(Clarify),
          tally.count(Decline),
          tally.count(Error),
          share_of(successes - tally.count(Decline), successes),
          share_of(tally.count(Error), successes + tally.count(Error)),
          latency[0],
          latency[1],
          latency[2],
          tally.ratings[static_cast<std::size_t>(Rating::Up)],
          tally.ratings[static_cast<std::size_t>(Rating::Down)],
          std::int64_t{std::ranges::unique(tally.people).begin() - tally.people.begin()},
          or_null(tally.input_tokens),
          or_null(tally.output_tokens),
          tally.cost == 0 && tally.unpriced > 0 ? Value() : Value(Decimal{show_money(tally.cost)}),
          tally.unpriced,
          share_of(tally.without_model, tally.local_successes),
          tally.turns > 0 ? Value(tally.last) : Value()};
}

class Reporter {
 public:
  explicit Reporter(const ReportRequest& request) : request_(request) {
    for (const std::string& word : request.by) {
      const auto period = std::ranges::find(kPeriodKeys, lower(word));
      const auto key = std::ranges::find(kReportKeys, lower(word), &ReportKey::name);
      if (key != kReportKeys.end()) {
        if (!std::ranges::contains(keys_, &*key)) keys_.push_back(&*key);
      } else if (period == kPeriodKeys.end()) {
        throw invalid(fmt::format("a report cannot be by '{}'", printable(word)))
            .hint("it can be by " + enumerate(report_keys(), "or"));
      } else if (std::exchange(period_, period - kPeriodKeys.begin())) {
        throw invalid("a report has at most one period");
      }
    }
  }

  // The walk is from the oldest turn on, so each period's tallies are done when the next begins.
  void count(Walk& walk) {
    std::vector<Profile> profiles = profiles_of(walk.origins());
    std::vector<std::size_t> latest(groups_.size(), SIZE_MAX);  // tally of each group
    Period period{{}, {INT64_MIN}};
    while (walk.next()) {
      if (walk.asked() >= period.end) period = period_of(walk.asked(), period_);
      Profile& profile = profiles[walk.origin()];
      std::size_t& at = latest[profile.group];
      if (at == SIZE_MAX || tallies_[at].period != period.start) at = open(period.start, profile.group);
      Tally& tally = tallies_[at];
      tally.add(walk.figures(), profile);
      tally.last = walk.asked();
      if (std::exchange(profile.counted_in, at) != at && profile.person >= 0) tally.people.push_back(profile.person);
    }
  }

  ResultSet result() {
    ResultSet result;
    if (period_) result.columns.push_back({"period", {*period_ == 0 ? Type::Kind::Timestamp : Type::Kind::Date}});
    for (const ReportKey* key : keys_) {
      for (const std::string& name : key->columns) result.columns.push_back({name, {Type::Kind::Text}});
    }
    result.columns.append_range(figure_columns());
    if (request_.by.empty() && tallies_.empty()) {
      groups_.resize(1);
      open({}, 0);
    }
    std::ranges::sort(tallies_, [&](const Tally& a, const Tally& b) {
      return std::tie(a.period, b.turns, groups_[a.group]) < std::tie(b.period, a.turns, groups_[b.group]);
    });
    for (Tally& tally : tallies_) {
      Row& row = result.rows.emplace_back();
      if (period_) row.push_back(*period_ == 0 ? Value(tally.period) : Value(tally.period.date()));
      for (const std::string& label : groups_[tally.group]) row.push_back(label.empty() ? Value() : Value(label));
      row.append_range(figures_of(tally));
    }
    return result;
  }

 private:
  std::vector<Profile> profiles_of(const std::vector<Origin>& origins) {
    std::map<Labels, std::size_t> groups;
    People people;
    std::vector<Profile> profiles;
    profiles.reserve(origins.size());
    for (const Origin& origin : origins) {
      Labels labels;
      for (const ReportKey* key : keys_) labels.append_range(key->of(origin));
      const auto [group, is_new] = groups.try_emplace(labels, groups.size());
      if (is_new) groups_.push_back(std::move(labels));
      const auto prices = request_.prices.find(origin.target);
      profiles.push_back({.group = group->second,
                          .person = user_of(origin).empty() ? -1 : people.number(origin),
                          .external = origin.respondent == Origin::Respondent::External,
                          .used_model = !origin.model.empty(),
                          .prices = prices != request_.prices.end() ? prices->second : Prices()});
    }
    return profiles;
  }

  std::size_t open(Timestamp period, std::size_t group) {
    if (tallies_.size() == kMaxReportRows) {
      throw Error(ErrorKind::Limit, fmt::format("the report has more than {} rows", kMaxReportRows))
          .hint("take a longer period, fewer keys, or a later start");
    }
    tallies_.push_back({period, group});
    return tallies_.size() - 1;
  }

  const ReportRequest& request_;
  std::vector<const ReportKey*> keys_;
  std::optional<std::size_t> period_;  // in kPeriodKeys
  std::vector<Labels> groups_;
  std::vector<Tally> tallies_;
};

}  // namespace

std::vector<std::string> report_keys() {
  Labels names;
  names.reserve(kReportKeys.size() + kPeriodKeys.size());
  for (const ReportKey& key : kReportKeys) names.push_back(key.name);
  names.append_range(kPeriodKeys);
  return names;
}

ResultSet report(const Log& log, const Sight& sight, const ReportRequest& request) {
  Reporter reporter(request);
  Walk walk(log, sight, {.filter = request.filter, .oldest_first = true});
  reporter.count(walk);
  return reporter.result();
}

std::string_view show(Origin::Respondent respondent) {
  static constexpr std::array kNames = {"agent", "semantic view", "external agent"};
  return kNames.at(static_cast<std::size_t>(respondent));
}

}  // namespace glossa::turns
