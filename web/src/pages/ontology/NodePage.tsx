import { Archive, ArchiveRestore, Pencil, Plus, Trash2, X } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Link } from "wouter";
import { useChange } from "../../api/hooks";
import { ApiError } from "../../api/http";
import { spoken } from "../../api/names";
import { useSession } from "../../app/session";
import { go, href, useParameter } from "../../app/url";
import { Button, Tabs } from "../../ui/controls";
import { counted, dateTime } from "../../ui/format";
import { DialogButton, FormDialog } from "../../ui/forms";
import { Diagram } from "../../ui/heavy";
import { Badge, Card, Code, Facts, Notice, Page } from "../../ui/layout";
import { ErrorNotice, Failure, Loaded, Loading } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import {
  call,
  callOn,
  type Domain,
  type Draft,
  type FullNode,
  mayModify,
  maySuggest,
  memberOf,
  nodeHref,
  type Queue,
  reading,
  type Relationship,
  useCall,
  useDomains,
} from "./calls";
import { DraftCard, type Event, History, Validity } from "./changes";
import { NodeDialog, RelationshipDialog, RepresentationDialog } from "./dialogs";
import { NodeDrift } from "./Drift";

const MOST_DRAWN = 24;
const MOST_DRAFTS = 10;

interface PartProps {
  node: FullNode;
  domain?: Domain;
}

function RemoveLink({ what, batch, id }: { what: string; batch: string; id: string }) {
  const dialog = (close: () => void) => (
    <FormDialog title="Remove this link?" submit="Remove" danger onSubmit={() => callOn(batch, id)} onClose={close}>
      <p>{what}. Agents stop using it at once; the history keeps it.</p>
    </FormDialog>
  );
  return <DialogButton icon={X} label={`Remove: ${what}`} dialog={dialog} />;
}

function AddLink({ node, domain, Form, label }: PartProps & { Form: typeof RelationshipDialog; label: string }) {
  if (!maySuggest(domain) || node.status !== "ACTIVE") return null;
  return <DialogButton icon={Plus} label={label} dialog={(close) => <Form node={node} onClose={close} />} />;
}

function Representations({ node, domain }: PartProps) {
  const add = <AddLink node={node} domain={domain} Form={RepresentationDialog} label="Propose a representation" />;
  return (
    <Card title="Representations" actions={add}>
      {node.representedAs.length === 0 && (
        <p className="muted">None. An agent takes it for a view’s member of the same name or synonym.</p>
      )}
      {node.representedAs.map((one) => (
        <div key={one.associationId} className="row">
          <div className="grow">
            <div>
              {one.refType === "SEMANTIC_VIEW" && one.validity !== "TARGET_MISSING" ? (
                <Link href={href("/data/view", { name: one.fqn })}>{one.fqn}</Link>
              ) : (
                one.fqn
              )}
              {one.dimensionName && ` › ${memberOf(one)}`} <Validity validity={one.validity} />
            </div>
            <small className="muted">
              {spoken(one.refType)} · {spoken(one.associationRole).toLowerCase()}
            </small>
          </div>
          {mayModify(domain) && (
            <RemoveLink
              what={`${node.name} in ${one.fqn}`}
              batch="DELETE_ALL_ONTOLOGY_ASSOCIATIONS"
              id={one.associationId}
            />
          )}
        </div>
      ))}
    </Card>
  );
}

