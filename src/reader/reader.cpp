// Decides between the readings of a question: one that is clearly best is the answer.

#include "reader/reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "reader/columns.h"
#include "reader/replies.h"
#include "reader/search.h"
#include "reader/tagger.h"

namespace glossa::reader {
namespace {

using Outcome = Reading::Outcome;

constexpr std::size_t kMaxTokens = 100;
constexpr std::size_t kMaxChoices = 6;
constexpr std::string_view kWhichFigure = "Which figure do you want that for?";

bool has_word_of(const Tokens& tokens, std::string_view list) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return English::get().listed(list, token.stem); });
}

void decline_words(Reading& reading, const Context& context, const Chart& chart) {
  std::vector<std::string> quoted;
  Tokens left;
  for (const auto& [begin, end] : chart.unplaced()) {
    reading.unplaced.push_back(context.typed(begin, end));
    quoted.push_back('"' + reading.unplaced.back() + '"');
    left.append_range(std::span(context.tokens).subspan(begin, end - begin));
  }
  reading.message = fmt::format("I couldn't match {} to anything in the view.", enumerate(quoted, "or"));
  if (has_word_of(left, "cause")) {
    reading.message += " I can give figures, but not their causes.";
  } else if (has_word_of(left, "future")) {
    reading.message += " I can report what is recorded, but I don't forecast.";
  } else if (left[0].begin == context.tokens[0].begin && has_word_of({left[0]}, "command")) {
    reading.message += " I only read data: I can't change it.";
  }
}

void decide(Reading& reading, const semantic::View& view, std::vector<Candidate> candidates) {
  if (candidates.size() == 1 && !candidates[0].doubtful) {
    reading.outcome = Outcome::Answer;
    reading.analysis = std::move(candidates[0].analysis);
    return;
  }
  reading.outcome = Outcome::Clarify;
  candidates.resize(std::min(candidates.size(), kMaxChoices));
  for (Candidate& each : candidates)
    reading.choices.push_back({semantic::restate(view, each.analysis), std::move(each.analysis)});
  reading.message =
      reading.choices.size() == 1 ? fmt::format("Do you mean {}?", reading.choices[0].label) : "Which do you mean?";
}

void explain(Reading& reading, const Misfit& misfit, std::string_view question) {
  reading.message = misfit.reason;
  if (misfit.kind < Misfit::Kind::Incomplete) return;
  reading.outcome = Outcome::Clarify;
  reading.pending = question;
  reading.lacks_figure = misfit.lacks_figure || misfit.kind == Misfit::Kind::Fragment;
  if (misfit.kind == Misfit::Kind::Fragment) reading.message = kWhichFigure;
}

Reading read_question(std::string_view question, const Lexicon& lexicon, const Situation& situation) {
  Context context{lexicon, situation, question, tokenize(question)};
  if (context.tokens.empty()) return {.message = "The question is empty."};
  if (context.tokens.size() > kMaxTokens) return {.message = "The question has too many words. Try a shorter one."};
  correct_typos(context.tokens, lexicon);
  std::vector<Phrase> tags = tag(context);
  Reading reading{.terms = apply_terms(context, tags)};
  if (std::vector<Candidate> candidates = read_with_columns(context); !candidates.empty()) {
    decide(reading, context.view(), std::move(candidates));
    return reading;
  }
  Chart chart(context, tags);
  if (!chart.unplaced().empty() && !chart.overflowed()) {
    decline_words(reading, context, chart);
    return reading;
  }
  Search alone(context, std::move(chart), nullptr);
  std::vector<Candidate> candidates = alone.run();
  Misfit misfit = alone.misfit();
  if (candidates.empty() && situation.previous != nullptr && situation.previous->outcome == Outcome::Answer &&
      situation.previous->analysis != semantic::Analysis{}) {
    Search edit(context, Chart(context, std::move(tags)), &situation.previous->analysis);
    candidates = edit.run();
    reading.follows_up = !candidates.empty();
    reading.confirmed =
        reading.follows_up && situation.previous->confirmed &&
        semantic::measured_members(candidates[0].analysis) == semantic::measured_members(situation.previous->analysis);
    if (misfit.kind == Misfit::Kind::Fragment) misfit = edit.misfit();
  }
  if (candidates.empty()) {
    explain(reading, misfit, question);
  } else {
    decide(reading, context.view(), std::move(candidates));
  }
  return reading;
}

// Reads a reply as the missing part of the question that was asked about.
std::optional<Reading> complete(std::string_view reply, const Lexicon& lexicon, Situation situation) {
  std::string pending(situation.previous->pending);
  while (!pending.empty() && std::string_view("?.! ").contains(pending.back())) pending.pop_back();
  const bool asks_figure = situation.previous->message == kWhichFigure;
  situation.previous = nullptr;
  const std::vector<Term> terms = situation.terms;
  for (const char* joint : {" ", " by ", " vs "}) {
    const std::string whole = pending + joint + std::string(reply);
    if (whole.size() > kMaxQuestionBytes) break;
    situation.terms = terms;
    for (Term& term : situation.terms) {
      term.begin += whole.size() - reply.size();
      term.end += whole.size() - reply.size();
    }
    Reading reading = read_question(whole, lexicon, situation);
    reading.follows_up = true;
    // Two fragments make no question.
    if (reading.outcome == Outcome::Answer && asks_figure && reading.analysis.measures.empty()) continue;
    if (reading.outcome == Outcome::Answer || !reading.choices.empty()) return reading;
  }
  return std::nullopt;
}

}  // namespace

