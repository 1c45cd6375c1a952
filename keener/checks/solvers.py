"""Judging what a POMDP solver wrote: its values, its threshold, and the regret of its rule."""

import itertools
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from keener.checks.value_error import ErrorSearch
from keener.exact.laws.horizon import Concave, Line
from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, not_negative, probability, whole
from keener.formats.files import FilePath, Layout, ProblemFile, read_problem
from keener.formats.pomdp.solutions import SolverFile, read_solution
from keener.model.problem import Problem, two_armed
from keener.quantities.horizon import MAX_PULLS, horizon
from keener.quantities.risk import RISK
from keener.results.enclosure import Enclosure
from keener.results.goal import DEFAULT_TIME_LIMIT, seconds
from keener.results.refine import Question, refine
from keener.results.report import Report
from keener.series.control.budget import Budget
from keener.series.control.method import Work

SolverOutcome: TypeAlias = Literal["within", "outside", "undecided"]

_DIGITS = 4  # that we try for, beyond the outcome
_SECONDS_FOR_DIGITS = 6.0
_RISK_BITS = 24
_NEGLIGIBLE = Fraction(1, 10**20)  # of the risk. An error or regret of 0 never gets digits
_START_ONLY = "The outcome is that of start_error, which is all that SARSOP promises."
_TRY_PULLS = "If the solver had a horizon of N pulls, give --pulls N, or pulls=N in Python."


@dataclass(frozen=True, repr=False)
class SolverJudgement:
    """True when the solver's risk is proved within `atol` of the Bayes risk.

    That is at every prior, but for SARSOP only at the start. `changes` are the priors at which
    its action changes. `policy_threshold` and `regret` are None unless there is just one, from B
    to A. A finite horizon has no `regret`.
    """

    outcome: SolverOutcome
    atol: Fraction
    worst_prior: Fraction
    changes: tuple[Fraction, ...]
    report: Report

    @property
    def value_error(self) -> Enclosure:
        """The largest distance of the solver's risk from the Bayes risk, over all priors."""
        return self.report["value_error"]

    @property
    def start_error(self) -> Enclosure | None:
        """That distance at the one prior. It is None only in a judgement stored without it."""
        return self.report.get("start_error")

    @property
    def policy_threshold(self) -> Enclosure | None:
        return self.report.get("policy_threshold")

    @property
    def regret(self) -> Enclosure | None:
        return self.report.get("regret")

    @property
    def notes(self) -> tuple[str, ...]:
        return self.report.notes

    def __bool__(self) -> bool:
        return self.outcome == "within"

    def to_json(self) -> dict[str, Any]:
        """Plain data, as the command prints it."""
        return {
            "outcome": self.outcome,
            "atol": text(self.atol),
            "worst_prior": text(self.worst_prior),
            "action_changes": len(self.changes),
            **self.report.to_json(),
        }

    def __repr__(self) -> str:
        width = max(map(len, self.report))
        values = {name: value.show(10) for name, value in self.report.items()}
        values["value_error"] += f", the worst found near the prior {_short(self.worst_prior)}"
        return "\n".join([
            f"Judged at atol {decimals.shortest(self.atol)}: {self.outcome}",
            *(f"{name:<{width}}  {value}" for name, value in values.items()),
            *self.notes,
        ])  # fmt: skip


class Errors(NamedTuple):
    """The solver's distance from the Bayes risk: the largest, and that at the start."""

    largest: Interval
    worst_prior: Fraction
    at_start: Interval
    work: list[Work]


