#include "analyst/governance.h"

#include <algorithm>

#include "base/text.h"
#include "session/ontology.h"

namespace glossa::analyst {
namespace {

using ontology::Representation;
using semantic::kNone;
using semantic::MemberId;

// The public dimensions and facts that are just that column.
std::vector<MemberId> members_naming(const semantic::View& view, const Representation& column) {
  std::vector<MemberId> found;
  for (MemberId id = 0; id < std::ssize(view.members); ++id) {
    const semantic::Member& member = view.members[id];
    if (!member.is_row_level() || member.is_private || member.expr->kind != sql::Expr::Kind::Column) continue;
    if (member.expr->name.last() == column.field && view.tables[member.table].base == column.object)
      found.push_back(id);
  }
  return found;
}

// Nothing unless a representation speaks for this view. A stale one leaves the node without a member.
std::optional<std::vector<MemberId>> represented(const reader::Term& term, const std::vector<ontology::Link>& links,
                                                 const ViewSource& source) {
  const semantic::View& view = source.view();
  const std::vector<MemberId> by_name = source.vocabulary().members_for(term.names, term.quantity);
  std::optional<std::vector<MemberId>> bound;
  std::optional<std::vector<MemberId>> implied;
  for (const ontology::Link& link : links) {
    const Representation* one = link.representation();
    if (one == nullptr) continue;
    if (one->object == view.name && binds(*one)) {
      if (!bound) bound.emplace();
      const MemberId member = session::represented_member(view, *one);
      if (member != kNone && !std::ranges::contains(*bound, member)) bound->push_back(member);
    } else if (one->object == view.name && !by_name.empty()) {
      implied = by_name;
    } else if (one->kind == Representation::Kind::Column && !term.quantity && by_name.empty()) {
      for (const MemberId member : members_naming(view, *one))
        (implied ? *implied : implied.emplace()).push_back(member);
    }
  }
  return bound ? bound : implied;
}

// The one logical table over a table that represents an entity. An entity such as "Active Customer", which is a kind of
// another or adds a word to the table's name, is only some of its rows.
semantic::TableId table_of(const ontology::Node& node, const std::vector<ontology::Link>& links,
                           const semantic::View& view) {
  std::vector<semantic::TableId> found;
  for (const ontology::Link& link : links) {
    if (const auto* edge = link.relationship();
        edge != nullptr && edge->type == ontology::Relation::IsA && link.node == node.id)
      return kNone;
    const Representation* one = link.representation();
    if (one == nullptr || one->role != "REPRESENTS" || !one->field.empty()) continue;
    for (semantic::TableId id = 0; id < std::ssize(view.tables); ++id) {
      if (view.tables[id].base == one->object) found.push_back(id);
    }
  }
  const std::vector<Word> own = words(node.name);
  if (node.kind != ontology::NodeKind::Entity || found.size() != 1) return kNone;
  const auto shared = [&](const Word& word) { return singular(word.text) == singular(own.back().text); };
  return own.size() > 1 && std::ranges::any_of(words(view.tables[found[0]].name), shared) ? kNone : found[0];
}

}  // namespace

bool binds(const Representation& representation) {
  return representation.kind == Representation::Kind::SemanticView && !representation.field.empty() &&
         std::ranges::contains(std::array{"IMPLEMENTS", "REPRESENTS", "DESCRIBES"}, representation.role);
}

reader::Term term_of(const ontology::Glossary& glossary, const ontology::Node& node,
                     std::span<const ViewSource> sources) {
  reader::Term term{.names = {node.name}, .quantity = node.kind == ontology::NodeKind::Metric};
  // A synonym that is another node's name would borrow that node's member.
  for (const std::string& synonym : node.synonyms) {
    if (std::ranges::contains(glossary.named(synonym), &node)) term.names.push_back(synonym);
  }
  const std::vector<ontology::Link> links = glossary.links(node);
  for (const ViewSource& source : sources) {
    if (auto members = represented(term, links, source)) term.represented[&source.view()] = std::move(*members);
    if (const auto table = table_of(node, links, source.view()); table != kNone) term.entities[&source.view()] = table;
  }
  if (!term.quantity || term.represented.empty()) return term;
  for (const ViewSource& source : sources) term.represented.try_emplace(&source.view());
  return term;
}

std::vector<MemberId> members_of(const reader::Term& term, const ViewSource& source) {
  const auto found = term.represented.find(&source.view());
  return found != term.represented.end() ? found->second : source.vocabulary().members_for(term.names, term.quantity);
}

std::multimap<MemberId, const ontology::Node*> bound_nodes(const ontology::Glossary& glossary,
                                                           const semantic::View& view) {
  std::multimap<MemberId, const ontology::Node*> bound;
  for (const ontology::Link& link : glossary.represented_in(view.name)) {
    const MemberId member =
        binds(*link.representation()) ? session::represented_member(view, *link.representation()) : kNone;
    if (member != kNone) bound.emplace(member, glossary.find(link.node));
  }
  return bound;
}

}  // namespace glossa::analyst
