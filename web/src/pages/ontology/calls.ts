// The ontology's system functions, and what they give. docs/ontology.md describes them.

import { useRead } from "../../api/hooks";
import { ApiError } from "../../api/http";
import { joined, json, keywords, sql } from "../../api/sql";
import { href } from "../../app/url";
import { counted, grouped } from "../../ui/format";

export interface Domain {
  domainId: string;
  name: string;
  description: string;
  path: string;
  separateApprover: boolean;
  locations: string[];
  privilege: "READ" | "SUGGEST" | "MODIFY" | "OWNERSHIP";
  termCount: number;
  draftCount: number;
}

export interface NodeText {
  name: string;
  itemKind: string;
  description: string;
  formula: string;
  synonyms: string[];
  exclusions: string[];
  formulaSource: string;
  scope: string;
}

export interface Node extends NodeText {
  termId: string;
  domain: string;
  status: "DRAFT" | "ACTIVE" | "DEPRECATED";
  lastModifiedOn: number;
  editsTermId?: string;
  changedFields?: string[];
}

export interface Relationship {
  relationshipId: string;
  sourceTermId: string;
  sourceTermName: string;
  targetTermId: string;
  targetTermName: string;
  relationshipType: string;
  label: string;
  status: string;
}

export interface Representation {
  associationId: string;
  termId: string;
  termName: string;
  refType: string;
  fqn: string;
  entityQualifier: string;
  dimensionName: string;
  associationRole: string;
  validity: "VALID" | "STALE" | "TARGET_MISSING";
  status: string;
}

export interface FullNode extends Omit<Node, "domain"> {
  domain: Pick<Domain, "domainId" | "name">;
  representedAs: Representation[];
  relationships: { nodes: Node[]; edges: Relationship[] };
}

/** What a draft would change, or what a past event did. At least one side is there. */
export type Change =
  | { kind: "ITEM"; beforeValue: Node | null; afterValue: Node | null }
  | { kind: "RELATIONSHIP"; beforeValue: Relationship | null; afterValue: Relationship | null }
  | { kind: "ASSOCIATION"; beforeValue: Representation | null; afterValue: Representation | null };

export type Draft = Change & {
  draftId: string;
  domain: string;
  createdOn: number;
  role: string;
  users: string[];
  mayApprove: boolean;
};

export interface Queue {
  drafts: Draft[];
  total: number;
  version: number;
}

type Argument = string | object;

/** Calls SYSTEM$`name`; an object is passed as JSON. A refusal, which comes as a value, is thrown. */
export async function call<T>(name: string, given: Argument[] = [], signal?: AbortSignal): Promise<T> {
  const values = given.map((value) => sql`${typeof value === "string" ? value : JSON.stringify(value)}`);
  const statement = sql`SELECT ${keywords(`SYSTEM$${name}`)}(${joined(values)})`;
  const result = await json<T & { errorMessage?: string }>(statement, signal);
  if (!result.errorMessage) return result;
  throw new ApiError(/^\w+ not found/.test(result.errorMessage) ? 404 : 0, "", result.errorMessage);
}

export const useCall = <T>(name: string, given: Argument[] = [], keep = false) =>
  useRead(["ontology", name, given], (signal) => call<T>(name, given, signal), { keep });

interface Batch {
  approved: number;
  results: { error?: string }[];
}

/** A batch function on one id: only those take the id of a link. */
export async function callOn(name: string, id: string) {
  const refusal = (await call<Batch>(name, [[id]])).results[0]?.error;
  if (refusal) throw new Error(refusal);
}

/** Approves what the queue held at `version`, and counts it. Throws if any draft is refused. */
export async function approve(selection: { version: number; domain?: string; draftId?: string }) {
  const { approved, results } = await call<Batch>("APPROVE_ONTOLOGY_REVIEW_QUEUE", [selection]);
  const refusals = results.flatMap((result) => result.error ?? []);
  if (refusals.length === 0) return approved;
  const tally = `Approved ${counted(approved, "draft")}, and left ${grouped(refusals.length)}. The first refusal: `;
  throw new Error((results.length > 1 ? tally : "") + refusals[0]);
}

export const useDomains = () => useCall<{ domains: Domain[]; mayCreate: boolean }>("GET_ONTOLOGY_DOMAIN_LIST");

export const maySuggest = (domain?: Domain) => domain !== undefined && domain.privilege !== "READ";
export const mayModify = (domain?: Domain) => domain?.privilege === "MODIFY" || domain?.privilege === "OWNERSHIP";

export const nodeHref = (id: string) => href("/ontology/node", { id });

export const KINDS = ["TERM", "METRIC", "ENTITY", "DIMENSION", "POLICY"];

/** How each type of relationship reads from its source, and from its target. */
export const READINGS: Record<string, [string, string]> = {
  DERIVES: ["is an input of", "is derived from"],
  IS_A: ["is a kind of", "includes"],
  HAS_VARIANT: ["has the variant", "is a variant of"],
  HAS_PART: ["has the part", "is part of"],
  MEASURES: ["measures", "is measured by"],
  IDENTIFIED_BY: ["is identified by", "identifies"],
  CLASSIFIES: ["classifies", "is classified by"],
  APPLIES_TO: ["applies to", "is governed by"],
  SCOPES: ["scopes", "is scoped by"],
  EQUIVALENT_TO: ["is equivalent to", "is equivalent to"],
  RELATED_TO: ["is related to", "is related to"],
};

export function reading({ relationshipType, label }: Relationship, fromSource = true) {
  return READINGS[relationshipType]?.[fromSource ? 0 : 1] ?? (fromSource ? label : `is the target of “${label}” from`);
}

export const memberOf = (one: Representation) => [one.entityQualifier, one.dimensionName].filter(Boolean).join(".");
