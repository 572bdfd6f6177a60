#include "base/yaml.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace glossa {
namespace {

std::string failure(const std::string& text) {
  const Source source("f.yaml", text);
  try {
    within(source, [&] { parse_yaml(source).require("name"); });
  } catch (const Error& error) {
    return error.report();
  }
  return "";
}

TEST(Yaml, KeepsScalarsAsWrittenAndExpandsMerges) {
  const Yaml root = parse_yaml({"f.yaml",
                                "\xEF\xBB\xBF"
                                "a: &x {code: 007, on: no}\nb: {<<: *x, on: yes}\n"});
  EXPECT_EQ(root.require("b").text("code"), "007");
  EXPECT_TRUE(root.require("b").require("on").flag());
}

TEST(Yaml, ErrorsNameThePlaceAndAFix) {
  EXPECT_EQ(failure("x: 1\nnmae: a\n"),
            "unknown key 'nmae'\n --> f.yaml:2:1\n  |\n2 | nmae: a\n  | ^^^^\nhint: did you mean name?");
  EXPECT_TRUE(failure("name: a\nname: b\n").contains("given twice\n --> f.yaml:2:1"));
  EXPECT_TRUE(failure("name: a: b\n").contains("f.yaml:1:8"));
  EXPECT_TRUE(failure("name: a\n---\nname: b\n").contains("second YAML document"));
  EXPECT_TRUE(failure("name: caf\xE9\n").contains("not UTF-8"));
}

TEST(Yaml, RefusesAliasBombsAndDeepNesting) {
  std::string bomb = "k0: &k0 [x, x, x, x]\n";
  for (int i = 1; i < 30; ++i) {
    const std::string alias = "*k" + std::to_string(i - 1);
    bomb += "k" + std::to_string(i) + ": &k" + std::to_string(i) + " [" + alias + ", " + alias + ", " + alias + "]\n";
  }
  EXPECT_TRUE(failure(bomb).contains("aliases repeat"));
  EXPECT_TRUE(failure(std::string(500, '[') + std::string(500, ']')).contains("nested"));
}

}  // namespace
}  // namespace glossa
