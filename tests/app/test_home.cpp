#include "app/test_home.h"

#include <fmt/format.h>

namespace glossa {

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
