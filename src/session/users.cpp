#include "session/users.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "session/definitions.h"
#include "session/printing.h"
#include "session/sign_in.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

constexpr std::size_t kMaxPropertyBytes = 4096;
constexpr std::size_t kMaxPasswordBytes = 256;
constexpr std::size_t kSoundPasswordBytes = 12;

// What a property's value is written as.
enum class Form { Text, Flag, Identifier, Namespace, Type, Password, Key, SecondaryRoles };

const std::vector<std::pair<std::string, Form>> kProperties = {
    {"LOGIN_NAME", Form::Text},
    {"DISPLAY_NAME", Form::Text},
    {"FIRST_NAME", Form::Text},
    {"MIDDLE_NAME", Form::Text},
    {"LAST_NAME", Form::Text},
    {"EMAIL", Form::Text},
    {"TYPE", Form::Type},
    {"PASSWORD", Form::Password},
    {"MUST_CHANGE_PASSWORD", Form::Flag},
    {"DISABLED", Form::Flag},
    {"DEFAULT_WAREHOUSE", Form::Identifier},
    {"DEFAULT_NAMESPACE", Form::Namespace},
    {"DEFAULT_ROLE", Form::Identifier},
    {"DEFAULT_SECONDARY_ROLES", Form::SecondaryRoles},
    {"RSA_PUBLIC_KEY", Form::Key},
    {"RSA_PUBLIC_KEY_2", Form::Key},
    {"COMMENT", Form::Text},
};
// The properties on which signing in depends.
constexpr std::array kCredentials = {"PASSWORD", "DISABLED", "RSA_PUBLIC_KEY", "RSA_PUBLIC_KEY_2"};
const std::vector<std::string> kTypes = {"PERSON", "SERVICE", "SERVICE_AGENT", "LEGACY_SERVICE"};

// Any token of these statements may be part of a password, so their syntax errors do not say what they found.
template <class Work>
ResultSet discreetly(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() != "001003") throw;
    throw invalid(error.message().substr(0, error.message().find(", found ")), error.span())
        .code(error.code())
        .hint(error.hint());
  }
}

const std::pair<std::string, Form>& read_property(sql::Parser& parser) {
  std::vector<std::string> names;
  for (const auto& property : kProperties) {
    if (parser.accept(property.first)) return property;
    names.push_back(property.first);
  }
  throw parser.unexpected("a property of a user", names)
      .hint("docs/server.md lists them")
      .hint(did_you_mean(parser.peek().text, names));
}

std::string read_text(sql::Parser& parser) {
  if (parser.at_end() || parser.peek().kind == sql::Token::Kind::Symbol) throw parser.unexpected("a value");
  if (parser.peek().text.size() > kMaxPropertyBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the value is longer than {} bytes", kMaxPropertyBytes))
        .at(parser.span());
  }
  return parser.next().text;
}

Name read_name(sql::Parser& parser, std::size_t most_parts) {
  const Span place = parser.span();
  Name name = parser.peek().kind == sql::Token::Kind::String ? sql::parse_name(parser.string_source()) : parser.name();
  if (name.parts.size() > most_parts) throw invalid("the name " + name.show() + " has too many parts", place);
  return name;
}

// The same password keeps its hash, so that applying a file again changes nothing.
std::string read_password(Context& context, sql::Parser& parser, const std::string& old_hash) {
  const Span place = parser.span();
  const std::string password =
      parser.peek().kind == sql::Token::Kind::QuotedWord ? parser.next().text : parser.string();
  if (password.empty()) return "";
  if (password.size() > kMaxPasswordBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the password is longer than {} bytes", kMaxPasswordBytes)).at(place);
  }
  if (is_token(password)) throw invalid("a password cannot have the form of a token", place);
  if (password.size() < kSoundPasswordBytes) {
    context.warn("weak_password", fmt::format("The password has fewer than {} characters.", kSoundPasswordBytes));
  }
  return !old_hash.empty() && is_password(old_hash, password) ? old_hash : hash_password(password);
}

// As it is stored.
std::string read_value(Context& context, sql::Parser& parser, Form form, const Properties& old) {
  const Span place = parser.span();
  if (parser.accept("NULL")) return "";
  switch (form) {
    case Form::Text:
      return read_text(parser);
    case Form::Flag:
      return read_flag(parser);
    case Form::Identifier:
      return parser.peek().kind == sql::Token::Kind::String ? identifier_from_label(read_text(parser))
                                                            : read_name(parser, 1).last();
    case Form::Namespace: {
      const Name name = read_name(parser, 2);  // in quotes, since a part may be a reserved word
      return quote_identifier(name.parts[0]) + (name.parts.size() > 1 ? "." + quote_identifier(name.last()) : "");
    }
    case Form::Type:
      if (std::string type = upper(read_text(parser)); std::ranges::contains(kTypes, type)) return type;
      throw invalid("there is no such type of user", place).hint("use " + enumerate(kTypes, "or"));
    case Form::Password:
      return read_password(context, parser, old.text("PASSWORD"));
    case Form::Key:
      if (std::string key = read_text(parser); !key_fingerprint(key).empty()) return key;
      throw invalid("this is not an RSA public key of 2,048 bits or more", place)
          .hint("give what `openssl rsa -pubout` prints");
    case Form::SecondaryRoles:
      parser.expect("(");
      if (!parser.at(")") && upper(parser.string()) == "ALL") warn_of_secondary_roles(context);
      parser.expect(")");
  }
  return "";
}

