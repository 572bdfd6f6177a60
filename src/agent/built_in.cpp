#include "agent/built_in.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "agent/graph_question.h"
#include "agent/sense.h"
#include "agent/tool_answer.h"
#include "agent/wording.h"
#include "analyst/analysis_json.h"
#include "analyst/coverage.h"
#include "analyst/units.h"
#include "base/text.h"
#include "session/ontology.h"
#include "turns/json.h"

namespace glossa::agent {
namespace {

using ontology::Node;
using turns::Outcome;

// Whether an earlier question asked for a definition, or was declined then as it is now.
bool leads_nowhere(const Understanding& understood, const std::string& reply) {
  if (understood.meaning) return understood.ambiguous.empty();
  const reader::Reading* reading = understood.data ? &understood.data->reading : nullptr;
  return reading != nullptr && reading->outcome == reader::Reading::Outcome::Decline && understood.ambiguous.empty() &&
         !reading->message.empty() && reply.starts_with(reading->message);
}

// As typed, so that whoever may read the question learns nothing of the ontology from them.
std::vector<std::string> missing_phrases(const Understanding& understood) {
  std::vector<std::string> phrases;
  if (understood.meaning) {
    for (const MeaningQuestion::Subject& subject : understood.meaning->subjects) {
      if (subject.nodes.empty()) phrases.push_back(subject.phrase);
    }
    return phrases;
  }
  if (!understood.unknown_node.empty()) return {understood.unknown_node};
  if (!understood.data) return {};
  const std::vector<reader::Term>& terms = understood.situation.terms;
  for (const auto& [at, missing] : understood.data->reading.terms) {
    if (!missing || at >= terms.size() || terms[at].end > understood.question.size()) continue;
    phrases.push_back(understood.question.substr(terms[at].begin, terms[at].end - terms[at].begin));
  }
  return phrases.empty() ? understood.data->reading.unplaced : phrases;
}

// One question to one agent.
class Run {
 public:
  Run(session::Context& context, const Specification& specification, analyst::ValueIndexes& indexes,
      const turns::Sink& emit, Tools model_use = {})
      : context_(context), specification_(specification), indexes_(indexes), emit_(emit), tools_(std::move(model_use)) {
    if (!specification.ontology_tool.empty()) glossary_.emplace(session::open_glossary(context));
    if (!specification.sense_tool.empty()) open_sense();
  }

  void answer(const std::vector<turns::Question>& earlier, const std::string& question) {
    if (reader::asks_for_examples(question)) {
      offer(views().empty() ? Offer{"Ask how a business term is defined."} : word_examples(views(), 8));
      suggest(suggested_questions(views(), question));
      return finish(Outcome::Clarify, false);
    }
    const Understanding understood = read(earlier, question);
    missing_ = missing_phrases(understood);
    tell_lookups(specification_, tools_.glossary, understood, emit_);
    Tools without_model = tools_;
    without_model.model = nullptr;
    if (const auto told = answer_with_tools({context_, specification_, without_model, emit_}, understood)) {
      offer(told->said);
      cite(told->cited, word_citation);
      return finish(told->outcome, told->follows_up);
    }
    finish(reply(understood), understood.follows_up);
  }

  void answer_analysis(const std::string& json) {
    if (!glossary_) glossary_.emplace(session::open_glossary(context_));
    const analyst::ViewSource& source =
        views_.emplace().emplace_back(context_, specification_.analysts.at(0), indexes_);
    const semantic::Analysis analysis = analyst::read_analysis(parse_json(json), source);
    for (const std::string& rule : reader::rules_at_stake(source.vocabulary(), analysis)) {
      context_.warn("instructions_not_applied", "This rule of the view may bear on the result: " + rule);
    }
    const Tools tools{&*glossary_, true, [this] { return views(); }};
    finish(reply(understand({&source, {.outcome = reader::Reading::Outcome::Answer, .analysis = analysis}}, tools)),
           false);
  }

