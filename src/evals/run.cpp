#include "evals/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "agent/grounds.h"
#include "base/json.h"
#include "base/text.h"
#include "evals/history.h"

namespace glossa::evals {
namespace {

using turns::Outcome;

Json kept_cell(const Value& value) {
  constexpr std::size_t kKeptBytes = 1000;
  constexpr std::size_t kDigitsOfDouble = 15;
  if (is_null(value)) return nullptr;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  const std::string text = to_text(value);
  const auto number = as_number(value);
  if (!number || !std::isfinite(*number)) return text.substr(0, kKeptBytes);
  const Json kept = Json::parse(text);
  const bool loses_digits =
      std::holds_alternative<Decimal>(value) && kept.is_number_float() && text.find_last_not_of("0.") > kDigitsOfDouble;
  return loses_digits ? Json(text) : kept;
}

void keep_rows(const ResultSet& result, Json& into) {
  into["columns"] = Json::array();
  into["rows"] = Json::array();
  for (const Column& column : result.columns) into["columns"].push_back(column.name);
  for (const Row& row : result.rows | std::views::take(kKeptRows)) {
    Json& cells = into["rows"].emplace_back(Json::array());
    for (const Value& value : row) cells.push_back(kept_cell(value));
  }
  into["row_count"] = result.rows.size();
}

std::string describe_expected(const Case& asked, const Columns& columns) {
  Json json = {{"outcome", show(asked.expected)}};
  if (!asked.gold_sql.empty()) json["sql"] = asked.gold_sql.front();
  if (!asked.results.empty()) keep_rows({columns, asked.results.front()}, json);
  if (!asked.definitions.empty()) json["definitions"] = asked.definitions;
  if (asked.tools) json["tools"] = *asked.tools;
  return dump(json);
}

std::string describe_actual(const turns::Turn& turn) {
  Json json = {{"outcome", show(turn.reply.outcome)},   {"text", turn.reply.text},
               {"interpretation", turn.interpretation}, {"sql", turn.table.sql},
               {"definitions", Json::array()},          {"tools", Json::array()}};
  keep_rows(turn.table.result, json);
  for (const ontology::Node& node : turn.definitions) json["definitions"].push_back(node.qualified());
  for (const turns::ToolCall& call : turn.tools) json["tools"].push_back(call.name);
  return dump(json);
}

// One case, put to one respondent.
class Trial {
 public:
  Trial(session::Context& context, Respondent& respondent, Case asked)
      : context_(context),
        respondent_(respondent),
        asked_(std::move(asked)),
        result_{.id = asked_.id, .kind = asked_.kind, .question = asked_.question} {}

  Result run() && {
    try {
      if (narrow_to_what_shows() && find_gold()) ask();
    } catch (const Error& error) {
      // What keeps every case from being asked ends the run.
      const bool barred = error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::Denied;
      if (error.kind() == ErrorKind::Failed || (barred && asked_.view.empty())) throw;
      give_up(Verdict::Broken, error.message());
    }
    result_.expected = describe_expected(asked_, columns_);
    return std::move(result_);
  }

 private:
  bool give_up(Verdict verdict, std::string reason) {
    result_.score = {.verdict = verdict, .expected = asked_.expected, .reason = std::move(reason)};
    return false;
  }

  bool narrow_to_what_shows() {
    if (respondent_.shows_its_work()) return true;
    if (asked_.expected == Outcome::Definition ||
        (asked_.expected == Outcome::Answer && asked_.results.empty() && asked_.gold_sql.empty())) {
      return give_up(Verdict::Skipped, "Cortex Analyst shows neither definitions nor tools");
    }
    if (!asked_.definitions.empty() || asked_.tools) {
      context_.warn("expectation_not_checked",
                    "Cortex Analyst shows neither definitions nor tools, so none are checked.");
    }
    if (asked_.now) context_.warn("now_not_applied", "Another account keeps its own clock, so 'now' is not applied.");
    asked_.definitions.clear();
    asked_.tools.reset();
    return true;
  }

