import { Bot, Snowflake } from "lucide-react";
import { Link } from "wouter";
import { href, useParameter } from "../../app/url";
import { Page } from "../../ui/layout";
import { AgentForm } from "./AgentForm";
import { OutsideForm } from "./OutsideForm";

const KINDS = [
  {
    key: "glossa",
    title: "Glossa agent",
    Icon: Bot,
    Form: AgentForm,
    text: "Runs here, and answers from your semantic views in the ontology’s words.",
  },
  {
    key: "analyst",
    title: "Cortex Analyst",
    Icon: Snowflake,
    Form: OutsideForm,
    text: "Runs in Snowflake. Glossa reads its log for cost, users and missing concepts, and runs evals against it.",
  },
];

export function NewAgent() {
  const [kind] = useParameter("kind");
  const chosen = KINDS.find(({ key }) => key === kind);
  return (
    <Page title="Add agent" crumbs={[["Agents", "/agents"]]}>
      <nav className="columns reading-width agent-kinds" aria-label="Kind of agent">
        {KINDS.map(({ key, title, Icon, text }) => (
          <Link
            key={key}
            className="card"
            href={href("/agents/new", { kind: key })}
            aria-current={key === kind}
            replace
          >
            <strong className="row">
              <Icon /> {title}
            </strong>
            <span className="muted">{text}</span>
          </Link>
        ))}
      </nav>
      {chosen && <chosen.Form />}
    </Page>
  );
}
