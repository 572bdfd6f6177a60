#include "session/stages.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "session/definitions.h"
#include "session/printing.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

constexpr std::size_t kMaxStageBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxFiles = 1000;
constexpr std::size_t kMaxPathBytes = 1024;

// A stage's body is an object from each path to the file's text and the time of its last change.

const Object& find_readable(const Context& context, const Name& name) {
  const Object& stage = context.find(Kind::Stage, name);
  if (!context.access().has(stage, "WRITE")) require(context.access(), stage, "READ", name.span);
  return stage;
}

std::string listed_name(const Object& stage, const std::string& path) { return lower(stage.name) + "/" + path; }

void skip_options(sql::Parser& parser) {
  parser.expect("= (");
  while (!parser.at_end() && !parser.at(")")) parser.next();
  parser.expect(")");
}

ResultSet create(Context& context, sql::Parser& parser, const Creation& creation) {
  Object content{.body = "{}"};
  while (!parser.at_end()) {
    if (accept_comment(parser, content.comment)) continue;
    if (parser.accept("DIRECTORY")) {
      skip_options(parser);
    } else if (parser.accept("ENCRYPTION")) {
      skip_options(parser);
      context.warn("option_ignored", "ENCRYPTION has no effect: a stage's files are stored as the catalog is.");
    } else if (parser.peek(1).text == "=") {
      throw unsupported("a stage with " + parser.peek().text, parser.span())
          .hint("a stage holds semantic models; load data with glossa load");
    } else {
      parser.expect_end();
    }
  }
  Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  const bool alters = creation.mode == Creation::Mode::Alter || context.mode() == Context::Mode::Apply;
  if (placement.existing() != nullptr && alters) content.body = placement.existing()->body;
  placement.put(std::move(content));
  return placement.created();
}

// A path is not SQL, so it is taken as it was typed, up to the first space.
StagePath read_path(sql::Parser& parser) {
  if (parser.peek().kind == sql::Token::Kind::String) return parse_stage_path(parser.string());
  const std::size_t start = parser.position();
  if (!parser.at("@")) throw parser.unexpected("a stage, as @name");
  std::size_t end = parser.next().end;
  while (!parser.at_end() && parser.peek().begin == end) end = parser.next().end;
  return parse_stage_path(parser.text_since(start));
}

ResultSet list(Context& context, sql::Parser& parser) {
  const StagePath prefix = read_path(parser);
  const Object& stage = find_readable(context, prefix.stage);
  const Json files = Json::parse(stage.body);
  ResultSet result = text_columns({"name", "size", "md5", "last_modified"});
  result.columns[1].type = {Type::Kind::Integer};
  for (const auto& [path, file] : files.items()) {
    if (!path.starts_with(prefix.path)) continue;
    result.rows.push_back({listed_name(stage, path), std::ssize(file.at("text").get_ref<const std::string&>()), Value(),
                           Timestamp{file.at("modified").get<std::int64_t>()}.iso()});
  }
  std::ranges::sort(result.rows, {}, [](const Row& row) { return to_text(row[0]); });
  return result;
}

ResultSet remove_files(Context& context, sql::Parser& parser) {
  const StagePath prefix = read_path(parser);
  Object stage = context.find(Kind::Stage, prefix.stage, "WRITE");
  const Json files = Json::parse(stage.body);
  Json kept = Json::object();
  ResultSet result = text_columns({"name", "result"});
  for (const auto& [path, file] : files.items()) {
    if (path.starts_with(prefix.path)) {
      result.rows.push_back({listed_name(stage, path), std::string("removed")});
    } else {
      kept[path] = file;
    }
  }
  stage.body = dump(kept);
  context.edit().put(std::move(stage));
  return result;
}

ResultSet show(Context& context, sql::Parser& parser) {
  return describe_objects(context, read_listing(context, parser, Kind::Stage),
                          {"created_on", "name", "database_name", "schema_name", "owner", "comment"});
}

Value put(Context& context, const std::vector<Value>& arguments, const sql::Expr& call) {
  if (!std::ranges::all_of(arguments, [](const Value& one) { return std::holds_alternative<std::string>(one); })) {
    throw invalid("SYSTEM$PUT_STAGE_FILE takes a path and the file's text", call.span);
  }
  const StagePath file = parse_stage_path(to_text(arguments[0]));
  write_stage_file(context, file, std::get<std::string>(arguments[1]));
  return file.show() + " uploaded.";
}

