#include "session/connections.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "session/definitions.h"
#include "session/printing.h"
#include "session/remote_databases.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;
using Form = ConnectionOption::Form;

// A connection as the catalog holds it.
struct Stored {
  std::string type;
  std::string uri;
  Name secret;  // in full, or with no parts
  std::map<std::string, std::string> options;
};

Stored stored_connection(const Object& object) {
  const Json body = Json::parse(object.body);
  return {body.at("type"), body.at("uri"), {body.at("secret")}, body.at("options")};
}

const ConnectionType& type_of(const Stored& stored) {
  return *std::ranges::find(connection_types(), stored.type, &ConnectionType::name);
}

const std::string& value_of(const Stored& stored, const ConnectionOption& option) {
  const auto given = stored.options.find(option.name);
  return given != stored.options.end() ? given->second : option.preset;
}

const ConnectionType& read_type(sql::Parser& parser) {
  std::vector<std::string> known;
  parser.expect("TYPE =");
  for (const ConnectionType& type : connection_types()) {
    if (upper(parser.peek().text) == type.name) {
      parser.next();
      return type;
    }
    known.push_back(type.name);
  }
  throw parser.unexpected(enumerate(known, "or"), known);
}

const ConnectionOption& read_option_name(sql::Parser& parser, const ConnectionType& type) {
  std::vector<std::string> known = {"URI", "SECRET", "COMMENT"};
  for (const ConnectionOption& option : type.options) {
    if (parser.accept(option.name)) return option;
    known.push_back(option.name);
  }
  throw invalid(fmt::format("syntax error: expected an option of a {} connection", type.name), parser.span())
      .code("001003")
      .hint("the options are " + enumerate(known))
      .hint(did_you_mean(parser.peek().text, known));
}

std::string read_option_value(sql::Parser& parser, const ConnectionOption& option) {
  parser.expect("=");
  if (option.form == Form::Text) return parser.string();
  if (option.form == Form::Boolean) {
    if (!parser.at("TRUE") && !parser.at("FALSE")) throw parser.unexpected("TRUE or FALSE");
    return parser.next().text;
  }
  const Span place = parser.span();
  const std::string digits = parser.next().text;
  const std::optional<double> number = parse_number<double>(digits);
  const bool whole = option.form == Form::Integer;
  if (!number || !(*number >= option.least && *number <= option.most) || (whole && !parse_number<long>(digits))) {
    throw invalid(fmt::format("{} must be a {}number from {} to {}", option.name, whole ? "whole " : "", option.least,
                              option.most),
                  place);
  }
  return digits;
}

void read_settings(const Context& context, sql::Parser& parser, Stored& stored, std::string& comment) {
  while (!parser.at_end()) {
    if (parser.accept(",") || accept_comment(parser, comment)) continue;
    if (parser.accept("URI")) {
      parser.expect("=");
      stored.uri = parser.string();
    } else if (parser.accept("SECRET")) {
      if (!parser.accept("=") || parser.peek().kind == sql::Token::Kind::String) {
        throw invalid("SECRET = takes the name of a secret", parser.span()).hint("make one with CREATE SECRET");
      }
      stored.secret = qualify(context.caller().current, Kind::Secret, parser.name());
    } else {
      const ConnectionOption& option = read_option_name(parser, type_of(stored));
      stored.options[option.name] = read_option_value(parser, option);
    }
  }
}

void read_removals(sql::Parser& parser, Stored& stored, std::string& comment) {
  do {
    if (parser.accept("COMMENT")) {
      comment.clear();
    } else if (parser.accept("SECRET")) {
      stored.secret = {};
    } else if (parser.accept("URI")) {
      stored.uri = type_of(stored).preset_uri;
    } else {
      stored.options.erase(read_option_name(parser, type_of(stored)).name);
    }
  } while (parser.accept(","));
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  return lower(host) == "localhost" || host == "::1" ||
         (host.starts_with("127.") && ::inet_pton(AF_INET, host.c_str(), &address) == 1);
}

void require_fitting(const ConnectionType& type, Secret::Type secret, Span place = {}) {
  if (std::ranges::contains(type.secrets, secret)) return;
  std::vector<std::string> fitting;
  fitting.reserve(type.secrets.size());
  for (const Secret::Type candidate : type.secrets) fitting.emplace_back(keyword(candidate));
  throw invalid(fmt::format("a {} connection takes a secret of type {}, not {}", type.name, enumerate(fitting, "or"),
                            keyword(secret)),
                place);
}

