#include "project/draft/profile.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/text.h"
#include "session/definitions.h"
#include "session/remote.h"
#include "sql/parser.h"

namespace glossa::project::draft {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;

constexpr std::size_t kMostTables = 200;
constexpr std::size_t kMostSampledRows = 20'000;
constexpr std::size_t kMostSampledCells = 200'000;
constexpr std::size_t kMostKeyColumns = 4;

session::Bound bind_text(Context& context, const std::string& query) {
  return context.bind(sql::parse_query({"profile", query}));
}

ResultSet run_text(Context& context, const std::string& query) { return context.run(bind_text(context, query)); }

std::string quoted_name(const Name& name) {
  std::vector<std::string> parts;
  std::ranges::transform(name.parts, std::back_inserter(parts), quote_identifier);
  return fmt::to_string(fmt::join(parts, "."));
}

// The columns as K0, K1 and so on.
std::string key_rows(const TableProfile& table, const ColumnSet& columns, bool bounded) {
  std::vector<std::string> items;
  for (const std::size_t column : columns)
    items.push_back(fmt::format("{} AS k{}", quote_identifier(table.columns[column].name), items.size()));
  return fmt::format("(SELECT {} FROM {}{})", fmt::join(items, ", "), quoted_name(table.name),
                     bounded && !table.is_checked_whole ? fmt::format(" LIMIT {}", kMostCheckedRows) : "");
}

// `pattern` for each number below `count`.
std::string for_each_key(std::size_t count, std::string_view pattern, std::string_view between) {
  std::vector<std::string> parts;
  parts.reserve(count);
  for (std::size_t i = 0; i < count; ++i) parts.push_back(fmt::format(fmt::runtime(pattern), i));
  return fmt::to_string(fmt::join(parts, between));
}

std::vector<const Object*> choose_tables(const Context& context, const DraftOptions& options) {
  const Object& schema = context.find(Kind::Schema, options.from);
  std::vector<const Object*> tables;
  for (const std::string& name : options.tables) {
    const Object& table = context.find(Kind::Table, {{options.from.parts[0], options.from.parts[1], name}}, "SELECT");
    if (!std::ranges::contains(tables, &table)) tables.push_back(&table);
  }
  if (options.tables.empty()) {
    for (const Kind kind : {Kind::Table, Kind::View}) tables.append_range(session::visible_in(context, &schema, kind));
    std::erase_if(tables, [&](const Object* table) { return !context.access().has(*table, "SELECT"); });
  }
  if (tables.empty()) throw invalid(fmt::format("{} has no table that this role may read", options.from.show()));
  if (tables.size() > kMostTables) {
    throw Error(ErrorKind::Limit, fmt::format("{} has more than {} tables", options.from.show(), kMostTables))
        .hint("choose some with --table");
  }
  return tables;
}

void take_sample(Context& context, TableProfile& table) {
  const std::size_t rows = std::min(kMostSampledRows, kMostSampledCells / table.columns.size());
  std::vector<std::string> items;
  items.reserve(table.columns.size());
  for (const ColumnProfile& column : table.columns)
    items.push_back(column.is_text() ? fmt::format("LEFT({}, 200)", quote_identifier(column.name))
                                     : quote_identifier(column.name));
  const ResultSet sample = run_text(
      context, fmt::format("SELECT {} FROM {} LIMIT {}", fmt::join(items, ", "), quoted_name(table.name), rows));
  table.sampled = sample.rows.size();
  table.is_sampled_whole = table.sampled < rows;
  table.is_checked_whole |= table.is_sampled_whole;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    ColumnProfile& column = table.columns[i];
    std::unordered_map<std::string, std::uint32_t> codes;
    for (const Row& row : sample.rows) {
      column.has_nulls |= is_null(row[i]);
      column.codes.push_back(is_null(row[i]) ? 0 : codes.try_emplace(to_text(row[i]), codes.size() + 1).first->second);
      if (codes.size() > column.values.size()) column.values.push_back(row[i]);
    }
  }
}

