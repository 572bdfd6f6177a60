#include "server/serve.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "app/home.h"
#include "server/listener.h"
#include "server/routes.h"
#include "server/sign_ins.h"
#include "session/sign_in.h"

namespace glossa::server {
namespace {

using catalog::Kind;

constexpr std::size_t kStackBytes = std::size_t{8} << 20;  // for what the limits on nesting allow

constexpr std::string_view kWelcome = R"(This token is of the user ADMIN, whose role is ACCOUNTADMIN.
It lasts 15 days and is not shown again.

  export GLOSSA_TOKEN={0}

Run a statement with it:

  curl {1}/api/v2/statements -H "Authorization: Bearer $GLOSSA_TOKEN" \
    -H 'Content-Type: application/json' -d '{{"statement": "SHOW AGENTS"}}'

Snowflake's drivers take it as ADMIN's password. CREATE USER and ALTER USER ... ADD PAT make more users and tokens.
)";

// Makes the first user for whoever has read the server's output.
class SignInLink {
 public:
  explicit SignInLink(session::Services& services) : services_(services) {}

  // The path of a link that works once, for an hour; "" if the home needs none.
  std::string offer() {
    const std::string marker = services_.folder + "/served";
    const bool is_first_start = !std::filesystem::exists(marker);
    const File marked(marker, O_WRONLY | O_CREAT);
    const catalog::Lease lease = services_.catalog.read();
    if (lease.snapshot->find(catalog::kAccount, Kind::User, "ADMIN") != nullptr) return "";
    if (!is_first_start && !lease.snapshot->all(Kind::User).empty()) return "";
    const std::string code = session::random_secret();
    digest_ = session::digest(code);
    expires_ = std::chrono::steady_clock::now() + std::chrono::hours(1);
    return "/sign-in?code=" + code;
  }

  Response follow(const Request& request) {
    const std::scoped_lock lock(mutex_);
    if (session::digest(request.query_value("code")) != digest_ || std::chrono::steady_clock::now() > expires_) {
      throw Error(ErrorKind::Denied, "The sign-in link is wrong, has expired or has been used.")
          .code("390100")
          .hint("on the server, `glossa sql \"ALTER USER name ADD PAT name\"` makes a token");
    }
    const Source script("<sign-in>",
                        "CREATE USER admin DEFAULT_ROLE = accountadmin; GRANT ROLE accountadmin TO USER admin;"
                        "ALTER USER admin ADD PAT sign_in_link");
    session::Context context(services_, {}, session::Context::Mode::Write);
    ResultSet last;
    for (const sql::Parser& statement : sql::Parser::script(script)) last = session::execute(context, statement);
    context.commit();
    digest_.clear();
    return {.headers = {{"Content-Type", "text/plain; charset=utf-8"}},
            .body = fmt::format(kWelcome, to_text(last.rows.at(0).at(1)), request.origin)};
  }

 private:
  session::Services& services_;
  std::mutex mutex_;
  std::string digest_;
  std::chrono::steady_clock::time_point expires_;
};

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
  SignInLink link(home.services());
  Workers workers(options.most_requests);
  Routes routes = all_routes(home, workers, sign_ins);
  routes.push_back({.method = "GET",
                    .path = "/sign-in",
                    .summary = "Follow the link that the first start prints, for an administrator's token",
                    .handle = [&](const Request& request) { return link.follow(request); },
                    .signed_in = false,
                    .query = {"code"}});
  add_own_routes(routes);
  Dispatcher dispatcher(std::move(routes), sign_ins);
  Listener listener(options, dispatcher, workers);
  const std::string path = link.offer();
  opened({listener.url(), path.empty() ? "" : listener.url() + path});
  listener.run();
}

}  // namespace glossa::server
