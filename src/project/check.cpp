#include "project/check.h"

#include "agent/statements.h"
#include "base/text.h"
#include "ontology/file.h"
#include "project/files.h"
#include "semantic/definition.h"
#include "session/definitions.h"

namespace glossa::project {
namespace {

template <class Work>
void judge(const Source& source, Checked& verdict, Work work) {
  try {
    within(source, work);
  } catch (const Error& error) {
    verdict.error = error;
  }
}

void check_view_yaml(const Yaml& document, const Source& source, Checked& verdict) {
  verdict.kind = "semantic view";
  const semantic::Definition definition = semantic::read_yaml(document, source);
  verdict.name = definition.view.name.show();
  semantic::resolve(definition, verdict.warnings);
}

void check_document(const Source& source, Checked& verdict) {
  const Yaml document = parse_yaml(source);
  switch (kind_of(document)) {
    case YamlKind::SemanticView:
      return check_view_yaml(document, source, verdict);
    case YamlKind::Ontology:
      verdict.kind = "ontology";
      verdict.name = document.text("domain");
      return ontology::check_file(document);
    case YamlKind::Agent:
      verdict.kind = "agent";
      verdict.name = document.text("name");
      return agent::check_file(document, verdict.warnings);
  }
}

// Also for a kind that is misspelt, which would otherwise pass unchecked.
bool creates_view_or_agent(sql::Parser parser) {
  if (!parser.accept("CREATE")) return false;
  if (parser.accept("OR")) parser.next();
  if (parser.peek(1).text == "SEMANTIC" && parser.peek(2).text == "VIEW") return true;
  return nearest(parser.peek().text, {"SEMANTIC", "AGENT"}).has_value();
}

void check_creation(sql::Parser& parser, Checked& verdict) {
  session::Creation creation{.kind = catalog::Kind::SemanticView};
  if (parser.accept("DEFINE SEMANTIC VIEW")) {
    creation.name = parser.name();
  } else {
    parser.expect("CREATE");
    creation = session::read_creation(parser);
  }
  verdict.kind = lower(info(creation.kind).noun);
  verdict.name = creation.name.show();
  if (creation.kind == catalog::Kind::Agent) return agent::check_statement(parser, verdict.warnings);
  const semantic::Definition definition = semantic::read_ddl(parser, creation.name);
  parser.accept("COPY GRANTS");
  parser.expect_end();
  semantic::resolve(definition, verdict.warnings);
}

// Leaves the verdict without a kind if the statement defines nothing. A definition need not start it: it may follow
// BEGIN, or a client's command that has no semicolon.
void check_statement(sql::Parser parser, Checked& verdict) {
  while (!parser.at_end() && !parser.at("GRANT") && !parser.at("REVOKE")) {
    if (parser.at("DEFINE SEMANTIC VIEW") || creates_view_or_agent(parser)) return check_creation(parser, verdict);
    if (!parser.accept("SYSTEM$CREATE_SEMANTIC_VIEW_FROM_YAML (")) {
      parser.next();
      continue;
    }
    parser.expression();
    parser.expect(",");
    const std::string& after = parser.peek(1).text;
    if (parser.peek().kind != sql::Token::Kind::String || (after != "," && after != ")")) continue;
    const Source yaml = parser.string_source();
    check_view_yaml(parse_yaml(yaml), yaml, verdict);
  }
}

std::vector<Checked> check_script(const Source& source) {
  std::vector<Checked> verdicts;
  for (const sql::Parser& statement : sql::Parser::script(source)) {
    Checked verdict{source.name()};
    judge(source, verdict, [&] { check_statement(statement, verdict); });
    if (verdict.error || !verdict.kind.empty()) verdicts.push_back(std::move(verdict));
  }
  if (verdicts.empty()) {
    verdicts.push_back({.file = source.name(),
                        .warnings = {{"nothing_to_check", "no statement in it creates a semantic view or an agent"}}});
  }
  return verdicts;
}

}  // namespace

std::vector<Checked> check(const std::vector<std::string>& paths) {
  std::vector<Checked> verdicts;
  for (const std::string& path : find_files(paths)) {
    try {
      const Source source = read_source(path);
      if (is_script(path)) {
        verdicts.append_range(within(source, [&] { return check_script(source); }));
      } else {
        Checked& verdict = verdicts.emplace_back(path);
        judge(source, verdict, [&] { check_document(source, verdict); });
      }
    } catch (const Error& error) {
      verdicts.push_back({.file = path, .error = error});
    }
  }
  return verdicts;
}

}  // namespace glossa::project
