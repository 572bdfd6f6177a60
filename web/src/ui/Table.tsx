import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import { isPhone } from "../app/theme";
import { go } from "../app/url";

export interface TableColumn<T> {
  /** May be "", as over a row's buttons. */
  title: string;
  cell: (row: T) => ReactNode;
  /** In pixels. Columns without one share what is left. */
  width?: number;
  /** How many shares of that it takes; by default one. */
  share?: number;
  numeric?: boolean;
  /** Left out on a phone. */
  minor?: boolean;
}

interface TableProps<T> {
  label: string;
  columns: TableColumn<T>[];
  rows: readonly T[];
  /** Where a row leads. Its first cell becomes the link. */
  href?: (row: T) => string;
  /** The same, for a row that opens a dialog. */
  onOpen?: (row: T) => void;
  /** Called when the last rows come into view. */
  onEnd?: () => void;
  /** Takes the height that is left of the page, in place of at most a dozen rows. */
  fill?: boolean;
}

const ROW_HEIGHT = 36;
const LEAST_WIDTH = 100;

function stepByArrow(event: KeyboardEvent) {
  const row = (event.target as Element).closest("tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  const control = next?.querySelector<HTMLElement>("a, button");
  if (!control) return;
  event.preventDefault();
  control.focus();
}

function Head<T>({ columns }: { columns: TableColumn<T>[] }) {
  const shares = columns.reduce((sum, { width, share = 1 }) => sum + (width ? 0 : share), 0);
  return (
    <thead>
      <tr>
        {columns.map(({ title, width, share = 1, numeric }, at) => (
          <th
            key={at}
            scope="col"
            title={title}
            className={numeric ? "numeric" : ""}
            style={{ width: width ?? `${(100 * share) / shares}%` }}
          >
            {title}
          </th>
        ))}
      </tr>
    </thead>
  );
}

/** Draws only the rows in view, each one line high. */
export function Table<T>({ label, columns: all, rows, href, onOpen, onEnd, fill }: TableProps<T>) {
  const columns = isPhone() ? all.filter((column) => !column.minor) : all;
  const scroller = useRef<HTMLDivElement>(null);
  const items = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 15,
  }).getVirtualItems();
  const [first, end] = [items[0]?.index ?? 0, (items.at(-1)?.index ?? -1) + 1];
  useEffect(() => {
    if (end > 0 && end >= rows.length - 20) onEnd?.();
  });

  const open = href ? (row: T) => go(href(row)) : onOpen;
  function click(event: MouseEvent, row: T) {
    // React hands a row the clicks in its cells' dialogs too.
    const control = (event.target as Element).closest("a, button, input, select, label, dialog");
    const own = event.currentTarget.contains(event.target as Element) && !event.currentTarget.contains(control);
    if (own && !getSelection()?.toString()) open?.(row);
  }
  function lead(row: T, content: ReactNode) {
    if (href) return <Link href={href(row)}>{content}</Link>;
    return onOpen ? (
      <button type="button" className="link" onClick={() => onOpen(row)}>
        {content}
      </button>
    ) : (
      content
    );
  }

  return (
    <div ref={scroller} className={`table ${fill ? "fill" : ""}`} tabIndex={0} role="region" aria-label={label}>
      <table
        aria-rowcount={rows.length + 1}
        style={{ minWidth: columns.reduce((sum, column) => sum + (column.width ?? LEAST_WIDTH), 0) }}
      >
        <Head columns={columns} />
        <tbody onKeyDown={stepByArrow}>
          <tr aria-hidden style={{ height: first * ROW_HEIGHT }} />
          {rows.slice(first, end).map((row, offset) => (
            <tr
              key={first + offset}
              aria-rowindex={first + offset + 2}
              className={open ? "opens" : ""}
              onClick={(event) => click(event, row)}
            >
              {columns.map(({ cell, numeric }, at) => {
                const content = cell(row);
                return (
                  <td
                    key={at}
                    className={numeric ? "numeric" : ""}
                    title={typeof content === "string" ? content : undefined}
                  >
                    {at === 0 ? lead(row, content) : content}
                  </td>
                );
              })}
            </tr>
          ))}
          <tr aria-hidden style={{ height: (rows.length - end) * ROW_HEIGHT }} />
        </tbody>
      </table>
    </div>
  );
}
