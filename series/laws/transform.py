"""φ(s) = E e^(sX) in balls, and its majorant; see docs/methods/walks.md."""

import math
from collections.abc import Sequence
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term

from .densities import NormalPiece
from .piece import StepPiece


class StepTransform:
    """Of a sum of pieces, at the precision at which it was made."""

    def __init__(self, pieces: Sequence[StepPiece]) -> None:
        self._pieces = pieces
        self._factors = [piece.transform() for piece in pieces]
        self._power = ball(sum((piece.power for piece in pieces), Fraction(0)))
        variances = (piece.variance for piece in pieces if isinstance(piece, NormalPiece))
        self._variance = ball(sum(variances, Fraction(0)))
        self.poles = [pole for piece in pieces if (pole := piece.pole()) is not None]

    def __call__(self, s: acb) -> acb:
        """Continued off the real axis. It is not finite unless it is analytic on the whole ball."""
        found = acb(1)
        for factor in self._factors:
            found *= factor.value(s)
        return found

    def slope(self, s: acb) -> acb:
        """φ′/φ."""
        return sum((factor.slope(s) for factor in self._factors), acb(0))

    def real(self, s: arb) -> arb:
        """For s ≥ 0. It is not finite unless the expectation is."""
        if all(s < pole for pole in self.poles):
            return self(acb(s)).real
        return arb("nan")

    def enclose(self, s: acb) -> acb:
        """On a wide ball, where the pieces may cancel: the mean value form, if it is narrower."""
        plain = self(s)
        if not plain.is_finite():
            return plain
        centre = s.mid()
        off_centre = error_term(self.slope(s) * (s - centre))
        centred = self(centre) * off_centre.exp()
        return centred if centred.is_finite() and centred.rad() < plain.rad() else plain

    def majorant(self, c: arb, height: arb) -> arb:
        """m(y) ≥ |φ(c + iy)| at y = height ≥ 2c, for c ≥ 0 with φ(c) finite. It may exceed 1."""
        return math.prod((piece.majorant(c, height) for piece in self._pieces), start=arb(1))

    def decay(self, height: arb) -> arb:
        """r(Y) = −Y·m′(Y)/m(Y). It never falls, so m(y) ≤ m(Y)·(Y/y)^r(Y) for y ≥ Y."""
        return self._power + 3 * self._variance * height * height / 4


def is_off_the_cut(value: acb) -> bool:
    """Whether a ball of φ surely avoids [1, ∞), the cut of Log(1 − φ)."""
    return bool(value.real < 1 or value.imag > 0 or value.imag < 0)
