#pragma once

#include <memory>
#include <optional>

#include "catalog/object.h"
#include "turns/event.h"

namespace glossa::turns {

// An earlier question of a conversation.
struct Question {
  std::string text;
  Timestamp now;      // if it is not known, Home puts in that of the run
  std::string reply;  // its text; "" if it is not known, or rests on what the caller can no longer read
  // The next question cannot build on it: it asked for a definition, or was declined, or one after it stood alone.
  bool aside = false;
};

struct Answered {
  std::string question;
  std::string sql;
  std::string clearance;  // as in Provenance
};

// The surface of an eval run. Its turns are logged, but left out of lists and reports unless they are asked for.
inline constexpr std::string_view kEvalSurface = "eval";

// How Glossa's access tokens start. The log blanks the rest of one, wherever it stands.
inline constexpr std::string_view kTokenStart = "glossa_pat_";

// Who asked whom, and by which way: what many turns have in common. Names are as they were at the time.
struct Origin {
  enum class Respondent { Agent, View, External };

  catalog::Id owner = 0;  // the user; for whoever opened the home's folder, the role; 0 for an external agent's user
  catalog::Id role = 0;
  catalog::Id target = 0;  // 0 for what is not stored, or was not found
  Respondent respondent = Respondent::Agent;
  std::string target_name;
  std::string user_id;
  std::string user;
  std::string email;
  std::string role_name;
  std::string surface;
  std::string model;  // the first language model that was called
  std::string view;   // the semantic view's name, or the staged file's path

  auto operator<=>(const Origin&) const = default;
};

// What the log keeps of a turn besides its events.
struct Provenance {
  Origin origin;
  std::string request_id;
  Timestamp asked;
  std::int64_t position = 0;         // in its conversation, from 1
  std::string analysis;              // as JSON
  std::vector<catalog::Id> domains;  // whose nodes the reply names
  std::vector<std::string> tables;   // of the semantic view
  std::vector<std::string> quoting;  // the calls whose arguments may have been taken from results
  bool used_tools = false;           // other than Analyst and the ontology, so the reply may list what they gave
  std::string clearance;             // what policies let the run see; opaque here
};

struct Thread {
  std::int64_t id = 0;
  std::string name;
  std::string origin;  // the application that made it
  Timestamp created;
  Timestamp updated;
};

// A turn as its thread keeps it. Unlike the log's entry, it holds results, and goes when the thread does.
struct Exchange {
  std::int64_t turn = 0;
  std::int64_t parent = 0;  // a turn; 0 for none
  std::string request_id;
  Question question;
  Timestamp asked;
  std::optional<Timestamp> replied;
  bool follows_up = false;

  // Opaque here:
  std::string grounds;       // the rights that the reply rests on
  std::string client_calls;  // of a run that paused
  std::string user_message;  // as the surface writes them, if it does
  std::string reply_message;
};

struct Feedback {
  catalog::Id owner = 0;
  catalog::Id target = 0;  // an agent; 0 for Analyst
  std::string request_id;  // "" if it is about the agent as a whole
  std::int64_t thread = 0;
  bool positive = false;
  std::string message;
  std::vector<std::string> categories;
  std::int64_t turn = 0;  // may be given in place of `request_id` and `target`
  catalog::Id role = 0;
  std::string user;
  // Set by the log:
  std::int64_t id = 0;
  Timestamp given;
};

class Store;

// Every turn of a home, without its result rows; and threads and feedback. Thread-safe.
// It is read through turns/entries.h.
class Log {
 public:
  explicit Log(const std::string& folder);

  Store& store() const { return *store_; }

  // A turn outside any thread, once it has ended. Gives it its id.
  void record(Turn& turn, const Provenance& provenance);
  // A turn in a thread: begin() gives it its id, and until end() it counts as running.
  void begin(Turn& turn, const Provenance& provenance, const Exchange& exchange);
  void end(const Turn& turn, const Provenance& provenance, const Exchange& exchange);
  // The latest questions that an owner asked in a role, and that stood alone and were answered, each once.
  std::vector<Answered> answered(catalog::Id owner, catalog::Id role, std::size_t limit);
  // A request that was not the owner's, or not to that target, is not found.
  void add(const Feedback& feedback);

  Thread create_thread(catalog::Id owner, const std::string& origin);
  // One of another owner is not found.
  Thread thread(catalog::Id owner, std::int64_t id);
  // Newest first, from the one before `before`. An `origin` of "" stands for any.
  std::vector<Thread> threads(catalog::Id owner, const std::string& origin, std::int64_t before, std::int64_t limit);
  // These check no owner.
  void rename_thread(std::int64_t id, const std::string& name);
  void delete_thread(std::int64_t id);
  // The thread's latest exchange up to a turn.
  std::optional<Exchange> exchange(std::int64_t thread, std::int64_t up_to, bool with_messages);

 private:
  std::shared_ptr<Store> store_;
};

}  // namespace glossa::turns
