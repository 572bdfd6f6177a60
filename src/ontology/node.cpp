#include "ontology/node.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace glossa::ontology {
namespace {

constexpr std::size_t kMaxNameBytes = 255;

// The first spelling of each value is the one shown and stored.
template <class Enum>
using Spellings = std::vector<std::pair<std::string_view, Enum>>;

const Spellings<NodeKind> kKinds = {
    {"TERM", NodeKind::Term},
    {"METRIC", NodeKind::Metric},
    {"ENTITY", NodeKind::Entity},
    {"DIMENSION", NodeKind::Dimension},
    {"POLICY", NodeKind::Policy},
    {"DIMENSION_CONCEPT", NodeKind::Dimension},
    {"POLICY_CONCEPT", NodeKind::Policy},
};

const Spellings<Status> kStatuses = {
    {"DRAFT", Status::Draft},     {"ACTIVE", Status::Active},      {"DEPRECATED", Status::Deprecated},
    {"APPROVED", Status::Active}, {"DELETED", Status::Deprecated},
};

template <class Enum>
Enum parse(const Spellings<Enum>& spellings, std::string_view noun, std::string_view word, Span place) {
  std::vector<std::string> known;
  for (const auto& [spelling, value] : spellings) {
    if (equals_ignoring_case(spelling, word)) return value;
    known.emplace_back(spelling);
  }
  throw invalid(fmt::format("unknown {} '{}'", noun, word), place)
      .hint("use " + enumerate(known, "or"))
      .hint(did_you_mean(word, known));
}

void check(const Node& node, Span place) {
  if (words(node.name).empty()) throw invalid("a node needs a name", place).hint("give it a 'name' with a word in it");
  const auto too_long = [](const std::string& name) { return name.size() > kMaxNameBytes; };
  if (too_long(node.name) || std::ranges::any_of(node.synonyms, too_long)) {
    throw Error(ErrorKind::Limit, fmt::format("a name or synonym is longer than {} bytes", kMaxNameBytes)).at(place);
  }
  const bool computed = !node.formula.empty() || !node.exclusions.empty() || !node.formula_source.empty();
  if (computed && node.kind != NodeKind::Metric) {
    throw invalid(fmt::format("'{}' is a {}, and only a METRIC has a formula, exclusions or a formula source",
                              node.name, show(node.kind)),
                  place)
        .hint("make its kind METRIC");
  }
}

}  // namespace

std::string_view show(NodeKind kind) { return kKinds[static_cast<std::size_t>(kind)].first; }
std::string_view show(Status status) { return kStatuses[static_cast<std::size_t>(status)].first; }
NodeKind parse_kind(std::string_view word, Span place) { return parse(kKinds, "kind", word, place); }
Status parse_status(std::string_view word, Span place) { return parse(kStatuses, "status", word, place); }

bool Node::reads_as(const Node& other) const {
  const auto text = [](const Node& node) {
    return std::tie(node.name, node.kind, node.definition, node.synonyms, node.scope, node.formula, node.exclusions,
                    node.formula_source);
  };
  return text(*this) == text(other);
}

Node read_node(const catalog::Snapshot& snapshot, const catalog::Object& object) {
  const Json body = Json::parse(object.body);
  return {.id = object.id,
          .domain_id = object.parent,
          .domain = snapshot.at(object.parent).name,
          .name = object.name,
          .kind = parse_kind(body.at("kind").get<std::string>(), {}),
          .status = parse_status(body.at("status").get<std::string>(), {}),
          .definition = object.comment,
          .synonyms = body.at("synonyms"),
          .scope = body.at("scope"),
          .formula = body.at("formula"),
          .exclusions = body.at("exclusions"),
          .formula_source = body.at("formula_source"),
          .author = object.owner,
          .edits = body.at("edits"),
          .created = object.created};
}

catalog::Object to_object(const Node& node) {
  const Json body = {{"kind", show(node.kind)},
                     {"status", show(node.status)},
                     {"synonyms", node.synonyms},
                     {"scope", node.scope},
                     {"formula", node.formula},
                     {"exclusions", node.exclusions},
                     {"formula_source", node.formula_source},
                     {"edits", node.edits}};
  return {.id = node.id,
          .kind = catalog::Kind::Node,
          .parent = node.domain_id,
          .name = node.name,
          .owner = node.author,
          .comment = node.definition,
          .body = dump(body),
          .created = node.created};
}

void set_fields(Node& node, const Yaml& fields, std::vector<std::string> others) {
  static const std::vector<std::pair<std::string, std::string Node::*>> kTexts = {
      {"name", &Node::name},
      {"definition", &Node::definition},
      {"description", &Node::definition},
      {"scope", &Node::scope},
      {"formula", &Node::formula},
      {"formulaSource", &Node::formula_source},
      {"formula_source", &Node::formula_source},
  };
  others.insert(others.end(), {"kind", "itemKind", "status", "synonyms", "exclusions", "tags", "sourceType"});
  for (const auto& [key, field] : kTexts) others.push_back(key);
  fields.allow_only(others);

  for (const Yaml& entry : fields.entries()) {
    for (const auto& [key, field] : kTexts) {
      if (entry.key == key) node.*field = trim(entry.text());
    }
    if (entry.key == "kind" || entry.key == "itemKind") node.kind = parse_kind(entry.text(), entry.span);
    if (entry.key == "status") node.status = parse_status(entry.text(), entry.span);
    if (entry.key == "synonyms") node.synonyms = fields.texts(entry.key);
    if (entry.key == "exclusions") node.exclusions = fields.texts(entry.key);
  }
  check(node, fields.span);
}

}  // namespace glossa::ontology
