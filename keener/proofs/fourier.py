"""The sizes of a `fourier` witness: its bits, its k, and the samples of each grid.

The checker's tail bounds are imitated in floats, from the engine's transform. It trusts none of it.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

from flint import acb, arb

from keener.exact.numbers.balls import precision
from keener.exact.numbers.locks import cached_property
from keener.proofs import checker
from keener.series.arms.arm import ArmLaw
from keener.series.index.spitzer import Series

_PILOT_DIGITS = 3.0  # past which work is estimated: it grows as the root of 1/width
_MOST_DIGITS = 12
_TAILS_SHARE = 0.8  # of the width; the aliases take a tenth, and the rest is spare

# The exponentials and logarithms in one sample, where they are more than the final logarithm.
_SERIES = {"geometric": 3, "poisson": 2, "normal": 2, "exponential": 3, "gamma": 3}


class GridTail:
    """One of the sums T and D, with the bound on its tail after `count` samples."""

    def __init__(self, g: Callable[[int], float], number: int, k: int, sign: int) -> None:
        self._g = g
        self._stride = 1 << number
        self._spacing = self._stride / k
        self._sign = sign
        self._inner = 0.0
        self._square = 0.0  # A_m
        self._largest = 0.0
        self.count = 0
        self.lengthen(math.ceil(Fraction(k, self._stride)))

    def lengthen(self, more: int) -> None:
        for j in range(self.count, self.count + more):
            self._inner += self._g(j * self._stride) * (2 * self._sign**j if j else 1)
            self._square += self._inner
            self._largest = max(self._largest, self._square)
        self.count += more
        self.tail = 11 * self._largest / (2 * math.pi * self._spacing * self.count**3)


class FourierSizes:
    """For one arm and discount. `digits` asks for a relative width of 10^-digits."""

    def __init__(self, data: checker.Data, law: ArmLaw, discount: Fraction) -> None:
        self._data = data
        self._law = law
        self._discount = discount
        self._chosen: dict[float, tuple[dict[str, Any], float]] = {}

    def witness(self, digits: float) -> dict[str, Any]:
        witness, _ = self._choice(digits)
        return dict(witness)

    def work(self, digits: float) -> float:
        """An estimate in the checker's units."""
        if digits > _MOST_DIGITS or 3 * self._bits(digits) >= checker.MAX_BITS:
            return math.inf
        pilot = min(digits, _PILOT_DIGITS)
        _, samples = self._choice(pilot)
        return self._work_of(samples * math.sqrt(10 ** (digits - pilot)), self._bits(digits))

    def _choice(self, digits: float) -> tuple[dict[str, Any], float]:
        if digits not in self._chosen:
            with precision(self._bits(digits)):
                self._chosen[digits] = self._choose(10**-digits, self._bits(digits))
        return self._chosen[digits]

    def _choose(self, width: float, bits: int) -> tuple[dict[str, Any], float]:
        """The witness and its number of distinct samples. The worst grid is lengthened."""
        mass = self._g(arb(0)) + 1
        k = math.ceil(math.log(20 * mass / width + 1, 4))

        @cache
        def g(m: int) -> float:
            return self._g(arb(m) / k)

        depth = math.ceil(math.log2(20 * mass * k / width))
        grids = [
            GridTail(g, number, k, 1 if number == depth else -1) for number in range(depth + 1)
        ]
        while sum(grid.tail for grid in grids) > _TAILS_SHARE * width:
            if self._work_of(g.cache_info().currsize, bits) > checker.MAX_WORK:
                break
            worst = max(grids, key=lambda grid: grid.tail / grid.count)
            worst.lengthen(1 + worst.count // 8)
        counts = [grid.count for grid in grids]
        witness = {"method": "fourier", "bits": bits, "k": k, "counts": counts}
        return witness, g.cache_info().currsize

    def _g(self, t: arb) -> float:
        beta = self._discount
        phi = self._law.transform(acb(0.5, t))
        return -float(abs(1 - phi * beta.numerator / beta.denominator).log())

    def _bits(self, digits: float) -> int:
        """For the width, and again for the last grid's angles, beside what the arm loses."""
        return math.ceil(2 * digits * math.log2(10)) + self._lost_bits

    @cached_property
    def _lost_bits(self) -> int:
        """To the gap 1 − βρ, and to parameters that multiply an error."""
        guard = Series(self._law, self._discount).guard
        return guard + 20 + math.ceil(_magnifier(self._data)).bit_length()

    def _work_of(self, samples: float, bits: int) -> float:
        family = self._data["family"]
        per_series = bits // 8 + 12
        outcomes = 2
        if family in ("categorical", "lattice"):
            outcomes = len(self._data["theta1" if family == "categorical" else "steps"])
        for_trials = 2 * int(self._data.get("trials", 1)).bit_length()
        per_sample = per_series * _SERIES.get(family, 1) + 1.5 * outcomes + for_trials
        products = samples * per_sample + 8 * outcomes * per_series
        work = checker.PRODUCT_WORK * products + 1.5 * checker.SAMPLE_WORK * samples
        return checker.cost(math.ceil(work), 2 * bits)


def _magnifier(arm: checker.Data) -> Fraction:
    """About how much the formula for φ enlarges an error."""
    if arm["family"] in ("categorical", "lattice"):
        return Fraction(1)
    p, q, third = checker.parameters(arm)
    match arm["family"]:
        case "geometric":
            return 1 / (p * q)
        case "poisson":
            return p + q
        case "normal":
            return ((p - q) / third) ** 2
        case "exponential" | "gamma":
            return third * max(p / q, q / p)
    return third
