#include <ranges>

#include "reader/hire.h"

namespace glossa::reader {
namespace {

using Outcome = Reading::Outcome;

// Reads the turns of a conversation, which " >> " separates.
std::string reading_of(std::string_view conversation) {
  Reading reading;
  for (bool first = true; const auto turn : std::views::split(conversation, std::string_view(" >> "))) {
    Situation situation = today();
    situation.previous = std::exchange(first, false) ? nullptr : &reading;
    reading = read(std::string_view(turn), hire(), situation);
  }
  if (reading.outcome == Outcome::Answer) return semantic::restate(hire().view(), reading.analysis);
  return reading.outcome == Outcome::Clarify ? "CLARIFY" : "DECLINE";
}

TEST(Reader, ReadsEachListedQuestion) {
  const std::string text = read_file("tests/reader/readings.txt");
  std::string_view question;
  int count = 0;
  for (const auto range : std::views::split(text, '\n')) {
    const std::string_view line(range);
    if (line.starts_with("  ")) {
      EXPECT_EQ(reading_of(question), trim(line)) << "for: " << question;
      ++count;
    }
    question = line;
  }
  EXPECT_GT(count, 100);
}

TEST(Reader, NamesTheWordsThatItCannotPlace) {
  const Reading reading = read("revenue from electric rentals by weather", hire(), today());
  EXPECT_EQ(reading.unplaced, (std::vector<std::string>{"electric", "weather"}));
  EXPECT_TRUE(reading.message.contains("\"electric\" or \"weather\"")) << reading.message;
}

TEST(Reader, OffersOnlyExamplesThatItCanAnswer) {
  const std::vector<std::string> examples = hire().examples(8);
  EXPECT_EQ(examples.size(), 8U);
  for (const std::string& each : examples) EXPECT_EQ(read(each, hire(), today()).outcome, Outcome::Answer) << each;
  EXPECT_TRUE(asks_for_examples("Hi, what can I ask?"));
  EXPECT_FALSE(asks_for_examples("help me find revenue"));
}

TEST(Reader, RefusesALongQuestionAndGivesUpOnATangledOne) {
  EXPECT_THROW(read(std::string(kMaxQuestionBytes + 1, 'a'), hire(), today()), Error);
  for (const std::string_view words : {"student ", "harbour or ", "2025 to ", "top ", "may revenue and ", "( "}) {
    std::string question;
    for (int copy = 0; copy < 32; ++copy) question += words;
    EXPECT_NE(read(question, hire(), today()).outcome, Outcome::Answer) << words;
  }
}

TEST(Reader, TellsWhetherTwoQuestionsMeanTheSame) {
  const auto same = [](const char* a, const char* b) { return same_meaning(a, b, hire(), today()); };
  EXPECT_TRUE(same("2025 revenue by channel", "By channel, what was revenue in 2025?"));
  EXPECT_TRUE(same("What is the helmet index?", "helmet index, please"));
  EXPECT_FALSE(same("top 3 bikes by revenue", "top 5 bikes by revenue"));
  EXPECT_FALSE(same("revenue in 2025", "revenue in 2024"));
  EXPECT_FALSE(same("helmet index from Harbour to Museum", "helmet index from Museum to Harbour"));
  EXPECT_FALSE(same("helmet index for Web", "helmet index not for Web"));
}

}  // namespace
}  // namespace glossa::reader
