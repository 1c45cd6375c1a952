"""Lists and tables as Python, numpy and pandas hold them, and their keys as users spell them."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from keener.exact.laws.finite import MAX_OUTCOMES
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.locks import IMPORTING


def entries_of(table: Any, field: str) -> list[tuple[Any, Any]] | None:
    """The keys and values of a mapping or a pandas Series. None for anything else."""
    if isinstance(table, Mapping):
        return few_outcomes(table.items(), field)
    if hasattr(table, "items") and hasattr(table, "array"):
        return few_outcomes(zip(items_of(table.index), items_of(table), strict=True), field)
    return None


def items_of(values: Any) -> Iterable[Any]:
    """pandas would hand out its short floats as doubles, which changes what they mean."""
    is_short_float = str(getattr(values, "dtype", "")) in ("float16", "float32")
    items: Iterable[Any] = getattr(values, "array", values) if is_short_float else values
    return items


def is_list(value: Any) -> bool:
    """Whether it has items. Text has none, and nor has an array of no dimensions."""
    is_one = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_one


def each_of(given: Any) -> Iterable[Any]:
    """The items of a list, or else the one value that stands in its place."""
    return items_of(given) if is_list(given) else [given]


def few_outcomes(values: Iterable[Any], field: str) -> list[Any]:
    items = list(itertools.islice(values, MAX_OUTCOMES + 1))
    if len(items) > MAX_OUTCOMES:
        raise InputError(f"{field}: at most {MAX_OUTCOMES:,} outcomes are allowed")
    return items


def known_keys(data: object, keys: Collection[str], owner: str) -> dict[str, Any]:
    """The entries under the proper spelling of their keys. Any other key is an error."""
    if not isinstance(data, Mapping):
        raise InputError(f"{owner}: expected a table of keys, not {quoted(data)}")
    entries = {}
    for written, value in data.items():
        if (key := known_key(written, keys)) is None:
            raise InputError(f"{owner} has no key {quoted(written)}{suggestion(written, keys)}")
        if key in entries:
            raise InputError(f"{owner} has the key {key} twice")
        entries[key] = value
    return entries


def known_key(written: object, keys: Collection[str]) -> str | None:
    plain = str(written).strip().lower()
    return next((key for key in keys if key.lower() == plain), None)


def suggestion(written: object, keys: Collection[str]) -> str:
    with IMPORTING:
        import difflib
    close = difflib.get_close_matches(str(written)[:40], list(keys), n=1)
    return f"; did you mean {close[0]}?" if close else f"; it takes {', '.join(keys)}"
