#include "session/names.h"

#include <fmt/format.h>

#include "base/text.h"
#include "session/remote_databases.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

// The kinds along a full name, outermost first.
std::vector<Kind> path_of(Kind kind) {
  std::vector<Kind> path;
  path.reserve(3);
  for (; kind != Kind::Account; kind = info(kind).parent) path.insert(path.begin(), kind);
  return path;
}

// "An agent", "a table".
std::string one_of_kind(Kind kind) {
  const std::string noun = lower(info(kind).noun);
  return (std::string_view("aeio").contains(noun[0]) || noun.starts_with("mcp") ? "an " : "a ") + noun;
}

}  // namespace

Namespace namespace_of(const catalog::Snapshot& snapshot, const Object& object) {
  const Name name = snapshot.name_of(object);
  return {name.parts[0], name.parts[1]};
}

Name qualify(const Namespace& current, Kind kind, Name name) {
  if (is_snowflake_role(kind) && name.parts.size() == 2 && name.parts[0] == "SNOWFLAKE") {
    return {{name.last()}, name.span};
  }
  const std::size_t depth = path_of(kind).size();
  if (name.parts.size() > depth) {
    throw invalid(fmt::format("the name {} has too many parts for {}", name.show(), one_of_kind(kind)), name.span)
        .hint("put a name that holds a dot in double quotes");
  }
  if (depth == 3 && name.parts.size() == 3 && name.parts[1].empty()) name.parts[1] = "PUBLIC";
  const std::size_t missing = depth - name.parts.size();
  if (missing > 0 && (current.database.empty() || (missing == 2 && current.schema.empty()))) {
    throw Error(ErrorKind::NotFound,
                fmt::format("cannot tell which {} is meant by {}: there is no current {}", lower(info(kind).noun),
                            name.show(), missing == 2 ? "schema" : "database"))
        .at(name.span)
        .code(current.database.empty() ? "090105" : "090106")
        .hint("write its full name, run USE SCHEMA db.schema, or pass --schema DB.SCHEMA");
  }
  if (missing == 2) name.parts.insert(name.parts.begin(), current.schema);
  if (missing > 0) name.parts.insert(name.parts.begin(), current.database);
  return name;
}

const Object* lookup(const catalog::Snapshot& snapshot, Kind kind, const Name& qualified) {
  const Object* object = &snapshot.at(catalog::kAccount);
  const std::vector<Kind> path = path_of(kind);
  for (std::size_t i = 0; i < path.size() && object != nullptr; ++i) {
    object = snapshot.find(object->id, path[i], qualified.parts[i]);
  }
  return object;
}

Error not_found(const catalog::Access& access, Kind kind, const Name& qualified) {
  const catalog::Snapshot& snapshot = access.snapshot();
  const std::vector<Kind> path = path_of(kind);
  catalog::Id parent = catalog::kAccount;
  Name name;
  for (const Kind step : path) {
    name.parts.push_back(qualified.parts[name.parts.size()]);
    kind = step;
    const Object* object = snapshot.find(parent, step, name.last());
    if (name.parts.size() == path.size() || object == nullptr || !access.has(*object, "USAGE")) break;
    parent = object->id;
  }

  std::vector<std::string> visible;
  std::string hint;
  const Object* database =
      kind == Kind::Table || kind == Kind::Schema ? lookup(snapshot, Kind::Database, name) : nullptr;
  const bool is_mirrored = database != nullptr && !database_source(*database).connection.empty();
  for (const Object* sibling : snapshot.children(parent)) {
    if (snapshot.find(parent, kind, sibling->name) != sibling || !access.sees(*sibling)) continue;
    if (sibling->name != name.last()) {
      visible.push_back(show_identifier(sibling->name));
    } else if (sibling->kind != kind) {
      hint = fmt::format("{} is {}", name.show(), one_of_kind(sibling->kind));
    }
  }
  return Error(ErrorKind::NotFound,
               fmt::format("{} '{}' does not exist or not authorized.", info(kind).noun, name.show()))
      .at(qualified.span)
      .code("002003")
      .hint(fmt::format("check the name, and the grants of role {}", show_identifier(snapshot.at(access.role()).name)))
      .hint(is_mirrored ? "if it is new in its engine, run glossa refresh; else check the name and the role's grants"
                        : "")
      .hint(did_you_mean(show_identifier(name.last()), visible))
      .hint(hint);
}

const Object& find(const catalog::Access& access, const Namespace& current, Kind kind, const Name& name) {
  const Name qualified = qualify(current, kind, name);
  const Object* object = lookup(access.snapshot(), kind, qualified);
  if (object == nullptr || object->kind != kind || !access.sees(*object)) throw not_found(access, kind, qualified);
  return *object;
}

void require(const catalog::Access& access, const Object& object, std::string_view privilege, Span place) {
  if (access.has(object, privilege)) return;
  const catalog::Snapshot& snapshot = access.snapshot();
  throw Error(ErrorKind::Denied, fmt::format("Insufficient privileges to operate on {} '{}'.",
                                             lower(info(object.kind).noun), snapshot.name_of(object).show()))
      .at(place)
      .code("003001")
      .hint(fmt::format("role {} needs {} on it", show_identifier(snapshot.at(access.role()).name), privilege));
}

}  // namespace glossa::session
