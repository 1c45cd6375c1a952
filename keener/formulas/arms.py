"""The index and the epochs of one arm, for each kind of arm that has formulas."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import sympy
from flint import arb

from keener.exact.laws.wiener_hopf import index_polynomial
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.power_sums import of_products
from keener.formulas.laws import Law, expression_of, finite_law, stated
from keener.formulas.polynomials import Expr, Polynomial, Ring, is_zero
from keener.formulas.region import Region
from keener.formulas.roots import exp, largest_root, vanishing_factor
from keener.model.experiment import Experiment
from keener.model.symbolic import Symbolic, at
from keener.quantities.epochs import ladder
from keener.quantities.index import index

MAX_ROOT_DEGREE = 20
_MAX_TERMS = 300_000  # that the polynomial of a root might have


class Halves(NamedTuple):
    """e^−N, e^−Z and e^−G, whose product is the index."""

    below: Expr
    tie: Expr
    above: Expr

    def mirror(self) -> "Halves":
        return Halves(self.above, self.tie, self.below)

    def epochs(self) -> dict[str, Expr]:
        return {
            "up_strict": 1 / (self.below * self.tie),
            "up_weak": 1 / self.below,
            "down_strict": 1 / (self.above * self.tie),
            "down_weak": 1 / self.above,
        }


class Formulas(ABC):
    """Of an arm under a discount. Asking for one may shrink the region."""

    is_uninformative = False

    @property
    @abstractmethod
    def index(self) -> Expr:
        """Return V."""

    @property
    @abstractmethod
    def halves(self) -> Halves:
        """Return the three factors of V."""


def formulas_of(arm: Experiment | Symbolic, discount: Expr, region: Region) -> Formulas:
    family, given = stated(arm)
    if family == "gamma" and expression_of(given["shape"]) == 1:
        family = "exponential"
    if family in ("normal", "exponential"):
        first, second = expression_of(given["theta1"]), expression_of(given["theta2"])
        if is_zero(first - second):
            return OneSided([(sympy.S.One, sympy.S.One)], [0], discount, region)
        if family == "normal":
            return Normal(first - second, expression_of(given.get("sd", 1)), discount, region)
        return Exponential(first, second, discount, region)
    law = finite_law(arm, region)
    if law.steps and min(law.steps) < 0 < max(law.steps):
        return Lattice(law, discount, region, at(arm, region.near))
    sides = law.steps or [region.sign(p - q) for p, q in law.atoms]
    if sides and min(sides) < 0 < max(sides):
        raise InputError(
            "there is no formula, since this arm is not on a lattice: its likelihood ratios are "
            "not powers of one ratio for all values of the symbols. Its terms have formulas"
        )
    return OneSided(law.atoms, sides, discount, region)


class OneSided(Formulas):
    """Its finite steps, whose signs are `sides`, never go both ways."""

    def __init__(
        self, atoms: list[tuple[Expr, Expr]], sides: list[int], discount: Expr, region: Region
    ) -> None:
        self.rises = max(sides, default=0) > 0
        finite = region.tidy(sympy.Add(*(q if self.rises else p for p, q in atoms)))
        idle = sympy.Add(*(p for (p, _), side in zip(atoms, sides, strict=True) if side == 0))
        self.is_uninformative = finite == 1
        self.stopping = 1 - discount * finite
        self.leaving = 1 - discount * region.tidy(idle)

    @property
    def index(self) -> Expr:
        return self.stopping

    @property
    def halves(self) -> Halves:
        falling = Halves(self.stopping / self.leaving, self.leaving, sympy.S.One)
        return falling.mirror() if self.rises else falling


class Normal(Formulas):
    """The means are `gap` apart."""

    def __init__(self, gap: Expr, sd: Expr, discount: Expr, region: Region) -> None:
        region.sign(gap)
        region.sign(sd)
        angle = sympy.Dummy("t")
        term = sympy.exp(-(region.tidy(gap / sd) ** 2) / (8 * sympy.sin(angle) ** 2))
        integral = sympy.Integral(sympy.log(1 - discount * term), (angle, 0, sympy.pi / 2))
        self.half = sympy.exp(integral / sympy.pi)

    @property
    def index(self) -> Expr:
        return self.half**2

    @property
    def halves(self) -> Halves:
        return Halves(self.half, sympy.S.One, self.half)


class Exponential(Formulas):
    """In the letters of docs/methods/continuous.md."""

    def __init__(self, first: Expr, second: Expr, discount: Expr, region: Region) -> None:
        for rate in (first, second):
            region.sign(rate)
        self.is_mirrored = region.sign(first - second) < 0
        r = region.tidy(first / second if self.is_mirrored else second / first)
        fall, kappa = sympy.log(1 / r), region.tidy(1 / (1 - r))
        if discount == 1:
            root, self.value = 1, 1 - r - r * fall
        else:
            region.require_a_discount(discount)
            root = kappa + sympy.LambertW(-kappa * discount * fall * exp(-kappa * fall)) / fall
            self.value = (1 - discount) * r * root / (root - 1)
        self.below = root / kappa

    @property
    def index(self) -> Expr:
        return self.value

    @property
    def halves(self) -> Halves:
        halves = Halves(self.below, sympy.S.One, self.value / self.below)
        return halves.mirror() if self.is_mirrored else halves


class Lattice(Formulas):
    """In the letters of docs/methods/roots.md. `at_point` is the arm where the region began."""

    def __init__(self, law: Law, discount: Expr, region: Region, at_point: Experiment) -> None:
        self.law, self.discount, self.region, self.at_point = law, discount, region, at_point
        steps = law.steps or []
        self.m, self.n = -min(steps), max(steps)
        self.rising = [sympy.Integer(k == 0) for k in range(-self.m, self.n + 1)]  # of F
        for (mass, _), step in zip(law.atoms, steps, strict=True):
            self.rising[self.m + step] -= discount * mass
        self.has_one, self.has_inverse = (bool(discount * total == 1) for total in law.totals)

    @cached_property
    def index(self) -> Expr:
        ring = Ring([*self.rising, self.law.ratio])
        rising, denominator = ring.over_one_denominator(self.rising)
        top, bottom = ring.fraction(self.law.ratio)
        scale = denominator * top ** (self.m + self.n)
        self._refuse_if_large(sum(rising) * scale * bottom ** (self.m + self.n))
        has_roots = self.has_one, self.has_inverse
        monic = index_polynomial(rising, (top, bottom), self.n, has_roots, self.region.budget.check)
        return self._root(monic, scale, ring, self._enclose_index)

    @cached_property
    def halves(self) -> Halves:
        """e^−N = F_in(1), e^−Z = F_out(0) and e^−(G+Z) = F_out(1/r)."""
        if self.n > self.m:
            mirror = Lattice(self.law.mirror(), self.discount, self.region, self.at_point.mirror())
            return mirror.halves.mirror()
        outer = self._outer_factor()
        inner: list[Expr] = []  # F/F_out, less its leading 1
        for coefficient in self.rising[: self.m]:
            known = sum(a * b for a, b in zip(outer[1:], reversed(inner), strict=False))
            inner.append((self.region.tidy(coefficient) - known) / outer[0])
        tie = outer[0]
        above = _value([coefficient / tie for coefficient in outer], 1 / self.law.ratio)
        return Halves(*map(self._finished, (1 + sum(inner), tie, above)))

    def _outer_factor(self) -> list[Expr]:
        """The rising coefficients of F_out, from those of H: F without the roots 1 and 1/r."""
        r = self.law.ratio
        rest = [-c for c in _deflated(self.rising, 1)] if self.has_one else self.rising
        rest = _deflated(rest, 1 / r) if self.has_inverse else rest
        count, leading = self.n - self.has_one, rest[-1]
        if count > 2:
            raise InputError("the epochs are too large for a formula, with such long steps")
        ring = Ring(rest)
        rising, scale = ring.over_one_denominator(rest)
        self._refuse_if_large(sum(rising) * scale)
        monic = of_products(rising[::-1], count, self.region.budget.check)
        tie = self._root(monic, scale, ring, self._enclose_tie)
        outer = [tie, leading][: count + 1]
        if count == 2:  # V·H_out(1) = c·H_out(1/r) gives the middle coefficient
            c = (1 - 1 / r) ** (self.has_one + self.has_inverse) * _value(rest, 1)
            c, v = self.region.tidy(c), self.index
            outer.insert(1, (v * (tie + leading) - c * (tie + leading / r**2)) / (c / r - v))
        return (
            [a - b for a, b in zip([*outer, 0], [0, *outer], strict=True)]
            if self.has_one
            else outer
        )

    def _refuse_if_large(self, typical: Polynomial) -> None:
        """`typical` has the degrees of a coefficient of the polynomial that we start from."""
        degree = math.comb(self.m + self.n - self.has_one - self.has_inverse, self.n - self.has_one)
        if degree > MAX_ROOT_DEGREE:
            raise InputError(
                f"the formula is too large: it is a root of degree up to {degree:,}, "
                f"and the most is {MAX_ROOT_DEGREE}"
            )
        if math.prod(1 + degree * max(k, 0) for k in typical.degrees()) > _MAX_TERMS:
            raise InputError("the formula is too large; give some of its symbols their values")

    def _root(
        self,
        monic: list[Polynomial],
        scale: Polynomial,
        ring: Ring,
        value: Callable[[int], Interval],
    ) -> Expr:
        """The largest real root of `monic`, over `scale`. At the point, `value` encloses it."""
        polynomial = _value(monic[::-1], scale * ring.x)

        def point(digits: int) -> list[arb]:
            self.region.budget.check()
            return [value(digits).ball(), *map(self._ball_at_point, ring.symbols)]

        if self.region.is_convex:  # so that the root cannot pass from one factor to another
            polynomial = vanishing_factor(polynomial, point)
        return self._finished(largest_root(ring.falling(polynomial), ring, self.region))

    def _ball_at_point(self, symbol: Expr) -> arb:
        if symbol in self.law.tilt and (lattice := self.at_point.law.lattice):
            return lattice.ratio.ball()
        return Interval.of(self.region.near[symbol]).ball()

    def _enclose_index(self, digits: int) -> Interval:
        return index(self.at_point, at(self.discount, self.region.near), digits=digits)

    def _enclose_tie(self, digits: int) -> Interval:
        epochs = ladder(self.at_point, at(self.discount, self.region.near), digits=digits)
        return epochs["up_weak"] / epochs["up_strict"]

    def _finished(self, expression: Expr) -> Expr:
        return self.region.tidy(expression).xreplace(self.law.tilt)


def _value(rising: list[Expr], z: Expr) -> Expr:
    return sum(coefficient * z**k for k, coefficient in enumerate(rising))


def _deflated(rising: list[Expr], root: Expr) -> list[Expr]:
    """The quotient of a polynomial by z − root."""
    return [_value(rising[k:], root) for k in range(1, len(rising))]
