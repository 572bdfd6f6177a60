import { CheckCheck, CircleCheck } from "lucide-react";
import { Redirect } from "wouter";
import { href, setParameters, useParameter } from "../../app/url";
import { Button } from "../../ui/controls";
import { counted, grouped } from "../../ui/format";
import { DialogButton, FormDialog } from "../../ui/forms";
import { Empty, Loaded } from "../../ui/states";
import { toast } from "../../ui/toast";
import { approve, type Queue, useCall } from "./calls";
import { DraftCard } from "./changes";
import { DomainSelect, Section } from "./Section";

const PAGE = 25;

export function Review() {
  const [domain] = useParameter("domain");
  const page = Math.max(Math.floor(Number(useParameter("page")[0])) || 1, 1);
  const offset = (page - 1) * PAGE;
  const queue = useCall<Queue>("GET_ONTOLOGY_REVIEW_QUEUE", [{ domain, limit: PAGE, offset }]);
  const { drafts = [], total = 0, version = 0 } = queue.data ?? {};
  if (queue.data && drafts.length === 0 && page > 1) {
    return <Redirect to={href("/ontology/review", { domain, page: Math.ceil(total / PAGE) })} replace />;
  }
  const turn = (label: string, to: number) => (
    <Button disabled={to < 1 || (to - 1) * PAGE >= total} onClick={() => setParameters({ page: to }, { push: true })}>
      {label}
    </Button>
  );
  // The dialog goes with the drafts that were approved, so it cannot tell of those that were left.
  const approveAll = () =>
    approve({ version, domain }).then(
      (count) => toast(`Approved ${counted(count, "draft")}.`),
      (error: Error) => toast(error.message),
    );
  const confirm = (close: () => void) => (
    <FormDialog title="Approve all?" submit="Approve all" onSubmit={approveAll} onClose={close}>
      <p>
        This approves every draft that waits in {domain || "any domain"}, on all pages, as far as this role may. Agents
        use them from the next question on.
      </p>
    </FormDialog>
  );
  return (
    <Section path="/ontology/review">
      <div className="row wrap reading-width">
        <DomainSelect value={domain} onChange={(name) => setParameters({ domain: name, page: "" })} />
        <span className="muted grow">{total > 0 && counted(total, "draft")}</span>
        {total > 1 && drafts.some((draft) => draft.mayApprove) && (
          <DialogButton icon={CheckCheck} dialog={confirm}>
            Approve all
          </DialogButton>
        )}
      </div>
      <Loaded query={queue}>
        {() =>
          total === 0 ? (
            <Empty icon={CircleCheck} title="Nothing waits for review">
              This role sees its own drafts here, and everyone’s in the domains where it may approve.
            </Empty>
          ) : (
            <div className="stack reading-width">
              {drafts.map((draft) => (
                <DraftCard key={draft.draftId} draft={draft} version={version} />
              ))}
              {total > PAGE && (
                <nav className="row" aria-label="Pages">
                  <span className="muted grow">
                    {grouped(offset + 1)} to {grouped(offset + drafts.length)} of {grouped(total)}
                  </span>
                  {turn("Previous", page - 1)}
                  {turn("Next", page + 1)}
                </nav>
              )}
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}
