#pragma once

// An Analysis as JSON, in the names that describe_view() shows. Models and MCP clients write it.
//
//   {"measures": ["net_revenue"], "group_by": ["customers.region", {"grain": "month"}],
//    "where": [{"field": "orders.channel", "op": "=", "values": ["web"]}],
//    "period": {"from": "2026-01-01", "to": "2026-06-30"}}

#include "analyst/source.h"
#include "base/json.h"

namespace glossa::analyst {

// Measures, groups and conditions in one Analysis, with each use of a named measure counted.
inline constexpr std::size_t kMaxAnalysisParts = 500;
inline constexpr std::size_t kMaxConditionValues = 1000;  // in all
inline constexpr std::size_t kMaxAnalysisBytes = 100'000;

// Neither form has recursion or $ref, and both have an object at the root, so either can be put inside another schema.
enum class SchemaForm {
  Open,    // keys are optional, so answers are short: for MCP, tool calls and llama.cpp's grammars
  Strict,  // every key is required, with no unions: for OpenAI's and Anthropic's structured output
};

Json analysis_schema(SchemaForm form);
// What the schema's descriptions say, with examples: for a prompt, since a grammar is not shown to the model.
std::string analysis_guide();

// Null, "", [], false and 0 stand for a key that is left out. A private member is as unknown as one that is absent.
// Text values take the data's spelling, and one that matches nothing is refused. The result can be planned.
// An Error names the place in the JSON, and its hint says how to mend it: give a model Error::report().
semantic::Analysis read_analysis(const Json& json, const ViewSource& source);

// For each measure that has a column, the name that the JSON gives it, or "".
std::vector<std::string> measure_names(const Json& json);

// Reading it back gives an analysis with the same result.
Json write_analysis(const semantic::Analysis& analysis, const semantic::View& view);

}  // namespace glossa::analyst
