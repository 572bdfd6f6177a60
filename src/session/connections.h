#pragma once

// A connection names a host and the secret to sign in with. It is the only way out of Glossa to another server.
// A new type of connection is a row in connection_types.cpp.

#include "session/secrets.h"

namespace glossa::session {

struct ConnectionOption {
  enum class Form { Text, Integer, Number, Boolean };

  std::string name;
  Form form = Form::Text;
  std::string preset;  // the value if none is given; "" for none
  double least = 0;    // of an Integer or a Number
  double most = 0;
  bool required = false;
};

struct ConnectionType {
  std::string name;
  std::vector<std::string> schemes;   // of its URI; those that encrypt end in "s" or "+ssc"
  std::string preset_uri;             // "" if a URI must be given
  std::vector<Secret::Type> secrets;  // the types that it can sign in with; it may also have no secret
  std::vector<ConnectionOption> options;
};

const std::vector<ConnectionType>& connection_types();

// All that it takes to reach a host. Keep it for one request only, so that changes and revocations hold at once.
struct Connection {
  catalog::Id id = 0;
  std::string name;
  std::string type;
  std::string uri;  // has one of the type's schemes, in lower case, and no user name or password
  std::optional<Secret> secret;
  std::map<std::string, std::string> options;  // every option of the type, with presets; "" if unset

  const std::string& text(const std::string& option) const { return options.at(option); }
  double number(const std::string& option) const;  // 0 if unset
  bool flag(const std::string& option) const { return text(option) == "TRUE"; }

  bool operator==(const Connection&) const = default;
};

// The connection of that name, with its secret decrypted. Throws unless `access` (the caller's, or the owner's of the
// function or agent that names it) has USAGE on it, it is of one of `types`, and its owner may still use its secret.
Connection open_connection(const Services& services, const catalog::Access& access, const Name& name,
                           const std::vector<std::string>& types);
// The same without its secret, which need not have a value yet.
Connection find_connection(const catalog::Access& access, const Name& name, const std::vector<std::string>& types);
// The TYPE of a connection.
std::string connection_type(const catalog::Object& connection);
// What it was given for an option, or "".
std::string connection_option(const catalog::Object& connection, const std::string& option);

// "scheme://host:port/path", taken apart.
struct Address {
  std::string scheme;  // in lower case
  std::string host;    // without the brackets of an IPv6 address
  int port = 0;        // 0 if none is given
  std::string path;    // with its query
};

// Throws, without quoting `uri`, if it is malformed, holds a user name or password, or has another scheme.
Address parse_address(const std::string& uri, const std::vector<std::string>& schemes);

void add_connections(Registry& registry);

}  // namespace glossa::session
