#pragma once

// The JSON that a function gives, as rows and in words.

#include "base/json.h"
#include "base/value.h"

namespace glossa::agent {

// Flat objects: one for each element of an array, or of the one list inside it, whose fields then start with the list's
// name. A value that is no object becomes the field `name`. A result that says it is truncated gives the rows it has.
std::vector<Json> records_of(const Json& result, const std::string& name);
bool is_truncated(const Json& result);

// Each row of `subjects` beside each of its records, or beside NULLs if it has none. A field that only repeats a value
// of the subject in every record is left out.
ResultSet join_records(const ResultSet& subjects, const std::vector<std::vector<Json>>& records);

Json to_json(const Value& value);
// Without the quotes of a string.
std::string plain_text(const Json& value);

// The most things that a reply's text names one by one.
inline constexpr std::size_t kMaxTold = 20;

// What a record is called; "" if its fields do not say.
std::string label_of(const Json& record);
// Its label, then the other texts that tell it from its namesakes.
std::string word_match(const Json& record);
// What a tool gave for one subject, in a line.
std::string word_records(const std::vector<Json>& records, const std::string& topic);

}  // namespace glossa::agent
