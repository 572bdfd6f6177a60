#include "engines/feed.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/overloaded.h"
#include "base/uuid.h"
#include "engines/duckdb_callback.h"
#include "engines/duckdb_values.h"

namespace glossa::engines {
namespace {

constexpr const char* kFeedFunction = "glossa_feed";

using FeedType = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;

struct FeedSource {
  Columns columns;
  Feed::Opener open;
};

// The engine's functions are shared by all its connections, so a query finds its feeds here.
struct LiveFeeds {
  std::mutex mutex;
  std::map<std::string, FeedSource> by_name;
};

LiveFeeds& live_feeds() {
  static LiveFeeds all;
  return all;
}

template <class Data>
void delete_as(void* data) {
  delete static_cast<Data*>(data);
}

void replace_by_feed(duckdb_replacement_scan_info info, const char* table, void*) {
  if (!is_feed(table)) return;
  const Handle<duckdb_value, duckdb_destroy_value> name{duckdb_create_varchar(table)};
  duckdb_replacement_scan_set_function_name(info, kFeedFunction);
  duckdb_replacement_scan_add_parameter(info, name.raw);
}

void bind_feed(duckdb_bind_info info) {
  const Handle<duckdb_value, duckdb_destroy_value> parameter{duckdb_bind_get_parameter(info, 0)};
  const std::unique_ptr<char, decltype(&duckdb_free)> name(duckdb_get_varchar(parameter.raw), duckdb_free);
  const std::scoped_lock guard(live_feeds().mutex);
  const auto found = live_feeds().by_name.find(name.get());
  if (found == live_feeds().by_name.end()) return duckdb_bind_set_error(info, "the request has ended");
  for (const Column& column : found->second.columns) {
    const Type::Kind kind = column.type.kind;
    const FeedType type{duckdb_create_logical_type(kind == Type::Kind::Integer     ? DUCKDB_TYPE_BIGINT
                                                   : kind == Type::Kind::Timestamp ? DUCKDB_TYPE_TIMESTAMP
                                                                                   : DUCKDB_TYPE_VARCHAR)};
    if (column.type.is_json()) duckdb_logical_type_set_alias(type.raw, "JSON");
    duckdb_bind_add_result_column(info, column.name.c_str(), type.raw);
  }
  duckdb_bind_set_bind_data(info, new FeedSource(found->second), delete_as<FeedSource>);
}

void start_feed(duckdb_init_info info) {
  const auto* source = static_cast<const FeedSource*>(duckdb_init_get_bind_data(info));
  std::vector<std::size_t> wanted(duckdb_init_get_column_count(info));
  for (idx_t i = 0; i < wanted.size(); ++i) wanted[i] = duckdb_init_get_column_index(info, i);
  try {
    duckdb_init_set_init_data(info, new Feed::Reader(source->open(wanted)), delete_as<Feed::Reader>);
  } catch (const std::exception& error) {
    duckdb_init_set_error(info, error.what());
  }
}

void put_cell(duckdb_vector vector, idx_t row, const Value& value) {
  const auto put_number = [&](std::int64_t number) {
    static_cast<std::int64_t*>(duckdb_vector_get_data(vector))[row] = number;
  };
  const auto put_text = [&](const std::string& text) {
    duckdb_vector_assign_string_element_len(vector, row, text.data(), text.size());
  };
  std::visit(Overloaded{
                 [&](const std::int64_t& number) { put_number(number); },
                 [&](const Timestamp& moment) { put_number(moment.micros); },
                 [&](const std::string& text) { put_text(text); },
                 [&](const JsonText& json) { put_text(json.text); },
                 [&](const auto&) {
                   duckdb_vector_ensure_validity_writable(vector);
                   duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
                 },
             },
             value);
}

void fill_from_feed(duckdb_function_info info, duckdb_data_chunk chunk) {
  const auto& next = *static_cast<const Feed::Reader*>(duckdb_function_get_init_data(info));
  try {
    idx_t count = 0;
    for (std::optional<Row> row; count < duckdb_vector_size() && (row = next()); ++count) {
      for (idx_t i = 0; i < row->size(); ++i) put_cell(duckdb_data_chunk_get_vector(chunk, i), count, (*row)[i]);
    }
    duckdb_data_chunk_set_size(chunk, count);
  } catch (const std::exception& error) {
    duckdb_function_set_error(info, error.what());
  }
}

}  // namespace

Feed::Feed(Columns columns, Opener open) : name_("feed_" + new_uuid()) {
  std::erase(name_, '-');
  const std::scoped_lock guard(live_feeds().mutex);
  live_feeds().by_name[name_] = {std::move(columns), std::move(open)};
}

Feed::~Feed() {
  const std::scoped_lock guard(live_feeds().mutex);
  live_feeds().by_name.erase(name_);
}

void register_feeds(duckdb_database database, duckdb_connection connection) {
  const FeedType text{duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)};
  const Handle<duckdb_table_function, duckdb_destroy_table_function> function{duckdb_create_table_function()};
  duckdb_table_function_set_name(function.raw, kFeedFunction);
  duckdb_table_function_add_parameter(function.raw, text.raw);
  duckdb_table_function_set_bind(function.raw, bind_feed);
  duckdb_table_function_set_init(function.raw, start_feed);
  duckdb_table_function_set_function(function.raw, fill_from_feed);
  duckdb_table_function_supports_projection_pushdown(function.raw, true);
  if (duckdb_register_table_function(connection, function.raw) == DuckDBError) {
    throw Error(ErrorKind::Failed, "the engine did not take Glossa's functions");
  }
  duckdb_add_replacement_scan(database, replace_by_feed, nullptr, nullptr);
}

}  // namespace glossa::engines
