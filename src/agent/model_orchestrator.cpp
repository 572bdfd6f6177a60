#include "agent/model_orchestrator.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "agent/built_in.h"
#include "agent/evidence.h"
#include "agent/model_prompt.h"
#include "agent/wording.h"
#include "base/json.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "session/ontology.h"

namespace glossa::agent {
namespace {

using ontology::Node;
using turns::Outcome;
using Ending = turns::Reply::Ending;

constexpr std::size_t kMaxHits = 5;
constexpr std::size_t kMaxQuotedBytes = 2000;  // of a tool's result, where it stands in for the prose

reader::Survey survey_of(const Understanding& understood) {
  if (!understood.data) return {};
  return reader::survey(understood.question, *understood.data->source->vocabulary_for(understood.question),
                        understood.situation);
}

// Whether it names something that neither the ontology nor a view can answer for.
bool needs_other_tools(const Understanding& understood) {
  if (understood.meaning) return !understood.meaning->all_known();
  return !understood.unknown_node.empty() || (understood.data && !understood.missing.empty()) ||
         std::ranges::any_of(survey_of(understood).leftovers, &reader::Leftover::unknown_term);
}

bool is_result(const turns::Reply& reply) {
  return reply.outcome == Outcome::Answer || reply.outcome == Outcome::Definition;
}

Json arguments_of(const models::ToolCall& call) {
  Json json = parse_json(trim(call.arguments).empty() ? "{}" : call.arguments);
  if (!json.is_object()) throw invalid("the arguments are not a well-formed JSON object");
  return json;
}

std::string query_in(const Json& arguments) {
  const auto query = arguments.find("query");
  if (query == arguments.end() || !query->is_string()) throw invalid("the tool takes {\"query\": \"...\"}");
  return *query;
}

class ModelRun {
 public:
  ModelRun(analyst::Model& model, const Specification& specification, const Request& request,
           const Groundwork& groundwork, const turns::Sink& emit)
      : model_(model), specification_(specification), request_(request), ground_(groundwork), emit_(emit) {}

  void run() {
    prompt_ = opening_prompt(specification_, request_, look_up(), context().circumstances().now.date());
    offer_tools();
    evidence_.add_quotable(prompt_.system + "\n.\n" + request_.question);
    for (const auto& [call, result] : request_.client_results) take_result(call, {result.content, result.failed});
    bool must_call = request_.client_results.empty() && (request_.tool_choice.kind == ToolChoice::Kind::Required ||
                                                         request_.tool_choice.kind == ToolChoice::Kind::Named);
    for (int round = 0; round <= kMaxModelRounds; ++round) {
      using Choice = models::Prompt::Choice;
      prompt_.choice = round == kMaxModelRounds ? Choice::None : must_call ? Choice::Required : Choice::Auto;
      emit_(turns::Status{round == 0 ? "planning" : "reevaluating_plan", "Planning the next steps"});
      std::optional<models::Completion> completion = model_.complete(prompt_, true);
      if (!completion) break;
      if (completion->cut_off || (round == kMaxModelRounds && !completion->message.calls.empty())) {
        context().warn("model_failed", fmt::format("The model {} did not finish its reply.", model_.name()));
        break;
      }
      if (completion->message.calls.empty()) return must_call ? fall_back() : conclude(completion->message.text);
      must_call = false;
      call_tools(std::move(completion->message));
      if (last_word_) return finish(*last_word_);
    }
    fall_back();
  }

 private:
  using Handler = std::function<ToolResult(const Json& arguments)>;

  session::Context& context() const { return model_.context(); }

  // Passes on what the built-in orchestrator emits, each lookup, citation and warning once.
  void relay(turns::Event event) {
    const bool fresh = std::visit(
        Overloaded{[&](const turns::ToolCall& call) {
                     const bool looks_up = call.name == specification_.ontology_tool && call.type == kSearchType;
                     return !looks_up || told_.insert(call.input).second || !muted_.insert(call.id).second;
                   },
                   [&](const turns::ToolResult& result) { return !muted_.contains(result.call); },
                   [&](const turns::Citation& citation) {
                     evidence_.add_quotable(word_definition(citation.node));
                     const bool first = told_.insert(citation.node.qualified()).second;
                     if (first) citations_.push_back(word_citation(citation.node));
                     return first;
                   },
                   [&](const Warning& warning) {
                     evidence_.add_quotable(warning.message);
                     const bool first = told_.insert(warning.message).second;
                     if (first) warnings_.push_back(warning.message);
                     return first;
                   },
                   [](const auto&) { return true; }},
        event);
    if (fresh) emit_(std::move(event));
  }

