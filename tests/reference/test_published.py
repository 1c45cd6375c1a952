"""Figures that others have printed. published.json credits the source of each."""

import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import pytest
from flint import acb
from support import ARMS, BLIND, REVEALING, SINGULAR, assert_agree, assert_near, simple

import keener
from keener import Bernoulli, Interval, Lattice, Normal
from keener.exact.laws.convolution import terms
from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.balls import ball, precision
from keener.exact.numbers.rationals import to_fraction
from keener.series.arms.information import chernoff_information
from keener.series.control.budget import Budget

PUBLISHED = json.loads((Path(__file__).parent / "published.json").read_text())
MISPRINTED = {("PAM250", "K"): "0.0867366", ("blastn 1/-2", "lambda"): "1.33"}


@pytest.mark.parametrize("entry", PUBLISHED["karlin_altschul"], ids=lambda entry: entry["name"])
def test_karlin_altschul_constants(entry):
    found = keener.constants(Lattice(entry["steps"]), digits=20)
    for name, printed in entry["printed"].items():
        printed = MISPRINTED.get((entry["name"], name), printed)
        assert str(found[name].rounded(len(printed.partition(".")[2]))) == printed


def test_scaling_the_scores_scales_lambda_alone():
    plain = keener.constants(Lattice({2: 0.25, -3: 0.75}))
    for factor in (2, Fraction(1, 2)):
        scaled = keener.constants(Lattice({2 * factor: 0.25, -3 * factor: 0.75}))
        for name, ratio in (("lambda", factor), ("H", 1), ("K", 1)):
            assert_agree(scaled[name] * ratio, plain[name], Fraction(1, 10**29))
    assert "K" not in keener.constants(Lattice({-2: 0.25, 3: 0.75}))


@pytest.mark.parametrize("entry", PUBLISHED["siegmund_nu"], ids=lambda entry: entry["normal_shift"])
def test_siegmunds_overshoot(entry):
    overshoot = keener.constants(Normal(entry["normal_shift"], 0)).overshoot
    for row in entry["printed"]:
        assert_near(overshoot * row["gamma"], row["A"])


def test_the_slope_of_the_overshoot_at_zero():
    overshoot = keener.constants(Normal("1e-60", 0), digits=120).overshoot
    assert_near((1 - overshoot) * 10**60, PUBLISHED["oeis"][0]["printed"])


def test_the_walk_with_steps_pi_and_minus_one():
    """First passages below zero, by Spitzer's identity from our law of Sₙ.

    For this many steps, the ratios 2^333 and 2^−106 order the sums as π and −1 do.
    """
    printed, length = list(map(int, PUBLISHED["oeis"][1]["printed"])), 76
    half = Fraction(1, 2)
    law = FiniteLaw.of([half, half], [half / 2**333, half * 2**106])
    below = [to_fraction(term.below[0]) for term in itertools.islice(terms(law), length)]
    staying = [Fraction(1)]
    for n in range(1, length):
        staying.append(sum((1 - below[k - 1]) * staying[n - k] for k in range(1, n + 1)) / n)
    for ups, count in enumerate(printed):
        time = ups + math.floor(ups * math.pi) + 1
        assert staying[time - 1] - staying[time] == Fraction(count, 2**time)


@pytest.mark.parametrize("arm", ARMS, ids=lambda arm: arm.family)
def test_information_numbers_are_slopes_and_the_least_of_the_transform(arm):
    found = keener.constants(arm, digits=20)
    step = Fraction(1, 10**30)
    with precision(400):
        near_one, near_zero = (
            Interval.of(arm.law.transform(acb(ball(s))).real) for s in (1 - step, step)
        )
        least = min(float(arm.law.transform(acb(k) / 2000).real) for k in range(2001))
    assert_agree(
        (1 - near_one) / step + Interval(-1000 * step, 1000 * step),
        found.kl_12,
        Fraction(1, 10**19),
    )
    assert_agree(
        (1 - near_zero) / step + Interval(-1000 * step, 1000 * step),
        found.kl_21,
        Fraction(1, 10**19),
    )
    assert float(found.chernoff) == pytest.approx(-math.log(least), rel=1e-5)
    assert found.chernoff.digits >= 20


def test_constants_of_degenerate_arms():
    revealing = keener.constants(REVEALING)
    assert (revealing.overshoot, revealing.kl_12, revealing.L) == (0, math.inf, 0.25)
    assert_agree(revealing.chernoff, revealing.kl_21, Fraction(1, 10**29))
    assert keener.constants(SINGULAR).chernoff == math.inf
    blind = keener.constants(BLIND)
    assert dict(blind) == dict.fromkeys(("L", "kl_12", "kl_21", "chernoff"), 0)
    assert "laws are equal" in blind.notes[0]


def test_the_overshoot_on_a_lattice_is_averaged_over_the_boundary():
    """The simple walk at 2/3 overshoots by a uniform part of log 2."""
    assert float(keener.constants(simple("2/3")).overshoot) == pytest.approx(
        0.5 / math.log(2), rel=1e-15
    )


def test_chernoff_information_when_the_search_is_cut_short():
    assert keener.constants(Bernoulli(0.7, 0.4)).chernoff in chernoff_information(
        Bernoulli(0.7, 0.4).law, 60, Budget(-1)
    )
