#include "cli/commands.h"

#include <fmt/format.h>

#include <cstdlib>

#include "base/text.h"
#include "session/default_model.h"
#include "session/printing.h"

namespace glossa::cli {
namespace {

// The options of `glossa model add`, as typed.
struct NewModel {
  std::string model;
  std::string type = "openai_compatible";
  std::string url;
  std::string key_variable;
  std::string name;
  std::vector<std::string> roles;
  bool make_default = false;
};

// A provider's usual variable is read only for the provider's own address.
std::string key_of(const NewModel& model) {
  const bool own_address = model.url.empty();
  if (own_address && model.type == "openai_compatible") {
    throw invalid("say where the model is").hint("pass --url, or --type openai or --type anthropic");
  }
  if (model.key_variable.empty() && !own_address) return "";
  const std::string variable = model.key_variable.empty() ? upper(model.type) + "_API_KEY" : model.key_variable;
  const char* key = std::getenv(variable.c_str());
  if (key != nullptr && !trim(key).empty()) return std::string(trim(key));
  // What was passed for a name may be the key itself.
  throw invalid(model.key_variable.empty() ? variable + " is not set" : "the variable that --key-env names is not set")
      .hint("put the API key in an environment variable, and pass that variable's name with --key-env");
}

int add_model_command(const Options& options, const NewModel& model) {
  const std::string key = key_of(model);
  const std::string name = identifier_from_label(model.name.empty() ? model.model : model.name);
  const std::string quoted = quote_identifier(name);
  app::Home home(options.home_folder());
  session::Context context(home.services(), options.caller(), session::Context::Mode::Apply);
  const auto run = [&](const std::string& statement) {
    const Source source("<model>", statement);
    session::execute(context, sql::Parser(source));
  };

  std::string settings = model.url.empty() ? "" : " URI = " + session::spell_text(model.url);
  if (!key.empty()) {
    const std::string secret = "GLOSSA.MODELS." + quoted;
    run("CREATE DATABASE IF NOT EXISTS GLOSSA");
    run("CREATE SCHEMA IF NOT EXISTS GLOSSA.MODELS");
    run(fmt::format("CREATE SECRET {} TYPE = GENERIC_STRING SECRET_STRING = {}", secret, session::spell_text(key)));
    settings += " SECRET = " + secret;
  }
  run(fmt::format("CREATE CONNECTION {} TYPE = {} MODEL = {}{}", quoted, model.type, session::spell_text(model.model),
                  settings));
  for (const std::string& role : model.roles) {
    run(fmt::format("GRANT USAGE ON CONNECTION {} TO ROLE {}", quoted,
                    quote_identifier(option_name("--grant", role).last())));
  }
  const bool administers = context.access().owns(context.snapshot().at(catalog::kAccount));
  const bool as_default = model.make_default || (administers && session::default_model(context.access()) == nullptr);
  if (as_default) run("ALTER ACCOUNT SET DEFAULT_MODEL = " + quoted);
  const Warnings warnings = context.warnings();
  context.commit();

  print_result(
      session::status(fmt::format("Model {} added{}.", show_identifier(name), as_default ? " as the default" : "")),
      options.format);
  print_warnings(warnings);
  if (model.roles.empty())
    print_note(fmt::format("For other roles: GRANT USAGE ON CONNECTION {} TO ROLE ...", show_identifier(name)));
  return 0;
}

}  // namespace

void add_model_commands(Command program, Options& options) {
  auto& model = program.own<NewModel>();
  const Command add = program.add_group("model", "Add a language model")
                          .add("add", "Add a model, or change one; the first becomes the default",
                               "glossa model add qwen3 --url http://localhost:11434/v1",
                               [&] { return add_model_command(options, model); });
  add.option("MODEL", model.model, "What its server calls it").required();
  add.option("--type", model.type, "The API that the server speaks")
      .one_of({"openai", "anthropic", "openai_compatible"})
      .with_default_shown();
  add.option("--url", model.url, "Up to and with /v1; openai and anthropic have their own").shown_as("URL");
  add.option("--key-env", model.key_variable, "The environment variable that holds the API key").shown_as("NAME");
  add.option("--name", model.name, "The connection's name (else MODEL)").shown_as("NAME");
  add.option("--grant", model.roles, "A role that may use it too").shown_as("ROLE");
  add.flag("--default", model.make_default, "Make it the default even if there is one");
}

}  // namespace glossa::cli
