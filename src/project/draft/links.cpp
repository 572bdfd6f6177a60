// A relationship needs two witnesses: the names must suggest it, and the values must bear it out. Small whole numbers
// fit any table's ids, so values alone count only where they are codes.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "project/draft/profile.h"

namespace glossa::project::draft {
namespace {

// How surely a column's name points at a key.
enum class Hint {
  None,
  SameCodes,  // no name does, but the values look alike
  Short,      // AGENT_ID for SALES_AGENTS, REQ_ID for REQUISITIONS
  OtherKey,   // COUNTRY_CODE for COUNTRIES.CODE, which is not the primary key
  Role,       // HOME_TEAM_ID for TEAMS
  SameName,   // as the key has
  Exact,      // CUSTOMER_ID for CUSTOMERS
};

struct Lead {
  Link link;
  Hint hint = Hint::None;
};

bool is_bare_word(const Words& name) { return name.size() == 1 && is_listed("generic", name[0]); }

bool lists_people(const TableProfile& table) {
  const auto is_of_staff = [](const ColumnProfile& column) { return has_listed("staffing", column.words); };
  return ends_listed("people", table.words) || std::ranges::any_of(table.columns, is_of_staff);
}

class LinkFinder {
 public:
  LinkFinder(session::Context& context, Schema& schema) : context_(context), schema_(schema), tables_(schema.tables) {}

  void run() {
    std::vector<Lead> found;
    for (std::size_t from = 0; from < tables_.size(); ++from) {
      for (std::size_t column = 0; column < tables_[from].columns.size(); ++column) {
        if (std::optional<Lead> lead = follow(from, column)) found.push_back(std::move(*lead));
      }
      for (std::size_t to = 0; to < tables_.size(); ++to) {
        if (std::optional<Lead> lead = follow_composite(from, to)) found.push_back(std::move(*lead));
      }
    }
    // The surest go first, and of two tables that share a key the smaller refers to the larger.
    std::ranges::stable_sort(found, std::greater(),
                             [&](const Lead& lead) { return std::pair(lead.hint, tables_[lead.link.to].sampled); });
    for (const Lead& lead : found) adopt(lead, found);
    std::ranges::sort(schema_.links, {}, [](const Link& link) { return std::pair(link.from, link.columns); });
  }

 private:
  // Whether the column is named for another table than its own, as a key that is also a reference is.
  bool names_another(std::size_t table, const Words& name) const {
    const Words stem = stem_of(name);
    return !is_alike(stem, tables_[table].words) &&
           std::ranges::any_of(tables_, [&](const TableProfile& other) { return is_alike(stem, other.words); });
  }

  Hint hint_for_key(std::size_t from, const ColumnProfile& column, std::size_t to) const {
    const TableProfile& parent = tables_[to];
    const ColumnProfile& key = parent.columns[parent.key[0]];
    if (names_another(to, key.words) && identifies(key.words)) return Hint::None;
    const Words stem = stem_of(column.words);
    const bool marked = ends_listed("surrogate", column.words) || column.words[0] == "id" || column.words[0] == "fk" ||
                        (identifies(column.words) && column.words.back() == key.words.back());
    const bool measures =
        has_listed("amount", stem) || has_listed("rate", stem) || has_listed("flow", stem) || one_of(stem) != stem;
    const bool bare = !identifies(column.words) && !measures;
    if (is_alike(stem, parent.words) && (marked || bare || column.is_text())) return Hint::Exact;
    // A number is a key by its name, or by a trade's own word for it, such as MRN.
    const bool is_jargon = key.words.size() == 1 && !is_common_word(key.words[0]);
    const bool key_is_telling = !is_listed("generic", lower(key.name)) &&
                                (identifies(key.words) || key.is_text() || is_jargon || key.name.ends_with("ID"));
    if (key_is_telling &&
        (fold(column.name) == fold(key.name) || (column.words == key.words && !is_bare_word(key.words))))
      return Hint::SameName;
    if (has_listed("foreign", stem)) return Hint::None;
    if (key_is_telling && fold(column.name).ends_with("_" + fold(key.name))) return Hint::Role;
    if (ends_alike(stem, parent.words) && (marked || column.is_text())) return Hint::Role;
    if (from == to) {
      const bool above = has_listed("ancestor", stem) || (has_listed("superior", stem) && lists_people(parent));
      return above && (marked || column.is_text() || stem.back() == "to") ? Hint::Role : Hint::None;
    }
    if (marked && stem.size() == 1 && shortens(stem[0], tables_[from], parent)) return Hint::Short;
    return holds_codes_of(column, parent) ? Hint::SameCodes : Hint::None;
  }

