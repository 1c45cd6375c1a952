"""The problem with a fixed number of pulls."""

from fractions import Fraction

from keener.exact.laws.finite import FiniteLaw
from keener.exact.laws.horizon import Horizon, horizons
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import height, text
from keener.exact.numbers.reading import Number, probability, whole
from keener.model.experiment import Kind
from keener.model.problem import Problem, two_armed
from keener.quantities.declaration import PRIOR, Option, Output, Quantity
from keener.results.goal import DEFAULT_TIME_LIMIT, seconds
from keener.results.refine import OutOfReach, Question
from keener.results.report import Report
from keener.series.control.budget import MAX_BYTES, Budget
from keener.series.control.method import Work

MAX_PULLS = 10_000

# Rough prices of the next stage, for each of its pieces and for each bit of a piece's numbers.
_BYTES_FOR_A_PIECE = 1000
_SECONDS_FOR_A_PIECE = 5e-5
_SECONDS_FOR_A_BIT = 1e-7


def horizon(problem: Problem, pulls: Number, *, time_limit: Number | None = None) -> Horizon:
    """Return the exact solution of a problem when only so many `pulls` are left.

    The arms must have finitely many outcomes. The `Horizon` has the `threshold` of the first pull,
    the least `risk(prior)`, and Feldman's `delta(prior)`.

    >>> import keener
    >>> coin = keener.Bernoulli("2/3", "1/3")
    >>> keener.horizon(keener.feldman(coin, c2=2), 3).threshold
    Fraction(2, 3)
    """
    laws = _finite_laws(problem)
    count = whole(pulls, "pulls", 1, MAX_PULLS)
    stage = _furthest(problem, laws, count, Budget(seconds(time_limit, DEFAULT_TIME_LIMIT)))
    if stage.pulls < count:
        raise InputError(_too_long(stage))
    return stage


def _finite_laws(problem: Problem) -> tuple[FiniteLaw, FiniteLaw]:
    bandit = two_armed(problem).bandit
    a, b = bandit.a.finite, bandit.b.finite
    if a is None or b is None:
        raise InputError("a finite horizon needs arms with finitely many, rational probabilities")
    return a, b


def _furthest(
    problem: Problem, laws: tuple[FiniteLaw, FiniteLaw], count: int, budget: Budget
) -> Horizon:
    """The stage of `count` pulls, or the last one that time and memory allow."""
    outcomes = sum(len(law.atoms) for law in laws)
    stages = horizons(*laws, problem.c1, problem.c2, problem.discount)
    while (stage := next(stages)).pulls < count:
        pieces = len(stage.risk.lines) * outcomes
        bits = height(stage.risk.lines[0].theta1) + height(stage.risk.lines[-1].theta2)
        size = pieces * (_BYTES_FOR_A_PIECE + bits)
        duration = pieces * (_SECONDS_FOR_A_PIECE + _SECONDS_FOR_A_BIT * bits)
        if size > MAX_BYTES or duration > budget.left:
            break
    return stage


def _too_long(stage: Horizon) -> str:
    return (
        f"pulls: {stage.pulls + 1} pulls need too much time or memory; "
        f"at {stage.pulls} the risk has {len(stage.risk.lines):,} pieces"
    )


def _ask(problem: Problem, pulls: Number, prior: Fraction | None = None) -> Question:
    laws = _finite_laws(problem)
    count = whole(pulls, "pulls", 1, MAX_PULLS)
    inputs = problem.to_dict() | {"pulls": str(count)}
    if prior is not None:
        inputs["prior"] = text(probability(prior, "prior"))

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        stage = _furthest(problem, laws, count, budget)
        if stage.pulls < count:
            raise OutOfReach(_too_long(stage))
        values = {"horizon_threshold": Interval.of(stage.threshold)}
        if prior is not None:
            values["horizon_risk"] = Interval.of(stage.risk(prior))
        return [Report(values, inputs, [Work("horizon", "exact")])]

    undefined = {"horizon_risk": "needs a prior"} if prior is None else {}
    return Question(evaluate, ("horizon_threshold",), undefined=undefined)


HORIZON = Quantity(
    "horizon",
    "problem",
    _ask,
    outputs=(
        Output("horizon_threshold", "the largest prior at which B is best with `pulls` pulls left"),
        Output("horizon_risk", "the least risk of so many pulls"),
    ),
    options=(
        Option("pulls", "N", "How many pulls are left.", Kind.WHOLE, required=True, column="pulls"),
        PRIOR._replace(required=False),
    ),
)
