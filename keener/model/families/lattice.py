"""A law of rational scores against its Cramér tilt."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from flint import arb, ctx

from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import precision
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.odds import Base, Odds
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, rational
from keener.model.containers import entries_of
from keener.model.experiment import Experiment, Kind, Means, flag
from keener.model.outcomes import masses_of, mean_of
from keener.series.arms.listed import LatticeArm, Scores

_MOST_WIDE_BITS = 2048  # far more than a threshold with a wide arm has


class CappedRatio(NamedTuple):
    """The r of a wide law as evidence. Odds have no time limit, so its precision is capped."""

    ratio: Base

    def log(self) -> arb:
        with precision(min(ctx.prec, _MOST_WIDE_BITS)):
            return self.ratio.log()


class Lattice(Experiment):
    """`steps` maps scores to masses: the θ2 law if the mean is negative, else the θ1 law.

    A high score speaks for θ1. `mirrored` exchanges the states, so that it speaks for θ2.
    """

    family = "lattice"
    keys = {"steps": Kind.STEPS, "normalize": Kind.FLAG, "mirrored": Kind.FLAG}
    _kept = (*Experiment._kept, "origin")
    scores: Scores
    origin: str | None = None  # for the scores of a matrix, a sentence that names the background

    def __init__(
        self, steps: Mapping[Any, Number], normalize: bool = False, mirrored: bool = False
    ) -> None:
        if (entries := entries_of(steps, "steps")) is None:
            raise InputError('steps: expected a table such as {"2" = "1/4", "-3" = "3/4"}')
        if any(isinstance(mass, Mapping) for _, mass in entries):
            raise InputError('steps: a fractional score needs quotes, as in "0.5" = 0.25')
        scores = [rational(score, "steps") for score, _ in entries]
        if len(set(scores)) < len(scores):
            raise InputError("steps: a score appears twice")
        named = [(quoted(score), mass) for score, mass in entries]
        masses = masses_of(named, "steps", flag(normalize, "normalize"))
        self.steps = dict(sorted(zip(scores, masses, strict=True)))
        self.mirrored = flag(mirrored, "mirrored")
        law, unit = LatticeLaw.tilt(self.steps)
        self.scores = Scores(LatticeArm(law), unit)
        self.law = self.scores.arm.mirror() if mirrored else self.scores.arm

    def _mirrored(self) -> "Lattice":
        arguments = self.arguments()
        arguments["mirrored"] = not self.mirrored
        return Lattice(**arguments)

    def evidence(self, outcome: object) -> Odds:
        score = rational(outcome, "score")
        if not self.steps.get(score):
            raise InputError(f"{quoted(outcome)} is not a score of this law")
        law = self.scores.arm.law
        base = CappedRatio(law.base) if law.is_wide else law.ratio.rational or law.ratio
        power = score / self.scores.unit
        return Odds(((base, -power if self.mirrored else power),))

    def as_laws(self) -> str:
        pairs = " ".join(f"{text(score)}:{text(mass)}" for score, mass in self.steps.items())
        is_under_theta1 = (self.scores.arm.law.state == 1) != self.mirrored
        return f"lattice({pairs}) vs tilt" if is_under_theta1 else f"tilt vs lattice({pairs})"

    def means(self) -> Means:
        if (law := self.law.finite) is None:
            return None, None
        scores = sorted((s for s, mass in self.steps.items() if mass), reverse=self.mirrored)
        first, second = zip(*law.atoms, strict=True)
        return mean_of(scores, first), mean_of(scores, second)
