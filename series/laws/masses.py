"""The masses of a law on the whole numbers, as one row."""

import itertools
import math
import operator
from collections.abc import Callable, Sequence

from flint import arb

from keener.exact.numbers.balls import ball

from ..control.budget import Budget, checked
from ..control.method import Inapplicable
from ..numerics.power_series import convolve
from .atoms import ConstantPiece, LatticePiece
from .count import Count
from .law import StepLaw
from .piece import Piece


class MassRow:
    """The masses from the value `least` on, of the event that each count K is at most `last(K)`."""

    def __init__(self, law: StepLaw, last: Callable[[Count], int]) -> None:
        self._choices = []
        self.values = 0  # at least the number of masses that are not 0
        greatest = []
        for part, mass in law.alternatives:
            pieces = [(piece, _values(piece, last)) for piece in part.pieces]
            ends = [sorted((values[0], values[-1])) for _, values in pieces]
            self._choices.append((pieces, sum(low for low, _ in ends), mass))
            self.values += math.prod(len(values) for _, values in pieces)
            greatest.append(sum(high for _, high in ends))
        self.least = min(least for _, least, _ in self._choices)
        self.length = max(greatest) - self.least + 1

    def first(self, length: int, budget: Budget) -> list[arb]:
        found = [arb(0)] * length
        for pieces, least, mass in self._choices:
            row = [ball(mass)]
            for piece, values in checked(pieces, budget):
                own = _row(piece, values, length)
                row = convolve(row, own, 0, min(len(row) + len(own) - 1, length))
            for place, term in zip(range(least - self.least, length), row, strict=False):
                found[place] += term
        return found


def _values(piece: Piece, last: Callable[[Count], int]) -> Sequence[int]:
    """In rising or falling order."""
    match piece:
        case Count(scale=scale):
            return range(0, int(scale) * (last(piece) + 1), int(scale))
        case LatticePiece():
            return list(map(int, piece.values()))
        case ConstantPiece():
            return [int(piece.size().lower)]
    raise Inapplicable


def _row(piece: Piece, values: Sequence[int], length: int) -> list[arb]:
    masses = [arb(1)]
    if isinstance(piece, Count):
        last = len(values) - 1
        ratios = piece.mass_ratios(1, last, last)
        masses = list(itertools.accumulate(ratios, operator.mul, initial=piece.mass(1, last)))[::-1]
    elif isinstance(piece, LatticePiece):
        masses = [chance.ball() for chance in piece.chances()]
    least = min(values)
    row = [arb(0)] * min(max(values) - least + 1, length)
    for value, mass in zip(values, masses, strict=True):
        if value - least < length:
            row[value - least] = mass
    return row
