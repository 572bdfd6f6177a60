#include "analyst/consult.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analyst/analysis_json.h"
#include "analyst/briefing.h"
#include "base/text.h"
#include "sql/render.h"

namespace glossa::analyst {
namespace {

using Outcome = reader::Reading::Outcome;

// The reader's analysis, if it has one and the view's rules may change it.
const semantic::Analysis* proposal_of(const Interpretation& read) {
  const reader::Reading& reading = read.reading;
  if (reading.about_rules) return &reading.choices.at(0).analysis;
  return reading.outcome == Outcome::Answer && !read.settled && read.unapplied_rules() ? &reading.analysis : nullptr;
}

// Models without a schema to hold them like to wrap their JSON in a fence or in words.
Json object_in(const std::string& reply) {
  const std::size_t begin = reply.find('{');
  const std::size_t end = reply.rfind('}');
  Json json = begin < end && end != std::string::npos ? parse_json(reply.substr(begin, end - begin + 1)) : Json();
  if (!json.is_object()) throw invalid("the reply is not one well-formed JSON object");
  return json;
}

std::string text_at(const Json& json, const char* key) {
  return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
}

std::string quoted(const std::vector<std::string>& phrases) {
  std::vector<std::string> items;
  items.reserve(phrases.size());
  for (const std::string& phrase : phrases) items.push_back('"' + phrase + '"');
  return enumerate(items);
}

// One question to a model over one view.
class Consultation {
 public:
  Consultation(Model& model, const ViewSource& source, const Interpretation& read, const Inquiry& inquiry)
      : model_(model), source_(source), read_(read), inquiry_(inquiry) {}

  const reader::Survey& survey() const { return survey_; }

  // Nothing if the model has no reading that stands.
  std::optional<Interpretation> run() const {
    const models::Prompt prompt = brief(source_, inquiry_, survey_, proposal_, model_.format());
    const Replies kept = remembered(prompt, [&] { return converse(prompt); });
    std::optional<Interpretation> result;
    if (kept.empty() || !fault_of([&] { result = weigh(kept[0]); }).empty()) return std::nullopt;
    // A question that stands alone is read again without the one before it.
    if (!inquiry_.repeated && inquiry_.previous != nullptr && result && !result->reading.follows_up) {
      Inquiry alone = inquiry_;
      alone.previous = nullptr;
      remembered(brief(source_, alone, survey_, proposal_, model_.format()), [&] { return Replies(kept); });
    }
    return result;
  }

 private:
  using Replies = catalog::Memo::Texts;  // one, or none

  // What the model is to mend; "" if nothing.
  std::string fault_of(const std::function<void()>& work) const {
    try {
      work();
      return "";
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Failed || model_.context().caller().cancelled.stop_requested()) throw;
      return error.report();
    }
  }

  Replies converse(models::Prompt prompt) const {
    for (int count = 0; count < kMaxModelReplies; ++count) {
      const std::optional<models::Completion> completion = model_.complete(prompt, false);
      if (!completion) return {};
      const std::string& reply = completion->message.text;
      const std::string fault = completion->cut_off ? "the reply was cut off" : fault_of([&] { weigh(reply); });
      if (fault.empty()) return {reply};
      prompt.messages.push_back({models::Message::Role::Assistant, reply});
      prompt.messages.push_back({.text = fault + "\nMend that and reply again, or decline."});
    }
    model_.context().warn("model_reading_refused",
                          fmt::format("The model {} gave no reading that passed my checks.", model_.name()));
    return {};
  }

  // The prompt holds only what the caller may see today, so a reply outlives no right that it rested on.
  Replies remembered(const models::Prompt& prompt, const std::function<Replies()>& ask) const {
    const session::Context& context = model_.context();
    const std::string all = context.caller().user + "\n" + prompt.system + prompt.messages[0].text;
    const std::string key = fmt::format("reply {} {:016x}", context.access().role(), std::hash<std::string>{}(all));
    if (!inquiry_.repeated) context.services().memo.forget(key);
    return context.services().memo.get(key, ask);
  }

  // Throws what the model is to mend.
  std::optional<Interpretation> weigh(const std::string& text) const {
    const Json reply = object_in(text);
    const std::string action = text_at(reply, "action");
    if (action == "decline") return decline(text_at(reply, "rule"));
    Interpretation result{&source_, {.outcome = Outcome::Answer, .terms = read_.reading.terms}};
    result.reading.follows_up = read_.reading.follows_up;
    result.rules_checked = true;
    if (action == "keep" && proposal_ != nullptr) {
      result.reading.analysis = *proposal_;
      return result;
    }
    if (action == "sql") {
      result.written = std::make_shared<const WrittenQuery>(read_written_query(text_at(reply, "sql"), source_));
    } else if (action == "analysis" && reply.contains("analysis")) {
      result.reading.analysis = read_analysis(reply["analysis"], source_);
    } else {
      throw invalid(
          R"(the reply needs "action":"analysis" with an analysis, "action":"sql" with SQL, or "action":"decline")");
    }
    if (proposal_ == nullptr || result.reading.analysis != *proposal_) judge(result);
    return result;
  }

