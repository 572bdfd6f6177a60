#include "engines/duckdb.h"

#include <duckdb.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <optional>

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
  constexpr std::string_view kWrapping = "pending query result\nError: ";  // of a failure on another of its threads
  std::string_view text = message != nullptr ? message : "the engine failed";
  if (const std::size_t at = text.find(kWrapping); at != text.npos) text.remove_prefix(at + kWrapping.size());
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

ResultSet fetch(duckdb_result& result, const Settings& settings, RowSink* sink) {
  ResultSet set;
  std::vector<ColumnReader> readers;
  for (idx_t i = 0; i < duckdb_column_count(&result); ++i) {
    readers.emplace_back(result, i);
    set.columns.push_back({duckdb_column_name(&result, i), readers.back().type()});
  }
  if (sink != nullptr) sink->start(set.columns);
  std::size_t bytes = 0;
  std::vector<Row> batch;  // reused, for a sink
  while (true) {
    const Handle<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk{duckdb_fetch_chunk(result)};
    if (chunk.raw == nullptr) break;
    std::vector<Row>& rows = sink != nullptr ? batch : set.rows;
    const std::size_t first = set.rows.size();
    rows.resize(first + duckdb_data_chunk_get_size(chunk.raw), Row(readers.size()));
    std::size_t read = 0;
    for (const ColumnReader& reader : readers) read += reader.read(chunk.raw, std::span(rows).subspan(first));
    bytes += sink != nullptr ? sink->add(batch) : read;
    if (bytes > settings.result_bytes) throw oversize(settings);
  }
  if (const char* error = duckdb_result_error(&result)) throw failure(error);
  return set;
}

ResultSet execute(duckdb_connection connection, const std::string& sql, const Settings& settings,
                  const CallbackTarget& target, RowSink* sink = nullptr) {
  // A prepared statement is bound twice, and binding a reader may read its whole file.
  if (sql.starts_with("DESCRIBE ")) {
    Handle<duckdb_result, duckdb_destroy_result> described;
    if (duckdb_query(connection, sql.c_str(), &described.raw) == DuckDBError)
      throw failure(duckdb_result_error(&described.raw));
    return fetch(described.raw, settings, sink);
  }
  Handle<duckdb_prepared_statement, duckdb_destroy_prepare> statement;
  if (duckdb_prepare(connection, sql.c_str(), &statement.raw) == DuckDBError) {
    throw failure(duckdb_prepare_error(statement.raw));
  }
  if (duckdb_nparams(statement.raw) > 0) duckdb_bind_int64(statement.raw, 1, target.id());
  Handle<duckdb_result, duckdb_destroy_result> result;
  if (duckdb_execute_prepared_streaming(statement.raw, &result.raw) == DuckDBError) {
    throw failure(duckdb_result_error(&result.raw));
  }
  return fetch(result.raw, settings, sink);
}

// Gathers rows of texts into chunks, and chunks into the batches that a statement is run over.
class Batcher {
 public:
  Batcher(duckdb_connection connection, const std::string& statement, std::size_t width) : vectors_(width) {
    const Handle<duckdb_logical_type, duckdb_destroy_logical_type> text{
        duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)};
    std::vector<duckdb_logical_type> types(width, text.raw);
    chunk_.raw = duckdb_create_data_chunk(types.data(), width);
    check(duckdb_appender_create_query(connection, statement.c_str(), width, types.data(), "batch", nullptr,
                                       &appender_.raw));
  }

  void add(const Cells& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (in_chunk_ == 0) vectors_[i] = duckdb_data_chunk_get_vector(chunk_.raw, i);
      if (cells[i].data() != nullptr) {
        duckdb_vector_assign_string_element_len(vectors_[i], in_chunk_, cells[i].data(), cells[i].size());
      } else {
        duckdb_vector_ensure_validity_writable(vectors_[i]);
        duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vectors_[i]), in_chunk_);
      }
      bytes_ += sizeof(duckdb_string_t) + cells[i].size();
    }
    ++rows_;
    const bool batch_is_full = bytes_ > kBatchBytes || rows_ % kBatchRows == 0;
    if (++in_chunk_ == chunk_rows_ || batch_is_full) end_chunk();
    if (batch_is_full) end_batch();
  }

  std::int64_t finish() {
    end_chunk();
    end_batch();
    return rows_;
  }

 private:
  static constexpr std::size_t kBatchBytes = 48 << 20;
  static constexpr std::int64_t kBatchRows = 122'880;  // a row group

  static void destroy(duckdb_appender* appender) { duckdb_appender_destroy(appender); }

  void check(duckdb_state state) const {
    if (state == DuckDBError) throw failure(duckdb_appender_error(appender_.raw));
  }
  void end_chunk() {
    duckdb_data_chunk_set_size(chunk_.raw, in_chunk_);
    check(duckdb_append_data_chunk(appender_.raw, chunk_.raw));
    duckdb_data_chunk_reset(chunk_.raw);
    in_chunk_ = 0;
  }
  void end_batch() {
    check(duckdb_appender_flush(appender_.raw));
    bytes_ = 0;
  }

  Handle<duckdb_appender, destroy> appender_;
  Handle<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk_;
  std::vector<duckdb_vector> vectors_;
  idx_t chunk_rows_ = duckdb_vector_size();
  idx_t in_chunk_ = 0;
  std::size_t bytes_ = 0;
  std::int64_t rows_ = 0;
};

