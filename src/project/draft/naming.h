#pragma once

// What the names of tables and columns say. The English is in project/english/names.txt.

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace glossa::project::draft {

// In lower case, with abbreviations spelt out.
using Words = std::vector<std::string>;

bool is_listed(std::string_view list, std::string_view word);
bool has_listed(std::string_view list, const Words& words);
bool ends_listed(std::string_view list, const Words& words);
// Whether any list has it.
bool is_common_word(const std::string& word);

// The words of each of a schema's table names, or of a table's column names, without a prefix that they share. Words
// that are run together are taken apart where each is known, or is among `nouns`.
std::vector<Words> read_names(const std::vector<std::string>& names, const std::set<std::string>& nouns);

// Whether the name ends in "id", "code" or the like.
bool identifies(const Words& name);
// What such a name identifies: CUSTOMER_ID gives "customer", and ID nothing. Any other name is given whole.
Words stem_of(Words name);
// With its last word in the singular.
Words one_of(Words noun);
// Whether `words` ends with all of `end`, which is not empty, whatever the number of their nouns.
bool ends_alike(const Words& words, const Words& end);
bool is_alike(const Words& one, const Words& other);

std::string joined(const Words& words, std::string_view between = " ");

}  // namespace glossa::project::draft
