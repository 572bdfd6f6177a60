#include "base/precedence.h"

#include <gtest/gtest.h>

#include <future>

namespace glossa {
namespace {

using namespace std::chrono_literals;

std::future<void> arrive(const std::stop_token& cancelled, std::chrono::milliseconds patience) {
  return std::async(std::launch::async, [=] { const Precedence later("index", cancelled, patience); });
}

TEST(Precedence, LaterThreadsWaitForTheFirstAtTheSameWork) {
  std::optional<Precedence> first(std::in_place, "index", std::stop_token());
  const Precedence unrelated("other", {}, 1h);
  const auto second = arrive({}, 1h);
  const auto third = arrive({}, 1h);
  EXPECT_EQ(second.wait_for(50ms), std::future_status::timeout);
  first.reset();
  EXPECT_EQ(second.wait_for(1min), std::future_status::ready);
  EXPECT_EQ(third.wait_for(1min), std::future_status::ready);
}

TEST(Precedence, StalledWorkHoldsNobodyWhoIsCancelledOrOutOfPatience) {
  const Precedence stalled("index", {});
  std::stop_source cancel;
  const auto cancelled = arrive(cancel.get_token(), 1h);
  EXPECT_EQ(arrive({}, 1ms).wait_for(1min), std::future_status::ready);
  EXPECT_EQ(cancelled.wait_for(50ms), std::future_status::timeout);
  cancel.request_stop();
  EXPECT_EQ(cancelled.wait_for(1min), std::future_status::ready);
}

}  // namespace
}  // namespace glossa
