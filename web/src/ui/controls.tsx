import { Check, Copy, Link2, LoaderCircle, type LucideIcon, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Link } from "wouter";
import { toast } from "./toast";

interface Look {
  kind?: "primary" | "quiet" | "danger";
  icon?: LucideIcon;
}

export function Button({
  kind,
  icon: Icon,
  busy,
  children,
  ...rest
}: Look & ComponentProps<"button"> & { busy?: boolean }) {
  return (
    <button type="button" className={`button ${kind ?? ""}`} {...rest} disabled={rest.disabled || busy}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton({ kind, icon: Icon, href, children }: Look & { href: string; children: ReactNode }) {
  return (
    <Link className={`button ${kind ?? ""}`} href={href}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: { icon: LucideIcon; label: string } & ComponentProps<"button">) {
  return (
    <button type="button" className="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

// Browsers keep the clipboard from a page that came without TLS from another machine.
async function copied(text: string) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toast("The browser does not let this page copy.");
    return false;
  }
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [done, setDone] = useState(false);
  const copy = () => copied(text).then(setDone);
  return <IconButton icon={done ? Check : Copy} label={label} onClick={copy} onBlur={() => setDone(false)} />;
}

const LONGEST_LINK = 24_000;

/** Copies the whole address of a page of the app. */
export function ShareButton({ label, to }: { label: string; to: string }) {
  async function share() {
    if (to.length > LONGEST_LINK) toast("It is too long for a link.");
    else if (await copied(`${location.origin}/app${to}`)) toast("Link copied. Whoever opens it uses their own rights.");
  }
  return <IconButton icon={Link2} label={label} onClick={share} />;
}

/** `value` once it has stood still for a moment. */
export function useSettled<T>(value: T, milliseconds = 200): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

/** Reports its text when the typing pauses. */
export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}) {
  const [typed, setTyped] = useState<string>();
  const report = useEffectEvent((text: string) => {
    onChange(text);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => report(typed), 150);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <label className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </label>
  );
}

/** A value, or a value and its label. */
export type Choice = string | readonly [string, string];

export const valueAndLabel = (choice: Choice) => (typeof choice === "string" ? ([choice, choice] as const) : choice);

export function Options({ choices }: { choices: readonly Choice[] }) {
  return choices.map(valueAndLabel).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

interface Choosing {
  label: string;
  choices: readonly Choice[];
  value: string;
  onChange: (value: string) => void;
}

/** A filter in a toolbar. Forms have SelectField. */
export function Select({ label, choices, value, onChange }: Choosing) {
  return (
    <select aria-label={label} title={label} value={value} onChange={(event) => onChange(event.target.value)}>
      <Options choices={choices} />
    </select>
  );
}

/** One of a few ways to look at the same thing. */
export function Segments({ label, choices, value, onChange }: Choosing) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {choices.map(valueAndLabel).map(([choice, text]) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {text}
        </button>
      ))}
    </div>
  );
}

// A tab may lead to another page, whose own Tabs then takes the focus over.
let tabsHadFocus = "";

/** The parts of a page. Arrow keys move between them. Keep `value` in the URL, with useParameter. */
export function Tabs({ label, choices, value, onChange }: Choosing) {
  const tabs = choices.map(valueAndLabel);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const selected = list.current?.querySelector<HTMLElement>("[aria-selected=true]");
    selected?.scrollIntoView({ block: "nearest", inline: "center" });
    if (tabsHadFocus === label) selected?.focus();
    tabsHadFocus = "";
  }, [label, value]);
  function choose(choice: string) {
    if (choice !== value) tabsHadFocus = label;
    onChange(choice);
  }
  return (
    <div ref={list} className="tabs" role="tablist" aria-label={label}>
      {tabs.map(([choice, text], at) => (
        <button
          key={choice}
          type="button"
          role="tab"
          aria-selected={choice === value}
          tabIndex={choice === value ? 0 : -1}
          onClick={() => choose(choice)}
          onKeyDown={({ key, currentTarget }) => {
            const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[key];
            const next = step && (currentTarget.parentElement?.children[(at + step) % tabs.length] as HTMLElement);
            if (next) next.click();
          }}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
