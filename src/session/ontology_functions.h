#pragma once

// What the SYSTEM$..._ONTOLOGY_... functions share. Each returns JSON text, and a refusal is a value too.

#include "base/json.h"
#include "session/ontology.h"

namespace glossa::session {

// One call of one function.
struct OntologyCall {
  Context& context;
  const std::vector<Value>& arguments;

  const catalog::Access& access() const { return context.access(); }
  ontology::Steward steward() const { return as_steward(context); }

  // "" or a null node if it is left out or NULL.
  std::string text(std::size_t at) const;
  Yaml json(std::size_t at) const;
  ontology::Node node(ontology::Prefer prefer, std::size_t at = 0) const {
    return ontology::find_node(access(), text(at), prefer);
  }
  // The named domain or, for "", every readable one.
  std::vector<const catalog::Object*> domains(const std::string& name) const;

  // Runs `act` on each item, which gives its result or, as a string, the reason to skip it. `done` is the key that
  // counts the successes. One item's refusal does not stop the others.
  Json batch(const std::string& done, const std::vector<Yaml>& items,
             const std::function<Json(const Yaml&)>& act) const;
};

struct OntologyFunction {
  std::string name;  // without SYSTEM$; {} is ONTOLOGY or GLOSSARY. GET_ and EMBED_ change no catalog
  std::size_t least_arguments;
  std::size_t most_arguments;
  std::function<Json(const OntologyCall&)> run;
};

// Under both spellings.
void add_ontology_function(Registry& registry, const OntologyFunction& function);

std::vector<OntologyFunction> link_functions();
std::vector<OntologyFunction> browsing_functions();
Json domain_json(const OntologyCall& call, const catalog::Object& object);
Json node_json(const ontology::Node& node);
Json to_json(Context& context, const ontology::Link& link);

}  // namespace glossa::session
