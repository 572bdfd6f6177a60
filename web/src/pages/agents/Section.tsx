import { Bot, Plus } from "lucide-react";
import { useLocation } from "wouter";
import { fullName } from "../../api/names";
import { nameOf } from "../../api/objects";
import { go } from "../../app/url";
import { LinkButton, Tabs } from "../../ui/controls";
import { dateTime, grouped } from "../../ui/format";
import { Badge, Page } from "../../ui/layout";
import { Empty, ErrorNotice, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { Concepts } from "./Concepts";
import { Evals } from "./Evals";
import { FeedbackQueue } from "./Feedback";
import { Logs } from "./Logs";
import { Cost, type Figures, useReport, Users } from "./reports";
import { agentHref, money, NONE, percent, PeriodSelect, useOutsideAgents, useOwnAgents } from "./shared";
import { TurnDrawer } from "./Turn";

interface Row {
  name: string;
  outside: boolean;
  comment: string | null;
  figures?: Figures;
}

const COLUMNS: TableColumn<Row>[] = [
  { title: "Agent", cell: (row) => row.name },
  {
    title: "Runs",
    width: 100,
    minor: true,
    cell: (row) => <Badge tone={row.outside ? "neutral" : "accent"}>{row.outside ? "Outside" : "In Glossa"}</Badge>,
  },
  { title: "Comment", minor: true, cell: (row) => row.comment },
  { title: "Turns", width: 90, numeric: true, cell: (row) => grouped(row.figures?.turns ?? NONE) },
  { title: "Completeness", width: 112, numeric: true, cell: (row) => percent(row.figures?.completeness) },
  { title: "Users", width: 70, numeric: true, minor: true, cell: (row) => grouped(row.figures?.users ?? NONE) },
  { title: "Cost", width: 100, numeric: true, minor: true, cell: (row) => money(row.figures?.cost) },
  { title: "Last asked", width: 180, minor: true, cell: (row) => dateTime(row.figures?.last_asked) },
];

function AgentList() {
  const [own, outside, report] = [useOwnAgents(), useOutsideAgents(), useReport("AGENT")];
  const figures = new Map(report.data?.map((row) => [row.agent, row]));
  const row = (name: string, outside: boolean, comment: string | null) => ({
    name,
    outside,
    comment,
    figures: figures.get(name),
  });
  const data = own.data &&
    outside.data && [
      ...own.data.map((one) => row(nameOf(one), false, one.comment)),
      ...outside.data.map((one) => row(fullName(one.name), true, one.comment)),
    ];
  const empty = (
    <Empty icon={Bot} title="This role sees no agent">
      An agent answers questions from semantic views, in the ontology’s words. Add one, or add a Cortex Analyst that
      runs in Snowflake to follow its turns here.
    </Empty>
  );
  const refetch = () => Promise.all([own.refetch(), outside.refetch()]);
  return (
    <Loaded query={{ data, error: own.error ?? outside.error, refetch }} empty={empty}>
      {(rows) => (
        <>
          <div className="row">
            <PeriodSelect />
          </div>
          <ErrorNotice error={report.error} />
          <Table label="Agents" columns={COLUMNS} rows={rows} href={({ name }) => agentHref(name)} fill />
        </>
      )}
    </Loaded>
  );
}

const PAGES = [
  { path: "/agents", label: "Agents", Part: AgentList },
  { path: "/agents/logs", label: "Logs", Part: Logs },
  { path: "/agents/cost", label: "Cost", Part: Cost },
  { path: "/agents/users", label: "Users", Part: Users },
  { path: "/agents/evals", label: "Evals", Part: Evals },
  { path: "/agents/concepts", label: "Missing concepts", Part: Concepts },
  { path: "/agents/feedback", label: "Thumbs-downs", Part: FeedbackQueue },
];

export const SECTION_PATHS = PAGES.map(({ path }) => path);

/** The pages about all agents together. */
export function Section() {
  const [location] = useLocation();
  const page = PAGES.find(({ path }) => path === location.replace(/\/$/, ""));
  const choices = PAGES.map(({ path, label }) => [path, label] as const);
  return (
    <Page
      title="Agents"
      actions={
        <LinkButton kind="primary" icon={Plus} href="/agents/new">
          Add agent
        </LinkButton>
      }
      tabs={<Tabs label="Agents" choices={choices} value={page?.path ?? ""} onChange={go} />}
    >
      {page && <page.Part />}
      <TurnDrawer />
    </Page>
  );
}
