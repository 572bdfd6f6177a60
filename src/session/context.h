#pragma once

#include <stop_token>

#include "session/account.h"
#include "session/names.h"
#include "session/services.h"
#include "sql/bind.h"

namespace glossa::session {

// What a user signed in with. All is 0 where that is not known.
struct Credential {
  catalog::Id user = 0;
  catalog::Id token = 0;   // 0 for a password or a key
  std::int64_t epoch = 0;  // of the token, or else of the user: it moves on when their sessions must end
};

// Who is asking, and what USE has set.
struct Caller {
  std::string role = "ACCOUNTADMIN";
  std::string ceiling;  // if set, USE ROLE takes only this role and those it inherits
  Namespace current;
  std::string warehouse = std::string(catalog::kDefaultWarehouse);
  std::optional<Timestamp> now;  // in place of the clock
  std::string user;              // "" for whoever opened the home's folder
  std::stop_token cancelled;     // ends whatever runs for this caller
  Credential credential;
  std::map<std::string, std::string> parameters;  // see parameters.h
  std::map<std::string, std::string> attributes;  // for SYS_CONTEXT; each is set once
  std::map<std::string, std::string> variables;   // for GETVARIABLE
  bool through_agent = false;                     // within a run
};

struct PolicyFindings;
struct RemoteFindings;

// A query whose every object was authorized, and the data that it reads.
struct Bound {
  sql::QueryPtr query;
  std::set<std::string> files;  // of embedded tables; a remote table is "@" and its id
  // Of remote data: bound queries of one count each, which the same statement must find to be 0.
  std::vector<sql::QueryPtr> key_checks;
  // Binds it anew, after a run has found that remote data is not as this assumed.
  std::function<Bound()> again;
};

// One request: a caller, one snapshot of the catalog, and the only door to data. For one thread.
class Context {
 public:
  enum class Mode {
    Read,
    Write,  // holds the write lock; nothing lasts without commit()
    Apply,  // the same, and CREATE updates what exists
  };

  // Throws if the caller is a user who is no longer signed in.
  Context(Services& services, Caller caller, Mode mode);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  Mode mode() const { return mode_; }
  const Caller& caller() const { return caller_; }
  // Throws if the role does not exist, or is another that the caller may not take. Also picks up this request's own
  // role grants.
  void become(Caller caller);
  // Chooses the warehouse for the rest of this request, with a shorter timeout than its own if `seconds` is not 0.
  void use_warehouse(const std::string& name, int seconds);
  const sql::Circumstances& circumstances() const { return circumstances_; }
  const AccountSettings& account() const { return account_; }
  Services& services() const { return services_; }
  const catalog::Snapshot& snapshot() const;
  const catalog::Access& access() const { return *access_; }

  // An object that the caller sees and, if a privilege is named, holds it on.
  const catalog::Object& find(catalog::Kind kind, const Name& name, std::string_view privilege = "") const;

  Bound bind(const sql::QueryPtr& query);
  // With a sink, the rows go there, and the result need not have them.
  ResultSet run(const Bound& bound, engines::RowSink* sink = nullptr);
  // The first column as text, computed once for each version of the data that it reads.
  std::vector<std::string> remembered(const Bound& bound);
  // The caller's deadline, time zone and cancellation, for what runs in an engine without being bound.
  engines::Settings limits() const { return settings({}); }
  // What this request has learned of remote data.
  RemoteFindings& remote();
  // The policies that this request has met.
  PolicyFindings& policies();
  // A new version of a table's data: the query's rows, or none.
  engines::TableFile write_table(const Columns& columns, const Bound& rows);

  catalog::Transaction& edit();
  void commit();

  // Keeps something that a bound query needs alive for as long as this request.
  void hold(std::shared_ptr<void> resource) { held_.push_back(std::move(resource)); }

  Warnings& warnings() { return warnings_; }
  void warn(std::string code, std::string message);

 private:
  // With the limits of the caller's warehouse, which it needs USAGE on to read any table.
  engines::Settings settings(const Bound& bound) const;

  Services& services_;
  Mode mode_;
  Caller caller_;
  AccountSettings account_;
  sql::Circumstances circumstances_;
  std::optional<catalog::Lease> lease_;
  std::optional<catalog::Transaction> transaction_;
  std::optional<catalog::Access> access_;
  int timeout_ = 0;
  std::shared_ptr<RemoteFindings> remote_;
  std::shared_ptr<PolicyFindings> policies_;
  Warnings warnings_;
  std::vector<std::shared_ptr<void>> held_;
};

}  // namespace glossa::session
