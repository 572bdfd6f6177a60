"""From a clone to an installed program that needs no checkout."""

import os
import re
import shutil
import subprocess

import pytest
import requests

from conftest import ROOT


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def check_installation(prefix, folder):
    program = prefix / "bin" / "glossa"
    kept = {name: value for name, value in os.environ.items() if re.search("(?i)proxy|SSL_CERT|^HF_|^HOME$", name)}
    place = {"cwd": folder, "env": kept | {"PATH": "/usr/bin:/bin", "GLOSSA_HOME": ".glossa-demo"}}
    libraries = re.findall(r"=> (.+) \(0x", run("ldd", program.resolve(), **place))
    assert not [path for path in libraries if not path.startswith((str(prefix), "/lib", "/usr/lib"))]
    assert "Definition: Finance.Net Revenue" in run(program, "demo", **place)
    run(program, "sql", "ALTER SESSION SET TIMEZONE = 'Asia/Tokyo'; SELECT CURRENT_DATE", **place)

    run(program, "ontology", "embed", **place)
    assert "Active Customer" in run(program, "search", "object", "shopper", "--types=business-ontology", **place)

    with subprocess.Popen([program, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True, **place) as server:
        try:
            url = re.search(r"http://\S+:\d+", server.stdout.readline())[0]
            script = re.search(r'src="([^"]+\.js)"', requests.get(url, timeout=60).text)[1]
            assert "javascript" in requests.get(url + script, timeout=60).headers["Content-Type"]
        finally:
            server.terminate()
    for file in ["bash-completion/completions/glossa", "zsh/site-functions/_glossa"]:
        assert "glossa" in (prefix / "share" / file).read_text()


@pytest.mark.long
def test_a_clone_installs_and_packages_what_runs_without_it(tmp_path):
    clone, prefix, environment = tmp_path / "clone", tmp_path / "my prefix", tmp_path / "environment"
    run("git", "clone", ROOT.as_uri(), clone)
    own_tools = {name: value for name, value in os.environ.items() if not name.startswith("GLOSSA_")}
    for _ in range(2):  # the second replaces the first
        run(clone / "dev", "install", prefix.name, cwd=tmp_path, env=own_tools)
    assert run(clone / "dev", "package", env=own_tools).strip().endswith(".conda")
    found = filter(None, map(shutil.which, ["micromamba", "mamba", "conda"]))
    installer = next(found, clone / "build" / "micromamba")
    channels = ["--override-channels", "-c", clone / "build" / "channel", "-c", "conda-forge"]
    run(installer, "create", "--yes", "--prefix", environment, *channels, "glossa")
    shutil.rmtree(clone)
    for installed in (prefix, environment):
        folder = tmp_path / f"work with {installed.name}"
        folder.mkdir()
        check_installation(installed, folder)