// Whoever says where a secret goes must be allowed to use it, whichever part of the connection they change.
std::string checked_body(Context& context, Stored stored) {
  const ConnectionType& type = type_of(stored);
  if (stored.uri.empty()) throw invalid(fmt::format("a {} connection needs URI = '...'", type.name));
  const Address address = parse_address(stored.uri, type.schemes);
  stored.uri.replace(0, address.scheme.size(), address.scheme);
  for (const ConnectionOption& option : type.options) {
    if (option.required && value_of(stored, option).empty()) {
      throw invalid(fmt::format("a {} connection needs {}", type.name, option.name));
    }
  }
  bool encrypts = address.scheme.ends_with('s') || address.scheme.ends_with("+ssc");
  if (std::ranges::contains(kEngineTypes, type.name)) {
    encrypts = engine_server({.type = type.name, .uri = stored.uri, .options = stored.options}).secure;
  }
  if (!stored.secret.parts.empty()) {
    require_fitting(type, secret_type(context.find(Kind::Secret, stored.secret, "USAGE")), stored.secret.span);
    if (!encrypts && !is_loopback(address.host)) {
      context.warn("unencrypted_connection",
                   fmt::format("{}:// is not encrypted, so the secret travels to {} in the clear.", address.scheme,
                               address.host));
    }
  }
  return dump(
      {{"type", stored.type}, {"uri", stored.uri}, {"secret", stored.secret.parts}, {"options", stored.options}});
}

ResultSet create_connection(Context& context, sql::Parser& parser, const Creation& creation) {
  const ConnectionType& type = read_type(parser);
  Stored stored{.type = type.name, .uri = type.preset_uri};
  Object content;
  read_settings(context, parser, stored, content.comment);
  Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  content.body = checked_body(context, std::move(stored));
  placement.put(std::move(content));
  return placement.created();
}

ResultSet alter_connection(Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  const Object* found = find_owned(context, Kind::Connection, parser.name(), optional);
  if (found == nullptr) {
    while (!parser.at_end()) parser.next();
    return status();
  }
  Object object = *found;
  Stored stored = stored_connection(object);
  if (parser.accept("UNSET")) {
    read_removals(parser, stored, object.comment);
  } else {
    parser.expect("SET");
    read_settings(context, parser, stored, object.comment);
  }
  object.body = checked_body(context, std::move(stored));
  context.edit().put(std::move(object));
  return status();
}

// Null if it has none, or none that `access` sees.
const Object* visible_secret(const catalog::Access& access, const Stored& stored) {
  const Object* secret = stored.secret.parts.empty() ? nullptr : lookup(access.snapshot(), Kind::Secret, stored.secret);
  return secret != nullptr && access.sees(*secret) ? secret : nullptr;
}

ResultSet show_connections(Context& context, sql::Parser& parser) {
  const std::vector<const Object*> objects = read_listing(context, parser, Kind::Connection);
  ResultSet result = describe_objects(context, objects, {"created_on", "name", "type", "uri", "owner", "comment"});
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const Stored stored = stored_connection(*objects[i]);
    result.rows[i][2] = stored.type;
    result.rows[i][3] = stored.uri;
  }
  return result;
}

ResultSet describe_connection(Context& context, sql::Parser& parser) {
  const Object& object = context.find(Kind::Connection, parser.name());
  const Stored stored = stored_connection(object);
  ResultSet result = text_columns({"property", "value"});
  result.rows = {
      {"TYPE", stored.type},
      {"URI", stored.uri},
      {"SECRET", text_or_null(visible_secret(context.access(), stored) != nullptr ? stored.secret.show() : "")}};
  for (const ConnectionOption& option : type_of(stored).options) {
    result.rows.push_back({option.name, text_or_null(value_of(stored, option))});
  }
  result.rows.push_back({"COMMENT", text_or_null(object.comment)});
  return result;
}

