"""The largest |S − R| over all priors, for a solver's risk S and the Bayes risk R.

S is piecewise linear and known exactly. R is concave, and enclosed at some priors. Between two of
them R lies above its chord and below its tangents. The proof is in docs/methods/solvers.md.
"""

import bisect
import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from keener.exact.laws.horizon import Concave
from keener.exact.numbers.balls import error_term
from keener.exact.numbers.interval import End, Interval
from keener.series.bandit import Bandit
from keener.series.control.budget import Budget
from keener.series.control.method import Work
from keener.series.risk.threshold_rule import ThresholdRule

_FIRST_BITS = 20
_MOST_BITS = 200
_FEWEST_PRIORS = 16  # in a round, since each round pays for a set-up
_MOST_STRETCHES = 48  # split in a round
_MARGIN_BITS = 8  # by which R is to be narrower than the error's enclosure


class EnclosedTangent(NamedTuple):
    """R at a prior, and a slope with R(ξ) ≤ R(prior) + slope·(ξ − prior) for all ξ."""

    prior: Fraction
    risk: Interval
    slope: Interval


class Ray(NamedTuple):
    """The line height + slope·ξ, which lies above R on one side of a prior."""

    height: Fraction
    slope: Fraction


class Stretch(NamedTuple):
    """|S − R| ≤ `bound` from `left` to `right`, and the bound is reached at `peak`."""

    left: Fraction
    right: Fraction
    bound: End
    peak: Fraction