  void cite(const Node& node) { relay(turns::Citation{ground_.glossary->with_links(node)}); }

  struct Answer {
    turns::Reply reply;
    std::string rows;
  };

  Answer ask(const std::string& tool, const std::string& question) {
    Answer answer;
    ground_.ask(tool, question, [&](turns::Event event) {
      if (auto* reply = std::get_if<turns::Reply>(&event)) {
        answer.reply = std::move(*reply);
        return;
      }
      if (const auto* table = std::get_if<turns::Table>(&event)) {
        answer.rows = show_rows(table->result);
        take_table(*table);
      }
      const bool for_user = std::holds_alternative<turns::Suggestions>(event) && !tool.empty();
      if (!std::holds_alternative<turns::TextDelta>(event) && !for_user) relay(std::move(event));
    });
    return answer;
  }

  void take_table(const turns::Table& table) {
    evidence_.add_rows(table.result);
    evidence_.add_result(table.title);
    computed_.push_back("Computed: " + table.title + ".");
    const Understanding& understood = ground_.understood;
    const bool comparable = table.analysis && understood.data && table.view.get() == &understood.data->source->view();
    if (comparable) footprint_.add(*table.view, *table.analysis);
    auditable_ &= comparable;
  }

  // Glossa's own lookup, which comes first whatever the model does.
  std::string look_up() {
    const Understanding& understood = ground_.understood;
    if (understood.meaning && understood.meaning->all_known()) {
      findings_.push_back(ask("", request_.question).reply);
      evidence_.add_quotable(findings_.back().text);
      return findings_.back().text;
    }
    tell_lookups(specification_, ground_.glossary, understood, [this](turns::Event event) { relay(std::move(event)); });
    std::vector<std::string> notes;
    for (const Node* node : understood.cited) {
      cite(*node);
      notes.push_back(word_definition(*node));
    }
    if (is_read()) notes.push_back("The question reads as: " + understood.data->restatement());
    return fmt::to_string(fmt::join(notes, "\n\n"));
  }

  bool is_read() const {
    const auto& data = ground_.understood.data;
    return data && (data->reading.outcome == reader::Reading::Outcome::Answer || data->reading.about_rules);
  }

  void offer(const std::string& name, std::string description, std::string_view schema, Handler handler) {
    prompt_.tools.push_back({wire_name(name, prompt_.tools), std::move(description),
                             schema.empty() ? R"({"type":"object","properties":{}})" : std::string(schema)});
    handlers_[prompt_.tools.back().name] = std::move(handler);
  }

  void offer_tools() {
    if (request_.tool_choice.kind == ToolChoice::Kind::None) return;
    for (const ToolSpec& tool : specification_.tools) {
      const auto is_its = [&](const analyst::ViewSource& view) { return view.tool().name == tool.name; };
      if (tool.client_side()) {
        offer(tool.name, tool.description, tool.input_schema,
              [&](const Json& input) { return leave_to_client(tool, input); });
      } else if (std::ranges::any_of(ground_.views, is_its) && !ground_.understood.meaning) {
        offer(tool.name, describe_analyst(tool, ground_.views), kQuerySchema,
              [&](const Json& input) { return ask_analyst(tool.name, query_in(input)); });
      } else if (tool.name == specification_.ontology_tool && ground_.glossary != nullptr &&
                 request_.tool_choice.kind != ToolChoice::Kind::Named) {
        offer(tool.name, "Finds the approved definitions of a business term. " + tool.description, kQuerySchema,
              [&](const Json& input) { return search(tool, query_in(input)); });
      }
    }
    for (const CallableTool& tool : ground_.other_tools()) {
      offer(tool.name, tool.description, tool.input_schema,
            [this, tool](const Json& input) { return call_other(tool, input); });
    }
  }

  // What is wrong with a call is the model's to mend.
  ToolResult attempt(const std::function<ToolResult()>& work) const {
    try {
      return work();
    } catch (const Error& error) {
      if (context().caller().cancelled.stop_requested()) throw;
      return {error.report(), true};
    }
  }

