#pragma once

#include "base/source.h"
#include "evals/compare.h"
#include "turns/event.h"

namespace glossa::evals {

inline constexpr std::size_t kMaxHistory = 20;

// One line of a question set.
struct Case {
  std::string id;
  bool named = false;  // else the id is the line's number
  std::string kind;
  std::vector<std::string> history;  // asked first, in the same thread
  std::string question;              // with its instructions
  std::optional<Timestamp> now;
  std::string view;  // the one to ask through: a name, in full or not, or @stage/path

  turns::Outcome expected = turns::Outcome::Answer;
  bool or_definition = false;             // a definition does as well as an answer
  std::vector<std::vector<Row>> results;  // of an answer: any of these is right
  std::vector<std::string> gold_sql;      // if there are no results, the queries that give them
  Order order;
  bool has_caveat = false;                        // another answer could be defended
  std::vector<std::string> definitions;           // that must be cited
  std::optional<std::vector<std::string>> tools;  // called in this order, among others; if empty, none at all

  std::string written;  // the line
};

// Reads JSON Lines. A malformed line is an Error at its place.
std::vector<Case> read_cases(const Source& source);

// A semantic model in its one spelling: a name as SQL folds it, or @stage/path as it is.
std::string model_name(const std::string& written);
// Whether `model` is `full`, or its last parts. Both are as model_name() gives them.
bool names_model(std::string_view model, std::string_view full);

}  // namespace glossa::evals
