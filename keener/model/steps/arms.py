"""An arm as users write it: two laws, and arms that are made of others.

arm = one {"and" one}
one = law "vs" law | "batch(" arm "," n ")" | "mix(" arm ":" mass, … ")" | "nothing" | "(" arm ")"
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.reading import rational, whole
from keener.model.experiment import Experiment
from keener.model.families.lattice import Lattice
from keener.model.steps.pairs import Pair
from keener.model.steps.parser import LawReader
from keener.model.steps.pieces import MAX_COUNT, Numeral
from keener.model.steps.sums import MAX_PIECES, PieceSum, mixing_masses
from keener.series.arms.arm import ArmLaw
from keener.series.arms.composite import choice_of, product_of

_EXAMPLE = "normal(1, 1) vs normal(0, 2)"


class WrittenArm(ABC):
    @property
    @abstractmethod
    def law(self) -> ArmLaw:
        """Return the law of its step."""

    @abstractmethod
    def mirror(self) -> WrittenArm:
        """Return the arm with the two states exchanged."""

    @abstractmethod
    def written(self, number: Numeral = decimals.shortest) -> str:
        """Return text that reads back as this arm, with each number written by `number`."""

    @abstractmethod
    def described(self) -> str:
        """Return words that name every parameter and state."""

    def family(self) -> Experiment | None:
        """Return the arm as one of the families, if its two laws make one."""
        return None

    def evidence(self, outcome: object) -> Odds:
        """Return the likelihood ratio of one outcome."""
        raise InputError("the outcome of this arm is not one number, so it has no history")

    def means(self) -> tuple[Fraction | None, Fraction | None]:
        """Return the outcome's mean under each state, where it is one rational number."""
        return None, None


@dataclass(frozen=True)
class Versus(WrittenArm):
    first: PieceSum
    second: PieceSum

    @cached_property
    def _pair(self) -> Pair:
        return Pair(self.first.outcome_law(), self.second.outcome_law())

    @property
    def law(self) -> ArmLaw:
        return self._pair.law

    def mirror(self) -> Versus:
        return Versus(self.second, self.first)

    def written(self, number: Numeral = decimals.shortest) -> str:
        return f"{self.first.written(number)} vs {self.second.written(number)}"

    def described(self) -> str:
        first, second = (law.written(named=True) for law in (self.first, self.second))
        hidden = ", where the choice in mix is hidden" if "mix(" in first + second else ""
        return f"{first} under θ1, against {second} under θ2{hidden}"

    def family(self) -> Experiment | None:
        return self._pair.reduced.family if self._pair.reduced else None

    def evidence(self, outcome: object) -> Odds:
        return self._pair.evidence(rational(outcome, "observation"))

    def means(self) -> tuple[Fraction | None, Fraction | None]:
        first, second = self._pair.laws
        return first.mean, second.mean


@dataclass(frozen=True)
class AgainstTilt(WrittenArm):
    """Scores that have this law under `state`, and its Cramér tilt under the other."""

    scores: PieceSum
    state: int

    @cached_property
    def _lattice(self) -> Lattice:
        law = self.scores.outcome_law()
        if law.parts or law.mean is None:
            raise InputError("only a lattice law can stand against tilt")
        return Lattice(dict(law.points), mirrored=(law.mean < 0) != (self.state == 2))

    @property
    def law(self) -> ArmLaw:
        return self._lattice.law

    def mirror(self) -> AgainstTilt:
        return AgainstTilt(self.scores, 3 - self.state)

    def written(self, number: Numeral = decimals.shortest) -> str:
        scores = self.scores.written(number)
        return f"{scores} vs tilt" if self.state == 1 else f"tilt vs {scores}"

    def described(self) -> str:
        return f"{self.scores.written()} under θ{self.state}, against its Cramér tilt"

    def family(self) -> Experiment:
        return self._lattice

    def evidence(self, outcome: object) -> Odds:
        return self._lattice.evidence(outcome)

    def means(self) -> tuple[Fraction | None, Fraction | None]:
        return self._lattice.means()