void visit_cells(duckdb_data_chunk chunk, Cells& cells, const std::function<void(Cells&)>& visit) {
  std::vector<std::pair<duckdb_string_t*, std::uint64_t*>> columns;
  for (idx_t i = 0; i < cells.size(); ++i) {
    duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
    columns.emplace_back(static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector)),
                         duckdb_vector_get_validity(vector));
  }
  for (idx_t row = 0, rows = duckdb_data_chunk_get_size(chunk); row < rows; ++row) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto [texts, validity] = columns[i];
      cells[i] = duckdb_validity_row_is_valid(validity, row)
                     ? std::string_view(duckdb_string_t_data(texts + row), duckdb_string_t_length(texts[row]))
                     : std::string_view();
    }
    visit(cells);
  }
}

}  // namespace

struct DuckDb::Instance : Handle<duckdb_database, duckdb_close> {
  Queue queue;
  std::string scratch;
};

DuckDb::DuckDb(const std::string& scratch) : instance_(std::make_unique<Instance>()) {
  instance_->scratch = scratch;
  Handle<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(&config.raw);
  for (const char* off : {"autoinstall_known_extensions", "autoload_known_extensions", "allow_community_extensions",
                          "allow_persistent_secrets"}) {
    duckdb_set_config(config.raw, off, "false");
  }
  // Else a full disk at one checkpoint fails every later query. Only the new table's file is harmed, and that is
  // detached and deleted; all others are read-only.
  duckdb_set_config(config.raw, "disable_database_invalidation", "true");
  duckdb_set_config(config.raw, "disabled_optimizers", kFaultyOptimizers);
  duckdb_set_config(config.raw, "temp_directory", scratch.c_str());
  char* error = nullptr;
  const auto state = duckdb_open_ext(nullptr, &instance_->raw, config.raw, &error);
  const std::unique_ptr<char, decltype(&duckdb_free)> message(error, duckdb_free);
  if (state == DuckDBError) throw failure(error);
  const Connection connection(instance_->raw);
  register_callback(connection.raw);
  register_feeds(instance_->raw, connection.raw);
  run("SET GLOBAL TimeZone = 'UTC'");
  run("SET GLOBAL Calendar = 'gregorian'");
}

DuckDb::~DuckDb() = default;

ResultSet DuckDb::run(const std::string& sql, const Settings& settings, RowSink* sink) const {
  if (sql.contains('\0')) throw invalid("a statement cannot hold a NUL character");
  const Queue::Place place(instance_->queue, settings);
  if (settings.cancelled.stop_requested()) throw cancellation();
  CallbackTarget target(settings);
  const Connection connection(instance_->raw);
  const Watchdog watchdog(connection.raw, settings);
  std::optional<Alarm> reporter;
  try {
    if (settings.progress) {
      constexpr auto kInterval = std::chrono::milliseconds(200);
      execute(connection.raw, "SET enable_progress_bar = true", {}, target);
      execute(connection.raw, "SET enable_progress_bar_print = false", {}, target);
      reporter.emplace(
          kInterval, [&] { settings.progress(std::max(0.0, duckdb_query_progress(connection.raw).percentage / 100)); },
          kInterval);
    }
    if (settings.time_zone != "UTC")
      execute(connection.raw, "SET SESSION TimeZone = " + duck_string(settings.time_zone), {}, target);
    return execute(connection.raw, sql, settings, target, sink);
  } catch (const Error&) {
    if (settings.cancelled.stop_requested()) throw cancellation();
    if (!watchdog.barked() && !target.is_late()) {
      target.rethrow();
      throw;
    }
    throw lateness(settings);
  }
}

void DuckDb::stream(const std::string& sql, const std::function<void(Cells&)>& visit) const {
  const Connection connection(instance_->raw);
  Handle<duckdb_prepared_statement, duckdb_destroy_prepare> statement;
  Handle<duckdb_result, duckdb_destroy_result> result;
  if (duckdb_prepare(connection.raw, sql.c_str(), &statement.raw) == DuckDBError)
    throw failure(duckdb_prepare_error(statement.raw));
  if (duckdb_execute_prepared_streaming(statement.raw, &result.raw) == DuckDBError)
    throw failure(duckdb_result_error(&result.raw));
  Cells cells(duckdb_column_count(&result.raw));
  while (true) {
    const Handle<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk{duckdb_fetch_chunk(result.raw)};
    if (chunk.raw == nullptr) break;
    visit_cells(chunk.raw, cells, visit);
  }
  if (const char* error = duckdb_result_error(&result.raw)) throw failure(error);
}

std::int64_t DuckDb::feed(const std::string& statement, std::size_t width,
                          const std::function<void(const CellSink&)>& produce) const {
  const Settings unlimited;
  const CallbackTarget target(unlimited);
  const Connection connection(instance_->raw);
  execute(connection.raw, "BEGIN", {}, target);
  Batcher batcher(connection.raw, statement, width);
  produce([&](const Cells& cells) { batcher.add(cells); });
  const std::int64_t rows = batcher.finish();
  execute(connection.raw, "COMMIT", {}, target);
  return rows;
}

const std::string& DuckDb::scratch() const { return instance_->scratch; }

Error cancellation() { return Error(ErrorKind::Limit, "SQL execution canceled").code("000604"); }

Error lateness(const Settings& settings) {
  return Error(ErrorKind::Limit, fmt::format("the statement was cancelled after its limit of {} s", settings.seconds))
      .code("000630")
      .hint("the limit is the warehouse's STATEMENT_TIMEOUT_IN_SECONDS");
}

Error oversize(const Settings& settings) {
  return Error(ErrorKind::Limit, fmt::format("the result is larger than {} MiB", settings.result_bytes >> 20))
      .hint("ask for fewer rows or columns");
}

std::string duck_string(std::string_view text) { return sql::quote_string(text, sql::Dialect::DuckDb); }

}  // namespace glossa::engines
