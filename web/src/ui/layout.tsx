import { ChevronRight, CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import { Fragment, type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { CopyButton } from "./controls";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Glossa`;
  }, [title]);
}

interface PageProps {
  title: string;
  /** The pages above this one, as [label, href]. */
  crumbs?: [string, string][];
  /** Beside the title. */
  badges?: ReactNode;
  subtitle?: ReactNode;
  actions?: ReactNode;
  /** A Tabs. */
  tabs?: ReactNode;
  children: ReactNode;
}

/** Its body is a column that scrolls. A Table or Editor with `fill` takes the height that is left. */
export function Page({ title, crumbs, badges, subtitle, actions, tabs, children }: PageProps) {
  useTitle(title);
  return (
    <div className="page">
      <header>
        <div className="row wrap start">
          <div className="titles">
            <div className="heading">
              {crumbs?.map(([label, to]) => (
                <Fragment key={to}>
                  <Link href={to}>{label}</Link>
                  <ChevronRight />
                </Fragment>
              ))}
              <h1>{title}</h1>
              {badges}
            </div>
            {subtitle && <p className="muted">{subtitle}</p>}
          </div>
          {actions && <div className="row wrap">{actions}</div>}
        </div>
        {tabs}
      </header>
      <div className="page-body">{children}</div>
    </div>
  );
}

export function Card({ title, actions, children }: { title?: ReactNode; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="card stack">
      {title && (
        <div className="row wrap">
          <h2 className="grow">{title}</h2>
          {actions}
        </div>
      )}
      {children}
    </section>
  );
}

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

const NOTICE_ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "warn" || tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="grow">{children}</div>
    </div>
  );
}

/** Labels beside values. Those without a value are left out. */
export function Facts({ facts }: { facts: [string, ReactNode][] }) {
  const given = facts.filter(([, value]) => value || value === 0);
  return (
    <dl className="facts">
      {given.map(([label, value]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** A large figure. Put several in a `<div className="tiles">`. */
export function Stat({ label, value, note }: { label: string; value: ReactNode; note?: ReactNode }) {
  return (
    <div className="stat">
      <span className="muted">{label}</span>
      <strong>{value}</strong>
      {note && <small className="muted">{note}</small>}
    </div>
  );
}

/** SQL, JSON or a formula, to read and copy. */
export function Code({ children }: { children: string }) {
  return (
    <div className="code">
      <pre tabIndex={0}>{children}</pre>
      <CopyButton text={children} />
    </div>
  );
}
