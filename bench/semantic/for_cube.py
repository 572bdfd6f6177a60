"""The workload as cubes."""

import json

from driver import drive
from workload import LITERAL, Model, Query, Table, Timing


def cube(model: Model, table: Table) -> str:
    def join(other: str, relationship: str, child: Table, parent: Table) -> str:
        on = f"${{{child.name}}}.{child.parents[parent.name]} = ${{{parent.name}}}.{parent.key[0]}"
        return f"{other}: {{ relationship: `{relationship}`, sql: `{on}` }}"

    joins = [join(parent, "many_to_one", table, model.table(parent)) for parent in table.parents]
    # One query can use two fact tables only if the table that they share leads to both.
    if len(children := model.children(table.name)) > 1:
        joins += [join(child.name, "one_to_many", child, table) for child in children]
    dimensions = [
        f"{name}: {{ sql: `{name}`, type: `{table.columns[name]}`, primary_key: {json.dumps(name in table.key)} }}"
        for name in (*table.key, *table.labels, *table.numbers)
    ]
    measures = [f"{name}: {{ sql: `{amount}`, type: `sum` }}" for name, amount in table.sums.items()]
    return (
        f"cube(`{table.name}`, {{ sql_table: `{table.name}`, joins: {{ {', '.join(joins)} }}, "
        f"dimensions: {{ {', '.join(dimensions)} }}, measures: {{ {', '.join(measures)} }} }});"
    )


def text(query: Query) -> str:
    return json.dumps(
        {
            "measures": [".".join(metric) for metric in query.metrics],
            "dimensions": [".".join(query.group)],
            "filters": [{"member": ".".join(query.limited), "operator": "lt", "values": [LITERAL]}],
        }
    )


def measure(model: Model) -> list[Timing]:
    definition = "\n".join(cube(model, table) for table in model.tables)
    return drive(
        ["node", "bench/semantic/peers.cjs", "cube"], model, definition, [text(query) for query in model.queries]
    )
