"""The heavy types of a group of outcomes. Floats only choose which types are kept."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb
from numpy.typing import NDArray

from keener.exact.laws.finite import Atom
from keener.exact.numbers.balls import ball, total

from ...arms.listed import tilted_mass
from ...control.budget import Budget
from ...numerics.doubles import Floats, Integers, product

Balls: TypeAlias = NDArray[Any]

_TYPES_PER_LENGTH = 4  # the memory of a length's arrays and powers, counted in types


class TypeList(NamedTuple):
    """Types c, with Π pᵢ^cᵢ/cᵢ! and Π qᵢ^cᵢ/cᵢ!. A key is within Σ cᵢ of the type's scaled Sₙ."""

    counts: Integers
    keys: Integers
    p: Balls
    q: Balls


class Selection:
    """The types of some outcomes that, with all their partners, weigh about e^−depth or more."""

    def __init__(self, atoms: Sequence[Atom], rho: float, depth: float, room: int) -> None:
        """`room` is how many types fit in memory."""
        self.atoms = atoms
        self.depth = depth
        self.room = room
        tilted = [tilted_mass(atom) for atom in atoms]
        self.log_mass = float(total(tilted).log())
        self.log_shares = np.array([float(weight.log()) for weight in tilted]) - self.log_mass
        self.decay = math.log(1 - rho + math.exp(self.log_mass)) - self.log_mass
        self.longest = min(int(depth / self.decay) + 1, room // _TYPES_PER_LENGTH)

    def by_length(self) -> Iterator[Integers]:
        """At least one type of each length from 0, up to `longest` or until the room is full."""
        logs = log_factorials(self.longest)
        held = 0
        for length in range(self.longest + 1):
            counts = _compositions(length, len(self.atoms))
            score = logs[length] - logs[counts].sum(axis=1) + product(counts, self.log_shares)
            counts = counts[score >= min(length * self.decay - self.depth, score.max())]
            yield counts
            held += len(counts) + _TYPES_PER_LENGTH
            if held > self.room:
                return


class Group:
    """For each length, the selected types sorted by key, and the sum of their tilted masses."""

    def __init__(self, selection: Selection, keys: Integers, budget: Budget) -> None:
        atoms = selection.atoms
        longest = selection.longest
        p_powers = [_scaled_powers(ball(atom.p), longest, budget) for atom in atoms]
        q_powers = [_scaled_powers(ball(atom.q), longest, budget) for atom in atoms]
        tilted_powers = [_scaled_powers(tilted_mass(atom), longest, budget) for atom in atoms]
        self.log_mass = selection.log_mass
        self.lists: list[TypeList] = []
        self.tilted: list[arb] = []
        for selected in selection.by_length():
            budget.check()
            counts = selected[np.argsort(selected @ keys)]
            p = _masses(p_powers, counts)
            q = _masses(q_powers, counts)
            self.lists.append(TypeList(counts, counts @ keys, p, q))
            self.tilted.append(_masses(tilted_powers, counts).sum())


def log_factorials(longest: int) -> Floats:
    return np.array([math.lgamma(c + 1) for c in range(longest + 1)])


def _compositions(length: int, parts: int) -> Integers:
    """Every way to write `length` as an ordered sum of `parts` counts."""
    counts = np.array([[length]], dtype=np.int64)
    for _ in range(parts - 1):  # split the last count in two, in every way
        ways = counts[:, -1] + 1
        taken = np.arange(ways.sum(), dtype=np.int64) - np.repeat(ways.cumsum() - ways, ways)
        counts = np.repeat(counts, ways, axis=0)
        counts = np.column_stack([counts[:, :-1], taken, counts[:, -1] - taken])
    return counts


def _scaled_powers(weight: arb, longest: int, budget: Budget) -> Balls:
    """weight^c/c! for c = 0, …, longest."""
    powers = [arb(1)]
    for c in range(1, longest + 1):
        if c % 256 == 0:
            budget.check()
        powers.append(powers[-1] * weight / c)
    return np.array(powers)


def _masses(powers: list[Balls], counts: Integers) -> Balls:
    """Π weightᵢ^cᵢ/cᵢ! for each type c."""
    masses: Balls = np.prod([table[counts[:, i]] for i, table in enumerate(powers)], axis=0)
    return masses
