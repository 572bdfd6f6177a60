// The words that people asked about and that nothing defines, the most wanted first.

import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { usePages } from "../../api/hooks";
import { spoken } from "../../api/names";
import { records, run, sql } from "../../api/sql";
import { href } from "../../app/url";
import { Segments } from "../../ui/controls";
import { dateTime, grouped } from "../../ui/format";
import { DialogButton, FormDialog, SelectField, TextArea } from "../../ui/forms";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { toast } from "../../ui/toast";
import { KINDS, maySuggest, useDomains } from "../ontology/calls";
import { NodePicker } from "../ontology/dialogs";
import { forAgent, openTurn, PeriodSelect, type Scoped, State, usePeriod } from "./shared";

interface Concept {
  concept: string;
  people: number;
  turns: number;
  last_asked: string;
  status: string;
  node: string | null;
  example: string;
  turn_id: number;
}

const PAGE = 100;
const WAYS = [
  ["new", "A new node"],
  ["synonym", "A synonym of a node"],
] as const;

function DefineDialog({ concept, onClose }: { concept: Concept; onClose: () => void }) {
  const [way, setWay] = useState(concept.node ? "synonym" : "new");
  const domains = (useDomains().data?.domains ?? []).filter(maySuggest).map((domain) => domain.name);
  async function draft({ node, ...fields }: Record<string, string>) {
    if (way === "synonym" && !node) throw new Error("Choose the node.");
    const how = JSON.stringify(node ? { synonym_of: node } : fields);
    await run(sql`SELECT SYSTEM$DRAFT_CONCEPT(${concept.concept}, ${how})`);
    toast("Drafted. It waits in the ontology’s review queue.");
  }
  return (
    <FormDialog title={`Define “${concept.concept}”`} submit="Propose" onSubmit={draft} onClose={onClose}>
      <p className="muted prose">As in: {concept.example}</p>
      <div className="row">
        <Segments label="Define as" choices={WAYS} value={way} onChange={setWay} />
      </div>
      {way === "synonym" ? (
        <NodePicker label="Node" start={concept.node?.replace(/^[^.]*\./, "")} />
      ) : (
        <>
          <div className="fields">
            <SelectField label="Domain" name="domain" required choices={domains} />
            <SelectField label="Kind" name="kind" choices={KINDS.map((kind) => [kind, spoken(kind)] as const)} />
          </div>
          <TextArea label="Definition" name="definition" required />
        </>
      )}
    </FormDialog>
  );
}

const COLUMNS: TableColumn<Concept>[] = [
  { title: "Concept", share: 1.5, cell: (row) => row.concept },
  { title: "People", width: 72, numeric: true, cell: (row) => grouped(row.people) },
  { title: "Turns", width: 80, numeric: true, minor: true, cell: (row) => grouped(row.turns) },
  { title: "Status", width: 116, minor: true, cell: (row) => <State of={row.status} /> },
  { title: "As in", share: 2, minor: true, cell: (row) => row.example },
  {
    title: "Nearest node",
    share: 1.5,
    minor: true,
    cell: ({ node }) => node && <Link href={href("/ontology/node", { name: node })}>{node}</Link>,
  },
  { title: "Last asked", width: 170, minor: true, cell: (row) => dateTime(row.last_asked) },
];

export function Concepts({ agent }: Scoped) {
  const { since } = usePeriod();
  const mayDefine = useDomains().data?.domains.some(maySuggest);
  const scope = sql`${forAgent(agent)} ${since ? sql`SINCE ${since}` : sql``}`;
  const concepts = usePages<Concept>(["concepts", scope], PAGE, ({ count }, signal) =>
    records(sql`SHOW MISSING CONCEPTS ${scope} LIMIT ${PAGE} OFFSET ${count}`, signal),
  );
  const define: TableColumn<Concept> = {
    title: "",
    width: 88,
    cell: (row) =>
      row.status === "open" && (
        <DialogButton key={row.concept} dialog={(close) => <DefineDialog concept={row} onClose={close} />}>
          Define
        </DialogButton>
      ),
  };
  const empty = (
    <Empty icon={CircleCheck} title="No concept is missing">
      When a question is declined for a word that nothing defines, the word is listed here, the most wanted first.
    </Empty>
  );
  return (
    <>
      <div className="row">
        <PeriodSelect />
      </div>
      <Loaded query={concepts} empty={empty}>
        {(rows) => (
          <Table
            label="Missing concepts"
            columns={mayDefine ? [...COLUMNS, define] : COLUMNS}
            rows={rows}
            onOpen={(row) => openTurn(row.turn_id)}
            onEnd={concepts.more}
            fill
          />
        )}
      </Loaded>
    </>
  );
}
