// Times Cube or Malloy on the job that driver.py sends.
const { readFileSync } = require("node:fs");

// Each loads the model, and gives the function that turns a query's text into SQL.
const peers = {
  async cube({ definition }) {
    const { compile, PostgresQuery } = require("@cubejs-backend/schema-compiler");
    const files = { localPath: () => ".", dataSchemaFiles: async () => [{ fileName: "model.js", content: definition }] };
    // Only templates and Python models need the native module, which npm does not hold.
    const compilers = await compile(files, { nativeInstance: { newJinjaEngine: () => ({}) } });
    return (text) => {
      const query = new PostgresQuery(compilers, { ...JSON.parse(text), timezone: "UTC", useNativeSqlPlanner: false });
      const [sql, values] = query.buildSqlAndParams();
      return sql.replace(/\$(\d+)/g, (_, position) => values[position - 1]);
    };
  },

  async malloy({ definition, columns }) {
    const { SingleConnectionRuntime } = require("@malloydata/malloy");
    const { BaseConnection } = require("@malloydata/malloy/connection");
    // Knows the tables' columns, and reaches no database.
    class Schemas extends BaseConnection {
      name = "db";
      dialectName = "duckdb";
      getDigest = () => "db";
      fetchTableSchema = async (name, tablePath) => {
        const fields = Object.entries(columns[tablePath]).map(([name, type]) => ({ name, type }));
        return { type: "table", name, tablePath, connection: "db", dialect: "duckdb", fields };
      };
    }
    const model = new SingleConnectionRuntime({ connection: new Schemas() }).loadModel(definition);
    await model.getModel();
    return (text) => model.loadQuery(text).getSQL();
  },
};

async function main() {
  const job = JSON.parse(readFileSync(0, "utf8"));
  const toSql = await peers[process.argv[2]](job);
  let literal = 0;
  const median = async (query) => {
    const times = [];
    for (const end = performance.now() + job.seconds * 1000; performance.now() < end; ) {
      const text = query.replace(job.literal, String(++literal));
      const start = performance.now();
      await toSql(text);
      times.push((performance.now() - start) / 1000);
    }
    return times.sort((a, b) => a - b)[times.length >> 1];
  };
  const timings = [];
  for (const query of job.queries) {
    await median(query);
    timings.push({ seconds: await median(query), sql: await toSql(query) });
  }
  process.stdout.write(`\n${JSON.stringify(timings)}\n`, () => process.exit());
}

main();
