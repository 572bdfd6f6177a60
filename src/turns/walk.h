#pragma once

#include "turns/store.h"

namespace glossa::turns {

// Goes through the turns that a reader sees and a listing lets through, in its order and whatever its limit, as the log
// stood at the start. It reads only the index by time, unless an entry is asked for. For one thread at a time.
class Walk {
 public:
  Walk(const Log& log, Sight sight, Listing listing);

  // All that a turn of this walk can have.
  const std::vector<Origin>& origins() const { return origins_; }

  // False at the end. The rest is about the turn that it has moved to.
  bool next();
  Timestamp asked() const { return at_.asked; }
  std::size_t origin() const { return origin_; }
  const Figures& figures() const { return figures_; }
  Entry entry();

 private:
  void load_origins();
  bool admits_figures() const;
  bool admits_texts();
  void search_all();
  bool is_concealed(std::string_view clearance) const;
  void read_details(Entry& entry);

  catalog::Sqlite database_;
  Sight sight_;
  Listing listing_;
  Figures wanted_;  // the hashes of the filter's texts
  Timestamp lost_;  // a turn of this home that is older and has not ended was lost with its process
  std::vector<Origin> origins_;
  std::vector<std::int32_t> places_;  // in origins_, by id; -1 for one that is left out
  std::optional<catalog::Sqlite::Rows> index_;
  catalog::Sqlite::Rows turn_;
  catalog::Sqlite::Rows details_;
  std::int64_t searched_ = 0;    // questions that were looked up to find the filter's words
  std::vector<bool> has_words_;  // by id, once all were searched

  Cursor at_;
  std::size_t origin_ = 0;
  Figures figures_;
};

}  // namespace glossa::turns
