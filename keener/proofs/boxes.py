"""A claim over a box: where to cut the discounts, and a witness for each corner that matters.

The engine decides the claim and chooses the cuts. The checker finds the corners for itself.
"""

import contextlib
import math
from collections import deque
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import UNIT, Interval
from keener.exact.numbers.rationals import text
from keener.model.problem import SETTINGS
from keener.proofs import checker
from keener.proofs.claims import Claim, Inequality, TooHard, digits_to_separate, require_holding
from keener.proofs.ranges import NO_THRESHOLD, ArmRange, BoxBounds, ProblemRange, Span
from keener.proofs.witnesses import (
    CheckedArm,
    Witness,
    allowed_work,
    as_checked,
    cheapest_witness,
    exact_witness,
)
from keener.results.enclosure import Enclosure
from keener.results.goal import bits_for
from keener.series.control.budget import Budget
from keener.series.control.scheduler import REQUIRED, Schedule

# For each arm and side of a piece: the arm's name, the kind of corner, and a witness for each.
Plans: TypeAlias = list[tuple[str, str, list[Witness]]]

MAX_PIECES = 500
MAX_DIGITS = 15  # of an enclosure's ends
_MAX_HALVINGS = 60
_BITS = (20, 40, 80)  # the engine's, tried in turn
_TOO_CLOSE = "the claim is too close to the box's extreme for the checker"
_TIED_AT_ZERO = (
    "the claim holds with equality at the discount 0. The checker can start there only with a "
    "single inequality, and with arms in Blackwell's order or a finite arm whose index falls more "
    "slowly than the other's. Start the discounts above 0"
)


class _Piece(NamedTuple):
    """A range of discounts, the keys that name its rule, and the witnesses that the rule needs."""

    span: Span
    rule: dict[str, str]
    plans: Plans


def box_as_checked(box: ProblemRange, names: str) -> dict[str, Any]:
    """The arms that are named, and the settings. A range of one point is written as a number."""

    def written(span: Span) -> str | list[str]:
        return text(span.low) if span.low == span.high else span.to_list()

    data: dict[str, Any] = {}
    for name in names:
        arm = box.arm(name)
        if isinstance(arm, ArmRange):
            spans = {key: written(span) for key, span in arm.spans.items()}
            data[name] = {"family": arm.family} | spans
        else:
            data[name] = as_checked(arm)
    return data | {key: written(getattr(box, key)) for key in SETTINGS}


