#include "session/sign_in.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/x509.h>
#include <sodium.h>

#include <array>
#include <charconv>

#include "base/json.h"
#include "base/text.h"
#include "session/users.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;
using catalog::Snapshot;
using Digest = std::array<unsigned char, crypto_hash_sha256_BYTES>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

constexpr std::string_view kTokenPrefix = "glossa_pat_";
constexpr int kLeastKeyBits = 2048;
constexpr double kJwtSeconds = 3600;
constexpr double kClockSkewSeconds = 60;

const unsigned char* bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

void start_sodium() {
  if (sodium_init() < 0) throw Error(ErrorKind::Failed, "libsodium cannot start");
}

std::string to_base64(const Digest& raw, int variant) {
  std::array<char, 2 * sizeof raw> text{};
  return sodium_bin2base64(text.data(), text.size(), raw.data(), raw.size(), variant);
}

// "" if it is malformed.
std::string from_base64(std::string_view text, int variant) {
  std::string raw(text.size(), '\0');
  std::size_t size = 0;
  const int fault = sodium_base642bin(reinterpret_cast<unsigned char*>(raw.data()), raw.size(), text.data(),
                                      text.size(), " \t\r\n", &size, nullptr, variant);
  return raw.substr(0, fault == 0 ? size : 0);
}

std::string key_bytes(std::string_view key) {
  constexpr std::string_view kBegin = "-----BEGIN PUBLIC KEY-----";
  if (trim(key).starts_with(kBegin)) key = trim(key).substr(kBegin.size());
  return from_base64(key.substr(0, key.find('-')), sodium_base64_VARIANT_ORIGINAL);
}

Key read_key(const std::string& der) {
  const unsigned char* start = bytes(der);
  return {d2i_PUBKEY(nullptr, &start, std::ssize(der)), EVP_PKEY_free};
}

bool is_signed(std::string_view message, const std::string& signature, const std::string& public_key) {
  const Key key = read_key(key_bytes(public_key));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return key && EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
         EVP_DigestVerify(context.get(), bytes(signature), signature.size(), bytes(message), message.size()) == 1;
}

bool is_usable(const Snapshot& snapshot, const Object& token, const Properties& properties) {
  return !properties.has("DISABLED") && Timestamp::now().micros < properties.number("EXPIRES_AT") &&
         (token.subject == 0 || catalog::Access(snapshot, token.parent).inherits(token.subject));
}

Caller caller_of(const Snapshot& snapshot, const Object& user, const Properties& properties) {
  Caller caller{
      .role = "PUBLIC", .user = user.name, .credential = {.user = user.id, .epoch = properties.number("EPOCH")}};
  const Object* role = snapshot.find(catalog::kAccount, Kind::Role, properties.text("DEFAULT_ROLE"));
  if (role != nullptr && catalog::Access(snapshot, user.id).inherits(role->id)) caller.role = role->name;
  if (properties.has("DEFAULT_WAREHOUSE")) caller.warehouse = properties.text("DEFAULT_WAREHOUSE");
  if (properties.has("DEFAULT_NAMESPACE")) {
    const Name name = sql::parse_name(Source("DEFAULT_NAMESPACE", properties.text("DEFAULT_NAMESPACE")));
    caller.current = {name.parts[0], name.parts.size() > 1 ? name.parts[1] : "PUBLIC"};
  }
  return caller;
}

bool holds(const Snapshot& snapshot, catalog::Id holder, const std::string& role) {
  const Object* found = snapshot.find(catalog::kAccount, Kind::Role, role);
  return found != nullptr && catalog::Access(snapshot, holder).inherits(found->id);
}

bool is_signed_in(const Snapshot& snapshot, const Caller& caller) {
  const Credential& credential = caller.credential;
  const Object* user = snapshot.find(catalog::kAccount, Kind::User, caller.user);
  if (user == nullptr || (credential.user != 0 && credential.user != user->id)) return false;
  const Properties properties(*user);
  if (properties.has("DISABLED") || !holds(snapshot, user->id, caller.role)) return false;
  if (credential.user == 0) return true;
  if (credential.token == 0) return credential.epoch == properties.number("EPOCH");
  const Object* token = snapshot.find(credential.token);
  if (token == nullptr) return false;
  const Properties of_token(*token);
  return credential.epoch == of_token.number("EPOCH") && is_usable(snapshot, *token, of_token) &&
         (token->subject == 0 || holds(snapshot, token->subject, caller.role));
}

}  // namespace

Caller sign_in_with_token(const Snapshot& snapshot, std::string_view secret, std::string_view login) {
  catalog::Id id = 0;
  if (is_token(secret)) std::from_chars(secret.begin() + kTokenPrefix.size(), secret.end(), id);
  if (const Object* token = snapshot.find(id); token != nullptr && token->kind == Kind::Token) {
    const Properties properties(*token);
    const Object& user = snapshot.at(token->parent);
    const Properties of_user(user);
    // Timing can tell only how much of a digest was right, which says nothing of the secret.
    if (properties.text("DIGEST") == digest(secret) && is_usable(snapshot, *token, properties) &&
        !of_user.has("DISABLED") && (login.empty() || upper(login) == login_name(user))) {
      Caller caller = caller_of(snapshot, user, of_user);
      caller.credential = {user.id, token->id, properties.number("EPOCH")};
      if (token->subject != 0) caller.role = caller.ceiling = snapshot.at(token->subject).name;
      return caller;
    }
  }
  throw Error(ErrorKind::Denied, "Programmatic access token is invalid.")
      .code("394400")
      .hint("it may have expired or been removed, or its user may be disabled or have lost its role");
}

