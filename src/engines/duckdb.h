#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/value.h"
#include "engines/row_sink.h"

namespace glossa::engines {

// Computes a function for the engine: from the text that stands for the function, and a JSON array of arguments for
// each row, to JSON for each row, with "" for NULL. The engine's threads call it one at a time.
using Callback = std::function<std::vector<std::string>(
    const std::string& function, const std::vector<std::string>& rows, std::chrono::steady_clock::time_point deadline)>;

struct Settings {
  int seconds = 3600;
  std::size_t result_bytes = std::size_t{1} << 30;
  std::string time_zone = "UTC";  // in which zoned timestamps become dates and times of day
  std::stop_token cancelled;
  Callback callback;
  std::string warehouse;  // if set, the query waits while `concurrency` of that warehouse's are running
  int concurrency = 8;
  int queued_seconds = 0;                // the longest wait; 0 for as long as `seconds`
  std::function<void(double)> progress;  // told the share that is done now and then, on another thread
};

// What work throws when it is cancelled.
Error cancellation();
// What it throws past Settings::seconds, and past Settings::result_bytes.
Error lateness(const Settings& settings);
Error oversize(const Settings& settings);

// A row of texts. One whose data() is null stands for NULL.
using Cells = std::vector<std::string_view>;
using CellSink = std::function<void(const Cells&)>;

// An in-memory DuckDB instance that never downloads or loads an extension. Thread-safe.
class DuckDb {
 public:
  // `scratch` is a folder for what does not fit in memory; it is made when needed.
  explicit DuckDb(const std::string& scratch);
  ~DuckDb();

  // Runs one statement. The engine's failures, and passing a limit, are Errors. With a sink, the rows go there.
  ResultSet run(const std::string& sql, const Settings& settings = {}, RowSink* sink = nullptr) const;

  // Visits each row of a query whose columns are all text. The cells last until the visit ends.
  void stream(const std::string& sql, const std::function<void(Cells&)>& visit) const;
  // Runs `statement` over the rows that `produce` gives, a batch at a time as the table `batch`, in one transaction.
  // Returns how many there were.
  std::int64_t feed(const std::string& statement, std::size_t width,
                    const std::function<void(const CellSink&)>& produce) const;

  const std::string& scratch() const;

 private:
  struct Instance;
  std::unique_ptr<Instance> instance_;
};

// A text literal.
std::string duck_string(std::string_view text);

}  // namespace glossa::engines
