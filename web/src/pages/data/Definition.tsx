import { type ReactNode, useEffect, useState } from "react";
import { useChange, useRead } from "../../api/hooks";
import { api } from "../../api/http";
import { fullName, nameParts } from "../../api/names";
import { useSchemas } from "../../api/objects";
import { run, sql } from "../../api/sql";
import { useDraft } from "../../app/session";
import { go, href, useParameter } from "../../app/url";
import { Button, Select, useSettled } from "../../ui/controls";
import { Diff } from "../../ui/Diff";
import type { Problem } from "../../ui/Editor";
import { Dialog, DialogButton } from "../../ui/forms";
import { Editor } from "../../ui/heavy";
import { Badge, Page } from "../../ui/layout";
import { Empty, ErrorNotice, Loaded } from "../../ui/states";
import { toast } from "../../ui/toast";
import { Problems } from "./Problems";

const TEMPLATE = `name: my_view
description: What it is about.
tables:
  - name: orders
    base_table: { table: orders }
    primary_key: { columns: [order_id] }
    dimensions:
      - name: order_date
        expr: order_date
    metrics:
      - name: order_count
        expr: COUNT(*)
`;

export function Definition({ view }: { view: string }) {
  const stored = useRead(["yaml", view], async (signal) => {
    const { rows } = await run(sql`SELECT SYSTEM$READ_YAML_FROM_SEMANTIC_VIEW(${view})`, signal);
    return rows[0]?.[0] ?? "";
  });
  return <Loaded query={stored}>{(yaml) => <ViewEditor view={view} stored={yaml} />}</Loaded>;
}

export function NewView() {
  const schemas = useSchemas();
  const usual = schemas.data?.find((one) => !one.endsWith(".PUBLIC")) ?? schemas.data?.[0];
  const [schema, setSchema] = useParameter("schema", usual);
  const empty = (
    <Empty title="This role sees no schema">A semantic view lies in a schema. Upload files to make one.</Empty>
  );
  return (
    <Page title="New semantic view" crumbs={[["Data", "/data"]]}>
      <Loaded query={schemas} empty={empty}>
        {(names) => (
          <ViewEditor view={fullName(...nameParts(schema).slice(0, 2))} stored={TEMPLATE}>
            <Select label="Schema" choices={[...new Set([...names, schema])]} value={schema} onChange={setSchema} />
          </ViewEditor>
        )}
      </Loaded>
    </Page>
  );
}

interface Verdict {
  /** Null if there is an error. */
  name: string | null;
  problems: Problem[];
}

const NO_PROBLEMS: Problem[] = [];

/** `view` is the full name of the one to change, or only the schema of a new one. */
function ViewEditor({ view, stored, children }: { view: string; stored: string; children?: ReactNode }) {
  const [database, schema, replaces] = nameParts(view);
  const [draft, setDraft] = useDraft(replaces ? view : "new view");
  const [reveal, setReveal] = useState<Problem>();
  const text = draft ?? stored;
  const settled = useSettled(text, 400);
  const put = (yaml: string, check: boolean, signal?: AbortSignal) =>
    api<Verdict>("/api/web/semantic-views", { body: { yaml, database, schema, replaces, check }, signal });
  const verdict = useRead(draft === null ? null : ["check", view, settled], (signal) => put(settled, true, signal), {
    keep: true,
  });
  const problems = (draft !== null && verdict.data?.problems) || NO_PROBLEMS;
  const checked = draft !== null && settled === text && !verdict.isFetching;
  useEffect(() => void (draft === stored && setDraft(null)), [draft, stored, setDraft]);

  const save = useChange(async () => {
    const { name, problems: found } = await put(text, false);
    if (name === null) throw new Error(`Nothing was saved: ${found[0]?.message}`);
    toast(`Saved ${name}.`);
    return name;
  });
  function saved(name: string) {
    setDraft(null);
    go(href("/data/view", { name, tab: "definition" }), { replace: true });
  }
  function edit(next: string) {
    setDraft(next);
    save.reset();
  }

  return (
    <>
      <div className="row wrap">
        {children}
        <span className="grow row muted">
          {checked && verdict.data?.name && <Badge tone="good">No errors</Badge>}
          {draft === null && "It is checked against its tables as you type."}
        </span>
        {draft !== null && replaces && (
          <DialogButton
            kind="quiet"
            dialog={(close) => (
              <Dialog title="Changes" size="wide" onClose={close}>
                <Diff before={stored} after={text} by="lines" />
              </Dialog>
            )}
          >
            Show changes
          </DialogButton>
        )}
        <Button disabled={draft === null} onClick={() => edit(stored)}>
          Discard
        </Button>
        <Button
          kind="primary"
          disabled={draft === null}
          busy={save.isPending}
          onClick={() => save.mutate(undefined, { onSuccess: saved })}
        >
          Save
        </Button>
      </div>
      <Editor
        label="Definition"
        language="yaml"
        value={text}
        onChange={edit}
        problems={problems}
        reveal={reveal}
        fill
      />
      <ErrorNotice error={save.error ?? verdict.error} />
      <Problems problems={problems} reveal={setReveal} />
    </>
  );
}