  void call_tools(models::Message message) {
    // Some servers give no ids.
    for (models::ToolCall& call : message.calls) {
      if (call.id.empty()) call.id = turns::new_call_id();
    }
    prompt_.messages.push_back(message);
    for (std::size_t count = 0; const models::ToolCall& call : message.calls) {
      if (last_word_ && last_word_->ending != Ending::Paused) return;
      const ToolResult result = attempt([&] {
        if (++count > kMaxCallsInRound) throw invalid(fmt::format("make at most {} calls at a time", kMaxCallsInRound));
        if (!handlers_.contains(call.name)) throw invalid("there is no tool of that name for this question");
        return handlers_.at(call.name)(arguments_of(call));
      });
      prompt_.messages.push_back(
          {models::Message::Role::Tool, shortened(result.text, kMaxResultBytes), {}, call.id, result.failed});
    }
  }

  ToolResult ask_analyst(const std::string& tool, const std::string& query) {
    const Answer answer = ask(tool, query);
    if (answer.reply.must_choose) last_word_ = answer.reply;
    findings_.push_back(answer.reply);
    return {answer.reply.text + "\n\n" + answer.rows, !is_result(answer.reply)};
  }

  ToolResult search(const ToolSpec& tool, const std::string& query) {
    if (query.size() > reader::kMaxQuestionBytes) throw invalid("the query is too long");
    const turns::ToolCall call = turns::query_call(tool.type, tool.name, query);
    emit_(call);
    const Nodes named = ground_.glossary->named(query);
    std::string text;
    for (const Node* node :
         named.empty() ? session::search_nodes(context(), *ground_.glossary, query, kMaxHits) : named) {
      text += word_definition(*node) + "\n\n";
      hits_.push_back(node);
    }
    evidence_.add_quotable(text);
    const bool settled = std::ranges::find_first_of(named, ground_.understood.cited) != named.end();
    if (named.size() > 1 && !settled) {
      for (const Node* node : named) cite(*node);
      const Offer offer = word_choice(query, named);
      last_word_ = {.outcome = Outcome::Clarify, .text = offer.text, .choices = offer.choices, .must_choose = true};
    }
    if (text.empty()) text = word_not_found(query);
    emit_(turns::ToolResult{call.id, text});
    return {text};
  }

  ToolResult call_other(const CallableTool& tool, const Json& input) {
    const turns::ToolCall call{turns::new_call_id(), tool.type, tool.name, dump(input)};
    emit_(turns::Status{"executing_tool", "Calling " + tool.name});
    emit_(call);
    ToolResult result = attempt([&] { return tool.call(call.input); });
    emit_(turns::ToolResult{call.id, result.text, result.failed});
    take_result(call, result);
    return result;
  }

  void take_result(const turns::ToolCall& call, const ToolResult& result) {
    if (result.failed) return;
    other_results_ = true;
    evidence_.add_result(result.text, call.input);
    findings_.push_back(
        {Outcome::Answer, fmt::format("The tool {} returned: {}", call.name, shortened(result.text, kMaxQuotedBytes))});
  }

  ToolResult leave_to_client(const ToolSpec& tool, const Json& input) {
    emit_(turns::ToolCall{turns::new_call_id(), tool.type, tool.name, dump(input), true});
    last_word_ = {.outcome = Outcome::Clarify, .ending = Ending::Paused};
    return {};
  }

  bool has_found(Outcome outcome) const { return std::ranges::contains(findings_, outcome, &turns::Reply::outcome); }

  // Whether the model's queries left out part of the user's question, or guessed at it where guesses are confirmed.
  // To find a cause it may look where it likes.
  bool strayed() const {
    if (computed_.empty() || !auditable_ || other_results_) return false;
    const Understanding& understood = ground_.understood;
    if (is_read() && understood.data->footprint() == footprint_) return false;
    analyst::Grounds grounds{understood.data->source->view(), understood.situation.today, understood.question};
    if (const Understanding* before = understood.before.get();
        before && before->data && before->data->source == understood.data->source) {
      grounds.earlier = before->data->footprint();
    }
    const reader::Survey survey = survey_of(understood);
    const analyst::Audit found = analyst::audit(footprint_, survey, grounds);
    return !survey.beyond_data &&
           (!found.faults.empty() || (found.doubtful && !is_read() && model_.confirms_guesses()));
  }

  bool asks_for_data() const {
    return is_read() || !findings_.empty() ||
           std::ranges::any_of(survey_of(ground_.understood).landmarks, &reader::Landmark::firm);
  }

