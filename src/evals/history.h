#pragma once

// What a home keeps in evals.db: runs, and how the stewards settled feedback.

#include "catalog/sqlite.h"
#include "evals/run.h"

namespace glossa::evals {

// The runs that one caller sees: their own, and with MONITOR on a suite those of others, but only in roles that the
// caller holds, and of suites and targets that the caller sees. Rows, SQL and reasons are shown only to whoever made
// the run, in the same role, while the rights that they rest on hold.
class History {
 public:
  explicit History(session::Context& context);

  // What is unset lets every run through.
  struct Filter {
    const catalog::Object* suite = nullptr;
    Target target;            // with its full name
    std::int64_t before = 0;  // a run
  };

  // Newest first, without what holds data.
  std::vector<Run> list(const Filter& filter, std::size_t limit);
  Run find(std::int64_t id);
  // The last that finished of the same suite, against the same target and in the same role.
  std::optional<Run> last_like(const Run& run);

  // Gives it its id.
  void begin(Run& run);
  void add(const Run& run, const Result& result);
  // Whether it finished or not. One without any result is forgotten, and so are the oldest of its like.
  void end(const Run& run);

 private:
  bool sees(const Run& run) const;
  std::vector<Run> select(std::string_view condition, const std::vector<catalog::Sqlite::Parameter>& parameters,
                          std::size_t limit);
  void disclose(Run& run);

  session::Context& context_;
  catalog::Id owner_;
  catalog::Sqlite database_;
};

struct Resolution {
  Timestamp asked;              // of the turn, whose number may be given to another once it is deleted
  std::int64_t complaints = 0;  // how many thumbs-downs the turn had by then
  std::string by;
  Timestamp at;
  std::string note;
};

// By turn. These check no right.
std::map<std::int64_t, Resolution> resolutions(const session::Context& context);
void put_resolution(const session::Context& context, std::int64_t turn, const Resolution& resolution);

// Throws if a newer release wrote the runs of this home.
void require_known_format(const std::string& home);

}  // namespace glossa::evals
