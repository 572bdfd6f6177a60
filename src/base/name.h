#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace glossa {

// Identifiers are held as stored: unquoted ones in upper case, quoted ones as written. They compare exactly.

// Whether `text` can be written without quotes, reserved words aside.
bool is_plain_identifier(std::string_view text);
// Always in double quotes.
std::string quote_identifier(std::string_view identifier);
// As a user would write it: in quotes only where folding would change it.
std::string show_identifier(std::string_view identifier);
// The identifier that a label from outside SQL stands for, such as a YAML name or a CSV header: folded if plain,
// unquoted if in double quotes, else kept as it is.
std::string identifier_from_label(std::string_view label);

// A dotted name, such as DB.SCHEMA.TABLE or TABLE.COLUMN.
struct Name {
  std::vector<std::string> parts;
  Span span;

  const std::string& last() const { return parts.back(); }
  std::string show() const;
  bool operator==(const Name& other) const { return parts == other.parts; }
};

}  // namespace glossa
