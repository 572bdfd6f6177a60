#include "server/routes.h"

namespace glossa::server {

Routes all_routes([[maybe_unused]] app::Home& home, [[maybe_unused]] Workers& workers) {
  Routes routes;
  return routes;
}

}  // namespace glossa::server
