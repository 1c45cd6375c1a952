"""A short run of each kind of the stress test, and that it sees faults."""

import math
from collections import Counter

import pytest
import stress

import keener


def counts_of(kind, trials):
    counts = Counter(faults=0)
    for seed in range(trials):
        stress.attempt(kind, seed, counts, grace=math.inf)  # no test here is timed
    return counts


@pytest.mark.parametrize(
    ("kind", "trials", "reached"),
    [
        (stress.problems, 10, "runs of squeeze for the series"),
        (stress.laws, 4, "pairs of laws"),
        (stress.rules, 8, "risks beside their recursion"),
        (stress.walks, 4, "walks with negative drift"),
        (stress.lattices, 4, "wide lattices"),
        (stress.claims, 10, "forgeries rejected"),
        (stress.symbols, 8, "formulas beside the engine"),
        (stress.tables, 2, "rows ok"),
        (stress.files, 200, "step laws refused"),
    ],
)
def test_there_is_no_fault(kind, trials, reached):
    counts = counts_of(kind, trials)
    assert counts["faults"] == 0
    assert counts[reached] > 0


def test_a_wrong_value_is_a_fault(monkeypatch, capsys):
    right = keener.threshold
    monkeypatch.setattr(keener, "threshold", lambda *given, **more: right(*given, **more) + 2)
    monkeypatch.setattr("trials.bandits.compare_methods", lambda *_: None)
    assert counts_of(stress.problems, 4)["faults"] > 0
    assert "misses" in capsys.readouterr().out


def test_an_internal_error_is_a_fault(monkeypatch, capsys):
    monkeypatch.setattr("keener.cli.validate", lambda *_: 1 / 0)
    assert counts_of(stress.files, 3)["faults"] == 3
    assert "internal error" in capsys.readouterr().out
