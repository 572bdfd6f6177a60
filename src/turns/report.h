#pragma once

// Volume, completeness, errors, latency, feedback, users and cost, added up from the log.

#include <map>

#include "turns/entries.h"
#include "turns/money.h"

namespace glossa::turns {

inline constexpr std::size_t kMaxReportRows = 100'000;

// agent, user, view, surface and model, then the periods from hour to year.
std::vector<std::string> report_keys();

struct ReportRequest {
  Filter filter;
  std::vector<std::string> by;           // of report_keys(), with at most one period; none for a total
  std::map<catalog::Id, Prices> prices;  // of external agents
};

// A row for each group that has a turn: by period, then the busiest first. docs/observability.md defines the columns.
ResultSet report(const Log& log, const Sight& sight, const ReportRequest& request);

// "agent", "semantic view" or "external agent".
std::string_view show(Origin::Respondent respondent);

}  // namespace glossa::turns
