// The forms that propose nodes and links, and that set a domain up.

import { useState } from "react";
import { useRecords } from "../../api/hooks";
import { fullName, nameParts, spoken } from "../../api/names";
import { nameOf, useListed } from "../../api/objects";
import { keywords, name as objectName, sql } from "../../api/sql";
import { go, href } from "../../app/url";
import { useSettled } from "../../ui/controls";
import { Checkbox, DialogButton, Field, FormDialog, SelectField, TextArea } from "../../ui/forms";
import { Notice } from "../../ui/layout";
import { ErrorNotice } from "../../ui/states";
import { toast } from "../../ui/toast";
import {
  call,
  type Domain,
  type FullNode,
  KINDS,
  mayModify,
  maySuggest,
  type Node,
  nodeHref,
  type NodeText,
  READINGS,
  useCall,
  useDomains,
} from "./calls";

type Values = Record<string, string | undefined>;

const lines = (text = "") =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const PROPOSED = "Proposed. It takes effect once it is approved.";

interface NodeDialogProps {
  /** What the form starts from, and the draft to rewrite; without one, an edit of the node is drafted. */
  node?: Omit<Node, "domain">;
  draftId?: string;
  /** For a new node. */
  name?: string;
  domain?: string;
  onClose: () => void;
}

function MetricFields({ node }: { node?: NodeText }) {
  return (
    <>
      <TextArea
        label="Formula"
        name="formula"
        className="mono"
        rows={2}
        hint="SQL over a semantic view’s members, or other metrics by name. Answers are checked against it."
        defaultValue={node?.formula}
      />
      <div className="fields">
        <TextArea
          label="Exclusions"
          name="exclusions"
          rows={2}
          hint="What it leaves out, one on each line"
          defaultValue={node?.exclusions.join("\n")}
        />
        <Field
          label="Formula source"
          name="formulaSource"
          hint="Where the formula comes from"
          defaultValue={node?.formulaSource}
        />
      </div>
    </>
  );
}

export function NodeDialog({ node: shown, draftId, name, domain, onClose }: NodeDialogProps) {
  // As it was when the form opened, so that another's change since then is not taken for one's own.
  const [node] = useState(shown);
  const [kind, setKind] = useState(node?.itemKind ?? "TERM");
  const domains = (useDomains().data?.domains ?? []).filter(maySuggest).map((one) => one.name);

  async function propose(values: Values) {
    const text: NodeText = {
      name: values.name ?? "",
      itemKind: kind,
      description: values.description ?? "",
      formula: values.formula ?? "",
      synonyms: lines(values.synonyms),
      exclusions: lines(values.exclusions),
      formulaSource: values.formulaSource ?? "",
      scope: values.scope ?? "",
    };
    if (node) {
      const changed = Object.entries(text).filter(
        ([field, value]) => JSON.stringify(value) !== JSON.stringify(node[field as keyof NodeText]),
      );
      const change = draftId ? "UPDATE_ONTOLOGY_TERM" : "DRAFT_ONTOLOGY_TERM_UPDATE";
      await call(change, [draftId ?? node.termId, Object.fromEntries(changed)]);
    } else {
      const made = await call<Node>("DRAFT_ONTOLOGY_TERM", [{ ...text, domainName: values.domain }]);
      go(nodeHref(made.termId));
    }
    toast(PROPOSED);
  }

  const title = draftId ? "Edit the draft" : node ? "Propose a change" : "Propose a node";
  return (
    <FormDialog title={title} submit={draftId ? "Save" : "Propose"} size="wide" onSubmit={propose} onClose={onClose}>
      {!node && domains.length === 0 && <Notice tone="warn">This role may propose in no domain.</Notice>}
      <div className="fields">
        <Field label="Name" name="name" required defaultValue={node?.name ?? name} />
        <SelectField
          label="Kind"
          choices={KINDS.map((one) => [one, spoken(one)] as const)}
          value={kind}
          onChange={(event) => setKind(event.target.value)}
        />
        {!node && <SelectField label="Domain" name="domain" required choices={domains} defaultValue={domain} />}
      </div>
      <TextArea label="Definition" name="description" defaultValue={node?.description} />
      {kind === "METRIC" && <MetricFields node={node} />}
      <div className="fields">
        <TextArea
          label="Synonyms"
          name="synonyms"
          rows={2}
          hint="One on each line"
          defaultValue={node?.synonyms.join("\n")}
        />
        <Field label="Scope" name="scope" hint="Only if the domain has this name twice" defaultValue={node?.scope} />
      </div>
    </FormDialog>
  );
}

