// The objects in schemas that the role sees.

import { useRecords } from "./hooks";
import { fullName, nameParts } from "./names";
import { keywords, name, sql } from "./sql";

/** A row of SHOW. */
export interface Listed {
  name: string;
  database_name: string;
  schema_name: string;
  owner: string;
  comment: string | null;
  created_on: string;
}

export const nameOf = (one: Listed) => fullName(one.database_name, one.schema_name, one.name);

/** A full name, for a statement. */
export const object = (full: string) => name(...nameParts(full));

/** `kinds` is what follows SHOW, such as "SEMANTIC VIEWS". Without it, nothing is read. */
export const useListed = <T extends Listed = Listed>(kinds: string | undefined) =>
  useRecords<T>(kinds ? sql`SHOW ${keywords(kinds)} IN ACCOUNT` : null);

/** The full names of the schemas that can hold objects. */
export function useSchemas() {
  const { data, error, refetch } = useListed("SCHEMAS");
  const own = data?.filter((one) => one.database_name !== "SNOWFLAKE" && one.name !== "INFORMATION_SCHEMA");
  return { data: own?.map((one) => fullName(one.database_name, one.name)), error, refetch };
}
