#include "session/secrets.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sodium.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/json.h"
#include "base/text.h"
#include "session/connections.h"
#include "session/definitions.h"
#include "session/printing.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

constexpr std::size_t kMaxValueBytes = 65'536;
constexpr std::string_view kScopes = "OAUTH_SCOPES";
// In place of a value: the one that the secret has. A new secret is then stored with this word, and no value.
constexpr std::string_view kUnchanged = "UNCHANGED";
constexpr std::array<std::string_view, 3> kTypes = {"PASSWORD", "GENERIC_STRING", "OAUTH2"};

struct Property {
  std::string_view name;
  Secret::Type type;
  std::string Secret::* member;
};

constexpr auto kProperties = std::to_array<Property>({
    {"USERNAME", Secret::Type::Password, &Secret::username},
    {"PASSWORD", Secret::Type::Password, &Secret::value},
    {"SECRET_STRING", Secret::Type::GenericString, &Secret::value},
    {"OAUTH_CLIENT_ID", Secret::Type::OAuth2, &Secret::username},
    {"OAUTH_CLIENT_SECRET", Secret::Type::OAuth2, &Secret::value},
    {"OAUTH_TOKEN_ENDPOINT", Secret::Type::OAuth2, &Secret::token_endpoint},
});

const unsigned char* bytes(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string key_path(const Services& services) {
  if (sodium_init() < 0) throw Error(ErrorKind::Failed, "cannot start libsodium");
  const char* elsewhere = std::getenv("GLOSSA_SECRETS_KEY_FILE");
  return elsewhere != nullptr && *elsewhere != '\0' ? elsewhere : services.folder + "/secrets.key";
}

std::string read_key(const std::string& path) {
  std::string buffer(crypto_secretbox_KEYBYTES + 1, '\0');
  std::string key(File(path, O_RDONLY).read(buffer));
  if (key.size() != crypto_secretbox_KEYBYTES) {
    throw Error(ErrorKind::Failed, fmt::format("{} is not a key of {} bytes", path, crypto_secretbox_KEYBYTES));
  }
  return key;
}

// The key is on disk, whole, before anything is encrypted with it, and is never overwritten.
void make_key(const std::string& path) {
  std::string key(crypto_secretbox_KEYBYTES, '\0');
  crypto_secretbox_keygen(bytes(key));
  const std::string draft = fmt::format("{}.{}", path, ::getpid());
  const File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  file.check(::write(file.descriptor(), key.data(), key.size()) == std::ssize(key) ? 0 : -1, "write");
  file.sync();
  if (::link(draft.c_str(), path.c_str()) < 0 && errno != EEXIST) file.check(-1, "link");
  ::unlink(draft.c_str());
  File(std::filesystem::absolute(path).parent_path(), O_RDONLY).sync();
}

// The nonce and the box, in hexadecimal.
std::string seal(const Services& services, const std::string& value) {
  const std::string path = key_path(services);
  if (::access(path.c_str(), F_OK) < 0) make_key(path);
  std::string box(crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES + value.size(), '\0');
  randombytes_buf(box.data(), crypto_secretbox_NONCEBYTES);
  crypto_secretbox_easy(bytes(box) + crypto_secretbox_NONCEBYTES, bytes(value), value.size(), bytes(box),
                        bytes(read_key(path)));
  std::string hex(box.size() * 2 + 1, '\0');
  return sodium_bin2hex(hex.data(), hex.size(), bytes(box), box.size());
}

// Nothing if the key is gone, or is not the one that sealed it.
std::optional<std::string> unseal(const Services& services, const std::string& hex) {
  const std::string path = key_path(services);
  std::string box(hex.size() / 2, '\0');
  if (::access(path.c_str(), F_OK) < 0 || box.size() < crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES ||
      sodium_hex2bin(bytes(box), box.size(), hex.data(), hex.size(), nullptr, nullptr, nullptr) != 0) {
    return std::nullopt;
  }
  std::string value(box.size() - crypto_secretbox_NONCEBYTES - crypto_secretbox_MACBYTES, '\0');
  if (crypto_secretbox_open_easy(bytes(value), bytes(box) + crypto_secretbox_NONCEBYTES,
                                 box.size() - crypto_secretbox_NONCEBYTES, bytes(box), bytes(read_key(path))) != 0) {
    return std::nullopt;
  }
  return value;
}

// With its value still sealed.
Secret stored_secret(const Object& object) {
  const Json body = Json::parse(object.body);
  return {static_cast<Secret::Type>(std::ranges::find(kTypes, body.value("type", "")) - kTypes.begin()),
          body.at("username"), body.at("sealed"), body.at("token_endpoint"), body.at("scopes")};
}

std::string body_of(const Secret& sealed) {
  return dump({{"type", keyword(sealed.type)},
               {"username", sealed.username},
               {"sealed", sealed.value},
               {"token_endpoint", sealed.token_endpoint},
               {"scopes", sealed.scopes}});
}

// Unlike the parser's own errors, this never quotes what it found, which may be the secret.
Error expected(const sql::Parser& parser, std::string_view what) {
  return invalid(fmt::format("syntax error: expected {}", what), parser.span()).code("001003");
}

std::string read_text(sql::Parser& parser, std::string_view property) {
  if (parser.peek().kind != sql::Token::Kind::String) {
    throw expected(parser, fmt::format("a string in single quotes for {}", property));
  }
  if (parser.peek().text.size() > kMaxValueBytes) {
    throw Error(ErrorKind::Limit, fmt::format("{} is longer than {} bytes", property, kMaxValueBytes));
  }
  if (parser.peek().text.empty() && property != "COMMENT") {
    throw invalid(fmt::format("{} is empty", property), parser.span());
  }
  return parser.string();
}

std::vector<std::string> read_scopes(sql::Parser& parser) {
  std::vector<std::string> scopes;
  if (!parser.accept("= (")) throw expected(parser, "= ('scope', ...)");
  while (!parser.accept(")")) {
    scopes.push_back(read_text(parser, kScopes));
    parser.accept(",");
  }
  return scopes;
}

Secret::Type read_type(sql::Parser parser) {
  while (!parser.at_end() && !parser.at("TYPE =")) parser.next();
  if (parser.accept("TYPE =")) {
    const auto* type = std::ranges::find(kTypes, upper(parser.peek().text));
    if (type != kTypes.end()) return static_cast<Secret::Type>(type - kTypes.begin());
  }
  throw expected(parser, "TYPE = PASSWORD, GENERIC_STRING or OAUTH2");
}

Error unknown_property(const sql::Parser& parser, Secret::Type type) {
  if (parser.at("API_AUTHENTICATION") || parser.at("OAUTH_REFRESH_TOKEN")) {
    return unsupported(parser.peek().text, parser.span())
        .hint("give OAUTH_CLIENT_ID, OAUTH_CLIENT_SECRET and OAUTH_TOKEN_ENDPOINT in the secret itself");
  }
  std::vector<std::string> known;
  for (const Property& property : kProperties) {
    if (property.type == type) known.emplace_back(property.name);
  }
  if (type == Secret::Type::OAuth2) known.emplace_back(kScopes);
  known.emplace_back("COMMENT");
  return expected(parser, enumerate(known, "or") + ", then = and its value");
}

// Reads to the end of the statement. A new value is sealed, unless it is the one in `old_seal`, so that applying a
// file twice changes nothing.
void read_properties(const Context& context, sql::Parser& parser, Secret& secret, std::string& comment,
                     const std::string& old_seal) {
  while (!parser.at_end()) {
    if (parser.accept(",")) continue;
    if (parser.at("TYPE =") && upper(parser.peek(2).text) == keyword(secret.type)) {
      parser.expect("TYPE =");
      parser.next();
    } else if (parser.accept("COMMENT =")) {
      comment = read_text(parser, "COMMENT");
    } else if (secret.type == Secret::Type::OAuth2 && parser.accept(kScopes)) {
      secret.scopes = read_scopes(parser);
    } else {
      const auto* property = std::ranges::find_if(kProperties, [&](const Property& candidate) {
        return candidate.type == secret.type && parser.accept(fmt::format("{} =", candidate.name));
      });
      if (property == kProperties.end()) throw unknown_property(parser, secret.type);
      if (property->member == &Secret::value && parser.accept(kUnchanged)) {
        secret.value = old_seal.empty() ? kUnchanged : old_seal;
        continue;
      }
      std::string text = read_text(parser, property->name);
      if (property->member == &Secret::value) {
        text = unseal(context.services(), old_seal) == text ? old_seal : seal(context.services(), text);
      } else if (property->member == &Secret::token_endpoint) {
        // It is a way out to a host, like a connection's URI.
        require(context.access(), context.snapshot().at(catalog::kAccount), "CREATE CONNECTION");
        parse_address(text, {"https", "http"});
      }
      secret.*property->member = std::move(text);
    }
  }
}

ResultSet create_secret(Context& context, sql::Parser& parser, const Creation& creation) {
  Secret secret{.type = read_type(parser)};
  Placement placement(context, creation);
  if (placement.settled()) {
    while (!parser.at_end()) parser.next();
    return placement.leave();
  }
  Object content;
  const Object* old = placement.existing();
  read_properties(context, parser, secret, content.comment, old != nullptr ? stored_secret(*old).value : "");
  for (const Property& property : kProperties) {
    if (property.type != secret.type || !(secret.*property.member).empty()) continue;
    throw invalid(fmt::format("a secret of type {} needs {}", keyword(secret.type), property.name), creation.name.span);
  }
  if (secret.value == kUnchanged) {
    context.warn("secret_without_value",
                 placement.name().show() + " was made without a value. ALTER SECRET gives it one.");
  }
  content.body = body_of(secret);
  placement.put(std::move(content));
  return placement.created();
}

ResultSet alter_secret(Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  const Object* found = find_owned(context, Kind::Secret, parser.name(), optional);
  if (found == nullptr) {
    while (!parser.at_end()) parser.next();
    return status();
  }
  Object object = *found;
  Secret secret = stored_secret(object);
  if (parser.accept("UNSET COMMENT")) {
    object.comment.clear();
  } else if (parser.accept("SET")) {
    read_properties(context, parser, secret, object.comment, std::string(secret.value));
  }
  if (!parser.at_end()) throw expected(parser, "SET or UNSET COMMENT");
  object.body = body_of(secret);
  context.edit().put(std::move(object));
  return status();
}

ResultSet describe_secrets(const Context& context, const std::vector<const Object*>& objects) {
  ResultSet result =
      describe_objects(context, objects, {"created_on", "name", "schema_name", "database_name", "owner", "comment"});
  result.columns.append_range(
      text_columns({"secret_type", "username", "oauth_scopes", "oauth_token_endpoint"}).columns);
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const Secret secret = stored_secret(*objects[i]);
    result.rows[i].append_range(Row{std::string(keyword(secret.type)), text_or_null(secret.username),
                                    text_or_null(secret.scopes.empty() ? "" : dump(secret.scopes)),
                                    text_or_null(secret.token_endpoint)});
  }
  return result;
}

