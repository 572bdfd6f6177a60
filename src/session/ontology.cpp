#include "session/ontology.h"

#include <algorithm>

#include "models/embedding.h"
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

std::vector<float> embed(std::string_view text) { return models::embedding_model().embed(text); }

}  // namespace

ontology::Steward as_steward(Context& context) {
  return {context.edit(), context.access(),
          context.snapshot().find(catalog::kAccount, catalog::Kind::User, context.caller().user)};
}

std::vector<const ontology::Node*> search_nodes(const Context& context, const ontology::Glossary& glossary,
                                                std::string_view query, std::size_t limit) {
  if (!models::has_embedding_model()) return glossary.search(query, limit);
  return context.services().meanings.search(glossary, query, limit, embed);
}

std::vector<const ontology::Node*> suggest_nodes(const Context& context, const ontology::Glossary& glossary,
                                                 std::string_view phrase) {
  std::vector<const ontology::Node*> misspelt = glossary.misspelt_as(phrase);
  if (!misspelt.empty() || !models::has_embedding_model()) return misspelt;
  return context.services().meanings.suggest(glossary, phrase, embed);
}

std::size_t embed_nodes(const Context& context, const std::function<void(std::size_t, std::size_t)>& progress) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::hours(1);
  models::fetch_embedding_model(deadline, context.caller().cancelled);
  const ontology::Glossary glossary = open_glossary(context);
  return context.services().meanings.complete(glossary.all(), embed, [&](std::size_t done, std::size_t of) {
    if (context.caller().cancelled.stop_requested() || std::chrono::steady_clock::now() > deadline) {
      throw Error(ErrorKind::Limit, "embedding was cancelled, or took an hour").hint("run it again to go on");
    }
    if (progress) progress(done, of);
  });
}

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
