#include "server/statements/spool.h"

#include <unistd.h>

#include <algorithm>

#include "base/new_file.h"
#include "base/uuid.h"

namespace glossa::server {
namespace {

constexpr std::size_t kShortBytes = 1024;

// `move` is pread or pwrite.
template <class Move>
void transfer(const File& file, std::uint64_t capacity, std::uint64_t start, std::string& text, Move move) {
  for (std::size_t done = 0; done < text.size();) {
    const std::uint64_t offset = (start + done) % capacity;
    const auto moved = move(file.descriptor(), &text[done], std::min(text.size() - done, capacity - offset), offset);
    file.check(moved == 0 ? -1 : moved, "keep a result in");
    done += moved;
  }
}

}  // namespace

Spool::Spool(const std::string& folder, std::uint64_t capacity)
    : file_(nameless_file(folder + "/results-" + new_uuid())), capacity_(capacity) {}

Spool::Ticket Spool::put(std::string text) {
  if (text.size() <= kShortBytes) return {.text = std::move(text)};
  Ticket ticket{.start = end_.fetch_add(text.size()), .size = text.size()};
  transfer(file_, capacity_, ticket.start, text, ::pwrite);
  return ticket;
}

std::optional<std::string> Spool::get(const Ticket& ticket) const {
  if (ticket.size == 0) return ticket.text;
  std::string text(ticket.size, '\0');
  transfer(file_, capacity_, ticket.start, text, ::pread);
  if (end_ > ticket.start + capacity_) return std::nullopt;
  return text;
}

}  // namespace glossa::server
