#include "project/edits.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "base/yaml_write.h"
#include "ontology/review.h"
#include "project/changes.h"
#include "project/export.h"
#include "project/line_diff.h"
#include "session/remote.h"
#include "session/tables.h"

namespace glossa::project {
namespace {

using catalog::Grant;
using catalog::Kind;
using catalog::Object;
using catalog::Snapshot;

// Whether a line that someone added since `applied` would go, or one that they removed would come back. So a file that
// has taken the edit in may change other lines too.
bool is_undone(std::string_view applied, std::string_view before, std::string_view after) {
  std::map<std::string_view, std::array<int, 3>> counts;
  for (const auto [which, text] : std::views::enumerate(std::array{applied, before, after})) {
    for (const std::string_view line : lines_of(text)) ++counts[line].at(which);
  }
  return std::ranges::any_of(counts | std::views::values, [](const std::array<int, 3>& count) {
    const auto [then, now, next] = count;
    return (now > then && next < now) || (now < then && next > now);
  });
}

std::string short_digest(const std::string& text) {
  return fmt::format("{:08x}", XXH3_64bits(text.data(), text.size()) >> 32);
}

// "" for a draft, which is its author's to change.
std::string ontology_state(const Snapshot& snapshot, const Object& object) {
  if (object.kind == Kind::Link) {
    const ontology::Link link = ontology::read_link(snapshot, object);
    return link.status == ontology::Status::Active ? show(link) + "\n" : "";
  }
  if (object.kind == Kind::Domain) {
    const ontology::Domain domain = ontology::read_domain(object);
    return write_as_yaml({{"description", domain.description},
                          {"separate_approver", domain.separate_approver},
                          {"locations", domain.locations}});
  }
  const ontology::Node node = ontology::read_node(snapshot, object);
  if (node.status == ontology::Status::Draft) return "";
  return write_as_yaml({{"name", node.name},
                        {"kind", show(node.kind)},
                        {"status", lower(show(node.status))},
                        {"definition", node.definition},
                        {"synonyms", node.synonyms},
                        {"formula", node.formula},
                        {"exclusions", node.exclusions},
                        {"formula_source", node.formula_source}});
}

// What a definition leaves out, and an apply can overwrite all the same. Secrets are digested as they are stored:
// encrypted or salted.
std::string unwritten_state(const Snapshot& snapshot, const Object& object) {
  std::string text;
  if (object.owner != 0) text += fmt::format("-- owned by {}\n", show_identifier(snapshot.at(object.owner).name));
  if (object.kind == Kind::Table && !session::is_remote(object) && session::table_file(object).rows > 0) {
    text += fmt::format("-- rows of version {}\n", short_digest(object.file));
  }
  if (object.kind == Kind::Secret || object.kind == Kind::User) {
    const std::string secret = Json::parse(object.body).value(object.kind == Kind::User ? "PASSWORD" : "sealed", "");
    if (!secret.empty()) text += fmt::format("-- secret of version {}\n", short_digest(secret));
  }
  return text;
}

// Compares one transaction's start and end with the notes of earlier applies.
class Settlement {
 public:
  explicit Settlement(session::Context& context)
      : context_(context),
        transaction_(context.edit()),
        before_(transaction_.before()),
        after_(transaction_.snapshot()),
        applied_(transaction_.applied()) {}

  std::vector<Difference> run() && {
    for (const auto& [id, object] : before_.objects()) {
      if (after_.find(id) == nullptr) settle(&object, nullptr);
    }
    for (const auto& [id, object] : after_.objects()) {
      if (transaction_.touched(object)) settle(before_.find(id), &object);
    }
    for (const Grant* grant : before_.grants()) {
      if (twin(after_, *grant) == nullptr) note(key_of(*grant), "");
    }
    for (const Grant* grant : after_.grants()) {
      if (transaction_.touched(*grant)) settle(*grant);
    }
    return std::move(differences_);
  }

