#include "session/computed_functions.h"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <thread>

#include "models/embedding.h"
#include "session/cypher.h"
#include "session/functions.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using Clock = std::chrono::steady_clock;

Error too_large(const std::string& name) {
  return Error(ErrorKind::Limit, fmt::format("the results of {} are larger than {} MiB", name, kMaxComputedBytes >> 20))
      .hint("call it for fewer rows, or make each result smaller");
}

// The calls of one statement. The engine hands it one batch of rows at a time.
class Calls {
 public:
  explicit Calls(Context& context) : context_(&context) {}

  // `function` is the role's id, a space and the name.
  std::vector<std::string> operator()(const std::string& function, const std::vector<std::string>& rows,
                                      Clock::time_point deadline) {
    const std::string name = function.substr(function.find(' ') + 1);
    const catalog::Access access(context_->snapshot(), std::stoll(function));
    if (bytes_ > kMaxComputedBytes) {
      results_.clear();
      bytes_ = 0;
    }
    Results& known = results_[function];
    std::vector<Results::value_type*> pending;
    for (const std::string& row : rows) {
      if (const auto [entry, added] = known.try_emplace(row); added) pending.push_back(&*entry);
    }
    std::mutex mutex;
    const auto warn = [&](const Warning& warning) {
      const std::lock_guard lock(mutex);
      context_->warn(warning.code, warning.message);
    };
    try {
      bytes_ += compute(name, {*context_, access, deadline, context_->caller().cancelled, warn}, pending);
    } catch (...) {
      known.clear();
      throw;
    }

    std::vector<std::string> results;
    std::size_t bytes = 0;
    for (const std::string& row : rows) {
      bytes += results.emplace_back(known.at(row)).size();
      if (bytes > kMaxComputedBytes) throw too_large(name);
    }
    return results;
  }

 private:
  using Results = std::map<std::string, std::string>;  // by the arguments

  // Fills in the results, and gives the size of the entries.
  std::size_t compute(const std::string& name, const Invocation& invocation,
                      const std::vector<Results::value_type*>& pending) const {
    const ComputedFunction& function = *context_->services().registry.computed.at(name);
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> bytes = 0;
    const auto work = [&] {
      try {
        for (std::size_t i = next++; i < pending.size(); i = next++) {
          if (invocation.cancelled.stop_requested() || Clock::now() >= invocation.deadline) {
            throw Error(ErrorKind::Limit, name + " was cancelled, or ran out of time");
          }
          auto& [arguments, result] = *pending[i];
          const Json parsed = parse_json(arguments);
          if (parsed.is_discarded()) throw invalid(name + " cannot take NaN or an infinite number");
          if (const Json value = function.run(invocation, parsed); !value.is_null()) result = dump(value);
          bytes += arguments.size() + result.size();
          if (bytes > kMaxComputedBytes) throw too_large(name);
        }
      } catch (...) {
        next = pending.size();
        throw;
      }
    };
    std::vector<std::future<void>> others;
    while (std::ssize(others) + 1 < std::min<std::ptrdiff_t>(function.concurrency, std::ssize(pending))) {
      others.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& other : others) other.get();
    return bytes;
  }

  Context* context_;
  std::map<std::string, Results> results_;
  std::size_t bytes_ = 0;
};

Json literal_of(const sql::Expr& argument) {
  if (const auto* text = std::get_if<std::string>(&argument.value)) return *text;
  if (const auto* integer = std::get_if<std::int64_t>(&argument.value)) return *integer;
  return nullptr;
}

Json embed_text(const Invocation& invocation, const Json& arguments) {
  if (arguments[0].is_null()) return nullptr;
  models::fetch_embedding_model(invocation.deadline, invocation.cancelled);
  return models::embedding_model().embed(arguments[0].get<std::string>());
}

}  // namespace

void add_computed_function(Registry& registry, const std::string& name, ComputedFunction function) {
  registry.computed[name] = std::make_shared<const ComputedFunction>(std::move(function));
}

std::shared_ptr<const sql::Routine> computed_routine(const Context& context, const catalog::Access& access,
                                                     const std::string& name) {
  const auto& computed = context.services().registry.computed;
  if (!computed.contains(name)) return nullptr;
  const ComputedFunction& function = *computed.at(name);
  sql::Routine routine{.name = name, .result = function.result};
  for (const ComputedFunction::Parameter& parameter : function.parameters) {
    routine.parameters.push_back({parameter.name, parameter.type, parameter.optional ? sql::literal({}) : nullptr});
  }
  routine.callback = [&context, &access, &function, name](const std::vector<sql::ExprPtr>& arguments) {
    Json literals = Json::array();
    for (const sql::ExprPtr& argument : arguments) literals.push_back(literal_of(*argument));
    if (function.authorize) function.authorize(context, access, literals);
    return fmt::format("{} {}", access.role(), name);
  };
  return sql::share(std::move(routine));
}

engines::Settings with_callback(engines::Settings settings, Context& context) {
  settings.callback = Calls(context);
  return settings;
}

void add_computed_functions(Registry& registry) {
  add_cypher_functions(registry);
  add_computed_function(registry, "EMBED_TEXT",
                        {.parameters = {{"TEXT", {Type::Kind::Text}}},
                         .result = {Type::Kind::Array},
                         .concurrency = static_cast<int>(std::thread::hardware_concurrency()),
                         .run = embed_text});
}

}  // namespace glossa::session
