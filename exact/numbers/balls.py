"""The bridge between fractions and Arb's balls, and the guard on Arb's precision."""

import math
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import TypeVar

from flint import arb, ctx, fmpq

from .locks import in_forked_child
from .rationals import to_fraction

Bound = TypeVar("Bound")


class _PrecisionGuard:
    """The lock on Arb's precision, and what its holder must restore. The first is the user's."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.saved: list[int] = []

    def after_fork(self) -> None:
        """If another thread held the lock, it is gone, and we undo what it did."""
        if self.lock.acquire(blocking=False):
            self.lock.release()
            return
        if self.saved:
            ctx.prec = self.saved[0]
        self.lock = threading.RLock()
        self.saved = []


_GUARD = _PrecisionGuard()
in_forked_child(_GUARD.after_fork)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`. Arb's precision is process-wide, so one thread at a time holds it."""
    with _GUARD.lock:
        _GUARD.saved.append(ctx.prec)
        try:
            ctx.prec = bits
            yield
        finally:
            ctx.prec = _GUARD.saved[-1]
            _GUARD.saved.pop()


def ball(number: Fraction | int) -> arb:
    return arb(number.numerator) / number.denominator


def log(number: Fraction) -> arb:
    """The logarithm, with full relative accuracy near 1 too."""
    top, bottom = number.as_integer_ratio()
    return (arb(top - bottom) / bottom).log1p() if 2 * top > bottom else ball(number).log()


def error_term(bound: Bound) -> Bound:
    """Marks a term that a proof needs. The mutation run makes each zero, and a test must fail."""
    return bound


def up_to(bound: arb) -> arb:
    """A ball that holds [0, bound]."""
    return arb(0).union(bound)


def within(bound: arb) -> arb:
    """A ball that holds [−bound, bound]."""
    return arb(0, bound.abs_upper())


def inverse_expm1(value: arb) -> arb:
    """1/(e^value − 1) for a positive value, however large."""
    return (-value).exp() / -(-value).expm1()


def total(balls: Iterable[arb]) -> arb:
    return sum(balls, arb(0))


def narrower(new: arb, old: arb) -> arb:
    """Of two balls round one value. One that is not finite says nothing."""
    return new if new.is_finite() and not (old.is_finite() and old.rad() < new.rad()) else old


def midpoint(value: arb) -> Fraction:
    mantissa, exponent = value.mid().man_exp()
    return to_fraction(mantissa * fmpq(2) ** int(exponent))


def ends(value: arb) -> tuple[Fraction, Fraction]:
    """The ends of a finite ball, rounded outward to the working precision."""
    return midpoint(value.lower()), midpoint(value.upper())


def magnitude(value: arb) -> int:
    """The least e with |midpoint| < 2^e, for a midpoint other than zero."""
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa.bit_length() + exponent)


def floor(value: arb) -> int:
    """The floor of the midpoint."""
    if abs(value.mid()) < 1:  # as a fraction, a tiny one could fill the memory
        return -1 if value.mid() < 0 else 0
    return math.floor(midpoint(value))
