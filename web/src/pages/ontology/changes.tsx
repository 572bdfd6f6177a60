// What a draft would change, and what was changed before.

import { Check, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useChange } from "../../api/hooks";
import { spoken } from "../../api/names";
import { Button } from "../../ui/controls";
import { Diff } from "../../ui/Diff";
import { dateTime } from "../../ui/format";
import { DialogButton, FormDialog } from "../../ui/forms";
import { Badge, Card, Facts } from "../../ui/layout";
import { ErrorNotice } from "../../ui/states";
import { toast } from "../../ui/toast";
import { approve, callOn, type Change, type Draft, memberOf, type Node, nodeHref, reading } from "./calls";
import { NodeDialog } from "./dialogs";

const FIELDS: [string, (node: Node) => string][] = [
  ["Name", (node) => node.name],
  ["Kind", (node) => spoken(node.itemKind)],
  ["Definition", (node) => node.description],
  ["Formula", (node) => node.formula],
  ["Synonyms", (node) => node.synonyms.join("\n")],
  ["Exclusions", (node) => node.exclusions.join("\n")],
  ["Formula source", (node) => node.formulaSource],
  ["Scope", (node) => node.scope],
];

function NodeChange({ before, after }: { before: Node | null; after: Node | null }) {
  const alone = after ?? before;
  const facts = FIELDS.map(([label, text]): [string, ReactNode] => {
    const edited = before && after && text(before) !== text(after);
    const shown = before && after ? edited && <Diff before={text(before)} after={text(after)} /> : alone && text(alone);
    return [label, shown && label === "Formula" ? <div className="mono">{shown}</div> : shown];
  });
  return facts.some(([, shown]) => shown) && <Facts facts={facts} />;
}

/** Of a node, the fields that differ, or all if it is new. Of a link, the sentence that it states. */
function ChangeShown({ change }: { change: Change }) {
  if (change.kind === "ITEM") return <NodeChange before={change.beforeValue} after={change.afterValue} />;
  const link = change.afterValue ?? change.beforeValue;
  if (!link) return null;
  if ("fqn" in link) {
    return (
      <p>
        <Link href={nodeHref(link.termId)}>{link.termName}</Link> is in the {spoken(link.refType).toLowerCase()}{" "}
        <code>{[link.fqn, memberOf(link)].filter(Boolean).join(" › ")}</code>{" "}
        <Badge>{spoken(link.associationRole)}</Badge> <Validity validity={link.validity} />
      </p>
    );
  }
  return (
    <p>
      <Link href={nodeHref(link.sourceTermId)}>{link.sourceTermName}</Link> {reading(link)}{" "}
      <Link href={nodeHref(link.targetTermId)}>{link.targetTermName}</Link>{" "}
      {link.label && link.relationshipType !== "CUSTOM" && <Badge>{link.label}</Badge>}
    </p>
  );
}

export function Validity({ validity }: { validity: string }) {
  return validity !== "VALID" && <Badge tone="warn">{validity === "STALE" ? "Stale" : "Missing or hidden"}</Badge>;
}

const SORTS = {
  ITEM: { noun: "node", discard: "TERM_DRAFTS" },
  RELATIONSHIP: { noun: "relationship", discard: "RELATIONSHIP_DRAFTS" },
  ASSOCIATION: { noun: "representation", discard: "ASSOCIATION_DRAFTS" },
};

interface DraftCardProps {
  draft: Draft;
  /** Of the queue that it came in. */
  version: number;
  onDiscarded?: () => void;
}

export function DraftCard({ draft, version, onDiscarded }: DraftCardProps) {
  const sort = SORTS[draft.kind];
  const node = draft.kind === "ITEM" ? draft.afterValue : null;
  const approval = useChange(async () => {
    await approve({ version, draftId: draft.draftId });
    toast("Approved. It is in force now.");
  });
  const title = (
    <span className="row wrap">
      <Badge tone={draft.beforeValue ? "warn" : "accent"}>{draft.beforeValue ? "Edit" : `New ${sort.noun}`}</Badge>
      {node ? <Link href={nodeHref(node.termId)}>{`${draft.domain}.${node.name}`}</Link> : draft.domain}
    </span>
  );
  const discard = (close: () => void) => (
    <FormDialog
      title="Discard this draft?"
      submit="Discard"
      danger
      onSubmit={() => callOn(`DELETE_ALL_ONTOLOGY_${sort.discard}`, draft.draftId).then(onDiscarded)}
      onClose={close}
    >
      <ChangeShown change={draft} />
    </FormDialog>
  );
  return (
    <Card title={title}>
      <ChangeShown change={draft} />
      <ErrorNotice error={approval.error} />
      <div className="row wrap">
        <small className="muted byline">
          Proposed by {draft.users.length > 0 ? `${draft.users.join(", ")} as ${draft.role}` : draft.role},{" "}
          {dateTime(draft.createdOn)}
          {!draft.mayApprove && ". It waits for another’s approval."}
        </small>
        {node && (
          <DialogButton
            icon={Pencil}
            dialog={(close) => <NodeDialog node={node} draftId={draft.draftId} onClose={close} />}
          >
            Edit
          </DialogButton>
        )}
        <DialogButton dialog={discard}>Discard</DialogButton>
        {draft.mayApprove && (
          <Button kind="primary" icon={Check} busy={approval.isPending} onClick={() => approval.mutate()}>
            Approve
          </Button>
        )}
      </div>
    </Card>
  );
}

export type Event = Change & { createdOn: number; changeType: string; changedBy: string; changedByRole: string };

function deed({ kind, changeType, beforeValue, afterValue }: Event) {
  const value = afterValue ?? beforeValue;
  const noun = value && "editsTermId" in value ? "an edit" : kind === "ITEM" ? "the node" : `a ${SORTS[kind].noun}`;
  const draft = value?.status === "DRAFT";
  if (changeType === "DELETED") return `${draft ? "discarded" : "deleted"} ${noun}`;
  if (changeType === "RESTORED") return `restored ${noun}`;
  if (changeType === "UPDATED") return `changed ${draft ? "the draft of " : ""}${noun}`;
  if (value?.status === "DEPRECATED") return `${kind === "ITEM" ? "deprecated" : "removed"} ${noun}`;
  if (draft) return changeType === "CREATED" ? `proposed ${noun}` : `withdrew ${noun}`;
  return `${changeType === "CREATED" ? "added" : "approved"} ${noun}`;
}

// A proposed edit holds the whole text of its node; only what it changes is news.
function news(event: Event): Change {
  const edit = event.kind === "ITEM" && !(event.beforeValue && event.afterValue);
  const node = edit ? (event.afterValue ?? event.beforeValue) : null;
  if (!node?.changedFields) return event;
  const kept = Object.entries(node).map(([field, value]) => [
    field,
    node.changedFields?.includes(field) ? value : Array.isArray(value) ? [] : "",
  ]);
  return { kind: "ITEM", beforeValue: null, afterValue: Object.fromEntries(kept) as Node };
}

export function History({ events }: { events: Event[] }) {
  return (
    <ol className="history">
      {events.toReversed().map((event, at) => (
        <li key={events.length - at} className="stack">
          <div>
            <strong>{event.changedBy}</strong> {deed(event)}
            <small className="muted">
              {" "}
              · as {event.changedByRole} · {dateTime(event.createdOn)}
            </small>
          </div>
          <ChangeShown change={news(event)} />
        </li>
      ))}
    </ol>
  );
}
