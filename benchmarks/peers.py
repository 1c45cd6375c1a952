"""One way each to get W for Bernoulli p against q:  python benchmarks/peers.py NAME P Q DIGITS

Each prints its value, or with --time the seconds of the call once its libraries are loaded.
All but nsum stop where the Chernoff tail is below 10^−DIGITS.
"""

import math
import sys
import time
from fractions import Fraction


def boundary(p, q, digits):
    """The slope κ of the boundary, for p > q, and the number of terms."""
    slope = math.log((1 - q) / (1 - p)) / math.log(p * (1 - q) / (q * (1 - p)))
    chernoff = slope * math.log(slope / p) + (1 - slope) * math.log((1 - slope) / (1 - p))
    nats = digits * math.log(10)
    return slope, math.ceil((nats - math.log(nats) + 1) / chernoff)  # the tail is e^−x/x at x = NC


def keener_index(p, q, digits):
    import keener

    return keener.index(keener.Bernoulli(p, q), digits=digits)


def scipy_sum(p, q, digits):
    import numpy as np
    from scipy.special import betainc

    p, q = float(p), float(q)
    slope, terms = boundary(p, q, digits)
    n = np.arange(1.0, terms + 1)
    k = np.floor(n * slope)
    return math.exp(-np.sum((betainc(n - k, k + 1, 1 - p) + betainc(k + 1, n - k, q)) / n))


def mpmath_term(p, q, digits):
    import mpmath

    mpmath.mp.dps = digits + 5
    p, q = (mpmath.mpf(x.numerator) / x.denominator for x in (p, q))
    slope = mpmath.log((1 - q) / (1 - p)) / mpmath.log(p * (1 - q) / (q * (1 - p)))

    def term(n):
        k = mpmath.floor(n * slope)
        below = mpmath.betainc(n - k, k + 1, 0, 1 - p, regularized=True)
        return (below + mpmath.betainc(k + 1, n - k, 0, q, regularized=True)) / n

    return mpmath, term


def betainc_sum(p, q, digits):
    mpmath, term = mpmath_term(p, q, digits)
    return mpmath.exp(-mpmath.fsum(map(term, range(1, boundary(p, q, digits)[1] + 1))))


def nsum(p, q, digits):
    mpmath, term = mpmath_term(p, q, digits)
    return mpmath.exp(-mpmath.nsum(term, [1, mpmath.inf]))


def dp_accounting(p, q, digits):
    """The n-th term is 1 − δ at ε = 0 for n compositions, at the default discretisation."""
    from dp_accounting.pld.privacy_loss_distribution import from_two_probability_mass_functions

    first, second = ({0: math.log(1 - s), 1: math.log(s)} for s in (p, q))
    step = composed = from_two_probability_mass_functions(second, first)
    total = 0.0
    for n in range(1, boundary(p, q, digits)[1] + 1):
        total += (1 - composed.get_delta_for_epsilon(0)) / n
        composed = composed.compose(step)
    return math.exp(-total)


PEERS = {
    peer.__name__: peer for peer in (keener_index, scipy_sum, betainc_sum, nsum, dp_accounting)
}

if __name__ == "__main__":
    name, first, second, digits, *timed = sys.argv[1:]
    if timed:
        PEERS[name](Fraction("0.52"), Fraction("0.5"), 3)  # another arm, to load the libraries
    start = time.process_time()
    value = PEERS[name](Fraction(first), Fraction(second), int(digits))
    print(time.process_time() - start if timed else value)
