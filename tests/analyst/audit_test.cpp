#include "analyst/audit.h"

#include <algorithm>
#include <ranges>

#include "reader/hire.h"

namespace glossa::analyst {
namespace {

using reader::hire;
using semantic::Analysis;

// The reader's listed questions stand in for those that a model reads: their right analyses are known.
std::vector<std::pair<std::string, Analysis>> answered() {
  std::vector<std::pair<std::string, Analysis>> all;
  const std::string text = reader::read_file("tests/reader/readings.txt");
  for (const auto range : std::views::split(text, '\n')) {
    const std::string line(range.begin(), range.end());
    if (line.starts_with(' ') || line.starts_with('#') || line.contains(">>")) continue;
    const reader::Reading reading = reader::read(line, hire(), reader::today());
    if (reading.outcome == reader::Reading::Outcome::Answer) all.emplace_back(line, reading.analysis);
  }
  return all;
}

std::vector<std::string> faults(const std::string& question, const Analysis& analysis) {
  Footprint print;
  print.add(hire().view(), analysis);
  return audit(print, reader::survey(question, hire(), reader::today()),
               {hire().view(), reader::today().today, question})
      .faults;
}

TEST(Audit, SeldomRefusesARightReading) {
  const auto all = answered();
  std::string refused;
  for (const auto& [question, analysis] : all) {
    if (const auto found = faults(question, analysis); !found.empty()) refused += question + ": " + found[0] + "\n";
  }
  EXPECT_LT(std::ranges::count(refused, '\n') * 10, std::ssize(all)) << refused;
}

TEST(Audit, SeldomMissesADroppedConditionOrPeriod) {
  int spoilt = 0;
  std::string missed;
  for (const auto& [question, analysis] : answered()) {
    Analysis loose = analysis;
    loose.conditions.clear();
    for (semantic::Measure& measure : loose.measures) {
      for (semantic::Measure* leaf : semantic::leaves(measure)) leaf->period.reset();
    }
    if (loose == analysis) continue;
    ++spoilt;
    if (faults(question, loose).empty()) missed += question + "\n";
  }
  EXPECT_LT(std::ranges::count(missed, '\n') * 10, spoilt) << missed;
}

}  // namespace
}  // namespace glossa::analyst
