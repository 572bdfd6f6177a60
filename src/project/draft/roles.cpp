// A number is added up only where its name says that it can be, and its table's rows do not count it again and again.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "project/draft/profile.h"

namespace glossa::project::draft {
namespace {

bool all_between(const ColumnProfile& column, double least, double most) {
  return std::ranges::all_of(column.values,
                             [&](const Value& value) { return as_number(value) >= least && as_number(value) <= most; });
}

bool holds_years(const ColumnProfile& column) {
  const bool named = std::ranges::contains(column.words, "year");
  const bool measures =
      has_listed("amount", column.words) || has_listed("flow", column.words) || has_listed("rate", column.words);
  return column.is_whole() && (named ? all_between(column, 1000, 2200) : !measures && all_between(column, 1850, 2100));
}

// An id, a year, a postcode or a flag.
bool is_nominal(const ColumnProfile& column) {
  const Words& name = column.words;
  const std::string& last = name.back();
  const bool is_measure = has_listed("rate", name) || (name.size() > 1 && name[name.size() - 2] == "per");
  const bool is_stock = last == "level" && has_listed("level", name);
  const bool by_name =
      ends_listed("nominal", name) && one_of(name) == name && !is_stock && (!is_measure || last == "rank");
  const bool is_flag =
      column.is_whole() && all_between(column, 0, 1) && !has_listed("amount", name) && !has_listed("flow", name);
  const bool is_glued_id =
      last.ends_with("id") && column.is_whole() && !is_listed("known", last) && !is_listed("flow", last);
  const bool is_place =
      last == "order" && name.size() > 1 && name[name.size() - 2] != "on" && !is_measure;  // SORT_ORDER
  return identifies(name) || by_name || is_flag || is_glued_id || is_place || holds_years(column);
}

bool is_time_span(const Words& name) { return has_listed("span", name); }

bool is_rate(const ColumnProfile& column, const TableProfile& table) {
  const Words& name = column.words;
  const auto is_price = [](const ColumnProfile& other) {
    return other.type.is_number() && std::ranges::contains(other.words, "price");
  };
  const bool of_one = name.size() > 1 && (name[0] == "unit" || name[0] == "list" || name[0] == "standard");
  const bool of_item = (ends_listed("tariff", name) || name[0] == "weight") && !std::ranges::contains(name, "total") &&
                       (table.label() || std::ranges::any_of(table.columns, is_price));
  const bool is_fraction = !column.is_whole() && all_between(column, 0, 1);
  return has_listed("rate", name) || of_one || of_item || is_fraction ||
         (is_time_span(name) && has_listed("wait", name));
}

// SALE_PRICE in SALES, where each row is of one thing.
bool is_price_paid(const ColumnProfile& column, const TableProfile& table) {
  const auto is_quantity = [](const ColumnProfile& other) { return has_listed("quantity", other.words); };
  return ends_listed("events", table.words) && column.words == Words{table.noun().back(), "price"} &&
         std::ranges::none_of(table.columns, is_quantity);
}

bool is_period(const ColumnProfile& column) {
  return column.type.has_date() || (column.role == Role::Dimension && ends_listed("period", column.words));
}

bool names_snapshot(const Words& name) {
  const std::string run = joined(name, "");
  return has_listed("snapshot", name) || run.contains("asof") || run.contains("monthend") || run.contains("periodend");
}

// The columns that tell rows of one date apart, if the same things come back date after date.
std::optional<ColumnSet> recurring_things(const TableProfile& table, std::size_t date) {
  constexpr std::size_t kMostTextsAdded = 3;
  ColumnSet things;
  ColumnSet texts;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const ColumnProfile& column = table.columns[i];
    if (i == date || column.is_distinct() || is_period(column)) continue;
    if (column.role == Role::Reference || identifies(column.words)) {
      things.push_back(i);
    } else if (column.is_text() && texts.size() < kMostTextsAdded) {
      texts.push_back(i);
    }
  }
  const std::size_t dates = table.columns[date].values.size();
  for (std::size_t added = 0; dates > 1; things.push_back(texts[added++])) {
    ColumnSet with_date = things;
    with_date.push_back(date);
    const std::size_t count = table.combinations(things);
    // A few rows that were sent twice change nothing.
    if (50 * table.combinations(with_date) >= 49 * table.sampled)
      return 2 * count <= table.sampled && count * dates <= 4 * table.sampled ? std::optional(things) : std::nullopt;
    if (added == texts.size()) break;
  }
  return std::nullopt;
}

// Whether a thing's figure mostly stays near what it was the time before, as a level does.
bool persists(const TableProfile& table, const ColumnProfile& column, const ColumnSet& things) {
  std::map<std::vector<std::uint32_t>, double> last;
  std::size_t pairs = 0;
  std::size_t near = 0;
  for (std::size_t row = 0; row < table.sampled; ++row) {
    if (column.codes[row] == 0) continue;
    const double value = as_number(column.values[column.codes[row] - 1]).value_or(0);
    std::vector<std::uint32_t> thing;
    for (const std::size_t i : things) thing.push_back(table.columns[i].codes[row]);
    const auto [before, is_new] = last.try_emplace(thing, value);
    if (!is_new && value != 0) {
      ++pairs;
      near += std::abs(value - before->second) <= 0.1 * std::abs(value) ? 1 : 0;
    }
    before->second = value;
  }
  return 3 * near > 2 * pairs;
}

// How a table's rows lie in time.
struct Rhythm {
  std::optional<std::size_t> date;  // on each of which the same things come back
  ColumnSet things;
  bool is_snapshot = false;
  bool is_named_so = false;  // else only some of its columns are known to be levels
  bool is_current = false;   // each thing has one row, so a level is today's
};

Rhythm find_rhythm(const TableProfile& table, bool is_referred_to) {
  Rhythm rhythm;
  ColumnSet dates;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (is_period(table.columns[i]) && !has_listed("audit", table.columns[i].words)) dates.push_back(i);
  }
  std::ranges::stable_partition(dates, [&](std::size_t i) { return names_snapshot(table.columns[i].words); });
  const auto is_level = [](const ColumnProfile& column) { return column.role == Role::Level; };
  for (const std::size_t date : dates) {
    const std::optional<ColumnSet> things = recurring_things(table, date);
    const bool named =
        names_snapshot(table.columns[date].words) || (names_snapshot(table.words) && (things || dates.size() == 1));
    // One row a date, with an id of its own, is as likely a ledger or a list of things.
    const bool recurs =
        things && (!things->empty() || (table.key.empty() && table.columns[date].type.kind != Type::Kind::Timestamp));
    if (!named && !recurs) continue;
    const bool is_named_so = named || ends_listed("stocktake", table.words);
    return {date, things.value_or(ColumnSet()), is_named_so || std::ranges::any_of(table.columns, is_level),
            is_named_so};
  }
  rhythm.is_current = dates.empty() || is_referred_to || table.label() ||
                      (table.key.size() == 1 && table.columns[table.key[0]].role == Role::Reference);
  return rhythm;
}

