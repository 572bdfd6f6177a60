import { ThumbsDown, ThumbsUp, X } from "lucide-react";
import { usePages } from "../../api/hooks";
import { records, sql } from "../../api/sql";
import { useParameter } from "../../app/url";
import { Button, SearchBox, Select } from "../../ui/controls";
import { dateTime, duration } from "../../ui/format";
import { Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { NoTurns, openTurn, PeriodSelect, type Scoped, settings, State, stateWord, usePeriod } from "./shared";

interface Row {
  id: number;
  asked_at: string;
  agent: string | null;
  user: string | null;
  outcome: string;
  milliseconds: number | null;
  feedback: "up" | "down" | null;
  question: string;
  cursor: string;
}

const PAGE = 200;

export function Thumb({ up }: { up: boolean }) {
  const Icon = up ? ThumbsUp : ThumbsDown;
  return <Icon className={`thumb ${up ? "up" : "down"}`} role="img" aria-label={up ? "Thumbs up" : "Thumbs down"} />;
}

const AGENT: TableColumn<Row> = { title: "Agent", minor: true, cell: (row) => row.agent };
const COLUMNS: TableColumn<Row>[] = [
  { title: "Question", share: 3, cell: (row) => row.question },
  { title: "Outcome", width: 110, cell: (row) => <State of={row.outcome} /> },
  { title: "", width: 40, minor: true, cell: (row) => row.feedback && <Thumb up={row.feedback === "up"} /> },
  AGENT,
  { title: "User", minor: true, cell: (row) => row.user },
  {
    title: "Took",
    width: 84,
    numeric: true,
    minor: true,
    cell: (row) => (row.milliseconds === null ? "" : duration(row.milliseconds)),
  },
  { title: "Asked", width: 180, minor: true, cell: (row) => dateTime(row.asked_at) },
];

const OUTCOMES = ["answer", "definition", "clarify", "decline", "error"].map((one) => [one, stateWord(one)] as const);
const RATINGS = [
  ["", "Any feedback"],
  ["up", "Thumbs up"],
  ["down", "Thumbs down"],
  ["none", "No feedback"],
] as const;
const SURFACES = [
  ["", "Any surface"],
  ["web", "This app"],
  ["agents", "Agents API"],
  ["analyst", "Analyst API"],
  ["mcp", "MCP"],
  ["sql", "SQL"],
  ["cli", "Command line"],
  ["eval", "Eval runs"],
] as const;

export function Logs({ agent }: Scoped) {
  const [words, setWords] = useParameter("q");
  const [user, setUser] = useParameter("user");
  const [outcome, setOutcome] = useParameter("outcome");
  const [feedback, setFeedback] = useParameter("feedback");
  const [surface, setSurface] = useParameter("surface");
  const [conversation, setConversation] = useParameter("conversation");
  const chosen = {
    CONTAINS: words,
    USER: user,
    OUTCOME: outcome,
    FEEDBACK: feedback,
    SURFACE: surface,
    CONVERSATION: conversation,
  };
  const filters = { ...chosen, AGENT: agent, SINCE: usePeriod().since };
  const turns = usePages<Row>(["turns", filters], PAGE, ({ last }, signal) =>
    records(sql`SHOW TURNS ${settings({ ...filters, LIMIT: PAGE, AFTER: last?.cursor })}`, signal),
  );
  const empty = <NoTurns title={Object.values(chosen).some(Boolean) ? "No turn matches" : "No turns"} />;
  return (
    <>
      <div className="row wrap log-filters">
        <SearchBox label="Search questions" value={words} onChange={setWords} />
        <SearchBox label="User" value={user} onChange={setUser} />
        <Select label="Outcome" choices={[["", "Any outcome"], ...OUTCOMES]} value={outcome} onChange={setOutcome} />
        <Select label="Feedback" choices={RATINGS} value={feedback} onChange={setFeedback} />
        <Select label="Surface" choices={SURFACES} value={surface} onChange={setSurface} />
        <PeriodSelect />
        {conversation && (
          <Button icon={X} onClick={() => setConversation("")}>
            One conversation
          </Button>
        )}
      </div>
      <Loaded query={turns} empty={empty}>
        {(rows) => (
          <Table
            key={JSON.stringify(filters)}
            label="Turns"
            columns={COLUMNS.filter((column) => !agent || column !== AGENT)}
            rows={rows}
            onOpen={(row) => openTurn(row.id)}
            onEnd={turns.more}
            fill
          />
        )}
      </Loaded>
    </>
  );
}
