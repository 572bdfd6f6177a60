// Putting policies on tables and views, and taking them off.

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "session/definitions.h"
#include "session/policies.h"
#include "session/printing.h"
#include "session/scope.h"
#include "session/tables.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

// A table has one reference of each name.
std::string reference_name(Kind kind, const std::string& column) {
  return kind == Kind::MaskingPolicy ? "COLUMN " + column : "ROWS";
}

std::optional<PolicyReference> reference_at(const Context& context, const Object& relation, Kind kind,
                                            const std::string& column) {
  const Object* found = context.snapshot().find(relation.id, Kind::PolicyReference, reference_name(kind, column));
  return found != nullptr ? std::optional(read_reference(context.snapshot(), *found)) : std::nullopt;
}

void require_may_apply(const Context& context, const Object& relation, const Object& policy, Span place) {
  if (may_apply(context.access(), policy, relation)) return;
  const std::string_view keyword = info(policy.kind).keyword;
  throw Error(ErrorKind::Denied, fmt::format("Insufficient privileges to change the {} of '{}'.", lower(keyword),
                                             context.snapshot().name_of(relation).show()))
      .at(place)
      .code("003001")
      .hint(fmt::format("role {} needs APPLY {} on the account, or else to own the {} and have APPLY on the policy",
                        show_identifier(context.caller().role), keyword, lower(info(relation.kind).noun)));
}

// Only a role that may see a policy learns its name.
std::string mention(const Context& context, const Object& policy) {
  const bool known = context.access().sees(policy) || applies_anywhere(context.access(), policy.kind);
  const std::string noun = lower(info(policy.kind).noun);
  return known ? fmt::format("the {} {}", noun, context.snapshot().name_of(policy).show()) : "a " + noun;
}

void require_columns(const Context& context, const Object& relation, const PolicyReference& reference,
                     const Columns& columns) {
  const Policy policy = read_policy(*reference.policy);
  for (const auto [name, parameter] : std::views::zip(reference.columns, policy.parameters)) {
    const auto column = std::ranges::find(columns, name, &Column::name);
    if (column != columns.end() && is_same_family(column->type, parameter.type)) continue;
    std::vector<std::string> names;
    for (const Column& other : columns) names.push_back(show_identifier(other.name));
    throw invalid(fmt::format("{} needs a column {} of type {} in {}, {}", mention(context, *reference.policy),
                              show_identifier(name), parameter.type.show(), context.snapshot().name_of(relation).show(),
                              column == columns.end() ? "and there is none" : "not " + column->type.show()))
        .hint("a policy stays when its table or view is replaced: take it off with ALTER first")
        .hint(column == columns.end() ? did_you_mean(name, names) : "");
  }
}

// A policy gets its arguments unmasked, and so could show them.
void require_no_masked_argument(const Context& context, const PolicyReference& reader, const PolicyReference& mask) {
  if (reader.object == mask.object || !std::ranges::contains(reader.columns, mask.columns.front())) return;
  const bool exempt = read_policy(*mask.policy).exempt;
  if (exempt && catalog::Access(context.snapshot(), reader.policy->owner).inherits(mask.policy->owner)) return;
  throw invalid(fmt::format("the column {} is masked, so {} cannot read it", show_identifier(mask.columns.front()),
                            mention(context, *reader.policy)))
      .hint(exempt ? "that policy's owner must inherit the role that owns the masking policy"
                   : "create the masking policy with EXEMPT_OTHER_POLICIES = TRUE");
}

Attachment read_masking_policy(sql::Parser& parser, const std::string& column) {
  Attachment attachment{Kind::MaskingPolicy, parser.name(), {column}};
  const Span place = parser.span();
  if (parser.accept("USING")) attachment.columns = parser.identifier_list();
  if (attachment.columns.front() == column) return attachment;
  throw invalid("USING must start with the masked column, " + show_identifier(column), place);
}

