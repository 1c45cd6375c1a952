"""The result type, and independence from the caller's precision."""

import decimal
import json
import math
import operator
import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from support import BLIND, EVERYDAY, THREE, assert_agree, simple

import keener
from keener import Enclosure, Interval, Problem, Report, Undecided
from keener.exact.numbers.balls import ball, log, precision

numbers = st.fractions(-(10**6), 10**6, max_denominator=10**12)
offsets = st.builds(lambda k, e: Fraction(k, 10**e), st.integers(0, 99), st.integers(0, 40))
enclosures = st.builds(lambda x, w: Enclosure(x, x + w), numbers, offsets)


@given(enclosures, st.none() | st.integers(1, 30))
def test_every_conversion_rounds_outward(value, digits):
    assert value in Interval(*map(Fraction, value.to_text(digits)))
    assert value in Interval(*map(Fraction, value.to_floats()))
    assert value in Interval(
        *(Fraction(*mpmath.libmp.to_rational(x)) for x in value.to_mpmath()._mpi_)
    )
    assert (value.to_sympy().inf, value.to_sympy().sup) == (value.lower, value.upper)
    if "±" in (shown := value.show(digits)):
        centre, radius = map(Decimal, shown.split(" ± "))
        assert value in Interval(
            Fraction(centre) - Fraction(radius), Fraction(centre) + Fraction(radius)
        )
        assert radius <= Decimal(1).scaleb(centre.as_tuple().exponent)


@given(enclosures)
def test_json_keeps_the_ends(value):
    loaded = Enclosure.from_json(json.loads(json.dumps(value.to_json())))
    assert (loaded.lower, loaded.upper) == (value.lower, value.upper)


@given(
    enclosures,
    enclosures,
    st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]),
)
def test_arithmetic_holds_every_corner(first, second, operation):
    corners = [
        operation(a, b)
        for a in (first.lower, first.upper)
        for b in (second.lower, second.upper)
        if b
    ]
    assert all(corner in operation(first, second) for corner in corners)
    if 0 not in second:
        assert operation(first, second).width == max(corners) - min(corners)


@pytest.mark.parametrize(
    "problem",
    [EVERYDAY, Problem(simple("2/3"), simple("4/5"), discount=0.9), Problem(BLIND, THREE)],
)
def test_results_pickle_and_reload_whole(problem):
    report = keener.solve(problem, digits=12, exact=True)
    assert Report.from_json(json.loads(json.dumps(report.to_json()))) == report
    assert pickle.loads(pickle.dumps(report)) == report
    assert (
        Enclosure.from_json(json.loads(json.dumps(report.threshold.to_json()))) == report.threshold
    )
    assert pickle.loads(pickle.dumps(problem)) == problem == Problem.from_dict(report.inputs)


def test_a_result_says_how_it_was_got():
    found = keener.index(EVERYDAY.A, digits=20)
    (work,) = found.work
    assert found.inputs == {
        "A": {"family": "bernoulli", "theta1": "7/10", "theta2": "2/5"},
        "discount": "1",
    }
    assert work.method == "walk"
    assert 500 < work.terms < 2000
    assert 0 < Fraction(work.tail) < Fraction(1, 10**20)


def test_comparisons_are_decided_or_raise():
    value = Enclosure(Fraction(1, 4), Fraction(1, 2))
    assert (value < 0.6, value <= 0.5, value > "1/5", value == 1, value != 1) == (
        True,
        True,
        True,
        False,
        True,
    )
    for relation in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne):
        for other in (0.3, Enclosure(Fraction(1, 3), Fraction(1))):
            with pytest.raises(Undecided):
                relation(value, other)
    for conversion in (float, lambda x: x.rounded(1), lambda x: max(x, 0.3)):
        with pytest.raises(Undecided):
            conversion(value)


def test_correct_rounding():
    assert keener.threshold(EVERYDAY, decimals=20).rounded(20) == Decimal("0.63152430456431120717")
    assert float(keener.threshold(EVERYDAY)) == 0.6315243045643112
    assert keener.index(simple("4/5"), decimals=1).rounded(1) == Decimal("0.4")  # exactly 0.45
    just_above = keener.Bernoulli(Fraction(4, 5) + Fraction(1, 10**40), 0.2)
    assert keener.index(just_above, decimals=1).rounded(1) == Decimal("0.5")


def test_extreme_balls_give_valid_ends():
    with precision(64):
        tiny, huge = Interval.exp(flint.arb(-(10**12))), Interval.exp(flint.arb(10**12))
        assert Interval.of(flint.arb("nan")).width == math.inf
    assert tiny.lower == 0 < tiny.upper
    assert huge.lower < huge.upper == math.inf


@pytest.mark.parametrize(
    "x", [Fraction(1, 2**22), Fraction(1, 2**40), Fraction(3893924827815215, 2**50)]
)
def test_inputs_on_which_mpmath_intervals_miss(x):
    with precision(53):
        exponential, logarithm = Interval.exp(ball(x)), Interval.of(log(1 + x))
    for value, truth in (
        (exponential, sympy.exp(x)),
        (logarithm, sympy.log(1 + sympy.Rational(x))),
    ):
        assert Fraction(str(truth.evalf(100))) in value
        assert value.digits >= 14


@pytest.mark.parametrize("method", ["direct", "walk", "types"])
def test_the_callers_precision_is_neither_used_nor_changed(method):
    arm = keener.Bernoulli(0.9, 0.2)
    expected = keener.index(arm, digits=25, method=method)
    with precision(7), mpmath.workprec(9), decimal.localcontext(prec=3):
        found = keener.index(arm, digits=25, method=method)
        assert (flint.ctx.prec, mpmath.mp.prec, mpmath.iv.prec) == (7, 9, 53)
        assert str(found).startswith("0.602126613767994039424")
    assert found == expected


def test_threads_get_right_answers():
    truth, before = keener.threshold(EVERYDAY, digits=400), flint.ctx.prec
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda d: (d, keener.threshold(EVERYDAY, digits=d)), [3, 300, 20, 150] * 4)
        for digits, value in found:
            assert_agree(value, truth, Fraction(1, 10**digits))
    assert flint.ctx.prec == before


def test_notebook_displays():
    assert r"\sqrt{7}" in keener.index(simple("2/3"), 0.9, exact=True)._repr_latex_()
    assert "0.6315243" in keener.solve(EVERYDAY)._repr_html_()


def test_python_number_habits():
    value = keener.index(EVERYDAY.A)
    assert (f"{value:.5f}", round(value, 3), repr(value * 0)) == (
        "0.14324",
        Decimal("0.143"),
        "Enclosure(0)",
    )
    assert value.to_floats()[0] < value < value.to_floats()[1]


def test_two_copies_stay_equal_after_one_is_read():
    first, second = (keener.Interval(Fraction(1), Fraction(2)) for _ in range(2))
    assert (first.width, first.digits) == (1, 0)
    assert first == second
