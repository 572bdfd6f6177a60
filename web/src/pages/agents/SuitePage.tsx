import { Plus, Trash2, Upload, X } from "lucide-react";
import { useState } from "react";
import { useRecords } from "../../api/hooks";
import { fullName, spoken } from "../../api/names";
import { nameOf, object } from "../../api/objects";
import { run, sql } from "../../api/sql";
import { go, useParameter } from "../../app/url";
import { Dialog, DialogButton, Field, FormDialog, SelectField, TextArea } from "../../ui/forms";
import { Card, Code, Page } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { RunButton, Runs, useSuites } from "./Evals";
import { useOutsideAgents } from "./shared";

interface Case {
  id: string;
  question: string;
  expect: string;
  view: string | null;
  case: object;
}

interface SuiteProps {
  name: string;
  onClose: () => void;
}

const EXPECTATIONS = [
  ["answer", "An answer with these rows"],
  ["definition", "A definition"],
  ["clarify", "A question back"],
  ["decline", "A decline"],
] as const;

const addCases = (name: string, lines: string) => run(sql`ALTER EVAL SUITE ${object(name)} ADD CASES ${lines}`);

function CaseDialog({ name, views, onClose }: SuiteProps & { views: string[] }) {
  const [expect, setExpect] = useState("answer");
  function add({ question, gold_sql, view, definition }: Record<string, string>) {
    const definitions = definition ? [definition] : undefined;
    const id = Date.now().toString(36);
    return addCases(name, JSON.stringify({ id, question, expect, gold_sql, view: view || undefined, definitions }));
  }
  return (
    <FormDialog title="Add a case" submit="Add" size="wide" onSubmit={add} onClose={onClose}>
      <Field label="Question" name="question" required />
      <div className="fields">
        <SelectField
          label="Expect"
          choices={EXPECTATIONS}
          value={expect}
          onChange={(event) => setExpect(event.target.value)}
        />
        {views.length > 1 && <SelectField label="Ask through" name="view" choices={views} />}
      </div>
      {expect === "answer" && (
        <TextArea label="SQL that gives the right rows" name="gold_sql" className="mono" rows={6} required />
      )}
      {(expect === "answer" || expect === "definition") && (
        <Field label="Definition that it must cite" name="definition" hint="Optional, as domain.node" />
      )}
    </FormDialog>
  );
}

function UploadDialog({ name, onClose }: SuiteProps) {
  const add = async ({ file }: { file: File }) => addCases(name, await file.text());
  return (
    <FormDialog title="Upload cases" submit="Add" onSubmit={add} onClose={onClose}>
      <Field label="Cases" name="file" type="file" required hint="A question set as JSON Lines" />
    </FormDialog>
  );
}

function Cases({ name, cases, views }: { name: string; cases: Case[]; views: string[] }) {
  const [shown, setShown] = useParameter("case");
  const open = cases.find((one) => one.id === shown);
  const remove = ({ id, question }: Case, close: () => void) => (
    <FormDialog
      title="Remove this case?"
      submit="Remove"
      danger
      onSubmit={() => run(sql`ALTER EVAL SUITE ${object(name)} DROP CASE ${id}`)}
      onClose={close}
    >
      <p className="prose">{question}</p>
    </FormDialog>
  );
  const columns: TableColumn<Case>[] = [
    { title: "Question", share: 3, cell: (row) => row.question },
    { title: "Expects", width: 100, cell: (row) => spoken(row.expect) },
    { title: "Id", minor: true, cell: (row) => row.id },
    {
      title: "",
      width: 44,
      cell: (row) => (
        <DialogButton key={row.id} icon={X} label="Remove the case" dialog={(close) => remove(row, close)} />
      ),
    },
  ];
  const actions = (
    <>
      <DialogButton icon={Upload} dialog={(close) => <UploadDialog name={name} onClose={close} />}>
        Upload
      </DialogButton>
      <DialogButton icon={Plus} dialog={(close) => <CaseDialog name={name} views={views} onClose={close} />}>
        Add a case
      </DialogButton>
    </>
  );
  return (
    <Card title="Cases" actions={actions}>
      {cases.length > 0 ? (
        <Table label="Cases" columns={columns} rows={cases} onOpen={(row) => setShown(row.id)} />
      ) : (
        <p className="muted">None yet. Add one here, or save an answer as an eval case in Ask.</p>
      )}
      {open && (
        <Dialog title={open.id} size="wide" onClose={() => setShown("")}>
          <Code>{JSON.stringify(open.case, null, 2)}</Code>
        </Dialog>
      )}
    </Card>
  );
}

export function SuitePage() {
  const [name] = useParameter("name");
  const suite = useSuites().data?.find((one) => nameOf(one) === name);
  const outside = useOutsideAgents().data?.find((one) => suite?.target === fullName(one.name));
  const cases = useRecords<Case>(sql`DESCRIBE EVAL SUITE ${object(name)}`);
  const drop = (close: () => void) => (
    <FormDialog
      title={`Delete ${name}?`}
      submit="Delete"
      danger
      onSubmit={() => run(sql`DROP EVAL SUITE ${object(name)}`).then(() => go("/agents/evals"))}
      onClose={close}
    >
      <p>Its cases go with it. This cannot be undone.</p>
    </FormDialog>
  );
  const actions = suite && (
    <>
      <DialogButton icon={Trash2} dialog={drop}>
        Delete
      </DialogButton>
      {suite.cases > 0 && <RunButton suite={suite} />}
    </>
  );
  return (
    <Page
      title={name || "Suite"}
      crumbs={[
        ["Agents", "/agents"],
        ["Evals", "/agents/evals"],
      ]}
      subtitle={[suite?.target && `For ${suite.target}`, suite?.comment].filter(Boolean).join(" · ")}
      actions={actions}
    >
      <Loaded query={cases}>
        {(rows) => (
          <>
            <Cases name={name} cases={rows} views={outside?.semantic_views ?? []} />
            <Runs scope={sql`OF EVAL SUITE ${object(name)}`} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
