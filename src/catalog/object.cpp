#include "catalog/object.h"

namespace glossa::catalog {

std::span<const KindInfo> kinds() {
  using enum Kind;
  static const std::vector<KindInfo> kKinds = {
      {Account,
       "ACCOUNT",
       "Account",
       Account,
       {"CREATE DATABASE", "CREATE WAREHOUSE", "CREATE ROLE", "CREATE USER", "CREATE CONNECTION",
        "CREATE ONTOLOGY DOMAIN", "CREATE EXTERNAL AGENT", "MANAGE GRANTS", "APPLY ROW ACCESS POLICY",
        "APPLY MASKING POLICY"}},
      {Role, "ROLE", "Role", Account, {}},
      {DatabaseRole, "DATABASE ROLE", "Database role", Account, {}},
      {ApplicationRole, "APPLICATION ROLE", "Application role", Account, {}},
      {Warehouse, "WAREHOUSE", "Warehouse", Account, {"USAGE", "OPERATE", "MODIFY", "MONITOR"}},
      {Database, "DATABASE", "Database", Account, {"USAGE", "MONITOR", "CREATE SCHEMA"}},
      {Schema,
       "SCHEMA",
       "Schema",
       Database,
       {"USAGE", "MONITOR", "CREATE TABLE", "CREATE VIEW", "CREATE SEMANTIC VIEW", "CREATE AGENT",
        "CREATE CORTEX CONTEXT", "CREATE STAGE", "CREATE SECRET", "CREATE FUNCTION", "CREATE EXTERNAL MCP SERVER",
        "CREATE MCP SERVER", "CREATE ROW ACCESS POLICY", "CREATE MASKING POLICY", "CREATE EVAL SUITE"}},
      {Table, "TABLE", "Table", Schema, {"SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES"}},
      {View, "VIEW", "View", Schema, {"SELECT", "REFERENCES"}},
      {SemanticView, "SEMANTIC VIEW", "Semantic view", Schema, {"SELECT", "REFERENCES", "MONITOR"}},
      {Agent, "AGENT", "Agent", Schema, {"USAGE", "MODIFY", "MONITOR"}},
      {ExternalAgent, "EXTERNAL AGENT", "External agent", Account, {"USAGE", "MONITOR", "OPERATE"}},
      {Domain, "ONTOLOGY DOMAIN", "Ontology domain", Account, {"USAGE", "READ", "SUGGEST", "MODIFY"}},
      {Node, "ONTOLOGY NODE", "Ontology node", Domain, {}},
      {Link, "ONTOLOGY LINK", "Ontology link", Node, {}},
      {Context, "CORTEX CONTEXT", "Context", Schema, {"USAGE"}},
      {User, "USER", "User", Account, {"MODIFY PROGRAMMATIC AUTHENTICATION METHODS", "MONITOR"}},
      {Token, "PROGRAMMATIC ACCESS TOKEN", "Programmatic access token", User, {}},
      {RowAccessPolicy, "ROW ACCESS POLICY", "Row access policy", Schema, {"APPLY"}},
      {MaskingPolicy, "MASKING POLICY", "Masking policy", Schema, {"APPLY"}},
      {PolicyReference, "POLICY REFERENCE", "Policy reference", Table, {}},
      {Stage, "STAGE", "Stage", Schema, {"READ", "WRITE"}},
      {Secret, "SECRET", "Secret", Schema, {"USAGE"}},
      {Connection, "CONNECTION", "Connection", Account, {"USAGE"}},
      {Function, "FUNCTION", "Function", Schema, {"USAGE"}},
      {EvalSuite, "EVAL SUITE", "Eval suite", Schema, {"USAGE", "MODIFY", "MONITOR"}},
      {McpServer, "EXTERNAL MCP SERVER", "External MCP server", Schema, {"USAGE"}},
      {HostedMcpServer, "MCP SERVER", "MCP server", Schema, {"USAGE", "MODIFY"}},
  };
  return kKinds;
}

const KindInfo& info(Kind kind) { return kinds()[static_cast<std::size_t>(kind)]; }

}  // namespace glossa::catalog
