// Programmatic access tokens. A token's subject is the role that it is restricted to, if any.

#include <fmt/format.h>

#include <algorithm>

#include "session/definitions.h"
#include "session/sign_in.h"
#include "session/users.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

constexpr std::int64_t kHourMicros = std::int64_t{3600} * 1'000'000;
constexpr std::int64_t kDefaultDays = 15;
constexpr std::int64_t kMostDays = 365;
constexpr std::int64_t kRotationHours = 24;
constexpr std::int64_t kExpiredTokenHours = std::int64_t{7} * 24;  // for which it is still listed
constexpr std::ptrdiff_t kMostTokens = 15;
constexpr std::string_view kPrivilege = "MODIFY PROGRAMMATIC AUTHENTICATION METHODS";

std::int64_t in_hours(std::int64_t hours) { return Timestamp::now().micros + hours * kHourMicros; }

std::int64_t expiry(const Object& token) { return Properties(token).number("EXPIRES_AT"); }

std::int64_t read_count(sql::Parser& parser, std::int64_t least, std::int64_t most) {
  const Span place = parser.span();
  const std::int64_t count = parser.integer();
  if (count < least || count > most) throw invalid(fmt::format("it must be from {} to {}", least, most), place);
  return count;
}

void require_free_name(const Context& context, const Object& user, const std::string& name, Span place) {
  if (context.snapshot().find(user.id, Kind::Token, name) == nullptr) return;
  throw invalid(fmt::format("Programmatic access token {} already exists.", show_identifier(name)), place)
      .code("002002")
      .hint("choose another name, or ROTATE it");
}

// Stores a new token that lives for its DAYS_TO_EXPIRY, and gives the only sight of its secret.
ResultSet issue(Context& context, Object token, Properties properties) {
  std::ptrdiff_t live = 0;
  for (const Object* other : context.snapshot().children(token.parent)) {
    live += expiry(*other) > in_hours(0) ? 1 : 0;
    if (expiry(*other) < in_hours(-kExpiredTokenHours)) context.edit().remove(other->id);
  }
  if (live >= kMostTokens) {
    throw Error(ErrorKind::Limit, fmt::format("a user may have {} tokens", kMostTokens)).hint("REMOVE one first");
  }
  token = context.edit().put(std::move(token));
  const std::string secret = new_token_secret(token.id);
  properties.set("DIGEST", digest(secret));
  properties.set("EXPIRES_AT", std::to_string(in_hours(24 * properties.number("DAYS_TO_EXPIRY"))));
  properties.set("CREATED_BY", context.circumstances().user);
  token.body = properties.body();
  ResultSet result = text_columns({"token_name", "token_secret"});
  result.rows.push_back({context.edit().put(std::move(token)).name, secret});
  return result;
}

ResultSet add(Context& context, sql::Parser& parser, const Object& user) {
  const bool optional = parser.accept("IF NOT EXISTS");
  const Span place = parser.span();
  Object token{.kind = Kind::Token, .parent = user.id, .name = parser.identifier()};
  Properties properties;
  properties.set("DAYS_TO_EXPIRY", std::to_string(kDefaultDays));
  while (!parser.at_end()) {
    if (parser.accept("ROLE_RESTRICTION =")) {
      const Span at = parser.span();
      const bool quoted = parser.peek().kind == sql::Token::Kind::String;
      const Name role{{quoted ? identifier_from_label(parser.string()) : parser.identifier()}, at};
      require_role(context.snapshot(), {.user = user.name}, role);
      token.subject = context.find(Kind::Role, role).id;
    } else if (parser.accept("DAYS_TO_EXPIRY =")) {
      properties.set("DAYS_TO_EXPIRY", std::to_string(read_count(parser, 1, kMostDays)));
    } else if (parser.accept("MINS_TO_BYPASS_NETWORK_POLICY_REQUIREMENT =")) {
      parser.integer();
    } else if (!parser.accept(",") && !accept_comment(parser, token.comment)) {
      throw parser.unexpected("ROLE_RESTRICTION, DAYS_TO_EXPIRY or COMMENT", {"ROLE_RESTRICTION", "DAYS_TO_EXPIRY"});
    }
  }
  if (optional && context.snapshot().find(user.id, Kind::Token, token.name) != nullptr) {
    return status(token.name + " already exists, statement succeeded.");
  }
  require_free_name(context, user, token.name, place);
  if (token.subject == 0 && Properties(user).text("TYPE").ends_with("SERVICE")) {
    throw invalid("a service user's token must be restricted to a role", place).hint("add ROLE_RESTRICTION = 'role'");
  }
  return issue(context, std::move(token), std::move(properties));
}

