#include "session/context.h"

#include <algorithm>

#include "base/json.h"
#include "engines/feed.h"
#include "session/computed_functions.h"
#include "session/parameters.h"
#include "session/protection.h"
#include "session/remote_queries.h"
#include "session/scope.h"
#include "session/sign_in.h"
#include "sql/render.h"

namespace glossa::session {

using catalog::Kind;

Context::Context(Services& services, Caller caller, Mode mode) : services_(services), mode_(mode) {
  if (mode == Mode::Read) {
    lease_.emplace(services.catalog.read());
  } else {
    transaction_.emplace(services.catalog.write());
  }
  if (caller.cancelled.stop_requested()) throw engines::cancellation();
  require_signed_in(snapshot(), caller);
  account_ = account_settings(snapshot());
  if (caller.parameters.contains("TIMEZONE")) account_.time_zone = parameter(caller, "TIMEZONE");
  circumstances_.now = caller.now ? *caller.now : Timestamp::now().in_zone(account_.time_zone).value();
  become(std::move(caller));
}

Context::~Context() {
  if (!transaction_) return;
  transaction_.reset();
  try {
    services_.sweep();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next writer sweeps again
  }
}

void Context::become(Caller caller) {
  if (access_ && caller.role != caller_.role) require_role(snapshot(), caller, {{caller.role}});
  const catalog::Access anyone(snapshot(), catalog::kPublic);
  access_.emplace(snapshot(), session::find(anyone, {}, Kind::Role, {{caller.role}}).id);
  caller_ = std::move(caller);
  circumstances_.user = caller_.user.empty() ? "ADMIN" : caller_.user;
  circumstances_.role = caller_.role;
  circumstances_.database = caller_.current.database;
  circumstances_.schema = caller_.current.schema;
  circumstances_.warehouse = caller_.warehouse;
  circumstances_.roles.clear();
  for (const catalog::Id role : access_->roles()) {
    if (snapshot().at(role).kind == Kind::Role) circumstances_.roles.push_back(snapshot().at(role).name);
  }
  circumstances_.attributes = caller_.attributes;
  circumstances_.variables = caller_.variables;
  circumstances_.through_agent = caller_.through_agent;
}

PolicyFindings& Context::policies() {
  if (!policies_) policies_ = std::make_shared<PolicyFindings>();
  return *policies_;
}

void Context::use_warehouse(const std::string& name, int seconds) {
  if (!name.empty()) caller_.warehouse = circumstances_.warehouse = name;
  timeout_ = seconds;
  find(Kind::Warehouse, {{caller_.warehouse}}, "USAGE");
}

const catalog::Snapshot& Context::snapshot() const { return lease_ ? *lease_->snapshot : transaction_->snapshot(); }

const catalog::Object& Context::find(Kind kind, const Name& name, std::string_view privilege) const {
  const catalog::Object& object = session::find(access(), caller_.current, kind, name);
  if (!privilege.empty()) require(access(), object, privilege, name.span);
  const bool writes =
      privilege == "INSERT" || privilege == "UPDATE" || privilege == "DELETE" || privilege == "TRUNCATE";
  if (writes && kind == Kind::Table) require_embedded(snapshot(), object, name.span);
  return object;
}

Bound Context::bind(const sql::QueryPtr& query) { return Scope(*this).bind(query); }

engines::Settings Context::settings(const Bound& bound) const {
  engines::Settings settings{.time_zone = account_.time_zone, .cancelled = caller_.cancelled};
  const Name name{{caller_.warehouse}};
  const catalog::Object* warehouse =
      bound.files.empty() ? lookup(snapshot(), Kind::Warehouse, name) : &find(Kind::Warehouse, name, "USAGE");
  if (warehouse != nullptr) {
    const Json limits = Json::parse(warehouse->body);
    if (const int seconds = limits.value("STATEMENT_TIMEOUT_IN_SECONDS", 0); seconds > 0) settings.seconds = seconds;
    settings.warehouse = warehouse->name;
    settings.concurrency = limits.value("MAX_CONCURRENCY_LEVEL", settings.concurrency);
    settings.queued_seconds = limits.value("STATEMENT_QUEUED_TIMEOUT_IN_SECONDS", 0);
  }
  for (const int seconds : {timeout_, number_parameter(caller_, "STATEMENT_TIMEOUT_IN_SECONDS")}) {
    if (seconds > 0) settings.seconds = std::min(settings.seconds, seconds);
  }
  return settings;
}

RemoteFindings& Context::remote() {
  if (!remote_) remote_ = std::make_shared<RemoteFindings>();
  return *remote_;
}

ResultSet Context::run(const Bound& bound, engines::RowSink* sink) {
  return withholding_causes(*this, [&] {
    if (!reads_remote(bound)) {
      return services_.engine.run(*bound.query, bound.files, with_callback(settings(bound), *this), sink);
    }
    ResultSet result = run_remote(*this, bound, settings(bound));
    if (sink != nullptr) sink->put(result);
    return result;
  });
}

std::vector<std::string> Context::remembered(const Bound& bound) {
  const auto compute = [&] {
    std::vector<std::string> texts;
    for (const Row& row : run(bound).rows) texts.push_back(to_text(row.front()));
    return texts;
  };
  if (policies().unsettled) return compute();
  if (std::ranges::any_of(bound.files, engines::is_feed)) return compute();
  if (reads_remote(bound)) return remember_remote(*this, bound, settings(bound), compute);
  const std::string key = settings(bound).time_zone + " " + sql::render(*bound.query, sql::Dialect::DuckDb);
  return key.contains(sql::kCallback) ? compute() : services_.memo.get(key, compute);
}

engines::TableFile Context::write_table(const Columns& columns, const Bound& rows) {
  edit();
  if (reads_remote(rows)) {
    throw unsupported("filling a table from a database that is in another engine")
        .hint("create a view instead, or save the rows with --format csv and load the file");
  }
  return withholding_causes(*this, [&] {
    return services_.engine.write(columns, rows.query.get(), rows.files, with_callback(settings(rows), *this));
  });
}

catalog::Transaction& Context::edit() {
  if (!transaction_) throw invalid("this request may only read");
  return *transaction_;
}

void Context::commit() {
  if (!transaction_) return;
  if (caller_.cancelled.stop_requested()) throw engines::cancellation();
  transaction_->commit();
}

void Context::warn(std::string code, std::string message) {
  Warning warning{std::move(code), std::move(message)};
  if (!std::ranges::contains(warnings_, warning)) warnings_.push_back(std::move(warning));
}

}  // namespace glossa::session