Attachment read_row_policy(sql::Parser& parser) {
  Attachment attachment{Kind::RowAccessPolicy, parser.name()};
  parser.expect("ON");
  attachment.columns = parser.identifier_list();
  return attachment;
}

// The actions of one ALTER TABLE or ALTER VIEW. In an apply, each states what is to hold, so it can be repeated.
class PolicyActions {
 public:
  PolicyActions(Context& context, sql::Parser& parser, const Object& relation)
      : context_(context), parser_(parser), relation_(relation) {}

  void run() {
    bool on_columns = false;
    do {
      on_columns = parser_.accept("ALTER") || parser_.accept("MODIFY") || on_columns;
      on_columns ? change_mask() : change_row_policy();
    } while (parser_.accept(","));
    if (!added_) return;
    require_fit(context_, relation_, unprotected_columns());
  }

 private:
  bool applying() const { return context_.mode() == Context::Mode::Apply; }

  Columns unprotected_columns() const {
    if (relation_.kind == Kind::Table) return table_file(relation_).columns;
    Scope owner(context_, relation_.owner, namespace_of(context_.snapshot(), relation_));
    try {
      return *owner.bind(view_query(relation_)).query->bound_columns;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Limit) throw;
      throw invalid("the view cannot be used, so its columns are unknown").hint("its owner is told why, on reading it");
    }
  }

  void change_row_policy() {
    const Span place = parser_.span();
    const auto present = reference_at(context_, relation_, Kind::RowAccessPolicy, "");
    if (parser_.accept("ADD ROW ACCESS POLICY")) {
      add(read_row_policy(parser_), present, false, "DROP it in the same statement: DROP ROW ACCESS POLICY p, ADD ...");
    } else if (parser_.accept("DROP ALL ROW ACCESS POLICIES")) {
      remove(present);
    } else if (parser_.accept("DROP ROW ACCESS POLICY")) {
      const Object& policy = find_policy(context_, Kind::RowAccessPolicy, parser_.name());
      require_may_apply(context_, relation_, policy, place);
      if (present && present->policy == &policy) return detach(context_, *present);
      if (!applying()) throw invalid(fmt::format("{} is not on {}", mention(context_, policy), relation_.name), place);
    } else {
      throw other_action();
    }
  }

  void change_mask() {
    parser_.accept("COLUMN");
    const Span place = parser_.span();
    const std::string column = parser_.identifier();
    const auto present = reference_at(context_, relation_, Kind::MaskingPolicy, column);
    if (parser_.accept("UNSET MASKING POLICY")) {
      remove(present);
      if (present || std::ranges::contains(unprotected_columns(), column, &Column::name)) return;
      throw invalid(fmt::format("invalid identifier '{}'", column), place).code("000904");
    }
    if (!parser_.accept("SET MASKING POLICY")) throw other_action();
    const Attachment attachment = read_masking_policy(parser_, column);
    add(attachment, present, parser_.accept("FORCE"), "add FORCE to replace it");
  }

  void add(const Attachment& attachment, const std::optional<PolicyReference>& present, bool force, const char* way) {
    const Object& policy = find_policy(context_, attachment.kind, attachment.policy);
    require_may_apply(context_, relation_, policy, attachment.policy.span);
    if (present && !force && !applying() && (present->policy != &policy || present->columns != attachment.columns)) {
      throw invalid(fmt::format("{} is there already", mention(context_, *present->policy)), attachment.policy.span)
          .hint(way);
    }
    attach(context_, relation_, {attachment});
    added_ = true;
  }

  void remove(const std::optional<PolicyReference>& present) {
    if (present) return detach(context_, *present);
    if (!applies_any_policy(context_.access())) require(context_.access(), relation_, "OWNERSHIP");
  }

  Error other_action() const {
    return unsupported(fmt::format("this form of ALTER {}", info(relation_.kind).keyword), parser_.span())
        .hint("it sets and removes policies (docs/policies.md); for other changes use CREATE OR REPLACE");
  }

  Context& context_;
  sql::Parser& parser_;
  const Object& relation_;
  bool added_ = false;
};

