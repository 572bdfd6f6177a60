import "./ask.css";
import { useQueryClient } from "@tanstack/react-query";
import { History, Pencil, SquarePen, Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { useRead, useRecords } from "../../api/hooks";
import { api, events } from "../../api/http";
import { type Listed, nameOf } from "../../api/objects";
import { records, sql } from "../../api/sql";
import { go, href, useParameter } from "../../app/url";
import { LinkButton } from "../../ui/controls";
import { Dialog, DialogButton, Field, FormDialog } from "../../ui/forms";
import { useTitle } from "../../ui/layout";
import { Empty, Failure, Loaded, Loading } from "../../ui/states";
import { Answer } from "./Answer";
import { Composer } from "./Composer";
import { Threads, useThreads } from "./Threads";
import { idOf, plainReply, readThread, type Target, THREADS, type Turn, type TurnEvent } from "./turn";

interface Respondent extends Target {
  label: string;
  comment: string | null;
}

async function readRespondents(signal: AbortSignal): Promise<Respondent[]> {
  const [agents, views] = await Promise.all([
    records<Listed>(sql`SHOW AGENTS IN ACCOUNT`, signal),
    records<Listed>(sql`SHOW SEMANTIC VIEWS IN ACCOUNT`, signal),
  ]);
  const as = (kind: keyof Target) => (one: Listed) => {
    const name = nameOf(one);
    return {
      agent: "",
      view: "",
      [kind]: name,
      label: kind === "view" ? `${name} (view)` : name,
      comment: one.comment,
    };
  };
  return [...agents.map(as("agent")), ...views.map(as("view"))];
}

function respondentFor(all: Respondent[], wanted?: Target): Respondent | undefined {
  const remembered = all.find((one) => one.label === localStorage.getItem("respondent"));
  const listed = wanted
    ? all.find((one) => one.agent === wanted.agent && one.view === wanted.view)
    : (remembered ?? all[0]);
  return listed ?? (wanted && { ...wanted, label: wanted.agent || wanted.view, comment: null });
}

const MOST_THUMBS = 500;

/** The turns of a thread: those that it holds, then those asked on this page. */
function useConversation(thread: string) {
  const client = useQueryClient();
  const stored = useRead(thread ? ["thread", thread] : null, (signal) => readThread(thread, signal));
  const [asked, setAsked] = useState<(Turn & { thread: string })[]>([]);
  const count = useRef(0);
  useEffect(() => setAsked((turns) => turns.filter((turn) => turn.thread === thread || turn.stop)), [thread]);

  async function ask(question: string, target: Target) {
    const key = `asked ${count.current++}`;
    const abort = new AbortController();
    const change = (changed: (turn: Turn) => Partial<Turn & { thread: string }>) =>
      setAsked((turns) => turns.map((turn) => (turn.key === key ? { ...turn, ...changed(turn) } : turn)));
    const add = (event: TurnEvent) => change((turn) => ({ events: [...turn.events, event] }));
    setAsked((turns) => [...turns, { key, question, target, thread, events: [], stop: () => abort.abort() }]);
    try {
      const body = { question, agent: target.agent, view: target.view, thread_id: Number(thread) };
      for await (const event of events<TurnEvent>("/api/web/ask", { body, signal: abort.signal })) {
        add(event);
        if (event.type !== "started" || thread) continue;
        change(() => ({ thread: String(event.thread_id) }));
        if (location.pathname.endsWith("/ask")) go(href("/ask", { thread: event.thread_id }));
      }
    } catch (error) {
      const { message, hint } = error as Error & { hint?: string };
      add(
        abort.signal.aborted
          ? plainReply("decline", "Stopped.")
          : plainReply("error", [message, hint].join("\n").trim()),
      );
    }
    change(() => ({ stop: undefined }));
    void client.invalidateQueries({ queryKey: ["pages", "threads"] });
    void client.invalidateQueries({ queryKey: ["thread"], refetchType: "none" });
  }

  const here = asked.filter((turn) => turn.thread === thread || (!thread && turn.stop));
  const isHere = (turn: Turn) =>
    here.some((one) => (idOf(turn) ? idOf(one) === idOf(turn) : one.question === turn.question));
  const earlier = (stored.data ?? []).filter((turn) => !isHere(turn));
  const logged = useRecords<{ id: number; feedback: string | null }>(
    earlier.length > 0 ? sql`SHOW TURNS CONVERSATION = ${thread} LIMIT ${MOST_THUMBS}` : null,
  );
  const thumbs = new Map(logged.data?.flatMap(({ id, feedback }) => (feedback ? [[id, feedback === "up"]] : [])));
  const turns = [...earlier.map((turn) => ({ ...turn, positive: thumbs.get(idOf(turn) ?? 0) })), ...here];
  return { turns, ask, error: stored.error, loading: stored.isLoading && turns.length === 0 };
}

export default function Ask() {
  const [thread] = useParameter("thread");
  const [agent] = useParameter("agent");
  const [view] = useParameter("view");
  const [question] = useParameter("q");
  const respondents = useRead(["respondents"], readRespondents);
  const threads = useThreads();
  const { turns, ask, error, loading } = useConversation(thread);
  const title =
    threads.data?.find((one) => String(one.thread_id) === thread)?.thread_name || (turns[0]?.question ?? "Ask");
  useTitle(title);

  const end = useRef<HTMLDivElement>(null);
  const last = turns.at(-1);
  useEffect(() => {
    end.current?.previousElementSibling?.scrollIntoView({ block: "start" });
  }, [last?.key, respondents.isSuccess]);

  function conversation(all: Respondent[]) {
    const wanted = [last?.target, { agent, view }].find((one) => one?.agent || one?.view);
    const target = respondentFor(all, wanted);
    if (!target) return <NothingToAsk />;
    function choose(label: string) {
      localStorage.setItem("respondent", label);
      const chosen = all.find((one) => one.label === label);
      go(href("/ask", { agent: chosen?.agent, view: chosen?.view }));
    }
    return (
      <>
        <div className="turns" role="log" aria-label="Conversation">
          {loading && <Loading />}
          {!thread && turns.length === 0 && <Welcome target={target} ask={(text) => ask(text, target)} />}
          {turns.map((turn) => (
            <Answer key={turn.key} turn={turn} reply={turn === last ? (text) => ask(text, target) : undefined} />
          ))}
          <div ref={end} hidden />
        </div>
        <Composer
          key={question}
          initial={question}
          target={target}
          respondents={[...new Set([...all, target].map((one) => one.label))]}
          respondent={target.label}
          onRespondent={choose}
          onAsk={(text) => ask(text, target)}
          onStop={last?.stop}
        />
      </>
    );
  }

  return (
    <div className="ask">
      <aside>
        <LinkButton icon={SquarePen} href="/ask">
          New thread
        </LinkButton>
        <Threads query={threads} current={thread} />
      </aside>
      <div className="page">
        <header>
          <div className="row tight">
            <div className="heading grow">
              <h1 className="truncate">{title}</h1>
            </div>
            {thread && !error && <ThreadActions thread={thread} name={title} />}
            <PhoneActions threads={threads} thread={thread} />
          </div>
        </header>
        {error ? (
          <Failure error={error} retry={() => location.reload()} />
        ) : (
          <Loaded query={respondents}>{conversation}</Loaded>
        )}
      </div>
    </div>
  );
}

function PhoneActions({ threads, thread }: { threads: ReturnType<typeof useThreads>; thread: string }) {
  return (
    <div className="row tight narrow-only">
      <DialogButton
        icon={History}
        label="Threads"
        dialog={(close) => (
          <Dialog title="Threads" size="drawer" onClose={close}>
            <Threads query={threads} current={thread} onPick={close} />
          </Dialog>
        )}
      />
      <Link className="button quiet icon" href="/ask" aria-label="New thread">
        <SquarePen />
      </Link>
    </div>
  );
}

function ThreadActions({ thread, name }: { thread: string; name: string }) {
  const path = `${THREADS}/${encodeURIComponent(thread)}`;
  const remove = () => api(path, { method: "DELETE" }).then(() => go("/ask", { replace: true }));
  return (
    <>
      <DialogButton
        icon={Pencil}
        label="Rename thread"
        dialog={(close) => (
          <FormDialog title="Rename thread" submit="Rename" onClose={close} onSubmit={(body) => api(path, { body })}>
            <Field label="Name" name="thread_name" defaultValue={name} required />
          </FormDialog>
        )}
      />
      <DialogButton
        icon={Trash2}
        label="Delete thread"
        dialog={(close) => (
          <FormDialog title="Delete this thread?" submit="Delete" danger onClose={close} onSubmit={remove}>
            <p>Its answers are deleted for good. The agent's log keeps the questions.</p>
          </FormDialog>
        )}
      />
    </>
  );
}

function NothingToAsk() {
  const upload = (
    <LinkButton kind="primary" href="/data/upload">
      Upload files
    </LinkButton>
  );
  return (
    <Empty title="There is nothing to ask yet" action={upload}>
      This role can use no agent or semantic view. Start a project from your own files, or switch to another role.
    </Empty>
  );
}

function Welcome({ target: { agent, view, comment }, ask }: { target: Respondent; ask: (text: string) => void }) {
  const start = useRead(["start", agent, view], (signal) =>
    api<{ questions: string[] }>("/api/web/completions", { body: { agent, view }, signal }),
  );
  if (start.error) return <Failure error={start.error} retry={start.refetch} />;
  return (
    <div className="welcome">
      <h2>What do you want to know?</h2>
      <p className="muted">{comment || "Each answer comes with the definitions and the SQL behind it."}</p>
      <div className="choices">
        {start.data?.questions.slice(0, 6).map((text) => (
          <button key={text} type="button" className="choice" onClick={() => ask(text)}>
            {text}
          </button>
        ))}
      </div>
    </div>
  );
}