  Understanding read(const std::vector<turns::Question>& earlier, const std::string& question) {
    tools_.glossary = glossary_ ? &*glossary_ : nullptr;
    tools_.has_analyst = !specification_.analysts.empty();
    tools_.views = [this] { return views(); };
    tools_.fiscal_first_month = context_.account().fiscal_first_month;
    tools_.repeated = true;
    std::shared_ptr<const Understanding> previous;
    for (const turns::Question& one : earlier) {
      if (one.aside) continue;
      auto again = std::make_shared<const Understanding>(understand(one.text, one.now.date(), tools_, previous));
      if (!leads_nowhere(*again, one.reply)) previous = std::move(again);
    }
    tools_.repeated = false;
    return understand(question, today(), tools_, previous);
  }

  const Tools& tools() const { return tools_; }
  const Specification& specification() const { return specification_; }

 private:
  Date today() const { return context_.circumstances().now.date(); }

  // A context stands for a search of its domains, and for an Analyst tool over each of its semantic views.
  void open_sense() {
    const std::string& name = specification_.sense_tool;
    try {
      const Gathered gathered = gather(context_, context_.find(catalog::Kind::Context, specification_.sense));
      if (!glossary_) {
        glossary_.emplace(session::open_glossary(context_, gathered.domains));
        specification_.ontology_tool = name;
      }
      for (const catalog::Object* object : gathered.objects) {
        const Name view = context_.snapshot().name_of(*object);
        if (object->kind != catalog::Kind::SemanticView ||
            std::ranges::contains(specification_.analysts, view, &analyst::Tool::view))
          continue;
        specification_.analysts.push_back({name, view});
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) throw;
      context_.warn("tool_not_accessible", fmt::format("The tool {} cannot be used. {}", name, error.message()));
    }
  }

  // Gives the call's id.
  std::string call(const std::string& tool, std::string_view query) {
    const turns::ToolCall made = turns::query_call(specification_.tool(tool)->type, tool, query);
    emit_(made);
    return made.id;
  }

  void suggest(std::vector<std::string> questions) {
    if (!questions.empty()) emit_(turns::Suggestions{std::move(questions)});
  }

  void say(std::string paragraph) {
    if (!paragraph.empty()) paragraphs_.push_back(std::move(paragraph));
  }

  void offer(Offer offer) {
    say(std::move(offer.text));
    choices_ = std::move(offer.choices);
  }

  // A warning that the reply says too.
  void caution(const Warning& warning) {
    if (std::ranges::contains(paragraphs_, warning.message)) return;
    say(warning.message);
    emit_(warning);
  }

  void finish(Outcome outcome, bool follows_up) {
    for (const Warning& warning : context_.warnings()) caution(warning);
    turns::Reply reply{outcome, fmt::to_string(fmt::join(paragraphs_, "\n\n")), follows_up};
    if (outcome == Outcome::Decline) reply.missing = missing_;
    reply.choices = std::move(choices_);
    reply.must_choose = must_choose_;
    emit_(std::move(reply));
  }

  void cite(const Nodes& nodes, std::string (*wording)(const Node&)) {
    for (const Node* node : nodes) {
      emit_(turns::Citation{glossary_->with_links(*node)});
      if (wording != nullptr) say(wording(*node));
    }
  }

  // The views that the caller can use.
  std::span<const analyst::ViewSource> views() {
    if (views_) return *views_;
    views_.emplace();
    const std::string own_warehouse = context_.caller().warehouse;
    for (analyst::Tool tool : specification_.analysts) {
      if (tool.warehouse.empty()) tool.warehouse = own_warehouse;
      try {
        views_->emplace_back(context_, tool, indexes_);
      } catch (const Error& error) {
        if (tool.name == specification_.sense_tool && error.kind() != ErrorKind::Failed) continue;
        if (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Denied) throw;
        context_.warn("tool_not_accessible", fmt::format("The tool {} cannot be used. {}", tool.name, error.message()));
      }
    }
    return *views_;
  }

