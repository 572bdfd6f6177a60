import { MessageSquare, Trash2 } from "lucide-react";
import { useMemo } from "react";
import { useRead } from "../../api/hooks";
import { object } from "../../api/objects";
import { run, sql } from "../../api/sql";
import { go, href, useParameter } from "../../app/url";
import { LinkButton, SearchBox, Tabs } from "../../ui/controls";
import { counted } from "../../ui/format";
import { DialogButton, FormDialog } from "../../ui/forms";
import { Diagram } from "../../ui/heavy";
import { Badge, Card, Code, Page } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { Definition } from "./Definition";
import { describe, listed, memberName, ofKind, type Part } from "./description";
import { Explore } from "./Explore";

const TABS = [
  ["overview", "Overview"],
  ["explore", "Explore"],
  ["verified", "Verified queries"],
  ["definition", "Definition"],
] as const;

export function View() {
  const [view] = useParameter("name");
  const [tab, setTab] = useParameter("tab", "overview");
  const parts = useRead(["view", view], (signal) => describe(view, signal));
  const drop = () => run(sql`DROP SEMANTIC VIEW ${object(view)}`).then(() => go("/data"));
  const actions = (
    <>
      <DialogButton
        icon={Trash2}
        label="Drop view"
        dialog={(close) => (
          <FormDialog title={`Drop ${view}?`} submit="Drop" danger onClose={close} onSubmit={drop}>
            <p>This is final, and agents that use the view can no longer answer from it. Its tables stay.</p>
          </FormDialog>
        )}
      />
      <LinkButton kind="primary" icon={MessageSquare} href={href("/ask", { view })}>
        Ask
      </LinkButton>
    </>
  );
  function content(all: Part[]) {
    if (tab === "explore") return <Explore view={view} parts={all} />;
    if (tab === "definition") return <Definition key={view} view={view} />;
    return tab === "verified" ? <Verified queries={ofKind(all, "AI_VERIFIED_QUERY")} /> : <Overview parts={all} />;
  }
  return (
    <Page
      title={view}
      crumbs={[["Data", "/data"]]}
      subtitle={parts.data && ofKind(parts.data, "")[0]?.properties.COMMENT}
      actions={parts.data && actions}
      tabs={parts.data && <Tabs label="Semantic view" choices={TABS} value={tab} onChange={setTab} />}
    >
      <Loaded query={parts}>{content}</Loaded>
    </Page>
  );
}

const MEMBER_COLUMNS: TableColumn<Part>[] = [
  { title: "Name", cell: memberName, width: 240 },
  {
    title: "Kind",
    cell: ({ kind }) => <Badge tone={kind === "METRIC" ? "accent" : "neutral"}>{kind.toLowerCase()}</Badge>,
    width: 104,
  },
  {
    title: "Expression",
    cell: ({ properties: { EXPRESSION } }) => <code title={EXPRESSION}>{EXPRESSION}</code>,
    minor: true,
  },
  { title: "Synonyms", cell: ({ properties }) => listed(properties.SYNONYMS), width: 180, minor: true },
  { title: "Description", cell: ({ properties }) => properties.COMMENT, minor: true },
];

function diagramOf(parts: Part[]) {
  const count = (table: string, kind: string) =>
    counted(ofKind(parts, kind).filter((part) => part.table === table).length, kind.toLowerCase());
  return {
    boxes: ofKind(parts, "TABLE").map(({ name: table, properties: { PRIMARY_KEY } }) => ({
      id: table,
      title: table,
      lines: [
        PRIMARY_KEY ? `Key: ${listed(PRIMARY_KEY).toLowerCase()}` : "No key",
        `${count(table, "METRIC")}, ${count(table, "DIMENSION")}`,
      ],
    })),
    arrows: ofKind(parts, "RELATIONSHIP").map(({ table, properties }) => ({
      from: table,
      to: properties.REF_TABLE ?? "",
      label: listed(properties.FOREIGN_KEY).toLowerCase(),
    })),
  };
}

function Overview({ parts }: { parts: Part[] }) {
  const [words, setWords] = useParameter("q");
  const diagram = useMemo(() => diagramOf(parts), [parts]);
  const members = ofKind(parts, "METRIC", "DIMENSION", "FACT").filter((part) =>
    [memberName(part), part.properties.SYNONYMS, part.properties.COMMENT]
      .join(" ")
      .toLowerCase()
      .includes(words.toLowerCase()),
  );
  const columns = MEMBER_COLUMNS.filter(({ cell }) => members.some(cell));
  return (
    <>
      <Diagram label="Tables and relationships" {...diagram} />
      <SearchBox label="Search metrics and dimensions" value={words} onChange={setWords} />
      {members.length ? <Table label="Members" columns={columns} rows={members} /> : <Empty title="Nothing matches" />}
    </>
  );
}

function Verified({ queries }: { queries: Part[] }) {
  if (queries.length === 0) {
    return <Empty title="No verified queries">Under an answer that is right, choose “Save as verified query”.</Empty>;
  }
  return queries.map(({ name: key, properties: { QUESTION, SQL = "", VERIFIED_BY } }) => (
    <Card key={key} title={QUESTION} actions={VERIFIED_BY && <span className="muted">Verified by {VERIFIED_BY}</span>}>
      <Code>{SQL}</Code>
    </Card>
  ));
}
