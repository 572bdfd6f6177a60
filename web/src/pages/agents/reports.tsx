// The figures of the log: an overview, cost and users.

import { Coins } from "lucide-react";
import type { ReactNode } from "react";
import { useRecords } from "../../api/hooks";
import { keywords, sql } from "../../api/sql";
import { href } from "../../app/url";
import { counted, dateTime, duration, grouped } from "../../ui/format";
import { Chart } from "../../ui/heavy";
import { Card, Notice, Stat } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { money, NONE, NoTurns, percent, PeriodSelect, type Scoped, settings, usePeriod } from "./shared";

export interface Figures {
  period: string;
  agent: string | null;
  user: string | null;
  model: string | null;
  turns: number;
  answered: number;
  clarified: number;
  declined: number;
  errors: number;
  completeness: number | null;
  error_rate: number | null;
  p50_ms: number | null;
  p95_ms: number | null;
  thumbs_up: number;
  thumbs_down: number;
  users: number;
  input_tokens: number | null;
  output_tokens: number | null;
  cost: number | null;
  unpriced: number;
  no_model: number | null;
  last_asked: string | null;
}

/** A row for each value of `by` in the page's period; with "", one in all. */
export function useReport(by: string, agent?: string) {
  const filters = settings({ AGENT: agent, SINCE: usePeriod().since });
  return useRecords<Figures>(sql`SHOW TURN REPORT ${keywords(by && `BY ${by}`)} ${filters}`);
}

function Totals({ agent, children }: Scoped & { children: (total: Figures) => ReactNode }) {
  return (
    <>
      <div className="row">
        <PeriodSelect />
      </div>
      <Loaded query={useReport("", agent)}>{([total]) => (total?.turns ? children(total) : <NoTurns />)}</Loaded>
    </>
  );
}

const TIME_UNITS = {
  HOUR: { unit: "utcyearmonthdatehours", hours: 1, format: "%H:%M" },
  DAY: { unit: "utcyearmonthdate", hours: 24, format: "%b %-d" },
  MONTH: { unit: "utcyearmonth", hours: 31 * 24, format: "%b %Y" },
};

interface SeriesProps extends Scoped {
  title: string;
  mark: object;
  /** By the label of each series: its figure, and its colour. */
  series: Record<string, [keyof Figures, string]>;
}

function OverTime({ agent, title, mark, series }: SeriesProps) {
  const { grain, hours } = usePeriod();
  const report = useReport(grain, agent);
  const time = TIME_UNITS[grain];
  const spec = (rows: Figures[]) => {
    const values = rows.flatMap((row) =>
      Object.entries(series).map(([label, [figure]], order) => ({
        at: Date.parse(`${row.period.slice(0, 10)}T${row.period.slice(11, 19) || "00:00:00"}Z`),
        label,
        order,
        value: row[figure],
      })),
    );
    const at = { field: "at", type: "temporal", timeUnit: time.unit };
    // The axis spans the whole period, however few turns it has.
    const [now, step] = [report.dataUpdatedAt, time.hours * 3_600_000];
    const end = Math.floor(now / step) * step + step;
    // As text, since Vega's interpreter would take a number for a year.
    const domain = [end - step - hours * 3_600_000, end].map((moment) => new Date(moment).toISOString());
    const scale = hours ? { domain } : {};
    return {
      data: { values },
      mark,
      encoding: {
        x: {
          ...at,
          title: null,
          scale,
          axis: { format: time.format, tickCount: hours ? 6 : "month", labelOverlap: true },
        },
        y: { field: "value", type: "quantitative", title: null },
        color: {
          field: "label",
          title: null,
          scale: { domain: Object.keys(series), range: Object.values(series).map(([, colour]) => colour) },
          ...(Object.keys(series).length === 1 && { legend: null }),
        },
        order: "point" in mark ? undefined : { field: "order" },
        tooltip: [
          { ...at, title: "From (UTC)", format: grain === "HOUR" ? "%b %-d, %H:%M" : time.format },
          { field: "label", title: "Figure" },
          { field: "value", type: "quantitative", title: "Value", format: ",.6~f" },
        ],
      },
    };
  };
  const label = `${title}, by ${grain.toLowerCase()}`;
  return (
    <Card title={label}>
      <Loaded query={report}>{(rows) => <Chart label={label} spec={spec(rows)} />}</Loaded>
    </Card>
  );
}

const [TEAL, BLUE, AMBER, RED] = ["#14908e", "#5b7fd6", "#e0a23a", "#d2604f"];
const BARS = { type: "bar", cornerRadiusEnd: 0 };
const latency = (milliseconds: number | null) => (milliseconds === null ? NONE : duration(milliseconds));

