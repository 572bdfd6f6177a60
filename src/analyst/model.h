#pragma once

#include <array>

#include "models/chat.h"
#include "session/context.h"
#include "turns/event.h"

namespace glossa::analyst {

// A language model, opened for one run through a connection that the caller has USAGE on.
class Model {
 public:
  // The connection of that name; else the account's default model, if that is its MODEL or `name` is "".
  // Nothing if the caller can use no such model. `budget` is in tokens, and 0 for none.
  static std::optional<Model> open(session::Context& context, const std::string& name, std::int64_t budget,
                                   turns::Sink emit);

  static bool exists(const session::Context& context, const std::string& name);

  session::Context& context() const { return *context_; }
  const std::string& name() const { return endpoint_.model; }
  models::Format format() const { return endpoint_.format; }
  // Whether the user is asked before a reading is run that the question's words do not bear out.
  bool confirms_guesses() const { return confirms_guesses_; }
  // Whether a call was refused because the tokens were spent.
  bool over_budget() const { return over_budget_; }

  // Emits the Usage. If the model fails or the tokens are spent, warns and gives nothing. Throws when cancelled.
  std::optional<models::Completion> complete(const models::Prompt& prompt, bool orchestrates);

 private:
  Model() = default;

  session::Context* context_ = nullptr;
  turns::Sink emit_;
  models::Endpoint endpoint_;
  std::optional<std::array<std::int64_t, 3>> prices_;
  bool confirms_guesses_ = true;
  std::int64_t budget_ = 0;
  std::int64_t spent_ = 0;
  bool over_budget_ = false;
  bool failed_ = false;  // it is not tried again in this run
};

}  // namespace glossa::analyst
