#include "base/name.h"

#include <algorithm>

#include "base/text.h"

namespace glossa {
namespace {

bool starts_identifier(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_identifier(char c) { return starts_identifier(c) || is_digit(c) || c == '$'; }

}  // namespace

bool is_plain_identifier(std::string_view text) {
  return !text.empty() && starts_identifier(text.front()) && std::ranges::all_of(text, continues_identifier);
}

std::string quote_identifier(std::string_view identifier) {
  std::string quoted = "\"";
  for (const char c : identifier) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string show_identifier(std::string_view identifier) {
  const bool plain = is_plain_identifier(identifier) && upper(identifier) == identifier;
  return plain ? std::string(identifier) : quote_identifier(identifier);
}

std::string identifier_from_label(std::string_view label) {
  if (is_plain_identifier(label)) return upper(label);
  if (label.size() < 3 || label.front() != '"' || label.back() != '"') return std::string(label);
  std::string identifier;
  for (std::size_t i = 1; i + 1 < label.size(); i += label[i] == '"' ? 2 : 1) identifier += label[i];
  return identifier;
}

std::string Name::show() const {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ".") + show_identifier(part);
  return text;
}

}  // namespace glossa
