import { fullName, nameParts } from "../../api/names";
import { name, records, sql } from "../../api/sql";

/** A table, relationship, member or verified query of a semantic view. */
export interface Part {
  kind: string;
  name: string;
  table: string;
  properties: Record<string, string | undefined>;
}

interface Row {
  object_kind: string | null;
  object_name: string | null;
  parent_entity: string | null;
  property: string;
  property_value: string;
}

/** The view's own properties are those of the part whose kind is "". Private members are left out. */
export async function describe(view: string, signal: AbortSignal): Promise<Part[]> {
  const rows = await records<Row>(sql`DESCRIBE SEMANTIC VIEW ${name(...nameParts(view))}`, signal);
  const parts = new Map<string, Part>();
  for (const row of rows) {
    const part = {
      kind: row.object_kind?.replace("DERIVED_", "") ?? "",
      name: row.object_name ?? "",
      table: row.parent_entity ?? "",
    };
    const key = JSON.stringify(part);
    const known = parts.get(key) ?? { ...part, properties: {} };
    known.properties[row.property] = row.property_value;
    parts.set(key, known);
  }
  return [...parts.values()].filter((part) => part.properties.ACCESS_MODIFIER !== "PRIVATE");
}

export const ofKind = (parts: Part[], ...kinds: string[]) =>
  kinds.flatMap((kind) => parts.filter((part) => part.kind === kind));

export const memberName = (part: Part) => (part.table ? fullName(part.table, part.name) : fullName(part.name));

/** A property that holds a JSON list. */
export const listed = (text = "[]") => (JSON.parse(text) as string[]).join(", ");
