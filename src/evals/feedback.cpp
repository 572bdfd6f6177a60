#include "evals/feedback.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "agent/understanding.h"
#include "base/json.h"
#include "base/text.h"
#include "evals/history.h"
#include "monitor/sight.h"
#include "semantic/verified.h"
#include "session/ontology.h"
#include "session/semantic_views.h"
#include "turns/json.h"
#include "turns/people.h"

namespace glossa::evals {
namespace {

using catalog::Kind;
using session::Context;
using turns::Entry;
using turns::Outcome;

constexpr std::size_t kMaxNoteBytes = 10'000;
constexpr std::size_t kMaxOthers = 1000;

std::string asker_of(const turns::Origin& origin) {
  return user_of(origin).empty() ? origin.role_name : user_of(origin);
}

std::string signature_of(const Context& context) {
  return context.caller().user.empty() ? context.caller().role : context.caller().user;
}

// A turn's thumbs-downs, and what was done about them.
struct Complaint {
  std::vector<turns::Feedback> downs;
  std::optional<Resolution> resolution;

  Complaint(const turns::Log& log, const Entry& entry, const std::map<std::int64_t, Resolution>& settled)
      : downs(turns::feedback_on(log, entry)) {
    std::erase_if(downs, [](const turns::Feedback& one) { return one.positive; });
    if (downs.empty()) downs.push_back({.given = entry.updated});
    const auto found = settled.find(entry.id);
    if (found == settled.end() || found->second.asked != entry.asked) return;
    if (found->second.complaints < std::ssize(downs)) return;
    resolution = found->second;
    if (entry.concealed) resolution->note.clear();
  }
  std::string status() const { return resolution ? "resolved" : "open"; }
};

Entry find_rated_down(const Context& context, const turns::Log& log, std::int64_t turn) {
  Entry entry = turns::find(log, monitor::sight_of(context), turn);
  if (entry.rating == turns::Rating::Down) return entry;
  throw invalid(fmt::format("turn {} has no thumbs-down", turn)).hint("SHOW FEEDBACK QUEUE lists those that have");
}

// One whose question and SQL the caller may read, and so copy.
Entry find_readable(const turns::Log& log, const turns::Sight& sight, std::int64_t turn) {
  Entry entry = turns::find(log, sight, turn);
  if (!entry.concealed) return entry;
  throw invalid(fmt::format("turn {} is withheld, since it could quote what a policy hides from this role", turn));
}

bool monitors(const Context& context, const Entry& entry) {
  return monitor::sight_of(context, context.access()).covers(entry.origin);
}

// Each with the fields that read otherwise today.
Json definitions_then(const Context& context, const Entry& entry) {
  Json definitions = entry.definitions.empty() ? Json::array() : Json::parse(entry.definitions);
  const ontology::Glossary glossary = session::open_glossary(context);
  for (Json& then : definitions) {
    std::optional<std::vector<std::string>> fewest;  // one name may have several scopes
    for (const ontology::Node* node : glossary.all()) {
      if (node->qualified() != then.value("name", "")) continue;
      const Json today = turns::to_json(std::vector{*node}).front();
      std::vector<std::string> changed;
      for (const char* field : {"kind", "definition", "formula", "synonyms", "exclusions"}) {
        if (then.contains(field) && then[field] != today[field]) changed.emplace_back(field);
      }
      if (!fewest || changed.size() < fewest->size()) fewest = changed;
    }
    then["changed_since"] = fewest.value_or(std::vector<std::string>{"status"});
  }
  return definitions;
}

// The same answer is the same SQL or, where there is none, the same outcome of the same question to the same target.
Json others_answered_alike(const Context& context, const turns::Log& log, const Entry& entry) {
  if (entry.concealed) return Json::array();
  const turns::Filter alike =
      !entry.sql.empty()
          ? turns::Filter{.sql = entry.sql}
          : turns::Filter{.targets = {entry.origin.target}, .outcomes = {entry.outcome}, .words = entry.question};
  Json others = Json::array();
  turns::People people;
  const std::int32_t complainer = people.number(entry.origin);
  std::map<std::int32_t, std::size_t> places;
  turns::scan(log, monitor::sight_of(context), {.filter = alike}, [&](const Entry& other) {
    const std::int32_t person = people.number(other.origin);
    if (person == complainer) return true;
    if (entry.sql.empty() && !equals_ignoring_case(other.question, entry.question)) return true;
    const auto [place, is_new] = places.emplace(person, others.size());
    if (is_new) {
      others.push_back(
          {{"user", asker_of(other.origin)}, {"turns", 0}, {"last_asked", other.asked.iso()}, {"turn_id", other.id}});
    }
    Json& count = others[place->second]["turns"];
    count = count.get<std::int64_t>() + 1;
    return others.size() < kMaxOthers;
  });
  return others;
}

void require_good(const Entry& entry) {
  const std::array<std::pair<bool, const char*>, 4> faults = {
      {{entry.running || entry.outcome == Outcome::Error, "did not succeed"},
       {entry.rating == turns::Rating::Down, "has a thumbs-down"},
       {entry.withheld, "rests on what a domain or a policy keeps from this role"},
       {entry.outcome == Outcome::Answer && entry.sql.empty(), "was answered without SQL"}}};
  for (const auto& [holds, fault] : faults) {
    if (holds) throw invalid(fmt::format("turn {} {}", entry.id, fault)).hint("give the SQL that is right for it");
  }
}

// An external agent's log does not say whether a question stood alone.
bool builds_on_earlier(const Entry& entry) {
  return entry.origin.respondent == turns::Origin::Respondent::External ? entry.position > 1 : entry.follows_up;
}

// Back to the question that began the train of thought.
std::vector<std::string> history_of(const turns::Log& log, const turns::Sight& sight, const Entry& entry) {
  std::vector<std::string> history;
  bool complete = !builds_on_earlier(entry);
  if (complete) return history;
  const turns::Listing earlier{.filter = {.targets = {entry.origin.target}, .conversation = entry.conversation},
                               .after = turns::Cursor{entry.asked, entry.id}};
  turns::scan(log, sight, earlier, [&](const Entry& one) {
    if (entry.conversation.empty()) return false;
    if (one.position != entry.position - std::ssize(history) - 1) return true;
    if (one.concealed) return false;
    history.insert(history.begin(), one.question);
    complete = !builds_on_earlier(one) &&
               (one.position == 1 || one.outcome == Outcome::Answer || one.outcome == Outcome::Clarify);
    return !complete && history.size() < kMaxHistory;
  });
  if (complete) return history;
  throw invalid(fmt::format("turn {} follows up on questions that the log does not show", entry.id))
      .hint("write the case by hand, with its history");
}

bool names_a_year(std::string_view text) {
  return std::ranges::any_of(words(text), [](const Word& word) {
    return word.text.size() == 4 && word.text >= "1900" && word.text < "2200" &&
           word.text.find_first_not_of("0123456789") == std::string::npos;
  });
}

bool counts_from_today(const Context& context, const analyst::ViewSource& view, const std::string& question) {
  constexpr std::array kRelative = {"this",    "last", "today",  "yesterday", "ytd",   "mtd",      "qtd",
                                    "date",    "past", "recent", "previous",  "prior", "ago",      "latest",
                                    "current", "next", "far",    "now",       "since", "trailing", "onward"};
  constexpr int kDaysAhead = 400;  // another day, week, month, quarter and year
  const ontology::Glossary glossary = session::open_glossary(context);
  const agent::Tools tools{&glossary, true, [&] { return std::span(&view, 1); }, context.account().fiscal_first_month};
  const auto read_on = [&](Date day) -> std::optional<semantic::Analysis> {
    const auto data = agent::understand(question, day, tools, nullptr).data;
    if (!data || data->reading.outcome != reader::Reading::Outcome::Answer) return std::nullopt;
    return data->reading.analysis;
  };
  const Date today = context.circumstances().now.date();
  if (const auto analysis = read_on(today)) return analysis != read_on(today.plus(kDaysAhead, Grain::Day));
  const auto is_relative = [&](const Word& word) { return std::ranges::contains(kRelative, word.text); };
  return !names_a_year(question) || std::ranges::any_of(words(question), is_relative);
}

Verification completed(const Verification& given, const Entry& entry) {
  if (given.sql.empty()) require_good(entry);
  if (given.sql.empty() && entry.outcome != Outcome::Answer) {
    throw invalid(fmt::format("turn {} was not answered with SQL", entry.id)).hint("give the SQL that is right for it");
  }
  if (given.question.empty() && builds_on_earlier(entry)) {
    throw invalid(fmt::format("the question of turn {} may not stand alone", entry.id))
        .hint("give the question as someone would ask it afresh");
  }
  if (given.view.empty() && (entry.origin.view.empty() || entry.origin.view.starts_with('@'))) {
    throw invalid(fmt::format("turn {} was not put to a stored semantic view", entry.id)).hint("give the view");
  }
  const auto or_else = [](const std::string& text, const std::string& usual) { return text.empty() ? usual : text; };
  return {or_else(given.view, entry.origin.view), or_else(given.name, fmt::format("TURN_{}", entry.id)),
          or_else(given.question, entry.question), or_else(given.sql, entry.sql)};
}

}  // namespace

ResultSet feedback_queue(const Context& context, const turns::Log& log, turns::Filter filter, bool with_resolved,
                         std::size_t limit) {
  ResultSet table = session::text_columns({"turn_id", "given_on", "user", "target", "question", "message", "status",
                                           "resolved_by", "resolved_on", "resolution"});
  table.columns[0].type = {Type::Kind::Integer};
  table.columns[1].type = table.columns[8].type = {Type::Kind::Timestamp};
  const auto settled = resolutions(context);
  filter.rating = turns::Rating::Down;
  turns::scan(log, monitor::sight_of(context), {.filter = std::move(filter), .in_full = true}, [&](const Entry& entry) {
    if (table.rows.size() >= limit) return false;
    const Complaint complaint(log, entry, settled);
    const std::optional<Resolution>& done = complaint.resolution;
    if (done && !with_resolved) return true;
    table.rows.push_back({entry.id, complaint.downs.back().given, asker_of(entry.origin), entry.origin.target_name,
                          entry.question, session::text_or_null(complaint.downs.back().message), complaint.status(),
                          done ? Value(done->by) : Value(), done ? Value(done->at) : Value(),
                          done ? Value(done->note) : Value()});
    return true;
  });
  return table;
}

std::string describe_feedback(const Context& context, const turns::Log& log, std::int64_t turn) {
  const Entry entry = find_rated_down(context, log, turn);
  const Complaint complaint(log, entry, resolutions(context));
  Json feedback = Json::array();
  for (const turns::Feedback& one : complaint.downs) {
    feedback.push_back({{"given_at", one.given.iso()}, {"message", one.message}, {"categories", one.categories}});
  }
  const std::optional<Resolution>& done = complaint.resolution;
  return dump({{"turn_id", entry.id},
               {"asked_at", entry.asked.iso()},
               {"user", asker_of(entry.origin)},
               {"target", entry.origin.target_name},
               {"view", entry.origin.view},
               {"question", entry.question},
               {"outcome", show(entry.outcome)},
               {"answer", entry.answer},
               {"interpretation", entry.interpretation},
               {"analysis", entry.analysis.empty() ? Json() : Json::parse(entry.analysis)},
               {"sql", entry.sql},
               {"feedback", feedback},
               {"definitions", definitions_then(context, entry)},
               {"withheld", entry.withheld},
               {"others", others_answered_alike(context, log, entry)},
               {"status", complaint.status()},
               {"may_resolve", monitors(context, entry)},
               {"resolution", done ? Json{{"by", done->by}, {"at", done->at.iso()}, {"note", done->note}} : Json()}});
}

ResultSet resolve_feedback(const Context& context, const turns::Log& log, std::int64_t turn, const std::string& note) {
  if (note.size() > kMaxNoteBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the note is longer than {} bytes", kMaxNoteBytes));
  }
  const Entry entry = find_rated_down(context, log, turn);
  if (!monitors(context, entry)) {
    throw Error(ErrorKind::Denied, "Insufficient privileges to resolve this feedback.")
        .code("003001")
        .hint("it takes MONITOR on the agent or semantic view that was asked");
  }
  const Complaint complaint(log, entry, resolutions(context));
  if (complaint.resolution) {
    return session::status(fmt::format("{} has resolved turn {} already.", complaint.resolution->by, turn));
  }
  put_resolution(context, turn,
                 {entry.asked, std::ssize(complaint.downs), signature_of(context), Timestamp::now(), note});
  return session::status(fmt::format("The feedback on turn {} is resolved.", turn));
}

ResultSet add_turn(Context& context, const turns::Log& log, const Name& suite, std::int64_t turn,
                   const std::string& gold_sql) {
  using Asked = turns::Origin::Respondent;
  const Target target = stored_suite(context, find_suite(context, suite, "MODIFY")).target;
  const turns::Sight sight = monitor::sight_of(context);
  const Entry entry = find_readable(log, sight, turn);
  if (gold_sql.empty()) require_good(entry);
  const Outcome outcome = gold_sql.empty() ? entry.outcome : Outcome::Answer;
  Json line = {{"id", fmt::format("turn-{}", turn)}, {"question", entry.question}, {"expect", show(outcome)}};
  if (const auto history = history_of(log, sight, entry); !history.empty()) line["history"] = history;
  if (outcome == Outcome::Answer) line["gold_sql"] = gold_sql.empty() ? entry.sql : gold_sql;
  // The SQL has the dates that its periods then stood for.
  if (entry.origin.respondent != Asked::External && outcome == Outcome::Answer) line["now"] = entry.now.iso();

  const std::string& view = entry.origin.view;
  const bool remote = target.kind == Kind::ExternalAgent;
  // An agent is left to choose among its views, unless the turn was put straight to one.
  const bool routed = target.kind == Kind::Agent && entry.origin.respondent == Asked::Agent;
  if (!routed && remote == (entry.origin.respondent == Asked::External) && !view.empty() &&
      view != target.name.show() && (remote || !view.starts_with('@'))) {
    line["view"] = view;
  }
  const bool cites = gold_sql.empty() && (outcome == Outcome::Answer || outcome == Outcome::Definition);
  if (cites && target.kind == Kind::Agent && !entry.definitions.empty()) {
    for (const Json& node : Json::parse(entry.definitions)) line["definitions"].push_back(node.at("name"));
  }
  return add_cases(context, suite, read_cases({"case", dump(line)}));
}

Verification verify_turn(Context& context, const turns::Log& log, std::int64_t turn, const Verification& given) {
  Verification whole = completed(given, find_readable(log, monitor::sight_of(context), turn));
  const catalog::Object& object =
      context.find(Kind::SemanticView, {sql::parse_name({"view", model_name(whole.view)}).parts}, "OWNERSHIP");
  analyst::ValueIndexes indexes;
  const analyst::ViewSource view(context, {.view = context.snapshot().name_of(object), .hides_verified = true},
                                 indexes);
  if (names_a_year(whole.sql) && counts_from_today(context, view, whole.question)) {
    throw invalid("the question counts from today, but the SQL has fixed dates, so it would soon be wrong")
        .hint("give a question that names the period, or SQL that uses CURRENT_DATE");
  }
  const semantic::VerifiedQuery query{.name = whole.name,
                                      .question = whole.question,
                                      .sql = whole.sql,
                                      .verified_at = Timestamp::now().micros / 1'000'000,
                                      .verified_by = signature_of(context)};
  whole.view = context.snapshot().name_of(object).show();
  session::add_verified_query(context, object, query);
  return whole;
}

}  // namespace glossa::evals
