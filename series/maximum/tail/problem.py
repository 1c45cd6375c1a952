"""What a method for P(M > x) is given, and what it gives; see docs/methods/tail.md."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.numbers.balls import ball, floor, precision
from keener.exact.numbers.interval import Interval

from ...control.method import Method
from ...factor.lundberg import Saddle
from ...laws.law import StepLaw


class TailProblem(NamedTuple):
    """The walk drifts down and can rise. On a lattice its span is 1, and the points are whole."""

    law: StepLaw
    saddle: Saddle
    root: arb  # γ, roughly
    above_zero: Interval  # P(M > 0), roughly
    known_bits: int  # about, of the simple bounds
    nearest: Fraction
    farthest: Fraction
    evaluations: int

    def fall_bits(self, distance: Fraction | int) -> int:
        """About log₂ e^(γ·distance)."""
        with precision(64):
            return floor(self.root * ball(distance) / arb.const_log2()) + 1

    def most_at_zero(self) -> arb:
        """At least P(M = 0), which is e^−G."""
        return ball(1 - Fraction(self.above_zero.lower))


class TailCurve(ABC):
    """The result of a set-up."""

    @abstractmethod
    def at(self, x: Fraction) -> arb:
        """P(M > x), for x from the problem's nearest to its farthest point."""


class TailMethod(Method[TailCurve]):
    """Its bits are for the absolute error in e^(γx)·P(M > x), which is at most 1."""

    def __init__(self, problem: TailProblem) -> None:
        self.problem = problem
