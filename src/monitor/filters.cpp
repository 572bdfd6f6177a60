#include "monitor/filters.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/number.h"
#include "base/text.h"
#include "turns/contract.h"

namespace glossa::monitor {
namespace {

using turns::Filter;
using turns::Outcome;

constexpr std::int64_t kMinuteMicros = 60'000'000;
const std::vector<std::string> kRatingWords = {"none", "up", "down"};  // in the order of Rating

std::size_t choose_word(std::string_view text, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, lower(trim(text)));
  if (found == words.end()) throw invalid(fmt::format("'{}' is none of {}", printable(text), enumerate(words)));
  return found - words.begin();
}

void set_outcomes(Filter& filter, const std::string& text) {
  std::vector<std::string> words;
  for (int i = 0; i <= static_cast<int>(Outcome::Error); ++i) words.emplace_back(show(static_cast<Outcome>(i)));
  for (const auto word : std::views::split(text, ',')) {
    filter.outcomes.insert(static_cast<Outcome>(choose_word(std::string_view(word), words)));
  }
}

void set_until(Filter& filter, const std::string& text) {
  const bool whole_day = Date::parse(text).has_value();
  filter.until = {filter_moment(text).micros + (whole_day ? kMinuteMicros * 24 * 60 : 0)};
}

}  // namespace

std::span<const FilterKey> filter_keys() {
  using Text = const std::string&;
  static const std::vector<FilterKey> kKeys = {
      {"agent", "NAME", "Put to this agent or external agent, or straight to this semantic view",
       [](Filter& filter, Text text) { filter.target_name = text; }},
      {"view", "NAME", "Answered from this semantic view", [](Filter& filter, Text text) { filter.view = text; }},
      {"user", "NAME", "Asked by this user", [](Filter& filter, Text text) { filter.user = text; }},
      {"surface", "NAME", "Asked through cli, agents, analyst, mcp, sql, web or eval",
       [](Filter& filter, Text text) { filter.surface = text; }},
      {"outcome", "WORD,...", "answer, definition, clarify, decline or error", set_outcomes},
      {"feedback", "WORD", "up, down or none",
       [](Filter& filter, Text text) { filter.rating = static_cast<turns::Rating>(choose_word(text, kRatingWords)); }},
      {"contains", "TEXT", "With this in the question", [](Filter& filter, Text text) { filter.words = text; }},
      {"conversation", "ID", "In this thread", [](Filter& filter, Text text) { filter.conversation = text; }},
      {"since", "TIME", "From this date or time in UTC on, or for the last 24h, 7d...",
       [](Filter& filter, Text text) { filter.from = filter_moment(text); }},
      {"until", "TIME", "Before this time, or to the end of this date", set_until},
  };
  return kKeys;
}

Timestamp filter_moment(const std::string& text) {
  static const std::map<char, std::int64_t> kMinutes = {{'m', 1}, {'h', 60}, {'d', 24 * 60}, {'w', 7 * 24 * 60}};
  if (const std::optional<Timestamp> moment = turns::parse_utc(text)) return *moment;
  if (!text.empty() && text.size() < 7 && kMinutes.contains(text.back())) {
    if (const auto count = parse_count<std::int64_t>(text.substr(0, text.size() - 1))) {
      return {Timestamp::now().micros - (*count * kMinutes.at(text.back()) * kMinuteMicros)};
    }
  }
  throw invalid(fmt::format("'{}' is not a time", printable(text)))
      .hint("write 2027-01-31, 2027-01-31T08:00:00Z, or how long ago: 30m, 24h, 7d, 4w");
}

const std::string& rating_word(turns::Rating rating) { return kRatingWords.at(static_cast<std::size_t>(rating)); }

void read_filter(sql::Parser& parser, Filter& filter) {
  if (parser.accept(",")) return;
  std::vector<std::string> known;
  for (const FilterKey& key : filter_keys()) {
    known.push_back(upper(key.name));
    if (!parser.accept(known.back() + " =")) continue;
    const Span place = parser.span();
    try {
      return key.set(filter, parser.string());
    } catch (Error& error) {
      throw std::move(error).at(place);
    }
  }
  throw parser.unexpected("a filter, such as AGENT = 'name'", known);
}

}  // namespace glossa::monitor
