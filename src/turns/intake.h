#pragma once

// Copying an external agent's turns into the log.

#include "turns/contract.h"

namespace glossa::turns {

// What one sync did, or has done so far.
struct Sync {
  enum class Status { Running, Finished, Failed, Interrupted };
  struct Skip {
    std::string reason;
    std::int64_t rows = 0;
    std::string example;  // where the first of them is
  };

  std::int64_t id = 0;
  Status status = Status::Running;
  Timestamp started;
  Timestamp ended;  // unset unless it finished or failed
  std::int64_t read = 0;
  std::int64_t added = 0;
  std::int64_t updated = 0;
  std::int64_t unchanged = 0;
  std::vector<Skip> skips;
  std::vector<std::string> uncovered;  // logged semantic models that no eval asks about
  std::string error;

  std::int64_t skipped() const;
};

// How far a source has been read: a time in microseconds, or bytes of a file and their hash.
struct Bookmark {
  std::int64_t place = 0;
  std::int64_t digest = 0;
};

// One sync. Rows are stored in batches, each with its counts and bookmark in one transaction, while the next is read.
// A row replaces the one with its turn_id, unless that is newer. For one thread.
class Intake {
 public:
  struct Job {
    catalog::Id agent = 0;
    std::string agent_name;
    std::string source;  // bookmarks hold for the same source only
    bool full = false;   // start from the beginning
    Timestamp expiry;    // older turns are skipped
  };

  // Throws if the agent is being synced already.
  Intake(const Log& log, Job job);
  ~Intake();

  // Where the syncs of this source have got to.
  Bookmark bookmark() const;
  std::int64_t rows_read() const;
  // `place` says where the row is, should it be skipped.
  void take(RowReader::Reading row, const std::function<std::string()>& place);
  // All up to here has been taken.
  void advance(Bookmark bookmark);

  // Stores the rest, and gives the semantic models in all of the agent's turns.
  std::vector<std::string> drain();
  // With an error, what was taken before it is kept.
  Sync finish(std::vector<std::string> uncovered, std::string error = "");

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

// Takes the lines of a JSON Lines file: those after the bookmark if the file still starts as it did, else all.
// `report` is told the share that is done, and may throw to stop.
void take_file(Intake& intake, const std::string& path, const std::function<void(double)>& report);
// The same for all lines of a text.
void take_lines(Intake& intake, std::string_view text);

// Newest first.
std::vector<Sync> syncs_of(const Log& log, catalog::Id agent, std::int64_t limit);

}  // namespace glossa::turns
