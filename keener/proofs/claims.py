"""A claim as an author writes it, and whether the engine finds it true. Nothing is evaluated."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import rational
from keener.model.containers import known_key
from keener.model.problem import Problem
from keener.proofs.checker import NUMBER, QUANTITIES
from keener.quantities.catalogue import Case
from keener.results.enclosure import Enclosure
from keener.results.goal import bits_for
from keener.results.refine import OutOfReach, refine
from keener.results.report import Report
from keener.series.control.budget import Budget

_RELATION = re.compile(r"([<>]=?)")
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "⩽": "<=", "⩾": ">="})
_REVERSED = str.maketrans("<>", "><")


class TooHard(OutOfReach):
    """The checker could not prove the claim within its limits."""


class Inequality(NamedTuple):
    """What follows the quantity: one of < <= > >=, and an exact number as text, or "index_B"."""

    relation: str
    written: str

    @property
    def bound(self) -> Fraction:
        return rational(self.written, "claim")

    @property
    def is_lower(self) -> bool:
        return self.relation.startswith(">")

    @property
    def is_strict(self) -> bool:
        return "=" not in self.relation

    def margin(self, value: Interval) -> Interval:
        """Positive where the inequality holds strictly."""
        return value - self.bound if self.is_lower else self.bound - value

    def holds(self, value: Interval) -> bool:
        """For every number in `value`."""
        least = self.margin(value).lower
        return least > 0 if self.is_strict else least >= 0

    def fails(self, value: Interval) -> bool:
        """For every number in `value`."""
        most = self.margin(value).upper
        return most <= 0 if self.is_strict else most < 0


class Claim(NamedTuple):
    """A quantity with its inequalities, the lower one first. With none it asks for an enclosure.

    A comparison of the indices always has "index_A" as its quantity.
    """

    quantity: str
    inequalities: tuple[Inequality, ...] = ()

    @classmethod
    def of(cls, written: object) -> "Claim":
        claim = _parsed(written) if isinstance(written, str) else None
        if claim is None:
            raise InputError(
                f"claim: {quoted(written)} is not one of {', '.join(QUANTITIES)}, alone or as in "
                "'threshold > 5/8', '0.85 <= threshold < 0.86' or 'index_A < index_B'"
            )
        return claim

    @property
    def compares_indices(self) -> bool:
        return any(side.written == "index_B" for side in self.inequalities)

    @property
    def arms(self) -> str:
        return "AB" if self.compares_indices else QUANTITIES[self.quantity]

    @property
    def judged(self) -> "Claim":
        """The claim itself, or for a comparison of the indices that of ξ* with 1/2.

        That ξ* is V_B/(V_A + V_B), the threshold at equal costs.
        """
        if not self.compares_indices:
            return self
        (side,) = self.inequalities
        return Claim("threshold", (Inequality(side.relation.translate(_REVERSED), "1/2"),))

    @property
    def judged_name(self) -> str:
        """What a message calls the quantity of the `judged` claim."""
        return "index_B/(index_A + index_B)" if self.compares_indices else self.quantity

    def as_checked(self) -> dict[str, dict[str, str]]:
        return {self.quantity: dict(self.inequalities)}

    def __str__(self) -> str:
        sides = [f" {side.relation} {side.written}" for side in self.inequalities]
        if len(sides) < 2:
            return self.quantity + "".join(sides)
        lower = self.inequalities[0]
        return f"{lower.written} {lower.relation.translate(_REVERSED)} {self.quantity}{sides[1]}"


def _parsed(written: str) -> Claim | None:
    parts = [part.strip() for part in _RELATION.split(written.translate(_SIGNS))]
    terms = parts[::2]
    relations = parts[1::2]
    names = [known_key(term, QUANTITIES) for term in terms]
    if len({relation[0] for relation in relations}) > 1:
        return None
    match names:
        case [str(name)]:
            return Claim(name)
        case ["index" | "index_A", "index_B"]:
            return Claim("index_A", (Inequality(relations[0], "index_B"),))
        case ["index_B", "index" | "index_A"]:
            return Claim("index_A", (Inequality(relations[0].translate(_REVERSED), "index_B"),))
        case [str(name), None]:
            return Claim(name, (_inequality(relations[0], terms[1]),))
        case [None, str(name)]:
            return Claim(name, (_inequality(relations[0].translate(_REVERSED), terms[0]),))
        case [None, str(name), None]:
            left = _inequality(relations[0].translate(_REVERSED), terms[0])
            right = _inequality(relations[1], terms[2])
            return Claim(name, (left, right) if left.is_lower else (right, left))
    return None


def _inequality(relation: str, written: str) -> Inequality:
    """The author's own spelling of the number is kept, where the checker reads it."""
    bound = rational(written, "claim")
    return Inequality(relation, written if NUMBER.fullmatch(written) else text(bound))


def require_true(problem: Problem, claim: Claim, budget: Budget) -> Enclosure:
    """An enclosure of the quantity throughout which the claim holds, with a digit of each margin.

    For a comparison of the indices it encloses V_B/(V_A + V_B). A margin of exactly 0 means that
    a weak claim holds with equality. Raises InputError if the claim is false, and TooHard if the
    engine cannot tell.
    """
    judged = claim.judged
    if not claim.compares_indices:
        value = _enclosure(problem, judged, budget)
    elif all(problem.arm(name).law.uninformative for name in "AB"):
        value = Enclosure(Fraction(1, 2), Fraction(1, 2))  # the indices are equal, and may be 0
    else:
        value = _enclosure(problem.replace(c1=1, c2=1), judged, budget)
    require_holding(judged.inequalities, value, f"{claim.judged_name} = {value.show(20)}")
    return value


def require_holding(sides: Sequence[Inequality], value: Interval, found: str) -> None:
    """Raises InputError if a side is false, and TooHard if one is open. `found` tells the value."""
    if any(side.fails(value) for side in sides):
        raise InputError(f"claim: it is false, since {found}")
    if not all(side.holds(value) for side in sides):
        raise TooHard(f"{found} is too close to the bound to tell the side")


def allowed_error(quantity: str, side: Inequality, value: Interval) -> Fraction:
    """The relative error of the index, or of V_B/V_A, that would put a true inequality in doubt.

    It is 1 − low/high for the bound and the nearer end of `value`, or for ξ* for their odds.
    """
    low, high = sorted([Fraction(value.lower if side.is_lower else value.upper), side.bound])
    if low == high:
        return Fraction(0)
    if quantity == "threshold":
        low, high = low * (1 - high), high * (1 - low)
    return 1 - low / high if low > 0 and high > 0 else Fraction(1)


def digits_to_separate(quantity: str, side: Inequality, value: Interval) -> float:
    """The digits of an error that is allowed and at most 1/2. Infinite where there is no margin."""
    error = min(allowed_error(quantity, side, value), Fraction(1, 2))
    return math.log10(error.denominator) - math.log10(error.numerator) if error else math.inf


def _enclosure(problem: Problem, claim: Claim, budget: Budget) -> Enclosure:
    def missing_bits(report: Report) -> int:
        value = report[claim.quantity]
        refuted = any(side.fails(value) for side in claim.inequalities)
        measured = all(side.margin(value).digits >= 1 for side in claim.inequalities)
        return 0 if refuted or measured else 8

    question = Case(problem).question(claim.quantity)
    return refine(question, missing_bits, bits_for(4), budget)[claim.quantity]
