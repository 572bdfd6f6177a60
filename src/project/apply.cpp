#include "project/apply.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <list>

#include "agent/statements.h"
#include "ontology/file.h"
#include "project/changes.h"
#include "project/files.h"
#include "session/ontology.h"
#include "session/semantic_views.h"
#include "session/session.h"

namespace glossa::project {
namespace {

using session::Context;

// A file, and how far it has been applied.
struct Part {
  Source source;
  session::Caller caller;  // USE holds to the end of its file
  std::deque<sql::Parser> statements;
  std::optional<Yaml> document;
  std::optional<Error> obstacle;

  bool done() const { return statements.empty() && !document; }
};

// Grants and agents speak of other objects without needing them, so they wait until every file has had its turn.
bool comes_late(sql::Parser statement) {
  if (!statement.accept("CREATE")) return statement.at("GRANT");
  return statement.at("AGENT") || statement.at("OR REPLACE AGENT");
}

// Goes on until the file ends or names something that does not exist yet, which another file may define.
// Returns whether it got any further.
bool advance(Context& context, Part& part, bool late) {
  if (part.done()) return false;
  const std::size_t left = part.statements.size();
  context.become(part.caller);
  context.edit().set_origin(std::filesystem::canonical(part.source.name()));
  try {
    if (part.document && (late || kind_of(*part.document) != YamlKind::Agent)) {
      within(part.source, [&] { apply_document(context, *part.document, part.source); });
      part.document.reset();
    }
    for (; !part.statements.empty() && (late || !comes_late(part.statements.front())); part.statements.pop_front()) {
      session::execute(context, part.statements.front());
      part.caller = context.caller();
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound) throw;
    part.obstacle = error;
  }
  return part.done() || part.statements.size() < left;
}

std::list<Part> read_parts(const std::vector<std::string>& paths, const session::Caller& caller) {
  std::list<Part> parts;
  for (const std::string& path : find_files(paths)) {
    Part& part = parts.emplace_back(read_source(path), caller);
    within(part.source, [&] {
      if (is_script(path)) {
        part.statements.append_range(sql::Parser::script(part.source));
      } else {
        kind_of(part.document.emplace(parse_yaml(part.source)));
      }
    });
  }
  parts.sort([](const Part& a, const Part& b) { return !a.document && b.document; });
  return parts;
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

ResultSet apply(Context& context, const std::vector<std::string>& paths, bool prune) {
  const session::Caller caller = context.caller();
  std::list<Part> parts = read_parts(paths, caller);
  for (const bool late : {false, true}) {
    for (bool progress = true; progress;) {
      progress = false;
      for (Part& part : parts) progress |= advance(context, part, late);
    }
    parts.sort([](const Part& a, const Part& b) { return a.document && !b.document; });
  }
  for (const Part& part : parts) {
    if (!part.done()) throw Error(*part.obstacle);
  }

  context.become(caller);
  context.edit().set_origin("");
  if (prune) drop_abandoned(context, paths);
  return list_changes(context.edit(), context.access().role());
}

}  // namespace glossa::project
