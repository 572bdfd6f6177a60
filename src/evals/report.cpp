#include "evals/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/number.h"
#include "base/text.h"

namespace glossa::evals {
namespace {

using Of = Type::Kind;

std::string xml_text(std::string_view text) {
  static const std::map<char, std::string_view> kEntities = {
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
  std::string escaped;
  for (const char c : printable(text)) {
    const auto entity = kEntities.find(c);
    escaped += entity != kEntities.end() ? entity->second : std::string_view(&c, 1);
    // XML has no U+FFFE or U+FFFF.
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF")) escaped.back() = '\xBD';
  }
  return escaped;
}

// "" for a case that passed.
std::string_view junit_element(const Score& score) {
  if (score.verdict == Verdict::Right) return "";
  if (score.verdict == Verdict::Skipped) return "skipped";
  return score.outcome == turns::Outcome::Error ? "error" : "failure";
}

std::string junit_case(const Run& run, const Result& result) {
  const std::string head = fmt::format(R"(    <testcase classname="{}" name="{}: {}" time="{:.3f}")",
                                       xml_text(result.kind.empty() ? run.suite : result.kind), xml_text(result.id),
                                       xml_text(result.question), static_cast<double>(result.milliseconds) / 1000);
  const std::string_view element = junit_element(result.score);
  if (element.empty()) return head + "/>\n";
  const std::string message = xml_text((result.regressed() ? "regressed: " : "") + result.score.reason);
  if (element == "skipped")
    return fmt::format("{}>\n      <skipped message=\"{}\"/>\n    </testcase>\n", head, message);
  return fmt::format(
      "{0}>\n      <{1} type=\"{2}\" message=\"{3}\">expected: {4}\nactual: {5}</{1}>\n    </testcase>\n", head,
      element, show(result.score.verdict), message, xml_text(result.expected), xml_text(result.actual));
}

Value id_or_null(std::int64_t id) { return id != 0 ? Value(id) : Value(); }
Value json_or_null(const std::string& text) { return text.empty() ? Value() : JsonText{text}; }

}  // namespace

std::string show(const Target& target) {
  return target.name.show() + (target.connection ? " through " + target.connection->show() : "");
}

ResultSet summarize(const std::vector<Run>& runs) {
  ResultSet table{{{"id", {Of::Integer}}, {"started_on", {Of::Timestamp}}, {"ended_on", {Of::Timestamp}}}};
  const auto add_columns = [&](Type type, std::initializer_list<const char*> names) {
    for (const char* name : names) table.columns.push_back({name, type});
  };
  add_columns({Of::Text}, {"status", "suite", "target", "user", "role"});
  add_columns({Of::Integer}, {"cases", "done", "right", "wrong", "declined", "clarified", "broken", "skipped"});
  add_columns({Of::Float}, {"accuracy", "completeness", "restraint"});
  add_columns({Of::Decimal, 38, 12}, {"cost_per_question"});
  add_columns({Of::Integer}, {"regressed", "fixed", "previous_run"});
  for (const Run& run : runs) {
    const char* unfinished = run.running ? "running" : "stopped";
    Row row = {
        run.id,    run.started,      run.ended ? Value(*run.ended) : Value(), run.ended ? "finished" : unfinished,
        run.suite, show(run.target), session::text_or_null(run.user),         run.role_name,
        run.cases};
    const Tally all = run.tally();
    for (const int count : {all.cases, all.right, all.wrong, all.declined, all.clarified, all.broken, all.skipped}) {
      row.emplace_back(std::int64_t{count});
    }
    for (const Rate& rate : all.rates()) {
      if (rate.name != "right") row.push_back(rate.share ? Value(*rate.share) : Value());
    }
    row.push_back(run.cost_per_question());
    row.emplace_back(std::int64_t{std::ranges::count_if(run.results, &Result::regressed)});
    row.emplace_back(std::int64_t{std::ranges::count_if(run.results, &Result::fixed)});
    row.push_back(id_or_null(run.previous));
    table.rows.push_back(std::move(row));
  }
  return table;
}

ResultSet itemize(const Run& run) {
  ResultSet table =
      session::text_columns({"id", "kind", "verdict", "question", "reason", "outcome", "previous", "change"});
  table.columns.append_range(Columns{{"milliseconds", {Of::Integer}},
                                     {"turn_id", {Of::Integer}},
                                     {"expected", {Of::Variant}},
                                     {"actual", {Of::Variant}}});
  for (const Result& result : run.results) {
    const Score& score = result.score;
    const char* progress = result.fixed() ? "fixed" : "";
    table.rows.push_back({result.id, result.kind, std::string(show(score.verdict)), result.question, score.reason,
                          score.asked() ? Value(std::string(show(score.outcome))) : Value(),
                          result.previous ? Value(std::string(show(*result.previous))) : Value(),
                          session::text_or_null(result.regressed() ? "regressed" : progress), result.milliseconds,
                          id_or_null(result.turn), json_or_null(result.expected), json_or_null(result.actual)});
  }
  return table;
}

std::string junit_of(const Run& run) {
  std::map<std::string_view, int> counts;
  std::int64_t milliseconds = 0;
  std::string cases;
  for (const Result& result : run.results) {
    ++counts[junit_element(result.score)];
    milliseconds += result.milliseconds;
    cases += junit_case(run, result);
  }
  std::string properties;
  const auto add_property = [&](std::string_view name, const std::string& value) {
    properties += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, xml_text(value));
  };
  add_property("target", show(run.target));
  for (const Rate& rate : run.tally().rates()) {
    if (rate.share) add_property(rate.name, to_text(*rate.share));
  }
  if (const Value cost = run.cost_per_question(); !is_null(cost)) add_property("cost_per_question", to_text(cost));
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}" timestamp="{:.19}">
    <properties>
{}    </properties>
{}  </testsuite>
</testsuites>
)",
                     xml_text(run.suite), run.results.size(), counts["failure"], counts["error"], counts["skipped"],
                     static_cast<double>(milliseconds) / 1000, run.started.iso(), properties, cases);
}

std::optional<Threshold> Threshold::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  Threshold threshold{equals == text.npos ? "right" : lower(trim(text.substr(0, equals)))};
  std::string_view number = trim(equals == text.npos ? text : text.substr(equals + 1));
  const bool marked = number.ends_with('%');
  number.remove_suffix(marked ? 1 : 0);
  threshold.least = parse_number<double>(number).value_or(-1);
  if (marked || threshold.least > 1) threshold.least /= 100;
  const bool sound = threshold.least >= 0 && threshold.least <= 1;
  if (!sound || !std::ranges::contains(Tally().rates(), threshold.score, &Rate::name)) return std::nullopt;
  return threshold;
}

std::string show_percent(double share) { return fmt::format("{:g}%", std::floor((1000 * share) + 1e-9) / 10); }

std::string Threshold::shortfall(const Tally& tally) const {
  constexpr double kRounding = 1e-12;
  const auto rates = tally.rates();
  const std::optional<double> share = std::ranges::find(rates, score, &Rate::name)->share;
  const std::string name = score == "right" ? "the share of right cases" : score;
  if (!share) return fmt::format("no case measures {}, which was to be at least {:g}%", name, 100 * least);
  if (*share >= least - kRounding) return "";
  return fmt::format("{} is {}, which is below {:g}%", name, show_percent(*share), 100 * least);
}

}  // namespace glossa::evals
