"""The layout of the source, the stored formats, and a short run of the stress test."""

import ast
import json
import math
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import stress
from mutants import MUTANTS
from support import ROOT

import keener

LAYERS = ["exact", "series", "keener"]
STORED = Path(__file__).parent / "stored"


def imported(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_point_down(layer):
    forbidden = {*LAYERS[LAYERS.index(layer) + 1 :], "click", "pathlib", "os", "sys"}
    paths = list((ROOT / layer).rglob("*.py"))
    assert paths
    assert {path.name for path in paths if imported(path) & forbidden} == set()


def test_the_checker_uses_the_standard_library_alone():
    assert imported(ROOT / "keener" / "proofs" / "checker.py") <= sys.stdlib_module_names


def test_a_stored_result_opens_whole():
    data = json.loads((STORED / "result-1.json").read_text())
    report = keener.Report.from_json(data)
    assert report.to_json(12) == data
    assert (report.index_A, report.threshold.exact.degree) == (Fraction(13, 40), 2)


def test_a_stored_table_opens():
    assert keener.check(STORED / "table-1.csv", 1e-11)


@pytest.mark.parametrize("method", ["states", "boundary", "factors"])
def test_stored_certificates_verify(method):
    assert "threshold" in keener.verify(STORED / f"certificate-1-{method}.json")


def test_every_mutant_still_matches_the_source():
    for name, (_, mutants) in MUTANTS.items():
        source = (ROOT / name).read_text(encoding="utf-8")
        assert [m.old for m in mutants if source.count(m.old) != 1] == [], name


def test_random_problems_and_mangled_files(monkeypatch):
    monkeypatch.setattr(stress, "GRACE", math.inf)  # no test here is timed
    counts = stress.stress(problems=25, files=300, seed=0)
    assert counts["faults"] == 0
    assert counts["files with exit 2"] > 100