std::string print_stage(const catalog::Snapshot& snapshot, const Object& stage) {
  std::string text = create_clause(snapshot, stage) + comment_clause(stage);
  for (const auto& [path, file] : Json::parse(stage.body).get<std::map<std::string, Json>>()) {
    text += fmt::format(";\nSELECT SYSTEM$PUT_STAGE_FILE({}, {})",
                        spell_text("@" + spell(snapshot.name_of(stage)) + "/" + path),
                        spell_document(file.at("text").get<std::string>()));
  }
  return text;
}

}  // namespace

StagePath parse_stage_path(std::string_view text) {
  std::size_t end = 0;
  for (bool quoted = false; end < text.size() && (quoted || text[end] != '/'); ++end) quoted ^= text[end] == '"';
  const auto malformed = [&] {
    return invalid(fmt::format("'{}' is not a place on a stage", printable(text.substr(0, kMaxPathBytes))))
        .hint("write it as @DATABASE.SCHEMA.STAGE/path");
  };
  if (!text.starts_with('@')) throw malformed();
  try {
    return {{sql::parse_name({"stage", std::string(text.substr(1, end - 1))}).parts},
            std::string(text.substr(std::min(end + 1, text.size())))};
  } catch (const Error&) {
    throw malformed();
  }
}

Source read_stage_file(const Context& context, const StagePath& file) {
  const Json files = Json::parse(find_readable(context, file.stage).body);
  if (files.contains(file.path)) return {file.show(), files.at(file.path).at("text").get<std::string>()};
  std::vector<std::string> paths;
  for (const auto& entry : files.items()) paths.push_back(entry.key());
  throw Error(ErrorKind::NotFound, fmt::format("The file '{}' does not exist.", file.show()))
      .hint(did_you_mean(file.path, paths));
}

void write_stage_file(Context& context, const StagePath& file, std::string_view text) {
  Object stage = context.find(Kind::Stage, file.stage, "WRITE");
  if (file.path.empty() || file.path.ends_with('/') || file.path.size() > kMaxPathBytes ||
      printable(file.path) != file.path) {
    throw invalid(fmt::format("a file on a stage needs a printable name of 1 to {} bytes", kMaxPathBytes));
  }
  if (("/" + file.path + "/").contains("/../")) throw invalid("a path on a stage cannot have '..' as a part");
  if (text.size() > kMaxStageFileBytes) {
    throw Error(ErrorKind::Limit, fmt::format("{} is larger than {} MiB", file.show(), kMaxStageFileBytes >> 20));
  }
  if (first_invalid_utf8(text)) {
    throw invalid(file.show() + " is not UTF-8 text").hint("a stage holds semantic models, uncompressed");
  }
  Json files = Json::parse(stage.body);
  if (!files.contains(file.path) || files.at(file.path).at("text") != text) {
    files[file.path] = {{"text", text}, {"modified", Timestamp::now().micros}};
  }
  stage.body = dump(files);
  if (files.size() > kMaxFiles || stage.body.size() > kMaxStageBytes) {
    throw Error(ErrorKind::Limit,
                fmt::format("a stage holds at most {} files and {} MiB", kMaxFiles, kMaxStageBytes >> 20));
  }
  context.edit().put(std::move(stage));
}

void add_stages(Registry& registry) {
  using enum Statement::Effect;
  registry.creators[Kind::Stage] = create;
  registry.printers[Kind::Stage] = print_stage;
  registry.statements.push_back({"SHOW STAGES", Reads, show});
  for (const char* verb : {"LIST", "LS"}) registry.statements.push_back({verb, Reads, list});
  for (const char* verb : {"REMOVE", "RM"}) registry.statements.push_back({verb, Changes, remove_files});
  registry.statements.push_back({"PUT", Reads, [](Context&, sql::Parser& parser) -> ResultSet {
                                   throw unsupported("PUT", parser.span())
                                       .hint("use glossa put, or SELECT SYSTEM$PUT_STAGE_FILE('@stage/path', text)");
                                 }});
  registry.functions["SYSTEM$PUT_STAGE_FILE"] = {2, 2, true, put};
}

}  // namespace glossa::session
