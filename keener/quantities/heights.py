"""The ladder heights of a lattice arm, and their renewal measures."""

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import Number, whole
from keener.model.experiment import Experiment
from keener.model.problem import Problem, arm_inputs, one_armed
from keener.quantities.declaration import OF_A_PLAYER, OF_A_TEST, Options, Output, Quantity
from keener.results.goal import Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.control.budget import Budget
from keener.series.index.heights import heights

MAX_RENEWAL_ATOMS = 10_000


def ladder_heights(
    arm: Experiment,
    discount: Number = 1,
    count: Number = 10,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Return a `Report` of the strict ladder heights of a lattice arm under θ1.

    Heights are in steps of `spacing`. `up[j]` and `down[j]` are their masses, and `up_renewal[j]`
    and `down_renewal[j]` the first `count` masses of their renewal measures. The keywords for
    precision are those of `threshold`.

    >>> import keener
    >>> coin = keener.Bernoulli("2/3", "1/3")
    >>> keener.ladder_heights(coin)["down[1]"].rounded(6)
    Decimal('0.500000')
    """
    question = HEIGHTS.question(one_armed(arm, discount), count=count)
    return answer(question, Goal.of(digits, decimals, time_limit))


def _ask(problem: Problem, count: Number = 1) -> Question:
    law = problem.arm("A").law
    lattice = law.lattice
    if lattice is None or lattice.span == 0:
        raise InputError(
            "ladder heights are listed only for lattice arms that have a finite step other than 0"
        )
    if lattice.is_wide:
        raise lattice.refusal()
    atoms = whole(count, "the number of renewal masses", 1, MAX_RENEWAL_ATOMS)
    names = (
        "spacing",
        *(f"up[{j}]" for j in range(1, lattice.span - lattice.depth + 1)),
        *(f"down[{j}]" for j in range(1, lattice.depth + 1)),
        *(f"{side}_renewal[{j}]" for side in ("up", "down") for j in range(atoms)),
    )

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        found, work = heights(law, lattice, problem.discount_of("A"), atoms, bits, budget)
        values = [found.spacing, *found.up, *found.down, *found.up_renewal, *found.down_renewal]
        return [Report(dict(zip(names, values, strict=True)), arm_inputs(problem), [work])]

    return Question(evaluate, names)


def _lattice_by_its_ratios(problem: Problem, options: Options, output: str) -> bool:
    """Scores stay on their lattice whatever their masses."""
    arm = problem.arm("A")
    return arm.scores is None and arm.law.lattice is not None


HEIGHTS = Quantity(
    "heights",
    "arm",
    _ask,
    outputs=(
        Output("spacing", "log r, the step of a lattice arm's lattice"),
        Output("up[j]", "the θ1-mass of the strict ascending ladder height of j steps"),
        Output("down[j]", "that of the descending one"),
        Output("up_renewal[j]", "the ascending renewal measure at j steps", length="count"),
        Output("down_renewal[j]", "the same, descending", length="count"),
    ),
    ignores=(*OF_A_PLAYER, *OF_A_TEST),
    assumes={"state": "theta1"},
    tied=_lattice_by_its_ratios,
)
