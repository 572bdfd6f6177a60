import { useMutation, useMutationState, useQueryClient } from "@tanstack/react-query";
import { RefreshCw, Upload } from "lucide-react";
import { useRecords } from "../../api/hooks";
import { object } from "../../api/objects";
import { records, sql, type Statement } from "../../api/sql";
import { useParameter } from "../../app/url";
import { Button } from "../../ui/controls";
import { counted, dateTime, grouped } from "../../ui/format";
import { DialogButton, Field, FormDialog } from "../../ui/forms";
import { Card, Notice, Stat } from "../../ui/layout";
import { Empty, ErrorNotice, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { type Scoped, State } from "./shared";

interface Reason {
  reason: string;
  rows: number;
  example: string | null;
}

interface Sync {
  id: number;
  started_on: string;
  status: string;
  read: number;
  stored: number;
  updated: number;
  unchanged: number;
  skipped: number;
  reasons: Reason[] | null;
  uncovered_models: string[] | null;
  error: string | null;
}

interface Order {
  agent: string;
  how?: Statement;
}

const SYNC = ["sync"];

/** A sync outlasts the page that starts it. */
export function useSync() {
  const client = useQueryClient();
  return useMutation({
    mutationKey: SYNC,
    mutationFn: ({ agent, how = sql`` }: Order) => records<Sync>(sql`SYNC EXTERNAL AGENT ${object(agent)} ${how}`),
    onSettled: () => client.invalidateQueries(),
  });
}

const COLUMNS: TableColumn<Sync>[] = [
  { title: "Started", cell: (row) => dateTime(row.started_on) },
  { title: "Status", width: 110, cell: (row) => <State of={row.status} /> },
  { title: "Read", width: 100, numeric: true, minor: true, cell: (row) => grouped(row.read) },
  { title: "Stored", width: 90, numeric: true, cell: (row) => grouped(row.stored) },
  { title: "Skipped", width: 100, numeric: true, minor: true, cell: (row) => grouped(row.skipped) },
];

const REASONS: TableColumn<Reason>[] = [
  { title: "Skipped because", cell: (row) => row.reason },
  { title: "Rows", width: 90, numeric: true, cell: (row) => grouped(row.rows) },
  { title: "Such as", minor: true, cell: (row) => row.example },
];

function Report({ shown }: { shown: Sync }) {
  const uncovered = shown.uncovered_models ?? [];
  return (
    <Card title={`Sync of ${dateTime(shown.started_on)}`} actions={<State of={shown.status} />}>
      {shown.error && <Notice tone="bad">{shown.error}</Notice>}
      <div className="tiles">
        <Stat label="Read" value={grouped(shown.read)} />
        <Stat
          label="Stored"
          value={grouped(shown.stored)}
          note={shown.updated > 0 && counted(shown.updated, "update")}
        />
        <Stat label="Unchanged" value={grouped(shown.unchanged)} />
        <Stat label="Skipped" value={grouped(shown.skipped)} />
      </div>
      {shown.reasons?.length ? <Table label="Skipped rows" columns={REASONS} rows={shown.reasons} /> : null}
      {uncovered.length > 0 && (
        <Notice tone="warn">
          The log has semantic models that this agent’s evals do not ask: {uncovered.join(", ")}
        </Notice>
      )}
    </Card>
  );
}

export function Syncs({ agent = "" }: Scoped) {
  const [chosen, setChosen] = useParameter("sync");
  const sync = useSync();
  const ordered = useMutationState({ filters: { mutationKey: SYNC } }).findLast(
    ({ variables }) => (variables as Order).agent === agent,
  );
  const isBusy = (rows?: Sync[]) => ordered?.status === "pending" || rows?.[0]?.status === "running";
  const syncs = useRecords<Sync>(sql`SHOW SYNCS OF EXTERNAL AGENT ${object(agent)}`, { poll: isBusy });
  const busy = isBusy(syncs.data);
  function start(how?: Statement) {
    setChosen("");
    sync.mutate({ agent, how });
  }
  const upload = (close: () => void) => (
    <FormDialog<{ file: File }>
      title="Upload turns"
      submit="Upload"
      onSubmit={async ({ file }) => start(sql`FROM ${await file.text()}`)}
      onClose={close}
    >
      <Field label="Turns" name="file" type="file" required hint="turns/v1 rows as JSON Lines" />
    </FormDialog>
  );
  return (
    <>
      <div className="row wrap">
        <Button kind="primary" icon={RefreshCw} busy={busy} onClick={() => start()}>
          Sync now
        </Button>
        <Button disabled={busy} onClick={() => start(sql`FULL`)}>
          Read everything again
        </Button>
        <DialogButton icon={Upload} disabled={busy} dialog={upload}>
          Upload
        </DialogButton>
      </div>
      {!syncs.data?.[0]?.error?.includes(ordered?.error?.message ?? "") && <ErrorNotice error={ordered?.error} />}
      <Loaded query={syncs} empty={<Empty icon={RefreshCw} title="It has not been synced yet" />}>
        {(rows) => {
          const shown = rows.find((row) => String(row.id) === chosen) ?? rows[0];
          return (
            <>
              {shown && <Report shown={shown} />}
              <Table label="Syncs" columns={COLUMNS} rows={rows} onOpen={(row) => setChosen(String(row.id))} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
