import { BadgeCheck, FlaskConical, ThumbsDown, ThumbsUp } from "lucide-react";
import { useState } from "react";
import { api } from "../../api/http";
import { fullName, nameParts, storedName } from "../../api/names";
import { type Listed, nameOf, useListed } from "../../api/objects";
import { json, keywords, name, run, sql } from "../../api/sql";
import { href } from "../../app/url";
import { IconButton, ShareButton } from "../../ui/controls";
import { DialogButton, Field, FormDialog, SelectField, TextArea } from "../../ui/forms";
import { Code } from "../../ui/layout";
import { ErrorNotice } from "../../ui/states";
import { toast } from "../../ui/toast";
import { eventsOf, idOf, type Turn } from "./turn";

interface Saving {
  turn: Turn;
  id: number;
  close: () => void;
}

export function TurnActions({ turn }: { turn: Turn }) {
  const [given, setPositive] = useState<boolean>();
  const positive = given ?? turn.positive;
  const [explaining, setExplaining] = useState(false);
  const id = idOf(turn);
  if (!id) return null;
  const outcome = eventsOf(turn, "reply")[0]?.outcome;

  async function rate(verdict: boolean, message = "") {
    await api(`/api/web/turns/${id}/feedback`, { body: { positive: verdict, message } });
    setPositive(verdict);
    toast("Thank you for the feedback.");
  }
  const { agent, view } = turn.target;
  const failed = (error: Error) => toast(error.message);

  return (
    <div className="row tight">
      <IconButton
        icon={ThumbsUp}
        label="Good answer"
        aria-pressed={positive === true}
        onClick={() => positive || rate(true).catch(failed)}
      />
      <IconButton
        icon={ThumbsDown}
        label="Bad answer"
        aria-pressed={positive === false}
        onClick={() => setExplaining(true)}
      />
      <ShareButton label="Copy a link to this question" to={href("/ask", { agent, view, q: turn.question })} />
      {outcome === "answer" && (
        <DialogButton
          icon={BadgeCheck}
          label="Save as verified query"
          dialog={(close) => <Verify turn={turn} id={id} close={close} />}
        />
      )}
      {outcome !== "error" && (
        <DialogButton
          icon={FlaskConical}
          label="Save as eval case"
          dialog={(close) => <AddCase turn={turn} id={id} close={close} />}
        />
      )}
      {explaining && (
        <FormDialog
          title="What was wrong?"
          submit="Send feedback"
          onClose={() => setExplaining(false)}
          onSubmit={({ message }) => rate(false, message)}
        >
          <TextArea label="Message" name="message" hint="Those who look after this agent see it, with the question." />
        </FormDialog>
      )}
    </div>
  );
}

function Verify({ turn, id, close }: Saving) {
  async function save({ question }: Record<string, string>) {
    const changes = JSON.stringify(question === turn.question ? {} : { question });
    const { view } = await json<{ view: string }>(sql`SELECT SYSTEM$VERIFY_TURN(${id}, ${changes})`);
    toast(`Saved as a verified query of ${view}.`);
  }
  return (
    <FormDialog title="Save as verified query" submit="Save" size="wide" onClose={close} onSubmit={save}>
      <Field
        label="Question"
        name="question"
        defaultValue={turn.question}
        hint="Questions that mean the same will run this SQL."
        required
      />
      <Code>{eventsOf(turn, "table").at(-1)?.sql ?? ""}</Code>
    </FormDialog>
  );
}

function AddCase({ turn, id, close }: Saving) {
  const suites = useListed<Listed & { target: string | null }>("EVAL SUITES");
  const [chosen, setChosen] = useState<string>();
  const target = turn.target.agent || turn.target.view;
  const fitting = suites.data?.find((one) => one.target === target);
  const suite = chosen ?? (fitting ? nameOf(fitting) : "");

  async function save({ name: typed = "" }: Record<string, string>) {
    const parts = suite ? nameParts(suite) : [...nameParts(target).slice(0, 2), storedName(typed)];
    if (!suite) {
      const kind = keywords(turn.target.agent ? "AGENT" : "SEMANTIC VIEW");
      await run(sql`CREATE EVAL SUITE IF NOT EXISTS ${name(...parts)} FOR ${kind} ${name(...nameParts(target))}`);
    }
    await run(sql`ALTER EVAL SUITE ${name(...parts)} ADD TURN ${id}`);
    toast(`Added to ${fullName(...parts)}.`);
  }
  return (
    <FormDialog title="Save as eval case" submit="Save" onClose={close} onSubmit={save}>
      <p className="muted">Each run of the suite asks this question again, and expects this reply.</p>
      <ErrorNotice error={suites.error} />
      <SelectField
        label="Suite"
        choices={[...(suites.data ?? []).map(nameOf), ["", "A new suite"]]}
        value={suite}
        onChange={(event) => setChosen(event.target.value)}
      />
      {!suite && <Field label="Name" name="name" placeholder="saved_questions" required />}
    </FormDialog>
  );
}
