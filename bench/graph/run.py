"""A guarded fixed query: Glossa beside Neo4j's Python driver, which runs EXPLAIN and then the query."""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from neo4j import Driver, GraphDatabase, RoutingControl

EXAMPLE = Path("examples/research")
IDS = ["org-cirrowell", "org-ventrix", "org-quillon", "org-graphmoor"]
URI, PASSWORD = os.environ["NEO4J_URI"], os.environ["NEO4J_PASSWORD"]


def fixed_query() -> str:
    script = (EXAMPLE / "research.sql").read_text()
    found = re.search(r"FUNCTION get_organization_investors.*?query_neo4j\('(.*?)',", script, re.DOTALL)
    assert found
    return found[1]


def by_driver(driver: Driver, cypher: str, organization: str) -> list[dict[str, Any]]:
    options = {"parameters_": {"id": organization}, "routing_": RoutingControl.READ, "database_": "neo4j"}
    assert driver.execute_query("EXPLAIN " + cypher, **options).summary.query_type == "r"
    return [record.data() for record in driver.execute_query(cypher, **options).records]


def time_driver(cypher: str, seconds: float) -> dict[str, Any]:
    """As bench/timing.h does it: the median over `seconds`, after as long a warm-up."""
    with GraphDatabase.driver(URI, auth=("neo4j", PASSWORD), telemetry_disabled=True) as driver:
        for _ in range(2):
            times: list[float] = []
            end = time.perf_counter() + seconds
            while (start := time.perf_counter()) < end:
                by_driver(driver, cypher, IDS[len(times) % len(IDS)])
                times.append(time.perf_counter() - start)
        return {"seconds": statistics.median(times), "rows": by_driver(driver, cypher, IDS[0])}


def time_glossa(build: Path, cypher: str, seconds: float) -> Any:  # noqa: ANN401
    with tempfile.TemporaryDirectory() as home:
        settings = (
            f"ALTER SECRET neo4j_agent.neo4j_agent_schema.neo4j_login SET PASSWORD = '{PASSWORD}';"
            f"ALTER CONNECTION companies SET URI = '{URI}'"
        )
        for arguments in (["apply", str(EXAMPLE)], ["sql", settings]):
            subprocess.run([build / "glossa", "--home", home, *arguments], stdout=subprocess.DEVNULL, check=True)
        port = int(URI.rpartition(":")[2])
        job = {"home": home, "port": port, "password": PASSWORD, "cypher": cypher, "ids": IDS, "seconds": seconds}
        return json.loads(subprocess.check_output([build / "bench" / "graph_bench"], input=json.dumps(job), text=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    options = parser.parse_args()
    cypher = fixed_query()
    # The first round only lets the server's compiler settle, so that neither side is timed on a colder server.
    for _ in range(2):
        ours = time_glossa(options.build, cypher, options.seconds)
        peer = time_driver(cypher, options.seconds)
    assert peer["rows"][0]["investors"]

    print("| One guarded query | ms | ÷ the driver |\n|---|--:|--:|")
    for name, timing in [
        ("Neo4j's Python driver", peer),
        ("Glossa's guard and client", ours["client"]),
        ("Glossa, as a whole SQL statement", ours["sql"]),
    ]:
        assert timing["rows"] == peer["rows"], name
        print(f"| {name} | {timing['seconds'] * 1000:.3g} | {timing['seconds'] / peer['seconds']:.2f} |")


if __name__ == "__main__":
    main()
