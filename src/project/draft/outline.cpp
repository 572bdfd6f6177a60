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

// A number, as a metric takes it.
struct Figure {
  const ColumnProfile* column = nullptr;
  Words words;
  std::string operand;
  std::string synonym;
};

class Outliner {
 public:
  explicit Outliner(const Schema& schema) : schema_(schema) {
    for (const TableProfile& table : schema.tables) {
      for (const ColumnProfile& column : table.columns) uses_[column.words] += column.role == Role::Reference ? 0 : 1;
    }
  }

  Outline run() {
    for (const TableProfile& table : schema_.tables) {
      const std::string name =
          tables_.take(tables_.is_free(table.words) ? table.words : Words{lower(table.name.last())});
      outline_.tables.push_back({name, &table, describe_rows(table)});
    }
    for (OutlineTable& table : outline_.tables) add_members(table, table.profile->noun());
    NameBook names;
    for (const Link& link : schema_.links) {
      const std::size_t to = link.role.empty() ? link.to : add_copy(link);
      outline_.links.push_back(
          {names.take({outline_.tables[link.from].name, "to", outline_.tables[to].name}), &link, link.from, to});
    }
    for (const OutlineLink& link : outline_.links) add_total_of_kind(link);
    return std::move(outline_);
  }

 private:
  // A table that has only another's key picks out a kind of its rows, as REFUNDS may of PAYMENTS.
  void add_total_of_kind(const OutlineLink& link) {
    OutlineTable& kind = outline_.tables[link.from];
    const OutlineTable& all = outline_.tables[link.to];
    if (kind.profile->columns.size() > 1 || kind.profile->key.empty() || all.facts.size() != 1 ||
        all.facts[0].role != Role::Amount)
      return;
    const std::string noun = joined(kind.profile->noun(), "_");
    const std::string fact =
        column_sql(identifier_from_label(all.name)) + "." + column_sql(identifier_from_label(all.facts[0].name));
    kind.metrics.push_back(
        {"total_" + noun, fmt::format("SUM({})", fact),
         fmt::format("The sum of {} in the rows that {} lists.", spoken(all.facts[0].name), spoken(kind.name)),
         Role::Amount, spoken(noun) + " amount"});
  }

  std::size_t add_copy(const Link& link) {
    const TableProfile& child = schema_.tables[link.from];
    const TableProfile& parent = schema_.tables[link.to];
    const Words role = tables_.is_free(link.role) ? link.role : with_prefix(child.noun(), link.role);
    const std::string description =
        fmt::format("The {} that {} refers to.", joined(parent.noun()), child.show(link.columns[0]));
    outline_.tables.push_back({tables_.take(role), &parent, description, true});
    add_members(outline_.tables.back(), role);
    return outline_.tables.size() - 1;
  }

  Words member_words(const OutlineTable& table, const ColumnProfile& column, const Words& noun) const {
    Words name = column.words;
    if (table.is_copy && name.size() > 1 && ends_alike(table.profile->words, {name.front()})) name.erase(name.begin());
    const bool is_generic =
        name.size() == 1 && is_listed("generic", name[0]) && name[0] != "state" && name[0] != "category";
    const bool is_shared = uses_.at(column.words) > 1 && !is_alike(stem_of(name), noun);
    const bool is_odd =
        !is_bare_identifier(joined(name, "_")) && is_bare_identifier(joined(with_prefix(noun, name), "_"));
    return table.is_copy || is_generic || is_shared || is_odd ? with_prefix(noun, name) : name;
  }

  void add_members(OutlineTable& table, const Words& noun) const {
    const TableProfile& profile = *table.profile;
    // A member that had another column's name would hide that column from the expressions.
    NameBook names;
    for (const ColumnProfile& column : profile.columns) names.reserve(column.name);
    std::vector<Figure> figures;
    for (std::size_t i = 0; i < profile.columns.size(); ++i) {
      const ColumnProfile& column = profile.columns[i];
      if (column.role <= Role::Reference || (table.is_copy && column.role != Role::Dimension)) continue;
      const Words words = member_words(table, column, noun);
      const std::string name = joined(words, "_") == lower(column.name) ? lower(column.name) : names.take(words);
      const Member member{name,        column_sql(column.name),         "",
                          column.role, synonym_of(column, name, table), column.is_text() ? column.values.size() : 0};
      if (profile.snapshot_date == i) table.snapshot_date = name;
      // Any question can add up a fact, so a number that must not be added up is none.
      const bool is_member = column.role != Role::Gauge && !column.unit;
      if (is_member)
        (column.role == Role::Dimension ? table.dimensions
         : column.role == Role::Time    ? table.times
                                        : table.facts)
            .push_back(member);
      const std::string operand = is_member && is_bare_identifier(name) ? name : member.expr;
      if (column.role >= Role::Amount) figures.push_back({&column, words, operand, member.synonym});
      if (column.role == Role::Time && column.has_nulls) table.times.back().description = "NULL in some rows.";
      const auto dates = std::ranges::count(profile.columns, Role::Time, &ColumnProfile::role);
      if (profile.usual_date == i && dates > 1)
        table.times.back().description = fmt::format("The default date for {}.", spoken(table.name));
    }
    if (table.is_copy) return;
    const Role counted = profile.snapshot_date ? Role::Level : Role::Omitted;
    table.metrics.push_back({names.take(with_prefix(noun, {"count"})), "COUNT(*)", "", counted});
    for (const Figure& figure : figures) add_metric(table, names, figure);
    add_value_of_items(table, names, noun);
  }

