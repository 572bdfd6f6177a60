#include "agent/tool_answer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "agent/function_tools.h"
#include "agent/tool_question.h"
#include "agent/tool_rows.h"
#include "agent/wording.h"
#include "base/text.h"
#include "ontology/link.h"
#include "session/functions.h"

namespace glossa::agent {
namespace {

using semantic::Group;
using turns::Outcome;
using Reading = reader::Reading;
using Texts = std::vector<std::string>;

// A tool that gives what a question asks for.
struct Cover {
  const FunctionTool* tool = nullptr;
  ToolQuestion question;
  const ontology::Node* node = nullptr;  // if it covers the words as this node's representation
};

// Whom or what a tool is to be called for.
struct Subjects {
  ResultSet rows;                 // the first column names each
  std::vector<std::size_t> keys;  // the column of each required argument
  std::string restatement;
  std::string sql;
};

// The node of that name which the tool's function implements.
const ontology::Node* represented_by(const ToolRun& run, const FunctionTool& tool, const std::string& asked) {
  if (run.tools.glossary == nullptr) return nullptr;
  for (const ontology::Node* node : run.tools.glossary->named(asked)) {
    for (const ontology::Link& link : run.tools.glossary->links(*node)) {
      const ontology::Representation* one = link.representation();
      if (one != nullptr && one->role == "IMPLEMENTS" &&
          represented_object(run.context.access(), *one) == &tool.function()) {
        return node;
      }
    }
  }
  return nullptr;
}

// Those of the first reading that any tool covers. Words that the ontology gives to a function mean no other, and a
// tool's name never stands in for a governed metric.
std::vector<Cover> covers_of(const ToolRun& run, const std::vector<FunctionTool>& tools, const std::string& text) {
  for (const ToolQuestion& question : read_tool_questions(text)) {
    std::vector<Cover> governed;
    std::vector<Cover> named;
    for (const FunctionTool& tool : tools) {
      if (const ontology::Node* node = represented_by(run, tool, question.asked))
        governed.push_back({&tool, question, node});
      if (name_covers(tool.spec().name, tool.required(), question.asked)) named.push_back({&tool, question});
    }
    const bool is_metric =
        run.tools.glossary != nullptr && std::ranges::contains(run.tools.glossary->named(question.asked),
                                                               ontology::NodeKind::Metric, &ontology::Node::kind);
    if (!governed.empty()) return governed;
    if (!named.empty() && !is_metric) return named;
  }
  return {};
}

// The tool's name, with the defaults that shape what it gives.
std::string word_tool(const FunctionTool& tool) {
  const Json properties = tool.input_schema().value("properties", Json::object());
  Texts defaults;
  for (const session::Signature::Parameter& parameter : session::signature_of(tool.function()).parameters) {
    const std::string name = lower(parameter.name);
    const bool declared = properties.contains(name) && properties[name].contains("default");
    if (parameter.otherwise.empty() && !declared) continue;
    defaults.push_back(semantic::spoken(name) + " " +
                       (declared ? dump(properties[name]["default"]) : parameter.otherwise));
  }
  return tool.spec().name + (defaults.empty() ? "" : " with " + enumerate(defaults));
}

bool same_words(const std::string& a, const std::string& b) {
  return std::ranges::equal(words(a), words(b), {}, &Word::text, &Word::text);
}

// Whether the reading lists the things that have this very value: as their name, unless `anywhere`.
bool has_exactly(const Understanding& understood, const std::string& value, bool anywhere) {
  if (!understood.data) return false;
  const semantic::Analysis& analysis = understood.data->reading.analysis;
  return analysis.groups.size() == 1 && analysis.conditions.size() == 1 &&
         (anywhere || analysis.conditions[0].member == analysis.groups[0].member) &&
         analysis.conditions[0].values.size() == 1 && same_words(to_text(analysis.conditions[0].values[0]), value);
}

// One question that a tool covers, with the replies to it so far. A step that cannot go on leaves why in `answer_`.
class Attempt {
 public:
  Attempt(const ToolRun& run, const std::vector<FunctionTool>& tools, Cover cover, Texts replies)
      : run_(run),
        tools_(tools),
        cover_(std::move(cover)),
        keys_(cover_.tool->required()),
        replies_(std::move(replies)) {}

