"""The witnesses of docs/paper.md, and smoothing."""

import math
from fractions import Fraction

import pytest
from support import BLIND, REVEALING, THREE, assert_agree, assert_near, simple

import keener
from keener import Interval, Normal, Poisson, Problem
from keener.exact.numbers.balls import precision
from keener.series.arms.composite import ProductArm
from keener.series.control.budget import Budget
from keener.series.index.fourier import Fourier
from keener.series.index.spitzer import Series

WALKS = Problem(simple("2/3"), simple("4/5"))
CLOSE = Fraction(1, 10**20)


def test_the_jump_of_f1_is_negative_and_its_factor_inverted():
    a, b = Normal(1, 0), Normal(2, 0)
    assert_near(keener.jumps(Problem(a, b)).f1_jump, "-0.661208")
    assert_near(keener.ladder(a).up_strict / keener.ladder(b).up_strict, "1.512384")


def test_f1_needs_the_weak_epoch_and_the_closed_end():
    a, b = keener.ladder(WALKS.A), keener.ladder(WALKS.B)
    at, past = keener.risk_curve(WALKS, ["27/37", Fraction(27, 37) + CLOSE])
    assert_agree(at.f1, "20/9", CLOSE)
    open_end = past.f1 * a.up_weak / b.up_strict  # ν(0, ∞)
    assert_agree(a.up_strict / b.up_strict * open_end, "12/5", CLOSE)
    assert_agree(b.up_strict / a.up_strict * open_end, "20/27", CLOSE)


def test_f2_needs_the_strict_heights_of_b():
    f2, b = keener.risk(WALKS, "27/37").f2, keener.ladder(WALKS.B)
    assert_agree(f2, 2, CLOSE)
    assert_agree(f2 * b.up_strict / b.up_weak, "5/2", CLOSE)


def smoothed_simple_walk(noise, variance):
    """exp(−Σ mₙ/n) for the walk at 2/3 under the noise N(±noise, variance), in doubles."""
    total = 0
    for n in range(1, 400):
        for k in range(n + 1):
            position = (2 * k - n) * math.log(2) + n * noise
            total += (
                math.comb(n, k)
                * 2**k
                / 3**n
                * math.erfc(position / math.sqrt(2 * n * variance))
                / n
            )
    return math.exp(-total)


def test_the_noise_must_have_variance_twice_its_mean():
    found = keener.index(simple("2/3"), smooth=0.1, digits=12)
    assert_near(found, "0.216452")
    assert float(found.lower) == pytest.approx(smoothed_simple_walk(0.1, 0.2), rel=1e-11)
    assert smoothed_simple_walk(0.1, 0.05) == pytest.approx(0.251701, abs=1e-6)


def test_the_risk_is_not_continuous_with_an_uninformative_arm():
    problem = Problem(BLIND, REVEALING)
    assert [report.risk for report in keener.risk_curve(problem, [0.5, 0.999, 1])] == [2, 3.996, 0]
    assert keener.threshold(problem) == 1


@pytest.mark.parametrize("arm", [simple("2/3"), THREE, Poisson(3, 1), REVEALING], ids=repr)
@pytest.mark.parametrize("noise", ["1/2", "1e-3", "1e-40"])
def test_smoothing_raises_the_index_by_at_most_its_bound(arm, noise):
    ratio = keener.index(arm, 0.9, smooth=noise, digits=10) / keener.index(arm, 0.9, digits=12)
    bound = keener.smoothing_bound(arm, noise, 0.9).upper
    assert ratio.upper >= 1
    assert math.log1p(ratio.lower - 1) <= bound < 4 * math.sqrt(Fraction(noise))


def test_a_tiny_noise_is_covered_by_the_bound_alone():
    """The atom at zero makes log(W_ε/W) about 0.46133·√ε."""
    ratio = keener.index(simple("2/3"), smooth="1e-24", digits=10) * 6
    assert 1 + Fraction("0.46133e-12") in ratio


@pytest.mark.parametrize("digits", [1, 2, 3, 20])
def test_smoothing_a_normal_arm_adds_to_its_variance(digits):
    truth = keener.index(Normal(3, 0), digits=30)
    assert_agree(
        keener.index(Normal(1, 0), smooth=4, digits=digits), truth, Fraction(1, 10**digits)
    )
    assert_agree(keener.index(BLIND, smooth=4.5, digits=digits), truth, Fraction(1, 10**digits))
    total = (
        Fourier(Series(ProductArm(((Normal(1, 0).law, 1),), Fraction(4)), Fraction(1)))
        .run(3 * digits, Budget(60))
        .total
    )
    with precision(200):
        assert_agree(Interval.exp(-total), truth, Fraction(1, 8**digits))


def test_the_smoothed_threshold_tends_to_the_threshold():
    limit = keener.threshold(WALKS).point
    distances = [
        abs(keener.threshold(WALKS, smooth=e, digits=8).lower - limit)
        for e in ("1e-1", "1e-2", "1e-4")
    ]
    assert distances == sorted(distances, reverse=True)
    assert distances[-1] < 1e-3


@pytest.mark.parametrize("sizes", [(6, 200), (100, 20)], ids=["short period", "few points"])
def test_the_fourier_sum_with_poor_sizes(sizes, monkeypatch):
    monkeypatch.setattr(Fourier, "_sizes", lambda *_: sizes)
    total = (
        Fourier(Series(ProductArm(((Normal(0.6, 0).law, 1),), Fraction("0.32")), Fraction(1)))
        .run(30, Budget(60))
        .total
    )
    with precision(100):
        assert keener.index(Normal(1, 0)) in Interval.exp(-total)


def test_smoothing_an_arm_whose_transform_needs_many_bits():
    arm = keener.Gamma(1, 1 - Fraction(1, 10**40), "1e400")
    assert_near(keener.index(arm, smooth=1, digits=10), "1.0000000000")
