"""The masses of a finite law, and two such laws side by side, by position or by label."""

import numbers
from collections.abc import Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from keener.exact.laws.finite import distribution, readable
from keener.exact.numbers.binary import DOUBLE_BITS
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.reading import float_bits, rational
from keener.model.containers import entries_of, few_outcomes, items_of

Law: TypeAlias = list[object] | dict[str, object]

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


def mean_of(values: Sequence[Fraction], masses: Sequence[Fraction]) -> Fraction:
    return sum((value * mass for value, mass in zip(values, masses, strict=True)), Fraction(0))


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


class Outcomes(NamedTuple):
    theta1: list[object]
    theta2: list[object]
    labels: tuple[str, ...] | None


def paired(theta1: object, theta2: object, labels: object) -> Outcomes:
    """`labels` orders masses that have those labels, or else names masses that are in step."""
    spellings: dict[object, object] = {}
    first, second = _law(theta1, "theta1", spellings), _law(theta2, "theta2", spellings)
    names = None if labels is None else _labels(_listed(labels, "labels"), "labels")
    own = tuple(
        dict.fromkeys(key for law in (first, second) if isinstance(law, dict) for key in law)
    )
    if own and names and set(own) <= set(names):
        return Outcomes(_in_order(first, names), _in_order(second, names), names)
    if _keys(first) == _keys(second):
        names = names if names is not None or _keys(first) == _positions(first) else own
        if names is not None and len(names) != len(first):
            raise _wrong_labels(len(first))
        return Outcomes(_masses(first), _masses(second), names)
    if isinstance(first, dict) and isinstance(second, dict):
        if names is not None:
            lacking = next(label for label in own if label not in names)
            raise InputError(f"labels: {quoted(lacking)} has a mass, but is not among them")
        return Outcomes(_in_order(first, own), _in_order(second, own), own)
    if len(first) != len(second):
        raise InputError(f"theta2: has {len(second)} outcomes, but theta1 has {len(first)}")
    raise InputError("labels: one law has labels and one is a list; give the list's labels")


def label_of(outcome: Any) -> str:
    """1 and 1.0 are one label, since pandas turns whole numbers into floats beside a gap."""
    label = str(outcome).strip()
    return label.removesuffix(".0") if isinstance(outcome, numbers.Real) else label


def _law(masses: object, field: str, spellings: dict[object, object]) -> Law:
    """Keys that are equal, as True and 1 are, keep the first of their `spellings`."""
    if (entries := entries_of(masses, field)) is None:
        return _listed(masses, field)
    labels = _labels([spellings.setdefault(label, label) for label, _ in entries], field)
    return {label: mass for label, (_, mass) in zip(labels, entries, strict=True)}


def _positions(law: Law) -> list[str]:
    return [str(position) for position in range(len(law))]


def _keys(law: Law) -> list[str]:
    return list(law) if isinstance(law, dict) else _positions(law)


def _masses(law: Law) -> list[object]:
    return list(law.values()) if isinstance(law, dict) else law


def _in_order(law: Law, labels: tuple[str, ...]) -> list[object]:
    if isinstance(law, dict):
        return few_outcomes((law.get(label, 0) for label in labels), "labels")
    if len(law) != len(labels):
        raise _wrong_labels(len(law))
    return law


def _listed(values: object, field: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"{field}: expected a list, not {quoted(values)}")
    if hasattr(values, "columns"):  # it would hand out their names
        raise InputError(f"{field}: expected a list, not a DataFrame; pass one of its columns")
    return few_outcomes(items_of(values), field)


def _labels(outcomes: list[Any], field: str) -> tuple[str, ...]:
    labels = tuple(label_of(item) for item in outcomes if not isinstance(item, list | Mapping))
    if len(set(labels)) != len(outcomes):
        raise _wrong_labels(len(outcomes), field)
    return labels


def _wrong_labels(count: int, field: str = "labels") -> InputError:
    return InputError(f"{field}: expected {count} different names, one for each outcome")
