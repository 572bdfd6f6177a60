#pragma once

// A run yields one stream of these events. Every surface, and the turn log, only formats it.

#include <functional>
#include <variant>

#include "base/error.h"
#include "base/value.h"
#include "ontology/node.h"

namespace glossa::turns {

enum class Outcome { Answer, Definition, Clarify, Decline, Error };

std::string_view show(Outcome outcome);

struct ToolCall {
  std::string name;
  std::string input;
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
  ResultSet result;
};

// The last event.
struct Reply {
  Outcome outcome = Outcome::Error;
  std::string text;
  bool follows_up = false;  // it was read in the light of the turn before
};

using Event = std::variant<ToolCall, Interpretation, Citation, Table, Warning, Reply>;
using Sink = std::function<void(Event)>;

// One question and the events of its run, gathered.
struct Turn {
  std::int64_t id = 0;
  std::int64_t thread = 0;
  std::string question;
  Timestamp now;  // the moment that the question's periods count from

  std::vector<ToolCall> tools;
  std::string interpretation;
  std::vector<ontology::Node> definitions;
  Table table;
  Warnings warnings;
  Reply reply;

  void add(Event event);
};

}  // namespace glossa::turns
