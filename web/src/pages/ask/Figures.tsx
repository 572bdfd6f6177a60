import { BadgeCheck, Download } from "lucide-react";
import { useState } from "react";
import { spoken } from "../../api/names";
import { type Column, isNumeric } from "../../api/sql";
import { IconButton, Segments } from "../../ui/controls";
import { counted, figure } from "../../ui/format";
import { Chart } from "../../ui/heavy";
import { Badge } from "../../ui/layout";
import { CutShort, downloadCsv, ResultTable } from "../../ui/ResultTable";
import type { AnswerTable } from "./turn";

const heading = (column: Column) => spoken(column.name);
const LOOKS = ["Chart", "Table"];

/** A result under its restatement: as figures if it is one row of them, else as a chart or a table. */
export function Figures({ table }: { table: AnswerTable }) {
  const { columns, rows, chart, title } = table;
  const [look, setLook] = useState("Chart");
  // Other numbers may be years or keys, which take no separators.
  function show(cell: string, at: number) {
    const measure = columns[at]?.measure;
    return measure && isNumeric(columns[at]) ? figure(cell, measure === "fraction") : cell;
  }
  const only = rows.length === 1 && columns.length <= 4 && columns.some(isNumeric) ? rows[0] : undefined;

  return (
    <section className="card stack figures">
      <div className="row wrap">
        <p className="restatement">{title ? title.charAt(0).toUpperCase() + title.slice(1) : "Result"}</p>
        {table.verified && (
          <Badge tone="good">
            <BadgeCheck /> Verified query
          </Badge>
        )}
        {rows.length > 1 && <small className="muted">{counted(table.row_count, "row")}</small>}
        {chart && <Segments label="Show as" choices={LOOKS} value={look} onChange={setLook} />}
        {rows.length > 0 && (
          <IconButton icon={Download} label="Download CSV" onClick={() => downloadCsv(title || "answer", table)} />
        )}
      </div>
      <CutShort result={table} />
      {only ? (
        <div className="row wrap big-figures">
          {columns.map((column, at) => (
            <div key={at}>
              <strong title={only[at] ?? undefined}>{only[at] == null ? "No data" : show(only[at], at)}</strong>
              {columns.length > 1 && <p className="muted">{heading(column)}</p>}
            </div>
          ))}
        </div>
      ) : chart && look === "Chart" ? (
        <Chart label={title} spec={{ ...chart, title: undefined }} />
      ) : rows.length > 0 ? (
        <ResultTable result={table} heading={heading} show={show} />
      ) : (
        <p className="muted">No rows.</p>
      )}
    </section>
  );
}
