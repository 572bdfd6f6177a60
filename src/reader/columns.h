#pragma once

// A question in two parts: what is asked, then a sentence that names the columns. "Which author is cited most? Return
// the name and the total."

#include "reader/assembly/assembly.h"

namespace glossa::reader {

// The first part is read alone. Each column must then be one that its answer has, or one that can stand beside those.
// Empty if the question has no such parts, or they do not fit.
std::vector<Candidate> read_with_columns(const Context& context);

}  // namespace glossa::reader
