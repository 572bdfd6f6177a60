// CREATE, DESCRIBE and SHOW for functions, and calls with JSON arguments.

#include "session/stored_functions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "session/clearance.h"
#include "session/definitions.h"
#include "session/functions.h"
#include "session/printing.h"
#include "session/scope.h"
#include "sql/functions.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

// What Snowflake takes between RETURNS and AS, and changes nothing here.
constexpr std::array kIdleOptions = {"NULL", "CALLED ON NULL INPUT", "VOLATILE", "IMMUTABLE", "MEMOIZABLE"};

template <class Item>
void require_distinct(const std::vector<Item>& items, Span place) {
  if (std::ranges::count(items, items.back().name, &Item::name) == 1) return;
  throw invalid(show_identifier(items.back().name) + " is named twice", place).hint("rename one");
}

// Reads `(parameters) RETURNS type`.
Signature read_signature(sql::Parser& parser) {
  Signature signature;
  std::vector<Signature::Parameter>& parameters = signature.parameters;
  parser.expect("(");
  while (!parser.accept(")")) {
    if (!parameters.empty()) parser.expect(",");
    const Span place = parser.span();
    if (parameters.size() == kMaxParameters) {
      throw Error(ErrorKind::Limit, fmt::format("a function has at most {} parameters", kMaxParameters)).at(place);
    }
    const bool after_default = !parameters.empty() && !parameters.back().otherwise.empty();
    parameters.push_back({parser.identifier(), parser.type()});
    require_distinct(parameters, place);
    if (parser.accept("DEFAULT")) {
      const std::size_t start = parser.position();
      parser.expression();
      parameters.back().otherwise = parser.text_since(start);
    } else if (after_default) {
      throw invalid("a required parameter cannot follow one with a default", place).hint("put it first");
    }
  }
  parser.accept("COPY GRANTS");
  parser.expect("RETURNS");
  if (!parser.accept("TABLE (")) {
    signature.result = parser.type();
    return signature;
  }
  do {
    const Span place = parser.span();
    signature.columns.push_back({parser.identifier(), parser.type()});
    require_distinct(signature.columns, place);
  } while (parser.accept(","));
  parser.expect(")");
  return signature;
}

// Reads up to and with AS.
void read_options(sql::Parser& parser, std::string& comment) {
  while (!parser.accept("AS")) {
    const Span place = parser.span();
    if (parser.accept("LANGUAGE")) {
      if (parser.accept("SQL")) continue;
      throw unsupported("LANGUAGE " + parser.peek().text, place.through(parser.span()))
          .hint(
              "write the function in SQL: it can query Neo4j with CYPHER and embed text with EMBED_TEXT. See "
              "docs/functions.md");
    }
    if (parser.at("STRICT") || parser.at("RETURNS NULL ON NULL INPUT")) {
      throw unsupported("STRICT, or RETURNS NULL ON NULL INPUT,", place).hint("test for NULL in the body, with IFF");
    }
    const auto accept = [&](const char* words) { return parser.accept(words); };
    if (!accept("NOT NULL") && !std::ranges::any_of(kIdleOptions, accept) && !accept_comment(parser, comment)) {
      throw parser.unexpected("AS", {"LANGUAGE", "COMMENT"});
    }
  }
}

sql::Routine routine_of(const std::string& name, const Signature& signature, const Source& body) {
  sql::Routine routine{.name = name, .result = signature.result, .columns = signature.columns};
  for (const Signature::Parameter& parameter : signature.parameters) {
    routine.parameters.push_back({parameter.name, parameter.type});
    if (parameter.otherwise.empty()) continue;
    routine.parameters.back().otherwise = sql::parse_expression({name, parameter.otherwise});
  }
  const sql::Parser parser(body);
  const bool is_query = !signature.columns.empty() || parser.at("SELECT") || parser.at("WITH");
  sql::Query query;
  if (!is_query) query.items.push_back({sql::parse_expression(body)});
  routine.body = is_query ? sql::parse_query(body) : sql::share(std::move(query));
  return routine;
}

// The result as one VARIANT: for each row of `from`, or of a table function.
sql::Query select_call(const Name& name, const Signature& signature, const std::vector<sql::SelectItem>& arguments) {
  if (!signature.columns.empty()) {
    const sql::TableRef rows{.kind = sql::TableRef::Kind::Function, .name = name, .arguments = arguments};
    return {.items = {{sql::call("OBJECT_CONSTRUCT_KEEP_NULL", {sql::star()}), "RESULT"}}, .from = sql::share(rows)};
  }
  sql::Expr call{.kind = sql::Expr::Kind::Call, .name = name, .function = name.show()};
  for (const sql::SelectItem& argument : arguments) {
    call.args.push_back(sql::call(std::string(sql::kNamedArgument), {sql::literal(argument.alias), argument.expr}));
  }
  return {.items = {{sql::cast(sql::share(std::move(call)), {Type::Kind::Variant}), "RESULT"}}};
}