 private:
  static const Grant* twin(const Snapshot& snapshot, const Grant& grant) {
    return snapshot.find_grant(grant.grantee, grant.object, grant.privilege);
  }

  // By ids: a grant that went with its object or its role was not revoked.
  static std::string key_of(const Grant& grant) {
    return fmt::format("GRANT {} {} {}", grant.grantee, grant.object, grant.privilege);
  }

  // By name: an object that someone has replaced is an edited one.
  static std::string key_of(const Snapshot& snapshot, const Object& object) {
    const std::string scope = object.kind == Kind::Node ? ontology::read_node(snapshot, object).scope : "";
    const bool folds = object.kind == Kind::Node || object.kind == Kind::Domain;
    return fmt::format("{} {} {:?} {}", info(object.kind).keyword, object.parent,
                       folds ? fold(object.name) : object.name, fold(scope));
  }

  std::string state_of(const Snapshot& snapshot, const Object* object) const {
    if (object == nullptr) return "";
    if (is_reviewed(object->kind)) return ontology_state(snapshot, *object);
    std::string text = object->kind == Kind::Domain ? ontology_state(snapshot, *object)
                                                    : definition_of(context_.services().registry, snapshot, *object);
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
    return text + unwritten_state(snapshot, *object);
  }

  // Making a dropped object again loses nothing, unless the dropping was itself a decision.
  static bool stays_dropped(Kind kind) {
    return kind == Kind::User || kind == Kind::PolicyReference || is_reviewed(kind);
  }

  bool may_read(const Snapshot& snapshot, const Object& object) const {
    if (object.kind == Kind::Link) return ontology::sees(context_.access(), ontology::read_link(snapshot, object));
    return object.kind == Kind::Node || object.kind == Kind::Domain || object.kind == Kind::PolicyReference ||
           context_.access().owns(object) || may_export(context_, after_.at(catalog::kAccount));
  }

  void settle(const Object* old, const Object* now) {
    const Snapshot& snapshot = now != nullptr ? after_ : before_;
    const Object& object = now != nullptr ? *now : *old;
    const std::string after = state_of(after_, now);
    const std::string before = old != nullptr && now != nullptr && *old == *now ? after : state_of(before_, old);
    if (before.empty() && after.empty()) return;
    const std::string key = key_of(snapshot, object);
    const auto applied = applied_.find(key);
    const bool undoes = applied != applied_.end() && (!before.empty() || stays_dropped(object.kind)) &&
                        is_undone(applied->second, before, after);
    const bool is_readable = before != after && may_read(snapshot, object);
    if (undoes || is_readable) {
      const bool is_named = is_readable || object.kind != Kind::Link;
      differences_.push_back({lower(info(object.kind).noun) + (is_named ? " " + show_changed(snapshot, object) : ""),
                              is_readable ? line_diff(before, after) : "", undoes});
    }
    note(key, after);
  }

  void settle(const Grant& grant) {
    const auto state = [&](const Grant* one) {
      return one == nullptr ? std::string() : one->grant_option ? "granted with grant option\n" : "granted\n";
    };
    const std::string key = key_of(grant);
    const std::string before = state(twin(before_, grant));
    if (applied_.contains(key) && is_undone(applied_.at(key), before, state(&grant))) {
      const std::string diff = line_diff(before.empty() ? "revoked\n" : before, state(&grant));
      differences_.push_back({"grant " + show_changed(after_, grant), diff, true});
    }
    note(key, state(&grant));
  }

  void note(const std::string& key, const std::string& state) {
    const auto known = applied_.find(key);
    if (known == applied_.end() ? !state.empty() : known->second != state) transaction_.note_applied(key, state);
  }

  session::Context& context_;
  catalog::Transaction& transaction_;
  const Snapshot& before_;
  const Snapshot& after_;
  const std::map<std::string, std::string> applied_;
  std::vector<Difference> differences_;
};

}  // namespace

std::vector<Difference> settle_edits(session::Context& context) { return Settlement(context).run(); }

}  // namespace glossa::project
