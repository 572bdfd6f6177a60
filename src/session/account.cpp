#include "session/account.h"

#include <algorithm>

#include "base/json.h"
#include "session/connections.h"
#include "session/default_model.h"
#include "session/definitions.h"
#include "session/printing.h"

namespace glossa::session {
namespace {

const std::string kTimeZone = "TIMEZONE";
const std::string kFiscalMonth = "FISCAL_YEAR_START_MONTH";
const std::string kDefaultModel = "DEFAULT_MODEL";
const std::string kRetention = "TURN_RETENTION_DAYS";
constexpr std::int64_t kMaxRetentionDays = 10'000;

Json read_setting(const Context& context, sql::Parser& parser, const std::string& name) {
  parser.expect("=");
  const Span place = parser.span();
  if (name == kDefaultModel) {
    const bool quoted = parser.peek().kind == sql::Token::Kind::String;
    const Name connection = quoted ? Name{{identifier_from_label(parser.string())}, place} : parser.name();
    const catalog::Object& model = context.find(catalog::Kind::Connection, connection);
    if (connection_option(model, "MODEL").empty()) throw invalid(connection.show() + " is not a model", place);
    return model.id;
  }
  if (name == kTimeZone) {
    std::string zone = parser.string();
    if (Timestamp{}.in_zone(zone)) return zone;
    throw invalid("unknown time zone '" + zone + "'", place).hint("use an IANA name, such as 'Europe/Lisbon'");
  }
  if (name == kRetention) {
    const std::int64_t days = parser.integer();
    if (days >= 0 && days <= kMaxRetentionDays) return days;
    throw invalid(name + " is at most " + std::to_string(kMaxRetentionDays), place).hint("0 keeps turns for ever");
  }
  const std::int64_t month = parser.integer();
  if (month < 1 || month > 12) throw invalid("there is no such month", place).hint("give a number from 1 to 12");
  return month;
}

ResultSet alter_account(Context& context, sql::Parser& parser) {
  catalog::Object account = context.find(catalog::Kind::Account, {}, "OWNERSHIP");
  Json settings = Json::parse(account.body);
  const bool unset = parser.accept("UNSET");
  if (!unset) parser.expect("SET");
  do {
    const std::vector known = {kTimeZone, kFiscalMonth, kDefaultModel, kRetention};
    if (std::ranges::none_of(known, [&](const std::string& one) { return parser.at(one); })) {
      throw parser.unexpected("a setting", known);
    }
    const std::string name = parser.next().text;
    settings.merge_patch({{name, unset ? Json() : read_setting(context, parser, name)}});
  } while (parser.accept(",") || !parser.at_end());
  account.body = dump(settings);
  context.edit().put(std::move(account));
  return status();
}

ResultSet show_parameters(Context& context, sql::Parser& parser) {
  const Narrowing narrowing(parser);
  const bool of_account = parser.accept("IN ACCOUNT") || parser.accept("FOR ACCOUNT");
  if (!of_account && !parser.accept("IN SESSION")) parser.accept("FOR SESSION");
  const AccountSettings settings = account_settings(context.snapshot());
  std::map<std::string, std::string> values = {{kFiscalMonth, std::to_string(settings.fiscal_first_month)},
                                               {kTimeZone, settings.time_zone},
                                               {kRetention, std::to_string(settings.turn_retention_days)}};
  if (const catalog::Object* model = default_model(context.access())) values[kDefaultModel] = model->name;
  if (!of_account) {
    for (const auto& [name, value] : context.caller().parameters) values[name] = value;
  }
  ResultSet result = text_columns({"key", "value"});
  for (const auto& [name, value] : values) {
    if (narrowing.admits(name)) result.rows.push_back({name, value});
  }
  return result;
}

std::string print_account(const catalog::Snapshot& snapshot, const catalog::Object& account) {
  std::set<std::string> settings;
  const Json body = Json::parse(account.body);
  for (const auto& [name, value] : body.items()) {
    if (name != kDefaultModel) {
      settings.insert(name + " = " + (value.is_string() ? spell_text(value.get<std::string>()) : dump(value)));
    } else if (const catalog::Object* model = snapshot.find(value.get<catalog::Id>())) {
      settings.insert(name + " = " + spell(Name{{model->name}}));
    }
  }
  std::string text;
  for (const std::string& setting : settings) text += "\n  " + setting;
  return text.empty() ? text : "ALTER ACCOUNT SET" + text;
}

}  // namespace

AccountSettings account_settings(const catalog::Snapshot& snapshot) {
  const Json stored = Json::parse(snapshot.at(catalog::kAccount).body);
  const AccountSettings defaults;
  return {stored.value(kTimeZone, defaults.time_zone), stored.value(kFiscalMonth, defaults.fiscal_first_month),
          stored.value(kRetention, defaults.turn_retention_days)};
}

const catalog::Object* default_model(const catalog::Access& access) {
  const std::string& settings = access.snapshot().at(catalog::kAccount).body;
  const catalog::Object* model = access.snapshot().find(Json::parse(settings).value(kDefaultModel, catalog::Id{-1}));
  return model != nullptr && access.has(*model, "USAGE") ? model : nullptr;
}

void add_account_settings(Registry& registry) {
  registry.printers[catalog::Kind::Account] = print_account;
  registry.statements.push_back({"ALTER ACCOUNT", Statement::Effect::Defines, alter_account});
  registry.statements.push_back({"SHOW PARAMETERS", Statement::Effect::Reads, show_parameters});
}

}  // namespace glossa::session
