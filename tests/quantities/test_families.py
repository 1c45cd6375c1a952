"""Every quantity of every family, and a family with a law of its own."""

import contextlib
import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pytest
from flint import acb
from scipy import stats
from support import ARMS, ROOT, THREE, assert_agree

import keener
from keener import Bernoulli, InputError, Interval, Problem
from keener.exact.numbers.balls import ball
from keener.exact.numbers.odds import Odds
from keener.model.experiment import ExponentialFamily, Kind
from keener.model.families import FAMILIES
from keener.quantities.catalogue import OUTPUTS, Case
from keener.results.goal import Goal
from keener.results.refine import attempt
from keener.series.laws.law import StepLaw
from keener.series.laws.piece import INFINITY, ZERO, Extent, Piece, PieceTransform, log1p

OPTIONS = {
    "prior": "2/5",
    "pulls": 3,
    "state": "theta2",
    "tail_at": 1,
    "percentile": 90,
    "alarm_cost": 100,
    "sample_cost": 1,
}
PAIRS = [
    keener.Arm("normal(1, 1) vs normal(0, 2)"),
    keener.Arm("t(3, 1, 1) vs t(3, 0, 1)"),
    keener.Arm("poisson(3) vs poisson(1) and exp(2) vs exp(1)"),
    keener.Arm("mix(exp(2) vs exp(1): 0.5, bernoulli(0) vs bernoulli(0.5): 0.4, nothing: 0.1)"),
]
ALWAYS = {"index", "threshold", "up_strict", "down_weak", "risk", "max_zero", "kl_12", "chernoff"}


def asked(arm, name):
    """The enclosure, or None after a refusal."""
    quantity, _ = OUTPUTS[name]
    options = {key: value for key, value in OPTIONS.items() if key in quantity.columns}
    key = name.partition("[")[0] + "[1]" if "[" in name else name
    with contextlib.suppress(InputError, keener.OutOfReach):
        question = Case(Problem(arm, Bernoulli(0.2, 0.6)), options).question(key)
        (report,), _ = attempt(question, Goal.of(3, None, 10 if name in ALWAYS else 0.1))
        return report[key]


def test_the_arms_of_the_tests_cover_every_family():
    assert {arm.family for arm in [*ARMS, *PAIRS]} == FAMILIES.keys()


@pytest.mark.parametrize("arm", ARMS, ids=lambda arm: arm.family)
def test_every_quantity_gets_an_answer_or_a_refusal(arm):
    found = {name: asked(arm, name) for name in OUTPUTS}
    assert all(found[name].digits >= 3 for name in ALWAYS)
    assert_agree(found["max_zero"], 1 / found["down_weak"], 1e-2)


@pytest.mark.parametrize("arm", PAIRS, ids=lambda arm: arm.laws)
def test_every_quantity_of_two_laws_gets_an_answer_or_a_refusal(arm):
    found = {name: asked(arm, name) for name in OUTPUTS}
    assert all(found[name].digits >= 3 for name in ("index", "threshold", "risk"))


@pytest.mark.parametrize("arm", ARMS, ids=lambda arm: arm.family)
def test_every_family_gets_a_certificate_or_a_refusal(arm):
    problem = Problem(arm, Bernoulli(0.2, 0.6))
    if arm.family == "negbin":
        with pytest.raises(InputError, match="not negbin ones"):
            keener.certify(problem, digits=2)
    else:
        assert "<= threshold <=" in keener.verify(keener.certify(problem, digits=2))


def test_a_negative_binomial_of_one_success_is_geometric():
    found = keener.index(keener.NegativeBinomial(0.031, 0.03, 1), digits=30)
    assert_agree(found, keener.index(keener.Geometric(0.031, 0.03), digits=30), 1e-32)


@pytest.mark.parametrize("arm", [("1e-18", "2e-18", 0.5), (0.5, 0.9, "1e20"), (0.5, "1e-20", 0.01)])
def test_a_negative_binomial_with_a_vast_mean_gets_its_index(arm):
    assert keener.index(keener.NegativeBinomial(*arm), digits=3).digits >= 3


