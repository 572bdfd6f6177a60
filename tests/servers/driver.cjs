// Snowflake's Node driver against the server that test_drivers.py describes.
process.env.SNOWFLAKE_DISABLE_PLATFORM_DETECTION = "true";
const assert = require("node:assert/strict");
const { setTimeout } = require("node:timers/promises");
const snowflake = require("snowflake-sdk");

const given = JSON.parse(process.argv[2]);
snowflake.configure({ logLevel: "OFF", disableOCSPChecks: true });

function connect(options) {
  const connection = snowflake.createConnection({ account: "glossa", accessUrl: given.url, ...options });
  return new Promise((resolve, reject) => connection.connect((error) => (error ? reject(error) : resolve(connection))));
}

function run(connection, sqlText, options = {}, started = () => {}) {
  return new Promise((resolve, reject) => {
    const complete = (error, statement, rows) => (error ? reject(error) : resolve({ statement, rows }));
    started(connection.execute({ sqlText, complete, ...options }));
  });
}

async function main() {
  await assert.rejects(connect({ username: "node", password: "wrong" }), { code: "390100" });
  const byToken = await connect({ username: "admin", authenticator: "PROGRAMMATIC_ACCESS_TOKEN", token: given.token });
  assert.deepEqual((await run(byToken, "SELECT CURRENT_USER() AS u")).rows, [{ U: "ADMIN" }]);

  const connection = await connect({ username: "node", password: given.password, database: "alder" });
  await run(connection, "USE SCHEMA sales");
  await run(connection, "CREATE TABLE notes (n NUMBER(9,2), s TEXT, b BOOLEAN)");
  const binds = [[1.5, "it's", true], [-2, null, false]];
  const inserted = await run(connection, "INSERT INTO notes VALUES (?, ?, ?)", { binds });
  assert.equal(inserted.statement.getNumUpdatedRows(), 2);
  const read = "SELECT * FROM notes WHERE n < :1 ORDER BY n DESC";
  assert.deepEqual((await run(connection, read, { binds: [9], rowMode: "array" })).rows, binds);

  const typed = "SELECT '2026-01-02'::DATE d, '2026-01-02 03:04:05.6'::TIMESTAMP t, {'a': [1]} o, 'FF'::BINARY x";
  const [{ D, T, O, X }] = (await run(connection, typed)).rows;
  assert.deepEqual([D.toJSON(), T.toISOString()], ["2026-01-02", "2026-01-02T03:04:05.600Z"]);
  assert.deepEqual([O, [...X]], [{ a: [1] }, [255]]);

  const { rows } = await run(connection, given.many, { rowMode: "array" });
  assert.equal(rows.length, 360 * 360);
  assert.ok(rows.every(([n, text], i) => n === i + 1 && text === "é".repeat(20)));

  await assert.rejects(run(connection, "SELECT nope"), { code: "000904", sqlState: "42000" });
  const cancelSoon = (statement) => setTimeout(500).then(() => statement.cancel());
  await assert.rejects(run(connection, given.endless, {}, cancelSoon), { code: "000604" });

  const queryId = (await run(connection, "SELECT 7 AS n", { asyncExec: true })).statement.getQueryId();
  const later = await connection.getResultsFromQueryId({ queryId });
  assert.deepEqual(await later.streamRows().toArray(), [{ N: 7 }]);

  for (const open of [connection, byToken]) {
    assert.ifError(await new Promise((resolve) => open.destroy(resolve)));
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
