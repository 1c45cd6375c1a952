"""How well a question is to be answered, and in how much time."""

import contextlib
import math
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.interval import Undecided
from keener.exact.numbers.reading import Number, positive, whole
from keener.results.enclosure import DEFAULT_DIGITS, Enclosure

MAX_DIGITS = 100_000
DEFAULT_TIME_LIMIT = 60.0
QUICK_TIME_LIMIT = 1.5  # when no digits are asked for

_BITS_PER_DIGIT = math.log2(10)
_TIE_DIGITS = 30  # a rounding that so many further digits leave open is taken for a tie


class Goal(NamedTuple):
    """Certified `digits`, a correct rounding to `decimals`, or with neither what comes quickly."""

    digits: int | None
    decimals: int | None
    seconds: float
    binding: bool  # whether falling short is an error
    seconds_to_prepare: float = DEFAULT_TIME_LIMIT  # for what is all or nothing: a closed form

    @classmethod
    def of(
        cls, digits: Number | None, decimals: Number | None, time_limit: Number | None
    ) -> "Goal":
        quick = digits is None and decimals is None
        return cls(
            None if digits is None else whole(digits, "digits", 1, MAX_DIGITS),
            None if decimals is None else whole(decimals, "decimals", 0, MAX_DIGITS),
            seconds(time_limit, QUICK_TIME_LIMIT if quick else DEFAULT_TIME_LIMIT),
            binding=not quick,
            seconds_to_prepare=seconds(time_limit, DEFAULT_TIME_LIMIT),
        )

    def seconds_for_each(self, count: int) -> float:
        """For so many answers: the limit that the user set, or else the quick one for each."""
        return min(self.seconds * count, self.seconds_to_prepare)

    def optional(self) -> "Goal":
        """For a value that nobody asked for: what comes quickly of the same digits."""
        return self._replace(seconds=min(self.seconds, QUICK_TIME_LIMIT), binding=False)

    @property
    def target_digits(self) -> int:
        return self.digits or (DEFAULT_DIGITS if self.decimals is None else self.decimals + 2)

    @property
    def bits(self) -> int:
        return bits_for(max(self.target_digits, (self.decimals or 0) + 2))

    def missing_bits(self, value: Enclosure) -> int:
        """Zero if the goal is met, and otherwise a guess at how many more bits it needs."""
        if self.decimals is not None and to_decimals(value, self.decimals) is None:
            return 1
        short = self.target_digits - value.digits if self.digits or self.decimals is None else 0
        return math.ceil((short - 0.7) * _BITS_PER_DIGIT) if short > 0 else 0


def to_decimals(value: Enclosure, places: int) -> Decimal | None:
    """The proved rounding, if there is one. A value on a tie gets one more decimal."""
    with contextlib.suppress(Undecided):
        return value.rounded(places)
    is_a_tie = value.width <= Fraction(1, 10 ** (places + _TIE_DIGITS))
    return value.rounded(places + 1) if is_a_tie else None


def to_digits(value: Enclosure, digits: int) -> Decimal | None:
    """The same for significant digits."""
    with contextlib.suppress(Undecided):
        return Decimal(f"{value:.{digits - 1}e}")
    return Decimal(f"{value:.{digits}e}") if value.digits >= digits + _TIE_DIGITS else None


def bits_for(digits: int) -> int:
    return math.ceil(digits * _BITS_PER_DIGIT + 1.1)


def seconds(time_limit: Number | None, default: float) -> float:
    if time_limit is None:
        return default
    if isinstance(time_limit, float) and time_limit > 0:
        return min(time_limit, 1e9)
    return float(min(positive(time_limit, "time limit"), Fraction(10**9)))