/** A search for an approved node. Its id is the form's value `node`. */
export function NodePicker({ label, start = "", except }: { label: string; start?: string; except?: string }) {
  const [typed, setTyped] = useState(start);
  const query = useSettled(typed);
  const found = useCall<{ terms: Node[] }>("GET_ONTOLOGY_TERM_PAGE", [{ query, limit: 20 }], true);
  const nodes = found.data?.terms.filter((node) => node.termId !== except);
  return (
    <>
      <Field
        label={label}
        type="search"
        placeholder="Search the ontology"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <div className="options" role="radiogroup" aria-label="Matching nodes">
        {nodes?.map((node) => (
          <label key={node.termId} className="checkbox">
            <input type="radio" name="node" value={node.termId} required />
            <span className="truncate grow">{node.scope ? `${node.name} (${node.scope})` : node.name}</span>
            <small className="muted truncate">{node.domain}</small>
          </label>
        ))}
        {nodes?.length === 0 && <p className="muted">No approved node matches.</p>}
      </div>
      <ErrorNotice error={found.error} />
    </>
  );
}

const DIRECTED_READINGS = [
  ...Object.entries(READINGS).flatMap(([type, [forward, backward]]) => [
    [type, forward] as const,
    ...(forward === backward ? [] : [[`-${type}`, backward] as const]),
  ]),
  ["CUSTOM", "something else…"] as const,
];

export function RelationshipDialog({ node, onClose }: { node: FullNode; onClose: () => void }) {
  const [type, setType] = useState("DERIVES");
  async function propose({ node: other, label = "" }: Values) {
    if (!other) throw new Error("Choose the other node.");
    const ends = type.startsWith("-") ? [other, node.termId, type.slice(1)] : [node.termId, other, type];
    const made = await call<{ warning?: string; state: string }>("DRAFT_ONTOLOGY_RELATIONSHIP", [...ends, label]);
    if (made.state !== "DRAFT") throw new Error("That relationship is approved already.");
    toast(made.warning ? `Proposed, though ${made.warning}.` : PROPOSED);
  }
  return (
    <FormDialog title="Propose a relationship" submit="Propose" onSubmit={propose} onClose={onClose}>
      <SelectField
        label={`${node.name}…`}
        choices={DIRECTED_READINGS}
        value={type}
        onChange={(event) => setType(event.target.value)}
      />
      {type === "CUSTOM" && <Field label="In your words" name="label" placeholder="replaces" required />}
      <NodePicker label="Other node" except={node.termId} />
    </FormDialog>
  );
}

// For each type of object: what lists them, and what a part of one is called.
const OBJECT_TYPES: Record<string, { listing?: string; part?: string }> = {
  SEMANTIC_VIEW: { listing: "SEMANTIC VIEWS", part: "Member" },
  TABLE: { listing: "TABLES", part: "Column" },
  VIEW: { listing: "VIEWS", part: "Column" },
  FUNCTION: {},
  DASHBOARD: {},
};

const ROLES = ["IMPLEMENTS", "REPRESENTS", "DESCRIBES", "RELATED_SEMANTIC_VIEW", "REFERENCE_DATA", "RELATED_DASHBOARD"];

function useParts(type: string, object: string) {
  const name = objectName(...nameParts(object));
  const list = (what: string) =>
    object && type === "SEMANTIC_VIEW" ? sql`SHOW SEMANTIC ${keywords(what)} IN ${name}` : null;
  type Part = { table_name?: string | null; name: string };
  const parts = [
    useRecords<Part>(list("METRICS")),
    useRecords<Part>(list("DIMENSIONS")),
    useRecords<Part>(list("FACTS")),
    useRecords<Part>(object && type !== "SEMANTIC_VIEW" ? sql`DESCRIBE ${keywords(type)} ${name}` : null),
  ].flatMap((query) => query.data ?? []);
  return parts.map((part) => fullName(...(part.table_name ? [part.table_name] : []), part.name));
}

