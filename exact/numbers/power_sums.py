"""Polynomials whose roots are products of other roots, by Newton's identities.

Coefficients fall from the leading one. They are integers or integer polynomials, and every
division is exact. Each function calls `check` now and then, which may raise to stop it.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

Check: TypeAlias = Callable[[], None]


def power_sums(polynomial: Sequence[Any], count: int, check: Check) -> list[Any]:
    """Σ (leading·root)^k for k = 1, …, count."""
    leading, *rest = polynomial
    monic = [c * leading**k for k, c in enumerate(rest)]  # less its leading 1
    sums: list[Any] = []
    for k in range(1, count + 1):
        check()
        earlier = sum(c * s for c, s in zip(monic, reversed(sums), strict=False))
        sums.append(-earlier - (k * monic[k - 1] if k <= len(monic) else 0))
    return sums


def with_power_sums(sums: Sequence[Any], check: Check) -> list[Any]:
    """The monic polynomial of degree d whose roots have these first d power sums."""
    monic = [sums[0] ** 0]
    for k in range(1, len(sums) + 1):
        check()
        monic.append(-sum(c * s for c, s in zip(reversed(monic), sums, strict=False)) / k)
    return monic


def of_products(polynomial: Sequence[Any], n: int, check: Check) -> list[Any]:
    """For g₀·Π(w + wⱼ), the monic polynomial whose roots are g₀ times any n of the wⱼ."""
    degree = len(polynomial) - 1
    if 2 * n > degree:  # a product of n is the constant term over that of the others
        return of_products(polynomial[::-1], degree - n, check)
    leading = polynomial[0]
    if n == 0:
        return [leading**0, -leading]
    count = math.comb(degree, n)
    sums = power_sums([(-1) ** k * c for k, c in enumerate(polynomial)], n * count, check)

    def sum_of_products(k: int) -> Any:
        """The n-th elementary function of the (g₀·wⱼ)^k has n − 1 factors g₀^k too many."""
        elementary = (-1) ** n * with_power_sums(sums[k - 1 :: k][:n], check)[n]
        return elementary / leading ** (k * (n - 1))

    return with_power_sums([sum_of_products(k) for k in range(1, count + 1)], check)
