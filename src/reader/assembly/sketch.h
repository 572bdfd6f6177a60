#pragma once

// An Analysis in the making. Each pass gives some phrases their place and marks them used; a phrase that no pass uses
// spoils the reading, so no word is dropped.

#include <algorithm>
#include <functional>
#include <utility>

#include "reader/assembly/assembly.h"
#include "reader/english.h"

namespace glossa::reader {

using semantic::Aggregation;
using semantic::Condition;
using semantic::Group;
using semantic::Measure;
using Names = std::initializer_list<std::string_view>;

constexpr std::size_t kReadableRows = 60;

// A phrase that means something, with the senses of the skipped words before it.
struct Item : Phrase {
  std::vector<std::string_view> links;
  bool used = false;
  bool grouped = false;  // it names a group

  bool is_any(Names categories) const { return std::ranges::contains(categories, category); }
  bool after(Names senses) const { return std::ranges::find_first_of(links, senses) != links.end(); }
  // Nothing but an article parts it from the item before.
  bool adjoins() const {
    return std::ranges::count(links, "article") + std::ranges::count(links, "a") == std::ssize(links);
  }
  // "Which customers", but not "what were sales".
  bool is_pointed_at() const { return after({"which"}) && !after({"verb", "we", "done", "have"}); }
  bool is_noun() const { return is("Entity") && !verb; }
  // A noun, or a filter that is named for what it picks: "active customers".
  bool is_things() const { return is_noun() || (is("Cond") && table != kNone && plural); }
};

// Where a column stands among the sort keys.
struct Sorting {
  int place = 0;
  bool descending = false;
};

// In what follows, `at` and `from` are positions in Sketch::items, or kNone for what no item of this question says.
struct Figure {
  Measure measure;
  int from = kNone;                 // its first word, such as "average"
  int at = kNone;                   // its noun
  MemberId bare_fact = kNone;       // a fact, with no word on how to aggregate it: `measure` is provisional
  std::optional<Aggregation> over;  // to be taken over groups: the "average" of "average monthly revenue"
  bool asked = true;                // false if it is named only to test or to sort by
  std::vector<Quantity> tests;
  std::optional<Sorting> sorting;
  std::vector<Measure> beside;  // shown before it: the figures that it is computed from
};

struct Grouping {
  Group group;
  int at = kNone;
  bool subject = false;  // what the question is about, as in "which region"
  bool each = false;     // a ranking starts again for each of its values
  std::optional<Sorting> sorting;
};

struct Restriction {
  Condition condition;
  int at = kNone;
};

// What related rows a thing must or must not have: "customers with no orders in May".
struct Clause {
  Condition condition;  // Related
  int from = kNone;
  int at = kNone;

  Measure& measure() { return condition.measure[0]; }
  bool is_existence() const;
};

struct Sketch {
  const Context& context;
  const Profile& profile;
  const semantic::Analysis* previous;
  Forks& forks;
  std::vector<Item> items;
  std::vector<std::string_view> senses;   // of all skipped words
  std::vector<std::string_view> closing;  // and of those after the last item
  Stems light_verbs;                      // those that were skipped
  int cost = 0;
  bool doubtful = false;

  std::vector<Figure> figures;
  std::vector<Grouping> groups;
  std::vector<Restriction> restrictions;
  std::vector<Clause> clauses;
  std::vector<Stretch> periods;  // of the figures
  MemberId axis = kNone;         // their date, if the question names it
  std::optional<std::int64_t> limit;
  std::size_t limit_within = 0;
  std::int64_t skip = 0;
  bool empty_groups = false;
  std::optional<semantic::Analysis::Summary> summary;
  bool totalled = false;  // "in total", "combined"

  int size() const { return static_cast<int>(items.size()); }
  // An empty item outside the question.
  const Item& item(int at) const;
  // The first unused item of these categories, or kNone.
  int find(Names categories, int from = 0) const;
  std::vector<int> find_all(std::string_view category) const;
  // Whether any item has one of these categories, used or not.
  bool has(Names categories) const;
  bool says(Names of) const { return std::ranges::find_first_of(senses, of) != senses.end(); }
  // Whether the question has a word with one of these stems.
  bool mentions(const Stems& stems) const;
  // Whether any of the tests holds at any item.
  bool any_item(std::initializer_list<bool (*)(const Sketch&, int)> tests) const;
  void use(int at) { items[at].used = true; }
  // Uses the first unused item of the category. Null if there is none.
  const Item* take(std::string_view category);
  const Token& word(int at) const { return context.tokens[items[at].end - 1]; }
  std::string quoted(int at) const { return '"' + context.typed(items[at].begin, items[at].end) + '"'; }

