"""What the risk of a threshold rule depends on, and the bounds that hold for any two arms.

Let M_A = −inf Sₙ(A) under θ1 and M_B = sup Sₙ(B) under θ2, and let y = e^u be the prior odds over
the odds of the threshold. Then
    g1 = V_B·f1 = E[e^M_B; M_A − M_B ≥ u],      g2 = V_A·f2 = E[e^M_A; M_A − M_B < u],
and J = y·g1 + g2 = E min(y·e^M_B, e^M_A) is concave in y, with left derivative g1.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import arb

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.balls import ball, error_term, log, precision, up_to
from keener.exact.numbers.interval import NONNEGATIVE, UNIT, Interval
from keener.exact.numbers.locks import cached_property

from ..arms.arm import ArmLaw
from ..arms.listed import FiniteArm
from ..bandit import Discounts
from ..control.budget import Budget
from ..control.method import Method
from ..index.spitzer import Series
from .generators import walks_may_meet

SINGULAR = FiniteArm(FiniteLaw(()))

USUAL_BITS = 28  # eight digits, short of which a result says why


class ScaledPulls(NamedTuple):
    """g1, g2 and J at one y, and by how much g1 drops just past it."""

    g1: Interval
    g2: Interval
    value: Interval
    jump: Interval = NONNEGATIVE

    def __and__(self, other: ScaledPulls) -> ScaledPulls:
        return ScaledPulls(*(mine & theirs for mine, theirs in zip(self, other, strict=True)))


Curve: TypeAlias = Callable[[Fraction], ScaledPulls]


class Totals(NamedTuple):
    """Of an arm's listed atoms: their `tilted` mass G, their `mass` under θ2, and δ ≥ the rest."""

    tilted: arb
    mass: arb
    omitted: arb


class PairSums(NamedTuple):
    """The ν-masses of listed pairs with v > u, with v = u and undecided; and ∫ eᵛ dν over v < u.

    `near_odds` holds y, and eᵛ for every undecided pair.
    """

    above: arb
    tied: arb
    undecided: arb
    below: arb
    near_odds: arb

    def shares(self, y: Fraction, a: Totals, b: Totals) -> ScaledPulls:
        """With E = δ_A·G_B + δ_B·G_A + δ_A·δ_B, the unlisted pairs add between 0 and E/√y
        to ν[u, ∞), and between 0 and E·√y to ∫_{v<u} eᵛ dν or to J/K.
        """
        omitted = error_term(a.omitted * (b.tilted + b.omitted)) + error_term(b.omitted * a.tilted)
        odds = ball(y)
        unlisted_above = up_to(error_term(omitted / odds.sqrt()))
        unlisted_below = up_to(error_term(omitted * odds.sqrt()))
        close = up_to(error_term(self.undecided))
        jump = self.tied + close + unlisted_above
        g2 = self.below + self.near_odds * close + unlisted_below
        at_the_cut = self.near_odds * (self.tied + self.undecided)
        value = self.below + odds * self.above + at_the_cut + unlisted_below
        # M_A has the law U_A/T+w(A), and likewise M_B, so the whole masses give K.
        epochs = (a.mass + up_to(error_term(a.omitted))) * (b.mass + up_to(error_term(b.omitted)))
        shares = self.above + jump, g2, value, jump
        return ScaledPulls(*(Interval.of(share / epochs) for share in shares))


class CostTangent(NamedTuple):
    """The least cost x·f1 + f2 when a pull of B under θ1 costs x, and one of A under θ2 costs 1."""

    f1: Interval
    f2: Interval
    cost: Interval

    def __and__(self, other: CostTangent) -> CostTangent:
        return CostTangent(*(mine & theirs for mine, theirs in zip(self, other, strict=True)))


UNKNOWN_TANGENT = CostTangent(NONNEGATIVE, NONNEGATIVE, NONNEGATIVE)


class LeastCost:
    """J(y)/V_A at x = y·V_B/V_A, from a method that gets it without the indices.

    This class itself knows nothing: it stands for no run, or for one that failed.
    """

    def tangent(self, x: Interval, y: Interval) -> CostTangent:
        """For an unknown point, which both intervals hold in their own units."""
        return UNKNOWN_TANGENT


class Queries(NamedTuple):
    """What will be asked of a curve. It only chooses methods and sizes."""

    number: int = 2
    nearest: float = 0.0  # the least |u|
    farthest: float = 0.0
    offset: float = 0.0  # |t − s*|: the risk of such a rule needs f1 too
    guard: int = 0  # the bits of an absolute error that exceed those wanted of each value
    is_rerun: bool = False  # so a smaller set-up still takes up memory
    patience: float = 1.0  # the seconds that f1 and f2 to all the digits are worth


