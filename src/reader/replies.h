#pragma once

#include "reader/reader.h"

namespace glossa::reader {

// The choice of a clarifying question that a reply picks: by number, by assent if there is one choice, or by words that
// only one label has. Null if it picks none.
const Reading::Choice* chosen_by(std::string_view reply, const Reading& asked);

}  // namespace glossa::reader
