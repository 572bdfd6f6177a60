#pragma once

// What a model is told so that it can read one question over one view.

#include "analyst/consult.h"

namespace glossa::analyst {

inline constexpr std::size_t kMaxMembersShown = 80;

// Its reply is {"action": "analysis" | "keep" | "sql" | "decline", "analysis": {...}, "sql": "...", "rule": "..."}.
// With `proposal`, it is to check that against the view's rules.
models::Prompt brief(const ViewSource& source, const Inquiry& inquiry, const reader::Survey& survey,
                     const semantic::Analysis* proposal, models::Format format);

}  // namespace glossa::analyst
