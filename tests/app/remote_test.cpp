#include <gtest/gtest.h>

#include "engines/remote_pool.h"

namespace glossa::engines {
namespace {

// It is cancelled beforehand, so a statement that gets past the check is not sent either.
std::string refusal_of(const std::string& statement) {
  const std::stop_source source;
  source.request_stop();
  try {
    RemotePool().open({.dialect = sql::Dialect::RemoteSnowflake})->fetch(statement, {.cancelled = source.get_token()});
  } catch (const Error& error) {
    return error.message();
  }
  return "";
}

TEST(Remote, SendsOnlyQueries) {
  for (const char* write : {"DELETE FROM t", "(DELETE FROM t)", "-- SELECT\nDROP TABLE t", "/* /* */ SELECT */ DROP"}) {
    EXPECT_EQ(refusal_of(write), "only a query can run on a connection") << write;
  }
  for (const char* write : {"SELECT 1 ->> DELETE FROM t", "WITH p AS procedure () RETURNS INT AS 'x' CALL p()",
                            "SELECT system$abort_session(1)"}) {
    EXPECT_TRUE(refusal_of(write).ends_with("it could change data")) << write;
  }
  EXPECT_EQ(refusal_of("/* why */ (select 1)"), cancellation().message());
}

}  // namespace
}  // namespace glossa::engines
