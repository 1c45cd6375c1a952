"""Weak signals: blocks along the boundary word, at a cost polylogarithmic in the terms.

On a block L < n ≤ M, with R(n) = Σ_{m=n}^{M} βᵐ/m and Δₙ = Xₙ − Xₙ₋₁,
    X_M = X_L + Σ Δₙ,        Σ βⁿ·Xₙ/n = X_L·R(L+1) + Σ Δₙ·R(n).
Δₙ and R(n) are analytic in n and θₙ, so their interpolants are summed by the word's moments.
"""

import math
import operator
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.numbers.balls import ball, error_term, log, precision, total, within

from ...engine.budget import MAX_BYTES, Budget
from ...engine.costs import Price, length
from ...engine.strides import checked
from .crossing import CountMethod, Side
from .harmonic import remainder
from .increments import Increments, SharedWindow, window, window_bytes
from .interpolation import SummandBounds, WordBlock, choose_nodes
from .laws import Count
from .rare import rare_cost, rare_head
from .walk import Partial, step_by_step, walk_cost
from .weights import TABLE_BYTES, BlockRule, BlockRules
from .words import Word, boundary_word, cut

_WINDOW_COPIES = 4  # the weights, and the rows of the SharedWindow


class BlockBits(NamedTuple):
    """The accuracy of one block's `sums`, that of one of its `terms`, and the precision."""

    sums: int
    terms: int
    working: int

    @classmethod
    def choose(cls, count: Count, slope: Fraction, terms: int, bits: int) -> "BlockBits":
        doublings = terms.bit_length()
        sums = bits + 2 * doublings.bit_length()
        largest_count = terms * int(slope + 1)
        working = sums + 3 * largest_count.bit_length() // 2 + count.cancelled_bits + 12
        return cls(sums, sums + doublings, working)


class Blocks(CountMethod):
    name = "blocks"

    def cost(self, bits: int) -> float:
        terms = self.series.terms(bits)
        slope = self.rough_slope
        sides = self.crossing.sides
        head = min(terms, self._head(slope, bits))
        start = sum(
            min(rare_cost(slope, head, bits), walk_cost(side, slope, head, bits)) for side in sides
        )
        if head == terms:
            return self.passes * (Price.block_plan + start)
        words = 2 * terms.bit_length()
        blocks = 1.7 * (terms.bit_length() - head.bit_length() + 1)
        wide = bits + 3 * terms.bit_length()
        rows = (bits + int(terms * slope).bit_length() / 2) / 2.2
        columns = bits / 7 + 2
        moment_bytes = words * 2 * rows * columns * (100 + wide / 3)
        if moment_bytes + TABLE_BYTES + self._kernel_bytes(slope, terms, bits) > MAX_BYTES:
            return math.inf
        values = len(window(sides[0].law, slope, bits))
        per_node = Price.block_node + wide * Price.block_node_bit
        if values > 2:
            per_node += values * Price.block_node_value
        nodes = blocks * rows * columns / (1 + words / 200)  # far blocks need fewer
        products = words * rows * rows * columns
        in_blocks = (nodes * per_node + products * Price.moment_product) * length(wide)
        return self.passes * (Price.block_plan + start + in_blocks)

    def _kernel_bytes(self, slope: Fraction, terms: int, bits: int) -> int:
        laws = [side.law for side in self.crossing.sides]
        sizes = BlockBits.choose(laws[0], slope, terms, bits)
        return _WINDOW_COPIES * sum(
            window_bytes(law, slope, sizes.terms, sizes.working) for law in laws
        )

    def _head(self, slope: Fraction, bits: int) -> int:
        """Where blocks start to pay."""
        sides = self.crossing.sides
        values = max(len(window(side.law, slope, bits)) for side in sides)
        variance = sides[0].law.with_mean(slope).variance
        cheap_steps = 4 * bits * bits if values == 2 else bits * bits // 8
        return max(cheap_steps, 16 * bits + 1, int((24 * values + 2 * bits) / variance))

    def _least_head(self, slope: Fraction, sizes: BlockBits) -> int:
        """Past this, Θ ≤ vx/2 holds on the smallest ellipses of every block.

        On them x ≥ 7L/8 − 1 ≥ 7·head/16 − 1, and Θ is at most 2 more than the window is long.
        """
        sides = self.crossing.sides
        values = max(len(window(side.law, slope, sizes.terms)) for side in sides)
        variance = sides[0].law.with_mean(slope).variance
        return math.ceil(5 * (values + 2) / variance) + 3

    def _pieces(self, slope: Fraction, terms: int, sizes: BlockBits) -> list[tuple[int, Word]]:
        """The words that are summed as blocks, each with its start."""
        head = max(self._head(slope, sizes.sums), self._least_head(slope, sizes))
        if head >= terms:  # a rare event may have so many terms that their word would take minutes
            return []
        return list(cut(boundary_word(slope, terms), head, terms))

    def _side_sums(self, slope: Fraction, terms: int, bits: int, budget: Budget) -> list[arb]:
        sides = self.crossing.sides
        sizes = BlockBits.choose(sides[0].law, slope, terms, bits)
        pieces = self._pieces(slope, terms, sizes)
        head = pieces[0][0] if pieces else terms
        with precision(sizes.working):
            partials = [_sum_head(side, slope, head, sizes.sums, budget) for side in sides]
            if not pieces:
                return [partial.sum for partial in partials]
            kernels = [Increments(side.law, slope, sizes.terms, budget) for side in sides]
            bounds = SummandBounds(kernels, slope)
            blocks = [
                choose_nodes(start, word, bounds, sizes.sums)
                for start, word in checked(pieces, budget)
            ]
            rules = BlockRules(blocks, slope, sizes.sums + 8, budget)
            shared = SharedWindow(kernels, rules.moments.columns, budget)
            for block in blocks:
                rule = rules.of(block)
                rows = _row_sums(rule, shared, slope, budget)
                partials = _advance(partials, sides, block, rule, rows)
            return [
                _with_window_error(partial.sum, kernel, blocks[-1].end)
                for partial, kernel in zip(partials, kernels, strict=True)
            ]