Role role_by_name(const ColumnProfile& column, const TableProfile& table) {
  const Words& name = column.words;
  if (column.type.has_date()) return Role::Time;
  if (!column.type.is_number() || is_nominal(column)) return Role::Dimension;
  if (is_price_paid(column, table)) return Role::Amount;
  if (is_rate(column, table)) return Role::Rate;
  // MRR_CHANGE and STOCK_SOLD have happened, while OPEN_ORDERS stand at a moment.
  const bool has_happened = (ends_listed("flow", name) && name.back() != "order") || has_listed("change", name);
  const bool stands = has_listed("state", name) && !has_listed("change", name);
  if (stands || (has_listed("level", name) && !has_happened)) return Role::Level;
  const bool counts = name[0] == "num" || name[0] == "number" || name[0] == "n";
  return has_listed("flow", name) || has_listed("change", name) || has_listed("amount", name) || counts
             ? Role::Amount
             : Role::Quantity;
}

Role role_in_time(const ColumnProfile& column, const TableProfile& table, const Rhythm& rhythm) {
  const bool flows =
      column.role == Role::Amount && (has_listed("flow", column.words) || has_listed("change", column.words));
  if (column.role < Role::Amount || column.role == Role::Rate || flows) return column.role;
  if (rhythm.is_named_so) return Role::Level;
  if (column.role == Role::Level)
    return rhythm.is_snapshot ? Role::Level : rhythm.is_current ? Role::Amount : Role::Gauge;
  if (!rhythm.date) {
    const bool may_be_level =
        !rhythm.is_current && (names_snapshot(table.words) || ends_listed("stocktake", table.words));
    return may_be_level ? Role::Gauge : column.role;
  }
  if (column.role == Role::Amount && has_listed("events", table.words) && has_listed("money", column.words))
    return column.role;
  if (persists(table, column, rhythm.things)) return rhythm.is_snapshot ? Role::Level : Role::Gauge;
  // Beside a level, QUANTITY or VALUE may be another.
  return rhythm.is_snapshot && column.role == Role::Amount && !is_time_span(column.words) ? Role::Gauge : column.role;
}

// The date that a period goes by, where names leave no doubt: the only one, or the one named after the rows.
std::optional<std::size_t> find_usual_date(const TableProfile& table) {
  ColumnSet dates;
  ColumnSet named;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const ColumnProfile& column = table.columns[i];
    if (column.role != Role::Time || has_listed("audit", column.words)) continue;
    if (table.snapshot_date == i) return i;
    // CREATED_AT is the usual date only where there is no other.
    if (column.words[0] != "created") dates.push_back(i);
    const Words what(column.words.begin(), column.words.end() - 1);
    const bool is_verb = what.size() == 1 && what[0].starts_with(table.noun().back());  // ORDERED_AT
    if (!column.has_nulls && (what.empty() || is_verb || ends_alike(table.words, what))) named.push_back(i);
  }
  if (named.size() == 1) return named[0];
  const auto is_created = [](const ColumnProfile& column) {
    return column.role == Role::Time && column.words[0] == "created";
  };
  const auto created = std::ranges::find_if(table.columns, is_created);
  if (created == table.columns.end()) return dates.size() == 1 ? std::optional(dates[0]) : std::nullopt;
  const bool others_come_later = std::ranges::all_of(dates, [&](std::size_t i) { return table.columns[i].has_nulls; });
  return others_come_later ? std::optional<std::size_t>(created - table.columns.begin()) : std::nullopt;
}

