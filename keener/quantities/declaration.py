"""How a quantity is declared. Its command, its columns and its lines in the manual follow."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import rational
from keener.model.experiment import Kind
from keener.model.problem import Problem, as_problem
from keener.results.refine import Question
from keener.series.arms.arm import ArmLaw
from keener.series.index.choosing import applicable, cheapest
from keener.series.index.spitzer import Series

BITS_FOR_A_DOUBLE = 72  # enough, nearly always, to round to a double and to count ulps

_CHEAP_SECONDS = 1.0

Options: TypeAlias = Mapping[str, Any]


class Option(NamedTuple):
    """A keyword of `ask`, and so an option of the command. In a table it is the `column`.

    `read` takes the place of the reading that its kind implies.
    """

    name: str
    metavar: str
    help: str
    kind: Kind = Kind.NUMBER
    required: bool = False
    column: str | None = None
    read: Callable[[object, str], Any] | None = None


class Output(NamedTuple):
    """One value of a report. A name such as "up[j]" stands for a list.

    `length` names the option that says how long that list is. `quick` overrides the quantity's.
    """

    name: str
    meaning: str
    caption: str = ""
    length: str | None = None
    quick: Callable[[Problem], bool] | None = None


class Quantity(NamedTuple):
    """`ask(problem, **options)` builds the question. For the subject "arm" it reads only A.

    With a `summary` it is a command, whose text output ends in `closing`.
    It `ignores` the columns of options that cannot bear on it, and those whose value is the one
    that it `assumes`. A row with any other column that it does not read is refused.
    `tied(problem, options, output)` says whether that output may jump at an exact tie.
    `quick(problem)` says, by estimates alone, whether a double's precision comes cheaply.
    If it is `tailored`, `ask` is also told the one `output` that is wanted, or None.
    """

    name: str
    subject: Literal["arm", "problem", "walk"]
    ask: Callable[..., Question]
    outputs: tuple[Output, ...]
    options: tuple[Option, ...] = ()
    summary: str = ""
    closing: str = ""
    ignores: tuple[str, ...] = ()
    assumes: Options = MappingProxyType({})
    tied: Callable[[Problem, Options, str], bool] = lambda problem, options, output: False
    quick: Callable[[Problem], bool] = lambda problem: True
    tailored: bool = False

    @property
    def columns(self) -> list[str]:
        """The columns of a table that it reads, beyond those of the problem."""
        return [option.column for option in self.options if option.column]

    def question(self, problem: Problem, output: str | None = None, **given: Any) -> Question:
        """The question for the options that are not None, and for one `output` if it is named."""
        options = self._read(given)
        question = self.ask(
            as_problem(problem), **options, **({"output": output} if self.tailored else {})
        )
        if output is None:
            return question
        if output in question.undefined:
            raise InputError(f"{output}: {question.undefined[output]}")
        return question.only(output)

    def _read(self, given: Options) -> dict[str, Any]:
        options = {name: value for name, value in given.items() if value is not None}
        for option in self.options:
            if option.name in options and option.read:
                options[option.name] = option.read(options[option.name], option.name)
            elif option.name in options and option.kind is Kind.NUMBER:
                options[option.name] = rational(options[option.name], option.name)
            elif option.name not in options and option.required:
                raise InputError(f"{option.column or option.name}: is needed for {self.name}")
        return options


def sums_quickly(law: ArmLaw, discount: Fraction, halves: bool = False) -> bool:
    if law.uninformative:
        return True
    if law.is_bracketed:
        return False
    methods = applicable(Series(law, discount, halves))
    return cheapest(methods, BITS_FOR_A_DOUBLE).seconds < _CHEAP_SECONDS


PRIOR = Option("prior", "P", "The probability of θ1.", required=True, column="prior")

# Columns for `ignores`.
OF_A_PLAYER = "prior", "history", "rule", "policy_threshold"
OF_A_WALK = "state", "tail_at", "percentile"
OF_A_TEST = "alarm_cost", "sample_cost"
BESIDE_AN_ARM = *OF_A_PLAYER, *OF_A_WALK, *OF_A_TEST, "pulls"  # for a number of the two laws alone
