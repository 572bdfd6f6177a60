// The small words between phrases are skipped, but some of them say what part the next phrase has to play.
#include <algorithm>

#include "reader/assembly/sketch.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

// The noun of the phrase that starts at `at`, or that item itself.
int head_of(const Sketch& sketch, int at) {
  const int noun = sketch.noun_from(at);
  return noun == kNone ? at : noun;
}

// "Per" brings in a group or a divisor, or repeats what an average is taken over.
bool keeps_per(const Sketch& sketch, int at) {
  const auto is_rate = [&](const Figure& each) {
    return each.bare_fact == kNone && !semantic::is_additive(sketch.profile.view, each.measure) &&
           !semantic::is_snapshot(sketch.profile.view, each.measure);
  };
  const int head = head_of(sketch, at);
  if (sketch.items[at].grouped || sketch.items[head].grouped) return true;
  const bool divided =
      std::ranges::contains(sketch.figures, Measure::Kind::Ratio, [](const Figure& each) { return each.measure.kind; });
  return divided || (sketch.figure_at(head) == nullptr && std::ranges::any_of(sketch.figures, is_rate));
}

// "And what total?" is a question of its own, with a column of its own.
bool answers_another(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  // "The highest price, and on what date" has no row for each date.
  if (item.grouped && item.after({"place"}) && !sketch.limit && !sketch.figures.empty()) return false;
  if (!item.is_any({"Agg", "Echo", "Verb", "Cond", "Entity", "Period"}) || sketch.items[head_of(sketch, at)].grouped)
    return true;
  return std::ranges::any_of(sketch.figures, [&](const Figure& each) { return each.at >= at; }) ||
         (item.is("Agg") && sketch.has({"Rank", "Comparison"}));
}

// "The largest order, and who placed it" asks for a column that it does not name.
bool leaves_unsaid(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto asks = [](const Token& a, const Token& b) {
    return a.text == "and" && English::get().listed("asking", b.stem);
  };
  const std::size_t from = std::ranges::adjacent_find(tokens, asks) - tokens.begin();
  const auto names_more = [&](const Item& item) {
    return item.end > from && !item.verb && !item.is_any({"Verb", "Echo"});
  };
  const auto is_someone = [&](const Grouping& each) {
    return each.group.member != kNone && sketch.profile.tables[sketch.table_of(each.group)].lasting;
  };
  const auto is_later = [&](const Grouping& each) { return sketch.item(each.at).end > from; };
  return from < tokens.size() && std::ranges::none_of(sketch.items, names_more) &&
         (tokens[from + 1].text == "when" || tokens[from + 1].text == "where"
              ? !std::ranges::any_of(sketch.groups, is_later)
              : std::ranges::none_of(sketch.groups, is_someone));
}

// "What is the yield, which is ...", "what is the yield, where yield is ...".
bool defines_a_term(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  for (auto word = tokens.begin() + 1; tokens[0].text == "what" && tokens.end() - word > 3; ++word) {
    if (word[-1].text != ",") continue;
    if (word->text == "which" && word[1].text == "is" && !sketch.limit) return true;
    const auto is = std::ranges::find(word, word + 4, "is", &Token::text);
    const bool repeats =
        is > word + 1 && is < word + 4 && std::ranges::contains(tokens.begin(), word, is[-1].text, &Token::text);
    const auto tests = [&](const Item& item) {
      return item.is_any({"Cond", "Comparison"}) && item.end > std::size_t(is - tokens.begin());
    };
    if (word->text == "where" && repeats && std::ranges::none_of(sketch.items, tests)) return true;
  }
  return false;
}

// The first item of a later sentence, or kNone.
int second_sentence(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto is_stop = [](const Token& word) { return word.text == "." || word.text == "?" || word.text == "!"; };
  for (int at = 1; at < sketch.size(); ++at) {
    const auto gap =
        std::span(tokens).subspan(sketch.items[at - 1].end, sketch.items[at].begin - sketch.items[at - 1].end);
    if (sketch.items[at].after({"stop"}) && std::ranges::any_of(gap, is_stop)) return at;
  }
  return kNone;
}

