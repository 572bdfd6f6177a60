"""Files in every encoding through the real program, and `glossa init` as a newcomer runs it."""

import gzip
import json
import shlex
import shutil
import subprocess

import openpyxl
import pytest

from conftest import PROGRAM, ROOT, glossa, rows

TEXT = 'name,price\n"Zoë, Z",1.5\n€uro,2\n'
ROWS = [["Zoë, Z", 1.5], ["€uro", 2]]
LINES = "".join(json.dumps({"name": name, "price": price}, ensure_ascii=False) + "\r\n" for name, price in ROWS)
DATA = ROOT / "examples/sales/data"


def run(folder, *arguments):
    return subprocess.run([PROGRAM, *arguments], cwd=folder, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("marked.csv", TEXT.encode("utf-8-sig"), ["--encoding", "latin-1"]),
        ("unicode.txt", "name\tprice\r\nZoë, Z\t1,5\r\n€uro\t2\r\n".encode("utf-16"), []),
        ("big.csv", ("\ufeff" + TEXT).encode("utf-16-be"), []),
        ("unmarked.csv", TEXT.encode("utf-16-le"), ["--encoding", "utf-16"]),
        ("windows.csv", TEXT.encode("cp1252"), ["--encoding", "latin-1"]),
        ("mixed.csv", TEXT.replace("\n", "\r\n", 1).encode(), []),
        ("mac.csv", TEXT.replace("\n", "\r").encode(), []),
        ("tilde.csv", "name~price\nZoë, Z~1.5\n€uro~2\n".encode(), ["--delimiter", "~"]),
        ("packed.csv.gz", gzip.compress(TEXT.encode(), mtime=0), []),
        ("marked.jsonl", LINES.encode("utf-8-sig"), []),
        ("powershell.jsonl", LINES.encode("utf-16"), []),
        ("packed.jsonl.gz", gzip.compress(LINES.encode(), mtime=0), []),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_encodings_and_line_ends(tmp_path, name, content, options):
    (tmp_path / name).write_bytes(content)
    glossa(tmp_path / "home", "load", tmp_path / name, "--into", "d.s.t", *options)
    assert rows(tmp_path / "home", "SELECT name, price FROM d.s.t") == ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_refused_and_the_old_table_stays(tmp_path, encoding):
    (tmp_path / "t.csv").write_text(TEXT)
    assert run(tmp_path, "load", "t.csv", "--into", "d.s").returncode == 0
    (tmp_path / "t.csv").write_text(TEXT + "more,3\n", encoding=encoding)
    refused = run(tmp_path, "load", "t.csv", "--into", "d.s", "--replace")
    assert refused.returncode == 1
    assert "--encoding" in refused.stderr
    assert rows(tmp_path / ".glossa", "SELECT * FROM d.s.t") == ROWS
    assert len(list((tmp_path / ".glossa/tables").iterdir())) == 1


@pytest.mark.parametrize("saving", [{"encoding": "utf-16"}, {"newline": "\r"}])
def test_definitions_as_editors_save_them(tmp_path, saving):
    (tmp_path / "terms.yaml").write_text("domain: Café\nnodes:\n  - {name: Tip, definition: €}\n", **saving)
    glossa(tmp_path / "home", "apply", tmp_path / "terms.yaml")
    (hit,) = json.loads(glossa(tmp_path / "home", "--format", "json", "search", "object", "tip"))
    assert (hit["name"], hit["definition"]) == ("Café.Tip", "€")


def test_a_long_file_is_typed_by_all_its_rows(tmp_path):
    count = 130_000  # more than one batch
    (tmp_path / "t.csv").write_text("id,amount\n" + "".join(f"{n},1\n" for n in range(count)) + f"{count},0.25\n")
    assert run(tmp_path, "load", "t.csv", "--into", "d.s").returncode == 0
    assert rows(tmp_path / ".glossa", "SELECT COUNT(*), SUM(amount) FROM d.s.t") == [[count + 1, count + 0.25]]


def test_init_prints_commands_that_work_and_overwrites_nothing(tmp_path):
    shutil.copytree(DATA, tmp_path / "roastery")
    started = run(tmp_path, "init", "roastery")
    assert started.returncode == 0, started.stderr
    *questions, apply = [shlex.split(line)[1:] for line in started.stdout.splitlines() if line.startswith("  glossa ")]
    assert len(questions) >= 5
    answers = [json.loads(run(tmp_path, "--format", "json", *question).stdout) for question in questions]
    assert {answer["outcome"] for answer in answers} == {"answer"}
    ((total,),) = rows(tmp_path / ".glossa", "SELECT SUM(amount) FROM roastery.public.orders")
    assert sum(row[-1] for row in answers[0]["rows"]) == pytest.approx(total)
    assert "Nothing to change" in run(tmp_path, *apply).stderr

    view = tmp_path / "project/semantic_view.yaml"
    edited = view.read_text().replace("name: total_order_amount,", "name: total_order_amount, synonyms: [revenue],")
    view.write_text(edited)
    assert "already exists" in run(tmp_path, "init", "roastery", "--into", "other.place").stderr
    assert "ROASTERY_VIEW already exists" in run(tmp_path, "init", "roastery", "--out", "again").stderr
    assert view.read_text() == edited
    assert run(tmp_path, *apply).returncode == 0
    assert json.loads(run(tmp_path, "--format", "json", "ask", "revenue").stdout)["rows"] == [[total]]


def test_a_failed_init_leaves_nothing(tmp_path):
    (tmp_path / "blocked").write_text("mine")
    assert "cannot create" in run(tmp_path, "init", DATA, "--into", "d.s", "--out", "blocked/project").stderr
    assert "does not exist" in run(tmp_path, "sql", "SELECT * FROM d.s.orders").stderr
    assert run(tmp_path, "init").returncode == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == [".glossa", "blocked"]


def test_init_makes_a_table_of_each_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheets = {"Shops": [["Shop ID", "Name"], [1, "Ayr"], [2, "Wick"]], "Sales": [["Shop ID", "Amount"], [1, 5], [1, 6]]}
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save(tmp_path / "My books.xlsx")
    assert json.loads(run(tmp_path, "--format", "json", "init", "My books.xlsx").stdout)["view"].startswith("MY_BOOKS.")
    answer = json.loads(run(tmp_path, "--format", "json", "ask", "total amount by shop name").stdout)
    assert answer["rows"] == [["Ayr", 11]]


def test_init_from_postgres(tmp_path, postgres):
    database, home = postgres.new_database(), tmp_path / ".glossa"
    database.sql("""
        CREATE TABLE "Customers" (id uuid PRIMARY KEY, name text, settings jsonb);
        INSERT INTO "Customers" SELECT md5(n::text)::uuid, 'c' || n, '{}' FROM generate_series(1, 3) AS n;
        CREATE TABLE orders AS SELECT n AS id, md5((1 + n % 3)::text)::uuid AS "customerId", 2 AS amount,
          timestamptz '2026-01-01' + n * interval '1 minute' AS created_at FROM generate_series(1, 30000) AS n;
        CREATE TABLE notes AS SELECT least(n, 25000) AS id FROM generate_series(1, 25001) AS n""")
    connection = database.connection("pg", "keys.public")
    glossa(home, "sql", f"CREATE DATABASE keys; {connection} CREATE DATABASE shop FROM CONNECTION pg")
    started = run(tmp_path, "--format", "json", "init", "--from", "shop.public")
    assert started.returncode == 0, started.stderr
    draft = json.loads(started.stdout)
    assert len(draft["questions"]) >= 3
    assert any("ID repeats" in note for note in draft["notes"])  # past the sample
    answer = json.loads(run(tmp_path, "--format", "json", "ask", "total amount by customer name").stdout)
    assert sorted(answer["rows"]) == [["c1", 20000], ["c2", 20000], ["c3", 20000]]
