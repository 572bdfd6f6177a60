// What the last words of a question may be the start of: the terms, members and values that the caller can see.

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "agent/wording.h"
#include "app/home.h"
#include "base/json.h"
#include "base/text.h"
#include "server/web/routes.h"
#include "session/ontology.h"
#include "sql/tree.h"

namespace glossa::server::web {
namespace {

using semantic::Member;

constexpr std::size_t kMaxCompletions = 8;
constexpr std::size_t kMaxCompletedWords = 5;
constexpr std::size_t kLeastTypedBytes = 2;
constexpr std::size_t kLeastFirstQuestions = 4;
// Terms that fit are gathered up to this many, and a further letter narrows them.
constexpr std::size_t kMaxGatheredTerms = 500;
// A dimension with more values than this is searched by the engine, and only from the start of a value.
constexpr std::int64_t kMaxListedValues = 2000;

class Completions {
 public:
  explicit Completions(std::string text) : text_(std::move(text)) {
    const std::vector<Word> typed = words(text_);
    wants_group_ = text_.ends_with(' ') && !typed.empty() && (typed.back().text == "by" || typed.back().text == "per");
    for (std::size_t at = typed.size() - std::min(typed.size(), kMaxCompletedWords); at < typed.size(); ++at) {
      std::string folded = fold(text_.substr(typed[at].begin));
      if (folded.size() >= kLeastTypedBytes) tails_.push_back({typed[at].begin, std::move(folded)});
    }
  }

  void add_terms(const ontology::Glossary& glossary) {
    for (const ontology::Node* node : glossary.all()) {
      if (found_.size() == kMaxGatheredTerms) return;
      const std::string_view start = std::string_view(node->name).substr(0, kLeastTypedBytes);
      // There may be 100,000, and folding each would be felt.
      const auto may_fit = [&](const Tail& tail) {
        return equals_ignoring_case(start, std::string_view(text_).substr(tail.begin, kLeastTypedBytes));
      };
      if (std::ranges::any_of(tails_, may_fit)) add(node->name, "term", node->definition);
    }
  }

  void add_members(const analyst::ViewSource& source) {
    static const std::map<Member::Kind, std::string> kKinds = {{Member::Kind::Metric, "metric"},
                                                               {Member::Kind::Dimension, "dimension"},
                                                               {Member::Kind::Fact, "fact"},
                                                               {Member::Kind::Filter, "filter"}};
    const std::vector<Member>& members = source.view().members;
    for (semantic::MemberId id = 0; id < std::ssize(members); ++id) {
      const Member& member = members[id];
      if (member.is_private || !kKinds.contains(member.kind)) continue;
      const std::string name = semantic::spoken(member.wording());
      const std::string& kind = kKinds.at(member.kind);
      add(name, kind, member.description);
      for (const std::string& synonym : member.synonyms) add(synonym, kind, name);
      if (member.kind != Member::Kind::Dimension) continue;
      if (wants_group_) found_.push_back({text_.size(), false, name, kind, member.description});
      if (member.type.kind == Type::Kind::Text && !tails_.empty()) add_values(source, id, name);
    }
  }

  // Those that fit the most words come first, then by kind, then in the order in which they were added.
  Json best() {
    static constexpr std::array<std::string_view, 6> kOrder = {"term",   "metric", "dimension",
                                                               "filter", "fact",   "value"};
    std::ranges::stable_sort(found_, {}, [](const Completion& one) {
      return std::tuple(one.inside, one.begin, std::ranges::find(kOrder, one.kind));
    });
    Json list = Json::array();
    std::set<std::string> seen;
    for (const auto& [begin, inside, name, kind, detail] : found_) {
      if (list.size() == kMaxCompletions) break;
      if (!seen.insert(fold(name)).second) continue;
      list.push_back({{"name", name}, {"kind", kind}, {"detail", detail}, {"text", text_.substr(0, begin) + name}});
    }
    return list;
  }

 private:
  struct Tail {
    std::size_t begin;
    std::string folded;
  };
  struct Completion {
    std::size_t begin;  // of the text that it replaces
    bool inside;        // that text starts a later word of the name
    std::string name;
    std::string kind;
    std::string detail;
  };

  void add(const std::string& name, const std::string& kind, const std::string& detail) {
    const std::string folded = fold(name);
    for (const Tail& tail : tails_) {
      if (folded == tail.folded) return;
      const bool starts = folded.starts_with(tail.folded);
      if (!starts && !folded.contains(" " + tail.folded)) continue;
      found_.push_back({tail.begin, !starts, name, kind, detail});
      return;
    }
  }

  void add_values(const analyst::ViewSource& source, semantic::MemberId dimension, const std::string& name) {
    std::vector<std::string> values;
    try {
      values = source.values(dimension, nullptr, kMaxListedValues + 1);
      if (std::ssize(values) > kMaxListedValues) values = source.values(dimension, fits(dimension), kMaxCompletions);
    } catch (const Error& error) {
      // A dimension that no query can use has no values to offer.
      if (error.kind() != ErrorKind::Invalid) throw;
    }
    for (const std::string& value : values) {
      if (std::ssize(value) <= analyst::kMaxValueLength) add(value, "value", name);
    }
  }

  sql::ExprPtr fits(semantic::MemberId dimension) const {
    sql::ExprPtr any;
    for (const Tail& tail : tails_) {
      const sql::ExprPtr one = sql::call("STARTSWITH", {sql::call("LOWER", {sql::slot(dimension)}),
                                                        sql::call("LOWER", {sql::literal(text_.substr(tail.begin))})});
      any = any ? sql::operation(sql::Op::Or, {any, one}) : one;
    }
    return any;
  }

  std::string text_;
  std::vector<Tail> tails_;  // the last words, longest first
  bool wants_group_ = false;
  std::vector<Completion> found_;
};

// The agent's own, or else the verified ones, and examples if those are few.
std::vector<std::string> first_questions(const app::Subjects& subjects) {
  if (!subjects.sample_questions.empty()) return subjects.sample_questions;
  std::vector<std::string> questions = agent::suggested_questions(subjects.views, "");
  for (const analyst::ViewSource& view : subjects.views) {
    for (std::string& example : view.vocabulary().examples(kLeastFirstQuestions)) {
      if (questions.size() >= kLeastFirstQuestions) return questions;
      if (!std::ranges::contains(questions, example)) questions.push_back(std::move(example));
    }
  }
  return questions;
}

Response complete(app::Home& home, const Request& request) {
  const Json body = request.json();
  const std::string text = body.value("text", "");
  if (text.size() > reader::kMaxQuestionBytes)
    throw Error(ErrorKind::Limit, "the text is longer than a question may be");
  session::Context context(home.services(), request.caller, session::Context::Mode::Read);
  const app::Subjects subjects = home.subjects(context, target_named(body.value("agent", ""), body.value("view", "")));
  if (text.empty()) return json_response({{"questions", first_questions(subjects)}});
  Completions completions(text);
  if (subjects.has_ontology) completions.add_terms(session::open_glossary(context, subjects.domains));
  for (const analyst::ViewSource& view : subjects.views) completions.add_members(view);
  return json_response({{"completions", completions.best()}});
}

}  // namespace

void add_completion_route(Routes& routes, app::Home& home) {
  routes.push_back({.method = "POST",
                    .path = kApi + "/completions",
                    .summary = "Ways to go on with a question; with no text, questions to start from",
                    .handle = [&home](const Request& request) { return complete(home, request); },
                    .example = R"({"text": "net revenue by reg", "agent": "alder.sales.assistant", "view": ""})"});
}

}  // namespace glossa::server::web