  // Nothing if the last reply does not follow up on the question after all.
  std::optional<ToolAnswer> answer() && {
    if (cover_.node != nullptr) answer_.cited = {cover_.node};
    if (const std::optional<Subjects> subjects = find_subjects()) compute(*subjects);
    return answer_.said.text.empty() ? std::nullopt : std::optional(std::move(answer_));
  }

 private:
  using Understood = std::shared_ptr<const Understanding>;

  std::nullopt_t stop(Outcome outcome, Offer said) {
    answer_.outcome = outcome;
    answer_.said = std::move(said);
    return std::nullopt;
  }
  std::nullopt_t stop(Outcome outcome, std::string text) { return stop(outcome, Offer{std::move(text)}); }

  Understood read(const std::string& text, const Understood& previous = nullptr) const {
    return std::make_shared<const Understanding>(
        understand(text, run_.context.circumstances().now.date(), run_.tools, previous));
  }

  // The dimension of each argument's name, if the view has them all.
  std::vector<semantic::MemberId> dimensions_in(const analyst::ViewSource& source) const {
    std::vector<semantic::MemberId> dimensions;
    for (const std::string& key : keys_) {
      const auto named = source.vocabulary().members_for({semantic::spoken(key)}, false);
      if (named.size() != 1 || source.view().members[named[0]].kind != semantic::Member::Kind::Dimension) return {};
      dimensions.push_back(named[0]);
    }
    return dimensions;
  }

  // A name alone asks a view for nothing, so it is read as one of the things that have the arguments.
  Understood read_as_name(const analyst::ViewSource& source) const {
    const std::vector<semantic::MemberId> dimensions = dimensions_in(source);
    if (dimensions.empty()) return nullptr;
    const semantic::Table& table = source.view().tables[source.view().members[dimensions[0]].table];
    return read(semantic::spoken(table.wording()) + " " + cover_.question.subject);
  }

  std::optional<Subjects> find_subjects() {
    const std::string& subject = cover_.question.subject;
    Understood understood = read(subject);
    if (!understood->data || understood->data->reading.outcome == Reading::Outcome::Decline) {
      return from_matches(find_by_name(), understood->data ? understood->data->reading.message : "");
    }
    const Reading& reading = understood->data->reading;
    if (reading.outcome == Reading::Outcome::Clarify && reading.choices.empty() && understood->data->rivals.empty()) {
      understood = read_as_name(*understood->data->source);
      // The reader forgives typos and part of a name, which must not turn another company into one of the view's.
      if (!understood || !has_exactly(*understood, subject, cover_.question.is_place)) {
        const std::vector<Json> matches = find_by_name();
        const bool unread =
            !understood || !understood->data || understood->data->reading.outcome != Reading::Outcome::Answer;
        if (!understood || (unread && is_sure(matches)) ||
            std::ranges::any_of(matches, [&](const Json& one) { return is_exact(one); })) {
          return from_matches(matches, "");
        }
      }
    }
    if (has_exactly(*understood, subject, false)) {
      if (const std::vector<Json> rows = namesakes(*understood->data); rows.size() > 1) return from_matches(rows, "");
    }
    if (asks_for_overlap(subject) && replies_.empty() && !has_exactly(*understood, subject, true)) {
      return stop(Outcome::Decline,
                  fmt::format("I can give the {} of each, but not what they have in common.", cover_.question.asked));
    }
    for (const std::string& reply : replies_) {
      understood = read(reply, understood);
      if (!understood->follows_up) return std::nullopt;
    }
    return from_view(*understood);
  }

  // The rows that a name stands for, as a finder would give them.
  std::vector<Json> namesakes(const analyst::Interpretation& data) const {
    const std::vector<semantic::MemberId> dimensions = dimensions_in(*data.source);
    semantic::Analysis analysis = data.reading.analysis;
    std::vector<std::size_t> columns;
    std::vector<Json> matches;
    if (dimensions.size() != 1 || !add_keys(data.source->view(), dimensions, analysis, columns)) return matches;
    for (const Row& row : data.source->run(analysis).result.rows) {
      const Json match = {{"name", to_text(row[0])}, {keys_[0], to_json(row[columns[0]])}};
      if (matches.size() == kMaxTold) break;
      if (!is_null(row[columns[0]]) && !std::ranges::contains(matches, match)) matches.push_back(match);
    }
    return matches;
  }

