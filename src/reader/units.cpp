// A typed number in the terms of what it is compared with.

#include <algorithm>
#include <cmath>

#include "reader/phrase.h"

namespace glossa::reader {
namespace {

bool in_currency(const semantic::View& view, std::string_view currency) {
  static const std::map<std::string_view, std::string_view> kCodes{
      {"dollar", "usd"}, {"euro", "eur"}, {"pound", "gbp"}};
  const Tokens described = name_tokens(view.description);
  const auto says = [&](const auto& entry) {
    return std::ranges::any_of(
        described, [&](const Token& word) { return word.singular == entry.first || word.text == entry.second; });
  };
  return says(*kCodes.find(currency)) || std::ranges::none_of(kCodes, says);
}

// How many of the member's units make one of the quantity's; 0 if that cannot be told.
double unit_factor(const Quantity& quantity, MemberId member, const Profile& profile) {
  static const std::map<std::string_view, double> kSeconds{
      {"second", 1}, {"minute", 60}, {"hour", 3600}, {"day", 86400}, {"week", 604800}};
  if (quantity.kind.empty()) return 1;
  if (member == kNone) return 0;
  const MemberProfile& known = profile.members[member];
  if (quantity.kind == "Measurement") return known.units.contains(quantity.unit) ? 1 : 0;
  if (quantity.kind == "Percent") return known.percent_scale / 100;
  if (quantity.kind == "Money") {
    const bool other =
        known.counts != kNone || (!known.money && (profile.named(member, "quantity") || !known.lapse.empty()));
    return !other && in_currency(profile.view, quantity.unit) ? 1 : 0;
  }
  if (quantity.unit == known.lapse || (quantity.unit == "year" && known.lapse.empty() && profile.named(member, "age")))
    return 1;
  return kSeconds.contains(quantity.unit) && kSeconds.contains(known.lapse)
             ? kSeconds.at(quantity.unit) / kSeconds.at(known.lapse)
             : 0;
}

}  // namespace

std::optional<std::vector<Value>> values_for(const Quantity& quantity, MemberId member, const Profile& profile) {
  const double factor = unit_factor(quantity, member, profile);
  if (factor == 0) return std::nullopt;
  std::vector<Value> values;
  for (const double typed : quantity.numbers) {
    const double number = factor < 1 ? typed / std::round(1 / factor) : typed * factor;
    const bool whole = number == std::floor(number) && std::abs(number) < 1e18;
    Value& value = values.emplace_back(number);
    if (whole) value = static_cast<std::int64_t>(number);
  }
  return values;
}

std::optional<std::vector<Value>> values_for(const Quantity& quantity, const semantic::Measure& measure,
                                             const Profile& profile) {
  if (measure.operands.empty()) return values_for(quantity, measure.member, profile);
  const bool fraction = measure.kind == semantic::Measure::Kind::Growth ||
                        measure.kind == semantic::Measure::Kind::Share ||
                        measure.kind == semantic::Measure::Kind::Ratio;
  if (!fraction || quantity.kind != "Percent") return values_for(quantity, measure.operands[0], profile);
  std::vector<Value> values;
  values.reserve(quantity.numbers.size());
  for (const double number : quantity.numbers) values.emplace_back(number / 100);
  return values;
}

}  // namespace glossa::reader
