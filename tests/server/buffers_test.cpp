#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "scratch_folder.h"
#include "server/event_stream.h"
#include "server/gzip.h"
#include "server/statements/spool.h"

namespace glossa::server {
namespace {

std::string random_text(std::mt19937& random, std::size_t size) {
  std::string text(size, ' ');
  for (char& c : text) c = static_cast<char>('a' + random() % 4);
  return text;
}

TEST(Spool, GivesBackTheNewestTextsAndNeverAWrongOne) {
  constexpr std::size_t kCapacity = 20'000;
  const ScratchFolder folder;
  Spool spool(folder / "", kCapacity);
  std::mt19937 random(1);
  std::vector<std::pair<Spool::Ticket, std::string>> kept;
  for (int round = 0; round < 50; ++round) {
    const std::string text = random_text(random, 2'000 + random() % 5'000);
    kept.insert(kept.begin(), {spool.put(text), text});
    std::size_t since = 0;
    for (const auto& [ticket, expected] : kept) {
      since += expected.size();
      ASSERT_EQ(spool.get(ticket), since <= kCapacity ? std::optional(expected) : std::nullopt);
    }
  }
}

TEST(Gzip, InflatesUpToTheLimitAndRefusesWhatIsCutShort) {
  std::mt19937 random(1);
  for (const std::size_t size : {1, 2, 100, 1'000, 70'000}) {
    const std::string text = random_text(random, size);
    const std::string packed = gzip(text);
    EXPECT_EQ(gunzip(packed, size), text);
    EXPECT_EQ(gunzip(packed, size - 1), std::nullopt);
    EXPECT_THROW(gunzip(packed.substr(0, packed.size() - 1), size), Error);
  }
}

TEST(EventStream, NoTextStartsAnEventOfItsOwn) {
  EventStream events;
  events.send("a", "1");
  EXPECT_EQ(events.offset_of(1), std::string::npos);
  events.close("b", "x\n\nevent: forged");
  events.send("c", "too late");
  const EventStream::Part part = events.read(events.offset_of(1));
  EXPECT_EQ(part.text, "event: b\ndata: x\ndata: \ndata: event: forged\n\n");
  EXPECT_TRUE(part.last);
}

}  // namespace
}  // namespace glossa::server
