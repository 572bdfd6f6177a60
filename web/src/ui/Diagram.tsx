import { Graph, layout } from "@dagrejs/dagre";
import { useId, useMemo } from "react";
import { Link } from "wouter";
import { isPhone } from "../app/theme";

export interface Box {
  id: string;
  title: string;
  /** Small print under the title. */
  lines?: string[];
  href?: string;
  /** The one that the diagram is about. */
  current?: boolean;
}

export interface Arrow {
  from: string;
  to: string;
  label?: string;
}

type Point = { x: number; y: number };

const WIDTH = isPhone() ? 156 : 190;
const heightOf = (box: Box) => 36 + 18 * (box.lines?.length ?? 0);

function place(boxes: Box[], arrows: Arrow[]) {
  const graph = new Graph({ multigraph: true }).setGraph({
    rankdir: isPhone() ? "TB" : "LR",
    nodesep: 20,
    ranksep: 56,
    marginx: isPhone() ? 10 : 20,
    marginy: 20,
  });
  const keys = new Map(boxes.map((box, at) => [box.id, `box${at}`]));
  boxes.forEach((box, at) => graph.setNode(`box${at}`, { width: WIDTH, height: heightOf(box) }));
  const edges = arrows.flatMap(({ from, to, label = "" }, at) => {
    const [v, w] = [keys.get(from), keys.get(to)];
    if (!v || !w) return [];
    const edge = { v, w, name: String(at) };
    graph.setEdge(edge, { width: label.length * 6.4, height: 18, labelpos: "c" });
    return [{ edge, label }];
  });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return {
    size: boxes.length ? { width, height } : {},
    boxes: boxes.map((box, at) => ({ ...box, ...(graph.node(`box${at}`) as Point) })),
    arrows: edges.map(({ edge, label }) => ({ label, ...(graph.edge(edge) as Point & { points: Point[] }) })),
  };
}

// Through the middles of the segments, so that corners are round.
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, at) => {
    const next = points[at + 1];
    if (at === 0) return `M${x},${y}`;
    return next ? `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}` : `L${x},${y}`;
  });
  return steps.join(" ");
}

/** Boxes and arrows, laid out from left to right, or downwards on a phone. For up to a few hundred. */
export default function Diagram({ label, boxes, arrows }: { label: string; boxes: Box[]; arrows: Arrow[] }) {
  const placed = useMemo(() => place(boxes, arrows), [boxes, arrows]);
  const head = useId();
  return (
    <div className="diagram" role="group" aria-label={label} tabIndex={0}>
      <div style={placed.size}>
        <svg {...placed.size} aria-hidden>
          <marker id={head} viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <polygon points="0,0 8,4 0,8" />
          </marker>
          {placed.arrows.map(({ points, label, x, y }, at) => (
            <g key={at}>
              <path d={curve(points)} markerEnd={`url(#${head})`} />
              <text x={x} y={y}>
                {label}
              </text>
            </g>
          ))}
        </svg>
        {placed.boxes.map((box) => (
          <div
            key={box.id}
            className={`box ${box.current ? "current" : ""}`}
            title={box.title}
            style={{ left: box.x, top: box.y, width: WIDTH, height: heightOf(box) }}
          >
            <strong className="truncate">{box.href ? <Link href={box.href}>{box.title}</Link> : box.title}</strong>
            {box.lines?.map((line, at) => (
              <small key={at} className="truncate muted">
                {line}
              </small>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
