// Adds or edits a Cortex Analyst that runs in Snowflake, and whose log is copied here.

import { useQueryClient } from "@tanstack/react-query";
import { FlaskConical, Plus } from "lucide-react";
import { useState } from "react";
import { useChange, useJson, useRecords } from "../../api/hooks";
import { fullName, storedName } from "../../api/names";
import { object } from "../../api/objects";
import { joined, json, keywords, name as objectName, run, sql } from "../../api/sql";
import { go } from "../../app/url";
import { Button } from "../../ui/controls";
import { Checkbox, Field, Form, SelectField, TextArea } from "../../ui/forms";
import { Card, Notice } from "../../ui/layout";
import { ErrorNotice, Loading } from "../../ui/states";
import { toast } from "../../ui/toast";
import { useChoices } from "../admin/AdminPage";
import { ConnectionForm } from "../admin/ConnectionForm";
import { agentHref, type OutsideAgent } from "./shared";
import { useSync } from "./Syncs";

const USUAL_QUERY = "SELECT * FROM BENCHOUSE.PUBLIC.TURNS_V1";
const ENGINES = ["SNOWFLAKE", "POSTGRES", "TRINO"];

const PRICES = [
  ["price_per_1000_messages", "Price per 1,000 messages"],
  ["price_per_million_input_tokens", "Per million input tokens"],
  ["price_per_million_output_tokens", "Per million output tokens"],
] as const;

function Views({
  connection,
  chosen,
  onChange,
}: {
  connection: string;
  chosen: string[];
  onChange: (views: string[]) => void;
}) {
  const offered = useJson<string[]>(
    connection ? sql`SELECT SYSTEM$REMOTE_SEMANTIC_VIEWS(${fullName(connection)})` : null,
  );
  const [typed, setTyped] = useState("");
  const views = [...new Set([...(offered.data ?? []), ...chosen])];
  function add() {
    if (typed.trim()) onChange([...new Set([...chosen, typed.trim()])]);
    setTyped("");
  }
  return (
    <>
      <p className="muted">
        Those that your app sends Analyst. With several, an eval question can name the one it asks through.
      </p>
      {offered.isLoading && <Loading />}
      <ErrorNotice error={offered.error} />
      {views.length > 0 && (
        <div className="options" role="group" aria-label="Semantic views">
          {views.map((view) => (
            <Checkbox
              key={view}
              label={view}
              checked={chosen.includes(view)}
              onChange={({ target }) =>
                onChange(target.checked ? [...chosen, view] : chosen.filter((one) => one !== view))
              }
            />
          ))}
        </div>
      )}
      <div className="row">
        <input
          className="grow"
          name="view"
          aria-label="Another semantic view"
          placeholder="DATABASE.SCHEMA.VIEW"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            add();
          }}
        />
        <Button disabled={!typed.trim()} onClick={add}>
          Add view
        </Button>
      </div>
    </>
  );
}

interface Trial {
  ok: boolean;
  missing_required: string[];
  omitted_optional: string[];
  ignored: string[];
}

function QueryTest({ connection, query }: { connection: string; query: string }) {
  const test = useChange(() => json<Trial>(sql`SELECT SYSTEM$TEST_TURNS_QUERY(${fullName(connection)}, ${query})`));
  const trial = test.data;
  return (
    <>
      <div className="row wrap">
        <Button icon={FlaskConical} disabled={!connection} busy={test.isPending} onClick={() => test.mutate()}>
          Test query
        </Button>
        <small className="muted">It reads no row.</small>
      </div>
      <ErrorNotice error={test.error} />
      {trial && (
        <Notice tone={trial.ok ? "good" : "bad"}>
          <strong>
            {trial.ok ? "It has every required column." : `Required and missing: ${trial.missing_required.join(", ")}`}
          </strong>
          {trial.omitted_optional.length > 0 && <p>Optional and left out: {trial.omitted_optional.join(", ")}</p>}
          {trial.ignored.length > 0 && <p>Not part of turns/v1, and ignored: {trial.ignored.join(", ")}</p>}
        </Notice>
      )}
    </>
  );
}

function useEngineTypes() {
  const known = useChoices().data?.connection_types;
  return ENGINES.flatMap((engine) => known?.filter(({ name }) => name === engine) ?? []);
}

