"""From the two laws of an outcome to the arm that they make, in the closest form that it has."""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import arb

from keener.exact.laws.finite import MAX_OUTCOMES
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.odds import Odds
from keener.model.experiment import Experiment
from keener.model.families.categorical import Bernoulli, Categorical
from keener.model.families.continuous import Exponential, Gamma, Normal
from keener.model.families.counts import Binomial, Geometric, Poisson
from keener.model.families.negbin import NegativeBinomial
from keener.series.arms.arm import ArmLaw
from keener.series.arms.bracket import BracketedArm
from keener.series.arms.family import FamilyArm
from keener.series.laws import partition
from keener.series.laws.count import Count
from keener.series.laws.law import StepLaw
from keener.series.laws.outcomes import (
    UNIFORM,
    BetaDensity,
    Component,
    GammaDensity,
    Gaussian,
    InverseGaussian,
    Lognormal,
    OutcomeLaw,
    Weibull,
)

_MOST_BITS = 1_000_000  # of all the masses of a binomial law that we list

Parameters = tuple[Fraction, Fraction]


class Reduced(NamedTuple):
    """A family with the same step law. If `outcome` is given, it makes its outcomes from ours."""

    family: Experiment
    outcome: Callable[[Fraction], Fraction] | None = None


class Pair:
    """The law of an outcome under θ1, and under θ2."""

    def __init__(self, first: OutcomeLaw, second: OutcomeLaw) -> None:
        _refuse_unlike(first, second)
        _refuse_unlike(second, first)
        self.laws = first, second
        closed = _of_one_kind(first, second) or _finite(first, second)
        if closed is None and first == second:
            closed = Reduced(Bernoulli(0.5, 0.5))
        self.reduced = closed if isinstance(closed, Reduced) else None
        self.law = (
            closed.family.law
            if isinstance(closed, Reduced)
            else closed or _bracketed(first, second)
        )

    def evidence(self, y: Fraction) -> Odds:
        if self.reduced and self.reduced.outcome:
            return self.reduced.family.evidence(self.reduced.outcome(y))
        if not any(law.parts for law in self.laws):
            p, q = (dict(law.points).get(y, Fraction(0)) for law in self.laws)
            return Odds.of(p, q)
        is_atom = any(law.atom(y) is not None for law in self.laws)
        likelihoods = [Likelihood(law, y, is_atom) for law in self.laws]
        p, q = (Fraction(likelihood.is_positive) for likelihood in likelihoods)
        if not (p and q):
            return Odds.of(p, q)
        if not all(likelihood.log().is_finite() for likelihood in likelihoods):
            raise InputError("a density is zero or infinite at this outcome")
        return Odds.product(
            [Odds(((x, Fraction(sign)),)) for x, sign in zip(likelihoods, (1, -1), strict=True)]
        )


class Likelihood(NamedTuple):
    """The mass of an outcome if either law has an atom there, and otherwise its density."""

    law: OutcomeLaw
    y: Fraction
    is_atom: bool

    @property
    def is_positive(self) -> bool:
        found = self.law.atom(self.y) if self.is_atom else self.law.at(self.y)
        return found is not None

    def log(self) -> arb:
        if self.is_atom:
            return (self.law.atom(self.y) or arb(0)).log()
        stretch = self.law.at(self.y)
        return stretch.log(self.y) if stretch else arb.neg_inf()


def _censoring_points(law: OutcomeLaw) -> set[Fraction]:
    return {point for part in law.parts for point in part.censoring_points()}


def _refuse_unlike(law: OutcomeLaw, other: OutcomeLaw) -> None:
    """Such a pair has outcomes that reveal the state, which its author hardly meant."""
    if law.is_discrete and not (other.is_discrete or other.heavy_atoms()):
        raise InputError("one law is discrete and one is not, so any outcome reveals the state")
    for point in _censoring_points(law) - _censoring_points(other):
        if any(low < point < high for low, high in (part.ends() for part in other.parts)):
            raise InputError("both laws must be censored at the same point, or neither")


def _bracketed(first: OutcomeLaw, second: OutcomeLaw) -> ArmLaw:
    arm = BracketedArm(first, second)
    if not arm.is_informative():
        raise InputError("these two laws cannot be told apart; if they are equal, write them alike")
    return arm


def _of_one_kind(first: OutcomeLaw, second: OutcomeLaw) -> Reduced | ArmLaw | None:
    """For two laws of one exponential family."""
    one, other = _only_part(first, second), _only_part(second, first)
    if one is None or other is None:
        return _of_laplace(first, second)
    if isinstance(one.shape, Gaussian) and isinstance(other.shape, Gaussian):
        return _of_normal((one.loc, abs(one.scale)), (other.loc, abs(other.scale)), lambda y: y)
    if one.loc != other.loc or one.scale * other.scale < 0:
        return None
    scales = abs(one.scale), abs(other.scale)

    def distance(y: Fraction) -> Fraction:
        return one.standard(y) * scales[0]

    match one.shape, other.shape:
        case GammaDensity(a), GammaDensity(b) if a == b:
            rates = 1 / scales[0], 1 / scales[1]
            return Reduced(Exponential(*rates) if a == 1 else Gamma(*rates, a), distance)
        case GammaDensity(a), GammaDensity(b):
            return _both_ways(partition.gamma_step, (a, 1 / scales[0]), (b, 1 / scales[1]))
        case InverseGaussian(a), InverseGaussian(b) if one != other:
            means_and_shapes = (scales[0], a * scales[0]), (scales[1], b * scales[1])
            return _both_ways(partition.inverse_gaussian_step, *means_and_shapes)
        case Weibull(a), Weibull(b) if a == b:
            return _of_rates(Odds.of(scales[1], scales[0], a))
        case Lognormal(mu1, sigma1), Lognormal(mu2, sigma2) if one.scale != other.scale:
            return _of_distance(
                Odds(((scales[0] / scales[1], Fraction(1)),), mu1 - mu2), sigma1, sigma2
            )
        case _ if one.scale != other.scale:
            return None
        case Lognormal(mu1, sigma1), Lognormal(mu2, sigma2):
            return _of_normal((mu1, sigma1), (mu2, sigma2), None)
        case BetaDensity(a1, b1), BetaDensity(a2, b2) if one != other:
            return _both_ways(partition.beta_step, (a1, b1), (a2, b2))
        case Count() as a, Count() as b if a.trials == b.trials:
            return _of_counts(a, b, one.standard)
    return None


