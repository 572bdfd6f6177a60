#include "monitor/sync.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/json.h"
#include "base/text.h"
#include "monitor/external_agent.h"
#include "monitor/statements.h"
#include "session/connections.h"
#include "session/remote.h"
#include "turns/retention.h"

namespace glossa::monitor {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;
using turns::Sync;

// Rows reach a log out of order, so each sync starts this much before the latest of the last.
constexpr std::int64_t kOverlapMicros = std::int64_t{30} * 60'000'000;
// Without updated_at, nothing tells that a long run has ended or that feedback has come.
constexpr std::int64_t kBlindOverlapMicros = std::int64_t{24} * 3'600'000'000;
constexpr std::int64_t kListedSyncs = 100;

// A turns/v1 query on its engine.
class TurnsQuery {
 public:
  TurnsQuery(Context& context, const catalog::Access& access, const Name& connection, std::string_view query)
      : engine_(session::open_engine(context.services(), access, connection)), settings_(context.limits()) {
    settings_.time_zone = "UTC";
    query = query.substr(0, query.find_last_not_of("; \t\r\n") + 1);
    select_ = fmt::format("SELECT * FROM (\n{}\n) turns_v1", query);
    columns_ = engine_->fetch(select_ + " LIMIT 0", settings_).columns;
    for (const Column& column : columns_) {
      const std::optional<std::size_t> place = turns::contract_column(column.name);
      if (place && std::ranges::contains(places_, place)) throw invalid("the query has two columns " + column.name);
      places_.push_back(place);
    }
  }

  QueryTest test() const {
    QueryTest found;
    for (std::size_t i = 0; i < turns::kContractColumns; ++i) {
      if (std::ranges::contains(places_, i)) continue;
      auto& list = i < turns::kRequiredColumns ? found.missing_required : found.omitted_optional;
      list.emplace_back(turns::contract_columns()[i].name);
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (!places_[i]) found.ignored.push_back(columns_[i].name);
    }
    return found;
  }

  // The rows from the bookmark on. Where the engine can sort them by time, the bookmark moves with every row.
  void read_into(turns::Intake& intake, const std::function<void()>& report) const {
    if (const auto missing = test().missing_required; !missing.empty()) {
      throw invalid("the query lacks the required columns " + enumerate(missing));
    }
    const Column* asked = column("asked_at");
    const Column* updated = column("updated_at");
    const bool sorts = asked->type.has_date() && (updated == nullptr || updated->type.has_date());
    std::string query = select_ + after({intake.bookmark().place});
    if (sorts) {
      const std::string name = quote_identifier(asked->name);
      query += " ORDER BY " +
               (updated == nullptr ? name : fmt::format("COALESCE({}, {})", quote_identifier(updated->name), name));
    }

    turns::RowReader reader;
    turns::Bookmark latest = intake.bookmark();
    const std::int64_t now = Timestamp::now().micros;  // a row dated in the future must not make later syncs blind
    const std::size_t id = column("turn_id") - columns_.data();
    engine_->stream(query, settings_, [&](const ResultSet& batch) {
      if (batch.columns.size() != places_.size()) throw invalid("the query's columns have changed; sync again");
      for (const Row& row : batch.rows) {
        turns::RowReader::Reading reading = reader.read(row, places_);
        if (reading) latest.place = std::max(latest.place, std::min(reading->updated.micros, now));
        intake.take(std::move(reading), [&] {
          const std::string name = is_null(row[id]) ? "" : printable(trim(to_text(row[id])).substr(0, 100));
          return name.empty() ? fmt::format("row {}", intake.rows_read() + 1) : "turn_id " + name;
        });
        if (sorts) intake.advance(latest);
      }
      report();
      return true;
    });
    intake.advance(latest);
  }

 private:
  const Column* column(std::string_view name) const {
    const auto found = std::ranges::find(places_, turns::contract_column(name));
    return found == places_.end() ? nullptr : &columns_[found - places_.begin()];
  }

