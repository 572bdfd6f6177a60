#pragma once

// A profiled schema as the tables and members of a semantic view, and the files that say so.

#include "project/draft/profile.h"

namespace glossa::project::draft {

struct Member {
  std::string name;
  std::string expr;
  std::string description;
  Role role = Role::Dimension;  // of its column; Omitted for a count of rows
  std::string synonym;          // its column's name, if that is no other's
  std::size_t values = 0;       // of a text dimension, in the sample
};

struct OutlineTable {
  std::string name;
  const TableProfile* profile = nullptr;
  std::string description;
  bool is_copy = false;  // under a role's name
  std::vector<Member> dimensions, times, facts, metrics;
  std::string snapshot_date;  // a member's name
};

struct OutlineLink {
  std::string name;
  const Link* link = nullptr;
  std::size_t from = 0;  // in Outline::tables
  std::size_t to = 0;
};

// It points into the schema.
struct Outline {
  std::vector<OutlineTable> tables;
  std::vector<OutlineLink> links;
};

Outline outline_of(const Schema& schema);
// A column's name as SQL needs it.
std::string column_sql(const std::string& name);
// "total_amount" gives "total amount".
std::string spoken(std::string name);

std::string view_file(const Outline& outline, const Draft& draft, const Name& from);
std::string ontology_file(const Outline& outline, const Draft& draft, const std::string& domain);
std::string agent_file(const Draft& draft, const Name& from);

}  // namespace glossa::project::draft
