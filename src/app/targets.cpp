#include "app/targets.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/statements.h"
#include "base/text.h"

namespace glossa::app {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;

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

void require_cortex_role(const Context& context, Kind target) {
  for (const char* name : {"CORTEX_USER", target == Kind::Agent ? "CORTEX_AGENT_USER" : "CORTEX_ANALYST_USER"}) {
    if (context.access().inherits(context.find(Kind::DatabaseRole, {{name}}).id)) return;
  }
  throw Error(ErrorKind::Denied, "Insufficient privileges to ask questions.")
      .code("003001")
      .hint(
          fmt::format("role {} needs the database role SNOWFLAKE.CORTEX_USER", show_identifier(context.caller().role)));
}

// With no agent to ask and no view named, a question goes to whichever view can answer it.
std::vector<analyst::Tool> all_views(const Context& context, const Target& target) {
  if (target.agent || target.view || !fitting(context, Kind::Agent, {}).empty()) return {};
  std::vector<analyst::Tool> tools;
  for (const Object* view : fitting(context, Kind::SemanticView, {})) {
    const Name name = context.snapshot().name_of(*view);
    tools.push_back({lower(name.show()), name});
  }
  return tools;
}

}  // namespace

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

const Object* visible_target(const Context& context, const Target& target) {
  try {
    if (target.specification || target.models.size() > 1) return nullptr;
    if (target.models.empty()) return &find_target(context, target);
    const Name& view = target.models.front().view;
    return view.parts.empty() ? nullptr : &context.find(Kind::SemanticView, view);
  } catch (const Error&) {
    return nullptr;
  }
}

Respondent find_respondent(const Context& context, const Target& target) {
  if (target.specification) {
    require_cortex_role(context, Kind::Agent);
    return {nullptr, *target.specification};
  }
  if (!target.models.empty()) {
    require_cortex_role(context, Kind::SemanticView);
    const Name& view = target.models.front().view;
    const bool one_view = target.models.size() == 1 && !view.parts.empty();
    Respondent analyst{one_view ? &context.find(Kind::SemanticView, view) : nullptr,
                       agent::analysts_only(target.models)};
    analyst.specification.rejects_inaccessible_tools = true;
    return analyst;
  }
  if (std::vector<analyst::Tool> views = all_views(context, target); views.size() > 1) {
    require_cortex_role(context, Kind::SemanticView);
    return {nullptr, agent::analysts_only(std::move(views))};
  }
  const Object& object = find_target(context, target);
  require_cortex_role(context, object.kind);
  session::require(context.access(), object, object.kind == Kind::Agent ? "USAGE" : "SELECT");
  if (object.kind == Kind::Agent) return {&object, agent::stored_specification(context.snapshot(), object)};
  return {&object, agent::analysts_only({{"analyst", context.snapshot().name_of(object)}})};
}

void require_tools(Context& context, const agent::Specification& specification, analyst::ValueIndexes& indexes,
                   bool is_agent) {
  const session::Caller caller = context.caller();
  std::string faults;
  const auto check = [&](const std::string& tool, std::string_view type, const auto& open) {
    try {
      open();
    } catch (const Error& error) {
      if (!is_agent || (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Denied)) throw;
      faults +=
          fmt::format("{}TOOL_NOT_ACCESSIBLE: {} ({}) - {}", faults.empty() ? "" : "\n", tool, type, error.message());
    }
    context.become(caller);  // a tool chooses its own warehouse
  };
  for (const analyst::Tool& tool : specification.analysts) {
    check(tool.name, agent::kAnalystType, [&] { return analyst::ViewSource(context, tool, indexes); });
  }
  for (const Name& server : specification.mcp_servers) {
    check(server.show(), "mcp", [&] { context.find(Kind::McpServer, server, "USAGE"); });
  }
  if (!faults.empty()) throw Error(ErrorKind::Denied, faults).code("399569");
}

}  // namespace glossa::app
