#include "project/drift.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analyst/formula.h"
#include "analyst/governance.h"
#include "base/text.h"
#include "session/definitions.h"
#include "session/ontology.h"
#include "session/ontology_functions.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::project {
namespace {

using analyst::ViewSource;
using ontology::Link;
using ontology::Node;
using ontology::Representation;
using semantic::kNone;
using semantic::Member;
using semantic::MemberId;
using semantic::View;
using Nodes = std::vector<const Node*>;
using Verdict = analyst::FormulaCheck::Verdict;
using enum Finding::Severity;

std::string call(std::string_view function, const std::vector<std::string>& arguments) {
  std::vector<std::string> quoted;
  quoted.reserve(arguments.size());
  for (const std::string& argument : arguments) quoted.push_back(sql::quote_string(argument, sql::Dialect::Snowflake));
  return fmt::format("SELECT SYSTEM${}({});", function, fmt::join(quoted, ", "));
}

std::string bind_call(const std::string& node, const Finding& field) {
  return call(
      "DRAFT_ONTOLOGY_ASSET",
      {node, dump({{"refType", "SEMANTIC_VIEW"}, {"fqn", field.view}, {"dimensionName", field.member}}), "IMPLEMENTS"});
}

// The member over the columns of base tables, so that the members of two views can be compared.
sql::ExprPtr over_base_tables(const View& view, MemberId member) {
  return sql::rewrite(analyst::written_out(view, sql::slot(member)), [&](const sql::ExprPtr& part) -> sql::ExprPtr {
    if (part->kind == sql::Expr::Kind::Slot) {
      return sql::call(view.members[part->slot].non_additive_by.empty() ? "SPECIAL" : "SNAPSHOT",
                       {sql::literal(lower(view.members[part->slot].text))});
    }
    if (part->kind != sql::Expr::Kind::Column) return nullptr;
    const semantic::Table& table = view.tables[view.find_table(part->name.parts[0])];
    return sql::column(table.definition ? table.definition_text : table.base.show(), part->name.last());
  });
}

class Survey {
 public:
  // With `only`, it may leave out what is not about that node.
  explicit Survey(session::Context& context, const Node* only = nullptr)
      : context_(context), glossary_(session::open_glossary(context)), only_(only) {}

  std::vector<Finding> run() && {
    survey_links();
    survey_names();
    analyst::ValueIndexes indexes;
    const auto views = session::visible_in(context_, nullptr, catalog::Kind::SemanticView);
    if (views.empty()) context_.warn("nothing_to_check", "This role sees no semantic view, so no formula was checked.");
    for (const catalog::Object* object : views) {
      const Name name = context_.snapshot().name_of(*object);
      try {
        survey_view(ViewSource(context_, {.view = name}, indexes));
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::Failed) throw;
        findings_.push_back(
            {.type = "VIEW_NOT_CHECKED", .severity = Warn, .message = error.message(), .view = name.show()});
      }
    }
    std::ranges::stable_sort(findings_, {}, &Finding::severity);
    return std::move(findings_);
  }

 private:
  // A member that was met before, under the same name in the same domain.
  struct Namesake {
    std::string place;
    std::string view;
    sql::ExprPtr expr;
  };

  Finding& add(Finding field, const char* type, Finding::Severity severity, std::string message) {
    field.type = type;
    field.severity = severity;
    field.message = std::move(message);
    return findings_.emplace_back(std::move(field));
  }

  void survey_links() {
    for (const catalog::Object* object : context_.snapshot().all(catalog::Kind::Link)) {
      const Node* node = glossary_.find(object->parent);
      if (object->subject != 0 || node == nullptr) continue;
      const Link link = ontology::read_link(context_.snapshot(), *object);
      if (link.status != ontology::Status::Active || !ontology::sees(context_.access(), link)) continue;
      const Representation* one = link.representation();
      const std::string_view validity = session::validity(context_, *one);
      if (validity == "VALID") {
        if (one->kind != Representation::Kind::SemanticView || one->field.empty())
          governed_.emplace(std::pair(one->object.parts, one->field), node);
        continue;
      }
      add({.node = node->qualified(), .domain = node->domain, .view = show_object(*one), .member = show_field(*one)},
          "STALE_BINDING", Warn,
          fmt::format("{} is represented by {}, which is {}: gone, or {}.", node->qualified(), show(*one), validity,
                      validity == "STALE" ? "private" : "hidden from this role"));
    }
  }

  void survey_names() {
    std::map<std::string, std::map<std::string, const Node*>> by_name;
    for (const Node* node : only_ != nullptr ? glossary_.named(only_->name) : glossary_.all())
      by_name[fold(node->name)].emplace(node->domain, node);
    for (const auto& [name, by_domain] : by_name) {
      if (by_domain.size() < 2) continue;
      std::vector<std::string> domains;
      for (const auto& [domain, node] : by_domain) domains.push_back(domain);
      constexpr std::size_t kShown = 5;
      if (domains.size() > kShown)
        domains = {domains[0], domains[1], fmt::format("{} more domains", domains.size() - 2)};
      for (const auto& [domain, node] : by_domain) {
        add({.node = node->qualified(), .domain = domain}, "CROSS_DOMAIN_HOMONYM", Info,
            fmt::format("{} is defined in {}.", node->name, enumerate(domains)));
      }
    }
  }

