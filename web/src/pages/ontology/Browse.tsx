import { BookOpen, Download, Plus, SearchX, Settings2 } from "lucide-react";
import { Link } from "wouter";
import { useChange, usePages } from "../../api/hooks";
import { spoken } from "../../api/names";
import { go, href, useParameter } from "../../app/url";
import { Button, LinkButton, SearchBox, Select } from "../../ui/controls";
import { counted, grouped } from "../../ui/format";
import { DialogButton } from "../../ui/forms";
import { Badge } from "../../ui/layout";
import { download } from "../../ui/ResultTable";
import { Empty, ErrorNotice, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { call, type Domain, KINDS, mayModify, maySuggest, type Node, nodeHref, useDomains } from "./calls";
import { DomainDialog, NodeDialog } from "./dialogs";
import { DomainSelect, Section } from "./Section";

const PAGE = 200;

const COLUMNS: TableColumn<Node>[] = [
  { title: "Name", share: 2.5, cell: (node) => (node.scope ? `${node.name} (${node.scope})` : node.name) },
  { title: "Kind", width: 100, cell: (node) => <Badge>{spoken(node.itemKind)}</Badge> },
  { title: "Domain", width: 110, cell: (node) => node.domain },
  { title: "Definition", share: 4, minor: true, cell: (node) => node.description },
  { title: "Synonyms", share: 1.5, minor: true, cell: (node) => node.synonyms.join(", ") },
];

const STATUSES = [
  ["", "Approved"],
  ["DRAFT", "Drafts"],
  ["DEPRECATED", "Deprecated"],
] as const;

function DomainRail({ domains, chosen, mayCreate }: { domains: Domain[]; chosen: string; mayCreate: boolean }) {
  const [query] = useParameter("q");
  const entry = (name: string, count: number, depth = 0) => (
    <Link
      key={name}
      href={href("/ontology", { domain: name, q: query })}
      aria-current={name === chosen ? "page" : undefined}
      style={{ paddingLeft: 10 + 14 * depth }}
    >
      <span className="truncate grow">{name || "All domains"}</span>
      <small className="faint">{grouped(count)}</small>
    </Link>
  );
  const total = domains.reduce((sum, domain) => sum + domain.termCount, 0);
  return (
    <nav className="domain-rail" aria-label="Domains">
      {entry("", total)}
      {domains
        .toSorted((a, b) => a.path.replaceAll(" > ", "\t").localeCompare(b.path.replaceAll(" > ", "\t")))
        .map((domain) => entry(domain.name, domain.termCount, domain.path.split(" > ").length - 2))}
      {mayCreate && <NewDomain kind="quiet" />}
    </nav>
  );
}

function NewDomain({ kind }: { kind?: "quiet" | "primary" }) {
  return (
    <DialogButton kind={kind} icon={Plus} dialog={(close) => <DomainDialog onClose={close} />}>
      New domain
    </DialogButton>
  );
}

function DomainHeading({ domain }: { domain: Domain }) {
  return (
    <div className="row">
      <div className="grow">
        <div className="row wrap">
          <h2>{domain.name}</h2>
          {domain.separateApprover && <Badge>Needs a second approver</Badge>}
        </div>
        <p className="muted prose">{domain.description}</p>
      </div>
      {mayModify(domain) && (
        <DialogButton
          icon={Settings2}
          label="Domain settings"
          dialog={(close) => <DomainDialog domain={domain} onClose={close} />}
        />
      )}
    </div>
  );
}

function Nodes({ mayCreate }: { mayCreate: boolean }) {
  const [domain, setDomain] = useParameter("domain");
  const [query, setQuery] = useParameter("q");
  const [itemKind, setKind] = useParameter("kind");
  const [status, setStatus] = useParameter("status");
  const filter = { query, domain, itemKind, status };
  const nodes = usePages<Node & { total: number }>(["nodes", filter], PAGE, async ({ count }, signal) => {
    const options = { ...filter, limit: PAGE, offset: count };
    const { terms, total } = await call<{ terms: Node[]; total: number }>("GET_ONTOLOGY_TERM_PAGE", [options], signal);
    return terms.map((node) => ({ ...node, total }));
  });
  const empty =
    query || itemKind || status ? (
      <Empty icon={SearchX} title="No node matches">
        Try other words, or another domain, kind or status.
      </Empty>
    ) : (
      <Empty
        icon={BookOpen}
        title="Nothing is approved here yet"
        action={<LinkButton href="/ontology/import">Import a glossary</LinkButton>}
      >
        A node says what one of the company’s words means. Agents use it once it is approved.
      </Empty>
    );
  return (
    <>
      <div className="row wrap">
        <SearchBox label="Search the ontology" value={query} onChange={setQuery} />
        <span className="row phone-only">
          <DomainSelect value={domain} onChange={setDomain} />
          {mayCreate && <NewDomain />}
        </span>
        <Select
          label="Kind"
          choices={[["", "All kinds"], ...KINDS.map((kind) => [kind, spoken(kind)] as const)]}
          value={itemKind}
          onChange={setKind}
        />
        <Select label="Status" choices={STATUSES} value={status} onChange={setStatus} />
        {nodes.data?.[0] && !query && <span className="muted count">{counted(nodes.data[0].total, "node")}</span>}
      </div>
      <Loaded query={nodes} empty={empty}>
        {(rows) => (
          <Table
            key={JSON.stringify(filter)}
            label="Nodes"
            columns={COLUMNS.filter(({ title }) => !domain || title !== "Domain")}
            rows={rows}
            href={(node) => nodeHref(node.termId)}
            onEnd={nodes.more}
            fill
          />
        )}
      </Loaded>
    </>
  );
}

export function Browse() {
  const [name] = useParameter("domain");
  const listing = useDomains();
  const domains = listing.data?.domains ?? [];
  const chosen = domains.find((domain) => domain.name === name);
  const exporting = useChange(async () => {
    const { yaml } = await call<{ yaml: string }>("GET_ONTOLOGY_YAML", [name]);
    download("ontology.yaml", "application/yaml", yaml);
  });
  const actions = domains.length > 0 && (
    <>
      <Button icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate()}>
        Export
      </Button>
      {domains.some(maySuggest) && (
        <DialogButton kind="primary" icon={Plus} dialog={(close) => <NodeDialog domain={name} onClose={close} />}>
          Propose a node
        </DialogButton>
      )}
    </>
  );
  return (
    <Section path="/ontology" actions={actions}>
      <ErrorNotice error={exporting.error} />
      <Loaded query={listing}>
        {({ mayCreate }) =>
          domains.length === 0 ? (
            <Empty icon={BookOpen} title="This role reads no domain" action={mayCreate && <NewDomain kind="primary" />}>
              A domain holds the words of one business area, such as Finance.{" "}
              {mayCreate ? "Create one, or import a glossary." : "Ask its steward for READ on it."}
            </Empty>
          ) : (
            <div className="browse">
              <DomainRail domains={domains} chosen={name} mayCreate={mayCreate || domains.some(mayModify)} />
              <div className="stack grow">
                {chosen && <DomainHeading domain={chosen} />}
                <Nodes mayCreate={mayCreate} />
              </div>
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}

/** For a link that offers to define a word. */
export function ProposeFromLink() {
  const [name] = useParameter("name");
  const leave = () => location.pathname.endsWith("/new") && go("/ontology", { replace: true });
  return (
    <>
      <Browse />
      {useDomains().data && <NodeDialog name={name} onClose={leave} />}
    </>
  );
}
