#include "cli/program.h"

#include <sys/stat.h>

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/model.h"

namespace glossa::cli {
namespace {

constexpr int kWrongUsage = 2;

// The command line: every command and its options.
class Program {
 public:
  Program() {
    app_.fallthrough()->require_subcommand(1);
    app_.set_version_flag("--version", "glossa " GLOSSA_VERSION);
    const auto filled = [](const std::string& value) { return value.empty() ? "it is empty" : ""; };
    app_.add_option("--home", options_.home, "The folder that holds everything (else GLOSSA_HOME, else .glossa)")
        ->type_name("DIR")
        ->check(filled);
    app_.add_option("--role", options_.role, "Act with exactly this role (else ACCOUNTADMIN)")
        ->type_name("ROLE")
        ->check(filled);
    app_.add_option_function<std::string>(
            "--format",
            [this](const std::string& name) {
              options_.format = name == "json" ? Format::Json : name == "csv" ? Format::Csv : Format::Table;
            },
            "How results are printed")
        ->check(CLI::IsMember({"table", "json", "csv"}));

    add("demo", "Set up the example company in a home of its own, and answer sample questions", demo_command,
        "glossa demo");
    add_load();
    add_put();
    add("check", "Validate semantic views, ontologies and agents, without data", check_command, "glossa check project/")
        ->add_option("PATH", options_.arguments, "Files, or folders of them")
        ->required();
    add_apply();
    add_sql();
    add_ask();
    add_search();
    add_ontology();
    add_model();
    add("drift", "Compare the ontology with the semantic views; fail if a bound formula disagrees", drift_command,
        "glossa drift")
        ->add_option("--domain", options_.domain, "Only the findings about this domain")
        ->type_name("NAME");
    add_eval();
    add_mcp();
    add_serve();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kWrongUsage;
    }
    return command_(options_);
  }

 private:
  CLI::App* add(const char* name, const char* summary, int (*command)(const Options&), const std::string& example) {
    return app_.add_subcommand(name, summary)
        ->footer("Example: " + example + "\nEvery command also takes --home, --role and --format.")
        ->callback([this, command] { command_ = command; });
  }

  void add_schema(CLI::App* command) {
    command->add_option("--schema", options_.schema, "The schema of names that give none")->type_name("DB.SCHEMA");
  }

  void add_now(CLI::App* command) {
    command->add_option("--now", options_.now, "The moment that stands for now")
        ->type_name("TIMESTAMP")
        ->check([](const std::string& text) {
          return Timestamp::parse(text) ? "" : "write it as 2026-11-18 or 2026-11-18T10:00:00";
        });
  }

  void add_reading(CLI::App* command) {
    command->add_option("--encoding", options_.reading.encoding, "Of text files")
        ->check(CLI::IsMember({"utf-8", "utf-16", "latin-1"}));
    command->add_option("--sheet", options_.reading.sheet, "Of a workbook that has several")->type_name("NAME");
  }

  void add_target(CLI::App* command) {
    CLI::Option* agent = command->add_option("--agent", options_.agent, "The agent to ask")->type_name("NAME");
    command->add_option("--view", options_.view, "The semantic view to ask, without the ontology")
        ->type_name("NAME")
        ->excludes(agent);
  }

  void add_load() {
    CLI::App* load = add("load", "Load CSV, xlsx, Parquet or JSON Lines files into tables", load_command,
                         "glossa load data/*.csv --into shop.sales");
    load->add_option("FILE", options_.arguments, "Data files")->required();
    load->add_option("--into", options_.into, "A schema, for a table per file; or a table, to fill by position")
        ->type_name("DB.SCHEMA[.TABLE]")
        ->required();
    CLI::Option* replace = load->add_flag("--replace", options_.replace, "Replace the rows that a table has");
    load->add_flag("--append", options_.append, "Add to the rows that a table has")->excludes(replace);
    add_reading(load);
    load->add_option("--decimal", options_.reading.decimal, "The decimal mark")->check(CLI::IsMember({".", ","}));
    load->add_option("--date-format", options_.reading.date_format, "How dates are written, such as %d/%m/%Y");
  }

  void add_put() {
    CLI::App* put = add("put", "Put the files of semantic models on a stage", put_command,
                        "glossa put sales.yaml --into @shop.sales.models");
    put->add_option("FILE", options_.arguments, "Text files")->required();
    put->add_option("--into", options_.into, "A stage, or a folder on one")->type_name("@STAGE[/FOLDER]")->required();
  }

  void add_apply() {
    CLI::App* apply = add("apply", "Create or update what SQL and YAML files define, all or nothing", apply_command,
                          "glossa apply project/ --schema shop.sales");
    apply->add_option("PATH", options_.arguments, "Files, or folders of them")->required();
    add_schema(apply);
    apply->add_flag("--plan", options_.plan, "Show the changes without making them");
    apply->add_flag("--prune", options_.prune, "Drop what these paths once defined and no longer do");
  }

  void add_sql() {
    CLI::App* sql = add("sql", "Run SQL statements; with none, read them from a prompt or standard input", sql_command,
                        "glossa sql \"SHOW SEMANTIC VIEWS\"");
    CLI::Option* text = sql->add_option("TEXT", options_.arguments, "Statements");
    sql->add_option("-f,--file", options_.file, "A file of statements")->type_name("FILE")->excludes(text);
    add_schema(sql);
    add_now(sql);
  }

