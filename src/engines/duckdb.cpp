#include "engines/duckdb.h"

#include <duckdb.h>
#include <fmt/format.h>

#include <atomic>

#include "base/alarm.h"
#include "engines/duckdb_callback.h"
#include "engines/duckdb_values.h"
#include "engines/queue.h"
#include "sql/render.h"

namespace glossa::engines {
namespace {

// In DuckDB 1.5 the first two silently give wrong rows for some queries, and the third fails on some.
// tests/scripts/semantic/optimizers.test has a case for each.
constexpr const char* kFaultyOptimizers = "top_n_window_elimination,join_filter_pushdown,compressed_materialization";

// Without DuckDB's class of error, and without the statement and columns that it names, which the user did not write.
Error failure(const char* message) {
  constexpr std::string_view kClass = " Error: ";
  std::string_view text = message != nullptr ? message : "the engine failed";
  if (const std::size_t at = text.find(kClass); at != std::string_view::npos) text.remove_prefix(at + kClass.size());
  return {ErrorKind::Failed, std::string(text.substr(0, std::min(text.find("\n\n"), text.find(" when casting from"))))};
}

struct Connection : Handle<duckdb_connection, duckdb_disconnect> {
  explicit Connection(duckdb_database database) {
    if (duckdb_connect(database, &raw) == DuckDBError) throw failure(nullptr);
  }
};

// Interrupts a connection's query once the time is up, or it is cancelled.
class Watchdog {
 public:
  Watchdog(duckdb_connection connection, const Settings& settings)
      : alarm_(
            std::chrono::seconds(settings.seconds),
            [this, connection] {
              barked_ = true;
              duckdb_interrupt(connection);
            },
            std::chrono::milliseconds(20)),  // an interrupt between two phases of a query is lost
        on_cancel_(settings.cancelled, [this] { alarm_.hasten(); }) {}

  bool barked() const { return barked_; }

 private:
  std::atomic<bool> barked_ = false;
  Alarm alarm_;
  std::stop_callback<std::function<void()>> on_cancel_;
};

ResultSet fetch(duckdb_result& result, const Settings& settings) {
  ResultSet set;
  std::vector<ColumnReader> readers;
  for (idx_t i = 0; i < duckdb_column_count(&result); ++i) {
    readers.emplace_back(result, i);
    set.columns.push_back({duckdb_column_name(&result, i), readers.back().type()});
  }
  std::size_t bytes = 0;
  while (true) {
    const Handle<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk{duckdb_fetch_chunk(result)};
    if (chunk.raw == nullptr) break;
    const std::size_t first = set.rows.size();
    set.rows.resize(first + duckdb_data_chunk_get_size(chunk.raw), Row(readers.size()));
    for (const ColumnReader& reader : readers) bytes += reader.read(chunk.raw, std::span(set.rows).subspan(first));
    if (bytes > settings.result_bytes) {
      throw Error(ErrorKind::Limit, fmt::format("the result is larger than {} MiB", settings.result_bytes >> 20))
          .hint("ask for fewer rows or columns");
    }
  }
  if (const char* error = duckdb_result_error(&result)) throw failure(error);
  return set;
}

ResultSet execute(duckdb_connection connection, const std::string& sql, const Settings& settings,
                  const CallbackTarget& target) {
  Handle<duckdb_prepared_statement, duckdb_destroy_prepare> statement;
  if (duckdb_prepare(connection, sql.c_str(), &statement.raw) == DuckDBError) {
    throw failure(duckdb_prepare_error(statement.raw));
  }
  if (duckdb_nparams(statement.raw) > 0) duckdb_bind_int64(statement.raw, 1, target.id());
  Handle<duckdb_result, duckdb_destroy_result> result;
  if (duckdb_execute_prepared_streaming(statement.raw, &result.raw) == DuckDBError) {
    throw failure(duckdb_result_error(&result.raw));
  }
  return fetch(result.raw, settings);
}

}  // namespace

struct DuckDb::Instance : Handle<duckdb_database, duckdb_close> {
  Queue queue;
};

DuckDb::DuckDb(const std::string& scratch) : instance_(std::make_unique<Instance>()) {
  Handle<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(&config.raw);
  for (const char* off : {"autoinstall_known_extensions", "autoload_known_extensions", "allow_community_extensions",
                          "allow_persistent_secrets"}) {
    duckdb_set_config(config.raw, off, "false");
  }
  duckdb_set_config(config.raw, "disabled_optimizers", kFaultyOptimizers);
  duckdb_set_config(config.raw, "temp_directory", scratch.c_str());
  char* error = nullptr;
  const auto state = duckdb_open_ext(nullptr, &instance_->raw, config.raw, &error);
  const std::unique_ptr<char, decltype(&duckdb_free)> message(error, duckdb_free);
  if (state == DuckDBError) throw failure(error);
  register_callback(Connection(instance_->raw).raw);
  run("SET GLOBAL TimeZone = 'UTC'");
  run("SET GLOBAL Calendar = 'gregorian'");
}

DuckDb::~DuckDb() = default;

ResultSet DuckDb::run(const std::string& sql, const Settings& settings) const {
  if (sql.contains('\0')) throw invalid("a statement cannot hold a NUL character");
  const Queue::Place place(instance_->queue, settings);
  if (settings.cancelled.stop_requested()) throw cancellation();
  CallbackTarget target(settings);
  const Connection connection(instance_->raw);
  const Watchdog watchdog(connection.raw, settings);
  try {
    if (settings.time_zone != "UTC")
      execute(connection.raw, "SET SESSION TimeZone = " + duck_string(settings.time_zone), {}, target);
    return execute(connection.raw, sql, settings, target);
  } catch (const Error&) {
    if (settings.cancelled.stop_requested()) throw cancellation();
    if (!watchdog.barked() && !target.is_late()) {
      target.rethrow();
      throw;
    }
    throw Error(ErrorKind::Limit, fmt::format("the statement was cancelled after its limit of {} s", settings.seconds))
        .code("000630")
        .hint("the limit is the warehouse's STATEMENT_TIMEOUT_IN_SECONDS");
  }
}

Error cancellation() { return Error(ErrorKind::Limit, "SQL execution canceled").code("000604"); }

std::string duck_string(std::string_view text) { return sql::quote_string(text, sql::Dialect::DuckDb); }

}  // namespace glossa::engines
