// Where the ontology and the semantic views have come apart.

import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { spoken } from "../../api/names";
import { json, keywords } from "../../api/sql";
import { href, useParameter } from "../../app/url";
import { Segments } from "../../ui/controls";
import { grouped } from "../../ui/format";
import { Dialog, DialogButton, FormDialog } from "../../ui/forms";
import { Badge, Card, Code, Facts, Notice } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { toast } from "../../ui/toast";
import { useCall } from "./calls";
import { DomainSelect, Section } from "./Section";

interface Finding {
  type: string;
  severity: keyof typeof SEVERITIES;
  message: string;
  termName: string;
  svFqn: string;
  fieldName: string;
  expression: string;
  proposedCalls: string[];
}

const SEVERITIES = {
  BLOCKER: { tone: "bad", word: "Blocker" },
  WARN: { tone: "warn", word: "Warning" },
  INFO: { tone: "neutral", word: "Note" },
} as const;

function Remedy({ finding, onDone }: { finding: Finding; onDone?: () => void }) {
  async function draft() {
    for (const statement of finding.proposedCalls) {
      const { errorMessage } = await json<{ errorMessage?: string }>(keywords(statement));
      if (errorMessage) throw new Error(errorMessage);
    }
    toast("Drafted. It waits in the review queue.");
    onDone?.();
  }
  const dialog = (close: () => void) => (
    <FormDialog title="Draft a remedy" submit="Draft" size="wide" onSubmit={draft} onClose={close}>
      <p>This drafts a change to the ontology, for review. If it is the view that is wrong, edit that instead.</p>
      <Code>{finding.proposedCalls.join("\n")}</Code>
    </FormDialog>
  );
  return finding.proposedCalls.length > 0 && <DialogButton dialog={dialog}>Draft a remedy</DialogButton>;
}

export function NodeDrift({ id, mayDraft }: { id: string; mayDraft: boolean }) {
  const report = useCall<{ findings: Finding[] }>("GET_ONTOLOGY_TERM_DRIFT", [id]);
  return (
    <Card title="Drift">
      <Loaded query={report}>
        {({ findings }) =>
          findings.length === 0 ? (
            <p className="muted">None found in the semantic views that this role can read.</p>
          ) : (
            findings.map((finding, at) => (
              <Notice key={at} tone={SEVERITIES[finding.severity].tone}>
                <div className="stack start">
                  <p>{finding.type === "VIEW_NOT_CHECKED" ? `${finding.svFqn} was not checked.` : finding.message}</p>
                  {mayDraft && <Remedy finding={finding} />}
                </div>
              </Notice>
            ))
          )
        }
      </Loaded>
    </Card>
  );
}

const COLUMNS: TableColumn<Finding>[] = [
  { title: "Finding", share: 3, cell: (finding) => finding.message },
  {
    title: "Severity",
    width: 100,
    cell: ({ severity }) => <Badge tone={SEVERITIES[severity].tone}>{SEVERITIES[severity].word}</Badge>,
  },
  { title: "Node", minor: true, cell: (finding) => finding.termName },
  { title: "In", minor: true, cell: (finding) => finding.svFqn },
];

function FindingDialog({ finding, onClose }: { finding: Finding; onClose: () => void }) {
  const { termName, svFqn, type } = finding;
  const view = type === "STALE_BINDING" ? svFqn : <Link href={href("/data/view", { name: svFqn })}>{svFqn}</Link>;
  return (
    <Dialog title={spoken(type.replace("SV_", "VIEW_"))} size="wide" onClose={onClose}>
      <Notice tone={SEVERITIES[finding.severity].tone}>{finding.message}</Notice>
      <Facts
        facts={[
          ["Node", termName && <Link href={href("/ontology/node", { name: termName })}>{termName}</Link>],
          ["In", svFqn && view],
          ["Member", finding.fieldName],
          ["Expression", finding.expression && <code>{finding.expression}</code>],
        ]}
      />
      <div className="form-actions">
        <Remedy finding={finding} onDone={onClose} />
      </div>
    </Dialog>
  );
}

export function DriftPage() {
  const [domain, setDomain] = useParameter("domain");
  const [severity, setSeverity] = useParameter("severity");
  const [open, setOpen] = useState<Finding>();
  const report = useCall<{ findings: Finding[] }>("GET_ONTOLOGY_DRIFT", [domain]);
  const having = (wanted: string) => report.data?.findings.filter((one) => !wanted || one.severity === wanted);
  const choices = Object.entries(SEVERITIES).map(
    ([key, { word }]) => [key, `${word}s ${grouped(having(key)?.length ?? "")}`] as const,
  );
  const empty = (
    <Empty icon={CircleCheck} title="Nothing found">
      The approved nodes were compared with the semantic views that this role can read.
    </Empty>
  );
  return (
    <Section path="/ontology/drift">
      <div className="row wrap">
        <DomainSelect value={domain} onChange={setDomain} />
        <Segments label="Severity" choices={[["", "All"], ...choices]} value={severity} onChange={setSeverity} />
      </div>
      <Loaded query={{ ...report, data: having(severity) }} empty={empty}>
        {(rows) => <Table label="Findings" columns={COLUMNS} rows={rows} onOpen={setOpen} fill />}
      </Loaded>
      {open && <FindingDialog finding={open} onClose={() => setOpen(undefined)} />}
    </Section>
  );
}
