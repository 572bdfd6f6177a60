// What the section's pages share: names, filters of the log, and how figures and outcomes look.

import { useRecords } from "../../api/hooks";
import { fullName, nameParts, spoken } from "../../api/names";
import { nameOf, object, useListed } from "../../api/objects";
import { joined, keywords, sql } from "../../api/sql";
import { href, setParameters, useParameter } from "../../app/url";
import { Button, Select } from "../../ui/controls";
import { Badge, type Tone } from "../../ui/layout";
import { Empty } from "../../ui/states";

/** A part of a page: about one agent, by its full name, or without one about all that the role sees. */
export interface Scoped {
  agent?: string;
}

export interface OutsideAgent {
  name: string;
  connection: string | null;
  query: string | null;
  semantic_views: string[] | null;
  price_per_1000_messages: number | null;
  price_per_million_input_tokens: number | null;
  price_per_million_output_tokens: number | null;
  last_sync: string | null;
  owner: string;
  comment: string | null;
}

/** An outside agent belongs to the account, so its name has one part. */
export const isOutside = (agent: string) => nameParts(agent).length < 2;
export const agentNamed = (agent: string) =>
  sql`${keywords(isOutside(agent) ? "EXTERNAL AGENT" : "AGENT")} ${object(agent)}`;
export const forAgent = (agent?: string) => (agent ? sql`FOR ${agentNamed(agent)}` : sql``);
export const agentHref = (agent: string, tab?: string) => href("/agents/agent", { name: agent, tab });
export const openTurn = (turn: number) => setParameters({ turn }, { push: true });

/** KEY = value, for each that has one. */
export const settings = (values: Record<string, string | number | undefined>) =>
  joined(
    Object.entries(values).flatMap(([key, value]) => (value ? sql`${keywords(key)} = ${value}` : [])),
    " ",
  );

export const useOwnAgents = () => useListed("AGENTS");
export const useOutsideAgents = () => useRecords<OutsideAgent>(sql`SHOW EXTERNAL AGENTS`);

/** The full names of all agents, this account's and outside ones. */
export function useAgentNames() {
  const [own, outside] = [useOwnAgents().data ?? [], useOutsideAgents().data ?? []];
  return [...own.map(nameOf), ...outside.map((one) => fullName(one.name))];
}

const PERIODS = [
  { key: "24h", label: "Last 24 hours", grain: "HOUR", hours: 24 },
  { key: "7d", label: "Last 7 days", grain: "DAY", hours: 7 * 24 },
  { key: "30d", label: "Last 30 days", grain: "DAY", hours: 30 * 24 },
  { key: "90d", label: "Last 90 days", grain: "DAY", hours: 90 * 24 },
  { key: "all", label: "All time", grain: "MONTH", hours: 0 },
] as const;

export function usePeriod() {
  const [key] = useParameter("since");
  const period = PERIODS.find((one) => one.key === key) ?? PERIODS[2];
  return { ...period, since: period.hours ? period.key : "" };
}

export function PeriodSelect() {
  const [, setKey] = useParameter("since", "30d");
  const choices = PERIODS.map(({ key, label }) => [key, label] as const);
  return <Select label="Period" choices={choices} value={usePeriod().key} onChange={setKey} />;
}

export function NoTurns({ title = "No turns" }: { title?: string }) {
  const { since, label } = usePeriod();
  const widen = since && <Button onClick={() => setParameters({ since: "all" })}>Show all time</Button>;
  return (
    <Empty title={since ? `${title} in the ${label.toLowerCase()}` : title} action={widen}>
      A turn is a question and its reply. A role sees its user’s own, and all those of the agents that it may monitor.
    </Empty>
  );
}

export const NONE = "–";

/** Only all and nothing are shown as 100% and 0%. */
export function percent(share: number | null | undefined) {
  if (share == null) return NONE;
  const tenths = Math.round(share * 1000);
  return `${(share > 0 && share < 1 ? Math.min(Math.max(tenths, 1), 999) : tenths) / 10}%`;
}

/** In the currency that the prices are written in, which the server does not know. */
export function money(amount: number | null | undefined) {
  if (amount == null) return NONE;
  return amount.toLocaleString("en", {
    minimumFractionDigits: 2,
    maximumFractionDigits: amount < 1 ? 6 : 2,
  });
}

const STATES: Record<string, [string, Tone]> = {
  answer: ["Answered", "good"],
  definition: ["Defined", "good"],
  clarify: ["Asked back", "accent"],
  decline: ["Declined", "warn"],
  error: ["Error", "bad"],
  right: ["Right", "good"],
  wrong: ["Wrong", "bad"],
  declined: ["Declined", "warn"],
  clarified: ["Asked back", "warn"],
  broken: ["Broken", "bad"],
  regressed: ["Regressed", "bad"],
  fixed: ["Fixed", "good"],
  running: ["Running", "accent"],
  finished: ["Finished", "good"],
  failed: ["Failed", "bad"],
  stopped: ["Stopped", "warn"],
  interrupted: ["Interrupted", "warn"],
  open: ["Open", "warn"],
  drafted: ["Drafted", "accent"],
  defined: ["Defined", "good"],
  resolved: ["Resolved", "good"],
};

export const stateWord = (state: string) => STATES[state]?.[0] ?? spoken(state);

/** An outcome, a verdict or a status, as the server spells it. */
export function State({ of }: { of: string }) {
  return <Badge tone={STATES[of]?.[1]}>{stateWord(of)}</Badge>;
}
