#include "project/export.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/json.h"
#include "base/new_file.h"
#include "base/text.h"
#include "base/yaml_write.h"
#include "ontology/file.h"
#include "semantic/definition.h"
#include "semantic/print.h"
#include "session/definitions.h"
#include "session/policies.h"
#include "session/printing.h"
#include "session/semantic_views.h"

namespace glossa::project {
namespace {

namespace fs = std::filesystem;
using catalog::Grant;
using catalog::Kind;
using catalog::Object;
using catalog::Snapshot;
using session::Context;
using session::spell;

// Lists the files of an export, so that the next may remove those that it no longer has, and no others.
constexpr const char* kManifest = ".glossa-export";

// Names that differ only in case, or in what a path cannot hold, get different files.
std::string file_name(const std::string& name) {
  constexpr std::size_t kLongest = 60;
  const auto fits = [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || c == '_'; };
  std::string plain = lower(name.substr(0, kLongest));
  std::ranges::replace_if(plain, std::not_fn(fits), '_');
  if (!name.empty() && upper(plain) == name) return plain;
  return fmt::format("{}-{:08x}", plain, XXH3_64bits(name.data(), name.size()) >> 32);
}

// account/roles/clerk, databases/shop/database, databases/shop/mart/tables/sales.
std::string path_of(const Snapshot& snapshot, const Object& object) {
  if (object.kind == Kind::Account) return "account/settings";
  if (object.kind == Kind::Domain) return "ontology/" + file_name(object.name);
  std::string folder = lower(session::plural_keyword(object.kind));
  std::ranges::replace(folder, ' ', '_');
  if (object.kind != Kind::Database && object.parent == catalog::kAccount) {
    return fmt::format("account/{}/{}", folder, file_name(object.name));
  }
  const std::vector<std::string> parts = snapshot.name_of(object).parts;
  const std::string database = "databases/" + file_name(parts[0]);
  if (parts.size() == 1) return database + "/database";
  if (parts.size() == 2) return fmt::format("{}/{}/schema", database, file_name(parts[1]));
  return fmt::format("{}/{}/{}/{}", database, file_name(parts[1]), folder, file_name(parts[2]));
}

semantic::View resolved_without_data(const Snapshot& snapshot, const Object& view) {
  Warnings told_at_creation;
  return semantic::resolve(session::stored_definition(snapshot, view), told_at_creation);
}

// As its author wrote it, comments and all, unless that text alone no longer says everything.
ExportedFile semantic_view_file(const Snapshot& snapshot, const Object& view) {
  const std::string path = path_of(snapshot, view);
  const std::string schema = spell(session::namespace_of(snapshot, view).name());
  std::optional<session::WrittenView> written = session::written_form(snapshot, view);
  if (written && !written->is_yaml) {
    return {path + ".sql", fmt::format("{}\n{};\n", session::create_clause(snapshot, view), written->text), view.id};
  }
  if (printable(schema) != schema) {
    return {path + ".sql", print_ddl(resolved_without_data(snapshot, view), snapshot.name_of(view)) + "\n", view.id};
  }
  std::string text = written ? written->text : print_yaml(resolved_without_data(snapshot, view));
  if (text.starts_with(kSchemaMark)) text.erase(0, text.find('\n') + 1);
  return {path + ".yaml", fmt::format("{}{}\n{}", kSchemaMark, schema, text), view.id};
}

// Under its review rule, a domain's approved nodes would come back as drafts. So the rule follows them.
void add_domain_files(const Context& context, const Object& object, std::vector<ExportedFile>& files) {
  const Snapshot& snapshot = context.snapshot();
  const catalog::Access access(snapshot, context.access().owns(object) ? context.access().role() : object.owner);
  const std::string path = path_of(snapshot, object);
  std::string text = ontology::print_file(access, {&object});
  if (ontology::read_domain(object).separate_approver) {
    const std::size_t rule = text.find("\n    separate_approver: true\n");
    text.erase(rule, text.find('\n', rule + 1) - rule);
    const Json fields = {{"domain", object.name}, {"separate_approver", true}};
    files.push_back({path + ".review.yaml", std::string(kLastMark) + write_as_yaml(fields), object.id});
  }
  files.push_back({path + ".yaml", std::move(text), object.id});
}

// With the policies on it, so that a table is never applied without them.
std::string statements_of(Context& context, const Object& object) {
  const auto statement = [&](const Object& one) {
    const std::string text = definition_of(context.services().registry, context.snapshot(), one);
    return text.empty() ? text : text + ";\n";
  };
  std::string text = statement(object);
  if (object.kind != Kind::Table && object.kind != Kind::View) return text;
  for (const session::PolicyReference& reference : session::references_on(context.snapshot(), object)) {
    if (session::may_apply(context.access(), *reference.policy, object)) text += statement(*reference.object);
  }
  return text;
}

std::string grant_target(const Snapshot& snapshot, const Object& object) {
  if (object.kind == Kind::Account) return "ACCOUNT";
  return fmt::format("{} {}", info(object.kind).keyword, spell(snapshot.name_of(object)));
}

// What stands between GRANT and TO.
std::string granted(const Snapshot& snapshot, const Grant& grant) {
  const Object& object = snapshot.at(grant.object);
  std::string target = grant_target(snapshot, object);
  if (object.kind == Kind::Role || is_snowflake_role(object.kind)) return target;
  const std::size_t colon = grant.privilege.find(": ");  // FUTURE TABLES: SELECT
  if (colon == std::string::npos) return fmt::format("{} ON {}", grant.privilege, target);
  return fmt::format("{} ON {} IN {}", grant.privilege.substr(colon + 2), grant.privilege.substr(0, colon), target);
}

// What a new home gives everyone, and this one does not.
std::set<std::string> revocations(const Snapshot& snapshot) {
  std::set<std::string> lines;
  for (const auto& [kind, name] : {std::pair<Kind, std::string_view>(Kind::DatabaseRole, "CORTEX_USER"),
                                   std::pair(Kind::Warehouse, catalog::kDefaultWarehouse)}) {
    const Object* object = snapshot.find(catalog::kAccount, kind, name);
    if (object == nullptr || snapshot.find_grant(catalog::kPublic, object->id, "USAGE") != nullptr) continue;
    lines.insert(
        fmt::format("REVOKE {} FROM ROLE public;\n", granted(snapshot, {catalog::kPublic, object->id, "USAGE"})));
  }
  return lines;
}

std::string grant_statements(const Context& context) {
  const Snapshot& snapshot = context.snapshot();
  const bool all = may_export(context, snapshot.at(catalog::kAccount));
  const auto is_told = [&](const Object& object) { return may_export(context, object) || (all && object.owner == 0); };
  std::set<std::string> lines = all ? revocations(snapshot) : std::set<std::string>();
  for (const Grant* grant : snapshot.grants()) {
    const Object& grantee = snapshot.at(grant->grantee);
    const bool hidden_user = grantee.kind == Kind::User && !may_export(context, grantee);
    if (grant->grantor == 0 || hidden_user || !is_told(snapshot.at(grant->object))) continue;
    lines.insert(fmt::format("GRANT {} TO {}{};\n", granted(snapshot, *grant), grant_target(snapshot, grantee),
                             grant->grant_option ? " WITH GRANT OPTION" : ""));
  }
  // Last, since whoever applies this may be unable to change what it has handed over.
  std::set<std::string> transfers;
  for (const auto& [id, object] : snapshot.objects()) {
    const bool has_owner = object.owner != 0 && !is_reviewed(object.kind) && object.kind != Kind::Token;
    if (!has_owner || object.owner == catalog::kAccountAdmin || !may_export(context, object)) continue;
    transfers.insert(fmt::format("GRANT OWNERSHIP ON {} TO {} COPY CURRENT GRANTS;\n", grant_target(snapshot, object),
                                 grant_target(snapshot, snapshot.at(object.owner))));
  }
  std::string text;
  for (const std::string& line : lines) text += line;
  for (const std::string& line : transfers) text += line;
  return text;
}

void warn_of_omissions(Context& context) {
  const Snapshot& snapshot = context.snapshot();
  for (const auto& [id, object] : snapshot.objects()) {
    if (object.kind == Kind::PolicyReference) {
      const Object& relation = snapshot.at(object.parent);
      const Object& policy = *session::read_reference(snapshot, object).policy;
      if (!may_export(context, relation) || session::may_apply(context.access(), policy, relation)) continue;
      context.warn("policy_not_exported", snapshot.name_of(relation).show() + " was written without a policy that is " +
                                              "on it, which this role may not apply.");
    } else if (object.kind == Kind::Node && may_export(context, snapshot.at(object.parent))) {
      if (ontology::read_node(snapshot, object).edits == 0) continue;
      context.warn("edits_not_exported", "Edits of ontology nodes that await approval were left out.");
    } else if ((object.kind == Kind::Secret || object.kind == Kind::User) && may_export(context, object)) {
      context.warn("secrets_not_exported", "The values of secrets, users' passwords and tokens were left out.");
    } else if (object.owner != 0 && !may_export(context, object) && context.access().sees(object)) {
      context.warn("not_exported", "What this role does not own was left out.");
    }
  }
}

// Of the export that the folder holds.
std::set<std::string> listed_files(const fs::path& folder) {
  std::set<std::string> paths;
  std::ifstream manifest(folder / kManifest);
  for (std::string line; std::getline(manifest, line);) {
    if (!line.starts_with('/') && !line.contains("..")) paths.insert(line);
  }
  return paths;
}

}  // namespace

bool may_export(const Context& context, const Object& object) {
  const session::Caller& caller = context.caller();
  const bool administers =
      caller.user.empty() && caller.ceiling.empty() && context.access().role() == catalog::kAccountAdmin;
  return administers || (context.access().owns(object) && context.access().sees(object));
}

std::string definition_of(const session::Registry& registry, const Snapshot& snapshot, const Object& object) {
  if (object.kind == Kind::SemanticView) return print_yaml(resolved_without_data(snapshot, object));
  const auto printer = registry.printers.find(object.kind);
  return printer == registry.printers.end() ? "" : printer->second(snapshot, object);
}

std::string stem_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return std::string(path.substr(0, path.find('.')));
}

