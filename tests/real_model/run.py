"""Scores what a real small model, behind llama.cpp's server on loopback, adds to the reader.

It is given the questions of a set that the reader declines.
"""

import argparse
import contextlib
import json
import os
import random
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from convert import convert


def glossa(home: Path, *arguments: str | Path) -> str:
    command = [os.environ["GLOSSA_PROGRAM"], "--home", home, "--format", "json", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@contextlib.contextmanager
def serve(weights: Path, threads: int) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads {threads} --parallel 1 --ctx-size 8192 --offline".split()
    options += ["--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]
    limits = {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with weights.with_suffix(".log").open("w") as log:
        server = subprocess.Popen(["llama-server", "--model", weights, *options], stderr=log, env=os.environ | limits)
    try:
        while server.poll() is None:
            with contextlib.suppress(OSError):
                direct.open(f"http://127.0.0.1:{port}/health").close()
                yield f"http://127.0.0.1:{port}/v1"
                return
            time.sleep(0.5)
        raise SystemExit(f"llama-server stopped: see {log.name}")
    finally:
        server.kill()
        server.wait()


def set_up(home: Path, folder: Path) -> list[Any]:
    """Gives the set's cases that have no instructions."""
    schema = f"{folder.name}.public"
    glossa(home, "load", *sorted(folder.glob("data/*.csv")), "--into", schema)
    glossa(home, "apply", folder / "model.yaml", "--schema", schema)
    cases = [json.loads(line) for file in sorted(folder.glob("*.jsonl")) for line in file.read_text().splitlines()]
    return [case for case in cases if not case.get("instructions")]


def score(home: Path, case: Any) -> tuple[str, str]:
    """The verdict and its reason."""
    file = home.with_name("case.jsonl")
    file.write_text(json.dumps(case))
    _, _, verdict, _, reason = json.loads(glossa(home, "eval", file))["rows"][0]
    return verdict, reason


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev try-model", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds data/*.csv, model.yaml, and question sets as *.jsonl")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a SmolLM2 model on the hub")
    parser.add_argument("--sample", type=int, default=12, help="how many of the declined questions to ask")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--unconfirmed", action="store_true", help="set CONFIRM_GUESSES = FALSE")
    options = parser.parse_args()

    weights = Path(os.environ["GLOSSA_WEIGHTS"]) / f"{Path(options.model).name}.gguf"
    if not weights.exists():
        weights.parent.mkdir(parents=True, exist_ok=True)
        convert(options.model, weights)
    with tempfile.TemporaryDirectory() as scratch, serve(weights, options.threads) as url:
        home = Path(scratch) / "home"
        cases = set_up(home, options.folder.resolve())
        left = [case for case in cases if score(home, case)[0] == ("declined" if "rows" in case else "right")]
        print(f"The reader leaves {len(left)} of {len(cases)} questions unanswered.")
        glossa(home, "model", "add", options.model, "--name", "small", "--url", url)
        settings = f"MAX_TOKENS = 80 TIMEOUT_SECONDS = 600 CONFIRM_GUESSES = {not options.unconfirmed}"
        glossa(home, "sql", f"ALTER CONNECTION small SET {settings}")
        tally: Counter[tuple[str, str]] = Counter()
        for case in random.Random(1).sample(left, min(options.sample, len(left))):
            verdict, reason = score(home, case)
            kind = "answerable" if "rows" in case else "unanswerable"
            tally[kind, verdict] += 1
            print(f"{kind}, {verdict}: {case['question']}\n    {reason}", flush=True)
    for (kind, verdict), count in sorted(tally.items()):
        print(f"{count:3} {kind}, {verdict}")


if __name__ == "__main__":
    main()
