// Functions that Glossa computes for the engine, and calls with JSON arguments.

#include "session/functions.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <thread>

#include "app/test_home.h"

namespace glossa {
namespace {

using session::Context;
using session::Invocation;

class Functions : public testing::Test {
 protected:
  Functions() {
    const auto run = [this](const Invocation& invocation, const Json& arguments) {
      ++calls;
      return probe(invocation, arguments[0]);
    };
    session::add_computed_function(test.home.services().registry, "PROBE",
                                   {{{"X", {Type::Kind::Variant}}}, {Type::Kind::Variant}, 3, run});
    test.sql("CREATE DATABASE d; CREATE TABLE t AS SELECT SEQ4() AS n FROM TABLE(GENERATOR(ROWCOUNT => 5000))");
  }

  std::string rows(const std::string& sql) { return show_rows(test.sql(sql).result); }

  std::string failure(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      return error.message();
    }
    return "no error";
  }

  TestHome test;
  std::atomic<int> calls = 0;
  std::function<Json(const Invocation&, const Json&)> probe = [](const Invocation&, const Json& x) { return x; };
};

TEST_F(Functions, RunOnceForEachDistinctArgumentOfTheRowsThatNeedThem) {
  EXPECT_EQ(rows("SELECT SUM(PROBE(n % 3)::INT), COUNT(PROBE(NULL)) FROM t"), "4999 | 0\n");
  EXPECT_EQ(calls.exchange(0), 4);
  EXPECT_EQ(rows("SELECT f.value FROM t, LATERAL FLATTEN(PROBE([n, 'é'])) f WHERE n = 7 ORDER BY f.index"),
            "7\n\"é\"\n");
  EXPECT_EQ(calls.exchange(0), 1);
  EXPECT_EQ(rows("SELECT COUNT(IFF(n < 0, PROBE(1), NULL)) FROM t"), "0\n");
  EXPECT_EQ(calls, 0);
}

TEST_F(Functions, AreNeverRemembered) {
  probe = [&](const Invocation&, const Json&) { return calls.load(); };
  Context context(test.home.services(), test.caller(), Context::Mode::Read);
  const session::Bound bound = context.bind(sql::parse_query({"", "SELECT PROBE(n) FROM t WHERE n = 0"}));
  EXPECT_EQ(context.remembered(bound).at(0), "1");
  EXPECT_EQ(context.remembered(bound).at(0), "2");
}

TEST_F(Functions, RunWithTheOwnersRightsInsideAFunction) {
  probe = [](const Invocation& call, const Json&) { return call.context.snapshot().at(call.access.role()).name; };
  test.sql(R"(CREATE ROLE r; GRANT USAGE ON DATABASE d TO ROLE r; GRANT USAGE ON SCHEMA public TO ROLE r;
    CREATE FUNCTION f(x VARIANT) RETURNS TEXT AS 'PROBE(1)::TEXT || '' '' || x'; GRANT USAGE ON FUNCTION f TO ROLE r)");
  test.act_as("R");
  EXPECT_EQ(rows("SELECT f(PROBE(1))"), "ACCOUNTADMIN R\n");
}

TEST_F(Functions, FailTheStatementWithTheirOwnError) {
  probe = [](const Invocation&, const Json&) -> Json { throw invalid("no such thing"); };
  EXPECT_EQ(failure([&] { test.sql("CREATE TABLE u AS SELECT PROBE(n) AS x FROM t"); }), "no such thing");
  EXPECT_LE(calls, 3);
}

TEST_F(Functions, StopAtTheDeadlineAndWhenCancelled) {
  probe = [](const Invocation& call, const Json& x) {
    std::this_thread::sleep_until(call.deadline);
    return x;
  };
  test.sql("ALTER WAREHOUSE default_wh SET STATEMENT_TIMEOUT_IN_SECONDS = 1");
  EXPECT_EQ(failure([&] { test.sql("SELECT PROBE(n) FROM t"); }), "the statement was cancelled after its limit of 1 s");

  const std::stop_source stop;
  probe = [&](const Invocation&, const Json&) { return stop.request_stop(); };
  session::Caller caller = test.caller();
  caller.cancelled = stop.get_token();
  Context context(test.home.services(), caller, Context::Mode::Read);
  EXPECT_THROW(context.run(context.bind(sql::parse_query({"", "SELECT PROBE(n) FROM t"}))), Error);
  EXPECT_LE(calls, 6);
}

TEST_F(Functions, TakeJsonArgumentsForManyCallsAtOnce) {
  std::latch all_started(3);
  probe = [&](const Invocation&, const Json& x) {
    all_started.arrive_and_wait();
    return x;
  };
  test.sql(R"(CREATE FUNCTION f(id TEXT, o OBJECT, n INT DEFAULT 2) RETURNS VARIANT AS 'PROBE([id, o:k, n])';
    CREATE FUNCTION g(most INT) RETURNS TABLE (n INT) AS 'SELECT n FROM t WHERE n <= most ORDER BY n')");
  Context context(test.home.services(), test.caller(), Context::Mode::Read);
  const auto call = [&](const char* name, const char* arguments) {
    return dump(
        session::call_function(context, context.find(catalog::Kind::Function, {{name}}), Json::parse(arguments)));
  };
  EXPECT_EQ(call("F", R"([{"id": "a'", "o": {"k": 1}}, {"O": {"k": 2}, "Id": "b"}, {"id": null, "o": {"k": 3}}])"),
            R"([["a'",1,2],["b",2,2],[null,3,2]])");
  EXPECT_EQ(call("G", R"([{"most": 1}, {"most": -1}])"), R"([[{"N":0},{"N":1}],[]])");
  EXPECT_EQ(failure([&] { call("G", R"([{"least": 1}])"); }), R"(D.PUBLIC.G has no parameter "least")");
}

}  // namespace
}  // namespace glossa