def check_solver(
    solution: FilePath,
    problem: Problem | FilePath,
    atol: Number,
    *,
    prior: Number | None = None,
    pulls: Number | None = None,
    time_limit: Number | None = None,
) -> SolverJudgement:
    """Return a `SolverJudgement` of pomdp-solve's `.alpha` file, or of SARSOP's `.policy` file.

    The first must be within `atol` of the Bayes risk at all priors, and the second at the start.
    The start is `prior`, or else the file's, or else 1/2. The horizon is `pulls`, or else infinite.
    `problem` is the path of the `.pomdp` file that was solved. For any other problem, the solver's
    states must be θ1, θ2 and its actions A, B, in that order, as `export` writes them.

    >>> import keener
    >>> keener.check_solver("examples/grid.alpha", "examples/bernoulli.pomdp", 0.01).outcome
    'outside'
    """
    tolerance = not_negative(atol, "atol")
    file = read_problem(problem) if isinstance(problem, str | os.PathLike) else ProblemFile(problem)
    solved = two_armed(file.problem)
    solved.require_a_under_theta1()
    start, origin = _prior(prior, file)
    budget = Budget(seconds(time_limit, DEFAULT_TIME_LIMIT))
    written = read_solution(solution)
    arms, notes = _arms_by_line(written, file.layout, _best_totals(file, pulls))
    solver = Concave(tuple(arms)).least(Concave(()))
    inputs = solved.to_dict() | {"prior": text(start)}

    if pulls is None:
        errors = _enclosed_errors(solver, solved, start, tolerance, written.is_policy, budget)
    else:
        stage = horizon(solved, pulls, time_limit=time_limit)
        errors = _exact_errors(solver, stage.risk, start)
        inputs["pulls"] = str(stage.pulls)
    outcome = _outcome(errors.at_start if written.is_policy else errors.largest, tolerance)
    values = {"value_error": errors.largest, "start_error": errors.at_start}

    pulled = [arms[line] for line in solver.lines]
    turns = zip(solver.breakpoints, itertools.pairwise(pulled), strict=True)
    changes = tuple(at for at, (before, after) in turns if before != after)
    if len(changes) == 1 and pulled[0] == "B":
        values["policy_threshold"] = Interval.of(changes[0])
        if pulls is None:
            values["regret"] = _regret(solved, start, changes[0], budget)
    else:
        notes.append(f"{_pattern(pulled[0], changes)}, so it has no threshold or regret here.")

    notes.append(f"The start is the prior {decimals.shortest(start)}, {origin}.")
    notes.append(f"The horizon judged is {inputs.get('pulls', 'infinite')}.")
    has_finite_arms = solved.bandit.a.finite and solved.bandit.b.finite
    if written.is_policy:
        notes.append(_START_ONLY)
    elif outcome == "outside" and pulls is None and has_finite_arms:
        notes.append(_TRY_PULLS)
    if errors.largest.lower == math.inf:
        notes.append("The Bayes risk is infinite at every prior but 0 and 1.")
    report = Report(values, inputs, errors.work, [*notes, str(file.layout), *file.caveats])
    return SolverJudgement(outcome, tolerance, errors.worst_prior, changes, report)


def _exact_errors(solver: Concave, risk: Concave, start: Fraction) -> Errors:
    """Both are piecewise linear, so they are furthest apart at a corner of one."""

    def error(prior: Fraction) -> Fraction:
        return abs(solver(prior) - risk(prior))

    worst = max([Fraction(0), Fraction(1), *solver.breakpoints, *risk.breakpoints], key=error)
    work = [Work("horizon", "exact")]
    return Errors(Interval.of(error(worst)), worst, Interval.of(error(start)), work)


def _enclosed_errors(
    solver: Concave,
    problem: Problem,
    start: Fraction,
    tolerance: Fraction,
    start_decides: bool,
    budget: Budget,
) -> Errors:
    """The error that decides is refined until it does, and each for some digits."""

    def is_decided(error: Interval) -> bool:
        return _outcome(error, tolerance) != "undecided"

    def start_error(report: Report) -> Interval:
        return abs(report["risk"] - solver(start))

    def missing_bits(report: Report) -> int:
        return 0 if is_decided(start_error(report)) else 8

    least_risk = RISK.question(problem, prior=start)
    at_start = _for_digits(least_risk, start_error, budget.share(0.2))
    if start_decides and not is_decided(at_start):
        at_start &= start_error(refine(least_risk, missing_bits, _RISK_BITS, budget.share(0.8)))

    search = ErrorSearch(solver, problem.bandit, budget.share(0.8))
    if not start_decides:
        search.refine(is_decided, budget.share(0.8))
    for_digits = budget.share(0.5).at_most(_SECONDS_FOR_DIGITS)
    search.refine(lambda error: error.digits >= _DIGITS, for_digits)
    return Errors(search.error, search.worst_prior, at_start, search.work)


