"""The law of a finite maximum: simple bounds, and the methods that narrow them."""

import itertools
import math
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import ball, error_term, log, magnitude, precision
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import UNIT, End, Interval
from keener.exact.numbers.odds import E

from ...control.budget import Budget, OutOfTime
from ...control.method import Work, meeting_hypotheses
from ...control.scheduler import MAIN, REQUIRED, ROUGH, Run, Schedule, choose
from ...factor.lundberg import lundberg, saddle
from ...factor.product import is_wide
from ...factor.wiener_hopf import FactorContour
from ...laws.law import StepLaw
from ..halves import by_half_series
from ..values import lattice_obstacle
from .cramer import CramerResidue, far_line
from .erlang import ErlangFormula, chance_of_zero
from .lattice import CircleMasses, ContourMasses, ProductHeights, RootMasses
from .phases import RisingPhases
from .problem import TailCurve, TailMethod, TailProblem
from .trapezoid import TrapezoidSums

TAIL_METHODS: tuple[type[TailMethod], ...] = (
    ErlangFormula,
    CircleMasses,
    ContourMasses,
    RootMasses,
    ProductHeights,
    RisingPhases,
    TrapezoidSums,
)

_ROUGH_BITS = 8
_QUICK_SECONDS = 0.1  # a method that is so quick needs no help at far points
_GRACE_SECONDS = 0.2  # to find γ, however late it is