std::string print_secret(const catalog::Snapshot& snapshot, const Object& object) {
  const Secret secret = stored_secret(object);
  std::string text = fmt::format("{} TYPE = {}", create_clause(snapshot, object), keyword(secret.type));
  for (const Property& property : kProperties) {
    if (property.type != secret.type) continue;
    const bool is_value = property.member == &Secret::value;
    text += fmt::format("\n  {} = {}", property.name,
                        is_value ? std::string(kUnchanged) : spell_text(secret.*property.member));
  }
  std::string scopes;
  for (const std::string& scope : secret.scopes) scopes += (scopes.empty() ? "" : ", ") + spell_text(scope);
  if (!scopes.empty()) text += fmt::format("\n  {} = ({})", kScopes, scopes);
  return text + comment_clause(object);
}

}  // namespace

std::string_view keyword(Secret::Type type) { return kTypes.at(static_cast<std::size_t>(type)); }

Secret::Type secret_type(const Object& secret) { return stored_secret(secret).type; }

Secret decrypt_secret(const Services& services, const Object& secret) {
  Secret clear = stored_secret(secret);
  if (clear.value == kUnchanged) {
    throw Error(ErrorKind::NotFound, fmt::format("the secret {} has no value yet", show_identifier(secret.name)))
        .hint("give it one with ALTER SECRET, which may stand in another file of the same apply");
  }
  std::optional<std::string> value = unseal(services, clear.value);
  if (!value) {
    throw Error(ErrorKind::Failed, "the secret cannot be decrypted: the key is missing or is another home's")
        .hint("restore secrets.key, or set the value again with ALTER SECRET");
  }
  clear.value = std::move(*value);
  return clear;
}

void add_secrets(Registry& registry) {
  registry.creators[Kind::Secret] = create_secret;
  registry.printers[Kind::Secret] = print_secret;
  registry.statements.push_back({"ALTER SECRET", Statement::Effect::Defines, alter_secret});
  registry.statements.push_back({"SHOW SECRETS", Statement::Effect::Reads, [](Context& context, sql::Parser& parser) {
                                   return describe_secrets(context, read_listing(context, parser, Kind::Secret));
                                 }});
  registry.add_describe("SECRET", [](Context& context, sql::Parser& parser) {
    return describe_secrets(context, {&context.find(Kind::Secret, parser.name())});
  });
}

}  // namespace glossa::session
