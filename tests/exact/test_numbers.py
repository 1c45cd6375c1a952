import math
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from keener import Bernoulli, Categorical, InputError, Lattice, Problem
from keener.exact.numbers.binary import binary_of
from keener.exact.numbers.rationals import from_text, text
from keener.exact.numbers.reading import exact_value, rational


@pytest.mark.parametrize(
    "value",
    [
        *("0.7", "7/10", " 7 / 10 ", "7e-1", "70%", "70 %", ".70", "0,7", "+0.7", "1.4/2"),
        *(0.7, Fraction(7, 10), Decimal("0.70"), sympy.Rational(7, 10), sympy.Float("0.7")),
        *(np.float64(0.7), np.float32(0.7), np.float16(0.7), np.longdouble("0.7")),
        *(np.array(0.7), mpmath.mpf("0.7"), sympy.Float("0.7", 50), sympy.N("7/10", 3)),
        *(flint.fmpq(7, 10), flint.arb(0.7), flint.arf(0.7), "0.7D+00", "7d-1", "0.07Q1"),
    ],
    ids=repr,
)
def test_every_way_to_write_seven_tenths(value):
    assert rational(value, "x") == Fraction(7, 10)


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("1,234.5", "1234.5"),
        ("1.234,5", "1234.5"),
        ("-1,000,000", "-1000000"),
        ("1\u00a0500,5", "1500.5"),
        ("1.000", "1"),
        ("0,125", "1/8"),
        ("1,125e1", "11.25"),
        ("1,5/2,5", "3/5"),
        ("0.1234567-101", "0.1234567e-101"),
    ],
)
def test_commas_and_fortran(written, number):
    assert rational(written, "x") == Fraction(number)


def test_the_numbers_of_gmpy2():
    gmpy2 = pytest.importorskip("gmpy2")
    for value in (gmpy2.mpq(-7, 10), gmpy2.mpfr("-0.7"), gmpy2.mpfr("-0.7", 200)):
        assert rational(value, "x") == Fraction(-7, 10)
    root = gmpy2.mpfr("1.41421356237309504880168872420969807857", 100)
    assert rational(root, "x") == Fraction(*map(int, root.as_integer_ratio()))
    assert rational(gmpy2.mpfr(0), "x") == rational(gmpy2.mpz(0), "x") == 0
    for value in (gmpy2.mpfr("inf"), gmpy2.mpfr("nan"), gmpy2.mpc(1, 1)):
        with pytest.raises(InputError):
            rational(value, "x")


MAKERS = [float, np.float16, np.float32, np.longdouble, mpmath.mpf, sympy.Float, flint.arb]


@pytest.mark.parametrize("make", MAKERS)
def test_zero_and_signs(make):
    assert [rational(make(x), "x") for x in (0.0, -0.0, -1.5, 1024.0)] == [0, 0, -1.5, 1024]


@pytest.mark.parametrize("make", [float, np.float64, mpmath.mpf, sympy.Float, flint.arb, flint.arf])
def test_a_computed_float_is_its_own_value_and_so_is_any_result(make):
    assert rational(make(math.exp(-0.01)), "x") == Fraction(math.exp(-0.01))
    assert exact_value(make(0.7), "x") == Fraction(0.7)


def test_long_floats_keep_every_bit():
    with mpmath.workprec(300):
        long = 1 + mpmath.mpf(2) ** -200
    for value in (long, sympy.Float(long, precision=300), flint.arb((2**200 + 1, -200))):
        assert rational(value, "x") == 1 + Fraction(1, 2**200)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_double_means_a_number_within_a_few_ulps(value):
    ulp = max(math.ulp(value), 2**-53 if value >= 0.99e-7 else 0)
    assert abs(rational(value, "x") - Fraction(value)) <= 4 * Fraction(ulp)


def test_a_computed_double_is_hardly_ever_moved():
    values = np.exp(np.random.default_rng(0).uniform(-25, 5, 5000)).tolist()
    assert [x for x in values if float(rational(x, "x")) != x] == []


def test_what_a_half_precision_float_means_rounds_to_it():
    for value in np.arange(1, 0x7C00, 4, dtype=np.uint16).view(np.float16):
        assert np.float16(float(rational(value, "x"))) == value


@given(st.integers(-(10**12) + 1, 10**12 - 1), st.integers(-290, 290))
def test_a_short_decimal_survives(mantissa, exponent):
    assert rational(float(f"{mantissa}e{exponent}"), "x") == Fraction(f"{mantissa}e{exponent}")


@pytest.mark.parametrize(
    ("make", "written"),
    [(float, "5e-324"), (float, "1.5e-323"), (float, "1e23"), (np.float32, "1e-44")],
)
def test_subnormals_and_ties(make, written):
    assert rational(make(written), "x") == Fraction(written)


