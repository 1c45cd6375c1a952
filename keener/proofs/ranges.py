"""ξ* over a whole box of parameters. `threshold_range` rests on the engine.

ξ* is not monotone, but each index rises with its arm's information and falls with the discount.
Only the discount is common to both arms, so only it has to be bisected.
"""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, positive, probability, rational
from keener.model.experiment import Experiment, experiment
from keener.model.families.categorical import Bernoulli
from keener.model.problem import NEEDS_ONE_DISCOUNT, SETTINGS, Problem, arm_to_dict
from keener.results.enclosure import Enclosure
from keener.results.goal import seconds
from keener.results.report import Report
from keener.series.arms.arm import ArmLaw
from keener.series.arms.family import normal_arm
from keener.series.bandit import probability_of
from keener.series.control.budget import Budget
from keener.series.control.method import Work
from keener.series.control.scheduler import REQUIRED, Schedule
from keener.series.index.value import index

Range: TypeAlias = Number | tuple[Number, Number] | list[Number]

NO_THRESHOLD = "two uninformative arms and no discount"
_TIME_LIMIT = 10.0


class Span(NamedTuple):
    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, value: Range, field: str, read: Callable[[object, str], Fraction]) -> "Span":
        given = value if isinstance(value, tuple | list) else (value, value)
        ends = [read(end, field) for end in given]
        if len(ends) != 2:
            raise InputError(f"{field}: a range is a pair (low, high)")
        if ends[0] > ends[1]:
            raise InputError(f"{field}: write the low end first")
        return cls(*ends)

    def nearest(self, number: Fraction) -> Fraction:
        return min(max(number, self.low), self.high)

    def to_list(self) -> list[str]:
        return [text(self.low), text(self.high)]


