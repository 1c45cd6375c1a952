"""Both arms on one lattice: g1 and g2 depend only on k = ⌈log y/log r⌉, and nothing is truncated.

With a and b the θ1-masses of A's descending and B's ascending ladder heights,
    k ≥ 1:  g1(k) = Σ aⱼ·g1(k−j)                    g2(k) = 1 − Σ aⱼ + Σ aⱼ·rʲ·g2(k−j)
    k ≤ 0:  g1(k) = 1 − Σ bⱼ/rʲ + Σ bⱼ·g1(k+j)      g2(k) = Σ bⱼ/rʲ·g2(k+j)
"""

from fractions import Fraction
from typing import NamedTuple

from flint import arb, arb_mat

from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.balls import ball, precision, total
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.ratios import common_powers

from ..control.budget import MAX_BYTES, Budget
from ..control.method import Inapplicable
from ..control.prices import Price, length
from ..index.roots import Factorisation, roots_cost
from ..index.spitzer import Series
from .pair import Curve, Pair, RiskMethod, ScaledPulls

_LONGEST_STEP = 150  # a query takes powers of a matrix of this order
_MATRICES = 6  # held at once by a solve or a power


class Recursion(NamedTuple):
    """x(k) = constant + Σ weightⱼ·x(k − j), away from the threshold on one side."""

    weights: list[arb]
    constant: arb

    def extend(self, latest_first: list[arb], steps: int) -> arb:
        """The value `steps` further on, by powers of the companion matrix."""
        order = len(self.weights)
        if order == 0:
            return self.constant
        # The state is the last `order` values, latest first, and then a 1.
        state = arb_mat([[x] for x in (*latest_first[:order], arb(1))])
        power = arb_mat(order + 1, order + 1)
        for j, entry in enumerate([*self.weights, self.constant]):
            power[0, j] = entry
        for i in range(1, order):
            power[i, i - 1] = arb(1)
        power[order, order] = arb(1)
        while steps:
            if steps % 2:
                state = power * state
            steps //= 2
            if steps:
                power *= power
        return state[0, 0]


class Solution:
    """The function on the integers that obeys `above` for k ≥ 1 and `below` for k ≤ 0."""

    def __init__(self, above: Recursion, below: Recursion) -> None:
        self.above = above
        self.below = below
        # The equations for the `count` values from k = `first` on are a closed system.
        self.first = 1 - len(above.weights)
        count = len(above.weights) + len(below.weights)
        matrix = arb_mat(count, count)
        constants = arb_mat(count, 1)
        for i in range(count):
            is_above = self.first + i >= 1
            side = above if is_above else below
            direction = -1 if is_above else 1
            matrix[i, i] = arb(1)
            constants[i, 0] = side.constant
            for j, weight in enumerate(side.weights, 1):
                matrix[i, i + direction * j] = -weight
        self.values = matrix.solve(constants, nonstop=True).entries() if count else []

    def at(self, k: int) -> arb:
        position = k - self.first
        if position < 0:
            return self.below.extend(self.values, -position)
        if position >= len(self.values):
            return self.above.extend(self.values[::-1], position - len(self.values) + 1)
        return self.values[position]


class CommonLattice(RiskMethod):
    name = "lattice"
    interruptible = False

    def __init__(self, pair: Pair) -> None:
        super().__init__(pair)
        self.laws: list[LatticeLaw] = [arm.lattice for arm in pair.arms if arm.lattice]
        if len(self.laws) < 2 or any(law.is_wide for law in self.laws):
            raise Inapplicable
        self.ratio, self.strides = _common_ratio(self.laws)
        strided = list(zip(self.strides, self.laws, strict=True))
        self.size = sum(stride * law.span for stride, law in strided)
        self.rises = [stride * (law.span - law.depth) for stride, law in strided]
        if max(self.rises) > _LONGEST_STEP:
            raise Inapplicable
        self.guard = sum(Series(*side).guard for side in pair.sides) + 2 * self.size

    def cost(self, bits: int) -> float:
        sides = zip(self.laws, self.pair.discounts, strict=True)
        roots = sum(roots_cost(law, discount, bits + self.guard) for law, discount in sides)
        return roots + self.size**3 * Price.elimination * length(bits + self.guard)

    def curve(self, bits: int, budget: Budget) -> Curve:
        working = min(bits + self.guard, self._most_bits())
        with precision(working):
            ratio = self.ratio.ball()
            # Under θ1 of the mirrored arm, A's depths have the masses aⱼ·rʲ.
            tilted_a = self._heights(0, budget)
            b = self._heights(1, budget)
            a = [mass / ratio**j for j, mass in enumerate(tilted_a, 1)]
            tilted_b = [mass / ratio**j for j, mass in enumerate(b, 1)]
            budget.check()
            g1 = Solution(Recursion(a, arb(0)), Recursion(b, 1 - total(tilted_b)))
            budget.check()
            g2 = Solution(Recursion(tilted_a, 1 - total(a)), Recursion(tilted_b, arb(0)))

        def shares(y: Fraction) -> ScaledPulls:
            k, on_lattice = self.ratio.ceiling_log(y)
            with precision(working + k.bit_length()):
                first = g1.at(k)
                second = g2.at(k)
                jump = first - g1.at(k + 1) if on_lattice else arb(0)
                return ScaledPulls(
                    *map(Interval.of, (first, second, ball(y) * first + second, jump))
                )

        return shares

    def _most_bits(self) -> int:
        """The precision at which the matrices fill the memory."""
        entries = _MATRICES * (sum(self.rises) + 1) ** 2
        return 8 * (MAX_BYTES // entries - 64)

    def _heights(self, side: int, budget: Budget) -> list[arb]:
        """The masses of the ascending ladder heights 1, 2, … on the common lattice."""
        budget.check()
        stride = self.strides[side]
        heights = Factorisation.of(self.laws[side], self.pair.discounts[side]).ascending_heights()
        masses = [arb(0)] * (stride * len(heights))
        masses[stride - 1 :: stride] = heights
        return masses


def _common_ratio(laws: list[LatticeLaw]) -> tuple[Algebraic, list[int]]:
    """An r of which both arms' ratios are powers, and those powers."""
    first, second = (law.ratio for law in laws)
    if not (laws[0].masses and laws[1].masses) or first.equals(second):
        return (first if laws[0].masses else second), [1, 1]
    if first.rational and second.rational:
        found = common_powers([first.rational, second.rational])
        if found:
            return Algebraic.of(found[0]), found[1]
    raise Inapplicable
