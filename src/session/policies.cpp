// CREATE, ALTER, SHOW and DESCRIBE for policies, and POLICY_REFERENCES.

#include "session/policies.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "session/definitions.h"
#include "session/printing.h"
#include "session/protection.h"
#include "session/stored_functions.h"
#include "session/tables.h"
#include "sql/render.h"
#include "sql/routine.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

std::string policy_body(const Policy& policy) {
  Json parameters = Json::array();
  for (const Column& one : policy.parameters) {
    parameters.push_back({{"name", one.name}, {"type", sql::render(one.type, sql::Dialect::Snowflake)}});
  }
  return dump({{"parameters", parameters}, {"sql", policy.body}, {"exempt", policy.exempt}});
}

Type result_of(Kind kind, const Policy& policy) {
  return kind == Kind::MaskingPolicy ? policy.parameters.front().type : Type{Type::Kind::Boolean};
}

std::string kind_word(Kind kind) { return kind == Kind::MaskingPolicy ? "MASKING_POLICY" : "ROW_ACCESS_POLICY"; }

// Reads AS (parameters) RETURNS type.
Policy read_policy_signature(sql::Parser& parser, Kind kind) {
  Policy policy;
  parser.expect("AS");
  parser.expect("(");
  do {
    const Span place = parser.span();
    Column parameter{parser.identifier(), parser.type()};
    if (std::ranges::contains(policy.parameters, parameter.name, &Column::name)) {
      throw invalid(show_identifier(parameter.name) + " is named twice", place).hint("rename one");
    }
    if (policy.parameters.size() == kMaxParameters) {
      throw Error(ErrorKind::Limit, fmt::format("a policy has at most {} parameters", kMaxParameters)).at(place);
    }
    policy.parameters.push_back(std::move(parameter));
  } while (parser.accept(","));
  parser.expect(")");
  parser.expect("RETURNS");
  const Span place = parser.span();
  if (const Type wanted = result_of(kind, policy); !is_same_family(parser.type(), wanted)) {
    throw invalid(fmt::format("this {} must return {}", lower(info(kind).noun), wanted.show()), place)
        .hint(kind == Kind::MaskingPolicy ? "a mask has the type of the first parameter" : "write RETURNS BOOLEAN");
  }
  return policy;
}

// Two slips that would let every row through, or other rows on each reading.
void refuse_slips(sql::Parser body, std::size_t tokens, Kind kind, const Policy& policy) {
  for (bool qualified = false; tokens > 0; --tokens, qualified = body.next().text == ".") {
    if (body.peek().kind == sql::Token::Kind::String) continue;
    const std::string& word = body.peek().text;
    if (!qualified && std::ranges::contains(policy.parameters, word, &Column::name) && body.peek(1).text == "=" &&
        body.peek(2).text == word && body.peek(2).kind != sql::Token::Kind::String && body.peek(3).text != ".") {
      throw invalid(fmt::format("this compares the parameter {} with itself", show_identifier(word)), body.span())
          .hint("put its table's name before the column, or rename the parameter");
    }
    if (kind == Kind::RowAccessPolicy && (word == "RANDOM" || word == "UUID_STRING") && body.peek(1).text == "(") {
      throw unsupported(word + " in a row access policy", body.span()).hint("for a sample, test a HASH of the key");
    }
  }
}

// Reads `-> body`, and gives the check that it can be computed with its owner's rights.
auto read_policy_body(Context& context, sql::Parser& parser, Kind kind, Policy& policy) {
  parser.expect("->");
  const sql::Parser start = parser;
  const sql::ExprPtr body = parser.expression();
  policy.body = parser.text_since(start.position());
  refuse_slips(start, parser.position() - start.position(), kind, policy);
  return [&context, &policy, body, kind](catalog::Id owner, const Namespace& home) {
    Scope inside(context, owner, home);
    check_policy_body(inside, policy.parameters, body, result_of(kind, policy));
  };
}

ResultSet create_policy(Context& context, sql::Parser& parser, Creation creation) {
  const Kind kind = creation.kind;
  Policy policy = read_policy_signature(parser, kind);
  const auto check = read_policy_body(context, parser, kind, policy);
  Object content;
  while (!parser.at_end()) {
    if (kind == Kind::MaskingPolicy && parser.accept("EXEMPT_OTHER_POLICIES =")) {
      policy.exempt = parser.accept("TRUE");
      if (!policy.exempt) parser.expect("FALSE");
    } else if (!accept_comment(parser, content.comment)) {
      parser.expect_end();
    }
  }
  Placement placement(context, std::move(creation));
  if (placement.settled()) return placement.leave();
  if (const Object* old = placement.existing(); old != nullptr && !references_to(context.snapshot(), *old).empty()) {
    const Policy before = read_policy(*old);
    if (before.exempt != policy.exempt ||
        !std::ranges::equal(before.parameters, policy.parameters, {}, &Column::type, &Column::type)) {
      throw invalid(placement.name().show() + " is in use, so only its body and comment can change",
                    placement.name().span)
          .hint("create another policy, and put that in its place on each table and view");
    }
    placement.copy_grants();  // its tables are not without it for a moment
  }
  check(placement.owner(), placement.surroundings());
  content.body = policy_body(policy);
  placement.put(std::move(content));
  return placement.created();
}