  static bool shortens(const std::string& word, const TableProfile& child, const TableProfile& parent) {
    const Words key_stem = stem_of(parent.columns[parent.key[0]].words);
    if (!identifies(parent.columns[parent.key[0]].words) || !(key_stem.empty() || ends_alike(parent.words, key_stem)))
      return false;
    // TYPE_ID in PRODUCTS means PRODUCT_TYPES, and no other table of types.
    if (is_listed("generic", word)) return is_alike({child.words.back(), word}, parent.words);
    const bool is_cut =
        word.size() >= 3 && parent.words.size() == 1 && parent.words[0].starts_with(word) && !is_listed("known", word);
    return ends_alike(parent.words, {word}) || is_cut;
  }

  // A first look, in the samples, that saves most queries.
  static bool holds_codes_of(const ColumnProfile& column, const TableProfile& parent) {
    const ColumnProfile& key = parent.columns[parent.key[0]];
    if (!column.is_text() || column.values.size() < 4 || !parent.is_sampled_whole) return false;
    const auto is_code = [&](const Value& value) {
      const auto& text = std::get<std::string>(value);
      return text.size() > 2 && text.find_first_not_of("0123456789") != text.npos &&
             std::ranges::contains(key.values, value);
    };
    return std::all_of(column.values.begin(), column.values.begin() + 4, is_code);
  }

  static bool hints_at_other_key(const ColumnProfile& column, const TableProfile& parent, const ColumnProfile& key) {
    const bool is_name = ends_listed("label", key.words) || is_alike(key.words, parent.words);
    const Words owner(key.words.begin(), key.words.end() - 1);
    if (!key.is_distinct() || !(identifies(key.words) || (is_name && key.is_text()))) return false;
    if (!owner.empty() && !ends_alike(parent.words, owner)) return false;
    const Words named(column.words.begin(), column.words.end() - 1);
    return (column.words.back() == key.words.back() && ends_alike(named, parent.words)) ||
           (column.is_text() && is_alike(column.words, parent.words)) ||
           (column.words == Words{"sku"} && key.words.back() == "sku");
  }

  std::vector<Lead> leads_of(std::size_t from, std::size_t at) const {
    const TableProfile& child = tables_[from];
    const ColumnProfile& column = child.columns[at];
    const bool is_own_key = child.key == ColumnSet{at};
    const Words stem = stem_of(column.words);
    std::vector<Lead> leads;
    if (!(column.is_text() || column.is_whole()) || stem.empty() ||
        (identifies(column.words) && is_alike(stem, child.words)))
      return leads;
    for (std::size_t to = 0; to < tables_.size(); ++to) {
      const TableProfile& parent = tables_[to];
      for (std::size_t key = 0; key < parent.columns.size(); ++key) {
        const ColumnProfile& target = parent.columns[key];
        if ((column.is_text() ? !target.is_text() : !target.type.is_number()) ||
            (from == to && (key == at || is_own_key)))
          continue;
        const bool other = from != to && hints_at_other_key(column, parent, target);
        const Hint hint = parent.key == ColumnSet{key} ? hint_for_key(from, column, to)
                          : other                      ? Hint::OtherKey
                                                       : Hint::None;
        if (hint >= (is_own_key ? Hint::SameName : Hint::SameCodes)) leads.push_back({{from, to, {at}, {key}}, hint});
      }
    }
    std::ranges::stable_sort(leads, std::greater(), &Lead::hint);
    return leads;
  }

  bool is_borne_out(Lead& lead) {
    Link& link = lead.link;
    const TableProfile& parent = tables_[link.to];
    attempt(context_, schema_, fmt::format("{} was not checked", tables_[link.from].show(link.columns[0])), [&] {
      if (link.key == parent.key || is_key(context_, parent, link.key)) count_matches(context_, schema_, link);
    });
    const std::int64_t allowed = lead.hint >= Hint::SameName   ? link.values / 5
                                 : lead.hint >= Hint::OtherKey ? link.values / 20
                                                               : 0;
    return link.values > 0 && link.unmatched <= allowed;
  }

