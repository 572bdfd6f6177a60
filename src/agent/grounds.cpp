#include "agent/grounds.h"

#include <algorithm>

#include "agent/sense.h"
#include "base/json.h"
#include "ontology/review.h"
#include "session/clearance.h"
#include "session/stages.h"
#include "sql/render.h"

namespace glossa::agent {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;

bool holds(const Context& context, Kind kind, const Name& qualified, std::string_view privilege) {
  const Object* object = session::lookup(context.snapshot(), kind, qualified);
  return object != nullptr && context.access().sees(*object) && context.access().has(*object, privilege);
}

bool reads_domain(const Context& context, catalog::Id id) {
  const Object* domain = context.snapshot().find(id);
  return domain != nullptr && ontology::level(context.access(), *domain) != ontology::Level::None;
}

bool binds(Context& context, const session::Namespace& home, const std::string& query) {
  try {
    session::Scope(context, context.access().role(), home).bind(sql::parse_query({"query", query}));
    return true;
  } catch (const Error&) {
    return false;
  }
}

// A node is only ever shown as domain.node.
bool mentions(const turns::Turn& turn, const Object& domain) {
  const std::string mark = domain.name + ".";
  const std::string quoted = dump(mark);
  const std::string_view escaped = std::string_view(quoted).substr(1, quoted.size() - 2);
  return std::ranges::contains(turn.definitions, domain.id, &ontology::Node::domain_id) ||
         turn.reply.text.contains(mark) || std::ranges::any_of(turn.results, [&](const turns::ToolResult& result) {
           return result.content.contains(mark) || result.content.contains(escaped);
         });
}

// Objects are kept by name, since a table that is loaded anew is another object.
class Gathering {
 public:
  explicit Gathering(Context& context) : context_(context) {}

  void add(Kind kind, const Name& name, std::string_view privilege) {
    const Name qualified = session::qualify(context_.caller().current, kind, name);
    if (!holds(context_, kind, qualified, privilege)) return;
    grounds_["objects"].push_back(Json::array({info(kind).keyword, qualified.parts, privilege}));
  }

  void add(const analyst::Tool& tool) {
    const analyst::SemanticModel model = analyst::load_model(context_, tool);
    if (!tool.view.parts.empty()) add(Kind::SemanticView, tool.view, "SELECT");
    if (!tool.model_file.empty()) {
      for (const char* right : {"READ", "WRITE"})
        add(Kind::Stage, session::parse_stage_path(tool.model_file).stage, right);
    }
    for (const semantic::Table& table : model.view->tables) {
      if (!table.definition) {
        add(Kind::Table, session::qualify(model.home, Kind::Table, table.base), "SELECT");
        // Its cached values may have been used without its being read.
        if_usable([&] { session::Scope(context_, context_.access().role(), model.home).columns_of(table); });
        continue;
      }
      add_query(model.home, sql::render(*table.definition, sql::Dialect::Snowflake));
    }
  }

  void add_query(const session::Namespace& home, const std::string& query) {
    if (binds(context_, home, query)) grounds_["queries"].push_back(Json::array({home.database, home.schema, query}));
  }

  void add_context(const Name& name) {
    add(Kind::Context, name, "USAGE");
    for (const Object* object : gather(context_, context_.find(Kind::Context, name)).objects) {
      if (object->kind != Kind::SemanticView) continue;
      if_usable([&] { add(analyst::Tool{.view = context_.snapshot().name_of(*object)}); });
    }
  }

  void add_domains(const turns::Turn* turn) { grounds_["domains"] = domains_named(context_, turn); }

  // What the caller cannot use now, the run could not use either: it read the same snapshot.
  template <class Work>
  static void if_usable(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Failed) throw;
    }
  }

  std::string text() {
    grounds_["clearance"] = session::clearance_of(context_);
    return dump(grounds_);
  }

 private:
  Context& context_;
  Json grounds_ = {{"role", context_.access().role()},
                   {"objects", Json::array()},
                   {"queries", Json::array()},
                   {"domains", Json::array()}};
};

}  // namespace

