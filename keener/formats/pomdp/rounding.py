"""Arms and numbers as solvers can read them: safe names, and decimals with no exponent."""

import math
import re
from decimal import ROUND_HALF_EVEN, Decimal
from fractions import Fraction
from typing import TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.binary import plain_reading
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.rationals import height
from keener.exact.numbers.reading import MAX_NUMBER_BITS, MAX_NUMBER_DIGITS
from keener.formats.pomdp.words import RESERVED
from keener.model.experiment import Experiment
from keener.model.families.categorical import Bernoulli, Categorical
from keener.model.families.counts import Binomial
from keener.model.families.lattice import Lattice

Observed: TypeAlias = dict[str, tuple[Fraction, Fraction]]  # the masses under θ1 and θ2, by name

MAX_TRIALS = 1_000

_DIGITS = 20
_PLACES = 40
_LONGEST_NAME = 24  # which leaves room for a number within the solvers' 32 characters


def rounded(number: Fraction) -> Fraction:
    significant = Fraction(decimals.rounded(number, _DIGITS, ROUND_HALF_EVEN))
    return round(significant, _PLACES)


def decimal_text(number: Fraction) -> str:
    """Of a rounded number. It has a digit on each side of the point, as the format demands."""
    whole, _, places = f"{decimals.to_places(number, _PLACES):f}".partition(".")
    return f"{whole}.{places.rstrip('0') or '0'}"


def read_back(number: Fraction) -> Fraction:
    """What a reader of the file takes the number for, once it is rounded and written."""
    return plain_reading(Decimal(decimal_text(rounded(number))))


def rounded_law(masses: list[Fraction]) -> list[Fraction]:
    """The largest mass takes up the rounding, so that the sum is exactly 1."""
    law = list(map(rounded, masses))
    law[law.index(max(law))] += 1 - sum(law)
    return law


def observed(arm: Experiment) -> Observed:
    """The arm as a file holds it."""
    labels, theta1, theta2 = _outcomes(arm)
    masses = zip(rounded_law(theta1), rounded_law(theta2), strict=True)
    return dict(zip(_safe_names(labels), masses, strict=True))


def _outcomes(arm: Experiment) -> tuple[list[str], list[Fraction], list[Fraction]]:
    match arm:
        case Bernoulli(theta1=p, theta2=q):
            return ["success", "failure"], [p, 1 - p], [q, 1 - q]
        case Categorical():
            labels = list(map(str, arm.labels or range(len(arm.theta1))))
            return labels, list(arm.theta1), list(arm.theta2)
        case Binomial(theta1=p, theta2=q, trials=trials):
            theta1 = _binomial(trials, p)
            return list(map(str, range(trials + 1))), theta1, _binomial(trials, q)
        case Lattice():
            if arm.scores.arm.law.is_wide:
                raise arm.scores.arm.law.refusal()
            if (law := arm.law.finite) is None:
                raise InputError("the probabilities of this lattice arm are irrational")
            scores = sorted((s for s, mass in arm.steps.items() if mass), reverse=arm.mirrored)
            labels = list(map(decimals.shortest, scores))
            return labels, [p for p, _ in law.atoms], [q for _, q in law.atoms]
    raise InputError(
        f"a POMDP file lists its observations, and a {arm.family} arm has infinitely many"
    )


def _binomial(trials: int, p: Fraction) -> list[Fraction]:
    if trials > MAX_TRIALS or trials * height(p) > MAX_NUMBER_BITS:
        raise InputError(
            f"a binomial arm may have at most {MAX_TRIALS:,} trials here, "
            f"and probabilities of {MAX_NUMBER_DIGITS:,} digits"
        )
    return [math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(trials + 1)]


def _safe_names(labels: list[str]) -> list[str]:
    """Different names of ASCII letters, digits, _ and -, none of them a reserved word."""
    names = list(map(_safe_name, labels))
    if len(set(names)) == len(names):
        return names
    return [f"{name}_{position}" for position, name in enumerate(names)]


def _safe_name(label: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", label)
    if name in RESERVED or not name[:1].isalpha():
        name = f"o{name}"
    return name[:_LONGEST_NAME]
