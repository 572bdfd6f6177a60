#pragma once

// What a view's names, expressions and descriptions say about its tables and members, beyond what it declares.

#include <set>

#include "reader/tokens.h"
#include "semantic/analysis.h"

namespace glossa::reader {

using semantic::kNone;
using semantic::MemberId;
using semantic::TableId;
using Stems = std::set<std::string, std::less<>>;

struct MemberProfile {
  Stems name;   // of its name alone
  Stems names;  // with its synonyms
  Stems verbs;  // what its description says was done: "placed" in "Day the order was placed"

  Stems said;                                // the words of its description, up to the first that qualifies it
  Stems units;                               // the units of measurement that its names or description mention
  MemberId same_as = kNone;                  // of a filter that only says that a boolean is true
  std::optional<semantic::Condition> picks;  // of a filter that only says which value a dimension has
  bool mirrored = false;                     // of a key that a finer table has as a dimension too
  MemberId fact = kNone;                     // of a metric that is one plain aggregate of a fact or dimension
  semantic::Aggregation aggregation = semantic::Aggregation::Sum;
  bool tally = false;        // of a metric that is a count of anything
  TableId counts = kNone;    // of a metric that counts all or some of a table's rows
  bool counts_all = false;   // of its own table, so that it is the plain count
  bool conditional = false;  // of a metric that picks its rows
  bool money = false;
  bool summable = false;     // of a fact
  bool averaged = false;     // of a fact that a metric averages, and none adds up
  bool in_snapshot = false;  // of a fact that a snapshot metric adds up
  bool foreign_key = false;
  bool shared = false;       // of a dimension whose values many rows have in common
  bool unique = false;       // and of one whose values no two rows have
  double percent_scale = 0;  // what 100% is in its terms; 0 if that is not known
  std::string_view lapse;    // "hour" if that is its unit
  MemberId default_date = kNone;

  bool is_default = false;  // of a date: its description says that periods go by it
  bool origin = false;      // of a date: the day its row came to be
  bool nullable = false;    // of a date: it is NULL until the thing happens
};

struct TableProfile {
  Stems name;
  Stems nouns;  // the last word of each of its names
  Stems words;
  Stems said;                      // as for a member
  MemberId label = kNone;          // what a row is called
  MemberId key = kNone;            // what a row is known by
  MemberId principal = kNone;      // the fact that "the size of a row" means
  MemberId count = kNone;          // the metric that counts its rows
  std::vector<MemberId> dates;     // without those that repeat another
  std::vector<MemberId> known_as;  // without a label: the first and last name, or the code, to show beside the key
  std::vector<MemberId> members;
  // Its rows are lasting things that other tables' rows happen to, so that a period is seldom about its own dates.
  bool lasting = false;
  bool snapshots = false;

  MemberId shown_by() const { return label == kNone ? key : label; }
};

// Covers public members only.
struct Profile {
  // Many rows have the values of the `shared` dimensions in common, and no two those of the `unique` ones.
  Profile(const semantic::View& view, const std::set<MemberId>& shared, const std::set<MemberId>& unique);

  bool reaches(TableId from, TableId to) const { return from == to || semantic::distance(view, from, to); }
  // The nearest table that reaches all of `tables`; kNone if there is none, or two are equally near.
  TableId bridge(const std::vector<TableId>& ends) const;
  TableId table_of(MemberId member) const { return view.members[member].table; }
  // The view's own metric for this aggregate if it has one, since that is the governed figure.
  semantic::Measure aggregate(semantic::Aggregation aggregation, MemberId member) const;
  // The table whose rows a count, or a metric that is one, counts. Else kNone.
  TableId counted_by(const semantic::Measure& measure) const;
  // Whether a value of the dimension picks out one row of its table.
  bool identifies(MemberId dimension) const;
  // Whether one metric is computed from another.
  bool is_built_on(MemberId metric, MemberId part) const;
  // Whether a row-level member is a year, as a number.
  bool holds_years(MemberId member) const;
  // Whether the member's name has a word of one of the English lists.
  bool named(MemberId member, std::string_view list) const;

  const semantic::View& view;
  std::vector<TableProfile> tables;
  std::vector<MemberProfile> members;
  Stems currencies;  // that its names and descriptions mention
};

}  // namespace glossa::reader