// Takes the columns out that `unfit` picks.
void omit(TableProfile& table, Schema& schema, std::string_view reason,
          const std::function<bool(const ColumnProfile&)>& unfit) {
  std::vector<std::string> names;
  for (const ColumnProfile& column : table.columns) {
    if (unfit(column)) names.push_back(show_identifier(column.name));
  }
  std::erase_if(table.columns, unfit);
  if (!names.empty())
    schema.notes.push_back(
        fmt::format("Left out of {}, {}: {}.", show_identifier(table.name.last()), reason, enumerate(names)));
}

void read_columns(Context& context, TableProfile& table, Schema& schema, const std::set<std::string>& nouns) {
  const session::Bound all = bind_text(context, "SELECT * FROM " + quoted_name(table.name));
  std::vector<std::string> names;
  for (const Column& column : *all.query->bound_columns) names.push_back(column.name);
  for (Words& words : read_names(names, nouns)) {
    const Column& column = all.query->bound_columns->at(table.columns.size());
    table.columns.push_back({column.name, column.type, std::move(words)});
  }
  omit(table, schema, "as nested or binary", [](const ColumnProfile& column) {
    return column.type.is_json() || column.type.kind == Type::Kind::Binary || column.type.kind == Type::Kind::Unknown;
  });
  omit(table, schema, "as secret", [](const ColumnProfile& column) {
    return has_listed("secret", column.words) || (column.is_text() && column.words.back() == "token") ||
           is_listed("secret", joined(column.words, ""));
  });
  if (!table.columns.empty()) take_sample(context, table);
  if (table.sampled > 0 && table.is_sampled_whole)
    omit(table, schema, "as empty", [](const ColumnProfile& column) { return column.values.empty(); });
}

bool could_identify(const ColumnProfile& column) {
  const bool measures = has_listed("amount", column.words) || has_listed("flow", column.words) ||
                        has_listed("rate", column.words) || has_listed("level", column.words);
  return column.is_text() ||
         (column.is_whole() && (identifies(column.words) || !measures || ends_listed("nominal", column.words)));
}

// The table's own identifier, else its leading columns.
void find_key(Context& context, TableProfile& table, Schema& schema) {
  std::vector<std::size_t> own;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const ColumnProfile& column = table.columns[i];
    const Words stem = stem_of(column.words);
    const bool is_own = stem.empty() || is_alike(stem, table.words) || (i == 0 && ends_alike(table.words, stem));
    if (could_identify(column) && identifies(column.words) && is_own) own.push_back(i);
  }
  std::ranges::stable_partition(own, [&](std::size_t i) { return ends_listed("surrogate", table.columns[i].words); });
  std::vector<ColumnSet> candidates;
  candidates.reserve(own.size() + kMostKeyColumns);
  for (const std::size_t column : own) candidates.push_back({column});
  ColumnSet leading;
  bool has_identifier = false;
  for (const ColumnProfile& column : table.columns) {
    if (leading.size() == kMostKeyColumns || !(could_identify(column) || column.type.has_date())) break;
    leading.push_back(leading.size());
    has_identifier |= identifies(column.words);
    if (leading.size() == 1 ? !column.type.has_date() : has_identifier) candidates.push_back(leading);
  }
  for (const ColumnSet& candidate : candidates) {
    if (!is_key(context, table, candidate)) continue;
    table.key = candidate;
    break;
  }
  if (!own.empty() && ends_listed("surrogate", table.columns[own[0]].words) && table.key != ColumnSet{own[0]}) {
    schema.notes.push_back(table.show(own[0]) +
                           " repeats or is missing in some rows, so it is no key, and nothing joins to it.");
  }
}

std::vector<Words> table_words(const std::vector<const Object*>& tables) {
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const Object* table : tables) names.push_back(table->name);
  std::vector<Words> all = read_names(names, {});
  for (Words& words : all) {
    if (words.size() > 1 && is_listed("affix", words.front())) words.erase(words.begin());
    if (words.size() > 1 && is_listed("affix", words.back())) words.pop_back();
  }
  return all;
}

}  // namespace

bool ColumnProfile::is_whole() const {
  const auto has_no_fraction = [](const Value& value) { return std::trunc(*as_number(value)) == *as_number(value); };
  return type.kind == Type::Kind::Integer || (type.is_number() && std::ranges::all_of(values, has_no_fraction));
}

