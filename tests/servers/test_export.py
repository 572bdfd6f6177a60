"""`glossa export` and the options of `glossa apply`, on the example company."""

import json

import pytest

from conftest import glossa


def files_in(folder):
    return {file.relative_to(folder): file.read_text() for file in folder.rglob("*.*")}


def test_an_export_is_planned_applied_and_guards_an_edit(example_home, tmp_path):
    home, first, second = tmp_path / "home", tmp_path / "first", tmp_path / "second"

    def apply(*options):
        return json.loads(glossa(home, "--format", "json", "apply", first, *options))["rows"]

    glossa(example_home, "export", first)
    planned = apply("--plan")
    assert ["create", "agent", "ALDER.SALES.ASSISTANT"] in planned
    assert apply() == planned and apply() == []
    glossa(home, "export", second)
    assert files_in(second) == files_in(first)

    glossa(home, "sql", "COMMENT ON TABLE alder.sales.orders IS 'Edited'")
    for options in ([], ["--plan"]):
        with pytest.raises(AssertionError, match=r"- \) COMMENT = 'Edited'"):
            apply(*options)
    assert apply("--force") == [["update", "table", "ALDER.SALES.ORDERS"]]

    glossa(home, "sql", "DROP AGENT alder.sales.assistant")
    with pytest.raises(AssertionError, match="is not empty"):
        glossa(home, "export", second)
    glossa(home, "export", second, "--replace")
    assert [file.name for file in files_in(first).keys() - files_in(second).keys()] == ["assistant.sql"]
