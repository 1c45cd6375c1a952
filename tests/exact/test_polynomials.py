"""Safe products, against term-by-term arithmetic and on the inputs that FLINT gets wrong."""

import functools

import pytest
from flint import acb, acb_poly, arb, arb_poly, fmpz_poly
from hypothesis import given
from hypothesis import strategies as st

from keener.exact.numbers import polynomials
from keener.exact.numbers.balls import precision

integers = st.lists(st.integers(-(2**200), 2**200), max_size=40)


def schoolbook(first, second):
    result = [0] * (len(first) + len(second))
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            result[i + j] += a * b
    return result


def assert_holds(found, exact):
    """Each ball holds its coefficient, and is narrow beside the largest."""
    assert len(found) <= len(exact)
    for k, coefficient in enumerate(exact):
        assert found[k].contains(coefficient)
        assert found[k].rad() * 2**200 <= max(map(abs, exact))


@pytest.mark.parametrize("bits", [414, 415, 446])
def test_integer_coefficients_at_their_size_bound(bits):
    first, second = [2**bits - 1] * 8, [1 - 2**bits] * 8
    found = polynomials.integer_product(fmpz_poly(first), fmpz_poly(second))
    assert found == fmpz_poly(schoolbook(first, second))


@pytest.mark.parametrize("working", [300, 600, 1000])
def test_ball_coefficients_at_their_size_bound(working):
    first, second = [2**285 - 1] * 32, [1 - 2**285] * 32
    exact = schoolbook(first, second)
    with precision(working):
        assert_holds(polynomials.product(arb_poly(first), arb_poly(second)), exact)
        assert_holds(polynomials.complex_product(acb_poly(first), acb_poly(second)), exact)


@given(integers, integers)
def test_products_of_any_signs_and_lengths(first, second):
    exact = schoolbook(first, second)
    assert polynomials.integer_product(fmpz_poly(first), fmpz_poly(second)) == fmpz_poly(exact)
    with precision(450):
        assert_holds(polynomials.product(arb_poly(first), arb_poly(second)), exact)


def test_a_ball_round_zero_counts_with_both_signs():
    found = polynomials.product(arb_poly([arb(-1, 2), 0, 1]), arb_poly([arb(1, 2), 0, 1]))
    assert all(found[0].contains(a * b) for a in (-3, 1) for b in (-1, 3))


def test_conjugate_roots_give_real_quadratics():
    pairs = [(k - 9, k) for k in range(1, 25)]
    exact = functools.reduce(schoolbook, ([a * a + b * b, -2 * a, 1] for a, b in pairs))
    roots = [acb(a, sign * b) for sign in (1, -1) for a, b in pairs]
    with precision(400):
        assert_holds(polynomials.from_complex_roots(roots), exact)