// The old secret lives on for a while, under another name.
ResultSet rotate(Context& context, sql::Parser& parser, Object old) {
  const std::int64_t hours =
      parser.accept("EXPIRE_ROTATED_TOKEN_AFTER_HOURS =") ? read_count(parser, 0, kMostDays * 24) : kRotationHours;
  Properties properties(old);
  if (properties.has("ROTATED_TO")) {
    throw invalid("the token was rotated already").hint("rotate " + properties.text("ROTATED_TO"));
  }
  Object fresh = old;
  fresh.id = 0;
  const Properties inherited = properties;

  const std::string retired = old.name = fmt::format("{}_ROTATED_{}", old.name, Timestamp::now().micros / 1000);
  properties.set("ROTATED_TO", fresh.name);
  properties.set("EXPIRES_AT", std::to_string(std::min(expiry(old), in_hours(hours))));
  old.body = properties.body();
  context.edit().put(std::move(old));
  ResultSet result = issue(context, std::move(fresh), inherited);
  result.columns.push_back({"rotated_token_name", {Type::Kind::Text}});
  result.rows[0].emplace_back(retired);
  return result;
}

ResultSet modify(Context& context, sql::Parser& parser, Object token) {
  Properties properties(token);
  if (parser.accept("RENAME TO")) {
    const Span place = parser.span();
    token.name = parser.identifier();
    require_free_name(context, context.snapshot().at(token.parent), token.name, place);
  } else {
    const bool unset = parser.accept("UNSET");
    if (!unset) parser.expect("SET");
    do {
      if (parser.accept(unset ? "DISABLED" : "DISABLED =")) {
        properties.set("DISABLED", unset ? "" : read_flag(parser));
      } else if (parser.accept(unset ? "COMMENT" : "COMMENT =")) {
        token.comment = unset ? "" : parser.string();
      } else {
        throw parser.unexpected("DISABLED or COMMENT", {"DISABLED", "COMMENT"});
      }
    } while (parser.accept(",") || !parser.at_end());
  }
  token.body = properties.body();
  const Object& changed = context.edit().put(std::move(token));
  if (properties.has("DISABLED")) disable_token(context, changed);
  return status();
}

ResultSet show_tokens(Context& context, sql::Parser& parser) {
  const Name name = parser.accept("FOR USER") ? parser.name() : Name{{context.circumstances().user}};
  const Object& user = *find_user(context, name);
  if (user.name != context.caller().user && !context.access().has(user, "MONITOR")) {
    require(context.access(), user, kPrivilege, name.span);
  }
  ResultSet result = text_columns({"name", "user_name", "role_restriction", "expires_at", "status", "comment",
                                   "created_on", "created_by", "rotated_to"});
  for (const Object* token : context.snapshot().children(user.id)) {
    const Properties properties(*token);
    const char* state = expiry(*token) <= in_hours(0) ? "EXPIRED" : properties.has("DISABLED") ? "DISABLED" : "ACTIVE";
    result.rows.push_back({token->name, user.name,
                           text_or_null(token->subject != 0 ? context.snapshot().at(token->subject).name : ""),
                           Timestamp{expiry(*token)}, state, text_or_null(token->comment), token->created,
                           properties.text("CREATED_BY"), text_or_null(properties.text("ROTATED_TO"))});
  }
  return result;
}

}  // namespace

bool at_token_change(const sql::Parser& parser) {
  return std::ranges::any_of(std::array{"ADD", "REMOVE", "ROTATE", "MODIFY"}, [&](const std::string& verb) {
    return parser.at(verb + " PAT") || parser.at(verb + " PROGRAMMATIC");
  });
}

ResultSet alter_token(Context& context, sql::Parser& parser, const Object& user) {
  // A token could otherwise make another that outlives it, or is less restricted.
  if (user.name != context.caller().user || context.caller().credential.token != 0) {
    require(context.access(), user, kPrivilege, parser.span());
  }
  const std::string verb = parser.next().text;
  if (!parser.accept("PAT")) parser.expect(info(Kind::Token).keyword);
  if (verb == "ADD") return add(context, parser, user);

  const bool optional = parser.accept("IF EXISTS");
  const Span place = parser.span();
  const std::string name = parser.identifier();
  const Object* token = context.snapshot().find(user.id, Kind::Token, name);
  if (token == nullptr && optional && verb == "REMOVE") return status();
  if (token == nullptr) {
    throw Error(ErrorKind::NotFound, fmt::format("Programmatic access token {} does not exist.", show_identifier(name)))
        .at(place)
        .code("002003")
        .hint("SHOW USER PATS FOR USER " + show_identifier(user.name) + " lists them");
  }
  if (verb == "ROTATE") return rotate(context, parser, *token);
  if (verb == "MODIFY") return modify(context, parser, *token);
  context.edit().remove(token->id);
  return status("Programmatic access token " + name + " successfully removed.");
}

void disable_token(Context& context, Object token) {
  Properties properties(token);
  properties.set("DISABLED", "true");
  properties.set("EPOCH", std::to_string(context.snapshot().version()));
  token.body = properties.body();
  context.edit().put(std::move(token));
}

void add_tokens(Registry& registry) {
  registry.creators[Kind::Token] = [](Context&, sql::Parser&, const Creation& creation) -> ResultSet {
    throw invalid("a token is added to its user", creation.name.span).hint("write ALTER USER name ADD PAT name");
  };
  for (const char* words : {"SHOW USER PROGRAMMATIC ACCESS TOKENS", "SHOW USER PATS"}) {
    registry.statements.push_back({words, Statement::Effect::Reads, show_tokens});
  }
}

}  // namespace glossa::session
