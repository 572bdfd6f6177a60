#pragma once

#include "catalog/snapshot.h"

namespace glossa::session {

// What ALTER ACCOUNT sets.
struct AccountSettings {
  std::string time_zone = "UTC";
  int fiscal_first_month = 1;
};

AccountSettings account_settings(const catalog::Snapshot& snapshot);

}  // namespace glossa::session
