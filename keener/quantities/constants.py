"""The index under its other names, and an arm's information numbers."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from keener.exact.numbers.reading import Number
from keener.model.experiment import Experiment
from keener.model.families.lattice import Lattice
from keener.model.problem import Problem, arm_to_dict, one_armed
from keener.quantities.declaration import (
    BESIDE_AN_ARM,
    OF_A_PLAYER,
    OF_A_TEST,
    Output,
    Quantity,
    sums_quickly,
)
from keener.results.goal import QUICK_TIME_LIMIT, Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.arms.arm import ArmLaw
from keener.series.arms.information import chernoff_information, kullback_leibler
from keener.series.control.budget import Budget
from keener.series.control.method import Work
from keener.series.index.spitzer import Series
from keener.series.index.value import index, karlin_altschul, overshoot, score_rate

_SCORE_CONSTANTS = "lambda", "H", "K"


def constants(
    arm: Experiment,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Return a `Report` of the constants of one arm that other fields use.

    They are Siegmund's `overshoot` ν, Lorden's `L`, and the information numbers `kl_12`, `kl_21`
    and `chernoff`. A `Lattice` of negative mean also has Karlin and Altschul's `lambda`, `H` and
    `K`. The keywords for precision are those of `threshold`.

    >>> import keener
    >>> keener.constants(keener.Normal(1, 0)).overshoot.rounded(6)
    Decimal('0.560370')
    """
    return answer(CONSTANTS.question(one_armed(arm)), Goal.of(digits, decimals, time_limit))


def _ask_all(problem: Problem) -> Question:
    """The digits asked for apply to ν and the score constants, not to the information numbers."""
    information = _ask_information(problem)
    chernoff = _ask_chernoff(problem)
    of_index = _ask_of_index(problem)
    notes = _notes(problem, of_index.undefined)

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        (main,) = of_index.evaluate(bits, budget)
        (divergences,) = information.evaluate(bits, budget)
        (least,) = chernoff.evaluate(bits, Budget(max(0.1, min(budget.left, QUICK_TIME_LIMIT))))
        return [Report({**main, **divergences, **least}, main.inputs, main.work, notes)]

    return of_index._replace(evaluate=evaluate)


def _ask_of_index(problem: Problem) -> Question:
    arm = problem.arm("A")
    undefined = _undefined(arm)
    scores = None if "K" in undefined else arm.scores

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        value, work = index(arm.law, Fraction(1), bits + 2, budget, "L")
        values = {}
        if "overshoot" not in undefined:
            useful = 4 * int(min(value.digits, bits)) + 32  # no more than the index has
            working = _working_bits(arm.law, min(bits, useful))
            values["overshoot"] = overshoot(value, kullback_leibler(arm.law, working, budget))
            if scores:
                entropy = kullback_leibler(scores.arm, working, budget)
                values["lambda"] = score_rate(scores, working)
                values["H"] = entropy
                values["K"] = karlin_altschul(scores, value, entropy, working)
        return [Report(values | {"L": value}, _inputs(problem), [work])]

    required = tuple(name for name in ("overshoot", *_SCORE_CONSTANTS) if name not in undefined)
    return Question(evaluate, required or ("L",), undefined=undefined)


def _ask_information(problem: Problem) -> Question:
    law = problem.arm("A").law

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        working = _working_bits(law, bits)
        sides = {"kl_12": law, "kl_21": law.mirror()}
        values = {name: kullback_leibler(side, working, budget) for name, side in sides.items()}
        return [Report(values, _inputs(problem), [Work("information", "formula")])]

    return Question(evaluate, ("kl_12", "kl_21"))


def _ask_chernoff(problem: Problem) -> Question:
    law = problem.arm("A").law

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        value = chernoff_information(law, _working_bits(law, bits), budget)
        return [Report({"chernoff": value}, _inputs(problem), [Work("chernoff", "bisection")])]

    return Question(evaluate, ("chernoff",))


def _undefined(arm: Experiment) -> dict[str, str]:
    undefined = {}
    if arm.law.uninformative:
        undefined["overshoot"] = "is undefined: the two laws are equal, so the walk never moves"
    if arm.scores is None:
        why = "is defined only for a lattice law of scores with a negative mean"
        undefined |= dict.fromkeys(_SCORE_CONSTANTS, why)
    elif arm.scores.arm.law.state == 1:
        why = "is undefined: it needs a negative mean score, and this law's mean is positive"
        undefined |= dict.fromkeys(_SCORE_CONSTANTS, why)
    return undefined


def _notes(problem: Problem, undefined: Mapping[str, str]) -> list[str]:
    arm = problem.arm("A")
    notes = [arm.origin] if isinstance(arm, Lattice) and arm.origin else []
    if "overshoot" in undefined:
        notes.append(f"The overshoot {undefined['overshoot']}.")
    if "K" in undefined and arm.scores:
        notes.append(f"K {undefined['K']}.")
    if problem.discount_of("A") < 1:
        notes.append("These constants belong to the arm alone, so the discount plays no part.")
    return notes


def _working_bits(law: ArmLaw, bits: int) -> int:
    return bits if law.uninformative else bits + Series(law, Fraction(1)).guard


def _inputs(problem: Problem) -> dict[str, Any]:
    return {"A": arm_to_dict(problem.arm("A"))}


CONSTANTS = Quantity(
    "constants",
    "arm",
    _ask_all,
    outputs=(),
    summary="Siegmund's ν, information numbers, and BLAST's λ, H and K.",
)
OF_INDEX = Quantity(
    "constants",
    "arm",
    _ask_of_index,
    outputs=(
        Output("overshoot", "Siegmund's ν = W/KL(θ1‖θ2)", "overshoot ν"),
        Output("lambda", "Karlin and Altschul's λ, for scores with a negative mean", "λ"),
        Output("H", "Karlin and Altschul's H"),
        Output("K", "Karlin and Altschul's K"),
        Output("L", "Lorden's L-number, which is W", "L-number W"),
    ),
    ignores=(*OF_A_PLAYER, *OF_A_TEST, "tail_at", "percentile", "pulls"),
    assumes={"state": "theta1"},
    quick=lambda problem: sums_quickly(problem.arm("A").law, Fraction(1)),
)
INFORMATION = Quantity(
    "constants",
    "arm",
    _ask_information,
    outputs=(
        Output("kl_12", "the Kullback–Leibler information of θ1 against θ2", "KL(θ1‖θ2)"),
        Output("kl_21", "that of θ2 against θ1", "KL(θ2‖θ1)"),
    ),
    ignores=BESIDE_AN_ARM,
)
CHERNOFF = Quantity(
    "constants",
    "arm",
    _ask_chernoff,
    outputs=(Output("chernoff", "the Chernoff information", "Chernoff"),),
    ignores=BESIDE_AN_ARM,
)
