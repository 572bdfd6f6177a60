#pragma once

#include "agent/request.h"
#include "agent/specification.h"
#include "session/session.h"

namespace glossa::app {

// What a question is put to. A name may leave out its database and schema while only one object fits it; with no name,
// the caller's only agent or, with no agent, only semantic view.
struct Target {
  std::optional<Name> agent;
  std::optional<Name> view;
  std::shared_ptr<const agent::Specification> specification;  // an agent that is not stored
  std::string option_mark = "--";                             // what hints put before "agent" and "view"
  std::vector<analyst::Tool> models;  // those of Cortex Analyst, each of which the caller must be able to use
};

// One run, as any surface asks for it.
struct Run {
  Target target;
  agent::Request request;
  std::map<std::string, std::string> variables;  // the session's attributes for this run, which policies read
  // A thread of the caller's, which then supplies the earlier questions and keeps this one; 0 for none.
  std::int64_t thread = 0;
  std::optional<std::int64_t> parent;  // the turn that this one follows: 0 for none, absent for the thread's latest
  bool new_thread = false;             // in place of `thread`; `surface` is its origin
  bool background = false;             // it may take longer, and is read while it runs
  // What the thread keeps beside the texts, if the surface has a form of its own. The reply is asked for at the end.
  std::string user_message;
  std::function<std::string()> reply_message;
  // For the log:
  std::string surface;     // cli, agents, analyst, mcp, sql, web or eval
  std::string request_id;  // what feedback refers to
  Timestamp asked = Timestamp::now();
};

// What a target can be asked about, as far as the caller may use it.
struct Subjects {
  std::vector<analyst::ViewSource> views;
  bool has_ontology = false;
  std::optional<std::set<catalog::Id>> domains;  // of the ontology; nothing for all
  std::vector<std::string> sample_questions;
};

// An open home folder, with its parts wired together. Thread-safe; other processes may have it open too.
class Home {
 public:
  // Makes the folder, for its owner alone, if it does not exist.
  explicit Home(const std::string& folder);

  session::Services& services() { return services_; }
  turns::Log& log() { return log_; }

  // Answers and logs one question. A target or thread that the caller cannot use is an Error, logged and thrown before
  // any event. What fails after that is a turn whose outcome is Error.
  turns::Turn run(const session::Caller& caller, Run run, const turns::Observer& observe = {});
  // The same, at the end of a thread; `thread` is 0 to start one.
  turns::Turn ask(const session::Caller& caller, const Target& target, const std::string& question,
                  std::int64_t thread = 0);
  // Runs `read`, which makes a run out of a request. If that throws, the refusal is logged with what `run` has by then.
  void screen(const session::Caller& caller, const Run& run, const std::function<void()>& read);

  // The stored agent or semantic view that `target` names.
  static const catalog::Object& find(const session::Context& context, const Target& target);
  // The semantic view that `target` names, for as long as `context` lasts.
  analyst::ViewSource open_view(session::Context& context, const Target& target);
  // Likewise. It takes the rights that asking does.
  Subjects subjects(session::Context& context, const Target& target);

  // Approved nodes that the caller can read, best first.
  std::vector<ontology::Node> search(const session::Caller& caller, const std::string& words, std::size_t limit);

 private:
  turns::Turn conduct(const session::Caller& caller, Run& run, const turns::Observer& observe);
  void log_refusal(const session::Caller& caller, const Run& run, const Error& error);

  std::string folder_;
  session::Services services_;
  turns::Log log_;
  analyst::ValueIndexes indexes_;
};

}  // namespace glossa::app
