#include "cli/turn_filters.h"

namespace glossa::cli {

void add_checked_option(Command command, const monitor::FilterKey& about,
                        const std::function<void(const std::string&)>& take) {
  const auto fault = [take](const std::string& text) -> std::string {
    try {
      take(text);
      return "";
    } catch (const Error& error) {
      return error.message() + (error.hint().empty() ? "" : "; " + error.hint());
    }
  };
  command.option("--" + about.name, take, about.help).shown_as(about.placeholder).checked(fault);
}

void add_turn_filters(Command command, turns::Filter& filter, const std::set<std::string>& only) {
  for (const monitor::FilterKey& key : monitor::filter_keys()) {
    if (!only.empty() && !only.contains(key.name)) continue;
    add_checked_option(command, key, [&](const std::string& text) { key.set(filter, text); });
  }
}

}  // namespace glossa::cli
