"""Charts are checked against Vega-Lite's schema, which Altair ships, and drawn by its compiler."""

import json

import jsonschema
import pytest
import vl_convert
from altair.vegalite.v5.schema.core import load_schema

from cortex import create_agent, items, rows_of, run

SCHEMA = jsonschema.Draft7Validator(load_schema())


def marks(node, kind):
    """What the scene shows of the data."""
    if node.get("role") == "mark" and node.get("marktype") == kind:
        return node["items"]
    return [mark for child in node.get("items", []) for mark in marks(child, kind)]


def draw(reply):
    chart = json.loads(items(reply, "chart")[0]["chart_spec"])
    SCHEMA.validate(chart)
    return vl_convert.vegalite_to_scenegraph(chart, vl_version="5.20", allowed_base_urls=[])["scenegraph"]


@pytest.mark.parametrize(
    ("question", "kind", "measures"),
    [
        ("Gross revenue by region", "rect", 1),
        ("Gross revenue by region and category", "rect", 1),
        ("Gross revenue by day of week", "rect", 1),
        ("Share of gross revenue by region", "rect", None),
        ("Gross revenue and order count by segment", "rect", 2),
        ("Gross revenue by region in 2025 vs 2026", "rect", None),
        ("Monthly net revenue", "symbol", 1),
        ("Gross revenue by region and quarter", "symbol", 1),
    ],
)
def test_each_figure_gets_its_own_mark(server, question, kind, measures):
    reply = run(server, question)
    drawn = marks(draw(reply), kind)
    rows = rows_of(reply)
    assert len(drawn) == len(rows) * (measures or len(drawn) // len(rows)) >= len(rows)
    assert len({mark["description"] for mark in drawn}) == len(drawn)


def test_bars_keep_the_order_and_proportions_of_a_ranking(server):
    reply = run(server, "Top 5 customers by gross revenue")
    bars = sorted(marks(draw(reply), "rect"), key=lambda bar: bar["y"])
    values = [float(row[1]) for row in rows_of(reply)]
    assert [bar["width"] / bars[0]["width"] for bar in bars] == pytest.approx([value / values[0] for value in values])


def test_an_odd_name_is_not_read_as_a_path(server):
    server.sql("""USE SCHEMA alder.sales;
                  CREATE SEMANTIC VIEW odd TABLES (customers) DIMENSIONS (customers."area [u.s.]" AS region)
                    METRICS (customers."head.count" AS COUNT(*))""")
    create_agent(server, "odd", "odd")
    reply = run(server, "head count by area u s", "odd")
    assert len(marks(draw(reply), "rect")) == len(rows_of(reply)) > 1


@pytest.mark.parametrize("question", ["Net revenue", "List the regions", "Gross revenue by customer and month"])
def test_no_chart_is_better_than_a_useless_one(server, question):
    reply = run(server, question)
    assert rows_of(reply) and not items(reply, "chart")