  std::optional<Subjects> from_view(const Understanding& understood) {
    if (!understood.ambiguous.empty())
      return stop(Outcome::Clarify, word_choice(understood.ambiguous_phrase, understood.ambiguous));
    if (!understood.data) return std::nullopt;
    const analyst::Interpretation& data = *understood.data;
    if (data.reading.outcome == Reading::Outcome::Clarify) return stop(Outcome::Clarify, word_clarification(data));
    if (data.reading.outcome == Reading::Outcome::Decline) return stop(Outcome::Decline, data.reading.message);
    const std::vector<semantic::MemberId> dimensions = dimensions_in(*data.source);
    if (dimensions.empty()) {
      return stop(Outcome::Decline, fmt::format("The tool {} needs {}, which the view does not have for \"{}\".",
                                                cover_.tool->spec().name, enumerate(keys_), cover_.question.subject));
    }
    Subjects subjects{.restatement = data.restatement()};
    semantic::Analysis analysis = data.reading.analysis;
    if (data.verified != nullptr || !add_keys(data.source->view(), dimensions, analysis, subjects.keys)) {
      return stop(Outcome::Decline,
                  fmt::format("The tool {} takes one {} at a time, and I read \"{}\" as {}.", cover_.tool->spec().name,
                              enumerate(keys_), cover_.question.subject, subjects.restatement));
    }
    answer_.cited.append_range(understood.cited);
    if (const auto rules = data.unapplied_rules()) run_.context.warn(rules->code, rules->message);
    const turns::ToolCall call = turns::query_call(kAnalystType, data.source->tool().name, understood.question);
    run_.emit(call);
    turns::Table table = data.source->run(analysis);
    table.call = call.id;
    table.title = subjects.restatement;
    subjects.rows = table.result;
    subjects.sql = table.sql;
    if (subjects.rows.rows.size() > kMaxToolCalls) {
      run_.emit(turns::ToolResult{call.id, "too many rows", true});
      return stop(Outcome::Decline,
                  fmt::format("That would call {} for {} rows, and the most is {}. Narrow the question.",
                              cover_.tool->spec().name, subjects.rows.rows.size(), kMaxToolCalls));
    }
    run_.emit(std::move(table));
    return subjects;
  }

  // Adds the dimensions as columns, unless the analysis is no list of things or that would change which it lists.
  static bool add_keys(const semantic::View& view, const std::vector<semantic::MemberId>& dimensions,
                       semantic::Analysis& analysis, std::vector<std::size_t>& columns) {
    if (analysis.groups.size() != 1 || analysis.groups[0].is_temporal() || analysis.summary) return false;
    const Group listed = analysis.groups[0];
    const bool is_plain_list = analysis.measures.empty() && !analysis.limit;
    for (const semantic::MemberId dimension : dimensions) {
      columns.push_back(dimension == listed.member ? 0 : analysis.groups.size());
      if (dimension == listed.member) continue;
      const bool same_grain = listed.kind == Group::Kind::Entity && view.members[dimension].table == listed.table;
      if (!same_grain && !is_plain_list) return false;
      analysis.groups.push_back({.member = dimension});
      for (semantic::Analysis::Order& order : analysis.order) order.column += order.column > 0 ? 1 : 0;
    }
    return true;
  }

  bool is_exact(const Json& match) const { return same_words(label_of(match), cover_.question.subject); }

  // One match is taken unasked only if the name that was typed starts it, word for word.
  bool is_sure(const std::vector<Json>& matches) const {
    const Texts typed = stems(cover_.question.subject);
    return matches.size() == 1 &&
           std::ranges::equal(stems(label_of(matches[0])) | std::views::take(typed.size()), typed);
  }

  // What the finder, if there is one, has under the subject's name, with the argument that the tool needs.
  std::vector<Json> find_by_name() {
    const auto finder = std::ranges::find_if(tools_, [&](const FunctionTool& tool) {
      return keys_.size() == 1 && tool.required().size() == 1 &&
             is_finder(tool.spec().name, tool.required()[0], keys_[0]);
    });
    if (finder == tools_.end()) return {};
    finder_ = finder->spec().name;
    std::vector<Json> matches =
        records_of(call(*finder, {Json{{finder->required()[0], cover_.question.subject}}})[0], finder_);
    std::erase_if(matches, [&](const Json& match) { return key_in(match).is_null() || label_of(match).empty(); });
    return matches;
  }

  Json key_in(const Json& match) const {
    for (const auto& [key, value] : match.items()) {
      if (equals_ignoring_case(key, keys_[0])) return value;
    }
    return nullptr;
  }

