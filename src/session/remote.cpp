// From a connection to its engine.

#include "session/remote.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "engines/remote_pool.h"
#include "session/remote_databases.h"

namespace glossa::session {
namespace {

const std::vector<std::string> kSslModes = {"verify-full", "verify-ca", "require", "disable"};

// What the URI says in place of an option.
void take_from_uri(engines::RemoteServer& server, const std::string& option, const std::string& value) {
  std::string& given = server.options[option];
  if (value.empty() || given == value) return;
  if (!given.empty()) throw invalid(fmt::format("the URI and {} disagree", option)).hint("give it in one place");
  given = value;
}

void read_uri_path(engines::RemoteServer& server, std::string_view path) {
  constexpr std::string_view kSslMode = "?sslmode=";
  const bool is_postgres = server.dialect == sql::Dialect::Postgres;
  const std::string place = server.dialect == sql::Dialect::Trino ? "CATALOG" : "DATABASE";
  if (const std::size_t mark = path.find(kSslMode); is_postgres && mark != path.npos && !path.contains('&')) {
    take_from_uri(server, "SSLMODE", std::string(path.substr(mark + kSslMode.size())));
    path = path.substr(0, mark);
  }
  if (path.starts_with('/')) path.remove_prefix(1);
  if (path.find_first_of("/?%#") != path.npos) {
    throw invalid(fmt::format("after the host, the URI may only name the {}", lower(place)))
        .hint(fmt::format("give the rest as options, such as {} = 'name'", place));
  }
  take_from_uri(server, place, std::string(path));
}

}  // namespace

engines::RemoteServer engine_server(const Connection& connection) {
  const ConnectionType& type = *std::ranges::find(connection_types(), connection.type, &ConnectionType::name);
  const Address address = parse_address(connection.uri, type.schemes);
  engines::RemoteServer server{.connection = connection.name,
                               .dialect = type.name == "POSTGRES" ? sql::Dialect::Postgres
                                          : type.name == "TRINO"  ? sql::Dialect::Trino
                                                                  : sql::Dialect::RemoteSnowflake,
                               .secure = address.scheme == "https",
                               .host = address.host,
                               .port = address.port,
                               .options = connection.options};
  read_uri_path(server, address.path);
  if (server.dialect == sql::Dialect::Postgres) {
    std::string& mode = server.options["SSLMODE"];
    mode = mode.empty() ? kSslModes.front() : lower(mode);
    if (!std::ranges::contains(kSslModes, mode)) throw invalid("SSLMODE must be " + enumerate(kSslModes, "or"));
    server.secure = mode != "disable";
  }
  if (const std::string pem = server.option("CA_CERTIFICATE"); !pem.empty() && !pem.contains("-----BEGIN")) {
    throw invalid("CA_CERTIFICATE takes the text of a certificate in PEM").hint("paste it between $$ and $$");
  }
  server.user = server.option("USER");
  if (connection.secret && connection.secret->type == Secret::Type::Password) {
    server.user = connection.secret->username;
    server.password = connection.secret->value;
  } else if (connection.secret) {
    server.token = connection.secret->value;
  }
  return server;
}

std::shared_ptr<engines::Remote> open_engine(Services& services, const catalog::Access& access,
                                             const Name& connection) {
  return services.remotes->open(engine_server(open_connection(services, access, connection, kEngineTypes)));
}

std::shared_ptr<engines::Remote> engine_of(const Context& context, const catalog::Object& database) {
  const catalog::Access owner(context.snapshot(), database.owner);
  try {
    return open_engine(context.services(), owner, {{database_source(database).connection}});
  } catch (const Error& error) {
    if (context.access().owns(database)) throw;
    throw Error(ErrorKind::Failed, "the connection of a database that this reads is gone, or its owner may not use it")
        .hint("the database's owner is told the cause");
  }
}

}  // namespace glossa::session