def _outcome(error: Interval, tolerance: Fraction) -> SolverOutcome:
    if error.upper <= tolerance:
        return "within"
    return "outside" if error.lower > tolerance else "undecided"


def _prior(given: Number | None, file: ProblemFile) -> tuple[Fraction, str]:
    if given is not None:
        return probability(given, "prior"), "as given"
    if file.start is not None:
        return file.start, "the file's start"
    return Fraction(1, 2), "by default"


def _best_totals(file: ProblemFile, pulls: Number | None) -> Line:
    """What the right action earns in each state over the horizon. A risk is the loss against it."""
    discount, (first, second) = file.problem.discount, file.layout.best
    if not (first or second):
        return Line(first, second)
    if pulls is not None:
        count = whole(pulls, "pulls", 1, MAX_PULLS)
        weight = Fraction(count) if discount == 1 else (1 - discount**count) / (1 - discount)
    elif discount < 1:
        weight = 1 / (1 - discount)
    else:
        raise InputError("pulls: is needed, since with no discount these rewards have no total")
    return Line(weight * first, weight * second)


def _arms_by_line(
    solution: SolverFile, layout: Layout, best: Line
) -> tuple[dict[Line, str], list[str]]:
    """Each vector as a risk, with the arm of its first appearance, and a note on their sign.

    pomdp-solve negates costs, and writes rewards even for `values: cost`.
    """
    values = [value for vector in solution.vectors for value in vector.values]
    sign = -1
    notes = []
    if max(layout.best) <= 0 and min(values) >= 0 and max(values) > 0:
        if layout.in_costs and not solution.is_policy:
            sign = 1
            notes.append(
                "No value is negative, so they are read as costs, of which the least wins."
            )
        else:
            notes.append("No value is negative, though they are rewards. Were costs maximised?")
    arms: dict[Line, str] = {}
    for action, by_state in solution.vectors:
        first, second = by_state[layout.theta1], by_state[1 - layout.theta1]
        line = Line(best.theta1 + sign * first, best.theta2 + sign * second)
        arms.setdefault(line, "A" if action == layout.arm_a else "B")
    return arms, notes


def _regret(problem: Problem, prior: Fraction, threshold: Fraction, budget: Budget) -> Interval:
    question = RISK.question(problem, prior=prior, threshold=threshold)
    return _for_digits(question, lambda report: report["regret"], budget)


def _for_digits(risk: Question, gap_in: Callable[[Report], Interval], budget: Budget) -> Interval:
    """A difference between two risks, to the few digits that some seconds give."""

    def missing_bits(report: Report) -> int:
        gap = gap_in(report)
        negligible = gap.upper <= (report["risk"] * _NEGLIGIBLE).lower
        return 0 if negligible or gap.digits >= _DIGITS else 8

    gap = gap_in(refine(risk, missing_bits, _RISK_BITS, budget.at_most(_SECONDS_FOR_DIGITS)))
    return Interval(gap.lower, gap.upper)


def _pattern(first_arm: str, changes: tuple[Fraction, ...]) -> str:
    if not changes:
        return f"The solver's action never changes from {first_arm}"
    if len(changes) == 1:
        return (
            "The solver's action changes the wrong way round, "
            f"from A below the prior {_short(changes[0])} to B above it"
        )
    return (
        f"The solver's action changes more than once: {len(changes):,} times "
        f"between the priors {_short(changes[0])} and {_short(changes[-1])}"
    )


def _short(prior: Fraction) -> str:
    """Six digits of its distance from the nearer end."""
    if prior <= Fraction(1, 2) or prior == 1:
        return decimals.written(decimals.rounded(prior, 6, ROUND_HALF_EVEN))
    digits = 5 - decimals.exponent(1 - prior)
    return decimals.written(decimals.rounded(prior, digits, ROUND_HALF_EVEN))
