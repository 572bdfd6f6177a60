// A turn is the fold of its events, whether they arrive now or were kept in its thread.

import { api } from "../../api/http";
import type { Column, Result, Warning } from "../../api/sql";

/** One of the two is set. */
export interface Target {
  agent: string;
  view: string;
}

export interface Definition {
  name: string;
  kind: string;
  definition: string;
  formula: string | null;
  synonyms: string[];
  exclusions: string[];
}

export interface AnswerTable extends Result {
  columns: (Column & { measure?: "amount" | "fraction" })[];
  row_count: number;
  call: string;
  title: string;
  sql: string;
  chart: object | null;
  verified: boolean;
}

export interface Reply {
  outcome: "answer" | "definition" | "clarify" | "decline" | "error";
  text: string;
  choices: { reply: string; definition?: string }[];
  model_written?: boolean;
  /** Of a decline: the phrases that nothing defines or computes. */
  missing?: string[];
}

export type TurnEvent =
  | { type: "started"; thread_id: number; turn_id: number }
  | { type: "status"; message: string }
  | { type: "text"; text: string }
  | { type: "interpretation"; text: string }
  | { type: "model"; name: string; input_tokens: number; output_tokens: number }
  | { type: "tool_call"; id: string; name: string; input: string }
  | { type: "tool_result"; id: string; content: string; failed: boolean }
  | ({ type: "definition" } & Definition)
  | ({ type: "warning" } & Warning)
  | ({ type: "table" } & AnswerTable)
  | ({ type: "reply" } & Reply);

export interface Turn {
  key: string;
  question: string;
  target: Target;
  events: TurnEvent[];
  /** Its latest thumb. */
  positive?: boolean;
  /** While it is being answered. */
  stop?: () => void;
}

export const eventsOf = <Type extends TurnEvent["type"]>(turn: Turn, type: Type) =>
  turn.events.filter((event): event is Extract<TurnEvent, { type: Type }> => event.type === type);

export const idOf = (turn: Turn) => eventsOf(turn, "started")[0]?.turn_id;

export const plainReply = (outcome: Reply["outcome"], text: string): TurnEvent => ({
  type: "reply",
  outcome,
  text,
  choices: [],
});

interface Message {
  message_id: number;
  role: "user" | "assistant";
  message_payload: string;
}

interface Payload extends Partial<Target> {
  content: { type: string; text?: string }[];
  events?: TurnEvent[];
}

export const THREADS = "/api/v2/cortex/threads";
const PAGE = 100;

/** Oldest first. A reply that another client asked for, or that is withheld from this role, has only its text. */
export async function readThread(id: string, signal: AbortSignal): Promise<Turn[]> {
  const messages: Message[] = [];
  for (let more = true; more;) {
    const path = `${THREADS}/${encodeURIComponent(id)}?page_size=${PAGE}&last_message_id=${messages.at(-1)?.message_id ?? 0}`;
    const page = (await api<{ messages: Message[] }>(path, { signal })).messages;
    messages.push(...page);
    more = page.length > 0;
  }
  const turns: Turn[] = [];
  for (const { message_id, role, message_payload } of messages.reverse()) {
    const { content, events, agent = "", view = "" } = JSON.parse(message_payload) as Payload;
    const text = content.flatMap((item) => (item.type === "text" ? [item.text] : [])).join("\n\n");
    if (role === "user") turns.push({ key: String(message_id), question: text, target: { agent, view }, events: [] });
    else turns.at(-1)?.events.push(...(events ?? [plainReply("definition", text)]));
  }
  return turns;
}
