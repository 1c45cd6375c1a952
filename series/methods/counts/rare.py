"""The first L terms for a rare outcome, in time quadratic in K = ⌊Lκ⌋.

With z = β(1 − s), nⱼ = ⌈j/κ⌉ and B(j; n) = Pr(Bin(n, 1 − z) ≤ j),
    Σ_{n≤L} βⁿ·Pr(Kₙ ≤ nκ)/n = Σ_{n≤L} zⁿ/n + Σ_{j≤K} (βs/(1−z))^j·[B(j−1; nⱼ−1) − B(j−1; L)]/j.
"""

import itertools
import math
import operator
from fractions import Fraction

from flint import arb

from exact.balls import ball, log
from series.budget import Budget
from series.methods.counts.crossing import Side
from series.methods.counts.harmonic import harmonic
from series.methods.counts.walk import Partial


def is_rare(side: Side, slope: Fraction, terms: int, bits: int) -> bool:
    return side.law.largest(1) == 1 and terms > max(16 * bits, int(terms * slope) ** 2)


def rare_head(side: Side, slope: Fraction, terms: int, budget: Budget) -> Partial:
    success, discount, most = side.law.mean, side.discount, int(terms * slope)
    quiet = discount * (1 - success)
    gain, at_end = ball(discount * success / (1 - quiet)), _binomial_cdf(terms, 1 - quiet, most)
    total = harmonic(terms, quiet)
    for j in range(1, most + 1):
        budget.check()
        at_entry = _binomial_cdf(math.ceil(j / slope) - 1, 1 - quiet, j - 1)
        total += gain**j * (at_entry[-1] - at_end[j - 1]) / j
    tail = _binomial_cdf(terms, success, most)[-1]
    if side.start:
        return Partial(tail, total)
    return Partial(tail - 1, total - harmonic(terms, discount))


def _binomial_cdf(trials: int, success: Fraction, most: int) -> list[arb]:
    """Pr(Bin(trials, success) ≤ j) for j = 0, …, most."""
    odds, none = ball(success / (1 - success)), (trials * log(1 - success)).exp()
    ratios = (odds * (trials - j) / (j + 1) for j in range(most))
    return list(itertools.accumulate(itertools.accumulate(ratios, operator.mul, initial=none)))
