#include "cli/real_program.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include "base/file.h"

namespace glossa {

Finished Program::run(const Arguments& arguments, const std::string& input, const std::string& under) const {
  const ScratchFolder streams;
  std::string command =
      fmt::format("GLOSSA_EMBEDDING_MODEL=/no-embedding-model GLOSSA_HOME='{}' {} '{}'", home, under, GLOSSA_PROGRAM);
  int number = 0;
  for (const std::string& argument : arguments) {
    command += fmt::format(" \"$(cat '{}')\"", streams.write(std::to_string(++number), argument));
  }
  command += fmt::format(" <'{}' >'{}' 2>'{}'", streams.write("in", input), streams / "out", streams / "err");
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): run as a user would
  return {WEXITSTATUS(status), read_source(streams / "out").text(), read_source(streams / "err").text()};
}

Json Program::json(Arguments arguments) const {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Finished finished = run(arguments);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return Json::parse(finished.out.substr(finished.out.rfind('\n', finished.out.size() - 2) + 1), nullptr, false);
}

}  // namespace glossa
