#include "ontology/node.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "ontology/spellings.h"

namespace glossa::ontology {
namespace {

constexpr std::size_t kMaxNameBytes = 255;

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

struct Field {
  std::string key;
  bool (*differs)(const Node&, const Node&);
  void (*copy)(Node&, const Node&);
};

template <auto Member>
Field field(std::string key) {
  return {std::move(key), [](const Node& a, const Node& b) { return a.*Member != b.*Member; },
          [](Node& to, const Node& from) { to.*Member = from.*Member; }};
}

const std::vector<Field> kFields = {
    field<&Node::name>("name"),
    field<&Node::definition>("description"),
    field<&Node::kind>("itemKind"),
    field<&Node::scope>("scope"),
    field<&Node::synonyms>("synonyms"),
    field<&Node::formula>("formula"),
    field<&Node::exclusions>("exclusions"),
    field<&Node::formula_source>("formulaSource"),
};

}  // namespace

std::string_view show(NodeKind kind) { return kKinds[static_cast<std::size_t>(kind)].first; }
std::string_view show(Status status) { return kStatuses[static_cast<std::size_t>(status)].first; }
NodeKind parse_kind(std::string_view word, Span place) { return parse(kKinds, "kind", word, place); }
Status parse_status(std::string_view word, Span place) { return parse(kStatuses, "status", word, place); }

std::vector<std::string> Node::differences(const Node& other) const {
  std::vector<std::string> keys;
  for (const Field& one : kFields) {
    if (one.differs(*this, other)) keys.push_back(one.key);
  }
  return keys;
}

void Node::take(const Node& other, const std::vector<std::string>& fields) {
  for (const Field& one : kFields) {
    if (std::ranges::contains(fields, one.key)) one.copy(*this, other);
  }
}

void Node::check(Span place) const {
  if (words(name).empty()) throw invalid("a node needs a name", place).hint("give it a 'name' with a word in it");
  const auto too_long = [](const std::string& text) { return text.size() > kMaxNameBytes; };
  if (too_long(name) || std::ranges::any_of(synonyms, too_long)) {
    throw Error(ErrorKind::Limit, fmt::format("a name or synonym is longer than {} bytes", kMaxNameBytes)).at(place);
  }
  if (kind != NodeKind::Metric && (!formula.empty() || !exclusions.empty() || !formula_source.empty())) {
    throw invalid(
        fmt::format("'{}' is a {}, and only a METRIC has a formula, exclusions or a formula source", name, show(kind)),
        place)
        .hint("make its kind METRIC");
  }
}

// Empty fields are not stored: every process reads every node.
Node read_node(const catalog::Snapshot& snapshot, const catalog::Object& object) {
  const Json body = Json::parse(object.body);
  Node node{.id = object.id,
            .domain_id = object.parent,
            .domain = snapshot.at(object.parent).name,
            .name = object.name,
            .kind = parse_kind(body.at("kind").get<std::string>(), {}),
            .status = parse_status(body.at("status").get<std::string>(), {}),
            .definition = object.comment,
            .author = object.owner,
            .created = object.created,
            .modified = {body.value("modified", object.created.micros)},
            .edits = object.subject};
  const auto read = [&](const char* key, auto& into) {
    if (const auto found = body.find(key); found != body.end()) found->get_to(into);
  };
  read("synonyms", node.synonyms);
  read("scope", node.scope);
  read("formula", node.formula);
  read("exclusions", node.exclusions);
  read("formula_source", node.formula_source);
  read("writers", node.writers);
  read("edited_fields", node.edited_fields);
  return node;
}

catalog::Object to_object(const Node& node) {
  Json body = {{"kind", show(node.kind)}, {"status", show(node.status)}};
  const auto write = [&](const char* key, const auto& value) {
    if (!value.empty()) body[key] = value;
  };
  write("synonyms", node.synonyms);
  write("scope", node.scope);
  write("formula", node.formula);
  write("exclusions", node.exclusions);
  write("formula_source", node.formula_source);
  write("writers", node.writers);
  write("edited_fields", node.edited_fields);
  if (node.modified != node.created) body["modified"] = node.modified.micros;
  return {.id = node.id,
          .kind = catalog::Kind::Node,
          .parent = node.domain_id,
          .name = node.name,
          .owner = node.author,
          .comment = node.definition,
          .body = dump(body),
          .created = node.created,
          .subject = node.edits};
}

// In both bodies the status comes before any text of a user's.
Status stored_status(const catalog::Object& object) {
  constexpr std::string_view kKey = R"("status":")";
  const std::string_view rest = std::string_view(object.body).substr(object.body.find(kKey) + kKey.size());
  return std::ranges::find_if(kStatuses, [&](const auto& one) { return rest.starts_with(one.first); })->second;
}

Domain read_domain(const catalog::Object& object) {
  const Json body = Json::parse(object.body);
  return {object.id,
          object.name,
          object.comment,
          body.value("parent", catalog::Id{0}),
          body.value("separate_approver", false),
          body.value("locations", std::vector<std::string>())};
}

void write_domain(const Domain& domain, catalog::Object& object) {
  object.comment = domain.description;
  object.body = dump(
      {{"parent", domain.parent}, {"separate_approver", domain.separate_approver}, {"locations", domain.locations}});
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
  node.check(fields.span);
}

}  // namespace glossa::ontology
