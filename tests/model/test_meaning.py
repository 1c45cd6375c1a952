"""Inputs that are easily taken for another problem, and formats that could change a value."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy

import keener
from keener import Categorical, Enclosure, InputError

TINY = Enclosure(Fraction("1.23450e-9"), Fraction("1.23451e-9"))
LARGE = Enclosure(Fraction("12345.670"), Fraction("12345.671"))


def point(value):
    return Enclosure(value, value)


@pytest.mark.parametrize(
    ("value", "spec", "expected"),
    [
        (TINY, "20", "   1.2345e-9 ± 1e-14"),
        (TINY, "020", "0001.2345e-9 ± 1e-14"),
        (TINY, "<20", "1.2345e-9 ± 1e-14   "),
        (LARGE, "+,", "+12,345.67 ± 1e-3"),
        (LARGE, "12,.1f", "    12,345.7"),
        (Enclosure(Fraction(-1000), Fraction(2000)), ",", "[-1,000, 2,000]"),
        (point(Fraction(0)), ".3e", "0.000e+0"),
        (point(math.inf), "5.3f", "  inf"),
        (point(-math.inf), ".3e", "-inf"),
    ],
)
def test_a_format_changes_no_digit(value, spec, expected):
    assert format(value, spec) == expected


def test_a_format_never_cuts_the_text():
    with pytest.raises(ValueError, match="not a format"):
        format(TINY, ".5s")


def test_stored_ends_must_be_text():
    with pytest.raises(InputError, match="text"):
        Enclosure.from_json({"lower": 0.1, "upper": 0.2})


@pytest.mark.parametrize("delimiter", [",", " "])
def test_quoted_line_breaks_survive(tmp_path, delimiter):
    lines = [["family", "theta1", "theta2", '"my\nnote"'], ["normal", "1", "0", '"a \rb\r\nc"']]
    content = "".join(delimiter.join(line) + "\r\n" for line in lines)
    (tmp_path / "c.csv").write_bytes(content.encode())
    table = keener.table(tmp_path / "c.csv", "index", digits=3, keep=["my\nnote"])
    assert (table.rows[0]["my\nnote"], table.lines, table.faults) == ("a \rb\r\nc", [3], [])


def test_a_date_names_a_row(tmp_path):
    (tmp_path / "c.csv").write_text(",family,theta1,theta2\n2020-01-31,normal,1,0\n")
    row = keener.table(tmp_path / "c.csv", "index", digits=3).rows[0]
    assert (row["row"], row["status"]) == ("2020-01-31", "ok")


def test_kept_values_keep_their_spaces():
    case = {"family": "normal", "theta1": 1, "theta2": 0, "note": " a\r"}
    assert keener.table([case], "index", digits=3, keep=["note"]).rows[0]["note"] == " a\r"


@pytest.mark.parametrize("inputs", ["exact", "double"])
def test_short_floats_are_rescaled_in_a_table_too(inputs):
    first, second = np.random.default_rng(1).dirichlet([1, 1, 1], 2).astype("float32")
    cases = [
        {"family": "categorical", "theta1": first, "theta2": law} for law in (second, [1, 2, 3])
    ]
    good, counts = keener.table(cases, "index", digits=5, inputs=inputs).rows
    assert keener.index(Categorical(first, second), digits=12).overlaps(Enclosure.from_json(good))
    assert "sum to" in counts["status"]


def test_a_frame_is_not_read_as_its_column_names():
    frame = pd.DataFrame([[0.3, 0.7]])
    with pytest.raises(InputError, match="DataFrame"):
        Categorical(frame, [0.5, 0.5])
    case = {"family": "categorical", "theta1": frame, "theta2": [0.5, 0.5]}
    assert "expected a list" in keener.table([case], "index").rows[0]["status"]


def test_equal_keys_are_one_label():
    arm = Categorical({True: 0.03, False: 0.97}, {0: 0.969, 1: 0.031})
    assert arm.theta2 == (Fraction("0.031"), Fraction("0.969"))


@pytest.mark.parametrize(("one", "other"), [("a b", "a_b"), (True, 1)])
def test_a_table_never_pairs_labels_otherwise_than_the_library(one, other):
    case = {"family": "categorical", "theta1": {one: 0.5, "c": 0.5}, "theta2": {other: 1}}
    assert keener.table([case], "index").rows[0]["status"].startswith("bad input: labels")


def test_computed_floats_keep_their_ties():
    assert keener.Lattice({0.1 * 3: 0.2, -0.1: 0.8}) == keener.Lattice({"0.3": 0.2, "-0.1": 0.8})
    assert keener.Binomial(0.03, 0.031, 0.1 * 3 * 10).trials == 3
    assert keener.ladder(keener.Bernoulli(2 / 3, 1 - 2 / 3), digits=5).up_strict.rounded(3) == 3


def test_arithmetic_gives_an_enclosure():
    value = keener.index(keener.Bernoulli(0.7, 0.4))
    results = 1 - value, -value, abs(value), 2 * value / value, 1 / value + value
    assert [f"{result:.3f}" for result in results] == ["0.857", "-0.143", "0.143", "2.000", "7.124"]
    assert str(value.rounded(2.0)) == "0.14"


def test_sympy_gets_a_value_exactly_or_not_at_all():
    assert sympy.N(point(Fraction(1, 3)), 40) == sympy.N("1/3", 40)
    radical = keener.index(keener.Bernoulli("2/3", "1/3"), 0.9, exact=True)
    assert sympy.sympify(radical) == (sympy.sqrt(7) + 3) / 20
    for convert in (sympy.N, sympy.sympify, sympy.sqrt, lambda x: sympy.Float(x, 40)):
        with pytest.raises((TypeError, ValueError)):
            convert(LARGE)
    assert sympy.Rational(1, 2) * LARGE == LARGE / 2


def test_a_value_on_a_rounding_tie_gets_one_more_decimal(run):
    ran = run("walk", "exp(2) - exp(1)", "--decimals", 2, "--json")
    assert (ran.status, ran.json["up_moment_3"]["rounded"]) == (0, "0.375")
    assert "too near halfway" in run("walk", "exp(2) - exp(1)", "--decimals", 2).out
    cases = [{"walk": f"exp(2) - exp({rate})"} for rate in ("1", "1.000000000000001")]
    tie, near = keener.table(cases, "max_variance", decimals=1).rows
    assert (tie["value"], tie["lower"], tie["status"]) == ("0.75", "0.745", "ok")
    assert (near["value"], near["status"]) == ("0.8", "ok")
    (row,) = keener.table([{"walk": "exp(2) - exp(1)"}], "up_moment_3", digits=1).rows
    assert (row["lower"], row["upper"], row["status"]) == ("0.3745", "0.3755", "ok")


def test_a_list_of_percentiles(run):
    ran = run("walk", "exp(1) - exp(0.9)", "--percentile", "95,99", "--decimals", 2, "--json")
    assert [ran.json[f"max_percentile({p}%)"]["rounded"] for p in (95, 99)] == ["28.90", "45.00"]
    assert "max_tail(20)" in keener.walk("exp(1) - exp(0.9)", above="10,20", digits=3)


@pytest.mark.parametrize(
    "words",
    [
        ["risk", "--prior", "0,5"],
        ["threshold", "--discount", "0,9"],
        ["compare", "--prior", "0.5", "--rule", "0,4"],
        ["decide", "--prior", "0.5", "--history", "A:1,5"],
        ["certify", "--claim", "threshold > 0,25"],
    ],
    ids=lambda words: words[0],
)
def test_the_command_line_has_no_decimal_comma(words, run):
    ran = run(*words, "-A", "normal 1 0", "-B", "normal 2 0")
    assert (ran.status, "decimals take a point, as in " in ran.err) == (2, True)


@pytest.mark.parametrize(
    "command", [["threshold"], ["export"], ["decide", "--prior", 0.5], ["walk", "--state", 1]]
)
def test_a_pomdp_file_is_read_as_meant_and_its_names_are_said(command, run):
    Path("p.pomdp").write_bytes(
        b"# Mod\xe8le\ndiscount: 1.0 values: reward states: good bad actions: treat wait\n"
        b"observations: 2 start: 0.9 0.09999999999999998 T: * identity\n"
        b"O: 0 0.2 0.8 0.6 0.4 O: 1 0.7 0.30000000000000004 0.3 0.7\n"
        b"R: 0 : 0 : * : * -3 R: 1 : 1 : * : * -1\n"
    )
    ran = run(command[0], "p.pomdp", *command[1:])
    assert (ran.status, ran.err) == (
        0,
        "keener: p.pomdp: θ1 is state 0 (good), and A is action 1 (wait).\n",
    )
    assert ("start: 0.9 0.1\n" if command == ["export"] else "theta1 = 0.7 0.3,") in ran.out


def test_a_forced_method_that_cannot_run_is_named():
    problem = keener.Problem(keener.Bernoulli(0.03, 0.031), keener.Bernoulli(0.02, 0.022))
    notes = keener.solve(problem, method="direct", time_limit=0.1).notes
    assert [note[:22] for note in notes] == ["index_A: direct cannot", "index_B: direct cannot"]


@pytest.mark.parametrize(
    ("arm", "prior", "note"),
    [
        (keener.Bernoulli("6/7", "3/7"), "1/3", "lies exactly on a jump"),
        (keener.Bernoulli(0.03, 0.031), "969/1939", "lies exactly on a jump"),
        (keener.Geometric(0.4, 0.2), "1/3", "may lie on a jump"),
        (keener.Bernoulli("6/7", "3/7"), "2/5", None),
        (keener.Bernoulli("6/7", "3/7"), "2/3", None),
    ],
)
def test_a_prior_on_a_jump_gets_its_note_from_any_method(arm, prior, note):
    problem = keener.Problem(keener.Gamma(1.5, 1, 2), arm)
    notes = keener.risk(problem, prior, 0.5, time_limit=0.3).notes
    assert [note in found for found in notes if "on a jump" in found] == ([True] if note else [])


def test_a_routine_that_cannot_be_called_is_one_error():
    cases = keener.grid(family="exponential", theta1=1, theta2=[0.1, 0.5])

    def index(theta1, theta2):
        return 1 - theta2 / theta1 * (1 - math.log(theta2 / theta1))

    assert keener.check_function(np.vectorize(index), cases, "index", 1e-12)
    for routine in (lambda a, b: 0.5, lambda theta1, /: 0.5, 0.5):
        with pytest.raises(InputError, match="function: "):
            keener.check_function(routine, cases, "index", 1e-12)


def test_a_routine_may_return_an_enclosure():
    arm = keener.Bernoulli("4/5", "1/5")
    assert keener.check_function(lambda: keener.index(arm), [arm], "index", 0, inputs="exact")


@pytest.mark.skipif(sys.platform == "win32", reason="there is no /dev/stdout")
@pytest.mark.parametrize("more", [[], ["--json"]])
def test_a_certificate_on_standard_output_stands_alone(more):
    words = ["certify", "-A", "bernoulli 0.9 0.1", "--claim", "index", "--output", "/dev/stdout"]
    ran = subprocess.run([sys.executable, "-m", "keener", *words, *more], capture_output=True)
    assert keener.verify(json.loads(ran.stdout))
