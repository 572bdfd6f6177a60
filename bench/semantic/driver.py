"""Times a compiler that runs in a process of its own."""

import json
import subprocess
from collections.abc import Sequence

from workload import LITERAL, Model, Timing

# For each query, once to warm up and once to measure.
SECONDS = 1.5


def drive(command: Sequence[str], model: Model, definition: str, queries: Sequence[str]) -> list[Timing]:
    """The command reads this job as JSON, and prints the fields of a Timing for each query."""
    job = {
        "definition": definition,
        "columns": {table.name: table.columns for table in model.tables},
        "queries": queries,
        "literal": LITERAL,
        "seconds": SECONDS,
    }
    done = subprocess.run(command, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return [Timing(**fields) for fields in json.loads(done.stdout.splitlines()[-1])]
