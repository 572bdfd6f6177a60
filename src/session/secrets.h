#pragma once

// Logins for connections. A secret's value is encrypted in the catalog, and no statement gives it back.

#include "session/context.h"

namespace glossa::session {

// A secret in the clear. Its `value` goes to the host of its connection and nowhere else: never into a result, an
// error, a log or a prompt.
struct Secret {
  enum class Type { Password, GenericString, OAuth2 };

  Type type = Type::Password;
  std::string username;  // or OAuth's client id
  std::string value;     // the password, the string, or OAuth's client secret
  std::string token_endpoint;
  std::vector<std::string> scopes;

  bool operator==(const Secret&) const = default;
};

// As TYPE = ... spells it.
std::string_view keyword(Secret::Type type);
Secret::Type secret_type(const catalog::Object& secret);
// Checks no rights: see open_connection.
Secret decrypt_secret(const Services& services, const catalog::Object& secret);

void add_secrets(Registry& registry);

}  // namespace glossa::session