class FiniteMaximum:
    """For a walk that drifts down and can rise. On a lattice, lengths are counted in spans."""

    def __init__(self, law: StepLaw, budget: Budget) -> None:
        """Raises OutOfTime if not even γ is found."""
        with precision(64):
            atoms = law.atoms()
        if law.span is None and atoms and atoms.high.upper > 0:
            raise InputError(
                "these steps rise by atoms that lie on no lattice, so P(M > x) and percentiles "
                "are not computed; the other values of the walk are"
            )
        if law.span is None and law.base != E:
            raise InputError("P(M > x) and percentiles are not computed for this arm's walk")
        self.law = law.scaled(1 / law.span) if law.span else law
        grace = Budget(max(budget.left, _GRACE_SECONDS))
        self.saddle = saddle(self.law, grace)
        self.bits = 64 + self.saddle.guard  # for the simple bounds
        with precision(self.bits):
            self.root = lundberg(self.law, self.saddle, grace)
            if not self.root > 0:
                raise OutOfTime
            self.overshoot = overshoot_allowance(self.law, self.root)
            least_phi = Interval.of(self.law.transform().real(self.saddle.c))
        self.above_zero = UNIT & Interval(Fraction(0), least_phi.upper)  # as G ≤ L(c)
        self.run: Run[TailCurve] | None = None
        self.served = Interval.of(0)  # the points that the run was for
        self.obstacle: str | None = None  # why the last set-up fell short
        self.far_run: Run[TailCurve] | None = None  # it serves all points
        self.refine_zero(_ROUGH_BITS, Schedule(budget, zero=ROUGH, tail=MAIN).time_for("zero"))

    def refine_zero(self, bits: int, budget: Budget) -> Work:
        """Narrow P(M > 0)."""
        if (chance := chance_of_zero(self.law, bits + self.bits)) is not None:
            self.above_zero &= 1 - chance
            return Work("tail", "exact")
        contour = FactorContour(self.law, Budget(math.inf), order=0)
        direct = [] if is_wide(self.law) else [contour]  # it is slow there
        choice = choose(itertools.chain(direct, by_half_series(contour)), bits, budget)
        for run in choice.runs:
            with precision(run.bits + self.bits):
                self.above_zero &= Interval.of(-(-run.result.upper[0]).expm1())
        return choice.work("tail")

    def refine_far(self, points: Interval, evaluations: int, bits: int, budget: Budget) -> Work:
        """Cramér's approximation, where the other methods are slow. It may leave near points."""
        problem = self.problem(points, evaluations)
        methods = meeting_hypotheses(TAIL_METHODS, problem)
        if not self.law.has_density or any(
            method.cost(bits) < _QUICK_SECONDS for method in methods
        ):
            return self._work()
        schedule = Schedule(budget, line=ROUGH, far=REQUIRED, near=REQUIRED)
        try:
            line = far_line(problem, schedule.time_for("line"))
        except OutOfTime:
            return self._work()
        if line is None:
            return self._work()
        goal = min(bits, line.bits_at(problem.farthest, self.root)) + 2
        if goal > problem.known_bits + 2:
            runs = choose([CramerResidue(problem, line)], goal, schedule.time_for("far")).runs
            self.far_run = runs[-1] if runs else self.far_run
        return self._work()

    def refine(self, points: Interval, evaluations: int, bits: int, budget: Budget) -> Work:
        """Set up for so many evaluations among these points."""
        problem = self.problem(points, evaluations)
        methods = list(meeting_hypotheses(TAIL_METHODS, problem))
        runs, needs, time_limited = choose(methods, bits, budget)
        self.obstacle = None if needs is None else _obstacle(problem, methods)
        if runs:
            self.run = runs[-1]
            self.served = points
        return self._work(needs, time_limited)

    def _work(self, needs: float | None = None, time_limited: bool = False) -> Work:
        run = self.run or self.far_run
        return Work(
            "tail", run.method.name if run else "bounds", needs=needs, time_limited=time_limited
        )

    def problem(self, points: Interval, evaluations: int) -> TailProblem:
        nearest = Fraction(points.lower)
        farthest = Fraction(points.upper)
        known = 0
        if isinstance(self.overshoot, Fraction):
            with precision(64):
                known = max(-magnitude(self.root * ball(self.overshoot)), 0)
        return TailProblem(
            self.law, self.saddle, self.root, self.above_zero, known, nearest, farthest, evaluations
        )

    def tail(self, x: Fraction) -> Interval:
        """P(M > x) for x ≥ 0, from all that is known."""
        found = self.simple_tail(x)
        for run in (self.far_run, self.run if x in self.served else None):
            if run:
                with precision(run.method.working_bits(run.bits)):
                    found &= Interval.of(run.result.at(x))
        return found

    def simple_tail(self, x: Fraction) -> Interval:
        """e^(−γ(x + b)) ≤ P(M > x) ≤ min(e^(−γx), P(M > 0)), for the overshoot b."""
        with precision(self.bits):
            upper = Interval.exp(-self.root * ball(x)).upper
            lower: Fraction | float = Fraction(0)
            if isinstance(self.overshoot, Fraction):
                lower = Interval.exp(-self.root * ball(x + self.overshoot)).lower
        found = Interval(lower, min(upper, self.above_zero.upper))
        return found if x else found & self.above_zero

    def simple_percentile(self, chance: Fraction) -> Interval:
        """The least x with P(M > x) ≤ chance, by the same bounds."""
        if self.above_zero.upper <= chance:
            return Interval.of(0)
        with precision(self.bits):
            by_lundberg = Interval.of(-log(chance) / self.root)
        lower = Fraction(max(0, (by_lundberg - self.overshoot).lower))
        if self.law.span:
            return Interval(Fraction(math.ceil(lower)), Fraction(math.ceil(by_lundberg.upper)))
        return Interval(lower, by_lundberg.upper)


def _obstacle(problem: TailProblem, methods: list[TailMethod]) -> str | None:
    """What in the law's form keeps the digits few."""
    law = problem.law
    if law.span:  # a large γ comes from a steep drift, and not from a fine lattice
        return lattice_obstacle(law) if is_wide(law) and problem.root < 1 else None
    if any(isinstance(method, ErlangFormula | RisingPhases) for method in methods):
        return None  # with time these give any precision
    if any(piece.span for piece in law.random_pieces):
        return "the continuous pieces smooth the discrete ones too little"
    if any(piece.has_normal_part for piece in law.pieces):
        return None
    return "the density of the steps has corners or poles, which slow the tail near 0"


def overshoot_allowance(law: StepLaw, root: arb) -> End:
    """A length b with E[e^(γO) | the barrier is passed] ≤ e^(γb) at any barrier, or infinity."""
    bounded_rise = Interval.of(0)
    unbounded_rises = arb(0)
    for piece in law.pieces:
        if (highest := piece.support().high).upper < math.inf:
            bounded_rise += highest
        else:
            unbounded_rises += error_term(piece.overshoot_transform(root).log() / root)
    return (Interval.of(unbounded_rises) + max(bounded_rise.upper, Fraction(0))).upper
