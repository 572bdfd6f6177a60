import { FileUp, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api } from "../../api/http";
import { fullName, nameParts } from "../../api/names";
import { json, type Result, sql } from "../../api/sql";
import { href } from "../../app/url";
import { IconButton, LinkButton } from "../../ui/controls";
import { counted } from "../../ui/format";
import { Checkbox, Field, Form, SelectField } from "../../ui/forms";
import { Badge, Card, Notice, Page } from "../../ui/layout";
import { ErrorNotice } from "../../ui/states";

const MOST_BYTES = 20 * 2 ** 20;

interface Entry {
  file: File;
  /** Its tables, with the rows added and the rows now. */
  loaded?: Result;
  error?: Error;
}

interface Project {
  view: string;
  agent: string;
  questions: string[];
  notes: string[];
}

/** `at` tells the file's own fields among the form's values. */
function send(file: File, into: string, values: Record<string, string>, at: number) {
  const options = ["encoding", "decimal", "date_format", "sheet", "header_row"].map((key) => [
    key,
    values[`${key} ${at}`],
  ]);
  const path = href("/api/web/files", {
    name: file.name,
    into,
    replace: values.replace && "true",
    ...Object.fromEntries(options),
  });
  const sent =
    file.size > MOST_BYTES
      ? Promise.reject(new Error("It is larger than 20 MiB. Load it with glossa load."))
      : api<Result>(path, { body: file });
  return sent.then(
    (result) => ({ loaded: result }),
    (error: Error) => ({ error }),
  );
}

export function Upload() {
  const [entries, setEntries] = useState<Entry[]>([]);
  const [done, setDone] = useState<{ project?: Project }>();
  function add(files: FileList | null) {
    const added = [...(files ?? [])];
    const others = entries.filter(({ file }) => !added.some((one) => one.name === file.name));
    setEntries([...others, ...added.map((file) => ({ file }))]);
    setDone(undefined);
  }

  async function load(values: Record<string, string>) {
    if (entries.length === 0) throw new Error("Choose at least one file.");
    const into = fullName(...nameParts(values.into ?? ""));
    if (nameParts(into).length !== 2) throw new Error("Write the schema as DATABASE.SCHEMA.");
    let failures = 0;
    for (const [at, { file, loaded }] of entries.entries()) {
      if (loaded) continue;
      const outcome = await send(file, into, values, at);
      if ("error" in outcome) failures++;
      setEntries((all) => all.map((entry) => (entry.file === file ? { file, ...outcome } : entry)));
    }
    if (failures > 0)
      throw new Error(
        `${counted(failures, "file")} could not be loaded. Say how each is read, or remove it, and try again.`,
      );
    setDone({ project: values.draft ? await json<Project>(sql`SELECT SYSTEM$START_PROJECT(${into})`) : undefined });
  }

  return (
    <Page
      title="Upload files"
      crumbs={[["Data", "/data"]]}
      subtitle="Each file becomes a table. From them, Glossa drafts a semantic view, definitions and an agent."
    >
      <div className="upload stack">
        <DropZone add={add} />
        {done ? (
          <>
            {entries.map((entry, at) => (
              <FileCard key={entry.file.name} {...entry} at={at} />
            ))}
            {done.project ? (
              <Started {...done.project} />
            ) : (
              <Notice tone="good">
                The files are loaded. <Link href="/data/tables">See the tables</Link>
              </Notice>
            )}
          </>
        ) : (
          <Form submit="Load" onSubmit={load}>
            {entries.map((entry, at) => (
              <FileCard
                key={entry.file.name}
                {...entry}
                at={at}
                remove={() => setEntries(entries.filter((other) => other !== entry))}
              />
            ))}
            <Field
              label="Schema"
              name="into"
              defaultValue="my_data.public"
              hint="As DATABASE.SCHEMA. It is created if it is missing."
              required
            />
            <Checkbox label="Draft a semantic view, definitions and an agent" name="draft" defaultChecked />
            <Checkbox label="Replace the rows of tables that exist" name="replace" />
          </Form>
        )}
      </div>
    </Page>
  );
}

function DropZone({ add }: { add: (files: FileList | null) => void }) {
  return (
    <label className="drop">
      <FileUp />
      <strong>Drop files here, or choose them</strong>
      <span className="muted">CSV, Excel, Parquet or JSON Lines, up to 20 MiB each</span>
      <input
        type="file"
        aria-label="Files"
        multiple
        onChange={({ target }) => {
          add(target.files);
          target.value = "";
        }}
      />
    </label>
  );
}

function FileCard({ file, loaded, error, at, remove }: Entry & { at: number; remove?: () => void }) {
  return (
    <div className="card stack file">
      <div className="row wrap">
        <strong className="grow">{file.name}</strong>
        {loaded?.rows.map((row) => (
          <Badge key={row.join()} tone="good">
            {counted(Number(row.at(-2)), "row")} into {row.at(-3)}
          </Badge>
        ))}
        {!loaded && <span className="muted">{Math.ceil(file.size / 1024)} KiB</span>}
        {!loaded && <IconButton icon={Trash2} label={`Remove ${file.name}`} onClick={remove} />}
      </div>
      {loaded?.warnings?.map(({ message }) => (
        <Notice key={message} tone="warn">
          {message}
        </Notice>
      ))}
      <ErrorNotice error={error} />
      {error && file.size <= MOST_BYTES && (
        <div className="fields">
          <SelectField
            label="Decimal mark"
            name={`decimal ${at}`}
            choices={[
              ["", "Find out"],
              [".", "Point"],
              [",", "Comma"],
            ]}
          />
          <Field label="Date format" name={`date_format ${at}`} placeholder="%d/%m/%Y" />
          <SelectField
            label="Encoding"
            name={`encoding ${at}`}
            choices={[["", "Find out"], "utf-8", "utf-16", "latin-1"]}
          />
          <Field label="Header row" name={`header_row ${at}`} type="number" min={1} />
          <Field label="Sheet" name={`sheet ${at}`} />
        </div>
      )}
    </div>
  );
}

function Started({ view, agent, questions, notes }: Project) {
  return (
    <Card title="Your project is ready">
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {questions.length > 0 && <h3>Questions to try</h3>}
      <div className="stack tight">
        {questions.map((q) => (
          <Link key={q} href={href("/ask", { agent, q })}>
            {q}
          </Link>
        ))}
      </div>
      <div className="form-actions">
        <LinkButton href={href("/data/view", { name: view })}>Review the view</LinkButton>
        <LinkButton kind="primary" href={href("/ask", { agent })}>
          Ask a question
        </LinkButton>
      </div>
    </Card>
  );
}
