#include "project/init.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyst/interpret.h"
#include "base/json.h"
#include "base/text.h"
#include "project/apply.h"
#include "project/draft/outline.h"
#include "project/load.h"

namespace glossa::project {
namespace {

using catalog::Kind;
using draft::Member;
using draft::Outline;
using draft::OutlineTable;
using draft::Role;
using draft::spoken;
using session::Context;

constexpr int kSecondsForAQuery = 120;
constexpr std::size_t kQuestionsShown = 6;
constexpr std::size_t kMostQuestionsTried = 30;

struct Trial {
  std::string question;
  std::string metric;  // which its answer must be of
};

// One with a handful of values.
const Member* to_group_by(const OutlineTable& table) {
  const auto found = std::ranges::find_if(table.dimensions, [&](const Member& dimension) {
    return dimension.values > 1 && dimension.values <= 12 && dimension.values < table.profile->sampled;
  });
  return found == table.dimensions.end() ? nullptr : &*found;
}

std::vector<Trial> trials_of(const Outline& outline, std::size_t at) {
  const OutlineTable& table = outline.tables[at];
  const Member& count = table.metrics.front();
  const auto is_money = [](const Member& metric) {
    return std::ranges::any_of(draft::Words{"revenue", "sales", "amount", "value", "_total"},
                               [&](const std::string& word) { return metric.name.contains(word); }) &&
           !metric.name.contains("discount") && !metric.name.contains("tax");
  };
  const Member* main = &count;
  for (const Member& metric : table.metrics) {
    if (metric.expr.starts_with("SUM") && (main == &count || (is_money(metric) && !is_money(*main)))) main = &metric;
  }
  const std::string figure = spoken(main->name);
  std::vector<Trial> trials;
  const Member* group = to_group_by(table);
  if (group != nullptr)
    trials.push_back({fmt::format("What is the {} by {}?", figure, spoken(group->name)), main->name});
  if (table.profile->usual_date) trials.push_back({fmt::format("Show the {} by month", figure), main->name});
  for (const draft::OutlineLink& link : outline.links) {
    const OutlineTable& parent = outline.tables[link.to];
    if (link.from != at || trials.size() > 2) continue;
    if (parent.profile->label()) {
      trials.push_back({fmt::format("Top 5 {} by {}", spoken(parent.name), figure), main->name});
    } else if (const Member* other = to_group_by(parent)) {
      trials.push_back({fmt::format("What is the {} by {}?", figure, spoken(other->name)), main->name});
    }
  }
  const auto average =
      std::ranges::find_if(table.metrics, [](const Member& one) { return one.expr.starts_with("AVG"); });
  if (average != table.metrics.end())
    trials.push_back({fmt::format("What is the {}?", spoken(average->name)), average->name});
  if (main != &count) trials.push_back({fmt::format("What is the {}?", figure), main->name});
  trials.push_back({table.name.ends_with('s') ? fmt::format("How many {} are there?", spoken(table.name))
                                              : fmt::format("What is the {}?", spoken(count.name)),
                    count.name});
  return trials;
}

// The tables of events come first, each with a few questions before any has more.
std::vector<Trial> trials_of(const Outline& outline) {
  constexpr std::size_t kFirstOfATable = 3;
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < outline.tables.size(); ++at) {
    if (!outline.tables[at].is_copy) order.push_back(at);
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) {
    const OutlineTable& table = outline.tables[at];
    return std::tuple(
        std::ranges::any_of(table.metrics,
                            [](const Member& one) { return one.role == Role::Amount && one.expr.starts_with("SUM"); }),
        table.profile->usual_date.has_value(), table.profile->sampled);
  });
  std::vector<Trial> first;
  std::vector<Trial> later;
  for (const std::size_t at : order) {
    std::size_t taken = 0;
    for (Trial& trial : trials_of(outline, at)) (taken++ < kFirstOfATable ? first : later).push_back(std::move(trial));
  }
  first.append_range(later);
  first.resize(std::min(first.size(), kMostQuestionsTried));
  return first;
}

// The questions name no value, since whoever may use the agent sees them.
std::vector<std::string> working_questions(Context& context, draft::Schema& schema, const Outline& outline,
                                           const std::string& view) {
  std::vector<std::string> questions;
  draft::attempt(context, schema, "No question could be tried", [&] {
    analyst::ValueIndexes indexes;
    const analyst::ViewSource source(context, {.name = "analyst", .model_text = view}, indexes);
    for (const Trial& trial : trials_of(outline)) {
      if (questions.size() == kQuestionsShown) break;
      const analyst::Interpretation read =
          analyst::interpret(trial.question, {&source, 1}, {context.circumstances().now.date()}, nullptr);
      if (read.reading.outcome != reader::Reading::Outcome::Answer || std::ranges::contains(questions, trial.question))
        continue;
      const std::vector<semantic::MemberId> measured = read.measured_members();
      if (measured.size() != 1 || !equals_ignoring_case(source.view().members[measured[0]].name, trial.metric))
        continue;
      draft::attempt(context, schema, fmt::format("\"{}\" failed", trial.question), [&] {
        const auto has_figure = [](const Row& row) { return !is_null(row.back()); };
        if (std::ranges::any_of(read.run().result.rows, has_figure)) questions.push_back(trial.question);
      });
    }
  });
  return questions;
}

