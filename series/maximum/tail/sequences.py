"""Power series as lists of balls. Arb's own would multiply by the unsafe product."""

from flint import arb, arb_poly

from keener.exact.numbers.balls import total
from keener.exact.numbers.polynomials import product

from ...control.budget import Budget

_SHORT = 24  # terms, up to which a plain sum is quicker than a product


def convolve(first: list[arb], second: list[arb], start: int, stop: int) -> list[arb]:
    """The terms of the product from `start` up to `stop`."""
    whole = product(arb_poly(first[:stop]), arb_poly(second[:stop]))
    return [whole[n] for n in range(start, stop)]


def exponential(series: list[arb], budget: Budget) -> list[arb]:
    """y = exp(a), from n·yₙ = Σ k·aₖ·yₙ₋ₖ. Each half of a range is finished before the next."""
    slopes = [k * term for k, term in enumerate(series)]
    result = [series[0].exp()] + [arb(0)] * (len(series) - 1)

    def finish(start: int, stop: int) -> None:
        """On entry, `result` holds the part of each sum that comes from before `start`."""
        budget.check()
        if stop - start <= _SHORT:
            for n in range(max(start, 1), stop):
                recent = total(slopes[n - i] * result[i] for i in range(start, n))
                result[n] = (result[n] + recent) / n
            return
        middle = (start + stop) // 2
        finish(start, middle)
        shares = convolve(result[start:middle], slopes, middle - start, stop - start)
        for n, share in enumerate(shares, middle):
            result[n] += share
        finish(middle, stop)

    finish(0, len(series))
    return result


def doubled_renewals(renewals: list[arb], masses: list[arb]) -> list[arb]:
    """Twice as many terms of 1/(1 − Σ masses[j]·z^j). Nothing is subtracted, so errors stay small.

    A path into the new half enters it by one step from the old half, and then starts afresh.
    """
    length = len(renewals)
    entries = convolve(renewals, masses, length, 2 * length)
    return renewals + convolve(entries, renewals, 0, length)
