// One logged turn, in a drawer that any page of the section opens with its `turn` parameter.

import { Database, Sparkles, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useJson } from "../../api/hooks";
import { spoken } from "../../api/names";
import { sql, type Warning } from "../../api/sql";
import { href, useParameter } from "../../app/url";
import { counted, dateTime, duration, grouped } from "../../ui/format";
import { Dialog } from "../../ui/forms";
import { Badge, Code, Facts, Notice } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { Thumb } from "./Logs";
import { money, State } from "./shared";

interface Step {
  type: "tool" | "model" | "sql";
  name: string;
  start_ms: number | null;
  milliseconds: number | null;
  status: string | null;
  // An outside agent may log anything in these.
  input?: unknown;
  error?: unknown;
  sql?: string;
  rows?: number;
  input_tokens?: number;
  output_tokens?: number;
}

export interface Cited {
  name: string;
  definition: string;
  formula?: string;
  changed_since?: string[];
}

interface Turn {
  id: number;
  request_id: string;
  asked_at: string;
  milliseconds: number | null;
  agent: string | null;
  agent_type: string;
  view: string | null;
  user: string | null;
  role: string | null;
  surface: string | null;
  model: string | null;
  conversation: string | null;
  outcome: string;
  question: string;
  interpretation: string | null;
  answer: string | null;
  sql: string | null;
  error: { type: string; message: string } | null;
  missing: string[];
  verified_query: string | null;
  definitions: Cited[];
  warnings: Warning[];
  input_tokens: number | null;
  output_tokens: number | null;
  cost: string | null;
  timeline: Step[];
  feedback: { positive: boolean; message: string; user: string; given_at: string }[];
  withheld: boolean;
  extra: object | null;
}

export function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    children && (
      <section className="stack part">
        <h3>{title}</h3>
        {children}
      </section>
    )
  );
}

export function Definitions({ cited }: { cited: Cited[] }) {
  return (
    <Part title="Definitions, as they then stood">
      {cited.length > 0 &&
        cited.map(({ name, definition, formula, changed_since: changed }) => (
          <div key={name} className="cited">
            <div className="row wrap">
              <Link href={href("/ontology/node", { name })}>{name}</Link>
              {changed?.length ? <Badge tone="warn">Changed since: {changed.join(", ")}</Badge> : null}
            </div>
            <p className="prose">{definition}</p>
            {formula && <code className="prose muted">{formula}</code>}
          </div>
        ))}
    </Part>
  );
}

const STEP_ICONS = { tool: Wrench, model: Sparkles, sql: Database };
const pretty = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
const tokens = (input?: number | null, output?: number | null) =>
  (input || output || null) && `${grouped(input ?? 0)} in, ${grouped(output ?? 0)} out`;

function Timeline({ turn }: { turn: Turn }) {
  const end = (step: Step) => (step.start_ms ?? 0) + (step.milliseconds ?? 0);
  const whole = Math.max(turn.milliseconds ?? 0, ...turn.timeline.map(end)) || 1;
  const share = (milliseconds: number | null) => `${(100 * (milliseconds ?? 0)) / whole}%`;
  return (
    <ol className="timeline" aria-label="Timeline">
      {turn.timeline.map((step, at) => {
        const Icon = STEP_ICONS[step.type];
        return (
          <li key={at}>
            <details>
              <summary>
                <Icon />
                <span className="truncate">{step.name}</span>
                <span className={`span ${step.status === "failed" ? "failed" : step.type}`}>
                  {step.start_ms !== null && (
                    <i style={{ left: share(step.start_ms), width: share(step.milliseconds) }} />
                  )}
                </span>
                <small className="muted">{step.milliseconds !== null && duration(step.milliseconds)}</small>
              </summary>
              <div className="stack">
                <Facts
                  facts={[
                    ["Status", step.status && spoken(pretty(step.status))],
                    ["Error", step.error != null && pretty(step.error)],
                    ["Gave", step.rows != null && counted(step.rows, "row")],
                    ["Tokens", tokens(step.input_tokens, step.output_tokens)],
                  ]}
                />
                {step.input != null && <Code>{pretty(step.input)}</Code>}
                {step.sql && <Code>{step.sql}</Code>}
              </div>
            </details>
          </li>
        );
      })}
    </ol>
  );
}

function Shown({ turn }: { turn: Turn }) {
  const conversation = turn.conversation && (
    <Link href={href("/agents/logs", { conversation: turn.conversation, since: "all" })}>All its turns</Link>
  );
  return (
    <>
      <p className="prose asked">{turn.question}</p>
      <div className="row wrap muted">
        <State of={turn.outcome} />
        {[turn.user, dateTime(turn.asked_at), turn.milliseconds !== null && duration(turn.milliseconds)]
          .filter(Boolean)
          .join(" · ")}
      </div>
      {turn.error && <Notice tone="bad">{turn.error.message || turn.error.type}</Notice>}
      {turn.withheld && <Notice>Part of this turn is withheld: a domain or a policy keeps it from this role.</Notice>}
      {turn.warnings.map((warning, at) => (
        <Notice key={at} tone="warn">
          {pretty(warning.message)}
        </Notice>
      ))}
      <Part title="Read as">{turn.interpretation && <p className="prose">{turn.interpretation}</p>}</Part>
      <Part title="Reply">{turn.answer && <p className="prose">{turn.answer}</p>}</Part>
      <Part title="Feedback">
        {turn.feedback.length > 0 &&
          turn.feedback.map((one, at) => (
            <p key={at} className="prose">
              <Thumb up={one.positive} /> {one.message} <small className="muted">{dateTime(one.given_at)}</small>
            </p>
          ))}
      </Part>
      <Part title="Timeline">{turn.timeline.length > 0 && <Timeline turn={turn} />}</Part>
      <Definitions cited={turn.definitions} />
      <Part title="SQL">{turn.sql && <Code>{turn.sql}</Code>}</Part>
      <Part title="Details">
        <Facts
          facts={[
            [turn.agent_type === "semantic view" ? "Asked of" : "Agent", turn.agent],
            ["Semantic view", turn.view],
            ["Verified query", turn.verified_query],
            ["Missing", turn.missing.join(", ")],
            ["Role", turn.role],
            ["Surface", turn.surface],
            ["Model", turn.model],
            ["Tokens", tokens(turn.input_tokens, turn.output_tokens)],
            ["Cost", turn.cost !== null && money(Number(turn.cost))],
            ["Conversation", conversation],
            ["Request", turn.request_id],
          ]}
        />
        {turn.extra && (
          <details>
            <summary className="muted">All else that was logged</summary>
            <Code>{pretty(turn.extra)}</Code>
          </details>
        )}
      </Part>
    </>
  );
}

export function TurnDrawer() {
  const [id, setId] = useParameter("turn");
  const turn = useJson<Turn>(id ? sql`SELECT SYSTEM$GET_TURN(${id})` : null);
  return (
    id && (
      <Dialog title={`Turn ${id}`} size="drawer" onClose={() => setId("")}>
        <Loaded query={turn}>{(found) => <Shown turn={found} />}</Loaded>
      </Dialog>
    )
  );
}
