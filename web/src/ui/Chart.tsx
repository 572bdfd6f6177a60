import { type CSSProperties, useEffect, useRef, useState } from "react";
import { type Loader, parse, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile, type Config, type TopLevelSpec } from "vega-lite";
import { useTheme } from "../app/theme";
import { ErrorNotice } from "./states";

interface ChartProps {
  label: string;
  /** Vega-Lite, holding its own data. Width and colours come from the page. */
  spec: object;
  height?: number;
}

interface Tip {
  x: number;
  y: number;
  fields: [string, unknown][];
}

const SERIES = [
  "#14908e",
  "#e0893a",
  "#5b7fd6",
  "#c4568b",
  "#7aa843",
  "#9670cf",
  "#c9a227",
  "#4fb3d9",
  "#d2604f",
  "#8a94a0",
];

function look(element: Element): Config {
  const style = getComputedStyle(element);
  const [text, line] = [style.getPropertyValue("--muted"), style.getPropertyValue("--line")];
  const words = {
    labelColor: text,
    titleColor: text,
    labelFontSize: 11,
    titleFontSize: 11,
    titleFontWeight: 500,
  } as const;
  return {
    background: "transparent",
    font: style.fontFamily,
    view: { stroke: null },
    mark: { color: SERIES[0] },
    bar: { cornerRadiusEnd: 2 },
    range: { category: SERIES },
    title: { color: text },
    axis: { ...words, gridColor: line, domainColor: line, ticks: false, labelPadding: 8, titlePadding: 10 },
    axisQuantitative: { tickCount: 5, domain: false },
    axisTemporal: { grid: false },
    axisXDiscrete: { labelAngle: 0, labelOverlap: true },
    axisYDiscrete: { labelFontSize: 12, labelLimit: Math.min(element.clientWidth / 3, 220) },
    legend: {
      ...words,
      orient: "top",
      titleOrient: "left",
      symbolStrokeWidth: 0,
      columns: Math.max(Math.floor(element.clientWidth / 100), 2),
    },
    scale: { bandPaddingInner: 0.25 },
  };
}

// A specification cannot fetch data or images, or link anywhere.
const refuse = () => Promise.reject(new Error("A chart may not load anything."));
const NO_LOADER: Loader = { load: refuse, sanitize: refuse, http: refuse, file: refuse };

type Panel = { encoding?: { y?: { type?: string }; yOffset?: object } };

// Bars that lie down take a line each, however many there are.
function heightOf({ encoding }: Panel, otherwise: number) {
  return encoding?.y?.type === "nominal" ? { step: encoding.yOffset ? 16 : 30 } : otherwise;
}

function sized(spec: object, width: number, height: number): TopLevelSpec {
  if ("vconcat" in spec) {
    const panels = (spec.vconcat as Panel[]).map((panel) => ({
      width: Math.max(width - 170, 120),
      height: heightOf(panel, height * 0.7),
      ...panel,
    }));
    return { ...spec, vconcat: panels } as TopLevelSpec;
  }
  const autosize = { type: "fit-x", contains: "padding" };
  return { height: heightOf(spec, height), ...spec, width, autosize } as TopLevelSpec;
}

export default function Chart({ label, spec, height = 220 }: ChartProps) {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [tip, setTip] = useState<Tip>();
  const [error, setError] = useState<Error>();
  const theme = useTheme();
  const text = JSON.stringify(spec);

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    observer.observe(frame.current as Element);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    const container = frame.current;
    if (!container || width === 0) return;
    let view: View | undefined;
    const draw = async () => {
      const compiled = compile(sized(JSON.parse(text), width, height), { config: look(container) }).spec;
      // The interpreter takes the place of eval, which the content security policy forbids.
      view = new View(parse(compiled, undefined, { ast: true }), {
        expr: expressionInterpreter,
        loader: NO_LOADER,
        renderer: "svg",
        container,
        hover: true,
      });
      view.tooltip((_, event, _item, value) => {
        if (!event || !value) return setTip(undefined);
        const fields = Object.entries(typeof value === "object" ? value : { "": value });
        setTip({ x: event.clientX, y: event.clientY, fields });
      });
      await view.runAsync();
    };
    draw().then(() => setError(undefined), setError);
    return () => void view?.finalize();
  }, [text, width, height, theme]);

  return (
    <figure className="chart" aria-label={label} onMouseLeave={() => setTip(undefined)}>
      <div ref={frame} style={{ "--height": `${height}px` } as CSSProperties} />
      <ErrorNotice error={error} />
      {tip && (
        <div
          className="tip"
          style={{ left: tip.x, top: tip.y, translate: tip.x > innerWidth / 2 ? "calc(-100% - 12px)" : "12px" }}
        >
          {tip.fields.map(([key, value]) => (
            <div key={key} className="row">
              <span className="muted grow">{key}</span>
              {String(value)}
            </div>
          ))}
        </div>
      )}
    </figure>
  );
}
