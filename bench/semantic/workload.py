"""The models and queries that every compiler is given, in no compiler's terms."""

from dataclasses import dataclass, field
from pathlib import Path

# Stands in a query's text for a number that differs on each run, so that no cache helps.
LITERAL = "987654321"
OUTPUT = Path("build/bench/semantic")


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    parents: dict[str, str] = field(default_factory=dict)  # the foreign key to each table
    labels: tuple[str, ...] = ()  # text dimensions
    numbers: tuple[str, ...] = ()  # numeric dimensions
    amounts: tuple[str, ...] = ()  # the other columns that metrics read
    sums: dict[str, str] = field(default_factory=dict)  # what each metric adds up

    @property
    def columns(self) -> dict[str, str]:
        """Each column, and whether it is a `number` or a `string`."""
        numeric = (*self.key, *self.parents.values(), *self.numbers, *self.amounts)
        return dict.fromkeys(numeric, "number") | dict.fromkeys(self.labels, "string")


@dataclass(frozen=True)
class Query:
    """Metrics by one dimension, over the rows where another is less than LITERAL. Members are (table, name)."""

    title: str
    metrics: tuple[tuple[str, str], ...]
    group: tuple[str, str]
    limited: tuple[str, str]
    run_with: int = 0  # the first literal to run it with
    by_hand: str = ""  # the SQL that a person would write; without it the query is only compiled


@dataclass(frozen=True)
class Model:
    name: str
    tables: tuple[Table, ...]
    queries: tuple[Query, ...]

    def table(self, name: str) -> Table:
        return next(table for table in self.tables if table.name == name)

    def children(self, parent: str) -> list[Table]:
        return [table for table in self.tables if parent in table.parents]

    def path(self, start: str, end: str) -> list[str]:
        """The tables from `start` to the coarser `end`, both included; none if there is no way."""
        if start == end:
            return [start]
        ways = (self.path(parent, end) for parent in self.table(start).parents)
        return next(([start, *way] for way in ways if way), [])


@dataclass(frozen=True)
class Timing:
    seconds: float  # the median time to compile
    sql: str  # with LITERAL in it
    first_seconds: float = 0  # of a compiler that looks at the data the first time


TPCH = Model(
    "tpch",
    tables=(
        Table("region", ("r_regionkey",), labels=("r_name",)),
        Table("nation", ("n_nationkey",), {"region": "n_regionkey"}, labels=("n_name",)),
        Table("customer", ("c_custkey",), {"nation": "c_nationkey"}, labels=("c_mktsegment",)),
        Table("orders", ("o_orderkey",), {"customer": "o_custkey"}, labels=("o_orderpriority",)),
        Table("part", ("p_partkey",), labels=("p_brand",), numbers=("p_retailprice",)),
        Table(
            "partsupp",
            ("ps_partkey", "ps_suppkey"),
            {"part": "ps_partkey"},
            amounts=("ps_supplycost", "ps_availqty"),
            sums={"stock_value": "ps_supplycost * ps_availqty"},
        ),
        Table(
            "lineitem",
            ("l_orderkey", "l_linenumber"),
            {"orders": "l_orderkey", "part": "l_partkey"},
            labels=("l_returnflag",),
            numbers=("l_extendedprice",),
            amounts=("l_discount", "l_quantity"),
            sums={"revenue": "l_extendedprice * (1 - l_discount)", "units": "l_quantity"},
        ),
    ),
    queries=(
        Query(
            "1 table",
            (("lineitem", "revenue"), ("lineitem", "units")),
            ("lineitem", "l_returnflag"),
            ("lineitem", "l_extendedprice"),
            run_with=90_000,
            by_hand=f"""
                SELECT l_returnflag, SUM(l_extendedprice * (1 - l_discount)), SUM(l_quantity)
                FROM lineitem WHERE l_extendedprice < {LITERAL} GROUP BY 1""",
        ),
        Query(
            "1 join",
            (("lineitem", "revenue"),),
            ("part", "p_brand"),
            ("lineitem", "l_extendedprice"),
            run_with=90_000,
            by_hand=f"""
                SELECT p_brand, SUM(l_extendedprice * (1 - l_discount))
                FROM lineitem JOIN part ON l_partkey = p_partkey WHERE l_extendedprice < {LITERAL} GROUP BY 1""",
        ),
        Query(
            "4 joins",
            (("lineitem", "revenue"),),
            ("region", "r_name"),
            ("lineitem", "l_extendedprice"),
            run_with=90_000,
            by_hand=f"""
                SELECT r_name, SUM(l_extendedprice * (1 - l_discount))
                FROM lineitem
                JOIN orders ON l_orderkey = o_orderkey
                JOIN customer ON o_custkey = c_custkey
                JOIN nation ON c_nationkey = n_nationkey
                JOIN region ON n_regionkey = r_regionkey
                WHERE l_extendedprice < {LITERAL} GROUP BY 1""",
        ),
        Query(
            "multi-fact",
            (("lineitem", "revenue"), ("partsupp", "stock_value")),
            ("part", "p_brand"),
            ("part", "p_retailprice"),
            run_with=1_800,
            by_hand=f"""
                WITH sold AS (
                  SELECT p_brand, SUM(l_extendedprice * (1 - l_discount)) AS revenue
                  FROM lineitem JOIN part ON l_partkey = p_partkey WHERE p_retailprice < {LITERAL} GROUP BY 1
                ), held AS (
                  SELECT p_brand, SUM(ps_supplycost * ps_availqty) AS stock_value
                  FROM partsupp JOIN part ON ps_partkey = p_partkey WHERE p_retailprice < {LITERAL} GROUP BY 1
                )
                SELECT p_brand, revenue, stock_value FROM sold FULL JOIN held USING (p_brand)""",
        ),
    ),
)


def wide_model() -> Model:
    """199 tables of ten metrics each around one shared table. The query takes every metric of eight of them."""
    hub = Table("hub", ("hub_id",), labels=("hub_name",), numbers=("hub_size",))
    facts = [
        Table(
            f"fact{i}",
            (f"fact{i}_id",),
            {"hub": f"fact{i}_hub"},
            amounts=tuple(f"amount{j}" for j in range(10)),
            sums={f"total{i}_{j}": f"amount{j}" for j in range(10)},
        )
        for i in range(199)
    ]
    metrics = tuple((table.name, metric) for table in facts[::25] for metric in table.sums)
    query = Query("80 metrics, 200 tables", metrics, ("hub", "hub_name"), ("hub", "hub_size"))
    return Model("wide", (hub, *facts), (query,))