function Relationships({ node, domain }: PartProps) {
  const domains = useDomains().data?.domains;
  const { edges, neighbours, boxes, arrows } = useMemo(() => {
    const edges = node.relationships.edges.filter((edge) => edge.status === "APPROVED");
    const neighbours = new Map(node.relationships.nodes.map((one) => [one.termId, one]));
    const drawn = edges.slice(0, MOST_DRAWN);
    const others = [...new Set(drawn.flatMap((edge) => [edge.sourceTermId, edge.targetTermId]))]
      .flatMap((id) => neighbours.get(id) ?? [])
      .map((one) => ({
        id: one.termId,
        title: one.name,
        lines: [`${one.domain} · ${spoken(one.status === "DEPRECATED" ? one.status : one.itemKind)}`],
        href: nodeHref(one.termId),
      }));
    const lines = [`${node.domain.name} · ${spoken(node.itemKind)}`];
    return {
      edges,
      neighbours,
      boxes: [{ id: node.termId, title: node.name, lines, current: true }, ...others],
      arrows: drawn.map((edge) => ({ from: edge.sourceTermId, to: edge.targetTermId, label: reading(edge) })),
    };
  }, [node]);

  const outward = (edge: Relationship) => edge.sourceTermId === node.termId;
  const other = (edge: Relationship) => neighbours.get(outward(edge) ? edge.targetTermId : edge.sourceTermId);
  const home = (edge: Relationship) =>
    outward(edge) ? domain : domains?.find((one) => one.name === other(edge)?.domain);
  const columns: TableColumn<Relationship>[] = [
    { title: node.name, width: 150, cell: (edge) => reading(edge, outward(edge)) },
    { title: "Node", cell: (edge) => <Link href={nodeHref(other(edge)?.termId ?? "")}>{other(edge)?.name}</Link> },
    { title: "Domain", width: 140, minor: true, cell: (edge) => other(edge)?.domain },
    { title: "Definition", share: 2, minor: true, cell: (edge) => other(edge)?.description },
    {
      title: "",
      width: 44,
      cell: (edge) =>
        mayModify(home(edge)) && (
          <RemoveLink
            what={`${edge.sourceTermName} ${reading(edge)} ${edge.targetTermName}`}
            batch="DELETE_ALL_ONTOLOGY_RELATIONSHIPS"
            id={edge.relationshipId}
          />
        ),
    },
  ];
  const add = <AddLink node={node} domain={domain} Form={RelationshipDialog} label="Propose a relationship" />;
  return (
    <Card title="Relationships" actions={add}>
      {edges.length === 0 ? (
        <p className="muted">None that this role can see.</p>
      ) : (
        <>
          <Diagram label={`Neighbours of ${node.name}`} boxes={boxes} arrows={arrows} />
          {edges.length > MOST_DRAWN && (
            <small className="muted">
              The graph has the first {MOST_DRAWN} of {counted(edges.length, "relationship")}; the table has all.
            </small>
          )}
          <Table label="Relationships" columns={columns} rows={edges} />
        </>
      )}
    </Card>
  );
}

function Definition({ node }: PartProps) {
  return (
    <Card title="Definition">
      <p className={node.description ? "prose meaning" : "muted"}>{node.description || "None is recorded."}</p>
      {node.formula && <Code>{node.formula}</Code>}
      <Facts
        facts={[
          ["Synonyms", node.synonyms.join(", ")],
          ["Leaves out", node.exclusions.join("\n")],
          ["Formula source", node.formulaSource],
          ["Scope", node.scope],
          ["Last changed", dateTime(node.lastModifiedOn)],
        ]}
      />
    </Card>
  );
}

function Actions({ node, domain, drafts }: PartProps & { drafts: Draft[] }) {
  const { role } = useSession();
  // A role has at most one edit of a node waiting, which a further change goes into.
  const own = drafts.find((draft) => draft.kind === "ITEM" && draft.role === role);
  const start = own?.kind === "ITEM" && own.afterValue ? own.afterValue : node;
  const confirm = (verb: string, icon: typeof Archive, effect: string, act: () => Promise<unknown>) => (
    <DialogButton
      icon={icon}
      dialog={(close) => (
        <FormDialog
          title={`${verb} ${node.name}?`}
          submit={verb}
          danger={verb === "Delete"}
          onSubmit={act}
          onClose={close}
        >
          <p>{effect}</p>
        </FormDialog>
      )}
    >
      {verb}
    </DialogButton>
  );
  const setStatus = (status: string) => () => call("UPDATE_ONTOLOGY_TERM", [node.termId, { status }]);
  if (node.status === "DRAFT" || !maySuggest(domain)) return null;
  return (
    <>
      {mayModify(domain) && (
        <>
          {confirm("Delete", Trash2, "Its links go with it. It can be restored from this page.", () =>
            call("DELETE_ONTOLOGY_TERM", [node.termId]),
          )}
          {node.status === "ACTIVE"
            ? confirm("Deprecate", Archive, "Search and agents stop using it at once.", setStatus("DEPRECATED"))
            : confirm("Reinstate", ArchiveRestore, "Search and agents use it again.", setStatus("ACTIVE"))}
        </>
      )}
      <DialogButton
        kind="primary"
        icon={Pencil}
        dialog={(close) => <NodeDialog node={start} draftId={own?.draftId} onClose={close} />}
      >
        Propose a change
      </DialogButton>
    </>
  );
}