  // The nodes that describe the columns which the member reads.
  Nodes governed_columns(const View& view, MemberId member) const {
    Nodes nodes;
    sql::contains(*analyst::written_out(view, view.members[member].expr), [&](const sql::Expr& part) {
      if (part.kind != sql::Expr::Kind::Column) return false;
      const auto found =
          governed_.find({view.tables[view.find_table(part.name.parts[0])].base.parts, part.name.last()});
      if (found != governed_.end() && !std::ranges::contains(nodes, found->second)) nodes.push_back(found->second);
      return false;
    });
    return nodes;
  }

  // The domain of a member that is not bound, and how that is known.
  std::pair<std::string, std::string> place(const View& view, MemberId member) const {
    if (const Nodes columns = governed_columns(view, member); !columns.empty())
      return {columns[0]->domain, "LINEAGE_COLUMN"};
    if (const semantic::TableId table = view.members[member].table; table != kNone) {
      if (const auto found = governed_.find({view.tables[table].base.parts, ""}); found != governed_.end())
        return {found->second->domain, "LINEAGE_TABLE"};
    }
    if (const auto found = governed_.find({view.name.parts, ""}); found != governed_.end())
      return {found->second->domain, "LOCATION_MAP"};
    for (const std::string& location : {view.name.parts[0] + "." + view.name.parts[1], view.name.parts[0]}) {
      for (const catalog::Object* domain : ontology::readable_domains(context_.access())) {
        if (std::ranges::contains(ontology::read_domain(*domain).locations, upper(location), upper))
          return {domain->name, "LOCATION_MAP"};
      }
    }
    return {};
  }

  // The nodes that a question would take the member for, by name; those of `domain` if it has any.
  Nodes matching(const ViewSource& source, MemberId id, const std::string& domain) const {
    const Member& member = source.view().members[id];
    Nodes nodes = glossary_.named(semantic::spoken(member.wording()));
    for (const std::string& synonym : member.synonyms) nodes.append_range(glossary_.named(synonym));
    Nodes kept;
    for (const Node* node : nodes) {
      const reader::Term term = analyst::term_of(glossary_, *node, {&source, 1});
      if (std::ranges::contains(analyst::members_of(term, source), id) && !std::ranges::contains(kept, node))
        kept.push_back(node);
    }
    if (std::ranges::contains(kept, domain, &Node::domain))
      std::erase_if(kept, [&](const Node* node) { return node->domain != domain; });
    return kept;
  }

  void survey_view(const ViewSource& source) {
    const View& view = source.view();
    const auto bound = analyst::bound_nodes(glossary_, view);
    for (MemberId id = 0; id < std::ssize(view.members); ++id) {
      const Member& member = view.members[id];
      const bool is_concept = member.kind == Member::Kind::Metric || member.kind == Member::Kind::Dimension;
      if (member.is_private || (!is_concept && member.kind != Member::Kind::Fact)) continue;
      Finding field{.view = view.name.show(), .member = view.show(id), .expression = member.text};
      Nodes nodes;
      for (auto [entry, end] = bound.equal_range(id); entry != end; ++entry) nodes.push_back(entry->second);
      const bool is_bound = !nodes.empty();
      if (!is_bound) {
        std::tie(field.domain, field.domain_source) = place(view, id);
        nodes = matching(source, id, field.domain);
      }
      if (nodes.empty() && is_concept) unmapped(view, id, field);
      for (const Node* node : nodes) {
        if (node->domain != field.domain) field.domain_source = is_bound ? "BINDING" : "NAME";
        field.domain = node->domain;
        field.node = node->qualified();
        if (!is_bound)
          add(field, "GLOSSARY_UNBOUND", Info,
              fmt::format("{} matches {} by name, but is not bound to it.", field.member, field.node))
              .proposed_calls = {bind_call(field.node, field)};
        if (!node->formula.empty() && (only_ == nullptr || node->id == only_->id))
          compare(source, id, *node, field, is_bound);
        if (is_concept) compare_views(view, id, node->name, field);
      }
    }
  }

