#include "agent/specification.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace glossa::agent {
namespace {

const std::string kOntologyFlag = "EnableSnowscopeBusinessOntologySearch";
const std::string kSearchType = "snowscope_search";
const std::string kAnalystType = "cortex_analyst_text_to_sql";
const std::string kSenseType = "cortex_sense";
const std::string kChartType = "data_to_chart";
const std::string kCorpus = "businessOntology";
const std::vector<std::string> kRefusedTypes = {"cortex_search", "generic", "sql_exec",          "web_search",
                                                "agent_toolset", "mcp",     "ask_user_question", "code_execution"};

// However far off `typed` is, one of a few fixed spellings is the nearest.
std::string closest(std::string_view typed, const std::vector<std::string>& known) {
  return std::ranges::min(known, {}, [&](const std::string& one) {
    return std::pair(!lower(one).contains(lower(typed)), edit_distance(lower(typed), lower(one), 100));
  });
}

bool ontology_enabled(const Yaml& document, Warnings& warnings) {
  const Yaml* flags = document.find("experimental");
  if (flags == nullptr) return false;
  for (const Yaml& flag : flags->entries()) {
    if (flag.key == kOntologyFlag) continue;
    const bool other_feature = flag.key == "EnableBusinessOntology";
    if (!other_feature && (nearest(flag.key, {kOntologyFlag}) || lower(flag.key).contains("ontolog"))) {
      throw invalid(fmt::format("unknown flag '{}'", flag.key), flag.key_span)
          .hint("did you mean " + kOntologyFlag + "?");
    }
    warnings.push_back({"flag_ignored", fmt::format("The experimental flag {} has no effect here.", flag.key)});
  }
  const Yaml* flag = flags->find(kOntologyFlag);
  return flag != nullptr && flag->flag();
}

void check_sections(const Yaml& document, Warnings& warnings) {
  static const std::map<std::string, std::vector<std::string>> kSections = {
      {"models", {"orchestration"}},
      {"instructions", {"response", "orchestration", "system", "sample_questions"}},
      {"orchestration", {"budget", "tool_not_accessible", "capabilities"}},
  };
  for (const auto& [name, keys] : kSections) {
    if (const Yaml* section = document.find(name)) section->allow_only(keys);
  }
  for (const char* name : {"mcp_servers", "skills"}) {
    if (!document.items(name).empty()) throw unsupported(name, document.require(name).key_span).hint("remove it");
  }
  const Yaml* models = document.find("models");
  if (const std::string model = models != nullptr ? models->text("orchestration") : "";
      !model.empty() && lower(model) != "auto") {
    warnings.push_back(
        {"model_not_available", fmt::format("There is no model {}: the built-in orchestrator answers.", model)});
  }
}

void check_corpus(const Yaml& resource) {
  resource.allow_only({"corpus"});
  const Yaml& corpus = resource.require("corpus");
  if (corpus.text() == kCorpus) return;
  throw invalid(fmt::format("unknown corpus '{}'", corpus.text()), corpus.span).hint("did you mean " + kCorpus + "?");
}

Name object_name(const Yaml& node, const std::string& noun) {
  try {
    return {sql::parse_name({node.key, node.text()}).parts, node.span};
  } catch (const Error&) {
    throw invalid("this is not the name of a " + noun, node.span).hint("write it as DATABASE.SCHEMA.NAME");
  }
}

analyst::Tool read_analyst(const Yaml& resource) {
  resource.allow_only({"semantic_view", "semantic_model_file", "inline_semantic_model", "execution_environment"});
  for (const char* key : {"semantic_model_file", "inline_semantic_model"}) {
    if (const Yaml* model = resource.find(key)) {
      throw unsupported(key, model->key_span)
          .hint("apply the YAML as a semantic view, and name it under semantic_view");
    }
  }
  analyst::Tool tool{.name = resource.key, .view = object_name(resource.require("semantic_view"), "semantic view")};
  if (const Yaml* environment = resource.find("execution_environment")) {
    environment->allow_only({"type", "warehouse", "query_timeout"});
    if (const Yaml* type = environment->find("type"); type != nullptr && lower(type->text()) != "warehouse") {
      throw invalid(fmt::format("unknown environment type '{}'", type->text()), type->span)
          .hint("did you mean warehouse?");
    }
    tool.warehouse = identifier_from_label(environment->text("warehouse"));
    if (const Yaml* timeout = environment->find("query_timeout")) {
      const std::string& digits = timeout->text();
      if (std::from_chars(digits.data(), digits.data() + digits.size(), tool.timeout).ptr !=
          digits.data() + digits.size()) {
        throw invalid("query_timeout must be a whole number", timeout->span).hint("give it in seconds");
      }
    }
  }
  return tool;
}

// The `tool_spec` of each tool.
std::vector<const Yaml*> read_tools(const Yaml& document) {
  std::vector<std::string> types = kRefusedTypes;
  types.insert(types.end(), {kSearchType, kAnalystType, kSenseType, kChartType});
  std::vector<const Yaml*> tools;
  std::set<std::string> names;
  for (const Yaml& item : document.items("tools")) {
    item.allow_only({"tool_spec"});
    const Yaml& tool = item.require("tool_spec");
    tool.allow_only({"type", "name", "description", "input_schema", "required"});
    const Yaml& type = tool.require("type");
    if (std::ranges::contains(kRefusedTypes, type.text())) {
      throw unsupported("the tool type " + type.text(), type.span)
          .hint("the types are " + enumerate({kSearchType, kAnalystType, kSenseType, kChartType}));
    }
    if (!std::ranges::contains(types, type.text())) {
      throw invalid(fmt::format("unknown tool type '{}'", type.text()), type.span)
          .hint("did you mean " + closest(type.text(), types) + "?");
    }
    if (const Yaml& name = tool.require("name"); !names.insert(name.text()).second) {
      throw invalid(fmt::format("two tools are named '{}'", name.text()), name.span).hint("rename one");
    }
    tools.push_back(&tool);
  }
  return tools;
}

void check_resource_keys(const Yaml& resources, const std::vector<const Yaml*>& tools) {
  std::vector<std::string> all;
  std::vector<std::string> unserved;
  for (const Yaml* tool : tools) {
    all.push_back(tool->text("name"));
    if (resources.find(all.back()) == nullptr && tool->text("type") != kChartType) unserved.push_back(all.back());
  }
  for (const Yaml& resource : resources.entries()) {
    if (std::ranges::contains(all, resource.key)) continue;
    throw invalid(fmt::format("the resource '{}' names no tool", resource.key), resource.key_span)
        .hint(unserved.empty() ? "remove it, or add its tool"
                               : "did you mean " + closest(resource.key, unserved) + "?");
  }
}

}  // namespace

