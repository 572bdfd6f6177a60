#include "analyst/view_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "reader/lexicon.h"
#include "reader/usual_dates.h"
#include "search/index.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using semantic::kNone;
using semantic::Member;
using semantic::MemberId;
using semantic::TableId;
using semantic::View;

constexpr std::size_t kListedValues = 12;
constexpr std::size_t kExampleValues = 3;

std::string label(const std::string& identifier) {
  return identifier == upper(identifier) ? lower(identifier) : identifier;
}

// A description stays on its line, so that it cannot pass for another member.
std::string on_one_line(std::string_view text) {
  std::string line = printable(trim(text));
  line.erase(std::ranges::unique(line, [](char a, char b) { return a == ' ' && b == ' '; }).begin(), line.end());
  return line;
}

std::string about(const std::vector<std::string>& synonyms, const std::string& description) {
  std::string text = synonyms.empty() ? "" : fmt::format(" (also: {})", fmt::join(synonyms, ", "));
  if (!trim(description).empty()) text += " " + description;
  return text.empty() ? "" : " " + on_one_line(text);
}

std::string_view type_word(const Type& type) {
  if (type.is_number()) return "number";
  if (type.has_date()) return type.kind == Type::Kind::Date ? "date" : "timestamp";
  return type.kind == Type::Kind::Boolean ? "boolean" : "text";
}

bool shows_formula(const View& view, const Member& member) {
  return !member.is_row_level() && !sql::contains(*member.expr, [&](const sql::Expr& node) {
    return node.kind == sql::Expr::Kind::Slot && view.members[node.slot].is_private;
  });
}

sql::ExprPtr is_short(MemberId dimension) {
  return sql::operation(sql::Op::LessEqual,
                        {sql::call("LENGTH", {sql::slot(dimension)}), sql::literal(kMaxValueLength)});
}

std::string some_values(const ViewSource& source, MemberId dimension) {
  // The index has none of a dimension that is empty, too large to list, or of no use to any query.
  if (source.vocabulary().lexicon().value_counts[dimension] == 0) return "";
  std::vector<std::string> values = source.is_remote()
                                        ? source.indexed_values(dimension)
                                        : source.values(dimension, is_short(dimension), kListedValues + 1);
  if (values.empty()) return "";
  if (values.size() <= kListedValues)
    return fmt::format(" Values{}: {:n}", source.is_remote() ? " include" : "", values);
  values.resize(kExampleValues);
  return fmt::format(" Many values, such as {:n}", values);
}

std::string member_line(const ViewSource& source, MemberId id) {
  const Member& member = source.view().members[id];
  constexpr std::array kKinds{"fact", "dimension", "metric", "filter"};
  std::string line =
      fmt::format("- {} {}", kKinds[static_cast<std::size_t>(member.kind)], member_label(source.view(), id));
  if (member.is_row_level()) line += fmt::format(" [{}]", type_word(member.type));
  if (shows_formula(source.view(), member)) line += fmt::format(" = `{}`", on_one_line(member.text));
  if (!member.non_additive_by.empty()) line += " [read at one date, never added up over time]";
  line += about(member.synonyms, member.description);
  if (member.kind == Member::Kind::Dimension && member.type.kind == Type::Kind::Text) line += some_values(source, id);
  return line + "\n";
}

std::string table_heading(const ViewSource& source, TableId id) {
  const View& view = source.view();
  std::string text = fmt::format("\nTable {}{}\n", table_label(view, id),
                                 about(view.tables[id].synonyms, view.tables[id].description));
  std::vector<std::string> coarser;
  for (const semantic::Relationship& link : view.relationships) {
    if (link.from == id && !std::ranges::contains(coarser, table_label(view, link.to)))
      coarser.push_back(table_label(view, link.to));
  }
  if (!coarser.empty()) text += fmt::format("Each row belongs to one row of: {}\n", fmt::join(coarser, ", "));
  const std::vector<MemberId> dates = reader::usual_dates(source.vocabulary().lexicon().profile, id, kNone);
  if (dates.size() == 1) text += fmt::format("Usual date: {}\n", member_label(view, dates[0]));
  return text;
}

