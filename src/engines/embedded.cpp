#include "engines/embedded.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <thread>

#include "base/file.h"
#include "engines/feed.h"
#include "sql/render.h"

namespace glossa::engines {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTable = "rows";

std::string unique_name() {
  std::random_device random;
  return fmt::format("t{:08x}{:08x}", random(), random());
}

bool is_unique_name(std::string_view name) {
  return name.size() == 17 && name[0] == 't' && name.find_first_not_of("0123456789abcdef", 1) == name.npos;
}

// DuckDB multiplies and adds in 64 bits, which is much faster and nearly always enough. When it is not, it fails.
template <class Run>
auto with_enough_digits(const sql::Query& query, const Run& run) {
  try {
    return run(sql::render(query, sql::Dialect::DuckDb));
  } catch (const Error& error) {
    if (!error.message().starts_with("Overflow in")) throw;
    return run(sql::render(query, sql::Dialect::DuckDbWide));
  }
}

// The engine knows neither the names of a result's columns nor which kind of JSON they hold.
Columns as_bound(Columns columns, const sql::Query& query) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& bound = query.bound_columns->at(i);
    columns[i].name = bound.name;
    if (bound.type.is_json()) columns[i].type = bound.type;
  }
  return columns;
}

class Renaming final : public RowSink {
 public:
  Renaming(const sql::Query& query, RowSink* sink) : query_(query), sink_(sink) {}
  void start(const Columns& columns) override { sink_->start(as_bound(columns, query_)); }
  std::size_t add(std::span<const Row> rows) override { return sink_->add(rows); }

 private:
  const sql::Query& query_;
  RowSink* sink_;
};

// Left alone, DuckDB keeps all that it has written in memory. What it needs grows with the columns and the threads.
void bound_memory(const DuckDb& reader, std::size_t columns) {
  reader.run(fmt::format("SET threads = {}", std::clamp(std::thread::hardware_concurrency(), 1U, 4U)));
  reader.run(fmt::format("SET memory_limit = '{} MiB'", 128 + 4 * columns));
}

}  // namespace

Embedded::Embedded(std::string folder) : folder_(std::move(folder)) {}

Name Embedded::stored_name(const std::string& file) {
  return is_feed(file) ? Name{{file}} : Name{{file, "main", std::string(kTable)}};
}

std::string Embedded::path_of(const std::string& file) const { return fmt::format("{}/{}.duckdb", folder_, file); }

std::string Embedded::scratch() const { return fmt::format("{}/{}.scratch", folder_, unique_name()); }

const DuckDb& Embedded::attach(const std::set<std::string>& files) {
  const std::scoped_lock guard(mutex_);
  if (!engine_) {
    engine_.emplace(scratch());
    engine_->run(fmt::format("SET allowed_directories = [{}]", duck_string(folder_)));
    engine_->run("SET enable_external_access = false");
  }
  for (const std::string& file : files) {
    if (attached_.contains(file) || is_feed(file)) continue;
    engine_->run(fmt::format("ATTACH {} AS {} (READ_ONLY)", duck_string(path_of(file)), file));
    attached_.insert(file);
  }
  return *engine_;
}

ResultSet Embedded::run(const sql::Query& query, const std::set<std::string>& files, const Settings& settings,
                        RowSink* sink) {
  Renaming renaming(query, sink);
  ResultSet result = with_enough_digits(query, [&](const std::string& sql) {
    return attach(files).run(sql, settings, sink != nullptr ? &renaming : nullptr);
  });
  result.columns = as_bound(std::move(result.columns), query);
  return result;
}

TableFile Embedded::write(const Columns& columns, const sql::Query* query, const std::set<std::string>& files,
                          const Settings& settings) {
  const auto store_rows = [&](const std::string& sql) { return store(attach(files), {columns, sql}, settings); };
  return query != nullptr ? with_enough_digits(*query, store_rows) : store_rows("");
}

TableFile Embedded::import(const DataFile& data, const std::optional<Columns>& target, Warnings& warnings) {
  const auto import_within = [&](bool bounded) {
    const DuckDb reader(scratch());  // the one instance that may read outside the home, and it runs no user's SQL
    Warnings found;
    if (bounded) bound_memory(reader, 0);
    const Selection selection = read_data_file(reader, data, target, found);
    if (bounded) bound_memory(reader, selection.columns.size());
    TableFile table = store(reader, selection, {});
    warnings.append_range(found);
    return table;
  };
  try {
    return import_within(true);
  } catch (const Error& error) {
    // A single row group of Parquet, or a run of very long values, can need more.
    if (error.kind() != ErrorKind::Failed || !error.message().ends_with(" used)")) throw;
    return import_within(false);
  }
}

ResultSet Embedded::read_as_text(const DataFile& data, Warnings& warnings) const {
  return read_text_file(DuckDb(scratch()), data, warnings);
}

TableFile Embedded::store(const DuckDb& engine, const Selection& rows, const Settings& settings) const {
  TableFile table{unique_name(), rows.columns};
  std::vector<std::string> definitions;
  for (const Column& column : rows.columns) {
    definitions.push_back(quote_identifier(column.name) + " " + sql::render(column.type, sql::Dialect::DuckDb));
  }
  const std::string target = fmt::format("{}.main.{}", table.file, quote_identifier(kTable));
  const std::string detach = "DETACH " + table.file;
  engine.run(fmt::format("ATTACH {} AS {}", duck_string(path_of(table.file)), table.file));
  try {
    engine.run(fmt::format("CREATE TABLE {} ({})", target, fmt::join(definitions, ", ")));
    const std::string insert = fmt::format("INSERT INTO {} SELECT * FROM ({})", target, rows.sql);
    if (rows.feed) {
      table.rows = rows.feed(insert);
    } else if (!rows.sql.empty()) {
      table.rows = std::get<std::int64_t>(engine.run(insert, settings).rows.at(0).at(0));
    }
    engine.run("CHECKPOINT " + table.file);
  } catch (const Error&) {
    engine.run(detach);
    throw;
  }
  engine.run(detach);
  File(path_of(table.file), O_RDONLY).sync();
  File(folder_, O_RDONLY).sync();
  return table;
}

std::vector<std::string> Embedded::remove_except(const std::set<std::string>& files) {
  const std::scoped_lock guard(mutex_);
  std::vector<std::string> removed;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    const std::string file = name.substr(0, name.find('.'));
    if (!is_unique_name(file) || !name.contains(".duckdb") || files.contains(file)) continue;
    fs::remove(entry.path());
    removed.push_back(file);
  }
  // Another process may have deleted a file that is attached here.
  std::erase_if(attached_, [&](const std::string& file) {
    if (!files.contains(file)) engine_->run("DETACH " + file);
    return !files.contains(file);
  });
  return removed;
}

}  // namespace glossa::engines
