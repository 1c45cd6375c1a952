"""Arms and numbers as Coq reads them. Only digits that we format ourselves reach Coq."""

import math
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.rationals import height
from keener.model.experiment import Experiment
from keener.model.families.categorical import Bernoulli, Categorical
from keener.model.families.counts import Binomial
from keener.proofs.claims import TooHard

MAX_OUTCOMES = 201
MAX_DIGITS = 200  # of a numerator or a denominator

Masses = list[tuple[Fraction, Fraction]]


class ListedArm(NamedTuple):
    """Each outcome's masses under θ1 and θ2, and a Coq term for them in the arm's own numbers."""

    masses: Masses
    term: str


def listed(arm: Experiment, name: str) -> ListedArm:
    match arm:
        case Bernoulli(theta1=p, theta2=q):
            success = f"({literal(p)}, {literal(q)})"
            failure = f"(1 - {literal(p)}, 1 - {literal(q)})"
            return ListedArm([(p, q), (1 - p, 1 - q)], f"[{success}; {failure}]")
        case Categorical():
            _require_few(len(arm.theta1), name)
            masses = list(zip(arm.theta1, arm.theta2, strict=True))
            pairs = (f"({literal(p)}, {literal(q)})" for p, q in masses)
            return ListedArm(masses, f"[{'; '.join(pairs)}]")
        case Binomial():
            _require_few(arm.trials + 1, name)
            return _binomial(arm.trials, arm.theta1, arm.theta2)
    raise InputError(
        f"{name}: proofs in Coq cover bernoulli, categorical and binomial arms, "
        f"not {arm.family} ones"
    )


def literal(number: Fraction) -> str:
    """A real number of Coq's: a decimal where one is exact, and otherwise a quotient."""
    written = quotient(number)
    places = next((n for n in range(MAX_DIGITS) if 10**n % number.denominator == 0), 0)
    if places == 0:
        return written
    whole, rest = divmod(int(abs(number) * 10**places), 10**places)
    decimal = f"{whole}.{rest:0{places}}"
    return decimal if number > 0 else f"-{decimal}"


def quotient(number: Fraction) -> str:
    if height(number) > MAX_DIGITS * math.log2(10):
        raise TooHard(f"a number in a proof for Coq may have at most {MAX_DIGITS} digits")
    return str(number)


def _require_few(outcomes: int, name: str) -> None:
    if outcomes > MAX_OUTCOMES:
        raise TooHard(
            f"arm {name} has {outcomes:,} outcomes, and a proof in Coq takes at most {MAX_OUTCOMES}"
        )


def _binomial(n: int, p: Fraction, q: Fraction) -> ListedArm:
    def formula(chance: Fraction) -> str:
        written = literal(chance)
        base = f"({written})" if "/" in written else written
        return f"C {n} k * {base} ^ k * (1 - {written}) ^ ({n} - k)"

    def mass(chance: Fraction, k: int) -> Fraction:
        return math.comb(n, k) * chance**k * (1 - chance) ** (n - k)

    term = f"map (fun k => ({formula(p)}, {formula(q)})) (seq 0 {n + 1})"
    return ListedArm([(mass(p, k), mass(q, k)) for k in range(n + 1)], term)
