#include "turns/meters.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "turns/store.h"

namespace glossa::turns {
namespace {

struct MeterInfo {
  std::string_view name;
  bool histogram;
  std::vector<std::string_view> labels;
  std::string_view help;
};

// In the order of Family.
const std::vector<MeterInfo> kMeters = {
    {"glossa_turns_total", false, {"agent", "surface", "outcome"}, "Turns that have ended."},
    {"glossa_turn_duration_seconds", true, {"agent"}, "Time from a question to its reply."},
    {"glossa_model_tokens_total", false, {"model", "direction"}, "Tokens of language models."},
    {"glossa_model_cost_total", false, {"model"}, "Cost of language models, at their connections' prices."},
    {"glossa_feedback_total", false, {"rating"}, "Thumbs given."},
    {"glossa_http_requests_total", false, {"method", "route", "status"}, "HTTP requests answered."},
    {"glossa_http_request_duration_seconds", true, {"route"}, "Time that a request's handler took."},
};

constexpr std::array kBucketSeconds = {0.001, 0.005, 0.01, 0.025, 0.05, 0.1,  0.25,
                                       0.5,   1.0,   2.5,  5.0,   10.0, 30.0, 120.0};

std::string label_set(const MeterInfo& meter, const std::vector<std::string>& values) {
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += fmt::format("{}{}=\"", i > 0 ? "," : "", meter.labels.at(i));
    for (const char c : values[i]) {
      if (c == '"' || c == '\\' || c == '\n') text += '\\';
      text += c == '\n' ? 'n' : c;
    }
    text += '"';
  }
  return text;
}

}  // namespace

void Meters::add(Family family, std::vector<std::string> labels, double amount) {
  const std::scoped_lock guard(mutex_);
  Series& series = families_[family][std::move(labels)];
  series.sum += amount;
  if (!kMeters[static_cast<std::size_t>(family)].histogram) return;
  series.buckets.resize(kBucketSeconds.size() + 1);
  ++series.buckets[std::ranges::lower_bound(kBucketSeconds, amount) - kBucketSeconds.begin()];
}

std::string Meters::text() const {
  const std::scoped_lock guard(mutex_);
  std::string text;
  for (const auto& [family, all] : families_) {
    const MeterInfo& meter = kMeters[static_cast<std::size_t>(family)];
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", meter.name, meter.help,
                        meter.histogram ? "histogram" : "counter");
    for (const auto& [values, series] : all) {
      const std::string labels = label_set(meter, values);
      std::int64_t count = 0;
      for (std::size_t i = 0; i < series.buckets.size(); ++i) {
        count += series.buckets[i];
        const std::string bound = i < kBucketSeconds.size() ? fmt::to_string(kBucketSeconds[i]) : "+Inf";
        text += fmt::format("{}_bucket{{{},le=\"{}\"}} {}\n", meter.name, labels, bound, count);
      }
      text += fmt::format("{}{}{{{}}} {}\n", meter.name, meter.histogram ? "_sum" : "", labels, series.sum);
      if (meter.histogram) text += fmt::format("{}_count{{{}}} {}\n", meter.name, labels, count);
    }
  }
  return text;
}

Meters& meters_of(const Log& log) { return log.store().meters; }

}  // namespace glossa::turns
