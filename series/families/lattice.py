"""A law of rational scores against its Cramér tilt."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

from exact.balls import ball
from exact.errors import InputError, quoted
from exact.finite import MAX_OUTCOMES, FiniteLaw, distribution
from exact.lattice import LatticeLaw
from exact.numbers import Number, rational, text
from exact.odds import Odds
from series.families.atomic import Atomic, Step


class Lattice(Atomic):
    """`steps` maps scores to masses: the θ2 law if the mean is negative, else the θ1 law."""

    family = "lattice"

    def __init__(self, steps: Mapping[Any, Number], normalize: bool = False) -> None:
        if not isinstance(steps, Mapping) or len(steps) > MAX_OUTCOMES:
            raise InputError(
                f'steps: expected a table such as {{"2" = "1/4", "-3" = "3/4"}}, '
                f"of at most {MAX_OUTCOMES:,} scores"
            )
        if not isinstance(normalize, bool):
            raise InputError(f"normalize: must be true or false, not {quoted(normalize)}")
        if any(isinstance(mass, Mapping) for mass in steps.values()):
            raise InputError('steps: a fractional score needs quotes, as in "0.5" = 0.25')
        scores = [rational(score, "steps") for score in steps]
        if len(set(scores)) < len(scores):
            raise InputError("steps: a score appears twice")
        masses = [rational(mass, f"steps[{quoted(score)}]") for score, mass in steps.items()]
        self.scores = dict(
            sorted(zip(scores, distribution(masses, "steps", normalize), strict=True))
        )
        self._law, self.unit = LatticeLaw.tilt(self.scores)

    def parameters(self) -> dict[str, Any]:
        return {"steps": {text(score): text(mass) for score, mass in self.scores.items()}}

    def mirror(self) -> "Lattice":
        return self._mirror

    @cached_property
    def _mirror(self) -> "Lattice":
        return Lattice({-score: mass for score, mass in self.scores.items()})

    def evidence(self, outcome: object) -> Odds:
        score = rational(outcome, "score")
        if not self.scores.get(score):
            raise InputError(f"{quoted(outcome)} is not a score of this law")
        return Odds(((self._law.ratio.rational or self._law.ratio, score / self.unit),))

    @property
    def lattice(self) -> LatticeLaw:
        return self._law

    @cached_property
    def finite(self) -> FiniteLaw | None:
        ratio, masses = self._law.ratio.rational, self._law.masses
        if ratio is None:
            return None
        theta1: list[Fraction] = [m * ratio**k if self._law.state == 2 else m for k, m in masses]
        return FiniteLaw.of(
            theta1, (p / ratio**k for p, (k, _) in zip(theta1, masses, strict=True))
        )

    @property
    def step_law(self) -> Hashable:
        return self.finite or self._law

    def _steps(self) -> list[Step]:
        spacing = self._law.ratio.ball().log()
        half = spacing / (2 if self._law.state == 2 else -2)
        return [Step(k * spacing, ball(mass) * (k * half).exp()) for k, mass in self._law.masses]