ResultSet alter_policy(Kind kind, Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  const Object* found = find_owned(context, kind, parser.name(), optional);
  if (found == nullptr) {
    while (!parser.at_end()) parser.next();
    return status();
  }
  Object object = *found;
  if (parser.accept("RENAME TO")) {
    const Name name = parser.name();
    if (context.mode() == Context::Mode::Apply) {
      throw invalid("RENAME cannot be repeated, so it cannot be applied", name.span).hint("run it with glossa sql");
    }
    object.parent = context.find(Kind::Schema, Placement(context, {kind, name}).surroundings().name()).id;
    object.name = name.last();
  } else if (parser.accept("SET BODY")) {
    Policy policy = read_policy(object);
    read_policy_body(context, parser, kind, policy)(object.owner, namespace_of(context.snapshot(), object));
    object.body = policy_body(policy);
  } else if (parser.accept("UNSET COMMENT")) {
    object.comment.clear();
  } else if (!parser.accept("SET") || !accept_comment(parser, object.comment)) {
    throw parser.unexpected("RENAME TO, SET BODY, SET COMMENT or UNSET COMMENT");
  }
  context.edit().put(std::move(object));
  return status();
}

std::string show_signature(const Policy& policy) {
  std::vector<std::string> parameters;
  parameters.reserve(policy.parameters.size());
  for (const Column& one : policy.parameters) parameters.push_back(spell(one));
  return fmt::format("({})", fmt::join(parameters, ", "));
}

ResultSet describe_policy(Kind kind, Context& context, sql::Parser& parser) {
  const Object& object = find_policy(context, kind, parser.name());
  const Policy policy = read_policy(object);
  ResultSet result = text_columns({"name", "signature", "return_type", "body"});
  result.rows = {{object.name, show_signature(policy), result_of(kind, policy).show(), policy.body}};
  return result;
}

ResultSet show_policies(Kind kind, Context& context, sql::Parser& parser) {
  const catalog::Snapshot& snapshot = context.snapshot();
  Narrowing narrowing(parser);
  const Object* container = read_container(context, parser, kind);
  narrowing.read_rest(parser);
  std::vector<const Object*> policies = snapshot.all(kind);
  std::erase_if(policies, [&](const Object* policy) {
    return (container != nullptr && !lies_within(snapshot, *policy, *container)) || !narrowing.admits(policy->name) ||
           (!context.access().sees(*policy) && !applies_anywhere(context.access(), kind));
  });
  std::ranges::sort(policies, {}, [&](const Object* policy) { return snapshot.name_of(*policy).parts; });
  policies.resize(narrowing.shown(policies.size()));
  ResultSet result = describe_objects(
      context, policies,
      {"created_on", "name", "database_name", "schema_name", "kind", "owner", "comment", "owner_role_type", "options"});
  for (const auto [row, policy] : std::views::zip(result.rows, policies)) {
    row[4] = kind_word(kind);
    row.back() = std::string(read_policy(*policy).exempt ? R"({"EXEMPT_OTHER_POLICIES":"TRUE"})" : "");
  }
  return result;
}

std::string print_policy(const catalog::Snapshot& snapshot, const Object& object) {
  const Policy policy = read_policy(object);
  return fmt::format("{} AS {} RETURNS {} ->\n  {}{}{}", create_clause(snapshot, object), show_signature(policy),
                     sql::render(result_of(object.kind, policy), sql::Dialect::Snowflake), policy.body,
                     comment_clause(object), policy.exempt ? " EXEMPT_OTHER_POLICIES = TRUE" : "");
}

Row reference_row(const catalog::Snapshot& snapshot, const PolicyReference& reference) {
  const Object& relation = snapshot.at(reference.object->parent);
  Row row;
  row.append_range(snapshot.name_of(*reference.policy).parts);
  row.emplace_back(kind_word(reference.policy->kind));
  row.append_range(snapshot.name_of(relation).parts);
  row.emplace_back(std::string(info(relation.kind).keyword));
  row.push_back(reference.masks() ? Value(reference.columns.front()) : Value());
  const std::vector<std::string> arguments(reference.columns.begin() + (reference.masks() ? 1 : 0),
                                           reference.columns.end());
  row.push_back(text_or_null(arguments.empty() ? "" : dump(arguments)));
  row.append_range(Row{Value(), Value(), Value(), std::string("ACTIVE")});
  return row;
}

// Whichever of the two kinds has the name.
std::vector<const Object*> policies_named(const Context& context, const Name& name) {
  std::vector<const Object*> policies;
  for (const Kind kind : {Kind::RowAccessPolicy, Kind::MaskingPolicy}) {
    const Object* policy = lookup(context.snapshot(), kind, qualify(context.caller().current, kind, name));
    if (policy == nullptr || (!context.access().sees(*policy) && !applies_anywhere(context.access(), kind))) continue;
    policies.push_back(policy);
  }
  if (policies.empty()) {
    throw Error(ErrorKind::NotFound, fmt::format("Policy '{}' does not exist or not authorized.", name.show()))
        .code("002003");
  }
  return policies;
}

