// The body of CREATE SEMANTIC VIEW. Clauses, and the attributes after a table or member, may come in any order.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "semantic/definition/expression.h"
#include "semantic/definition/extension.h"
#include "semantic/definition/spellings.h"

namespace glossa::semantic {
namespace {

using Kind = Member::Kind;
using Match = Relationship::Match;

// Something that starts with `words` and is read, after them, by `read`.
struct Clause {
  std::string_view words;
  std::function<void()> read;
  bool repeats = false;
};

class DdlReader {
 public:
  DdlReader(sql::Parser& parser, Definition& definition) : parser_(parser), definition_(definition) {}

  void view() {
    View& view = definition_.view;
    const auto each = [this](auto item) { return [this, item] { list([&] { (this->*item)(); }); }; };
    const auto members = [this](Kind kind) { return [this, kind] { list([&] { member(kind); }); }; };
    const std::vector<Clause> all = with_remarks(
        {
            {"TABLES", each(&DdlReader::table)},
            {"RELATIONSHIPS", each(&DdlReader::relationship)},
            {"VARIABLES", each(&DdlReader::variable)},
            {"FACTS", members(Kind::Fact)},
            {"DIMENSIONS", members(Kind::Dimension)},
            {"METRICS", members(Kind::Metric)},
            {"IMPORTS", [&] { throw imports_refused(parser_.span_since(parser_.position() - 1)); }},
            {"MAX_STALENESS", [&] { view.max_staleness = after_equals().integer(); }},
            {"EXECUTE AS", [&] { execute_as(); }},
            {"AI_SQL_GENERATION", [&] { view.sql_instructions = after_equals().string(); }},
            {"AI_QUESTION_CATEGORIZATION", [&] { view.question_instructions = after_equals().string(); }},
            {"AI_VERIFIED_QUERIES", each(&DdlReader::verified_query)},
            {"WITH EXTENSION", [&] { extension(); }},
        },
        view.description, view.tags);
    clauses(all);
    if (!parser_.at_end() && !parser_.at("COPY GRANTS")) throw unexpected("a clause such as TABLES or METRICS", all);
    if (extension_span_) merge_extension(parser_.source(), extension_span_, definition_);
  }

 private:
  // Reads any of `allowed`, for as long as one follows.
  void clauses(const std::vector<Clause>& allowed) {
    std::set<std::string_view> seen;
    while (parser_.peek().kind == sql::Token::Kind::Word) {
      const std::size_t start = parser_.position();
      const auto clause = std::ranges::find_if(allowed, [&](const Clause& one) { return parser_.accept(one.words); });
      if (clause == allowed.end()) return;
      if (!clause->repeats && !seen.insert(clause->words).second) {
        throw invalid(fmt::format("{} is given twice", clause->words), parser_.span_since(start))
            .hint("merge the two, or check for a missing comma before this place");
      }
      clause->read();
    }
  }

  // The clauses that end an item of a list.
  void attributes(const std::vector<Clause>& allowed) {
    clauses(allowed);
    if (!parser_.at(",") && !parser_.at(")")) throw unexpected("',' or ')'", allowed);
  }

  Error unexpected(std::string_view what, const std::vector<Clause>& allowed) {
    // Past WITH, the word that tells the clauses apart is the one to blame.
    const std::string_view skipped = parser_.accept("WITH") ? "WITH " : "";
    std::vector<std::string> keywords;
    for (const Clause& clause : allowed) {
      if (!clause.words.starts_with(skipped)) continue;
      const std::string_view rest = clause.words.substr(skipped.size());
      keywords.emplace_back(rest.substr(0, rest.find(' ')));
    }
    return parser_.unexpected(skipped.empty() ? std::string(what) : enumerate(keywords, "or"), keywords);
  }

  std::vector<Clause> with_remarks(std::vector<Clause> own, std::string& description, std::vector<Tag>& tags) {
    const auto read_tags = [this, &tags] {
      list([&] {
        Name name = parser_.name();
        parser_.expect("=");
        tags.push_back({std::move(name), parser_.string()});
      });
    };
    own.push_back({"COMMENT", [this, &description] { description = after_equals().string(); }});
    own.push_back({"WITH TAG", read_tags, true});
    own.push_back({"TAG", read_tags, true});
    return own;
  }

  // ( item, ... ), which may be empty or end with a comma.
  void list(const std::function<void()>& item) {
    parser_.expect("(");
    while (!parser_.accept(")")) {
      item();
      if (!parser_.accept(",") && !parser_.at(")")) throw parser_.unexpected("',' or ')'");
    }
  }