class ErrorSearch:
    """Branch and bound. At any time, `error` holds the supremum."""

    def __init__(self, solver: Concave, bandit: Bandit, budget: Budget) -> None:
        self.solver = solver
        self.bandit = bandit
        self.work: list[Work] = []
        self.worst_prior = Fraction(0)
        self._least: End = Fraction(0)  # |S − R| is at least this at the worst prior
        self._rule = ThresholdRule(bandit, None)
        self._tangents: dict[Fraction, EnclosedTangent] = {}
        self._bits = _FIRST_BITS
        self._open = [Stretch(Fraction(0), Fraction(1), math.inf, Fraction(1, 2))]
        self._sample({Fraction(0), Fraction(1), *_inside(self._open[0], _FEWEST_PRIORS)}, budget)

    @property
    def error(self) -> Interval:
        return Interval(self._least, max([self._least, *(s.bound for s in self._open)]))

    def refine(self, enough: Callable[[Interval], bool], budget: Budget) -> None:
        while self._open and not enough(self.error) and budget.left > 0 and not self._is_stuck():
            gap = self.error.width
            self._bits = max(self._bits, min(self._bits_for(gap), _MOST_BITS))
            chosen = self._open[:_MOST_STRETCHES]
            count = max(_FEWEST_PRIORS // len(chosen), 1)
            priors = {prior for stretch in chosen for prior in _inside(stretch, count)}
            ends = {end for stretch in chosen for end in (stretch.left, stretch.right)}
            too_wide = {end for end in ends if 8 * self._tangents[end].risk.width > gap}
            self._sample(priors | too_wide, budget)

    def _is_stuck(self) -> bool:
        """Is the width of R what is left of the gap, while R can be had no narrower?"""
        at_limit = any(work.needs is not None for work in self.work)
        worst = self._open[0]
        noise = max(self._tangents[end].risk.width for end in (worst.left, worst.right))
        return self._bits == _MOST_BITS or (at_limit and 4 * noise >= self.error.width)

    def _bits_for(self, gap: End) -> int:
        size = max(tangent.risk.upper for tangent in self._tangents.values())
        if isinstance(gap, float) or isinstance(size, float):
            return self._bits + _MARGIN_BITS
        return math.ceil(size / gap).bit_length() + _MARGIN_BITS

    def _sample(self, priors: set[Fraction], budget: Budget) -> None:
        ordered = sorted(priors)
        assessments, self.work = self._rule.assess(ordered, self._bits, budget.share(0.5))
        for prior, found in zip(ordered, assessments, strict=True):
            if found.bayes_risk.lower == math.inf:
                self._least = math.inf
                self.worst_prior = Fraction(1, 2)
                self._open = []
                return
            slope = self.bandit.c1 * found.f1 - self.bandit.c2 * found.f2
            self._record(EnclosedTangent(prior, found.bayes_risk, slope))
        self._split(priors)

    def _record(self, tangent: EnclosedTangent) -> None:
        if old := self._tangents.get(tangent.prior):
            tangent = tangent._replace(risk=tangent.risk & old.risk)
        self._tangents[tangent.prior] = tangent
        least = abs(tangent.risk - self.solver(tangent.prior)).lower
        if least > self._least:
            self._least = least
            self.worst_prior = tangent.prior

    def _split(self, fresh: set[Fraction]) -> None:
        """Bound anew each open stretch that has fresh priors, and drop those that are beaten."""
        priors = sorted(self._tangents)
        tangents = [self._tangents[prior] for prior in priors]
        stretches = []
        for old in self._open:
            first = bisect.bisect_left(priors, old.left)
            last = bisect.bisect_left(priors, old.right)
            if fresh.isdisjoint(priors[first : last + 1]):
                stretches.append(old)
                continue
            ends = [with_secants(tangents, at) for at in range(first, last + 1)]
            stretches += (bounded(self.solver, *pair) for pair in itertools.pairwise(ends))
        unbeaten = (stretch for stretch in stretches if stretch.bound > self._least)
        self._open = sorted(unbeaten, key=lambda stretch: stretch.bound, reverse=True)


def with_secants(tangents: list[EnclosedTangent], at: int) -> EnclosedTangent:
    """By concavity, a tangent's slope lies between those of the chords to its neighbours."""
    here = tangents[at]
    lower, upper = here.slope.lower, here.slope.upper
    if at > 0:
        upper = min(upper, _secant(tangents[at - 1], here).upper)
    if at + 1 < len(tangents):
        lower = max(lower, _secant(here, tangents[at + 1]).lower)
    return here._replace(slope=Interval(lower, upper))


def bounded(solver: Concave, left: EnclosedTangent, right: EnclosedTangent) -> Stretch:
    """floor ≤ R ≤ ceiling, and S − floor and ceiling − S are linear between the corners."""
    length = right.prior - left.prior
    floor_slope = (right.risk.lower - left.risk.lower) / length
    from_left = _ray(left, left.slope.upper)
    from_right = _ray(right, right.slope.lower)
    rays = [ray for ray in (from_left, from_right) if ray]
    if not rays:
        return Stretch(left.prior, right.prior, math.inf, left.prior + length / 2)

    def error_at(prior: Fraction) -> End:
        floor = left.risk.lower + floor_slope * (prior - left.prior)
        ceiling = min(ray.height + ray.slope * prior for ray in rays)
        risk = solver(prior)
        too_high = error_term(risk - floor)
        too_low = error_term(ceiling - risk)
        return max(too_high, too_low)

    first = bisect.bisect(solver.breakpoints, left.prior)
    last = bisect.bisect(solver.breakpoints, right.prior)
    corners = [left.prior, right.prior, *solver.breakpoints[first:last]]
    if from_left and from_right and from_left.slope != from_right.slope:
        crossing = (from_right.height - from_left.height) / (from_left.slope - from_right.slope)
        if left.prior < crossing < right.prior:
            corners.append(crossing)
    bound, peak = max((error_at(corner), corner) for corner in corners)
    return Stretch(left.prior, right.prior, bound, peak)


def _ray(tangent: EnclosedTangent, slope: End) -> Ray | None:
    """The line of that slope through the top of R's enclosure, if finite."""
    top = tangent.risk.upper
    if isinstance(top, float) or isinstance(slope, float):
        return None
    return Ray(top - slope * tangent.prior, slope)


def _secant(left: EnclosedTangent, right: EnclosedTangent) -> Interval:
    return (right.risk - left.risk) / (right.prior - left.prior)


def _inside(stretch: Stretch, count: int) -> set[Fraction]:
    """Short fractions near the peak, and near `count` evenly spaced priors."""
    length = stretch.right - stretch.left
    even = [stretch.left + length * Fraction(k, count + 1) for k in range(1, count + 1)]
    denominator = math.ceil(2**20 / length)
    near = {prior.limit_denominator(denominator) for prior in (stretch.peak, *even)}
    return {prior for prior in near if stretch.left < prior < stretch.right}
