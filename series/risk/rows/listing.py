"""The heavy atoms of an arm's renewal measure, in arrays of doubles."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from flint import arb

from keener.exact.numbers.balls import ball, error_term, total, within
from keener.exact.numbers.odds import Odds

from ...control.budget import Budget
from ...numerics import doubles
from ...numerics.doubles import UNIT, Floats, Integers, to_float
from ..pair import Totals
from ..renewal import lattice_masses
from .sources import MOST_ATOMS, Line, OnLattice

PART = 2**15  # so many atoms stay in the cache
UNDERFLOW = 2.0**-960  # more than all that underflow can add to one of our sums
_NORMAL = 2.0**-900  # beside a larger mass, underflow is far less than one rounding
_FINE_LATTICE = 2**20  # below this denominator and 2^30 counts, doubles tell heights apart


class Listing:
    """Atoms in the order of their `heights`, each of which is within `margin` of the truth.

    Their tilted `masses`, which are overwritten, have passed through at most so many `roundings`.
    The rest of the measure has the tilted mass `omitted`.
    An atom's exact height is log Π `factors`^`powers(its place)`.
    """

    def __init__(
        self,
        heights: Floats,
        masses: Floats,
        margin: float,
        roundings: float,
        omitted: arb,
        factors: list[Odds],
        powers: Callable[[Integers], list[Integers]],
    ) -> None:
        self.heights, self.margin = heights, margin
        self.factors, self.powers = factors, powers
        tilted = summed(masses, roundings)
        # The masses under the state that the walk rises in, and under the other.
        self.rising, self.falling = masses, np.empty_like(masses)
        for part in parts(len(masses)):
            root = doubles.exp(heights[part] / 2)
            self.falling[part] = masses[part] / root
            self.rising[part] *= root
        self.roundings = roundings + 8 + margin / UNIT
        self.totals = Totals(tilted, summed(self.falling, self.roundings), omitted)


def parts(count: int) -> list[slice]:
    return [slice(first, first + PART) for first in range(0, count, PART)]


def summed(terms: Floats, roundings: float) -> arb:
    """A sum of terms ≥ 0, after k roundings in all, errs by at most e^(ku/(1 − u)) − 1 of it."""
    side = math.isqrt(len(terms)) + 1
    found = math.fsum(np.add.reduceat(terms, np.arange(0, len(terms), side)))
    relative = error_term((arb(roundings + side + 1) * (1 + 2**-20) * UNIT).expm1())
    # Unobservable: no mass that is listed is nearly so small.
    return arb(found) * (1 + within(relative)) + within(arb(error_term(UNDERFLOW)))


def listed(source: Line | OnLattice, bits: int, budget: Budget) -> Listing:
    if isinstance(source, Line):
        return _of_line(source, bits, budget)
    return _of_lattice(source, bits, budget)


def _of_lattice(source: OnLattice, bits: int, budget: Budget) -> Listing:
    law = source.law
    masses, whole = lattice_masses(law, source.discount, source.atoms(bits), budget)
    heights = (np.arange(len(masses)) * to_float(law.spacing())).astype(np.float64)
    within_range = masses[: np.searchsorted(heights, 1000)]
    least = [mass.lower() if mass > _NORMAL else arb(0) for mass in within_range]
    omitted = error_term(whole - total(least)).abs_upper()
    heights = heights[: len(least)]
    margin = 3 * UNIT * heights[-1]
    unit = Odds(((law.ratio.rational or law.base, Fraction(1)),))
    rounded = np.array(list(map(float, least)))
    return Listing(heights, rounded, margin, 2, omitted, [unit], lambda places: [places])


def _of_line(line: Line, bits: int, budget: Budget) -> Listing:
    """The occupation measure of the walk kept positive. Row n has a place for each J."""
    light = line.lightest(bits)
    first, weights = _kernel(line, light / 8, budget)
    kernel = doubles.to_floats(weights)
    slope = line.slope.rational
    if slope is None:
        slope = line.slope.separating_fraction(2**64, with_ties=True)
    top, bottom = slope.as_integer_ratio()

    masses = np.empty(MOST_ATOMS)  # untouched pages take no memory
    row, start, filled, dropped, unfinished = np.ones(1), 0, 0, 0, arb(0)
    offsets, starts = [], []  # of each row: its place in the list, and its least J
    while row.size:
        if filled + row.size > MOST_ATOMS:
            unfinished = error_term(summed(row, 0))
            break
        offsets.append(filled)
        starts.append(start)
        masses[filled : filled + row.size] = row
        filled += row.size
        if not len(starts) % 64 or row.size > 512:
            budget.check()
        start += first
        fallen = max(len(starts) * top // bottom + 1 - start, 0)  # the states with J ≤ n·slope
        row = np.convolve(row, kernel)[fallen:]
        (heavy,) = (row > light).nonzero()
        low, beyond = (int(heavy[0]), int(heavy[-1]) + 1) if heavy.size else (0, 0)
        dropped += row.size - (beyond - low)
        row, start = row[low:beyond], start + fallen + low
    masses = masses[:filled]
    if not masses.min() > _NORMAL:
        raise ArithmeticError("a mass is outside the range of its rounding analysis")

    # A step multiplies by a rounded weight, and adds at most as many terms as there are weights.
    roundings = len(starts) * (len(kernel) + 3)
    rho = line.series.transform(0.5)
    past_the_kernel = error_term((rho - total(weights)).abs_upper() * summed(masses, 0))
    lost = (error_term(dropped * arb(light)) + past_the_kernel + unfinished + UNDERFLOW) * (
        arb(2 * roundings * UNIT).exp()
    )
    omitted = (lost + error_term(lost * rho / (1 - rho))).upper()

    # J − n·slope is a whole number, less the fractional part of n·slope.
    lengths = np.diff([*offsets, filled])
    cuts = [divmod(n * top, bottom) for n in range(len(starts))]
    wholes = [j - place - cut for j, place, (cut, _) in zip(starts, offsets, cuts, strict=True)]
    heights = np.repeat(np.array(wholes, dtype=np.float64), lengths)
    heights += np.arange(filled)
    heights -= np.repeat([rest / bottom for _, rest in cuts], lengths)
    order = np.argsort(heights)
    heights = heights[order]
    masses = masses[order]
    if line.slope.rational is not None and bottom < _FINE_LATTICE and heights[-1] < 2**30:
        (distinct,) = np.diff(heights, prepend=-1).nonzero()
        heights, masses, order = (
            heights[distinct],
            np.add.reduceat(masses, distinct),
            order[distinct],
        )
        roundings += len(starts)
    unit = line.unit.log()
    heights *= to_float(unit)
    drift = len(starts) * unit * (line.slope.ball() - ball(slope))
    margin = float((4 * UNIT * (unit + heights[-1]) + 2 * abs(drift)).upper())
    row_places, row_starts, origins = np.array(offsets), np.array(starts), order.astype(np.int32)

    def powers(places: Integers) -> list[Integers]:
        steps = np.searchsorted(row_places, origins[places], side="right") - 1
        return [steps, row_starts[steps] + origins[places] - row_places[steps]]

    factors = [line.offset, line.unit]
    return Listing(heights, masses, margin, roundings, omitted, factors, powers)


def _kernel(line: Line, light: float, budget: Budget) -> tuple[int, list[arb]]:
    """The least J that is kept, and the weights from there on."""
    sides: list[list[arb]] = [[], []]
    for kept, direction in zip(sides, (-1, 1), strict=True):
        while (weight := line.weight(line.centre + direction * (len(kept) + 1))) > light:
            budget.check()
            kept.append(weight)
    below, above = sides
    return line.centre - len(below), [*reversed(below), line.weight(line.centre), *above]
