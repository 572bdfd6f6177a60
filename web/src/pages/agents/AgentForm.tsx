// Creates or edits an agent. The form and the YAML are two views of one specification; what the form lacks is kept.

import { useQueryClient } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useState } from "react";
import { parse, stringify } from "yaml";
import { useRecords } from "../../api/hooks";
import { fullName, nameParts, storedName } from "../../api/names";
import { type Listed, nameOf, object, useListed, useSchemas } from "../../api/objects";
import { run, sql, type Warning } from "../../api/sql";
import { go } from "../../app/url";
import { Segments } from "../../ui/controls";
import { Checkbox, Field, Form, SelectField, TextArea } from "../../ui/forms";
import { Editor } from "../../ui/heavy";
import { Card, Notice } from "../../ui/layout";
import { Empty, ErrorNotice } from "../../ui/states";
import { toast } from "../../ui/toast";
import { agentHref } from "./shared";

export interface Described extends Listed {
  /** JSON; null where the agent is secure and another's. */
  agent_spec: string | null;
}

interface Tool {
  tool_spec: { type: string; name: string };
}

interface Specification {
  models?: { orchestration?: string };
  instructions?: Record<string, unknown>;
  experimental?: Record<string, unknown>;
  tools?: Tool[];
  tool_resources?: Record<string, Record<string, string> | undefined>;
}

const ANALYST = "cortex_analyst_text_to_sql";
const ONTOLOGY = "snowscope_search";

function withTool(specification: Specification, type: string, wanted: string, resource: Record<string, string>) {
  const tools = specification.tools ?? [];
  const stem = wanted.toLowerCase().replace(/\W/g, "_").slice(0, 56);
  let name = stem;
  for (let n = 2; tools.some((tool) => tool.tool_spec.name === name); n++) name = `${stem}_${n}`;
  return {
    ...specification,
    tools: [...tools, { tool_spec: { type, name } }],
    tool_resources: { ...specification.tool_resources, [name]: resource },
  };
}

function without(specification: Specification, gone: Tool[]): Specification {
  const kept = Object.entries(specification.tool_resources ?? {}).filter(
    ([name]) => !gone.some((tool) => tool.tool_spec.name === name),
  );
  const tools = specification.tools?.filter((tool) => !gone.includes(tool));
  return { ...specification, tools, tool_resources: Object.fromEntries(kept) };
}

function searching(specification: Specification, on: boolean): Specification {
  const experimental = { ...specification.experimental, EnableSnowscopeBusinessOntologySearch: on };
  const searches = specification.tools?.filter((tool) => tool.tool_spec.type === ONTOLOGY) ?? [];
  const rest = { ...without(specification, searches), experimental };
  return on ? withTool(rest, ONTOLOGY, "business_ontology", { corpus: "businessOntology" }) : rest;
}

interface FieldsProps {
  specification: Specification;
  schema: string;
  onChange: (next: Specification) => void;
}

function SpecificationFields({ specification, schema, onChange }: FieldsProps) {
  const listed = useListed("SEMANTIC VIEWS");
  const connections = useRecords<{ name: string; type: string }>(sql`SHOW CONNECTIONS`).data ?? [];
  const { tools = [], instructions } = specification;
  const viewOf = ({ tool_spec: { name } }: Tool) => {
    const parts = nameParts(specification.tool_resources?.[name]?.semantic_view ?? "");
    return parts.length > 0 ? fullName(...[...nameParts(schema).slice(0, 3 - parts.length), ...parts]) : "";
  };
  const views = [...new Set([...(listed.data?.map(nameOf) ?? []), ...tools.map(viewOf).filter(Boolean)])];
  const toggle = (view: string, on: boolean) =>
    on
      ? withTool(specification, ANALYST, nameParts(view).at(-1) ?? "", { semantic_view: view })
      : without(
          specification,
          tools.filter((tool) => viewOf(tool) === view),
        );
  const model = specification.models?.orchestration ?? "auto";
  const models = connections.filter(({ type }) => /OPENAI|ANTHROPIC/.test(type)).map(({ name }) => name);
  const others = tools.filter((tool) => tool.tool_spec.type !== ONTOLOGY && !viewOf(tool));
  const instruction = (key: string, label: string, hint: string) => (
    <TextArea
      label={label}
      hint={hint}
      value={String(instructions?.[key] ?? "")}
      onChange={({ target }) =>
        onChange({ ...specification, instructions: { ...instructions, [key]: target.value || undefined } })
      }
    />
  );
  return (
    <>
      <div className="field" role="group" aria-label="Semantic views">
        <label>Semantic views</label>
        <div className="options">
          {views.map((view) => (
            <Checkbox
              key={view}
              label={view}
              checked={tools.some((tool) => viewOf(tool) === view)}
              onChange={({ target }) => onChange(toggle(view, target.checked))}
            />
          ))}
          {listed.data && views.length === 0 && <p className="muted">This role sees none. Make one under Data.</p>}
        </div>
        <small>With none, it answers only what words mean.</small>
        <ErrorNotice error={listed.error} />
      </div>
      <Checkbox
        label="Look each question’s terms up in the ontology"
        checked={tools.some((tool) => tool.tool_spec.type === ONTOLOGY)}
        onChange={({ target }) => onChange(searching(specification, target.checked))}
      />
      {others.length > 0 && (
        <Notice>Its other tools are edited as YAML: {others.map((tool) => tool.tool_spec.name).join(", ")}</Notice>
      )}
      <SelectField
        label="Orchestration"
        choices={[
          ["auto", "Built in, with the default model as a fallback"],
          ...new Set([...models, model].filter((one) => one !== "auto")),
        ]}
        value={model}
        onChange={({ target }) => onChange({ ...specification, models: { orchestration: target.value } })}
      />
      <div className="fields">
        {instruction("orchestration", "How to choose tools", "Only a model reads this")}
        {instruction("response", "How to reply", "Only a model reads this")}
      </div>
    </>
  );
}