catalog::Id owner_of(const Context& context) {
  const std::string& name = context.caller().user;
  if (name.empty()) return context.access().role();
  const Object* user = context.snapshot().find(catalog::kAccount, Kind::User, name);
  if (user == nullptr) throw session::not_found(context.access(), Kind::User, {{name}});
  return user->id;
}

std::vector<catalog::Id> domains_named(const Context& context, const turns::Turn* turn) {
  std::vector<catalog::Id> named;
  for (const Object* domain : context.snapshot().children(catalog::kAccount)) {
    if (domain->kind != Kind::Domain || !reads_domain(context, domain->id)) continue;
    if (turn == nullptr || mentions(*turn, *domain)) named.push_back(domain->id);
  }
  return named;
}

std::string grounds_of(Context& context, const Object* target, const Specification& specification,
                       const turns::Turn* turn) {
  // But for a view's own answer, a reply may draw on every tool: for examples, for choices, or for what a model was
  // told.
  const bool by_calls =
      turn != nullptr && turn->table.view && turn->reply.outcome == turns::Outcome::Answer && turn->usage.empty();
  const auto used = [&](const std::string& tool) {
    return !by_calls || std::ranges::contains(turn->tools, tool, &turns::ToolCall::name);
  };
  Gathering grounds(context);
  if (target != nullptr && target->kind == Kind::Agent) {
    grounds.add(Kind::Agent, context.snapshot().name_of(*target), "USAGE");
  }
  for (const analyst::Tool& tool : specification.analysts) {
    if (used(tool.name)) Gathering::if_usable([&] { grounds.add(tool); });
  }
  for (const ToolSpec& tool : specification.tools) {
    if (tool.function && used(tool.name))
      Gathering::if_usable([&] { grounds.add(Kind::Function, *tool.function, "USAGE"); });
  }
  for (const Name& server : specification.mcp_servers) {
    Gathering::if_usable([&] { grounds.add(Kind::McpServer, server, "USAGE"); });
  }
  if (!specification.sense_tool.empty()) Gathering::if_usable([&] { grounds.add_context(specification.sense); });
  grounds.add_domains(turn);
  return grounds.text();
}

std::string grounds_of(Context& context, const session::Namespace& home, const std::string& query) {
  Gathering grounds(context);
  grounds.add_query(home, query);
  return grounds.text();
}

std::string grounds_of(Context& context, const Object& used) {
  Gathering grounds(context);
  grounds.add(used.kind, context.snapshot().name_of(used), "USAGE");
  return grounds.text();
}

std::string unknown_grounds(Context& context) { return dump({{"clearance", session::clearance_of(context)}}); }

bool asked_by_same_tenant(const Context& context, const std::string& grounds) {
  return grounds.empty() || session::of_same_tenant(context, Json::parse(grounds).value("clearance", ""));
}

bool still_hold(Context& context, const std::string& grounds) {
  if (grounds.empty()) return false;
  const Json all = Json::parse(grounds);
  const auto holds_object = [&](const Json& one) {
    const auto kinds = catalog::kinds();
    const Kind kind = std::ranges::find(kinds, one[0].get<std::string_view>(), &catalog::KindInfo::keyword)->kind;
    return holds(context, kind, {one[1].get<std::vector<std::string>>()}, one[2].get<std::string_view>());
  };
  const auto binds_query = [&](const Json& one) {
    return binds(context, {one[0].get<std::string>(), one[1].get<std::string>()}, one[2].get<std::string>());
  };
  return all.contains("role") && context.access().inherits(all.at("role").get<catalog::Id>()) &&
         std::ranges::all_of(all.at("objects"), holds_object) && std::ranges::all_of(all.at("queries"), binds_query) &&
         std::ranges::all_of(all.at("domains"),
                             [&](const Json& id) { return reads_domain(context, id.get<catalog::Id>()); }) &&
         session::still_cleared(context, all.value("clearance", ""));
}

}  // namespace glossa::agent
