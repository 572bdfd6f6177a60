#pragma once

// One exchange with a language model, in either wire format. Thread-safe.

#include <optional>

#include "base/http_client.h"

namespace glossa::models {

enum class Format { OpenAi, Anthropic };

struct Endpoint {
  Format format = Format::OpenAi;
  std::string url;                    // what stands before /chat/completions or /messages
  std::string key;                    // "" for a server that needs none
  std::string model;                  // the server's name for it
  std::chrono::seconds timeout{120};  // for one exchange, retries included
  int max_tokens = 4096;              // of one reply
};

struct ToolDefinition {
  std::string name;
  std::string description;
  std::string input_schema;  // JSON
};

struct ToolCall {
  std::string id;
  std::string name;
  std::string arguments;  // as the model wrote them, so maybe not JSON
};

struct Message {
  enum class Role { User, Assistant, Tool };

  Role role = Role::User;
  std::string text;
  std::vector<ToolCall> calls;  // of an Assistant. Each needs a Tool message before the next User one
  std::string call_id;          // what a Tool message answers
  bool failed = false;          // of a Tool message
};

struct Usage {
  std::int64_t input = 0;  // cached tokens included
  std::int64_t cached = 0;
  std::int64_t output = 0;
};

struct Prompt {
  std::string system;
  std::vector<Message> messages;
  std::vector<ToolDefinition> tools;
  enum class Choice { Auto, Required, None } choice = Choice::Auto;
  std::string schema;  // if set, the reply is to be JSON of this JSON Schema. Not with tools

  http::Deadline deadline = http::Deadline::max();  // counts if it is before the endpoint's timeout
  std::stop_token cancelled;
};

struct Completion {
  Message message{Message::Role::Assistant};
  bool cut_off = false;  // it ran out of tokens
  Usage usage;
};

// Streams the reply, and tries again when the server is busy or breaks off. Throws an Error of kind Limit past the
// deadline or when cancelled, else Failed. No message holds the key.
Completion complete(const Endpoint& endpoint, const Prompt& prompt);

}  // namespace glossa::models