std::string print_connection(const catalog::Snapshot& snapshot, const Object& object) {
  const Stored stored = stored_connection(object);
  std::string text =
      fmt::format("{} TYPE = {}\n  URI = {}", create_clause(snapshot, object), stored.type, spell_text(stored.uri));
  if (!stored.secret.parts.empty()) text += "\n  SECRET = " + spell(stored.secret);
  for (const ConnectionOption& option : type_of(stored).options) {
    if (!stored.options.contains(option.name)) continue;
    const std::string& value = stored.options.at(option.name);
    text += fmt::format("\n  {} = {}", option.name, option.form == Form::Text ? spell_text(value) : value);
  }
  return text + comment_clause(object);
}

}  // namespace

double Connection::number(const std::string& option) const { return parse_number<double>(text(option)).value_or(0); }

std::string connection_type(const Object& connection) { return stored_connection(connection).type; }

std::string connection_option(const Object& connection, const std::string& option) {
  return stored_connection(connection).options[option];
}

Connection find_connection(const catalog::Access& access, const Name& name, const std::vector<std::string>& types) {
  const Namespace anywhere;
  const Object& object = find(access, anywhere, Kind::Connection, name);
  require(access, object, "USAGE", name.span);
  const Stored stored = stored_connection(object);
  if (!std::ranges::contains(types, stored.type)) {
    throw invalid(fmt::format("connection {} is of type {}, not {}", name.show(), stored.type, enumerate(types, "or")),
                  name.span);
  }
  Connection connection{.id = object.id, .name = object.name, .type = stored.type, .uri = stored.uri};
  for (const ConnectionOption& option : type_of(stored).options) {
    connection.options[option.name] = value_of(stored, option);
  }
  return connection;
}

Connection open_connection(const Services& services, const catalog::Access& access, const Name& name,
                           const std::vector<std::string>& types) {
  Connection connection = find_connection(access, name, types);
  const Object& object = access.snapshot().at(connection.id);
  const Stored stored = stored_connection(object);
  if (stored.secret.parts.empty()) return connection;

  const catalog::Access owner(access.snapshot(), object.owner);
  const Object* secret = visible_secret(owner, stored);
  if (secret == nullptr || !owner.has(*secret, "USAGE")) {
    throw Error(ErrorKind::Denied,
                fmt::format("The secret of connection {} does not exist, or its owner may not use it.", name.show()))
        .at(name.span)
        .hint("the connection's owner needs USAGE on the secret, its schema and its database");
  }
  connection.secret = decrypt_secret(services, *secret);
  require_fitting(type_of(stored), connection.secret->type, name.span);
  return connection;
}

Address parse_address(const std::string& uri, const std::vector<std::string>& schemes) {
  const std::size_t mark = uri.find("://");
  Address address{.scheme = lower(uri.substr(0, mark))};
  if (mark == std::string::npos || !std::ranges::contains(schemes, address.scheme)) {
    throw invalid("the URI must start with " + enumerate(schemes, "or") + ", then ://");
  }
  const std::size_t end = std::min(uri.find_first_of("/?", mark + 3), uri.size());
  std::string_view host = std::string_view(uri).substr(mark + 3, end - mark - 3);
  address.path = uri.substr(end);
  if (host.contains('@')) {
    throw invalid("the URI must not hold a user name or password").hint("put the login in a secret");
  }
  if (const std::size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    address.port = parse_number<std::uint16_t>(host.substr(colon + 1)).value_or(0);
    if (address.port == 0) throw invalid("the URI's port must be a number from 1 to 65535");
    host = host.substr(0, colon);
  }
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  address.host = bracketed ? host.substr(1, host.size() - 2) : host;
  const auto fits_host = [&](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(bracketed ? ":." : "-._").contains(static_cast<char>(c));
  };
  if (address.host.empty() || !std::ranges::all_of(address.host, fits_host) ||
      !std::ranges::all_of(address.path, [](unsigned char c) { return std::isgraph(c) != 0; })) {
    throw invalid("the URI is malformed").hint(fmt::format("write it as {}://host:port", schemes.front()));
  }
  return address;
}

void add_connections(Registry& registry) {
  add_secrets(registry);
  registry.creators[Kind::Connection] = create_connection;
  registry.printers[Kind::Connection] = print_connection;
  registry.statements.push_back({"ALTER CONNECTION", Statement::Effect::Defines, alter_connection});
  registry.statements.push_back({"SHOW CONNECTIONS", Statement::Effect::Reads, show_connections});
  registry.add_describe("CONNECTION", describe_connection);
}

}  // namespace glossa::session
