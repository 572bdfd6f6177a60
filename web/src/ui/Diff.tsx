import { diffLines, diffWordsWithSpace } from "diff";

type Part = { value: string; added: boolean; removed: boolean };

/** Changes with only spaces between them become one, so that a reworded phrase reads as old, then new. */
function inPhrases(parts: Part[]): Part[] {
  const phrases: Part[] = [];
  let [old, fresh] = ["", ""];
  function flush() {
    if (old) phrases.push({ value: old, added: false, removed: true });
    if (fresh) phrases.push({ value: fresh, added: true, removed: false });
    old = fresh = "";
  }
  parts.forEach((part, at) => {
    const joins = /^ +$/.test(part.value) && at > 0 && at < parts.length - 1;
    if (!part.added && !part.removed && !joins) {
      flush();
      phrases.push(part);
      return;
    }
    if (!part.added) old += part.value;
    if (!part.removed) fresh += part.value;
  });
  flush();
  return phrases;
}

/** What changed between two texts: word by word for prose and formulas, or line by line. */
export function Diff({ before, after, by = "words" }: { before: string; after: string; by?: "words" | "lines" }) {
  const patience = { timeout: 200 };
  const parts = (by === "words" ? diffWordsWithSpace(before, after, patience) : diffLines(before, after, patience)) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return (
    <div className={`diff ${by}`}>
      {inPhrases(parts).map(({ value, added, removed }, at) => {
        const Tag = added ? "ins" : removed ? "del" : "span";
        return <Tag key={at}>{value}</Tag>;
      })}
    </div>
  );
}