Name name_in_argument(const sql::Expr& argument) {
  const auto* text = std::get_if<std::string>(&argument.value);
  if (text == nullptr) throw invalid("this argument must be a name in single quotes", argument.span);
  return {sql::parse_name({"name", *text}).parts, argument.span};
}

ResultSet list_references(const Context& context, const std::vector<sql::ExprPtr>& arguments) {
  const catalog::Snapshot& snapshot = context.snapshot();
  const catalog::Access& access = context.access();
  const bool by_policy = arguments[0] != nullptr;
  if (by_policy == (arguments[1] != nullptr) || by_policy == (arguments[2] != nullptr)) {
    throw invalid("POLICY_REFERENCES takes POLICY_NAME, or else REF_ENTITY_NAME and REF_ENTITY_DOMAIN");
  }
  std::vector<PolicyReference> references;
  if (by_policy) {
    for (const Object* policy : policies_named(context, name_in_argument(*arguments[0]))) {
      references.append_range(references_to(snapshot, *policy));
    }
  } else {
    const std::string domain = upper(to_text(arguments[2]->value));
    if (domain != "TABLE" && domain != "VIEW") throw invalid("REF_ENTITY_DOMAIN is 'TABLE' or 'VIEW'");
    const Kind kind = domain == "VIEW" ? Kind::View : Kind::Table;
    references = references_on(snapshot, *find_protectable(context, kind, name_in_argument(*arguments[1]), false));
  }
  ResultSet result = text_columns({"POLICY_DB", "POLICY_SCHEMA", "POLICY_NAME", "POLICY_KIND", "REF_DATABASE_NAME",
                                   "REF_SCHEMA_NAME", "REF_ENTITY_NAME", "REF_ENTITY_DOMAIN", "REF_COLUMN_NAME",
                                   "REF_ARG_COLUMN_NAMES", "TAG_DATABASE", "TAG_SCHEMA", "TAG_NAME", "POLICY_STATUS"});
  for (const PolicyReference& reference : references) {
    if (!may_apply(access, *reference.policy, snapshot.at(reference.object->parent))) continue;
    result.rows.push_back(reference_row(snapshot, reference));
  }
  return result;
}

}  // namespace

Policy read_policy(const Object& policy) {
  const Json body = Json::parse(policy.body);
  Policy read{.body = body.at("sql"), .exempt = body.at("exempt")};
  for (const Json& parameter : body.at("parameters")) {
    const Source type("type", parameter.at("type"));
    read.parameters.push_back({parameter.at("name"), sql::Parser(type).type()});
  }
  return read;
}

bool applies_anywhere(const catalog::Access& access, Kind kind) {
  return access.has(access.snapshot().at(catalog::kAccount), fmt::format("APPLY {}", info(kind).keyword));
}

const Object& find_policy(const Context& context, Kind kind, const Name& name) {
  const Object* policy = lookup(context.snapshot(), kind, qualify(context.caller().current, kind, name));
  return policy != nullptr && applies_anywhere(context.access(), kind) ? *policy : context.find(kind, name);
}

std::string policy_definition(const Context& context, const Name& name) {
  std::vector<std::string> statements;
  for (const Object* policy : policies_named(context, name)) {
    statements.push_back(print_policy(context.snapshot(), *policy) + ";");
  }
  return fmt::to_string(fmt::join(statements, "\n"));
}

std::shared_ptr<const sql::Routine> policy_references_routine(Context& context, const Name& name) {
  const std::size_t parts = name.parts.size();
  if (parts < 2 || name.last() != "POLICY_REFERENCES" || name.parts[parts - 2] != "INFORMATION_SCHEMA") return nullptr;
  sql::Routine routine{.name = name.last(), .columns = {{"POLICY_NAME", {Type::Kind::Text}}}};
  for (const char* parameter : {"POLICY_NAME", "REF_ENTITY_NAME", "REF_ENTITY_DOMAIN"}) {
    routine.parameters.push_back({parameter, {Type::Kind::Text}, sql::literal({})});
  }
  routine.rows = [&context](const std::vector<sql::ExprPtr>& arguments) {
    return constant_rows(list_references(context, arguments));
  };
  return sql::share(std::move(routine));
}

void add_policies(Registry& registry) {
  using enum Statement::Effect;
  for (const Kind kind : {Kind::RowAccessPolicy, Kind::MaskingPolicy}) {
    const std::string keyword(info(kind).keyword);
    registry.creators[kind] = create_policy;
    registry.printers[kind] = print_policy;
    registry.statements.push_back({"ALTER " + keyword, Defines, std::bind_front(alter_policy, kind)});
    registry.statements.push_back({"SHOW " + plural_keyword(kind), Reads, std::bind_front(show_policies, kind)});
    registry.add_describe(keyword, std::bind_front(describe_policy, kind));
  }
  add_policy_references(registry);
}

}  // namespace glossa::session