ResultSet alter_relation(Kind kind, Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  if (const Object* relation = find_protectable(context, kind, parser.name(), optional)) {
    PolicyActions(context, parser, *relation).run();
  } else {
    while (!parser.at_end()) parser.next();
  }
  return status();
}

std::string print_reference(const catalog::Snapshot& snapshot, const Object& object) {
  const PolicyReference reference = read_reference(snapshot, object);
  const Object& relation = snapshot.at(object.parent);
  const std::string head = fmt::format("ALTER {} {}", info(relation.kind).keyword, spell(snapshot.name_of(relation)));
  const std::string policy = spell(snapshot.name_of(*reference.policy));
  const std::string columns = spell_list(reference.columns);
  if (!reference.masks()) return fmt::format("{} ADD ROW ACCESS POLICY {} ON {}", head, policy, columns);
  return fmt::format("{} MODIFY COLUMN {} SET MASKING POLICY {}{}", head, spell(Name{{reference.columns.front()}}),
                     policy, reference.columns.size() > 1 ? " USING " + columns : "");
}

}  // namespace

bool is_same_family(Type column, Type parameter) {
  return column.kind == parameter.kind || (column.is_number() && parameter.is_number()) ||
         (column.is_json() && parameter.kind == Type::Kind::Variant);
}

bool applies_any_policy(const catalog::Access& access) {
  return applies_anywhere(access, Kind::RowAccessPolicy) || applies_anywhere(access, Kind::MaskingPolicy);
}

bool may_apply(const catalog::Access& access, const Object& policy, const Object& relation) {
  return applies_anywhere(access, policy.kind) || (access.owns(relation) && access.has(policy, "APPLY"));
}

const Object* find_protectable(const Context& context, Kind kind, const Name& name, bool optional) {
  const Object* found = lookup(context.snapshot(), kind, qualify(context.caller().current, kind, name));
  const bool known = found != nullptr && (context.access().sees(*found) || applies_any_policy(context.access()));
  // Snowflake's ALTER TABLE takes a view too.
  if (known && (found->kind == kind || found->kind == Kind::View)) return found;
  return optional && !known ? nullptr : &context.find(kind, name);
}

PolicyReference read_reference(const catalog::Snapshot& snapshot, const Object& reference) {
  const Json body = Json::parse(reference.body);
  return {&reference, &snapshot.at(body.at("policy").get<catalog::Id>()), body.at("columns")};
}

std::vector<PolicyReference> references_on(const catalog::Snapshot& snapshot, const Object& relation) {
  std::vector<PolicyReference> references;
  for (const Object* child : snapshot.children(relation.id)) {
    if (child->kind == Kind::PolicyReference) references.push_back(read_reference(snapshot, *child));
  }
  return references;
}

std::vector<PolicyReference> references_to(const catalog::Snapshot& snapshot, const Object& policy) {
  std::vector<PolicyReference> references;
  for (const Object* object : snapshot.all(Kind::PolicyReference)) {
    PolicyReference reference = read_reference(snapshot, *object);
    if (reference.policy->id == policy.id) references.push_back(std::move(reference));
  }
  return references;
}

bool has_policies(const Context& context) {
  const auto count = [&] {
    return std::make_shared<const std::size_t>(context.snapshot().all(Kind::PolicyReference).size());
  };
  if (context.mode() != Context::Mode::Read) return *count() > 0;
  return *context.services().object_counts.get(context.snapshot().version(), Kind::PolicyReference, count) > 0;
}

bool accept_masking_policy(sql::Parser& parser, const std::string& column, std::vector<Attachment>& attachments) {
  if (!parser.accept("WITH MASKING POLICY") && !parser.accept("MASKING POLICY")) return false;
  attachments.push_back(read_masking_policy(parser, column));
  return true;
}

