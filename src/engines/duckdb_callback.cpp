#include "engines/duckdb_callback.h"

#include <atomic>
#include <map>

#include "base/error.h"
#include "engines/duckdb_values.h"
#include "sql/routine.h"

namespace glossa::engines {
namespace {

// The engine's functions are shared by all its connections, so a call finds its statement here.
struct Targets {
  std::mutex mutex;
  std::map<std::int64_t, CallbackTarget*> by_id;
  std::atomic<std::int64_t> last_id;
};

Targets& targets() {
  static Targets all;
  return all;
}

template <class Cell>
Cell* cells(duckdb_data_chunk chunk, idx_t column) {
  return static_cast<Cell*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, column)));
}

std::string text_of(duckdb_string_t& cell) { return {duckdb_string_t_data(&cell), duckdb_string_t_length(cell)}; }

void dispatch(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  if (duckdb_data_chunk_get_size(input) == 0) return;
  std::unique_lock lock(targets().mutex);
  CallbackTarget* target = targets().by_id.at(*cells<std::int64_t>(input, 0));
  lock.unlock();
  target->compute(info, input, output);
}

}  // namespace

void register_callback(duckdb_connection connection) {
  using LogicalType = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;
  const LogicalType integer{duckdb_create_logical_type(DUCKDB_TYPE_BIGINT)};
  const LogicalType text{duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)};
  const Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> function{duckdb_create_scalar_function()};
  duckdb_scalar_function_set_name(function.raw, std::string(sql::kCallback).c_str());
  for (const LogicalType* type : {&integer, &text, &text})
    duckdb_scalar_function_add_parameter(function.raw, type->raw);
  duckdb_scalar_function_set_return_type(function.raw, text.raw);
  // Else the optimizer would call it for branches that no row takes, and for rows that a view leaves out.
  duckdb_scalar_function_set_volatile(function.raw);
  duckdb_scalar_function_set_function(function.raw, dispatch);
  if (duckdb_register_scalar_function(connection, function.raw) == DuckDBError) {
    throw Error(ErrorKind::Failed, "the engine did not take Glossa's functions");
  }
}

CallbackTarget::CallbackTarget(const Settings& settings)
    : callback_(settings.callback),
      deadline_(std::chrono::steady_clock::now() + std::chrono::seconds(settings.seconds)),
      id_(++targets().last_id) {
  const std::scoped_lock guard(targets().mutex);
  targets().by_id[id_] = this;
}

CallbackTarget::~CallbackTarget() {
  const std::scoped_lock guard(targets().mutex);
  targets().by_id.erase(id_);
}

void CallbackTarget::compute(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const std::scoped_lock guard(mutex_);
  try {
    if (failure_) std::rethrow_exception(failure_);
    std::vector<std::string> rows(duckdb_data_chunk_get_size(input));
    for (idx_t row = 0; row < rows.size(); ++row) rows[row] = text_of(cells<duckdb_string_t>(input, 2)[row]);
    const std::vector<std::string> results = callback_(text_of(*cells<duckdb_string_t>(input, 1)), rows, deadline_);
    duckdb_vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < rows.size(); ++row) {
      duckdb_vector_assign_string_element_len(output, row, results[row].data(), results[row].size());
      duckdb_validity_set_row_validity(duckdb_vector_get_validity(output), row, !results[row].empty());
    }
  } catch (...) {
    failure_ = std::current_exception();
    duckdb_scalar_function_set_error(info, "a function failed");
  }
}

void CallbackTarget::rethrow() {
  const std::scoped_lock guard(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace glossa::engines