// Binds a call of `routine`, with the rights of `owner` inside, so that errors point into the body as written.
void check_body(sql::Routine routine, const Signature& signature, Scope& owner) {
  routine.inside = [&](const auto& work) { work(owner); };
  std::vector<sql::SelectItem> arguments;
  for (const sql::Routine::Parameter& parameter : routine.parameters) {
    if (!parameter.otherwise) arguments.push_back({sql::literal({}), parameter.name});
  }
  bind_call(std::move(routine), select_call({{"NEW", "FUNCTION"}}, signature, arguments));
}

std::string type_name(Type type) {
  const std::string full = type.show();
  return full.substr(0, full.find('('));
}

template <class Parameter>
std::string type_list(const std::vector<Parameter>& parameters) {
  const auto names = parameters | std::views::transform([](const Parameter& one) { return type_name(one.type); });
  return fmt::format("({})", fmt::join(names, ", "));
}

ResultSet create_function(Context& context, sql::Parser& parser, Creation creation) {
  Object content;
  const std::size_t start = parser.position();
  const sql::Parser heading = parser;
  const Signature signature = read_signature(parser);
  for (std::size_t i = 0; i < parser.position() - start; ++i) {
    creation.copy_grants |= heading.peek(i).text == "COPY" && heading.peek(i + 1).text == "GRANTS";
  }
  const std::string written = parser.text_since(start);
  read_options(parser, content.comment);
  const Source body = parser.string_source();
  parser.expect_end();
  content.body = dump({{"signature", written}, {"sql", body.text()}});

  const std::string& name = creation.name.last();
  const Registry& registry = context.services().registry;
  if (!sql::find_function(name).empty() || registry.functions.contains(name) || registry.computed.contains(name)) {
    throw invalid(name + " is a built-in function", creation.name.span).hint("choose another name");
  }
  Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  const Object* old = placement.existing();
  if (old != nullptr && type_list(signature_of(*old).parameters) != type_list(signature.parameters)) {
    context.warn("function_replaced", fmt::format("{}{} is gone: a name has one function, whatever its parameters.",
                                                  name, type_list(signature_of(*old).parameters)));
  }
  Scope owner(context, placement.owner(), placement.surroundings());
  const sql::Routine routine = routine_of(placement.name().show(), signature, body);
  check_body(routine, signature, owner);
  placement.put(std::move(content));
  if (old != nullptr) check_body(routine, signature, owner);  // it may now call itself
  return placement.created();
}

std::string show_result(const Signature& signature) {
  std::vector<std::string> columns;
  columns.reserve(signature.columns.size());
  for (const Column& column : signature.columns)
    columns.push_back(show_identifier(column.name) + " " + column.type.show());
  return columns.empty() ? signature.result.show() : fmt::format("TABLE ({})", fmt::join(columns, ", "));
}

// The body may name what only its owner sees.
ResultSet describe_function(Context& context, sql::Parser& parser) {
  const Object& function = context.find(Kind::Function, read_object_name(context, parser, Kind::Function));
  const Signature signature = signature_of(function);
  std::vector<std::string> parameters;
  parameters.reserve(signature.parameters.size());
  for (const Signature::Parameter& parameter : signature.parameters) {
    parameters.push_back(fmt::format("{} {}{}{}", show_identifier(parameter.name), parameter.type.show(),
                                     parameter.otherwise.empty() ? "" : " DEFAULT ", parameter.otherwise));
  }
  ResultSet result = text_columns({"property", "value"});
  result.rows = {{"signature", fmt::format("({})", fmt::join(parameters, ", "))},
                 {"returns", show_result(signature)},
                 {"language", "SQL"}};
  if (context.access().owns(function))
    result.rows.push_back({"body", Json::parse(function.body).at("sql").get<std::string>()});
  return result;
}

ResultSet show_user_functions(Context& context, sql::Parser& parser) {
  const std::vector<const Object*> functions = read_listing(context, parser, Kind::Function);
  ResultSet result =
      describe_objects(context, functions, {"created_on", "name", "database_name", "schema_name", "owner", "comment"});
  result.columns.push_back({"arguments", {Type::Kind::Text}});
  for (const auto [row, function] : std::views::zip(result.rows, functions)) {
    const Signature signature = signature_of(*function);
    row.emplace_back(
        fmt::format("{}{} RETURN {}", function->name, type_list(signature.parameters), show_result(signature)));
  }
  return result;
}

std::vector<sql::SelectItem> arguments_of(const Signature& signature, const Json& call) {
  if (!call.is_object()) throw invalid("the arguments of a function must be a JSON object");
  std::vector<sql::SelectItem> arguments;
  for (const auto& [key, value] : call.items()) {
    const auto parameter = std::ranges::find_if(
        signature.parameters, [&](const Signature::Parameter& one) { return equals_ignoring_case(one.name, key); });
    arguments.push_back({sql::literal(value.is_null() ? Value() : JsonText{dump(value)}),
                         parameter != signature.parameters.end() ? parameter->name : key});
  }
  std::ranges::sort(arguments, {}, &sql::SelectItem::alias);
  return arguments;
}