export function RepresentationDialog({ node, onClose }: { node: FullNode; onClose: () => void }) {
  const [refType, setType] = useState("SEMANTIC_VIEW");
  const [fqn, setObject] = useState("");
  const { listing, part } = OBJECT_TYPES[refType] ?? {};
  const listed = useListed(listing);
  const objects = listed.data?.map(nameOf) ?? [];
  const parts = useParts(refType, objects.includes(fqn) ? fqn : "");

  async function propose({ dimensionName, role = "" }: Values) {
    const reference = { refType, fqn, dimensionName };
    const made = await call<{ state: string }>("DRAFT_ONTOLOGY_ASSET", [node.termId, reference, role]);
    if (made.state !== "DRAFT") throw new Error("That representation is approved already.");
    toast(PROPOSED);
  }
  const object = {
    label: spoken(refType),
    required: true,
    value: fqn,
    onChange: (event: { target: { value: string } }) => setObject(event.target.value),
  };
  return (
    <FormDialog title="Propose a representation" submit="Propose" onSubmit={propose} onClose={onClose}>
      <SelectField
        label="Type"
        choices={Object.keys(OBJECT_TYPES).map((type) => [type, spoken(type)] as const)}
        value={refType}
        onChange={(event) => {
          setType(event.target.value);
          setObject("");
        }}
      />
      {listing ? <SelectField {...object} choices={[["", "Choose…"], ...objects]} /> : <Field {...object} />}
      {part && (
        <SelectField key={fqn} label={part} name="dimensionName" choices={[["", "The whole of it"], ...parts]} />
      )}
      <SelectField
        label="Role"
        name="role"
        choices={[["", "The usual one"], ...ROLES.map((role) => [role, spoken(role)] as const)]}
      />
      <ErrorNotice error={listed.error} />
    </FormDialog>
  );
}

export function DomainDialog({ domain, onClose }: { domain?: Domain; onClose: () => void }) {
  const { domains = [], mayCreate } = useDomains().data ?? {};
  const owns = domain?.privilege === "OWNERSHIP";

  async function save({ name = "", description = "", parent = "", locations, separate }: Values) {
    if (domain) {
      const rule = owns ? { separateApprover: separate === "on" } : {};
      await call("UPDATE_ONTOLOGY_DOMAIN", [domain.name, { description, locations: lines(locations), ...rule }]);
    } else {
      const made = await call<Domain>("CREATE_ONTOLOGY_DOMAIN", [name, description, parent]);
      go(href("/ontology", { domain: made.name }));
    }
  }
  const remove = owns && (
    <DialogButton
      kind="quiet"
      dialog={(close) => (
        <FormDialog
          title={`Delete ${domain.name}?`}
          submit="Delete"
          danger
          onSubmit={() => call("DELETE_ONTOLOGY_DOMAIN", [domain.name]).then(() => go("/ontology"))}
          onClose={close}
        >
          <p>Only a domain with no nodes can be deleted. Its grants go with it.</p>
        </FormDialog>
      )}
    >
      Delete the domain
    </DialogButton>
  );
  const parents = domains.filter(mayModify).map((one) => one.name);
  return (
    <FormDialog
      title={domain?.name ?? "New domain"}
      submit={domain ? "Save" : "Create"}
      actions={remove}
      onSubmit={save}
      onClose={onClose}
    >
      {!domain && <Field label="Name" name="name" required hint="It cannot be changed later" />}
      <TextArea label="Description" name="description" defaultValue={domain?.description} />
      {!domain && parents.length > 0 && (
        <SelectField
          label="Within"
          name="parent"
          choices={mayCreate ? [["", "No other domain"], ...parents] : parents}
        />
      )}
      {domain && (
        <>
          <TextArea
            label="Locations"
            name="locations"
            rows={2}
            hint="Databases or schemas whose semantic views belong here, one on each line"
            defaultValue={domain.locations.join("\n")}
          />
          <Checkbox
            label="Nobody approves what they wrote themselves"
            name="separate"
            disabled={!owns}
            defaultChecked={domain.separateApprover}
          />
        </>
      )}
    </FormDialog>
  );
}
