#include "app/home.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "agent/mcp_servers.h"
#include "agent/orchestrator.h"
#include "agent/sense.h"
#include "agent/statements.h"
#include "app/hosted_mcp.h"
#include "base/text.h"
#include "project/drift.h"
#include "project/import.h"
#include "session/ontology.h"

namespace glossa::app {
namespace {

namespace fs = std::filesystem;
using catalog::Kind;
using catalog::Object;
using session::Context;

std::string prepare(const std::string& folder) {
  try {
    if (fs::create_directories(folder) || fs::is_empty(folder)) fs::permissions(folder, fs::perms::owner_all);
    fs::create_directory(fs::path(folder) / "tables");
    return fs::canonical(folder);
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::Failed, fmt::format("cannot use {} as a home: {}", folder, error.code().message()));
  }
}

// The visible objects whose full names end in `name`.
std::vector<const Object*> fitting(const Context& context, Kind kind, const Name& name) {
  std::vector<const Object*> found = context.snapshot().all(kind);
  std::erase_if(found, [&](const Object* object) {
    const std::vector<std::string> parts = context.snapshot().name_of(*object).parts;
    return !context.access().sees(*object) || !std::equal(name.parts.rbegin(), name.parts.rend(), parts.rbegin());
  });
  return found;
}

std::string list(const Context& context, const std::vector<const Object*>& objects) {
  std::vector<std::string> names;
  names.reserve(objects.size());
  for (const Object* object : objects) names.push_back(context.snapshot().name_of(*object).show());
  return enumerate(names, "or");
}

const Object& find_target(const Context& context, const Target& target) {
  const bool is_agent = target.agent || (!target.view && !fitting(context, Kind::Agent, {}).empty());
  const Kind kind = is_agent ? Kind::Agent : Kind::SemanticView;
  const Name name = target.agent.value_or(target.view.value_or(Name{}));
  if (name.parts.size() >= 3) return context.find(kind, name);

  const std::vector<const Object*> found = fitting(context, kind, name);
  const std::string option = target.option_mark + (is_agent ? "agent" : "view");
  if (found.size() == 1) return *found.front();
  if (found.size() > 1) {
    throw invalid(fmt::format("there is more than one {} to ask", lower(info(kind).noun)))
        .hint(fmt::format("pass {} with {}", option, list(context, found)));
  }
  if (name.parts.empty()) {
    throw Error(ErrorKind::NotFound, "there is no agent or semantic view that this role can ask")
        .hint("create one with glossa apply, or try glossa demo");
  }
  const std::string known = list(context, fitting(context, kind, {}));
  throw Error(ErrorKind::NotFound,
              fmt::format("{} '{}' does not exist or not authorized.", info(kind).noun, name.show()))
      .code("002003")
      .hint(known.empty() ? "" : fmt::format("pass {} with {}", option, known));
}

void require_cortex_role(const Context& context, Kind target) {
  for (const char* name : {"CORTEX_USER", target == Kind::Agent ? "CORTEX_AGENT_USER" : "CORTEX_ANALYST_USER"}) {
    if (context.access().inherits(context.find(Kind::DatabaseRole, {{name}}).id)) return;
  }
  throw Error(ErrorKind::Denied, "Insufficient privileges to ask questions.")
      .code("003001")
      .hint(
          fmt::format("role {} needs the database role SNOWFLAKE.CORTEX_USER", show_identifier(context.caller().role)));
}

// A semantic view is asked as an agent with no other tool would ask it.
agent::Specification specification_of(const Context& context, const Object& target) {
  if (target.kind == Kind::Agent) return agent::stored_specification(context.snapshot(), target);
  return agent::analysts_only({{"analyst", context.snapshot().name_of(target)}});
}

}  // namespace

Home::Home(const std::string& folder) : folder_(prepare(folder)), services_(folder_), log_(folder_) {
  agent::add_statements(services_.registry);
  agent::add_sense_statements(services_.registry, log_);
  agent::add_external_mcp_statements(services_.registry);
  add_hosted_mcp_statements(services_.registry);
  project::add_drift_function(services_.registry);
  project::add_import_function(services_.registry);
}

turns::Turn Home::run(const session::Caller& caller, Run run, const turns::Observer& observe) {
  Context context(services_, caller, Context::Mode::Read);
  const Object* object = run.target.specification ? nullptr : &find_target(context, run.target);
  require_cortex_role(context, object != nullptr ? object->kind : Kind::Agent);
  if (object != nullptr) session::require(context.access(), *object, object->kind == Kind::Agent ? "USAGE" : "SELECT");
  const turns::Parties parties{context.access().role(), object != nullptr ? object->id : 0};
  if (run.thread != 0) run.request.earlier = log_.context(run.thread, parties);

  turns::Turn turn{.thread = run.thread,
                   .question = run.request.question.substr(0, reader::kMaxQuestionBytes),
                   .now = context.circumstances().now};
  const turns::Sink emit = [&](turns::Event event) {
    if (observe) observe(event);
    turn.add(std::move(event));
  };
  emit(turns::Started{turn.thread, turn.id});
  try {
    agent::run(context, object != nullptr ? specification_of(context, *object) : *run.target.specification, indexes_,
               run.request, emit);
  } catch (const Error& error) {
    emit(turns::Reply{turns::Outcome::Error, error.report()});
  }
  log_.record(turn, parties);
  return turn;
}

turns::Turn Home::ask(const session::Caller& caller, const Target& target, const std::string& question,
                      std::int64_t thread) {
  return run(caller, {.target = target, .request = {question}, .thread = thread, .surface = "cli"});
}

std::vector<ontology::Node> Home::search(const session::Caller& caller, const std::string& words, std::size_t limit) {
  if (words.size() > reader::kMaxQuestionBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the search is longer than {} bytes", reader::kMaxQuestionBytes));
  }
  const Context context(services_, caller, Context::Mode::Read);
  const ontology::Glossary glossary = session::open_glossary(context);
  std::vector<ontology::Node> hits;
  for (const ontology::Node* node : session::search_nodes(context, glossary, words, limit))
    hits.push_back(glossary.with_links(*node));
  return hits;
}

analyst::ViewSource Home::open_view(Context& context, const Target& target) {
  return {context, {"analyst", context.snapshot().name_of(find_target(context, target))}, indexes_};
}

}  // namespace glossa::app
