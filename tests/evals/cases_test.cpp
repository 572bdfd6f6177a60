#include "evals/cases.h"

#include <gtest/gtest.h>

namespace glossa::evals {
namespace {

std::string fault_in(const std::string& line) {
  try {
    read_cases({"set", line});
    return "";
  } catch (const Error& error) {
    return error.message();
  }
}

TEST(Cases, ALineThatWouldCheckSomethingElseThanItSaysIsRefused) {
  for (const auto& [line, fault] : std::vector<std::pair<std::string, std::string>>{
           {R"({"question": "a", "rows": [[1]], "ordred": true})", "did you mean ordered?"},
           {R"({"question": "a", "rows": [[1]], "Tools": []})", "did you mean tools?"},
           {R"({"question": "a", "rows": [[1]], "definition": "x"})", "did you mean definitions?"},
           {R"({"question": "a", "expected_rows": [[1]]})", "unknown key 'expected_rows'"},
           {R"({"question": "a", "answer": 4})", "unknown key 'answer'"},
           {R"({"question": "a", "rows": [[]]})", "a list of lists"},
           {R"({"question": "a", "rows": [1]})", "a list of lists"},
           {R"({"question": "a", "rows": [[1]], "ordered": [0]})", "counted from 1"},
           {R"({"question": "a", "rows": [[1]], "alternatives": [[[2]]]})", "has 'rows' or 'gold_sql'"},
           {R"({"question": "a", "now": 2026})", "not a timestamp"},
           {R"({"question": 1})", "'question' is text"},
           {R"({"question": " "})", "no 'question'"},
           {R"({"question": "a",})", "not well-formed"}}) {
    EXPECT_TRUE(fault_in(line).contains(fault)) << line << ": " << fault_in(line);
  }
  EXPECT_EQ(fault_in(R"({"question": "a", "note": "b", "source": "c", "tags": [], "rows": null})"), "");
}

}  // namespace
}  // namespace glossa::evals
