#include "evals/suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "monitor/external_agent.h"
#include "semantic/verified.h"
#include "session/definitions.h"
#include "session/printing.h"
#include "session/scope.h"
#include "sql/render.h"

namespace glossa::evals {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;

constexpr std::array kTargetKinds = {Kind::Agent, Kind::ExternalAgent, Kind::SemanticView};

// The body of a suite's object.
class SuiteBody {
 public:
  SuiteBody() = default;
  explicit SuiteBody(const Object& object) {
    const Json body = Json::parse(object.body);
    target.kind = *std::ranges::find(kTargetKinds, body.at("kind").get<std::string_view>(),
                                     [](Kind kind) { return info(kind).keyword; });
    target.name.parts = body.at("target");
    for (const Json& one : body.at("cases")) put({one.at(0), one.at(1), one.at(2)});
  }

  struct Line {
    std::string id;
    std::string text;
    bool added = false;  // by ALTER, so no file that `apply` reads need have it
  };

  const std::vector<Line>& lines() const { return lines_; }
  bool has(const std::string& id) const { return positions_.contains(id); }

  void put(Line line) {
    const auto [known, is_new] = positions_.emplace(line.id, lines_.size());
    (is_new ? lines_.emplace_back() : lines_[known->second]) = std::move(line);
  }

  void put(const std::vector<Case>& cases, bool added) {
    std::set<std::string> ids;
    for (const Case& one : cases) {
      if (!one.named || ids.insert(one.id).second) continue;
      throw invalid(fmt::format("two cases have the id '{}'", printable(one.id))).hint("give each its own, or none");
    }
    for (std::size_t number = lines_.size(); const Case& one : cases) {
      std::string id = one.named ? one.id : std::to_string(++number);
      while (!one.named && (has(id) || ids.contains(id))) id = std::to_string(++number);
      Json line = {{"id", nullptr}};
      line.update(Json::parse(one.written));
      line["id"] = id;
      put({id, dump(line), added});
    }
  }

  std::string json_lines() const {
    std::string text;
    for (const Line& line : lines_) text += line.text + "\n";
    return text;
  }

  std::string write() const {
    if (json_lines().size() > kMaxSuiteBytes) {
      throw Error(ErrorKind::Limit, fmt::format("the suite is larger than {} MiB", kMaxSuiteBytes >> 20))
          .hint("split it, or give gold_sql in place of many rows");
    }
    Json body = {{"kind", info(target.kind).keyword}, {"target", target.name.parts}, {"cases", Json::array()}};
    for (const Line& line : lines_) body["cases"].push_back(Json::array({line.id, line.text, line.added}));
    return dump(body);
  }

  Target target;

