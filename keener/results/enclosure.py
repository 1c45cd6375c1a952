"""The result type: an interval with exact ends that holds the true value."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from fractions import Fraction
from typing import Any

from keener.exact.numbers import decimals
from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.interval import End, Interval, Undecided
from keener.exact.numbers.locks import IMPORTING
from keener.exact.numbers.rationals import from_decimal, from_text, height, text
from keener.exact.numbers.reading import Number, whole
from keener.series.control.method import Work

DEFAULT_DIGITS = 30
_MOST_FRACTION_BITS = 200
_MOST_PLACES = 1_000_000
_SPARE_DIGITS = 3  # kept past the last certain one, so that rounding outward costs little

_FORMAT = (
    r"(?P<layout>(?P<align>.?[<>=^])?(?P<sign>[-+ ]?)z?(?P<zeros>0?)(?P<width>\d*)(?P<groups>,?))"
    r"(?:\.(?P<precision>\d+))?(?P<kind>[eEfFgG%s]?)"
)
_CENTRE_OR_END = r"(?:^|(?<=\[)|(?<=, ))-?\d[\d.e+-]*"


@dataclass(frozen=True, eq=False, repr=False)
class Enclosure(Interval):
    """lower ≤ value ≤ upper, with the exact `inputs` and the `work` that gave it."""

    inputs: Mapping[str, Any] = field(default_factory=dict)
    work: tuple[Work, ...] = ()
    exact: Algebraic | None = None

    @classmethod
    def around(cls, interval: Interval) -> Enclosure:
        """A point as it is, and any other interval with its ends rounded outward to decimals."""
        if isinstance(interval, Enclosure):
            return interval
        if interval.width:
            interval = interval.outward(_digits_to_write(interval.digits))
        return cls(interval.lower, interval.upper)

    def to_text(self, digits: int | None = None) -> tuple[str, str]:
        """The ends as decimals, rounded outward, with enough places to show `digits` digits."""
        known = self.digits
        by_default = DEFAULT_DIGITS if known == math.inf else known
        shown = _digits_to_write(by_default if digits is None else min(digits, known))
        lower = _write_end(self.lower, shown, ROUND_FLOOR)
        upper = _write_end(self.upper, shown, ROUND_CEILING)
        return lower, upper

    def to_floats(self) -> tuple[float, float]:
        """The ends as doubles, rounded outward."""
        lower, upper = map(decimals.nearest_double, (self.lower, self.upper))
        return (
            lower if lower <= self.lower else math.nextafter(lower, -math.inf),
            upper if upper >= self.upper else math.nextafter(upper, math.inf),
        )

    def to_mpmath(self) -> Any:
        """An `mpmath.iv` interval, rounded outward at a precision of its own."""
        with IMPORTING:
            from mpmath import iv, libmp

        bits = 64 + 4 * int(DEFAULT_DIGITS if self.digits == math.inf else self.digits)

        def raw(end: End, rounding: str) -> Any:
            if isinstance(end, float):
                return libmp.from_float(end)
            return libmp.from_rational(end.numerator, end.denominator, bits, rounding)

        lower, upper = raw(self.lower, libmp.round_floor), raw(self.upper, libmp.round_ceiling)
        return iv.make_mpf((lower, upper))

    def to_sympy(self) -> Any:
        """A sympy set with the same points. Its intervals leave out ±∞, which is added apart."""
        with IMPORTING:
            import sympy

        lower, upper = sympy.sympify(self.lower), sympy.sympify(self.upper)
        infinities = [end for end in (lower, upper) if end.is_infinite]
        return sympy.Interval(lower, upper) | sympy.FiniteSet(*infinities)

    def _sympy_(self) -> Any:
        """Without this, sympy would take the nearest double for the value."""
        if self.exact:
            return self.exact.to_sympy()
        with IMPORTING:
            import sympy

        if self.point is None:
            raise sympy.SympifyError(
                f"{self} is not one number: x.to_sympy() is the interval, and x.mid its midpoint"
            )
        return sympy.sympify(self.point)

    def rounded(self, places: Number) -> Decimal:
        """The value correctly rounded to `places` decimals, ties to even."""
        places = whole(places, "places", -_MOST_PLACES, _MOST_PLACES)
        lower, upper = (
            Decimal.from_float(end) if isinstance(end, float) else decimals.to_places(end, places)
            for end in (self.lower, self.upper)
        )
        if lower != upper:
            raise Undecided(f"{self} is too wide to round to {places} decimals")
        return lower

    def __round__(self, places: int = 0) -> Decimal:
        return self.rounded(places)

    def __format__(self, spec: str) -> str:
        """A precision or a type, as in ".5f" or ".3e", rounds correctly. Others keep the radius."""
        if not (parts := re.fullmatch(_FORMAT, spec)) or (
            parts["precision"] and parts["kind"] == "s"
        ):
            raise ValueError(f"{spec!r} is not a format for an enclosure, such as '.5f' or '12.3e'")
        if parts["kind"] == "s":
            return format(str(self), spec)
        if self.lower == self.upper and isinstance(self.lower, float):
            return format(self.lower, spec)
        if not (parts["precision"] or parts["kind"]):
            return _laid_out(str(self), parts)
        count = int(parts["precision"] or 6)
        kind = parts["kind"] or "g"
        if kind in "fF%":
            value = self.rounded(count + 2 if kind == "%" else count)
        elif kind in "eE":
            value = self._significant(count + 1) or Decimal(f"0E-{count}")  # a zero's exponent is 0
        else:
            value = self._significant(max(count, 1))
        return format(value, f"{parts['layout']}.{count}{kind}")

    def _significant(self, digits: int) -> Decimal:
        lower, upper = (
            Decimal.from_float(end)
            if isinstance(end, float)
            else decimals.rounded(end, digits, ROUND_HALF_EVEN)
            for end in (self.lower, self.upper)
        )
        if lower != upper:
            raise Undecided(f"{self} is too wide to round to {digits} digits")
        return lower

    def __float__(self) -> float:
        """The correctly rounded double."""
        lower, upper = map(decimals.nearest_double, (self.lower, self.upper))
        if lower != upper:
            raise Undecided(
                f"{self} is too wide to round to one double; "
                "float(x.mid) is its midpoint, and x.to_floats() its ends"
            )
        return lower

    def to_json(self, digits: int | None = None) -> dict[str, Any]:
        """Plain data from which `from_json` gets identical ends."""
        lower, upper = self.to_text(digits if self.lower == self.upper else None)
        shown = Enclosure(_read_end(lower), _read_end(upper))
        count = (digits or DEFAULT_DIGITS) if shown.digits == math.inf else shown.digits
        data: dict[str, Any] = {"lower": lower, "upper": upper, "digits": count}
        if (shown.lower, shown.upper) != (self.lower, self.upper):
            data["ends"] = [
                str(end) if isinstance(end, float) else text(end)
                for end in (self.lower, self.upper)
            ]
        if self.exact:
            data["exact"] = str(self.exact)
            data["minimal_polynomial"] = [text(c) for c in self.exact.coefficients]
            data["isolating_interval"] = [text(self.exact.lower), text(self.exact.upper)]
        if self.inputs or self.work:
            data |= {"inputs": self.inputs, "work": [work_to_json(work) for work in self.work]}
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Enclosure:
        """The inverse of `to_json`."""
        if not isinstance(data, Mapping) or not {"lower", "upper"} <= data.keys():
            raise InputError("expected an enclosure with lower and upper, as json.loads gives it")
        lower, upper = map(_read_end, data.get("ends", (data["lower"], data["upper"])))
        exact = None
        if "exact" in data:
            coefficients = tuple(int(from_text(c)) for c in data["minimal_polynomial"])
            exact = Algebraic(coefficients, *map(from_text, data["isolating_interval"]))
        work = tuple(Work(**entry) for entry in data.get("work", ()))
        return cls(lower, upper, data.get("inputs", {}), work, exact)

    def show(self, digits: int | None = None) -> str:
        """Justified digits, at most `digits` of them, and a radius that covers the enclosure."""
        lower, upper = self.lower, self.upper
        if lower == upper and isinstance(lower, float):
            return str(lower)
        if isinstance(lower, float) or isinstance(upper, float) or self.digits < 2:
            return "[{}, {}]".format(*self.to_text())
        count = int(min(digits or (DEFAULT_DIGITS if lower == upper else math.inf), self.digits))
        centre = decimals.rounded(Fraction(self.mid), count, ROUND_HALF_EVEN)
        radius = Fraction(abs(self - from_decimal(centre)).upper)
        if radius == 0:
            return decimals.written(centre)
        return f"{decimals.written(centre)} ± {decimals.rounded(radius, 1, ROUND_CEILING):e}"

    @property
    def fraction(self) -> Fraction | None:
        """The value, if it is known exactly and is best written as a fraction."""
        point = self.point
        is_short = isinstance(point, Fraction) and height(point) < _MOST_FRACTION_BITS
        return Fraction(point) if point and is_short and "±" in self.show() else None

    def __str__(self) -> str:
        return self.show() if self.fraction is None else text(self.fraction)

    def __repr__(self) -> str:
        return f"Enclosure({self})"

    def _repr_latex_(self) -> str:
        with IMPORTING:
            from keener.results.latex import closed_form_latex, number_latex
        if self.fraction is not None:
            return f"${self}$"
        value = number_latex(self.show())
        return f"${closed_form_latex(self.exact, value) if self.exact else value}$"

    def __reduce__(self) -> tuple[object, ...]:
        return Enclosure.from_json, (self.to_json(),)


def work_to_json(work: Work) -> dict[str, Any]:
    return {key: getattr(work, key) for key in ("quantity", "method", "terms", "tail")}


def _laid_out(shown: str, parts: re.Match[str]) -> str:
    """An enclosure's text with the sign, groups and padding of a format. No digit changes."""

    def restyled(number: re.Match[str]) -> str:
        kind = "e" if "e" in number[0] else "f"
        return format(Decimal(number[0]), parts["sign"] + parts["groups"] + kind)

    shown = re.sub(_CENTRE_OR_END, restyled, shown)
    if parts["zeros"] and not parts["align"] and shown[0] not in "[ ":
        return shown.zfill(int(parts["width"] or 0))
    return format(shown, (parts["align"] or ">") + parts["width"])


def _digits_to_write(certain: float) -> int:
    return max(int(certain), 2) + 1 + _SPARE_DIGITS


def _write_end(end: End, digits: int, rounding: str) -> str:
    return (
        str(end)
        if isinstance(end, float)
        else decimals.written(decimals.rounded(end, digits, rounding))
    )


def _read_end(written: object) -> End:
    if not isinstance(written, str):
        raise InputError(f"an enclosure's ends are text, such as '0.25', not {quoted(written)}")
    return float(written) if written.endswith("inf") else from_text(written)
