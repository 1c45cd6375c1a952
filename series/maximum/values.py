"""The ladder heights and the maximum M of a walk with any step law; see docs/methods/walks.md."""

import math
from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.balls import ball, magnitude, precision
from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ..arms.arm import ArmLaw
from ..control.budget import Budget, OutOfTime
from ..control.method import Work, meeting_hypotheses
from ..control.scheduler import FIRST_DIGIT, MAIN, REQUIRED, Choice, Run, Schedule, choose
from ..factor.lundberg import Saddle, lundberg
from ..factor.product import FactorProduct, is_wide
from ..factor.wiener_hopf import FactorCones, FactorContour, FactorRoots, LadderFactor
from ..laws.law import StepLaw
from ..laws.piece import CountStep
from .halves import by_half_series
from .moments import ORDERS, cramer, from_factor, never_rising, simple_bounds

# The power of a length that each value is.
_DIMENSIONS = {
    "max_zero": 0,
    "max_mean": 1,
    "max_variance": 2,
    "lundberg": -1,
    "cramer": 0,
    **{f"up_moment_{k}": k for k in ORDERS},
    "up_rho": 1,
    **{f"down_moment_{k}": k for k in ORDERS},
    "down_rho": 1,
}
KEYS = tuple(_DIMENSIONS)

_OF_CONSTANTS = {"max_zero", "cramer", "down_moment_1"}  # these need only A₊(0), Z and A₋(γ)
_OF_CUMULANTS = {"max_mean", "max_variance", "down_rho"}  # and these need none of them
_OF_RISING = {"max_mean", "max_variance", *(f"up_moment_{k}" for k in ORDERS)}
_SPARE_BITS = 64
_LEAST_SECONDS = 0.05  # for the simple bounds, however late it is
_QUICK_SECONDS = 0.1  # a method of the whole factor that is so quick needs no help
_EIGHT_DIGITS = 28  # bits
FEW_SECONDS = 10  # a user who asks for no digits will wait so long for eight
_LARGE_MEAN = 10  # of a geometric count, or for each success; its ring is then thin
_MANY_BITS = 200  # that a rare rise or a weak drift adds to those asked for
_MANY_RADIANS = 500  # a path on which φ turns so far takes seconds


class WalkValues(NamedTuple):
    """Each key that was wanted has a value, or a reason why it is `undefined`.

    If the bits were out of reach because of the law's form, the `obstacle` says what it is.
    """

    values: dict[str, Interval]
    undefined: dict[str, str]
    work: list[Work]
    obstacle: str | None = None


def undefined_keys(law: StepLaw) -> dict[str, str]:
    """The keys that have no value for this law, with the reason."""
    reasons = {}
    if law.rises and law.drift >= 0:
        reasons["max_variance"] = "the maximum is infinite, since the drift is not negative"
    if not law.rises or law.drift < 0:
        reasons["up_rho"] = "the walk may never rise above 0"
    if not law.falls or law.drift > 0:
        reasons["down_rho"] = "the walk may never fall below 0"
    if not (law.rises and law.falls and law.drift):
        cause = "has no drift" if law.rises and law.falls else "does not move both ways"
        reasons["lundberg"] = reasons["cramer"] = f"the walk {cause}, so φ = 1 only at 0"
    return reasons


