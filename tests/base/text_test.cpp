#include "base/text.h"

#include <gtest/gtest.h>

namespace glossa {
namespace {

TEST(Text, FoldsCaseAndAccents) { EXPECT_EQ(fold("São PAULO Straße Łódź Bjørnøy"), "sao paulo strasse lodz bjornoy"); }

TEST(Text, WordsKeepTheirPlaces) {
  const auto found = words("net_revenue, Zürich?");
  ASSERT_EQ(found.size(), 3U);
  EXPECT_EQ(found[2].text, "zurich");
  EXPECT_EQ(found[2].begin, 13U);
  EXPECT_EQ(found[2].end, 20U);
}

TEST(Text, BothNumbersOfANounShareASingular) {
  for (const auto& [one, many] : {std::pair{"category", "categories"},
                                  {"box", "boxes"},
                                  {"status", "statuses"},
                                  {"warehouse", "warehouses"},
                                  {"sku", "skus"},
                                  {"movie", "movies"},
                                  {"class", "classes"},
                                  {"branch", "branches"},
                                  {"sale", "sales"}}) {
    EXPECT_EQ(singular(one), singular(many)) << one;
  }
  EXPECT_NE(singular("gross"), singular("gros"));
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  EXPECT_EQ(nearest("slect", {"SET", "SELECT"}), "SELECT");
  EXPECT_EQ(nearest("form", {"FROM"}), "FROM");
  EXPECT_EQ(nearest("banana", {"SET", "SELECT"}), std::nullopt);
}

}  // namespace
}  // namespace glossa
