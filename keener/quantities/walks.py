"""The ladder heights and the maximum of any walk."""

import functools
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, located
from keener.exact.numbers.reading import Number
from keener.model.experiment import Experiment, Kind
from keener.model.problem import WALK, Problem, arm_to_dict
from keener.model.steps.stated import StatedWalk, percent, percentiles_of, points, state_of
from keener.model.steps.steps import steps_of, sum_of
from keener.quantities.declaration import OF_A_PLAYER, OF_A_TEST, Option, Options, Output, Quantity
from keener.results.goal import Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.arms.arm import step_under
from keener.series.control.budget import Budget
from keener.series.control.scheduler import OPTIONAL, REQUIRED, Schedule
from keener.series.laws.law import StepLaw
from keener.series.laws.mixture import without_idle_steps
from keener.series.maximum.tail import Answers, percentiles, tail
from keener.series.maximum.tail.erlang import without_arrivals
from keener.series.maximum.values import (
    FEW_SECONDS,
    KEYS,
    WalkValues,
    maximum_and_heights,
    suits_the_product,
    undefined_keys,
)

Numbers: TypeAlias = Number | Iterable[Number]

TAIL_KEY, PERCENTILE_KEY = "max_tail", "max_percentile"

_OPTIONAL_BITS = 8  # more than asked for, since values beside a tail get no second run


