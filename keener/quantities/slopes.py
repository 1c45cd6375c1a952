"""The derivative of an index or of ξ* in one number of the problem."""

from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.reading import Number
from keener.model.problem import Problem, as_problem, exchange_notes, two_armed
from keener.quantities.parameter import OTHER_STATE, Parameter
from keener.results.goal import Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.bandit import Threshold, probability_of
from keener.series.control.budget import Budget
from keener.series.control.method import Work
from keener.series.index import slopes
from keener.series.index.slopes import Slopes, Trials

_QUANTITIES = "threshold", "index", "index_A", "index_B"
_FIRST_BITS = 12


def slope(
    problem: Problem,
    quantity: str,
    against: str,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Return the derivatives `left` and `right` of a quantity, on each side that exists.

    The `quantity` is "threshold", "index_A" or "index_B"; "index" is that of the arm that varies,
    or else of A. It is taken `against` "discount", "c1", "c2", or a rate of a Bernoulli or
    binomial arm, such as "A.theta1". The keywords are those of `threshold`.

    >>> import keener
    >>> found = keener.slope(keener.Problem(keener.Bernoulli("2/3", "1/3")), "index", "A.theta1")
    >>> f"{found.left:.4f} {found.right:.4f}"
    '0.7500 1.0000'
    """
    return answer(slope_question(problem, quantity, against), Goal.of(digits, decimals, time_limit))


def slope_question(problem: Problem, quantity: str, against: str) -> Question:
    if quantity not in _QUANTITIES:
        raise InputError(f"quantity: {quoted(quantity)} is not one of {', '.join(_QUANTITIES)}")
    varied = Parameter(as_problem(problem), against)
    if quantity == "index":
        quantity = f"index_{varied.arm or 'A'}"
    sides: tuple[str, ...] = "left", "right"
    if varied.name == "discount" and varied.own in (0, 1):
        sides = ("left",) if varied.own else ("right",)
    notes = [f"The derivative of {quantity} in {varied.name}, from the {' and the '.join(sides)}."]
    notes += exchange_notes(problem)
    known: dict[str, Interval] = {}
    reached = 0

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        """Differences of values that fell short are of little use, so the bits double."""
        nonlocal reached
        halvings = [bits >> k for k in range(bits.bit_length())]
        for working in sorted({bits, *(r for r in halvings if r > max(reached, _FIRST_BITS))}):
            if quantity == "threshold":
                found = _of_threshold(varied, working, budget)
            else:
                found = _of_index(varied, quantity.removeprefix("index_"), working, budget)
            for side in sides:
                known[side] = getattr(found, side) & known.get(side, getattr(found, side))
            work = one_for_each_index(found.work)
            if budget.left < 0 or any(entry.needs is not None for entry in work):
                break
        reached = bits
        return [Report(known, problem.to_dict(), work, notes)]

    return Question(evaluate, sides)


def one_for_each_index(work: list[Work]) -> list[Work]:
    """Of many runs, the last for each arm, or the one that fell furthest short."""
    return list({w.quantity: w for w in sorted(work, key=lambda w: w.needs or 0)}.values())


def _of_index(varied: Parameter, name: str, bits: int, budget: Budget) -> Slopes:
    law, discount = varied.problem.arm(name).law, varied.problem.discount_of(name)
    label = f"index_{name}"
    if varied.name == "discount":
        return slopes.in_discount(law, discount, bits, budget, label)
    if varied.arm == name and discount:
        return slopes.in_rate(_trials(varied), discount, bits, budget, label)
    return slopes.constant(law, discount, bits, budget, label)


def _trials(varied: Parameter) -> Trials:
    arm = varied.problem.arm(varied.arm)
    if arm.family not in ("bernoulli", "binomial") or varied.key not in OTHER_STATE:
        raise InputError(
            f"{varied.name}: a slope is proved only in the discount, in a cost, "
            "and in theta1 or theta2 of a bernoulli or binomial arm"
        )
    if varied.own in (0, 1, varied.pivot):
        raise InputError(
            f"{varied.name}: no slope is proved at 0, at 1, or where it equals "
            f"{OTHER_STATE[varied.key]}"
        )
    size = getattr(arm, "trials", 1)
    return Trials(
        size, varied.own, varied.pivot, lambda p: varied.problem_at(p).arm(varied.arm).law
    )


def _of_threshold(varied: Parameter, bits: int, budget: Budget) -> Slopes:
    bandit = two_armed(varied.problem).bandit
    threshold = Threshold(bandit)  # which refuses a problem that has none
    if varied.name in ("c1", "c2") or (varied.name == "discount" and bandit.has_twins):
        *_, odds, work = threshold.indices(bits + 3, budget)
        value = probability_of(odds)
        of_log_odds = {"c1": -1 / bandit.c1, "c2": 1 / bandit.c2, "discount": 0}[varied.name]
        both = value * (1 - value) * of_log_odds
        return Slopes(value, both, both, list(work))
    first, second = bandit.names
    a = _of_index(varied, first, bits + 3, budget.share(0.5 if varied.arm != first else 0.8))
    b = _of_index(varied, second, bits + 3, budget)
    total = a.value * bandit.c1 + b.value * bandit.c2
    scale = bandit.c1 * bandit.c2 / (total * total)
    left = (a.value * b.left - b.value * a.left) * scale
    right = (a.value * b.right - b.value * a.right) * scale
    return Slopes(b.value * bandit.c2 / total, left, right, a.work + b.work)
