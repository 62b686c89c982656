"""The wheel works away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]
CHECKED = "import prodsys.cli, sys; assert prodsys.__file__.startswith(sys.argv.pop(1)); prodsys.cli.main()"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def start(site, cache, *words):
    environment = os.environ | {"PYTHONPATH": str(site), "PRODSYS_CACHE": str(cache)}
    command = [sys.executable, "-c", CHECKED, str(site), *words, "--json"]
    return subprocess.Popen(command, cwd=site.parent, env=environment, stdout=subprocess.PIPE)


def answer(process):
    return json.loads(process.communicate()[0])


def test_it_holds_every_file_that_the_package_reads(site):
    for folder, inside in ("prodsys", "prodsys"), ("grammars", "prodsys/grammars"), ("rulesets", "prodsys/rulesets"):
        for path in (ROOT / folder).rglob("*.*"):
            assert path.suffix == ".pyc" or (site / inside / path.relative_to(ROOT / folder)).exists()


def test_two_processes_may_share_a_cold_cache_and_write_nothing_else(site, tmp_path):
    before = set(site.rglob("*.*"))
    both = [start(site, tmp_path, "solve", name, "--engine", "native") for name in ("blocks", "jugs")]
    assert [(each["cost"], each["engine"]) for each in map(answer, both)] == [(3, "native"), (6, "native")]
    assert answer(start(site, tmp_path, "solve", "blocks", "--engine", "native"))["cost"] == 3
    assert {path.suffix for path in set(site.rglob("*.*")) - before} <= {".pyc"}


def test_it_runs_natively_with_nowhere_to_write(site, tmp_path):
    (tmp_path / "file").touch()
    assert answer(start(site, tmp_path / "file" / "cache", "solve", "blocks", "--engine", "native"))["cost"] == 3
