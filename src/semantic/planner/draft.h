#pragma once

#include "semantic/plan.h"
#include "semantic/planner/names.h"
#include "semantic/planner/paths.h"

namespace glossa::semantic::planner {

// Members are written out wherever they are used, so a short query can stand for a huge one.
inline constexpr int kMaxExpandedNodes = 500'000;
inline constexpr int kMaxExpandedDepth = 1'000;
// Of a query's outputs, and of the different aggregates under them.
inline constexpr std::size_t kMaxColumns = 2'000;

// What the steps of one plan share: its inputs, which must outlive it, and the named queries and keys gathered so far.
class Draft {
 public:
  // Held while one node of an expression is being expanded. Past the limits it throws.
  class Step {
   public:
    Step(Draft& draft, Span span);
    Step(const Step&) = delete;
    ~Step() { --draft_.depth_; }

   private:
    Draft& draft_;
  };

  Draft(const View& view, const Request& request, const PlanOptions& options)
      : view(view), request(request), paths(view, request.direct), options_(options) {}

  // What the variable in `slot` stands for.
  sql::ExprPtr variable(const sql::Expr& slot) const;

  // A name that is new among `taken`, and that no table of the view has.
  std::string fresh_name(const std::string& wanted, Names& taken) const;
  // Adds a CTE, which may use those added before it, unless there is one just like it. Gives its name.
  std::string define(const std::string& wanted, sql::Query query);

  // Notes that the result depends on `key`, and tells whether the data repeats it.
  bool rely_on(const KeyRef& key);
  // Whether every row is known to find a row at the far end of `hop`.
  bool always_matches(Hop hop) const;
  void note_read(TableId table, const std::string& column) { columns_read_.emplace_back(table, column); }

  Plan finish(sql::Query query) &&;

  const View& view;
  const Request& request;
  const Paths paths;

 private:
  const PlanOptions& options_;
  Names names_;
  std::vector<sql::Cte> ctes_;
  std::set<KeyRef> keys_;
  std::vector<std::pair<TableId, std::string>> columns_read_;
  int nodes_ = 0;
  int depth_ = 0;
};

}  // namespace glossa::semantic::planner
