"""The embedding model, against the makers' own tokenizer and runtime, and search with it."""

import http.server
import json
import os
import random
import sqlite3
import subprocess
import threading

import numpy
import onnxruntime
import pytest
import tokenizers
from huggingface_hub import hf_hub_download

from conftest import PROGRAM

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
TEXTS = [
    "",
    "Net revenue, less refunds (Q3/2026) isn't $1,234.50!",
    "Überweisungsgebühren für Straßenbahnfahrkarten",
    "Chiffre d\u2019affaires « hors taxes » — déjà payé…",
    "Выручка за вычетом возвратов. ΟΔΥΣΣΕΥΣ İstanbul",
    "純売上高は返品を差し引いた額です。ガギグ 净收入 순매출액",
    "صافي الإيرادات הכנסות נטו शुद्ध राजस्व รายได้สุทธิ doanh thu thuần",
    "tab\tline\nnull\x00 soft\u00adhyphen zero\u200bwidth wide\u3000space ﬁ ① ㎏ 👩\u200d👧 e\u0301 \ufffd",
    "a [SEP] b[MASK]c [sep] ##ing",
    "x" * 100 + " " + "y" * 101 + " end",
    "refunds and returns " * 200,
]

ONTOLOGY = """
domains:
  - name: Finance
    nodes:
      - {name: Refunds, definition: Payments returned to a buyer after a purchase.}
      - {name: Churn, definition: The share of subscribers who cancel in a month.}
      - {name: Money Market Fund, definition: A pool of short-term government debt.}
      - {name: Lead Time, definition: Days from placing an order with a supplier to its delivery.}
  - name: People
    nodes:
      - {name: Attrition, definition: Employees who resign or leave the company.}
      - {name: Salary, definition: What an employee is paid in a year.}
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def run(tmp_path, cache):
    """Runs a command with a cache that this file's tests share, and gives how it ended."""

    def run(*arguments, **variables):
        environment = {**os.environ, "GLOSSA_EMBEDDING_MODEL": "", "XDG_CACHE_HOME": str(cache), **variables}
        command = [PROGRAM, "--home", tmp_path / "home", "--format", "json", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, check=False)

    return run


def output(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def reference(texts):
    """As sentence-transformers computes it: 256 pieces at most, their mean, scaled to length 1."""
    tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    onnxruntime.disable_telemetry_events()
    model = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
    for text in texts:
        ids = numpy.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        mean = model.run(None, inputs)[0][0].mean(axis=0)
        yield mean / numpy.linalg.norm(mean)


def random_texts(count):
    seeded = random.Random(7)
    blocks = [(0x20, 0x7E), (0xA0, 0x24F), (0x300, 0x4FF), (0x900, 0x939), (0x2000, 0x205E), (0x3041, 0x30FF)]
    blocks += [(0x4E00, 0x4FFF), (0xAC00, 0xD7A3), (0xFF01, 0xFF9F), (0x1F600, 0x1F64F), (0x20, 0x20)]
    return ["".join(chr(seeded.randint(*seeded.choice(blocks))) for _ in range(30)) for _ in range(count)]


def test_embeds_each_row_as_the_makers_do(run, tmp_path):
    texts = TEXTS + random_texts(100)
    rows = tmp_path / "texts.jsonl"
    rows.write_text("".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts)))
    output(run("load", rows, "--into", "d.s"))
    ours = output(run("sql", "SELECT EMBED_TEXT(text) FROM d.s.texts ORDER BY id"))["rows"]
    for text, (vector,), expected in zip(texts, ours, reference(texts), strict=True):
        assert numpy.abs(numpy.array(vector) - expected).max() < 1e-5, text


def test_search_gains_meaning_only_when_asked_to_and_hides_what_it_must(run, tmp_path):
    (tmp_path / "ontology.yaml").write_text(ONTOLOGY)
    output(run("apply", tmp_path / "ontology.yaml"))
    output(run("sql", "CREATE ROLE r; GRANT READ ON ONTOLOGY DOMAIN finance TO ROLE r"))

    def search(words, *options, **variables):
        return [hit["name"] for hit in output(run(*options, "search", "object", words, **variables))]

    empty = tmp_path / "empty"
    assert search("staff quitting", XDG_CACHE_HOME=str(empty)) == []
    assert search("money back for shoppers", XDG_CACHE_HOME=str(empty)) == ["Finance.Money Market Fund"]
    assert not empty.exists()

    assert run("ontology", "embed").returncode == 0
    assert search("staff quitting")[0] == "People.Attrition"
    assert search("money back for shoppers")[0] == "Finance.Refunds"
    assert search("money")[0] == "Finance.Money Market Fund"
    assert search("zqxv blorf") == []
    assert not any(name.startswith("People") for name in search("staff quitting", "--role", "r"))

    # Only the node that changes is embedded again.
    (tmp_path / "ontology.yaml").write_text(
        ONTOLOGY.replace("Salary, definition: What an", "Salary, definition: Wages")
    )
    output(run("apply", tmp_path / "ontology.yaml"))
    assert search("remuneration")[0] == "People.Salary"
    vectors = sqlite3.connect(tmp_path / "home/vectors.db")
    assert vectors.execute("SELECT count(*), max(id) FROM vectors").fetchone() == (6, 7)


def test_meaning_suggests_a_definition_and_never_picks_one(run, tmp_path):
    (tmp_path / "ontology.yaml").write_text(ONTOLOGY)
    output(run("apply", tmp_path / "ontology.yaml"))
    assert run("ontology", "embed").returncode == 0
    agent = """CREATE DATABASE d; CREATE AGENT a FROM SPECIFICATION $$
        experimental: {EnableSnowscopeBusinessOntologySearch: true}
        tools: [{tool_spec: {type: snowscope_search, name: terms}}]
        tool_resources: {terms: {corpus: businessOntology}} $$;
        CREATE ROLE r; GRANT READ ON ONTOLOGY DOMAIN finance TO ROLE r; GRANT USAGE ON AGENT a TO ROLE r;
        GRANT USAGE ON DATABASE d TO ROLE r; GRANT USAGE ON SCHEMA public TO ROLE r"""
    output(run("sql", agent))
    answer = output(run("ask", "What does staff turnover mean?"))
    assert (answer["outcome"], answer["definitions"]) == ("decline", [])
    assert "People.Attrition" in answer["text"]
    assert "People" not in output(run("--role", "r", "ask", "What does staff turnover mean?"))["text"]


def test_refuses_a_download_with_another_hash(run, tmp_path):
    class Mirror(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"[CLS]\n")

    with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever).start()
        variables = {"HF_ENDPOINT": f"http://127.0.0.1:{mirror.server_port}", "XDG_CACHE_HOME": str(tmp_path / "cache")}
        done = run("sql", "SELECT EMBED_TEXT('a')", **variables)
        mirror.shutdown()
    assert done.returncode == 1
    assert "vocab.txt does not have the expected SHA-256" in done.stderr
    assert not list(tmp_path.glob("cache/**/vocab.txt"))
