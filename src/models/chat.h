#pragma once

// One exchange with a language model, in either wire format. Thread-safe.

#include "base/http_client.h"

namespace glossa::models {

inline constexpr int kMaxAttempts = 4;
inline constexpr std::size_t kMaxReplyBytes = std::size_t{16} << 20;  // on the wire

enum class Format {
  OpenAi,      // as OpenAI itself wants it
  Compatible,  // the same API, as Ollama, vLLM and llama.cpp want it
  Anthropic,
};

struct Endpoint {
  Format format = Format::OpenAi;
  std::string url;                    // what stands before /chat/completions or /messages
  std::string key;                    // "" for a server that needs none
  std::string model;                  // the server's name for it
  std::chrono::seconds timeout{120};  // for one exchange, retries included
  int max_tokens = 4096;              // of one reply
};

struct ToolDefinition {
  std::string name;  // up to 64 letters, digits, _ and -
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
  // Of an Assistant: blocks of JSON that the server wants back unchanged.
  std::vector<std::string> thoughts;
};

struct Usage {
  std::int64_t input = 0;  // cached tokens included
  std::int64_t cached = 0;
  std::int64_t output = 0;
};

struct Prompt {
  enum class Choice { Auto, Required, None };

  std::string system;
  std::vector<Message> messages;
  std::vector<ToolDefinition> tools;
  Choice choice = Choice::Auto;
  std::string schema;  // if set, the reply is to be JSON of this JSON Schema. Not with tools
};

struct Completion {
  Message message{Message::Role::Assistant};
  bool cut_off = false;  // it ran out of tokens, or the server withheld the rest
  Usage usage;
};

// Streams the reply, and tries again when the server is busy or breaks off. Throws an Error of kind Limit past the
// timeout or when cancelled, else Failed. No message holds the key.
Completion complete(const Endpoint& endpoint, const Prompt& prompt, const std::stop_token& cancelled);

}  // namespace glossa::models