 private:
  std::vector<Line> lines_;
  std::map<std::string, std::size_t> positions_;
};

// A name that gives no schema is beside the suite, unless only an external agent has it.
Target placed(const Context& context, const session::Namespace& home, Target target) {
  if (!target.named()) return target;
  const auto exists = [&](Kind kind) {
    const Object* found = session::lookup(context.snapshot(), kind, session::qualify(home, kind, target.name));
    return found != nullptr && context.access().sees(*found);
  };
  if (target.kind == Kind::Agent && target.name.parts.size() == 1 && !exists(Kind::Agent) &&
      exists(Kind::ExternalAgent)) {
    target.kind = Kind::ExternalAgent;
  }
  target.name = session::qualify(home, target.kind, target.name);
  return target;
}

void store_body(Context& context, Object suite, const SuiteBody& body) {
  suite.body = body.write();
  context.edit().put(std::move(suite));
}

ResultSet create_suite_statement(Context& context, sql::Parser& parser, const session::Creation& creation) {
  std::string comment;
  session::accept_comment(parser, comment);
  const Target target = parser.accept("FOR") ? read_target(parser) : Target{};
  session::accept_comment(parser, comment);
  const std::vector<Case> cases = parser.accept("AS") ? read_cases(parser.string_source()) : std::vector<Case>{};
  return create_suite(context, creation, target, cases, comment);
}

std::string print_suite(const catalog::Snapshot& snapshot, const Object& object) {
  const SuiteBody body(object);
  std::string text = session::create_clause(snapshot, object);
  const Target& target = body.target;
  if (target.named()) text += fmt::format(" FOR {} {}", info(target.kind).keyword, session::spell(target.name));
  text += session::comment_clause(object);
  if (body.lines().empty()) return text;
  text += " AS $$\n";
  // A dollar sign is only ever inside a JSON string, where it has another spelling.
  for (const char c : body.json_lines()) text += c == '$' && text.back() == '$' ? "\\u0024" : std::string(1, c);
  return text + "$$";
}

ResultSet show_suites(Context& context, sql::Parser& parser) {
  const std::vector<const Object*> suites = session::read_listing(context, parser, Kind::EvalSuite);
  ResultSet result = session::describe_objects(
      context, suites,
      {"created_on", "name", "database_name", "schema_name", "owner", "comment", "target_kind", "target", "cases"});
  result.columns.back().type = {Type::Kind::Integer};
  for (std::size_t i = 0; i < suites.size(); ++i) {
    const SuiteBody body(*suites[i]);
    Row& row = result.rows[i];
    row.back() = static_cast<std::int64_t>(body.lines().size());
    if (!body.target.named()) continue;
    row[6] = std::string(info(body.target.kind).keyword);
    row[7] = body.target.name.show();
  }
  return result;
}

ResultSet describe_suite(Context& context, sql::Parser& parser) {
  ResultSet result = session::text_columns({"id", "kind", "question", "expect", "view", "case"});
  result.columns.back().type = {Type::Kind::Variant};
  for (const Case& one : stored_suite(context, find_suite(context, parser.name(), "USAGE")).cases) {
    result.rows.push_back({one.id, session::text_or_null(one.kind), one.question, std::string(show(one.expected)),
                           session::text_or_null(one.view), JsonText{one.written}});
  }
  return result;
}

}  // namespace

Target read_target(sql::Parser& parser) {
  for (const Kind kind : kTargetKinds) {
    if (parser.accept(info(kind).keyword)) return {kind, parser.name()};
  }
  throw parser.unexpected("AGENT, EXTERNAL AGENT or SEMANTIC VIEW", {"AGENT", "EXTERNAL", "SEMANTIC"});
}

Suite file_suite(const std::string& path) {
  const Source source = read_source(path);
  std::error_code not_a_path;  // of a pipe
  const std::string canonical = std::filesystem::canonical(path, not_a_path);
  return {.name = not_a_path ? path : canonical, .cases = within(source, [&] { return read_cases(source); })};
}

Suite stored_suite(const Context& context, const Object& object) {
  const SuiteBody body(object);
  Suite suite{Suite::Origin::Stored, context.snapshot().name_of(object).show(), object.id, body.target};
  if (!body.lines().empty()) suite.cases = read_cases({suite.name, body.json_lines()});
  return suite;
}

Suite verified_suite(Context& context, const Object& view) {
  session::require(context.access(), view, "SELECT");
  const auto loaded = session::Scope(context).load(view);
  Suite suite{Suite::Origin::Verified, "verified queries", 0, {Kind::SemanticView, context.snapshot().name_of(view)}};
  for (const semantic::VerifiedQuery& verified : loaded->verified_queries) {
    std::string gold = verified.sql;
    try {
      gold = sql::render(*semantic::verified_sql(*loaded, verified), sql::Dialect::Snowflake);
    } catch (const Error& error) {
      // As it was written, it fails again in the run, which says why.
      if (error.kind() == ErrorKind::Failed) throw;
    }
    suite.cases.push_back({.id = verified.name, .question = verified.question, .gold_sql = {gold}});
  }
  return suite;
}