  // A row without a time is read each time, so that it is reported.
  std::string after(Timestamp bookmark) const {
    if (bookmark == Timestamp()) return "";
    const Column* updated = column("updated_at");
    const Timestamp from{bookmark.micros - (updated != nullptr ? kOverlapMicros : kBlindOverlapMicros)};
    const auto is_recent = [&](const Column& time) {
      const std::string name = quote_identifier(time.name);
      // Texts may have any offset, so they are compared by their dates, with a day to spare.
      if (!time.type.has_date())
        return fmt::format("CAST({} AS VARCHAR) >= '{}'", name, Date{from.date().days - 1}.iso());
      return fmt::format("{} >= CAST('{} {}' AS TIMESTAMP)", name, from.date().iso(), from.iso().substr(11, 8));
    };
    const Column& asked = *column("asked_at");
    std::string condition = fmt::format(" WHERE {} IS NULL OR {}", quote_identifier(asked.name), is_recent(asked));
    if (updated != nullptr) condition += " OR " + is_recent(*updated);
    return condition;
  }

  std::shared_ptr<engines::Remote> engine_;
  engines::Settings settings_;
  std::string select_;
  Columns columns_;
  std::vector<std::optional<std::size_t>> places_;  // of each in the contract
};

TurnsQuery agents_query(Context& context, const Object& object) {
  const ExternalAgent agent = external_agent(context.snapshot(), object);
  return {context, catalog::Access(context.snapshot(), object.owner), {{agent.connection}}, agent.query};
}

// What tells this source from others: a bookmark is of no use once the query or the server is another.
std::string connected_source(const Context& context, const Object& object) {
  const ExternalAgent agent = external_agent(context.snapshot(), object);
  if (agent.connection.empty()) {
    throw invalid(fmt::format("external agent {} has no connection", show_identifier(object.name)))
        .hint("give it one with ALTER EXTERNAL AGENT, or sync it from a file");
  }
  return context.snapshot().find(catalog::kAccount, Kind::Connection, agent.connection)->body + agent.query;
}

void read_source_into(turns::Intake& intake, Context& context, const Object& agent, const SyncRequest& request) {
  const auto report = [&](std::optional<double> share) {
    if (context.caller().cancelled.stop_requested()) throw engines::cancellation();
    if (request.progress) request.progress(intake.rows_read(), share);
  };
  if (request.lines) return turns::take_lines(intake, *request.lines);
  if (!request.file.empty()) return turns::take_file(intake, request.file, report);
  agents_query(context, agent).read_into(intake, [&] { report(std::nullopt); });
}

Value remote_semantic_views(Context& context, const Name& connection) {
  std::vector<std::string> names;
  if (session::connection_type(context.find(Kind::Connection, connection, "USAGE")) == "SNOWFLAKE") {
    const ResultSet shown = session::open_engine(context.services(), context.access(), connection)
                                ->fetch("SHOW SEMANTIC VIEWS IN ACCOUNT", context.limits());
    for (const Row& row : shown.rows) {
      Name name;
      for (const char* part : {"database_name", "schema_name", "name"}) {
        name.parts.push_back(
            to_text(row.at(std::ranges::find(shown.columns, part, &Column::name) - shown.columns.begin())));
      }
      names.push_back(name.show());
    }
  }
  return dump(names);
}

}  // namespace

QueryTest test_query(Context& context, const Name& connection, const std::string& query) {
  // The query goes to the engine as it is, past the grants and policies of the databases on that connection.
  session::require(context.access(), context.snapshot().at(catalog::kAccount), "CREATE EXTERNAL AGENT");
  return TurnsQuery(context, context.access(), connection, query).test();
}

QueryTest test_agent(Context& context, const Name& agent) {
  const Object& object = context.find(Kind::ExternalAgent, agent, "OPERATE");
  connected_source(context, object);
  return agents_query(context, object).test();
}

Json to_json(const QueryTest& test) {
  return {{"ok", test.missing_required.empty()},
          {"missing_required", test.missing_required},
          {"omitted_optional", test.omitted_optional},
          {"ignored", test.ignored}};
}

