#include "server/serve.h"

#include <pthread.h>
#include <sys/resource.h>

#include <csignal>

#include "app/home.h"
#include "server/listener.h"
#include "server/routes.h"
#include "server/shares.h"
#include "server/sign_ins.h"
#include "server/web/routes.h"

namespace glossa::server {
namespace {

constexpr std::size_t kStackBytes = std::size_t{8} << 20;  // for what the limits on nesting allow

void prepare_process() {
  std::signal(SIGPIPE, SIG_IGN);
  // Each request holds a socket and a lease.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  pthread_attr_t threads;
  pthread_attr_init(&threads);
  pthread_attr_setstacksize(&threads, kStackBytes);
  pthread_setattr_default_np(&threads);
  pthread_attr_destroy(&threads);
}

}  // namespace

void serve(app::Home& home, const Options& options, const std::function<void(const Opening&)>& opened) {
  prepare_process();
  SignIns sign_ins(home.services());
  Workers workers(options.most_requests);
  Routes routes = all_routes(home, workers, sign_ins);
  const auto offer_link = web::add_sign_in_routes(routes, home.services(), sign_ins);
  add_own_routes(routes);
  share_slots(routes, options.most_requests);
  Dispatcher dispatcher(std::move(routes), sign_ins, turns::meters_of(home.log()));
  Listener listener(options, dispatcher, workers);
  const std::string path = offer_link();
  opened({listener.url(), path.empty() ? "" : listener.url() + path});
  listener.run();
}

}  // namespace glossa::server