  Outcome reply(const Understanding& understood) {
    if (!understood.ambiguous.empty()) {
      must_choose_ = true;
      cite(understood.ambiguous, nullptr);
      offer(word_choice(understood.ambiguous_phrase, understood.ambiguous));
      return Outcome::Clarify;
    }
    if (understood.meaning) return define(understood);
    if (!understood.unknown_node.empty()) {
      say(word_not_found(understood.unknown_node));
      return Outcome::Decline;
    }
    if (!understood.data) {
      if (glossary_ && understood.cited.empty()) say("I couldn't find an accessible governed definition for that.");
      say(specification_.analysts.empty() ? "This agent has no Analyst tool, so I can't compute values."
                                          : "I can't compute values with the rights of this role.");
      cite(understood.cited, word_definition);
      return Outcome::Decline;
    }
    const analyst::Interpretation& data = *understood.data;
    const std::string id = call(data.source->tool().name, word_request(understood.question, understood.cited));
    if (data.reading.outcome == reader::Reading::Outcome::Answer) {
      return declines_mixed_units(data) ? Outcome::Decline : compute(understood, id);
    }
    if (data.reading.outcome == reader::Reading::Outcome::Decline) return decline(understood);
    must_choose_ = !data.choices().empty();
    offer(word_clarification(data));
    suggest(data.choices());
    return Outcome::Clarify;
  }

  // Cites those that are not cited yet.
  void cite_also(const Nodes& nodes, Nodes& cited, std::string (*wording)(const Node&)) {
    for (const Node* node : nodes) {
      if (std::ranges::contains(cited, node)) continue;
      cited.push_back(node);
      cite({node}, wording);
    }
  }

  void cite_policies(const Nodes& governed) {
    Nodes cited = governed;
    for (const Node* node : governed) {
      cite_also(policies_of(*glossary_, *node), cited,
                [](const Node& policy) { return "Policy that applies: " + word_headline(policy); });
    }
  }

  void explain(const Nodes& subjects, Aspect aspect) {
    if (aspect > Aspect::Difference) {
      cite(subjects, nullptr);
      Nodes cited = subjects;
      for (const Node* node : subjects) {
        const GraphAnswer answer = answer_from_graph(context_, *glossary_, *node, aspect, [this] { return views(); });
        say(answer.text);
        cite_also(answer.nodes, cited, nullptr);
      }
      return;
    }
    cite(subjects, word_definition);
    if (aspect == Aspect::Difference && subjects.size() == 2)
      return say(word_difference(*glossary_, *subjects[0], *subjects[1]));
    for (const Node* node : subjects) say(word_relationships(*glossary_, *node));
  }

  Outcome define(const Understanding& understood) {
    explain(understood.cited, understood.meaning->aspect);
    for (const MeaningQuestion::Subject& subject : understood.meaning->subjects) {
      if (subject.nodes.empty())
        say(word_not_found(subject.phrase, session::suggest_nodes(context_, *glossary_, subject.phrase)));
    }
    return understood.cited.empty() ? Outcome::Decline : Outcome::Definition;
  }

  Outcome decline(const Understanding& understood) {
    const reader::Reading& reading = understood.data->reading;
    for (const Node* node : understood.missing) {
      say(fmt::format(
          "I can't compute {}: the semantic view does not implement it, and I won't use another metric in its place.",
          node->qualified()));
    }
    cite(understood.missing, word_definition);
    if (!understood.missing.empty()) return Outcome::Decline;
    say(reading.message);
    if (glossary_ && !reading.unplaced.empty()) {
      const std::string phrase = fmt::to_string(fmt::join(reading.unplaced, " "));
      say(word_not_found(phrase, session::suggest_nodes(context_, *glossary_, phrase)));
    }
    offer(word_examples(views(), 3));
    suggest(suggested_questions(views(), understood.question));
    return Outcome::Decline;
  }

  bool declines_mixed_units(const analyst::Interpretation& data) {
    if (data.verified != nullptr) return false;
    const auto mixed = analyst::find_mixed_units(*data.source, data.reading.analysis);
    if (!mixed) return false;
    const auto name = [&](semantic::MemberId id) {
      return semantic::spoken(data.source->view().members[id].wording());
    };
    say(fmt::format("I can't compute {0} over rows of more than one {1}. Ask for it by {1}, or for one {1}.",
                    name(mixed->metric), name(mixed->unit)));
    return true;
  }

