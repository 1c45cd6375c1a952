"""How the checker is to bound one arm's index, and about how much work that takes it.

Everything here only chooses sizes and guesses factors. The checker trusts none of it.
"""

import math
from collections.abc import Callable, Sequence
from decimal import ROUND_FLOOR
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import arb

from keener.exact.laws.finite import FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers import decimals
from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.balls import floor, midpoint, precision
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import height, text
from keener.model.experiment import Experiment
from keener.model.problem import Problem, arm_to_dict
from keener.proofs import checker
from keener.proofs.checker import KEYS, MAX_BITS, MAX_OUTCOMES, cost
from keener.proofs.fourier import FourierSizes
from keener.series.arms.arm import ArmLaw
from keener.series.index.roots import Factorisation
from keener.series.index.spitzer import Series
from keener.series.risk.atoms import extent


class Witness(NamedTuple):
    """`work` is in the checker's units, and infinite where no method serves."""

    work: float
    build: Callable[[], dict[str, Any]]


NO_WITNESS = Witness(math.inf, dict)

_UNITS_PER_SECOND = 1_000_000  # of the checker's work
_DIGITS_TO_GUESS = 60  # of a factor, from which to recognise a fraction


class CheckedArm(NamedTuple):
    """An arm as the checker reads it. Only one with a short list of outcomes has `atoms`."""

    law: ArmLaw
    discount: Fraction
    atoms: checker.Outcomes | None
    lattice: LatticeLaw | None
    fourier: FourierSizes

    @classmethod
    def of(cls, data: checker.Data, discount: Fraction) -> "CheckedArm":
        """Raises checker.Invalid for an arm that is past the checker's limits."""
        meter = checker.Meter()
        checker.canonical_form(data, meter)  # reads every number
        arm = from_checked(data)
        atoms = None
        lattice = None
        if arm.scores is not None:
            law = arm.scores.arm.law
            lattice = law.mirror() if law.state == 1 else law
        elif arm.family in checker.FINITE and int(data.get("trials", 1)) < MAX_OUTCOMES:
            atoms = checker.discounted_atoms(data, discount, meter)
            lattice = arm.law.lattice
        return cls(arm.law, discount, atoms, lattice, FourierSizes(data, arm.law, discount))

    @property
    def series(self) -> Series:
        return Series(self.law, self.discount)

    @property
    def finite(self) -> FiniteLaw | None:
        """The step law, if the checker has both states' masses."""
        return None if self.atoms is None else self.law.finite


# The witness for a relative width of 10^-digits.
WitnessPlan: TypeAlias = Callable[[CheckedArm, float], Witness]


def as_checked(arm: Experiment) -> dict[str, Any]:
    """Only the keys that the checker reads. Labels and mirroring do not change an index."""
    arm = arm.as_family()
    if arm.family not in KEYS:
        kind = "this pair of laws" if arm.family == "laws" else f"{arm.family} ones"
        raise InputError(f"certificates cover {', '.join(KEYS)} arms, not {kind}")
    read = {"family", *KEYS[arm.family]}
    return {key: value for key, value in arm_to_dict(arm).items() if key in read}


def from_checked(data: checker.Data) -> Experiment:
    return Problem.from_dict({"A": data}).arm("A")


def allowed_work(seconds: float) -> float:
    """What an estimate may come to, so that the checker ends in time and within its own limit."""
    return min(0.8 * checker.MAX_WORK, seconds * _UNITS_PER_SECOND)


def cheapest_witness(arm: CheckedArm, digits: float, plans: Sequence[WitnessPlan] = ()) -> Witness:
    has_no_exact_method = arm.atoms is None and arm.lattice is None
    if arm.law.uninformative or (arm.discount == 0 and has_no_exact_method):
        return Witness(0, lambda: {"method": "none"})
    return min((plan(arm, digits) for plan in plans or PLANS), key=lambda witness: witness.work)


