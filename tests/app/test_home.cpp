#include "app/test_home.h"

#include <fmt/format.h>

namespace glossa {

namespace {

// Results must not depend on whether this machine has the embedding model. tests/servers/ tests with it.
const int kWithoutModel = ::setenv("GLOSSA_EMBEDDING_MODEL", "/no-embedding-model", 1);

}  // namespace

std::string show_rows(const ResultSet& result) {
  std::string text;
  for (const Row& row : result.rows) {
    for (const Value& value : row) {
      const auto* real = std::get_if<double>(&value);
      text += (&value == row.data() ? "" : " | ") + (real != nullptr ? fmt::format("{:.10g}", *real) : to_text(value));
    }
    text += "\n";
  }
  return text;
}

}  // namespace glossa
