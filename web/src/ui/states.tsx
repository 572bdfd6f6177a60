// What a page shows in place of its content: loading, empty, failed, forbidden or missing.

import { CircleAlert, Inbox, LoaderCircle, Lock, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, credentials } from "../api/http";
import { Button, LinkButton } from "./controls";
import { Notice } from "./layout";

export function Loading() {
  return (
    <div className="state loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, children, action }: EmptyProps) {
  return (
    <div className="state">
      <Icon />
      <h2>{title}</h2>
      {children && <div className="muted prose">{children}</div>}
      {action}
    </div>
  );
}

export function NoSuchPage() {
  return (
    <Empty icon={SearchX} title="There is no such page" action={<LinkButton href="/ask">Ask a question</LinkButton>} />
  );
}

function Cause({ error }: { error: Error }) {
  return (
    <>
      <p className="prose">{error.message}</p>
      {error instanceof ApiError && error.hint && <p className="prose hint">Hint: {error.hint}</p>}
    </>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => void }) {
  const cause = <Cause error={error} />;
  if (error instanceof ApiError && error.forbidden) {
    return (
      <Empty icon={Lock} title={`The role ${credentials.role} may not see this`}>
        {cause}
        <p>Switch to another role, or ask an administrator.</p>
      </Empty>
    );
  }
  if (error instanceof ApiError && error.missing) {
    return (
      <Empty icon={SearchX} title={`Not found, or hidden from the role ${credentials.role}`}>
        {cause}
      </Empty>
    );
  }
  return (
    <Empty icon={CircleAlert} title="That did not work" action={retry && <Button onClick={retry}>Try again</Button>}>
      {cause}
    </Empty>
  );
}

/** Why an action failed, beside it. Nothing, without an error. */
export function ErrorNotice({ error }: { error: Error | null | undefined }) {
  return (
    error && (
      <Notice tone="bad">
        <Cause error={error} />
      </Notice>
    )
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  /** Shown for an empty list. */
  empty?: ReactNode;
  children: (data: T) => ReactNode;
}

/** Its children with a query's data, or the state that stands in for them. */
export function Loaded<T>({ query: { data, error, refetch }, empty, children }: LoadedProps<T>) {
  if (error) return <Failure error={error} retry={() => void refetch()} />;
  if (data === undefined) return <Loading />;
  return empty && Array.isArray(data) && data.length === 0 ? empty : children(data);
}
