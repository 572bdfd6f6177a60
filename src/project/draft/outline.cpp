#include "project/draft/outline.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "sql/parser.h"

namespace glossa::project::draft {
namespace {

Words with_prefix(Words prefix, const Words& name) {
  // ORDER and ORDER_DATE give ORDER_DATE; LINE_ITEM and ITEM_NAME give LINE_ITEM_NAME.
  if (name.size() > 1 && ends_alike(prefix, {name.front()})) prefix.pop_back();
  if (name.size() > prefix.size() && std::equal(prefix.begin(), prefix.end(), name.begin())) return name;
  prefix.append_range(name);
  return prefix;
}

bool is_bare_identifier(const std::string& name) {
  if (!is_plain_identifier(name)) return false;
  try {
    const sql::QueryPtr query = sql::parse_query({"name", "SELECT " + name + " + 1"});
    const sql::Expr& sum = *query->items.at(0).expr;
    return sum.args.size() == 2 && sum.args[0]->kind == sql::Expr::Kind::Column;
  } catch (const Error&) {
    return false;  // a reserved word
  }
}

// Hands out names that differ from one another.
class NameBook {
 public:
  void reserve(const std::string& name) { taken_.insert(lower(name)); }
  bool is_free(const Words& words) const { return !taken_.contains(joined(words, "_")); }

  std::string take(const Words& words) {
    const std::string wanted = joined(words, "_");
    std::string name = wanted;
    for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", wanted, number);
    return name;
  }

 private:
  std::set<std::string> taken_;
};

std::string describe_rows(const TableProfile& table) {
  if (!table.comment.empty()) return table.comment;
  if (table.key.empty()) return "";
  Words parts;
  for (const std::size_t column : table.key) parts.push_back(joined(stem_of(table.columns[column].words)));
  const bool is_own = table.key.size() == 1 || std::ranges::contains(parts, "");
  return fmt::format("One row per {}.", is_own ? joined(table.noun()) : enumerate(parts));
}

class Outliner {
 public:
  explicit Outliner(const Schema& schema) : schema_(schema) {
    for (const TableProfile& table : schema.tables) {
      for (const ColumnProfile& column : table.columns) uses_[column.words] += column.role == Role::Reference ? 0 : 1;
    }
  }

  Outline run() {
    for (const TableProfile& table : schema_.tables) {
      const std::string name = tables_.take(tables_.is_free(table.words) ? table.words : Words{lower(table.name.last())});
      outline_.tables.push_back({name, &table, describe_rows(table)});
      add_members(outline_.tables.back(), table.noun());
    }
    NameBook names;
    for (const Link& link : schema_.links) {
      const std::size_t to = link.role.empty() ? link.to : add_copy(link);
      outline_.links.push_back({names.take({outline_.tables[link.from].name, "to", outline_.tables[to].name}), &link, link.from, to});
    }
    return std::move(outline_);
  }

 private:
  std::size_t add_copy(const Link& link) {
    const TableProfile& child = schema_.tables[link.from];
    const TableProfile& parent = schema_.tables[link.to];
    const Words role = tables_.is_free(link.role) ? link.role : with_prefix(child.noun(), link.role);
    const std::string description = fmt::format("The {} that {} refers to.", joined(parent.noun()), child.show(link.columns[0]));
    outline_.tables.push_back({tables_.take(role), &parent, description, true});
    add_members(outline_.tables.back(), role);
    return outline_.tables.size() - 1;
  }

  Words member_words(const OutlineTable& table, const ColumnProfile& column, const Words& noun) const {
    Words name = column.words;
    if (table.is_copy && name.size() > 1 && ends_alike(table.profile->words, {name.front()})) name.erase(name.begin());
    const bool is_generic = name.size() == 1 && is_listed("generic", name[0]) && name[0] != "state" && name[0] != "category";
    const bool is_shared = uses_.at(column.words) > 1 && !is_alike(stem_of(name), noun);
    const bool is_odd = !is_bare_identifier(joined(name, "_")) && is_bare_identifier(joined(with_prefix(noun, name), "_"));
    return table.is_copy || is_generic || is_shared || is_odd ? with_prefix(noun, name) : name;
  }

