"""Integrals of L(s) = −log(1 − β·φ(s)) along one path; see docs/methods/walks.md.

The path goes up from a real c. On a lattice it stops at c + iπ. Otherwise it has no end, and it
leans from its corner on, if there is a side on which the exponentials in φ do not grow.
"""

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from flint import acb, acb_poly, arb, ctx

from keener.exact.numbers.balls import ball, error_term, magnitude, precision, total, within

from ..control.budget import Budget
from ..control.prices import Price, length
from ..laws.law import StepLaw, StepTransform
from ..laws.piece import log1p
from ..numerics.quadrature import Integrand, integrate
from .lundberg import Saddle, ZeroDisc

_PLANNING_BITS = 64
_MOST_OCTAVES = 2**17  # a longer path is never planned
_SAMPLED_OCTAVES = 400
_SAMPLED_TERMS = 20  # a longer list would make the estimate itself slow
_OCTAVES_BELOW = 8  # samples start this far below `nearest`


class PathEnd(NamedTuple):
    """The height at which we stop, and how many terms φⁿ/n are subtracted from L."""

    height: arb
    subtracted: int = 0


class Envelope:
    """Bounds on one alternative of a law, times its mass, along a path that has this `lean`."""

    def __init__(self, law: StepLaw, mass: Fraction, c: arb, lean: Fraction) -> None:
        self._c = c
        self._decaying = StepTransform([p for p in law.pieces if p.decays])
        others = StepTransform([p for p in law.pieces if not p.decays])
        self._others_at_c = ball(mass) * others.real(c)
        low, high = law.exponential_type()
        nearest = 0 if not lean else low.lower if lean < 0 else high.upper
        self.fall = ball(max(-lean * Fraction(nearest), Fraction(0)))  # of its exponentials

    def on_line(self, height: arb) -> arb:
        return self._others_at_c * self._decaying.majorant(self._c, height)

    def decay(self, height: arb) -> arb:
        return self._decaying.decay(height) + self.fall * height


