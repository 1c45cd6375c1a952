"""The masses of a finite law, read and scaled to a sum of 1."""

from collections.abc import Sequence
from fractions import Fraction

from keener.exact.laws.finite import distribution, readable
from keener.exact.numbers.binary import DOUBLE_BITS
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import float_bits, rational

_ROUNDINGS_PER_MASS = 8
_MOST_ROUNDING = Fraction(1, 1000)  # however coarse the floats


def masses_of(
    named: Sequence[tuple[object, object]],
    field: str,
    normalize: bool,
    remedy: str = "for counts or rounded shares set normalize = true",
) -> tuple[Fraction, ...]:
    """Floats that miss a sum of 1 by rounding alone are scaled even without `normalize`."""
    read = [rational(mass, f"{field}[{name}]") for name, mass in named]
    scaled = distribution(read, field)  # it bounds the size of the sum
    total = sum(read, Fraction(0))
    bits = min(filter(None, (float_bits(mass) for _, mass in named)), default=0)
    rounding = (
        min(Fraction(_ROUNDINGS_PER_MASS * len(read), 2**bits), _MOST_ROUNDING) if bits else 0
    )
    if abs(total - 1) > rounding and not normalize:
        raise InputError(f"{field}: the probabilities sum to {readable(total)}, not 1; {remedy}")
    return scaled


def need_scaling(laws: Sequence[Sequence[object]], as_doubles: bool) -> bool:
    """Whether these are laws, of which one sums to 1 only up to the rounding of short floats."""
    if not any(_is_short_float(mass) for law in laws for mass in law):
        return False
    try:
        for law in laws:
            masses_of(list(enumerate(law)), "masses", normalize=False)
    except InputError:
        return False
    return as_doubles or any(sum(rational(mass, "masses") for mass in law) != 1 for law in laws)


def _is_short_float(mass: object) -> bool:
    return (float_bits(mass) or DOUBLE_BITS) < DOUBLE_BITS