  bool find_gold() {
    for (const std::string& sql : asked_.gold_sql) {
      Respondent::Gold gold = respondent_.query(asked_, sql);
      result_.grounds.push_back(std::move(gold.grounds));
      if (!gold.fault.empty()) return give_up(Verdict::Broken, "the gold SQL failed: " + gold.fault);
      if (asked_.results.empty()) columns_ = gold.result.columns;
      asked_.results.push_back(std::move(gold.result.rows));
      if (!std::ranges::all_of(asked_.results.back() | std::views::join, is_null)) continue;
      context_.warn("empty_gold", fmt::format("The gold SQL of case {} gives no value, so a wrong query could pass.",
                                              printable(asked_.id)));
    }
    return true;
  }

  void ask() {
    const Timestamp started = Timestamp::now();
    Respondent::Response response = respondent_.ask(asked_);
    result_.milliseconds = (Timestamp::now().micros - started.micros) / 1000;
    result_.turn = response.turn.id;
    result_.cost = response.cost;
    result_.actual = describe_actual(response.turn);
    result_.grounds.push_back(std::move(response.grounds));
    result_.score = score(asked_, response.turn);
  }

  session::Context& context_;
  Respondent& respondent_;
  Case asked_;
  Columns columns_;  // of the gold
  Result result_;
};

}  // namespace

Tally Run::tally() const {
  Tally total;
  for (const Result& result : results) total.add(result.score);
  return total;
}

Value Run::cost_per_question() const {
  turns::Money cost = 0;
  for (const Result& result : results) {
    if (!result.cost) return {};
    cost += *result.cost;
  }
  const int asked = tally().asked();
  return asked == 0 ? Value() : Decimal{turns::show_money(cost / asked)};
}

Run run_suite(session::Context& context, const Suite& suite, Respondent& respondent, const Progress& progress) {
  Run run{.origin = suite.origin,
          .suite = suite.name,
          .suite_id = suite.id,
          .target = respondent.target(),
          .owner = agent::owner_of(context),
          .role = context.access().role(),
          .user = context.caller().user,
          .role_name = context.caller().role,
          .started = Timestamp::now(),
          .cases = std::ssize(suite.cases)};
  if (suite.cases.empty()) {
    throw invalid(suite.origin == Suite::Origin::Verified ? run.target.name.show() + " has no verified queries"
                                                          : suite.name + " has no cases");
  }
  History history(context);
  std::map<std::string, Verdict> verdicts;
  if (const std::optional<Run> before = history.last_like(run)) {
    run.previous = before->id;
    for (const Result& result : before->results) verdicts.emplace(result.key, result.score.verdict);
  }
  history.begin(run);
  try {
    std::map<std::string, int> repeats;
    for (const Case& asked : suite.cases) {
      Result result = Trial(context, respondent, asked).run();
      if (context.caller().cancelled.stop_requested()) throw Error(ErrorKind::Limit, "the run was cancelled");
      // Not the id, which may be a line's number, and moves when a line is put in before it.
      const std::string wording = dump(Json::array({asked.history, asked.question, asked.view}));
      result.key = wording + std::to_string(++repeats[wording]);
      if (const auto known = verdicts.find(result.key); known != verdicts.end()) result.previous = known->second;
      history.add(run, result);
      run.results.push_back(std::move(result));
      if (progress) progress(run.results.size(), suite.cases.size());
    }
  } catch (...) {
    history.end(run);
    throw;
  }
  if (!std::ranges::all_of(run.results, [](const Result& result) { return result.cost.has_value(); })) {
    context.warn("unpriced_turns",
                 "The cost is not known, since the model's connection or the external agent has no price.");
  }
  run.ended = Timestamp::now();
  history.end(run);
  return run;
}

}  // namespace glossa::evals
