"""Count arms, from lists of atoms in doubles; also beside a lattice or an exponential arm."""

import math
from fractions import Fraction

from keener.exact.numbers.balls import precision
from keener.exact.numbers.locks import IMPORTING

from ...control.budget import Budget
from ...control.prices import IMPORT_SECONDS, Price
from ..pair import SINGULAR, Curve, Pair, RiskMethod
from .sources import MOST_ATOMS, MOST_BITS, DelayedMaximum, source_of


class CountRows(RiskMethod):
    name = "rows"
    library = "numpy"

    def __init__(self, pair: Pair) -> None:
        super().__init__(pair)
        self.handicap = pair.queries.patience / 2  # its cost hardly falls with the digits asked for
        self.smooth = DelayedMaximum.of(pair)
        sides = list(pair.sides)
        if self.smooth:  # the atom of its maximum at 0 is listed like any other
            sides[self.smooth.side] = SINGULAR, Fraction(0)
        self.sources = [source_of(*side) for side in sides]
        self.interruptible = all(source.interruptible for source in self.sources)

    def cost(self, bits: int) -> float:
        """Rounding is relative, so it limits only the bits that are not the queries' guard."""
        if bits > MOST_BITS:
            return math.inf
        sizes = [source.size(bits) for source in self.sources]
        roundings = 512 + sum(size.roundings + 2 * math.sqrt(size.atoms) for size in sizes)
        if bits - self.pair.queries.guard + math.log2(roundings) > 51:
            return math.inf
        if sum(size.atoms for size in sizes) > MOST_ATOMS / (1 + self.pair.queries.is_rerun):
            return math.inf
        seconds = sum(size.seconds + size.atoms * Price.row_atom for size in sizes)
        seconds += self.smooth.cost(bits) if self.smooth else 0
        return IMPORT_SECONDS["numpy"] + seconds + self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        atoms = 2000 + sum(source.size(bits).atoms for source in self.sources)
        per_atom = Price.row_atom_horner if self.smooth else Price.row_atom_query
        return self.pair.queries.number * atoms * per_atom

    def curve(self, bits: int, budget: Budget) -> Curve:
        with IMPORTING:
            from .exponential import BesideExponential
            from .listing import listed
            from .sums import Pairs

        with precision(bits + 192 + max(source.guard for source in self.sources)):
            pairs = Pairs(*(listed(source, bits, budget) for source in self.sources))
            return BesideExponential(self.smooth, pairs, bits, budget) if self.smooth else pairs