  std::optional<Subjects> from_matches(std::vector<Json> matches, const std::string& view_says) {
    const std::string& subject = cover_.question.subject;
    if (matches.empty()) {
      if (!replies_.empty()) return std::nullopt;
      const std::string tool_says = finder_.empty()
                                        ? fmt::format("The tool {} needs {}, and I cannot tell that for \"{}\".",
                                                      cover_.tool->spec().name, enumerate(keys_), subject)
                                        : fmt::format("The tool {} finds nothing called \"{}\".", finder_, subject);
      return stop(Outcome::Decline, std::string(trim(view_says + " " + tool_says)));
    }
    const bool exact = std::ranges::any_of(matches, [&](const Json& match) { return is_exact(match); });
    if (exact) std::erase_if(matches, [&](const Json& match) { return !is_exact(match); });
    const auto labels = matches | std::views::transform(word_match) | std::ranges::to<Texts>();
    const bool sure = is_sure(matches);
    std::optional<std::size_t> chosen = 0;
    if (!replies_.empty()) {
      chosen = sure ? std::nullopt : analyst::pick(replies_.back(), labels);
      if (!chosen) return std::nullopt;
    } else if (!sure) {
      return stop(Outcome::Clarify, word_choice(fmt::format("Which \"{}\" do you mean?", subject), labels));
    }
    const Json key = key_in(matches[*chosen]);
    const bool is_integer = key.is_number_integer();
    return Subjects{
        .rows = {{{"NAME", {Type::Kind::Text}},
                  {upper(keys_[0]), {is_integer ? Type::Kind::Integer : Type::Kind::Text}}},
                 {{label_of(matches[*chosen]), is_integer ? Value(key.get<std::int64_t>()) : Value(plain_text(key))}}},
        .keys = {1},
        .restatement = printable(labels[*chosen])};
  }

  std::vector<Json> call(const FunctionTool& tool, const std::vector<Json>& calls) const {
    Texts ids;
    for (const Json& arguments : calls) {
      run_.emit(
          turns::ToolCall{ids.emplace_back(turns::new_call_id()), tool.spec().type, tool.spec().name, dump(arguments)});
    }
    const std::vector<Json> results = tool.call(calls);
    for (const auto [id, result] : std::views::zip(ids, results)) {
      run_.emit(turns::ToolResult{id, dump(result), reported_error(result).has_value()});
    }
    for (const Json& result : results) {
      if (const auto error = reported_error(result)) {
        throw Error(ErrorKind::Failed, fmt::format("The tool {} failed: {}", tool.spec().name, printable(*error)));
      }
      if (is_truncated(result)) {
        run_.context.warn("tool_result_truncated",
                          fmt::format("The tool {} gave only part of its result.", tool.spec().name));
      }
    }
    return results;
  }

  // Null if the row lacks one of them.
  Json arguments_for(const Row& row, const Subjects& subjects) const {
    const Json properties = cover_.tool->input_schema().value("properties", Json::object());
    Json arguments = Json::object();
    for (const auto [key, column] : std::views::zip(keys_, subjects.keys)) {
      if (is_null(row[column])) return nullptr;
      const bool wants_text =
          properties.contains(key) && properties[key].contains("type") && properties[key]["type"] == "string";
      arguments[key] = wants_text ? Json(to_text(row[column])) : to_json(row[column]);
    }
    return arguments;
  }

  void compute(const Subjects& subjects) {
    const FunctionTool& tool = *cover_.tool;
    const std::string topic = cover_.node != nullptr ? cover_.node->name : cover_.question.asked;
    const std::string restatement =
        fmt::format("{} from the tool {}, for: {}", topic, word_tool(tool), subjects.restatement);
    run_.emit(turns::Interpretation{restatement});
    std::vector<Json> calls;
    for (const Row& row : subjects.rows.rows) {
      const Json arguments = arguments_for(row, subjects);
      if (!arguments.is_null() && !std::ranges::contains(calls, arguments)) calls.push_back(arguments);
    }
    const std::vector<Json> results = call(tool, calls);

    std::vector<std::vector<Json>> records;
    std::string text = upper(restatement.substr(0, 1)) + restatement.substr(1) +
                       (subjects.rows.rows.empty() ? ": no data matches." : ".");
    for (const Row& row : subjects.rows.rows) {
      const auto made = std::ranges::find(calls, arguments_for(row, subjects));
      records.push_back(made == calls.end() ? std::vector<Json>{} : records_of(results[made - calls.begin()], topic));
      if (made == calls.end()) {
        run_.context.warn("tool_argument_missing", fmt::format("{} was not called for the rows that have no {}.",
                                                               tool.spec().name, enumerate(keys_, "or")));
      }
      if (subjects.rows.rows.size() > kMaxTold) continue;
      const std::string name = to_text(row[0]);
      text += "\n" + printable(fmt::format("- {}: {}", name,
                                           made == calls.end() ? "not known" : word_records(records.back(), topic)));
    }
    run_.emit(turns::Table{.sql = subjects.sql, .result = join_records(subjects.rows, records), .title = restatement});
    stop(Outcome::Answer, std::move(text));
  }

