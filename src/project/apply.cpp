#include "project/apply.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <list>

#include "agent/statements.h"
#include "base/text.h"
#include "ontology/file.h"
#include "project/changes.h"
#include "project/export.h"
#include "project/files.h"
#include "session/ontology.h"
#include "session/semantic_views.h"
#include "session/session.h"

namespace glossa::project {
namespace {

using session::Context;

// Grants and agents speak of other objects without needing them, so they wait until every file has had its turn. What
// ends the caller's right to make further changes waits for those too.
enum class Phase { Definitions, Grants, Last };

// A file, and how far it has been applied.
struct Part {
  const Source& source;
  const std::string& origin;
  session::Caller caller;  // USE holds to the end of its file
  std::deque<sql::Parser> statements;
  std::optional<Yaml> document;
  std::optional<Error> obstacle;
  // Its first GRANT ... ON ALL and the grants and revocations after that, each with whom it ran as.
  std::vector<std::pair<session::Caller, sql::Parser>> sweeping;
  std::set<std::string> swept;  // the first word of each kind that those are on, in the singular
  bool creates_later = false;   // an object of such a kind

  bool done() const { return statements.empty() && !document; }
};

Phase phase_of(sql::Parser statement) {
  if (statement.at("GRANT OWNERSHIP")) return Phase::Last;
  if (!statement.accept("CREATE")) return statement.at("GRANT") ? Phase::Grants : Phase::Definitions;
  statement.accept("OR REPLACE");
  statement.accept("SECURE");
  return statement.at("AGENT") ? Phase::Grants : Phase::Definitions;
}

Phase phase_of(const Yaml& document, const Source& source) {
  if (source.text().starts_with(kLastMark)) return Phase::Last;
  return kind_of(document) == YamlKind::Agent ? Phase::Grants : Phase::Definitions;
}

void note_sweeping(Part& part, const sql::Parser& statement) {
  if (sql::Parser kind = statement; kind.accept("CREATE")) {
    for (const char* modifier : {"OR REPLACE", "SECURE", "TRANSIENT"}) kind.accept(modifier);
    part.creates_later = part.creates_later || part.swept.contains(lower(kind.peek().text));
  }
  if ((!statement.at("GRANT") && !statement.at("REVOKE")) || phase_of(statement) == Phase::Last) return;
  sql::Parser rest = statement;
  while (!rest.at_end() && !rest.accept("ON ALL")) rest.next();
  if (!rest.at_end()) part.swept.insert(singular(lower(rest.peek().text)));
  if (!rest.at_end() || !part.sweeping.empty()) part.sweeping.emplace_back(part.caller, statement);
}

// On the next apply, a GRANT ... ON ALL would cover what this one made after it. So it does now, unless its own file
// made that, and so may have meant to leave it out.
void sweep_again(Context& context, const Part& part) {
  if (part.sweeping.empty()) return;
  const auto count_changes = [&] { return list_changes(context.edit(), context.access().role()).rows.size(); };
  context.become(part.caller);
  context.edit().set_origin(part.origin);
  const std::size_t before = part.creates_later ? count_changes() : 0;
  for (const auto& [caller, statement] : part.sweeping) {
    context.become(caller);
    session::execute(context, statement);
  }
  context.become(part.caller);
  if (!part.creates_later || count_changes() == before) return;
  throw invalid(fmt::format("{}: on the next apply, a GRANT ... ON ALL would also cover what is created after it",
                            part.source.name()))
      .hint("move the grant below that, or name each object that it is for");
}

// Goes on until the file ends or names something that does not exist yet, which another file may define.
// Returns whether it got any further.
bool advance(Context& context, Part& part, Phase phase) {
  if (part.done()) return false;
  const std::size_t left = part.statements.size();
  const std::size_t objects = context.snapshot().objects().size();
  context.become(part.caller);
  context.edit().set_origin(part.origin);
  try {
    if (part.document && phase_of(*part.document, part.source) <= phase) {
      within(part.source, [&] { apply_document(context, *part.document, part.source); });
      part.document.reset();
    }
    for (; !part.statements.empty() && phase_of(part.statements.front()) <= phase; part.statements.pop_front()) {
      session::execute(context, part.statements.front());
      note_sweeping(part, part.statements.front());
      part.caller = context.caller();
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound) throw;
    part.obstacle = error;
  }
  return part.done() || part.statements.size() < left || context.snapshot().objects().size() > objects;
}

void read_schema_mark(const std::string& text, session::Caller& caller) {
  if (!text.starts_with(kSchemaMark)) return;
  const Source written("schema", text.substr(kSchemaMark.size(), text.find('\n') - kSchemaMark.size()));
  const Name schema = within(written, [&] { return sql::parse_name(written); });
  if (schema.parts.size() != 2) throw invalid(schema.show() + " is not a schema").hint("write DB.SCHEMA");
  caller.current = {schema.parts[0], schema.parts[1]};
}

Part read_part(const ProjectFile& file, const session::Caller& caller) {
  Part part{file.source, file.origin, caller};
  within(part.source, [&] {
    if (is_script(part.source.name())) {
      part.statements.append_range(sql::Parser::script(part.source));
    } else {
      kind_of(part.document.emplace(parse_yaml(part.source)));
      read_schema_mark(part.source.text(), part.caller);
    }
  });
  return part;
}

// Counts the object as applied from the current file, as it is, with the parts that its file defines too.
void adopt(Context& context, const catalog::Object& object) {
  using catalog::Kind;
  if (object.kind == Kind::Node && ontology::read_node(context.snapshot(), object).edits != 0) return;
  context.edit().put(object);
  if (object.kind == Kind::Account || object.kind == Kind::Database || object.kind == Kind::Schema) return;
  for (const catalog::Object* child : context.snapshot().children(object.id)) {
    if (child->kind != Kind::Token) adopt(context, *child);
  }
}

// A file that is just what `glossa export` would write now is not run: its object may be one that the caller could
// not make again, for want of a secret or of its owner's role.
std::list<Part> parts_to_run(Context& context, const Project& project) {
  std::map<std::string, catalog::Id> current;
  std::set<std::string> stems;
  for (const ProjectFile& file : project.files) stems.insert(stem_of(file.origin));
  for (ExportedFile& file : export_objects(context, &stems)) current[std::move(file.text)] = file.object;
  std::list<Part> parts;
  for (const ProjectFile& file : project.files) {
    const auto same = current.find(file.source.text());
    if (same == current.end()) {
      parts.push_back(read_part(file, context.caller()));
    } else if (!file.source.text().starts_with(kLastMark)) {
      context.edit().set_origin(file.origin);
      adopt(context, context.snapshot().at(same->second));
    }
  }
  parts.sort([](const Part& a, const Part& b) { return !a.document && b.document; });
  return parts;
}

// APPLY PROJECT name [PLAN] [PRUNE] [FORCE] FILES ('path' = 'text', ...)
ResultSet apply_statement(Context& outer, sql::Parser& parser) {
  if (outer.mode() != Context::Mode::Read) throw invalid("APPLY PROJECT is a transaction, and cannot be part of one");
  // A project's name is its role's own, so that no other role's can prune it.
  const std::string root = fmt::format("project {} {:?}", outer.access().role(), parser.identifier());
  std::set<std::string> options;
  while (parser.at("PLAN") || parser.at("PRUNE") || parser.at("FORCE")) options.insert(parser.next().text);
  parser.expect("FILES (");
  Project project{.roots = {root}};
  do {
    const std::string path = parser.string();
    parser.expect("=");
    project.files.push_back({{path, parser.string()}, root + "/" + path});
  } while (parser.accept(","));
  parser.expect(")");
  parser.expect_end();

  Context context(outer.services(), outer.caller(), Context::Mode::Apply);
  Applied applied = apply(context, project, options.contains("PRUNE"));
  if (!options.contains("FORCE")) applied.refuse_to_undo_edits("add FORCE");
  if (!options.contains("PLAN")) context.commit();
  outer.warnings().append_range(context.warnings());
  return std::move(applied.changes);
}

ResultSet export_statement(Context& context, sql::Parser& /*parser*/) {
  ResultSet result = session::text_columns({"path", "text"});
  for (ExportedFile& file : export_catalog(context))
    result.rows.push_back({std::move(file.path), std::move(file.text)});
  return result;
}

}  // namespace

void apply_document(Context& context, const Yaml& document, const Source& source) {
  switch (kind_of(document)) {
    case YamlKind::SemanticView:
      return session::apply_semantic_yaml(context, document, source);
    case YamlKind::Agent:
      return agent::apply_file(context, document);
    case YamlKind::Ontology:
      ontology::Steward steward = session::as_steward(context);
      if (const int drafts =
              ontology::apply_file(steward, document, context.caller().current.name(), context.warnings());
          drafts > 0) {
        context.warn("awaiting_approval",
                     fmt::format("{}: {} of its nodes and links became drafts, since role {} may not approve them.",
                                 source.name(), drafts, context.caller().role));
      }
  }
}

Project read_project(const std::vector<std::string>& paths) {
  Project project;
  for (const std::string& path : find_files(paths)) {
    project.files.push_back({read_source(path), std::filesystem::canonical(path)});
  }
  for (const std::string& path : paths) project.roots.push_back(std::filesystem::canonical(path));
  return project;
}

void Applied::refuse_to_undo_edits(std::string_view force) const {
  std::string diffs;
  for (const Difference& one : differences) {
    if (one.undoes_edit) diffs += fmt::format("\n{}:\n{}", one.subject, one.diff);
  }
  if (diffs.empty()) return;
  diffs.pop_back();
  throw invalid("nothing was applied: it would undo what was changed since the last apply (- is now, + would be)\n" +
                diffs)
      .hint(
          fmt::format("to keep those changes, copy them into the files (an export has them); to undo them, {}", force));
}

Applied apply(Context& context, const Project& project, bool prune) {
  const session::Caller caller = context.caller();
  std::list<Part> parts = parts_to_run(context, project);
  for (const Phase phase : {Phase::Definitions, Phase::Grants, Phase::Last}) {
    for (bool progress = true; progress;) {
      progress = false;
      for (Part& part : parts) progress |= advance(context, part, phase);
    }
    for (const Part& part : parts) {
      if (phase == Phase::Grants) sweep_again(context, part);
    }
    parts.sort([](const Part& a, const Part& b) { return a.document && !b.document; });
  }
  for (const Part& part : parts) {
    if (!part.done()) throw Error(*part.obstacle);
  }

  context.become(caller);
  context.edit().set_origin("");
  if (prune) drop_abandoned(context, project.roots);
  return {list_changes(context.edit(), context.access().role()), settle_edits(context)};
}

ResultSet apply(Context& context, const std::vector<std::string>& paths, bool prune) {
  Applied applied = apply(context, read_project(paths), prune);
  applied.refuse_to_undo_edits("run glossa apply --force");
  return std::move(applied.changes);
}

void add_project_statements(session::Registry& registry) {
  // The first makes a transaction of its own.
  registry.statements.push_back({"APPLY PROJECT", session::Statement::Effect::Reads, apply_statement});
  registry.statements.push_back({"EXPORT PROJECT", session::Statement::Effect::Reads, export_statement});
}

}  // namespace glossa::project
