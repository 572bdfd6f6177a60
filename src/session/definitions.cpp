#include "session/definitions.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "session/grants.h"
#include "session/policies.h"
#include "session/remote_databases.h"
#include "session/stored_functions.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

Kind expect_kind(sql::Parser& parser, std::string_view verb) {
  const Span place = parser.span();
  const std::optional<Kind> kind = accept_kind(parser);
  if (kind == Kind::Domain) {
    throw unsupported(fmt::format("{} {}", verb, info(*kind).keyword), place)
        .hint("use the SYSTEM$..._ONTOLOGY_... functions, or apply an ontology file");
  }
  if (kind && kind != Kind::Account && !is_snowflake_role(*kind)) return *kind;
  const std::vector<std::string> known = {"DATABASE", "SCHEMA", "TABLE", "VIEW",
                                          "SEMANTIC", "AGENT",  "ROLE",  "WAREHOUSE"};
  if (parser.peek().kind == sql::Token::Kind::Word && !nearest(parser.peek().text, known)) {
    throw unsupported(fmt::format("{} {}", verb, kind ? info(*kind).keyword : parser.peek().text), place)
        .hint("docs/statements.md lists the statements");
  }
  throw parser.unexpected("a kind of object", known);
}

ResultSet create(Context& context, sql::Parser& parser) {
  Creation creation = read_creation(parser);
  return context.services().registry.creators.at(creation.kind)(context, parser, creation);
}

ResultSet drop_statement(Context& context, sql::Parser& parser) {
  const Kind kind = expect_kind(parser, "DROP");
  const bool optional = parser.accept("IF EXISTS");
  const Name name = read_object_name(context, parser, kind);
  const Object* object = find_owned(context, kind, name, optional);
  const bool only_if_empty = !parser.accept("CASCADE") && parser.accept("RESTRICT");
  if (object == nullptr) {
    return status(fmt::format("Drop statement executed successfully ({} already dropped).", name.last()));
  }
  if (only_if_empty && !context.snapshot().children(object->id).empty()) {
    throw invalid(name.show() + " is not empty", name.span).hint("leave out RESTRICT to drop what it holds too");
  }
  if (is_remote(*object) && !is_gone(*object)) require_embedded(context.snapshot(), *object, name.span);
  drop(context, *object, name.span);
  return status(name.last() + " successfully dropped.");
}

ResultSet comment_on(Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  parser.expect("ON");
  const Kind kind = expect_kind(parser, "COMMENT ON");
  const Object* object = find_owned(context, kind, read_object_name(context, parser, kind), optional);
  parser.expect("IS");
  const std::string comment = parser.string();
  if (object != nullptr) {
    Object changed = *object;
    changed.comment = comment;
    context.edit().put(std::move(changed));
  }
  return status();
}

}  // namespace

std::string plural_keyword(Kind kind) {
  const std::string keyword(info(kind).keyword);
  return keyword.ends_with('Y') ? keyword.substr(0, keyword.size() - 1) + "IES" : keyword + "S";
}

std::optional<Kind> accept_kind(sql::Parser& parser, bool plural) {
  const catalog::KindInfo* longest = nullptr;
  const auto spelling = [&](const catalog::KindInfo& kind) {
    return plural ? plural_keyword(kind.kind) : std::string(kind.keyword);
  };
  for (const catalog::KindInfo& kind : catalog::kinds()) {
    if (catalog::is_reviewed(kind.kind) || kind.kind == Kind::PolicyReference) continue;
    if (parser.at(spelling(kind)) && (longest == nullptr || kind.keyword.size() > longest->keyword.size())) {
      longest = &kind;
    }
  }
  if (longest == nullptr) return std::nullopt;
  parser.expect(spelling(*longest));
  return longest->kind;
}

Creation read_creation(sql::Parser& parser) {
  Creation creation;
  if (parser.accept("OR REPLACE")) creation.mode = Creation::Mode::Replace;
  if (parser.accept("OR ALTER")) creation.mode = Creation::Mode::Alter;
  parser.accept("TRANSIENT");
  creation.kind = expect_kind(parser, "CREATE");
  if (const Span place = parser.span(); parser.accept("IF NOT EXISTS")) {
    if (creation.mode != Creation::Mode::New) {
      throw invalid("IF NOT EXISTS cannot go with OR REPLACE or OR ALTER", place).hint("remove one of them");
    }
    creation.mode = Creation::Mode::IfNotExists;
  }
  creation.name = parser.name();
  return creation;
}

