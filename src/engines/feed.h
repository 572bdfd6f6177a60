#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/value.h"

namespace glossa::engines {

// Rows that the program makes as the embedded engine asks for them. A query reads it as it does a table's file, by this
// name, while it lives. Each reading starts afresh, and may give other rows.
class Feed {
 public:
  // The next row, or nothing at the end. The engine's threads call it one at a time.
  using Reader = std::function<std::optional<Row>()>;
  // Starts a reading of these columns, by position.
  using Opener = std::function<Reader(const std::vector<std::size_t>& wanted)>;

  // Columns are text, whole numbers, timestamps or JSON.
  Feed(Columns columns, Opener open);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed();

  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

inline bool is_feed(std::string_view file) { return file.starts_with("feed_"); }

}  // namespace glossa::engines
