"""The workload as Malloy sources."""

from driver import drive
from workload import LITERAL, Model, Query, Table, Timing


def source(table: Table) -> str:
    # A primary key is one field. Without one, Malloy would make up a UUID for each row.
    key = " * 100000 + ".join(table.key)
    lines = [f"dimension: row_key is {key}", "primary_key: row_key"]
    lines += [f"measure: {name} is sum({amount})" for name, amount in table.sums.items()]
    return f"source: {table.name}_rows is db.table('{table.name}') extend {{ {'; '.join(lines)} }}"


def joined_sources(model: Model, table: Table) -> list[str]:
    """The table with its parents; and with its children, if it has several."""
    ones = [
        f"join_one: {parent} on {key} = {parent}.{model.table(parent).key[0]}" for parent, key in table.parents.items()
    ]
    manys = [
        f"join_many: {child.name} is {child.name}_rows on {table.key[0]} = {child.name}.{child.parents[table.name]}"
        for child in model.children(table.name)
    ]
    sources = [f"source: {table.name} is {table.name}_rows extend {{ {'; '.join(ones)} }}"]
    if len(manys) > 1:
        sources.append(f"source: {table.name}_shared is {table.name}_rows extend {{ {'; '.join(manys)} }}")
    return sources


def text(model: Model, query: Query) -> str:
    tables = {table for table, _ in query.metrics}
    root = query.metrics[0][0] if len(tables) == 1 else query.group[0]

    def field(member: tuple[str, str]) -> str:
        path = model.path(root, member[0]) or [root, member[0]]
        return ".".join([*path[1:], member[1]])

    return (
        f"run: {root}{'' if len(tables) == 1 else '_shared'} -> {{ group_by: {field(query.group)}; "
        f"aggregate: {', '.join(map(field, query.metrics))}; where: {field(query.limited)} < {LITERAL} }}"
    )


def measure(model: Model) -> list[Timing]:
    sources = [source(table) for table in model.tables]
    sources += [joined for table in model.tables for joined in joined_sources(model, table)]
    queries = [text(model, query) for query in model.queries]
    return drive(["node", "bench/semantic/peers.cjs", "malloy"], model, "\n".join(sources), queries)
