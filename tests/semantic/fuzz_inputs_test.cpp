// The inputs that the fuzzers start from, and those in which they once found a fault.

#include <gtest/gtest.h>

#include <filesystem>

#include "base/file.h"
#include "fuzz/properties.h"

namespace glossa::fuzz {
namespace {

void check_all(const std::string& folder, void (*check)(const std::string&)) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    EXPECT_NO_THROW(check(read_source(entry.path()).text())) << entry.path();
  }
}

TEST(FuzzInputs, Queries) { check_all("tests/fuzz/query", check_query); }
TEST(FuzzInputs, Views) { check_all("tests/fuzz/view", check_view); }

}  // namespace
}  // namespace glossa::fuzz