def maximum_and_heights(
    law: StepLaw,
    bits: int,
    budget: Budget,
    wanted: Collection[str] = KEYS,
    arm: ArmLaw | None = None,
) -> WalkValues:
    """To about `bits` relative to each value, or else the best that the budget allows.

    If the law is that of an `arm` under either state, the methods of its index serve too.
    """
    undefined = {key: reason for key, reason in undefined_keys(law).items() if key in wanted}
    keys = [key for key in KEYS if key in wanted and key not in undefined]
    known = {}
    if law.rises and law.drift >= 0:
        known = {"max_zero": Interval.of(0), "max_mean": Interval.of(math.inf)}
    # We work on the walk that does not drift up, and on a lattice in its own units.
    mirrored = law.drift > 0
    span = law.span or Fraction(1)
    standard = law.scaled((-1 if mirrored else 1) / span)
    names = {key: _mirror(key) if mirrored else key for key in keys if key not in known}
    found = _standard_values(
        standard, arm and (arm.mirror() if mirrored else arm), bits, budget, set(names.values())
    )
    with precision(bits + _SPARE_BITS):
        length = law.unit() * span
    for key, name in names.items():
        known[key] = _in_units(found.values[name], length, _DIMENSIONS[key])
    return found._replace(values={key: known[key] for key in keys}, undefined=undefined)


def suits_the_product(law: StepLaw) -> bool:
    """Whether the lattice is wide, and yet eight digits of every value take only seconds."""
    if not (law.span and law.drift and law.rises and law.falls and is_wide(law)):
        return False
    contour = FactorContour(law.scaled(-law.drift / law.span), Budget(math.inf))
    methods = meeting_hypotheses([FactorProduct], contour)
    return any(method.cost(_EIGHT_DIGITS) < FEW_SECONDS for method in methods)


def _mirror(key: str) -> str:
    return key.replace("up_", "down_") if key.startswith("up_") else key.replace("down_", "up_")


def _in_units(value: Interval, length: Interval, dimension: int) -> Interval:
    factor = length if dimension > 0 else 1 / length
    return math.prod([factor] * abs(dimension), start=value)


def _standard_values(
    law: StepLaw, arm: ArmLaw | None, bits: int, budget: Budget, keys: set[str]
) -> WalkValues:
    if not keys:
        return WalkValues({}, {}, [Work("walk", "exact")])
    if not law.rises:
        with precision(bits + _SPARE_BITS):
            exact = {key: value & NONNEGATIVE for key, value in never_rising(law).items()}
        return WalkValues(exact, {}, [Work("walk", "exact")])
    try:
        return _by_contour(law, arm, bits, budget, keys)
    except OutOfTime:  # before a path was found
        with precision(_SPARE_BITS):
            bounds = simple_bounds(law, NONNEGATIVE)
        return WalkValues(bounds, {}, [Work("walk", "bounds", needs=2 * _LEAST_SECONDS)])


def _by_contour(
    law: StepLaw, arm: ArmLaw | None, bits: int, budget: Budget, keys: set[str]
) -> WalkValues:
    set_up = Budget(max(budget.left, _LEAST_SECONDS))
    method = FactorContour(law, set_up)
    root = None
    exponent = NONNEGATIVE
    if isinstance(method.start, Saddle):
        schedule = Schedule(set_up, root=REQUIRED, factor=MAIN if keys - {"lundberg"} else None)
        with precision(method.working_bits(bits)):
            root = lundberg(law, method.start, schedule.time_for("root"))
            exponent = Interval.of(root)
    choice = _choose(method, arm, bits, budget, keys - {"lundberg"})
    reached = bits
    if choice.needs is not None and not _rises_too_rarely(method):
        reached = max([_SPARE_BITS, *(run.bits for run in choice.runs)])
    with precision(method.working_bits(reached)):
        factor = choice.narrowest(method.crude(), LadderFactor.narrowed)
        found = from_factor(law, factor)
        bounds = simple_bounds(law, exponent)
        if root is not None:
            found["cramer"] = cramer(law, factor, root)
    values = {key: bound & found.get(key, bound) for key, bound in bounds.items()}
    work = [Work("walk", name, needs=choice.needs) for name in _credited(choice.runs, keys)]
    obstacle = None if choice.needs is None else _obstacle(method, bits)
    return WalkValues(values, {}, work, obstacle)