// `own` allows only what users may set for themselves.
void read_properties(Context& context, sql::Parser& parser, bool unset, bool own, const Properties& old,
                     Properties& properties, std::string& comment) {
  while (!parser.at_end()) {
    const Span place = parser.span();
    const auto& [name, form] = read_property(parser);
    if (own && !name.starts_with("DEFAULT_")) {
      throw Error(ErrorKind::Denied, "Insufficient privileges to change " + name + ".")
          .at(place)
          .code("003001")
          .hint("only the role that owns the user can");
    }
    if (!unset) parser.expect("=");
    std::string value = unset ? "" : read_value(context, parser, form, old);
    if (name == "COMMENT") {
      comment = std::move(value);
    } else {
      properties.set(name, std::move(value));
    }
    parser.accept(",");
  }
}

// Ends the sessions that the change must end, and gives the user's body.
std::string settle(Context& context, const Object* existing, const std::string& name, Properties properties) {
  if (properties.has("PASSWORD") && properties.text("TYPE").starts_with("SERVICE")) {
    throw invalid("a user of type " + properties.text("TYPE") + " cannot have a password")
        .hint("give it a token, or use TYPE = LEGACY_SERVICE");
  }
  if (properties.has("PASSWORD") && properties.has("MUST_CHANGE_PASSWORD")) {
    context.warn("password_unusable", "The password will not sign in until MUST_CHANGE_PASSWORD is set to FALSE.");
  }
  const std::string login = properties.has("LOGIN_NAME") ? properties.text("LOGIN_NAME") : name;
  if (const Object* other = find_login(context.snapshot(), login); other != nullptr && other != existing) {
    throw invalid("the login name '" + upper(login) + "' is taken").code("002002").hint("set another LOGIN_NAME");
  }
  if (existing == nullptr) return properties.body();

  const Properties old(*existing);
  const bool ends_sessions = std::ranges::any_of(kCredentials, [&](const char* property) {
    return old.has(property) && old.text(property) != properties.text(property);
  });
  properties.set("EPOCH", ends_sessions ? std::to_string(old.number("EPOCH") + 1) : old.text("EPOCH"));
  if (properties.has("DISABLED")) {
    for (const Object* token : context.snapshot().children(existing->id)) disable_token(context, *token);
  }
  return properties.body();
}

ResultSet create_user(Context& context, sql::Parser& parser, const Creation& creation) {
  Placement placement(context, creation);
  const Object* existing = placement.existing();
  const bool is_altered = existing != nullptr && !placement.settled() &&
                          (creation.mode == Creation::Mode::Alter || context.mode() == Context::Mode::Apply);
  const Properties old = is_altered ? Properties(*existing) : Properties();
  Object content;
  Properties properties;
  // A file that is silent on these neither lets a disabled user back in nor locks one out.
  for (const char* kept : kCredentials) properties.set(kept, old.text(kept));
  parser.accept("WITH");
  read_properties(context, parser, false, false, old, properties, content.comment);
  if (placement.settled()) return placement.leave();
  content.body = settle(context, existing, placement.name().last(), std::move(properties));
  placement.put(std::move(content));
  return placement.created();
}

ResultSet alter_user(Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  const bool named = !parser.at("SET") && !parser.at("UNSET") && !at_token_change(parser);
  const Name name = named ? parser.name() : Name{{context.circumstances().user}, parser.span()};
  const Object* found = find_user(context, name, optional);
  if (found == nullptr) {
    while (!parser.at_end()) parser.next();
    return status();
  }
  if (at_token_change(parser)) return alter_token(context, parser, *found);

  const bool unset = parser.accept("UNSET");
  if (!unset && !parser.accept("SET")) throw parser.unexpected("SET, UNSET, ADD, REMOVE, ROTATE or MODIFY");
  // The defaults hold for all of a user's tokens, so one that is restricted to a role does not speak for the user.
  const bool own =
      found->name == context.caller().user && context.caller().ceiling.empty() && !context.access().owns(*found);
  if (!own) require(context.access(), *found, "OWNERSHIP", name.span);
  Object user = *found;
  const Properties old(user);
  Properties properties = old;
  read_properties(context, parser, unset, own, old, properties, user.comment);
  user.body = settle(context, found, user.name, std::move(properties));
  context.edit().put(std::move(user));
  return status();
}

