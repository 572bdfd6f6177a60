#include "semantic/view.h"

#include <algorithm>

#include "base/text.h"

namespace glossa::semantic {
namespace {

std::string words_apart(const std::string& name, std::string_view spelling) {
  const auto is_upper = [&](std::size_t at) { return spelling[at] >= 'A' && spelling[at] <= 'Z'; };
  const auto is_lower = [&](std::size_t at) {
    return at < spelling.size() && spelling[at] >= 'a' && spelling[at] <= 'z';
  };
  std::string words;
  for (std::size_t at = 0; at < spelling.size(); ++at) {
    // The U of "totalUSD" starts a word, and so does the A of "USDAmount", but not the U of "SKUs".
    const bool starts =
        at > 0 && is_upper(at) && (is_lower(at - 1) || (is_upper(at - 1) && is_lower(at + 1) && is_lower(at + 2)));
    words += starts ? std::string{' ', spelling[at]} : std::string{spelling[at]};
  }
  return words.size() > spelling.size() && !spelling.contains('_') && !spelling.contains(' ') ? words : name;
}

}  // namespace

std::string Table::wording() const { return words_apart(name, spelling); }
std::string Member::wording() const { return words_apart(name, spelling); }

bool Relationship::by_equality() const {
  return std::ranges::all_of(columns, [](const Pair& pair) { return pair.match == Match::Equal; });
}

void View::index() {
  table_mentions_.clear();
  tables_by_name_.clear();
  members_by_name_.clear();
  members_by_table_.assign(tables.size() + 1, {});
  for (TableId id = 0; const Table& table : tables) {
    tables_by_name_.emplace(table.name, id++);
    table_mentions_ += upper(table.base.parts.size() == 1 ? table.base.last() : table.definition_text) + " ";
  }
  for (MemberId id = 0; const Member& member : members) {
    if (const std::string text = upper(member.text); text.contains("SELECT")) table_mentions_ += text + " ";
    members_by_name_[member.name].push_back(id);
    MemberId& found = members_by_table_[member.table + 1].emplace(member.name, id).first->second;
    if (members[found].kind == Member::Kind::Filter && member.kind != Member::Kind::Filter) found = id;
    ++id;
  }
}

TableId View::find_table(std::string_view table) const {
  const auto found = tables_by_name_.find(std::string(table));
  return found == tables_by_name_.end() ? kNone : found->second;
}

MemberId View::find_member(TableId table, std::string_view member) const {
  const std::size_t position = table + 1;
  if (position >= members_by_table_.size()) return kNone;
  const auto found = members_by_table_[position].find(std::string(member));
  return found == members_by_table_[position].end() ? kNone : found->second;
}

std::vector<MemberId> View::find_members(std::string_view member) const {
  const auto found = members_by_name_.find(std::string(member));
  return found == members_by_name_.end() ? std::vector<MemberId>() : found->second;
}

bool View::may_name_table(const std::string& identifier) const {
  return tables_by_name_.contains(identifier) || table_mentions_.contains(upper(identifier));
}

std::string View::show(MemberId member) const {
  const Member& shown = members[member];
  return (shown.table == kNone ? "" : show_identifier(tables[shown.table].name) + ".") + show_identifier(shown.name);
}

}  // namespace glossa::semantic
