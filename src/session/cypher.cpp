#include "session/cypher.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "graph/graph.h"
#include "session/connections.h"

namespace glossa::session {
namespace {

constexpr int kBoltPort = 7687;
constexpr int kConcurrency = 8;
constexpr std::chrono::seconds kSchemaWait{10};

graph::Settings settings_of(const Connection& connection) {
  using enum graph::Endpoint::Security;
  const Address address = parse_address(connection.uri, {connection.uri.substr(0, connection.uri.find(':'))});
  const auto security = address.scheme.ends_with("+s")     ? Verified
                        : address.scheme.ends_with("+ssc") ? AnyCertificate
                                                           : None;
  const auto count = [&](const char* option) { return static_cast<std::size_t>(connection.number(option)); };
  graph::Settings settings{.server = {.endpoint = {address.host, address.port != 0 ? address.port : kBoltPort, security,
                                                   connection.text("CA_CERTIFICATE")},
                                      .routing = address.scheme.starts_with("neo4j"),
                                      .database = connection.text("DATABASE")},
                           .policy = {.max_path_length = static_cast<int>(count("MAX_PATH_LENGTH"))},
                           .caps = {count("MAX_ROWS"), count("MAX_BYTES")},
                           .timeout = std::chrono::seconds(count("TIMEOUT_SECONDS")),
                           .max_connections = count("MAX_CONNECTIONS")};
  if (connection.secret) settings.server.login = {connection.secret->username, connection.secret->value};
  for (const auto name : std::views::split(connection.text("ALLOW"), ',')) {
    settings.policy.allowed.emplace_back(trim(std::string_view(name)));
  }
  return settings;
}

Connection neo4j_connection(const Context& context, const catalog::Access& access, const Json& name) {
  if (!name.is_string()) throw invalid("the name of the connection is NULL");
  return open_connection(context.services(), access, {{identifier_from_label(name.get<std::string>())}}, {"NEO4J"});
}

// The process keeps a pool, and what EXPLAIN has approved, for each connection until anything about it changes.
std::shared_ptr<graph::Graph> open_graph(const Invocation& invocation, const Json& name) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, std::string>, std::pair<Connection, std::shared_ptr<graph::Graph>>> graphs;

  Connection connection = neo4j_connection(invocation.context, invocation.access, name);
  const std::lock_guard lock(mutex);
  auto& [known, graph] = graphs[{invocation.context.services().folder, connection.name}];
  if (known != connection) {
    graph = std::make_shared<graph::Graph>(settings_of(connection));
    known = std::move(connection);
  }
  return graph;
}

Json cypher(const Invocation& invocation, const Json& arguments) {
  const auto graph = open_graph(invocation, arguments[0]);
  if (arguments[1].is_null()) return nullptr;
  const Json& parameters = arguments[2].is_null() ? Json::object() : arguments[2];
  if (!parameters.is_object()) throw invalid("the parameters of CYPHER must be an OBJECT");
  Json result = graph->query(arguments[1], parameters, {invocation.deadline, invocation.cancelled});
  // A query that flattens or counts the result would otherwise pass over these in silence.
  if (result.contains("error")) invocation.warn({"cypher_error", "A call of CYPHER gave an error in place of rows."});
  if (result.contains("truncated"))
    invocation.warn({"cypher_truncated", "A call of CYPHER gave only part of its rows."});
  return result;
}

Json cypher_schema(const Invocation& invocation, const Json& arguments) {
  return open_graph(invocation, arguments[0])->schema({invocation.deadline, invocation.cancelled});
}

void authorize(const Context& context, const catalog::Access& access, const Json& literals) {
  if (literals[0].is_string()) neo4j_connection(context, access, literals[0]);
}

}  // namespace

void add_cypher_functions(Registry& registry) {
  const Type text{Type::Kind::Text};
  add_computed_function(registry, "CYPHER",
                        {.parameters = {{"CONNECTION", text}, {"QUERY", text}, {"PARAMS", {Type::Kind::Object}, true}},
                         .result = {Type::Kind::Variant},
                         .concurrency = kConcurrency,
                         .run = cypher,
                         .authorize = authorize});
  add_computed_function(registry, "CYPHER_SCHEMA",
                        {.parameters = {{"CONNECTION", text}},
                         .result = {Type::Kind::Variant},
                         .run = cypher_schema,
                         .authorize = authorize});
}

Json schema_behind(const Context& context, const catalog::Object& function) {
  const Source body(function.name, Json::parse(function.body).at("sql"));
  const Signature signature = signature_of(function);
  for (sql::Parser parser(body); !parser.at_end(); parser.next()) {
    if (!parser.at("CYPHER (") || parser.peek(2).kind != sql::Token::Kind::String || parser.peek(3).text != "," ||
        !std::ranges::contains(signature.parameters, parser.peek(4).text, &Signature::Parameter::name)) {
      continue;
    }
    const catalog::Access owner(context.snapshot(), function.owner);
    const auto deadline = std::chrono::steady_clock::now() + kSchemaWait;
    return cypher_schema({context, owner, deadline, context.caller().cancelled}, Json::array({parser.peek(2).text}));
  }
  return nullptr;
}

}  // namespace glossa::session
