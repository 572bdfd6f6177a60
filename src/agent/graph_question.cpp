#include "agent/graph_question.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "agent/wording.h"
#include "analyst/governance.h"
#include "base/text.h"
#include "session/ontology.h"

namespace glossa::agent {
namespace {

using ontology::Glossary;
using ontology::Link;
using ontology::Node;
using ontology::Relation;

constexpr std::size_t kMaxListed = 50;

// The nodes at the other end of the node's relationships of one type, in one direction.
Nodes neighbours(const Glossary& glossary, const Node& node, Relation type, bool outward) {
  Nodes found;
  for (const Link& link : glossary.links(node)) {
    const ontology::Relationship* edge = link.relationship();
    if (edge == nullptr || edge->type != type || (link.node == node.id) != outward) continue;
    found.push_back(glossary.find(outward ? edge->target : link.node));
  }
  return found;
}

struct Reached {
  const Node* node;
  const Node* through;  // null for a neighbour of the start
};

// Nearest first, and no more than one past kMaxListed.
std::vector<Reached> reach(const Glossary& glossary, const Node& start, Relation type, bool outward) {
  std::vector<Reached> found = {{&start, nullptr}};
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Node* from = found[i].node;
    for (const Node* next : neighbours(glossary, *from, type, outward)) {
      if (found.size() > kMaxListed + 1) break;
      if (!std::ranges::contains(found, next, &Reached::node)) found.push_back({next, i == 0 ? nullptr : from});
    }
  }
  found.erase(found.begin());
  return found;
}

// Its own, then those of what it is derived from and of what it is a kind of.
std::vector<Reached> all_policies(const Glossary& glossary, const Node& node) {
  std::vector<Reached> governed = {{&node, nullptr}};
  governed.append_range(reach(glossary, node, Relation::Derives, false));
  governed.append_range(reach(glossary, node, Relation::IsA, true));
  std::vector<Reached> found;
  for (const Reached& one : governed) {
    for (const Node* policy : neighbours(glossary, *one.node, Relation::AppliesTo, false)) {
      if (!std::ranges::contains(found, policy, &Reached::node))
        found.push_back({policy, one.node == &node ? nullptr : one.node});
    }
  }
  return found;
}

GraphAnswer listed(const std::vector<Reached>& found, const std::string& heading, const std::string& none) {
  GraphAnswer answer{found.empty() ? none : heading};
  for (const Reached& one : std::span(found).first(std::min(found.size(), kMaxListed))) {
    answer.text += "\n- " + word_headline(*one.node) +
                   (one.through != nullptr ? " (through " + one.through->qualified() + ")" : "");
    answer.nodes.push_back(one.node);
  }
  if (found.size() > kMaxListed) answer.text += "\n- and more";
  return answer;
}

std::string word_places(session::Context& context, const Glossary& glossary, const Node& node,
                        std::span<const analyst::ViewSource> views) {
  std::string lines;
  for (const Link& link : glossary.links(node)) {
    const ontology::Representation* one = link.representation();
    if (one == nullptr) continue;
    const bool stale = session::validity(context, *one) != "VALID";
    lines += fmt::format("\n- {} {}, as {}{}", semantic::spoken(show(one->kind)), show(*one), one->role,
                         stale ? "; it is no longer there, or is private" : "");
  }
  if (!lines.empty()) return node.qualified() + " is represented by:" + lines;
  const reader::Term term = analyst::term_of(glossary, node, views);
  for (const analyst::ViewSource& source : views) {
    for (const semantic::MemberId member : analyst::members_of(term, source)) {
      lines += fmt::format("\n- semantic view {} ({})", source.view().name.show(), source.view().show(member));
    }
  }
  return fmt::format("No representation of {} is recorded{}", node.qualified(),
                     lines.empty() ? "." : ". By its name it is:" + lines);
}

// From the side of `node`.
std::string word_link(const Link& link, const Node& node) {
  const ontology::Relationship& edge = *link.relationship();
  if (edge.type == Relation::Custom) return fmt::format("{} {} {}", link.node_name, edge.label, edge.target_name);
  const bool outward = link.node == node.id;
  return fmt::format("{} {} {}", node.qualified(), outward ? info(edge.type).forward : info(edge.type).backward,
                     outward ? edge.target_name : link.node_name);
}

}  // namespace

Nodes policies_of(const Glossary& glossary, const Node& node) {
  Nodes policies;
  for (const Reached& policy : all_policies(glossary, node)) policies.push_back(policy.node);
  return policies;
}

GraphAnswer answer_from_graph(session::Context& context, const Glossary& glossary, const Node& node, Aspect aspect,
                              const std::function<std::span<const analyst::ViewSource>()>& views) {
  const std::string name = node.qualified();
  const std::string formula = node.formula.empty() ? "" : "\nFormula: " + node.formula;
  switch (aspect) {
    case Aspect::Inputs: {
      GraphAnswer answer = listed(reach(glossary, node, Relation::Derives, false),
                                  name + " is derived from:", "Nothing is recorded that " + name + " is derived from.");
      answer.text += formula;
      return answer;
    }
    case Aspect::Dependents:
      return listed(reach(glossary, node, Relation::Derives, true), "These depend on " + name + ":",
                    "Nothing is recorded as derived from " + name + ".");
    case Aspect::Policies:
      return listed(all_policies(glossary, node), "These policies apply to " + name + ":",
                    "No policy is recorded as applying to " + name + ".");
    case Aspect::Governed:
      return listed(reach(glossary, node, Relation::AppliesTo, true),
                    name + " applies to:", "Nothing is recorded that " + name + " applies to.");
    case Aspect::Places:
      return {word_places(context, glossary, node, views())};
    default:
      const std::string lines = word_relationships(glossary, node);
      return {lines.empty() ? "No relationship of " + name + " is recorded." : lines};
  }
}

std::string word_relationships(const Glossary& glossary, const Node& node) {
  std::vector<std::string> lines;
  for (const Link& link : glossary.links(node)) {
    if (link.relationship() != nullptr) lines.push_back(word_link(link, node) + ".");
  }
  if (lines.size() > kMaxListed) {
    lines[kMaxListed] = fmt::format("It has {} more relationships.", lines.size() - kMaxListed);
    lines.resize(kMaxListed + 1);
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string word_difference(const Glossary& glossary, const Node& a, const Node& b) {
  std::string lines;
  for (const Link& link : glossary.links(a)) {
    if (link.relationship() != nullptr && (link.node == b.id || link.relationship()->target == b.id))
      lines += "\n- " + word_link(link, a) + ".";
  }
  if (a.kind != b.kind)
    lines += fmt::format("\n- {} is of kind {}, and {} of kind {}.", a.qualified(), show(a.kind), b.qualified(),
                         show(b.kind));
  if (!a.formula.empty() && !b.formula.empty()) {
    lines += a.formula == b.formula
                 ? "\n- They have the same formula."
                 : fmt::format("\n- {} is {}, whereas {} is {}.", a.qualified(), a.formula, b.qualified(), b.formula);
  }
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (const std::string& excluded : one->exclusions) {
      if (!std::ranges::contains(other->exclusions, excluded))
        lines += fmt::format("\n- Only {} excludes {}.", one->qualified(), excluded);
    }
    const Nodes shared = policies_of(glossary, *other);
    for (const Node* policy : policies_of(glossary, *one)) {
      if (!std::ranges::contains(shared, policy))
        lines += fmt::format("\n- Only {} is governed by {}.", one->qualified(), policy->qualified());
    }
  }
  return lines.empty() ? "" : "Between the two:" + lines;
}

}  // namespace glossa::agent
