#pragma once

// Reading the log. Every read takes a Sight, so nothing can be read without saying for whom.

#include <functional>
#include <optional>
#include <set>

#include "turns/log.h"

namespace glossa::turns {

enum class Rating { None, Up, Down };

// A logged turn, of this home or of an external agent. Text that was not recorded is "".
struct Entry {
  std::int64_t id = 0;
  std::string key;  // the request's id, or the external agent's turn_id
  Origin origin;
  Timestamp asked;
  Timestamp updated;
  std::optional<std::int64_t> latency;  // in microseconds
  Outcome outcome = Outcome::Error;
  bool running = false;          // then `outcome` says nothing
  Rating rating = Rating::None;  // the latest
  std::optional<std::int64_t> input_tokens;
  std::optional<std::int64_t> output_tokens;
  std::int64_t cost = 0;  // of its calls of models, as in Usage
  bool unpriced = false;  // that leaves one of them out
  std::string question;
  std::string conversation;
  std::int64_t position = 0;
  bool follows_up = false;           // the question does not stand alone
  std::vector<std::string> missing;  // of a decline: the words or concepts behind it
  std::string verified_query;        // the name of the one that answered it

  // Only of an entry that is read in full:
  Timestamp now;       // the moment that the question's periods counted from
  std::string answer;  // the reply, unless it was made from result rows
  std::string interpretation;
  std::string sql;  // of the answer
  std::string error_type;
  std::string error_message;
  std::string session;
  // JSON:
  std::string analysis;     // in the form of analyst/analysis_json.h
  std::string definitions;  // as they then stood, in the form of turns/json.h
  std::string statements;   // this and the next four as turns/v1 has them
  std::string reasoning;
  std::string messages;
  std::string tool_calls;
  std::string extra;

  std::vector<catalog::Id> domains;  // whose nodes it names
  bool withheld = false;             // the reader may not read one of those, so all that could quote it is left out
  std::string clearance;             // as in Provenance
  bool concealed = false;  // it could quote what a policy hides from the reader: it is withheld, texts and all
};

// What a reader may see. The default is nothing.
struct Sight {
  bool everything = false;  // of this home; external agents go by `targets`, as the turns of a dropped one are gone
  catalog::Id owner = 0;    // their own turns, if asked in one of `roles`
  std::set<catalog::Id> roles;
  std::set<catalog::Id> targets;  // every turn that was put to these
  std::set<catalog::Id> domains;  // that they may read
  Timestamp since;                // what was asked earlier has expired
  // Whether they may read the texts of a turn of this home, by its clearance. If it is empty, they may read all.
  std::function<bool(std::string_view clearance, bool own)> clears;

  bool owns(const Origin& origin) const { return owner != 0 && origin.owner == owner && roles.contains(origin.role); }
  bool covers(const Origin& origin) const {
    return (everything && origin.respondent != Origin::Respondent::External) || targets.contains(origin.target) ||
           owns(origin);
  }
};

// What is unset lets everything through.
struct Filter {
  std::optional<Timestamp> from;
  std::optional<Timestamp> until;  // not included
  // Who answered: by id, or by how the logged name ends. Either will do.
  std::set<catalog::Id> targets;
  std::string target_name;
  std::string view;         // how the semantic view's name ends
  std::string user;         // name, id or email, in any case
  std::string surface;      // turns of kEvalSurface pass only if it is named here
  bool with_evals = false;  // or if this is set
  std::set<Outcome> outcomes;
  std::optional<Rating> rating;
  std::string words;  // in the question, in any case
  std::string conversation;
  std::string sql;  // exactly that of the answer
};

// Where a listing goes on: at the turns that come after this one.
struct Cursor {
  Timestamp asked;
  std::int64_t id = 0;
};

struct Listing {
  Filter filter;
  std::optional<Cursor> after;
  std::size_t limit = 50;
  bool in_full = false;
  bool oldest_first = false;
};

// By the time of asking, newest first. It takes the same time on any page.
std::vector<Entry> list(const Log& log, const Sight& sight, const Listing& listing);
// All that follow, whatever `limit` is, in bounded memory, until `take` returns false.
void scan(const Log& log, const Sight& sight, Listing listing, const std::function<bool(const Entry&)>& take);
// In full. One that the reader may not see is not found.
Entry find(const Log& log, const Sight& sight, std::int64_t id);

// The place in its conversation of a turn that follows this one.
std::int64_t position_after(const Log& log, std::int64_t turn);

// Oldest first.
std::vector<Feedback> feedback_on(const Log& log, const Entry& entry);
// Newest first, from the one before the id `before` (0 for the start): what was said of turns that the reader sees,
// and of whole agents that they monitor.
std::vector<Feedback> list_feedback(const Log& log, const Sight& sight, std::int64_t before, std::size_t limit);

}  // namespace glossa::turns
