"""Types met in the middle. A type c of length n adds (n−1)!·min(Π pᵢ^cᵢ/cᵢ!, Π qᵢ^cᵢ/cᵢ!) to S.

Floats only choose which types to keep. As min(P, Q) ≤ √(PQ), all that is left out lies in
[0, −log(1 − ρ) − the tilted mass kept].
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from flint import arb

from keener.exact.laws.finite import Atom
from keener.exact.numbers.balls import error_term, floor, magnitude, precision, total, up_to
from keener.exact.numbers.ratios import exponent_vectors

from ...arms.listed import FiniteArm
from ...control.budget import Budget
from ...numerics.doubles import Integers
from ..spitzer import Halves, Sums
from .listing import Balls, Group, Selection, TypeList, log_factorials


def sum_over_types(arm: FiniteArm, bits: int, room: int, budget: Budget) -> Sums:
    """`room` is how many types fit in memory."""
    atoms = arm.finite.atoms
    rho = total(step.weight for step in arm.steps())
    depth = _depth(float(rho), len(atoms), bits)
    first, second = _groups(arm, float(rho), depth, room, budget)
    sums, kept = _sum_pairs(atoms, first, second, depth, budget)
    omitted = error_term(-(-rho).log1p() - kept)
    return sums.truncated(len(first.lists) + len(second.lists), omitted)


def _depth(rho: float, outcomes: int, bits: int) -> float:
    """Types lighter than e^−depth total about 2^−bits."""
    return bits * math.log(2) + max(2, outcomes - 1) - math.log(1 - rho)


def _groups(
    arm: FiniteArm, rho: float, depth: float, room: int, budget: Budget
) -> tuple[Group, Group]:
    """The heavy types of the first half of the outcomes, and of the rest."""
    atoms = arm.finite.atoms
    middle = len(atoms) // 2
    # Of an odd number of outcomes, the larger half has nearly all the types.
    first_room = room // 2 if 2 * middle == len(atoms) else room // 6
    first = Selection(atoms[:middle], rho, depth, first_room)
    second = Selection(atoms[middle:], rho, depth, room - first_room)
    keys = _keys(arm, first.longest + second.longest)
    return Group(first, keys[:middle], budget), Group(second, keys[middle:], budget)


def _keys(arm: FiniteArm, longest: int) -> Integers:
    """The steps, scaled and rounded to within 1, so that `longest` of them fit in 62 bits."""
    with precision(128):
        sizes = [step.size for step in arm.steps()]
        scale = arb(2) ** (60 - longest.bit_length() - max(map(magnitude, sizes)))
        return np.array([floor(size * scale + 0.5) for size in sizes], dtype=np.int64)


def _heavy_lengths(first: Group, second: Group, depth: float) -> Iterator[tuple[int, int, int]]:
    """Lengths of the second group, each with the start and stop of the first's to pair it with."""
    logs = log_factorials(len(first.lists) + len(second.lists))
    lengths = np.arange(len(first.lists), dtype=np.int64)
    for length in range(len(second.lists)):
        score = logs[np.maximum(lengths + length - 1, 0)] - logs[lengths] - logs[length]
        score += lengths * first.log_mass + length * second.log_mass
        heavy = np.flatnonzero(score > -depth - 5)
        if len(heavy):
            yield length, int(heavy[0]), int(heavy[-1]) + 1


def _sum_pairs(
    atoms: Sequence[Atom], first: Group, second: Group, depth: float, budget: Budget
) -> tuple[Sums, arb]:
    """The sums over the pairs that are kept, and the tilted mass of those pairs."""
    longest = len(first.lists) + len(second.lists)
    factorials = np.array([arb(0), *map(arb.fac_ui, range(longest))])  # (n − 1)!, and 0 at n = 0
    # All types of the first group in one list, where those of length m start at edges[m].
    joined = TypeList(*map(np.concatenate, zip(*first.lists, strict=True)))
    edges = np.cumsum([0] + [len(types.keys) for types in first.lists], dtype=np.int64)
    tally = _Tally(atoms, budget)
    kept = arb(0)
    for length, start, stop in _heavy_lengths(first, second, depth):
        budget.check()
        part = TypeList(*(column[edges[start] : edges[stop]] for column in joined))
        weights = factorials[start + length : stop + length]
        margin = error_term(stop + length)  # above each pair's length, and so its key's error
        tally.add(part, edges[start:stop] - edges[start], weights, second.lists[length], margin)
        kept += np.dot(weights, np.array(first.tilted[start:stop])) * second.tilted[length]
    return tally.result(), kept


class _Tally:
    """The terms of pairs of types, by the sign of Sₙ."""

    def __init__(self, atoms: Sequence[Atom], budget: Budget) -> None:
        self.vectors = np.array(exponent_vectors([atom.ratio for atom in atoms]), dtype=np.int64)
        self.budget = budget
        self.below = self.tie = self.above = self.undecided = arb(0)

    def add(
        self, part: TypeList, edges: Integers, weights: Balls, partners: TypeList, margin: int
    ) -> None:
        """Every type of `part` with every partner. Keys decide a sign beyond `margin`.

        The types of `part` from edges[m] to the next edge have the factor weights[m].
        """
        # For type i, the partners before low[i] give Sₙ < 0, and those from high[i] give Sₙ > 0.
        low = np.searchsorted(partners.keys, -margin - part.keys)
        high = np.searchsorted(partners.keys, margin + 1 - part.keys)
        zero = np.array([arb(0)])
        p_before = np.concatenate([zero, partners.p.cumsum()])
        q_from = np.concatenate([partners.q[::-1].cumsum()[::-1], zero])
        self.below += np.dot(np.add.reduceat(part.p * p_before[low], edges), weights)
        self.above += np.dot(np.add.reduceat(part.q * q_from[high], edges), weights)
        for i in np.flatnonzero(low < high):
            self.budget.check()
            weight = weights[np.searchsorted(edges, i, side="right") - 1]
            for j in range(low[i], high[i]):
                p = weight * part.p[i] * partners.p[j]
                q = weight * part.q[i] * partners.q[j]
                self._add_close(p, q, np.concatenate([part.counts[i], partners.counts[j]]))

    def _add_close(self, p: arb, q: arb, counts: Integers) -> None:
        if not (counts @ self.vectors).any():
            self.tie += p
        elif p < q:
            self.below += p
        elif q < p:
            self.above += q
        else:
            self.undecided += p.min(q)

    def result(self) -> Sums:
        on_either_side = error_term(self.undecided)
        share = up_to(on_either_side)
        halves = Halves(self.below + share, self.tie, self.above + share)
        return Sums(self.below + self.tie + self.above + self.undecided, halves)
