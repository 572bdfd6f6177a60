#pragma once

// What a model's prose may rest on.

#include <set>
#include <string>
#include <vector>

#include "base/value.h"
#include "reader/tokens.h"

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

  // The first figure, date, formula or link of `prose` that has no source, as it is written there; "" if there is none.
  std::string unsourced(const std::string& prose) const;

 private:
  struct Quote {
    double number = 0;
    std::string before;  // "" at the start or end of a sentence
    std::string after;
  };

  bool has_figure(double shown, double step) const;
  bool has_source(const std::string& prose, const reader::Tokens& tokens, std::size_t at, double number) const;
  std::string unsourced_figure(const std::string& prose) const;
  void add_text(const std::string& text, bool free);

  std::set<double> figures_;
  std::set<double> counts_;  // of rows and items
  std::set<double> years_;
  std::set<Date> days_;
  std::set<std::string> words_;  // those that stand for a figure
  std::string squeezed_;         // every text, for equations and addresses
  std::set<std::string> formulas_;
  std::vector<Quote> quotes_;
};

}  // namespace glossa::agent
