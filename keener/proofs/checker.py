"""Checks a keener certificate, alone:  python checker.py CERTIFICATE.json

For an arm with laws P and Q and a discount b, V = exp(-sum b^n m_n/n), where m_n sums min(P^n, Q^n)
over all sequences of n outcomes. The threshold is c2 V_B / (c1 V_A + c2 V_B). A witness only says
how to bound V: no number in it is trusted. All arithmetic is in integers and fractions.
"""

import hashlib
import json
import re
import secrets
import sys
from collections import defaultdict
from fractions import Fraction
from math import comb, gcd, isqrt, lcm
from typing import Any

Bounds = tuple[Fraction, Fraction]
Atoms = list[tuple[Fraction, Fraction]]  # (b p, b q) for the outcomes that both states allow

MAX_CHARACTERS, MAX_LENGTH, MAX_OUTCOMES, MAX_BITS, MAX_WORK = 10**6, 2000, 400, 6000, 25_000_000
NUMBER = re.compile(r"-?\d+(/\d+|(\.\d+)?(e[-+]?\d{1,3})?)", re.ASCII)
KEYS = {
    "bernoulli": {"theta1", "theta2"},
    "binomial": {"theta1", "theta2", "trials"},
    "categorical": {"theta1", "theta2"},
    "lattice": {"steps"},
}


class Invalid(Exception):
    """The certificate proves nothing."""


class Meter:
    """Bounds the work. A unit is about a microsecond of arithmetic on short integers."""

    def __init__(self) -> None:
        self.spent = 0

    def charge(self, operations: int, bits: int) -> None:
        self.spent += cost(operations, bits)
        require(self.spent <= MAX_WORK, "checking it would take too much work")


