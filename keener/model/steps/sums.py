"""A constant plus independent pieces, and its text."""

import math
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.rationals import height
from keener.model.steps.pieces import LAWS, Numeral, Summand
from keener.series.laws.law import StepLaw

MAX_PIECES = 100
MAX_STEP_DIGITS = 1000  # of a numerator or denominator
MAX_COMMON_DIGITS = 5000  # of the common denominator of a whole step

_MAX_BITS = (10**MAX_STEP_DIGITS).bit_length()
_MAX_COMMON_BITS = (10**MAX_COMMON_DIGITS).bit_length()


def bounded(number: Fraction) -> Fraction:
    if height(number) > _MAX_BITS:
        raise InputError(f"a numerator or denominator may have at most {MAX_STEP_DIGITS:,} digits")
    return number


class PieceSum(NamedTuple):
    pieces: tuple[Summand, ...] = ()
    constant: Fraction = Fraction(0)

    @classmethod
    def of(cls, piece: Summand) -> "PieceSum":
        for value in piece.values:
            for number in value if isinstance(value, tuple) else [value]:
                bounded(number)
        return cls((piece,))

    def plus(self, other: "PieceSum") -> "PieceSum":
        if len(self.pieces) + len(other.pieces) > MAX_PIECES:
            raise InputError(f"a step may have at most {MAX_PIECES} pieces")
        return PieceSum(self.pieces + other.pieces, bounded(self.constant + other.constant))

    def times(self, factor: Fraction) -> "PieceSum":
        """A factor of 0 leaves no piece."""
        scaled = (piece._replace(scale=bounded(piece.scale * factor)) for piece in self.pieces)
        return PieceSum(tuple(scaled) if factor else (), bounded(self.constant * factor))

    def multiplied(self, other: "PieceSum") -> "PieceSum":
        if self.pieces and other.pieces:
            raise InputError("a law can be multiplied only by a number")
        return other.times(self.constant) if other.pieces else self.times(other.constant)

    def divided(self, other: "PieceSum") -> "PieceSum":
        if other.pieces or not other.constant:
            raise InputError(f"this divides by {'a law' if other.pieces else 'zero'}")
        return self.times(1 / other.constant)

    def law(self) -> StepLaw:
        self._refuse_long_moments()
        return sum((piece.law() for piece in self.pieces), StepLaw.constant(self.constant))

    def _refuse_long_moments(self) -> None:
        """They are exact, and work on them cannot be interrupted."""
        common = self.constant.denominator
        for denominator in {number for piece in self.pieces for number in piece.denominators()}:
            common = math.lcm(common, denominator)
            if common.bit_length() > _MAX_COMMON_BITS:
                raise InputError(
                    f"steps: their means, values and masses need a common denominator of more than "
                    f"{MAX_COMMON_DIGITS:,} digits; round the numbers to fewer digits"
                )

    @property
    def mean(self) -> Fraction:
        return Fraction(self.law().cumulants(2)[1].mid)  # a point, since all is rational

    @property
    def is_discrete(self) -> bool:
        return all(LAWS[piece.name].is_discrete for piece in self.pieces)

    def written(self, number: Numeral = decimals.shortest, named: bool = False) -> str:
        """Text that reads back as this sum. With `named`, each parameter has its name.

        `number` may round. It is spared the positions of a discrete step, which keeps its lattice.
        """
        position = decimals.shortest if self.is_discrete else number
        terms = []
        for piece in self.pieces:
            factor = "" if abs(piece.scale) == 1 else f"{position(abs(piece.scale))}*"
            terms.append((piece.scale, factor + piece.written(number, position, named)))
        if self.constant or not terms:
            leads = bool(terms) and terms[0][0] < 0 < self.constant  # as in 1 - exp(2)
            terms.insert(0 if leads else len(terms), (self.constant, position(abs(self.constant))))
        (sign, first), *rest = terms
        joined = "".join(f" {'-' if sign < 0 else '+'} {term}" for sign, term in rest)
        return f"{'-' if sign < 0 else ''}{first}{joined}"