  const ToolRun& run_;
  const std::vector<FunctionTool>& tools_;
  Cover cover_;
  Texts keys_;  // the tool's required arguments
  Texts replies_;
  std::string finder_;  // the name of the tool that was asked for the subject
  ToolAnswer answer_;
};

// The reader takes a verb such as "owns" for filler, and lists the things where their owners were asked for.
bool passes_over_verb(const Understanding& understood) {
  const analyst::Interpretation& data = *understood.data;
  if (data.reading.outcome != Reading::Outcome::Answer || data.verified != nullptr) return false;
  std::vector<ToolQuestion> readings = read_tool_questions(understood.question);
  std::erase_if(readings, [](const ToolQuestion& one) { return !one.by_verb; });
  const Texts told = stems(data.restatement());
  return !readings.empty() && std::ranges::none_of(readings, [&](const ToolQuestion& one) {
    return std::ranges::contains_subrange(told, stems(one.asked));
  });
}

// Whether the views and the ontology leave the question open. A reply may be a fragment that they only ask about.
bool is_open(const Understanding& understood, bool as_reply) {
  if (!understood.ambiguous.empty() || (understood.meaning && !understood.cited.empty())) return false;
  if (!understood.data) return true;
  const Reading& reading = understood.data->reading;
  return reading.outcome == Reading::Outcome::Decline || passes_over_verb(understood) ||
         (reading.outcome == Reading::Outcome::Clarify && as_reply && !reading.follows_up);
}

}  // namespace

std::optional<ToolAnswer> answer_with_tools(const ToolRun& run, const Understanding& understood) {
  if (!is_open(understood, understood.before != nullptr)) return std::nullopt;
  std::vector<FunctionTool> tools = open_function_tools(run.context, run.specification);
  std::erase_if(tools, [](const FunctionTool& tool) { return tool.required().empty(); });
  if (tools.empty()) return std::nullopt;

  // The latest question that a tool covers, and what was said since.
  Texts replies;
  const Understanding* asked = &understood;
  std::vector<Cover> covers;
  for (; asked != nullptr; asked = asked->before.get()) {
    if (is_open(*asked, false)) covers = covers_of(run, tools, asked->question);
    if (!covers.empty()) break;
    // What a view answered is no reply to a tool's question.
    if (asked->data && asked->data->reading.outcome == Reading::Outcome::Answer && !asked->follows_up)
      return std::nullopt;
    replies.insert(replies.begin(), asked->question);
  }
  if (asked == nullptr) return std::nullopt;

  const bool follows_up = !replies.empty();
  std::optional<std::size_t> chosen = 0;
  if (covers.size() > 1) {
    const auto names = covers | std::views::transform([](const Cover& cover) { return cover.tool->spec().name; }) |
                       std::ranges::to<Texts>();
    if (!follows_up)
      return ToolAnswer{Outcome::Clarify, word_choice("More than one tool gives that. Which do you mean?", names)};
    if (chosen = analyst::pick(replies.front(), names); !chosen) return std::nullopt;
    replies.erase(replies.begin());
  }
  Cover& cover = covers[*chosen];
  std::optional<ToolAnswer> answer = Attempt(run, tools, cover, replies).answer();
  // What does not edit the subject may replace it.
  for (auto reply = replies.rbegin(); !answer && reply != replies.rend(); ++reply) {
    cover.question.subject = new_subject(*reply);
    if (cover.question.subject.empty()) continue;
    answer = Attempt(run, tools, cover, {reply.base(), replies.end()}).answer();
    break;
  }
  if (answer) answer->follows_up = follows_up;
  return answer;
}

}  // namespace glossa::agent
