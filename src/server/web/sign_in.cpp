// A browser's session lies in a cookie that scripts cannot read.

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>
#include <mutex>
#include <ranges>

#include "app/cortex/fields.h"
#include "base/text.h"
#include "server/sign_ins.h"
#include "server/web/routes.h"
#include "session/session.h"
#include "session/sign_in.h"
#include "sql/render.h"

namespace glossa::server::web {
namespace {

using app::cortex::text_field;
using catalog::Kind;

constexpr std::size_t kLeastFirstPassword = 12;
constexpr std::string_view kWelcome = R"(This token is of the user ADMIN, whose role is ACCOUNTADMIN.
It lasts 15 days and is not shown again.

  export GLOSSA_TOKEN={0}

Run a statement with it:

  curl {1}/api/v2/statements -H "Authorization: Bearer $GLOSSA_TOKEN" \
    -H 'Content-Type: application/json' -d '{{"statement": "SHOW AGENTS"}}'

Snowflake's drivers take it as ADMIN's password. CREATE USER and ALTER USER ... ADD PAT make more users and tokens.
)";

bool is_https(const Request& request) { return request.origin.starts_with("https:"); }

// Cookies do not tell ports apart, so two servers on one host would sign each other's users out.
std::string cookie_name(const Request& request) {
  const std::string port = request.origin.substr(request.origin.find_last_not_of("0123456789") + 1);
  return (is_https(request) ? "__Host-glossa" : "glossa") + port;
}

std::string_view cookie_value(const Request& request) {
  const std::string start = cookie_name(request) + "=";
  for (const auto part : std::views::split(request.header("Cookie"), ';')) {
    const std::string_view pair = trim(std::string_view(part));
    if (pair.starts_with(start)) return pair.substr(start.size());
  }
  return {};
}

// With no token, it clears the cookie.
Response with_cookie(const Request& request, const std::string& token) {
  return json_response(Json::object())
      .with("Set-Cookie", fmt::format("{}={}; Path=/; HttpOnly; SameSite=Strict{}{}", cookie_name(request), token,
                                      is_https(request) ? "; Secure" : "", token.empty() ? "; Max-Age=0" : ""));
}

std::string csrf_token(std::string_view session) { return session::digest("csrf " + std::string(session)); }

// Makes the first user for whoever has read the server's output. It works once, for an hour.
class SignInLink {
 public:
  explicit SignInLink(session::Services& services) : services_(services) {}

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

  // A browser goes on to choose a password; any other client gets a token.
  Response follow(const Request& request) {
    const std::string code = request.query_value("code");
    if (request.header("Accept").contains("text/html")) {
      const std::scoped_lock lock(mutex_);
      return redirect(opens(code) ? "/app/ask#code=" + code : "/app/ask#used");
    }
    const ResultSet token = use(code, "ADD PAT sign_in_link");
    return {.headers = {{"Content-Type", "text/plain; charset=utf-8"}},
            .body = fmt::format(kWelcome, to_text(token.rows.at(0).at(1)), request.origin)};
  }

  // Makes ADMIN, and gives the result of altering them.
  ResultSet use(const std::string& code, const std::string& alteration) {
    const std::scoped_lock lock(mutex_);
    if (!opens(code)) {
      throw Error(ErrorKind::Denied, "The sign-in link is wrong, has expired or has been used.")
          .code("390100")
          .hint("on the server, `glossa sql \"ALTER USER name ADD PAT name\"` makes a token");
    }
    const Source script("<sign-in>",
                        "CREATE USER admin DEFAULT_ROLE = accountadmin; GRANT ROLE accountadmin TO USER admin;"
                        "ALTER USER admin " +
                            alteration);
    session::Context context(services_, {}, session::Context::Mode::Write);
    ResultSet last;
    for (const sql::Parser& statement : sql::Parser::script(script)) last = session::execute(context, statement);
    context.commit();
    digest_.clear();
    return last;
  }

 private:
  bool opens(const std::string& code) const {
    return session::digest(code) == digest_ && std::chrono::steady_clock::now() <= expires_;
  }

  session::Services& services_;
  std::mutex mutex_;
  std::string digest_;
  std::chrono::steady_clock::time_point expires_;
};

struct BrowserSessions {
  session::Services& services;
  SignIns& sign_ins;
  SignInLink link{services};