const useHistory = (reference: string) => useCall<{ events: Event[] }>("GET_ONTOLOGY_TERM_HISTORY", [reference]);

function NodeHistory({ id }: { id: string }) {
  return <Loaded query={useHistory(id)}>{({ events }) => <History events={events} />}</Loaded>;
}

function Shown({ node }: { node: FullNode }) {
  const [tab, setTab] = useParameter("tab", "overview");
  const domain = useDomains().data?.domains.find((one) => one.domainId === node.domain.domainId);
  const queue = useCall<Queue>("GET_ONTOLOGY_REVIEW_QUEUE", [{ term: node.termId, limit: MOST_DRAFTS }]);
  const { drafts = [], total = 0, version = 0 } = queue.data ?? {};
  const home = href("/ontology", { domain: node.domain.name });
  const tabs = [
    ["overview", "Overview"],
    ["history", "History"],
  ] as const;
  return (
    <Page
      title={node.name}
      crumbs={[
        ["Ontology", "/ontology"],
        [node.domain.name, home],
      ]}
      badges={
        <>
          <Badge>{spoken(node.itemKind)}</Badge>
          <Badge tone={node.status === "ACTIVE" ? "good" : "warn"}>
            {node.status === "ACTIVE" ? "Approved" : spoken(node.status)}
          </Badge>
        </>
      }
      actions={<Actions node={node} domain={domain} drafts={drafts} />}
      tabs={<Tabs label="Node" choices={tabs} value={tab} onChange={setTab} />}
    >
      {tab === "history" ? (
        <NodeHistory id={node.termId} />
      ) : (
        <>
          {node.status !== "ACTIVE" && (
            <Notice tone="warn">
              Search and agents do not use{" "}
              {node.status === "DRAFT" ? "a draft until it is approved" : "a deprecated node"}.
            </Notice>
          )}
          {node.status !== "DRAFT" && (
            <div className="columns">
              <Definition node={node} />
              <div className="stack side">
                <Representations node={node} domain={domain} />
                {node.status === "ACTIVE" && <NodeDrift id={node.termId} mayDraft={maySuggest(domain)} />}
              </div>
            </div>
          )}
          <ErrorNotice error={queue.error} />
          {drafts.map((draft) => (
            <DraftCard
              key={draft.draftId}
              draft={draft}
              version={version}
              onDiscarded={() => draft.draftId === node.termId && go(home, { replace: true })}
            />
          ))}
          {total > drafts.length && <Link href="/ontology/review">{counted(total, "draft")} in the review queue</Link>}
          {node.status !== "DRAFT" && <Relationships node={node} domain={domain} />}
        </>
      )}
    </Page>
  );
}

function Unshown({ title = "Node", actions, children }: { title?: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <Page title={title} crumbs={[["Ontology", "/ontology"]]} actions={actions}>
      {children}
    </Page>
  );
}

/** A node that is not found may have been deleted, and then still has its history. */
function Deleted({ reference, error }: { reference: string; error: Error }) {
  const history = useHistory(reference);
  const domains = useDomains().data?.domains;
  const restoring = useChange(() => call("RESTORE_ONTOLOGY_TERM", [reference]));
  const events = history.data?.events ?? [];
  const last = events.findLast((event) => event.kind === "ITEM" && event.changeType === "DELETED");
  if (history.error || last?.kind !== "ITEM" || !last.beforeValue) {
    return <Unshown>{history.isPending ? <Loading /> : <Failure error={error} />}</Unshown>;
  }
  const node = last.beforeValue;
  const restore = mayModify(domains?.find((one) => one.name === node.domain)) && (
    <Button kind="primary" icon={ArchiveRestore} busy={restoring.isPending} onClick={() => restoring.mutate()}>
      Restore
    </Button>
  );
  return (
    <Unshown title={node.name} actions={restore}>
      <Notice tone="warn">This node was deleted.</Notice>
      <ErrorNotice error={restoring.error} />
      <History events={events} />
    </Unshown>
  );
}

export function NodePage() {
  const [[id], [name]] = [useParameter("id"), useParameter("name")];
  const node = useCall<FullNode>("GET_ONTOLOGY_TERM", [id || name]);
  if (node.error instanceof ApiError && node.error.missing)
    return <Deleted reference={id || name} error={node.error} />;
  if (node.data && !node.error) return <Shown key={node.data.termId} node={node.data} />;
  return (
    <Unshown>
      <Loaded query={node}>{() => null}</Loaded>
    </Unshown>
  );
}