// No price is not a price of nothing: reports then say that turns are left out.
async function clearPrices(agent: OutsideAgent, values: Record<string, string>) {
  for (const [key] of PRICES.filter(([key]) => !values[key] && agent[key] !== null)) {
    await run(sql`ALTER EXTERNAL AGENT ${objectName(agent.name)} UNSET ${keywords(key)}`);
  }
}

function Prices({ agent }: { agent?: OutsideAgent }) {
  return (
    <Card title="Price">
      <div className="fields">
        {PRICES.map(([key, label]) => (
          <Field
            key={key}
            label={label}
            name={key}
            type="number"
            min={0}
            step="any"
            defaultValue={agent?.[key] ?? ""}
          />
        ))}
      </div>
      <small className="muted">Snowflake bills Analyst for each successful message, not for tokens.</small>
    </Card>
  );
}

export function OutsideForm({ agent }: { agent?: OutsideAgent }) {
  const listed = useRecords<{ name: string; type: string }>(sql`SHOW CONNECTIONS`);
  const usable = ENGINES.flatMap((engine) => listed.data?.filter(({ type }) => type === engine) ?? []);
  const [picked, setPicked] = useState(agent && (agent.connection ?? ""));
  const connection = picked ?? usable[0]?.name ?? "";
  const types = useEngineTypes();
  const [connecting, setConnecting] = useState(false);
  const [views, setViews] = useState(agent?.semantic_views ?? []);
  const [query, setQuery] = useState(agent?.query ?? USUAL_QUERY);
  const client = useQueryClient();
  const sync = useSync();

  async function save(values: Record<string, string>) {
    const name = fullName(agent?.name ?? storedName(values.name ?? ""));
    const named = [...new Set([...views, values.view?.trim() ?? ""])].filter(Boolean);
    const prices = PRICES.filter(([key]) => values[key]).map(([key]) => sql`${keywords(key)} = ${Number(values[key])}`);
    const settings = sql`${connection ? sql`CONNECTION = ${objectName(connection)} QUERY = ${query}` : sql``}
      SEMANTIC_VIEWS = (${joined(named.map((view) => sql`${view}`))}) COMMENT = ${values.comment ?? ""}
      ${joined(prices, " ")}`;
    await run(
      agent
        ? sql`ALTER EXTERNAL AGENT ${object(name)} SET ${settings}`
        : sql`CREATE EXTERNAL AGENT ${object(name)} ${settings}`,
    );
    if (agent) await clearPrices(agent, values);
    await client.invalidateQueries({ refetchType: agent ? "active" : "none" });
    if (agent) return toast("Saved.");
    // A first sync may be long. Its page shows how it goes, and why if it fails.
    sync.mutate({ agent: name });
    go(agentHref(name, "syncs"));
  }

  const connections = [...new Set([...usable.map(({ name }) => name), connection])].filter(Boolean);
  return (
    <div className="reading-width">
      <Form submit={agent ? "Save" : "Add and sync"} onSubmit={save}>
        <Card>
          <div className="fields">
            {!agent && <Field label="Name" name="name" required />}
            <Field label="Comment" name="comment" defaultValue={agent?.comment ?? ""} />
          </div>
          <div className="row wrap beside-field">
            <SelectField
              label="Connection"
              required={!agent}
              choices={connection ? connections : [["", "None yet"], ...connections]}
              value={connection}
              onChange={({ target }) => setPicked(target.value)}
            />
            <Button icon={Plus} onClick={() => setConnecting(true)}>
              New connection
            </Button>
          </div>
          <ErrorNotice error={listed.error} />
        </Card>
        <Card title="Semantic views">
          <Views connection={connection} chosen={views} onChange={setViews} />
        </Card>
        <Card title="Log">
          <TextArea
            label="Query"
            className="mono"
            rows={2}
            required
            hint="It gives a turns/v1 row for each question."
            value={query}
            onChange={({ target }) => setQuery(target.value)}
          />
          <QueryTest key={`${connection}\n${query}`} connection={connection} query={query} />
        </Card>
        <Prices agent={agent} />
      </Form>
      {connecting && types.length > 0 && (
        <ConnectionForm title="New connection" types={types} onCreated={setPicked} close={() => setConnecting(false)} />
      )}
    </div>
  );
}
