#include "server/statements/partitions.h"

#include <algorithm>
#include <utility>

#include "session/parameters.h"

namespace glossa::server {
namespace {

constexpr std::size_t kPartitionBytes = std::size_t{2} << 20;

}  // namespace

void Partitioner::start(const Columns& columns) {
  std::string zone = session::parameter(caller_, "TIMEZONE");
  if (zone.empty() && std::ranges::contains(columns, Type{Type::Kind::TimestampTz}, &Column::type)) {
    zone = session::account_settings(*services_.catalog.read().snapshot).time_zone;
  }
  writer_.emplace(columns, protocol_, caller_, zone, nullable_);
  kept_ = {.row_type = spool_.put(dump(row_type(columns)))};
  text_.clear();
  rows_ = 0;
}

std::size_t Partitioner::add(std::span<const Row> rows) {
  if (const std::size_t most = session::number_parameter(caller_, "ROWS_PER_RESULTSET"); most > 0) {
    rows = rows.first(std::min(rows.size(), most - kept_.rows));
  }
  std::size_t bytes = 0;
  for (const Row& row : rows) {
    if (text_.size() >= kPartitionBytes) {
      if (caller_.cancelled.stop_requested()) throw engines::cancellation();
      end_partition();
    }
    const std::size_t before = text_.size();
    if (rows_++ > 0) text_ += ',';
    writer_->write(row, text_);
    bytes += text_.size() - before;
  }
  kept_.rows += rows.size();
  return bytes;
}

KeptResult Partitioner::finish() {
  end_partition();
  return std::move(kept_);
}

void Partitioner::end_partition() {
  kept_.partitions.push_back({std::exchange(rows_, 0), text_.size(), spool_.put(text_)});
  text_.clear();
}

}  // namespace glossa::server