  std::string synonym_of(const ColumnProfile& column, const std::string& name, const OutlineTable& table) const {
    const std::string own = joined(column.words, "_");
    return !table.is_copy && own != name && uses_.at(column.words) == 1 && column.role >= Role::Amount ? spoken(own)
                                                                                                       : "";
  }

  // The aggregate where all its rows have one currency or unit, and NULL elsewhere.
  Member in_one_unit(Member metric, const OutlineTable& table, const ColumnProfile& column) const {
    if (!column.unit) return metric;
    const OutlineTable& owner = outline_.tables[column.unit->first];
    const ColumnProfile& unit = owner.profile->columns[column.unit->second];
    const std::string qualifier = &owner == &table ? "" : column_sql(identifier_from_label(owner.name)) + ".";
    metric.expr =
        fmt::format("CASE WHEN COUNT(DISTINCT {}{}) <= 1 THEN {} END", qualifier, column_sql(unit.name), metric.expr);
    metric.description =
        fmt::format("The {}, where all rows have the same {}. Else NULL.", spoken(metric.name), joined(unit.words));
    return metric;
  }

  void add_metric(OutlineTable& table, NameBook& names, const Figure& figure) const {
    const Role role = figure.column->role;
    const Words& words = figure.words;
    if (role == Role::Quantity && !figure.column->unit) return;
    // The average of a running total is no answer to a question about the total.
    if (role == Role::Gauge && std::ranges::contains(words, "total")) return;
    const bool is_sum = role == Role::Amount || role == Role::Level;
    const std::string what = is_sum ? "total" : "average";
    const Words longer = with_prefix({is_sum ? "sum" : "mean", "of"}, words);
    const Words name =
        words[0] == what || !names.is_free(with_prefix({what}, words)) ? longer : with_prefix({what}, words);
    const std::string expr = fmt::format("{}({})", is_sum ? "SUM" : "AVG", figure.operand);
    const std::string synonym = is_sum && !figure.synonym.empty() ? what + " " + figure.synonym : "";
    table.metrics.push_back(
        in_one_unit({names.take(name), expr, "", is_sum ? role : Role::Rate, synonym}, table, *figure.column));
  }

  // Lines that have a quantity and a price, but not their product.
  void add_value_of_items(OutlineTable& table, NameBook& names, const Words& noun) const {
    std::vector<const ColumnProfile*> quantities;
    std::vector<const ColumnProfile*> prices;
    for (const ColumnProfile& column : table.profile->columns) {
      const Words& name = column.words;
      if (column.role == Role::Amount && is_listed("quantity", name[0])) quantities.push_back(&column);
      if (column.role == Role::Rate && std::ranges::contains(name, "price")) prices.push_back(&column);
      const bool is_their_product =
          name.size() == 1 || name[0] == "line" || name[0] == "total" || name[0] == "gross" || name[0] == "net";
      if (column.role == Role::Amount && is_their_product &&
          std::ranges::contains(Words{"amount", "total", "revenue", "sales", "value", "subtotal"}, name.back()))
        return;
    }
    if (quantities.size() != 1 || prices.size() != 1) return;
    const Words& price = prices[0]->words;
    const bool is_of_one =
        price == Words{"price"} || price[0] == "unit" || price.back() == "each" || price.back() == "unit";
    if (!is_of_one) return;
    table.metrics.push_back(
        in_one_unit({names.take(with_prefix(with_prefix({"gross"}, noun), {"value"})),
                     fmt::format("SUM({} * {})", column_sql(quantities[0]->name), column_sql(prices[0]->name)),
                     "Each row's quantity times its price, before any discount or tax.", Role::Amount},
                    table, *prices[0]));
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
