import { Check, Copy, LoaderCircle, type LucideIcon, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Link } from "wouter";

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

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return <IconButton icon={copied ? Check : Copy} label={label} onClick={copy} onBlur={() => setCopied(false)} />;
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

/** The parts of a page. Arrow keys move between them. Keep `value` in the URL, with useParameter. */
export function Tabs({ label, choices, value, onChange }: Choosing) {
  const tabs = choices.map(valueAndLabel);
  return (
    <div className="tabs" role="tablist" aria-label={label}>
      {tabs.map(([choice, text], at) => (
        <button
          key={choice}
          type="button"
          role="tab"
          aria-selected={choice === value}
          tabIndex={choice === value ? 0 : -1}
          onClick={() => onChange(choice)}
          onKeyDown={({ key, currentTarget }) => {
            const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[key];
            const next = step && (currentTarget.parentElement?.children[(at + step) % tabs.length] as HTMLElement);
            if (!next) return;
            next.focus();
            next.click();
          }}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
