"""Runs `glossa init` on the raw data of question sets, and holds the result to each set's own model and questions.

A set is a folder with data/*.csv, model.yaml and questions.jsonl.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

End = tuple[str, ...]  # a table, then its columns
Link = tuple[End, End]
COLUMNS = ["found", "missed", "other", "cases", "right", "wrong", "declined", "clarified"]


def links(path: Path) -> set[Link]:
    """Each relationship as its two ends, in no order: one to one, it may point either way."""
    view = yaml.safe_load(path.read_text())
    tables = {table["name"].lower(): table for table in view["tables"]}

    def end(link: dict[str, Any], side: str) -> End:
        table = tables[link[f"{side}_table"].lower()]
        members = {member["name"].lower(): member["expr"] for member in table.get("dimensions", [])}
        names = [pair[f"{side}_column"].lower() for pair in link["relationship_columns"]]
        return (table["base_table"].get("table", "").lower(), *sorted(members.get(n, n).lower() for n in names))

    ends = [(end(link, "left"), end(link, "right")) for link in view.get("relationships", [])]
    return {(min(pair), max(pair)) for pair in ends}


def measure(program: str, folder: Path, work: Path, options: argparse.Namespace) -> Counter[str]:
    def glossa(*arguments: str | Path) -> str:
        command = [program, "--home", work / "home", "--format", "json", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{folder}: {done.stderr}")
        return done.stdout

    view = json.loads(glossa("init", folder / "data", "--out", work / "project"))["view"]
    drafted, own = links(work / "project" / "semantic_view.yaml"), links(folder / "model.yaml")
    counts = Counter(found=len(drafted & own), missed=len(own - drafted), other=len(drafted - own))
    details = [
        f"{kind}: {'.'.join(one)} = {'.'.join(other)}"
        for kind, group in (("missed", own - drafted), ("other", drafted - own))
        for one, other in sorted(group)
    ]
    if not options.no_questions:
        run = json.loads(glossa("eval", folder / "questions.jsonl", "--view", view))
        counts.update({name: run[name] for name in COLUMNS[3:]})
        cases = [dict(zip(run["columns"], row, strict=True)) for row in run["rows"]]
        details += [f"wrong: {case['question']} ({case['reason']})" for case in cases if case["verdict"] == "wrong"]
    print(f"{folder.name:<18}" + "".join(f"{counts[name]:>10}" for name in COLUMNS), flush=True)
    for line in details if options.details else []:
        print("    " + line)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[Path("../shared/corpus")], help="that hold sets")
    parser.add_argument("--program", default="build/release/glossa")
    parser.add_argument("--details", action="store_true", help="list the differences and the wrong answers")
    parser.add_argument("--no-questions", action="store_true", help="compare only the relationships")
    parser.add_argument("--keep", type=Path, help="a new folder for the homes and projects")
    options = parser.parse_args()
    sets = sorted(path.parent for folder in options.folders for path in folder.rglob("questions.jsonl"))
    if not sets:
        print("Skipped: there are no question sets in", *options.folders)
        return
    print("Relationships: found and missed of the set's own, and others, which are invented unless it left them out.")
    print(f"{'set':<18}" + "".join(f"{name:>10}" for name in COLUMNS))
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in sets:
            total += measure(options.program, folder, (options.keep or Path(scratch)) / folder.name, options)
    print(f"{'all':<18}" + "".join(f"{total[name]:>10}" for name in COLUMNS))


if __name__ == "__main__":
    main()