class Path:
    """Errors are measured in `tolerance`. `periodic` is for a law whose span is 1."""

    def __init__(
        self,
        law: StepLaw,
        start: Saddle | ZeroDisc,
        periodic: bool = False,
        discount: Fraction = Fraction(1),
    ) -> None:
        self.law = law
        self.start = start
        self.periodic = periodic
        self.discount = discount
        self.c = start.c if isinstance(start, Saddle) else arb(0)
        self.nearest = start.c if isinstance(start, Saddle) else start.radius  # to the pole at 0
        self.is_normal = any(piece.has_normal_part for piece in law.pieces)
        self._planning_bits = _PLANNING_BITS + start.guard
        self._samples: list[tuple[arb, arb]] = []
        with precision(self._planning_bits):
            self.tolerance = start.size.min(arb(1)).mid() if isinstance(start, Saddle) else arb(1)
            self._largest = ball(discount) * law.transform().real(self.c)  # on the line
            self._sampled = StepTransform([p for p in law.pieces if p.terms <= _SAMPLED_TERMS])
            self._frequency = ball(sum((p.frequency() for p in law.pieces), Fraction(0)))
            self.corner = 2 * self.nearest
            self._lean_by(self._choose_lean())
            if self.lean:
                self._choose_corner()
            low, high = law.exponential_type()
            self.oscillates = not self.lean and (low.lower < 0 or high.upper > 0)

    def _choose_lean(self) -> Fraction:
        """d Re s/d Im s on the ray, to the side on which no exponential grows."""
        low, high = self.law.exponential_type()
        steepness = Fraction(1, 2) if self.is_normal else Fraction(1)
        if self.law.span is None and low.lower >= 0 and high.upper > 0:
            return -steepness
        if self.law.span is None and high.upper <= 0 and low.lower < 0:
            return steepness
        return Fraction(0)

    def _lean_by(self, lean: Fraction) -> None:
        self.lean = lean
        self._envelopes = [
            Envelope(law, self.discount * mass, self.c, lean) for law, mass in self.law.alternatives
        ]

    def _choose_corner(self) -> None:
        """The ray must start where |βφ| < 1. If we cannot show that, the path does not lean."""

        def is_high_enough(octaves: int) -> bool:
            return bool(self._on_line(self.corner * arb(2) ** octaves) < 1)

        octaves = bisect.bisect_left(range(_MOST_OCTAVES), True, key=is_high_enough)
        if is_high_enough(octaves):
            self.corner *= arb(2) ** octaves
        else:
            self._lean_by(Fraction(0))

    def _on_line(self, height: arb) -> arb:
        return total(part.on_line(height) for part in self._envelopes)

    def _majorant(self, height: arb) -> arb:
        """m(y) ≥ |βφ| on the path, from the corner on."""
        behind = self.corner - height
        return total(part.on_line(height) * (part.fall * behind).exp() for part in self._envelopes)

    def rest(self, end: PathEnd, order: int) -> arb:
        """Bounds the integral past the end, over π, for a kernel of at most nearest^k/y^(k+1).

        If |βφ| ≤ m·(Y/y)^r for y ≥ Y, with m < 1, then L less K terms is at most
        |log(1 − m)|·m^K·(Y/y)^((K+1)r). It is not finite if we have no such m.
        """
        height, subtracted = end
        with precision(self._planning_bits):
            decay = functools.reduce(arb.min, (part.decay(height) for part in self._envelopes))
            envelopes = [(self._majorant(height), decay)]
            if not self.lean:
                envelopes.append((self._largest, arb(0)))
            bounds = [
                -(-m).log1p() * m**subtracted / (order + (subtracted + 1) * rate)
                for m, rate in envelopes
            ]
            least = min((b.upper() for b in bounds if b.is_finite()), default=arb("inf"))
            arc_length = ball(1 + self.lean**2).sqrt()
            return least * arc_length * (self.nearest / height) ** order / arb.pi()

    def beyond(self, end: PathEnd, order: int) -> arb:
        """A ball that holds what `rest` bounds."""
        rest_of_path = error_term(self.rest(end, order))
        return within(rest_of_path) if rest_of_path.is_finite() else arb("nan")

    def choose_end(self, targets: Mapping[int, int], subtracted: int = 0) -> PathEnd | None:
        """Where the rest of each order is below 2^−(its bits), or None if that is too far."""

        def end_at(octaves: float) -> PathEnd:
            whole = math.floor(octaves)
            return PathEnd(
                (self.corner * (1 + octaves - whole) * arb(2) ** whole).mid(), subtracted
            )

        def suffices(octaves: float) -> bool:
            end = end_at(octaves)
            return all(self.rest(end, k) * arb(2) ** bits < self.tolerance for k, bits in goals)

        goals = targets.items()
        low = 0.0
        high = 1.0
        with precision(self._planning_bits):
            while not suffices(high):
                if high >= _MOST_OCTAVES:
                    return None
                low = high
                high *= 2
            while high - low > 1 / 8:
                middle = (low + high) / 2
                if suffices(middle):
                    high = middle
                else:
                    low = middle
            return end_at(high)

    def integrals(
        self, kernels: Integrand, bits: int, budget: Budget, end: PathEnd | None = None
    ) -> list[arb]:
        """Im ∫ L(s)·kernel(s) ds/π up to the end, which on a lattice is c + iπ.

        At zero drift the path starts at the disc's radius ε, and goes straight to iε.
        """
        subtracted = end.subtracted if end else 0
        along_line = self._integrand(kernels, _logarithm, subtracted)
        found = integrate(along_line, self._vertices(end), bits, budget)
        if isinstance(self.start, ZeroDisc):
            along_chord = self._integrand(kernels, _logarithm_in_disc, subtracted)
            chord = [acb(self.start.radius), acb(0, self.start.radius)]
            first = integrate(along_chord, chord, bits, budget)
            found = [a + b for a, b in zip(first, found, strict=True)]
        return [value.imag * self.tolerance / arb.pi() for value in found]

    def _vertices(self, end: PathEnd | None) -> list[acb]:
        first = acb(0, self.start.radius) if isinstance(self.start, ZeroDisc) else acb(self.c)
        if end is None:
            return [first, acb(self.c, arb.pi())]
        doublings = (self.corner * arb(2) ** k for k in itertools.count())
        heights = [*itertools.takewhile(lambda y: y < end.height, doublings), end.height]
        return [first, *(acb(self.c + ball(self.lean) * (y - self.corner), y) for y in heights)]

    def _integrand(
        self, kernels: Integrand, logarithm: Callable[[acb], acb], subtracted: int
    ) -> Integrand:
        phi = self.law.transform()
        discount = ball(self.discount)
        first_terms = acb_poly([0, *(1 / arb(n) for n in range(1, subtracted + 1))])
        narrow = ctx.prec // 2

        def integrand(s: acb) -> list[acb]:
            value = discount * (phi(s) if s.rel_accuracy_bits() > narrow else phi.enclose(s))
            series = logarithm(value)
            if subtracted:
                series -= first_terms(value)
            series /= self.tolerance
            return [series * kernel for kernel in kernels(s)]

        return integrand

    def seconds(self, bits: int, working: int, kernels: int, end: PathEnd | None) -> float:
        """An estimate for `integrals`: a few segments for each octave and each oscillation."""
        octaves = max(magnitude(end.height if end else arb(3)) - magnitude(self.nearest), 0)
        nodes = (6 + 1.5 * octaves + self.radians(bits, end)) * (8 + bits / 3)
        node = Price.contour_node + self.law.terms * Price.contour_node_term
        return nodes * (node + kernels * Price.contour_node_kernel) * length(working)

    def radians(self, bits: int, end: PathEnd | None) -> float:
        """About how far φ turns before the path leans or ends, where it is not negligible."""
        if not (self.lean or self.oscillates):
            return 0.0
        with precision(self._planning_bits):
            top = self.corner if self.lean else end.height if end else arb(3)
            negligible = self.tolerance / arb(2) ** bits
            found = arb(0)
            for octave in range(_SAMPLED_OCTAVES):
                bottom = self.nearest * arb(2) ** (octave - _OCTAVES_BELOW)
                if not bottom < top:
                    break
                if octave == len(self._samples):
                    self._samples.append(self._sample(acb(self.c, 1.1 * bottom)))
                size, speed = self._samples[octave]
                if not size < negligible:
                    found += speed * bottom.min(top - bottom)
            return float(found.mid().min(arb(1e30)))

    def _sample(self, s: acb) -> tuple[arb, arb]:
        """About |φ|, and how fast it varies. L is analytic on a strip as wide as c."""
        size = self._largest * abs(self._sampled(s) / self._sampled(acb(self.c)))
        slope = self._sampled.slope(s)
        speed = self._frequency + abs(slope) if slope.is_finite() else self._frequency
        return size, speed.min(6 / self.c) if self.c > 0 else speed


def _logarithm(value: acb) -> acb:
    """−Log(1 − value), unless the ball meets its cut."""
    return -log1p(-value)


def _logarithm_in_disc(value: acb) -> acb:
    """The same branch, continued through the quarter disc, where i(1 − φ) is never negative."""
    return acb(0, arb.pi() / 2) - (acb(0, 1) * (1 - value)).log(analytic=True)
