#pragma once

// Results go to standard output, and everything else to standard error.

#include "turns/event.h"

namespace glossa::cli {

enum class Format { Table, Json, Csv };

void print(std::string_view text);
// Throws if some output could not be written.
void flush_output();
// These three are safe for a terminal, whatever control characters the text holds.
void print_lines(std::string_view text);
void print_note(std::string_view text);
void print_error(std::string_view report);
void print_warnings(const Warnings& warnings);

void print_result(const ResultSet& result, Format format);
void print_csv_line(const Row& row);
// A table has room for only some columns; JSON and CSV keep them all.
ResultSet for_format(const ResultSet& result, Format format, const std::vector<std::string>& table_columns);
void print_nodes(const std::vector<ontology::Node>& nodes, Format format);
void print_turn(const turns::Turn& turn, Format format);

// One line: the JSON `object`, with "columns" and "rows" added.
void print_json_with_rows(std::string_view object, const ResultSet& result);

}  // namespace glossa::cli
