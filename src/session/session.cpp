#include "session/session.h"

#include <algorithm>

#include "session/clearance.h"
#include "sql/functions.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

const Statement* recognise(const Registry& registry, const sql::Parser& parser) {
  const Statement* longest = nullptr;
  for (const Statement& statement : registry.statements) {
    if (parser.at(statement.words) && (longest == nullptr || statement.words.size() > longest->words.size())) {
      longest = &statement;
    }
  }
  return longest;
}

bool writes(const Registry& registry, const sql::Parser& parser) {
  const Statement* statement = recognise(registry, parser);
  if (statement != nullptr && statement->effect != Statement::Effect::Reads) return true;
  for (std::size_t i = 0; parser.peek(i).kind != sql::Token::Kind::End; ++i) {
    const auto function = registry.functions.find(parser.peek(i).text);
    if (function != registry.functions.end() && function->second.writes) return true;
  }
  return false;
}

// The calls of functions that change something, among those that the query is sure to evaluate once.
std::ptrdiff_t sure_changes(const Registry& registry, const sql::Expr& expr) {
  const auto forms = sql::find_function(expr.function);
  const bool chooses = expr.kind == sql::Expr::Kind::Case || expr.function == "DECODE" ||
                       (!forms.empty() && forms[0]->parameters.contains('s')) ||
                       (expr.kind == sql::Expr::Kind::Operator && expr.op <= sql::Op::And);
  const auto function = registry.functions.find(expr.function);
  std::ptrdiff_t count = function != registry.functions.end() && function->second.writes ? 1 : 0;
  if (!chooses) sql::for_each_child(expr, [&](const sql::ExprPtr& child) { count += sure_changes(registry, *child); });
  return count;
}

// Such a function runs before the query around it, so it must not stand where the query might skip or repeat it.
void require_sure_changes(const Registry& registry, sql::Parser statement, const sql::Query* query) {
  std::ptrdiff_t sure = 0;
  if (query != nullptr && !query->from && !query->where && !query->having && !query->limit) {
    for (const sql::SelectItem& item : query->items) sure += sure_changes(registry, *item.expr);
  }
  for (; !statement.at_end(); statement.next()) {
    const auto function = registry.functions.find(statement.peek().text);
    if (function == registry.functions.end() || !function->second.writes || statement.peek(1).text != "(") continue;
    if (--sure >= 0) continue;
    throw invalid(function->first + " changes things, so it cannot depend on a condition or on rows", statement.span())
        .hint("call it by itself: SELECT " + function->first + "(...)");
  }
}

// Points at the first word that no known statement has in that place.
Error unknown_statement(const Registry& registry, sql::Parser parser) {
  std::vector<std::string> verbs = {"SELECT", "WITH", "CALL"};
  std::vector<std::string> subjects;
  for (const Statement& statement : registry.statements) {
    const std::size_t space = statement.words.find(' ');
    verbs.push_back(statement.words.substr(0, space));
    if (parser.at(verbs.back()) && space != std::string::npos) subjects.push_back(statement.words.substr(space + 1));
  }
  for (const char* refused :
       {"BEGIN", "MERGE", "COPY", "PUT", "GET", "UNDROP", "EXPLAIN", "EXECUTE IMMEDIATE", "DECLARE"}) {
    if (parser.at(refused)) return unsupported(refused, parser.span()).hint("docs/statements.md lists the statements");
  }
  if (subjects.empty()) return parser.unexpected("a statement", verbs);
  const std::string verb = parser.next().text;
  return parser.unexpected("something that " + verb + " supports", subjects);
}

sql::QueryPtr read_call(sql::Parser& parser) {
  const sql::ExprPtr call = parser.expression();
  if (call->kind != sql::Expr::Kind::Call) {
    throw invalid("CALL takes one function call", call->span).hint("write CALL name(arguments)");
  }
  return sql::share(sql::Query{.items = {{call, call->function}}});
}

ResultSet run(Context& context, sql::Parser statement, engines::RowSink* sink) {
  const Registry& registry = context.services().registry;
  const sql::Parser whole = statement;
  const bool may_write = context.mode() != Context::Mode::Read;
  const Statement* known = recognise(registry, statement);
  if (statement.at_query() || (statement.at("CALL") && known == nullptr)) {
    const sql::QueryPtr query = statement.accept("CALL") ? read_call(statement) : statement.query();
    statement.expect_end();
    if (may_write) require_sure_changes(registry, whole, query.get());
    const Bound bound = context.bind(query);
    warn_of_policies(context, bound);
    return context.run(bound, sink);
  }
  if (known == nullptr) throw unknown_statement(registry, statement);
  if (context.mode() == Context::Mode::Apply && known->effect == Statement::Effect::Changes) {
    throw invalid(known->words + " is not a definition or a grant, so it cannot be applied", statement.span())
        .hint("run it with glossa sql");
  }
  if (may_write) require_sure_changes(registry, whole, nullptr);
  statement.expect(known->words);
  ResultSet result = known->run(context, statement);
  statement.expect_end();
  context.become(context.caller());
  if (sink != nullptr) sink->put(result);
  return result;
}

}  // namespace

ResultSet execute(Context& context, sql::Parser statement, engines::RowSink* sink) {
  return within(statement.source(), [&] {
    try {
      return run(context, statement, sink);
    } catch (Error& error) {
      // The engine knows no places, so its errors point at the statement.
      if (error.kind() != ErrorKind::Failed) throw;
      throw std::move(error).at(statement.span());
    }
  });
}

Outcome Session::execute(const sql::Parser& statement) { return execute(statement, nullptr); }

Outcome Session::execute(const sql::Parser& statement, engines::RowSink* sink, std::string* clearance) {
  const bool changes = within(statement.source(), [&] { return writes(services_.registry, statement); });
  Context context(services_, caller_, changes ? Context::Mode::Write : Context::Mode::Read);
  ResultSet result = session::execute(context, statement, sink);
  if (clearance != nullptr) *clearance = clearance_of(context);
  context.commit();
  caller_ = context.caller();
  return {std::move(result), std::move(context.warnings())};
}

}  // namespace glossa::session
