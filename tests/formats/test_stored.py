"""What users stored with a release opens whole."""

import json
import pickle
import pickletools
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from stored import kinds
from support import ROOT

import keener

STORED = ROOT / "tests" / "stored"
OLD_PICKLE = STORED / "kinds-0.1.0.pickle"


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


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("fourier", "0.78 < threshold <= 0.80"),
        ("box", "threshold > 0.54"),
        ("comparison", "index_A < index_B"),
        ("twins", "threshold <= 1/2"),
    ],
)
def test_stored_certificates_of_format_2_verify(name, statement):
    assert keener.verify(STORED / f"certificate-2-{name}.json") == statement


def upgrade(old, new):
    script = ROOT / "examples" / "upgrade_pickle.py"
    return subprocess.run([sys.executable, script, old, new], capture_output=True, text=True)


def test_pickles_of_the_first_release_convert_whole(tmp_path):
    assert upgrade(OLD_PICKLE, tmp_path / "new").stderr == ""
    with (tmp_path / "new").open("rb") as file:
        given, ranges, errors, (results, as_json) = (pickle.load(file) for _ in range(4))
    assert given == kinds.given()
    assert [box.to_dict() for box in ranges] == [box.to_dict() for box in kinds.ranges()]
    assert list(map(type, errors)) == list(map(type, kinds.errors()))
    assert str(errors[-1]).startswith("index: ")
    assert errors[-1].best == errors[-1].report.index
    for name, data in as_json.items():
        assert results[name].to_json() == data | {"version": "0.1.0"}
    today = kinds.results()
    assert {name: type(value) for name, value in results.items()} == {
        name: type(value) for name, value in today.items()
    }
    assert results["enclosure"].exact.equals(today["enclosure"].exact)
    assert [work.quantity for work in results["enclosure"].work] == ["index_A", "index_B"]
    assert results["decision"].action == today["decision"].action
    assert results["table"].rows[0]["lower"] == today["table"].rows[0]["lower"]
    assert results["judgement"].to_json()["passed"]
    assert "within" in repr(results["judgement"])


def test_the_converter_overwrites_nothing(tmp_path):
    old = Path(shutil.copy(OLD_PICKLE, tmp_path))
    assert "exists" in upgrade(old, old).stderr
    assert old.read_bytes() == OLD_PICKLE.read_bytes()
    assert "not converted" in upgrade(STORED / "table-1.csv", tmp_path / "new").stderr
    assert not (tmp_path / "new").exists()


def named_in(content):
    """The modules and names that a pickle loads. Protocol 2 spells each out in one place."""
    return {tuple(arg.split()) for op, arg, _ in pickletools.genops(content) if op.name == "GLOBAL"}


def near_misses():
    """Floats that arithmetic moved off a plain number, which carry a class of ours."""
    off = 0.1 + 0.2
    problem = keener.Problem(keener.Bernoulli(off, 0.6), keener.Bernoulli(0.2, 0.6), off, off, off)
    return [
        problem,
        keener.BernoulliRange((off, 0.5), 0.6),
        keener.horizon(problem, 1),
        keener.index(problem.A, digits=5),
        keener.check(STORED / "table-1.csv", off),
        keener.Interval.of(off),
        keener.Lattice({1: 0.25, -1: 0.75}, mirrored=True),
    ]


@pytest.mark.parametrize(
    "make", [kinds.given, kinds.ranges, kinds.results, kinds.errors, near_misses]
)
def test_pickles_name_only_what_is_public(make):
    made = make()
    for value in made.values() if isinstance(made, dict) else made:
        content = pickle.dumps(value, 2, fix_imports=False)
        foreign = {
            (module, name)
            for module, name in named_in(content)
            if module not in sys.stdlib_module_names
            and not module.startswith("tblib")  # Dask, once imported, pickles errors through it
            and not (module == "keener" and name in keener.__all__)
        }
        assert foreign == set() or value is keener.threshold, type(value)
        copy = pickle.loads(content)
        assert type(copy) is type(value)
        if hasattr(value, "to_dict"):
            assert copy.to_dict() == value.to_dict()
        else:
            assert repr(copy) == repr(value)


def test_an_error_can_be_rebuilt_as_dask_does_it():
    assert isinstance(keener.TooHard.__new__(keener.TooHard), keener.OutOfReach)


@pytest.mark.parametrize("name", ["rule", "Rule", "history", "pulls", "smooth", "mirrored"])
def test_a_column_of_ones_own_may_have_the_name_of_a_newer_option(name, tmp_path):
    case = {"A": keener.Bernoulli("2/3", "1/3"), "B": keener.Bernoulli(0.8, 0.2), "prior": 0.5}
    table = keener.table([case | {name: "thompson"}], "risk", digits=6, keep=[name])
    assert (table.rows[0][name], table.rows[0]["lower"][:6]) == ("thompson", "2.0138")
    (tmp_path / "t.csv").write_text(table.to_csv())
    assert keener.check(tmp_path / "t.csv", 1e-5, keep=[name])
    assert keener.table(tmp_path / "t.csv", "risk", digits=6, keep=[name]).rows == table.rows