// A later sentence may name columns, an order or what to leave out. One that brings in groups or rows of its own is
// as often the question again, or the reason for asking it.
bool starts_afresh(const Sketch& sketch) {
  const int from = second_sentence(sketch);
  for (int at = from; from != kNone && at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    const bool regroups = item.grouped && item.after({"by", "each", "per"}) && !sketch.item(at - 1).is("Ranked") &&
                          std::ranges::any_of(sketch.groups, [&](const Grouping& each) { return each.at < from; });
    if (item.grouped && item.is("DateField") && item.after({"by"})) return true;
    const auto narrows = [](const Item& each) { return each.is("Not") || each.after({"only"}); };
    const bool aside = item.is("Cond") && item.after({"link"}) && item.after({"place"});
    // What the first sentence ranks is not named only in the second.
    const bool late =
        std::ranges::any_of(sketch.items.begin(), sketch.items.begin() + from,
                            [](const Item& each) { return each.is("Rank"); }) &&
        std::ranges::none_of(sketch.groups,
                             [&](const Grouping& each) { return each.at < from && sketch.item(each.at).grouped; }) &&
        item.grouped;
    if (regroups || aside || late ||
        (item.is("Cond") && std::none_of(sketch.items.begin() + from, sketch.items.begin() + at + 1, narrows) &&
         !sketch.says({"only"})))
      return true;
  }
  return false;
}

// In "customers who signed up and ordered in May" the period is that of both verbs.
void share_period(Sketch& sketch) {
  const auto is_deed = [&](int at) { return sketch.context.tokens[sketch.items[at].begin].past; };
  for (int at = 1; at + 2 < sketch.size(); ++at) {
    const Item& second = sketch.items[at + 1];
    const bool subject = std::any_of(sketch.items.begin(), sketch.items.begin() + at, std::mem_fn(&Item::is_things));
    if (!subject || !is_deed(at) || !is_deed(at + 1) || sketch.items[at].is("Period") || second.is("Period") ||
        second.links != std::vector<std::string_view>{"link"} || !sketch.items[at + 2].is("Period") ||
        sketch.items[at + 2].after({"link"}))
      continue;
    Item period = sketch.items[at + 2];
    period.begin = period.end = sketch.items[at].end;
    sketch.items.insert(sketch.items.begin() + at + 1, std::move(period));
    return;
  }
}

// "And" and "versus" join like with like: "upsell vs churn" has two figures, and "how many were placed and refunded"
// one.
bool joins_unlike(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const std::string& joint = sketch.context.tokens[item.begin - 1].text;
  if (item.links.size() != 1 || !(item.after({"versus"}) || joint == "and")) return false;
  const Figure* before = sketch.figure_at(at - 1);
  const auto starts_figure = [&](const Figure& each) { return each.at >= at && phrase_start(sketch, each.at) <= at; };
  if (std::ranges::any_of(sketch.figures, starts_figure)) {
    const bool deed = sketch.item(at - 1).is("Period") ? sketch.item(at - 2).verb : sketch.item(at - 1).is("Verb");
    return item.verb && item.is("Measure") && deed && sketch.has({"HowMany"}) && sketch.figures.size() > 1 &&
           sketch.profile.counted_by(item.measure) == kNone;
  }
  return before != nullptr && before->asked && before->tests.empty() && !sketch.items[at - 1].verb &&
         (sketch.items[at - 1].is("Measure") || item.plural) && item.is_any({"Cond", "Verb", "Echo"}) &&
         !item.grouped && sketch.figure_at(sketch.noun_from(at)) == nullptr;
}

}  // namespace

