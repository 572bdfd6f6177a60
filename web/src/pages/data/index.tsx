import "./data.css";
import { Plus, Upload as UploadIcon } from "lucide-react";
import { Route, Switch } from "wouter";
import { useRead } from "../../api/hooks";
import { fullName, nameParts } from "../../api/names";
import { type Listed, nameOf, object, useListed } from "../../api/objects";
import { run, sql } from "../../api/sql";
import { href, useParameter } from "../../app/url";
import { LinkButton, SearchBox } from "../../ui/controls";
import { dateTime } from "../../ui/format";
import { Dialog } from "../../ui/forms";
import { ResultTable } from "../../ui/ResultTable";
import { Empty, Loaded, NoSuchPage } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { DataPage } from "./DataPage";
import { NewView } from "./Definition";
import { Upload } from "./Upload";
import { View } from "./View";
import { Worksheet } from "./Worksheet";

export default function Data() {
  return (
    <Switch>
      <Route path="/data" component={Views} />
      <Route path="/data/view" component={View} />
      <Route path="/data/new" component={NewView} />
      <Route path="/data/tables" component={Tables} />
      <Route path="/data/upload" component={Upload} />
      <Route path="/data/worksheet" component={Worksheet} />
      <Route component={NoSuchPage} />
    </Switch>
  );
}

const COLUMNS: TableColumn<Listed>[] = [
  { title: "Name", cell: (one) => one.name, width: 190 },
  { title: "Schema", cell: (one) => `${one.database_name}.${one.schema_name}`, width: 170 },
  { title: "Description", cell: (one) => one.comment, minor: true },
  { title: "Owner", cell: (one) => one.owner, width: 160, minor: true },
  { title: "Created", cell: (one) => dateTime(one.created_on), width: 180, minor: true },
];

const upload = (
  <LinkButton kind="primary" icon={UploadIcon} href="/data/upload">
    Upload files
  </LinkButton>
);

function Listing({
  label,
  rows,
  ...opening
}: {
  label: string;
  rows: Listed[];
  href?: (one: Listed) => string;
  onOpen?: (one: Listed) => void;
}) {
  const [words, setWords] = useParameter("q");
  const found = rows.filter((one) => `${nameOf(one)} ${one.comment ?? ""}`.toLowerCase().includes(words.toLowerCase()));
  return (
    <>
      <SearchBox label={`Search ${label.toLowerCase()}`} value={words} onChange={setWords} />
      {found.length ? (
        <Table label={label} columns={COLUMNS} rows={found} fill {...opening} />
      ) : (
        <Empty title="Nothing matches" />
      )}
    </>
  );
}

function Views() {
  const views = useListed("SEMANTIC VIEWS");
  const empty = (
    <Empty title="No semantic views yet" action={upload}>
      A semantic view names the metrics and dimensions of some tables. Upload files, and one is drafted for you.
    </Empty>
  );
  return (
    <DataPage
      actions={
        <>
          <LinkButton icon={Plus} href="/data/new">
            New view
          </LinkButton>
          {upload}
        </>
      }
    >
      <Loaded query={views} empty={empty}>
        {(rows) => (
          <Listing label="Semantic views" rows={rows} href={(one) => href("/data/view", { name: nameOf(one) })} />
        )}
      </Loaded>
    </DataPage>
  );
}

function Tables() {
  const [open, setOpen] = useParameter("name");
  const tables = useListed("TABLES");
  const views = useListed("VIEWS");
  const both = {
    refetch: () => Promise.all([tables.refetch(), views.refetch()]),
    data: tables.data && views.data && [...tables.data, ...views.data],
    error: tables.error ?? views.error,
  };
  const sample = useRead(open ? ["sample", open] : null, (signal) =>
    run(sql`SELECT * FROM ${object(open)} LIMIT 100`, signal),
  );
  return (
    <DataPage actions={upload}>
      <Loaded query={both} empty={<Empty title="This role sees no tables" action={upload} />}>
        {(rows) => <Listing label="Tables" rows={rows} onOpen={(one) => setOpen(nameOf(one))} />}
      </Loaded>
      {open && (
        <Dialog title={open} size="drawer" onClose={() => setOpen("")}>
          <div className="row">
            <span className="muted grow">Up to 100 rows</span>
            <LinkButton
              href={href("/data/worksheet", { sql: `SELECT * FROM ${fullName(...nameParts(open))} LIMIT 100;` })}
            >
              Open in the worksheet
            </LinkButton>
          </div>
          <Loaded query={sample}>{(result) => <ResultTable result={result} fill />}</Loaded>
        </Dialog>
      )}
    </DataPage>
  );
}
