"""Positive real algebraic numbers: a minimal polynomial and an isolating interval."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import acb, arb, ctx, fmpq, fmpq_poly, fmpz, fmpz_poly

from . import symbolic
from .balls import ball, ends, log, precision
from .polynomials import irreducible_factors
from .power_sums import Check, power_sums, with_power_sums
from .rationals import height, text, to_fmpq, to_fraction

MAX_DEGREE = 256
_MAX_POLYNOMIAL_BITS = 10**7


@dataclass(frozen=True, repr=False)
class Algebraic:
    """The only root in [lower, upper] of an irreducible integer polynomial."""

    coefficients: tuple[int, ...]  # from the constant term up; the last is positive
    lower: Fraction
    upper: Fraction

    @classmethod
    def of(cls, number: Fraction) -> Algebraic:
        return cls((-number.numerator, number.denominator), number, number)

    @classmethod
    def root(cls, polynomial: fmpq_poly, lower: Fraction, upper: Fraction) -> Algebraic:
        """The root of an irreducible polynomial that has just one in [lower, upper]."""
        integral = (polynomial / polynomial.leading_coefficient()).numer()
        coefficients = tuple(map(int, integral.coeffs()))
        if len(coefficients) == 2:
            return cls.of(Fraction(-coefficients[0], coefficients[1]))
        return cls(coefficients, lower, upper)

    @classmethod
    def among_roots(cls, polynomial: fmpq_poly, value: Callable[[], arb]) -> Algebraic:
        """The positive root that `value` encloses at any working precision."""
        factors = [factor for factor, _ in irreducible_factors(polynomial)]
        bits = 128
        while factors:
            with precision(bits):
                root = value()
                factors = [factor for factor in factors if factor.numer()(root).contains(0)]
                if len(factors) == 1 and (found := cls._isolated(factors[0], root)):
                    return found
            bits *= 2
        raise ArithmeticError("FLINT multiplied polynomials wrongly")

    @classmethod
    def _isolated(cls, polynomial: fmpq_poly, value: arb) -> Algebraic | None:
        """The root in `value`, if the polynomial is provably monotone on a short interval there."""
        if not value > 0:
            return None
        lower, upper = ends(value)
        slope = polynomial.numer().derivative()
        for digits in (6, 20, ctx.prec // 8):
            unit = Fraction(10) ** (math.floor(float(value.mid().log()) / math.log(10)) - digits)
            start = math.floor(lower / unit) * unit
            stop = math.ceil(upper / unit) * unit
            if start > 0 and not slope(ball(start).union(ball(stop))).contains(0):
                return cls.root(polynomial, start, stop)
        return None

    @property
    def degree(self) -> int:
        return len(self.coefficients) - 1

    @property
    def rational(self) -> Fraction | None:
        return self.lower if self.degree == 1 else None

    @property
    def polynomial(self) -> fmpq_poly:
        return fmpq_poly(list(self.coefficients))

    def narrowed(self, bits: int) -> tuple[Fraction, Fraction]:
        """Ends of relative distance at most 2^−bits, by secant steps that proved signs confirm."""
        polynomial = self.polynomial.numer()
        lower = to_fmpq(self.lower)
        upper = to_fmpq(self.upper)

        def value(point: fmpq, working: int = bits + 64) -> fmpq:
            """Close to the polynomial's value, and of its sign. It has no rational root."""
            with precision(working):
                found = polynomial(arb(point))
            if found.rel_accuracy_bits() > 8:
                return found.mid().fmpq()
            return value(point, 2 * working)

        gain = 2  # the bits that the next secant step tries for
        while (excess := int(((upper - lower) * 2**bits / lower).floor())) > 0:
            cells = 2 ** min(gain, excess.bit_length())
            width = (upper - lower) / cells
            left = value(lower)
            right = value(upper)
            start = lower + (cells * left / (left - right)).floor() * width
            if value(start) * value(start + width) < 0:  # the secant found the root's cell
                lower = start
                upper = start + width
                gain *= 2
                continue
            middle = (lower + upper) / 2
            if left * value(middle) < 0:
                upper = middle
            else:
                lower = middle
            gain = max(2, gain // 2)
        return to_fraction(lower), to_fraction(upper)

    def ball(self) -> arb:
        lower, upper = self.narrowed(ctx.prec)
        return ball(lower).union(ball(upper))

    def log(self) -> arb:
        """With full relative accuracy near 1 too."""
        extra = 32
        while True:
            lower, upper = self.narrowed(ctx.prec + extra)
            if upper - lower <= min(abs(lower - 1), abs(upper - 1)) / 2**ctx.prec:
                return log(lower).union(log(upper))
            extra *= 4

    def conjugates(self) -> list[acb]:
        """All roots of the minimal polynomial, this one first."""
        value = acb(self.ball())
        others = [root for root in roots(self.polynomial) if not root.overlaps(value)]
        if len(others) == self.degree - 1:
            return [value, *others]
        with precision(2 * ctx.prec):
            return self.conjugates()

    def from_inverse_powers(self, value: fmpq_poly, check: Callable[[], None]) -> fmpq_poly:
        """A polynomial in 1/x, as the polynomial in x of least degree that is equal to it here.

        By Horner's rule, which holds no more than the result. It calls `check` at each step.
        """
        minimal = fmpz_poly(list(self.coefficients))
        constant = minimal[0]
        *higher, lowest = reversed(value.numer().coeffs() or [fmpz(0)])
        top = fmpz_poly()
        bottom = fmpz(1)
        for coefficient in higher:
            check()
            top += coefficient * bottom
            # To divide by x, first cancel the constant term with the minimal polynomial.
            top = (top * constant - minimal * top[0]).right_shift(1)
            bottom *= constant
        return fmpq_poly(top + lowest * bottom) / (bottom * value.denom())

    def ceiling_log(self, number: Fraction) -> tuple[int, bool]:
        """For this x > 1, the least k with x^k ≥ number, and whether they are equal."""
        bits = 64
        while number != 1:
            with precision(bits):
                position = log(number) / self.log()
                if (k := position.ceil().unique_fmpz()) is not None:
                    return int(k), False
                if (k := position.unique_fmpz()) is not None and self._is_power(int(k), number):
                    return int(k), True
            bits *= 2
        return 0, True

    def _is_power(self, k: int, number: Fraction) -> bool:
        """A power of x is rational only if its minimal polynomial is a binomial."""
        if any(self.coefficients[1:-1]) or k % self.degree:
            return False
        base = Fraction(-self.coefficients[0], self.coefficients[-1])
        power = k // self.degree
        return abs(power) * (height(base) - 1) < height(number) and base**power == number

    def scaled(self, factor: Fraction) -> Algebraic:
        if self.rational is not None:
            return Algebraic.of(self.rational * factor)
        stretched = _stretched(self.polynomial, 1 / factor)
        return Algebraic.root(stretched, self.lower * factor, self.upper * factor)

    def odds_to_probability(self) -> Algebraic:
        """x/(1 + x)."""
        polynomial = fmpq_poly()  # Σ c_k·y^k·(1 − y)^(degree − k), by Horner's rule in 1 − y
        for power, coefficient in enumerate(self.coefficients):
            polynomial -= polynomial.left_shift(1)
            polynomial += fmpq_poly([coefficient]).left_shift(power)
        lower = self.lower / (1 + self.lower)
        upper = self.upper / (1 + self.upper)
        return Algebraic.root(polynomial, lower, upper)

    def over(self, divisor: Algebraic, check: Check) -> Algebraic | None:
        """The quotient, or None past our limits on size."""
        if divisor.rational is not None:
            return self.scaled(1 / divisor.rational)
        degree = self.degree * divisor.degree
        scale = self.coefficients[-1] * divisor.coefficients[0]
        if not is_small(degree, scale.bit_length()):
            return None
        tops = power_sums(list(map(fmpz, self.coefficients[::-1])), degree, check)
        inverses = power_sums(list(map(fmpz, divisor.coefficients)), degree, check)
        monic = with_power_sums([a * b for a, b in zip(tops, inverses, strict=True)], check)
        quotients = _stretched(fmpq_poly(monic[::-1]), scale)
        return Algebraic.among_roots(quotients, lambda: self.ball() / divisor.ball())

    def rational_multiple_of(self, other: Algebraic) -> Fraction | None:
        """self/other, if that is rational. Its power `degree` is then the ratio of the norms."""
        if self.degree != other.degree:
            return None
        mine, theirs = (Fraction(x.coefficients[0], x.coefficients[-1]) for x in (self, other))
        top, bottom = (
            int(fmpz(n).root(self.degree)) for n in abs(mine / theirs).as_integer_ratio()
        )
        factor = Fraction(top, bottom)
        return factor if self.equals(other.scaled(factor)) else None

    def equals(self, other: Algebraic) -> bool:
        """Equal numbers share a polynomial, which has a root where their intervals meet."""
        lower = max(self.lower, other.lower)
        upper = min(self.upper, other.upper)
        return (
            self.coefficients == other.coefficients
            and lower <= upper
            and self.polynomial(to_fmpq(lower)) * self.polynomial(to_fmpq(upper)) <= 0
        )

    def to_sympy(self) -> Any:
        """A fraction, a radical, or a real `CRootOf` or its reciprocal."""
        if self.degree == 1:
            return symbolic.rational_number(self.lower)
        if self.degree == 2:
            constant, linear, leading = self.coefficients
            is_larger = self.polynomial(to_fmpq(self.lower)) < 0
            return symbolic.radical(
                Fraction(-linear, 2 * leading),
                Fraction(1 if is_larger else -1, 2 * leading),
                linear**2 - 4 * leading * constant,
            )
        *others, leading = self.coefficients
        if leading < abs(others[0]) and math.gcd(*others) > 2**32:
            # sympy would list every divisor of that gcd, to look for a smaller polynomial.
            reverse = fmpq_poly([leading, *reversed(others)])
            return 1 / Algebraic.root(reverse, 1 / self.upper, 1 / self.lower).to_sympy()
        return symbolic.real_root(self.coefficients, self._rank())

    def _rank(self) -> int:
        """How many real roots are smaller."""
        # The tilt of a wide law with few scores has a sparse multiple, (x − 1) times its
        # polynomial, on which Descartes' rule of signs may leave only 1, x and one negative root.
        multiple = [a - b for a, b in itertools.pairwise([0, *self.coefficients, 0])]
        negative = _sign_changes(-c if k % 2 else c for k, c in enumerate(multiple))
        if _sign_changes(multiple) == 2 and negative <= 1:
            return negative
        with precision(64):  # Arb gives real roots an imaginary part of exactly 0
            value, *others = self.conjugates()
            return sum(root.imag.is_zero() and root.real < value.real for root in others)

    def __str__(self) -> str:
        """Text that sympy reads."""
        if self.degree == 1:
            return text(self.lower)
        if self.degree == 2:
            return symbolic.expression_text(self.to_sympy())
        return f"CRootOf({polynomial_text(self.polynomial, 'x')}, {self._rank()})"

    def __repr__(self) -> str:
        return symbolic.record_text("Algebraic", vars(self))

    def __reduce__(self) -> tuple[object, ...]:
        return Algebraic, (self.coefficients, self.lower, self.upper)


def _stretched(polynomial: fmpq_poly, factor: Fraction | int) -> fmpq_poly:
    """polynomial(factor·x)."""
    return fmpq_poly([c * to_fmpq(factor) ** k for k, c in enumerate(polynomial.coeffs())])


def _sign_changes(coefficients: Iterable[int]) -> int:
    signs = (c > 0 for c in coefficients if c)
    return sum(a != b for a, b in itertools.pairwise(signs))


def is_small(degree: int, bits: int) -> bool:
    """Whether a polynomial is within our limits, if its roots have about so many bits."""
    return degree <= MAX_DEGREE and degree**2 * bits <= _MAX_POLYNOMIAL_BITS


def roots(polynomial: fmpq_poly) -> list[acb]:
    """Disjoint balls round the roots of a square-free polynomial, at the working precision."""
    pairs: Any = polynomial.numer().complex_roots()  # its stub leaves out the multiplicities
    return [root for root, _ in pairs]


def polynomial_text(polynomial: fmpq_poly, variable: str) -> str:
    """Text that sympy reads, highest power first."""
    powers = ["", f"*{variable}", *(f"*{variable}**{k}" for k in range(2, polynomial.length()))]
    terms = [f"{c}{power}" for c, power in zip(polynomial.coeffs(), powers, strict=False) if c]
    return re.sub(r"(?<![\d/])1\*", "", " + ".join(reversed(terms))).replace("+ -", "- ") or "0"
