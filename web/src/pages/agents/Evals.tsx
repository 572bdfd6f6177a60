// Eval suites, and their runs over time.

import { useQueryClient } from "@tanstack/react-query";
import { FlaskConical, Play, Plus } from "lucide-react";
import { useState } from "react";
import { usePages, useRecords } from "../../api/hooks";
import { fullName, nameParts, storedName } from "../../api/names";
import { type Listed, nameOf, object, useListed, useSchemas } from "../../api/objects";
import { records, run, sql, type Statement } from "../../api/sql";
import { go, href } from "../../app/url";
import { dateTime, grouped } from "../../ui/format";
import { DialogButton, Field, FormDialog, SelectField } from "../../ui/forms";
import { Chart } from "../../ui/heavy";
import { Badge, Card } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { agentNamed, forAgent, percent, type Scoped, State, useAgentNames } from "./shared";

export interface Suite extends Listed {
  target_kind: string | null;
  target: string | null;
  cases: number;
}

export interface Run {
  id: number;
  started_on: string;
  status: string;
  suite: string;
  target: string;
  user: string | null;
  role: string;
  cases: number;
  done: number;
  right: number;
  wrong: number;
  accuracy: number | null;
  completeness: number | null;
  restraint: number | null;
  cost_per_question: number | null;
  regressed: number;
  fixed: number;
  previous_run: number | null;
}

export const useSuites = () => useListed<Suite>("EVAL SUITES");
export const suiteHref = (name: string) => href("/agents/suite", { name });
export const runHref = (id: number) => href("/agents/run", { id });

function Progress({ suite }: { suite: string }) {
  const latest = useRecords<Run>(sql`SHOW EVAL RUNS OF EVAL SUITE ${object(suite)} LIMIT 1`, { poll: () => true })
    .data?.[0];
  const going = latest?.status === "running" ? latest : undefined;
  return (
    <label className="row muted">
      <progress className="grow" max={going?.cases} value={going?.done} />
      {going ? `${grouped(going.done)} of ${grouped(going.cases)}` : "Starting"}
    </label>
  );
}

function RunDialog({ suite, agent, onClose }: Scoped & { suite?: Suite; onClose: () => void }) {
  const suites = useSuites().data ?? [];
  const agents = useAgentNames();
  const [running, setRunning] = useState("");
  const client = useQueryClient();
  async function execute(values: Record<string, string>) {
    const [name, against] = [values.suite ?? (suite ? nameOf(suite) : ""), agent ?? values.agent];
    const from = location.href;
    setRunning(name);
    const [made] = await records<Run>(
      sql`EXECUTE EVAL SUITE ${object(name)} ${against ? sql`AGAINST ${agentNamed(against)}` : sql``}`,
    ).finally(() => setRunning(""));
    await client.invalidateQueries({ refetchType: "none" });
    if (made && location.href === from) go(runHref(made.id));
  }
  const usual = suites.find((one) => one.target === agent);
  return (
    <FormDialog title="Run an eval" submit="Run" onSubmit={execute} onClose={onClose}>
      {!suite && (
        <SelectField
          label="Suite"
          name="suite"
          required
          choices={suites.map(nameOf)}
          defaultValue={usual && nameOf(usual)}
        />
      )}
      {!agent && (
        <SelectField
          label="Against"
          name="agent"
          choices={suite && !suite.target ? agents : [["", suite?.target ?? "What the suite is for"], ...agents]}
        />
      )}
      <p className="muted">
        Each question is asked in the role in use. Calls of a model, and outside messages, are paid for.
      </p>
      {running && <Progress suite={running} />}
    </FormDialog>
  );
}

export function RunButton(props: Scoped & { suite?: Suite }) {
  return (
    <DialogButton icon={Play} dialog={(close) => <RunDialog {...props} onClose={close} />}>
      Run an eval
    </DialogButton>
  );
}

function SuiteDialog({ agent, onClose }: Scoped & { onClose: () => void }) {
  const [schemas, agents] = [useSchemas().data ?? [], useAgentNames()];
  const home = agent && fullName(...nameParts(agent).slice(0, 2));
  async function create(values: { name: string; schema: string; agent?: string; comment: string; file: File }) {
    const name = fullName(...nameParts(values.schema), storedName(values.name));
    const cases = values.file.size > 0 ? sql`AS ${await values.file.text()}` : sql``;
    await run(
      sql`CREATE EVAL SUITE ${object(name)} ${forAgent(agent ?? values.agent)} COMMENT = ${values.comment} ${cases}`,
    );
    go(suiteHref(name));
  }
  return (
    <FormDialog title="New eval suite" submit="Create" onSubmit={create} onClose={onClose}>
      <div className="fields">
        <Field label="Name" name="name" required />
        <SelectField key={schemas.length} label="Schema" name="schema" required choices={schemas} defaultValue={home} />
      </div>
      {!agent && <SelectField label="For the agent" name="agent" choices={[...agents, ["", "Choose at each run"]]} />}
      <Field label="Comment" name="comment" />
      <Field label="Cases" name="file" type="file" hint="A question set as JSON Lines. You can also add cases later." />
    </FormDialog>
  );
}

