#pragma once

// What the orchestrating model is told.

#include "agent/model_orchestrator.h"

namespace glossa::agent {

// How a reply starts that is no answer.
inline constexpr std::string_view kDeclineMark = "DECLINE:";
inline constexpr std::string_view kQuestionMark = "QUESTION:";

inline constexpr std::string_view kQuerySchema =
    R"({"type":"object","properties":{"query":{"type":"string"}},"required":["query"],"additionalProperties":false})";

// The instructions and the conversation, without tools. `found` is what the lookup of the question gave.
models::Prompt opening_prompt(const Specification& specification, const Request& request, const std::string& found,
                              Date today);

std::string describe_analyst(const ToolSpec& tool, std::span<const analyst::ViewSource> views);
// A name that every wire format takes, and that none of `taken` has.
std::string wire_name(const std::string& name, const std::vector<models::ToolDefinition>& taken);

std::string show_rows(const ResultSet& result);
// Cut at `limit` bytes, with a note if it was.
std::string shortened(std::string text, std::size_t limit);

}  // namespace glossa::agent