  // The one key that the column refers to. Two that are equally likely are none.
  std::optional<Lead> follow(std::size_t from, std::size_t at) {
    const TableProfile& child = tables_[from];
    std::vector<Lead> leads = leads_of(from, at);
    std::vector<Lead> held;
    for (Lead& lead : leads) {
      // A number that is named for one table is no reference to another, however well it fits.
      const Hint best = !held.empty() ? held[0].hint : child.columns[at].is_text() ? Hint::None : leads[0].hint;
      const bool is_second_key = held.empty() && lead.link.to == leads[0].link.to;
      if ((lead.hint >= best || is_second_key) && is_borne_out(lead)) held.push_back(lead);
    }
    const auto target = [&](const Lead& lead) { return tables_[lead.link.to].show(lead.link.key[0]); };
    if (held.size() == 1 || (held.size() > 1 && held.front().link.to == held.back().link.to)) return held[0];
    const Words& name = child.columns[at].words;
    if (!held.empty()) {
      note(child.show(at) +
           fmt::format(" fits both {} and {}, so it is joined to neither.", target(held[0]), target(held[1])));
    } else if (!leads.empty() && leads[0].hint > Hint::SameCodes && leads[0].link.values > 0 && identifies(name)) {
      note(fmt::format("{} is not joined to {}, which lacks {} of its {} values.", child.show(at), target(leads[0]),
                       leads[0].link.unmatched, leads[0].link.values));
    } else if (ends_listed("surrogate", name) && child.key != ColumnSet{at} && !stem_of(name).empty() &&
               !is_alike(stem_of(name), child.words) && tables_.size() > 1) {
      note(child.show(at) + " is joined to nothing: no key has both its name and its values.");
    }
    return std::nullopt;
  }

  // A key of several identifiers, all of which the other table has under the same names.
  std::optional<Lead> follow_composite(std::size_t from, std::size_t to) {
    const TableProfile& child = tables_[from];
    const TableProfile& parent = tables_[to];
    if (from == to || parent.key.size() < 2) return std::nullopt;
    Lead lead{{.from = from, .to = to, .key = parent.key}, Hint::OtherKey};
    for (const std::size_t key : parent.key) {
      const ColumnProfile& target = parent.columns[key];
      const auto same = std::ranges::find(child.columns, target.words, &ColumnProfile::words);
      if (same == child.columns.end() || same->type.kind != target.type.kind || !identifies(target.words) ||
          is_bare_word(target.words))
        return std::nullopt;
      lead.link.columns.push_back(same - child.columns.begin());
    }
    if (std::ranges::is_permutation(lead.link.columns, child.key) || !is_borne_out(lead)) return std::nullopt;
    return lead;
  }

  bool reaches(std::size_t from, std::size_t to) const {
    std::set<std::size_t> reached = {from};
    for (std::size_t known = 0; known != reached.size();) {
      known = reached.size();
      for (const Link& link : schema_.links) {
        if (link.role.empty() && reached.contains(link.from)) reached.insert(link.to);
      }
    }
    return reached.contains(to);
  }

  // A second way from one table to another, or a way back, leads to a copy of the table under the column's name.
  void adopt(const Lead& lead, const std::vector<Lead>& all) {
    Link link = lead.link;
    const TableProfile& child = tables_[link.from];
    TableProfile& parent = tables_[link.to];
    const auto is_beside = [&](const Link& other) { return other.from == link.from && other.to == link.to; };
    const bool taken =
        std::ranges::any_of(schema_.links, [&](const Link& other) { return is_beside(other) && other.role.empty(); });
    const bool has_rival = std::ranges::count_if(all, is_beside, &Lead::link) > 1;
    const bool closes_circle = reaches(link.to, link.from);
    const Words& name = child.columns[link.columns[0]].words;
    // CUSTOMER_NAME beside CUSTOMER_ID is a copy, not another customer.
    const bool is_copy =
        taken && !ends_listed("surrogate", name) && lead.hint != Hint::Role && lead.hint != Hint::SameCodes;
    if (is_copy || (closes_circle && (link.columns == child.key || link.columns.size() > 1))) return;
    const bool is_plain = lead.hint >= Hint::SameName || lead.hint == Hint::Short ||
                          is_alike(Words(name.begin(), name.end() - 1), parent.words);
    if (closes_circle || taken || (has_rival && !is_plain)) {
      link.role = stem_of(name);
      if (link.role.back() == lower(parent.columns[link.key[0]].name)) link.role.back() = parent.noun().back();
      if (is_alike(link.role, parent.words)) link.role.insert_range(link.role.begin(), child.noun());
    }
    if (link.key != parent.key) parent.other_keys.insert(link.key);
    if (link.unmatched > 0) {
      note(fmt::format("{} has {} of {} values that {} lacks. Their rows count, with nothing joined to them.",
                       child.show(link.columns[0]), link.unmatched, link.values, show_identifier(parent.name.last())));
    }
    schema_.links.push_back(std::move(link));
  }

  void note(std::string text) { schema_.notes.push_back(std::move(text)); }

  session::Context& context_;
  Schema& schema_;
  std::vector<TableProfile>& tables_;
};

}  // namespace

void find_links(session::Context& context, Schema& schema) { LinkFinder(context, schema).run(); }

}  // namespace glossa::project::draft
