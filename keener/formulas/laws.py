"""The step law of an arm with finitely many outcomes, whose masses have symbols."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.ratios import coprime_base, exponents
from keener.exact.numbers.reading import rational
from keener.formulas.polynomials import Expr, Ring, factored, is_zero
from keener.formulas.region import Region
from keener.formulas.roots import largest_root
from keener.model.experiment import Experiment
from keener.model.outcomes import paired
from keener.model.symbolic import Symbolic, symbols_in

MAX_OUTCOMES = 30


class Law(NamedTuple):
    """The finite steps, each with its mass under θ1 and under θ2, and the `totals` of those.

    On a lattice the ratio of an atom's masses is `ratio` > 1 to the power in `steps`.
    A Cramér root stands there as a symbol, whose value is in `tilt`.
    """

    atoms: list[tuple[Expr, Expr]]
    totals: tuple[Expr, Expr]
    steps: list[int] | None = None
    ratio: Expr = None
    tilt: Mapping[Expr, Expr] = {}

    def mirror(self) -> "Law":
        return self._replace(
            atoms=[(q, p) for p, q in self.atoms],
            totals=(self.totals[1], self.totals[0]),
            steps=self.steps and [-step for step in self.steps],
        )


def expression_of(value: object) -> Expr:
    return value if symbols_in(value) else sympy.Rational(rational(value, "value"))


def stated(arm: Experiment | Symbolic) -> tuple[str, dict[str, Any]]:
    """An arm's family and its parameters, which have been read once at the point."""
    if isinstance(arm, Symbolic):
        return arm.maker.family, arm.arguments  # type: ignore[attr-defined]
    return arm.as_family().family, arm.as_family().arguments()


def finite_law(arm: Experiment | Symbolic, region: Region) -> Law:
    family, given = stated(arm)
    normalize = bool(given.get("normalize"))
    if family == "lattice":
        scores = {rational(score, "steps"): mass for score, mass in given["steps"].items()}
        law = _tilted(list(scores), _masses(list(scores.values()), normalize, region), region)
        return law.mirror() if given.get("mirrored") else law
    if family == "categorical":
        laws = paired(given["theta1"], given["theta2"], given.get("labels"))[:2]
    elif family in ("bernoulli", "binomial"):
        trials = expression_of(given.get("trials", 1))
        if not trials.is_Integer or trials >= MAX_OUTCOMES:
            raise InputError(f"trials: a formula needs a number below {MAX_OUTCOMES}")
        laws = _binomial(trials, given["theta1"]), _binomial(trials, given["theta2"])
    else:
        raise InputError(
            f"this {family} arm has no such formula. Lattice, one-sided, exponential and normal "
            "arms have an index and epochs, and arms with finitely many outcomes have terms"
        )
    first, second = (_masses(law, normalize, region) for law in laws)
    atoms = [(p, q) for p, q in zip(first, second, strict=True) if p != 0 and q != 0]
    totals = [region.tidy(sympy.Add(*(atom[state] for atom in atoms))) for state in (0, 1)]
    return _on_a_lattice(Law(atoms, (totals[0], totals[1])), region)


def _binomial(trials: int, theta: object) -> list[Expr]:
    p = expression_of(theta)
    return [math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(trials + 1)]


def _masses(given: Sequence[object], normalize: bool, region: Region) -> list[Expr]:
    """Each is 0 throughout the region, or positive throughout."""
    if len(given) > MAX_OUTCOMES:
        raise InputError(f"a formula can have at most {MAX_OUTCOMES} outcomes")
    masses = list(map(expression_of, given))
    total = sympy.Add(*masses)
    if total.free_symbols and not normalize and not is_zero(total - 1):
        raise InputError(f"the masses sum to {region.tidy(total)}, and must always sum to 1")
    return [region.tidy(mass / total) if region.sign(mass) else sympy.S.Zero for mass in masses]


def _on_a_lattice(law: Law, region: Region) -> Law:
    """With its steps, if the exponents of its ratios over their factors are parallel vectors."""
    ratios = [region.oriented(factored(p / q)) for p, q in law.atoms]
    constants = [Fraction(ratio.constant.p, ratio.constant.q) for ratio in ratios]
    base = coprime_base(constants)
    vectors = [
        ratio.powers | dict(zip(base, exponents(constant, base) or (), strict=True))
        for ratio, constant in zip(ratios, constants, strict=True)
    ]
    columns = {f: [vector.get(f, 0) for vector in vectors] for other in vectors for f in other}
    if not columns:
        return law._replace(steps=[0] * len(ratios), ratio=sympy.Integer(2))
    if sympy.Matrix(list(columns.values())).rank() > 1:
        return law
    first = next(iter(columns.values()))
    steps = [power // math.gcd(*first) for power in first]
    longest = steps.index(max(steps, key=abs))
    ratio = sympy.Mul(*(sympy.S(f) ** (c[longest] // steps[longest]) for f, c in columns.items()))
    sign = region.sign(ratio - 1)
    return law._replace(steps=[sign * step for step in steps], ratio=ratio**sign)


def _tilted(scores: list[Fraction], masses: list[Expr], region: Region) -> Law:
    """A law of scores against its Cramér tilt."""
    kept = {score: mass for score, mass in zip(scores, masses, strict=True) if mass != 0}
    side = -region.sign(sympy.Add(*(score * mass for score, mass in kept.items())))
    unit = sympy.gcd_list(list(map(sympy.Rational, kept)))
    falling = {int(side * score / unit): mass for score, mass in kept.items()}
    if max(falling) - min(falling) > MAX_OUTCOMES:
        raise InputError(f"steps: a formula needs a span of at most {MAX_OUTCOMES}")
    # (Σ qₖ·rᵏ − 1)/(r − 1) has these coefficients, from the highest power down.
    powers = range(max(falling), min(falling), -1)
    tails = [sum(mass for k, mass in falling.items() if k >= j) - int(j <= 0) for j in powers]
    ring = Ring(tails)
    root = largest_root(ring.over_one_denominator(tails)[0], ring, region)
    r = root if len(tails) == 2 else sympy.Dummy("r")
    atoms = [(mass * r**k, mass) for k, mass in falling.items()]
    law = Law(atoms, (sympy.S.One, sympy.S.One), list(falling), r, {r: root} if r.is_Dummy else {})
    return law if side > 0 else law.mirror()
