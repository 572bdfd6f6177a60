#include "graph/guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "graph/tokens.h"

namespace glossa::graph {
namespace {

using Kind = Token::Kind;
template <std::size_t N>
constexpr std::array<std::string_view, N> list(const char* const (&words)[N]) {
  std::array<std::string_view, N> views;
  std::ranges::copy(words, views.begin());
  return views;
}

constexpr auto kOpenings = list({"MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL"});
constexpr auto kWrites = list({"CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "DETACH", "NODETACH", "FOREACH",
                               "DROP", "ALTER", "GRANT", "DENY", "REVOKE"});
constexpr auto kDepartures = list({"USE", "SHOW", "TERMINATE"});

// Cypher reserves no word, so `n.set`, `{call: 1}` and `(:Show)` are names. No clause can follow one of these symbols.
constexpr auto kBeforeName = list({".", "$", ":", ",", "(", "[", "=", "/", "<", "&"});
// These may be names themselves, and so before a clause: they excuse only what EXPLAIN would catch.
constexpr auto kBeforeOperand =
    list({"AS", "RETURN", "WITH", "WHERE", "DISTINCT", "BY", "AND", "OR", "NOT", "IN", "WHEN", "THEN", "ELSE"});
constexpr auto kAfterOperand =
    list({"AS",   "AND",   "OR",  "IN",   "IS",   "ORDER", "LIMIT", "SKIP",     "WHERE",  "RETURN",
          "WITH", "MATCH", "ASC", "DESC", "THEN", "ELSE",  "END",   "CONTAINS", "STARTS", "ENDS"});

// What follows the parentheses of these is arithmetic, not a quantifier.
constexpr auto kOfPaths = list({"SIZE", "SHORTESTPATH", "ALLSHORTESTPATHS"});

constexpr auto kProcedures =
    list({"db.labels", "db.relationshipTypes", "db.propertyKeys", "db.schema.visualization",
          "db.schema.nodeTypeProperties", "db.schema.relTypeProperties", "db.index.fulltext.queryNodes",
          "db.index.fulltext.queryRelationships", "db.index.vector.queryNodes", "db.index.vector.queryRelationships"});
// A function without a namespace is always Neo4j's own.
constexpr auto kFunctions =
    list({"date.*", "time.*", "localtime.*", "datetime.*", "localdatetime.*", "duration.*", "point.distance",
          "point.withinBBox", "vector.similarity.cosine", "vector.similarity.euclidean"});

bool is_any(const Token& token, std::span<const std::string_view> spellings) {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) { return token.is(spelling); });
}

// A wildcard covers one level, so that `apoc.*` does not quietly admit `apoc.load.json`.
bool admits(std::string_view pattern, std::string_view name) {
  if (!pattern.ends_with(".*")) return equals_ignoring_case(pattern, name);
  return equals_ignoring_case(pattern.substr(0, pattern.size() - 1), name.substr(0, name.rfind('.') + 1));
}

class Guard {
 public:
  Guard(std::string_view cypher, const Policy& policy) : tokens_(tokenise(cypher)), policy_(policy) {
    if (!tokens_.empty() && tokens_.back().is(";")) tokens_.pop_back();
  }

  void check() {
    if (!is_any(at(0), kOpenings)) {
      throw invalid(
          "only a query that reads may run; start it with MATCH, OPTIONAL MATCH, WITH, UNWIND, RETURN or CALL");
    }
    for (int i = 0; i < std::ssize(tokens_); ++i) {
      if (at(i).is(";")) throw invalid("only one statement may run at a time");
      check_clause(i);
      check_function(i);
      check_path(i);
    }
  }

 private:
  // A bracket that is open.
  struct Group {
    int start = 0;
    int hops = 0;               // the relationships directly inside
    bool in_predicate = false;  // past a WHERE
  };

  const Token& at(int index) const {
    static const Token kEnd;
    return index >= 0 && index < std::ssize(tokens_) ? tokens_[index] : kEnd;
  }

  // Joins the parts of a dotted name, and leaves `index` after it.
  std::string dotted_name(int& index) const {
    std::string name(at(index++).name());
    for (; at(index).is(".") && at(index + 1).is_name(); index += 2) name.append(".").append(at(index + 1).name());
    return name;
  }

  void require_allowed(const std::string& name, std::span<const std::string_view> built_in,
                       std::string_view noun) const {
    const auto fits = [&](std::string_view pattern) { return admits(pattern, name); };
    if (std::ranges::any_of(built_in, fits) || std::ranges::any_of(policy_.allowed, fits)) return;
    std::vector<std::string> allowed(built_in.begin(), built_in.end());
    allowed.append_range(policy_.allowed);
    throw invalid(fmt::format("the {} {} is not allowed; these are: {}", noun, printable(name.substr(0, 100)),
                              enumerate(allowed)));
  }

