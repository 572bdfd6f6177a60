import { BookOpen, CodeXml, ListTree, LoaderCircle } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { href } from "../../app/url";
import { Button, LinkButton } from "../../ui/controls";
import { counted, indented } from "../../ui/format";
import { Badge, Code, Facts, Notice } from "../../ui/layout";
import { maySuggest, useDomains } from "../ontology/calls";
import { Figures } from "./Figures";
import { TurnActions } from "./TurnActions";
import { type Definition, eventsOf, type Reply, type Turn } from "./turn";

/** `reply` asks the next question, and is given only to the last turn. */
export function Answer({ turn, reply: answer }: { turn: Turn; reply?: (text: string) => void }) {
  const reply = eventsOf(turn, "reply")[0];
  const tables = eventsOf(turn, "table");
  const definitions = eventsOf(turn, "definition");
  const isChoice = (one: Definition) => reply?.choices.some((choice) => choice.definition === one.name);
  const text =
    reply?.text ??
    eventsOf(turn, "text")
      .map((piece) => piece.text)
      .join("");
  const restatement = tables.length === 0 && eventsOf(turn, "interpretation").at(-1)?.text;

  return (
    <article className="turn stack" aria-busy={turn.stop !== undefined}>
      <h2 className="question prose">{turn.question}</h2>
      {eventsOf(turn, "warning").map(({ message }) => (
        <Notice key={message} tone="warn">
          <p className="prose">{message}</p>
        </Notice>
      ))}
      {restatement && <p className="muted">Read as: {restatement}</p>}
      {tables.map((table, at) => (
        <Figures key={at} table={table} />
      ))}
      {text &&
        (reply?.outcome === "error" ? (
          <Notice tone="bad">
            <p className="prose">{text}</p>
          </Notice>
        ) : (
          <p className="prose reply">{text}</p>
        ))}
      {reply && reply.choices.length > 0 && (
        <Choices choices={reply.choices} definitions={definitions} answer={answer} />
      )}
      {reply?.missing?.length === 1 && definitions.length === 0 && <Propose name={reply.missing[0]} />}
      {reply && definitions.some((one) => !isChoice(one)) && (
        <div className="definitions">
          {definitions
            .filter((one) => !isChoice(one))
            .map((one) => (
              <DefinitionCard key={one.name} {...one} />
            ))}
        </div>
      )}
      {!reply && (
        <p className="row muted">
          {turn.stop && <LoaderCircle className="spin" />}
          {turn.stop
            ? (eventsOf(turn, "status").at(-1)?.message ?? "Working on it")
            : "This question has no reply yet."}
        </p>
      )}
      {reply && <Footer turn={turn} reply={reply} />}
    </article>
  );
}

function Footer({ turn, reply }: { turn: Turn; reply: Reply }) {
  const [shown, setShown] = useState<"sql" | "steps">();
  const steps = eventsOf(turn, "tool_call").length + eventsOf(turn, "model").length;
  const queries = eventsOf(turn, "table").filter((table) => table.sql);
  const toggle = (part: typeof shown) => ({
    "aria-expanded": shown === part,
    onClick: () => setShown(shown === part ? undefined : part),
  });
  return (
    <>
      <div className="row tight wrap turn-actions">
        {queries.length > 0 && (
          <Button kind="quiet" icon={CodeXml} {...toggle("sql")}>
            SQL
          </Button>
        )}
        {steps > 0 && (
          <Button kind="quiet" icon={ListTree} {...toggle("steps")}>
            {counted(steps, "step")}
          </Button>
        )}
        {reply.model_written && <Badge>Worded by a model</Badge>}
        <span className="grow" />
        <TurnActions turn={turn} />
      </div>
      {shown === "sql" &&
        queries.map(({ sql }, at) => (
          <div key={at} className="stack">
            <Code>{sql}</Code>
            <div>
              <LinkButton href={href("/data/worksheet", { sql })}>Open in the worksheet</LinkButton>
            </div>
          </div>
        ))}
      {shown === "steps" && <Steps turn={turn} />}
    </>
  );
}

function Choices({
  choices,
  definitions,
  answer,
}: {
  choices: Reply["choices"];
  definitions: Definition[];
  answer?: (text: string) => void;
}) {
  return (
    <div className="choices">
      {choices.map(({ reply, definition }) => {
        const meaning = definitions.find((one) => one.name === definition);
        return (
          <button
            key={reply}
            type="button"
            className={`choice ${meaning ? "wide" : ""}`}
            disabled={!answer}
            onClick={() => answer?.(reply)}
          >
            {meaning ? <strong>{reply}</strong> : reply}
            {meaning && <span className="muted">{meaning.definition}</span>}
            {meaning?.formula && <code className="muted">{meaning.formula}</code>}
          </button>
        );
      })}
    </div>
  );
}

function Propose({ name }: { name?: string }) {
  return (
    useDomains().data?.domains.some(maySuggest) && (
      <p>
        <Link href={href("/ontology/new", { name })}>Propose a definition of “{name}”</Link>
      </p>
    )
  );
}

function DefinitionCard({ name, kind, definition, formula, synonyms, exclusions }: Definition) {
  return (
    <section className="definition" aria-label={`Definition of ${name}`}>
      <div className="row">
        <BookOpen />
        <Link href={href("/ontology/node", { name })}>{name}</Link>
        <Badge>{kind.toLowerCase()}</Badge>
      </div>
      <p className="prose">{definition || "No definition is recorded."}</p>
      <Facts
        facts={[
          ["Formula", formula ? <code>{formula}</code> : kind === "METRIC" && "None is recorded"],
          ["Excludes", exclusions.join("; ")],
          ["Also called", synonyms.join(", ")],
        ]}
      />
    </section>
  );
}

function Steps({ turn }: { turn: Turn }) {
  return (
    <ol className="steps">
      {turn.events.map((event, at) => {
        if (event.type === "model") {
          return (
            <li key={at}>
              <strong>{event.name}</strong>{" "}
              <span className="muted">
                read {counted(event.input_tokens, "token")} and wrote {event.output_tokens}
              </span>
            </li>
          );
        }
        if (event.type !== "tool_call") return null;
        const result = eventsOf(turn, "tool_result").find(({ id }) => id === event.id);
        const table = eventsOf(turn, "table").find(({ call }) => call === event.id);
        const output = table?.sql || (result && indented(result.content));
        return (
          <li key={at}>
            <details>
              <summary>
                <strong>{event.name}</strong>{" "}
                {table && <span className="muted">gave {counted(table.row_count, "row")}</span>}
                {result?.failed && <Badge tone="bad">failed</Badge>}
              </summary>
              <div className="stack">
                <h3>Input</h3>
                <Code>{indented(event.input)}</Code>
                {output && <h3>{table?.sql ? "SQL" : "Result"}</h3>}
                {output && <Code>{output}</Code>}
              </div>
            </details>
          </li>
        );
      })}
    </ol>
  );
}
