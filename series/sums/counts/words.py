"""The boundary as a word of flat and up steps, built from O(log N) concatenations."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly, fmpz_mat

from keener.exact.numbers.balls import ball
from keener.exact.numbers.polynomials import product

from ...engine.budget import Budget

_STRIP_COLUMNS = 40  # Arb multiplies wider matrices in a way that gains nothing from zeros


@dataclass(frozen=True, eq=False, repr=False)
class Word:
    """`length` steps, over which θₙ = nκ − ⌊nκ⌋ changes by `drift`."""

    length: int
    drift: Fraction
    parts: tuple[Word, Word] | None = None

    def __mul__(self, other: Word) -> Word:
        return Word(self.length + other.length, self.drift + other.drift, (self, other))

    def __pow__(self, exponent: int) -> Word:
        power = self
        for bit in bin(exponent)[3:]:
            power *= power
            if bit == "1":
                power *= self
        return power


def boundary_word(slope: Fraction, length: int) -> Word:
    """At least `length` steps of ⌊n·slope⌋, by Euclid's algorithm on the two letters."""
    low = Word(1, slope % 1)  # a flat step; θ never falls over this word
    high = Word(1, slope % 1 - 1)  # an up step; θ falls over this word
    while low.drift and low.length < length:
        if low.drift >= -high.drift:
            low *= high ** min(low.drift // -high.drift, length)
        else:
            copies = -(high.drift // low.drift) - 1
            if copies * low.length >= length:
                break
            high = low**copies * high
    repeats = -(-length // low.length)
    return low**repeats


def cut(word: Word, head: int, terms: int) -> Iterator[tuple[int, Word]]:
    """Consecutive subwords with their starts L, from between head/2 and head to past `terms`.

    None is longer than its L.
    """
    pending = [(0, word)]
    while pending and pending[-1][0] < terms:
        start, piece = pending.pop()
        if start + piece.length <= head:
            continue
        short_enough = piece.length <= start
        late_enough = 2 * start >= head
        if piece.parts is None or (short_enough and late_enough):
            yield start, piece
        else:
            left, right = piece.parts
            pending += [(start + left.length, right), (start, left)]


class WordMoments(NamedTuple):
    """Matrices of Σ (i/length)ᵘ·(θᵢ − θ₀)ᵛ over the up steps, and over every step, of a word."""

    up: arb_mat
    every: arb_mat


class Moments:
    """The sums for u < `rows` and v < `columns`, computed once for each word."""

    def __init__(self, rows: int, columns: int, budget: Budget) -> None:
        self.rows = rows
        self.columns = columns
        self.budget = budget
        self._pascal = arb_mat(_pascal_triangle(rows))
        self._known: dict[Word, WordMoments] = {}

    def of(self, word: Word) -> WordMoments:
        pending = [word]
        while pending:
            current = pending.pop()
            if missing := [part for part in current.parts or () if part not in self._known]:
                pending += [current, missing[0]]
            elif current not in self._known:
                self.budget.check()
                self._known[current] = self._compute(current)
        return self._known[word]

    def _compute(self, word: Word) -> WordMoments:
        return self._of_letter(word) if word.parts is None else self._of_parts(*word.parts)

    def _of_letter(self, letter: Word) -> WordMoments:
        """Its one step has i = 1, and is an up step if θ falls."""
        row = [ball(letter.drift) ** v for v in range(self.columns)]
        every = arb_mat([row] * self.rows)
        up = every if letter.drift < 0 else arb_mat(self.rows, self.columns)
        return WordMoments(up, every)

    def _of_parts(self, left: Word, right: Word) -> WordMoments:
        """In units of the left part's length, the right part starts at 1, and higher by a drift."""
        higher = shift_matrix(ball(left.drift), self.columns, self.columns).transpose()
        to_left_units = _scale_matrix(arb(right.length) / left.length, self.rows)
        to_own_units = _scale_matrix(arb(left.length) / (left.length + right.length), self.rows)

        def joined(first: arb_mat, second: arb_mat) -> arb_mat:
            strips = zip(_strips(first), _strips(second * higher), strict=True)
            sums = (early + self._pascal * (to_left_units * late) for early, late in strips)
            return _side_by_side([to_own_units * strip for strip in sums])

        return WordMoments(*map(joined, self._known[left], self._known[right]))


def _strips(matrix: arb_mat) -> list[arb_mat]:
    if matrix.ncols() <= _STRIP_COLUMNS:
        return [matrix]
    rows = matrix.tolist()
    starts = range(0, matrix.ncols(), _STRIP_COLUMNS)
    return [arb_mat([row[start : start + _STRIP_COLUMNS] for row in rows]) for start in starts]


def _side_by_side(strips: list[arb_mat]) -> arb_mat:
    if len(strips) == 1:
        return strips[0]
    rows = zip(*(strip.tolist() for strip in strips), strict=True)
    return arb_mat([[entry for part in row for entry in part] for row in rows])


def _pascal_triangle(size: int) -> fmpz_mat:
    """The matrix that takes the moments of x to those of 1 + x."""
    return fmpz_mat([[math.comb(u, j) for j in range(size)] for u in range(size)])


def _scale_matrix(scale: arb, size: int) -> arb_mat:
    """The matrix that takes the moments of x to those of scale·x."""
    diagonal = arb_mat(size, size)
    for degree in range(size):
        diagonal[degree, degree] = scale**degree
    return diagonal


def shift_matrix(shift: arb, rows: int, columns: int) -> arb_mat:
    """The matrix that takes the moments of x to those of shift + x, for rows ≤ columns."""
    line = arb_poly([shift, 1])
    power = arb_poly([1])
    zeros = [arb(0)] * columns
    entries: list[arb] = []
    for degree in range(rows):
        entries += power.coeffs() + zeros[degree + 1 :]
        power = product(power, line)
    return arb_mat(rows, columns, entries)