  void check_clause(int i) const {
    const Token& word = at(i);
    const Token& next = at(i + 1);
    if (word.is("LOAD") && next.is("CSV")) throw invalid("LOAD CSV is not allowed, as it reads files and URLs");
    if (at(i - 1).is("}") && word.is("IN") &&
        (next.is("TRANSACTIONS") || next.is("CONCURRENT") || at(i + 2).is("CONCURRENT"))) {
      throw invalid("IN TRANSACTIONS is not allowed");
    }
    if (word.kind != Kind::Word || is_any(at(i - 1), kBeforeName) || !(next.is_name() || next.is("("))) return;

    const bool may_be_operand = is_any(next, kAfterOperand) && !at(i + 2).is(".");
    if (word.is("CALL") && next.is_name() && !may_be_operand) {
      int index = i + 1;
      require_allowed(dotted_name(index), kProcedures, "procedure");
    }
    const bool writes = is_any(word, kWrites) && !may_be_operand && !is_any(at(i - 1), kBeforeOperand);
    // USE is followed by a database's name, which can be any word.
    if (writes || (is_any(word, kDepartures) && (word.is("USE") || !may_be_operand))) {
      throw invalid(
          fmt::format("{} is not allowed: a query may only read this one database. If it is a name, put it "
                      "in backticks",
                      upper(word.text)));
    }
  }

  void check_function(int i) const {
    if (!at(i).is_name() || (at(i - 1).is(".") && at(i - 2).is_name())) return;
    int index = i;
    const std::string name = dotted_name(index);
    if (!at(index).is("(") || !name.contains('.')) return;
    const bool is_procedure = at(i - 1).is("CALL");
    require_allowed(name, is_procedure ? std::span<const std::string_view>(kProcedures) : kFunctions,
                    is_procedure ? "procedure" : "function");
  }

  // `bound` is the token where an upper bound would be.
  void require_bounded(const Token& bound, int hops) const {
    const std::optional<int> count = parse_number<int>(bound.text);
    if (count && *count <= policy_.max_path_length / hops) return;
    throw invalid(
        fmt::format("a path may have at most {0} relationships; give it an upper bound, as in [*1..{0}] or {{1,{0}}}",
                    policy_.max_path_length));
  }

  // What follows a relationship or a path in parentheses: +, *, {n}, {m,n}, {m,} or {,n}.
  void check_quantifier(int i, int hops) const {
    if (at(i).is("+") || at(i).is("*")) require_bounded(at(i), hops);
    if (at(i).is("{") && at(i + 1).is(",")) require_bounded(at(i + 2), hops);
    if (at(i).is("{") && at(i + 1).kind == Kind::Number) require_bounded(at(at(i + 2).is(",") ? i + 3 : i + 1), hops);
  }

  // What follows the star inside a relationship's brackets: n, m..n, m.., ..n or nothing.
  void check_range(int i) const { require_bounded(at(at(i).is("..") ? i + 1 : at(i + 1).is("..") ? i + 2 : i), 1); }

  void check_path(int i) {
    const Token& token = at(i);
    if (token.is("(") || token.is("[") || token.is("{")) {
      groups_.push_back({i});
    } else if (token.is(")") || token.is("]") || token.is("}")) {
      if (groups_.size() == 1) throw invalid(fmt::format("'{}' closes nothing", token.text));
      const Group group = groups_.back();
      groups_.pop_back();
      const bool holds_path = token.is(")") && (at(group.start + 1).is("(") || at(group.start + 2).is("="));
      if (holds_path && group.hops > 0 && !is_any(at(group.start - 1), kOfPaths)) check_quantifier(i + 1, group.hops);
    } else if (token.is("-") && (at(i - 1).is("]") || at(i - 1).is("-"))) {
      if (!groups_.back().in_predicate && at(i + 1).kind == Kind::Symbol) ++groups_.back().hops;
      check_quantifier(at(i + 1).is(">") ? i + 2 : i + 1, 1);
    } else if (token.is("WHERE")) {
      // A variable or a type may be called `where` too, but then no name follows it.
      groups_.back().in_predicate |= at(i + 1).is_name() && !is_any(at(i - 1), kBeforeName);
    } else if (token.is("*")) {
      const Group& group = groups_.back();
      if (at(group.start).is("[") && at(group.start - 1).is("-") && !group.in_predicate) check_range(i + 1);
    }
  }

  std::vector<Token> tokens_;
  const Policy& policy_;
  std::vector<Group> groups_ = {{.start = -1}};
};

}  // namespace

std::optional<std::string> objection(std::string_view cypher, const Policy& policy) {
  try {
    Guard(cypher, policy).check();
    return std::nullopt;
  } catch (const Error& error) {
    return error.message();
  }
}

}  // namespace glossa::graph
