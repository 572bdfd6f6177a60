#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/calendar.h"

namespace glossa::catalog {

// Never reused within a home.
using Id = std::int64_t;

inline constexpr Id kAccount = 1;
inline constexpr Id kAccountAdmin = 2;
inline constexpr Id kPublic = 3;
inline constexpr std::string_view kDefaultWarehouse = "DEFAULT_WH";

enum class Kind {
  Account,
  Role,
  DatabaseRole,
  ApplicationRole,
  Warehouse,
  Database,
  Schema,
  Table,
  View,
  SemanticView,
  Agent,
  ExternalAgent,  // one that runs elsewhere, and whose log is copied here
  Domain,
  Node,
  Link,  // from a node to another, or to what implements it
  Context,
  User,
  Token,  // of a user
  RowAccessPolicy,
  MaskingPolicy,
  PolicyReference,  // from a table or view to a policy that protects it
  Stage,
  Secret,
  Connection,
  Function,
  EvalSuite,
  McpServer,        // another program's, which agents call
  HostedMcpServer,  // a choice of tools that Glossa serves
};

struct KindInfo {
  Kind kind;
  std::string_view keyword;  // in SQL, and in the catalog's file
  std::string_view noun;
  Kind parent;
  std::vector<std::string_view> privileges;  // besides OWNERSHIP
};

std::span<const KindInfo> kinds();
const KindInfo& info(Kind kind);
// Nodes and links change only through review: no SQL statement names one, and none takes a grant.
inline bool is_reviewed(Kind kind) { return kind == Kind::Node || kind == Kind::Link; }
// The roles of the SNOWFLAKE database, which are built in and can only be granted.
inline bool is_snowflake_role(Kind kind) { return kind == Kind::DatabaseRole || kind == Kind::ApplicationRole; }

struct Object {
  Id id = 0;
  Kind kind = Kind::Account;
  Id parent = kAccount;
  std::string name;
  Id owner = 0;  // a role; 0 for what is built in
  std::string comment;
  std::string body;    // JSON, opaque here: the layer that knows the kind reads it
  std::string file;    // the data of a table
  std::string origin;  // the file that `apply` last took it from
  Timestamp created;
  Id subject = 0;  // another object, which this one does not outlive

  bool operator==(const Object&) const = default;
};

// An entry in the history of an object. It outlives the object, and is in no snapshot.
struct Event {
  Id object = 0;
  std::string name;  // the object's, at the time
  std::string role;
  std::string body;  // JSON, opaque here
  Timestamp at;
};

// A role is granted to another as USAGE on it.
struct Grant {
  Id grantee = 0;
  Id object = 0;
  std::string privilege;
  bool grant_option = false;
  Id grantor = 0;
  std::string origin;
  Timestamp created;

  bool operator==(const Grant&) const = default;
};

}  // namespace glossa::catalog
