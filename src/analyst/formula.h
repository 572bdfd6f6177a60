#pragma once

#include "analyst/source.h"

namespace glossa::analyst {

// How a governed formula compares with the member that implements it, for one question.
struct FormulaCheck {
  enum class Verdict {
    Agrees,  // the same expression, or the same figures for this question
    Drifts,
    NotChecked,  // prose, or SQL that the view's public members cannot compute
  };

  Verdict verdict = Verdict::Agrees;
  std::string reason;  // why it was not checked
  // Where it drifts: in total or, if the totals agree, for the first group that differs.
  std::string group;
  Value by_view;
  Value by_formula;
};

// The formula runs only if its tree differs from the member's: as the caller, over public members, under the same
// conditions and period.
FormulaCheck check_formula(const ViewSource& source, const semantic::Analysis& analysis, semantic::MemberId member,
                           const std::string& formula);

}  // namespace glossa::analyst