def test_the_manual_shows_the_file_of_a_family():
    source = (ROOT / "keener/model/families/negbin.py").read_text(encoding="utf-8")
    assert source in (ROOT / "docs/developing/architecture.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("steps", "arm"),
    [
        (
            "lattice(1.2345:0.2 0.301:0.2 -1:0.6)",
            keener.Lattice({"1.2345": 0.2, "0.301": 0.2, -1: 0.6}),
        ),
        (None, THREE),
        (None, keener.Geometric(0.031, 0.03)),
    ],
    ids=["wide lattice", "three outcomes", "weak geometric"],
)
def test_a_walk_gets_the_digits_that_the_epochs_get(steps, arm):
    case = Case(Problem(None, walk=steps)) if steps else Case(Problem(arm), {"state": "theta2"})
    question = case.question("max_zero")
    (report,), shortfall = attempt(question, Goal.of(6, None, 30))
    assert shortfall is None
    assert_agree(report.max_zero, 1 / keener.ladder(arm, digits=6).down_weak, 2e-6)


@dataclass(frozen=True)
class InverseGaussianPiece(Piece):
    """`scale` times an inverse Gaussian variable of shape 1."""

    mean: Fraction
    scale: Fraction = Fraction(1)
    has_density = True

    def scaled(self, factor):
        return replace(self, scale=self.scale * factor)

    def transform(self):
        mean, rate = ball(self.mean), ball(-2 * self.mean**2 * self.scale)

        def cgf(s):
            return (log1p(s * rate) * ball(Fraction(1, 2))).expm1() * (-1 / mean)

        return PieceTransform.of_cgf(cgf, lambda s: -rate / (2 * mean * acb(1 + rate * s).sqrt()))

    def cgf_series(self, count):
        terms = [Fraction(0), self.mean * self.scale]
        for k in range(1, count):
            terms.append(terms[k] * self.mean**2 * self.scale * (2 * k - 1) / (k + 1))
        return list(map(Interval.of, terms[:count]))

    def support(self):
        return Extent.between(ZERO, INFINITY * self.scale)

    def pole(self):
        return ball(1 / (2 * self.mean**2 * self.scale)) if self.scale > 0 else None


class InverseGaussian(ExponentialFamily):
    family = "invgauss"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER}  # noqa: RUF012

    def __init__(self, theta1, theta2):
        self.theta1, self.theta2 = Fraction(theta1), Fraction(theta2)

    def outcome_law(self, theta):
        return StepLaw.of(InverseGaussianPiece(theta))

    def read_outcome(self, outcome):
        return Fraction(outcome)

    def likelihood_ratio(self, y):
        first, second = (1 / mean - y / (2 * mean**2) for mean in (self.theta1, self.theta2))
        return Odds(exponent=first - second)


def test_a_family_with_a_law_of_its_own_needs_nothing_else():
    """The sum of n outcomes is inverse Gaussian too, so scipy gives the series."""
    arm = InverseGaussian(1, 2)
    n = np.arange(1, 2000)
    crossing = n * 4 / 3  # where the likelihood ratio of n outcomes is 1
    below = (stats.invgauss.sf(crossing, 1 / n, scale=n * n) / n).sum()
    above = (stats.invgauss.cdf(crossing, 2 / n, scale=n * n) / n).sum()
    assert float(keener.index(arm, digits=10).mid) == pytest.approx(
        math.exp(-below - above), rel=2e-10
    )
    assert float(keener.ladder(arm, digits=5).down_weak.mid) == pytest.approx(
        math.exp(above), rel=2e-5
    )
    assert float(asked(arm, "max_zero").mid) == pytest.approx(math.exp(-above), rel=2e-3)
    assert keener.risk(Problem(arm, Bernoulli(0.2, 0.6)), 0.4, digits=7).risk.digits >= 7
    with pytest.raises(InputError, match="not invgauss ones"):
        keener.certify(Problem(arm, arm))