  Response open(const Request& request) {
    // No form of another site can send this type, so none can sign a visitor in as someone else.
    if (!lower(request.header("Content-Type")).starts_with("application/json")) {
      return error_response(invalid("the Content-Type must be application/json"), request.id, 415);
    }
    return with_cookie(request, sign_ins.open_session(caller_of(request.json(), request.peer)));
  }

  session::Caller caller_of(const Json& body, const std::string& peer) {
    if (body.contains("token")) {
      return session::sign_in_with_token(*services.catalog.read().snapshot, trim(text_field(body, "token")));
    }
    const std::string password = text_field(body, "password");
    if (!body.contains("code")) return sign_ins.check_password(text_field(body, "user"), password, peer);
    if (password.size() < kLeastFirstPassword) {
      throw invalid(fmt::format("the first user needs a 'password' of at least {} characters", kLeastFirstPassword));
    }
    link.use(text_field(body, "code"), "SET PASSWORD = " + sql::quote_string(password, sql::Dialect::Snowflake));
    return session::sign_in_with_password(*services.catalog.read().snapshot, "ADMIN", password);
  }

  // It takes the cookie alone, since it is what tells the app its CSRF token.
  Response describe(const Request& request) const {
    const std::string token(cookie_value(request));
    Request own{.headers = {{"Authorization", "Bearer " + token}}};
    sign_ins.identify(own);
    const session::Caller& caller = own.caller;
    const catalog::Lease lease = services.catalog.read();
    const catalog::Snapshot& snapshot = *lease.snapshot;
    const catalog::Access of_user(snapshot, caller.credential.user);
    std::set<std::string> roles;
    for (const catalog::Object* role : snapshot.all(Kind::Role)) {
      if (of_user.inherits(role->id) && may_take(snapshot, caller, role->name)) roles.insert(role->name);
    }
    return json_response({{"user", caller.user}, {"role", caller.role}, {"roles", roles}, {"csrf", csrf_token(token)}});
  }

  static bool may_take(const catalog::Snapshot& snapshot, const session::Caller& caller, const std::string& role) {
    try {
      session::require_role(snapshot, caller, {{role}});
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  Response close(const Request& request) const {
    sign_ins.close_session(request);
    return with_cookie(request, "");
  }
};

}  // namespace

std::string_view token_in_cookie(const Request& request) {
  const std::string_view token = cookie_value(request);
  // Digests are compared, so that the time taken says nothing of the token.
  if (token.empty() || session::digest(request.header("X-Glossa-CSRF")) == session::digest(csrf_token(token))) {
    return token;
  }
  throw Error(ErrorKind::Denied, "The request has a session's cookie, but not its CSRF token.")
      .code("390101")
      .hint("send the `csrf` of GET /api/web/session in the header X-Glossa-CSRF");
}

std::function<std::string()> add_sign_in_routes(Routes& routes, session::Services& services, SignIns& sign_ins) {
  const auto sessions = std::make_shared<BrowserSessions>(services, sign_ins);
  routes.push_back({.method = "GET",
                    .path = "/sign-in",
                    .summary = "Follow the link that the first start prints, to make an administrator",
                    .handle = [sessions](const Request& request) { return sessions->link.follow(request); },
                    .signed_in = false,
                    .query = {"code"}});
  routes.push_back(
      {.method = "POST",
       .path = kApi + "/session",
       .summary = "Sign a browser in: by user and password, by token, or by the link's code and a password",
       .handle = std::bind_front(&BrowserSessions::open, sessions),
       .signed_in = false,
       .example = R"({"user": "ada", "password": ""})"});
  routes.push_back({.method = "GET",
                    .path = kApi + "/session",
                    .summary = "The user of the cookie, their roles and the CSRF token",
                    .handle = std::bind_front(&BrowserSessions::describe, sessions),
                    .signed_in = false});
  routes.push_back({.method = "DELETE",
                    .path = kApi + "/session",
                    .summary = "Sign a browser out",
                    .handle = std::bind_front(&BrowserSessions::close, sessions),
                    .signed_in = false});
  return [sessions] { return sessions->link.offer(); };
}

}  // namespace glossa::server::web
