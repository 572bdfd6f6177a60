#include "server/statements/executions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/alarm.h"
#include "base/text.h"
#include "base/uuid.h"
#include "session/clearance.h"
#include "session/parameters.h"
#include "session/sign_in.h"
#include "session/tables.h"

namespace glossa::server {
namespace {

using session::Caller;
using session::Context;

constexpr std::uint64_t kSpoolBytes = std::uint64_t{2} << 30;
constexpr std::size_t kKeptOfUser = 10'000;
constexpr std::int64_t kKeptMicros = std::int64_t{24} * 3600 * 1'000'000;
constexpr std::size_t kMaxStatements = 5'000;
constexpr std::size_t kMaxMessageBytes = 2'000;
constexpr std::size_t kMaxRequestIdBytes = 100;
// The statements whose results tell what a role could read. The others report a change, which its maker may always
// learn.
constexpr std::array kTellingVerbs = {"SELECT", "CALL", "SHOW", "DESCRIBE", "DESC", "LIST", "LS", "EXPORT"};
constexpr std::array kReadingPrivileges = {"MONITOR", "READ", "REFERENCES", "SELECT",
                                           "USAGE"};  // sorted, as Rights are

Error not_found(const std::string& handle) {
  return Error(ErrorKind::NotFound, fmt::format("Statement {} not found", handle)).code("000709");
}

// With its place and hint in the message, and of a size that can be kept.
Error flattened(const Error& error) {
  return Error(error.kind(), Error(error).code("").report().substr(0, kMaxMessageBytes)).code(error.code());
}

std::int64_t changed_rows(const ResultSet& result, const std::string& verb) {
  const bool changes = verb == "INSERT" || verb == "UPDATE" || verb == "DELETE";
  return changes ? std::get<std::int64_t>(result.rows.at(0).at(0)) : 0;
}

// The columns of a query, without running it. Any other statement is described as if it gave only a status.
session::Outcome describe(session::Services& services, const Caller& caller, const Source& text) {
  return within(text, [&]() -> session::Outcome {
    if (!sql::Parser(text).at_query()) return {session::text_columns({"status"})};
    Context context(services, caller, Context::Mode::Read);
    return {{*context.bind(sql::parse_query(text)).query->bound_columns}};
  });
}

// The columns that an INSERT fills, in its order. Whatever is wrong with it is told when it is run.
Columns inserted_columns(session::Services& services, const Caller& caller, sql::Parser insert) {
  insert.expect("INSERT");
  insert.accept("OVERWRITE");
  insert.expect("INTO");
  const Context context(services, caller, Context::Mode::Read);
  Columns all = session::table_file(context.find(catalog::Kind::Table, insert.name())).columns;
  if (!insert.at("(")) return all;
  Columns named;
  for (const std::string& name : insert.identifier_list()) {
    const auto found = std::ranges::find(all, name, &Column::name);
    named.push_back(found != all.end() ? *found : Column{});
  }
  return named;
}

// Once for each row of the bindings, all or nothing.
session::Outcome run_for_each_row(session::Services& services, const Caller& caller, const sql::Parser& statement,
                                  const Bindings& bindings) {
  if (!statement.at("INSERT") && !statement.at("UPDATE") && !statement.at("DELETE")) {
    throw unsupported("binding arrays in a statement other than INSERT, UPDATE or DELETE");
  }
  Context context(services, caller, Context::Mode::Write);
  ResultSet result;
  std::int64_t total = 0;
  for (std::size_t run = 0; run < bindings.runs(statement); ++run) {
    const Source text("<statement>", bindings.fill(statement, run, false));
    result = session::execute(context, sql::Parser(text));
    total += changed_rows(result, statement.peek().text);
  }
  context.commit();
  result.rows = {{total}};
  return {std::move(result), context.warnings()};
}

}  // namespace

Executions::Executions(session::Services& services, Protocol protocol)
    : services_(services), protocol_(protocol), spool_(services.folder, kSpoolBytes) {}

// Registers the execution, unless it repeats one that took effect or still may, which it then gives.
std::optional<Execution> Executions::begin(const Request& request, const Submission& submission, Execution& execution) {
  const std::pair key(execution.user, execution.request_id);
  std::unique_lock lock(mutex_);
  while (submission.retry && requests_.contains(key)) {
    const std::string handle = requests_.at(key);
    const Execution& known = executions_.at(handle);
    if (known.fingerprint != execution.fingerprint) break;
    if (known.ending && known.ending->error && known.ending->children.empty()) break;
    const bool waits = !submission.async || known.cancel.stop_requested();
    lock.unlock();
    Execution earlier = find(request, handle, waits ? kPatience : std::chrono::seconds(0));
    if (!earlier.ending || !earlier.ending->error || !earlier.ending->children.empty()) return earlier;
    lock.lock();
  }
  executions_[execution.handle] = execution;
  if (!execution.request_id.empty()) requests_[key] = execution.handle;
  return std::nullopt;
}

Execution Executions::run(Request& request, const Submission& submission,
                          const std::function<Response(const Execution&)>& still_running) {
  if (submission.request_id.size() > kMaxRequestIdBytes) throw invalid("requestId must be a UUID");
  Execution execution{.handle = new_uuid(),
                      .created = Timestamp::now(),
                      .user = request.caller.credential.user,
                      .role = request.caller.role,
                      .request_id = submission.request_id,
                      .fingerprint = std::hash<std::string>()(request.body),
                      .async = submission.async,
                      .cancel = request.cancel};
  execution.rights = rights_of(execution.role);
  if (std::optional<Execution> earlier = begin(request, submission, execution)) return *earlier;

  session::Session session(services_, request.caller);
  const int seconds = session::number_parameter(request.caller, "STATEMENT_TIMEOUT_IN_SECONDS");
  std::atomic<bool> timed_out = false;
  Ending ending;
  try {
    const auto reply = [&] { request.reply_early(still_running(execution)); };
    std::optional<Alarm> impatience;
    std::optional<Alarm> deadline;
    if (submission.async) reply();
    if (!submission.async) impatience.emplace(kPatience, reply);
    if (seconds > 0)
      deadline.emplace(std::chrono::seconds(seconds), [&] { timed_out = request.cancel.request_stop(); });
    ending = run_script(session, submission, execution);
  } catch (const Error& error) {
    ending.error = flattened(error);
  } catch (const std::exception& error) {
    ending.error = Error(ErrorKind::Failed, error.what());
  }
  if (timed_out && ending.error) {
    ending.error = Error(ErrorKind::Limit, fmt::format("the statement was cancelled after its limit of {} s", seconds))
                       .code("000630");
  }
  if (submission.keep) submission.keep(session.caller());
  finish(execution, std::move(ending));
  return execution;
}

Ending Executions::run_script(session::Session& session, const Submission& submission, const Execution& parent) {
  const Source source("<statement>", submission.sql);
  const std::vector<sql::Parser> statements = sql::Parser::script(source);
  const bool is_counted = session.caller().parameters.contains("MULTI_STATEMENT_COUNT");
  const std::size_t wanted = is_counted ? session::number_parameter(session.caller(), "MULTI_STATEMENT_COUNT") : 1;
  if (statements.empty()) throw invalid("Empty SQL statement.").code("000900");
  if (wanted != 0 && statements.size() != wanted) {
    throw Error(ErrorKind::Limit, fmt::format("Actual statement count {} did not match the desired statement count {}.",
                                              statements.size(), wanted))
        .code("000008")
        .hint("set MULTI_STATEMENT_COUNT to the number of statements, or to 0 for any");
  }
  if (statements.size() == 1) return run_statement(session, statements[0], submission);
  if (!submission.bindings.empty()) throw unsupported("binding values in several statements");
  if (statements.size() > kMaxStatements) {
    throw Error(ErrorKind::Limit, fmt::format("a request may have {} statements", kMaxStatements));
  }

  ResultSet result = session::text_columns({"multiple statement execution"});
  result.rows = {{"Multiple statements executed successfully."}};
  Partitioner status(spool_, services_, session.caller(), protocol_, true);
  status.put(result);
  Ending ending{status.finish()};
  for (const sql::Parser& statement : statements) {
    Execution child{
        .handle = new_uuid(), .created = Timestamp::now(), .user = parent.user, .role = session.caller().role};
    child.rights = rights_of(child.role);
    try {
      finish(child, run_statement(session, statement, submission));
    } catch (const Error& error) {
      const std::string message = fmt::format("Statement {} failed, and those before it stand: {}",
                                              ending.children.size() + 1, flattened(error).message());
      ending.error = Error(ErrorKind::Failed, message).code(error.kind() == ErrorKind::Limit ? error.code() : "100132");
      break;
    }
    ending.children.push_back(child.handle);
  }
  return ending;
}

Ending Executions::run_statement(session::Session& session, const sql::Parser& statement,
                                 const Submission& submission) {
  const Bindings& bindings = submission.bindings;
  std::string clearance;
  Partitioner rows(spool_, services_, session.caller(), protocol_, submission.nullable);
  session::Outcome outcome = within(statement.source(), [&] {
    if (bindings.empty() && !submission.describe_only) return session.execute(statement, &rows, &clearance);
    std::optional<Bindings> typed;
    if (bindings.may_hide_moments(statement))
      typed = bindings.for_columns(statement, inserted_columns(services_, session.caller(), statement));
    const Source text("<statement>", (typed ? *typed : bindings).fill(statement, 0, submission.describe_only));
    if (!submission.describe_only && bindings.runs(statement) <= 1) {
      return session.execute(sql::Parser(text), &rows, &clearance);
    }
    session::Outcome whole = submission.describe_only
                                 ? describe(services_, session.caller(), text)
                                 : run_for_each_row(services_, session.caller(), statement, bindings);
    rows.put(whole.result);
    return whole;
  });
  const std::string verb = submission.describe_only || statement.at_query() ? "SELECT" : statement.peek().text;
  Ending ending{rows.finish()};
  ending.warnings = std::move(outcome.warnings);
  ending.verb = verb;
  ending.clearance = std::move(clearance);
  ending.changed_rows = changed_rows(outcome.result, verb);
  return ending;
}

void Executions::finish(Execution& execution, Ending ending) {
  execution.ending = std::make_shared<const Ending>(std::move(ending));
  execution.cancel = std::stop_source(std::nostopstate);
  const std::scoped_lock lock(mutex_);
  executions_[execution.handle] = execution;
  std::deque<std::string>& ended = ended_[execution.user];
  ended.push_back(execution.handle);
  while (ended.size() > kKeptOfUser ||
         executions_.at(ended.front()).created.micros + kKeptMicros < execution.created.micros) {
    const Execution old = executions_.extract(ended.front()).mapped();
    const auto request = requests_.find({old.user, old.request_id});
    if (request != requests_.end() && request->second == old.handle) requests_.erase(request);
    ended.pop_front();
  }
  finished_.notify_all();
}

Execution Executions::find(const Request& request, const std::string& handle, std::chrono::seconds patience) {
  Execution execution;
  std::unique_lock lock(mutex_);
  finished_.wait_for(lock, request.caller.cancelled, patience, [&] {
    const auto found = executions_.find(handle);
    if (found == executions_.end() || found->second.user != request.caller.credential.user) throw not_found(handle);
    execution = found->second;
    return execution.ending != nullptr;
  });
  lock.unlock();
  try {
    session::require_role(*services_.catalog.read().snapshot, request.caller, {{execution.role}});
  } catch (const Error&) {
    throw not_found(handle);
  }
  if (!execution.ending || !std::ranges::contains(kTellingVerbs, execution.ending->verb)) return execution;
  Caller as_then = request.caller;
  as_then.role = execution.role;
  if (Context context(services_, as_then, Context::Mode::Read); !still_cleared(context, execution.ending->clearance)) {
    throw not_found(handle).hint("what a policy or a view shows you has changed since; run the statement again");
  }
  const std::shared_ptr<const Rights> now = rights_of(execution.role);
  if (now == execution.rights) return execution;
  Rights lost;
  std::ranges::set_difference(*execution.rights, *now, std::back_inserter(lost));
  const auto lease = services_.catalog.read();
  if (std::ranges::any_of(lost, [&](const auto& right) { return lease.snapshot->find(right.first) != nullptr; })) {
    throw not_found(handle).hint("its role has lost a privilege since; run the statement again");
  }
  return execution;
}

std::shared_ptr<const Rights> Executions::rights_of(const std::string& role) {
  const auto lease = services_.catalog.read();
  const catalog::Snapshot& snapshot = *lease.snapshot;
  return rights_.get(snapshot.version(), role, [&] {
    Rights rights;
    if (const catalog::Object* found = snapshot.find(catalog::kAccount, catalog::Kind::Role, role)) {
      const catalog::Access access(snapshot, found->id);
      for (const auto& [id, object] : snapshot.objects()) {
        for (const std::string_view privilege : kReadingPrivileges) {
          if (!catalog::is_reviewed(object.kind) && access.has(object, privilege)) rights.emplace_back(id, privilege);
        }
      }
    }
    // Each kept result holds these, and most versions of the catalog leave them as they were.
    const std::scoped_lock lock(mutex_);
    std::erase_if(held_rights_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<const Rights> held = held_rights_[role].lock();
    if (!held || *held != rights) held_rights_[role] = held = std::make_shared<const Rights>(std::move(rights));
    return held;
  });
}

Execution Executions::find_request(const Request& request, const std::string& request_id) {
  std::unique_lock lock(mutex_);
  const auto found = requests_.find({request.caller.credential.user, request_id});
  if (found == requests_.end()) throw not_found(request_id);
  const std::string handle = found->second;
  lock.unlock();
  return find(request, handle);
}

std::string Executions::read(const Spool::Ticket& ticket) const {
  if (std::optional<std::string> text = spool_.get(ticket)) return std::move(*text);
  throw Error(ErrorKind::NotFound, "The result has expired.").code("000709").hint("run the statement again");
}

void set_parameters(Caller& caller, const Json& parameters) {
  if (!parameters.is_null() && !parameters.is_object()) throw invalid("`parameters` must be an object");
  for (const auto& [name, value] : parameters.items()) {
    if (!value.is_null())
      session::set_parameter(caller, upper(name), value.is_string() ? value.get<std::string>() : dump(value));
  }
}

Json sql_error(const Error& error) {
  struct Class {
    std::string_view code;  // for an error that has none of its own
    std::string_view state;
    std::string_view heading;
  };
  static const std::map<ErrorKind, Class> kClasses = {
      {ErrorKind::Invalid, {"001003", "42000", "SQL compilation error:\n"}},
      {ErrorKind::Unsupported, {"000002", "0A000", ""}},
      {ErrorKind::NotFound, {"002003", "02000", "SQL compilation error:\n"}},
      {ErrorKind::Denied, {"003001", "42501", "SQL access control error:\n"}},
      {ErrorKind::Limit, {"000002", "54000", ""}},
      {ErrorKind::Failed, {"100000", "22000", ""}},
  };
  static const std::map<std::string, Class> kCodes = {
      {"000008", {.state = "0A000"}},
      {"000604", {.state = "57014"}},
      {"000630", {.state = "57014"}},
      {"000709", {.state = "02000"}},
      {"002002", {.state = "42710", .heading = "SQL compilation error:\n"}},
      {"090105", {.state = "22000"}},
      {"090106", {.state = "22000"}},
      {"100037", {.state = "22018"}},
      {"100132", {.state = "P0000"}},
      {"390100", {.state = "08001"}},
      {"390111", {.state = "08001"}},
      {"390144", {.state = "08001"}},
      {"390505", {.state = "08001"}},
      {"394400", {.state = "08001"}},
  };
  const Class& usual = kClasses.at(error.kind());
  const Class& own = kCodes.contains(error.code()) ? kCodes.at(error.code()) : usual;
  const bool is_table = error.code() == "002003" && error.message().starts_with("Table ");
  return {{"code", error.code().empty() ? usual.code : error.code()},
          {"message", std::string(own.heading) + flattened(error).message()},
          {"sqlState", is_table ? "42S02" : own.state}};
}

std::string with_member(std::string object, std::string_view key, std::string_view value) {
  object.pop_back();
  object.append(",\"").append(key).append("\":").append(value).append("}");
  return object;
}

}  // namespace glossa::server
