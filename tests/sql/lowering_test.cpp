#include "sql/dialects/lowering.h"

#include <gtest/gtest.h>

#include "sql/tree.h"

namespace glossa::sql {
namespace {

ExprPtr followed(const std::string& path) { return followed_path(column("V"), *literal(path)); }

TEST(Lowering, FollowsAnIndexOnlyAsItIsWritten) {
  ASSERT_NE(followed("tags[12]"), nullptr);
  EXPECT_EQ(to_text(followed("tags[12]")->args[1]->value), "12");
  for (const char* path : {"tags[99999999999999999999]", "tags[-1]", "tags[1x]"}) {
    EXPECT_EQ(followed(path), nullptr) << path;
  }
}

}  // namespace
}  // namespace glossa::sql
