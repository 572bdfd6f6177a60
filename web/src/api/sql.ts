// Statements through the SQL API. Values travel as bindings and names are quoted, so users' text never becomes SQL.

import { api } from "./http";
import { quoted } from "./names";

export interface Statement {
  text: string;
  values: Value[];
}
type Value = string | number | boolean | null;

/** sql`SHOW GRANTS TO ROLE ${name(role)}`: a value is bound, and a Statement is spliced in. */
export function sql(texts: TemplateStringsArray, ...parts: (Value | Statement)[]): Statement {
  const pieces = parts.map((part) => (typeof part === "object" && part ? part : { text: "?", values: [part] }));
  return {
    text: texts.map((text, at) => text + (pieces[at]?.text ?? "")).join(""),
    values: pieces.flatMap((piece) => piece.values),
  };
}

/** An object's name from its stored parts. */
export const name = (...parts: string[]): Statement => keywords(parts.map(quoted).join("."));

/** SQL as it stands: for the app's own words, never for what someone typed into a form. */
export const keywords = (text: string): Statement => ({ text, values: [] });

export const joined = (parts: Statement[], separator = ", "): Statement => ({
  text: parts.map((part) => part.text).join(separator),
  values: parts.flatMap((part) => part.values),
});

export interface Column {
  name: string;
  /** Snowflake's: fixed, real, text, boolean, date, timestamp_ntz, variant and so on. */
  type: string;
}
export interface Warning {
  code: string;
  message: string;
}
/** Cells are text, so that no digit is lost. */
export interface Result {
  columns: Column[];
  rows: (string | null)[][];
  warnings?: Warning[];
}

export const isNumeric = (column?: Column) => column?.type === "fixed" || column?.type === "real";

interface Reply {
  statementStatusUrl: string;
  resultSetMetaData?: { rowType: Column[]; partitionInfo: unknown[] };
  data: Result["rows"];
  warnings?: Warning[];
}

const FORMATS = {
  DATE_OUTPUT_FORMAT: "YYYY-MM-DD",
  TIME_OUTPUT_FORMAT: "HH24:MI:SS",
  TIMESTAMP_NTZ_OUTPUT_FORMAT: "YYYY-MM-DD HH24:MI:SS.FF3",
  TIMESTAMP_TZ_OUTPUT_FORMAT: 'YYYY-MM-DD"T"HH24:MI:SS.FF3TZH:TZM',
};

function binding(value: Value) {
  const number = Number.isInteger(value) ? "FIXED" : "REAL";
  const type = typeof value === "number" ? number : typeof value === "boolean" ? "BOOLEAN" : "TEXT";
  return { type, value: value === null ? null : String(value) };
}

/** Runs one statement, however long it takes, and fetches all its rows. */
export async function run({ text, values }: Statement, signal?: AbortSignal): Promise<Result> {
  const bindings = Object.fromEntries(values.map((value, at) => [at + 1, binding(value)]));
  let reply = await api<Reply>("/api/v2/statements", {
    body: { statement: text, bindings, parameters: FORMATS },
    signal,
  });
  while (!reply.resultSetMetaData) {
    await new Promise((resume) => setTimeout(resume, 1000));
    reply = await api<Reply>(reply.statementStatusUrl, { signal });
  }
  let rows = reply.data;
  for (let partition = 1; partition < reply.resultSetMetaData.partitionInfo.length; partition++) {
    rows = rows.concat((await api<Reply>(`${reply.statementStatusUrl}?partition=${partition}`, { signal })).data);
  }
  return { columns: reply.resultSetMetaData.rowType, rows, warnings: reply.warnings };
}

function typed(cell: string | null, column: Column): unknown {
  if (cell === null) return null;
  if (isNumeric(column)) return Number(cell);
  if (column.type === "boolean") return cell.toLowerCase() === "true";
  return ["variant", "object", "array"].includes(column.type) ? JSON.parse(cell) : cell;
}

/** Each row as an object: keys in lower case; numbers, booleans and VARIANTs as themselves; times as ISO text. */
export async function records<T>(statement: Statement, signal?: AbortSignal): Promise<T[]> {
  const { columns, rows } = await run(statement, signal);
  const fields = (row: Result["rows"][number]) =>
    columns.map((column, at) => [column.name.toLowerCase(), typed(row[at] ?? null, column)]);
  return rows.map((row) => Object.fromEntries(fields(row)) as T);
}

/** The JSON in the first cell, which is how a SYSTEM$ function answers. */
export async function json<T>(statement: Statement, signal?: AbortSignal): Promise<T> {
  return JSON.parse((await run(statement, signal)).rows[0]?.[0] ?? "null") as T;
}
