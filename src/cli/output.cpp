#include "cli/output.h"

#include <cstdio>

#include "base/text.h"

namespace glossa::cli {
namespace {

std::string safe_lines(std::string_view text) {
  std::string lines;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    lines += printable(text.substr(0, end)) + "\n";
  }
  return lines;
}

}  // namespace

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void flush_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error(ErrorKind::Failed, "cannot write the output");
}

void print_lines(std::string_view text) { print(safe_lines(text)); }

void print_note(std::string_view text) {
  std::fflush(stdout);
  std::fputs(safe_lines(text).c_str(), stderr);
}

void print_error(std::string_view report) { print_note("error: " + std::string(report)); }

void print_warnings(const Warnings& warnings) {
  for (const Warning& warning : warnings) print_note("warning: " + warning.message + " [" + warning.code + "]");
}

}  // namespace glossa::cli