def _only_part(law: OutcomeLaw, other: OutcomeLaw) -> Component | None:
    """A point at an end of the other law's count is a count whose chance is 0 or 1."""
    match law.points, law.parts, other.parts:
        case (), (part,), _ if not part.censoring_points():
            return part
        case ((y, _),), (), (Component(Count() as count) as part,) if part.standard(y) in (
            0,
            count.most,
        ):
            return part._replace(shape=Count(part.standard(y), count.trials), weight=Fraction(1))
    return None


def _both_ways(
    step: Callable[[Parameters, Parameters], StepLaw], first: Parameters, second: Parameters
) -> ArmLaw:
    return FamilyArm(step(first, second), step(second, first))


def _of_normal(
    first: Parameters, second: Parameters, outcome: Callable[[Fraction], Fraction] | None
) -> Reduced | ArmLaw:
    """From (mean, sd). With one mean, the squared distance from it is a gamma variable."""
    (mean1, sd1), (mean2, sd2) = first, second
    if sd1 == sd2:
        return Reduced(Normal(mean1, mean2, sd1), outcome)
    if mean1 == mean2:
        family = Gamma(1 / sd1**2, 1 / sd2**2, Fraction(1, 2))
        return Reduced(family, outcome and (lambda y: (y - mean1) ** 2 / 2))
    return _of_distance(Odds(exponent=mean1 - mean2), sd1, sd2)


def _of_distance(distance: Odds, sd1: Fraction, sd2: Fraction) -> ArmLaw:
    """Normal laws whose means differ by the logarithm of `distance`."""
    step = partition.normal_step
    return FamilyArm(step(distance, sd1**2, sd2**2), step(distance, sd2**2, sd1**2))


def _of_rates(ratio: Odds) -> Reduced | ArmLaw:
    if (exact := ratio.rational()) is not None:
        return Reduced(Exponential(exact, 1))
    return FamilyArm(partition.exponential_step(ratio), partition.exponential_step(ratio**-1))


def _of_laplace(first: OutcomeLaw, second: OutcomeLaw) -> Reduced | None:
    """With one centre, the distance from it is an exponential variable."""
    parts = [law.parts[0] for law in (first, second) if law.parts]
    if len(parts) < 2:
        return None
    centre, scales = parts[0].loc, [abs(part.scale) for part in parts]
    if [first, second] != [OutcomeLaw.laplace(centre, scale) for scale in scales]:
        return None
    return Reduced(Exponential(1 / scales[0], 1 / scales[1]), lambda y: abs(y - centre))


def _of_counts(first: Count, second: Count, count: Callable[[Fraction], Fraction]) -> Reduced:
    if first.trials is None:
        return Reduced(Poisson(first.mean, second.mean), count)
    if first.most:
        chances = first.chance, second.chance
        return Reduced(
            Bernoulli(*chances) if first.most == 1 else Binomial(*chances, first.most), count
        )
    chances = 1 / (1 - first.chance), 1 / (1 - second.chance)
    if first.trials == -1:
        return Reduced(Geometric(*chances), lambda y: count(y) + 1)
    return Reduced(NegativeBinomial(*chances, -first.trials), count)


def _finite(first: OutcomeLaw, second: OutcomeLaw) -> Reduced | None:
    """For points, binomial counts and uniform laws, whose likelihood ratio takes few values."""
    parts = first.parts + second.parts
    edges = sorted({Fraction(y) for part in parts if part.shape == UNIFORM for y in part.ends()})
    p, q = (_exact_masses(law, edges) for law in (first, second))
    if p is None or q is None or len(outcomes := list(p | q)) > MAX_OUTCOMES:
        return None
    theta1, theta2 = ([law.get(outcome, 0) for outcome in outcomes] for law in (p, q))
    return Reduced(Categorical(theta1, theta2))


def _exact_masses(law: OutcomeLaw, edges: list[Fraction]) -> dict[object, Fraction] | None:
    """By point, and by interval between neighbouring edges."""
    masses: dict[object, Fraction] = dict(law.points)
    for part in law.parts:
        low, high = part.ends()
        own: list[tuple[object, Fraction]]
        if part.shape == UNIFORM and not part.censoring_points():
            inside = (pair for pair in pairwise(edges) if low <= pair[0] < high)
            own = [((a, b), (b - a) / abs(part.scale)) for a, b in inside]
        elif isinstance(part.shape, Count) and (listed := part.shape.exact_masses(_MOST_BITS)):
            own = [
                (min(max(part.loc + k * part.scale, low), high), m) for k, m in enumerate(listed)
            ]
        else:
            return None
        for outcome, mass in own:
            masses[outcome] = masses.get(outcome, Fraction(0)) + part.weight * mass
    return masses
