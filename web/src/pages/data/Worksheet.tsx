import { useQueryClient } from "@tanstack/react-query";
import { Download, FolderOpen, Play, Square } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { events } from "../../api/http";
import { fullName, nameParts } from "../../api/names";
import { useSchemas } from "../../api/objects";
import type { Result } from "../../api/sql";
import { useDraft, useSession } from "../../app/session";
import { href, useParameter } from "../../app/url";
import { Button, IconButton, Select, ShareButton } from "../../ui/controls";
import type { Problem } from "../../ui/Editor";
import { counted, duration } from "../../ui/format";
import { Editor } from "../../ui/heavy";
import { Notice } from "../../ui/layout";
import { CutShort, downloadCsv, ResultTable } from "../../ui/ResultTable";
import { ErrorNotice } from "../../ui/states";
import { DataPage } from "./DataPage";
import { Problems } from "./Problems";

/** What USE and SET have left. The server reads it back. */
interface State {
  role?: string;
  database?: string;
  schema?: string;
}

type Outcome = Result & { row_count: number; verb: string; milliseconds: number };
type ScriptEvent = ({ type: "result" } & Outcome) | ({ type: "problem" } & Problem) | ({ type: "state" } & State);

interface Run {
  outcomes: Outcome[];
  problems: Problem[];
  error?: Error;
}

// USE ROLE changes the app's role, which draws every page anew. This takes the results across.
let handedOver: { user: string; run: Run } | undefined;

/** Runs scripts, each in the state that the last one left. */
function useScript() {
  const { user, role, takeRole } = useSession();
  const client = useQueryClient();
  const [kept, keep] = useDraft("worksheet state");
  const [last, setLast] = useState<Run>(handedOver?.user === user ? handedOver.run : { outcomes: [], problems: [] });
  const [abort, setAbort] = useState<AbortController>();
  const state = JSON.parse(kept ?? "{}") as State;
  const schema = state.database && state.schema ? fullName(state.database, state.schema) : "";
  useEffect(() => void (handedOver = undefined), []);

  async function execute(script: string, at?: number) {
    const controller = new AbortController();
    let now: Run = { outcomes: [], problems: [] };
    const update = (changes: Partial<Run>) => setLast((now = { ...now, ...changes }));
    update({});
    setAbort(controller);
    try {
      for await (const event of events<ScriptEvent>("/api/web/script", {
        body: { script, at, state },
        signal: controller.signal,
      })) {
        if (event.type === "result") update({ outcomes: [...now.outcomes, event] });
        if (event.type === "problem") update({ problems: [event] });
        if (event.type !== "state") continue;
        keep(JSON.stringify(event));
        if (!event.role || event.role === role) continue;
        handedOver = { user, run: now };
        takeRole(event.role);
      }
    } catch (error) {
      update({
        error: controller.signal.aborted
          ? new Error("Stopped. The statements that had ended stand.")
          : (error as Error),
      });
    }
    setAbort(undefined);
    void client.invalidateQueries();
  }

  function setSchema(next: string) {
    const [database = "", name = ""] = nameParts(next);
    keep(JSON.stringify({ ...state, database, schema: name }));
  }

  return { last, abort, execute, schema, setSchema };
}

function OpenFile({ onText }: { onText: (text: string) => void }) {
  const file = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={FolderOpen} label="Add a script from a file" onClick={() => file.current?.click()} />
      <input
        ref={file}
        type="file"
        hidden
        onChange={async ({ target }) => {
          onText(((await target.files?.[0]?.text()) ?? "").replaceAll("\r\n", "\n"));
          target.value = "";
        }}
      />
    </>
  );
}

