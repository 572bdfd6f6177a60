import type { ReactNode } from "react";
import { go } from "../../app/url";
import { Select, Tabs } from "../../ui/controls";
import { grouped } from "../../ui/format";
import { Page } from "../../ui/layout";
import { useDomains } from "./calls";

/** The frame of the section's own pages. `path` is that of the one shown. */
export function Section({ path, actions, children }: { path: string; actions?: ReactNode; children: ReactNode }) {
  const waiting = useDomains().data?.domains.reduce((sum, domain) => sum + domain.draftCount, 0);
  const pages = [
    ["/ontology", "Browse"],
    ["/ontology/review", waiting ? `Review (${grouped(waiting)})` : "Review"],
    ["/ontology/drift", "Drift"],
    ["/ontology/import", "Import"],
  ] as const;
  return (
    <Page
      title="Ontology"
      actions={actions}
      tabs={<Tabs label="Ontology" choices={pages} value={path} onChange={go} />}
    >
      {children}
    </Page>
  );
}

export function DomainSelect({ value, onChange }: { value: string; onChange: (name: string) => void }) {
  const names = useDomains().data?.domains.map((domain) => domain.name) ?? [];
  return <Select label="Domain" choices={[["", "All domains"], ...names]} value={value} onChange={onChange} />;
}