def exact_witness(arm: CheckedArm) -> Witness:
    """Factors that fit exactly if they are short fractions. Other arms get a rough witness."""
    if arm.law.uninformative or (close := _factors(arm, _DIGITS_TO_GUESS)) is NO_WITNESS:
        return cheapest_witness(arm, 1)

    def fraction(written: str) -> str:
        return text(Fraction(written).limit_denominator(10 ** (_DIGITS_TO_GUESS // 2 - 2)))

    def build() -> dict[str, Any]:
        witness = close.build()
        factors = {key: list(map(fraction, witness[key])) for key in ("down", "up")}
        return witness | factors | {"constant": fraction(witness["constant"])}

    return Witness(close.work, build)


def _fourier(arm: CheckedArm, digits: float) -> Witness:
    def build() -> dict[str, Any]:
        witness = arm.fourier.witness(digits)
        if arm.lattice and arm.atoms is None:
            witness["ratio"] = _written_ends(arm.lattice.ratio, witness["bits"] // 3)
        return witness

    return Witness(arm.fourier.work(digits), build)


def _states(arm: CheckedArm, digits: float) -> Witness:
    law = arm.finite
    if law is None:
        return NO_WITNESS
    states, bits = _states_and_bits(arm.series, law, digits)
    if 3 * bits >= MAX_BITS:
        return NO_WITNESS
    operations = int(2.5 * states * (len(arm.atoms or ()) + 2))
    work = cost(operations, 3 * bits + _mass_bits(arm.series, law))
    return Witness(work, lambda: {"method": "states", "bits": bits})


def _boundary(arm: CheckedArm, digits: float) -> Witness:
    """On a lattice the boundary meets ties, which intervals cannot decide."""
    law = arm.finite
    if law is None or arm.lattice or len(arm.atoms or ()) != 2:
        return NO_WITNESS
    if not (arm.law.rises and arm.law.mirror().rises):
        return NO_WITNESS
    _, bits = _states_and_bits(arm.series, law, digits)
    mass_bits = _mass_bits(arm.series, law)
    bits += mass_bits // 3
    if 3 * bits >= MAX_BITS:
        return NO_WITNESS
    with precision(arm.series.guard + 53):
        terms = floor(_accuracy(digits) * arb.const_log2() / arm.series.gap()) + 1
    work = cost(12 * terms, 3 * bits + mass_bits)
    return Witness(work, lambda: {"method": "boundary", "bits": bits, "terms": terms})


def _accuracy(digits: float) -> int:
    """The bits to aim for."""
    return math.ceil(digits * math.log2(10)) + 4


def _states_and_bits(series: Series, law: FiniteLaw, digits: float) -> tuple[float, int]:
    """About how many states are heavy enough to matter, and the bits that tell them from 0."""
    accuracy = _accuracy(digits)
    with precision(series.guard + 53):
        states, depth = extent(law.discounted(series.discount), accuracy)
    for_lightest_state = math.ceil(depth / math.log(2)) + 3
    for_exponential = accuracy + 2 * series.guard.bit_length() + 4
    return states, max(for_lightest_state, for_exponential)


def _mass_bits(series: Series, law: FiniteLaw) -> int:
    """About the bits of the discounted masses' common denominator."""
    if not law.atoms:
        return 0
    return sum(map(height, (series.discount, *law.atoms[0], *law.atoms[-1])))


def _factors(arm: CheckedArm, digits: float) -> Witness:
    law = arm.lattice
    if law is None or law.span > MAX_OUTCOMES or arm.atoms == []:
        return NO_WITNESS
    length = law.span + 1
    lost_digits = 0.31 * (arm.series.guard - 20) + math.log10(length)
    places = math.ceil(digits) + 2 + math.ceil(lost_digits)
    bits = 14 * places + height(law.ratio.upper)
    if bits >= MAX_BITS:
        return NO_WITNESS
    for_norms = cost(2 * length, 2 * length * bits)
    for_residual = cost(length * length, 4 * bits)
    return Witness(for_norms + for_residual, lambda: _written_factors(arm, law, places))


def _written_factors(arm: CheckedArm, law: LatticeLaw, places: int) -> dict[str, Any]:
    """The Wiener–Hopf factors of the θ2 law, whose ladder masses are the θ1 ones tilted back."""

    def written(value: arb) -> str:
        centre = max(midpoint(value), Fraction(0))
        return decimals.written(decimals.rounded(centre, places, ROUND_FLOOR))

    with precision(4 * places + 2 * law.span + 64):
        factors = Factorisation.of(law, arm.series.discount)
        r = factors.ratio
        down = [mass * r**j for j, mass in enumerate(factors.descending_heights(), 1)]
        up = [mass / r**j for j, mass in enumerate(factors.ascending_heights(), 1)]
        witness: dict[str, Any] = {
            "method": "factors",
            "constant": written((-factors.halves().tie).exp()),
            "radius": written(r.sqrt()),
            "down": list(map(written, down)),
            "up": list(map(written, up)),
            "ratio": _written_ends(law.ratio, places),
        }
    if arm.atoms is not None:
        witness["steps"] = [law.ratio.ceiling_log(p / q)[0] for p, q in arm.atoms]
    return witness


def _written_ends(ratio: Algebraic, places: int) -> list[str]:
    if ratio.rational is not None:
        return [text(ratio.rational), text(ratio.rational)]
    short = Interval(*ratio.narrowed(4 * places)).outward(places)
    ends = Fraction(short.lower), Fraction(short.upper)
    return [decimals.written(decimals.rounded(end, places, ROUND_FLOOR)) for end in ends]


# One for each method of the checker. Of two that cost the same, the earlier is taken.
PLANS_FOR_MANY_DIGITS: tuple[WitnessPlan, ...] = (_factors, _states, _boundary)
PLANS: tuple[WitnessPlan, ...] = (*PLANS_FOR_MANY_DIGITS, _fourier)
