import { Download, MousePointerClick } from "lucide-react";
import { useState } from "react";
import { useRead } from "../../api/hooks";
import { fullName, nameParts, spoken } from "../../api/names";
import { isNumeric, keywords, name, records, type Result, run, sql } from "../../api/sql";
import { href, useParameter } from "../../app/url";
import { IconButton, LinkButton, SearchBox, Select } from "../../ui/controls";
import { counted, figure } from "../../ui/format";
import { Checkbox } from "../../ui/forms";
import { Code, Notice } from "../../ui/layout";
import { downloadCsv, ResultTable } from "../../ui/ResultTable";
import { Empty, Loaded } from "../../ui/states";
import { memberName, ofKind, type Part } from "./description";

const MOST_ROWS = 10_000;
const GRAINS = ["day", "week", "month", "quarter", "year"];

const isTime = (part: Part) => /^(DATE|TIMESTAMP)/.test(part.properties.DATA_TYPE ?? "");

function queryOf(view: string, metrics: Part[], dimensions: Part[], grain: string): string {
  const group = (part: Part) =>
    isTime(part) ? `DATE_TRUNC('${grain}', ${memberName(part)}) AS ${fullName(part.name)}` : memberName(part);
  return [
    "SELECT * FROM SEMANTIC_VIEW(",
    `  ${fullName(...nameParts(view))}`,
    dimensions.length && `  DIMENSIONS ${dimensions.map(group).join(", ")}`,
    metrics.length && `  METRICS ${metrics.map(memberName).join(", ")}`,
    ")",
    dimensions.length && `ORDER BY ${dimensions.map((_, at) => at + 1).join(", ")}`,
    `LIMIT ${MOST_ROWS}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** For each metric, the dimensions that it can be grouped by. */
const readGroupings = (view: string, metrics: Part[], signal: AbortSignal) =>
  Promise.all(
    metrics.map(async (metric) => {
      const statement = sql`SHOW SEMANTIC DIMENSIONS IN ${name(...nameParts(view))} FOR METRIC ${keywords(memberName(metric))}`;
      const rows = await records<{ table_name: string; name: string }>(statement, signal);
      return rows.map((row) => fullName(row.table_name, row.name));
    }),
  );

function Rows({ found, groups }: { found: Result; groups: number }) {
  return (
    <>
      {found.warnings?.map(({ message }) => (
        <Notice key={message} tone="warn">
          {message}
        </Notice>
      ))}
      {found.rows.length === MOST_ROWS && (
        <Notice tone="warn">Only the first {counted(MOST_ROWS, "row")} are shown.</Notice>
      )}
      <ResultTable
        result={found}
        heading={(column) => spoken(column.name)}
        show={(cell, at) => (at < groups || !isNumeric(found.columns[at]) ? cell : figure(cell))}
        fill
      />
    </>
  );
}

export function Explore({ view, parts }: { view: string; parts: Part[] }) {
  const [picks, setPicks] = useParameter("pick");
  const [wantedGrain, setGrain] = useParameter("grain", "month");
  const [words, setWords] = useState("");
  const grain = GRAINS.includes(wantedGrain) ? wantedGrain : "month";
  const picked = picks ? picks.split("\n") : [];
  const chosen = (kind: string) =>
    picked.flatMap((pick) => ofKind(parts, kind).filter((part) => memberName(part) === pick));
  const [metrics, dimensions] = [chosen("METRIC"), chosen("DIMENSION")];
  const text = metrics.length + dimensions.length > 0 ? queryOf(view, metrics, dimensions, grain) : "";
  const result = useRead(text ? ["explore", text] : null, (signal) => run(keywords(text), signal));
  const groupings = useRead(["groupings", view, metrics.map(memberName)], (signal) =>
    readGroupings(view, metrics, signal),
  );

  function picker(part: Part) {
    const key = memberName(part);
    const on = picked.includes(key);
    const barred = part.kind === "DIMENSION" && groupings.data?.some((allowed) => !allowed.includes(key));
    if (!on && !`${key} ${spoken(part.name)}`.toLowerCase().includes(words.toLowerCase())) return null;
    return (
      <div key={key} title={barred ? "The chosen metrics cannot be grouped by this." : part.properties.COMMENT}>
        <Checkbox
          label={
            <>
              {spoken(part.name)} <small className="faint">{part.table.toLowerCase()}</small>
            </>
          }
          checked={on}
          disabled={barred && !on}
          onChange={() => setPicks((on ? picked.filter((other) => other !== key) : [...picked, key]).join("\n"))}
        />
      </div>
    );
  }

  return (
    <div className="explore">
      <div className="picker stack">
        <SearchBox label="Search" value={words} onChange={setWords} />
        <h3>Metrics</h3>
        {ofKind(parts, "METRIC").map(picker)}
        <h3>Dimensions</h3>
        {ofKind(parts, "DIMENSION").map(picker)}
      </div>
      {text ? (
        <div className="stack">
          <div className="row wrap">
            <span className="muted grow">{result.data && counted(result.data.rows.length, "row")}</span>
            {dimensions.some(isTime) && (
              <Select
                label="Time grain"
                choices={GRAINS.map((one) => [one, `By ${one}`])}
                value={grain}
                onChange={setGrain}
              />
            )}
            <LinkButton href={href("/data/worksheet", { sql: text })}>Open in the worksheet</LinkButton>
            <IconButton
              icon={Download}
              label="Download CSV"
              disabled={!result.data}
              onClick={() => result.data && downloadCsv(view, result.data)}
            />
          </div>
          <Loaded query={result}>{(found) => <Rows found={found} groups={dimensions.length} />}</Loaded>
          <Code>{text}</Code>
        </div>
      ) : (
        <Empty icon={MousePointerClick} title="Pick metrics and dimensions">
          The joins and the SQL follow from the view.
        </Empty>
      )}
    </div>
  );
}