// "Region by region" is "for each region", and the "each" of "for each, give the name" is about no name.
void read_idioms(Sketch& sketch) {
  share_period(sketch);
  const auto follows_slash = [&](const Item& item) {
    return item.begin > 0 && item.after({"per"}) && sketch.context.tokens[item.begin - 1].text == "/";
  };
  const auto slashes = std::ranges::count_if(sketch.items, follows_slash);
  for (int at = 0; at < sketch.size(); ++at) {
    Item& item = sketch.items[at];
    // "Revenue / cost / orders" is a list.
    if (slashes > 1 && follows_slash(item)) item.links = {"link"};
    const auto each = std::ranges::find(item.links, "each");
    if (each != item.links.end() && std::find(each, item.links.end(), "link") != item.links.end())
      item.links.erase(each);
    // "The average number of authors on a paper" is per paper.
    if (item.is_noun() && !item.plural && item.links == std::vector<std::string_view>{"place", "a"} &&
        at + 1 == sketch.size() && sketch.item(at - 2).is("HowMany") && sketch.item(at - 3).sense == "average")
      item.links = {"per"};
    const Item& next = sketch.item(at + 1);
    // "For each of Kim's classes" is for each class.
    if (item.is("Cond") && item.after({"each"}) && next.is_noun() && next.plural &&
        sketch.context.tokens[item.end].text == "'s" && item.condition.values.size() == 1 &&
        sketch.context.tokens[item.begin - 1].text == "of")
      sketch.items[at + 1].links = std::exchange(item.links, {"place"});
    // "A to Z by name" sorts by it.
    if (item.is("Direction") && item.sense == "name" && next.is("Dim") &&
        next.links == std::vector<std::string_view>{"by"}) {
      sketch.items[at + 1].links.clear();
      sketch.items.insert(sketch.items.begin() + at + 1,
                          Item{{.category = "Sort", .begin = item.end, .end = item.end + 1}});
      continue;
    }
    const bool same = item.is_any({"Dim", "Entity"}) && !item.plural && next.category == item.category &&
                      next.member == item.member && next.table == item.table &&
                      sketch.word(at).text == sketch.word(at + 1).text;
    if (!same || next.links != std::vector<std::string_view>{"by"}) continue;
    item.links.emplace_back("each");
    item.end = next.end;
    sketch.items.erase(sketch.items.begin() + at + 1);
  }
}

void heed_joints(Sketch& sketch) {
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    if (at > 0 && joins_unlike(sketch, at)) sketch.stray(at);
    if (item.after({"per"}) && !keeps_per(sketch, at)) refuse("I can't tell what to divide by what.");
    if (at > 0 && item.after({"which"}) && item.after({"link", "stop"}) && !answers_another(sketch, at))
      refuse("Ask for one thing at a time, or name each figure.");
    // A figure follows "by" where it ranks or sorts, and "payments by claim" has none.
    const Figure* figure = sketch.figure_at(at);
    if (at > 0 && figure != nullptr && item.links == std::vector<std::string_view>{"by"} &&
        sketch.figures.size() == 1 && sketch.groups.empty() && sketch.previous == nullptr &&
        !sketch.has({"Rank", "Change", "Operator"}))
      sketch.stray(at);
    // "When 2024 ended", "with last year".
    if (at > 0 && item.is("Period") && item.after({"with"}) && !item.after({"place", "a"}) && item.member == kNone &&
        !sketch.says({"compare"}) && !sketch.has({"Change"}))
      sketch.doubtful = true;
  }
  // "And what are they worth?" names nothing, and so got no column.
  const auto closes_with = [&](std::string_view sense) { return std::ranges::contains(sketch.closing, sense); };
  if (closes_with("which") && (closes_with("verb") || closes_with("done")) && !sketch.figures.empty() &&
      !sketch.has({"Rank", "Comparison"}))
    refuse("Ask for one thing at a time, or name each figure.");
  if (defines_a_term(sketch)) refuse("I don't take definitions from a question. Add the figure to the view.");
  if (leaves_unsaid(sketch)) refuse("Ask for one thing at a time, or name each column.");
  sketch.doubtful = sketch.doubtful || starts_afresh(sketch);
}

}  // namespace glossa::reader
