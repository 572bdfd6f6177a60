// The commands that learn from the log: missing concepts, the queue of thumbs-downs, and verified queries.

#include "evals/feedback.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/turn_filters.h"
#include "evals/concepts.h"

namespace glossa::cli {
namespace {

using session::Context;

struct StewardOptions {
  turns::Filter filter;
  std::size_t limit = 20;
  bool all = false;
  std::int64_t turn = 0;
  std::string note;
  evals::ConceptDraft draft;
  evals::Verification verification;
};

int concepts_command(const Options& options, const StewardOptions& own) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Read);
  const ResultSet ranked = evals::missing_concepts(context, home.log(), own.filter, own.limit);
  print_result(for_format(ranked, options.format, {"concept", "people", "turns", "status", "node", "example"}),
               options.format);
  print_warnings(context.warnings());
  if (options.format == Format::Table && !ranked.rows.empty()) {
    print_note("To draft one: glossa concepts draft PHRASE (--synonym-of NODE | --domain NAME)");
  }
  return 0;
}

int draft_concept_command(const Options& options, StewardOptions own) {
  own.draft.phrase = options.text();
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Write);
  const ontology::Node node = evals::draft_concept(context, own.draft);
  context.commit();
  ResultSet drafted = session::text_columns({"id", "node", "change"});
  drafted.rows.push_back(
      {node.id, node.qualified(), own.draft.synonym_of.empty() ? "new node" : "new synonym " + node.synonyms.back()});
  print_result(drafted, options.format);
  print_note(fmt::format("It takes effect once approved: SELECT SYSTEM$APPROVE_ONTOLOGY_TERM('{}')", node.id));
  return 0;
}

int queue_command(const Options& options, const StewardOptions& own) {
  app::Home home(options.home_folder());
  const Context context(home.services(), options.caller(), Context::Mode::Read);
  const ResultSet queue = evals::feedback_queue(context, home.log(), own.filter, own.all, own.limit);
  print_result(for_format(queue, options.format, {"turn_id", "user", "target", "question", "message", "status"}),
               options.format);
  return 0;
}

void print_complaint(const Json& entry) {
  const auto text = [](const Json& object, const char* key) {
    return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
  };
  const auto section = [](std::string_view title, const std::string& body) {
    if (!body.empty()) print_lines(fmt::format("{}: {}", title, body));
  };
  print_lines(fmt::format("Turn {} ({}): {} asked {} at {:.19}\n", dump(entry["turn_id"]), text(entry, "status"),
                          text(entry, "user"), text(entry, "target"), text(entry, "asked_at")));
  section("Question", text(entry, "question"));
  for (const Json& one : entry["feedback"]) section("Feedback", text(one, "message"));
  section("Reply", text(entry, "answer"));
  section("Read as", text(entry, "interpretation"));
  section("Analysis", entry["analysis"].is_null() ? "" : dump(entry["analysis"]));
  for (const Json& node : entry["definitions"]) {
    section(text(node, "name") + ", as it then stood", text(node, "definition"));
    section("  Formula", text(node, "formula"));
    section("  Changed since", enumerate(node["changed_since"].get<std::vector<std::string>>()));
  }
  section("Withheld", entry["withheld"] == true ? "what a domain or a policy keeps from this role" : "");
  std::vector<std::string> others;
  for (const Json& one : entry["others"])
    others.push_back(fmt::format("{} ({})", text(one, "user"), dump(one["turns"])));
  section("Also got this answer (times)", others.empty() ? "nobody that this role sees" : enumerate(others));
  if (const Json& done = entry["resolution"]; !done.is_null()) {
    print_lines(fmt::format("Resolved by {} at {:.19}. {}", text(done, "by"), text(done, "at"), text(done, "note")));
  }
  if (!text(entry, "sql").empty()) print_lines("\n" + text(entry, "sql"));
}