function fromYaml(text: string): Specification {
  const read = (parse(text) ?? {}) as Specification;
  const sound = Array.isArray(read.tools ?? []) && (read.tools ?? []).every((tool) => tool?.tool_spec?.name);
  if (typeof read === "object" && sound) return read;
  throw new Error("The form cannot show this: each of its tools needs a tool_spec with a name.");
}

const MODES = [
  ["form", "Form"],
  ["yaml", "YAML"],
] as const;

export function AgentForm({ agent }: { agent?: Described }) {
  const [written, setWritten] = useState<Specification | string>(() =>
    agent ? (JSON.parse(agent.agent_spec ?? "{}") as Specification) : searching({}, true),
  );
  const [unreadable, setUnreadable] = useState<Error>();
  const [warnings, setWarnings] = useState<Warning[]>([]);
  const schemas = useSchemas().data ?? [];
  const client = useQueryClient();
  if (agent?.agent_spec === null) {
    return (
      <Empty icon={Lock} title="This agent is secure">
        Only its owner, {agent.owner}, reads its specification.
      </Empty>
    );
  }
  const text = typeof written === "string" ? written : stringify(written);

  function show(mode: string) {
    try {
      setWritten(mode === "yaml" ? text : fromYaml(text));
      setUnreadable(undefined);
    } catch (error) {
      setUnreadable(error as Error);
    }
  }

  async function save({ name = "", schema = "", comment = "" }: Record<string, string>) {
    const full = agent ? nameOf(agent) : fullName(...nameParts(schema), storedName(name));
    const result = await run(
      agent
        ? sql`ALTER AGENT ${object(full)} MODIFY LIVE VERSION SET SPECIFICATION = ${text}`
        : sql`CREATE AGENT ${object(full)} COMMENT = ${comment} FROM SPECIFICATION ${text}`,
    );
    if (agent && comment !== (agent.comment ?? ""))
      await run(sql`ALTER AGENT ${object(full)} SET COMMENT = ${comment}`);
    await client.invalidateQueries();
    setWarnings(result.warnings ?? []);
    toast(agent ? "Saved. It holds from the next question on." : (result.warnings?.[0]?.message ?? "Created."));
    if (!agent) go(agentHref(full));
  }

  const mode = <Segments label="Edit as" choices={MODES} value={written === text ? "yaml" : "form"} onChange={show} />;
  return (
    <div className="reading-width">
      <Form submit={agent ? "Save" : "Create agent"} onSubmit={save}>
        <Card>
          {!agent && (
            <div className="fields">
              <Field label="Name" name="name" required />
              <SelectField label="Schema" name="schema" required choices={schemas} />
            </div>
          )}
          <Field
            label="Comment"
            name="comment"
            hint="Tells people what to ask it"
            defaultValue={agent?.comment ?? ""}
          />
        </Card>
        <Card title="Specification" actions={mode}>
          <ErrorNotice error={unreadable} />
          {typeof written === "string" ? (
            <Editor label="Specification" language="yaml" value={written} onChange={setWritten} />
          ) : (
            <SpecificationFields
              specification={written}
              schema={agent ? fullName(agent.database_name, agent.schema_name) : ""}
              onChange={setWritten}
            />
          )}
        </Card>
        {warnings.map((warning, at) => (
          <Notice key={at} tone="warn">
            {warning.message}
          </Notice>
        ))}
      </Form>
    </div>
  );
}
