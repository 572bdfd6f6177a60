#include "session/ontology.h"

#include <algorithm>

#include "session/scope.h"
#include "session/tables.h"

namespace glossa::session {

using ontology::Representation;

namespace {

bool has_column(Context& context, const catalog::Object& table, const std::string& column) {
  if (table.kind == catalog::Kind::Table)
    return std::ranges::contains(table_file(table).columns, column, &Column::name);
  try {
    Scope owner(context, table.owner, namespace_of(context.snapshot(), table));
    return std::ranges::contains(*owner.bind(view_query(table)).query->bound_columns, column, &Column::name);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Failed) throw;
    return false;
  }
}

}  // namespace

semantic::MemberId represented_member(const semantic::View& view, const Representation& representation) {
  std::vector<semantic::MemberId> found = view.find_members(representation.field);
  std::erase_if(found, [&](semantic::MemberId id) {
    const semantic::Member& member = view.members[id];
    const bool on_table = member.table != semantic::kNone && view.tables[member.table].name == representation.table;
    return member.is_private || member.kind == semantic::Member::Kind::Variable ||
           (!representation.table.empty() && !on_table);
  });
  return found.size() == 1 ? found[0] : semantic::kNone;
}

std::string_view validity(Context& context, const Representation& representation) {
  if (representation.kind == Representation::Kind::Dashboard) return "VALID";
  const catalog::Object* object = ontology::represented_object(context.access(), representation);
  if (object == nullptr) return "TARGET_MISSING";
  if (representation.kind != Representation::Kind::SemanticView) {
    return representation.field.empty() || has_column(context, *object, representation.field) ? "VALID" : "STALE";
  }
  try {
    const auto view = Scope(context).load(*object);
    return representation.field.empty() || represented_member(*view, representation) != semantic::kNone ? "VALID"
                                                                                                        : "STALE";
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Failed) throw;
    return "STALE";
  }
}

ontology::Glossary open_glossary(const Context& context, const std::optional<std::set<catalog::Id>>& domains) {
  ontology::Library own(context.services().catalog);
  return {context.access(), context.mode() == Context::Mode::Read ? context.services().ontology : own, domains};
}

}  // namespace glossa::session