  void add_ask() {
    CLI::App* ask = add("ask", "Answer a business question; with none, hold a conversation", ask_command,
                        "glossa ask \"net revenue by region last quarter\"");
    ask->add_option("QUESTION", options_.arguments, "In plain English");
    add_target(ask);
    ask->add_option("--thread", options_.thread, "Continue the conversation that printed this thread_id")
        ->type_name("ID");
    add_now(ask);
  }

  void add_search() {
    CLI::App* search = add("search", "Search the ontology", search_command,
                           "glossa search object \"net revenue\" --types=business-ontology");
    CLI::App* object =
        search->require_subcommand(1)->add_subcommand("object", "Find approved nodes that the role can read");
    object->add_option("WORDS", options_.arguments, "What to look for")->required();
    object->add_option("--types", "What to search")->check(CLI::IsMember({"business-ontology"}));
    object->add_option("--limit", options_.limit, "The most hits to print")->capture_default_str();
  }

  void add_ontology() {
    CLI::App* ontology = app_.add_subcommand("ontology", "Import, export or embed the ontology")->require_subcommand(1);
    CLI::App* in =
        ontology->add_subcommand("import", "Draft nodes and links from other catalogs and from semantic views")
            ->callback([this] { command_ = import_command; });
    in->add_option("SOURCE", options_.arguments,
                   "Data files, DataHub YAML, a dbt manifest; or a table or semantic view by name")
        ->required();
    in->add_option("--domain", options_.domain, "Put every node in this domain")->type_name("NAME");
    in->add_flag("--plan,--preview", options_.plan, "Show the changes without making them");
    in->add_flag("--approve", options_.approve, "Approve them too, where the role may");
    add_reading(in);
    add_schema(in);
    ontology
        ->add_subcommand("embed",
                         "Download the embedding model and embed the nodes, so that search goes by meaning too")
        ->callback([this] { command_ = embed_command; });
    ontology
        ->add_subcommand("export",
                         "Print what the role can read: as the YAML that apply reads, or with --format csv as a table")
        ->callback([this] { command_ = export_command; })
        ->add_option("--domain", options_.domain, "Only this domain")
        ->type_name("NAME");
  }

  void add_model() {
    CLI::App* add =
        app_.add_subcommand("model", "Add a language model")
            ->require_subcommand(1)
            ->add_subcommand("add", "Add a model, or change one; the first becomes the default")
            ->footer("Example: glossa model add qwen3 --url http://localhost:11434/v1")
            ->callback([this] { command_ = [this](const Options& all) { return add_model_command(all, model_); }; });
    add->add_option("MODEL", model_.model, "What its server calls it")->required();
    add->add_option("--type", model_.type, "The API that the server speaks")
        ->check(CLI::IsMember({"openai", "anthropic", "openai_compatible"}))
        ->capture_default_str();
    add->add_option("--url", model_.url, "Up to and with /v1; openai and anthropic have their own")->type_name("URL");
    add->add_option("--key-env", model_.key_variable, "The environment variable that holds the API key")
        ->type_name("NAME");
    add->add_option("--name", model_.name, "The connection's name (else MODEL)")->type_name("NAME");
    add->add_option("--grant", model_.roles, "A role that may use it too")->type_name("ROLE")->allow_extra_args(false);
    add->add_flag("--default", model_.make_default, "Make it the default even if there is one");
  }

  void add_eval() {
    CLI::App* eval = add("eval", "Score a set of questions against their expected results", eval_command,
                         "glossa eval questions.jsonl --view sales");
    eval->add_option("FILE", options_.file, "JSON Lines, a question a line")->required();
    add_target(eval);
    add_now(eval);
  }

  void add_mcp() {
    CLI::App* mcp = add("mcp", "Serve an assistant over MCP, on standard input and output", mcp_command,
                        "glossa mcp --role analyst");
    mcp->add_option("SERVER", options_.arguments, "One made by CREATE MCP SERVER, in place of Glossa's own tools")
        ->expected(0, 1);
    add_schema(mcp);
    add_now(mcp);
  }

  void add_serve() {
    server::Options& serving = options_.serving;
    CLI::App* serve = add("serve", "Serve Snowflake's APIs and drivers, and MCP, over HTTP", serve_command,
                          "glossa serve --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem");
    serve->add_option("--host", serving.host, "The address to listen on")->type_name("H")->capture_default_str();
    serve->add_option("--port", serving.port, "0 takes any that is free")
        ->capture_default_str()
        ->check(CLI::Range(0, 65535));
    CLI::Option* certificate =
        serve->add_option("--tls-cert", serving.certificate, "A PEM certificate, with its chain");
    CLI::Option* key = serve->add_option("--tls-key", serving.key, "Its PEM key");
    certificate->check(CLI::ExistingFile)->needs(key);
    key->check(CLI::ExistingFile)->needs(certificate);
    serve->add_flag("--behind-proxy", serving.behind_proxy, "A proxy terminates TLS: allow plain HTTP off loopback");
    serve->add_option("--max-requests", serving.most_requests, "Under way at once; more are answered with 429")
        ->capture_default_str()
        ->check(CLI::Range(1, 10'000));
  }

  CLI::App app_{"Glossa answers a business question with the number, its approved definition and the SQL.", "glossa"};
  Options options_;
  NewModel model_;
  std::function<int(const Options&)> command_;
};

}  // namespace

int run(int argc, char** argv) {
  ::umask(077);
  try {
    const int status = Program().run(argc, argv);
    flush_output();
    return status;
  } catch (const Error& error) {
    print_error(error.report());
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return 1;
}

}  // namespace glossa::cli