// All the calls, over a table of their arguments.
sql::Query select_calls(const Name& name, const Signature& signature, const std::vector<Json>& calls) {
  sql::Query values{.kind = sql::Query::Kind::Values};
  std::vector<sql::SelectItem> arguments = arguments_of(signature, calls.front());
  for (const Json& call : calls) {
    const std::vector<sql::SelectItem> given = arguments_of(signature, call);
    if (!std::ranges::equal(given, arguments, {}, &sql::SelectItem::alias, &sql::SelectItem::alias)) {
      throw invalid("every call of " + name.show() + " must name the same arguments");
    }
    values.rows.push_back({sql::literal(static_cast<std::int64_t>(values.rows.size()))});
    for (const sql::SelectItem& argument : given) values.rows.back().push_back(argument.expr);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i].expr = sql::column(fmt::format("COLUMN{}", i + 2));
  sql::Query query = select_call(name, signature, arguments);
  query.from = sql::derived_table(sql::share(std::move(values)), "CALLS");
  query.order_by = {{sql::column("COLUMN1")}};
  return query;
}

std::string print_function(const catalog::Snapshot& snapshot, const Object& function) {
  const Json body = Json::parse(function.body);
  return fmt::format("{}{}{}\nAS {}", create_clause(snapshot, function), body.at("signature").get<std::string>(),
                     comment_clause(function), spell_document(body.at("sql").get<std::string>()));
}

}  // namespace

Signature signature_of(const Object& function) {
  const Source source(function.name, Json::parse(function.body).at("signature"));
  sql::Parser parser(source);
  return read_signature(parser);
}

sql::Routine stored_routine(const Object& function) {
  return routine_of(function.name, signature_of(function), {function.name, Json::parse(function.body).at("sql")});
}

void bind_call(sql::Routine routine, sql::Query call) {
  struct OneRoutine final : sql::Resolver {
    const sql::Circumstances& circumstances() const override { return none; }
    sql::Relation relation(const Name&) override { return {}; }
    sql::QueryPtr semantic_view(const sql::SemanticClause&) override { return nullptr; }
    std::optional<Value> session_function(const sql::Expr&) override { return std::nullopt; }
    std::shared_ptr<const sql::Routine> routine(const Name&) override { return only; }

    sql::Circumstances none;
    std::shared_ptr<const sql::Routine> only;
  } resolver;
  resolver.only = sql::share(std::move(routine));
  sql::bind(sql::share(std::move(call)), resolver);
}

Name read_object_name(const Context& context, sql::Parser& parser, Kind kind) {
  Name name = parser.name();
  if (kind != Kind::Function || !parser.accept("(")) return name;
  Columns types;
  while (!parser.accept(")")) {
    if (!types.empty()) parser.expect(",");
    types.push_back({"", parser.type()});
  }
  const Object* function = lookup(context.snapshot(), kind, qualify(context.caller().current, kind, name));
  const bool known = function != nullptr && (context.access().sees(*function) || context.access().manages_grants());
  if (!known || type_list(signature_of(*function).parameters) != type_list(types))
    name.parts.back() += type_list(types);
  return name;
}

std::vector<Json> call_function(Context& context, const Object& function, const std::vector<Json>& calls) {
  const Name name = context.snapshot().name_of(function);
  const Signature signature = signature_of(function);
  const auto run = [&](const Bound& bound) {
    warn_of_policies(context, bound);
    std::vector<Json> values;
    for (const Row& row : context.run(bound).rows)
      values.push_back(is_null(row[0]) ? Json() : parse_json(to_text(row[0])));
    for (Json& value : values) {
      if (value.is_discarded()) throw invalid(name.show() + " gave NaN or an infinite number, which JSON cannot hold");
    }
    return values;
  };
  std::vector<Json> results;
  for (const Json& call : calls) {
    const Bound bound = context.bind(sql::share(select_call(name, signature, arguments_of(signature, call))));
    if (!signature.columns.empty()) {
      results.emplace_back(run(bound));
    } else if (calls.size() > 1 && sql::calls_back(*bound.query)) {
      return run(context.bind(sql::share(select_calls(name, signature, calls))));
    } else {
      results.push_back(run(bound).at(0));
    }
  }
  return results;
}

void add_stored_functions(Registry& registry) {
  registry.creators[Kind::Function] = create_function;
  registry.printers[Kind::Function] = print_function;
  registry.add_describe("FUNCTION", describe_function);
  registry.statements.push_back({"SHOW USER FUNCTIONS", Statement::Effect::Reads, show_user_functions});
}

}  // namespace glossa::session
