#pragma once

#include "analyst/json/names.h"
#include "analyst/json/words.h"
#include "base/json.h"

namespace glossa::analyst {

// One object of an analysis's JSON, whose keys, types and choices have been checked, and which knows its place.
// A key that is left out reads as empty.
class Entry {
 public:
  Entry(const Json& json, Part part, std::string place);

  bool has(const char* key) const { return json_.contains(key); }
  std::string text(const char* key) const { return json_.value(key, ""); }
  std::int64_t integer(const char* key) const { return json_.value(key, std::int64_t{0}); }
  std::vector<std::string> texts(const char* key) const { return json_.value(key, std::vector<std::string>{}); }
  // Texts, booleans and numbers, as they were sent.
  std::vector<Value> values() const;
  std::vector<Entry> entries(const char* key) const;

  [[noreturn]] void fail(const std::string& message, std::string hint = "") const;
  // Fails if it has one of `keys`, which would otherwise be ignored.
  void forbid(std::initializer_list<const char*> keys, std::string_view reason) const;
  // Runs `work`, and adds this place to what it finds invalid.
  auto here(const auto& work) const {
    try {
      return work();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Invalid) throw;
      fail(error.message(), error.hint());
    }
  }

 private:
  void take(const Key& key, Json value);

  Json json_ = Json::object();
  Part part_;
  std::string place_;
};

// The number that `text` spells, without loss.
std::optional<Value> number_in(const std::string& text);

}  // namespace glossa::analyst
