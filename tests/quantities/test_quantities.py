"""What follows from the declarations: the manual's list, and the care for floats near ties.

`PYTHONPATH=tests python tests/quantities/test_quantities.py` writes that list again.
"""

import math
import pickle
from fractions import Fraction

import pytest
from support import BLIND, EVERYDAY, ROOT, simple

import keener
from keener import Bernoulli, Lattice, Problem
from keener.quantities.catalogue import CATALOGUE

PAGE = ROOT / "docs" / "quantities.md"
HEADER = "| value | meaning | a row gives |\n|---|---|---|\n"


def listed():
    rows = []
    for quantity in CATALOGUE:
        columns = [
            f"`{option.column}`" if option.required else f"[`{option.column}`]"
            for option in quantity.options
            if option.column
        ]
        subject = {"arm": "one arm", "problem": "two arms", "walk": "a `walk` or one arm"}
        is_of_one = quantity.name.startswith("index_")
        arms = f"arm {quantity.name[-1]}" if is_of_one else subject[quantity.subject]
        needs = ", ".join([arms, *columns])
        for output in quantity.outputs:
            rows.append(f"| `{output.name}` | {output.meaning} | {needs} |\n")
            needs = ""
    return PAGE.read_text(encoding="utf-8").partition(HEADER)[0] + HEADER + "".join(rows)


def test_the_manual_lists_every_value():
    assert PAGE.read_text(encoding="utf-8") == listed()


@pytest.mark.parametrize(
    "ask",
    [
        lambda third: keener.ladder(Bernoulli(2 / 3, third), digits=5),
        lambda third: keener.terms(Bernoulli(2 / 3, third), 2),
        lambda third: keener.index(Bernoulli(2 / 3, third), exact=True),
        lambda third: keener.decide(keener.feldman(simple("2/3"), c1=2), third),
        lambda third: keener.risk(EVERYDAY.replace(discount=0.5), "1/3", third, digits=5),
    ],
)
def test_a_float_that_just_misses_a_tie_has_that_tie(ask):
    assert ask(1 - 2 / 3) == ask("1/3")


def test_every_function_rounds_to_decimals():
    normals = Problem(keener.Normal(1, 0), keener.Normal(2, 0))
    assert str(keener.jumps(normals, decimals=3).f1_jump.rounded(3)) == "-0.661"
    assert keener.ladder_heights(simple("2/3"), decimals=3)["down[1]"].rounded(3) == 0.5


def test_an_undefined_constant_comes_with_its_reason():
    report = keener.constants(Lattice({5: 0.5, -2: 0.5}), digits=6)
    assert "K" not in report
    assert "mean is positive" in report.notes[0]
    (row,) = keener.table([BLIND], "kl_12").rows
    assert (row["lower"], row["upper"], row["status"]) == ("0", "0", "ok")


def test_the_constants_of_scores_do_not_depend_on_which_state_is_which():
    arm = Lattice({2: 0.25, -3: 0.75})
    plain, mirrored = (keener.constants(x, digits=12) for x in (arm, arm.mirror()))
    assert all(plain[name].overlaps(mirrored[name]) for name in ("lambda", "H", "K"))
    assert plain.kl_12.overlaps(mirrored.kl_21)


def test_out_of_reach_names_its_cause():
    with pytest.raises(keener.OutOfReach, match="no method reaches") as beyond:
        keener.index(
            keener.Categorical(range(1, 9), range(2, 10), normalize=True),
            digits=500,
            method="sandwich",
            time_limit=1,
        )
    assert pickle.loads(pickle.dumps(beyond.value)).best == beyond.value.best
    with pytest.raises(keener.OutOfReach, match=r"time limit of 0\.2 s"):
        keener.index(EVERYDAY.A, digits=20_000, time_limit=0.2)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (".6", "4.99971e-9"),
        (".2e", "5.00e-9"),
        (".10f", "0.0000000050"),
        (">12.3g", "     5.00e-9"),
        (".7%", "0.0000005%"),
    ],
)
def test_a_format_rounds_correctly_and_keeps_the_exponent(spec, expected):
    assert format(keener.index(keener.Normal(0.0001, 0)), spec) == expected


def test_a_wide_enclosure_has_no_digits_to_format_but_has_a_midpoint():
    wide = keener.Enclosure(Fraction(1), Fraction(2))
    assert wide.mid == Fraction(3, 2)
    with pytest.raises(keener.Undecided):
        format(wide, ".3")
    with pytest.raises(keener.Undecided, match="mid"):
        float(wide)


def test_infinity_is_in_its_sympy_set():
    import sympy

    assert keener.Enclosure(math.inf, math.inf).to_sympy() == sympy.FiniteSet(sympy.oo)
    assert keener.Enclosure(Fraction(1), math.inf).to_sympy().contains(sympy.oo)


def test_the_text_ends_with_the_problem_and_json_names_the_version(run):
    arguments = "index", "-A", "normal 1 0", "-B", "normal 0 1 sd=6/5", "--arm", "B"
    assert run(*arguments).out.endswith(
        "B: normal with theta1 = 0, theta2 = 1, sd = 1.2\n  discount = 1\n"
    )
    assert run(*arguments, "--json").json["version"] == keener.__version__


if __name__ == "__main__":
    PAGE.write_text(listed(), encoding="utf-8")
