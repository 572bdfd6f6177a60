#pragma once

#include <chrono>
#include <deque>

#include "reader/reader.h"
#include "session/scope.h"
#include "turns/event.h"

namespace glossa::analyst {

// A text dimension with more values than this is not indexed: each question probes the engine for its own words.
inline constexpr std::int64_t kMaxIndexedValues = 50'000;
inline constexpr std::int64_t kMaxValueLength = 200;

// A semantic view, and where to run its queries.
struct Tool {
  std::string name;
  Name view;
  std::string warehouse;  // "" for the caller's
  int timeout = 0;        // seconds; 0 for the warehouse's
  // In place of `view`: a model on a stage, as @stage/path, or a model's YAML.
  std::string model_file;
  std::string model_text;
  bool sql_only = false;        // queries are planned, checked and bound, and not run
  bool hides_verified = false;  // the view is asked as if it had no verified queries, so that they can test it
};

// What a tool asks.
struct SemanticModel {
  std::shared_ptr<const semantic::View> view;
  session::Namespace home;  // of the names in it
  Warnings warnings;        // about YAML that is not stored, and so was never checked before
};

// Takes SELECT on a stored view, or READ on a file's stage. YAML is resolved with the caller's own rights.
SemanticModel load_model(session::Context& context, const Tool& tool);

struct ValueIndex {
  SemanticModel model;
  std::vector<reader::DimensionValues> values;
  std::vector<semantic::MemberId> unindexed;  // and the remote ones, of which `values` has only a sample
  std::shared_ptr<const reader::Vocabulary> vocabulary;
  std::optional<std::chrono::steady_clock::time_point> expires;  // if the values are from a remote engine
  std::set<catalog::Id> read;                                    // the tables and views that the values come from
};

// By the catalog's version, role and model. Thread-safe.
class ValueIndexes {
 public:
  using Index = std::shared_ptr<const ValueIndex>;

  Index get(const session::Context& context, const Tool& tool, const std::function<Index()>& build);

 private:
  VersionedCache<std::pair<catalog::Id, catalog::Id>, ValueIndex> stored_;
  std::mutex mutex_;
  std::deque<std::pair<std::string, Index>> written_;  // the latest few, since callers can make up any number
};

// One semantic view, opened for one request. Everything that it reads, it reads as the caller.
class ViewSource {
 public:
  // Throws unless the caller has SELECT on the view and on all its tables, and USAGE on the warehouse.
  ViewSource(session::Context& context, Tool tool, ValueIndexes& indexes);

  const Tool& tool() const { return tool_; }
  const semantic::View& view() const { return *view_; }
  // The view's, unless the tool hides them.
  std::span<const semantic::VerifiedQuery> verified_queries() const;
  // The view's names and indexed values.
  const reader::Vocabulary& vocabulary() const { return *index_->vocabulary; }
  // The same, with the unindexed values that `question` may name.
  std::shared_ptr<const reader::Vocabulary> vocabulary_for(std::string_view question) const;
  // Whether some of the values are in a remote engine, where they change unseen.
  bool is_remote() const { return index_->expires.has_value(); }
  // What the index has of a remote dimension.
  std::vector<std::string> indexed_values(semantic::MemberId dimension) const;

  struct Read {
    std::shared_ptr<const reader::Vocabulary> vocabulary;
    reader::Reading reading;
  };
  // A remote engine is asked for the values that the reading rests on; with `thorough`, for all that the question may
  // name.
  Read read(std::string_view question, const reader::Situation& situation, bool thorough) const;

  turns::Table run(const semantic::Analysis& analysis, const semantic::Substitutes& substitutes = {}) const;
  // The first verified query that `question` means the same as, or null. Its joins are as written, so one that reads a
  // table whose key the data repeats is passed over, with a warning.
  const semantic::VerifiedQuery* verified_for(std::string_view question, const reader::Vocabulary& vocabulary,
                                              const reader::Situation& situation) const;
  turns::Table run(const semantic::VerifiedQuery& verified) const;
  // The first `limit` distinct values of a dimension or fact that pass `where`, in order.
  std::vector<std::string> values(semantic::MemberId member, const sql::ExprPtr& where, std::int64_t limit) const;
  turns::Table run_written(const sql::QueryPtr& query) const;
  // Throws unless the caller could run it.
  void check(const sql::QueryPtr& query) const { scope().bind(query); }
  enum class End { First, Last };
  // The first or last day that a time dimension has, if any. Of remote data it may be an old finding, but only one that
  // reaches `enough`.
  std::optional<Date> outermost_day(semantic::MemberId date, End end, std::optional<Date> enough) const;

 private:
  session::Scope scope() const;
  // `plan` is called again if remote data turns out not to be as it assumed.
  turns::Table table_of(const std::function<sql::QueryPtr(session::Scope&)>& plan) const;
  // The first column as text, for the data as it is now.
  std::vector<std::string> current_texts(const session::Bound& bound) const;
  ValueIndex build_index() const;
  // The distinct values of a dimension, as the column V.
  sql::Query values_of(semantic::MemberId dimension, sql::ExprPtr where) const;
  // Whether the dimension is, whatever the case, a run of the question's words or one of `others`.
  static sql::ExprPtr named_in(std::string_view question, semantic::MemberId dimension,
                               const std::set<std::string>& others = {});

  using ValueSets = std::map<semantic::MemberId, std::set<std::string>>;
  // The values, in order, of the first `budget` rows of a remote dimension.
  reader::DimensionValues sample_values(semantic::MemberId dimension, std::int64_t budget) const;
  // Of each dimension in `expected`, the values that are there now, among those expected and those the question names.
  ValueSets probe(std::string_view question, const ValueSets& expected) const;
  // The index's own vocabulary, unless such a probe finds it wrong.
  std::shared_ptr<const reader::Vocabulary> probed_vocabulary(std::string_view question,
                                                              const ValueSets& expected) const;

  session::Context* context_;
  Tool tool_;
  session::Namespace home_;
  std::shared_ptr<const semantic::View> view_;
  std::shared_ptr<const ValueIndex> index_;
};

}  // namespace glossa::analyst
