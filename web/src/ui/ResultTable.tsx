import { useMemo, useState } from "react";
import { type Column, isNumeric, type Result } from "../api/sql";
import { grouped, indented } from "./format";
import { Dialog } from "./forms";
import { Code, Notice } from "./layout";
import { Table, type TableColumn } from "./Table";

interface ResultTableProps {
  result: Result;
  fill?: boolean;
  /** By default, names and cells are shown as they came. */
  heading?: (column: Column) => string;
  show?: (cell: string, at: number) => string;
}

const LONGEST_CELL = 56;

/** A query's rows, in columns as wide as their first cells need. A longer cell opens in a dialog. */
export function ResultTable({ result, fill, heading, show }: ResultTableProps) {
  const [opened, setOpened] = useState<{ title: string; cell: string }>();
  const columns = useMemo(() => {
    const sample = result.rows.slice(0, 200);
    return result.columns.map((column, at): TableColumn<Result["rows"][number]> => {
      const title = heading?.(column) ?? column.name;
      const text = (cell: string) => show?.(cell, at) ?? cell;
      const longest = Math.max(title.length, ...sample.map((row) => text(row[at] ?? "").length));
      return {
        title,
        numeric: isNumeric(column),
        width: Math.max(Math.min(longest, LONGEST_CELL) * 8.2 + 28, 64),
        cell({ [at]: cell }) {
          if (cell == null) return <span className="faint">null</span>;
          if (cell.length <= LONGEST_CELL && !cell.includes("\n")) return text(cell);
          return (
            <button type="button" className="link long" onClick={() => setOpened({ title, cell })}>
              {cell.slice(0, 300)}
            </button>
          );
        },
      };
    });
  }, [result, heading, show]);
  return (
    <>
      <Table label="Result" columns={columns} rows={result.rows} fill={fill} />
      {opened && (
        <Dialog title={opened.title} size="wide" onClose={() => setOpened(undefined)}>
          <Code>{indented(opened.cell)}</Code>
        </Dialog>
      )}
    </>
  );
}

/** Says so if the server sent only the first rows. */
export function CutShort({ result: { rows, row_count: count } }: { result: Result & { row_count: number } }) {
  return (
    rows.length < count && (
      <Notice tone="warn">
        Only the first {grouped(rows.length)} of {grouped(count)} rows are shown, or downloaded.
      </Notice>
    )
  );
}

export function download(name: string, type: string, text: string) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(new Blob([text], { type })),
    download: name,
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

// A spreadsheet would run text that starts like a formula, with full-width signs too.
function csvField(text: string | null, numeric: boolean) {
  if (text === null) return "";
  const safe = !numeric && /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(text) ? `'${text}` : text;
  return /^$|[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export function downloadCsv(name: string, { columns, rows }: Result) {
  const numeric = columns.map(isNumeric);
  const lines = [
    columns.map((column) => csvField(column.name, false)),
    ...rows.map((row) => row.map((cell, at) => csvField(cell, numeric[at] ?? false))),
  ];
  // Without the byte order mark, Excel does not take it for UTF-8.
  download(`${name.slice(0, 80)}.csv`, "text/csv", `\uFEFF${lines.map((line) => `${line.join(",")}\r\n`).join("")}`);
}
