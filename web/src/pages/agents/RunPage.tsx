// One eval run: its scores, and for each case what was expected beside what came.

import { Link } from "wouter";
import { useRead, useRecords } from "../../api/hooks";
import { records, sql } from "../../api/sql";
import { useParameter } from "../../app/url";
import { Button, Segments } from "../../ui/controls";
import { counted, dateTime, grouped } from "../../ui/format";
import { Dialog } from "../../ui/forms";
import { Card, Code, Facts, Notice, Page, Stat } from "../../ui/layout";
import { ResultTable } from "../../ui/ResultTable";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { type Run, runHref } from "./Evals";
import { money, openTurn, percent, State, stateWord } from "./shared";
import { TurnDrawer } from "./Turn";

interface Side {
  outcome: string;
  text?: string;
  interpretation?: string;
  sql?: string;
  columns?: string[];
  rows?: unknown[][];
  row_count?: number;
  definitions?: string[];
  tools?: string[];
}

interface Verdict {
  id: string;
  verdict: string;
  question: string;
  reason: string | null;
  change: "regressed" | "fixed" | null;
  turn_id: number | null;
  expected: Side | null;
  actual: Side | null;
}

function Rows({ side: { columns, rows = [], row_count: count = rows.length } }: { side: Side }) {
  const text = (cell: unknown) =>
    cell === null ? null : typeof cell === "object" ? JSON.stringify(cell) : String(cell);
  const result = {
    columns: (rows[0] ?? []).map((_, at) => ({
      name: columns?.[at] ?? `Column ${at + 1}`,
      type: rows.some((row) => typeof row[at] === "number") ? "fixed" : "text",
    })),
    rows: rows.map((row) => row.map(text)),
  };
  return (
    <>
      {rows.length > 0 && <ResultTable result={result} />}
      <small className="muted">
        {count > rows.length && `The first ${rows.length} of `}
        {counted(count, "row")}
      </small>
    </>
  );
}

function SideCard({ title, side }: { title: string; side: Side }) {
  const hasRows = side.outcome === "answer" && side.rows;
  return (
    <Card title={title} actions={<State of={side.outcome} />}>
      {hasRows ? <Rows side={side} /> : side.text && <p className="prose">{side.text}</p>}
      <Facts
        facts={[
          ["Read as", side.interpretation],
          ["Cites", side.definitions?.join(", ")],
          ["Tools", side.tools?.join(", ")],
        ]}
      />
      {side.sql && <Code>{side.sql}</Code>}
    </Card>
  );
}

function Comparison({ verdict }: { verdict: Verdict }) {
  const { expected, actual, turn_id: turn } = verdict;
  return (
    <>
      <p className="prose asked">{verdict.question}</p>
      <div className="row wrap">
        <State of={verdict.verdict} />
        {verdict.change && <State of={verdict.change} />}
        <span className="grow" />
        {turn ? <Button onClick={() => openTurn(turn)}>Open the turn</Button> : null}
      </div>
      {verdict.reason && <Notice tone={verdict.verdict === "right" ? "neutral" : "warn"}>{verdict.reason}</Notice>}
      <div className="columns">
        {expected && <SideCard title="Expected" side={expected} />}
        {actual && <SideCard title="Actual" side={actual} />}
      </div>
    </>
  );
}

const COLUMNS: TableColumn<Verdict>[] = [
  { title: "Question", cell: (row) => row.question },
  { title: "Verdict", width: 110, cell: (row) => <State of={row.verdict} /> },
  { title: "Change", width: 110, minor: true, cell: (row) => row.change && <State of={row.change} /> },
  { title: "Why", minor: true, cell: (row) => row.reason },
];

const FILTERS = ["regressed", "wrong", "declined", "clarified", "broken", "skipped", "fixed", "right"];

function Verdicts({ verdicts }: { verdicts: Verdict[] }) {
  const [filter, setFilter] = useParameter("show");
  const [id, setId] = useParameter("case");
  const having = (wanted: string) => verdicts.filter((one) => !wanted || [one.verdict, one.change].includes(wanted));
  const choices = ["", ...FILTERS]
    .filter((one) => having(one).length > 0)
    .map((one) => [one, `${stateWord(one || "all")} ${grouped(having(one).length)}`] as const);
  const open = verdicts.find((one) => one.id === id);
  return (
    <>
      <div className="row wrap">
        <Segments label="Show" choices={choices} value={filter} onChange={setFilter} />
      </div>
      <Table label="Cases" columns={COLUMNS} rows={having(filter)} onOpen={(row) => setId(row.id)} fill />
      {open && (
        <Dialog title={`Case ${open.id}`} size="wide" onClose={() => setId("")}>
          <Comparison verdict={open} />
        </Dialog>
      )}
    </>
  );
}

function Scores({ run }: { run: Run }) {
  const before = run.previous_run && (
    <>
      {run.regressed} regressed, {run.fixed} fixed since{" "}
      <Link href={runHref(run.previous_run)}>run {run.previous_run}</Link>
    </>
  );
  return (
    <div className="tiles">
      <Stat label="Right" value={`${grouped(run.right)} of ${grouped(run.cases)}`} note={before} />
      <Stat label="Accuracy" value={percent(run.accuracy)} note="right, of those answered" />
      <Stat label="Completeness" value={percent(run.completeness)} note="answered, of the answerable" />
      <Stat label="Restraint" value={percent(run.restraint)} note="held back, where it should" />
      <Stat label="Cost per question" value={money(run.cost_per_question)} />
    </div>
  );
}

export function RunPage() {
  const id = Math.trunc(Number(useParameter("id")[0])) || 0;
  return <ShownRun key={id} id={id} />;
}

function ShownRun({ id }: { id: number }) {
  const listing = useRecords<Run>(sql`SHOW EVAL RUNS BEFORE ${id + 1} LIMIT 1`, {
    poll: (rows) => rows?.[0]?.status === "running",
  });
  const run = listing.data?.find((one) => one.id === id);
  const verdicts = useRead(
    listing.isPending ? null : ["verdicts", id, run?.done],
    (signal) => records<Verdict>(sql`DESCRIBE EVAL RUN ${id}`, signal),
    { keep: true },
  );
  return (
    <Page
      title={`Run ${id}`}
      crumbs={[
        ["Agents", "/agents"],
        ["Evals", "/agents/evals"],
      ]}
      badges={run && <State of={run.status} />}
      subtitle={run && `${run.suite} against ${run.target} · as ${run.role} · ${dateTime(run.started_on)}`}
    >
      {run && <Scores run={run} />}
      <Loaded query={verdicts} empty={<Empty title="No case has been run" />}>
        {(rows) => <Verdicts verdicts={rows} />}
      </Loaded>
      <TurnDrawer />
    </Page>
  );
}
