#include "base/calendar.h"

#include <gtest/gtest.h>

namespace glossa {
namespace {

TEST(Calendar, FindsTheStartOfEachPeriod) {
  const Date day = *Date::parse("2026-11-18");
  EXPECT_EQ(day.start_of(Grain::Week).iso(), "2026-11-16");
  EXPECT_EQ(day.start_of(Grain::Quarter).iso(), "2026-10-01");
  EXPECT_EQ(day.start_of(Grain::Year).iso(), "2026-01-01");
}

TEST(Calendar, AddingMonthsStopsAtTheMonthsEnd) {
  EXPECT_EQ(Date::parse("2024-03-31")->plus(-1, Grain::Month).iso(), "2024-02-29");
}

TEST(Calendar, ParsesOnlyRealMoments) {
  EXPECT_EQ(Timestamp::parse("2026-11-18 10:00")->iso(), "2026-11-18T10:00:00");
  EXPECT_EQ(Timestamp::parse("1969-12-31T23:59:59.5Z")->iso(), "1969-12-31T23:59:59.500000");
  EXPECT_FALSE(Timestamp::parse("2026-02-30"));
  EXPECT_FALSE(Timestamp::parse("2026-02-01 noon"));
  EXPECT_FALSE(Date::parse("01-02-03"));
}

}  // namespace
}  // namespace glossa