std::optional<std::size_t> TableProfile::label() const {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Words& name = columns[i].words;
    const Words owner(name.begin(), name.end() - 1);
    const bool is_own = owner.empty() || owner == Words{"full"} || ends_alike(words, owner);
    if (columns[i].is_text() && ends_listed("label", name) && is_own && 2 * columns[i].values.size() > sampled)
      return i;
  }
  return std::nullopt;
}

std::size_t TableProfile::combinations(const ColumnSet& among) const {
  std::vector<std::uint64_t> rows(sampled);
  std::size_t count = 1;
  for (const std::size_t column : among) {
    std::unordered_map<std::uint64_t, std::uint64_t> seen;
    for (std::size_t row = 0; row < sampled; ++row)
      rows[row] = seen.try_emplace(rows[row] << 32 | columns[column].codes[row], seen.size()).first->second;
    count = seen.size();
  }
  return count;
}

std::string TableProfile::show(std::size_t column) const { return Name{{name.last(), columns[column].name}}.show(); }

bool attempt(Context& context, Schema& schema, const std::string& what, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (context.caller().cancelled.stop_requested()) throw;
    schema.notes.push_back(fmt::format("{}: {}", what, error.message()));
    return false;
  }
}

bool is_key(Context& context, const TableProfile& table, const ColumnSet& columns) {
  const auto has_nulls = [&](std::size_t column) { return table.columns[column].has_nulls; };
  if (std::ranges::any_of(columns, has_nulls) || table.combinations(columns) < table.sampled) return false;
  if (table.is_sampled_whole) return true;
  const std::string repeats =
      fmt::format("SELECT 1 FROM {} AS t GROUP BY {} HAVING COUNT(*) > 1 OR {} LIMIT 1", key_rows(table, columns, true),
                  for_each_key(columns.size(), "k{}", ", "), for_each_key(columns.size(), "k{} IS NULL", " OR "));
  return run_text(context, repeats).rows.empty();
}

void count_matches(Context& context, const Schema& schema, Link& link) {
  const std::size_t count = link.columns.size();
  // The first rows of the parent would say nothing, so all its keys are open to the lookup.
  const std::string query = fmt::format(
      "SELECT COUNT(*), COUNT(p.k0) FROM (SELECT DISTINCT * FROM {} AS t WHERE {}) AS c LEFT JOIN {} AS p ON {}",
      key_rows(schema.tables[link.from], link.columns, true), for_each_key(count, "k{} IS NOT NULL", " AND "),
      key_rows(schema.tables[link.to], link.key, false), for_each_key(count, "c.k{0} = p.k{0}", " AND "));
  const Row counts = run_text(context, query).rows.at(0);
  link.values = std::llround(as_number(counts[0]).value());
  link.unmatched = link.values - std::llround(as_number(counts[1]).value());
}

Schema profile_tables(Context& context, const DraftOptions& options) {
  const std::vector<const Object*> objects = choose_tables(context, options);
  const std::vector<Words> names = table_words(objects);
  std::set<std::string> nouns;
  for (const Words& name : names) std::ranges::transform(name, std::inserter(nouns, nouns.end()), singular);
  Schema schema;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const Object& object = *objects[i];
    TableProfile table{.name = context.snapshot().name_of(object), .comment = object.comment, .words = names[i]};
    table.is_checked_whole = object.kind == Kind::Table && !session::is_remote(object);
    const std::string left_out = fmt::format("{} is left out", show_identifier(object.name));
    attempt(context, schema, left_out, [&] {
      read_columns(context, table, schema, nouns);
      if (table.sampled == 0 || table.columns.empty()) throw invalid("it has no data to go by.");
      find_key(context, table, schema);
      schema.tables.push_back(std::move(table));
    });
    if (options.progress) options.progress(static_cast<double>(i + 1) / static_cast<double>(objects.size() + 1));
  }
  if (schema.tables.empty()) throw invalid(fmt::format("no table can be used. {}", schema.notes.back()));
  return schema;
}

}  // namespace glossa::project::draft
