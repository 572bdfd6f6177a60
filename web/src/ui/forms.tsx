// Forms hold their own values: give each field a `name`, and onSubmit gets them all as text.

import { useQueryClient } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { Button, type Choice, IconButton, Options } from "./controls";
import { ErrorNotice } from "./states";

interface Labelling {
  label: string;
  hint?: ReactNode;
}

function Labelled({ label, hint, control }: Labelling & { control: (ids: object) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Field({ label, hint, ...rest }: Labelling & ComponentProps<"input">) {
  return <Labelled label={label} hint={hint} control={(ids) => <input autoComplete="off" {...ids} {...rest} />} />;
}

export function TextArea({ label, hint, ...rest }: Labelling & ComponentProps<"textarea">) {
  return <Labelled label={label} hint={hint} control={(ids) => <textarea rows={3} {...ids} {...rest} />} />;
}

export function SelectField({
  label,
  hint,
  choices,
  ...rest
}: Labelling & ComponentProps<"select"> & { choices: readonly Choice[] }) {
  const control = (ids: object) => (
    <select {...ids} {...rest}>
      <Options choices={choices} />
    </select>
  );
  return <Labelled label={label} hint={hint} control={control} />;
}

/** Its value is "on", or absent. */
export function Checkbox({ label, ...rest }: { label: ReactNode } & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      <span>{label}</span>
    </label>
  );
}

interface FormProps<Values> {
  /** The label of the button. */
  submit: string;
  /** What it throws is shown in the form, which keeps what was typed. */
  onSubmit: (values: Values) => Promise<unknown>;
  danger?: boolean;
  /** More buttons, before the one that submits. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function Form<Values = Record<string, string>>({
  submit,
  onSubmit,
  danger,
  actions,
  children,
}: FormProps<Values>) {
  const [state, setState] = useState<Error | "busy">();
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        setState("busy");
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Values).then(
          () => setState(undefined),
          setState,
        );
      }}
    >
      {children}
      {state !== "busy" && <ErrorNotice error={state} />}
      <div className="form-actions">
        {actions}
        <Button type="submit" kind={danger ? "danger" : "primary"} busy={state === "busy"}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

interface DialogProps {
  title: string;
  onClose: () => void;
  /** A drawer is as tall as the window, at its right: for the details of a row. */
  size?: "wide" | "drawer";
  children?: ReactNode;
}

/** Open for as long as it is rendered. Escape closes it, and the focus goes back. */
export function Dialog({ title, onClose, size, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => {
    dialog.current?.showModal();
    const body = dialog.current?.querySelector<HTMLElement>(".dialog-body");
    (body?.querySelector<HTMLElement>("input, textarea, select") ?? body)?.focus();
    return () => opener?.focus();
  }, [opener]);
  // Apart from the page, since a form inside another is never submitted.
  return createPortal(
    <dialog
      ref={dialog}
      className={size}
      aria-labelledby={id}
      onClose={(event) => event.target === event.currentTarget && onClose()}
      onMouseDown={(event) => size === "drawer" && event.target === event.currentTarget && onClose()}
    >
      <header className="row">
        <h2 id={id} className="grow">
          {title}
        </h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <div className="dialog-body stack" tabIndex={-1}>
        {children}
      </div>
    </dialog>,
    document.body,
  );
}

/** A change in a dialog. Once it is made, the dialog closes and the page reads its data again. */
export function FormDialog<Values = Record<string, string>>({
  title,
  onClose,
  size,
  onSubmit,
  ...form
}: DialogProps & FormProps<Values>) {
  const client = useQueryClient();
  async function submit(values: Values) {
    await onSubmit(values).finally(() => void client.invalidateQueries());
    onClose();
  }
  const actions = (
    <>
      {form.actions}
      <Button onClick={onClose}>Cancel</Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} size={size}>
      <Form {...form} onSubmit={submit} actions={actions} />
    </Dialog>
  );
}

/** A button that opens a dialog: `dialog={(close) => <FormDialog onClose={close} ... />}`. With a `label`, an icon. */
export function DialogButton({
  dialog,
  label,
  ...button
}: ComponentProps<typeof Button> & { label?: string; dialog: (close: () => void) => ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      {label && button.icon ? (
        <IconButton icon={button.icon} label={label} onClick={() => setOpen(true)} />
      ) : (
        <Button {...button} onClick={() => setOpen(true)} />
      )}
      {open && dialog(() => setOpen(false))}
    </>
  );
}
