#include "agent/specification.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "session/stages.h"

namespace glossa::agent {
namespace {

const std::string kOntologyFlag = "EnableSnowscopeBusinessOntologySearch";
const std::string kCorpus = "businessOntology";
const std::vector<std::string> kTypes = {std::string(kSearchType), std::string(kAnalystType), std::string(kSenseType),
                                         std::string(kGenericType), std::string(kChartType)};
const std::vector<std::string> kRefusedTypes = {"cortex_search", "sql_exec",          "web_search",    "agent_toolset",
                                                "mcp",           "ask_user_question", "code_execution"};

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

// 0 if the key is absent.
int whole_number(const Yaml& map, std::string_view key) {
  const Yaml* node = map.find(key);
  if (node == nullptr) return 0;
  if (const auto number = parse_count<int>(node->text())) return *number;
  throw invalid(fmt::format("{} must be a whole number", key), node->span)
      .hint(key == "tokens" ? "" : "give it in seconds");
}

Instructions read_instructions(const Yaml& section) {
  if (section.kind == Yaml::Kind::Scalar) return {.response = section.text()};
  section.allow_only({"response", "orchestration", "system", "sample_questions"});
  Instructions instructions{section.text("system"), section.text("orchestration"), section.text("response")};
  for (const Yaml& sample : section.items("sample_questions")) {
    instructions.sample_questions.push_back(sample.kind == Yaml::Kind::Map ? sample.text("question") : sample.text());
  }
  return instructions;
}

void read_orchestration(const Yaml& section, Specification& specification) {
  section.allow_only({"budget", "tool_not_accessible", "capabilities"});
  if (const Yaml* budget = section.find("budget")) {
    budget->allow_only({"seconds", "tokens"});
    specification.budget = {whole_number(*budget, "seconds"), whole_number(*budget, "tokens")};
  }
  if (const Yaml* policy = section.find("tool_not_accessible")) {
    const std::vector<std::string> known = {"accept", "reject", "legacy"};
    if (!std::ranges::contains(known, lower(policy->text()))) {
      throw invalid(fmt::format("unknown value '{}'", policy->text()), policy->span)
          .hint("did you mean " + closest(policy->text(), known) + "?");
    }
    specification.rejects_inaccessible_tools = lower(policy->text()) != "accept";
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

void read_environment(const Yaml& resource, ToolSpec& tool) {
  const Yaml* environment = resource.find("execution_environment");
  if (environment == nullptr) return;
  environment->allow_only({"type", "warehouse", "query_timeout"});
  if (const Yaml* type = environment->find("type"); type != nullptr && lower(type->text()) != "warehouse") {
    throw invalid(fmt::format("unknown environment type '{}'", type->text()), type->span)
        .hint("did you mean warehouse?");
  }
  tool.warehouse = identifier_from_label(environment->text("warehouse"));
  tool.timeout = whole_number(*environment, "query_timeout");
}

analyst::Tool read_analyst(const Yaml& resource, const ToolSpec& declared) {
  resource.allow_only(
      {"semantic_view", "semantic_model_file", "inline_semantic_model", "execution_environment", "tool_type"});
  analyst::Tool tool{.name = declared.name,
                     .warehouse = declared.warehouse,
                     .timeout = declared.timeout,
                     .model_file = resource.text("semantic_model_file"),
                     .model_text = resource.text("inline_semantic_model")};
  const std::array given = {!resource.text("semantic_view").empty(), !tool.model_file.empty(),
                            !tool.model_text.empty()};
  if (std::ranges::count(given, true) > 1) {
    throw invalid("an Analyst tool has one semantic model", resource.key_span)
        .hint("keep one of semantic_view, semantic_model_file and inline_semantic_model");
  }
  if (!tool.model_file.empty()) session::parse_stage_path(tool.model_file);
  if (tool.model_file.empty() && tool.model_text.empty()) {
    tool.view = object_name(resource.require("semantic_view"), "semantic view");
  }
  return tool;
}

Name read_function(const Yaml& resource) {
  resource.allow_only({"type", "identifier", "name", "execution_environment", "tool_type"});
  if (const Yaml* type = resource.find("type"); type != nullptr && lower(type->text()) != "function") {
    throw unsupported("a tool of the type " + type->text(), type->span).hint("make it a function");
  }
  return object_name(resource.require("identifier"), "function");
}

std::string read_input_schema(const Yaml& tool) {
  const Yaml* written = tool.find("input_schema");
  if (written == nullptr) return "";
  if (written->kind != Yaml::Kind::Map) throw invalid("input_schema must be a JSON Schema", written->span);
  Json schema = to_json(*written);
  // Snowflake's own examples put it beside the schema.
  if (const Yaml* required = tool.find("required")) schema.emplace("required", to_json(*required));
  return dump(schema);
}

Specification read_sections(const Yaml& document) {
  Specification specification;
  if (const Yaml* models = document.find("models")) {
    models->allow_only({"orchestration"});
    if (lower(models->text("orchestration")) != "auto") specification.model = models->text("orchestration");
  }
  if (const Yaml* section = document.find("instructions")) specification.instructions = read_instructions(*section);
  if (const Yaml* section = document.find("orchestration")) read_orchestration(*section, specification);
  if (!document.items("skills").empty()) {
    throw unsupported("skills", document.require("skills").key_span).hint("remove it");
  }
  for (const Yaml& item : document.items("mcp_servers")) {
    item.allow_only({"server_spec"});
    const Yaml& server = item.require("server_spec");
    specification.mcp_servers.push_back(
        object_name(server.kind == Yaml::Kind::Map ? server.require("name") : server, "server"));
  }
  return specification;
}

// The `tool_spec` of each tool.
std::vector<const Yaml*> read_tools(const Yaml& document) {
  std::vector<std::string> types = kRefusedTypes;
  types.append_range(kTypes);
  std::vector<const Yaml*> tools;
  std::set<std::string> names;
  for (const Yaml& item : document.items("tools")) {
    item.allow_only({"tool_spec"});
    const Yaml& tool = item.require("tool_spec");
    tool.allow_only({"type", "name", "description", "input_schema", "required"});
    const Yaml& type = tool.require("type");
    if (std::ranges::contains(kRefusedTypes, type.text())) {
      throw unsupported("the tool type " + type.text(), type.span).hint("the types are " + enumerate(kTypes));
    }
    if (!std::ranges::contains(types, type.text())) {
      throw invalid(fmt::format("unknown tool type '{}'", type.text()), type.span)
          .hint("did you mean " + closest(type.text(), types) + "?");
    }
    const Yaml& name = tool.require("name");
    if (name.text().empty() || name.text().size() > kMaxToolNameBytes) {
      throw invalid(fmt::format("a tool's name has 1 to {} characters", kMaxToolNameBytes), name.span);
    }
    if (!names.insert(name.text()).second) {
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

void add_tool(const Yaml& written, const Yaml& resources, Specification& specification) {
  const Yaml& name = written.require("name");
  ToolSpec& tool = specification.tools.emplace_back(written.text("type"), name.text(), written.text("description"),
                                                    read_input_schema(written));
  const Yaml* resource = resources.find(tool.name);
  if (tool.type == kChartType || (tool.type == kGenericType && resource == nullptr)) return;
  if (resource == nullptr) {
    throw invalid(fmt::format("the tool '{}' has no resource", tool.name), name.span)
        .hint(fmt::format("under tool_resources, add {}: {{{}}}", tool.name,
                          tool.type == kSearchType  ? "corpus: " + kCorpus
                          : tool.type == kSenseType ? "context_name: DATABASE.SCHEMA.CONTEXT"
                                                    : "semantic_view: DATABASE.SCHEMA.VIEW"));
  }
  read_environment(*resource, tool);
  if (tool.type == kAnalystType) {
    specification.analysts.push_back(read_analyst(*resource, tool));
  } else if (tool.type == kGenericType) {
    tool.function = read_function(*resource);
  } else if (tool.type == kSenseType) {
    if (!specification.sense_tool.empty())
      throw invalid("an agent has at most one context", name.span).hint("gather both in one");
    resource->allow_only({"context_name"});
    specification.sense_tool = tool.name;
    specification.sense = object_name(resource->require("context_name"), "context");
  } else {
    check_corpus(*resource);
    specification.ontology_tool = tool.name;
  }
}

}  // namespace

const ToolSpec* Specification::tool(std::string_view name) const {
  const auto found = std::ranges::find(tools, name, &ToolSpec::name);
  return found == tools.end() ? nullptr : &*found;
}

Specification read_specification(const Yaml& document, Warnings& warnings, std::vector<std::string> others) {
  others.insert(others.end(), {"models", "experimental", "instructions", "orchestration", "tools", "tool_resources",
                               "thinking_effort", "mcp_servers", "skills"});
  document.allow_only(others);
  Specification specification = read_sections(document);
  const bool enabled = ontology_enabled(document, warnings);
  const std::vector<const Yaml*> tools = read_tools(document);
  const Yaml none;
  const Yaml& resources = document.find("tool_resources") != nullptr ? document.require("tool_resources") : none;
  check_resource_keys(resources, tools);

  for (const Yaml* tool : tools) add_tool(*tool, resources, specification);
  if (!enabled && !specification.ontology_tool.empty()) {
    warnings.push_back({"ontology_search_disabled",
                        fmt::format("The agent will not search the ontology: the tool {} needs experimental.{}: true.",
                                    specification.ontology_tool, kOntologyFlag)});
    specification.ontology_tool.clear();
  }
  if (enabled && specification.ontology_tool.empty() && specification.sense_tool.empty()) {
    warnings.push_back({"ontology_search_disabled",
                        fmt::format("The agent will not search the ontology: it has no {} tool.", kSearchType)});
  }
  return specification;
}

Yaml as_yaml(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_string()) return {.kind = Yaml::Kind::Scalar, .scalar = json.get<std::string>(), .quoted = true};
  if (json.is_primitive()) return {.kind = Yaml::Kind::Scalar, .scalar = dump(json)};
  Yaml node{.kind = json.is_array() ? Yaml::Kind::List : Yaml::Kind::Map};
  for (const auto& entry : json.items()) {
    node.children.push_back(as_yaml(entry.value()));
    if (json.is_object()) node.children.back().key = entry.key();
  }
  return node;
}

void qualify(Specification& specification, const session::Namespace& home) {
  using catalog::Kind;
  const auto complete = [&](Kind kind, Name& name) {
    if (!name.parts.empty()) name = session::qualify(home, kind, name);
  };
  for (analyst::Tool& tool : specification.analysts) {
    complete(Kind::SemanticView, tool.view);
    if (tool.model_file.empty()) continue;
    session::StagePath file = session::parse_stage_path(tool.model_file);
    complete(Kind::Stage, file.stage);
    tool.model_file = file.show();
  }
  for (ToolSpec& tool : specification.tools) {
    if (tool.function) complete(Kind::Function, *tool.function);
  }
  for (Name& server : specification.mcp_servers) complete(Kind::McpServer, server);
  complete(Kind::Context, specification.sense);
}

void narrow(Specification& specification, const ToolChoice& choice) {
  const bool none = choice.kind == ToolChoice::Kind::None;
  if (!none && choice.names.empty()) return;
  std::vector<std::string> known = {std::string(kChartType)};
  for (const ToolSpec& tool : specification.tools) known.push_back(tool.name);
  // The tools of an MCP server are known only once it has been asked.
  const auto stranger =
      std::ranges::find_if(choice.names, [&](const auto& name) { return !std::ranges::contains(known, name); });
  if (stranger != choice.names.end() && specification.mcp_servers.empty()) {
    throw invalid(fmt::format("tool_choice names '{}', which is not a tool of the agent", *stranger))
        .hint(did_you_mean(*stranger, known));
  }
  if (none || stranger == choice.names.end()) specification.mcp_servers.clear();
  if (none) specification.ontology_tool.clear();
  const auto left_out = [&](const std::string& name) {
    return none || (name != specification.ontology_tool && !std::ranges::contains(choice.names, name));
  };
  std::erase_if(specification.tools, [&](const ToolSpec& tool) { return left_out(tool.name); });
  std::erase_if(specification.analysts, [&](const analyst::Tool& tool) { return left_out(tool.name); });
  if (left_out(specification.sense_tool)) specification.sense_tool.clear();
}

Specification analysts_only(std::vector<analyst::Tool> analysts) {
  Specification specification{.analysts = std::move(analysts)};
  for (const analyst::Tool& tool : specification.analysts) {
    specification.tools.push_back({std::string(kAnalystType), tool.name});
  }
  return specification;
}

}  // namespace glossa::agent