const Object& find_suite(const Context& context, const Name& name, std::string_view privilege) {
  std::vector<Name> fitting;
  for (const Object* suite : session::visible_in(context, nullptr, Kind::EvalSuite)) {
    const Name full = context.snapshot().name_of(*suite);
    if (names_model(name.show(), full.show())) fitting.push_back({full.parts, name.span});
  }
  if (fitting.empty() && context.caller().current.schema.empty()) {
    throw Error(ErrorKind::NotFound, fmt::format("Eval suite '{}' does not exist or not authorized.", name.show()))
        .at(name.span)
        .code("002003")
        .hint("SHOW EVAL SUITES lists those that this role sees; CREATE EVAL SUITE or glossa eval save makes one");
  }
  const bool by_ending = fitting.size() == 1 && context.caller().current.schema.empty();
  return context.find(Kind::EvalSuite, by_ending ? fitting.front() : name, privilege);
}

ResultSet create_suite(Context& context, const session::Creation& creation, Target target,
                       const std::vector<Case>& cases, const std::string& comment) {
  session::Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  const bool alters = creation.mode == session::Creation::Mode::Alter || context.mode() == Context::Mode::Apply;
  const SuiteBody before = alters && placement.existing() != nullptr ? SuiteBody(*placement.existing()) : SuiteBody();
  SuiteBody body;
  body.target = placed(context, placement.surroundings(), std::move(target));
  body.put(cases, false);
  for (const SuiteBody::Line& line : before.lines()) {
    if (line.added && !body.has(line.id)) body.put(line);
  }
  placement.put({.comment = comment, .body = body.write()});
  return placement.created();
}

ResultSet add_cases(Context& context, const Name& suite, const std::vector<Case>& cases) {
  const Object& object = find_suite(context, suite, "MODIFY");
  SuiteBody body(object);
  std::vector<Case> named = cases;
  // Apart from the line numbers that a file's cases get, so that applying a longer file replaces none of these.
  for (std::size_t number = 0; Case& one : named) {
    while (!one.named) {
      one.id = fmt::format("added-{}", ++number);
      one.named = !body.has(one.id);
    }
  }
  body.put(named, true);
  store_body(context, object, body);
  const std::string what = named.size() == 1 ? "Case " + named.front().id : fmt::format("{} cases", named.size());
  return session::status(fmt::format("{} added to {}.", what, object.name));
}

ResultSet drop_case(Context& context, const Name& suite, const std::string& id) {
  const Object& object = find_suite(context, suite, "MODIFY");
  const SuiteBody before(object);
  if (!before.has(id)) {
    throw Error(ErrorKind::NotFound, fmt::format("{} has no case '{}'", object.name, printable(id)))
        .hint("DESCRIBE EVAL SUITE lists the ids");
  }
  SuiteBody body;
  body.target = before.target;
  for (const SuiteBody::Line& line : before.lines()) {
    if (line.id != id) body.put(line);
  }
  store_body(context, object, body);
  return session::status(fmt::format("Case {} dropped from {}.", id, object.name));
}

std::vector<std::string> models_asked(const Context& context, const Object& agent) {
  const std::vector<std::string> views = monitor::external_agent(context.snapshot(), agent).semantic_views;
  std::set<std::string> wanted;
  for (const Object* object : session::visible_in(context, nullptr, Kind::EvalSuite)) {
    const Target target = SuiteBody(*object).target;
    if (target.kind != Kind::ExternalAgent || target.name.last() != agent.name) continue;
    for (const Case& one : stored_suite(context, *object).cases) wanted.insert(one.view);
  }
  std::vector<std::string> asked;
  std::ranges::copy_if(views, std::back_inserter(asked), [&](const std::string& view) {
    return std::ranges::any_of(wanted,
                               [&](const auto& one) { return one.empty() || names_model(one, model_name(view)); });
  });
  return asked;
}

void add_suite_statements(session::Registry& registry) {
  registry.creators[Kind::EvalSuite] = create_suite_statement;
  registry.printers[Kind::EvalSuite] = print_suite;
  registry.statements.push_back({"SHOW EVAL SUITES", session::Statement::Effect::Reads, show_suites});
  registry.add_describe("EVAL SUITE", describe_suite);
}

}  // namespace glossa::evals
