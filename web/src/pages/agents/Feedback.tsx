// The stewards' queue of thumbs-downs.

import { CircleCheck } from "lucide-react";
import { useJson, usePages } from "../../api/hooks";
import { records, run, sql } from "../../api/sql";
import { setParameters, useParameter } from "../../app/url";
import { Button, Segments } from "../../ui/controls";
import { counted, dateTime } from "../../ui/format";
import { Dialog, DialogButton, FormDialog, TextArea } from "../../ui/forms";
import { Code, Notice } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { Thumb } from "./Logs";
import { forAgent, openTurn, type Scoped, State } from "./shared";
import { type Cited, Definitions, Part } from "./Turn";

interface Row {
  turn_id: number;
  given_on: string;
  user: string | null;
  target: string | null;
  question: string;
  message: string | null;
  status: string;
}

interface Complaint {
  turn_id: number;
  asked_at: string;
  user: string | null;
  target: string | null;
  question: string;
  outcome: string;
  interpretation: string | null;
  sql: string | null;
  feedback: { given_at: string; message: string; categories: string[] }[];
  definitions: Cited[];
  others: { user: string; turns: number; last_asked: string; turn_id: number }[];
  status: string;
  may_resolve: boolean;
  resolution: { by: string; at: string; note: string } | null;
}

const PAGE = 100;

const AGENT: TableColumn<Row> = { title: "Agent", minor: true, cell: (row) => row.target };
const COLUMNS: TableColumn<Row>[] = [
  { title: "Question", share: 2, cell: (row) => row.question },
  { title: "What they said", share: 2, minor: true, cell: (row) => row.message },
  { title: "Status", width: 100, cell: (row) => <State of={row.status} /> },
  AGENT,
  { title: "User", minor: true, cell: (row) => row.user },
  { title: "Given", width: 180, minor: true, cell: (row) => dateTime(row.given_on) },
];

const OTHERS: TableColumn<Complaint["others"][number]>[] = [
  { title: "User", cell: (row) => row.user },
  { title: "Turns", width: 80, numeric: true, cell: (row) => row.turns },
  { title: "Last asked", width: 180, minor: true, cell: (row) => dateTime(row.last_asked) },
];

function Shown({ complaint, onResolved }: { complaint: Complaint; onResolved: () => void }) {
  const { turn_id: id, resolution, others } = complaint;
  const resolve = (close: () => void) => (
    <FormDialog
      title="Resolve"
      submit="Resolve"
      onSubmit={({ note = "" }) => run(sql`SELECT SYSTEM$RESOLVE_FEEDBACK(${id}, ${note})`).then(onResolved)}
      onClose={close}
    >
      <TextArea label="What was done" name="note" required />
    </FormDialog>
  );
  return (
    <>
      <p className="prose asked">{complaint.question}</p>
      <div className="row wrap muted">
        <State of={complaint.outcome} />
        {[complaint.user, complaint.target, dateTime(complaint.asked_at)].filter(Boolean).join(" · ")}
      </div>
      {complaint.feedback.map(({ message, categories }, at) => (
        <p key={at} className="prose cited">
          <Thumb up={false} /> {[message, ...categories].filter(Boolean).join(" · ") || "No comment was left."}
        </p>
      ))}
      {resolution && (
        <Notice tone="good">
          Resolved by {resolution.by}, {dateTime(resolution.at)}
          <p className="prose">{resolution.note}</p>
        </Notice>
      )}
      <div className="row wrap">
        {complaint.may_resolve && complaint.status === "open" && (
          <DialogButton kind="primary" dialog={resolve}>
            Resolve
          </DialogButton>
        )}
        <Button onClick={() => openTurn(id)}>Open the turn</Button>
      </div>
      <Part title="Read as">{complaint.interpretation && <p className="prose">{complaint.interpretation}</p>}</Part>
      <Definitions cited={complaint.definitions} />
      <Part title="SQL">{complaint.sql && <Code>{complaint.sql}</Code>}</Part>
      <Part title={`${counted(others.length, "user")} got the same answer`}>
        {others.length > 0 && (
          <Table label="Other users" columns={OTHERS} rows={others} onOpen={(row) => openTurn(row.turn_id)} />
        )}
      </Part>
    </>
  );
}

const SCOPES = [
  ["", "Open"],
  ["all", "All"],
] as const;

export function FeedbackQueue({ agent }: Scoped) {
  const [all, setAll] = useParameter("show");
  const [id, setId] = useParameter("complaint");
  const queue = usePages<Row>(["feedback", agent, all], PAGE, ({ count }, signal) =>
    records(
      sql`SHOW FEEDBACK QUEUE ${all ? sql`ALL` : sql``} ${forAgent(agent)} LIMIT ${PAGE} OFFSET ${count}`,
      signal,
    ),
  );
  const complaint = useJson<Complaint>(id ? sql`SELECT SYSTEM$GET_FEEDBACK(${id})` : null);
  const empty = (
    <Empty icon={CircleCheck} title={all ? "No thumbs-downs" : "No thumbs-down is open"}>
      When someone marks an answer as wrong, it waits here with its definitions and SQL until a steward resolves it.
    </Empty>
  );
  return (
    <>
      <div className="row">
        <Segments label="Show" choices={SCOPES} value={all} onChange={setAll} />
      </div>
      <Loaded query={queue} empty={empty}>
        {(rows) => (
          <Table
            label="Thumbs-downs"
            columns={COLUMNS.filter((column) => !agent || column !== AGENT)}
            rows={rows}
            onOpen={(row) => setParameters({ complaint: row.turn_id }, { push: true })}
            onEnd={queue.more}
            fill
          />
        )}
      </Loaded>
      {id && (
        <Dialog title="Thumbs-down" size="drawer" onClose={() => setId("")}>
          <Loaded query={complaint}>{(found) => <Shown complaint={found} onResolved={() => setId("")} />}</Loaded>
        </Dialog>
      )}
    </>
  );
}
