"""Where ξ* crosses a target: a bracket round each solution, and its narrowing.

See docs/methods/slopes.md.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

from keener.exact.laws.finite import UNINFORMATIVE, FiniteLaw
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import UNIT, End, Interval, Undecided
from keener.quantities.parameter import OTHER_STATE, Parameter
from keener.series.bandit import Bandit, Threshold, probability_of
from keener.series.control.budget import Budget
from keener.series.control.method import Work
from keener.series.index.slopes import in_discount, leading_zeros
from keener.series.index.value import index

# The range of θ in each family whose index is monotone on each side of the other state's θ.
# The index tends to 1 towards an end that θ cannot take.
_RANGES: dict[str, tuple[End, End]] = {
    **dict.fromkeys(("bernoulli", "binomial", "geometric", "negbin"), (UNIT.lower, UNIT.upper)),
    **dict.fromkeys(("poisson", "exponential", "gamma"), (Fraction(0), math.inf)),
    "normal": (-math.inf, math.inf),
}
_CUT = Fraction(67, 128)  # of a piece: about half, but missing round solutions
_SPARE_BITS = 10
_MOST_PRODUCTS = 2000  # of two atoms, for one exact term


class Crossings:
    """The solutions of ξ* = target, in the discount or in a θ, as zeros of `gap`.

    Its methods work at `bits` and within `budget`, which the caller may change.
    """

    def __init__(self, varied: Parameter, target: Fraction, budget: Budget) -> None:
        self.varied = varied
        self.target_odds = target / (1 - target)
        self.bandit = varied.problem.bandit
        self.budget = budget
        self.bits = 0
        self.work: dict[str, Work] = {}  # the last run for each arm
        self._known: dict[tuple[str, Fraction | None], Interval] = {}

    @property
    def fell_short(self) -> bool:
        return self.budget.left < 0 or any(work.needs is not None for work in self.work.values())

    def indices(self, x: Fraction) -> tuple[Interval, Interval]:
        """V of the arm that is right under θ1, and of the other, where the parameter is x."""
        keys = [(n, x if self.varied.arm in ("", n) else None) for n in self.bandit.names]
        for name, at in keys:
            known = self._known.get((name, at), UNIT)
            if known.width > known.lower * Fraction(4, 2**self.bits):
                problem = self.varied.problem_at(x)
                value, self.work[name] = index(
                    problem.arm(name).law,
                    problem.discount_of(name),
                    self.bits,
                    self.budget.share(1 / 4),
                    f"index_{name}",
                )
                self._known[name, at] = known & value
        return self._known[keys[0]], self._known[keys[1]]

    def gap(self, x: Fraction) -> Interval:
        """A number between −1/2 and 1/2 with the sign of ξ* − target."""
        a, b = self.indices(x)
        if 0 in (gap := self._gap_of(b / a)):
            exact = Threshold(self.varied.problem_at(x).bandit).exact_odds
            if exact is not None:
                return self._gap_of(Interval.of(exact) * self.bandit.c1 / self.bandit.c2)
        return gap

    def _gap_of(self, ratio: Interval) -> Interval:
        odds = ratio * self.bandit.c2 / self.bandit.c1
        return probability_of(odds / self.target_odds) - Fraction(1, 2)

    def brackets(self) -> list[Interval]:
        """Every solution, in rising order: as a point, or alone between gaps of opposite signs.

        Raises Undecided where that takes more bits, and OutOfTime.
        """
        found = self._in_theta() if self.varied.arm else self._in_discount()
        return sorted(set(found), key=lambda bracket: bracket.lower)

    def _if_monotone(self, one: Fraction, other: Fraction) -> list[Interval]:
        """The solution, if any, between two points between which ξ* is strictly monotone."""
        signs = {x: _sign(self.gap(x)) for x in (one, other)}
        if math.prod(signs.values()) < 0:
            return [Interval(min(signs), max(signs))] if one != other else []
        return [Interval.of(x) for x, sign in signs.items() if sign == 0]

    def _if_constant(self, x: Fraction) -> list[Interval]:
        if _sign(self.gap(x)) == 0:
            raise InputError(f"ξ* has this value at every {self.varied.name}")
        return []

    def _in_theta(self) -> Iterator[Interval]:
        varied, pivot = self.varied, self.varied.pivot
        family = varied.problem.arm(varied.arm).family
        if family not in _RANGES or varied.key not in OTHER_STATE:
            raise InputError(
                f"{varied.name}: ξ* is inverted only for the discount, a cost, theta1 or theta2"
            )
        is_first = varied.arm == self.bandit.names[0]
        fixed = self.indices(pivot)[is_first]
        if fixed.upper == 0:  # ξ* is 0 or 1 throughout
            return
        if varied.problem.discount_of(varied.arm) == 0:
            yield from self._if_constant(pivot)
            return
        if not (at_pivot := _sign(self.gap(pivot))):
            yield Interval.of(pivot)
            return
        for end in _RANGES[family]:
            if isinstance(end, Fraction) and varied.allows(end):
                yield from self._if_monotone(pivot, end)
            elif _sign(self._gap_of(fixed if is_first else 1 / fixed)) == -at_pivot:
                yield from self._towards(end)

    def _towards(self, end: End) -> list[Interval]:
        """The one solution that lies between the pivot and an end that θ cannot take."""
        pivot = self.varied.pivot
        distance = _CUT
        while True:
            self.budget.check()
            far = pivot + (distance if end > 0 else -distance) if end else pivot / (1 + distance)
            if found := self._if_monotone(pivot, far):
                return found
            distance *= 4

    def _in_discount(self) -> Iterator[Interval]:
        zero, one = Fraction(0), Fraction(1)
        if self.bandit.has_twins:
            yield from self._if_constant(zero)
            return
        if self.bandit.a.uninformative or self.bandit.b.uninformative:
            yield from self._if_monotone(zero, one)
            return
        pieces = [(zero, one)]
        if _sign(self.gap(zero)) == 0:
            yield Interval.of(zero)
            pieces = [(_first_stretch(self.bandit), one)]
        slopes = functools.cache(self._series_slopes)
        while pieces:
            self.budget.check()
            low, high = pieces.pop()
            (a0, b0), (a1, b1) = self.indices(low), self.indices(high)
            # V falls with β, and V/(1 − β) rises.
            shrink = Interval.of((1 - high) / (1 - low))
            ratio = (b1 / a0).hull(b0 / a1) & (b0 / a1 * shrink).hull(b1 / a0 / shrink)
            if 0 not in self._gap_of(ratio):
                continue
            if min((a1 / a0).upper, (b1 / b0).upper) > Fraction(1, 2):  # or slopes tell little
                change = _change(slopes(low), slopes(high), low, high)
                if 0 not in change:
                    yield from self._if_monotone(low, high)
                    continue
                drift = change * UNIT * ((high - low) / 8)  # of the gap, over half of the piece
                if 0 not in self.gap(low) + drift and 0 not in self.gap(high) - drift:
                    continue
            if high - low < min(a1.upper, b1.upper) / 2 ** (self.bits // 2):
                raise Undecided(f"near discount = {float(low):.6g}")
            middle = _rounded(low + (high - low) * _CUT, (high - low) / 256)
            pieces += [(middle, high), (low, middle)]

    def _series_slopes(self, beta: Fraction) -> list[Interval]:
        """dS/dβ of each arm."""
        arms = self.bandit.a, self.bandit.b
        found = (in_discount(arm, beta, self.bits, self.budget.share(1 / 4), "") for arm in arms)
        return [-slopes.left / slopes.value for slopes in found]

    def narrowed(self, bracket: Interval, bits: int) -> Interval:
        """Quadratic interval refinement, to a relative width of 2^−bits or as far as time allows.

        Each round cuts a cell on either side of the secant's zero. Success squares the cells.
        """
        low, high = Fraction(bracket.lower), Fraction(bracket.upper)
        if low < 0 < high and self.gap(Fraction(0)).point == 0:  # which has no relative width
            return Interval.of(0)
        gain, spare = 2, _SPARE_BITS
        while (excess := _excess_bits(low, high, bits)) > 0 and self.budget.left > 0:
            self.bits = 0  # the signs at the ends are known
            at_low, at_high = (Fraction(self.gap(x).mid) for x in (low, high))
            gain = min(gain, excess + 2)
            cell = (high - low) / 2**gain
            guess = low + (high - low) * at_low / (at_low - at_high)
            self.bits = max(leading_zeros(abs(at_low - at_high)), 0) + spare
            self.bits += min(3 * gain, excess + 2)  # the next secant needs twice the gain
            before = high - low
            for cut in (_rounded(guess + side * cell, cell / 16) for side in (-1, 1)):
                if low < cut < high and 0 not in (gap := self.gap(cut)):
                    low, high = (cut, high) if (gap.lower > 0) == (at_low > 0) else (low, cut)
            if high - low == before:
                if self.fell_short and gain == 2:
                    break
                spare += 0 if self.fell_short else _SPARE_BITS
            gain = 2 * gain if high - low < 3 * cell else max(gain // 2, 2)
        return Interval(low, high)


def _sign(value: Interval) -> int:
    if 0 in value and value.width:
        raise Undecided("at an end of the range, or at a trial value")
    return (value.lower > 0) - (value.upper < 0)


def _rounded(number: Fraction, error: Fraction) -> Fraction:
    """A short binary fraction that is off by at most `error`."""
    scale = Fraction(2) ** leading_zeros(error)
    return round(number * scale) / scale


def _excess_bits(low: Fraction, high: Fraction, bits: int) -> int:
    """About how many halvings take a bracket to the relative width 2^−bits."""
    return bits + 2 - leading_zeros((high - low) / max(-low, high)) if low < high else 0


def _change(left: list[Interval], right: list[Interval], low: Fraction, high: Fraction) -> Interval:
    """(S_A − S_B)′ on a piece, from each S′ at its ends: S′ and 1/(1 − β) − S′ both rise."""
    (a0, b0), (a1, b1) = left, right
    rise = 1 / (1 - high) - 1 / (1 - low) if high < 1 else math.inf
    return (a0 - b1).hull(a1 - b0) & Interval((a1 - b0).lower - rise, (a0 - b1).upper + rise)


def _first_stretch(bandit: Bandit) -> Fraction:
    """A β up to which V_A = V_B at 0 only: |d|/2, for the first exact terms that differ by d."""
    if not (bandit.a.finite and bandit.b.finite):
        return Fraction(0)
    pairs = itertools.islice(zip(_terms(bandit.a.finite), _terms(bandit.b.finite), strict=False), 8)
    return next((abs(a - b) / 2 for a, b in pairs if a != b), Fraction(0))


def _terms(law: FiniteLaw) -> Iterator[Fraction]:
    """m₁, m₂, …, as long as they are cheap."""
    power = UNINFORMATIVE
    while len(power.atoms) * len(law.atoms) <= _MOST_PRODUCTS:
        pairs = list(itertools.product(power.atoms, law.atoms))
        power = FiniteLaw.of([x.p * y.p for x, y in pairs], [x.q * y.q for x, y in pairs])
        yield sum(map(min, power.atoms), Fraction(0))