Caller sign_in_with_password(const Snapshot& snapshot, std::string_view login, std::string_view password) {
  const Object* user = find_login(snapshot, login);
  const Properties properties = user != nullptr ? Properties(*user) : Properties();
  if (!properties.has("PASSWORD")) {
    hash_password(password);  // takes as long as a check, so that the time does not tell who exists
  } else if (is_password(properties.text("PASSWORD"), password) && !properties.has("DISABLED") &&
             !properties.has("MUST_CHANGE_PASSWORD")) {
    return caller_of(snapshot, *user, properties);
  }
  throw Error(ErrorKind::Denied, "Incorrect username or password was specified.").code("390100");
}

Caller sign_in_with_jwt(const Snapshot& snapshot, std::string_view jwt) {
  const auto refusal = [] { return Error(ErrorKind::Denied, "JWT token is invalid.").code("390144"); };
  const auto decoded = [](std::string_view part) {
    return from_base64(part, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
  };
  const std::size_t first = jwt.find('.');
  const std::size_t last = jwt.rfind('.');
  if (first == last) throw refusal();
  // The header is not read: whatever algorithm it names, only RS256 is tried.
  const Json claims = parse_json(decoded(jwt.substr(first + 1, last - first - 1)));
  const auto claim = [&](const char* name) { return claims.is_object() ? claims.value(name, Json()) : Json(); };
  if (!claim("sub").is_string() || !claim("iat").is_number() || !claim("exp").is_number()) throw refusal();
  const double now = static_cast<double>(Timestamp::now().micros) / 1e6;
  const auto issued = claim("iat").get<double>();
  if (issued > now + kClockSkewSeconds || now > std::min(claim("exp").get<double>(), issued + kJwtSeconds)) {
    throw refusal();
  }

  const auto subject = claim("sub").get<std::string>();  // ACCOUNT.LOGIN
  const Object* user = find_login(snapshot, subject.substr(subject.find('.') + 1));
  const Properties properties = user != nullptr ? Properties(*user) : Properties();
  for (const char* property : {"RSA_PUBLIC_KEY", "RSA_PUBLIC_KEY_2"}) {
    const std::string key = properties.text(property);
    if (!key.empty() && !properties.has("DISABLED") && claim("iss") == subject + "." + key_fingerprint(key) &&
        is_signed(jwt.substr(0, last), decoded(jwt.substr(last + 1)), key)) {
      return caller_of(snapshot, *user, properties);
    }
  }
  throw refusal();
}

void require_signed_in(const Snapshot& snapshot, const Caller& caller) {
  if (!caller.user.empty() && !is_signed_in(snapshot, caller)) throw signed_out();
}

Error signed_out() {
  return Error(ErrorKind::Denied, "Session no longer exists. New login required to access the service.")
      .code("390111")
      .hint("the session ended, or its user's password, token or roles have changed");
}

void require_role(const Snapshot& snapshot, const Caller& caller, const Name& role) {
  const catalog::Access anyone(snapshot, catalog::kPublic);
  const catalog::Id id = find(anyone, {}, Kind::Role, role).id;
  const auto refusal = [&](const std::string& holder) {
    return Error(ErrorKind::Denied, "Role '" + role.show() + "' is not granted to " + holder)
        .at(role.span)
        .code("003001");
  };
  if (!caller.ceiling.empty() &&
      !catalog::Access(snapshot, find(anyone, {}, Kind::Role, {{caller.ceiling}}).id).inherits(id)) {
    throw refusal(show_identifier(caller.ceiling))
        .hint(caller.user.empty() ? "with --role, USE ROLE takes only that role and the roles granted to it"
                                  : "the token is restricted to that role and the roles granted to it");
  }
  if (caller.user.empty()) return;
  const Object* user = snapshot.find(catalog::kAccount, Kind::User, caller.user);
  if (user == nullptr || !catalog::Access(snapshot, user->id).inherits(id)) {
    throw refusal("user " + show_identifier(caller.user))
        .hint(fmt::format("its owner can GRANT ROLE {} TO USER {}", role.show(), show_identifier(caller.user)));
  }
}

bool is_token(std::string_view text) { return text.starts_with(kTokenPrefix); }

std::string new_token_secret(catalog::Id token) { return fmt::format("{}{}_{}", kTokenPrefix, token, random_secret()); }

std::string random_secret() {
  start_sodium();
  Digest raw{};
  randombytes_buf(raw.data(), raw.size());
  return to_base64(raw, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

std::string digest(std::string_view secret) {
  Digest raw{};
  crypto_hash_sha256(raw.data(), bytes(secret), secret.size());
  return to_base64(raw, sodium_base64_VARIANT_ORIGINAL);
}

std::string hash_password(std::string_view password) {
  start_sodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str(hash.data(), password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0) {
    throw Error(ErrorKind::Failed, "there is not enough memory to hash a password");
  }
  return hash.data();
}

bool is_password(const std::string& hash, std::string_view password) {
  start_sodium();
  return crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0;
}

std::string key_fingerprint(std::string_view key) {
  const std::string der = key_bytes(key);
  const Key read = read_key(der);
  const bool fits = read && EVP_PKEY_is_a(read.get(), "RSA") == 1 && EVP_PKEY_get_bits(read.get()) >= kLeastKeyBits;
  return fits ? "SHA256:" + digest(der) : "";
}

}  // namespace glossa::session