def test_the_gap_below_a_power_of_two_is_half_as_wide():
    one, step = binary_of(1.0, "x"), Fraction(1, 2**55)
    assert [k for k in range(-6, 7) if one.is_nearest_to(1 + k * step)] == list(range(-2, 5))
    assert not binary_of(1 + 2**-52, "x").is_nearest_to(1 + 4 * step)


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        (0.1 + 0.2, "3/10"),
        (1 - 2 / 3, "1/3"),
        (1 - 0.97, "3/100"),
        (1 - 0.9999, "1/10000"),
        (0.031 - 0.03, "1/1000"),
        (-0.1 * 3, "-3/10"),
        (0.97 - 1, "-3/100"),
        (np.linspace(0.55, 0.95, 9)[1], "3/5"),
        (np.float32(1) - np.float32(2 / 3), "1/3"),
    ],
)
def test_a_float_means_the_plain_number_that_it_just_misses(value, meant):
    assert rational(value, "x") == Fraction(meant)


def test_text_and_the_numbers_of_other_libraries_keep_a_small_gap():
    gap = 0.5 + 2**-53
    assert rational(repr(gap), "x") == Fraction("0.5000000000000001")
    for value in (gap.hex(), Fraction(gap), Decimal(gap), mpmath.mpf(gap), sympy.Float(gap)):
        assert rational(value, "x") == Fraction(gap)
    assert rational(0.5 + 1e-15, "x") > 0.5 > rational(1e-17, "x") > 0


def test_foreign_integers_do_not_overflow():
    assert rational(np.int64(2**62), "x") * 8 == 2**65 == rational(sympy.Integer(2**65), "x")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_hexadecimal_float_is_its_double(value):
    assert rational(value.hex(), "x") == Fraction(value)


@pytest.mark.parametrize("value", [2 / 3, np.float64(2 / 3), np.float32(2 / 3), sympy.N("2/3")])
def test_a_float_means_the_small_fraction_that_rounds_to_it(value):
    assert Bernoulli(value, 0.5).theta1 == Fraction(2, 3)


@pytest.mark.parametrize(
    "value",
    [
        *("", "abc", "1/0", "nan", "1,000", "1e-999999999", "1e-10001", "1" * 30_000, "2**3"),
        *(
            True,
            None,
            [1],
            1j,
            float("inf"),
            sympy.sqrt(2),
            *(math.nan, np.True_, np.float32("inf"), np.longdouble("nan"), np.array([0.5, 0.5])),
            *(
                mpmath.inf,
                mpmath.nan,
                mpmath.mpc(1, 1),
                mpmath.mpf(2) ** 10**9,
                sympy.oo,
                sympy.nan,
            ),
            *(sympy.true, flint.arb("0.7"), flint.arb("nan"), flint.arf("inf"), "1,2,3", "0.5-100"),
            Decimal("NaN"),
            Fraction(1, 10**10_001),
        ),
    ],
    ids=lambda value: type(value).__name__,
)
def test_refusals_name_the_field_on_one_line(value):
    with pytest.raises(InputError, match=r"^cost: [^\n]{10,200}$"):
        rational(value, "cost")


def test_text_has_no_digit_limit():
    number = Fraction(7**6000, 10**5000)
    assert from_text(text(number)) == number == rational(text(number), "x")


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Categorical([0.5, 0.3, 0.2], [0.2, 0.35]), "2 outcomes"),
        (lambda: Categorical([0.5, 0.3, 0.201], [0.2, 0.35, 0.45]), "sum to"),
        (lambda: Categorical([5, 3, 2], [2, 3, 5]), "normalize"),
        (lambda: Categorical([1.5, -0.5], [0.5, 0.5]), "negative"),
        (lambda: Categorical([0, 0], [1, 1], normalize=True), "no outcome"),
        (lambda: Categorical([1] * 5001, [1] * 5001, normalize=True), "at most 5,000"),
        (lambda: Categorical("0.5 0.5", [0.5, 0.5]), "expected a list"),
        (lambda: Categorical([0.5, 0.5], [0.1, 0.9], labels=["x", "x"]), "different names"),
        (lambda: Lattice({3: 0.25, -1: 0.75}), "mean is zero"),
        (lambda: Lattice({-1: 1}), "positive and a negative"),
        (lambda: Lattice({1: 0.25, "1.0": 0.25, -2: 0.5}), "twice"),
        (lambda: Lattice({"1.0000000001": 0.25, -3: 0.75}), "span"),
        (lambda: Problem(Bernoulli(0.1, 0.2), discount=1.01), "discount"),
        (lambda: Problem(Bernoulli(0.1, 0.2), c1=0), "c1"),
        (lambda: Problem("bernoulli"), "expected an experiment"),
    ],
)
def test_bad_experiments_and_problems(build, cause):
    with pytest.raises(InputError, match=cause):
        build()
