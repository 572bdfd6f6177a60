#include "analyst/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "session/connections.h"
#include "session/default_model.h"
#include "turns/money.h"

namespace glossa::analyst {
namespace {

using models::Format;

const std::map<std::string, Format> kFormats = {
    {"OPENAI", Format::OpenAi}, {"OPENAI_COMPATIBLE", Format::Compatible}, {"ANTHROPIC", Format::Anthropic}};

const catalog::Object* find_model(const session::Context& context, const std::string& name) {
  const auto is_model = [&](const catalog::Object* object) {
    return object != nullptr && context.access().has(*object, "USAGE") &&
           kFormats.contains(session::connection_type(*object));
  };
  const auto* named = session::lookup(context.snapshot(), catalog::Kind::Connection, {{identifier_from_label(name)}});
  if (is_model(named)) return named;
  const catalog::Object* usual = session::default_model(context.access());
  const bool fits =
      is_model(usual) && (name.empty() || equals_ignoring_case(session::connection_option(*usual, "MODEL"), name));
  return fits ? usual : nullptr;
}

// For a server that does not count: about four bytes to a token.
std::int64_t estimated_tokens(const models::Prompt& prompt, const models::Completion& completion) {
  std::size_t bytes = prompt.system.size() + completion.message.text.size();
  for (const models::Message& message : prompt.messages) bytes += message.text.size();
  return static_cast<std::int64_t>(bytes / 4);
}

// In millionths, for a million input, cached and output tokens.
std::optional<std::array<std::int64_t, 3>> token_prices(const session::Connection& connection) {
  const auto price = [&](const std::string& option) { return std::llround(connection.number(option) * 1e6); };
  const std::string input = "PRICE_PER_MILLION_INPUT_TOKENS";
  const std::string cached = "PRICE_PER_MILLION_CACHED_TOKENS";
  const std::string output = "PRICE_PER_MILLION_OUTPUT_TOKENS";
  if (connection.text(input).empty() && connection.text(output).empty()) return std::nullopt;
  return {{price(input), price(connection.text(cached).empty() ? input : cached), price(output)}};
}

// Nothing without prices, or if the server counted no tokens for a model that is not free.
std::optional<std::int64_t> cost_of(const std::optional<std::array<std::int64_t, 3>>& prices,
                                    const models::Usage& usage) {
  if (!prices) return std::nullopt;
  const auto [input, cached, output] = *prices;
  if (usage.input == 0 && input + output > 0) return std::nullopt;
  const turns::Money cost = (turns::Money{usage.input - usage.cached} * input) + (turns::Money{usage.cached} * cached) +
                            (turns::Money{usage.output} * output);
  return static_cast<std::int64_t>(std::clamp<turns::Money>(cost, 0, INT64_MAX / 1024));  // a turn adds up its calls
}

}  // namespace

std::optional<Model> Model::open(session::Context& context, const std::string& name, std::int64_t budget,
                                 turns::Sink emit) {
  const catalog::Object* object = find_model(context, name);
  if (object == nullptr) return std::nullopt;
  session::Connection connection;
  try {
    connection = session::open_connection(context.services(), context.access(), {{object->name}},
                                          {session::connection_type(*object)});
  } catch (const Error& error) {
    context.warn("model_failed", "The model cannot be used. " + error.message());
    return std::nullopt;
  }
  Model model;
  model.context_ = &context;
  model.emit_ = std::move(emit);
  model.endpoint_ = {.format = kFormats.at(connection.type),
                     .url = connection.uri.substr(0, connection.uri.find_last_not_of('/') + 1),
                     .key = connection.secret ? connection.secret->value : "",
                     .model = connection.text("MODEL"),
                     .timeout = std::chrono::seconds(static_cast<int>(connection.number("TIMEOUT_SECONDS"))),
                     .max_tokens = static_cast<int>(connection.number("MAX_TOKENS"))};
  model.confirms_guesses_ = connection.flag("CONFIRM_GUESSES");
  model.prices_ = token_prices(connection);
  model.budget_ = budget;
  return model;
}

bool Model::exists(const session::Context& context, const std::string& name) {
  return find_model(context, name) != nullptr;
}

std::optional<models::Completion> Model::complete(const models::Prompt& prompt, bool orchestrates) {
  if (budget_ > 0 && spent_ >= budget_) over_budget_ = true;
  if (over_budget_) context_->warn("budget_exceeded", fmt::format("The run's budget of {} tokens is spent.", budget_));
  if (over_budget_ || failed_) return std::nullopt;
  models::Endpoint endpoint = endpoint_;
  if (budget_ > 0)
    endpoint.max_tokens = static_cast<int>(std::min<std::int64_t>(endpoint.max_tokens, budget_ - spent_));
  const std::stop_token& cancelled = context_->caller().cancelled;
  try {
    models::Completion completion = models::complete(endpoint, prompt, cancelled);
    const models::Usage& usage = completion.usage;
    spent_ += usage.input > 0 ? usage.input + usage.output : estimated_tokens(prompt, completion);
    over_budget_ = completion.cut_off && endpoint.max_tokens < endpoint_.max_tokens;
    const std::optional<std::int64_t> cost = cost_of(prices_, usage);
    emit_(turns::Usage{name(), usage.input, usage.output, usage.cached, orchestrates, cost.value_or(0), !cost});
    return completion;
  } catch (const Error& error) {
    if (cancelled.stop_requested()) throw;
    failed_ = true;
    context_->warn("model_failed",
                   fmt::format("The model {} failed, so I went on without it: {}", name(), error.message()));
    return std::nullopt;
  }
}

}  // namespace glossa::analyst
