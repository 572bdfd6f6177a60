import type { Problem } from "../../ui/Editor";
import { Notice } from "../../ui/layout";

/** Under an editor. A place leads there. */
export function Problems({ problems, reveal }: { problems: Problem[]; reveal: (problem: Problem) => void }) {
  return (
    problems.length > 0 && (
      <div className="problems stack">
        {problems.map((problem, at) => (
          <Notice key={at} tone={problem.severity === "error" ? "bad" : "warn"}>
            <p className="prose">
              {problem.line && (
                <button type="button" className="link" onClick={() => reveal({ ...problem })}>
                  Line {problem.line}
                </button>
              )}
              {problem.message}
              {problem.hint && `\nHint: ${problem.hint}`}
            </p>
          </Notice>
        ))}
      </div>
    )
  );
}