  // The noun of the noun phrase that starts at `from`: "orders" in "large web orders". kNone if there is none.
  int noun_from(int from) const;
  // The noun that the item at `at` stands before and describes, or kNone.
  int described_by(int at) const;
  // The table whose rows an item names or tests, or kNone.
  TableId table_at(int at) const;
  const Figure* figure_at(int at) const;
  Figure* figure_at(int at);
  Grouping* subject();
  // The table whose rows refer to both: the nearest or, of several, the one that the question speaks of. Else kNone.
  TableId bridge(TableId a, TableId b) const;
  // The tables whose rows are measured or listed.
  std::vector<TableId> bases() const;
  bool bases_reach(TableId table) const;
  TableId table_of(const Condition& condition) const;
  TableId table_of(const Group& group) const;
  // A thing as a group: by its key, shown by its name.
  Group group_of(TableId table) const;
  Group group_of_member(MemberId member) const;

  // One of `options`; the others are taken by other runs.
  template <class Option>
  Option one_of(const std::vector<Option>& options) {
    return options[forks.choose(options.size())];
  }
  [[noreturn]] void stray(int at) const;
};

[[noreturn]] void refuse(std::string reason);
[[noreturn]] void ask(std::string question);
[[noreturn]] void ask_for_figure(std::string question);

// The first item of the noun phrase that ends at `noun`.
int phrase_start(const Sketch& sketch, int noun);
bool less_is_better(Sketch& sketch, MemberId member);
// Whether a group goes by the dates of the figures.
bool is_timed(const Sketch& sketch);
bool is_snapshot(const Sketch& sketch);
// The first group that is a time grain, or null.
Grouping* time_group(Sketch& sketch);

// Makes an item the condition that it stands for.
void make_condition(Item& item, Condition condition);
// The facts of a table whose names have a word of an English list.
std::vector<MemberId> facts_about(const Profile& profile, TableId table, std::string_view list);

Measure count_of(TableId table);
Measure combined(Measure::Kind kind, std::vector<Measure> operands);
// The public metrics of a table that pass `test`.
std::vector<MemberId> metrics_of(const Profile& profile, TableId table, const std::function<bool(MemberId)>& test);
// Refuses to add up a fact that the view reads at one date.
Measure aggregate(const Sketch& sketch, Aggregation aggregation, MemberId fact);
// How many there are of what is named at `noun`.
Measure count_named(Sketch& sketch, int noun, bool distinct);
// The count of the things named at `at`, or their amount where that is what the noun means: "refunds".
Measure figure_of_things(Sketch& sketch, int at);
// Whether the word at `at` is only short for a dimension, and a metric has it too: "tickets" are no ticket types.
bool names_an_amount(const Sketch& sketch, int at);
// The date that a period is about for rows of `table`, when the question names none.
MemberId usual_date(Sketch& sketch, TableId table, MemberId metric = kNone);
// The date that the word at `at` speaks of, or kNone: the cancel date for "cancelled".
MemberId date_cued_by(Sketch& sketch, int at);

// Adds the clauses that "both", "only" and the like call for.
void quantify_clauses(Sketch& sketch);

// The passes, in order.
void read_idioms(Sketch& sketch);
void pair_extremes(Sketch& sketch);
void compare_rows_with_average(Sketch& sketch);
void attach_comparisons(Sketch& sketch);
void find_figures(Sketch& sketch);
void count_both_kinds(Sketch& sketch);
void find_negations(Sketch& sketch);
void join_alternatives(Sketch& sketch);
void find_tests(Sketch& sketch);
void find_groups(Sketch& sketch);
void find_conditions(Sketch& sketch);
void inherit(Sketch& sketch);
void settle_subject(Sketch& sketch);
void rank(Sketch& sketch);
void settle_facts(Sketch& sketch);
void name_dates(Sketch& sketch);
void relate(Sketch& sketch);
void place_periods(Sketch& sketch);
void sort(Sketch& sketch);
void combine_figures(Sketch& sketch);
void summarize(Sketch& sketch);
void take_shares(Sketch& sketch);
void compare_groups_with_average(Sketch& sketch);
void keep_empty_groups(Sketch& sketch);
void compare(Sketch& sketch);
void assign_dates(Sketch& sketch);
void excuse_echoes(Sketch& sketch);
// Refuses a reading that is not the kind of answer that the form of the question asks for.
void keep_promises(const Sketch& sketch);
// Holds a reading to its small words: "per", a second "what", a full stop.
void heed_joints(Sketch& sketch);
// Has a reading confirmed if it is possible, but seldom what such words mean.
void doubt_the_unlikely(Sketch& sketch);
bool has_odd_figure(const Sketch& sketch);
bool has_odd_word(const Sketch& sketch);
bool has_guess(const Sketch& sketch);
void refuse_misplaced_words(const Sketch& sketch);

}  // namespace glossa::reader