Sync sync(Context& context, const turns::Log& log, const Coverage& coverage, const SyncRequest& request) {
  const Object& agent = context.find(Kind::ExternalAgent, request.agent, "OPERATE");
  const std::string source = request.lines ? ""
                             : !request.file.empty()
                                 ? std::filesystem::absolute(request.file).lexically_normal().string()
                                 : connected_source(context, agent);
  const Timestamp expiry = turns::expiry(context.account().turn_retention_days);
  turns::Intake intake(log, {.agent = agent.id,
                             .agent_name = show_identifier(agent.name),
                             .source = source,
                             .full = request.full,
                             .expiry = expiry});
  try {
    read_source_into(intake, context, agent, request);
    if (expiry != Timestamp()) turns::purge(log, expiry, [](catalog::Id) { return true; });
    std::vector<std::string> models = intake.drain();
    const std::vector<std::string> asked = coverage(context, agent);
    std::erase_if(models, [&](const std::string& model) {
      return std::ranges::any_of(asked, [&](const std::string& one) { return equals_ignoring_case(one, model); });
    });
    return intake.finish(std::move(models));
  } catch (const Error& error) {
    intake.finish({}, error.message());
    throw;
  }
}

std::vector<Sync> list_syncs(const Context& context, const turns::Log& log, const Name& agent) {
  const Object& object = context.find(Kind::ExternalAgent, agent);
  if (!context.access().has(object, "OPERATE")) session::require(context.access(), object, "MONITOR", agent.span);
  return turns::syncs_of(log, object.id, kListedSyncs);
}

ResultSet sync_rows(const std::vector<Sync>& syncs) {
  static constexpr std::array kStatuses = {"running", "finished", "failed", "interrupted"};
  using Of = Type::Kind;
  ResultSet result{{{"id", {Of::Integer}},
                    {"started_on", {Of::Timestamp}},
                    {"ended_on", {Of::Timestamp}},
                    {"status", {Of::Text}},
                    {"read", {Of::Integer}},
                    {"stored", {Of::Integer}},
                    {"updated", {Of::Integer}},
                    {"unchanged", {Of::Integer}},
                    {"skipped", {Of::Integer}},
                    {"reasons", {Of::Array}},
                    {"uncovered_models", {Of::Array}},
                    {"error", {Of::Text}}}};
  for (const Sync& one : syncs) {
    Json reasons = Json::array();
    for (const Sync::Skip& skip : one.skips) {
      reasons.push_back({{"reason", skip.reason}, {"rows", skip.rows}, {"example", skip.example}});
    }
    result.rows.push_back({one.id, one.started, one.ended != Timestamp() ? Value(one.ended) : Value(),
                           std::string(kStatuses.at(static_cast<std::size_t>(one.status))), one.read,
                           one.added + one.updated, one.updated, one.unchanged, one.skipped(), JsonText{dump(reasons)},
                           JsonText{dump(one.uncovered)}, session::text_or_null(one.error)});
  }
  return result;
}

void add_sync_statements(session::Registry& registry, const turns::Log& log, const Coverage& coverage) {
  using Arguments = const std::vector<Value>&;
  constexpr auto kReads = session::Statement::Effect::Reads;
  registry.statements.push_back(
      {"SYNC EXTERNAL AGENT", kReads, [&log, coverage](Context& context, sql::Parser& parser) {
         refuse_to_apply(context, "a sync");
         SyncRequest request{.agent = parser.name(), .full = parser.accept("FULL")};
         if (parser.accept("FROM")) request.lines = parser.string();
         parser.expect_end();
         return sync_rows({sync(context, log, coverage, request)});
       }});
  registry.statements.push_back({"SHOW SYNCS", kReads, [&log](Context& context, sql::Parser& parser) {
                                   parser.expect("OF EXTERNAL AGENT");
                                   return sync_rows(list_syncs(context, log, parser.name()));
                                 }});
  const auto connection = [](const Value& name) { return Name{{identifier_from_label(to_text(name))}}; };
  registry.functions["SYSTEM$TEST_TURNS_QUERY"] = {
      1, 2, false, [=](Context& context, Arguments arguments, const sql::Expr&) -> Value {
        const std::string query = arguments.size() > 1 ? to_text(arguments[1]) : std::string(kUsualTurnsQuery);
        return dump(to_json(test_query(context, connection(arguments[0]), query)));
      }};
  registry.functions["SYSTEM$REMOTE_SEMANTIC_VIEWS"] = {
      1, 1, false, [=](Context& context, Arguments arguments, const sql::Expr&) {
        return remote_semantic_views(context, connection(arguments[0]));
      }};
}

}  // namespace glossa::monitor
