#pragma once

// From a credential to a caller, and the checks that it still holds.

#include "session/context.h"

namespace glossa::session {

// Each gives the user with their default role, warehouse and namespace. Whatever is wrong, the Error is the same.
// If `login` is given, the token must be that user's.
Caller sign_in_with_token(const catalog::Snapshot& snapshot, std::string_view secret, std::string_view login = "");
// It takes a tenth of a second and 64 MB, on purpose.
Caller sign_in_with_password(const catalog::Snapshot& snapshot, std::string_view login, std::string_view password);
// Signed with RS256 by one of the user's keys.
Caller sign_in_with_jwt(const catalog::Snapshot& snapshot, std::string_view jwt);

// Throws if the caller's user or token has been dropped or disabled, or has expired, or if their password or key has
// changed, or if they no longer hold their role. Whoever opened the home's folder always passes.
void require_signed_in(const catalog::Snapshot& snapshot, const Caller& caller);
// What it throws.
Error signed_out();
// Throws unless the role exists, and is within the caller's ceiling and granted to their user.
void require_role(const catalog::Snapshot& snapshot, const Caller& caller, const Name& role);

// Whether the text has the form of a token's secret.
bool is_token(std::string_view text);
std::string new_token_secret(catalog::Id token);
// 256 random bits, as text that is safe in a URL.
std::string random_secret();
// What is stored in place of a random secret.
std::string digest(std::string_view secret);
std::string hash_password(std::string_view password);
bool is_password(const std::string& hash, std::string_view password);
// "SHA256:..." for an RSA public key in base64, with or without the lines of PEM; "" for anything else.
std::string key_fingerprint(std::string_view key);

}  // namespace glossa::session
