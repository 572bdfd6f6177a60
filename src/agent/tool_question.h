#pragma once

// Questions of the form "the A of S", and the names of tools that give an A. Their English is in english/tools.txt.

#include <string>
#include <vector>

namespace glossa::agent {

// Between them, with the frame's own words, the two parts hold every word of the question.
struct ToolQuestion {
  std::string asked;  // as typed; for "who supplies X", a noun that the verb might give, such as "suppliers"
  std::string subject;
  bool by_verb = false;
  bool is_place = false;  // "A in S": S may be where the things are, not what one is called
};

// Every way to read the question so, the shortest `asked` of each frame first.
std::vector<ToolQuestion> read_tool_questions(const std::string& question);
// The S of a follow-up such as "what about S?"; "" if it is none.
std::string new_subject(const std::string& reply);
// Whether it asks what several things have in common, as "both X and Y" does.
bool asks_for_overlap(const std::string& subject);

// What a tool's name says that it gives: its words, less verbs such as "get" and the words of its `arguments`.
std::vector<std::string> topic_of(const std::string& tool, const std::vector<std::string>& arguments);
// Whether `asked` has the words of the tool's topic, and no other.
bool name_covers(const std::string& tool, const std::vector<std::string>& arguments, const std::string& asked);
// Whether a tool with this one argument looks up by name the things that `key` identifies, as
// find_organizations(name) does for organization_id.
bool is_finder(const std::string& tool, const std::string& argument, const std::string& key);
// Whether a field of that name says what its object is called.
bool is_label(const std::string& field);

// Folded and singular.
std::vector<std::string> stems(std::string_view text);

}  // namespace glossa::agent