// How far `value` is from what was sought, both folded; nothing if it is no match.
std::optional<int> distance(const std::string& value, const std::string& sought) {
  constexpr int kHolds = 4;
  if (sought.empty() || value == sought) return 0;
  const std::size_t slips = std::min<std::size_t>(sought.size() / 4, kHolds - 1);
  if (const std::size_t edits = edit_distance(value, sought, slips); edits <= slips) return static_cast<int>(edits);
  if (value.contains(sought)) return kHolds + static_cast<int>(value.size() - sought.size());
  return value.size() >= 3 && sought.contains(value) ? std::optional(kHolds + static_cast<int>(sought.size()))
                                                     : std::nullopt;
}

}  // namespace

std::string table_label(const View& view, TableId table) { return label(view.tables[table].name); }

std::string member_label(const View& view, MemberId member) {
  const Member& one = view.members[member];
  return one.table == kNone ? label(one.name) : table_label(view, one.table) + "." + label(one.name);
}

bool is_offered(const Member& member) { return !member.is_private && member.kind != Member::Kind::Variable; }

std::string describe_view(const ViewSource& source, const ViewPart& part) {
  const View& view = source.view();
  std::map<TableId, std::string> lines;
  std::map<TableId, int> left_out;
  for (MemberId id = 0; id < std::ssize(view.members); ++id) {
    if (!is_offered(view.members[id])) continue;
    if (part.members && !part.members->contains(id)) {
      ++left_out[view.members[id].table];
    } else {
      lines[view.members[id].table] += member_line(source, id);
    }
  }
  for (const auto& [table, count] : left_out) lines[table] += fmt::format("- ({} more not shown)\n", count);

  std::string text = fmt::format("View {}{}\n", view.name.show(), about({}, view.description));
  for (TableId id = 0; id < std::ssize(view.tables); ++id) text += table_heading(source, id) + lines[id];
  if (!lines[kNone].empty()) text += "\nAcross tables\n" + lines[kNone];
  for (const std::string& rules : {view.sql_instructions, view.question_instructions}) {
    if (part.instructions && !trim(rules).empty())
      text += fmt::format("\nThe view's author says: {}\n", on_one_line(rules));
  }
  return text;
}

std::vector<MemberId> members_about(const View& view, std::string_view text, std::size_t count) {
  search::Index index;
  std::vector<MemberId> members;
  for (MemberId id = 0; id < std::ssize(view.members); ++id) {
    const Member& member = view.members[id];
    if (!is_offered(member)) continue;
    index.add(members.size(), member.wording(), 3);
    for (const std::string& synonym : member.synonyms) index.add(members.size(), synonym, 2);
    if (member.table != kNone) index.add(members.size(), view.tables[member.table].wording(), 1);
    index.add(members.size(), member.description, 1);
    members.push_back(id);
  }
  std::vector<MemberId> found;
  for (const search::Index::Hit& hit : index.find(text, count)) found.push_back(members[hit.document]);
  return found;
}

std::vector<FoundValue> find_values(const ViewSource& source, MemberId dimension, std::string_view text,
                                    std::size_t limit) {
  std::vector<std::string> values = source.values(dimension, is_short(dimension), kMaxIndexedValues + 1);
  if (std::ssize(values) > kMaxIndexedValues && !text.empty()) {
    // Too many to hold, so the engine looks, and forgives only case.
    const auto holds = sql::call("CONTAINS", {sql::call("LOWER", {sql::slot(dimension)}),
                                              sql::call("LOWER", {sql::literal(std::string(text))})});
    values = source.values(dimension, sql::all_of({is_short(dimension), holds}), kMaxIndexedValues);
  }
  const std::string sought = fold(trim(text));
  std::vector<FoundValue> found;
  for (std::string& value : values) {
    if (const auto apart = distance(fold(trim(value)), sought)) found.push_back({dimension, std::move(value), *apart});
  }
  std::ranges::stable_sort(found, {}, &FoundValue::distance);
  found.resize(std::min(found.size(), limit));
  return found;
}

}  // namespace glossa::analyst
