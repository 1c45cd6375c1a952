"""A law as users write it: a constant plus independent pieces, which may be mixed or censored."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.rationals import height
from keener.model.outcomes import masses_of
from keener.model.steps.pieces import AS_FRACTIONS, Numeral, Summand
from keener.series.laws.law import StepLaw
from keener.series.laws.mixture import mixture
from keener.series.laws.outcomes import OutcomeLaw

MAX_PIECES = 100
MAX_STEP_DIGITS = 1000  # of a numerator or denominator
MAX_COMMON_DIGITS = 5000  # of the common denominator of a whole step

_MAX_BITS = (10**MAX_STEP_DIGITS).bit_length()
_MAX_COMMON_BITS = (10**MAX_COMMON_DIGITS).bit_length()


def bounded(number: Fraction) -> Fraction:
    if height(number) > _MAX_BITS:
        raise InputError(f"a numerator or denominator may have at most {MAX_STEP_DIGITS:,} digits")
    return number


def mixing_masses(masses: Sequence[object]) -> tuple[Fraction, ...]:
    return masses_of(list(enumerate(masses)), "mix's masses", normalize=False, remedy=AS_FRACTIONS)


class Mixed(NamedTuple):
    """`scale` times one of several laws, each with its mass."""

    choices: tuple[tuple[PieceSum, Fraction], ...]
    scale: Fraction = Fraction(1)

    @property
    def name(self) -> str:
        return "mix"

    @property
    def parameters(self) -> dict[Any, Fraction]:
        """The masses, by the text of each law."""
        return {law.written(): mass for law, mass in self.choices}

    @property
    def is_discrete(self) -> bool:
        return all(law.is_discrete for law, _ in self.choices)

    def step_law(self) -> StepLaw:
        return mixture((law.law(), mass) for law, mass in self.choices)

    def outcome_law(self) -> OutcomeLaw:
        return OutcomeLaw.mixture((law.outcome_law(), mass) for law, mass in self.choices)

    def denominators(self) -> list[int]:
        own = [self.scale.denominator, *(mass.denominator for _, mass in self.choices)]
        return own + [number for law, _ in self.choices for number in law.denominators()]

    def written(self, number: Numeral, position: Numeral, named: bool) -> str:
        pairs = (f"{law.written(number, named)}: {number(mass)}" for law, mass in self.choices)
        return f"mix({', '.join(pairs)})"


class Censored(NamedTuple):
    """`scale` times the least of a law and a number."""

    law: PieceSum
    at: Fraction
    scale: Fraction = Fraction(1)

    @property
    def name(self) -> str:
        return "min"

    @property
    def parameters(self) -> dict[Any, Fraction]:
        """The number, by the text of the law."""
        return {self.law.written(): self.at}

    @property
    def is_discrete(self) -> bool:
        return self.law.is_discrete

    def step_law(self) -> StepLaw:
        raise InputError("min has no transform of the kind that a walk needs")

    def outcome_law(self) -> OutcomeLaw:
        return self.law.outcome_law().censored(self.at)

    def denominators(self) -> list[int]:
        return []

    def written(self, number: Numeral, position: Numeral, named: bool) -> str:
        return f"min({self.law.written(number, named)}, {position(self.at)})"


Term: TypeAlias = Summand | Mixed | Censored


class PieceSum(NamedTuple):
    pieces: tuple[Term, ...] = ()
    constant: Fraction = Fraction(0)

    @classmethod
    def of(cls, piece: Summand) -> PieceSum:
        for number in piece.numbers():
            bounded(number)
        return cls((piece,))

    @classmethod
    def mixed(cls, laws: Sequence[PieceSum], masses: Sequence[object]) -> PieceSum:
        mixed = cls((Mixed(tuple(zip(laws, mixing_masses(masses), strict=True))),))
        if mixed.size > MAX_PIECES:
            raise InputError(f"a law may have at most {MAX_PIECES} pieces, in all its mixtures")
        return mixed

    def censored(self, at: Fraction) -> PieceSum:
        return (
            PieceSum((Censored(self, at),)) if self.pieces else PieceSum((), min(self.constant, at))
        )

    @property
    def size(self) -> int:
        """Its pieces, with those inside them."""
        mixed = (
            law for piece in self.pieces if isinstance(piece, Mixed) for law, _ in piece.choices
        )
        return len(self.pieces) + sum(max(law.size, 1) for law in mixed)

    def plus(self, other: PieceSum) -> PieceSum:
        if self.size + other.size > MAX_PIECES:
            raise InputError(f"a step may have at most {MAX_PIECES} pieces")
        return PieceSum(self.pieces + other.pieces, bounded(self.constant + other.constant))

    def times(self, factor: Fraction) -> PieceSum:
        """A factor of 0 leaves no piece."""
        scaled = (piece._replace(scale=bounded(piece.scale * factor)) for piece in self.pieces)
        return PieceSum(tuple(scaled) if factor else (), bounded(self.constant * factor))

    def multiplied(self, other: PieceSum) -> PieceSum:
        if self.pieces and other.pieces:
            raise InputError("a law can be multiplied only by a number")
        return other.times(self.constant) if other.pieces else self.times(other.constant)

    def divided(self, other: PieceSum) -> PieceSum:
        if other.pieces or not other.constant:
            raise InputError(f"this divides by {'a law' if other.pieces else 'zero'}")
        return self.times(1 / other.constant)

    def law(self) -> StepLaw:
        """As the step of a walk."""
        self._refuse_long_moments()
        steps = (piece.step_law().scaled(piece.scale) for piece in self.pieces)
        return sum(steps, StepLaw.constant(self.constant))

    def outcome_law(self) -> OutcomeLaw:
        """As the outcome of a pull."""
        if len(self.pieces) > 1:
            raise InputError("the outcome of a pull cannot be a sum of several laws")
        if not self.pieces:
            return OutcomeLaw.point(self.constant)
        return self.pieces[0].outcome_law().moved(self.pieces[0].scale, self.constant)

    def denominators(self) -> set[int]:
        """Those of the exact moments are products of these."""
        return {self.constant.denominator}.union(*(piece.denominators() for piece in self.pieces))

    def _refuse_long_moments(self) -> None:
        """They are exact, and work on them cannot be interrupted."""
        common = 1
        for denominator in self.denominators():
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
        return all(piece.is_discrete for piece in self.pieces)

    @property
    def resembles_a_mixture(self) -> bool:
        """Whether some pieces of one sign have factors that sum to 1, as masses would."""
        for sign in (1, -1):
            factors = [sign * piece.scale for piece in self.pieces if 0 < sign * piece.scale < 1]
            if sum(factors) == 1:
                return True
        return False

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
