import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { sql, SQLDialect, StandardSQL } from "@codemirror/lang-sql";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder as placeholderText } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";

/** A fault in the text. Lines and columns count from 1. */
export interface Problem {
  severity: "error" | "warning";
  message: string;
  hint?: string;
  line?: number;
  column?: number;
  /** In characters. */
  length?: number;
}

interface EditorProps {
  label: string;
  language: "sql" | "yaml" | "text";
  value: string;
  /** Without it, the text is read-only. */
  onChange?: (text: string) => void;
  /** Offsets into the text; they are equal where nothing is selected. */
  onSelect?: (from: number, to: number) => void;
  /** For Ctrl-Enter and Cmd-Enter. */
  onRun?: () => void;
  problems?: Problem[];
  /** Moves the cursor there whenever it is another object. */
  reveal?: Problem;
  placeholder?: string;
  /** Takes the height that is left of the page, in place of that of its text. */
  fill?: boolean;
}

const SNOWFLAKE = SQLDialect.define({
  keywords:
    "select from where group by having qualify order limit as on and or not in is null case when then else end join left right " +
    "full inner outer cross with union all distinct like ilike between exists asc desc over partition true false create replace " +
    "alter drop if table view semantic semantic_view tables relationships facts dimensions metrics primary key references " +
    "synonyms comment database schema warehouse role user agent function returns grant revoke to use show describe insert into " +
    "values update set delete call specification",
  types: StandardSQL.spec.types,
  backslashEscapes: true,
  slashComments: true,
  doubleDollarQuotedStrings: true,
});

const LANGUAGES = { sql: () => sql({ dialect: SNOWFLAKE }), yaml, text: () => [] };

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.propertyName], color: "var(--syntax-keyword)" },
  { tag: tags.string, color: "var(--syntax-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--syntax-number)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

function range(text: Text, { line = 1, column = 1, length = 1 }: Problem) {
  const { from: start, to: end } = text.line(Math.min(Math.max(line, 1), text.lines));
  const from = Math.min(start + column - 1, end);
  return { from, to: Math.min(from + Math.max(length, 1), end) };
}

// Left to itself, Chromium writes the replaced text's colour as an inline style, which the content security policy refuses.
function typeOver({ inputType, data }: InputEvent, view: EditorView) {
  const { state } = view;
  if (inputType !== "insertText" || !data || state.readOnly || state.selection.main.empty) return false;
  view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export default function Editor({ label, language, value, problems, reveal, placeholder, fill, ...on }: EditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const readOnly = !on.onChange;
  const text = useEffectEvent(() => value);
  const changed = useEffectEvent((next: string) => next !== value && on.onChange?.(next));
  const selected = useEffectEvent((from: number, to: number) => on.onSelect?.(from, to));
  const run = useEffectEvent(() => {
    on.onRun?.();
    return on.onRun !== undefined;
  });

  useEffect(() => {
    const extensions = [
      EditorView.cspNonce.of(document.querySelector<HTMLElement>("meta[name=style-nonce]")?.nonce ?? ""),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorState.readOnly.of(readOnly),
      readOnly ? [] : [lintGutter(), lineNumbers(), history(), bracketMatching()],
      placeholderText(placeholder ?? ""),
      LANGUAGES[language](),
      syntaxHighlighting(COLOURS),
      keymap.of([
        { key: "Mod-Enter", run: () => run() },
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorView.domEventHandlers({ beforeinput: typeOver }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) changed(state.doc.toString());
        if (docChanged || selectionSet) selected(state.selection.main.from, state.selection.main.to);
      }),
    ];
    const editor = new EditorView({ doc: text(), extensions, parent: parent.current as Element });
    view.current = editor;
    return () => editor.destroy();
  }, [label, language, readOnly, placeholder]);

  useEffect(() => {
    const shown = view.current?.state.doc.toString() ?? value;
    if (shown !== value) view.current?.dispatch({ changes: { from: 0, to: shown.length, insert: value } });
  }, [value]);

  useEffect(() => {
    const state = view.current?.state;
    if (!state) return;
    const diagnostics = (problems ?? [])
      .filter((problem) => problem.line)
      .map((problem) => ({
        ...range(state.doc, problem),
        severity: problem.severity,
        message: [problem.message, problem.hint].join("\n").trim(),
      }));
    view.current?.dispatch(setDiagnostics(state, diagnostics));
  }, [problems, language]);

  useEffect(() => {
    if (!view.current || !reveal) return;
    const { from } = range(view.current.state.doc, reveal);
    view.current.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    view.current.focus();
  }, [reveal]);

  return <div ref={parent} className={`editor ${fill ? "fill" : ""} ${readOnly ? "read-only" : ""}`} />;
}
