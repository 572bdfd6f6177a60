#pragma once

// A run yields one stream of these events. Every surface, and the turn log, only formats it.

#include <functional>
#include <variant>

#include "base/error.h"
#include "base/value.h"
#include "ontology/node.h"
#include "semantic/analysis.h"

namespace glossa::turns {

enum class Outcome { Answer, Definition, Clarify, Decline, Error };

std::string_view show(Outcome outcome);

// The first event: the caller may ask, and what fails from here on is a Reply.
struct Started {
  std::int64_t thread = 0;  // 0 for a run outside any thread
  std::int64_t turn = 0;    // 0 likewise, since such a run is logged only when it ends
};

// What the run is doing now.
struct Status {
  std::string status;  // planning, executing_tool, reevaluating_plan or proceeding_to_answer
  std::string message;
};

struct ToolCall {
  std::string id;    // from new_call_id(), or the model's own
  std::string type;  // this and the name are the specification's
  std::string name;
  std::string input;  // a JSON object
  // The client is to run it. The run then ends, with no result for it and the Ending Paused.
  bool client_side = false;
};

std::string new_call_id();
// A call with a new id and the input {"query": ...}, which is what Analyst and the ontology take.
ToolCall query_call(std::string_view type, std::string name, std::string_view query);

// How a call ended. A Table ends the call that it names, in place of this.
struct ToolResult {
  std::string call;     // its id
  std::string content;  // JSON, or plain text
  bool failed = false;
};

// What the question was taken to mean.
struct Interpretation {
  std::string text;
};

// A governed definition that the reply rests on, or offers as a choice.
struct Citation {
  ontology::Node node;
};

struct Table {
  std::string sql;
  ResultSet result;  // without rows if only the SQL was asked for
  std::string call;  // the id of the call that made it
  std::string title;

  // Where the rows come from, if from a semantic view. A chart is chosen from the analysis.
  std::shared_ptr<const semantic::View> view;
  std::optional<semantic::Analysis> analysis;
  const semantic::VerifiedQuery* verified = nullptr;  // of `view`
  bool model_written = false;                         // a model wrote the SQL itself, not an Analysis
};

// A piece of the reply's text, told early. The Reply's text starts with these pieces, and nothing takes one back.
struct TextDelta {
  std::string text;
};

// Questions that the user could ask next, as they would type them.
struct Suggestions {
  std::vector<std::string> questions;
};

// One call of a model.
struct Usage {
  std::string model;
  std::int64_t input_tokens = 0;  // the cached ones too
  std::int64_t output_tokens = 0;
  std::int64_t cached_tokens = 0;
  bool orchestrates = false;  // as opposed to a call that a tool made
  std::int64_t cost = 0;      // in trillionths of the currency that the prices are in
  bool unpriced = false;      // its cost is not known
};

// Something that the user could say next.
struct Choice {
  std::string reply;       // as they would type it
  std::string line;        // of the Reply's text, if that lists it
  std::string definition;  // the qualified name of the node that it stands for, if any
};

// The last event.
struct Reply {
  enum class Ending {
    Completed,
    Paused,      // for the results of client-side tools
    OverBudget,  // of seconds or of tokens
    Cancelled,
  };

  Outcome outcome = Outcome::Error;
  std::string text;
  bool follows_up = false;     // it was read in the light of the turn before
  bool model_written = false;  // the prose is a model's
  Ending ending = Ending::Completed;
  ErrorKind fault = ErrorKind::Failed;  // of the outcome Error
  std::string code;                     // likewise: Error::code()
  std::vector<std::string> missing;     // of a Decline: the phrases that nothing defines, or nothing computes
  std::string failed_sql;               // of an Error that the engine gave
  std::vector<Choice> choices;          // of a Clarify or a Decline
  bool must_choose = false;             // they are rival meanings, between which only the user may decide
};

// The Error of a query that a tool wrote and the engine did not finish.
struct FailedQuery : Error {
  FailedQuery(const Error& error, std::string text) : Error(error), sql(std::move(text)) {}

  std::string sql;
};

using Event = std::variant<Started, Status, ToolCall, ToolResult, Interpretation, Citation, Table, TextDelta,
                           Suggestions, Usage, Warning, Reply>;
using Sink = std::function<void(Event)>;
// Sees the events of a run, on the run's thread, and must not throw.
using Observer = std::function<void(const Event&)>;

// What a run spent time on: a call of a tool or of a model.
struct Step {
  std::string call;  // the tool call's id; "" for a model's
  Timestamp started;
  Timestamp ended;  // unset while it runs
  bool failed = false;
  std::string sql;         // that the tool wrote
  std::int64_t rows = -1;  // that the SQL gave; -1 if it was not run
};

// One question and the events of its run, gathered.
struct Turn {
  std::int64_t id = 0;
  std::int64_t thread = 0;
  std::string question;
  Timestamp now;  // the moment that the question's periods count from

  std::vector<ToolCall> tools;
  std::vector<ToolResult> results;
  std::string interpretation;
  std::vector<ontology::Node> definitions;
  Table table;  // the last
  std::vector<std::string> suggestions;
  std::vector<Usage> usage;
  Warnings warnings;
  Reply reply;
  std::vector<Step> steps;  // in the order of `tools` and of `usage`
  Timestamp latest;         // when the last event came, or the run began

  void add(Event event);
};

}  // namespace glossa::turns
