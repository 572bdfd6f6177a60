#pragma once

// turns/v1: one row for each question and its answer. Logs come in and go out in this form.

#include <array>
#include <expected>
#include <span>

#include "turns/entries.h"

namespace glossa::turns {

struct ContractColumn {
  std::string_view name;
  Type::Kind type;
  bool in_full;  // it takes an entry that was read in full
  Value (*of)(const Entry&);
};

inline constexpr std::size_t kContractColumns = 26;
inline constexpr std::size_t kRequiredColumns = 4;  // the first
inline constexpr std::size_t kMaxRowBytes = std::size_t{16} << 20;

std::span<const ContractColumn, kContractColumns> contract_columns();
// Whatever its case.
std::optional<std::size_t> contract_column(std::string_view name);
// One line of JSON, without its end.
std::string contract_line(const Entry& entry);

// ISO 8601, with a Z.
std::string utc_text(Timestamp moment);
// A date, or ISO 8601 with or without an offset, from 1970 on. Without an offset it is in UTC.
std::optional<Timestamp> parse_utc(std::string_view text);

// Turns rows into entries of an external agent, leaving out what holds result rows. For one thread.
class RowReader {
 public:
  // An entry, or why the row is skipped.
  using Reading = std::expected<Entry, std::string>;

  RowReader();
  ~RowReader();

  // `places` has, for each of the row's cells, its column of the contract.
  Reading read(const Row& row, const std::vector<std::optional<std::size_t>>& places);
  // A JSON object: the row, or a record that has it under "row" or under "payload" and "row".
  Reading read(std::string_view line);

 private:
  class Parsers;
  std::unique_ptr<Parsers> parsers_;
};

// What an external agent's entry has under extra.feedback.
std::vector<Feedback> feedback_in_extra(const Entry& entry);

}  // namespace glossa::turns
