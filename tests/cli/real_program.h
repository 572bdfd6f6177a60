#pragma once

#include "base/json.h"
#include "scratch_folder.h"

namespace glossa {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
};

// The real program, on a home of its own. Thread-safe.
class Program {
 public:
  using Arguments = std::vector<std::string>;

  // `under` is a command that the program runs under, such as "timeout 1".
  Finished run(const Arguments& arguments, const std::string& input = "", const std::string& under = "") const;
  // With --format json. The test fails unless the status is 0.
  Json json(Arguments arguments) const;

  ScratchFolder folder;
  std::string home = folder / "home";
};

}  // namespace glossa
