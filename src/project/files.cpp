#include "project/files.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace glossa::project {
namespace {

namespace fs = std::filesystem;

bool is_yaml(const fs::path& path) {
  const std::string extension = lower(path.extension().string());
  return extension == ".yaml" || extension == ".yml";
}

std::set<std::string> files_under(const std::string& folder) {
  std::set<std::string> found;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && (is_script(entry->path()) || is_yaml(entry->path()))) {
      found.insert(entry->path());
    }
  }
  return found;
}

}  // namespace

bool is_script(const std::string& path) { return lower(path).ends_with(".sql"); }

std::vector<std::string> find_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (!fs::exists(path)) throw Error(ErrorKind::NotFound, path + " does not exist");
    const std::set<std::string> found = fs::is_directory(path) ? files_under(path) : std::set{path};
    if (found.empty()) throw invalid(path + " holds no .sql, .yaml or .yml file");
    for (const std::string& file : found) {
      if (!is_script(file) && !is_yaml(file)) {
        throw invalid(file + " is not a .sql, .yaml or .yml file").hint("data files go to glossa load");
      }
      if (seen.insert(fs::canonical(file)).second) files.push_back(file);
    }
  }
  return files;
}

YamlKind kind_of(const Yaml& document) {
  static const std::vector<std::pair<std::string, YamlKind>> kMarks = {
      {"tables", YamlKind::SemanticView},  {"imports", YamlKind::SemanticView}, {"domain", YamlKind::Ontology},
      {"domains", YamlKind::Ontology},     {"nodes", YamlKind::Ontology},       {"tools", YamlKind::Agent},
      {"tool_resources", YamlKind::Agent}, {"instructions", YamlKind::Agent}};
  for (const auto& [key, kind] : kMarks) {
    if (std::ranges::contains(document.entries(), key, &Yaml::key)) return kind;
  }
  for (const Yaml& entry : document.entries()) {
    const std::string hint = did_you_mean(entry.key, {"tables", "domain", "domains", "tools"});
    if (!hint.empty()) throw invalid("unknown key '" + entry.key + "'", entry.key_span).hint(hint);
  }
  throw invalid("this file defines no semantic view, ontology or agent", document.span)
      .hint("a view has 'tables', an ontology 'domain' or 'domains', and an agent 'tools'");
}

}  // namespace glossa::project