export function Overview({ agent }: Scoped) {
  return (
    <Totals agent={agent}>
      {(total) => (
        <>
          <div className="tiles">
            <Stat label="Turns" value={grouped(total.turns)} note={`from ${counted(total.users, "user")}`} />
            <Stat
              label="Completeness"
              value={percent(total.completeness)}
              note={`${grouped(total.declined)} declined`}
            />
            <Stat label="Errors" value={percent(total.error_rate)} note={counted(total.errors, "turn")} />
            <Stat label="Median time" value={latency(total.p50_ms)} note={`95% within ${latency(total.p95_ms)}`} />
            <Stat label="Thumbs down" value={grouped(total.thumbs_down)} note={`${grouped(total.thumbs_up)} up`} />
            <Stat
              label="Cost"
              value={money(total.cost)}
              note={total.no_model !== null && `${percent(total.no_model)} used no model`}
            />
          </div>
          <div className="columns even">
            <OverTime
              agent={agent}
              title="Turns"
              mark={BARS}
              series={{
                Answered: ["answered", TEAL],
                "Asked back": ["clarified", BLUE],
                Declined: ["declined", AMBER],
                Errors: ["errors", RED],
              }}
            />
            <OverTime
              agent={agent}
              title="Milliseconds to reply"
              mark={{ type: "line", point: true }}
              series={{ Median: ["p50_ms", TEAL], "95th percentile": ["p95_ms", BLUE] }}
            />
          </div>
        </>
      )}
    </Totals>
  );
}

const count = (title: string, figure: keyof Figures, minor = false): TableColumn<Figures> => ({
  title,
  width: Math.max(title.length * 7 + 30, 90),
  numeric: true,
  minor,
  cell: (row) => grouped(row[figure] ?? NONE),
});
const COST: TableColumn<Figures> = { title: "Cost", width: 100, numeric: true, cell: (row) => money(row.cost) };

function CostBy({
  agent,
  by,
  title,
  unnamed,
}: Scoped & { by: "agent" | "model" | "user"; title: string; unnamed: string }) {
  const columns = [{ title, cell: (row: Figures) => row[by] || unnamed }, count("Turns", "turns"), COST];
  return (
    <Loaded query={useReport(by.toUpperCase(), agent)}>
      {(rows) => (
        <Table
          label={`Cost by ${by}`}
          columns={columns}
          rows={rows.toSorted((a, b) => (b.cost ?? 0) - (a.cost ?? 0))}
        />
      )}
    </Loaded>
  );
}

export function Cost({ agent }: Scoped) {
  return (
    <Totals agent={agent}>
      {(total) => (
        <>
          <div className="tiles">
            <Stat label="Cost" value={money(total.cost)} note="in the currency of the prices" />
            <Stat
              label="Turns"
              value={grouped(total.turns)}
              note={total.no_model !== null && `${percent(total.no_model)} used no model`}
            />
            <Stat label="Input tokens" value={grouped(total.input_tokens ?? NONE)} />
            <Stat label="Output tokens" value={grouped(total.output_tokens ?? NONE)} />
          </div>
          {total.unpriced > 0 && (
            <Notice tone="warn">
              The cost leaves out {counted(total.unpriced, "turn")} with no price. Prices are set on a model’s
              connection, or in an outside agent’s settings.
            </Notice>
          )}
          {total.cost ? (
            <>
              <OverTime agent={agent} title="Cost" mark={BARS} series={{ Cost: ["cost", TEAL] }} />
              <div className="columns">
                {!agent && <CostBy by="agent" title="Agent" unnamed="Not stored" />}
                <CostBy agent={agent} by="model" title="Model" unnamed="None recorded" />
                <CostBy agent={agent} by="user" title="User" unnamed="Not recorded" />
              </div>
            </>
          ) : (
            total.unpriced === 0 && (
              <Empty icon={Coins} title="These turns cost nothing">
                Only calls of a language model and an outside agent’s messages have a price.
              </Empty>
            )
          )}
        </>
      )}
    </Totals>
  );
}

const USER_COLUMNS: TableColumn<Figures>[] = [
  { title: "User", cell: (row) => row.user || "Not recorded" },
  count("Turns", "turns"),
  { title: "Completeness", width: 120, numeric: true, cell: (row) => percent(row.completeness) },
  count("Errors", "errors", true),
  count("Thumbs up", "thumbs_up", true),
  count("Thumbs down", "thumbs_down", true),
  { ...COST, minor: true },
  { title: "Last asked", width: 180, minor: true, cell: (row) => dateTime(row.last_asked) },
];

export function Users({ agent }: Scoped) {
  const report = useReport("USER", agent);
  const { key: since } = usePeriod();
  const logs = ({ user }: Figures) =>
    agent ? href("/agents/agent", { name: agent, tab: "logs", user, since }) : href("/agents/logs", { user, since });
  return (
    <>
      <div className="row">
        <PeriodSelect />
      </div>
      <Loaded query={report} empty={<NoTurns />}>
        {(rows) => (
          <Table
            label="Users"
            columns={USER_COLUMNS}
            rows={rows.toSorted((a, b) => b.turns - a.turns)}
            href={logs}
            fill
          />
        )}
      </Loaded>
    </>
  );
}