  void add_members(OutlineTable& table, const Words& noun) const {
    const TableProfile& profile = *table.profile;
    // A member that had another column's name would hide that column from the expressions.
    NameBook names;
    for (const ColumnProfile& column : profile.columns) names.reserve(column.name);
    std::vector<std::pair<Words, Member>> facts;
    for (std::size_t i = 0; i < profile.columns.size(); ++i) {
      const ColumnProfile& column = profile.columns[i];
      if (column.role == Role::Reference || (table.is_copy && column.role != Role::Dimension)) continue;
      const Words words = member_words(table, column, noun);
      const std::string name = joined(words, "_") == lower(column.name) ? lower(column.name) : names.take(words);
      const Member member{name, column_sql(column.name), "", column.role, column.is_text() ? column.values.size() : 0};
      if (profile.snapshot_date == i) table.snapshot_date = name;
      (column.role == Role::Dimension ? table.dimensions : column.role == Role::Time ? table.times : table.facts).push_back(member);
      if (column.role >= Role::Amount) facts.emplace_back(words, member);
      if (column.role == Role::Time && column.has_nulls) table.times.back().description = "NULL in some rows.";
      const auto dates = std::ranges::count(profile.columns, Role::Time, &ColumnProfile::role);
      if (profile.usual_date == i && dates > 1) table.times.back().description = fmt::format("The default date for {}.", spoken(table.name));
    }
    if (table.is_copy) return;
    const Role counted = profile.snapshot_date ? Role::Level : Role::Omitted;
    table.metrics.push_back({names.take(with_prefix(noun, {"count"})), "COUNT(*)", "", counted});
    for (const auto& [words, fact] : facts) add_metric(table, names, words, fact);
    add_value_of_items(table, names, noun);
  }

  static void add_metric(OutlineTable& table, NameBook& names, const Words& words, const Member& fact) {
    if (fact.role == Role::Quantity) return;
    const bool is_rate = fact.role == Role::Rate;
    const std::string what = is_rate ? "average" : "total";
    Words name = with_prefix(words[0] == what ? Words{is_rate ? "mean" : "sum", "of"} : Words{what}, words);
    if (!names.is_free(name)) name = with_prefix({is_rate ? "mean" : "sum", "of"}, words);
    const std::string expr = fmt::format("{}({})", is_rate ? "AVG" : "SUM", is_bare_identifier(fact.name) ? fact.name : fact.expr);
    table.metrics.push_back({names.take(name), expr, "", fact.role});
  }

  // Lines that have a quantity and a price, but not their product.
  static void add_value_of_items(OutlineTable& table, NameBook& names, const Words& noun) {
    std::vector<const ColumnProfile*> quantities;
    std::vector<const ColumnProfile*> prices;
    for (const ColumnProfile& column : table.profile->columns) {
      const Words& name = column.words;
      if (column.role == Role::Amount && is_listed("quantity", name[0])) quantities.push_back(&column);
      if (column.role == Role::Rate && std::ranges::contains(name, "price")) prices.push_back(&column);
      const bool is_their_product = name.size() == 1 || name[0] == "line" || name[0] == "total" || name[0] == "gross" || name[0] == "net";
      if (column.role == Role::Amount && is_their_product &&
          std::ranges::contains(Words{"amount", "total", "revenue", "sales", "value", "subtotal"}, name.back()))
        return;
    }
    if (quantities.size() != 1 || prices.size() != 1) return;
    const Words& price = prices[0]->words;
    const bool is_of_one = price == Words{"price"} || price[0] == "unit" || price.back() == "each" || price.back() == "unit";
    if (!is_of_one) return;
    table.metrics.push_back({names.take(with_prefix(with_prefix({"gross"}, noun), {"value"})),
                             fmt::format("SUM({} * {})", column_sql(quantities[0]->name), column_sql(prices[0]->name)),
                             "Each row's quantity times its price, before any discount or tax.", Role::Amount});
  }

  const Schema& schema_;
  std::map<Words, int> uses_;
  NameBook tables_;
  Outline outline_;
};

}  // namespace

Outline outline_of(const Schema& schema) { return Outliner(schema).run(); }

std::string column_sql(const std::string& name) {
  return name == upper(name) && is_bare_identifier(name) ? lower(name) : quote_identifier(name);
}

std::string spoken(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

}  // namespace glossa::project::draft
