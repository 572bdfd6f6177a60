#include "graph/packstream.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "base/error.h"
#include "base/file.h"
#include "fuzz/graph_properties.h"

namespace glossa::graph {
namespace {

std::string bytes(const std::string& hex) {
  std::istringstream in(hex);
  std::string out;
  for (int byte = 0; in >> std::hex >> byte;) out += static_cast<char>(byte);
  return out;
}

// The value in a record, as JSON, or the error.
std::string value_of(const std::string& hex) {
  try {
    return dump(decode(bytes("B1 71 " + hex)).fields[0]);
  } catch (const Error& error) {
    return error.message();
  }
}

TEST(PackStream, WritesAMessageAsTheProtocolHasIt) {
  EXPECT_EQ(encode({0x10, Json::array({"RETURN 7", Json::object(), {{"mode", "r"}}})}),
            bytes("B3 10 88 52 45 54 55 52 4E 20 37 A0 A1 84 6D 6F 64 65 81 72"));
  EXPECT_EQ(encode({0x71, {-16, -17, 127, 128, 32768}}), bytes("B5 71 F0 C8 EF 7F C9 00 80 CA 00 00 80 00"));
}

TEST(PackStream, ReadsBackValuesAtEveryChangeOfWidth) {
  Json values = {INT64_MIN, INT64_MAX, nullptr, true, false, 0.1};
  for (const std::int64_t edge : {16LL, 128LL, 32'768LL, 2'147'483'648LL}) {
    for (const std::int64_t number : {edge - 1, edge, -edge, -edge - 1}) values.push_back(number);
  }
  for (const std::size_t size : {0, 15, 16, 255, 256, 65'535, 65'536}) {
    values.push_back(std::string(size, 'x'));
    values.push_back(std::vector<int>(size, 1));
  }
  EXPECT_EQ(decode(encode({0x71, Json::array({values})})).fields[0], values);
}

TEST(PackStream, GivesNullForWhatJsonCannotHold) {
  EXPECT_EQ(value_of("92 C1 7F F8 00 00 00 00 00 00 C1 FF F0 00 00 00 00 00 00"), "[null,null]");
  EXPECT_EQ(value_of("CC 02 0A FF"), R"("0AFF")");
}

TEST(PackStream, RefusesMalformedBytes) {
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "91 ";
  const std::vector<std::pair<std::string, std::string>> cases = {{"D2 FF FF FF FF 41", "ends too soon"},
                                                                  {"D6 FF FF FF FF 01", "ends too soon"},
                                                                  {"DA FF FF FF FF", "ends too soon"},
                                                                  {"A1 01 01", "key is not a string"},
                                                                  {"81 FF", "not UTF-8"},
                                                                  {"C4", "marker is unknown"},
                                                                  {"01 01", "bytes follow"},
                                                                  {"B1 4E 01", "wrong fields"},
                                                                  {"B1 7A 01", "unknown type"},
                                                                  {"B3 50 91 A0 91 A0 92 00 00", "wrong index"},
                                                                  {"B3 50 91 A0 91 A0 92 01 01", "wrong index"},
                                                                  {"B1 44 CB 7F FF FF FF FF FF FF FF", "out of range"},
                                                                  {deep, "nested too deeply"}};
  for (const auto& [hex, reason] : cases) EXPECT_TRUE(value_of(hex).contains(reason)) << hex.substr(0, 40);
}

// The inputs that the fuzzers start from, and those in which they once found a fault.
TEST(FuzzInputs, PackStreamAndCypher) {
  for (const auto& [folder, check] : {std::pair{"tests/fuzz/packstream", fuzz::check_packstream},
                                      std::pair{"tests/fuzz/cypher", fuzz::check_cypher}}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      EXPECT_NO_THROW(check(read_source(entry.path()).text())) << entry.path();
    }
  }
}

}  // namespace
}  // namespace glossa::graph
