// Runs the files under tests/scripts/, whose README gives their format.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "analyst/analysis_json.h"
#include "analyst/view_text.h"
#include "app/other_engine.h"
#include "app/test_home.h"
#include "base/text.h"
#include "project/check.h"

namespace glossa {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

Lines split(const std::string& text, char separator) {
  Lines parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

std::string join_lines(Lines lines) {
  while (!lines.empty() && (lines.back().empty() || lines.back().starts_with('#'))) lines.pop_back();
  return fmt::to_string(fmt::join(lines, "\n"));
}

struct Step {
  std::size_t line = 0;
  Lines words;
  Lines input;
  std::optional<Lines> expected;

  bool has(const std::string& word) const { return std::ranges::contains(words, word); }
};

std::vector<Step> read_steps(const std::string& path) {
  std::vector<Step> steps;
  std::size_t number = 0;
  for (const std::string& line : split(read_source(path).text(), '\n')) {
    ++number;
    if (line.starts_with("== ")) {
      steps.push_back({number, split(line.substr(3), ' ')});
    } else if (!steps.empty() && line == "----") {
      steps.back().expected.emplace();
    } else if (!steps.empty()) {
      (steps.back().expected ? *steps.back().expected : steps.back().input).push_back(line);
    }
  }
  return steps;
}

std::string show(const session::Outcome& outcome, const Step& step) {
  Lines lines = split(show_rows(outcome.result), '\n');
  if (step.has("sorted")) std::ranges::sort(lines);
  if (step.has("header")) {
    ResultSet header{.rows = {{}}};
    for (const Column& column : outcome.result.columns) header.rows[0].emplace_back(column.name);
    lines.insert(lines.begin(), std::string(trim(show_rows(header))));
  }
  for (const Warning& warning : outcome.warnings) lines.push_back("warning " + warning.code + ": " + warning.message);
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string show(const turns::Turn& turn) {
  Lines tools;
  Lines definitions;
  Lines warnings;
  for (const turns::ToolCall& call : turn.tools) tools.push_back(call.name);
  for (const ontology::Node& node : turn.definitions) definitions.push_back(node.qualified());
  for (const Warning& warning : turn.warnings) warnings.push_back(warning.code);
  std::string text =
      fmt::format("outcome: {}\ntools: [{}]\ndefinitions: [{}]\nwarnings: [{}]\n", show(turn.reply.outcome),
                  fmt::join(tools, ", "), fmt::join(definitions, ", "), fmt::join(warnings, ", "));
  for (const std::string& row : split(show_rows(turn.table.result), '\n')) text += "row: [" + row + "]\n";
  text += "text: " + turn.reply.text + "\n" + turn.table.sql;
  for (const turns::ToolCall& call : turn.tools) text += "\ninput of " + call.name + ": " + call.input;
  return text;
}

void expect(const std::string& output, const Step& step) {
  const std::string expected = join_lines(step.expected.value_or(Lines{}));
  if (output.starts_with("error: ") && !expected.starts_with("error") && !expected.contains("\nerror")) {
    ADD_FAILURE() << output;
  } else if (expected.starts_with("...\n")) {
    std::size_t at = 0;
    for (const std::string& line : split(expected.substr(4), '\n')) {
      if (!line.starts_with('!')) at = output.find(line, at);
      ASSERT_TRUE(line.starts_with('!') ? !output.contains(line.substr(1)) : at != std::string::npos)
          << "expected: " << line << "\nin:\n"
          << output;
    }
  } else if (step.expected) {
    EXPECT_EQ(expected.starts_with("error: ") ? output.substr(0, expected.size()) : output, expected) << output;
  }
}

class Script : public testing::TestWithParam<std::string> {
 protected:
  // Runs the statement of a document that starts with `opening`, with its <placeholders> filled in.
  std::string quote(const std::string& document, const std::string& opening) {
    static const std::map<std::string, std::string> kPlaceholders = {
        {"<database_name>", "shop"}, {"<schema_name>", "mart"},  {"<semantic_view_name>", "retail"},
        {"<warehouse_name>", "wh"},  {"<role_name>", "analyst"}, {"<domain_name>", "sales"}};
    std::string text = read_source(document).text();
    text.erase(0, text.find("\n" + opening));
    text.resize(text.find(";\n"));
    for (const auto& [placeholder, value] : kPlaceholders) {
      for (std::size_t at = 0; (at = text.find(placeholder)) != std::string::npos;)
        text.replace(at, placeholder.size(), value);
    }
    return show(test_.sql(text), {});
  }

  void run_file(const std::string& path) {
    const std::vector<Step> steps = read_steps(path);
    ASSERT_FALSE(steps.empty());
    for (const Step& step : steps) {
      const testing::ScopedTrace trace(path.c_str(), static_cast<int>(step.line), step.words[0]);
      if (step.words[0] == "include") {
        run_file(fs::path(path).parent_path() / step.words.at(1));
        continue;
      }
      if (step.words[0] == "values") {
        check_values(step.input);
        continue;
      }
      if (step.words[0] == "quote" && !fs::exists(step.words.at(1))) GTEST_SKIP() << step.words[1] << " is absent";
      std::string output;
      try {
        output = run(step, join_lines(step.input));
      } catch (const Error& error) {
        output = "error: " + error.report();
      }
      for (std::size_t at = 0; (at = output.find(test_.folder / "")) != std::string::npos;) {
        output.erase(at, (test_.folder / "").size());
      }
      expect(output, step);
    }
  }

 private:
  void check_values(const Lines& lines) {
    for (const std::string& line : lines) {
      if (line.empty() || line.starts_with('#')) continue;
      const std::size_t arrow = line.rfind(" -> ");
      SCOPED_TRACE(line);
      expect_same_on_other_engine(test_, "SELECT " + line.substr(0, arrow));
      std::string output;
      try {
        output = show(test_.sql("SELECT " + line.substr(0, arrow)), {});
      } catch (const Error& error) {
        output = "error: " + error.report();
      }
      std::ranges::replace(output, '\n', ';');
      expect(output, {.expected = Lines{line.substr(arrow + 4)}});
    }
  }

  Lines paths(const Step& step, std::size_t other_words) const {
    Lines found;
    for (std::size_t i = 1; i + other_words < step.words.size(); ++i) found.push_back(test_.folder / step.words[i]);
    return found;
  }

  std::string load(const Step& step, const std::string& options) {
    using Rows = project::LoadOptions::Rows;
    const Rows rows = step.has("replace") ? Rows::Replace : step.has("append") ? Rows::Append : Rows::Default;
    const Lines files = paths(step, rows == Rows::Default ? 1 : 2);
    const Yaml given = parse_yaml({"options", options.empty() ? "{}" : options});
    const auto number = [&](const char* key, int absent) {
      return given.text(key).empty() ? absent : std::stoi(given.text(key));
    };
    const engines::DataFile reading{.decimal = given.text("decimal"),
                                    .date_format = given.text("date-format"),
                                    .header_row = number("header-row", 0),
                                    .no_header = given.text("no-header") == "true",
                                    .footer_rows = number("footer-rows", -1),
                                    .totals = given.text("totals"),
                                    .quotes = given.text("quotes"),
                                    .pad_rows = given.text("pad-rows") == "true",
                                    .fill_down = given.texts("fill-down"),
                                    .nulls = given.texts("nulls"),
                                    .text_columns = given.texts("text")};
    return show(test_.load(files, {sql::parse_name({"into", step.words[files.size() + 1]}), rows, reading}), step);
  }

  std::string check(const Step& step) const {
    Lines lines;
    for (const project::Checked& one : project::check(paths(step, 0))) {
      lines.push_back(one.error ? "error: " + one.error->report() : "ok: " + one.kind + " " + one.name);
      for (const Warning& warning : one.warnings) lines.push_back("warning " + warning.code + ": " + warning.message);
    }
    return join_lines(lines);
  }

  std::string ask(const Step& step, const std::string& question) {
    if (step.words[0] == "ask") {
      thread_ = 0;
      target_ = {};
      if (step.words.size() == 3)
        (step.has("agent") ? target_.agent : target_.view) = sql::parse_name({"name", step.words[2]});
    }
    const turns::Turn turn = test_.home.ask(test_.caller(), target_, question, thread_);
    thread_ = turn.thread;
    expect_same_on_other_engine(test_, turn.table.sql);
    if (turn.table.analysis && turn.table.verified == nullptr) expect_same_through_json(turn.table);
    return show(turn);
  }

  // A model that checks the reader's Analysis sees it as JSON, and may hand it back.
  void expect_same_through_json(const turns::Table& table) {
    if (table.view->name.parts.size() < 3) return;  // a model in a file, which cannot be opened by name
    session::Context context(test_.home.services(), test_.caller(), session::Context::Mode::Read);
    const analyst::ViewSource source = test_.home.open_view(context, {.view = table.view->name});
    const Json written = analyst::write_analysis(*table.analysis, *table.view);
    EXPECT_EQ(show_rows(source.run(analyst::read_analysis(written, source)).result), show_rows(table.result))
        << dump(written);
  }

  turns::Turn run_analysis(const std::string& json) {
    return test_.home.run(test_.caller(),
                          {.target = {.view = Name{}}, .request = {.question = json, .is_analysis = true}});
  }

  // Whatever can be read is also written and read again, which must change nothing.
  std::string analysis(const std::string& json) {
    const turns::Turn turn = run_analysis(json);
    if (turn.reply.outcome == turns::Outcome::Error) return "error: " + turn.reply.text;
    expect_same_on_other_engine(test_, turn.table.sql);
    session::Context context(test_.home.services(), test_.caller(), session::Context::Mode::Read);
    const analyst::ViewSource source = test_.home.open_view(context, {.view = Name{}});
    const semantic::Analysis read = analyst::read_analysis(parse_json(json), source);
    const Json written = analyst::write_analysis(read, source.view());
    EXPECT_TRUE(analyst::read_analysis(written, source) == read) << dump(written);
    return show(turn);
  }

  std::string describe() {
    session::Context context(test_.home.services(), test_.caller(), session::Context::Mode::Read);
    return analyst::describe_view(test_.home.open_view(context, {.view = Name{}}));
  }

  std::string run(const Step& step, const std::string& input) {
    const std::string& verb = step.words[0];
    if (verb == "sql") expect_same_on_other_engine(test_, input);
    if (verb == "sql") return show(test_.sql(input), step);
    if (verb == "quote") return quote(step.words[1], input);
    if (verb == "load") return load(step, input);
    if (verb == "check") return check(step);
    if (verb == "import")
      return show(test_.import(paths(step, step.has("approve") ? 1 : 0), {input, step.has("approve")}), step);
    if (verb == "apply") return show(test_.apply(paths(step, step.has("prune") ? 1 : 0), step.has("prune")), step);
    if (verb == "ask" || verb == "reply") return ask(step, input);
    if (verb == "analysis") return analysis(input);
    if (verb == "describe") return describe();
    Lines hits;
    if (verb == "search") {
      for (const ontology::Node& node : test_.home.search(test_.caller(), input, 10)) hits.push_back(node.qualified());
    } else if (verb == "role") {
      test_.act_as(upper(step.words.at(1)));
    } else if (verb == "user") {
      test_.sign_in(upper(step.words.at(1)), upper(step.words.at(2)));
    } else if (verb == "file") {
      const std::string path = test_.folder.write(step.words.at(1), input + "\n");
      if (input.empty()) fs::remove(path);
    } else {
      ADD_FAILURE() << "unknown step " << verb;
    }
    return join_lines(hits);
  }

  TestHome test_;
  app::Target target_;
  std::int64_t thread_ = 0;
};

Lines scripts() {
  Lines found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator("tests/scripts")) {
    if (entry.path().extension() == ".test") found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

std::string test_name(const testing::TestParamInfo<std::string>& script) {
  std::string name = fs::path(script.param).lexically_relative("tests/scripts").replace_extension();
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == '-'; }, '_');
  return name;
}

TEST_P(Script, Passes) { run_file(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Scripts, Script, testing::ValuesIn(scripts()), test_name);

}  // namespace
}  // namespace glossa
