"""The workload as a MetricFlow manifest. Its telemetry has no handler but Python's log."""

import itertools
import statistics
import time
from types import SimpleNamespace
from typing import Any

from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow.sql.render.duckdb_renderer import DuckDbSqlPlanRenderer
from metricflow_semantic_interfaces.implementations.semantic_manifest import PydanticSemanticManifest
from metricflow_semantic_interfaces.transformations.semantic_manifest_transformer import (
    PydanticSemanticManifestTransformer,
)
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

from driver import SECONDS
from workload import LITERAL, Model, Query, Table, Timing

MOST_JOINS = 2  # MetricFlow's own limit


def relation(name: str) -> dict[str, str]:
    return {"alias": name, "schema_name": "main"}


def semantic_model(table: Table) -> dict[str, Any]:
    entities = [{"name": table.name, "type": "primary", "expr": " || '-' || ".join(table.key)}]
    entities += [{"name": parent, "type": "foreign", "expr": key} for parent, key in table.parents.items()]
    # Every measure must have a date, though no query here uses it.
    date = {"name": "ds", "type": "time", "expr": "DATE '2000-01-01'", "type_params": {"time_granularity": "day"}}
    return {
        "name": table.name,
        "node_relation": relation(table.name),
        "defaults": {"agg_time_dimension": "ds"},
        "entities": entities,
        "dimensions": [date, *({"name": name, "type": "categorical"} for name in (*table.labels, *table.numbers))],
        "measures": [{"name": name, "agg": "sum", "expr": amount} for name, amount in table.sums.items()],
    }


def load(model: Model) -> MetricFlowEngine:
    spine = {"node_relation": relation("days"), "primary_column": {"name": "ds", "time_granularity": "day"}}
    manifest = PydanticSemanticManifest.parse_obj(
        {
            "semantic_models": [semantic_model(table) for table in model.tables],
            "metrics": [
                {"name": name, "type": "simple", "type_params": {"measure": {"name": name}}}
                for table in model.tables
                for name in table.sums
            ],
            "project_configuration": {"time_spines": [spine]},
        }
    )
    client: Any = SimpleNamespace(sql_engine_type=SqlEngine.DUCKDB, sql_plan_renderer=DuckDbSqlPlanRenderer())
    return MetricFlowEngine(SemanticManifestLookup(PydanticSemanticManifestTransformer.transform(manifest)), client)


def time_query(engine: MetricFlowEngine, model: Model, query: Query) -> Timing | None:
    root = query.metrics[0][0]
    if len(model.path(root, query.group[0])) - 1 > MOST_JOINS:
        return None
    group, limited = (
        "__".join([*(model.path(root, table)[1:] or [root]), name]) for table, name in (query.group, query.limited)
    )

    def to_sql(literal: object) -> str:
        request = MetricFlowQueryRequest.create(
            metric_names=[name for _, name in query.metrics],
            group_by_names=[group],
            where_constraints=[f"{{{{ Dimension('{limited}') }}}} < {literal}"],
        )
        return str(engine.explain(request).sql_statement.sql)

    literals = itertools.count()

    def median() -> float:
        times: list[float] = []
        while sum(times) < SECONDS or len(times) < 3:
            start = time.perf_counter()
            to_sql(next(literals))
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    median()
    return Timing(median(), to_sql(LITERAL))


def measure(model: Model) -> list[Timing | None]:
    engine = load(model)
    return [time_query(engine, model, query) for query in model.queries]