export function Changes({ run }: { run: Run }) {
  return (
    <span className="row">
      {run.status !== "finished" && <State of={run.status} />}
      {run.regressed > 0 && <Badge tone="bad">{run.regressed} regressed</Badge>}
      {run.fixed > 0 && <Badge tone="good">{run.fixed} fixed</Badge>}
    </span>
  );
}

const SCORES = { Accuracy: "accuracy", Completeness: "completeness", Restraint: "restraint" } as const;
const PAGE = 100;

const LastPart = ({ of }: { of: string }) => <span title={of}>{/^[A-Z_"]/.test(of) ? nameParts(of).at(-1) : of}</span>;

const RUN_COLUMNS: TableColumn<Run>[] = [
  { title: "Run", width: 60, cell: (row) => row.id },
  { title: "Started", width: 166, cell: (row) => dateTime(row.started_on) },
  { title: "Suite", minor: true, cell: (row) => <LastPart of={row.suite} /> },
  { title: "Against", minor: true, cell: (row) => <LastPart of={row.target} /> },
  { title: "Right", width: 92, numeric: true, cell: (row) => `${grouped(row.right)} of ${grouped(row.cases)}` },
  ...Object.entries(SCORES).map(([title, score]) => ({
    title,
    width: title.length * 7 + 30,
    numeric: true,
    minor: true,
    cell: (row: Run) => percent(row[score]),
  })),
  { title: "Since the run before", width: 170, minor: true, cell: (row) => <Changes run={row} /> },
];

// Scores of different suites or agents are not on one line.
function scoresOverTime(runs: Run[]) {
  const values = runs.flatMap((one) =>
    Object.entries(SCORES).map(([score, key]) => ({
      run: one.id,
      started: dateTime(one.started_on),
      of: `${one.suite} against ${one.target}`,
      score,
      value: one[key],
    })),
  );
  return {
    data: { values },
    mark: { type: "line", point: { size: 50 } },
    encoding: {
      x: { field: "run", type: "ordinal", title: "Run" },
      y: { field: "value", type: "quantitative", title: null, scale: { domain: [0, 1] }, axis: { format: "%" } },
      color: { field: "score", title: null },
      // Equal scores would hide each other.
      strokeDash: {
        field: "score",
        title: null,
        scale: {
          range: [
            [1, 0],
            [8, 4],
            [2, 6],
          ],
        },
      },
      detail: { field: "of" },
      tooltip: [
        { field: "of", title: "Run of" },
        { field: "started", title: "Started" },
        { field: "score", title: "Score" },
        { field: "value", type: "quantitative", title: "Value", format: ".1%" },
      ],
    },
  };
}

/** `scope` narrows SHOW EVAL RUNS. */
export function Runs({ scope }: { scope: Statement }) {
  const runs = usePages<Run>(["runs", scope], PAGE, ({ last }, signal) =>
    records(sql`SHOW EVAL RUNS ${scope} ${last ? sql`BEFORE ${last.id}` : sql``} LIMIT ${PAGE}`, signal),
  );
  return (
    <Card title="Runs">
      <Loaded query={runs} empty={<p className="muted">None yet that this role may see.</p>}>
        {(rows) => {
          const finished = rows.filter((row) => row.status === "finished");
          return (
            <>
              {finished.length > 1 && <Chart label="Scores over time" spec={scoresOverTime(finished)} height={160} />}
              <Table label="Runs" columns={RUN_COLUMNS} rows={rows} href={(row) => runHref(row.id)} onEnd={runs.more} />
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

const SUITE_COLUMNS: TableColumn<Suite>[] = [
  { title: "Suite", cell: nameOf },
  { title: "Cases", width: 80, numeric: true, cell: (row) => grouped(row.cases) },
  { title: "For", minor: true, cell: (row) => row.target },
  { title: "Comment", minor: true, cell: (row) => row.comment },
];

export function Evals({ agent }: Scoped) {
  return (
    <Loaded query={useSuites()}>
      {(all) => {
        const suites = all.filter((suite) => !agent || suite.target === agent);
        const actions = (
          <>
            <DialogButton icon={Plus} dialog={(close) => <SuiteDialog agent={agent} onClose={close} />}>
              New suite
            </DialogButton>
            {all.length > 0 && <RunButton agent={agent} />}
          </>
        );
        return (
          <>
            <Card title="Suites" actions={actions}>
              {suites.length > 0 ? (
                <Table label="Suites" columns={SUITE_COLUMNS} rows={suites} href={(row) => suiteHref(nameOf(row))} />
              ) : (
                <Empty icon={FlaskConical} title="No suite yet">
                  A suite is a set of questions with their right answers. Run it after a change to see what broke.
                </Empty>
              )}
            </Card>
            <Runs scope={forAgent(agent)} />
          </>
        );
      }}
    </Loaded>
  );
}
