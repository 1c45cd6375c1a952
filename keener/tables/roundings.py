"""What the ends of a table's row prove of its value."""

from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from fractions import Fraction

from keener.exact.numbers import decimals
from keener.formats.cells import ENDS, Cells
from keener.results.enclosure import Enclosure
from keener.tables.entries import OK, significant_text


def enclosure_of(row: Cells) -> Enclosure:
    return Enclosure.from_json({end: row[end] for end in ENDS})


def proved_rounding(row: Cells) -> str:
    """An `ok` row's value to its digits, or to one more near a tie. Empty if neither is proved."""
    if not row["status"].startswith(OK):
        return ""
    value = enclosure_of(row)
    if isinstance(value.mid, float):
        return row["lower"]
    near, far = sorted([Fraction(value.lower), Fraction(value.upper)], key=abs)
    for digits in (int(row["digits"]), int(row["digits"]) + 1):
        # An end may lie on a tie, where both roundings are correct.
        rounding = decimals.rounded(near, digits, ROUND_HALF_UP)
        if rounding == decimals.rounded(far, digits, ROUND_HALF_DOWN):
            return significant_text(Decimal(f"{rounding:.{digits - 1}e}"))
    return ""
