#include "app/provenance.h"

#include <algorithm>
#include <ranges>

#include "agent/grounds.h"
#include "analyst/analysis_json.h"
#include "base/text.h"
#include "session/clearance.h"
#include "session/stages.h"
#include "session/users.h"

namespace glossa::app {
namespace {

using catalog::Kind;
using session::Context;
using Respondent = turns::Origin::Respondent;

constexpr std::size_t kMaxLoggedNameBytes = 1000;

// As Cortex Analyst's log spells it; "" for a model that came with the request.
std::string model_name(const Context& context, const analyst::Tool& tool) {
  const session::Namespace& current = context.caller().current;
  try {
    if (!tool.view.parts.empty()) return session::qualify(current, Kind::SemanticView, tool.view).show();
    if (tool.model_file.empty()) return "";
    const session::StagePath file = session::parse_stage_path(tool.model_file);
    return session::StagePath{session::qualify(current, Kind::Stage, file.stage), file.path}.show();
  } catch (const Error&) {
    return tool.view.show() + tool.model_file;  // the run is refused for the same reason
  }
}

std::string given_name(const Context& context, const Target& target) {
  if (!target.models.empty()) return model_name(context, target.models.front());
  return target.agent.value_or(target.view.value_or(Name())).show();
}

// ORDERS is not named by ORDERS_2025.
bool names_table(std::string_view sql, std::string_view table) {
  for (std::size_t at = 0; (at = sql.find(table, at)) != std::string_view::npos;) {
    at += table.size();
    if (at == sql.size() || std::string_view(" \n,)").contains(sql[at])) return true;
  }
  return false;
}

// The one that gave the table, else the last that was called.
const analyst::Tool* analyst_used(const agent::Specification& specification, const turns::Turn& turn) {
  for (const turns::ToolCall& call : std::views::reverse(turn.tools)) {
    if (turn.table.view && call.id != turn.table.call) continue;
    const auto tool = std::ranges::find(specification.analysts, call.name, &analyst::Tool::name);
    if (tool != specification.analysts.end()) return &*tool;
  }
  return nullptr;
}

// A question for Analyst or the ontology is kept whatever it names, as the user's is.
std::vector<std::string> quoting_calls(const turns::Turn& turn, bool follows_another) {
  bool has_results = follows_another && std::ranges::any_of(turn.usage, &turns::Usage::orchestrates);
  std::vector<std::string> calls;
  for (const turns::ToolCall& call : turn.tools) {
    if (call.type == agent::kSearchType) continue;
    if (has_results && call.type != agent::kAnalystType) calls.push_back(call.id);
    has_results = true;
  }
  return calls;
}

}  // namespace

turns::Provenance provenance_of(const Context& context, const Run& run, const catalog::Object* target) {
  const bool to_view =
      target != nullptr ? target->kind == Kind::SemanticView : run.target.view || !run.target.models.empty();
  turns::Origin origin{.owner = agent::owner_of(context),
                       .role = context.access().role(),
                       .target = target != nullptr ? target->id : 0,
                       .respondent = to_view ? Respondent::View : Respondent::Agent,
                       .target_name = target != nullptr
                                          ? context.snapshot().name_of(*target).show()
                                          : given_name(context, run.target).substr(0, kMaxLoggedNameBytes),
                       .user = context.circumstances().user,
                       .role_name = context.caller().role,
                       .surface = run.surface};
  if (to_view) origin.view = origin.target_name;
  if (!context.caller().user.empty()) {
    origin.user_id = std::to_string(origin.owner);
    origin.email = session::Properties(context.snapshot().at(origin.owner)).text("EMAIL");
  }
  return {std::move(origin), run.request_id, run.asked, std::ssize(run.request.earlier) + 1};
}

void add_sources(Context& context, const agent::Specification& specification, const turns::Turn& turn,
                 turns::Provenance& provenance) {
  provenance.clearance = session::clearance_of(context);
  turns::Origin& origin = provenance.origin;
  const std::shared_ptr<const semantic::View>& view = turn.table.view;
  if (const analyst::Tool* tool = analyst_used(specification, turn)) {
    origin.view = model_name(context, *tool).substr(0, kMaxLoggedNameBytes);
  } else if (view && origin.view.empty()) {
    origin.view = view->name.show();
  }
  // Of several models, the one that answered counts as asked. Any other reply may quote them all.
  if (origin.respondent == Respondent::View && origin.target == 0) {
    origin.target_name = origin.view;
    const bool stored = view && view->name.parts.size() == 3 && view->name.show() == origin.view;
    if (const auto* object = stored ? session::lookup(context.snapshot(), Kind::SemanticView, view->name) : nullptr) {
      origin.target = object->id;
    }
  }
  const bool may_name_nodes = origin.respondent == Respondent::Agent || !turn.definitions.empty();
  if (may_name_nodes) provenance.domains = agent::domains_named(context, &turn);
  provenance.quoting = quoting_calls(turn, provenance.position > 1);
  provenance.used_tools = std::ranges::any_of(turn.tools, [](const turns::ToolCall& call) {
    return call.type != agent::kSearchType && call.type != agent::kAnalystType && call.type != agent::kSenseType;
  });
  if (!view) return;
  if (turn.table.analysis) provenance.analysis = dump(analyst::write_analysis(*turn.table.analysis, *view));
  const std::string sql = upper(turn.table.sql);
  for (const semantic::Table& table : view->tables) {
    Name name = table.base;
    const std::size_t missing = 3 - name.parts.size();
    if (name.parts.empty() || (missing > 0 && view->name.parts.size() < 3)) continue;
    name.parts.insert_range(name.parts.begin(), std::span(view->name.parts).first(missing));
    if (names_table(sql, upper(name.show()))) provenance.tables.push_back(name.show());
  }
}

}  // namespace glossa::app
