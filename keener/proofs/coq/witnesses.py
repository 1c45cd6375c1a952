"""Sizes with which Coq encloses an index, what it then finds, and about how long it takes."""

import math
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import height
from keener.exact.numbers.ratios import common_powers, coprime_base, exponents
from keener.proofs.claims import TooHard
from keener.proofs.coq import replay
from keener.proofs.coq.arms import Masses

# Seconds of Coq 8.16.1, fitted to the claims measured in docs/developing/benchmarks.md.
_TO_LOAD_BIGNUMS = 1.0
_PER_CUBED_SQUARING = 1.7e-6
_PER_SQUARED_BIT_OF_A_MASS = 2e-7
_PER_PLAIN_TERM_AND_BIT = 1e-5
_PER_BIG_TERM = 2e-5
_PER_BIG_TERM_AND_BIT = 1.5e-7
_PER_GENERATION = 1e-4
_PER_CHILD = 7e-7
_PER_CHILD_AND_EXPONENT = 1e-7

_MAX_BITS = 4000  # Coq warns of a longer literal of type nat
_TOO_FINE_FOR_STATES = (
    "Coq reaches about 11 digits for an arm with a zero mass or more than two outcomes, "
    "and fewer if it is weak"
)


class TooSlow(Exception):
    """Coq would take longer than allowed: about `seconds`, if the whole time is known."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = seconds


class CoqWitness(NamedTuple):
    """A term of Coq's type `witness`, the library's modules that it needs, and its result."""

    term: str
    modules: tuple[str, ...]
    ends: Interval
    seconds: float


class SeriesPlan(NamedTuple):
    """Sizes for an enclosure of log V whose width is at most `error`."""

    masses: Masses
    discount: Fraction
    error: float
    squarings: int
    gap: Fraction
    terms: int

    @classmethod
    def of(cls, masses: Masses, discount: Fraction, error: float) -> "SeriesPlan":
        """The tail, which is at most exp(−t)/t at t = (terms + 1)·gap, gets 3/4 of the error."""
        squarings = max(math.ceil(-math.log2(error)), 8) + 14
        gap = replay.gap_below(masses, discount, squarings)
        if gap <= 0:
            raise TooHard("an arm is too weak for a proof in Coq")
        t = 0.1
        while math.exp(-t) / t > 0.75 * error:
            t *= 1.005
        return cls(masses, discount, error, squarings, gap, math.ceil(Fraction(t) / gap))

    @property
    def has_boundary(self) -> bool:
        return len(self.masses) == 2 and all(p and q for p, q in self.masses)

    @property
    def least_seconds(self) -> float:
        """All of the time if the arm has a boundary, and otherwise what is known beforehand."""
        if self.has_boundary:
            return self._fixed_seconds + _integers(self.terms, self._boundary_bits)[1]
        return self._fixed_seconds + _TO_LOAD_BIGNUMS + self.terms * _PER_GENERATION

    def witness(self, seconds: float) -> CoqWitness:
        """Raises TooSlow if Coq would take more than `seconds`."""
        by_boundary = self._by_boundary(seconds) if self.has_boundary else None
        return by_boundary or self._by_states(seconds)

    @property
    def _fixed_seconds(self) -> float:
        """For reading the arm, and for the three exponentials."""
        squared_bits = sum((height(p) + height(q)) ** 2 for p, q in self.masses)
        return squared_bits * _PER_SQUARED_BIT_OF_A_MASS + self.squarings**3 * _PER_CUBED_SQUARING

    @property
    def _boundary_bits(self) -> int:
        """The masses shrink by about the error, and each term adds a rounding to all later ones."""
        rarest = min(min(pair) for pair in self.masses)
        for_rare_outcomes = 2 * math.ceil(1 / rarest).bit_length()
        return self.squarings + 2 * self.terms.bit_length() + for_rare_outcomes

    def _index(self, partial_sum: replay.Ends) -> Interval:
        return replay.enclose(partial_sum, self.gap, self.terms, self.squarings)

    def _is_narrow(self, index: Interval) -> bool:
        return index.lower > 0 and math.log1p(index.width / index.lower) <= self.error

    def _by_boundary(self, allowed: float) -> CoqWitness | None:
        """None if the masses vanish at every precision, as they do under a discount of 0."""
        masses = sorted(self.masses, key=lambda pair: pair[1] / pair[0])
        period = _period([p / q for p, q in masses])
        bits = self._boundary_bits
        while bits <= _MAX_BITS:
            integers, seconds = _integers(self.terms, bits)
            seconds += self._fixed_seconds
            if seconds > allowed:
                raise TooSlow(seconds)
            found = replay.boundary(masses, self.discount, bits, period, self.terms)
            if found and self._is_narrow(index := self._index(found)):
                sizes = f"{bits} {period}%Z {self.terms} {self.squarings}"
                term = f"Boundary.boundary {integers} {sizes}"
                modules = ("Boundary", integers.partition(".")[0])
                return CoqWitness(term, modules, index, seconds)
            bits *= 2
        return None

    def _by_states(self, allowed: float) -> CoqWitness:
        """Each state that retires costs up to `cut`, which falls until the index is narrow."""
        if self.error < 16 * self.terms / replay.FULL:
            raise TooHard(_TOO_FINE_FOR_STATES)
        ratios = [p / q if p and q else Fraction(1) for p, q in self.masses]
        base = coprime_base(ratios)
        keys = [exponents(ratio, base) or () for ratio in ratios]
        cut = int(replay.FULL * min(self.error, 0.5) / (16 * self.terms**1.5))
        while True:
            found, seconds = self._follow_states(keys, cut, allowed)
            if self._is_narrow(index := self._index(found)):
                break
            rounding = float(found[1] - found[0])
            if cut == 0:
                raise TooHard(_TOO_FINE_FOR_STATES)
            cut = int(cut * min(self.error / (16 * rounding), 0.25))
        written_keys = "; ".join(map(_list, keys))
        sizes = f"{cut} {self.terms} {self.squarings}"
        term = f"States.states Big.big {_list(base)}%Q [{written_keys}]%Z {sizes}"
        return CoqWitness(term, ("States", "Big"), index, seconds)

    def _follow_states(
        self, keys: list[tuple[int, ...]], cut: int, allowed: float
    ) -> tuple[replay.Ends, float]:
        """Gives up early: the later generations are on average over half as large as this one."""
        per_state = len(keys) * (_PER_CHILD + len(keys[0]) * _PER_CHILD_AND_EXPONENT)
        seconds = self.least_seconds
        generations = replay.states(self.masses, self.discount, keys, cut)
        for remaining in reversed(range(self.terms)):
            living, found = next(generations)
            if seconds + living * per_state * remaining / 2 > allowed:
                raise TooSlow
            seconds += living * per_state
        return found, seconds


def _integers(terms: int, bits: int) -> tuple[str, float]:
    """The quicker integers for the boundary, and their seconds."""
    plain = terms * bits * _PER_PLAIN_TERM_AND_BIT
    big = _TO_LOAD_BIGNUMS + terms * (_PER_BIG_TERM + bits * _PER_BIG_TERM_AND_BIT)
    return ("Spans.plain", plain) if plain <= big else ("Big.big", big)


def _period(ratios: list[Fraction]) -> tuple[int, int]:
    """The fewest ups and downs whose ratios multiply to 1, or (0, 0) if none do."""
    lattice = common_powers(ratios)
    if lattice is None:
        return 0, 0
    up, down = lattice[1]
    return (-down, up) if up else (1, 1)


def _list(numbers: list[int] | tuple[int, ...]) -> str:
    return f"[{'; '.join(map(str, numbers))}]"