void check_schema_name(const Name& name) {
  if (name.parts.size() != 2) throw invalid(name.show() + " is not a schema").hint("write DB.SCHEMA");
}

// SHOP.PUBLIC is called SHOP, and SHOP.SALES is called SALES.
const std::string& subject_of(const Name& schema) {
  return schema
      .parts[equals_ignoring_case(schema.parts[1], "public") || equals_ignoring_case(schema.parts[1], "main") ? 0 : 1];
}

// That of no domain yet, so that nobody's terms are touched.
std::string free_domain(const Context& context, const Name& schema) {
  std::string name = spoken(lower(subject_of(schema)));
  name.replace(0, 1, upper(name.substr(0, 1)));
  const auto is_taken = [&](const std::string& wanted) {
    return std::ranges::any_of(context.snapshot().all(Kind::Domain),
                               [&](const catalog::Object* domain) { return fold(domain->name) == fold(wanted); });
  };
  std::string free = name;
  for (int number = 2; is_taken(free); ++number) free = fmt::format("{} {}", name, number);
  return free;
}

}  // namespace

std::string as_json(const Draft& draft) {
  Json files = Json::array();
  for (const Draft::File& file : draft.files) files.push_back({{"path", file.path}, {"text", file.text}});
  return dump({{"view", draft.view.show()},
               {"agent", draft.agent.show()},
               {"files", files},
               {"questions", draft.questions},
               {"notes", draft.notes}});
}

Draft name_project(const DraftOptions& options) {
  check_schema_name(options.from);
  const Name& into = options.into.parts.empty() ? options.from : options.into;
  check_schema_name(into);
  const std::string subject = upper(subject_of(options.from));
  return {.view = {{into.parts[0], into.parts[1], subject + "_VIEW"}},
          .agent = {{into.parts[0], into.parts[1], subject + "_AGENT"}}};
}

void require_unused_names(const Context& context, const Draft& draft) {
  for (const auto& [kind, name] : {std::pair(Kind::SemanticView, draft.view), std::pair(Kind::Agent, draft.agent)}) {
    const catalog::Object* found = session::lookup(context.snapshot(), kind, name);
    if (found != nullptr && context.access().sees(*found))
      throw invalid(name.show() + " already exists").hint("drop it, or put the new project into another schema");
  }
}

Draft draft_project(Context& context, const DraftOptions& options) {
  Draft project = name_project(options);
  context.use_warehouse("", kSecondsForAQuery);
  draft::Schema schema = draft::profile_tables(context, options);
  draft::find_links(context, schema);
  draft::assign_roles(schema);
  const Outline outline = draft::outline_of(schema);
  project.questions = working_questions(context, schema, outline, draft::view_file(outline, project, options.from));
  context.use_warehouse("", 0);

  const bool may_draft_terms = context.access().has(context.snapshot().at(catalog::kAccount), "CREATE ONTOLOGY DOMAIN");
  if (!may_draft_terms)
    schema.notes.emplace_back("No ontology is drafted: that takes CREATE ONTOLOGY DOMAIN on the account.");
  project.notes = schema.notes;
  project.files.push_back({std::string(kProjectFiles[0]), draft::view_file(outline, project, options.from)});
  if (may_draft_terms)
    project.files.push_back(
        {std::string(kProjectFiles[1]), draft::ontology_file(outline, project, free_domain(context, options.from))});
  project.files.push_back({std::string(kProjectFiles[2]), draft::agent_file(project, options.from)});
  return project;
}

Draft start_project(Context& context, const DraftOptions& options) {
  require_unused_names(context, name_project(options));
  Draft project = draft_project(context, options);
  const session::Caller caller = context.caller();
  session::Caller inside = caller;
  inside.current = {project.view.parts[0], project.view.parts[1]};
  ensure_schema(context, inside.current.name());
  context.become(inside);
  for (const Draft::File& file : project.files) {
    const Source source(file.path, file.text);
    within(source, [&] { apply_document(context, parse_yaml(source), source); });
  }
  context.become(caller);
  return project;
}

void add_project_drafting(session::Registry& registry) {
  for (const bool starts : {false, true}) {
    const auto run = [starts](Context& context, const std::vector<Value>& arguments, const sql::Expr&) {
      const auto schema = [&](std::size_t at) {
        if (at == arguments.size()) return Name();
        return Name{session::qualify(context.caller().current, Kind::Schema,
                                     sql::parse_name({"schema", to_text(arguments[at])}))
                        .parts};
      };
      const DraftOptions options{schema(0), schema(1)};
      return Value(as_json(starts ? start_project(context, options) : draft_project(context, options)));
    };
    registry.functions[starts ? "SYSTEM$START_PROJECT" : "SYSTEM$DRAFT_PROJECT"] = {1, 2, starts, run};
  }
}

}  // namespace glossa::project
