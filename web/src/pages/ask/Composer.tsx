import { ArrowUp, Square } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import { useRead } from "../../api/hooks";
import { api } from "../../api/http";
import { Button, Select, useSettled } from "../../ui/controls";
import { Badge } from "../../ui/layout";
import type { Target } from "./turn";

interface Completion {
  name: string;
  kind: string;
  detail: string;
  /** The whole question, with it. */
  text: string;
}

interface ComposerProps {
  initial: string;
  target: Target;
  respondents: string[];
  respondent: string;
  onRespondent: (label: string) => void;
  onAsk: (question: string) => void;
  /** Set while a question is being answered. */
  onStop?: () => void;
}

function useCompletions({ agent, view }: Target, text: string, completing: boolean) {
  const settled = useSettled(text, 60);
  const found = useRead(
    completing && settled.trim() ? ["completions", agent, view, settled] : null,
    (signal) =>
      api<{ completions: Completion[] }>("/api/web/completions", { body: { agent, view, text: settled }, signal }),
    { keep: true },
  );
  const options = (completing && text.trim() && found.data?.completions) || [];
  // Until then, the list is of an earlier text, and taking from it would undo what was typed since.
  const fresh = settled === text && !found.isPlaceholderData;
  return { options, fresh };
}

function Offer({
  id,
  option,
  active,
  take,
}: {
  id: string;
  option: Completion;
  active: boolean;
  take: (option: Completion) => void;
}) {
  return (
    <li id={id} role="option" className="row" aria-selected={active} onClick={() => take(option)}>
      <span className="truncate">{option.name}</span>
      <span className="muted truncate grow">{option.detail}</span>
      <Badge tone={option.kind === "term" ? "accent" : "neutral"}>{option.kind}</Badge>
    </li>
  );
}

/** Enter asks. Tab, or the arrows and Enter, take a completion. */
export function Composer({ initial, target, respondents, respondent, onRespondent, onAsk, onStop }: ComposerProps) {
  const [text, setText] = useState(initial);
  const [completing, setCompleting] = useState(false);
  const [active, setActive] = useState(-1);
  const list = useId();
  const { options, fresh } = useCompletions(target, text, completing);

  function edit(next: string, goOn: boolean) {
    setText(next);
    setCompleting(goOn);
    setActive(-1);
  }
  const take = (option: Completion) => fresh && edit(`${option.text} `, false);
  function submit() {
    if (!text.trim() || onStop) return;
    onAsk(text.trim());
    edit("", false);
  }

  function press(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.shiftKey) return;
    const [chosen, count] = [options[active], options.length];
    const keys: Record<string, () => unknown> = { Enter: () => (chosen ? take(chosen) : submit()) };
    if (count > 0) {
      keys.Tab = () => take(chosen ?? (options[0] as Completion));
      keys.ArrowDown = () => setActive((active + 1) % count);
      keys.ArrowUp = () => setActive(active <= 0 ? count - 1 : active - 1);
      keys.Escape = () => edit(text, false);
    }
    if (keys[event.key]) event.preventDefault();
    keys[event.key]?.();
  }

  return (
    <div className="composer">
      <ul
        id={list}
        role="listbox"
        aria-label="Completions"
        aria-busy={!fresh}
        hidden={options.length === 0}
        onMouseDown={(event) => event.preventDefault()}
      >
        {options.map((option, at) => (
          <Offer key={option.name} id={`${list}-${at}`} option={option} active={at === active} take={take} />
        ))}
      </ul>
      <textarea
        role="combobox"
        aria-label="Question"
        aria-autocomplete="list"
        aria-controls={list}
        aria-expanded={options.length > 0}
        aria-activedescendant={options[active] && `${list}-${active}`}
        placeholder="Ask about a metric, or what a term means"
        enterKeyHint="send"
        rows={1}
        autoFocus={matchMedia("(pointer: fine)").matches}
        value={text}
        onChange={({ target }) => edit(target.value, target.selectionEnd === target.value.length)}
        onKeyDown={press}
        onBlur={() => setCompleting(false)}
      />
      <div className="row">
        <Select label="Agent or semantic view" choices={respondents} value={respondent} onChange={onRespondent} />
        {onStop ? (
          <Button icon={Square} aria-label="Stop" onClick={onStop} />
        ) : (
          <Button kind="primary" icon={ArrowUp} aria-label="Send" disabled={!text.trim()} onClick={submit} />
        )}
      </div>
    </div>
  );
}
