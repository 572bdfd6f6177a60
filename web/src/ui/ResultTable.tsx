import { useMemo } from "react";
import { type Column, isNumeric, type Result } from "../api/sql";
import { grouped } from "./format";
import { Notice } from "./layout";
import { Table, type TableColumn } from "./Table";

interface ResultTableProps {
  result: Result;
  fill?: boolean;
  /** By default, names and cells are shown as they came. */
  heading?: (column: Column) => string;
  show?: (cell: string, at: number) => string;
}

/** A query's rows, in columns as wide as their first cells need. */
export function ResultTable({ result, fill, heading, show }: ResultTableProps) {
  const columns = useMemo(() => {
    const sample = result.rows.slice(0, 200);
    return result.columns.map((column, at): TableColumn<Result["rows"][number]> => {
      const title = heading?.(column) ?? column.name;
      const text = (cell: string) => show?.(cell, at) ?? cell;
      const longest = Math.max(title.length, ...sample.map((row) => text(row[at] ?? "").length));
      return {
        title,
        numeric: isNumeric(column),
        width: Math.min(Math.max(longest * 8.2 + 28, 64), 480),
        cell: (row) => (row[at] == null ? <span className="faint">null</span> : text(row[at])),
      };
    });
  }, [result, heading, show]);
  return <Table label="Result" columns={columns} rows={result.rows} fill={fill} />;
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

// A spreadsheet would run text that starts like a formula.
function csvField(text: string | null, numeric: boolean) {
  if (text === null) return "";
  const safe = !numeric && /^\s*[=+\-@]|^[\t\r]/.test(text) ? `'${text}` : text;
  return /^$|[",;\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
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