class BoxProof:
    """A comparison of the indices is judged as a claim about ξ* at equal costs."""

    def __init__(self, box: ProblemRange, data: checker.Data, claim: Claim, budget: Budget) -> None:
        self._data = data
        self._claim = claim
        self._smaller = _sufficient_order(data, claim)
        self._judged = claim.judged
        self._budget = budget
        self._deciding = Schedule(budget, deciding=REQUIRED, witness=REQUIRED).time_for("deciding")
        self._discounts = box.discount
        self._corners = {name: checker.corners(data[name], checker.Meter()) for name in claim.arms}
        if claim.compares_indices:
            box = ProblemRange(box.A, box.B, c1=1, c2=1, discount=box.discount)
        self._bounds = BoxBounds(box, claim.arms, self._deciding)

    def claim_and_witness(self, digits: int) -> tuple[dict[str, Any], dict[str, Any]]:
        """With no inequality, each end of the enclosure is near its extreme to `digits` digits."""
        stated = self._claim.as_checked()
        if witness := self._by_blackwell():
            return stated, witness
        self._require_threshold()
        if not self._claim.inequalities:
            if digits > MAX_DIGITS:
                raise TooHard(
                    f"the extremes of a box can be certified to {MAX_DIGITS} digits at most"
                )
            lower = self._near_extreme(">=", digits)
            upper = self._near_extreme("<=", digits)
            self._judged = self._claim._replace(inequalities=(lower, upper))
            stated = {self._claim.quantity: {"lower": lower.written, "upper": upper.written}}
        pieces = self._cut()
        cuts = [decimals.shortest(piece.span.high) for piece in pieces[:-1]]
        return stated, {"cuts": cuts, "pieces": list(map(self._built, pieces))}

    def _by_blackwell(self) -> dict[str, Any] | None:
        if self._smaller:
            witness = {"cuts": [], "pieces": [{"rule": "blackwell", "smaller": self._smaller}]}
            quantity, _ = checker.read_claim(self._claim.as_checked())
            with contextlib.suppress(checker.Invalid):
                checker.enclose(self._data, quantity, witness, checker.Meter())
                return witness
        return None

    def _require_threshold(self) -> None:
        if not self._bounds.lacks_threshold:
            return
        if not self._claim.compares_indices:
            raise InputError(f"the box holds a problem with no threshold: {NO_THRESHOLD}")
        if self._claim.inequalities[0].is_strict:
            raise InputError(f"claim: it is false, since both indices are 0 for {NO_THRESHOLD}")
        raise TooHard(f"the indices cannot be compared near {NO_THRESHOLD}, where both are 0")

    def _near_extreme(self, relation: str, digits: int) -> Inequality:
        """A short bound a little beyond the extreme, which leaves the checker some room."""
        is_lower = relation == ">="
        bits = bits_for(digits + 2)
        at_ends = [self._bounds.bound(Span(end, end), is_lower, bits) for end in self._discounts]
        scale = min(v.upper for v in at_ends) if is_lower else max(v.lower for v in at_ends)
        room = Fraction(scale) / 10**digits / 2
        if room == 0:
            return Inequality(relation, "0")
        extreme = self._bounds.extreme(is_lower, bits, room / 2, self._deciding)
        bound = Fraction(max(extreme.lower - room, 0) if is_lower else min(extreme.upper + room, 1))
        rounding = ROUND_FLOOR if is_lower else ROUND_CEILING
        return Inequality(relation, decimals.written(decimals.rounded(bound, digits + 2, rounding)))

    def _cut(self) -> list[_Piece]:
        """Pieces in rising order. Wide ones are tried first, which finds a false claim soonest."""
        pieces: list[_Piece] = []
        pending = deque([(self._discounts, 0)])
        work = 0.0
        while pending:
            span, halvings = pending.popleft()
            if piece := self._by_corners(span) or self._by_slope(span):
                pieces.append(piece)
                work += sum(witness.work for *_, each in piece.plans for witness in each)
            elif self._deciding.left <= 0:
                raise TooHard("the claim could not be decided over this box within the time limit")
            else:
                middle = _short_middle(span)
                pending.append((Span(span.low, middle), halvings + 1))
                pending.append((Span(middle, span.high), halvings + 1))
            is_too_fine = halvings > _MAX_HALVINGS or len(pieces) + len(pending) > MAX_PIECES
            if is_too_fine or work > allowed_work(math.inf):
                is_stuck_at_zero = any(rest.low == 0 for rest, _ in pending) and self._is_tied()
                raise TooHard(_TIED_AT_ZERO if is_stuck_at_zero else _TOO_CLOSE)
            if work > allowed_work(max(self._budget.left, 0.1)):
                raise TooHard("the checker cannot cover this box within the time limit")
        return sorted(pieces, key=lambda piece: piece.span)

    def _is_tied(self) -> bool:
        """Whether a claim about both arms holds with equality at the discount 0."""
        sides = self._judged.inequalities if len(self._corners) == 2 else ()
        return any(self._attained(Fraction(0), side).point == side.bound for side in sides)

    def _by_corners(self, span: Span) -> _Piece | None:
        """A piece on which the corners keep a part of the margin, as they are or else scaled."""
        can_scale = len(self._corners) == 2 and span.high < 1
        for scaled in (False, True) if can_scale else (False,):
            # Every side is tried, so that a false one is found at once.
            covered = [self._covers(span, side, scaled) for side in self._judged.inequalities]
            if all(covered):
                return _Piece(span, {"rule": "scaled"} if scaled else {}, self._plans(span, scaled))
        return None

    def _by_slope(self, span: Span) -> _Piece | None:
        """A piece from the discount 0, where the indices tie and only their slopes differ."""
        name = self._smaller
        if name is None or span.low > 0 or span.high == 1:
            return None
        larger, _ = self._corners[checker.ORDERS[name]]
        try:
            slope = checker.slope(larger, checker.Meter())
        except checker.Invalid:
            return None
        end = span.high
        side = Inequality("<", text((1 - end) * (1 + end * slope)))
        value = _settled(side, partial(self._bounds.index_bound, name, Span(end, end), False))
        if not side.holds(value):
            return None
        digits = digits_to_separate("index", side, value)
        _, strongest = self._corners[name]
        witnesses = [cheapest_witness(CheckedArm.of(arm, end), digits) for arm in strongest]
        return _Piece(span, {"rule": "slope", "smaller": name}, [(name, "strongest", witnesses)])

    def _covers(self, span: Span, side: Inequality, scaled: bool) -> bool:
        if _is_evident(side):
            return True
        margins = [side.margin(self._attained(end, side)).lower for end in span]
        return side.margin(self._bound(span, side, scaled)).lower >= min(margins) / 4

    def _attained(self, discount: Fraction, side: Inequality) -> Interval:
        """The worst value at one discount, which some problem of the box has. The side holds."""
        value = self._bound(Span(discount, discount), side, scaled=False)
        if not side.holds(value):
            found = (
                f"{self._claim.judged_name} = {Enclosure.around(value).show(20)} "
                f"at a corner of the box with the discount {decimals.shortest(discount)}"
            )
            require_holding([side], value, found)
        return value

    def _bound(self, span: Span, side: Inequality, scaled: bool) -> Interval:
        return _settled(side, partial(self._bounds.bound, span, side.is_lower, scaled=scaled))

    def _extremes(
        self, name: str, span: Span, is_lower: bool, scaled: bool
    ) -> tuple[str, list[checker.Data], Fraction]:
        """Which corners of an arm bound the quantity on one side, and at what discount."""
        weakest, strongest = self._corners[name]
        rises_with_index = name == "B" or self._judged.quantity != "threshold"
        if is_lower == rises_with_index:
            return "weakest", [weakest], span.low if scaled else span.high
        return "strongest", strongest, span.high if scaled else span.low

    def _plans(self, span: Span, scaled: bool) -> Plans:
        plans = []
        for side in self._judged.inequalities:
            digits = 1.0
            if not _is_evident(side):
                value = self._bound(span, side, scaled)
                digits = digits_to_separate(self._judged.quantity, side, value)
            for name in self._corners:
                kind, corners, discount = self._extremes(name, span, side.is_lower, scaled)
                arms = [CheckedArm.of(corner, discount) for corner in corners]
                each = digits + math.log10(len(self._corners))
                if digits == math.inf:
                    plans.append((name, kind, list(map(exact_witness, arms))))
                else:
                    plans.append((name, kind, [cheapest_witness(arm, each) for arm in arms]))
        return plans

    def _built(self, piece: _Piece) -> dict[str, Any]:
        arms: dict[str, dict[str, Any]] = {name: {} for name in self._corners}
        for name, kind, witnesses in piece.plans:
            built = [witness.build() for witness in witnesses]
            arms[name][kind] = built[0] if kind == "weakest" else built
        return piece.rule | arms


def _sufficient_order(data: checker.Data, claim: Claim) -> str | None:
    """An arm such that the claim holds wherever its index is at most the other's."""
    if claim.arms == "AB" and claim.inequalities:
        quantity, sides = checker.read_claim(claim.as_checked())
        for name in claim.arms:
            if checker.follows(sides, checker.combine(data, quantity, checker.over_larger(name))):
                return name
    return None


def _settled(side: Inequality, value_at: Callable[[int], Interval]) -> Interval:
    """The value, to as many bits as give a digit of its margin."""
    for bits in _BITS:
        value = value_at(bits)
        if side.margin(value).digits >= 1:
            break
    return value


def _is_evident(side: Inequality) -> bool:
    """Every quantity lies between 0 and 1."""
    return side.holds(UNIT)


def _short_middle(span: Span) -> Fraction:
    """A short decimal near the middle, for a lemma that people read."""
    middle = (span.low + span.high) / 2
    candidates = (round(middle, places) for places in count())
    return next(x for x in candidates if abs(x - middle) <= (span.high - span.low) / 8)
