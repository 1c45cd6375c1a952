"""The half-series, from a sandwich of the jump v(x) = e^(x/2)·1{x < 0}. A digit costs tenfold.

With C the centre of the sandwich, Δ the Fejér sum, and A the aliasing,
    C − Δ/2 − A ≤ N ≤ C + Δ/2,        m₀ ≤ Z ≤ m₀ + Δ.
Mirroring the arm changes the sign of the odd part of C, and gives G.
"""

import contextlib

from flint import arb

from keener.exact.numbers.balls import error_term, up_to, within

from ...control.budget import Budget, OutOfTime, Rounds
from ...fourier.formula import COLUMNS
from ...fourier.kink import Extremals, aliasing, long_period
from ...numerics import doubles
from ..spitzer import Halves, Sums
from .spectrum import MOST_PAIRS, Frequencies, Spectrum, block_sum

_PILOT_ROWS = 256


def half_series(spectrum: Spectrum, ties_possible: bool, bits: int, budget: Budget) -> Sums:
    """Longer and longer runs, until one is narrow enough, gains nothing or is out of time."""
    period = long_period(spectrum.transform, bits)
    rounds = Rounds(budget)

    def run(rows: int) -> Halves:
        with rounds.timed(spectrum.seconds(rows * COLUMNS, 0)):
            return bracket(spectrum, Frequencies(period, rows * COLUMNS), budget)

    rows = _PILOT_ROWS
    halves = run(rows)
    with contextlib.suppress(OutOfTime):
        while (excess := float(halves.below.rad()) * 2**bits) > 1:
            growth = _growth(spectrum, rows, excess, rounds)
            if growth < 1.5:
                break
            rows = int(rows * growth)
            earlier_radius = halves.below.rad()
            budget.charge(spectrum.seconds(rows * COLUMNS, 0))
            halves = run(rows)
            if halves.below.rad() > 0.9 * earlier_radius:
                break
    return Sums.of_halves(halves if ties_possible else halves._replace(tie=arb(0)))


def _growth(spectrum: Spectrum, rows: int, excess: float, rounds: Rounds) -> float:
    """By what factor to lengthen a run whose result was `excess` times too wide."""
    wanted = 1.2 * excess + 1
    affordable = 0.7 * rounds.affordable / spectrum.seconds(rows * COLUMNS, 0)
    allowed = MOST_PAIRS / COLUMNS / rows
    return min(wanted, 64, affordable, allowed)


def bracket(spectrum: Spectrum, frequencies: Frequencies, budget: Budget) -> Halves:
    size = frequencies.size
    if not 8 <= frequencies.period <= 4 * size:
        raise ArithmeticError("a period is outside the range of its rounding analysis")
    even, odd, fejer, sample_error = _weighted_sums(spectrum, frequencies, budget)
    # For P ≥ 8 and a ≤ 1 the weights of C sum to at most 6 + log n, and those of Δ to at most 2.
    centre_rounding = error_term(sample_error * (6 + arb(size).log()))
    fejer_rounding = error_term(2 * sample_error)
    width = 2 * fejer / size + fejer_rounding
    half_width = error_term(width / 2)
    ties_left = error_term(width)
    aliased = error_term(aliasing(spectrum.transform, frequencies.period))
    error = within(half_width + centre_rounding) - up_to(aliased)
    return Halves(
        below=(even - odd) / size + error,
        tie=spectrum.tie_mass + up_to(ties_left),
        above=(even + odd) / size + error,
    )


def _weighted_sums(
    spectrum: Spectrum, frequencies: Frequencies, budget: Budget
) -> tuple[arb, arb, arb, arb]:
    """Σ U·g, Σ O·σ and Σ (1 − τ)·g, with term 0 halved, and the largest error of a sample."""
    extremals = Extremals(*map(doubles.to_float, frequencies.extremals()))
    sinh, cosh, slope = extremals
    even = odd = fejer = sample_error = arb(0)
    for block in spectrum.blocks(frequencies, 0, budget):
        s = block.sine
        c = block.cosine
        tau = block.tau
        near, far = block.g
        turn_near, turn_far = block.logarithms.imag().reshape(block.g.shape)
        if block.start == 0:
            near[0, 0] /= 2
        rest = 1 - tau
        _, upper = extremals.pair(near, far, rest, tau, s, c)
        skew = c * (rest * turn_near + tau * turn_far)
        skew += slope * cosh / sinh * s * (turn_near - turn_far)
        even += block_sum(upper)
        odd += block_sum(s * skew / (sinh * sinh + s * s))
        fejer += block_sum(rest * near + tau * far)
        sample_error = sample_error.max(block.error)
    return even, odd, fejer, sample_error