int show_feedback_command(const Options& options, const StewardOptions& own) {
  app::Home home(options.home_folder());
  const Context context(home.services(), options.caller(), Context::Mode::Read);
  const std::string entry = evals::describe_feedback(context, home.log(), own.turn);
  if (options.format == Format::Json) {
    print(entry + "\n");
  } else {
    print_complaint(Json::parse(entry));
  }
  return 0;
}

int resolve_command(const Options& options, const StewardOptions& own) {
  app::Home home(options.home_folder());
  const Context context(home.services(), options.caller(), Context::Mode::Write);
  print_result(evals::resolve_feedback(context, home.log(), own.turn, own.note), options.format);
  return 0;
}

int verify_command(const Options& options, const StewardOptions& own) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Write);
  evals::Verification given = own.verification;
  if (!options.view.empty()) given.view = context.snapshot().name_of(app::Home::find(context, options.target())).show();
  const evals::Verification added = evals::verify_turn(context, home.log(), own.turn, given);
  context.commit();
  ResultSet result = session::text_columns({"view", "name", "question", "sql"});
  result.rows.push_back({added.view, added.name, added.question, added.sql});
  print_result(for_format(result, options.format, {"view", "name", "question"}), options.format);
  return 0;
}

void add_narrowing(Command command, StewardOptions& own) {
  add_turn_filters(command, own.filter, {"agent", "view", "since"});
  command.option("--limit", own.limit, "At most this many").with_default_shown();
}

void add_concept_commands(Command program, Options& options, StewardOptions& own) {
  const Command concepts =
      program.add("concepts", "Rank what declined questions asked for, by how many people asked",
                  "glossa concepts --agent sales_agent", [&] { return concepts_command(options, own); });
  add_narrowing(concepts, own);
  const Command draft = concepts.add("draft", "Draft a phrase as a synonym, or as a new node",
                                     "glossa concepts draft takings --synonym-of 'sales.Net Revenue'",
                                     [&] { return draft_concept_command(options, own); });
  draft.option("PHRASE", options.arguments, "As people ask for it").required();
  const Option synonym = draft.option("--synonym-of", own.draft.synonym_of, "The node that it means").shown_as("NODE");
  const Option domain =
      draft.option("--domain", own.draft.domain, "The domain of a new node").shown_as("NAME").excludes(synonym);
  draft.option("--kind", own.draft.kind, "Of the new node: term, metric, entity, dimension or policy").needs(domain);
  draft.option("--definition", own.draft.definition, "Of the new node").needs(domain);
}

}  // namespace

void add_feedback_commands(Command program, Options& options) {
  auto& own = program.own<StewardOptions>();
  add_concept_commands(program, options, own);
  const Command queue = program.add("feedback", "List the thumbs-downs that wait for a steward", "glossa feedback",
                                    [&] { return queue_command(options, own); });
  add_narrowing(queue, own);
  queue.flag("--all", own.all, "The resolved ones too");
  queue
      .add("show", "Show one, with its Analysis, its definitions and who else got that answer",
           "glossa feedback show 812", [&] { return show_feedback_command(options, own); })
      .option("TURN", own.turn, "The turn's number")
      .required();
  const Command resolve =
      queue.add("resolve", "Take one off the queue", "glossa feedback resolve 812 --note 'formula mended'",
                [&] { return resolve_command(options, own); });
  resolve.option("TURN", own.turn, "The turn's number").required();
  resolve.option("--note", own.note, "What was done; whoever asked can read it");

  const Command verify = program.add("verify", "Make a logged turn a verified query of its view", "glossa verify 812",
                                     [&] { return verify_command(options, own); });
  verify.option("TURN", own.turn, "The turn's number").required();
  verify.option("--name", own.verification.name, "Of the verified query");
  verify.option("--question", own.verification.question, "In place of the turn's");
  verify.option("--sql", own.verification.sql, "In place of the turn's");
  verify.option("--view", options.view, "In place of the turn's").shown_as("NAME");
}

}  // namespace glossa::cli