def _sum_head(side: Side, slope: Fraction, terms: int, bits: int, budget: Budget) -> Partial:
    if rare_cost(slope, terms, bits) < walk_cost(side, slope, terms, bits):
        return rare_head(side, slope, terms, budget)
    return step_by_step(side, slope, terms, bits, budget)


def _with_window_error(value: arb, kernel: Increments, terms: int) -> arb:
    """A window that omits ε moves each Xₙ by at most nε, and a sum of K terms by at most Kε."""
    window_error = error_term(terms * kernel.omitted)
    return value + within(window_error)


def _advance(
    partials: list[Partial],
    sides: tuple[Side, Side],
    block: WordBlock,
    rule: BlockRule,
    row_sums: list[list[arb]],
) -> list[Partial]:
    """Carry each side from the start of a block to its end, given its sums at the nodes n."""
    points = [arb(block.start + 1), *rule.ns]
    discounts = {side.discount for side in sides}
    weights = {beta: _harmonic_weights(points, block.end, beta) for beta in discounts}
    error = block.error() + rule.rounding
    tail_error = error_term(error)
    sum_error = error_term(error)
    advanced = []
    for partial, side, rows in zip(partials, sides, row_sums, strict=True):
        at_start, *at_nodes = weights[side.discount]
        change = total(rows) + within(tail_error)  # Σ Δₙ
        weighted = total(map(operator.mul, rows, at_nodes)) + within(sum_error)  # Σ Δₙ·R(n)
        added = partial.tail * at_start + weighted
        advanced.append(Partial(partial.tail + change, partial.sum + added))
    return advanced


def _harmonic_weights(points: list[arb], end: int, discount: Fraction) -> list[arb]:
    """R(n) = τ(n) − τ(M + 1) at each point."""
    rate = -log(discount)
    past_end = remainder(arb(end + 1), rate)
    return [remainder(n, rate) - past_end for n in points]


def _row_sums(
    rule: BlockRule, shared: SharedWindow, slope: Fraction, budget: Budget
) -> list[list[arb]]:
    """For each side and each node n, the weighted sum of Δ(n, θ) over the nodes θ.

    g(t, nκ − θ − i) = e^base·e^(−iη)·e^(−θη)·e^(nκη + tψ), and the sides share the costly e^base.
    """
    kappa = ball(slope)
    tilts = [[(-theta * eta).exp() for theta in rule.thetas] for eta, _ in shared.naturals]
    sums: list[list[arb]] = [[] for _ in tilts]
    for n, up, every in zip(rule.ns, rule.up, rule.every, strict=True):
        budget.check()
        t = n - 1
        line = n * kappa
        parts = shared.parts(t, [line - theta for theta in rule.thetas])
        for side, (eta, psi) in enumerate(shared.naturals):
            at_up, at_every = parts[2 * side : 2 * side + 2]
            from_up_steps = map(operator.mul, up, at_up)
            from_every_step = map(operator.mul, every, at_every)
            at_nodes = map(operator.add, from_up_steps, from_every_step)
            row = total(map(operator.mul, at_nodes, tilts[side]))
            sums[side].append(row * (line * eta + t * psi).exp())
    return sums