bool accept_comment(sql::Parser& parser, std::string& comment) {
  if (!parser.accept("COMMENT")) return false;
  parser.accept("=");
  comment = parser.string();
  return true;
}

Placement::Placement(Context& context, Creation creation)
    : context_(context),
      creation_(std::move(creation)),
      name_(qualify(context.caller().current, creation_.kind, creation_.name)) {
  const catalog::KindInfo& kind = info(creation_.kind);
  const catalog::Access& access = context.access();
  if (context.mode() == Context::Mode::Apply && creation_.mode != Creation::Mode::IfNotExists) {
    creation_.mode = Creation::Mode::Alter;
  }
  if (kind.parent != Kind::Account) {
    parent_ = context.find(kind.parent, {{name_.parts.begin(), name_.parts.end() - 1}, name_.span}, "USAGE").id;
  }
  existing_ = context.snapshot().find(parent_, kind.kind, name_.last());
  if (existing_ == nullptr || !access.sees(*existing_) || creation_.mode == Creation::Mode::Replace) {
    require(access, context.snapshot().at(parent_), fmt::format("CREATE {}", kind.keyword), name_.span);
  }
  if (existing_ == nullptr) return;
  if (creation_.mode == Creation::Mode::New || existing_->kind != kind.kind ||
      (!settled() && !access.sees(*existing_))) {
    throw invalid(fmt::format("Object '{}' already exists.", name_.show()), name_.span)
        .code("002002")
        .hint(creation_.mode == Creation::Mode::New ? "use CREATE OR REPLACE, IF NOT EXISTS or another name"
                                                    : "choose another name");
  }
  if (!settled()) require(access, *existing_, "OWNERSHIP", name_.span);
}

bool Placement::in_place() const {
  return existing_ != nullptr && (creation_.mode == Creation::Mode::Alter || creation_.copy_grants);
}

catalog::Id Placement::owner() const { return in_place() ? existing_->owner : context_.access().role(); }

ResultSet Placement::leave() {
  context_.edit().keep(existing_->id);
  return status(name_.last() + " already exists, statement succeeded.");
}

const Object& Placement::put(Object content) {
  content.kind = creation_.kind;
  content.parent = parent_;
  content.name = name_.last();
  content.owner = owner();
  if (in_place()) {
    content.id = existing_->id;
    content.created = existing_->created;
    content.origin = existing_->origin;
    return context_.edit().put(std::move(content));
  }
  // Replacing a table or view must not bare its data.
  const auto references =
      existing_ != nullptr ? reference_objects(context_.snapshot(), *existing_) : std::vector<Object>();
  if (existing_ != nullptr) drop(context_, *std::exchange(existing_, nullptr), name_.span);
  const Object& object = context_.edit().put(std::move(content));
  apply_future_grants(context_.edit(), object);
  copy_references(context_, references, object);
  if (object.kind == Kind::Database) {
    context_.edit().put(Object{.kind = Kind::Schema, .parent = object.id, .name = "PUBLIC", .owner = object.owner});
  }
  return object;
}

ResultSet Placement::created() const {
  return status(fmt::format("{} {} successfully created.", info(creation_.kind).noun, name_.last()));
}

const Object* find_owned(const Context& context, Kind kind, const Name& name, bool optional) {
  const Object* found = lookup(context.snapshot(), kind, qualify(context.caller().current, kind, name));
  if (optional && (found == nullptr || !context.access().sees(*found))) return nullptr;
  return &context.find(kind, name, "OWNERSHIP");
}

bool lies_within(const catalog::Snapshot& snapshot, const Object& object, const Object& container) {
  return object.id == container.id ||
         (object.parent != 0 && lies_within(snapshot, snapshot.at(object.parent), container));
}

void drop(Context& context, const Object& object, Span place) {
  require(context.access(), object, "OWNERSHIP", place);
  require_no_policy_lost(context, object, place);
  if (object.kind == Kind::Role) {
    if (object.id == context.access().role()) {
      throw invalid("the current role cannot be dropped", place).hint("switch to another with USE ROLE");
    }
    for (const auto& [id, owned] : context.snapshot().objects()) {
      if (owned.owner != object.id) continue;
      Object inherited = owned;
      inherited.owner = context.access().role();
      context.edit().put(std::move(inherited));
    }
  }
  context.edit().remove(object.id);
}

void add_definitions(Registry& registry) {
  using enum Statement::Effect;
  registry.statements.push_back({"CREATE", Defines, create});
  registry.statements.push_back({"DROP", Changes, drop_statement});
  registry.statements.push_back({"COMMENT", Defines, comment_on});
}

}  // namespace glossa::session