bool accept_row_policy(sql::Parser& parser, std::vector<Attachment>& attachments) {
  if (!parser.accept("WITH ROW ACCESS POLICY") && !parser.accept("ROW ACCESS POLICY")) return false;
  attachments.push_back(read_row_policy(parser));
  return true;
}

void attach(Context& context, const Object& relation, const std::vector<Attachment>& attachments) {
  std::set<std::string> places;
  for (const auto& [kind, name, columns] : attachments) {
    const Object& policy = find_policy(context, kind, name);
    require_may_apply(context, relation, policy, name.span);
    if (const std::size_t wanted = read_policy(policy).parameters.size(); wanted != columns.size()) {
      throw invalid(fmt::format("{} takes {} columns, not {}", mention(context, policy), wanted, columns.size()),
                    name.span)
          .hint(fmt::format("list one for each parameter, after {}", kind == Kind::MaskingPolicy ? "USING" : "ON"));
    }
    Object reference{.kind = Kind::PolicyReference, .parent = relation.id, .name = reference_name(kind, columns[0])};
    if (!places.insert(reference.name).second) throw invalid("two policies are named for one place", name.span);
    if (const auto present = reference_at(context, relation, kind, columns[0])) {
      require_may_apply(context, relation, *present->policy, name.span);
      reference = *present->object;
    }
    reference.body = dump({{"policy", policy.id}, {"columns", columns}});
    context.edit().put(std::move(reference));
  }
}

void detach(Context& context, const PolicyReference& reference) {
  require_may_apply(context, context.snapshot().at(reference.object->parent), *reference.policy, {});
  context.edit().remove(reference.object->id);
}

std::vector<Object> reference_objects(const catalog::Snapshot& snapshot, const Object& relation) {
  std::vector<Object> objects;
  for (const PolicyReference& reference : references_on(snapshot, relation)) objects.push_back(*reference.object);
  return objects;
}

void copy_references(Context& context, const std::vector<Object>& references, const Object& to) {
  for (const Object& reference : references) {
    const Object* present = context.snapshot().find(to.id, reference.kind, reference.name);
    if (present != nullptr && present->body != reference.body) {
      throw invalid(to.name + " has another policy than the table that is cloned").hint("drop it first");
    }
    if (present != nullptr) continue;
    context.edit().put(Object{.kind = reference.kind, .parent = to.id, .name = reference.name, .body = reference.body});
  }
}

void require_fit(const Context& context, const Object& relation, const Columns& columns) {
  const std::vector<PolicyReference> references = references_on(context.snapshot(), relation);
  for (const PolicyReference& reference : references) {
    require_columns(context, relation, reference, columns);
    if (!reference.masks()) continue;
    for (const PolicyReference& reader : references) require_no_masked_argument(context, reader, reference);
  }
}

void require_no_policy_lost(const Context& context, const Object& object, Span place) {
  const catalog::Snapshot& snapshot = context.snapshot();
  for (const Object* stored : snapshot.all(Kind::PolicyReference)) {
    const Object& policy = *read_reference(snapshot, *stored).policy;
    if (!lies_within(snapshot, policy, object) || lies_within(snapshot, *stored, object)) continue;
    throw invalid(fmt::format("{} cannot be dropped while it protects a table or view", mention(context, policy)),
                  place)
        .hint("take it off with ALTER TABLE or ALTER VIEW; INFORMATION_SCHEMA.POLICY_REFERENCES lists them");
  }
}

void add_policy_references(Registry& registry) {
  registry.printers[Kind::PolicyReference] = print_reference;
  for (const Kind kind : {Kind::Table, Kind::View}) {
    registry.statements.push_back({fmt::format("ALTER {}", info(kind).keyword), Statement::Effect::Defines,
                                   std::bind_front(alter_relation, kind)});
  }
}

}  // namespace glossa::session
