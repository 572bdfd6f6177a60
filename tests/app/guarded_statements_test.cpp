// The server's tests try each line of statements.txt without the right to it. This sees to it that none is missing.

#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>

#include "app/test_home.h"
#include "base/file.h"

namespace glossa {
namespace {

class GuardedStatements : public testing::Test {
 protected:
  GuardedStatements() {
    const Source file = read_source("tests/servers/statements.txt");
    for (const auto part : std::views::split(file.text(), '\n')) {
      const std::string_view line(part);
      const std::size_t bar = line.find("| ");
      if (!line.starts_with('#') && bar != std::string_view::npos)
        lines_.push_back(std::string(line.substr(bar + 2)) + " ");
    }
  }

  // The server's tests derive the other spellings from a line.
  static std::string usual_spelling(std::string text) {
    if (text.starts_with("DESC ")) text.replace(0, 4, "DESCRIBE");
    if (const std::size_t at = text.find("GLOSSARY"); at != std::string::npos) text.replace(at, 8, "ONTOLOGY");
    return text;
  }

  bool starts_a_line(const std::string& words) const {
    return std::ranges::any_of(lines_, [&](const std::string& line) {
      return line.starts_with(words + " ") || line.starts_with(words + "(");
    });
  }

  bool is_in_a_line(const std::string& text) const {
    return std::ranges::any_of(lines_, [&](const std::string& line) { return line.contains(text); });
  }

  const session::Registry& registry() { return home_.home.services().registry; }

 private:
  TestHome home_;
  std::vector<std::string> lines_;
};

TEST_F(GuardedStatements, CoverEveryStatement) {
  for (const session::Statement& statement : registry().statements) {
    EXPECT_TRUE(starts_a_line(usual_spelling(statement.words))) << statement.words;
  }
  for (const auto& [kind, create] : registry().creators) {
    EXPECT_TRUE(starts_a_line("CREATE " + std::string(info(kind).keyword))) << info(kind).keyword;
  }
}

TEST_F(GuardedStatements, CoverEveryFunction) {
  for (const auto& [name, function] : registry().functions) {
    EXPECT_TRUE(is_in_a_line(" " + usual_spelling(name) + "(")) << name;
  }
  for (const auto& [name, function] : registry().computed) EXPECT_TRUE(is_in_a_line(" " + name + "(")) << name;
}

TEST_F(GuardedStatements, CoverEverySystemView) {
  for (const auto& [name, rows] : registry().information_schema) {
    EXPECT_TRUE(is_in_a_line("INFORMATION_SCHEMA." + name + " ")) << name;
  }
  for (const auto& [name, view] : registry().local_views) {
    EXPECT_TRUE(is_in_a_line("SNOWFLAKE.LOCAL." + name + " ")) << name;
  }
}

}  // namespace
}  // namespace glossa