export function Worksheet() {
  const { last, abort, execute, schema, setSchema } = useScript();
  const schemas = useSchemas().data ?? [];
  const [linked, setLinked] = useParameter("sql");
  const [draft, setDraft] = useDraft("worksheet");
  const [reveal, setReveal] = useState<Problem>();
  const [{ from, to }, setSelection] = useState({ from: 0, to: 0 });
  const text = draft ?? "";

  // SQL from a link or a file is added to what is there, and never run unasked.
  const add = (more: string) => setDraft(text.trim() ? `${text.trimEnd().replace(/;?$/, ";")}\n\n${more}` : more);
  const takeLinked = useEffectEvent(() => {
    const added = !text.includes(linked);
    if (added) add(linked);
    const line = added ? Infinity : text.slice(0, text.indexOf(linked)).split("\n").length;
    setReveal({ severity: "warning", message: "", line, length: 0 });
    setLinked("");
  });
  useEffect(() => void (linked && takeLinked()), [linked]);

  async function run(all: boolean) {
    if (abort || !text.trim()) return;
    // Blanks stand for what comes before a selection, so that an error's place is that in the editor.
    const script = all || from === to ? text : text.slice(0, from).replace(/[^\n]/g, " ") + text.slice(from, to);
    const at = !all && from === to ? new TextEncoder().encode(text.slice(0, from)).length : undefined;
    await execute(script, at);
  }

  return (
    <DataPage>
      <div className="row wrap">
        <Select
          label="Current schema"
          choices={[["", "No schema"], ...new Set([...schemas, schema].filter(Boolean))]}
          value={schema}
          onChange={setSchema}
        />
        <OpenFile onText={add} />
        <ShareButton label="Copy a link to this script" to={href("/data/worksheet", { sql: text })} />
        <span className="grow" />
        <div className="row">
          {abort ? (
            <Button icon={Square} onClick={() => abort.abort()}>
              Stop
            </Button>
          ) : (
            <Button disabled={!text.trim()} onClick={() => run(true)}>
              Run all
            </Button>
          )}
          <Button
            kind="primary"
            icon={Play}
            title="Ctrl-Enter"
            busy={abort !== undefined}
            disabled={!text.trim()}
            onClick={() => run(false)}
          >
            {from === to ? "Run statement" : "Run selection"}
          </Button>
        </div>
      </div>
      <Editor
        label="SQL"
        language="sql"
        placeholder="SHOW SEMANTIC VIEWS IN ACCOUNT;"
        value={text}
        onChange={setDraft}
        onSelect={(start, end) => setSelection({ from: start, to: end })}
        onRun={() => run(false)}
        problems={last.problems}
        reveal={reveal}
        fill
      />
      <ErrorNotice error={last.error} />
      <Problems problems={last.problems} reveal={setReveal} />
      {last.outcomes.length > 0 && <Outcomes outcomes={last.outcomes} />}
    </DataPage>
  );
}

function Outcomes({ outcomes }: { outcomes: Outcome[] }) {
  const [chosen, setChosen] = useState<number>();
  const at = chosen ?? outcomes.length - 1;
  const outcome = outcomes[at] as Outcome;
  const warnings = new Set(outcomes.flatMap((one) => one.warnings ?? []).map((warning) => warning.message));
  return (
    <section className="outcomes stack" aria-label="Results">
      <div className="row">
        {outcomes.length > 1 && (
          <Select
            label="Statement"
            choices={outcomes.map(({ verb }, index) => [String(index), `${index + 1} of ${outcomes.length}: ${verb}`])}
            value={String(at)}
            onChange={(index) => setChosen(Number(index))}
          />
        )}
        <span className="muted grow">
          {counted(outcome.row_count, "row")} in {duration(outcome.milliseconds)}
        </span>
        <IconButton icon={Download} label="Download CSV" onClick={() => downloadCsv("result", outcome)} />
      </div>
      {[...warnings].map((message) => (
        <Notice key={message} tone="warn">
          {message}
        </Notice>
      ))}
      <CutShort result={outcome} />
      <ResultTable key={at} result={outcome} fill />
    </section>
  );
}