  void unmapped(const View& view, MemberId id, const Finding& field) {
    const Member& member = view.members[id];
    const bool is_metric = member.kind == Member::Kind::Metric;
    const std::string name = semantic::spoken(member.wording());
    std::vector<std::string> calls;
    if (!field.domain.empty()) {
      calls = {call("DRAFT_ONTOLOGY_TERM", {dump({{"name", name},
                                                  {"domainName", field.domain},
                                                  {"itemKind", is_metric ? "METRIC" : "DIMENSION"},
                                                  {"description", member.description},
                                                  {"formula", is_metric ? member.text : ""}})})};
    }
    add(field, "SV_UNMAPPED", Info, field.member + " has no node.").proposed_calls = calls;
    if (!is_metric) return;
    if (!field.domain.empty()) compare_views(view, id, name, field);
    std::vector<std::string> inputs;
    for (const Node* input : governed_columns(view, id)) {
      inputs.push_back(input->qualified());
      calls.push_back(call("DRAFT_ONTOLOGY_RELATIONSHIP", {inputs.back(), field.domain + "." + name, "DERIVES"}));
    }
    if (inputs.empty()) return;
    add(field, "DERIVES_FROM_GOVERNED_COLUMN", Info, fmt::format("{} is built on {}.", field.member, enumerate(inputs)))
        .proposed_calls = calls;
  }

  void compare(const ViewSource& source, MemberId member, const Node& node, const Finding& field, bool is_bound) {
    const analyst::FormulaCheck check = analyst::check_formula(glossary_, source, node, member);
    const std::string formula = fmt::format("The formula of {}, {},", node.qualified(), node.formula);
    if (check.verdict == Verdict::Agrees) return;
    if (check.verdict == Verdict::AgreesOnData) {
      add(field, "AGREES_ON_CURRENT_DATA", Info,
          fmt::format("{} is not the expression of {}, but agrees on current data.", formula, field.member));
    } else if (check.verdict == Verdict::NotChecked && !check.aggregates) {
      add(field, "NOT_COMPARABLE", Info, fmt::format("{} is not comparable: {}.", formula, check.reason));
    } else {
      const std::string evidence =
          check.verdict == Verdict::NotChecked
              ? "it cannot be evaluated: " + check.reason
              : fmt::format("{} it gives {}, and the view {}", check.group.empty() ? "in total" : "for " + check.group,
                            to_text(check.by_formula), to_text(check.by_view));
      add(field, is_bound ? "EXPRESSION_DRIFT" : "IMPORT_CONFLICT", is_bound ? Blocker : Warn,
          fmt::format("{} differs from {}: {}.", formula, field.member, evidence))
          .proposed_calls = {
          call("DRAFT_ONTOLOGY_TERM_UPDATE", {std::to_string(node.id), dump({{"formula", field.expression}})})};
    }
  }

  void compare_views(const View& view, MemberId member, const std::string& name, const Finding& field) {
    const Namesake own{fmt::format("{} ({})", field.view, field.member), field.view, over_base_tables(view, member)};
    const Namesake& first = namesakes_.try_emplace({field.domain, fold(name)}, own).first->second;
    if (first.view == own.view || sql::same(*first.expr, *own.expr)) return;
    add(field, "CROSS_SV_CONFLICT", Warn,
        fmt::format("{} and {} give {} different expressions.", first.place, own.place, name));
  }

  session::Context& context_;
  ontology::Glossary glossary_;
  const Node* only_;
  std::map<std::pair<std::vector<std::string>, std::string>, const Node*> governed_;  // by object and column, or ""
  std::map<std::pair<std::string, std::string>, Namesake> namesakes_;                 // by domain and name
  std::vector<Finding> findings_;
};

Json drift_of_term(const session::OntologyCall& call) {
  const Node node = call.node(ontology::Prefer::Published);
  std::vector<Finding> findings = Survey(call.context, &node).run();
  std::erase_if(findings,
                [&](const Finding& one) { return one.node != node.qualified() && one.type != "VIEW_NOT_CHECKED"; });
  return to_json(findings);
}

}  // namespace

std::string_view show(Finding::Severity severity) {
  return std::array{"BLOCKER", "WARN", "INFO"}[static_cast<int>(severity)];
}

std::vector<Finding> find_drift(session::Context& context, const std::string& domain) {
  const std::string wanted = domain.empty() ? "" : ontology::find_domain(context.access(), domain).name;
  std::vector<Finding> findings = Survey(context).run();
  std::erase_if(findings, [&](const Finding& one) {
    return !wanted.empty() && one.domain != wanted && one.type != "VIEW_NOT_CHECKED";
  });
  return findings;
}

Json to_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& one : findings) {
    list.push_back({{"type", one.type},
                    {"severity", show(one.severity)},
                    {"message", one.message},
                    {"termName", one.node},
                    {"resolvedDomain", one.domain},
                    {"domainSource", one.domain_source},
                    {"svFqn", one.view},
                    {"fieldName", one.member},
                    {"expression", one.expression},
                    {"proposedCalls", one.proposed_calls}});
  }
  return {{"blockers", std::ranges::count(findings, Blocker, &Finding::severity)}, {"findings", list}};
}

void add_drift_function(session::Registry& registry) {
  session::add_ontology_function(registry, {"GET_{}_DRIFT", 0, 1, [](const session::OntologyCall& call) {
                                              return to_json(find_drift(call.context, call.text(0)));
                                            }});
  session::add_ontology_function(registry, {"GET_{}_TERM_DRIFT", 1, 1, drift_of_term});
}

}  // namespace glossa::project