  sql::Parser& after_equals() {
    parser_.accept("=");
    return parser_;
  }

  std::vector<std::string> strings() {
    std::vector<std::string> found;
    parser_.accept("=");
    list([&] { found.push_back(parser_.string()); });
    return found;
  }

  Reference reference() {
    const Span span = parser_.span();
    const std::size_t start = parser_.position();
    std::string name = parser_.identifier();
    std::string written = parser_.text_since(start);
    return {name, span, written.starts_with('"') ? name : std::move(written)};
  }

  void filled_list(const std::function<void()>& item) {
    if (parser_.at("( )")) throw invalid("this list is empty", parser_.span()).hint("name at least one thing in it");
    list(item);
  }

  std::vector<Reference> references() {
    std::vector<Reference> found;
    filled_list([&] { found.push_back(reference()); });
    return found;
  }

  // `name AS`, if that follows.
  std::optional<Reference> label() {
    if (parser_.peek(1).kind != sql::Token::Kind::Word || parser_.peek(1).text != "AS") return std::nullopt;
    Reference name = reference();
    parser_.expect("AS");
    return name;
  }

  // After BETWEEN.
  std::vector<Reference> range() {
    std::vector<Reference> ends{reference()};
    parser_.expect("AND");
    ends.push_back(reference());
    parser_.expect("EXCLUSIVE");
    return ends;
  }

  void table() {
    const std::optional<Reference> alias = label();
    Table table;
    if (parser_.at("(")) {
      if (!alias) throw invalid("a query needs a name here", parser_.span()).hint("write name AS (SELECT ...)");
      parser_.expect("(");
      const std::size_t start = parser_.position();
      table.definition = parser_.query();
      table.definition_text = parser_.text_since(start);
      parser_.expect(")");
    } else {
      table.base = parser_.name();
      if (parser_.at("AS")) {
        throw invalid("the logical name goes before AS, and the base table after it", parser_.span())
            .hint(fmt::format("write name AS {}", table.base.show()));
      }
    }
    table.name = alias ? alias->name : table.base.last();
    table.spelling = alias ? alias->spelling : "";
    table.span = alias ? alias->span : table.base.span;

    const auto key = [&](WrittenKey::Kind kind, std::vector<Reference> columns) {
      definition_.keys.push_back({kind, static_cast<TableId>(definition_.view.tables.size()), std::move(columns)});
    };
    const auto constraint = [&] {
      table.distinct_range = {.name = parser_.at("DISTINCT RANGE") ? "" : parser_.identifier()};
      parser_.expect("DISTINCT RANGE BETWEEN");
      key(WrittenKey::Kind::DistinctRange, range());
    };
    attributes(with_remarks({{"PRIMARY KEY", [&] { key(WrittenKey::Kind::Primary, references()); }},
                             {"UNIQUE", [&] { key(WrittenKey::Kind::Unique, references()); }, true},
                             {"CONSTRAINT", constraint},
                             {"WITH SYNONYMS", [&] { table.synonyms = strings(); }}},
                            table.description, table.tags));
    definition_.view.tables.push_back(std::move(table));
  }

  WrittenRelationship::Target target() {
    if (parser_.accept("BETWEEN")) {
      const std::vector<Reference> ends = range();
      return {ends[0], Match::Range, ends[1]};
    }
    const bool asof = !parser_.at("ASOF ,") && !parser_.at("ASOF )") && parser_.accept("ASOF");
    return {reference(), asof ? Match::Asof : Match::Equal};
  }

  void relationship() {
    const std::size_t start = parser_.position();
    WrittenRelationship written{.name = label().value_or(Reference()).name};
    written.from = reference();
    written.from_columns = references();
    parser_.expect("REFERENCES");
    written.to = reference();
    if (parser_.at("(")) filled_list([&] { written.to_columns.push_back(target()); });
    written.span = parser_.span_since(start);
    definition_.relationships.push_back(std::move(written));
  }

  void variable() {
    const Reference name = reference();
    Member member{.kind = Kind::Variable, .name = name.name, .span = name.span};
    const auto ends = [&](std::string_view word) { return parser_.at(word); };
    if (std::ranges::none_of(std::array{"DEFAULT", ":=", ": =", "COMMENT", ",", ")"}, ends))
      member.type = parser_.type();
    if (parser_.accept("DEFAULT") || parser_.accept(":=") || parser_.accept(": =")) read_expression(parser_, member);
    attributes({{"COMMENT", [&] { member.description = after_equals().string(); }}});
    definition_.members.push_back({std::move(member)});
  }

