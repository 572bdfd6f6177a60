#include "agent/tool_rows.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "agent/tool_question.h"
#include "base/text.h"
#include "semantic/analysis.h"

namespace glossa::agent {
namespace {

// The key of the list that an object is only the wrapping of: its one list, if that holds objects or is the topic.
// In one of several objects, a list of plain values only describes that object.
std::optional<std::string> list_in(const Json& object, const std::string& name, bool alone) {
  if (std::ranges::count_if(object, &Json::is_array) != 1) return std::nullopt;
  for (const auto& [key, value] : object.items()) {
    if (value.is_array() &&
        ((stems(key) == stems(name) && (alone || value.empty())) || (!value.empty() && value[0].is_object())))
      return key;
  }
  return std::nullopt;
}

void add_records(const Json& item, const std::string& name, bool alone, std::vector<Json>& records) {
  if (item.is_null()) return;
  if (!item.is_object()) return records.push_back({{name, item}});
  const std::optional<std::string> list = list_in(item, name, alone);
  if (!list) return records.push_back(item);
  Json shared = item;
  shared.erase(*list);
  for (const Json& element : item[*list]) {
    Json& record = records.emplace_back(shared);
    if (!element.is_object()) {
      record[*list] = element;
      continue;
    }
    for (const auto& [key, value] : element.items()) record[singular(*list) + "_" + key] = value;
  }
}

Type::Kind kind_of(const Json& value) {
  using enum Type::Kind;
  if (value.is_number()) return value.is_number_float() ? Float : Integer;
  return value.is_null() ? Unknown : value.is_boolean() ? Boolean : value.is_string() ? Text : Variant;
}

Type::Kind common_kind(Type::Kind a, Type::Kind b) {
  using enum Type::Kind;
  if (a == Unknown || b == Unknown || a == b) return a == Unknown ? b : a;
  return Type{a}.is_number() && Type{b}.is_number() ? Float : Variant;
}

Value value_of(const Json& value, Type::Kind kind) {
  if (value.is_null()) return {};
  if (kind == Type::Kind::Boolean) return value.get<bool>();
  if (kind == Type::Kind::Integer) return value.get<std::int64_t>();
  if (kind == Type::Kind::Float) return value.get<double>();
  return kind == Type::Kind::Text ? Value(value.get<std::string>()) : Value(JsonText{dump(value)});
}

struct Field {
  std::string key;
  Type::Kind kind = Type::Kind::Unknown;
  bool repeats = true;
};

std::vector<Field> fields_of(const ResultSet& subjects, const std::vector<std::vector<Json>>& records) {
  std::vector<Field> fields;
  std::map<std::string, std::size_t> places;
  for (const auto [subject, own] : std::views::zip(subjects.rows, records)) {
    for (const Json& record : own) {
      for (const auto& [key, value] : record.items()) {
        const auto [place, added] = places.try_emplace(key, fields.size());
        Field& field = added ? fields.emplace_back(key) : fields[place->second];
        field.kind = common_kind(field.kind, kind_of(value));
        const bool named_alike = std::ranges::any_of(std::views::zip(subjects.columns, subject), [&](const auto& cell) {
          const auto& [column, known] = cell;
          return upper(column.name).ends_with(upper(key)) && to_json(known) == value;
        });
        field.repeats = field.repeats && named_alike;
      }
    }
  }
  std::erase_if(fields, [](const Field& field) { return field.repeats; });
  return fields;
}

std::vector<std::string> label_keys(const Json& record) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : record.items()) {
    if (is_label(key) && value.is_string()) keys.push_back(key);
  }
  return keys;
}

// The value of investor_name for "investors", or of name for ""; "" if there is no such field.
std::string label_for(const Json& record, const std::string& noun) {
  for (const std::string& key : label_keys(record)) {
    std::vector<std::string> owner = stems(key);
    owner.pop_back();
    if (owner == stems(noun)) return record[key];
  }
  return "";
}

}  // namespace

bool is_truncated(const Json& result) {
  return result.contains("truncated") && result["truncated"] == true && result.contains("rows");
}

std::vector<Json> records_of(const Json& result, const std::string& name) {
  if (is_truncated(result)) return records_of(result["rows"], name);
  std::vector<Json> records;
  if (!result.is_array()) {
    add_records(result, name, true, records);
    return records;
  }
  for (const Json& item : result) add_records(item, name, result.size() == 1, records);
  return records;
}

ResultSet join_records(const ResultSet& subjects, const std::vector<std::vector<Json>>& records) {
  const std::vector<Field> fields = fields_of(subjects, records);
  ResultSet joined{subjects.columns};
  for (const Field& field : fields) {
    std::string name = upper(field.key);
    while (std::ranges::contains(joined.columns, name, &Column::name)) name += "_";
    joined.columns.push_back({name, {field.kind == Type::Kind::Unknown ? Type::Kind::Text : field.kind}});
  }
  for (const auto [subject, own] : std::views::zip(subjects.rows, records)) {
    if (own.empty()) joined.rows.emplace_back(subject).resize(joined.columns.size());
    for (const Json& record : own) {
      Row& row = joined.rows.emplace_back(subject);
      for (const Field& field : fields) row.push_back(value_of(record.value(field.key, Json()), field.kind));
    }
  }
  return joined;
}

Json to_json(const Value& value) {
  if (is_null(value)) return nullptr;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  const bool is_json = as_number(value) || std::holds_alternative<JsonText>(value);
  const Json parsed = is_json ? parse_json(to_text(value)) : Json(to_text(value));
  return parsed.is_discarded() ? Json() : parsed;
}

std::string plain_text(const Json& value) { return value.is_string() ? value.get<std::string>() : dump(value); }

std::string label_of(const Json& record) {
  const std::vector<std::string> keys = label_keys(record);
  const std::string plain = label_for(record, "");
  return plain.empty() && keys.size() == 1 ? record[keys[0]].get<std::string>() : plain;
}

std::string word_match(const Json& record) {
  std::vector<std::string> details;
  for (const auto& [key, value] : record.items()) {
    if ((value.is_string() && !is_label(key)) || (value.is_number() && record.size() == 2))
      details.push_back(plain_text(value));
  }
  return fmt::format("{} ({})", label_of(record), fmt::join(details, "; "));
}

std::string word_records(const std::vector<Json>& records, const std::string& topic) {
  std::vector<std::string> told;
  for (const Json& record : records) {
    told.push_back(record.size() == 1 ? plain_text(record.front()) : label_for(record, topic));
    // The one name in a lone record may be only its subject's.
    if (told.back().empty() && records.size() > 1 && label_keys(record).size() == 1) told.back() = label_of(record);
  }
  if (told.empty()) return "none found";
  if (told.size() <= kMaxTold && !std::ranges::contains(told, "")) return enumerate(told);
  if (records.size() > 1) return fmt::format("{} rows", records.size());
  told.clear();
  for (const auto& [key, value] : records[0].items()) told.push_back(semantic::spoken(key) + " " + plain_text(value));
  return fmt::to_string(fmt::join(told, "; "));
}

}  // namespace glossa::agent
