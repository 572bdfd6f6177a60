import { diffLines, diffWordsWithSpace } from "diff";

/** What changed between two texts: word by word for prose and formulas, or line by line. */
export function Diff({ before, after, by = "words" }: { before: string; after: string; by?: "words" | "lines" }) {
  const patience = { timeout: 200 };
  const parts = (by === "words" ? diffWordsWithSpace(before, after, patience) : diffLines(before, after, patience)) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return (
    <div className={`diff ${by}`}>
      {parts.map(({ value, added, removed }, at) => {
        const Tag = added ? "ins" : removed ? "del" : "span";
        return <Tag key={at}>{value}</Tag>;
      })}
    </div>
  );
}
