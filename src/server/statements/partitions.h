#pragma once

#include "engines/row_sink.h"
#include "server/statements/cells.h"
#include "server/statements/spool.h"

namespace glossa::server {

struct Partition {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  Spool::Ticket ticket;  // for the rows, with commas between them
};

// A result as it waits to be fetched.
struct KeptResult {
  Spool::Ticket row_type;
  std::size_t rows = 0;
  std::vector<Partition> partitions;  // at least one
};

// Writes a result into the spool as it arrives, in the form and with the parameters of one caller's protocol.
class Partitioner final : public engines::RowSink {
 public:
  Partitioner(Spool& spool, session::Services& services, session::Caller caller, Protocol protocol, bool nullable)
      : spool_(spool), services_(services), caller_(std::move(caller)), protocol_(protocol), nullable_(nullable) {}

  void start(const Columns& columns) override;
  std::size_t add(std::span<const Row> rows) override;
  KeptResult finish();

 private:
  void end_partition();

  Spool& spool_;
  session::Services& services_;
  session::Caller caller_;
  Protocol protocol_;
  bool nullable_;
  std::optional<RowWriter> writer_;
  KeptResult kept_;
  std::string text_;  // of the partition that is being filled
  std::size_t rows_ = 0;
};

}  // namespace glossa::server
