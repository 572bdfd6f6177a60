#pragma once

// The built-in orchestrator.

#include "agent/request.h"
#include "agent/specification.h"
#include "agent/understanding.h"

namespace glossa::agent {

struct BuiltIn {
  session::Context& context;
  const Specification& specification;
  analyst::ValueIndexes& indexes;

  // Of `model_use`, only what it says of a model counts. The last event is a Reply.
  void answer(const std::vector<turns::Question>& earlier, const std::string& question, Tools model_use,
              const turns::Sink& emit) const;
  void answer_analysis(const std::string& json, const turns::Sink& emit) const;

  // Reads the question with no model, and runs nothing. `use` gets the specification with the tools that its context
  // stands for, and nothing that it gets outlives the call.
  using Reader = std::function<bool(const Specification&, const Tools&, const Understanding&)>;
  bool read(const Request& request, const Reader& use) const;
};

// Emits a call for each lookup. What was found is the result of the last.
void tell_lookups(const Specification& specification, const ontology::Glossary* glossary,
                  const Understanding& understood, const turns::Sink& emit);

}  // namespace glossa::agent