Reading read(std::string_view question, const Vocabulary& vocabulary, const Situation& situation) {
  if (question.size() > kMaxQuestionBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the question is longer than {} bytes", kMaxQuestionBytes));
  }
  const Reading* previous = situation.previous;
  const bool replies = previous != nullptr && previous->outcome == Outcome::Clarify;
  if (const Reading::Choice* choice = replies ? chosen_by(question, *previous) : nullptr) {
    return {.outcome = Outcome::Answer,
            .analysis = choice->analysis,
            .follows_up = true,
            .confirmed = previous->about_rules};
  }
  const Tokens words = replies ? tokenize(question) : Tokens();
  if (English::get().sense_as(joined(words, &Token::singular), "Reply") == "none")
    return {.message = "Then ask it again in other words, with the view's own names if you can."};
  Reading reading = read_question(question, vocabulary.lexicon(), situation);
  // "By units" is no question of its own.
  if (!words.empty() && words[0].text == "by" && reading.outcome == Outcome::Answer && reading.analysis.groups.empty())
    reading = {.message = "I can't fit that into the last question. Ask it again in full."};
  // A reply that is a question in its own right starts afresh.
  const bool whole = reading.outcome == Outcome::Answer && (!reading.analysis.groups.empty() || words.size() > 4);
  if (!replies || previous->pending.empty() || whole) return reading;
  return complete(question, vocabulary.lexicon(), situation).value_or(std::move(reading));
}

Vocabulary::Vocabulary(std::shared_ptr<const semantic::View> view, const std::vector<DimensionValues>& values)
    : lexicon_(std::make_shared<const Lexicon>(std::move(view), values)) {}

const semantic::View& Vocabulary::view() const { return *lexicon_->view; }

std::vector<MemberId> Vocabulary::members_for(const std::vector<std::string>& names, bool quantity) const {
  return reader::members_for(*lexicon_, names, quantity);
}

std::vector<std::string> Vocabulary::examples(std::size_t count) const {
  const semantic::View& of = view();
  const Profile& profile = lexicon_->profile;
  std::vector<std::string> found;
  std::size_t tries = 8 * count;
  const auto offer = [&](const std::string& question) {
    if (found.size() == count || tries == 0 || std::ranges::contains(found, question)) return false;
    --tries;
    const bool works = read(question, *this, {.today = *Date::of(2000, 1, 1)}).outcome == Outcome::Answer;
    if (works) found.push_back(question);
    return works;
  };
  for (const semantic::VerifiedQuery& query : of.verified_queries) {
    if (query.onboarding && found.size() < count) found.push_back(query.question);
  }
  std::vector<MemberId> metrics;
  std::vector<MemberId> dimensions;
  for (MemberId id = 0; id < std::ssize(of.members); ++id) {
    const semantic::Member& member = of.members[id];
    if (member.is_private || member.table == kNone) continue;
    if (member.kind == semantic::Member::Kind::Metric || profile.members[id].summable) metrics.push_back(id);
    if (member.kind == semantic::Member::Kind::Dimension && member.type.kind == Type::Kind::Text &&
        !profile.named(id, "key"))
      dimensions.push_back(id);
  }
  std::ranges::stable_sort(metrics, {}, [&](MemberId id) {
    return std::pair(of.members[id].kind != semantic::Member::Kind::Metric, !profile.members[id].money);
  });
  std::ranges::stable_sort(dimensions, {}, [&](MemberId id) { return profile.named(id, "label"); });
  for (std::size_t turn = 0; turn < 3 * metrics.size() && found.size() < count && tries > 0; ++turn) {
    const MemberId metric = metrics[turn % metrics.size()];
    const std::string figure = semantic::spoken(of.members[metric].wording());
    const auto reached = std::ranges::find_if(
        dimensions, [&](MemberId id) { return profile.reaches(profile.table_of(metric), profile.table_of(id)); });
    const std::size_t shape = (turn + turn / metrics.size()) % 3;
    if (shape == 1 || reached == dimensions.end()) {
      if (!offer(figure + " by month this year")) offer(figure);
      continue;
    }
    const std::string group = semantic::spoken(of.members[*reached].wording());
    offer(shape == 0 ? fmt::format("{} by {}", figure, group)
                     : fmt::format("which {} has the highest {}", group, figure));
    std::rotate(reached, reached + 1, dimensions.end());
  }
  return found;
}

}  // namespace glossa::reader
