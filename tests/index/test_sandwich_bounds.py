"""The bounds of `sandwich`, of its doubles and of `types`, each against what it bounds."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from flint import acb, arb
from support import THREE, TIED, assert_agree, interval, sums

import keener
from keener import Categorical
from keener.exact.numbers.balls import precision
from keener.series.control.budget import Budget
from keener.series.index import types
from keener.series.index.sandwich import halves, periods
from keener.series.index.sandwich.spectrum import ROWS, Frequencies, Spectrum
from keener.series.index.sandwich.ties import tie_mass
from keener.series.numerics import doubles

UNIT = arb(2) ** -53


def test_phases_and_logarithms_in_doubles():
    rng = np.random.default_rng(1)
    with precision(200):
        turns = [arb(k).sqrt() * (-1) ** k for k in (2, 3, 1000003)]
        multiples = np.concatenate([rng.integers(-(2**40), 2**40, 200), np.arange(-5, 5)])
        for j, row in zip(multiples.tolist(), doubles.Phases(turns).at(multiples), strict=True):
            for turn, value in zip(turns, row.tolist(), strict=True):
                assert abs(acb(2 * j * turn).exp_pi_i() - value) < 6 * UNIT
        ys = np.concatenate([2 ** rng.uniform(-100, 2, 500), 1 + rng.normal(0, 1e-3, 200), [1, 4]])
        for y, value in zip(ys.tolist(), doubles.log(ys).tolist(), strict=True):
            assert abs(arb(y).log() - value) < 8 * UNIT * (1 + abs(value))
        xs, ys = 2 ** rng.uniform(-40, 1, 500), rng.uniform(-1, 1, 500)
        for x, y, value in zip(xs.tolist(), ys.tolist(), doubles.arg(xs, ys).tolist(), strict=True):
            assert abs(arb.atan2(arb(y), arb(x)) - value) < 128 * UNIT


@pytest.mark.parametrize(
    "arm", [THREE, Categorical([0.3, 0.3, 0.4], [0.3001, 0.3002, 0.3997])], ids=["strong", "weak"]
)
@pytest.mark.parametrize("removed", [0, 1000.1])
def test_samples_in_doubles_are_within_their_bound(arm, removed):
    with precision(128):
        spectrum, grid = (
            Spectrum(arm.law, Fraction(1), arb(removed)),
            Frequencies(Fraction(64), 512),
        )
        (block,) = spectrum.blocks(grid, 0, Budget(60))
        exact = list(spectrum.head(grid, 512, Budget(60)))
        pairs = zip(itertools.chain(*exact), block.g.reshape(2, -1).T.ravel().tolist(), strict=True)
        worst = max(float(abs(truth - double)) for truth, double in pairs)
        assert 0 < worst < block.error < 1e5 * worst


@pytest.mark.parametrize("sign", [1, -1])
def test_the_rounding_of_an_integral_covers_the_same_sums_in_balls(sign):
    with precision(128):
        spectrum = Spectrum(THREE.law, Fraction(1), arb(0))
        doubles, balls = (
            periods.bracket(spectrum, periods.Integral(Fraction(64), sign, head, rows), Budget(60))
            for head, rows in ((16, 8), (16 + 8 * 256, 0))
        )
        assert balls.rounding == 0 < doubles.rounding < 1e-10
        assert balls.gap == pytest.approx(doubles.gap, abs=doubles.rounding)
        assert doubles.value.mid() - balls.value.mid() in arb(0, doubles.rounding)


@pytest.mark.parametrize("period", [8, 12])
def test_aliasing_covers_a_short_period(period, monkeypatch):
    truth = sums(THREE, "types", 40, halves=True)
    monkeypatch.setattr(periods, "long_period", lambda *_: Fraction(period))
    assert interval(truth.total) in interval(sums(THREE, "sandwich", 20).total)
    with precision(128):
        found = halves.bracket(
            Spectrum(THREE.law, Fraction(1), arb(0)),
            Frequencies(Fraction(period), 2**16),
            Budget(60),
        )
    assert interval(truth.halves.below) in interval(found.below)


@pytest.mark.parametrize(
    "arm",
    [
        TIED,
        THREE,
        Categorical([1, 2, 3, 6], [6, 3, 2, 1], normalize=True),
        Categorical([8, 4, 3, 2], [1, 2, 6, 8], normalize=True),
    ],
    ids=["one relation", "none", "two groups", "lattice"],
)
def test_the_tie_mass_is_just_below_the_truth(arm):
    truth = interval(sums(arm, "types", 40, halves=True).halves.tie)
    with precision(128):
        found = tie_mass(arm.law, Fraction(1), 40, Budget(60))
    assert truth.upper - Fraction(1, 10**6) < interval(found.least).lower <= truth.upper
    assert found.possible == (truth.lower > 0)


def test_types_cover_a_near_tie_that_balls_cannot_decide():
    nudge = Fraction(1, 10**80)
    arm = Categorical([Fraction(2, 5) + nudge, "3/7", Fraction(6, 35) - nudge], TIED.theta2)
    found = sums(arm, "types", 20, "1/2", halves=True)
    truth = sums(arm, "direct", 20, "1/2", halves=True)
    assert_agree(found.total, truth.total, Fraction(1, 2**19))
    for mine, theirs in zip(found.halves, truth.halves, strict=True):
        assert_agree(mine, theirs, Fraction(1, 10))
    assert keener.ladder(arm, "1/2", digits=10).up_weak.digits >= 10


def test_the_sandwich_pays_for_the_error_of_its_samples(monkeypatch):
    """Every sample in doubles is spoilt, by as much as its block then owns up to."""
    truth, honest = sums(THREE, "types", 40, halves=True), Spectrum.blocks

    def spoilt(*arguments):
        return (block._replace(g=block.g - 0.01, error=arb(0.011)) for block in honest(*arguments))

    monkeypatch.setattr(Spectrum, "blocks", spoilt)
    with precision(128):
        spectrum, period = Spectrum(THREE.law, Fraction(1), arb(0)), Fraction(64)
        whole = periods.bracket(spectrum, periods.Integral(period, 1, 16, 256), Budget(60)).value
        found = halves.bracket(spectrum, Frequencies(period, 2**16), Budget(60))
    assert interval(truth.total) in interval(whole)
    assert interval(truth.halves.below) in interval(found.below)
    assert interval(found.tie).upper > 0.005


def test_the_half_series_cover_ties_that_were_not_removed():
    truth = sums(TIED, "types", 40, halves=True).halves
    with precision(128):
        found = halves.bracket(
            Spectrum(TIED.law, Fraction(1), arb(0)), Frequencies(Fraction(64), 2**14), Budget(60)
        )
    for exact, wide in zip(truth, found, strict=True):
        assert interval(exact) in interval(wide)


def test_the_half_series_pay_for_the_error_of_their_arguments(monkeypatch):
    truth, honest, arg = sums(THREE, "types", 40, halves=True), Spectrum.blocks, doubles.arg
    turn = np.repeat([0.01, -0.01], ROWS).reshape(-1, 1)
    monkeypatch.setattr(doubles, "arg", lambda x, y: arg(x, y) + turn)
    monkeypatch.setattr(
        Spectrum, "blocks", lambda *a: (b._replace(error=arb(0.011)) for b in honest(*a))
    )
    with precision(128):
        found = halves.bracket(
            Spectrum(THREE.law, Fraction(1), arb(0)), Frequencies(Fraction(64), 2**16), Budget(60)
        )
    assert interval(truth.halves.below) in interval(found.below)


@pytest.mark.parametrize("ratio", [2, 3, 5, 7, 11])
def test_types_find_ties_whose_rounded_keys_do_not_cancel(ratio):
    arm = Categorical([ratio**3, 1, ratio**2, 0], [1, ratio**2, 0, ratio**3], normalize=True)
    assert_agree(
        sums(arm, "types", 20).halves.tie, sums(arm, "roots", 20).halves.tie, Fraction(1, 2**19)
    )


@pytest.mark.parametrize("outside", [2.0**-129, 0, -0.0, -1, 2.0**160, math.inf, math.nan])
def test_doubles_outside_their_range_are_refused(outside):
    values = np.array([1, outside, 2], dtype=np.float64)
    with pytest.raises(ArithmeticError, match="logarithm"):
        doubles.log(values)
    with pytest.raises(ArithmeticError, match="real part"):
        doubles.arg(values, np.ones(3))


@pytest.mark.parametrize("outside", [-1e60, 1e200, math.nan])
def test_an_imaginary_part_outside_its_range_is_refused(outside):
    with pytest.raises(ArithmeticError, match="imaginary part"):
        doubles.arg(np.ones(1), np.array([outside], dtype=np.float64))


def test_the_ends_of_the_logarithms_range():
    ends = [2.0**-128, math.nextafter(8, 0)]
    with precision(100):
        for y, value in zip(ends, doubles.log(np.array(ends)).tolist(), strict=True):
            assert abs(arb(y).log() - value) < 8 * UNIT * (1 + abs(value))


def test_phases_take_short_integers_and_refuse_long_ones():
    phases = doubles.Phases([arb(0.125)])
    found = phases.at(np.array([-2, 4], dtype=np.int32))
    assert found.ravel().tolist() == pytest.approx([-1j, -1])
    for multiple in (2**40, -(2**40), -(2**63)):
        with pytest.raises(ArithmeticError, match="multiple"):
            phases.at(np.array([multiple], dtype=np.int64))


@pytest.mark.parametrize("room", [0, 300, 3000])
def test_types_that_do_not_fit_in_memory_only_widen_the_sum(room, monkeypatch):
    truth = interval(sums(THREE, "types", 40).total)
    monkeypatch.setattr(types, "most_types", lambda bits: room)
    found = interval(sums(THREE, "types", 40).total)
    assert truth in found
    assert 1000 * truth.width < found.width < 4
