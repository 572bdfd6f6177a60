#pragma once

// What a model's prose may rest on.

#include <set>
#include <string>
#include <vector>

#include "base/value.h"

namespace glossa::agent {

class Evidence {
 public:
  // Each of their figures may be stated, rounded or as a percentage.
  void add_rows(const ResultSet& result);
  // JSON or text. A number that the call's `arguments` hold is only an echo, and does not count.
  void add_result(const std::string& content, const std::string& arguments = "");
  // A definition, an instruction or a question. Its numbers count only between the words that stand beside them, so
  // that a text which asks for a figure to be reported is no source of it.
  void add_quotable(const std::string& text);

  // The first figure, date or formula of `prose` that has no source, as it is written there; "" if there is none.
  std::string unsourced(const std::string& prose) const;

 private:
  struct Quote {
    double number = 0;
    std::string before;  // "" at the start or end of a sentence
    std::string after;
  };

  void add_text(const std::string& text, bool free);

  std::set<double> figures_;  // without their signs
  std::set<double> years_;
  std::set<Date> days_;
  std::set<std::string> words_;  // those that hold a digit
  std::set<std::string> formulas_;
  std::vector<Quote> quotes_;
};

}  // namespace glossa::agent
