"""The shop of tests/scripts/agent, driven through the command line."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from conftest import ROOT, glossa, printed

SCRIPTS = ROOT / "tests/scripts/agent"


@dataclass
class Step:
    words: list
    text: str
    expected: list


def steps(name):
    for block in re.split(
        r"^== ", re.sub(r"^#.*\n", "", (SCRIPTS / name).read_text(), flags=re.MULTILINE), flags=re.MULTILINE
    )[1:]:
        head, _, rest = block.partition("\n")
        text, _, expected = rest.partition("----\n")
        yield Step(head.split(), text.strip(), expected.strip().splitlines())


class Shop:
    def __init__(self, home):
        self.home = Path(home)
        self.role = "accountadmin"
        self.thread = None

    def set_up(self):
        first, ontology, _ = steps("shop.setup")
        glossa(self.home, "sql", first.text)
        file = self.home.with_name("ontology.yaml")
        file.write_text(ontology.text)
        glossa(self.home, "apply", file)
        self.sql(next(steps("helper.setup")).text)
        return self

    def copy(self, home):
        return Shop(shutil.copytree(self.home, home))

    def run(self, *arguments):
        return printed(self.home, "--role", self.role, *arguments)

    def sql(self, text):
        return self.run("sql", "--schema", "shop.mart", text)["rows"]

    def add_model(self, model, kind, options=""):
        self.sql(f"""
            CREATE SECRET key TYPE = GENERIC_STRING SECRET_STRING = 'sk-made-up';
            CREATE CONNECTION oracle TYPE = {kind} URI = '{model.url}' MODEL = 'oracle-1' SECRET = key {options};
            ALTER ACCOUNT SET DEFAULT_MODEL = oracle""")

    def respecify(self, more):
        """Makes the agent anew, with more keys in its specification."""
        statement = next(steps("helper.setup")).text
        self.sql(statement.replace("CREATE", "CREATE OR REPLACE").replace("$$\n", f"$$\n{more}\n", 1))

    def ask(self, question, *options):
        turn = self.run("ask", "--now", "2026-11-18T10:00:00", *options, question)
        self.thread = turn["thread_id"]
        turn["codes"] = [warning["code"] for warning in turn["warnings"]]
        turn["cited"] = [node["name"] for node in turn["definitions"]]
        return turn

    def reply(self, text, *options):
        return self.ask(text, "--thread", str(self.thread), *options)


@pytest.fixture(scope="module")
def pattern(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("shop") / "home").set_up()