  void conclude(const std::string& text) {
    std::string_view prose = trim(text);
    std::optional<Outcome> outcome;
    for (const auto& [mark, meaning] : {std::pair{kDeclineMark, Outcome::Decline}, {kQuestionMark, Outcome::Clarify}}) {
      if (!prose.starts_with(mark)) continue;
      prose = trim(prose.substr(mark.size()));
      outcome = meaning;
    }
    const bool needs_data = !outcome && std::ranges::none_of(findings_, is_result) && asks_for_data();
    const bool ungrounded = !other_results_ && outcome != Outcome::Clarify && needs_other_tools(ground_.understood);
    const bool unsourced = !evidence_.unsourced(std::string(prose)).empty();
    if (unsourced) {
      context().warn("model_prose_replaced",
                     "The model's reply had a figure or formula with no source, so this is my own wording.");
    }
    if (prose.empty() || unsourced || needs_data || ungrounded || strayed()) return fall_back();

    for (const Node* node : hits_) {
      if (fold(prose).contains(fold(node->name))) cite(*node);
    }
    std::vector<std::string> paragraphs = {std::string(prose)};
    paragraphs.append_range(computed_);
    const bool defines = ground_.understood.meaning && has_found(Outcome::Definition);
    paragraphs.append_range(defines ? std::vector{findings_[0].text} : citations_);
    paragraphs.append_range(warnings_);
    const Outcome reached = defines                                            ? Outcome::Definition
                            : has_found(Outcome::Answer) || citations_.empty() ? Outcome::Answer
                                                                               : Outcome::Definition;
    finish({.outcome = outcome.value_or(reached),
            .text = fmt::to_string(fmt::join(paragraphs, "\n\n")),
            .model_written = true});
  }

  // The built-in wording of what the tools gave or, if that does not answer the question, the built-in answer.
  void fall_back() {
    const bool answered = std::ranges::any_of(findings_, is_result);
    if (!answered || strayed() || (!other_results_ && needs_other_tools(ground_.understood))) {
      return finish(ask("", request_.question).reply);
    }
    std::vector<std::string> texts;
    for (const turns::Reply& finding : findings_) {
      if (is_result(finding) && !std::ranges::contains(texts, finding.text)) texts.push_back(finding.text);
    }
    finish(
        {has_found(Outcome::Answer) ? Outcome::Answer : Outcome::Definition, fmt::to_string(fmt::join(texts, "\n\n"))});
  }

  void finish(turns::Reply reply) {
    for (const Warning& warning : context().warnings()) {
      relay(warning);
      if (!reply.text.contains(warning.message)) reply.text += (reply.text.empty() ? "" : "\n\n") + warning.message;
    }
    reply.follows_up |= ground_.understood.follows_up;
    if (model_.over_budget()) reply.ending = Ending::OverBudget;
    emit_(std::move(reply));
  }

  analyst::Model& model_;
  const Specification& specification_;
  const Request& request_;
  const Groundwork& ground_;
  const turns::Sink& emit_;

  models::Prompt prompt_;
  std::map<std::string, Handler> handlers_;  // by the name that the model knows
  std::optional<turns::Reply> last_word_;    // the run ends with it, whatever the model would say

  Evidence evidence_;
  std::vector<turns::Reply> findings_;  // the built-in wording of each result
  bool other_results_ = false;          // a tool that is not built in has given one
  analyst::Footprint footprint_;        // of the queries that ran
  bool auditable_ = true;               // each was an analysis over the view that the reader chose
  Nodes hits_;

  std::set<std::string> told_;
  std::set<std::string> muted_;  // calls that were not passed on
  std::vector<std::string> computed_;
  std::vector<std::string> citations_;
  std::vector<std::string> warnings_;
};

}  // namespace

Warning unavailable_model(const std::string& name) {
  return {"model_not_available",
          fmt::format("There is no model {} that this role can use, so it is taken as auto.", name)};
}

bool has_other_tools(const Specification& specification) {
  return !specification.mcp_servers.empty() ||
         std::ranges::contains(specification.tools, kGenericType, &ToolSpec::type);
}

bool suits_model(const Specification& specification, const Understanding& understood) {
  if (!understood.ambiguous.empty()) return false;
  if (const auto& data = understood.data) {
    if (!data->reading.choices.empty() && !data->reading.about_rules) return false;
    // Which of two views to ask is what such instructions are for.
    if (!data->rivals.empty() && specification.instructions.orchestration.empty()) return false;
  }
  return has_other_tools(specification) || !needs_other_tools(understood);
}

void orchestrate(analyst::Model& model, const Specification& specification, const Request& request,
                 const Groundwork& groundwork, const turns::Sink& emit) {
  ModelRun(model, specification, request, groundwork, emit).run();
}

}  // namespace glossa::agent
