#include "base/error.h"

#include <gtest/gtest.h>

namespace glossa {
namespace {

std::string report(const Source& source, Span span) {
  Error error = invalid("bad word", span).hint("try another");
  error.locate(source);
  return error.report();
}

TEST(Error, UnderlinesItsPlaceCountingCharacters) {
  const Source source("a.sql", "one\r\nsé two three\r\n");
  EXPECT_EQ(report(source, source.span(9, 12)),
            "bad word\n --> a.sql:2:4\n  |\n2 | sé two three\n  |    ^^^\nhint: try another");
}

TEST(Error, NeverQuotesAnotherSource) {
  const Source one("a.sql", "text");
  const Source other("b.sql", "text");
  EXPECT_EQ(report(other, one.span(0, 4)), "bad word\nhint: try another");
}

TEST(Source, FragmentsPointIntoTheOutermostText) {
  const Source file("a.sql", "x $$expr: 'a + b'$$");
  const Source yaml = file.fragment("expr: 'a + b'", file.span(2, 19));
  const Source expr = yaml.fragment("a + b", yaml.span(6, 13));
  EXPECT_EQ(expr.span(4, 5).begin, 15U);
  EXPECT_TRUE(file.owns(expr.span(4, 5)));
}

}  // namespace
}  // namespace glossa
