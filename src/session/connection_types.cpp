#include "session/connections.h"

namespace glossa::session {

namespace {

// Nothing is known of a model that the operator hosts, so its guesses are confirmed unless they say otherwise.
ConnectionType model_type(std::string name, const std::string& preset_uri) {
  using enum ConnectionOption::Form;
  return {.name = std::move(name),
          .schemes = {"https", "http"},
          .preset_uri = preset_uri,
          .secrets = {Secret::Type::GenericString},
          .options = {{.name = "MODEL", .required = true},
                      {"TIMEOUT_SECONDS", Integer, "120", 1, 3600},
                      {"MAX_TOKENS", Integer, "4096", 16, 1'000'000},
                      {"CONFIRM_GUESSES", Boolean, preset_uri.empty() ? "TRUE" : "FALSE"},
                      {"PRICE_PER_MILLION_INPUT_TOKENS", Number, "", 0, 1'000'000},
                      {"PRICE_PER_MILLION_CACHED_TOKENS", Number, "", 0, 1'000'000},
                      {"PRICE_PER_MILLION_OUTPUT_TOKENS", Number, "", 0, 1'000'000}}};
}

// `options` are the engine's own.
ConnectionType engine_type(std::string name, std::vector<std::string> schemes, std::vector<Secret::Type> secrets,
                           std::vector<ConnectionOption> options) {
  using enum ConnectionOption::Form;
  options.insert(options.end(), {{"CA_CERTIFICATE"},
                                 {"VALUE_SCAN_ROWS", Integer, "1000000", 0, 1e12},
                                 {"VALUE_LIFETIME_SECONDS", Integer, "3600", 1, 2'592'000}});
  return {.name = std::move(name),
          .schemes = std::move(schemes),
          .secrets = std::move(secrets),
          .options = std::move(options)};
}

}  // namespace

const std::vector<ConnectionType>& connection_types() {
  using enum ConnectionOption::Form;
  using enum Secret::Type;
  static const std::vector<ConnectionType> kTypes = {
      {.name = "NEO4J",
       .schemes = {"neo4j+s", "neo4j+ssc", "neo4j", "bolt+s", "bolt+ssc", "bolt"},
       .secrets = {Password, GenericString},
       .options = {{"DATABASE"},
                   {"CA_CERTIFICATE"},
                   {"ALLOW"},
                   {"TIMEOUT_SECONDS", Integer, "30", 1, 3600},
                   {"MAX_ROWS", Integer, "1000", 1, 1'000'000},
                   {"MAX_BYTES", Integer, "1048576", 1024, 64 << 20},
                   {"MAX_PATH_LENGTH", Integer, "6", 1, 100},
                   {"MAX_CONNECTIONS", Integer, "8", 1, 64}}},
      {.name = "MCP",
       .schemes = {"https", "http"},
       .secrets = {OAuth2, GenericString, Password},
       .options = {{"TIMEOUT_SECONDS", Integer, "60", 1, 3600}}},
      engine_type("POSTGRES", {"postgresql", "postgres"}, {Password},
                  {{"DATABASE"}, {"USER"}, {"SSLMODE"}, {"MAX_CONNECTIONS", Integer, "8", 1, 256}}),
      engine_type("TRINO", {"https", "http"}, {Password, GenericString}, {{"CATALOG"}, {"USER"}}),
      engine_type("SNOWFLAKE", {"https", "http"}, {GenericString}, {{"DATABASE"}, {"WAREHOUSE"}, {"ROLE"}}),
      model_type("OPENAI", "https://api.openai.com/v1"),
      model_type("OPENAI_COMPATIBLE", ""),
      model_type("ANTHROPIC", "https://api.anthropic.com/v1"),
  };
  return kTypes;
}

}  // namespace glossa::session
