"""The jumps of f1 and f2: their sizes at ξ*, on which the paper's proof turns, and their places."""

from fractions import Fraction
from typing import NamedTuple

from flint import fmpz_mat

from keener.exact.numbers.interval import AT_LEAST_ONE, Interval
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.rationals import height
from keener.exact.numbers.ratios import exponent_vectors

from ..arms.arm import ArmLaw
from ..bandit import Bandit
from ..control.budget import Budget
from ..control.method import Work
from ..control.scheduler import REQUIRED, Schedule
from ..index.value import epochs
from .choosing import fit_curve
from .generators import MOST_RANKED
from .pair import Pair, Queries

_MOST_PRODUCTS = 200  # of an arm's ratios, in the search for a jump
_MOST_BITS = 200  # of one of them


class Jumps(NamedTuple):
    f1_jump: Interval
    f2_jump: Interval


def jumps(bandit: Bandit, bits: int, budget: Budget) -> tuple[Jumps, list[Work], str | None]:
    """f1 drops by K·ν({0})/V_B and f2 rises by K·ν({0})/V_A, with K = 1/(T+w(A)·T−w(B)).

    Last comes what in the arms keeps ν({0}) wide, if anything does.
    """
    a, b, (beta_a, beta_b) = bandit.a, bandit.b, bandit.discounts
    name_a, name_b = bandit.names
    pair = Pair(a, b, bandit.discounts)
    schedule = Schedule(budget, A=REQUIRED, B=REQUIRED, atom=REQUIRED if pair.may_meet else None)
    first, work_a = epochs(a, beta_a, bits + 3, schedule.time_for("A"), f"epochs_{name_a}")
    second, work_b = epochs(b, beta_b, bits + 3, schedule.time_for("B"), f"epochs_{name_b}")
    work = [work_a, work_b]
    atom = Interval.of(1)  # ν({0})
    obstacle = None
    if pair.may_meet:
        epochs_bits = int((first.up_weak * second.down_weak).lower).bit_length()
        pair.queries = Queries(number=1, guard=epochs_bits + 3)  # the drop may be as small as K
        found = fit_curve(pair, bits + pair.queries.guard, schedule.time_for("atom"))
        shares = found.at(Fraction(1))
        drop = shares.jump & Interval(Fraction(0), shares.g1.upper)
        atom = (drop * first.up_weak * second.down_weak) & AT_LEAST_ONE
        work.append(found.work)
        obstacle = found.obstacle and f"the two walks may meet, and {found.obstacle}"
    f1_jump = -atom * second.up_strict / first.up_weak
    f2_jump = atom * first.down_strict / second.down_weak
    return Jumps(f1_jump, f2_jump), work, obstacle


class JumpPlaces:
    """f1 and f2 jump where y is a depth e^M_A over a height e^M_B, each of positive probability.

    Every value above 1 of a walk's likelihood ratio is such a height: take its falls first.
    """

    def __init__(self, pair: Pair) -> None:
        self._arms = pair.arms

    def has(self, y: Fraction) -> bool:
        """True only at a jump. It finds those that the walks reach in a few steps."""
        depths, heights = self._early_maxima
        return any(y * top in depths for top in heights)

    def may_have(self, y: Fraction) -> bool:
        """False if no power of y is a product of powers of the arms' rational ratios."""
        falls, rises = (arm.rational_ratios for arm in self._arms)
        if not (falls if y > 1 else rises):
            return False
        ratios = falls + rises
        if len(ratios) > MOST_RANKED:
            return True
        *vectors, target = map(list, exponent_vectors([*ratios, y]))
        return fmpz_mat(vectors).rank() == fmpz_mat([*vectors, target]).rank()

    @cached_property
    def _early_maxima(self) -> list[set[Fraction]]:
        return list(map(_early_maxima, self._arms))


def _early_maxima(arm: ArmLaw) -> set[Fraction]:
    ratios = [atom.ratio for atom in arm.finite.atoms] if arm.finite else []
    reached = fresh = {Fraction(1)}
    while fresh and len(reached) + len(fresh) * len(ratios) <= _MOST_PRODUCTS:
        products = (value * ratio for value in fresh for ratio in ratios)
        fresh = {value for value in products if height(value) <= _MOST_BITS} - reached
        reached = reached | fresh
    return {value for value in reached if value >= 1}


def depend_on_ties(bandit: Bandit) -> bool:
    pair = Pair(bandit.a, bandit.b, bandit.discounts)
    return bandit.a.may_tie or bandit.b.may_tie or pair.may_meet