  Outcome compute(const Understanding& understood, const std::string& call_id) {
    const analyst::ViewSource& source = *understood.data->source;
    const semantic::Analysis& analysis = understood.data->reading.analysis;
    const std::string restatement = understood.data->restatement();
    emit_(turns::Interpretation{restatement});
    turns::Table table = understood.data->run();
    table.call = call_id;
    table.title = restatement;

    Warnings notes;
    const bool written = understood.data->written != nullptr;
    if (const std::string& note = understood.data->model_note; !note.empty()) {
      notes.push_back({written ? "model_written" : "model_read", note});
    }
    for (const auto& [member, node] : understood.measured) {
      if (node == nullptr) {
        notes.push_back(
            {"no_governed_definition",
             fmt::format("No governed definition was found for {}: the figure is as the semantic view computes it.",
                         semantic::spoken(source.view().members[member].wording()))});
      } else if (!node->formula.empty()) {
        const analyst::FormulaCheck check =
            analyst::check_formula(*glossary_, source, *node, member, written ? nullptr : &analysis);
        if (check.verdict == analyst::FormulaCheck::Verdict::Drifts) {
          caution({"definition_drift", word_drift(*node, source.view(), member, check)});
        } else if (check.verdict == analyst::FormulaCheck::Verdict::NotChecked) {
          notes.push_back(
              {"formula_not_checked", fmt::format("The formula of {}, \"{}\", was not checked against the view: {}.",
                                                  node->qualified(), node->formula, check.reason)});
        }
      }
    }
    if (!source.tool().sql_only) say(word_result(restatement, table.result, !analysis.groups.empty()));
    cite(understood.cited, word_citation);
    cite_policies(understood.cited);
    notes.append_range(analyst::check_coverage(source, analysis, today()));
    if (const auto rules = understood.data->unapplied_rules()) notes.push_back(*rules);
    for (const Warning& note : notes) caution(note);
    emit_(std::move(table));
    return Outcome::Answer;
  }

  session::Context& context_;
  Specification specification_;
  analyst::ValueIndexes& indexes_;
  const turns::Sink& emit_;
  Tools tools_;
  std::optional<ontology::Glossary> glossary_;
  std::optional<std::vector<analyst::ViewSource>> views_;
  std::vector<std::string> paragraphs_;
  std::vector<std::string> missing_;
  std::vector<turns::Choice> choices_;
  bool must_choose_ = false;
};

}  // namespace

void tell_lookups(const Specification& specification, const ontology::Glossary* glossary,
                  const Understanding& understood, const turns::Sink& emit) {
  for (const std::string& lookup : understood.lookups) {
    const std::string& tool = specification.ontology_tool;
    const turns::ToolCall call = turns::query_call(specification.tool(tool)->type, tool, lookup);
    emit(call);
    std::vector<Node> hits;
    if (&lookup == &understood.lookups.back()) {
      for (const Node* node : understood.ambiguous.empty() ? understood.cited : understood.ambiguous) {
        hits.push_back(glossary->with_links(*node));
      }
    }
    emit(turns::ToolResult{call.id, dump({{"search_results", turns::to_json(hits)}})});
  }
}

void BuiltIn::answer(const std::vector<turns::Question>& earlier, const std::string& question, Tools model_use,
                     const turns::Sink& emit) const {
  Run(context, specification, indexes, emit, std::move(model_use)).answer(earlier, question);
}

void BuiltIn::answer_analysis(const std::string& json, const turns::Sink& emit) const {
  Run(context, specification, indexes, emit).answer_analysis(json);
}

bool BuiltIn::read(const Request& request, const Reader& use) const {
  const turns::Sink silent;
  Run run(context, specification, indexes, silent);
  const Understanding understood = run.read(request.earlier, request.question);
  return use(run.specification(), run.tools(), understood);
}

}  // namespace glossa::agent
