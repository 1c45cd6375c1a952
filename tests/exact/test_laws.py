"""Lattices, convolution, the atom at zero, and closed forms."""

import json
import math
import os
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy
from flint import arb, fmpq_poly, fmpz_poly
from hypothesis import assume, given
from hypothesis import strategies as st
from support import EVERYDAY, REVEALING, TIED, assert_agree, categoricals, enumerated_term, simple

import keener
from keener import Bernoulli, Categorical, Interval, Lattice, Problem
from keener.exact.numbers import polynomials
from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.balls import precision
from keener.exact.numbers.errors import quoted
from keener.exact.numbers.ratios import common_powers, exponent_vectors
from keener.series.control.budget import Budget
from keener.series.index.value import exact_index

ratios = st.builds(Fraction, st.integers(1, 60), st.integers(1, 60))


@given(
    ratios.filter(lambda r: r > 1), st.lists(st.integers(-9, 9), min_size=1, max_size=5).filter(any)
)
def test_the_coarsest_lattice_is_found(ratio, steps):
    divisor = math.gcd(*steps)
    assert common_powers([ratio**k for k in steps]) == (
        ratio**divisor,
        [k // divisor for k in steps],
    )


def test_a_near_lattice_is_not_one():
    assert common_powers([Fraction(2), Fraction(1, 2) + Fraction(1, 10**60)]) is None


@given(st.lists(st.tuples(ratios, st.integers(-2, 2)), min_size=1, max_size=4), st.booleans())
def test_exponent_vectors_cancel_exactly_when_ratios_do(powers, close):
    product = math.prod(ratio**k for ratio, k in powers)
    powers = [*powers, (product, -1)] if close else powers
    vectors = exponent_vectors([ratio for ratio, _ in powers])
    totals = [
        sum(k * e for (_, k), e in zip(powers, c, strict=True)) for c in zip(*vectors, strict=True)
    ]
    assert (not any(totals)) == (close or product == 1)


@given(categoricals())
def test_terms_are_those_of_plain_enumeration(arm):
    for term in keener.terms(arm, 4):
        assert (term.below, term.tie, term.above) == enumerated_term(arm, term.n)
        assert term.term == term.theta1 + term.theta2 == term.below + term.tie + term.above


@given(categoricals())
def test_the_law_of_the_sum_has_total_mass_one_and_the_right_ratios(arm):
    states = keener.sum_law(arm, 3)
    assert sum(s.theta1 for s in states) == sum(s.theta2 for s in states) == 1
    assert all(s.ratio == (s.theta1 / s.theta2 if s.theta2 else math.inf) for s in states)
    assert [s.ratio for s in states] == sorted({s.ratio for s in states})


def test_a_tie_off_the_lattice():
    assert TIED.law.lattice is None
    assert [term.tie for term in keener.terms(TIED, 3)] == [0, 0, Fraction(216, 1225)]


@pytest.mark.parametrize("sign", [1, -1])
def test_terms_with_an_irrational_tilt(sign):
    arm, r = Lattice({2 * sign: "1/4", -3 * sign: "3/4"}), sympy.Symbol("r")
    root = keener.tilt(arm).to_sympy().evalf(40)
    assert abs(root**2 / 4 + 3 / (4 * root**3) - 1) < 1e-35
    for term in keener.terms(arm, 6):
        states = [[sympy.sympify(x).subs(r, root) for x in s] for s in keener.sum_law(arm, term.n)]
        expected = sum(min(p, q) for _, p, q in states)
        assert abs(sympy.sympify(term.term).subs(r, root) - expected) < 1e-30


def index_from(parts):
    """exp(−Σ part/n), with the tail of the simple walk at 9/10, whose ρ is 3/5."""
    total = float(sum(part / n for n, part in enumerate(parts, 1)))
    return pytest.approx(math.exp(-total), abs=0.6 ** len(parts) + 1e-15)


@pytest.mark.parametrize("split", ["strict", "weak", "half"])
def test_every_split_of_the_atom_gives_the_same_index(split):
    terms = keener.terms(simple("9/10"), 60, split=split)
    assert index_from([t.theta1 + t.theta2 for t in terms]) == 32 / 45
    assert (
        terms[1].theta1
        == Fraction(1, 100)
        + Fraction(18, 100) * {"strict": 0, "weak": 1, "half": Fraction(1, 2)}[split]
    )


def test_counting_the_atom_never_or_twice_does_not():
    strict, weak = (keener.terms(simple("9/10"), 60, split=s) for s in ("strict", "weak"))
    pairs = list(zip(strict, weak, strict=True))
    assert index_from([s.theta1 + w.theta2 for s, w in pairs]) == 64 / 81
    assert index_from([w.theta1 + s.theta2 for s, w in pairs]) == 16 / 25


def test_too_many_terms_are_refused_at_once():
    with pytest.raises(keener.InputError, match="too much"):
        keener.terms(
            Categorical(range(1, 11), [7, 3, 11, 13, 17, 2, 5, 19, 23, 29], normalize=True), 100
        )
    with pytest.raises(keener.InputError, match="normal"):
        keener.terms(keener.Normal(1, 0), 2)


def test_closed_forms():
    assert keener.index(simple("2/3"), exact=True).exact.to_sympy() == sympy.Rational(1, 6)
    assert keener.index(REVEALING, 0.5, exact=True).exact.to_sympy() == sympy.Rational(5, 8)
    discounted = keener.index(simple("2/3"), 0.9, exact=True).exact
    assert discounted.coefficients == (1, -60, 200)
    assert discounted.to_sympy() == sympy.sympify(str(discounted)) == (3 + sympy.sqrt(7)) / 20
    assert keener.index(EVERYDAY.A, exact=True).exact is None


@st.composite
def lattice_arms(draw):
    """Ratios that are powers of 2, with whatever mass is left revealing a state."""
    steps = draw(st.lists(st.integers(-3, 3), min_size=2, max_size=4, unique=True))
    q = [Fraction(draw(st.integers(1, 9))) for _ in steps]
    p = [mass * Fraction(2) ** k for mass, k in zip(q, steps, strict=True)]
    whole = max(sum(p), sum(q))
    return Categorical([*p, whole - sum(p), 0], [*q, 0, whole - sum(q)], normalize=True)


@given(lattice_arms(), st.sampled_from([1, "9/10"]))
def test_a_closed_form_is_the_number_that_the_series_gives(arm, discount):
    form = keener.index(arm, discount, exact=True).exact
    value = keener.index(arm, discount, digits=30, method="roots")
    assert_agree(Interval(*form.narrowed(100)), value, Fraction(1, 10**29))


def test_the_threshold_as_a_root():
    problem = Problem(simple("2/3"), simple("4/5"), discount=0.9)
    found = keener.threshold(problem, digits=30, exact=True)
    assert found.exact.degree == 4
    for form in (found.exact.to_sympy(), sympy.sympify(str(found.exact))):
        assert abs(form.evalf(40) - sympy.Rational(found.lower)) < 1e-29


def test_conjugates_are_told_apart():
    small = Algebraic((2, -4, 1), Fraction(1, 2), Fraction(1))
    large = Algebraic((2, -4, 1), Fraction(3), Fraction(4))
    assert large.scaled(Fraction(3, 7)).rational_multiple_of(large) == Fraction(3, 7)
    assert large.rational_multiple_of(small) is None
    assert (small.to_sympy(), large.to_sympy()) == (2 - sympy.sqrt(2), 2 + sympy.sqrt(2))


def test_a_rational_power_of_an_irrational_tilt():
    root_two = Algebraic((-2, 0, 1), Fraction(1), Fraction(2))
    near = Fraction(8) + Fraction(1, 10**50)
    assert [root_two.ceiling_log(Fraction(y)) for y in (8, near, "1/2", 1)] == [
        (6, True),
        (7, False),
        (-2, True),
        (0, True),
    ]


@pytest.mark.parametrize("gap", [Fraction(1), Fraction(1, 10**200), Fraction(-1, 10**200)])
def test_the_logarithm_of_a_number_near_one(gap):
    top, bottom = (1 + 2 * gap).as_integer_ratio()
    root = Algebraic((-top, 0, bottom), Fraction(1, 2), Fraction(2))
    with precision(53):
        found = 2 * root.log(), Algebraic.of(1 + 2 * gap).log()
    with precision(2000):
        truth = (arb(top) / bottom).log()
    assert all(value.contains(truth) and value.rel_accuracy_bits() > 45 for value in found)


def test_the_spacing_of_a_lattice_with_tiny_steps():
    gap = Fraction(1, 10**200)
    with precision(53):
        spacing = Bernoulli(1, 1 - gap).law.lattice.spacing()
        assert_agree(spacing * 10**200, 1, 1e-14)


def test_a_score_law_with_a_rational_tilt_is_a_bernoulli_arm():
    assert Lattice({4: "1/3", -4: "2/3"}).law.finite == Bernoulli("2/3", "1/3").law.finite


@pytest.mark.parametrize(
    ("masses", "shown"),
    [
        (["0.5", "0.499"], "sum to 0.999, not"),
        (["1/3", "1/7"], "sum to about 0.47619048, not"),
        (["1/3", "0." + "6" * 50], "sum to about 1 - 6.7e-51, not"),
        (["1", "1e-5000"], "sum to about 1 + 1e-5000, not"),
    ],
)
def test_a_wrong_sum_is_visibly_not_one(masses, shown):
    with pytest.raises(keener.InputError) as refusal:
        Categorical(masses, [0.5, 0.5])
    assert shown in str(refusal.value)


def test_numbers_past_pythons_limit_are_printed():
    assert quoted(10**5000) == quoted(Fraction(10**5000, 3)) == f"'1{'0' * 36}...'"
    assert "very long number" in quoted([10**5000])
    arm = Bernoulli("1e-3000", 0.5)
    scores = Lattice({2: "1e-3000", -1: 1}, normalize=True)
    stage = keener.horizon(Problem(arm, EVERYDAY.B), 3)
    for value in (
        keener.terms(arm, 2),
        keener.sum_law(arm, 2),
        keener.sum_law(scores, 2),
        stage.risk,
    ):
        assert max(map(len, repr(value).split())) > 4300


@pytest.mark.parametrize("discount", ["1e-15", "1e-40", "1e-300", "1e-3000", f"1/{2**127 - 1}"])
def test_a_radical_of_any_size(discount):
    value = keener.index(simple("9/10"), discount, exact=True, digits=20)
    assert "sqrt" in json.dumps(value.to_json())
    assert "coefficients" in repr(value.exact)
    assert value._repr_latex_().startswith("$")
    digits = 40 + 2 * len(str(Fraction(discount).denominator))
    found = value.exact.to_sympy().evalf(30, maxn=4 * digits)
    assert abs(found - sympy.Rational(value.lower)) < 1e-19


def test_a_root_whose_coefficients_share_a_large_factor():
    factor = (2**521 - 1) * (2**607 - 1)
    root = Algebraic((-2 * factor, factor, 0, 1), Fraction(1), Fraction(2))
    assert abs(root.to_sympy().evalf(20) - 2) < 1e-15


@given(st.dictionaries(st.integers(-7, 7), st.integers(1, 9), min_size=2, max_size=4))
def test_a_tilt_is_the_root_that_its_text_names(steps):
    assume(min(steps) < 0 < max(steps) and sum(k * mass for k, mass in steps.items()))
    ratio = keener.tilt(Lattice(steps, normalize=True))
    assert abs(sympy.sympify(str(ratio)).evalf(8) - ratio.narrowed(30)[0]) < 1e-5


@given(st.lists(st.integers(-50, 50), max_size=12))
def test_inverse_powers_are_reduced(coefficients):
    ratio = keener.tilt(Lattice({2: "1/4", -3: "3/4"}))
    reduced = ratio.from_inverse_powers(fmpq_poly(coefficients, 7), lambda: None)
    assert reduced.degree() < ratio.degree
    cleared = reduced.left_shift(len(coefficients)) - fmpq_poly([0, *coefficients[::-1]], 7)
    assert cleared % ratio.polynomial == 0


def test_terms_of_a_wide_lattice():
    arm = Lattice({199: "1/2", -200: "1/2"})
    ratio = keener.tilt(arm)
    (term,) = keener.terms(arm, 1)
    r = Fraction(ratio.narrowed(200)[0])
    coefficients = sympy.Poly(term.below).all_coeffs()[::-1]
    below = sum(Fraction(c.p, c.q) * r**k for k, c in enumerate(coefficients))
    assert (float(below), term.above) == (pytest.approx(float(r**-200 / 2)), Fraction(1, 2))


def test_terms_stop_at_the_memory_limit(monkeypatch):
    many = Categorical(range(10**6, 10**6 + 500), range(10**7, 10**7 + 500), normalize=True)
    with pytest.raises(keener.InputError, match="too much memory"):
        keener.sum_law(many, 2, time_limit=1000)
    monkeypatch.setattr("keener.quantities.terms.MAX_BYTES", 10**5)
    with pytest.raises(keener.OutOfReach, match="memory"):
        keener.terms(Lattice({19: "1/2", -20: "1/2"}), 50)


def test_a_closed_form_gives_up_when_its_time_is_spent():
    law = simple("2/3").law
    discount = 1 - Fraction(1, 10**60)
    assert exact_index(law, discount, 2, Budget(-1)) is None
    assert exact_index(law, discount, 2).degree == 2


def test_wrong_factors_are_noticed(monkeypatch):
    square = fmpz_poly([-3, 6, -3])
    assert polynomials.irreducible_factors(square) == [(fmpq_poly([-1, 1]), 2)]
    monkeypatch.setattr(polynomials, "integer_product", lambda a, b: a * b + 1)
    with pytest.raises(ArithmeticError, match="wrongly"):
        polynomials.irreducible_factors(square)


FORKING = """
import os, signal, threading
from flint import ctx
import keener
from keener import Problem  # any call starts with a public name
from keener.exact.numbers.balls import precision
from keener.exact.numbers.locks import IMPORTING, cached_property

inside, forked = threading.Event(), threading.Event()

class Slow:
    @cached_property
    def value(self):
        if threading.current_thread() is not threading.main_thread():
            with precision(999), precision(5000):
                with IMPORTING:
                    inside.set()
                    import sympy
                forked.wait()
        return 1

ctx.prec = 77
threading.Thread(target=lambda: Slow().value).start()
inside.wait()
if os.fork() == 0:
    signal.alarm(60)
    print(ctx.prec, Slow().value, keener.terms(keener.Bernoulli(0.75, 0.25), 2)[1].term, flush=True)
    print(keener.index(keener.Bernoulli(0.7, 0.4), decimals=3).rounded(3), ctx.prec, flush=True)
    os._exit(0)
forked.set()
os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_fork_during_a_call_leaves_the_child_free():
    printed = subprocess.check_output([sys.executable, "-c", FORKING], text=True)
    assert printed.split() == ["77", "1", "1/2", "0.143", "77"]