// ORDER_TOTAL on each line of an order would count once for each line, and a salary once for each timesheet.
std::optional<std::size_t> repeated_for(const TableProfile& table, std::size_t at) {
  const ColumnProfile& column = table.columns[at];
  // A fee or a payment may well be the same for every sale of one product, and is still paid each time.
  const bool is_per_row = has_listed("flow", column.words) || has_listed("tariff", column.words) ||
                          has_listed("quantity", column.words) || has_listed("due", column.words);
  for (std::size_t i = 0; i < table.columns.size() && column.values.size() > 2; ++i) {
    const ColumnProfile& owner = table.columns[i];
    if (owner.role != Role::Reference && !identifies(owner.words) && !owner.is_text()) continue;
    const std::size_t owners = table.combinations({i});
    const bool repeats = table.sampled - owners >= 10 && 10 * owners <= 9 * table.sampled;
    const bool is_its_own = (identifies(owner.words) && owner.role != Role::Reference) ||
                            (column.words.size() > 1 && ends_alike(stem_of(owner.words), {column.words[0]}));
    if (repeats && (is_its_own || !is_per_row) && table.combinations({i, at}) == owners) return i;
  }
  return std::nullopt;
}

// A column of the table, named by one of the list's words, that has several values.
std::optional<std::size_t> find_varying(const TableProfile& table, std::string_view list) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const ColumnProfile& column = table.columns[i];
    Words stem = stem_of(column.words);
    if (stem.size() > 1 && ends_listed("label", stem)) stem.pop_back();
    const bool is_named = ends_listed(list, stem) && (list == "currency" || stem.size() == 1 || stem[0] == "unit");
    const bool varies = column.values.size() > 1 || !table.is_sampled_whole;
    if (is_named && varies && (column.is_text() || identifies(column.words))) return i;
  }
  return std::nullopt;
}

// Dollars and yen have no sum, nor have litres and kilos.
void find_units(Schema& schema, std::size_t at) {
  TableProfile& table = schema.tables[at];
  std::optional<std::pair<std::size_t, std::size_t>> currency;
  for (const Link& link : schema.links) {
    const auto column =
        link.from == at && link.role.empty() ? find_varying(schema.tables[link.to], "currency") : std::nullopt;
    if (column) currency = {link.to, *column};
  }
  if (const auto own = find_varying(table, "currency")) currency = {at, *own};
  const std::optional<std::size_t> measure = find_varying(table, "measure");
  for (ColumnProfile& column : table.columns) {
    const Words& name = column.words;
    if (column.role < Role::Amount || has_listed("converted", name)) continue;
    const bool is_money = has_listed("money", name) && !has_listed("proportion", name) &&
                          !ends_listed("quantity", name) && !is_time_span(name);
    if (measure && ends_listed("measured", name)) column.unit = {at, *measure};
    if (currency && is_money) column.unit = currency;
    if (column.unit) {
      schema.notes.push_back(fmt::format("{} has a figure only for rows of one {}: ask for it by that.",
                                         table.show(&column - table.columns.data()),
                                         schema.tables[column.unit->first].show(column.unit->second)));
    }
  }
}

void assign_table(Schema& schema, std::size_t at) {
  TableProfile& table = schema.tables[at];
  for (ColumnProfile& column : table.columns) column.role = role_by_name(column, table);
  for (const std::size_t column : table.key) {
    if (table.columns[column].role != Role::Time) table.columns[column].role = Role::Dimension;
  }
  for (const Link& link : schema.links) {
    if (link.from == at && link.columns.size() == 1) table.columns[link.columns[0]].role = Role::Reference;
  }
  const Rhythm rhythm = find_rhythm(table, std::ranges::contains(schema.links, at, &Link::to));
  if (rhythm.is_snapshot) table.snapshot_date = rhythm.date;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    ColumnProfile& column = table.columns[i];
    const bool may_add_up = column.role == Role::Amount || column.role == Role::Quantity;
    column.role = role_in_time(column, table, rhythm);
    const auto owner = may_add_up && column.role != Role::Level ? repeated_for(table, i) : std::nullopt;
    if (owner) {
      column.role = Role::Omitted;
      schema.notes.push_back(
          fmt::format("{} is left out: it is the same in all rows of one {}, and would count in each.", table.show(i),
                      show_identifier(table.columns[*owner].name)));
    } else if (column.role == Role::Gauge) {
      schema.notes.push_back(table.show(i) + " has no total: it may be a level, which does not add up over time.");
    }
  }
  find_units(schema, at);
  table.usual_date = find_usual_date(table);
}

}  // namespace

void assign_roles(Schema& schema) {
  for (std::size_t at = 0; at < schema.tables.size(); ++at) assign_table(schema, at);
}

}  // namespace glossa::project::draft
