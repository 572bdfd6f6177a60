#include "session/grants.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "session/definitions.h"
#include "session/stored_functions.h"
#include "session/users.h"

namespace glossa::session {
namespace {

using catalog::Grant;
using catalog::Kind;
using catalog::Object;

// A grant ON FUTURE objects is kept on their container, as a privilege such as "FUTURE TABLES: SELECT".
std::string future_prefix(Kind kind) { return fmt::format("FUTURE {}: ", plural_keyword(kind)); }

// The part of GRANT and REVOKE before TO or FROM.
struct Subject {
  Kind kind = Kind::Account;
  std::vector<std::string> privileges;
  std::vector<const Object*> objects;
  bool future = false;  // `objects` holds the container
  Span span;
};

// A role that manages grants can name any object in them, though it may see nothing of it elsewhere.
const Object& find_for_grant(const Context& context, Kind kind, const Name& name) {
  const Object* object = lookup(context.snapshot(), kind, qualify(context.caller().current, kind, name));
  return object != nullptr && object->kind == kind && context.access().manages_grants() ? *object
                                                                                        : context.find(kind, name);
}

Kind expect_kind(sql::Parser& parser, bool plural) {
  if (const std::optional<Kind> kind = accept_kind(parser, plural)) return *kind;
  std::vector<std::string> known;
  for (const catalog::KindInfo& kind : catalog::kinds())
    known.push_back(plural ? plural_keyword(kind.kind) : std::string(kind.keyword));
  throw parser.unexpected("a kind of object", known);
}

void read_objects(const Context& context, sql::Parser& parser, Subject& subject) {
  subject.future = parser.accept("FUTURE");
  const bool many = subject.future || parser.accept("ALL");
  subject.kind = expect_kind(parser, many);
  if (many) parser.expect("IN");
  const Kind named = !many ? subject.kind : parser.accept("DATABASE") ? Kind::Database : Kind::Schema;
  if (many && named == Kind::Schema) parser.expect("SCHEMA");
  subject.span = parser.span();
  const Name name = named == Kind::Account ? Name{} : read_object_name(context, parser, named);
  const Object& object = find_for_grant(context, named, name);
  if (!many || subject.future) {
    subject.objects = {&object};
    return;
  }
  for (const Object* inner : context.snapshot().all(subject.kind)) {
    const bool inside = inner->parent == object.id || context.snapshot().at(inner->parent).parent == object.id;
    if (inside && (context.access().manages_grants() || context.access().sees(*inner)))
      subject.objects.push_back(inner);
  }
}

Subject read_subject(const Context& context, sql::Parser& parser) {
  Subject subject;
  if (parser.at("ROLE") || parser.at("DATABASE ROLE") || parser.at("APPLICATION ROLE")) {
    subject = {.kind = *accept_kind(parser), .privileges = {"USAGE"}, .span = parser.span()};
    do {
      subject.objects.push_back(&context.find(subject.kind, parser.name()));
    } while (parser.accept(","));
    return subject;
  }

  std::vector<std::pair<std::string, Span>> written;
  do {
    const std::size_t start = parser.position();
    std::string words;
    while (parser.peek().kind == sql::Token::Kind::Word && !parser.at("ON") && !parser.at("TO")) {
      words += (words.empty() ? "" : " ") + parser.next().text;
    }
    if (words.empty()) throw parser.unexpected("a privilege");
    written.emplace_back(words, parser.span_since(start));
  } while (parser.accept(","));
  parser.expect("ON");
  read_objects(context, parser, subject);

  const catalog::KindInfo& kind = info(subject.kind);
  const std::vector<std::string> known(kind.privileges.begin(), kind.privileges.end());
  for (const auto& [privilege, place] : written) {
    if (privilege == "ALL" || privilege == "ALL PRIVILEGES") {
      subject.privileges.append_range(known);
    } else if (std::ranges::contains(known, privilege) || (privilege == "OWNERSHIP" && written.size() == 1)) {
      subject.privileges.push_back(privilege);
    } else {
      throw invalid(fmt::format("{} cannot be granted ON {}", privilege, kind.keyword), place)
          .hint("the privileges are " + (known.empty() ? "only OWNERSHIP" : enumerate(known)))
          .hint(did_you_mean(privilege, known));
    }
  }
  return subject;
}

const Object& read_grantee(const Context& context, sql::Parser& parser, const Subject& subject) {
  if (const Span place = parser.span(); parser.accept("USER")) {
    if (subject.kind == Kind::Role && subject.privileges == std::vector<std::string>{"USAGE"}) {
      return *find_user(context, parser.name());
    }
    throw unsupported("granting anything but a role to a user", place).hint("grant it to a role, and that to the user");
  }
  parser.accept("ROLE");
  return context.find(Kind::Role, parser.name());
}

// Checks the caller's right to grant or revoke, and gives the privilege as it is stored.
std::string authorize(const Context& context, const Subject& subject, const Object& object,
                      const std::string& privilege) {
  if (subject.future) {
    require(context.access(), context.snapshot().at(catalog::kAccount), "MANAGE GRANTS", subject.span);
    return future_prefix(subject.kind) + privilege;
  }
  if (!context.access().may_grant(object, privilege)) require(context.access(), object, "OWNERSHIP", subject.span);
  return privilege;
}

// A view runs with its owner's rights, so a role may hand an object only to a role whose rights it has already.
void transfer(Context& context, sql::Parser& parser, const Subject& subject, const Object& heir) {
  const bool keep = parser.accept("COPY CURRENT GRANTS");
  const bool clear = !keep && parser.accept("REVOKE CURRENT GRANTS");
  if (subject.future) throw unsupported("OWNERSHIP of future objects", subject.span);
  if (!context.access().inherits(heir.id)) {
    require(context.access(), context.snapshot().at(catalog::kAccount), "MANAGE GRANTS", subject.span);
  }
  for (const Object* object : subject.objects) {
    authorize(context, subject, *object, "OWNERSHIP");
    if (object->owner == 0 || object->id == catalog::kAccount)
      throw invalid("it is built in, and keeps its owner", subject.span);
    if (object->owner == heir.id) continue;
    for (const Grant* grant : context.snapshot().grants()) {
      if (grant->object != object->id || keep || object->kind == Kind::Role) continue;
      if (!clear) {
        throw invalid(context.snapshot().name_of(*object).show() + " has grants on it", subject.span)
            .hint("add COPY CURRENT GRANTS to keep them, or REVOKE CURRENT GRANTS");
      }
      context.edit().revoke(*grant);
    }
    Object changed = *object;
    changed.owner = heir.id;
    context.edit().put(std::move(changed));
  }
}

ResultSet grant(Context& context, sql::Parser& parser) {
  const Subject subject = read_subject(context, parser);
  parser.expect("TO");
  const Object& grantee = read_grantee(context, parser, subject);
  if (subject.privileges == std::vector<std::string>{"OWNERSHIP"}) {
    transfer(context, parser, subject, grantee);
    return status();
  }
  const bool with_option = parser.accept("WITH GRANT OPTION");
  for (const Object* object : subject.objects) {
    if (object->kind == Kind::Role && object->id != catalog::kPublic && grantee.id != catalog::kPublic &&
        catalog::Access(context.snapshot(), object->id).inherits(grantee.id)) {
      throw invalid(fmt::format("{} already inherits {}, so this grant would make a cycle", object->name, grantee.name),
                    subject.span);
    }
    for (const std::string& privilege : subject.privileges) {
      Grant added{grantee.id, object->id, authorize(context, subject, *object, privilege), with_option,
                  context.access().role()};
      if (const Grant* old = context.snapshot().find_grant(added.grantee, added.object, added.privilege)) {
        added = *old;
        added.grant_option |= with_option;
      }
      context.edit().put(std::move(added));
    }
  }
  return status();
}

// The grants on `object` that their grantors could make before this statement and cannot now.
std::vector<const Grant*> orphans(Context& context, const Object& object) {
  std::vector<const Grant*> found = context.snapshot().grants();
  std::erase_if(found, [&](const Grant* grant) {
    const auto could = [&](const catalog::Snapshot& snapshot) {
      return catalog::Access(snapshot, grant->grantor).may_grant(object, grant->privilege);
    };
    return grant->object != object.id || grant->privilege == "MANAGE GRANTS" || could(context.snapshot()) ||
           !could(context.edit().before());
  });
  return found;
}

void revoke_one(Context& context, const Grant& grant, const Object& object, bool only_option, Span place) {
  if (grant.grantor == 0 && grant.grantee != catalog::kPublic)
    throw invalid("a built-in grant cannot be revoked", place);
  if (!context.access().manages_grants() && !context.access().inherits(grant.grantor)) {
    require(context.access(), object, "OWNERSHIP", place);
  }
  if (only_option) {
    Grant narrowed = grant;
    narrowed.grant_option = false;
    context.edit().put(std::move(narrowed));
  } else {
    context.edit().revoke(grant);
  }
}

ResultSet revoke(Context& context, sql::Parser& parser) {
  const bool only_option = parser.accept("GRANT OPTION FOR");
  const Subject subject = read_subject(context, parser);
  parser.expect("FROM");
  const Object& grantee = read_grantee(context, parser, subject);
  const bool cascade = !parser.accept("RESTRICT") && parser.accept("CASCADE");
  for (const Object* object : subject.objects) {
    for (const std::string& privilege : subject.privileges) {
      if (privilege == "OWNERSHIP")
        throw invalid("OWNERSHIP cannot be revoked", subject.span).hint("grant it to another role");
      const std::string stored = authorize(context, subject, *object, privilege);
      if (const Grant* held = context.snapshot().find_grant(grantee.id, object->id, stored)) {
        revoke_one(context, *held, *object, only_option, subject.span);
      }
    }
    for (std::vector<const Grant*> passed_on; !(passed_on = orphans(context, *object)).empty();) {
      if (!cascade) {
        throw invalid(grantee.name + " has granted this privilege to other roles", subject.span)
            .hint("add CASCADE to revoke those grants too");
      }
      for (const Grant* orphan : passed_on) context.edit().revoke(*orphan);
    }
  }
  return status();
}

}  // namespace

void apply_future_grants(catalog::Transaction& transaction, const Object& object) {
  const catalog::Snapshot& snapshot = transaction.snapshot();
  const std::string prefix = future_prefix(object.kind);
  bool found = false;
  for (catalog::Id container = object.parent; container != catalog::kAccount && !found;
       container = snapshot.at(container).parent) {
    for (const Grant* future : snapshot.grants()) {
      if (future->object != container || !future->privilege.starts_with(prefix)) continue;
      transaction.put(Grant{future->grantee, object.id, future->privilege.substr(prefix.size()), future->grant_option,
                            future->grantor});
      found = true;
    }
  }
}

void add_grants(Registry& registry) {
  registry.statements.push_back({"GRANT", Statement::Effect::Defines, grant});
  registry.statements.push_back({"REVOKE", Statement::Effect::Defines, revoke});
}

}  // namespace glossa::session