@dataclass(frozen=True)
class Together(WrittenArm):
    """Arms, each with its number of measurements. With none, the pull shows nothing."""

    batches: tuple[tuple[WrittenArm, int], ...] = ()

    @cached_property
    def law(self) -> ArmLaw:
        return product_of((arm.law, count) for arm, count in self.batches)

    def mirror(self) -> Together:
        return Together(tuple((arm.mirror(), count) for arm, count in self.batches))

    def written(self, number: Numeral = decimals.shortest) -> str:
        parts = [
            f"({arm.written(number)})" if count == 1 else f"batch({arm.written(number)}, {count})"
            for arm, count in self.batches
        ]
        return " and ".join(parts) or "nothing"

    def described(self) -> str:
        if not self.batches:
            return "nothing"
        parts = " and ".join(f"{count:,} of [{arm.described()}]" for arm, count in self.batches)
        return (
            "one pull, with one cost and one discount, of measurements that are independent "
            f"given the state: {parts}"
        )

    def means(self) -> tuple[Fraction | None, Fraction | None]:
        """Those of a batch's sum. Unlike measurements have none."""
        if len(self.batches) != 1:
            return None, None
        ((arm, count),) = self.batches
        first, second = (mean and mean * count for mean in arm.means())
        return first, second


@dataclass(frozen=True)
class SeenChoice(WrittenArm):
    choices: tuple[tuple[WrittenArm, Fraction], ...]

    @classmethod
    def of(cls, arms: Sequence[WrittenArm], masses: Sequence[object]) -> SeenChoice:
        return cls(tuple(zip(arms, mixing_masses(masses), strict=True)))

    @cached_property
    def law(self) -> ArmLaw:
        return choice_of((arm.law, mass) for arm, mass in self.choices)

    def mirror(self) -> SeenChoice:
        return SeenChoice(tuple((arm.mirror(), mass) for arm, mass in self.choices))

    def written(self, number: Numeral = decimals.shortest) -> str:
        pairs = (f"{arm.written(number)}: {number(mass)}" for arm, mass in self.choices)
        return f"mix({', '.join(pairs)})"

    def described(self) -> str:
        parts = (
            f"[{arm.described()}] with chance {decimals.shortest(m)}" for arm, m in self.choices
        )
        return f"a choice that is seen, and drawn anew for each measurement: {' or '.join(parts)}"


def parsed_arm(written: str) -> WrittenArm:
    reader = _ArmReader(written)
    arm = reader.arm()
    if reader.tokens.peek().kind != "end":
        raise reader.expected("and, or the end")
    return arm


class _ArmReader(LawReader):
    def __init__(self, written: str) -> None:
        super().__init__(written)
        if self.tokens.count("vs") > MAX_PIECES:
            raise InputError(f"an arm may hold at most {MAX_PIECES} pairs of laws")

    def arm(self) -> WrittenArm:
        batches = [self.batch()]
        while self.tokens.take_any("and", "&"):
            batches.append(self.batch())
        (first, count), *others = batches
        return Together(tuple(batches)) if others or count > 1 else first

    def batch(self) -> tuple[WrittenArm, int]:
        if not self.tokens.take_any("batch"):
            return self.one(), 1
        with self.brackets(f"brackets, as in batch({_EXAMPLE}, 20)"):
            arm = self.arm()
            if not self.tokens.take_any(",", ";"):
                raise self.expected("a comma, and the size of the batch")
            token = self.tokens.peek()
            size = self.number(token, self.sum())
        with self.tokens.at(token):
            return arm, whole(size, "the size of a batch", 1, MAX_COUNT)

    def one(self) -> WrittenArm:
        token = self.tokens.peek()
        if self.tokens.take_any("nothing"):
            return Together()
        if token.text == "mix" and self.tokens.brackets_hold(1, "vs", "nothing"):
            self.tokens.take()
            arms, masses = self.choices(self.arm, f"mix({_EXAMPLE}: 0.9, nothing: 0.1)")
            with self.tokens.at(token):
                return SeenChoice.of(arms, masses)
        if self.tokens.brackets_hold(0, "vs", "nothing"):
            with self.brackets("an arm"):
                return self.arm()
        return self.versus()

    def versus(self) -> WrittenArm:
        first = None if self.tokens.take_any("tilt") else self.sum()
        if not self.tokens.take_any("vs"):
            raise self.expected(f"vs and the law under θ2, as in {_EXAMPLE}")
        if first is None:
            return AgainstTilt(self.sum(), state=2)
        return (
            AgainstTilt(first, state=1)
            if self.tokens.take_any("tilt")
            else Versus(first, self.sum())
        )
