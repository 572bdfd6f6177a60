#pragma once

#include "catalog/snapshot.h"

namespace glossa::session {

// What ALTER ACCOUNT sets.
struct AccountSettings {
  std::string time_zone = "UTC";
  int fiscal_first_month = 1;
  int turn_retention_days = 0;  // 0 keeps turns for ever
};

AccountSettings account_settings(const catalog::Snapshot& snapshot);

}  // namespace glossa::session