// What SHOW and DESCRIBE tell, which is nothing that helps to guess a password.
std::vector<std::pair<std::string, Value>> describe(const Context& context, const Object& user) {
  const Properties properties(user);
  std::vector<std::pair<std::string, Value>> facts = {{"NAME", user.name}, {"CREATED_ON", user.created}};
  for (const auto& [name, form] : kProperties) {
    const std::string text = name == "COMMENT"      ? user.comment
                             : name == "LOGIN_NAME" ? login_name(user)
                                                    : properties.text(name);
    if (form == Form::Password) {
      facts.emplace_back("HAS_PASSWORD", !text.empty());
    } else if (form == Form::Key) {
      facts.emplace_back(name + "_FP", text_or_null(key_fingerprint(text)));
    } else if (form == Form::Namespace && !text.empty()) {
      facts.emplace_back(name, sql::parse_name(Source(name, text)).show());
    } else {
      facts.emplace_back(name, form == Form::Flag ? Value(!text.empty()) : text_or_null(text));
    }
  }
  facts.emplace_back("OWNER", user.owner != 0 ? Value(context.snapshot().at(user.owner).name) : Value());
  return facts;
}

ResultSet show_users(Context& context, sql::Parser& parser) {
  Narrowing narrowing(parser);
  narrowing.read_rest(parser);
  ResultSet result;
  for (const auto& [name, value] : describe(context, Object{.body = "{}"})) {
    result.columns.push_back({lower(name), {Type::Kind::Text}});
  }
  for (const Object* user : context.snapshot().children(catalog::kAccount)) {
    if (user->kind != Kind::User || !narrowing.admits(user->name) || !knows_user(context, *user)) continue;
    Row& row = result.rows.emplace_back();
    for (auto& [name, value] : describe(context, *user)) row.push_back(std::move(value));
  }
  result.rows.resize(narrowing.shown(result.rows.size()));
  return result;
}

ResultSet describe_user(Context& context, sql::Parser& parser) {
  ResultSet result = text_columns({"property", "value"});
  for (auto& [name, value] : describe(context, *find_user(context, parser.name()))) {
    result.rows.push_back({name, std::move(value)});
  }
  return result;
}

std::string print_user(const catalog::Snapshot& snapshot, const Object& user) {
  const Properties properties(user);
  std::string text = create_clause(snapshot, user);
  for (const auto& [name, form] : kProperties) {
    if (!properties.has(name) || form == Form::Password) continue;
    const std::string value = properties.text(name);
    text += fmt::format("\n  {} = {}", name,
                        form == Form::Identifier                        ? spell(Name{{value}})
                        : form == Form::Namespace || form == Form::Flag ? value
                                                                        : spell_text(value));
  }
  return text + comment_clause(user);
}

}  // namespace

Properties::Properties(const Object& object) { Json::parse(object.body).get_to(values_); }

std::string Properties::text(const std::string& name) const { return has(name) ? values_.at(name) : ""; }

std::int64_t Properties::number(const std::string& name) const { return has(name) ? std::stoll(text(name)) : 0; }

void Properties::set(const std::string& name, std::string value) {
  if (value.empty()) {
    values_.erase(name);
  } else {
    values_[name] = std::move(value);
  }
}

std::string Properties::body() const { return dump(values_); }

std::string read_flag(sql::Parser& parser) {
  const std::string word = upper(parser.peek().text);
  if (word != "TRUE" && word != "FALSE") throw parser.unexpected("TRUE or FALSE");
  parser.next();
  return word == "TRUE" ? "true" : "";
}

std::string login_name(const Object& user) {
  const std::string login = Properties(user).text("LOGIN_NAME");
  return upper(login.empty() ? user.name : login);
}

const Object* find_login(const catalog::Snapshot& snapshot, std::string_view login) {
  const std::string wanted = upper(login);
  const Object* namesake = snapshot.find(catalog::kAccount, Kind::User, wanted);
  if (namesake != nullptr && login_name(*namesake) == wanted) return namesake;
  for (const Object* user : snapshot.children(catalog::kAccount)) {
    if (user->kind == Kind::User && login_name(*user) == wanted) return user;
  }
  return nullptr;
}

bool knows_user(const Context& context, const Object& user) {
  return user.name == context.caller().user || context.access().sees(user) || context.access().manages_grants();
}

const Object* find_user(const Context& context, const Name& name, bool optional) {
  const Object* user = lookup(context.snapshot(), Kind::User, qualify({}, Kind::User, name));
  if (user != nullptr && knows_user(context, *user)) return user;
  if (optional) return nullptr;
  throw not_found(context.access(), Kind::User, name);
}

void warn_of_secondary_roles(Context& context) {
  context.warn("no_secondary_roles", "A session has one role at a time: secondary roles have no effect.");
}

void add_users(Registry& registry) {
  registry.printers[Kind::User] = print_user;
  registry.creators[Kind::User] = [](Context& context, sql::Parser& parser, const Creation& creation) {
    return discreetly([&] { return create_user(context, parser, creation); });
  };
  registry.statements.push_back({"ALTER USER", Statement::Effect::Changes, [](Context& context, sql::Parser& parser) {
                                   return discreetly([&] { return alter_user(context, parser); });
                                 }});
  registry.statements.push_back({"SHOW USERS", Statement::Effect::Reads, show_users});
  registry.add_describe("USER", describe_user);
  add_tokens(registry);
}

}  // namespace glossa::session