_FEW_QUERIES = Queries()


class Pair:
    """Only the falls of A and the rises of B matter, so an arm with none counts as singular.

    `arms` are A mirrored and B: for both, M is the supremum of the walk under θ2.
    `indices` hold V_A and V_B of the arms as they were given.
    """

    def __init__(
        self,
        a: ArmLaw,
        b: ArmLaw,
        discounts: Discounts,
        indices: tuple[Interval, Interval] = (UNIT, UNIT),
        queries: Queries = _FEW_QUERIES,
    ) -> None:
        given = zip((a.mirror(), b), discounts, strict=True)
        first, second = (arm if arm.rises and discount else SINGULAR for arm, discount in given)
        self.given = a, b
        self.arms = first, second
        self.discounts = discounts
        self.sides = tuple(zip(self.arms, discounts, strict=True))
        self.indices = indices
        self.queries = queries

    @cached_property
    def gaps(self) -> list[float]:
        """About 1 − βρ of each arm, once its idle steps are left out. For choosing sizes."""
        found = []
        for arm, discount in self.sides:
            series = Series(arm, discount)
            moving = series.reduced() if arm.is_listed else series
            with precision(moving.guard + 53):
                found.append(max(float(moving.gap()), 1e-100))
        return found

    @cached_property
    def may_meet(self) -> bool:
        """Whether a depth of A can equal a height of B. If not, ν({0}) = 1."""
        if any(arm is SINGULAR or arm.has_density for arm in self.arms):
            return False
        return walks_may_meet(*self.arms)

    def universal(self, y: Fraction) -> ScaledPulls:
        """From Pr(M ≥ x) ≤ e^−x, and Wald's bound Pr(M ≥ x) ≥ e^(−x − largest step)."""
        with precision(128):
            near = Interval.of(min(y, 1 / y))
            far = Interval.of(2 + abs(log(y)))
            g1, g2 = (far, near) if y < 1 else (near, far)
            least = Interval.of(min(y, Fraction(1))).lower
            first, second = map(self._overshoot, self.arms, self.discounts)
            if first is not None and second is not None:
                by_wald = _ceiling(ball(y) * (-second).exp(), (-first).exp())
                least = max(least, Interval.of(by_wald).lower)
            most = Interval.of(_ceiling(ball(y), arb(1))).upper
        zero = Fraction(0)
        return ScaledPulls(
            Interval(zero, zero if y > 1 and self.arms[0] is SINGULAR else g1.upper),
            Interval(zero, zero if y <= 1 and self.arms[1] is SINGULAR else g2.upper),
            Interval(least, most),
        )

    def _overshoot(self, arm: ArmLaw, discount: Fraction) -> arb | None:
        survives = discount == 1 and arm.rises and not arm.reveals
        if not survives or (step := arm.largest_step()) is None:
            return None
        return error_term(step)


def _ceiling(p: arb, q: arb) -> arb:
    """E min(p·e^M, q·e^M′) for standard exponential M and M′."""
    return p.min(q) * (2 + abs((p / q).log()))


class RiskMethod(Method[Curve | LeastCost]):
    """One way to get g1, g2 and J. Its cost is for all the queries, its error at y = 1."""

    sharp = True  # gives g1 and g2 as well as it gives J
    lists_atoms = True  # so it sees every jump that is not negligible

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.handicap = 0.0 if self.sharp else pair.queries.patience

    @abstractmethod
    def curve(self, bits: int, budget: Budget) -> Curve | LeastCost:
        """Return g1, g2 and J as functions of y, or else the least cost as one of x."""

    def _run(self, bits: int, budget: Budget) -> Curve | LeastCost:
        return self.curve(bits, budget)


def until_revealed(arm: ArmLaw, discount: Fraction, bits: int) -> Interval:
    """The expected discounted pulls under θ1 until one reveals it: 1/(1 − β·φ(1))."""
    if arm.finite or not arm.reveals:
        return 1 / Interval.of(1 - discount * (arm.finite.mass.p if arm.finite else 1))
    series = Series(arm, discount)
    with precision(bits + series.guard):
        return 1 / (Interval.of(1 - series.transform(1)) & NONNEGATIVE)


def when_certain(prior: Fraction, discounts: Discounts) -> tuple[Interval, Interval]:
    """f1 and f2 at a prior of 0 or 1."""
    never = Interval.of(0)
    always_a, always_b = (1 / Interval.of(1 - discount) for discount in discounts)
    return (never, always_a) if prior else (always_b, never)