  // [PRIVATE | PUBLIC] [table.]name
  WrittenMember member_name(Kind kind) {
    WrittenMember written{.member = {.kind = kind}};
    const std::string& second = parser_.peek(1).text;
    if (second != "." && second != "AS")
      written.member.is_private = !parser_.accept("PUBLIC") && parser_.accept("PRIVATE");
    const Span start = parser_.span();
    Reference name = reference();
    if (parser_.accept(".")) written.table = std::exchange(name, reference());
    written.member.name = name.name;
    written.member.spelling = name.spelling;
    written.member.span = start.through(name.span);
    if (written.table.name.empty() && kind != Kind::Metric) {
      refuse_level_of_detail(parser_);
      throw invalid(fmt::format("a {} belongs to a table", name_of(kind)), name.span)
          .hint("write table.name AS expression: the name goes before AS");
    }
    return written;
  }

  void member(Kind kind) {
    WrittenMember written = member_name(kind);
    Member& member = written.member;
    const auto labels = [&] {
      after_equals().expect("( FILTER )");
      member.is_filter = true;
    };
    const auto snapshot = [&] { filled_list([&] { written.non_additive_by.push_back(parser_.order_key()); }); };
    const std::vector<Clause> before{{"LABELS", labels},
                                     {"USING", [&] { written.using_relationships = references(); }},
                                     {"NON ADDITIVE BY", snapshot},
                                     {"NON ADDITIVE ALIGNED BY", snapshot}};
    clauses(before);
    if (parser_.at("(")) {
      throw invalid("expected AS, found '('", parser_.span()).hint("the name goes before AS, the expression after it");
    }
    if (!parser_.accept("AS")) throw unexpected("AS", before);
    read_expression(parser_, member);

    const auto search_service = [&] {
      member.search_service = {.name = parser_.name()};
      if (parser_.accept("USING")) member.search_service->column = parser_.identifier();
    };
    std::vector<Clause> after{{"WITH SYNONYMS", [&] { member.synonyms = strings(); }},
                              {"SAMPLE_VALUES", [&] { member.sample_values = strings(); }},
                              {"IS_ENUM", [&] { member.is_enum = true; }},
                              {"WITH CORTEX SEARCH SERVICE", search_service}};
    attributes(with_remarks(std::move(after), member.description, member.tags));
    definition_.members.push_back(std::move(written));
  }

  void verified_query() {
    const Reference name = reference();
    VerifiedQuery query{.name = name.name, .span = name.span};
    parser_.expect("AS");
    parser_.expect("(");
    const auto onboarding = [&] {
      query.onboarding = after_equals().accept("TRUE");
      if (!query.onboarding && !parser_.accept("FALSE")) throw parser_.unexpected("TRUE or FALSE", {"TRUE", "FALSE"});
    };
    attributes({{"QUESTION", [&] { query.question = after_equals().string(); }},
                {"VERIFIED_AT", [&] { query.verified_at = after_equals().integer(); }},
                {"ONBOARDING_QUESTION", onboarding},
                {"VERIFIED_BY", [&] { query.verified_by = after_equals().string(); }},
                {"SQL", [&] { query.sql = after_equals().string(); }}});
    parser_.expect(")");
    if (query.question.empty() || query.sql.empty()) {
      throw invalid("a verified query needs a question and its SQL", name.span)
          .hint("write name AS (QUESTION '...' SQL '...')");
    }
    definition_.view.verified_queries.push_back(std::move(query));
  }

  void execute_as() {
    definition_.view.execute_as_caller = parser_.accept("CALLER");
    if (!definition_.view.execute_as_caller && !parser_.accept("OWNER")) {
      throw parser_.unexpected("CALLER or OWNER", {"CALLER", "OWNER"});
    }
  }

  void extension() {
    parser_.expect("( CA =");
    extension_span_ = parser_.span();
    definition_.view.extension = parser_.string();
    parser_.expect(")");
  }

  sql::Parser& parser_;
  Definition& definition_;
  Span extension_span_;
};

}  // namespace

Definition read_ddl(sql::Parser& parser, Name name) {
  Definition definition;
  definition.view.name = std::move(name);
  DdlReader(parser, definition).view();
  return definition;
}

}  // namespace glossa::semantic
