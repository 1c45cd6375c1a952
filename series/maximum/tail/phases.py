"""P(M > x) for a walk that rises only through exponential phases; see docs/methods/tail.md.

With D = Π(1 − scale·u), N = D·e^−A is a polynomial, and the tail's transform is R/N.
"""

import math
from fractions import Fraction

from flint import arb, arb_mat

from keener.exact.numbers.balls import ball, magnitude, precision

from ...control.budget import Budget
from ...control.method import Inapplicable
from ...control.prices import Price, length
from ...factor.wiener_hopf import FactorContour
from ...numerics.power_series import long_exponential, times
from .problem import TailCurve, TailMethod, TailProblem

MOST_PHASES = 20


class RationalCurve(TailCurve):
    """Minus the leading coefficient of R(u)·e^(−ux) mod N, for a monic N."""

    def __init__(self, numerator: list[arb], denominator: list[arb], unit: Fraction) -> None:
        degree = len(numerator)
        self.unit = unit
        self.numerator = arb_mat([numerator])
        self.times_u = arb_mat(degree, degree)  # row k is u^(k+1) mod N
        for k in range(degree):
            self.times_u[degree - 1, k] = -denominator[k]
        for k in range(degree - 1):
            self.times_u[k, k + 1] = 1

    def at(self, x: Fraction) -> arb:
        remainder = self.numerator * (self.times_u * -ball(x / self.unit)).exp()
        return -remainder[0, remainder.ncols() - 1]


class RisingPhases(TailMethod):
    name = "phases"

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        with precision(64):
            if (scales := problem.law.rising_phases(MOST_PHASES)) is None:
                raise Inapplicable
            self.scales = scales
            self.unit = min(self.scales)  # lengths are counted in it, so no rate exceeds 1
            self.octaves = max(0, -magnitude(problem.root * ball(self.unit)))
        self.squarings = int(problem.farthest / self.unit).bit_length()
        self.contour = FactorContour(problem.law, Budget(math.inf), order=len(self.scales) - 1)

    def accuracy(self, bits: int) -> int:
        """The kth Taylor coefficient of A is about γ^−k, and most of it cancels in N."""
        return bits + 8 + self.squarings + (len(self.scales) - 1) * (self.octaves + 6)

    def _contour_bits(self, bits: int) -> int:
        """The contour's errors shrink with L(c), which is small if the walk seldom rises."""
        return max(self.accuracy(bits) + min(magnitude(self.problem.saddle.size), 0), 1)

    def working_bits(self, bits: int) -> int:
        return self.accuracy(bits) + 32 + 4 * self.squarings

    def cost(self, bits: int) -> float:
        return self.contour.cost(self._contour_bits(bits)) + self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        products = self.problem.evaluations * len(self.scales) ** 3
        return products * Price.matrix_product * length(self.working_bits(bits))

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        upper = self.contour.run(self._contour_bits(bits), budget).upper
        exponent = [-term / ball(self.unit) ** k for k, term in enumerate(upper)]
        poles = self._poles()
        leading = poles[-1]
        zeros = [*times(poles, long_exponential(exponent, budget)), leading]  # N
        residues = [zeros[0] * d - n for d, n in zip(poles[1:], zeros[1:], strict=True)]  # R
        return RationalCurve(
            [term / leading for term in residues], [term / leading for term in zeros], self.unit
        )

    def _poles(self) -> list[arb]:
        """The coefficients of D."""
        found = [Fraction(1)]
        for scale in self.scales:
            pairs = zip([*found, Fraction(0)], [Fraction(0), *found], strict=True)
            found = [same - scale / self.unit * lower for same, lower in pairs]
        return [ball(term) for term in found]
