#include "semantic/definition/remarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "semantic/definition.h"

namespace glossa::semantic {
namespace {

constexpr std::int64_t kMinStalenessSeconds = 120;
constexpr std::ptrdiff_t kMaxTagCharacters = 256;

void check_synonyms(const View& view, Warnings& warnings) {
  std::unordered_map<std::string, const void*> owners;
  std::set<std::string> shared;
  const auto note = [&](const auto& owner) {
    for (const std::string& synonym : owner.synonyms) {
      const auto entry = owners.emplace(lower(synonym), &owner).first;
      if (entry->second != &owner) shared.insert("'" + entry->first + "'");
    }
  };
  std::ranges::for_each(view.tables, note);
  std::ranges::for_each(view.members, note);
  if (shared.empty()) return;
  constexpr std::size_t kShown = 5;
  std::vector<std::string> shown(shared.begin(), std::next(shared.begin(), std::min(shared.size(), kShown)));
  if (shared.size() > kShown) shown.push_back(fmt::format("{} more", shared.size() - kShown));
  warnings.push_back({"shared_synonym", "more than one table or member has the synonym " + enumerate(shown)});
}

void check_verified_queries(const View& view, Warnings& warnings) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const VerifiedQuery& query : view.verified_queries) {
    if (!seen.emplace(query.question, query.sql).second) {
      throw invalid("two verified queries have the same question and SQL", query.span).hint("remove one");
    }
    try {
      sql::parse_query(Source(query.name, query.sql));
    } catch (const Error& error) {
      warnings.push_back({"unusable_verified_query",
                          fmt::format("the verified query '{}' is never used: {}", query.name, error.message())});
    }
  }
}

}  // namespace

void check_tags(const std::vector<Tag>& tags) {
  for (const Tag& tag : tags) {
    if (tag.name.parts.size() > 3) {
      throw invalid("a tag's name has at most three parts", tag.name.span).hint("write database.schema.tag");
    }
    const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; };
    if (std::ranges::count_if(tag.value, starts_character) > kMaxTagCharacters) {
      throw invalid(fmt::format("the value of a tag has at most {} characters", kMaxTagCharacters), tag.name.span)
          .hint("put longer text in a comment");
    }
  }
}

void check_staleness(std::int64_t seconds, Span span) {
  if (seconds >= kMinStalenessSeconds) return;
  throw invalid(fmt::format("MAX_STALENESS must be at least {} seconds", kMinStalenessSeconds), span)
      .hint("raise it or leave it out: it matters only to materializations");
}

void check_remarks(const View& view, Warnings& warnings) {
  check_tags(view.tags);
  for (const Table& table : view.tables) check_tags(table.tags);
  for (const Member& member : view.members) check_tags(member.tags);
  if (view.max_staleness) check_staleness(*view.max_staleness, view.name.span);
  check_synonyms(view, warnings);
  check_verified_queries(view, warnings);
}

}  // namespace glossa::semantic