Specification read_specification(const Yaml& document, Warnings& warnings, std::vector<std::string> others) {
  others.insert(others.end(), {"models", "experimental", "instructions", "orchestration", "tools", "tool_resources",
                               "thinking_effort", "mcp_servers", "skills"});
  document.allow_only(others);
  check_sections(document, warnings);
  const bool enabled = ontology_enabled(document, warnings);
  const std::vector<const Yaml*> tools = read_tools(document);
  const Yaml none;
  const Yaml& resources = document.find("tool_resources") != nullptr ? document.require("tool_resources") : none;
  check_resource_keys(resources, tools);

  Specification specification;
  for (const Yaml* tool : tools) {
    const std::string type = tool->text("type");
    const Yaml& name = tool->require("name");
    if (type == kChartType) continue;
    const Yaml* resource = resources.find(name.text());
    if (resource == nullptr) {
      throw invalid(fmt::format("the tool '{}' has no resource", name.text()), name.span)
          .hint(fmt::format("under tool_resources, add {}: {{{}}}", name.text(),
                            type == kSearchType  ? "corpus: " + kCorpus
                            : type == kSenseType ? "context_name: DATABASE.SCHEMA.CONTEXT"
                                                 : "semantic_view: DATABASE.SCHEMA.VIEW"));
    }
    if (type == kAnalystType) {
      specification.analysts.push_back(read_analyst(*resource));
      continue;
    }
    if (type == kSenseType) {
      if (!specification.sense_tool.empty())
        throw invalid("an agent has at most one context", name.span).hint("gather both in one");
      resource->allow_only({"context_name"});
      specification.sense_tool = name.text();
      specification.sense = object_name(resource->require("context_name"), "context");
      continue;
    }
    check_corpus(*resource);
    if (enabled) {
      specification.ontology_tool = name.text();
    } else {
      warnings.push_back(
          {"ontology_search_disabled",
           fmt::format("The agent will not search the ontology: the tool {} needs experimental.{}: true.", name.text(),
                       kOntologyFlag)});
    }
  }
  if (enabled && specification.ontology_tool.empty() && specification.sense_tool.empty()) {
    warnings.push_back(
        {"ontology_search_disabled", "The agent will not search the ontology: it has no " + kSearchType + " tool."});
  }
  return specification;
}

}  // namespace glossa::agent
