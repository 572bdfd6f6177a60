"""Times each main feature through each interface that offers it, on the example company and on a larger one."""

import argparse
import calendar
import csv
import json
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml

from clients import CommandLine, Server, serving

EXAMPLE = Path("examples/sales")
INTERFACES = ["CLI", "REST", "SQL API", "Driver", "MCP"]
TURNS = 100  # of the example
CASES = 10
LEAST_CALLS = 5
QUESTION = "gross revenue by region in 2026"
RUN = {"messages": [{"role": "user", "content": [{"type": "text", "text": QUESTION}]}]}
RUN_PATH = "/api/v2/databases/alder/schemas/sales/agents/assistant:run"
SEMANTIC = "SELECT * FROM SEMANTIC_VIEW(alder.sales.sales METRICS net_revenue DIMENSIONS customers.region)"
PLAIN = """SELECT region, SUM(amount) FROM alder.sales.orders
JOIN alder.sales.customers USING (customer_id) GROUP BY region"""
SEARCH = """SELECT SYSTEM$GET_ONTOLOGY_TERM_PAGE('{"query": "net revenue", "limit": 10}')"""
SUITE = "alder.sales.weekly"

Call = Callable[[], str]


@dataclass
class Feature:
    name: str
    sign: str  # which every right reply holds
    calls: dict[str, Call]


def write_company(folder: Path, times: int) -> None:
    """The example, with each order, refund and node so many times."""
    shutil.copytree(EXAMPLE, folder)
    for table, keys in [("orders", ["order_id"]), ("refunds", ["refund_id", "order_id"])]:
        path = folder / "data" / f"{table}.csv"
        rows = list(csv.DictReader(path.read_text().splitlines()))
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | {k: int(row[k]) + 10000 * n for k in keys} for n in range(times) for row in rows)
    ontology = yaml.safe_load((folder / "ontology.yaml").read_text())
    for domain in ontology["domains"]:
        domain["nodes"] += [
            {"name": f"{node['name']} of Branch {n}", "kind": "TERM", "definition": node["definition"]}
            for n in range(1, times)
            for node in domain["nodes"]
        ]
    (folder / "ontology.yaml").write_text(yaml.safe_dump(ontology))


def features(cli: CommandLine, server: Server, project: Path) -> list[Feature]:
    """Those that add turns come last."""

    def statement(sql: str) -> dict[str, Call]:
        return {
            "CLI": partial(cli, "sql", sql),
            "SQL API": partial(server.sql_api, sql),
            "Driver": partial(server.driver, sql),
            "MCP": partial(server.mcp, "run_sql", sql=sql),
        }

    search = statement(SEARCH) | {
        "CLI": partial(cli, "search", "object", "net revenue", "--types=business-ontology"),
        "MCP": partial(server.mcp, "search_ontology", query="net revenue"),
    }
    question = statement(f"SELECT SNOWFLAKE.CORTEX.DATA_AGENT_RUN('alder.sales.assistant', '{json.dumps(RUN)}')") | {
        "CLI": partial(cli, "ask", QUESTION),
        "REST": partial(server.post, RUN_PATH, RUN),
        "MCP": partial(server.mcp, "ask_agent", question=QUESTION),
    }
    evaluation = statement(f"EXECUTE EVAL SUITE {SUITE}") | {"CLI": partial(cli, "eval", "--suite", SUITE)}
    del evaluation["MCP"]  # its tools change nothing
    return [
        Feature("A semantic query", "North", statement(SEMANTIC)),
        Feature("Plain SQL", "North", statement(PLAIN)),
        Feature("An ontology search", "Net Revenue", search),
        Feature("The last 20 turns", QUESTION, statement("SHOW TURNS LIMIT 20") | {"CLI": partial(cli, "turns")}),
        Feature("A report", "ASSISTANT", statement("SHOW TURN REPORT BY agent") | {"CLI": partial(cli, "report")}),
        Feature("An apply that changes nothing", "Nothing to change", {"CLI": partial(cli, "apply", project)}),
        Feature("Export", "sales.yaml", {"CLI": partial(cli, "export", project.with_name("export"), "--replace")}),
        Feature("A question", "North", question),
        Feature(f"An eval of {CASES} cases", "right", evaluation),
    ]


def median_milliseconds(call: Call, sign: str, seconds: float) -> float:
    call()
    times: list[float] = []
    while len(times) < LEAST_CALLS or sum(times) < seconds:
        start = time.perf_counter()
        reply = call()
        times.append(time.perf_counter() - start)
        if sign not in reply:
            raise SystemExit(f"'{sign}' is not in the reply: {reply[:2000]}")
    return statistics.median(times) * 1000


def measure(program: str, times: int, seconds: float) -> dict[str, dict[str, float]]:
    """Milliseconds, by feature and interface."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["GLOSSA_EMBEDDING_MODEL"] = name  # where there is none, so that every machine searches by words
        project = Path(name) / "project"
        write_company(project, times)
        cli = CommandLine(program, Path(name) / "home")
        cli("load", *project.glob("data/*.csv"), "--into", "alder.sales")
        cli("apply", project)
        gold = "SELECT SUM(amount) FROM alder.sales.orders WHERE MONTH(order_date) = {0} AND YEAR(order_date) = 2025"
        cases = "\n".join(
            json.dumps(
                {"question": f"gross revenue in {calendar.month_name[month]} 2025", "gold_sql": gold.format(month)}
            )
            for month in range(1, CASES + 1)
        )
        cli("sql", f"CREATE EVAL SUITE {SUITE} FOR AGENT alder.sales.assistant AS $${cases}$$")
        cli("eval", "--suite", SUITE, "--fail-under", "100%")
        with serving(cli) as server:
            for _ in range(TURNS * times):
                server.post(RUN_PATH, RUN)
            return {
                feature.name: {
                    way: median_milliseconds(call, feature.sign, seconds) for way, call in feature.calls.items()
                }
                for feature in features(cli, server, project)
            }


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench interfaces", description=__doc__)
    parser.add_argument("--program", default="build/release/glossa")
    parser.add_argument("--times", type=int, default=10, help="the larger company's rows, nodes and turns")
    parser.add_argument("--seconds", type=float, default=0.3, help="of each figure")
    options = parser.parse_args()
    small, large = (measure(options.program, times, options.seconds) for times in (1, options.times))
    print(f"| ms: the example → {options.times} times it | {' | '.join(INTERFACES)} |\n|---|{'--:|' * len(INTERFACES)}")
    for name, ways in small.items():
        cells = [f"{ways[way]:.1f} → {large[name][way]:.1f}" if way in ways else "" for way in INTERFACES]
        print(f"| {name} | {' | '.join(cells)} |")
    steep = [
        f"{name} ({way})"
        for name in small
        for way in small[name]
        if large[name][way] > options.times * small[name][way]
    ]
    if steep:
        raise SystemExit(f"These grow faster than their input: {', '.join(steep)}")


if __name__ == "__main__":
    main()
