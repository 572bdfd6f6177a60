import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { go } from "../../app/url";
import { Tabs } from "../../ui/controls";
import { Page } from "../../ui/layout";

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
