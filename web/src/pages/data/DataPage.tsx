import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { useRecords } from "../../api/hooks";
import { fullName } from "../../api/names";
import { sql } from "../../api/sql";
import { go } from "../../app/url";
import { Tabs } from "../../ui/controls";
import { Page } from "../../ui/layout";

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

export function useSchemas(): string[] {
  const schemas = useRecords<Listed>(sql`SHOW SCHEMAS IN ACCOUNT`).data ?? [];
  return schemas.filter((one) => one.database_name !== "SNOWFLAKE").map((one) => fullName(one.database_name, one.name));
}

const TABS = [
  ["/data", "Semantic views"],
  ["/data/tables", "Tables"],
  ["/data/worksheet", "Worksheet"],
] as const;

export function DataPage({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  const [location] = useLocation();
  return (
    <Page title="Data" actions={actions} tabs={<Tabs label="Data" choices={TABS} value={location} onChange={go} />}>
      {children}
    </Page>
  );
}
