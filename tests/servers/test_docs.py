"""Runs the examples of the README and docs/, and follows their links. docs/development.md lists the kinds of block."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from conftest import PROGRAM, ROOT, Server, glossa

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
SERVE = re.compile(r"^glossa (?:--home (\S+) )?serve *(?:#.*)?$", re.MULTILINE)
USUAL_PORT = "8642"
NOT_EXAMPLES = {"sql syntax", "text"}
# What a block may say that it needs, to be left out.
OUTSIDE = {
    "certificate",
    "checkout",
    "claude",
    "dbt",
    "embedding-model",
    "mcp-server",
    "model",
    "neo4j",
    "postgres",
    "prometheus",
}
LANGUAGES = {"sh", "console", "sql", "yaml", "json", "python", "js"}

VERIFY = 'glossa ask "gross revenue by region" && glossa verify 1'
# What a page takes its reader to have, beside the example company, its data/ and its project/.
GIVEN = {
    "README.md": "rm -r .glossa project",
    "evals.md": VERIFY,
    "from-snowflake.md": VERIFY,
    "graph.md": f"glossa apply '{ROOT}/examples/research'",
    "init.md": "rm -r project",
    "loading.md": "head -3 data/orders.csv > march.csv",
    "observability.md": 'glossa ask "carbon cost"',
    "ontology.md": r"printf 'name,definition,domain\nRoast,A batch of beans,Sales\n' > glossary.csv",
    "projects.md": "glossa sql \"CREATE SECRET alder.sales.login TYPE = PASSWORD USERNAME = 'u' PASSWORD = 'p'\"",
    "web.md": "glossa sql 'CREATE USER admin'",
}


class Reader:
    """Someone who types a page's examples in a folder of their own. Each language is a method."""

    def __init__(self, folder):
        self.folder = folder
        self.server = None
        self.environment = {name: value for name, value in os.environ.items() if name != "GLOSSA_HOME"}
        self.environment |= {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}", "CURL_HOME": str(folder)}
        (folder / ".curlrc").write_text("fail-with-body\n")

    def run(self, *command):
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"
        return done.stdout

    def serve(self, home=None):
        self.server = self.server or Server(self.folder / (home or ".glossa"))
        self.environment["GLOSSA_TOKEN"] = self.server.token

    def aimed(self, text):
        """The example with the port of the test's own server."""
        if USUAL_PORT not in text:
            return text
        self.serve()
        return text.replace(USUAL_PORT, str(self.server.port))

    def sh(self, text):
        printed = self.run("bash", "-e", "-o", "pipefail", "-c", self.aimed(SERVE.sub("", text)))
        for home in SERVE.findall(text):
            self.serve(home)
        assert "I couldn't match" not in printed or "glossa ask" not in text, printed
        return printed

    def console(self, text):
        for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, shown = session.split("\n", 1)
            assert self.sh(command) == shown

    def sql(self, text):
        # The ontology's functions give a refusal as a value.
        assert '"error":true' not in self.run(PROGRAM, "sql", "--schema", "alder.sales", text)

    def yaml(self, text):
        is_whole = re.search(r"^(tables|domains?|tools):", text, re.MULTILINE)
        view = "name: v\ntables:\n  - name: t\n    base_table: {database: d, schema: s, table: t}\n"
        (self.folder / "example.yaml").write_text(text if is_whole else view + textwrap.indent(text, "    "))
        self.run(PROGRAM, "apply" if is_whole else "check", "example.yaml")

    def json(self, text):
        json.loads(text)

    def python(self, text):
        self.run(sys.executable, "-c", f"import os\ntoken = os.environ['GLOSSA_TOKEN']\n{self.aimed(text)}")

    def js(self, text):
        self.run("node", "-e", f"const token = process.env.GLOSSA_TOKEN;\n{self.aimed(text)}")


@pytest.fixture
def reader(example_home, tmp_path):
    home = shutil.copytree(example_home, tmp_path / ".glossa")
    glossa(home, "sql", "CREATE ROLE analyst; CREATE ROLE steward; CREATE ROLE auditor")
    shutil.copytree(ROOT / "examples/sales", tmp_path / "project")
    (tmp_path / "project/data").rename(tmp_path / "data")
    made = Reader(tmp_path)
    yield made
    if made.server:
        made.server.stop()


def examples_in(page):
    blocks = [(kind, textwrap.dedent(text)) for kind, text in BLOCK.findall(page.read_text())]
    return [(kind, text) for kind, text in blocks if kind not in NOT_EXAMPLES and needed_by(kind) not in OUTSIDE]


def needed_by(kind):
    return kind.partition(" needs=")[2]


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)], ids=lambda page: page.name)
def test_the_examples_run(page, reader):
    reader.run("bash", "-e", "-c", GIVEN.get(page.name, ""))
    examples = []
    for kind, text in examples_in(page):
        if kind.startswith("json file="):
            (reader.folder / kind.removeprefix("json file=")).write_text(text)
        else:
            examples.append((kind, text))
    for kind, text in examples:
        assert kind in LANGUAGES, f"a block marked '{kind}' is neither run nor known to need something:\n{text}"
        getattr(reader, kind)(text)


@functools.cache
def help_of(*command):
    return subprocess.run([PROGRAM, *command, "--help"], capture_output=True, text=True, check=True).stdout


def commands_under(*command):
    return re.findall(r"^  ([a-z]+) ", help_of(*command).partition("COMMANDS:")[2], re.MULTILINE)


def test_the_commands_and_options_that_the_text_names_exist():
    table = (ROOT / "docs/command-line.md").read_text()
    assert [name for name in commands_under() if not re.search(rf"`{name}[ `]", table)] == []
    for page in PAGES:
        for line in re.findall(r"(?:^|`|\$ |&& )glossa ([a-z][^`#\n]*)", page.read_text(), re.MULTILINE):
            name, *rest = line.split()
            assert name in commands_under(), f"{page.name}: glossa {line}"
            command = [name, *(word for word in rest[:1] if word in commands_under(name))]
            known = re.findall(r"--[a-z-]+", help_of() + help_of(*command))
            assert set(re.findall(r"--[a-z-]+", line)) <= set(known), f"{page.name}: glossa {line}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in [*PAGES, ROOT / "ARCHITECTURE.md", ROOT / "web/README.md"]:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text())):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(page.name for page in PAGES[1:])
