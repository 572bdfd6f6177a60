#include "cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "base/text.h"

namespace glossa::cli {
namespace {

constexpr int kBarWidth = 30;
constexpr auto kRedrawAfter = std::chrono::milliseconds(150);
constexpr const char* kEraseLine = "\r\x1B[K";

// Empty until there is enough to go by.
std::string time_left(double share, std::chrono::duration<double> elapsed) {
  if (elapsed.count() < 2 || share < 0.02) return "";
  const auto seconds = static_cast<int>(elapsed.count() * (1 - share) / share) + 1;
  return seconds < 100 ? fmt::format(", {} s left", seconds) : fmt::format(", {} min left", (seconds + 30) / 60);
}

}  // namespace

void ProgressBar::show(double share, std::string_view label) {
  const auto now = std::chrono::steady_clock::now();
  if (now - drawn_ < kRedrawAfter || ::isatty(STDERR_FILENO) == 0) return;
  drawn_ = now;
  visible_ = true;
  share = std::clamp(share, 0.0, 1.0);
  fmt::print(stderr, "{}[{:<{}}] {:.0f}%{}  {:.24}", kEraseLine,
             std::string(static_cast<std::size_t>(kBarWidth * share), '#'), kBarWidth, 100 * share,
             time_left(share, now - started_), printable(label));
}

void ProgressBar::count(std::size_t done, std::size_t total) {
  show(total == 0 ? 1 : static_cast<double>(done) / static_cast<double>(total), fmt::format("{}/{}", done, total));
}

void ProgressBar::clear() {
  if (visible_) std::fputs(kEraseLine, stderr);
  visible_ = false;
}

}  // namespace glossa::cli
