#include "agent/orchestrator.h"

#include <fmt/format.h>

#include "agent/built_in.h"
#include "agent/function_tools.h"
#include "agent/mcp_servers.h"
#include "agent/model_orchestrator.h"
#include "base/text.h"

namespace glossa::agent {
namespace {

// Decides how much of one run is a model's.
class Dispatch {
 public:
  Dispatch(session::Context& context, const Specification& specification, analyst::ValueIndexes& indexes,
           const Request& request, const turns::Sink& emit)
      : context_(context), specification_(specification), indexes_(indexes), request_(request), emit_(emit) {}

  void run() {
    if (!specification_.model.empty()) {
      model_ = open(specification_.model);
      if (model_ && hand_over()) return;
      if (!model_) emit_(unavailable_model(specification_.model));
    }
    if (!model_ && has_other_tools(specification_) && model() != nullptr) {
      if (request_.client_results.empty() && answer_unless_declined()) return;
      if (hand_over()) return;
    }
    built_in(specification_, request_.question, emit_);
  }

 private:
  std::optional<analyst::Model> open(const std::string& name) const {
    return analyst::Model::open(context_, name, specification_.budget.tokens, emit_);
  }

  // The one that the specification names, else the default. Null if there is neither.
  analyst::Model* model() {
    if (!model_) model_ = open("");
    return model_ ? &*model_ : nullptr;
  }

  void built_in(const Specification& specification, const std::string& question, const turns::Sink& emit,
                bool model_reads = true) {
    check_question(question);
    const turns::Sink with_ending = [&](turns::Event event) {
      auto* reply = std::get_if<turns::Reply>(&event);
      if (reply != nullptr && model_ && model_->over_budget()) reply->ending = turns::Reply::Ending::OverBudget;
      emit(std::move(event));
    };
    // A question that a model has put is complete in itself.
    const std::vector<turns::Question> none;
    BuiltIn{context_, specification, indexes_}.answer(question == request_.question ? request_.earlier : none, question,
                                                      {.model = [this] { return model(); }, .model_reads = model_reads},
                                                      with_ending);
  }

  bool answer_unless_declined() {
    std::vector<turns::Event> events;
    built_in(specification_, request_.question, [&](turns::Event event) { events.push_back(std::move(event)); }, false);
    if (std::get<turns::Reply>(events.back()).outcome == turns::Outcome::Decline) return false;
    for (turns::Event& event : events) emit_(std::move(event));
    return true;
  }

  bool hand_over() {
    if (reader::asks_for_examples(request_.question)) return false;
    const auto ask = [&](const std::string& tool, const std::string& question, const turns::Sink& emit) {
      Specification narrowed = specification_;
      std::erase_if(narrowed.analysts, [&](const analyst::Tool& one) { return !tool.empty() && one.name != tool; });
      std::erase_if(narrowed.tools, [&](const ToolSpec& one) { return !tool.empty() && one.type == kGenericType; });
      built_in(narrowed, question, emit);
    };
    const auto other_tools = [&] {
      std::vector<CallableTool> tools = function_tools(context_, specification_);
      tools.append_range(mcp_tools(context_, specification_));
      return tools;
    };
    return BuiltIn{context_, specification_, indexes_}.read(
        request_, [&](const Specification& whole, const Tools& tools, const Understanding& understood) {
          if (!suits_model(whole, understood)) return false;
          orchestrate(*model_, whole, request_, {understood, tools.glossary, tools.views(), ask, other_tools}, emit_);
          return true;
        });
  }

  session::Context& context_;
  const Specification& specification_;
  analyst::ValueIndexes& indexes_;
  const Request& request_;
  const turns::Sink& emit_;
  std::optional<analyst::Model> model_;
};

}  // namespace

void check_question(const std::string& question) {
  if (question.size() > reader::kMaxQuestionBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the question is longer than {} bytes", reader::kMaxQuestionBytes));
  }
  if (first_invalid_utf8(question)) throw invalid("the question is not UTF-8 text");
  if (trim(question).empty()) throw invalid("the question is empty");
}

void run(session::Context& context, const Specification& specification, analyst::ValueIndexes& indexes,
         const Request& request, const turns::Sink& emit) {
  if (request.is_analysis) return BuiltIn{context, specification, indexes}.answer_analysis(request.question, emit);
  check_question(request.question);
  Dispatch(context, specification, indexes, request, emit).run();
}

}  // namespace glossa::agent
