import { useState } from "react";
import { useChange } from "../../api/hooks";
import { api } from "../../api/http";
import { spoken } from "../../api/names";
import { nameOf, useListed } from "../../api/objects";
import type { Warning } from "../../api/sql";
import { href } from "../../app/url";
import { Button, LinkButton, Options, Segments } from "../../ui/controls";
import { grouped } from "../../ui/format";
import { Checkbox, Field, Form, SelectField } from "../../ui/forms";
import { Badge, Card, Notice, type Tone } from "../../ui/layout";
import { ErrorNotice } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { maySuggest, useDomains } from "./calls";
import { Section } from "./Section";

interface Source {
  file?: File;
  object?: string;
  domain: string;
  approve?: string;
}

interface Line {
  action: string;
  kind: string;
  name: string;
  source: string;
  note: string;
}

interface Report {
  results: Line[];
  warnings: Warning[];
}

function send({ file, object, domain, approve }: Source, plan: boolean) {
  const query = { name: file?.name, object, domain, approve: String(approve === "on"), plan: String(plan) };
  return api<Report>(href("/api/web/ontology-imports", query), { method: "POST", body: file });
}

const ACTIONS: Record<string, Tone> = {
  new: "good",
  update: "accent",
  reuse: "neutral",
  merge: "warn",
  unresolved: "warn",
  skip: "bad",
};

const COLUMNS: TableColumn<Line>[] = [
  { title: "Action", width: 110, cell: ({ action }) => <Badge tone={ACTIONS[action]}>{spoken(action)}</Badge> },
  { title: "Kind", width: 130, minor: true, cell: (line) => spoken(line.kind) },
  { title: "Name", cell: (line) => line.name },
  { title: "From", width: 160, minor: true, cell: (line) => line.source },
  { title: "Note", cell: (line) => line.note },
];

function Lines({ report }: { report: Report }) {
  const [action, setAction] = useState("");
  const having = (wanted: string) => report.results.filter((line) => !wanted || line.action === wanted);
  const choices = ["", ...Object.keys(ACTIONS)]
    .filter((one) => having(one).length > 0)
    .map((one) => [one, `${spoken(one || "all")} ${grouped(having(one).length)}`] as const);
  return (
    <>
      {report.warnings.map((warning, at) => (
        <Notice key={at} tone="warn">
          {warning.message}
        </Notice>
      ))}
      {report.results.length === 0 ? (
        <p className="muted">The source holds nothing to import.</p>
      ) : (
        <>
          <div className="row wrap">
            <Segments label="Action" choices={choices} value={action} onChange={setAction} />
          </div>
          <Table label="Import report" columns={COLUMNS} rows={having(action)} />
        </>
      )}
    </>
  );
}

function Preview({ source, report }: { source: Source; report: Report }) {
  const importing = useChange(() => send(source, false));
  const changes = report.results.some(({ action }) => action === "new" || action === "update");
  if (importing.data) {
    const drafted = importing.data.results.some((line) => line.note.startsWith("draft"));
    const next = (
      <LinkButton kind="primary" href={drafted ? "/ontology/review" : "/ontology"}>
        {drafted ? "Review the drafts" : "Browse"}
      </LinkButton>
    );
    return (
      <Card title="Imported" actions={next}>
        <Lines report={importing.data} />
      </Card>
    );
  }
  const confirm = (
    <Button kind="primary" disabled={!changes} busy={importing.isPending} onClick={() => importing.mutate()}>
      Import
    </Button>
  );
  return (
    <Card title="Preview" actions={confirm}>
      <p className="muted">{changes ? "Nothing has been changed yet." : "An import would change nothing."}</p>
      <ErrorNotice error={importing.error} />
      <Lines report={report} />
    </Card>
  );
}

const ORIGINS = [
  ["file", "A file"],
  ["view", "A semantic view"],
  ["table", "A table"],
] as const;

export function Import() {
  const [origin, setOrigin] = useState("file");
  const [preview, setPreview] = useState<{ source: Source; report: Report; at: number }>();
  const domains = (useDomains().data?.domains ?? []).filter(maySuggest).map((domain) => domain.name);
  const listed = useListed({ view: "SEMANTIC VIEWS", table: "TABLES" }[origin]);
  const objects = listed.data?.map(nameOf) ?? [];
  const choose = (next: string) => {
    setOrigin(next);
    setPreview(undefined);
  };
  return (
    <Section path="/ontology/import">
      <div className="stack reading-width">
        <Card title="Import a glossary">
          <div className="row">
            <Segments label="Source" choices={ORIGINS} value={origin} onChange={choose} />
          </div>
          {/* A preview stands for the choices that it was made with, so any change takes it away. */}
          <div onChange={() => setPreview(undefined)}>
            <Form<Source>
              submit="Preview"
              onSubmit={async (source) => setPreview({ source, report: await send(source, true), at: Date.now() })}
            >
              {origin === "file" ? (
                <Field
                  label="File"
                  name="file"
                  type="file"
                  required
                  hint="CSV or Excel with a name and a definition on each row; an export of Purview, OpenMetadata, Collibra or DataHub; or a dbt manifest"
                />
              ) : (
                <SelectField
                  key={origin}
                  label={origin === "view" ? "Semantic view" : "Table"}
                  name="object"
                  required
                  choices={[["", "Choose…"], ...objects]}
                />
              )}
              <Field
                label="Domain"
                name="domain"
                list="domain-names"
                hint="For every node. Leave it empty to take the domains that the source names."
              />
              <datalist id="domain-names">
                <Options choices={domains} />
              </datalist>
              <Checkbox label="Approve at once, where this role may" name="approve" />
              <ErrorNotice error={listed.error} />
            </Form>
          </div>
        </Card>
        {preview && <Preview key={preview.at} source={preview.source} report={preview.report} />}
      </div>
    </Section>
  );
}
