#pragma once

#include "analyst/source.h"
#include "ontology/glossary.h"

namespace glossa::analyst {

// How a governed formula compares with the member that implements it.
struct FormulaCheck {
  enum class Verdict {
    Agrees,        // the same tree, once members and other governed metrics are written out
    AgreesOnData,  // another tree, but the same figures
    Drifts,
    NotChecked,  // prose, or SQL that the view's public members cannot compute
  };

  Verdict verdict = Verdict::Agrees;
  std::string reason;       // why it was not checked
  bool aggregates = false;  // whether it is SQL with an aggregate, and so no prose
  // Where it drifts: in total or, if the totals agree, for the first group that differs.
  std::string group;
  Value by_view;
  Value by_formula;
};

// The node's formula runs only if its tree differs from the member's: as the caller, and over nothing that the view
// keeps private. The figures are compared in total, and then by the question's groups under its conditions and period
// or, with no question, by each dimension in turn.
FormulaCheck check_formula(const ontology::Glossary& glossary, const ViewSource& source, const ontology::Node& node,
                           semantic::MemberId member, const semantic::Analysis* question = nullptr);

// With every member replaced by its definition, down to physical columns. Metrics that are more than their expression
// stay as they are.
sql::ExprPtr written_out(const semantic::View& view, const sql::ExprPtr& expr);

}  // namespace glossa::analyst