std::vector<ExportedFile> export_objects(Context& context, const std::set<std::string>* stems) {
  const Snapshot& snapshot = context.snapshot();
  std::vector<ExportedFile> files;
  for (const auto& [id, object] : snapshot.objects()) {
    const bool has_file = object.owner != 0 && !is_reviewed(object.kind) && object.kind != Kind::Token;
    if (!has_file || !may_export(context, object)) continue;
    if (stems != nullptr && !stems->contains(stem_of(path_of(snapshot, object)))) continue;
    if (object.kind == Kind::Domain) {
      add_domain_files(context, object, files);
    } else if (object.kind == Kind::SemanticView) {
      files.push_back(semantic_view_file(snapshot, object));
    } else if (std::string text = statements_of(context, object); !text.empty()) {
      files.push_back({path_of(snapshot, object) + ".sql", std::move(text), id});
    }
  }
  std::ranges::sort(files, {}, &ExportedFile::path);
  return files;
}

std::vector<ExportedFile> export_catalog(Context& context) {
  std::vector<ExportedFile> files = export_objects(context);
  if (std::string text = grant_statements(context); !text.empty()) files.push_back({"grants.sql", std::move(text)});
  warn_of_omissions(context);
  return files;
}

void write_export(const std::vector<ExportedFile>& files, const std::string& folder, bool replace) {
  try {
    if (fs::exists(folder) && !fs::is_directory(folder)) throw invalid(folder + " is not a folder");
    if (!replace && fs::exists(folder) && !fs::is_empty(folder)) {
      throw invalid(folder + " is not empty").hint("name a new folder, or pass --replace to write over an export");
    }
    std::set<std::string> stale = listed_files(folder);
    std::string manifest;
    for (const ExportedFile& file : files) {
      write_file(fs::path(folder) / file.path, file.text);
      manifest += file.path + "\n";
      stale.erase(file.path);
    }
    for (const std::string& path : stale) fs::remove(fs::path(folder) / path);
    write_file(fs::path(folder) / kManifest, manifest);
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::Failed, fmt::format("cannot write {}: {}", error.path1().string(), error.code().message()));
  }
}

}  // namespace glossa::project
