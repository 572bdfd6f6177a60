#pragma once

// Sets of cases: a file's, a stored suite's, or a view's verified queries.
// On a stored suite, USAGE reads and runs it, MODIFY changes its cases, and MONITOR shows the runs of others.

#include "evals/cases.h"
#include "session/context.h"

namespace glossa::evals {

inline constexpr std::size_t kMaxSuiteBytes = std::size_t{4} << 20;

// Whom cases are put to.
struct Target {
  catalog::Kind kind = catalog::Kind::Agent;  // or SemanticView or ExternalAgent
  Name name;                                  // no parts if none is named
  std::optional<Name> connection;             // then `name` is a semantic view of that account

  bool named() const { return !name.parts.empty(); }
};

// Reads AGENT a, EXTERNAL AGENT a or SEMANTIC VIEW v.
Target read_target(sql::Parser& parser);

struct Suite {
  enum class Origin { File, Stored, Verified };

  Origin origin = Origin::File;
  std::string name;  // a file's path, or a stored suite's full name
  catalog::Id id = 0;
  Target target;
  std::vector<Case> cases;
};

Suite file_suite(const std::string& path);
Suite stored_suite(const session::Context& context, const catalog::Object& object);
// A case for each of the view's verified queries, with its SQL as the gold.
Suite verified_suite(session::Context& context, const catalog::Object& view);

// A suite that the caller sees. With no current schema, its name may be cut short while only one fits it.
const catalog::Object& find_suite(const session::Context& context, const Name& name, std::string_view privilege);

// Cases that were added to the suite that this alters stay, unless `cases` has their ids.
ResultSet create_suite(session::Context& context, const session::Creation& creation, Target target,
                       const std::vector<Case>& cases, const std::string& comment);
// One with the id of a stored case takes its place.
ResultSet add_cases(session::Context& context, const Name& suite, const std::vector<Case>& cases);
ResultSet drop_case(session::Context& context, const Name& suite, const std::string& id);

// The semantic views that are asked about by the external agent's suites, as far as the caller sees them.
// A case that names no view is put to all the agent's.
std::vector<std::string> models_asked(const session::Context& context, const catalog::Object& agent);

// CREATE, SHOW and DESCRIBE.
void add_suite_statements(session::Registry& registry);

}  // namespace glossa::evals
