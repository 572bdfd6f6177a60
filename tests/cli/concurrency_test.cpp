#include <fmt/format.h>
#include <gtest/gtest.h>

#include <future>

#include "cli/real_program.h"

namespace glossa {
namespace {

namespace fs = std::filesystem;

// Two tables that are always loaded together, in versions whose two sums are equal.
class Concurrency : public testing::Test {
 protected:
  static constexpr int kRows = 2000;

  void SetUp() override {
    ASSERT_EQ(load(1).status, 0);
    glossa.json({"sql",
                 "CREATE SEMANTIC VIEW d.s.v TABLES (d.s.bought, d.s.sold) "
                 "METRICS (bought.purchases AS SUM(n), sold.sales AS SUM(n))"});
  }

  Finished load(int version, const std::string& under = "") const {
    std::string text = "id,n\n";
    for (int row = 0; row < kRows; ++row) text += fmt::format("{},{}\n", row, version);
    return glossa.run({"load", glossa.folder.write("bought.csv", text), glossa.folder.write("sold.csv", text), "--into",
                       "d.s", "--replace"},
                      "", under);
  }

  // The version that a question sees, which must be one whole version.
  int ask() const {
    const Json rows = glossa.json({"ask", "total purchases and sales"}).at("rows");
    EXPECT_EQ(rows.at(0).at(0), rows.at(0).at(1));
    EXPECT_EQ(rows[0][0].get<int>() % kRows, 0);
    return rows[0][0].get<int>() / kRows;
  }

  void expect_no_stray_files() const {
    glossa.json({"sql", "CREATE ROLE sweeper"});
    EXPECT_EQ(std::distance(fs::directory_iterator(glossa.home + "/tables"), {}), 2);
  }

  Program glossa;
};

TEST_F(Concurrency, QuestionsSeeWholeVersionsWhileLoadsRun) {
  constexpr int kLast = 8;
  auto loader = std::async(std::launch::async, [&] {
    for (int version = 2; version <= kLast; ++version) EXPECT_EQ(load(version).err, "");
  });
  int seen = 1;
  while (loader.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    const int version = ask();
    EXPECT_GE(version, seen);
    seen = version;
  }
  EXPECT_EQ(ask(), kLast);
  expect_no_stray_files();
}

TEST_F(Concurrency, AKilledLoadLeavesTheOldVersionOrTheNew) {
  int stored = 1;
  for (int version = 2; version <= 8; ++version) {
    const bool acknowledged = load(version, fmt::format("timeout -s KILL {}", 0.025 * version)).status == 0;
    const int seen = ask();
    EXPECT_TRUE(seen == version || (seen == stored && !acknowledged)) << seen;
    stored = seen;
  }
  expect_no_stray_files();
}

TEST(FirstUse, ManyCommandsCanMakeOneHomeAtOnce) {
  const Program glossa;
  std::vector<std::future<Json>> commands(6);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    commands[i] =
        std::async(std::launch::async, [&, i] { return glossa.json({"sql", fmt::format("CREATE DATABASE d{}", i)}); });
  }
  commands.clear();
  EXPECT_EQ(glossa.json({"sql", "SHOW DATABASES"})["rows"].size(), 6U);
}

}  // namespace
}  // namespace glossa
