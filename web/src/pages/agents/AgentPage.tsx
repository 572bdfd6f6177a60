import { MessageSquare, Trash2 } from "lucide-react";
import type { ComponentType } from "react";
import { useRecords } from "../../api/hooks";
import { ApiError } from "../../api/http";
import { fullName, nameParts } from "../../api/names";
import { object } from "../../api/objects";
import { run, sql } from "../../api/sql";
import { go, href, useParameter } from "../../app/url";
import { LinkButton, Tabs } from "../../ui/controls";
import { DialogButton, FormDialog } from "../../ui/forms";
import { Badge, Page } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { AgentForm, type Described } from "./AgentForm";
import { Concepts } from "./Concepts";
import { Evals } from "./Evals";
import { FeedbackQueue } from "./Feedback";
import { Logs } from "./Logs";
import { OutsideForm } from "./OutsideForm";
import { Cost, Overview, Users } from "./reports";
import { agentNamed, isOutside, type OutsideAgent, type Scoped, useOutsideAgents } from "./shared";
import { Syncs } from "./Syncs";
import { TurnDrawer } from "./Turn";

const PARTS: [string, string, ComponentType<Scoped>?][] = [
  ["overview", "Overview", Overview],
  ["logs", "Logs", Logs],
  ["cost", "Cost", Cost],
  ["users", "Users", Users],
  ["evals", "Evals", Evals],
  ["concepts", "Missing concepts", Concepts],
  ["feedback", "Thumbs-downs", FeedbackQueue],
  ["syncs", "Syncs", Syncs],
  ["settings", "Settings"],
];

function useAgent(name: string, outside: boolean) {
  const own = useRecords<Described>(outside ? null : sql`DESCRIBE AGENT ${object(name)}`);
  const listed = useOutsideAgents();
  if (!outside) return { ...own, data: own.data?.[0] as Described | OutsideAgent | undefined };
  const data = listed.data?.find((one) => fullName(one.name) === name);
  const absent = listed.data && !data && !listed.isFetching;
  return { ...listed, data, error: absent ? new ApiError(404, "", `No agent is called ${name}.`) : listed.error };
}

export function AgentPage() {
  const name = fullName(...nameParts(useParameter("name")[0]));
  const outside = isOutside(name);
  const [since] = useParameter("since");
  const [wanted] = useParameter("tab");
  const agent = useAgent(name, outside);
  const tabs = PARTS.filter(([key]) => outside || key !== "syncs");
  const [tab = "", , Part] = tabs.find(([key]) => key === wanted) ?? tabs[0] ?? [];
  const found = !agent.error && agent.data;

  const drop = (close: () => void) => (
    <FormDialog
      title={`Delete ${name}?`}
      submit="Delete"
      danger
      onSubmit={() => run(sql`DROP ${agentNamed(name)}`).then(() => go("/agents"))}
      onClose={close}
    >
      <p>Its grants go with it. This cannot be undone.</p>
    </FormDialog>
  );
  const actions = (
    <>
      {tab === "settings" && (
        <DialogButton icon={Trash2} dialog={drop}>
          Delete
        </DialogButton>
      )}
      {!outside && (
        <LinkButton icon={MessageSquare} href={href("/ask", { agent: name })}>
          Ask
        </LinkButton>
      )}
    </>
  );
  return (
    <Page
      title={name || "Agent"}
      crumbs={[["Agents", "/agents"]]}
      badges={found && outside && <Badge>Outside</Badge>}
      subtitle={found && found.comment}
      actions={found && actions}
      tabs={
        found && (
          <Tabs
            label="Agent"
            choices={tabs.map(([key, label]) => [key, label] as const)}
            value={tab}
            onChange={(next) => go(href("/agents/agent", { name, tab: next, since }))}
          />
        )
      }
    >
      <Loaded query={agent}>
        {(one) =>
          Part ? (
            <Part key={name} agent={name} />
          ) : "agent_spec" in one ? (
            <AgentForm key={name} agent={one} />
          ) : (
            <OutsideForm key={name} agent={one} />
          )
        }
      </Loaded>
      <TurnDrawer />
    </Page>
  );
}