def walk(
    steps: object,
    *,
    state: str | int | None = None,
    above: Numbers | None = None,
    percentile: Numbers | None = None,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Return a `Report` on the maximum M of a random walk from 0, and on its ladder heights.

    `steps` is text, `Steps`, a law of `scipy.stats`, a problem that states a walk, or an arm with
    the `state` "theta1" or "theta2". `above` adds `max_tail`, which is P(M > x). `percentile` adds
    `max_percentile`, and may be written "99%", 99 or 0.99. The digits asked for then apply only to
    those. With a list of either, the keys are `max_tail(10)`, `max_percentile(99%)` and so on.

    >>> import keener
    >>> report = keener.walk("exp(1) - exp(0.9)", above=10)
    >>> f"{report.max_mean:.3f} {report.max_tail:.6f}"
    '9.000 0.331091'
    """
    question = WALKS.question(walk_problem(steps), state=state, above=above, percentile=percentile)
    return answer(question, Goal.of(digits, decimals, time_limit))


def walk_problem(steps: object) -> Problem:
    if isinstance(steps, Problem):
        return steps
    if isinstance(steps, Experiment):
        return Problem(steps)
    return Problem(None, walk=steps_of(steps, "steps"))


def stated_walk(problem: Problem, **options: Any) -> StatedWalk:
    """The problem's walk, with each option that is not None in place of the problem's own."""
    changes = {key: value for key, value in options.items() if value is not None}
    stated = (problem.walk or StatedWalk())._replace(**changes)
    if problem.discount != 1:
        raise InputError("discount: a walk's maximum and ladder heights are not discounted")
    if stated.steps and stated.state:
        raise InputError("state: is for an arm's walk, and this walk has steps of its own")
    if not stated.steps and problem.A is None:
        raise InputError('walk: this question needs steps such as "exp(1) - 2", or an arm')
    if not stated.steps and not stated.state:
        raise InputError("state: an arm's walk needs one, theta1 or theta2")
    return stated


def law_of(problem: Problem, stated: StatedWalk) -> StepLaw:
    if stated.steps is None:
        arm = problem.arm("A").law
        with located("A: "):
            return step_under(arm, 1 if stated.state == "theta1" else 2)
    with located("walk: "):
        return without_idle_steps(sum_of(stated.steps).law())


def _ask(
    problem: Problem,
    output: str | None,
    state: str | None = None,
    above: tuple[Fraction, ...] | None = None,
    percentile: tuple[Fraction, ...] | None = None,
) -> Question:
    stated = stated_walk(problem, state=state, tail_at=above, percentile=percentile)
    if output is not None:
        stated = _narrowed(stated, output)
    law = law_of(problem, stated)
    undefined = undefined_keys(law)
    others = tuple(key for key in KEYS if key not in undefined and output in (None, key))
    asked = (
        *_keys(TAIL_KEY, list(map(decimals.shortest, stated.tail_at))),
        *_keys(PERCENTILE_KEY, list(map(percent, stated.percentile))),
    )
    arm = None if stated.steps else problem.arm("A").law
    inputs = ({"A": arm_to_dict(problem.arm("A"))} if arm else {}) | {WALK: stated.to_dict()}
    notes = _notes(law, undefined) if output is None else []
    if stated.steps and sum_of(stated.steps).resembles_a_mixture:
        notes.append(
            "Laws with factors that sum to 1 are all drawn, and added. For one of them at random, "
            "write mix(law: mass, law: mass)."
        )
    is_wide = functools.cache(lambda: suits_the_product(law))
    latest: WalkValues | None = None
    latest_bits = 0
    parts: list[Answers] = []

    def constants(bits: int, budget: Budget) -> WalkValues:
        """Beside what was asked for they get no further bits, and their shortfall stops nothing."""
        if not asked:
            return maximum_and_heights(law, bits, budget, others, arm)
        if not others:
            return WalkValues({}, {}, [], None)
        if latest is not None and bits >= latest_bits:
            return latest
        part = REQUIRED if is_wide() else OPTIONAL
        share = Schedule(budget, others=part, asked=REQUIRED).time_for("others")
        found = maximum_and_heights(law, bits + _OPTIONAL_BITS, share, others, arm)
        return found._replace(work=[entry.optional() for entry in found.work])

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        nonlocal latest, latest_bits
        latest = found = constants(bits, budget)
        latest_bits = bits
        parts.clear()
        schedule = Schedule(budget, tail=REQUIRED, rest=REQUIRED if stated.percentile else None)
        if stated.tail_at:
            parts.append(tail(law, stated.tail_at, bits, schedule.time_for("tail")))
        if stated.percentile:
            parts.append(percentiles(law, stated.percentile, bits, budget))
        values = dict(zip(asked, (value for part in parts for value in part.values), strict=True))
        work = [*(entry for part in parts for entry in part.work), *found.work]
        causes = dict.fromkeys(filter(None, [obstacle(), found.obstacle]))
        wide = [f"Some values are wide: {cause}." for cause in causes]
        return [Report(values | found.values, inputs, work, notes + wide)]

    def obstacle() -> str | None:
        """That of the values to which the digits apply."""
        found = parts if asked or latest is None else [latest]
        return next((part.obstacle for part in found if part.obstacle), None)

    def is_worth_waiting() -> bool:
        """For a wide lattice, and for a queue whose tail needs only seconds."""
        needs = sum(entry.needs or 0 for part in parts for entry in part.work)
        return is_wide() or (without_arrivals(law) is not None and 0 < needs < FEW_SECONDS)

    return Question(
        evaluate,
        asked or others,
        undefined=undefined,
        obstacle=obstacle,
        is_worth_waiting=is_worth_waiting,
    )


def _narrowed(stated: StatedWalk, output: str) -> StatedWalk:
    """With no more than that one output needs."""
    for key, column in ((TAIL_KEY, "tail_at"), (PERCENTILE_KEY, "percentile")):
        if output == key and len(getattr(stated, column)) != 1:
            raise InputError(f"{column}: one value is needed for {key}")
    return stated._replace(
        tail_at=stated.tail_at if output == TAIL_KEY else (),
        percentile=stated.percentile if output == PERCENTILE_KEY else (),
    )


def _keys(stem: str, labels: list[str]) -> list[str]:
    return [stem] if len(labels) == 1 else [f"{stem}({label})" for label in labels]


def _notes(law: StepLaw, undefined: dict[str, str]) -> list[str]:
    notes = []
    for reason in dict.fromkeys(undefined.values()):
        keys = [key for key in undefined if undefined[key] == reason]
        verb = "is" if len(keys) == 1 else "are"
        notes.append(f"{' and '.join(keys)} {verb} undefined: {reason}.")
    if law.drift > 0 and "lundberg" not in undefined:
        notes.append("The drift is positive, so lundberg and cramer are of the mirrored walk.")
    return notes


def _has_ties(problem: Problem, options: Options, output: str) -> bool:
    """Whether the walk is on a lattice, or has no drift."""
    if problem.walk and problem.walk.steps and sum_of(problem.walk.steps).mean == 0:
        return True
    return _is_on_a_lattice(problem)


def _is_on_a_lattice(problem: Problem) -> bool:
    if problem.walk and problem.walk.steps:
        return sum_of(problem.walk.steps).is_discrete
    return step_under(problem.arm("A").law, 1).span is not None


def _has_a_quick_contour(problem: Problem) -> bool:
    """Off a lattice, jumps of the law on both sides of 0 may slow it."""
    if not (problem.walk and problem.walk.steps) or _is_on_a_lattice(problem):
        return True
    jumps = sum_of(problem.walk.steps).law().exponential_type()
    return jumps.low.lower >= 0 or jumps.high.upper <= 0


def _moments(side: str, sign: str, which: str, crossing: str) -> list[Output]:
    height = f"H{sign}"
    first = (
        f"E {height}, for the size {height} of the strict {which} ladder height, "
        f"which counts as 0 if the walk never {crossing} 0"
    )
    higher = (
        Output(f"{side}_moment_{k}", f"the same for {height}{power}")
        for k, power in enumerate("²³⁴", 2)
    )
    rho = f"Siegmund's ρ{sign} = E {height}²/(2 E {height}), where the walk surely {crossing} 0"
    return [Output(f"{side}_moment_1", first), *higher, Output(f"{side}_rho", rho)]


STATE = Option(
    "state", "theta1|theta2", "Under which an arm's log-likelihood ratio is the step.", Kind.WORD,
    column="state", read=state_of,
)  # fmt: skip
ABOVE = Option(
    "above", "X", "Give P(M > X), at one point or at several: 10,20.", column="tail_at", read=points
)
PERCENTILE = Option(
    "percentile", "P", "Give this percentile of M: 99%, 99 or 0.99; or several: 95,99.",
    column="percentile", read=percentiles_of,
)  # fmt: skip

WALKS = Quantity(
    "walk",
    "walk",
    _ask,
    outputs=(
        Output(
            TAIL_KEY,
            "P(M > x) at the x in the column `tail_at`, for the walk's maximum M",
            quick=_is_on_a_lattice,
        ),
        Output(
            PERCENTILE_KEY,
            "the least x ≥ 0 with P(M ≤ x) ≥ the level in the column `percentile`",
            quick=_is_on_a_lattice,
        ),
        Output("max_zero", "P(M = 0)"),
        Output("max_mean", "E M"),
        Output("max_variance", "Var M"),
        Output(
            "lundberg", "γ in P(M > x) ~ C·exp(−γx); under a positive drift, of the mirrored walk"
        ),
        Output("cramer", "that C; on a lattice, along its points"),
        *_moments("up", "₊", "ascending", "rises above"),
        *_moments("down", "₋", "descending", "falls below"),
    ),
    options=(STATE, ABOVE, PERCENTILE),
    closing="M is the maximum of the walk from 0. The moments are of the strict ladder heights.",
    ignores=(*OF_A_PLAYER, *OF_A_TEST),
    tied=_has_ties,
    quick=_has_a_quick_contour,
    tailored=True,
)
