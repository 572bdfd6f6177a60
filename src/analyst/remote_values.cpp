// The values of dimensions in a remote engine. Their index is only a sample of what the engine once had, so it helps to
// read a question, and the engine has the last word on each value that the answer would rest on.

#include <algorithm>

#include "analyst/audit.h"
#include "analyst/source.h"
#include "base/text.h"
#include "session/remote_queries.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using semantic::MemberId;

// Folded, with one space around each word.
std::string spaced_words(std::string_view text) {
  std::string spaced = " ";
  for (const Word& word : words(text)) spaced += word.text + " ";
  return spaced;
}

sql::QueryPtr select_over(sql::QueryPtr rows, sql::Query query) {
  query.from = sql::derived_table(std::move(rows), "T");
  return sql::share(std::move(query));
}

}  // namespace

reader::DimensionValues ViewSource::sample_values(MemberId dimension, std::int64_t budget) const {
  reader::DimensionValues sample{dimension};
  if (budget == 0) return sample;
  const semantic::Request request{
      .outputs = {{.role = semantic::Request::Output::Role::Detail, .name = "V", .expr = sql::slot(dimension)}}};
  sql::Query first_rows = *semantic::plan(*view_, request).query;
  first_rows.limit = budget;
  // One scan gives each value behind its number of rows. What is too long to index still counts, as "".
  const sql::ExprPtr is_short =
      sql::operation(sql::Op::LessEqual, {sql::call("LENGTH", {sql::column("V")}), sql::literal(kMaxValueLength)});
  const sql::ExprPtr value = sql::call("IFF", {is_short, sql::column("V"), sql::literal(std::string())});
  const sql::QueryPtr values = select_over(sql::share(std::move(first_rows)), {.items = {{value, "V"}}});
  const sql::ExprPtr counted = sql::operation(
      sql::Op::Concat, {sql::call("COUNT", {sql::star()}), sql::literal(std::string(" ")), sql::column("V")});
  const sql::QueryPtr query = select_over(
      values, {.items = {{counted, "COUNTED"}}, .group_by = {sql::column("V")}, .limit = kMaxIndexedValues + 1});

  const std::vector<std::string> found = context_->remembered(scope().bind(query));
  if (std::ssize(found) > kMaxIndexedValues) return sample;
  for (const std::string& entry : found) {
    sample.rows += std::stoull(entry);
    if (const std::size_t start = entry.find(' ') + 1; start < entry.size())
      sample.values.push_back(entry.substr(start));
  }
  std::ranges::sort(sample.values);
  return sample;
}

std::vector<std::string> ViewSource::indexed_values(MemberId dimension) const {
  const auto found = std::ranges::find(index_->values, dimension, &reader::DimensionValues::dimension);
  return found != index_->values.end() ? found->values : std::vector<std::string>();
}

ViewSource::ValueSets ViewSource::probe(std::string_view question, const ValueSets& expected) const {
  // One scan for each table.
  std::map<semantic::TableId, std::vector<MemberId>> by_table;
  for (const auto& [dimension, values] : expected) by_table[view_->members[dimension].table].push_back(dimension);
  ValueSets found;
  for (const auto& [table, dimensions] : by_table) {
    semantic::Request request;
    std::vector<sql::ExprPtr> tests = {sql::literal(false)};
    for (const MemberId dimension : dimensions) {
      tests.push_back(named_in(question, dimension, expected.at(dimension)));
      request.outputs.push_back({.name = "V" + std::to_string(dimension),
                                 .expr = sql::call("IFF", {tests.back(), sql::slot(dimension), sql::literal({})})});
    }
    request.where = sql::operation(sql::Op::Or, std::move(tests));
    const session::Bound bound = scope().bind(semantic::plan(*view_, request).query);
    for (const Row& row : (reads_remote(bound) ? read_now(*context_, bound) : context_->run(bound)).rows) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (!is_null(row[i])) found[dimensions[i]].insert(to_text(row[i]));
      }
    }
  }
  return found;
}

std::shared_ptr<const reader::Vocabulary> ViewSource::probed_vocabulary(std::string_view question,
                                                                        const ValueSets& expected) const {
  ValueSets found = probe(question, expected);
  std::vector<reader::DimensionValues> corrected;
  for (const auto& [dimension, relied_on] : expected) {
    const auto indexed = std::ranges::find(index_->values, dimension, &reader::DimensionValues::dimension);
    const reader::DimensionValues none{dimension};
    const reader::DimensionValues& known = indexed != index_->values.end() ? *indexed : none;
    std::set<std::string>& now = found[dimension];
    const auto is_known = [&](const std::string& value) { return std::ranges::binary_search(known.values, value); };
    if (std::ranges::includes(now, relied_on) && std::ranges::all_of(now, is_known)) continue;
    for (const std::string& value : known.values) {
      if (!relied_on.contains(value)) now.insert(value);
    }
    corrected.push_back({dimension, {now.begin(), now.end()}, known.rows});
  }
  if (corrected.empty()) return index_->vocabulary;
  for (const reader::DimensionValues& known : index_->values) {
    if (!std::ranges::contains(corrected, known.dimension, &reader::DimensionValues::dimension))
      corrected.push_back(known);
  }
  std::ranges::sort(corrected, {}, &reader::DimensionValues::dimension);
  return std::make_shared<const reader::Vocabulary>(view_, corrected);
}

ViewSource::Read ViewSource::read(std::string_view question, const reader::Situation& situation, bool thorough) const {
  Read first{is_remote() ? index_->vocabulary : vocabulary_for(question)};
  first.reading = reader::read(question, *first.vocabulary, situation);
  if (!is_remote()) return first;

  Footprint used;
  Footprint earlier;
  used.add(*view_, first.reading.analysis);
  for (const reader::Reading::Choice& choice : first.reading.choices) used.add(*view_, choice.analysis);
  if (situation.previous != nullptr) earlier.add(*view_, situation.previous->analysis);
  ValueSets expected;
  for (const reader::DimensionValues& known : index_->values) {
    if (used.values.empty() || !(used.fields.contains(known.dimension) || used.labels.contains(known.dimension)))
      continue;
    for (const std::string& value : known.values) {
      if (used.values.contains(fold(value))) expected[known.dimension].insert(value);
    }
  }
  // A value that the reader took for a slip, or a part, of an indexed one may be a new one.
  const std::string asked = spaced_words(question);
  const bool guessed = std::ranges::any_of(used.values, [&](const std::string& value) {
    return !earlier.values.contains(value) && !asked.contains(spaced_words(value));
  });
  if (thorough || guessed) {
    for (const MemberId dimension : index_->unindexed) expected.try_emplace(dimension);
  }
  Read second{probed_vocabulary(question, expected)};
  if (second.vocabulary == first.vocabulary) return first;
  second.reading = reader::read(question, *second.vocabulary, situation);
  return second;
}

}  // namespace glossa::analyst
