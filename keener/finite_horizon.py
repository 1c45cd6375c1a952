"""The problem with a fixed number of pulls."""

from exact.errors import InputError
from exact.horizon import Horizon, horizons
from exact.numbers import Number, height, whole
from keener.problem import Problem, two_armed
from keener.refine import DEFAULT_TIME_LIMIT, seconds
from series.budget import MAX_BYTES, Budget

MAX_PULLS = 10_000


def horizon(problem: Problem, pulls: Number, *, time_limit: Number | None = None) -> Horizon:
    """Tⁿ0 for finite arms: `.risk(prior)`, `.threshold` and `.delta(prior)`, exactly."""
    a, b = two_armed(problem).arm("A").finite, problem.arm("B").finite
    if a is None or b is None:
        raise InputError("a finite horizon needs arms with finitely many, rational probabilities")
    count = whole(pulls, "pulls", 1, MAX_PULLS)
    budget = Budget(seconds(time_limit, DEFAULT_TIME_LIMIT))
    stages = horizons(a, b, problem.c1, problem.c2, problem.discount)
    while (stage := next(stages)).pulls < count:
        pieces = len(stage.risk.lines) * (len(a.atoms) + len(b.atoms))
        bits = height(stage.risk.lines[0].theta1) + height(stage.risk.lines[-1].theta2)
        if pieces * (1000 + bits) > MAX_BYTES or pieces * (5e-5 + 1e-7 * bits) > budget.left:
            raise InputError(
                f"pulls: {stage.pulls + 1} pulls need too much time or memory; "
                f"at {stage.pulls} the risk has {len(stage.risk.lines):,} pieces"
            )
    return stage
