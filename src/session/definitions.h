#pragma once

// What CREATE, DROP and SHOW do alike for every kind of object.

#include "session/context.h"

namespace glossa::session {

// Reads an object's kind, such as SEMANTIC VIEW, if one is next.
std::optional<catalog::Kind> accept_kind(sql::Parser& parser, bool plural = false);
// TABLES, MASKING POLICIES.
std::string plural_keyword(catalog::Kind kind);
// Reads CREATE's modifiers, kind and name; the word CREATE is already read.
Creation read_creation(sql::Parser& parser);
// Reads COMMENT = '...' into `comment`, if it is next.
bool accept_comment(sql::Parser& parser, std::string& comment);

// Where a new object goes, once the caller's right to put it there is checked.
class Placement {
 public:
  Placement(Context& context, Creation creation);

  const Name& name() const { return name_; }
  Namespace surroundings() const { return {name_.parts.at(0), name_.parts.at(1)}; }
  const catalog::Object* existing() const { return existing_; }
  // The role that will own it.
  catalog::Id owner() const;
  // IF NOT EXISTS found one: the statement answers with leave().
  bool settled() const { return existing_ != nullptr && creation_.mode == Creation::Mode::IfNotExists; }
  ResultSet leave();
  // Whether put() changes the existing object, and so keeps what it holds.
  bool in_place() const;
  void copy_grants() { creation_.copy_grants = true; }

  // Stores the comment, body and file of `content`.
  const catalog::Object& put(catalog::Object content);
  ResultSet created() const;

 private:
  Context& context_;
  Creation creation_;
  Name name_;
  catalog::Id parent_ = catalog::kAccount;
  const catalog::Object* existing_ = nullptr;
};

// An object that the caller owns. With `optional`, as after IF EXISTS, null if the caller sees none.
const catalog::Object* find_owned(const Context& context, catalog::Kind kind, const Name& name, bool optional);
// Whether it is `container`, or is in it at any depth.
bool lies_within(const catalog::Snapshot& snapshot, const catalog::Object& object, const catalog::Object& container);
// Drops an object that the caller owns, with all that it holds.
void drop(Context& context, const catalog::Object& object, Span place = {});

// What narrows a SHOW: LIKE 'pattern' before its IN clause; STARTS WITH 'text' and LIMIT n [FROM 'name'] after it.
class Narrowing {
 public:
  // Reads LIKE.
  explicit Narrowing(sql::Parser& parser);
  void read_rest(sql::Parser& parser);

  bool admits(const std::string& name) const;
  // How many of `count` admitted rows are shown.
  std::size_t shown(std::size_t count) const { return std::min(count, limit_); }

 private:
  std::string pattern_;
  std::string prefix_;
  std::string after_;
  std::size_t limit_ = SIZE_MAX;
};

// The objects of a kind that the caller sees in a database or schema, or for null in the account, by full name.
std::vector<const catalog::Object*> visible_in(const Context& context, const catalog::Object* container,
                                               catalog::Kind kind);
// The database or schema that IN names or, without it, the current one. Null stands for the account.
const catalog::Object* read_container(const Context& context, sql::Parser& parser, catalog::Kind kind);

// The objects of a kind that the caller sees, by full name, narrowed by the clauses of SHOW that are next:
// LIKE 'pattern', IN {ACCOUNT | DATABASE [d] | SCHEMA [s]}, STARTS WITH 'text' and LIMIT n [FROM 'name'].
std::vector<const catalog::Object*> read_listing(Context& context, sql::Parser& parser, catalog::Kind kind);
// One row each. Fills created_on, name, database_name, schema_name, owner and comment; other columns are NULL.
ResultSet describe_objects(const Context& context, const std::vector<const catalog::Object*>& objects,
                           const std::vector<std::string>& columns);

// As SQL's ILIKE.
bool like(std::string_view text, std::string_view pattern);

}  // namespace glossa::session
