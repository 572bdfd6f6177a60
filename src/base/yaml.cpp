#include "base/yaml.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace glossa {
namespace {

void expect(const Yaml& node, Yaml::Kind kind, std::string_view shape, const char* hint) {
  if (node.kind == kind || node.kind == Yaml::Kind::Null) return;
  const std::string subject = node.key.empty() ? "this" : "'" + node.key + "'";
  throw invalid(fmt::format("{} must be {}", subject, shape), node.key.empty() ? node.span : node.key_span).hint(hint);
}

}  // namespace

const std::string& Yaml::text() const {
  expect(*this, Kind::Scalar, "text", "put text that holds ': ' or starts with a bracket in quotes");
  return scalar;
}

const std::vector<Yaml>& Yaml::items() const {
  expect(*this, Kind::List, "a list", "start each item with '- ', or write [a, b]");
  return children;
}

const std::vector<Yaml>& Yaml::entries() const {
  expect(*this, Kind::Map, "a set of keys and values", "write each as 'key: value', with a space after the colon");
  return children;
}

bool Yaml::flag() const {
  const std::string word = lower(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off" || kind == Kind::Null) return false;
  throw invalid(fmt::format("'{}' must be true or false", key), span).hint(did_you_mean(word, {"true", "false"}));
}

const Yaml* Yaml::find(std::string_view name) const {
  const auto entry = std::ranges::find(entries(), name, &Yaml::key);
  return entry == children.end() || entry->kind == Kind::Null ? nullptr : &*entry;
}

const Yaml& Yaml::require(std::string_view name) const {
  if (const Yaml* entry = find(name)) return *entry;
  for (const Yaml& entry : children) {
    if (entry.key != name && nearest(entry.key, {std::string(name)})) {
      throw invalid(fmt::format("unknown key '{}'", entry.key), entry.key_span)
          .hint(fmt::format("did you mean {}?", name));
    }
  }
  throw invalid(fmt::format("'{}' is missing", name), span).hint(fmt::format("add '{}:' and its value here", name));
}

std::string Yaml::text(std::string_view name) const {
  const Yaml* entry = find(name);
  return entry != nullptr ? entry->text() : "";
}

std::vector<std::string> Yaml::texts(std::string_view name) const {
  const Yaml* entry = find(name);
  if (entry != nullptr && entry->kind == Kind::Scalar) return {entry->scalar};
  std::vector<std::string> found;
  for (const Yaml& item : items(name)) {
    if (item.kind != Kind::Null) found.push_back(item.text());
  }
  return found;
}

const std::vector<Yaml>& Yaml::items(std::string_view name) const {
  static const std::vector<Yaml> kNone;
  const Yaml* entry = find(name);
  return entry != nullptr ? entry->items() : kNone;
}

void Yaml::allow_only(const std::vector<std::string>& names) const {
  for (const Yaml& entry : entries()) {
    if (std::ranges::contains(names, entry.key)) continue;
    throw invalid(fmt::format("unknown key '{}'", entry.key), entry.key_span)
        .hint("the keys here are " + enumerate(names))
        .hint(did_you_mean(entry.key, names));
  }
}

}  // namespace glossa
