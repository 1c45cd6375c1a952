"""The mutation run finds every error term, and calls one caught only if a test fails for it."""

import ast
import shutil
import subprocess
import sys

import pytest
from error_terms import ROOT, all_terms, bounds, source_files
from mutants import observed_code


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x = error_term(a) + balls.error_term(bound=b)", ["a", "b"]),
        ("x = within(a) - up_to(b) + arb(1, c) + arb(1, rad=d) + arb(2)", ["a", "b", "c", "d"]),
        ("e = error_term(a); x = within(e + error_term(b))", ["a", "b"]),
        ("e = error_term(a); x = within(e + b)", ["a", "e + b"]),
        ("e = error_term(a); e += b; x = within(e)", ["a", "e"]),
        ("def f(): e = error_term(a)\ndef g(e): return up_to(e)", ["a", "e"]),
        ("def within(bound): return arb(0, bound)", []),
    ],
)
def test_an_unmarked_radius_is_a_term_too(source, expected):
    assert [ast.unparse(bound) for _, bound in bounds(ast.parse(source))] == expected


@pytest.mark.parametrize("source", ["from b import within as w", "map(up_to, x)", "arb(*pair)"])
def test_a_hidden_term_is_refused(source):
    with pytest.raises(ValueError, match="hides an error term"):
        bounds(ast.parse(source))


def test_every_term_of_the_source_can_be_observed():
    def constants(code):
        for constant in code.co_consts:
            yield from constants(constant) if hasattr(constant, "co_consts") else [constant]

    names = [term.name for term in all_terms()]
    assert len(set(names)) == len(names) > 40
    assert set(names) <= {c for path in source_files() for c in constants(observed_code(path))}


TOY = """\
import os
def error_term(bound): return bound
def needed(): return error_term(1)
def idle(): return error_term(2)
def unused(): return error_term(3)
def fatal(): return error_term(4) or os._exit(1)
def listed(): return error_term([5])
# Unobservable: it is below
# every rounding.
tiny = error_term(6)
"""
TOY_TESTS = """\
from keener.proofs.toy import *
def test_needed(): assert needed()
def test_idle(): assert idle() >= 0
def test_fatal(): assert fatal()
def test_listed(): assert listed()
"""


@pytest.fixture
def mutate(tmp_path, monkeypatch):
    """The mutation run in a small project, whose package has the name of the installed one."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (tmp_path / "keener/proofs").mkdir(parents=True)
    (tmp_path / "keener/__init__.py").touch()
    (tmp_path / "keener/proofs/toy.py").write_text(TOY, encoding="utf-8")
    (tmp_path / "tests").mkdir()
    for name in ("mutants.py", "error_terms.py"):
        shutil.copy(ROOT / "tests" / name, tmp_path / "tests")

    def run(tests):
        (tmp_path / "tests/test_toy.py").write_text(tests, encoding="utf-8")
        command = [sys.executable, tmp_path / "tests/mutants.py"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def test_only_a_failing_test_catches_a_term(mutate):
    ran = mutate(TOY_TESTS)
    outcomes = [line.split()[0] for line in ran.stdout.splitlines()[:-1]]
    assert outcomes == ["caught", "SURVIVED", "UNREACHED", "UNCLEAR", "UNCLEAR", "unobservable"]
    assert "it is below every rounding." in ran.stdout
    assert ran.returncode == 1


def test_a_failing_baseline_stops_the_run(mutate):
    ran = mutate(TOY_TESTS + "def test_broken(): assert not needed()\n")
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "do not pass with every term in place" in ran.stderr


def test_another_copy_of_the_package_stops_the_run(mutate, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "keener.py").touch()
    ran = mutate(f"import sys; sys.path.insert(0, {str(elsewhere)!r}); import keener")
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "the tests import another copy" in ran.stderr