  // The user is shown the view's own words, never the model's.
  std::optional<Interpretation> decline(const std::string& rule) const {
    const semantic::View& view = source_.view();
    const auto plain = [](std::string_view text) {
      std::string all;
      for (const Word& word : words(text)) all += word.text + " ";
      return all;
    };
    const bool is_rule =
        words(rule).size() > 2 && plain(view.sql_instructions + " " + view.question_instructions).contains(plain(rule));
    if (is_rule) {
      return Interpretation{
          &source_,
          {.message = fmt::format("A rule of the view keeps me from answering: \"{}\"", printable(rule)),
           .terms = read_.reading.terms}};
    }
    if (proposal_ != nullptr) throw invalid("to decline this question, quote in \"rule\" the instruction that says so");
    return std::nullopt;
  }

  Audit audit_of(const Interpretation& reading) const {
    Grounds grounds{source_.view(), inquiry_.situation.today, inquiry_.question, inquiry_.definitions};
    if (inquiry_.previous != nullptr && inquiry_.previous->source == &source_)
      grounds.earlier = inquiry_.previous->footprint();
    if (proposal_ == nullptr) return audit(reading.footprint(), survey_, grounds);

    // What the reader itself put in, or left out, needs no other ground.
    Footprint own;
    own.add(source_.view(), *proposal_);
    const std::vector<std::string> own_faults = audit(own, survey_, grounds).faults;
    const Grounds with_own{source_.view(), grounds.today, grounds.question, grounds.definitions, own};
    Audit result = audit(reading.footprint(), {survey_.landmarks}, with_own);
    std::erase_if(result.faults, [&](const std::string& fault) { return std::ranges::contains(own_faults, fault); });
    result.builds_on_earlier = false;
    return result;
  }

  void judge(Interpretation& result) const {
    const Audit found = audit_of(result);
    if (!found.faults.empty()) throw invalid(fmt::to_string(fmt::join(found.faults, "\n")));
    reader::Reading& reading = result.reading;
    reading.follows_up |= found.builds_on_earlier;
    const std::string unread =
        found.unread.empty() ? "" : fmt::format("I couldn't match {} to anything in the view. ", quoted(found.unread));
    result.model_note =
        fmt::format("{}The model {} {}: check that the result is what you meant.", unread, model_.name(),
                    result.written         ? "wrote the SQL"
                    : proposal_ != nullptr ? "applied the view's rules"
                                           : "read the question");
    if (!found.doubtful || !model_.confirms_guesses()) return;
    const std::string label = result.restatement();
    reading.outcome = Outcome::Clarify;
    reading.choices = {{label, reading.analysis}};
    reading.message = fmt::format("{}Do you mean {}?", unread, label);
    if (result.written) reading.message += "\n" + sql::render(*result.written->query, sql::Dialect::Snowflake);
  }

  Model& model_;
  const ViewSource& source_;
  const Interpretation& read_;
  const Inquiry& inquiry_;
  const semantic::Analysis* proposal_ = proposal_of(read_);
  reader::Survey survey_ =
      reader::survey(inquiry_.question, *source_.vocabulary_for(inquiry_.question), inquiry_.situation);
};

std::size_t unplaced_words(const reader::Survey& survey) {
  std::size_t count = 0;
  for (const reader::Leftover& left : survey.leftovers) count += left.stems.size();
  return count;
}

}  // namespace

bool needs_model(const Interpretation& read, const Inquiry& inquiry) {
  const reader::Reading& reading = read.reading;
  if (!read.rivals.empty() || std::ranges::any_of(reading.terms, &reader::Reading::TermUse::missing)) return false;
  if (reading.outcome == Outcome::Decline) return true;
  // The reader cannot edit SQL, so it takes a follow-up for half a question.
  const bool follows_sql = !reading.pending.empty() && inquiry.previous != nullptr && inquiry.previous->written;
  return follows_sql || proposal_of(read) != nullptr;
}

Interpretation consult(Model& model, Interpretation read, std::span<const ViewSource> sources, const Inquiry& inquiry) {
  Consultation closest(model, *read.source, read, inquiry);
  const bool unread = proposal_of(read) == nullptr;
  if (unread && closest.survey().beyond_data) return read;

  // Another view is tried if the question may follow up on it, or it knows as many of the words.
  std::vector<const ViewSource*> candidates = {read.source};
  for (const ViewSource& source : sources) {
    if (!unread || &source == read.source || !read.reading.terms.empty()) continue;
    if (unplaced_words(Consultation(model, source, read, inquiry).survey()) > unplaced_words(closest.survey()))
      continue;
    const bool last_used = inquiry.previous != nullptr && inquiry.previous->source == &source;
    candidates.insert(last_used ? candidates.begin() : candidates.end(), &source);
  }
  candidates.resize(std::min(candidates.size(), kMaxViewsTried));
  for (const ViewSource* source : candidates) {
    if (auto result = Consultation(model, *source, read, inquiry).run()) return std::move(*result);
  }
  return read;
}

}  // namespace glossa::analyst
