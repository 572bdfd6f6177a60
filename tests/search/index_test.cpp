#include "search/index.h"

#include <gtest/gtest.h>

namespace glossa::search {
namespace {

std::vector<std::size_t> find(std::string_view query) {
  Index index;
  index.add(0, "money paid back after a delivery", 1);
  index.add(1, "Late Deliveries", 10);
  index.add(2, "Délivery", 10);
  index.add(3, "tier 2024", 10);
  index.add(4, "Cancellation", 10);
  index.add(5, "Выручка 純売上高", 10);
  std::vector<std::size_t> documents;
  for (const Index::Hit& hit : index.find(query, 10)) documents.push_back(hit.document);
  return documents;
}

TEST(Index, RanksHeavierAndShorterFieldsFirst) { EXPECT_EQ(find("DELIVERY"), (std::vector<std::size_t>{2, 1, 0})); }

TEST(Index, ForgivesATypoOnlyInALongWord) {
  EXPECT_EQ(find("delivrey").size(), 3U);
  EXPECT_TRUE(find("tear 2025").empty());
}

TEST(Index, ForgivesInflectionsAndReadsOtherScripts) {
  EXPECT_EQ(find("cancelled"), std::vector<std::size_t>{4});
  for (const char* query : {"ВЫРУЧКА", "вырочка", "売上"}) EXPECT_EQ(find(query), std::vector<std::size_t>{5}) << query;
}

}  // namespace
}  // namespace glossa::search