class ArmRange(ABC):
    """A box of experiments."""

    family: str
    spans: dict[str, Span]  # the constructor's arguments, in order

    @abstractmethod
    def weakest(self) -> ArmLaw:
        """Return a law that is no more informative than any experiment in the box."""

    @abstractmethod
    def strongest(self) -> list[ArmLaw]:
        """Return laws such that each experiment in the box is at most as informative as one."""

    def to_dict(self) -> dict[str, Any]:
        return {"family": self.family} | {key: span.to_list() for key, span in self.spans.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(span.to_list() for span in self.spans.values())

    def _corners(self) -> list[tuple[Fraction, Fraction]]:
        """The pairs of parameters that lie furthest apart, in each order that occurs."""
        first = self.spans["theta1"]
        second = self.spans["theta2"]
        corners = []
        if first.high >= second.low:
            corners.append((first.high, second.low))
        if first.low < second.high:
            corners.append((first.low, second.high))
        return corners

    def _closest(self) -> tuple[Fraction, Fraction]:
        """The pair of parameters that lie closest together."""
        first = self.spans["theta1"].nearest(self.spans["theta2"].low)
        return first, self.spans["theta2"].nearest(first)


class BernoulliRange(ArmRange):
    """Bernoulli arms. Each parameter is a number or a pair (low, high)."""

    family = "bernoulli"

    def __init__(self, theta1: Range, theta2: Range) -> None:
        self.spans = {
            "theta1": Span.of(theta1, "theta1", probability),
            "theta2": Span.of(theta2, "theta2", probability),
        }

    def weakest(self) -> ArmLaw:
        return Bernoulli(*self._closest()).law

    def strongest(self) -> list[ArmLaw]:
        return [Bernoulli(*corner).law for corner in self._corners()]


class NormalRange(ArmRange):
    """Normal arms. Each parameter is a number or a pair (low, high)."""

    family = "normal"

    def __init__(self, theta1: Range, theta2: Range, sd: Range = 1) -> None:
        self.spans = {
            "theta1": Span.of(theta1, "theta1", rational),
            "theta2": Span.of(theta2, "theta2", rational),
            "sd": Span.of(sd, "sd", positive),
        }

    def weakest(self) -> ArmLaw:
        first, second = self._closest()
        return normal_arm(((first - second) / self.spans["sd"].high) ** 2)

    def strongest(self) -> list[ArmLaw]:
        distance = max(abs(first - second) for first, second in self._corners())
        return [normal_arm((distance / self.spans["sd"].low) ** 2)]


RANGES: dict[str, Callable[..., ArmRange]] = {"bernoulli": BernoulliRange, "normal": NormalRange}


@dataclass(frozen=True, init=False)
class ProblemRange:
    """A box of problems, for `certify`. The arguments are those of `threshold_range`."""

    A: ArmRange | Experiment | None
    B: ArmRange | Experiment | None
    c1: Span
    c2: Span
    discount: Span

    def __init__(
        self,
        A: ArmRange | Experiment | None,
        B: ArmRange | Experiment | None = None,
        c1: Range = 1,
        c2: Range = 1,
        discount: Range = 1,
    ) -> None:
        for name, arm in (("A", A), ("B", B)):
            is_fixed = arm is not None and not isinstance(arm, ArmRange)
            vars(self)[name] = experiment(arm, name) if is_fixed else arm
            if isinstance(arm, Experiment) and arm.own_discount is not None:
                raise InputError(NEEDS_ONE_DISCOUNT)
        vars(self)["c1"] = Span.of(c1, "c1", positive)
        vars(self)["c2"] = Span.of(c2, "c2", positive)
        vars(self)["discount"] = Span.of(discount, "discount", probability)

    @classmethod
    def of(cls, problem: Problem) -> "ProblemRange":
        return cls(problem.A, problem.B, problem.c1, problem.c2, problem.discount)

    def arm(self, name: str) -> ArmRange | Experiment:
        if (arm := self.A if name == "A" else self.B) is None:
            raise InputError(f"{name}: this question needs arm {name}, and the box has none")
        return arm

    def __reduce__(self) -> tuple[Any, ...]:
        spans = (span.to_list() for span in (self.c1, self.c2, self.discount))
        return ProblemRange, (self.A, self.B, *spans)


class Extremes(NamedTuple):
    """The least and the most informative laws of an arm or of a box of arms, and its `inputs`."""

    weakest: ArmLaw
    strongest: tuple[ArmLaw, ...]
    inputs: dict[str, Any]

    @classmethod
    def of(cls, arm: ArmRange | Experiment) -> "Extremes":
        if isinstance(arm, ArmRange):
            return cls(arm.weakest(), tuple(arm.strongest()), arm.to_dict())
        return cls(arm.law, (arm.law,), arm_to_dict(arm))


class BoxBounds:
    """The engine's bounds on an index or on ξ* over a box, from the corners of the arms named."""

    def __init__(self, box: ProblemRange, names: str, budget: Budget) -> None:
        self.arms = {name: Extremes.of(box.arm(name)) for name in names}
        self._box = box
        self._index = cache(lambda law, beta, bits: index(law, beta, bits, budget.share(0.2)).value)

    @property
    def lacks_threshold(self) -> bool:
        """Does the box hold a problem with two uninformative arms and no discount?"""
        uninformative = [arm for arm in self.arms.values() if arm.weakest.uninformative]
        return self._box.discount.high == 1 and len(uninformative) == 2

    def bound(self, discounts: Span, is_lower: bool, bits: int, scaled: bool = False) -> Interval:
        """A lower or an upper bound on ξ*, or on the index if one arm is named.

        Some problem of the box attains it if the `discounts` are a single one. If `scaled`, ξ* is
        bounded through V/(1 − β), which rises with the discount, and slowly for a weak arm.
        """
        if len(self.arms) == 1:
            (name,) = self.arms
            return self.index_bound(name, discounts, is_lower, bits)
        index_bound = self._scaled_bound if scaled else self.index_bound
        a = index_bound("A", discounts, not is_lower, bits)
        b = index_bound("B", discounts, is_lower, bits)
        c1, c2 = self._box.c1, self._box.c2
        return probability_of(b / a * (c2.low / c1.high if is_lower else c2.high / c1.low))

    def extreme(self, is_least: bool, bits: int, goal: Fraction, budget: Budget) -> Interval:
        """The least or the greatest value in the box, to within `goal` if the budget allows."""
        if is_least:
            return _minimum(
                lambda span: self.bound(span, True, bits), self._box.discount, goal, budget
            )
        return -_minimum(
            lambda span: -self.bound(span, False, bits), self._box.discount, goal, budget
        )

    def _scaled_bound(self, name: str, discounts: Span, is_lower: bool, bits: int) -> Interval:
        end = discounts.low if is_lower else discounts.high
        return self.index_bound(name, Span(end, end), is_lower, bits) / (1 - end)

    def index_bound(self, name: str, discounts: Span, is_lower: bool, bits: int) -> Interval:
        arm = self.arms[name]
        if is_lower:
            return self._index(arm.weakest, discounts.high, bits)
        values = [self._index(law, discounts.low, bits) for law in arm.strongest]
        return Interval(max(v.lower for v in values), max(v.upper for v in values))


def threshold_range(
    A: ArmRange | Experiment,
    B: ArmRange | Experiment,
    c1: Range = 1,
    c2: Range = 1,
    discount: Range = 1,
    *,
    tolerance: Number = "1e-3",
    time_limit: Number | None = None,
) -> Report:
    """Return a `Report` whose `threshold` holds ξ* for every problem in a box.

    An arm is a `BernoulliRange`, a `NormalRange` or any fixed arm. A cost or the discount is a
    number or a pair. `least` and `greatest` hold the extremes of ξ*. They are narrowed to
    `tolerance`, or for `time_limit` seconds, by default 10.

    >>> import keener
    >>> a = keener.BernoulliRange(theta1=(0.69, 0.71), theta2=(0.39, 0.41))
    >>> box = keener.threshold_range(a, keener.Bernoulli(0.2, 0.6), discount=(0.99, 1))
    >>> 0.58 < box.threshold < 0.67
    True
    """
    box = ProblemRange(A, B, c1, c2, discount)
    goal = positive(tolerance, "tolerance")
    budget = Budget(seconds(time_limit, _TIME_LIMIT))
    bounds = BoxBounds(box, "AB", budget)
    if bounds.lacks_threshold:
        raise InputError(f"the box holds a problem with no threshold: {NO_THRESHOLD}")
    bits = (goal.denominator // goal.numerator).bit_length() + 6
    schedule = Schedule(budget, least=REQUIRED, most=REQUIRED)
    least = bounds.extreme(True, bits, goal, schedule.time_for("least"))
    greatest = bounds.extreme(False, bits, goal, budget)
    values = {"threshold": least.hull(greatest), "least": least, "greatest": greatest}
    shortened = {name: _shortened(value, goal) for name, value in values.items()}
    inputs: dict[str, Any] = {name: arm.inputs for name, arm in bounds.arms.items()}
    inputs |= {key: getattr(box, key).to_list() for key in SETTINGS}
    notes = []
    if max(shortened["least"].width, shortened["greatest"].width) > goal:
        notes.append("The tolerance was not met within the time limit.")
    return Report(shortened, inputs, [Work("threshold", "bisection")], notes)


def _minimum(
    bound: Callable[[Span], Interval], span: Span, goal: Fraction, budget: Budget
) -> Interval:
    """The minimum over `span`. `bound(piece)` is below all values there, and exact at a point."""
    attained = min(bound(Span(end, end)).upper for end in span)
    pieces = [(bound(span).lower, span)]  # a heap of pieces that cover the span, lowest first
    while True:
        lowest, piece = pieces[0]
        narrow_enough = attained - lowest <= goal * Fraction(4, 5)
        if narrow_enough or piece.low == piece.high or budget.left <= 0:
            return Interval(lowest, attained)
        heapq.heappop(pieces)
        middle = (piece.low + piece.high) / 2
        attained = min(attained, bound(Span(middle, middle)).upper)
        for half in (Span(piece.low, middle), Span(middle, piece.high)):
            heapq.heappush(pieces, (bound(half).lower, half))


def _shortened(value: Interval, goal: Fraction) -> Enclosure:
    """Each end, which is at most 1, moved outward by a hundredth of the tolerance at most."""
    short = value.outward(max(2 - decimals.exponent(goal), 2))
    return Enclosure(short.lower, short.upper)