def cost(operations: int, bits: int) -> int:
    return operations * (1 + bits // 500 + bits * bits // 500_000)


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def number(text: Any) -> Fraction:
    require(len(text) <= MAX_LENGTH and NUMBER.fullmatch(text), "a number is malformed or too long")
    return Fraction(text)


def size(*numbers: Fraction) -> int:
    """The bits of a common denominator and of the longest numerator."""
    scale = 1
    for x in numbers:
        require((scale := lcm(scale, x.denominator)) < 1 << 50_000, "the numbers are too long")
    return scale.bit_length() + max((x.numerator.bit_length() for x in numbers), default=0)


def law(masses: Any, meter: Meter) -> list[Fraction]:
    require(isinstance(masses, list) and len(masses) <= MAX_OUTCOMES, "a law is too long")
    values = [number(mass) for mass in masses]
    meter.charge(len(values), size(*values))
    require(
        min(values) >= 0 and sum(values) == 1, "probabilities must not be negative, and sum to 1"
    )
    return values


def outcomes(arm: Any, meter: Meter) -> Atoms:
    if arm["family"] == "categorical":
        return list(zip(law(arm["theta1"], meter), law(arm["theta2"], meter), strict=True))
    p, q, trials = number(arm["theta1"]), number(arm["theta2"]), number(arm.get("trials", "1"))
    require(
        0 <= p <= 1 and 0 <= q <= 1 and trials in range(1, MAX_OUTCOMES),
        "a parameter is out of range",
    )
    meter.charge(10 * (n := int(trials)), n * size(p, q))
    return [
        (comb(n, k) * p**k * (1 - p) ** (n - k), comb(n, k) * q**k * (1 - q) ** (n - k))
        for k in range(n + 1)
    ]


def exp(x: Fraction, one: int) -> Bounds:
    """Bounds on e^x, from 1 + y <= e^y <= 1/(1 - y) at y = x/one, squared and rounded outward."""
    require(abs(x) < min(one, 10**4), "an exponent is too large")
    unit = one**3
    low, high = (1 + x / one) * unit // 1, -(-unit // (1 - x / one))
    for _ in range(one.bit_length() - 1):
        low, high = low * low // unit, -(-high * high // unit)
    return Fraction(low, unit), Fraction(high, unit)


def overlap(atoms: Atoms, one: int) -> Fraction:
    """An upper bound rho on sum sqrt(p q). Since min(p, q) <= sqrt(p q), b^n m_n <= rho^n."""
    rho = Fraction(sum(isqrt(p * q * one * one // 1) + 1 for p, q in atoms), one)
    require(rho < 1, "the witness has too few bits")
    return rho


def exponents(ratios: list[Fraction], meter: Meter) -> list[int]:
    """Integers that add as the ratios multiply: their exponents over a coprime base, packed."""
    base, pending = list[int](), [n for ratio in ratios for n in ratio.as_integer_ratio()]
    while pending:
        meter.charge(
            len(base) + 1, (n := pending.pop()).bit_length() + max(base, default=0).bit_length()
        )
        if shared := next((b for b in base if gcd(b, n) > 1), None):
            base.remove(shared)
            pending += [common := gcd(shared, n), shared // common, n // common]
        elif n > 1:
            base.append(n)
    # The random low bits change no result. They keep a file from choosing keys that hash alike.
    units = [(1 << 64 * (i + 2)) + secrets.randbits(60) for i in range(len(base))]

    def packed(n: int) -> int:
        key = 0
        for b, unit in zip(base, units, strict=True):
            meter.charge(1, n.bit_length())
            while n % b == 0:
                meter.charge(1, n.bit_length())
                n, key = n // b, key + unit
        return key

    return [packed(ratio.numerator) - packed(ratio.denominator) for ratio in ratios]


def by_states(atoms: Atoms, one: int, meter: Meter) -> Bounds:
    """Follow the heavy sequences, merged by likelihood ratio, with masses rounded down.

    The rest add at most their sqrt(P Q), and over all sequences that sums to -log(1 - rho).
    """
    rho, unit = overlap(atoms, one * one), one**3
    scale = lcm(*(mass.denominator for atom in atoms for mass in atom))
    keys = exponents([p / q for p, q in atoms], meter)
    steps = [(key, int(p * scale), int(q * scale)) for key, (p, q) in zip(keys, atoms, strict=True)]
    bits = max(unit * scale, *map(abs, keys), 1).bit_length()
    states, least, excess, roundings, n = {0: (unit, unit)}, 0, 0, 0, 0
    while states:
        meter.charge(len(states) * (len(steps) + 2) + 10, bits)
        require(
            len(states) * len(steps) * (bits + 1000) < 2 * 10**9,
            "checking it would take too much memory",
        )
        later: defaultdict[int, list[int]] = defaultdict(lambda: [0, 0])
        for key, (p, q) in states.items():
            for step, step_p, step_q in steps:
                masses = later[key + step]
                masses[0], masses[1] = masses[0] + p * step_p, masses[1] + q * step_q
        states, n, roundings, smaller, tilted = {}, n + 1, roundings + 2 * len(later), 0, 0
        for key, (p, q) in later.items():
            p, q = p // scale, q // scale
            if (root := isqrt(p * q)) * one > unit:
                states[key], smaller, tilted = (p, q), smaller + min(p, q), tilted + root
        least, excess = least + smaller // n, excess + (tilted - smaller - roundings) // n
    return (1 - rho) * exp(Fraction(excess, unit), one)[0], exp(Fraction(-least, unit), one)[1]


def by_boundary(atoms: Atoms, one: int, terms: int, meter: Meter) -> Bounds:
    """Two outcomes. With k the last count of the second where P <= Q, m_n = P(<=k) + Q(>k)."""
    (p0, q0), (p1, q1) = sorted(atoms, key=lambda atom: atom[0] / atom[1])
    require(p0 < q0 and p1 > q1 and terms > 0, "the steps must have both signs")
    unit, scale = one**3, lcm(p0.denominator, q0.denominator, p1.denominator, q1.denominator)
    meter.charge(12 * terms, (unit * scale).bit_length())
    a0, b0, a1, b1 = (int(mass * scale) for mass in (p0, q0, p1, q1))

    def times(x: tuple[int, int], top: int, bottom: int) -> tuple[int, int]:
        return x[0] * top // bottom, -(-x[1] * top // bottom)

    def plus(x: tuple[int, int], y: tuple[int, int], sign: int) -> tuple[int, int]:
        return (x[0] + y[0], x[1] + y[1]) if sign > 0 else (x[0] - y[1], x[1] - y[0])

    k, p, q, below, above, total = 0, (unit, unit), (unit, unit), (unit, unit), (0, 0), (0, 0)
    for n in range(1, terms + 1):  # p and q are the masses of the count k
        below = plus(times(below, a0 + a1, scale), times(p, a1, scale), -1)
        above = plus(times(above, b0 + b1, scale), times(q, b1, scale), 1)
        next_p, next_q = times(p, n * a1, (k + 1) * scale), times(q, n * b1, (k + 1) * scale)
        if next_p[1] <= next_q[0]:
            k = k + 1
            p = next_p
            q = next_q
            below = plus(below, next_p, 1)
            above = plus(above, next_q, -1)
        else:
            require(next_p[0] > next_q[1], "the witness has too few bits to find the boundary")
            p, q = times(p, n * a0, (n - k) * scale), times(q, n * b0, (n - k) * scale)
        total = plus(total, times(plus(below, above, 1), 1, n), 1)
    gap = 1 - overlap(atoms, unit)  # the tail is at most rho^(n+1)/((n+1) gap), and rho <= e^-gap
    tail = exp(-gap * (terms + 1), one)[1] / (gap * (terms + 1))
    return exp(-Fraction(total[1], unit) - tail, one)[0], exp(-Fraction(total[0], unit), one)[1]


def by_factors(masses: dict[int, Fraction], ratio: Bounds, witness: Any, meter: Meter) -> Bounds:
    """A lattice arm with discounted masses q_k under Q, and q_k r^k under P.

    Give f(w) the norm sum |f_k| t^k, for 1 <= t <= r. Then -log V = sum f_k min(1, r^k) for
    f = -log(1 - q(w)), a functional of norm at most 1. If 1 - q = c (1 - a(1/w)) (1 - b(w)) (1 + e)
    then V is c (1 - a(1/r)) (1 - b(1)) to within the factor 1 - |e|.
    """
    c, t = number(witness["constant"]), number(witness["radius"])
    require(len(witness["down"]) + len(witness["up"]) <= MAX_OUTCOMES, "a factor is too long")
    a, b = ([number(x) for x in witness[side]] for side in ("down", "up"))
    span = len(a) + len(b) + max([0, *masses]) - min([0, *masses]) + 1
    bits = size(c, *a, *b, *masses.values()) + size(t, *ratio)
    meter.charge(span, span * bits)
    meter.charge(len(a) * len(b), 4 * bits)
    require(min(a + b, default=0) >= 0 < c and 1 <= t <= ratio[0], "a factor is out of range")
    residual = defaultdict(Fraction, {k: -mass for k, mass in masses.items()})
    residual[0] += 1
    for i, x in enumerate([Fraction(-1), *a]):
        for j, y in enumerate([Fraction(-1), *b]):
            residual[j - i] -= c * x * y

    def rest(factor: list[Fraction], w: Fraction) -> Fraction:
        return 1 - sum((x * w**j for j, x in enumerate(factor, 1)), Fraction(0))

    require(
        min(rest(a, 1 / t), rest(b, t)) > 0 and sum(x * t**k for k, x in masses.items()) < 1,
        "a series diverges",
    )
    error = sum(abs(x) * t**k for k, x in residual.items()) / (c * rest(a, 1 / t) * rest(b, t))
    require(error < 1, "the factors do not fit")
    low, high = (c * rest(a, 1 / r) * rest(b, Fraction(1)) for r in ratio)
    return low * (1 - error), high / (1 - error)


def scores(steps: Any, ratio: Bounds, meter: Meter) -> dict[int, Fraction]:
    """The law on whole steps with negative mean; V is the same for its mirror. Checks r as well."""
    pairs = list(zip(map(number, steps), law(list(steps.values()), meter), strict=True))
    meter.charge(len(pairs), size(*(score for score, _ in pairs)))
    scale = lcm(*(score.denominator for score, _ in pairs))
    unit = Fraction(gcd(*(int(score * scale) for score, mass in pairs if mass)), scale)
    unit *= 1 if sum(score * mass for score, mass in pairs) < 0 else -1
    masses = {int(score / unit): mass for score, mass in pairs if mass}
    require(len(masses) == sum(mass > 0 for _, mass in pairs), "a score appears twice")
    require(
        min(masses) < 0 < max(masses) <= min(masses) + MAX_OUTCOMES, "the steps are out of range"
    )
    meter.charge(len(masses), (max(masses) - min(masses)) * size(*ratio) + size(*masses.values()))
    at_low, at_high = (sum(mass * r**k for k, mass in masses.items()) for r in ratio)
    require(1 < ratio[0] <= ratio[1] and at_low <= 1 <= at_high, "the tilt is not in its interval")
    return masses


def index(arm: Any, discount: Fraction, witness: Any, meter: Meter) -> Bounds:
    require(arm.keys() - {"family"} == KEYS[arm["family"]], "an arm has the wrong keys")
    require(witness["method"] in ("none", "factors", "boundary", "states"), "an unknown method")
    if arm["family"] == "lattice":
        require(witness["method"] == "factors", "a lattice law needs factors")
        ratio = number(witness["ratio"][0]), number(witness["ratio"][1])
        masses = {k: discount * mass for k, mass in scores(arm["steps"], ratio, meter).items()}
        return by_factors(masses, ratio, witness, meter)
    laws = outcomes(arm, meter)
    if witness["method"] == "none":
        require(all(p == q for p, q in laws), "the two laws differ")
        return 1 - discount, 1 - discount
    atoms = [(discount * p, discount * q) for p, q in laws if discount * p * q]
    if witness["method"] == "factors":
        r, masses = number(witness["ratio"][0]), defaultdict(Fraction)
        for (p, q), k in zip(atoms, witness["steps"], strict=True):
            require(type(k) is int and abs(k) <= MAX_OUTCOMES, "a step is out of range")
            meter.charge(1, abs(k) * size(r) + size(p, q))
            require(p == q * r**k, "a likelihood ratio is not the stated power")
            masses[k] += q
        return by_factors(masses, (r, r), witness, meter)
    require(witness["bits"] in range(8, MAX_BITS // 3), "the number of bits is out of range")
    if witness["method"] == "boundary":
        return by_boundary(atoms, 1 << witness["bits"], witness["terms"], meter)
    return by_states(atoms, 1 << witness["bits"], meter)


def enclose(problem: Any, quantity: str, witnesses: Any, meter: Meter) -> Bounds:
    arms = {"threshold": "AB", "index": "A", "index_A": "A", "index_B": "B"}[quantity]
    require(problem.keys() == {*arms, "c1", "c2", "discount"}, "the problem has the wrong keys")
    c1, c2, discount = (number(problem[key]) for key in ("c1", "c2", "discount"))
    require(c1 > 0 and c2 > 0 and 0 <= discount <= 1, "a cost or the discount is out of range")
    a, *others = (index(problem[name], discount, witnesses[name], meter) for name in arms)
    if not others:
        return a
    low, high = others[0]
    return c2 * low / (c1 * a[1] + c2 * low), c2 * high / (c1 * a[0] + c2 * high)


def digest(problem: Any, claim: Any) -> str:
    """Catches any edit to them, even to another true claim. The proof does not rest on it."""
    return hashlib.sha256(json.dumps([problem, claim], sort_keys=True).encode()).hexdigest()


def verify(certificate: Any) -> str:
    """The statement that the certificate proves. Raises Invalid otherwise."""
    try:
        problem, claim = certificate["problem"], certificate["claim"]
        require(certificate["format"] == 1, "this checker reads format 1")
        require(
            certificate["sha256"] == digest(problem, claim), "the problem or the claim was changed"
        )
        ((quantity, stated),) = claim.items()
        require(stated.keys() in ({"lower", "upper"}, {">"}, {"<"}), "the claim has no known form")
        low, high = enclose(problem, quantity, certificate["witness"], Meter())
        for relation, bound in ((key, number(text)) for key, text in stated.items()):
            holds = {
                "lower": bound <= low,
                "upper": high <= bound,
                ">": low > bound,
                "<": high < bound,
            }
            require(holds[relation], "the claim does not follow from the witness")
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        RecursionError,
    ) as error:
        raise Invalid(f"it is not a well-formed certificate: {repr(error)[:80]}") from None
    return statement(claim)


def statement(claim: Any) -> str:
    ((quantity, stated),) = claim.items()
    if "lower" in stated:
        return f"{stated['lower']} <= {quantity} <= {stated['upper']}"
    return " ".join([quantity, *stated, *stated.values()])


def parse(text: str) -> Any:
    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "a key appears twice")
        return dict(pairs)

    require(len(text) <= MAX_CHARACTERS, "the file is too long")
    return json.loads(text, object_pairs_hook=table)


if __name__ == "__main__":
    try:
        require(len(sys.argv) == 2, "the usage is: python checker.py CERTIFICATE.json")
        with open(sys.argv[1], encoding="utf-8-sig") as file:  # noqa: PTH123
            document = parse(file.read(MAX_CHARACTERS + 1))
        print(f"Proved: {verify(document)}\nfor {json.dumps(document['problem'])}")
    except (Invalid, OSError, ValueError, RecursionError) as failure:
        sys.exit(f"Not proved: {failure}")
