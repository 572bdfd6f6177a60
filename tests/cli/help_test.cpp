#include <gtest/gtest.h>

#include <regex>

#include "cli/program.h"
#include "cli/real_program.h"

namespace glossa::cli {
namespace {

using Words = std::vector<std::string>;

// Visits each command with the words that name it.
void each_command(const Syntax& outer, const Words& path,
                  const std::function<void(const Syntax&, const Words&)>& visit) {
  for (const Syntax& command : outer.commands) {
    Words words = path;
    words.push_back(command.name);
    visit(command, words);
    each_command(command, words, visit);
  }
}

void each_command(const std::function<void(const Syntax&, const Words&)>& visit) {
  Options options;
  const Syntax program = syntax_of(all_commands(options));
  ASSERT_FALSE(program.commands.empty());
  each_command(program, {}, visit);
}

// The arguments that a shell would give the program.
Words arguments_of(const std::string& example) {
  static const std::regex kWord(R"re("([^"]*)"|'([^']*)'|(\S+))re");
  const std::string call = example.substr(example.find("glossa ") + std::size("glossa"));
  Words words;
  for (std::sregex_iterator word(call.begin(), call.end(), kWord), end; word != end; ++word) {
    if (word->str() == ">" || word->str() == "|") break;
    words.push_back(word->format("$1$2$3"));
  }
  return words;
}

TEST(Help, ShowsAnExampleOfEveryCommandAndExplainsEveryOption) {
  each_command([](const Syntax& command, Words words) {
    ASSERT_FALSE(command.examples.empty()) << command.name;
    for (const Syntax::Parameter& parameter : command.parameters) EXPECT_NE(parameter.help, "") << command.name;
    Options options;
    words.emplace_back("--help");
    testing::internal::CaptureStdout();
    const auto read = read_command_line(words, all_commands(options));
    const std::string help = testing::internal::GetCapturedStdout();
    EXPECT_EQ(read.error_or(-1), 0);
    for (const std::string& example : command.examples) EXPECT_TRUE(help.contains(example + "\n")) << help;
  });
}

TEST(Help, EveryExampleIsRightUsageOfItsCommand) {
  const ScratchFolder folder;
  const std::string file = folder.write("file", "");
  each_command([&](const Syntax& command, const Words& path) {
    Words words = arguments_of(command.examples.at(0));
    EXPECT_TRUE(std::ranges::equal(words | std::views::take(path.size()), path)) << command.examples[0];
    // Some options want a file that exists.
    std::ranges::replace_if(words, [](auto& word) { return word.ends_with(".pem") || word.ends_with(".jsonl"); }, file);
    Options options;
    EXPECT_TRUE(read_command_line(words, all_commands(options)).has_value()) << command.examples[0];
  });
}

TEST(Help, NamesTheReleaseAndGuidesWhoeverMissesACommand) {
  const Program glossa;
  EXPECT_EQ(glossa.run({"--version"}).out,
            "glossa " + glossa.json({"sql", "SELECT CURRENT_VERSION()"})["rows"][0][0].get<std::string>() + "\n");
  EXPECT_EQ(glossa.run({"help", "eval", "save"}).out, glossa.run({"eval", "save", "--help"}).out);
  EXPECT_TRUE(glossa.run({}).err.contains("glossa demo"));
  EXPECT_TRUE(glossa.run({"ontology"}).err.contains("glossa ontology import"));
  for (const auto& [words, hint] :
       std::map<Words, std::string>{{{"bakup", "x"}, "backup"},
                                    {{"ontology", "imprt"}, "import"},
                                    {{"search", "revenue"}, "search is followed by object"}}) {
    const Finished typo = glossa.run(words);
    EXPECT_EQ(typo.status, 2);
    EXPECT_TRUE(typo.err.contains("there is no command") && typo.err.contains(hint)) << typo.err;
  }
}

}  // namespace
}  // namespace glossa::cli
