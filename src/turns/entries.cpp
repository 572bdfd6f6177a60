#include "turns/entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "turns/contract.h"
#include "turns/walk.h"

namespace glossa::turns {
namespace {

using catalog::Sqlite;

constexpr std::int64_t kLongestRunMicros = std::int64_t{6} * 3600 * 1'000'000;

bool ends_in_parts(std::string_view name, std::string_view ending) {
  if (name.size() < ending.size()) return false;
  const std::size_t start = name.size() - ending.size();
  return (start == 0 || name[start - 1] == '.') && equals_ignoring_case(name.substr(start), ending);
}

bool admits(const Filter& filter, const Origin& origin) {
  const bool any_target = filter.targets.empty() && filter.target_name.empty();
  const bool named = !filter.target_name.empty() && ends_in_parts(origin.target_name, filter.target_name);
  const auto is_user = [&](const std::string& text) { return fold(text) == fold(filter.user); };
  const bool left_out = origin.surface == kEvalSurface && !filter.with_evals;
  return (any_target || named || filter.targets.contains(origin.target)) &&
         (filter.view.empty() || ends_in_parts(origin.view, filter.view)) &&
         (filter.user.empty() || is_user(origin.user) || is_user(origin.user_id) || is_user(origin.email)) &&
         (filter.surface.empty() ? !left_out : equals_ignoring_case(origin.surface, filter.surface));
}

std::vector<std::string> stored_list(std::string_view text) {
  std::vector<std::string> items;
  for (const auto item : std::views::split(text, '\x1F')) items.emplace_back(item.begin(), item.end());
  return items;
}

// Leaves the question, the SQL and the figures, none of which quotes the ontology.
void withhold(Entry& entry) {
  entry.withheld = true;
  std::erase_if(entry.missing, [&](const std::string& phrase) { return !fold(entry.question).contains(fold(phrase)); });
  if (entry.extra.empty()) return;
  entry.answer = entry.interpretation = entry.error_message = "";
  entry.definitions = entry.messages = "[]";
  Json calls = Json::parse(entry.tool_calls);
  for (Json& call : calls) call.erase("input");
  entry.tool_calls = dump(calls);
  Json extra = Json::parse(entry.extra);
  for (const char* key : {"definitions", "warnings", "missing_concept"}) extra.erase(key);
  extra["withheld"] = true;
  entry.extra = dump(extra);
}

// Leaves who asked whom, when, how it ended and at what cost. A question can name a hidden value as well as a reply
// can.
void conceal(Entry& entry) {
  withhold(entry);
  entry.concealed = true;
  entry.question = "(withheld)";
  entry.missing.clear();
  entry.sql = entry.analysis = entry.verified_query = "";
  if (entry.extra.empty()) return;
  entry.statements = "[]";
  Json extra = Json::parse(entry.extra);
  for (const char* key : {"feedback", "verified_query"}) extra.erase(key);
  entry.extra = dump(extra);
}

constexpr std::string_view kFeedbackColumns =
    "f.id, given_at, f.owner, f.role, f.user, f.target, turn, thread, positive, message, categories";

Feedback read_feedback(const Sqlite::Rows& row) {
  return {.owner = row.integer(2),
          .target = row.integer(5),
          .thread = row.integer(7),
          .positive = row.integer(8) != 0,
          .message = row.text(9),
          .categories = Json::parse(row.text(10)).get<std::vector<std::string>>(),
          .turn = row.integer(6),
          .role = row.integer(3),
          .user = row.text(4),
          .id = row.integer(0),
          .given = {row.integer(1)}};
}

std::vector<Feedback> local_feedback(Sqlite& database, const Entry& entry) {
  std::vector<Feedback> found;
  auto row = database.select(fmt::format("SELECT {} FROM feedback f WHERE turn = ? ORDER BY id", kFeedbackColumns),
                             {entry.id});
  while (row.next()) {
    found.push_back(read_feedback(row));
    found.back().request_id = entry.key;
    found.back().target = entry.origin.target;
    if (entry.concealed) found.back().message.clear();
  }
  return found;
}

// As Cortex Analyst's log has it.
void add_feedback_to_extra(const std::vector<Feedback>& given, Entry& entry) {
  Json extra = Json::parse(entry.extra);
  for (const Feedback& one : given) {
    Json item = {{"positive", one.positive}, {"feedback_message", one.message}, {"timestamp", utc_text(one.given)}};
    if (!one.request_id.empty()) item["request_id"] = one.request_id;
    if (!one.categories.empty()) item["categories"] = one.categories;
    extra["feedback"].push_back(std::move(item));
  }
  entry.extra = dump(extra);
}

}  // namespace

Walk::Walk(const Log& log, Sight sight, Listing listing)
    : database_(log.store().connect()),
      sight_(std::move(sight)),
      listing_(std::move(listing)),
      wanted_{.conversation = short_hash(listing_.filter.conversation), .sql = short_hash(listing_.filter.sql)},
      lost_{Timestamp::now().micros - kLongestRunMicros},
      turn_(database_.select("SELECT key, updated_at, question, conversation, position, follows_up, missing, "
                             "verified_query, domains, clearance FROM turns WHERE id = ?")),
      details_(database_.select("SELECT * FROM details WHERE turn = ?")) {
  Filter& filter = listing_.filter;
  filter.words = fold(filter.words);
  database_.execute("BEGIN");
  load_origins();
  if (origins_.empty()) return;

  std::int64_t first = std::max(sight_.since, filter.from.value_or(Timestamp())).micros;
  std::int64_t last = filter.until ? filter.until->micros - 1 : INT64_MAX;
  if (listing_.after && listing_.oldest_first) first = std::max(first, listing_.after->asked.micros);
  if (listing_.after && !listing_.oldest_first) last = std::min(last, listing_.after->asked.micros);
  index_ = database_.select(fmt::format("SELECT origin, asked_at, id, figures FROM turns INDEXED BY turns_by_time "
                                        "WHERE asked_at BETWEEN ? AND ? ORDER BY asked_at {0}, id {0}",
                                        listing_.oldest_first ? "ASC" : "DESC"),
                            {first, last});
}

void Walk::load_origins() {
  for (auto row = database_.select("SELECT * FROM origins ORDER BY id"); row.next();) {
    Origin origin = read_origin(row);
    places_.resize(row.integer(0) + 1, -1);
    if (!sight_.covers(origin) || !admits(listing_.filter, origin)) continue;
    places_.back() = static_cast<std::int32_t>(origins_.size());
    origins_.push_back(std::move(origin));
  }
}

bool Walk::next() {
  while (index_ && index_->next()) {
    const std::int32_t place = places_.at(index_->integer(0));
    if (place < 0) continue;
    origin_ = place;
    at_ = {{index_->integer(1)}, index_->integer(2)};
    if (const auto& after = listing_.after; after && at_.asked == after->asked) {
      if (listing_.oldest_first ? at_.id <= after->id : at_.id >= after->id) continue;
    }
    figures_ = Figures::from(index_->bytes(3));
    if (figures_.outcome == Figures::kRunning && at_.asked < lost_ &&
        origins_[origin_].respondent != Origin::Respondent::External) {
      figures_.outcome = static_cast<std::int16_t>(Outcome::Error);
    }
    if (admits_figures() && admits_texts()) return true;
  }
  index_.reset();
  return false;
}

bool Walk::admits_figures() const {
  const Filter& filter = listing_.filter;
  const bool has_ended = figures_.outcome != Figures::kRunning;
  return (filter.outcomes.empty() || (has_ended && filter.outcomes.contains(static_cast<Outcome>(figures_.outcome)))) &&
         (!filter.rating || *filter.rating == static_cast<Rating>(figures_.rating)) &&
         (filter.conversation.empty() || figures_.conversation == wanted_.conversation) &&
         (filter.sql.empty() || figures_.sql == wanted_.sql);
}

// One pass over the table is several times quicker than looking each turn up.
void Walk::search_all() {
  has_words_.resize(database_.integer("SELECT max(id) + 1 FROM turns"));
  for (auto row = database_.select("SELECT id, question FROM turns"); row.next();) {
    if (fold(row.bytes(1)).contains(listing_.filter.words)) has_words_[row.integer(0)] = true;
  }
}

bool Walk::admits_texts() {
  constexpr std::int64_t kMostLookups = 20'000;
  const Filter& filter = listing_.filter;
  if (!filter.words.empty() && ++searched_ == kMostLookups) search_all();
  if (!has_words_.empty()) {
    if (!has_words_[at_.id]) return false;
    const bool external = origins_[origin_].respondent == Origin::Respondent::External;
    if (external && filter.sql.empty() && filter.conversation.empty()) return true;
  }
  if (!filter.sql.empty()) {
    details_.reset({at_.id});
    if (!details_.next() || details_.bytes(2) != filter.sql) return false;
  }
  const bool searches = !filter.words.empty() || !filter.sql.empty();
  if (!searches && filter.conversation.empty()) return true;
  turn_.reset({at_.id});
  turn_.next();
  return (filter.conversation.empty() || turn_.bytes(3) == filter.conversation) &&
         fold(turn_.bytes(2)).contains(filter.words) && !(searches && is_concealed(turn_.bytes(9)));
}

bool Walk::is_concealed(std::string_view clearance) const {
  const Origin& origin = origins_[origin_];
  return sight_.clears && origin.respondent != Origin::Respondent::External &&
         !sight_.clears(clearance, sight_.owns(origin));
}

Entry Walk::entry() {
  const bool running = figures_.outcome == Figures::kRunning;
  turn_.reset({at_.id});
  turn_.next();
  Entry entry{.id = at_.id,
              .key = turn_.text(0),
              .origin = origins_[origin_],
              .asked = at_.asked,
              .updated = {turn_.integer(1)},
              .latency = if_recorded(figures_.latency),
              .outcome = running ? Outcome::Error : static_cast<Outcome>(figures_.outcome),
              .running = running,
              .rating = static_cast<Rating>(figures_.rating),
              .input_tokens = if_recorded(figures_.input_tokens),
              .output_tokens = if_recorded(figures_.output_tokens),
              .cost = figures_.cost,
              .unpriced = figures_.unpriced,
              .question = turn_.text(2),
              .conversation = turn_.text(3),
              .position = turn_.integer(4),
              .follows_up = turn_.integer(5) != 0,
              .missing = stored_list(turn_.bytes(6)),
              .verified_query = turn_.text(7),
              .clearance = turn_.text(9)};
  for (const std::string& domain : stored_list(turn_.bytes(8))) entry.domains.push_back(std::stoll(domain));
  if (listing_.in_full) read_details(entry);
  if (!std::ranges::all_of(entry.domains, [&](catalog::Id id) { return sight_.domains.contains(id); })) withhold(entry);
  if (is_concealed(entry.clearance)) conceal(entry);
  return entry;
}

void Walk::read_details(Entry& entry) {
  details_.reset({at_.id});
  if (!details_.next()) {
    if (entry.running) return;
    entry.error_type = "lost";
    entry.error_message = "The process ended before the run did.";
    return;
  }
  entry.now = {details_.integer(1)};
  int column = 2;
  for (std::string* text : {&entry.sql, &entry.answer, &entry.interpretation, &entry.error_type, &entry.error_message,
                            &entry.session, &entry.analysis, &entry.definitions, &entry.statements, &entry.reasoning,
                            &entry.messages, &entry.tool_calls, &entry.extra}) {
    *text = details_.bytes(column++);
  }
  if (entry.rating != Rating::None && entry.origin.respondent != Origin::Respondent::External) {
    add_feedback_to_extra(local_feedback(database_, entry), entry);
  }
}

void scan(const Log& log, const Sight& sight, Listing listing, const std::function<bool(const Entry&)>& take) {
  Walk walk(log, sight, std::move(listing));
  while (walk.next() && take(walk.entry())) {
  }
}

std::vector<Entry> list(const Log& log, const Sight& sight, const Listing& listing) {
  std::vector<Entry> entries;
  for (Walk walk(log, sight, listing); entries.size() < listing.limit && walk.next();) entries.push_back(walk.entry());
  return entries;
}

Entry find(const Log& log, const Sight& sight, std::int64_t id) {
  Sqlite database = log.store().connect();
  auto row = database.select("SELECT asked_at FROM turns WHERE id = ?", {id});
  if (row.next()) {
    const Timestamp asked{row.integer(0)};
    const Listing just_it{
        .filter = {.from = asked, .with_evals = true}, .after = Cursor{asked, id + 1}, .limit = 1, .in_full = true};
    std::vector<Entry> found = list(log, sight, just_it);
    if (!found.empty() && found.front().id == id) return std::move(found.front());
  }
  throw Error(ErrorKind::NotFound, fmt::format("Turn {} does not exist or not authorized.", id))
      .hint("others' turns take MONITOR on their agent or semantic view");
}

std::vector<Feedback> feedback_on(const Log& log, const Entry& entry) {
  if (entry.rating == Rating::None) return {};
  if (entry.origin.respondent == Origin::Respondent::External) return feedback_in_extra(entry);
  Sqlite database = log.store().connect();
  return local_feedback(database, entry);
}

std::vector<Feedback> list_feedback(const Log& log, const Sight& sight, std::int64_t before, std::size_t limit) {
  Sqlite database = log.store().connect();
  auto row = database.select(
      fmt::format("SELECT {}, key, coalesce(asked_at, given_at), coalesce(o.owner, f.owner), coalesce(o.role, f.role), "
                  "coalesce(o.target, f.target), clearance FROM feedback f LEFT JOIN turns t ON t.id = turn "
                  "LEFT JOIN origins o ON o.id = origin WHERE f.id < ? ORDER BY f.id DESC",
                  kFeedbackColumns),
      {before != 0 ? before : INT64_MAX});
  std::vector<Feedback> found;
  while (found.size() < limit && row.next()) {
    const Origin origin{.owner = row.integer(13), .role = row.integer(14), .target = row.integer(15)};
    if (!sight.covers(origin) || row.integer(12) < sight.since.micros) continue;
    found.push_back(read_feedback(row));
    found.back().request_id = row.text(11);
    found.back().target = origin.target;
    if (sight.clears && !sight.clears(row.text(16), sight.owns(origin))) found.back().message.clear();
  }
  return found;
}

}  // namespace glossa::turns