def _credited(runs: list[Run[LadderFactor]], keys: set[str]) -> list[str]:
    """The methods that gave the narrowest constants and cumulants, of those that the keys use."""
    names = []
    for power, unused_by in enumerate((_OF_CUMULANTS, _OF_CONSTANTS)):
        known = [run for run in reversed(runs) if run.result.upper[power].is_finite()]
        if known and keys - unused_by - {"lundberg"}:
            names.append(min(known, key=lambda run: run.result.upper[power].rad()).method.name)
    return list(dict.fromkeys(names)) or ["bounds"]


def _choose(
    method: FactorContour, arm: ArmLaw | None, bits: int, budget: Budget, keys: set[str]
) -> Choice[LadderFactor]:
    """Where the whole factor may be slow, its constants and M's cumulants have other methods."""
    if not keys:
        return Choice([])
    if _rises_too_rarely(method):  # the crude factor gives all that can be written
        return Choice([], math.inf if keys & _OF_RISING else None)
    whole = [*meeting_hypotheses([FactorRoots, FactorCones, FactorProduct], method), method]
    if min(candidate.cost(bits) for candidate in whole) < _QUICK_SECONDS:
        return choose(whole, bits, budget)
    constants = list(by_half_series(method, arm))
    cumulants = [method.for_cumulants()] if method.law.drift and method.path.oscillates else []
    if keys <= _OF_CONSTANTS:
        return choose([*whole, *constants], bits, budget)
    if keys <= _OF_CUMULANTS:
        return choose([*whole, *cumulants], bits, budget)
    parts = {"constants": constants} if constants else {}
    if cumulants:
        parts["cumulants"] = [*cumulants]
    schedule = Schedule(budget, whole=MAIN, **dict.fromkeys(parts, REQUIRED))
    has_a_digit = min(candidate.cost(FIRST_DIGIT) for candidate in whole) < budget.left
    is_worth_time = has_a_digit or not parts
    choice = choose(whole, bits, schedule.time_for("whole") if is_worth_time else Budget(0))
    if choice.needs is not None:
        for name, methods in parts.items():
            choice.runs.extend(choose(methods, bits, schedule.time_for(name)).runs)
    return choice


def _rises_too_rarely(method: FactorContour) -> bool:
    """Whether L(c) is so small that an Interval's lower end is 0."""
    with precision(_SPARE_BITS):
        return isinstance(method.start, Saddle) and Interval.of(method.start.size).lower == 0


def _obstacle_to_cones(method: FactorContour, step: CountStep) -> str | None:
    with precision(_SPARE_BITS):
        if step.trials and step.trials < 0 and step.mean() > _LARGE_MEAN * ball(-step.trials):
            return "the negative binomial count has a large mean"
    if isinstance(method.start, Saddle) and magnitude(method.start.size) < -_MANY_BITS:
        return "the walk very seldom crosses 0 against its drift"
    return "the drift is very weak" if 3 * method.octaves > _MANY_BITS else None


def lattice_obstacle(law: StepLaw) -> str:
    spread = "the steps spread over many multiples of their common divisor"
    return f"{spread}, or drift very little" if law.drift else f"{spread}, and have no drift"


def _obstacle(method: FactorContour, bits: int) -> str | None:
    if _rises_too_rarely(method):
        return "the chance that the walk ever crosses 0 against its drift is too small to write"
    if method.law.drift and (step := method.law.as_count()):
        return _obstacle_to_cones(method, step)
    path = method.path
    end = method.choose_end(bits)
    is_long = path.radians(bits, end) > _MANY_RADIANS
    if path.periodic:
        return lattice_obstacle(method.law) if is_long else None
    if not method.law.has_density:
        return "the steps have neither a lattice nor a density"
    if path.oscillates and (is_long or end is None):
        return (
            "the discrete and uniform pieces move both ways, and the continuous ones smooth them "
            "too little"
        )
    if is_long:
        return "the pieces have very different scales"
    if (
        not (path.lean or path.is_normal)
        and sum(piece.decay_order for piece in method.law.pieces) < 1
    ):
        return "the shapes of the gamma pieces are very small"
    return None
