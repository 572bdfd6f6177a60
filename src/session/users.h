#pragma once

// Users and their tokens, as the catalog holds them.

#include "session/context.h"

namespace glossa::session {

// The body of a user or a token: texts by the names that SQL gives them. A flag is "true" or absent.
class Properties {
 public:
  Properties() = default;
  explicit Properties(const catalog::Object& object);

  // "" if it is not set.
  std::string text(const std::string& name) const;
  bool has(const std::string& name) const { return values_.contains(name); }
  std::int64_t number(const std::string& name) const;
  // "" unsets it.
  void set(const std::string& name, std::string value);
  std::string body() const;

 private:
  std::map<std::string, std::string> values_;
};

// In upper case, since it is matched without case.
std::string login_name(const catalog::Object& user);
// Null if there is none.
const catalog::Object* find_login(const catalog::Snapshot& snapshot, std::string_view login);
// Whether the user exists for the caller, who is that user, has a privilege on them, or manages grants.
bool knows_user(const Context& context, const catalog::Object& user);
// A user whom the caller knows. With `optional`, as after IF EXISTS, null if there is none.
const catalog::Object* find_user(const Context& context, const Name& name, bool optional = false);
// Reads TRUE or FALSE, and gives it as it is stored.
std::string read_flag(sql::Parser& parser);
void warn_of_secondary_roles(Context& context);

// Whether what is next in ALTER USER is about a token, and the running of it.
bool at_token_change(const sql::Parser& parser);
ResultSet alter_token(Context& context, sql::Parser& parser, const catalog::Object& user);
// Its sessions stay ended even if it is enabled again.
void disable_token(Context& context, catalog::Object token);

void add_users(Registry& registry);
void add_tokens(Registry& registry);

}  // namespace glossa::session
