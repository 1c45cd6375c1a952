"""Checks a keener certificate, alone:  python checker.py CERTIFICATE.json

For an arm with laws P and Q and a discount b, V = exp(-S) with S = sum b^n m_n/n, where m_n sums
min(P^n, Q^n) over all sequences of n outcomes. The threshold is c2 V_B / (c1 V_A + c2 V_B).
A witness only says how to bound V: no number in it is trusted. All arithmetic is in integers and
fractions.

To check one certificate by eye, read the common part and the section of each method that its
witnesses name. No method uses another's section. The table of methods is at the end. Three more
sections matter only to a witness that has the key "pieces", "rule" or "twins".
"""

import hashlib
import json
import re
import secrets
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import count, pairwise
from math import comb, gcd, isqrt, lcm
from typing import Any, TypeVar

# ==================================================================================================
# The common part
# ==================================================================================================

Bounds = tuple[Fraction, Fraction]  # a lower and an upper bound
Outcomes = list[tuple[Fraction, Fraction]]  # the masses of each outcome under P and under Q
Masses = dict[int, Fraction]  # by step, or the coefficients of a series by power
Data = Mapping[str, Any]  # a JSON object
Size = TypeVar("Size", int, Fraction)

FORMATS = (1, 2)
MAX_CHARACTERS = 10**6  # of a file
MAX_LENGTH = 2000  # of a number
MAX_OUTCOMES = 400
MAX_BITS = 6000
MAX_WORK = 25_000_000
NUMBER = re.compile(r"-?\d+(/0*[1-9]\d*|(\.\d+)?(e[-+]?\d{1,3})?)", re.ASCII)


class Invalid(Exception):
    """The certificate proves nothing."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def error_term(bound: Size) -> Size:
    """Marks a term that a proof needs. The tests fail when any one of them is made zero."""
    return bound


# ---- Work. This only refuses; no bound depends on it.


class Meter:
    """Bounds the work. A unit is about a microsecond of arithmetic on short integers."""

    def __init__(self) -> None:
        self.spent = 0

    def charge(self, operations: int, bits: int) -> None:
        self.spent += cost(operations, bits)
        require(self.spent <= MAX_WORK, "checking it would take too much work")


def cost(operations: int, bits: int) -> int:
    return operations * (1 + bits // 500 + bits * bits // 500_000)


def size(*numbers: Fraction) -> int:
    """The bits of a common denominator and of the longest numerator."""
    denominator = 1
    for x in numbers:
        denominator = lcm(denominator, x.denominator)
        require(denominator.bit_length() <= 50_000, "the numbers are too long")
    longest = max((x.numerator.bit_length() for x in numbers), default=0)
    return denominator.bit_length() + longest


# ---- Reading. Each value is taken through one of these, which checks its type.


def entry(data: Data, key: str) -> Any:
    require(key in data, f"'{key}' is missing")
    return data[key]


def table(data: Data, key: str) -> Data:
    value: Data = entry(data, key)
    require(isinstance(value, Mapping), f"'{key}' must be a JSON object")
    return value


def listed(data: Data, key: str) -> list[Any]:
    value = entry(data, key)
    require(isinstance(value, list | tuple), f"'{key}' must be a list")
    return list(value)


def one_of(value: Any, name: str, choices: Mapping[str, object]) -> str:
    known = isinstance(value, str) and value in choices
    require(known, f"'{name}' must be one of {', '.join(choices)}")
    return str(value)


def whole(value: Any, name: str, least: int, most: int) -> int:
    require(type(value) is int, f"'{name}' must be a whole number, with no point and no quotes")
    require(least <= value <= most, f"'{name}' must lie between {least} and {most}")
    return int(value)


def number(text: Any, name: str) -> Fraction:
    require(isinstance(text, str), f"'{name}' must be a number in quotes, such as \"7/10\"")
    require(len(text) <= MAX_LENGTH, f"'{name}' is longer than {MAX_LENGTH} characters")
    require(NUMBER.fullmatch(text), f"'{name}' is not a decimal or a fraction")
    return Fraction(text)


def number_at(data: Data, key: str) -> Fraction:
    return number(entry(data, key), key)


def ends_at(data: Data, key: str) -> Bounds:
    """A range [low, high], or one number as both ends."""
    written = listed(data, key) if is_range(entry(data, key)) else [data[key], data[key]]
    require(len(written) == 2, f"'{key}' must have two ends")
    low, high = (number(end, key) for end in written)
    require(low <= high, f"the ends of '{key}' are out of order")
    return low, high


def is_range(value: Any) -> bool:
    return isinstance(value, list | tuple)


def fixed_point(witness: Data) -> int:
    """The power of two, 2^bits, that sets the accuracy of a method in integers."""
    return 1 << whole(entry(witness, "bits"), "bits", 8, MAX_BITS // 3 - 1)


# ---- Arms

# The keys of an arm of each family.
KEYS = {
    "bernoulli": {"theta1", "theta2"},
    "binomial": {"theta1", "theta2", "trials"},
    "categorical": {"theta1", "theta2"},
    "lattice": {"steps"},
    "geometric": {"theta1", "theta2"},
    "poisson": {"theta1", "theta2"},
    "normal": {"theta1", "theta2", "sd"},
    "exponential": {"theta1", "theta2"},
    "gamma": {"theta1", "theta2", "shape"},
}
FINITE = ("bernoulli", "binomial", "categorical")


def family_of(arm: Data) -> str:
    family = one_of(entry(arm, "family"), "family", KEYS)
    keys = {"family", *KEYS[family]}
    require(arm.keys() == keys, f"a {family} arm must have the keys {', '.join(sorted(keys))}")
    return family


def parameters(arm: Data) -> tuple[Fraction, Fraction, Fraction]:
    """theta1, theta2, and the trials, sd or shape, which is 1 in a family without one."""
    family = arm["family"]
    p = number_at(arm, "theta1")
    q = number_at(arm, "theta2")
    third = Fraction(1)
    for key in KEYS[family] - {"theta1", "theta2"}:
        third = number_at(arm, key)
        require(third > 0, f"'{key}' must be positive")
    if family in ("bernoulli", "binomial", "geometric"):
        require(0 <= p <= 1 and 0 <= q <= 1, "a probability is out of range")
        require(third.denominator == 1, "'trials' must be a whole number")
    if family in ("geometric", "exponential", "gamma"):
        require(p > 0 and q > 0, "a parameter is not positive")
    if family == "poisson":
        require(p >= 0 and q >= 0, "a mean is negative")
    return p, q, third


def law(written: list[Any], name: str, meter: Meter) -> list[Fraction]:
    require(len(written) <= MAX_OUTCOMES, f"'{name}' has more than {MAX_OUTCOMES} outcomes")
    masses = [number(mass, name) for mass in written]
    meter.charge(len(masses), size(*masses))
    require(all(mass >= 0 for mass in masses), f"'{name}' has a negative probability")
    require(sum(masses) == 1, f"the probabilities of '{name}' do not sum to 1")
    return masses


def outcomes(arm: Data, meter: Meter) -> Outcomes:
    """The two laws of an arm that states both, on finitely many outcomes."""
    require(arm["family"] in FINITE, f"this method does not serve a {arm['family']} arm")
    if arm["family"] == "categorical":
        first = law(listed(arm, "theta1"), "theta1", meter)
        second = law(listed(arm, "theta2"), "theta2", meter)
        require(len(first) == len(second), "'theta1' and 'theta2' differ in length")
        return list(zip(first, second, strict=True))
    p, q, trials = parameters(arm)
    require(trials in range(1, MAX_OUTCOMES), f"'trials' must be one of 1 to {MAX_OUTCOMES - 1}")
    n = int(trials)
    meter.charge(10 * n, n * size(p, q))
    return [(binomial(n, k, p), binomial(n, k, q)) for k in range(n + 1)]


def binomial(trials: int, successes: int, p: Fraction) -> Fraction:
    return comb(trials, successes) * p**successes * (1 - p) ** (trials - successes)


def discounted_atoms(arm: Data, discount: Fraction, meter: Meter) -> Outcomes:
    """(b p, b q) for each outcome where neither is zero. The others add nothing to any m_n."""
    pairs = [(discount * p, discount * q) for p, q in outcomes(arm, meter)]
    return [(p, q) for p, q in pairs if p and q]


def common_denominator(atoms: Outcomes) -> int:
    return lcm(*(mass.denominator for atom in atoms for mass in atom))


def laws_are_equal(arm: Data, meter: Meter) -> bool:
    """It reads every parameter, and so refuses an arm that states no two laws."""
    if arm["family"] == "lattice":
        score_law(table(arm, "steps"), meter)
        return False
    if arm["family"] == "categorical":
        return all(p == q for p, q in outcomes(arm, meter))
    p, q, _ = parameters(arm)
    return p == q


# ---- Lattice arms: Q is a law of whole steps with masses q_k, and P has the masses q_k r^k


def score_law(steps: Data, meter: Meter) -> list[tuple[Fraction, Fraction]]:
    """Each possible score with its mass, in a law that has a tilt."""
    scores = [number(score, "steps") for score in steps]
    masses = law(list(steps.values()), "steps", meter)
    meter.charge(len(scores), size(*scores))
    possible = [(score, mass) for score, mass in zip(scores, masses, strict=True) if mass]
    require(len(dict(possible)) == len(possible), "a score appears twice")
    require(min(possible)[0] < 0 < max(possible)[0], "the steps must have both signs")
    require(sum(score * mass for score, mass in possible), "scores with a mean of 0 have no tilt")
    return possible


def whole_steps(steps: Data, meter: Meter) -> Masses:
    """A law of scores on whole steps, turned so that its mean is negative.

    Turning it exchanges P and Q, which leaves V as it is.
    """
    possible = score_law(steps, meter)
    scale = lcm(*(score.denominator for score, _ in possible))
    unit = Fraction(gcd(*(int(score * scale) for score, _ in possible)), scale)
    if sum(score * mass for score, mass in possible) > 0:
        unit = -unit
    by_step = {int(score / unit): mass for score, mass in possible}
    span = max(by_step) - min(by_step)
    require(span <= MAX_OUTCOMES, f"the scores span more than {MAX_OUTCOMES} steps")
    return by_step


def require_tilt(steps: Masses, low: Fraction, high: Fraction, meter: Meter) -> None:
    """r is the root above 1 of sum q_k r^k = 1. The sum is convex in log r: there is only one."""
    span = max(steps) - min(steps)
    meter.charge(len(steps), span * size(low, high) + size(*steps.values()))
    require(1 < low <= high, "the tilt is not in its interval")
    require(norm(steps, low) <= 1 <= norm(steps, high), "the tilt is not in its interval")


def norm(series: Masses, t: Fraction) -> Fraction:
    return sum((abs(x) * t**k for k, x in series.items()), Fraction(0))


# ---- Two bounds


def divide_up(top: int | Fraction, bottom: int | Fraction) -> int:
    return -(-top // bottom)


def exp(x: Fraction, one: int, meter: Meter) -> Bounds:
    """Bounds on e^x, for `one` a power of two.

    At y = x/one we have 1 + y <= e^y <= 1/(1 - y) = 1 + y + y^2/(1 - y). Square both ends until
    the power is `one`, in multiples of 1/unit rounded outward.
    """
    require(abs(x) < min(one, 10**4), "an exponent is too large")
    y = x / one
    curvature = error_term(y * y / (1 - y))
    unit = one**3
    meter.charge(2 * one.bit_length(), unit.bit_length())
    low = (1 + y) * unit // 1
    high = divide_up((1 + y + curvature) * unit, 1)
    for _ in range(one.bit_length() - 1):
        low = low * low // unit
        high = divide_up(high * high, unit)
    return Fraction(low, unit), Fraction(high, unit)


def overlap(atoms: Outcomes, unit: int) -> Fraction:
    """An upper bound rho < 1 on sum sqrt(p q). As min(p, q) <= sqrt(p q), b^n m_n <= rho^n."""
    roots = sum(isqrt(p * q * unit * unit // 1) for p, q in atoms)
    rounding = error_term(len(atoms))  # each root was rounded down by less than 1
    rho = Fraction(roots + rounding, unit)
    require(rho < 1, "the witness has too few bits")
    return rho


# ---- From the arms' indices to the claim

# The arms that each quantity depends on. A comparison of the indices bounds their difference.
QUANTITIES = {"threshold": "AB", "index": "A", "index_A": "A", "index_B": "B"}
DIFFERENCE = "index_A - index_B"
ARMS_OF = QUANTITIES | {DIFFERENCE: "AB"}

# The keys of a claim, and the sign that each puts between the quantity and a number.
SIGNS = {">": ">", ">=": ">=", "lower": ">=", "<": "<", "<=": "<=", "upper": "<="}

Inequalities = list[tuple[str, str]]  # signs with their bounds as written, the lower bound first


def index(arm: Data, discount: Fraction, witness: Data, meter: Meter) -> Bounds:
    """Bounds on V, neither of them negative."""
    family_of(arm)
    method = one_of(entry(witness, "method"), "method", METHODS)
    return METHODS[method](arm, discount, witness, meter)


def threshold(index_a: Bounds, index_b: Bounds, c1: Bounds, c2: Bounds) -> Bounds:
    """c2 V_B / (c1 V_A + c2 V_B) rises with c2 V_B and falls with c1 V_A."""
    least_a = c1[0] * index_a[0]
    most_a = c1[1] * index_a[1]
    least_b = c2[0] * index_b[0]
    most_b = c2[1] * index_b[1]
    require(least_a + least_b > 0, "both indices may be 0, and then there is no threshold")
    return least_b / (most_a + least_b), most_b / (least_a + most_b)


def combine(problem: Data, quantity: str, indices: Mapping[str, Bounds]) -> Bounds:
    """Bounds on a quantity, from those on the index of each arm that it depends on."""
    if quantity == "threshold":
        return threshold(indices["A"], indices["B"], ends_at(problem, "c1"), ends_at(problem, "c2"))
    if quantity == DIFFERENCE:
        return indices["A"][0] - indices["B"][1], indices["A"][1] - indices["B"][0]
    return indices[ARMS_OF[quantity]]


def enclose(problem: Data, quantity: str, witnesses: Data, meter: Meter) -> Bounds:
    arms = ARMS_OF[quantity]
    keys = [*arms, "c1", "c2", "discount"]
    require(problem.keys() == set(keys), f"the problem must have the keys {', '.join(keys)}")
    require(
        ends_at(problem, "c1")[0] > 0 and ends_at(problem, "c2")[0] > 0, "a cost is not positive"
    )
    least, most = ends_at(problem, "discount")
    require(least >= 0 and most <= 1, "the discount is out of range")
    if "twins" in witnesses:
        return enclose_twins(problem, quantity, meter)
    if "pieces" in witnesses:
        return enclose_box(problem, quantity, witnesses, meter)
    discount = number_at(problem, "discount")
    indices = {
        name: index(table(problem, name), discount, table(witnesses, name), meter) for name in arms
    }
    return combine(problem, quantity, indices)


def read_claim(claim: Data) -> tuple[str, Inequalities]:
    require(len(claim) == 1, "a claim must be about one quantity")
    (quantity,) = claim
    stated = table(claim, one_of(quantity, "claim", QUANTITIES))
    require(stated and stated.keys() <= SIGNS.keys(), "the claim has no known form")
    sides = [(sign, stated[key]) for key, sign in SIGNS.items() if key in stated]
    require(len({sign[0] for sign, _ in sides}) == len(sides), "the claim has no known form")
    if quantity == "index_A" and list(stated.values()) == ["index_B"]:
        return DIFFERENCE, [(sides[0][0], "0")]
    return quantity, sides


def follows(sides: Inequalities, bounds: Bounds) -> bool:
    """Whether every value within the bounds meets the inequalities."""
    low, high = bounds
    for sign, written in sides:
        stated = number(written, "claim")
        holds = {">": low > stated, ">=": low >= stated, "<": high < stated, "<=": high <= stated}
        if not holds[sign]:
            return False
    return True


def verify(certificate: Data) -> str:
    """The statement that the certificate proves. Raises Invalid otherwise."""
    is_certificate = isinstance(certificate, Mapping) and "claim" in certificate
    require(is_certificate, "it is not a certificate, which is a JSON object with a 'claim'")
    require(entry(certificate, "format") in FORMATS, "this checker reads formats 1 and 2")
    problem = table(certificate, "problem")
    claim = table(certificate, "claim")
    unchanged = entry(certificate, "sha256") == digest(problem, claim)
    require(unchanged, "the problem or the claim was changed")
    quantity, sides = read_claim(claim)
    bounds = enclose(problem, quantity, table(certificate, "witness"), Meter())
    require(follows(sides, bounds), "the claim does not follow from the witness")
    return statement(claim)


def statement(claim: Data) -> str:
    quantity, sides = read_claim(claim)
    sign, bound = sides[-1]
    if quantity == DIFFERENCE:
        return f"index_A {sign} index_B"
    if len(sides) == 1:
        return f"{quantity} {sign} {bound}"
    lower_sign, lower = sides[0]
    return f"{lower} {lower_sign.replace('>', '<')} {quantity} {sign} {bound}"


# ---- Files


def digest(problem: Data, claim: Data) -> str:
    """Catches any edit to them, even to another true claim. The proof does not rest on it."""
    try:
        written = json.dumps([problem, claim], sort_keys=True)
    except (TypeError, ValueError, RecursionError):
        raise Invalid("the problem and the claim must be JSON data, numbers in quotes") from None
    return hashlib.sha256(written.encode()).hexdigest()


def parse(text: str) -> Any:
    """Raises JSONDecodeError for text that is not JSON."""

    def unambiguous(pairs: list[tuple[str, Any]]) -> Data:
        require(len(dict(pairs)) == len(pairs), "a key appears twice")
        return dict(pairs)

    def short_integer(digits: str) -> int:
        require(len(digits) <= MAX_LENGTH, f"a number is longer than {MAX_LENGTH} characters")
        return int(digits)

    require(len(text) <= MAX_CHARACTERS, "the file is too long")
    try:
        return json.loads(text, object_pairs_hook=unambiguous, parse_int=short_integer)
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", text, 0) from None


def main(arguments: list[str]) -> None:
    try:
        require(len(arguments) == 1, "the usage is: python checker.py CERTIFICATE.json")
        with open(arguments[0], encoding="utf-8-sig") as file:  # noqa: PTH123
            certificate = parse(file.read(MAX_CHARACTERS + 1))
        proved = verify(certificate)
    except (json.JSONDecodeError, UnicodeDecodeError) as failure:
        sys.exit(f"Not proved: the file is not JSON in UTF-8: {failure}")
    except (Invalid, OSError) as failure:
        sys.exit(f"Not proved: {failure}")
    print(f"Proved: {proved}")
    print(f"for {json.dumps(certificate['problem'])}")


# ==================================================================================================
# A witness with "pieces", for a box
#
# The costs, the discount and the parameters of a Bernoulli or normal arm may be ranges. The claim
# is then about every problem in the box. Two facts bound V by its values at corners:
#
# 1. V falls as the discount rises, since every b^n m_n rises.
# 2. Moving theta1 and theta2 towards each other, or raising sd, lowers V. The new outcome is a
#    random function of the old one, the same in both states, and that lowers no m_n.
#
# The witness cuts the range of discounts into pieces. On each, an arm's V is at least that of its
# weakest corner at the highest discount, and at most that of a strongest one at the lowest.
# ==================================================================================================


def enclose_box(problem: Data, quantity: str, witness: Data, meter: Meter) -> Bounds:
    found = []
    for discounts, piece in pieces_of(problem, witness):
        indices = indices_over(problem, quantity, discounts, piece, meter)
        ends = [end for bounds in indices.values() for end in bounds]
        meter.charge(500, size(*ends, *ends_at(problem, "c1"), *ends_at(problem, "c2")))
        found.append(combine(problem, quantity, indices))
    return min(low for low, _ in found), max(high for _, high in found)


def pieces_of(problem: Data, witness: Data) -> list[tuple[Bounds, Data]]:
    """Ranges that together cover the discounts, each with its witness."""
    least, most = ends_at(problem, "discount")
    cuts = [number(cut, "cuts") for cut in listed(witness, "cuts")]
    ranges = list(pairwise([least, *cuts, most]))
    require(all(low <= high for low, high in ranges), "the cuts are out of order")
    pieces = objects(witness, "pieces", len(ranges))
    return list(zip(ranges, pieces, strict=True))


def objects(data: Data, key: str, how_many: int) -> list[Data]:
    found = listed(data, key)
    require(len(found) == how_many, f"'{key}' must have {how_many} entries")
    require(all(isinstance(x, Mapping) for x in found), f"'{key}' must hold JSON objects")
    return found


def indices_over(
    problem: Data, quantity: str, discounts: Bounds, piece: Data, meter: Meter
) -> dict[str, Bounds]:
    bound = index_over
    if "rule" in piece:
        require(ARMS_OF[quantity] == "AB", "a rule bounds no single index")
        if piece["rule"] != "scaled":
            return ordered_indices(problem, quantity, discounts, piece, meter)
        bound = scaled_index_over
    return {
        name: bound(table(problem, name), discounts, table(piece, name), meter)
        for name in ARMS_OF[quantity]
    }


def index_over(arm: Data, discounts: Bounds, witness: Data, meter: Meter) -> Bounds:
    """A side without a witness keeps the bound that 0 <= m_n <= 1 gives."""
    weakest, strongest = corners(arm, meter)
    least, most = discounts
    low = 1 - most
    high = Fraction(1)
    if "weakest" in witness:
        low, _ = index(weakest, most, table(witness, "weakest"), meter)
    if "strongest" in witness:
        pairs = zip(strongest, objects(witness, "strongest", len(strongest)), strict=True)
        high = max(index(corner, least, its_own, meter)[1] for corner, its_own in pairs)
    return low, high


def corners(arm: Data, meter: Meter) -> tuple[Data, list[Data]]:
    """The weakest arm of a box, and the strongest for each order of theta1 and theta2."""
    family = family_of(arm)
    if family not in ("bernoulli", "normal"):
        laws_are_equal(arm, meter)  # refuses a range, or a parameter that is out of range
        return arm, [arm]
    p_low, p_high = ends_at(arm, "theta1")
    q_low, q_high = ends_at(arm, "theta2")
    sd_low, sd_high = ends_at(arm, "sd") if family == "normal" else (Fraction(1), Fraction(1))
    meter.charge(100, size(p_low, p_high, q_low, q_high, sd_low, sd_high))

    def corner(p: Fraction, q: Fraction, sd: Fraction) -> Data:
        values = {"family": family, "theta1": str(p), "theta2": str(q), "sd": str(sd)}
        found = {key: values[key] for key in arm}
        parameters(found)  # refuses one that is out of range
        return found

    strongest = []
    if p_high >= q_low:
        strongest.append(corner(p_high, q_low, sd_low))
    if p_low < q_high:
        strongest.append(corner(p_low, q_high, sd_low))
    p_nearest = min(max(q_low, p_low), p_high)
    q_nearest = min(max(p_nearest, q_low), q_high)
    return corner(p_nearest, q_nearest, sd_high), strongest


# ==================================================================================================
# A piece with a "rule", for two arms
#
# A rule bounds V_A and V_B over a common positive divisor, which changes neither the threshold nor
# the sign of the difference. Put D = log(V/(1 - b)) = sum b^n (1 - m_n)/n. No coefficient is
# negative, so D and D/b rise with b. The last two rules show that V_X <= V_Y, and divide by V_Y.
#
# "scaled"     V/(1 - b) lies between its values at the ends of the piece.
# "slope"      On [0, b], with s = 1 - m_1 of Y: if V_X <= (1 - b)(1 + b s) at the end, then D/b
#              of X is at most s throughout. That of Y is at least s.
# "blackwell"  If f(t) = sum min(p, t q) is at least as large for X as for Y at every t >= 0, then
#              so is each m_n: replace one outcome at a time. Each f is concave and rises from 0.
#              That of Y bends only at its ratios p/q, and ends level, so those t are enough.
# ==================================================================================================

ORDERS = {"A": "B", "B": "A"}  # Y for each X


def scaled_index_over(arm: Data, discounts: Bounds, witness: Data, meter: Meter) -> Bounds:
    least, most = discounts
    require(most < 1, "the rule 'scaled' needs discounts below 1")
    low, high = index_over(arm, (most, least), witness, meter)  # the weakest is taken at `least`
    return low / (1 - least), high / (1 - most)


def ordered_indices(
    problem: Data, quantity: str, discounts: Bounds, piece: Data, meter: Meter
) -> dict[str, Bounds]:
    smaller = one_of(entry(piece, "smaller"), "smaller", ORDERS)
    x = table(problem, smaller)
    y, _ = corners(table(problem, ORDERS[smaller]), meter)
    least, most = discounts
    if piece["rule"] == "slope":
        require(least == 0 and most < 1, "the rule 'slope' needs a piece from 0 to below 1")
        _, high = index_over(x, (most, most), table(piece, smaller), meter)
        require(high <= (1 - most) * (1 + most * slope(y, meter)), "the rule 'slope' fails")
    else:
        require(piece["rule"] == "blackwell", "'rule' must be one of scaled, slope, blackwell")
        _, strongest = corners(x, meter)
        require(all(is_below(arm, y, meter) for arm in strongest), "the rule 'blackwell' fails")
    may_vanish = laws_are_equal(y, meter) and most == 1
    require(quantity == DIFFERENCE or not may_vanish, "both indices are 0: there is no threshold")
    return over_larger(smaller)


def over_larger(smaller: str) -> dict[str, Bounds]:
    """The indices over the larger one. They may be equal, so no strict order follows."""
    return {smaller: (Fraction(0), Fraction(1)), ORDERS[smaller]: (Fraction(1), Fraction(1))}


def slope(arm: Data, meter: Meter) -> Fraction:
    """1 - m_1, from masses that are not discounted."""
    return 1 - sum_of_minima(outcomes(arm, meter), Fraction(1))


def sum_of_minima(pairs: Outcomes, t: Fraction) -> Fraction:
    return sum((min(p, t * q) for p, q in pairs), Fraction(0))


def is_below(x: Data, y: Data, meter: Meter) -> bool:
    """Whether X is below Y in Blackwell's order, or below Y with its states exchanged."""
    if x["family"] == y["family"] == "normal":  # noise added to Y gives X
        (p, q, sd), (y_p, y_q, y_sd) = parameters(x), parameters(y)
        return abs(p - q) / sd <= abs(y_p - y_q) / y_sd
    lower = outcomes(x, meter)
    upper = outcomes(y, meter)
    masses = [mass for pair in lower + upper for mass in pair]
    meter.charge(10 * len(upper) * len(masses), size(*masses))
    return any(
        all(sum_of_minima(lower, p / q) >= sum_of_minima(pairs, p / q) for p, q in pairs if q)
        for pairs in (upper, [(q, p) for p, q in upper])
    )


# ==================================================================================================
# A witness with "twins", for two arms with one index
#
# No m_n changes when the states are exchanged or the outcomes renamed. And V > 0 unless the laws
# are equal and b = 1, since m_n <= rho^n with rho = sum sqrt(p q).
# ==================================================================================================


def enclose_twins(problem: Data, quantity: str, meter: Meter) -> Bounds:
    require(ARMS_OF[quantity] == "AB", "twins bound no single index")
    a = table(problem, "A")
    b = table(problem, "B")
    require(canonical_form(a, meter) == canonical_form(b, meter), "the arms are not twins")
    may_vanish = laws_are_equal(a, meter) and ends_at(problem, "discount")[1] == 1
    require(quantity == DIFFERENCE or not may_vanish, "both indices are 0: there is no threshold")
    stand_in = Fraction(1), Fraction(1)  # for the common V, which cancels
    return combine(problem, quantity, {"A": stand_in, "B": stand_in})


def canonical_form(arm: Data, meter: Meter) -> object:
    """A value that two arms share only if they differ by an exchange of states or a renaming."""
    family = family_of(arm)
    if family == "lattice":
        return family, whole_steps(table(arm, "steps"), meter)
    if laws_are_equal(arm, meter):
        return "equal laws"
    if family in ("bernoulli", "categorical"):
        pairs = outcomes(arm, meter)
        return "finite", min(sorted(pairs), sorted((q, p) for p, q in pairs))
    p, q, third = parameters(arm)
    if family == "normal":
        return family, abs(p - q) / third
    if family in ("exponential", "gamma"):
        return "gamma", max(p / q, q / p), third
    return family, {p, q}, third


# ==================================================================================================
# The method "none", for equal laws or b = 0
#
# Every b^n m_n is b^n, so S = -log(1 - b).
# ==================================================================================================


def by_equal_laws(arm: Data, discount: Fraction, witness: Data, meter: Meter) -> Bounds:
    require(laws_are_equal(arm, meter) or discount == 0, "the two laws differ")
    return 1 - discount, 1 - discount


# ==================================================================================================
# The method "states", for any finite arm
#
# Let P and Q be the discounted masses of a sequence of n outcomes. Over all sequences,
#
#     S = sum min(P, Q)/n = -log(1 - sum sqrt(p q)) - sum (sqrt(P Q) - min(P, Q))/n.
#
# Neither sum has a negative term, so any set of sequences bounds S from both sides. Sequences of
# one length and one likelihood ratio may be merged into a state, by adding their masses.
# ==================================================================================================

States = dict[int, tuple[int, int]]  # P and Q, in multiples of 1/unit, by the key of their ratio


def by_states(arm: Data, discount: Fraction, witness: Data, meter: Meter) -> Bounds:
    atoms = discounted_atoms(arm, discount, meter)
    one = fixed_point(witness)
    rho = overlap(atoms, one * one)
    minima, excess = heavy_sums(atoms, one**3, one**2, meter)
    low, _ = exp(excess, one, meter)
    _, high = exp(-minima, one, meter)
    return (1 - rho) * low, high


def heavy_sums(atoms: Outcomes, unit: int, light: int, meter: Meter) -> tuple[Fraction, Fraction]:
    """Lower bounds on sum min(P, Q)/n and on sum (sqrt(P Q) - min(P, Q))/n.

    Masses are multiples of 1/unit. A state is followed while its sqrt(P Q) is above `light`.
    """
    scale = common_denominator(atoms)
    keys = ratio_keys([p / q for p, q in atoms], meter)
    steps = [(key, int(p * scale), int(q * scale)) for key, (p, q) in zip(keys, atoms, strict=True)]
    bits = max([unit * scale, *map(abs, keys)]).bit_length()
    states: States = {0: (unit, unit)}
    minima = 0
    excess = 0
    lost = 0  # bounds the mass, of P and Q together, that rounding has taken from the states
    n = 0
    while states:
        n += 1
        meter.charge(len(states) * (len(steps) + 2) + 10, bits)
        memory = len(states) * len(steps) * (bits + 1000)
        require(memory < 2 * 10**9, "checking it would take too much memory")
        successors = one_step_on(states, steps)
        # Each of the two masses is rounded down by less than 1. No step enlarges an earlier loss.
        lost += error_term(2 * len(successors))
        states = {}
        smaller = 0
        roots = 0
        for key, (scaled_p, scaled_q) in successors.items():
            p = scaled_p // scale
            q = scaled_q // scale
            root = isqrt(p * q)
            if root > light:
                states[key] = p, q
                smaller += min(p, q)
                roots += root
        # The true sum of minima lies between `smaller` and `smaller + lost`.
        minima += smaller // n
        excess += (roots - smaller - lost) // n
    return Fraction(minima, unit), Fraction(excess, unit)


def one_step_on(states: States, steps: list[tuple[int, int, int]]) -> dict[int, list[int]]:
    """Each state followed by each step, merged by key. Nothing is rounded."""
    successors: defaultdict[int, list[int]] = defaultdict(lambda: [0, 0])
    for key, (p, q) in states.items():
        for step_key, step_p, step_q in steps:
            masses = successors[key + step_key]
            masses[0] += p * step_p
            masses[1] += q * step_q
    return successors


def ratio_keys(ratios: list[Fraction], meter: Meter) -> list[int]:
    """Integers whose sums are equal only where the products of the ratios are.

    A key packs a ratio's exponents over a coprime base, 64 bits to each. The meter stops the work
    long before a sum of exponents could fill them.
    """
    base = coprime_base([part for ratio in ratios for part in ratio.as_integer_ratio()], meter)
    # The random low bits change no result. They keep a file from choosing keys that hash alike.
    places = [(1 << (64 * (i + 2))) + secrets.randbits(60) for i in range(len(base))]

    def key_of(integer: int) -> int:
        key = 0
        for factor, place in zip(base, places, strict=True):
            meter.charge(1, integer.bit_length())
            while integer % factor == 0:
                meter.charge(1, integer.bit_length())
                integer //= factor
                key += place
        return key

    return [key_of(ratio.numerator) - key_of(ratio.denominator) for ratio in ratios]


def coprime_base(integers: list[int], meter: Meter) -> list[int]:
    """Pairwise coprime factors above 1, of whose powers each of the integers is a product."""
    base: list[int] = []
    pending = list(integers)
    while pending:
        integer = pending.pop()
        meter.charge(len(base) + 1, integer.bit_length() + max(base, default=0).bit_length())
        partner = next((factor for factor in base if gcd(factor, integer) > 1), None)
        if partner is not None:
            common = gcd(partner, integer)
            base.remove(partner)
            pending += [common, partner // common, integer // common]
        elif integer > 1:
            base.append(integer)
    return base


# ==================================================================================================
# The method "boundary", for two outcomes
#
# Call an outcome "down" if p < q and "up" if p > q. After n outcomes, let k be the largest count of
# ups at which P <= Q. Then b^n m_n = P(count <= k) + Q(count > k). From n to n + 1, k stays or
# rises by 1, so both tails follow from the masses at the count k alone.
# ==================================================================================================

Bracket = tuple[int, int]  # a lower and an upper bound, in multiples of 1/unit


def by_boundary(arm: Data, discount: Fraction, witness: Data, meter: Meter) -> Bounds:
    atoms = discounted_atoms(arm, discount, meter)
    one = fixed_point(witness)
    terms = whole(entry(witness, "terms"), "terms", 1, MAX_WORK)
    least, most = first_terms(atoms, terms, one**3, meter)
    # The rest is at most rho^(N + 1)/((N + 1) gap), with gap = 1 - rho, and rho <= e^-gap.
    gap = 1 - overlap(atoms, one**3)
    _, power = exp(-gap * (terms + 1), one, meter)
    tail = error_term(power / (gap * (terms + 1)))
    low, _ = exp(-most - tail, one, meter)
    _, high = exp(-least, one, meter)
    return low, high


def first_terms(atoms: Outcomes, terms: int, unit: int, meter: Meter) -> Bounds:
    """Bounds on the sum of b^n m_n/n for n = 1, ..., terms."""
    require(len(atoms) == 2, "the method boundary needs two outcomes that both states allow")
    scale = common_denominator(atoms)
    down, up = sorted(atoms, key=lambda atom: atom[0] / atom[1])
    down_p, down_q = (int(mass * scale) for mass in down)
    up_p, up_q = (int(mass * scale) for mass in up)
    require(down_p < down_q and up_p > up_q, "the steps must have both signs")
    meter.charge(12 * terms, (unit * scale).bit_length())
    k = 0
    p = (unit, unit)  # P(count = k)
    q = (unit, unit)  # Q(count = k)
    below = (unit, unit)  # P(count <= k)
    above = (0, 0)  # Q(count > k)
    total = (0, 0)
    for n in range(1, terms + 1):
        # One more outcome. Only an up from the count k crosses from one tail to the other.
        below = minus(times(below, down_p + up_p, scale), times(p, up_p, scale))
        above = plus(times(above, down_q + up_q, scale), times(q, up_q, scale))
        # The masses of the count k + 1, as C(n, k + 1) = C(n - 1, k) n/(k + 1).
        next_p = times(p, n * up_p, (k + 1) * scale)
        next_q = times(q, n * up_q, (k + 1) * scale)
        if next_p[1] <= next_q[0]:
            k += 1
            p = next_p
            q = next_q
            below = plus(below, p)
            above = minus(above, q)
        else:
            require(next_p[0] > next_q[1], "the witness has too few bits to find the boundary")
            # The count stays k, and C(n, k) = C(n - 1, k) n/(n - k).
            p = times(p, n * down_p, (n - k) * scale)
            q = times(q, n * down_q, (n - k) * scale)
        total = plus(total, times(plus(below, above), 1, n))
    return Fraction(total[0], unit), Fraction(total[1], unit)


def times(x: Bracket, top: int, bottom: int) -> Bracket:
    """x top/bottom for positive integers, rounded outward."""
    low = x[0] * top // bottom
    high = -(-x[1] * top // bottom)
    return low, high


def plus(x: Bracket, y: Bracket) -> Bracket:
    return x[0] + y[0], x[1] + y[1]


def minus(x: Bracket, y: Bracket) -> Bracket:
    return x[0] - y[1], x[1] - y[0]


# ==================================================================================================
# The method "factors", for likelihood ratios that are powers of one number r
#
# Let the step k have the discounted mass q_k under Q, and q_k r^k under P. Put q(w) = sum q_k w^k
# and -log(1 - q(w)) = sum f_k w^k. Then S = sum f_k min(1, r^k). For 1 <= t <= r, this functional
# has norm at most 1 when |f| = sum |f_k| t^k. The witness gives t, a constant c, and polynomials
# a and b with no constant term and no negative coefficient. Define e by
#
#     1 - q(w) = c (1 - a(1/w)) (1 - b(w)) (1 + e(w)).
#
# If q, a, b and e have norms below 1, take logarithms: V is c (1 - a(1/r)) (1 - b(1)), times a
# number between 1 - |e| and 1/(1 - |e|).
# ==================================================================================================


def by_factors(arm: Data, discount: Fraction, witness: Data, meter: Meter) -> Bounds:
    ends = [number(end, "ratio") for end in listed(witness, "ratio")]
    require(len(ends) == 2, "'ratio' must have two ends")
    low, high = ends
    require(low >= 1, "'ratio' must be at least 1")
    if arm["family"] == "lattice":
        steps = whole_steps(table(arm, "steps"), meter)
        require_tilt(steps, low, high, meter)
        masses = {k: discount * mass for k, mass in steps.items()}
        return factored_index(masses, (low, high), witness, meter)
    atoms = discounted_atoms(arm, discount, meter)
    masses = masses_by_power(atoms, low, listed(witness, "steps"), meter)
    return factored_index(masses, (low, low), witness, meter)


def masses_by_power(atoms: Outcomes, r: Fraction, steps: list[Any], meter: Meter) -> Masses:
    """The q_k of an arm that states both laws, given the step k of each outcome."""
    require(len(steps) == len(atoms), "'steps' needs one for each outcome that both states allow")
    masses: Masses = defaultdict(Fraction)
    for (p, q), step in zip(atoms, steps, strict=True):
        k = whole(step, "steps", -MAX_OUTCOMES, MAX_OUTCOMES)
        meter.charge(1, abs(k) * size(r) + size(p, q))
        require(p == q * r**k, "a likelihood ratio is not the stated power")
        masses[k] += q
    return masses


def factored_index(masses: Masses, ratio: Bounds, witness: Data, meter: Meter) -> Bounds:
    """V, for an r that lies within `ratio`."""
    c = number_at(witness, "constant")
    t = number_at(witness, "radius")
    down = listed(witness, "down")
    up = listed(witness, "up")
    require(len(down) + len(up) <= MAX_OUTCOMES, "a factor is too long")
    a = {-j: number(x, "down") for j, x in enumerate(down, 1)}  # a(1/w), by its powers of w
    b = {j: number(x, "up") for j, x in enumerate(up, 1)}
    span = len(a) + len(b) + max([0, *masses]) - min([0, *masses]) + 1
    bits = size(c, *a.values(), *b.values(), *masses.values()) + size(t, *ratio)
    meter.charge(span, span * bits)
    meter.charge(len(a) * len(b), 4 * bits)

    r_low, r_high = ratio
    require(c > 0, "'constant' must be positive")
    require(all(x >= 0 for x in [*a.values(), *b.values()]), "a factor has a negative coefficient")
    require(1 <= t <= r_low, "'radius' must lie between 1 and the ratio")
    norm_a = norm(a, t)
    norm_b = norm(b, t)
    require(max(norm_a, norm_b, norm(masses, t)) < 1, "a series diverges")
    # e is the residual over c (1 - a)(1 - b), and 1/(1 - a) has a norm of at most 1/(1 - |a|).
    misfit = error_term(norm(residual(masses, c, a, b), t) / (c * (1 - norm_a) * (1 - norm_b)))
    require(misfit < 1, "the factors do not fit")

    # With no negative coefficient, a(1/r) is the norm of a at r. It falls as r rises.
    without_a = c * (1 - sum(b.values()))
    low = without_a * (1 - norm(a, r_low))
    high = without_a * (1 - norm(a, r_high))
    return low * (1 - misfit), high / (1 - misfit)


def residual(q: Masses, c: Fraction, a: Masses, b: Masses) -> Masses:
    """(1 - q) - c (1 - a)(1 - b)."""
    difference = defaultdict(Fraction, one_less(q))
    second = one_less(b)
    for i, x in one_less(a).items():
        scaled = c * x
        for j, y in second.items():
            difference[i + j] -= scaled * y
    return difference


def one_less(series: Masses) -> Masses:
    """1 - series."""
    difference = defaultdict(Fraction, {k: -x for k, x in series.items()})
    difference[0] += 1
    return difference


# ==================================================================================================
# The method "fourier", for any arm
#
# Let H be the law of log(p/q) under the measure b sqrt(p q), and M = sum H^n/n over its convolution
# powers. M is positive, and S is the integral of e^(-|x|/2) against it. With phi(s) = sum
# p^s q^(1-s), the integral of cos(t x) is g(t) = -log|1 - b phi(1/2 + i t)|. Over all integers j,
#
#     2 pi T(h) = sum c_j g(j h),  2 pi D(h) = sum (-1)^j c_j g(j h),  c_j = h/(1/4 + (j h)^2).
#
# 1. Aliases. By Poisson summation T(1/k) is the integral of sum_j e^(-|x - 2 pi k j|/2), and the
#    term j = 0 gives S. H^n has the mass (b phi(1/2))^n, and integrates e^(x/2) and e^(-x/2) to at
#    most 1. By the geometric mean of these bounds, 0 <= T(1/k) - S <= 2 (g(0) + 1)/(4^k - 1).
# 2. Grids. Term by term T(h) = T(2 h) - D(h). So T(1/k) = T(2^J/k) - sum_{l < J} D(2^l/k).
#    Grid number l has the spacing 2^l/k.
# 3. Tails. 2 pi T and 2 pi D are sum c_j y_j, where y_j integrates Re z^j and z = e^(i h x) or its
#    negative. Summed by parts twice, that is the sum over m >= 1 of w_m A_m, where
#
#        w_m = c_(m-1) - 2 c_m + c_(m+1),   A_m = sum_{|j| < m} (m - |j|) y_j.
#
#    A_m integrates |1 + z + ... + z^(m-1)|^2. So with A the largest of A_1, ..., A_n, the triangle
#    inequality gives 0 <= A_m <= ceil(m/n)^2 A. If n h >= 1, then w_m >= 0 for m > n by convexity,
#    and the w_m with m > N sum to c_N - c_(N+1) <= 2/(h N^3). As 2 (1 + sum (2 q + 1)/q^3) < 11,
#    the terms with m > n sum to between 0 and 11 A/(h n^3).
#
# The witness gives the bits of the arithmetic, k, and the n of each grid.
# ==================================================================================================

PI = Fraction("3.14159265358979323846"), Fraction("3.14159265358979323847")
MAX_GRIDS = 200


def by_fourier(arm: Data, discount: Fraction, witness: Data, meter: Meter) -> Bounds:
    plane = Plane(fixed_point(witness), meter)
    k = whole(entry(witness, "k"), "k", 1, 99)
    counts = [whole(n, "counts", 1, MAX_WORK) for n in listed(witness, "counts")]
    require(0 < len(counts) <= MAX_GRIDS, f"'counts' must have 1 to {MAX_GRIDS} entries")
    samples = CosineIntegrals(transform(arm, witness, plane), discount, k, plane)
    # This logarithm is refused unless b phi(1/2) < 1, which makes M finite.
    _, mass = next(samples.on_grid(0)).real_part()
    low = Fraction(0)  # of 2 pi T(1/k)
    high = Fraction(0)
    for grid, n in enumerate(counts):
        meter.charge(n * SAMPLE_WORK, 2 * plane.bits + grid)
        is_last = grid == len(counts) - 1
        sign = 1 if is_last else -1
        least, most = grid_sum(samples.on_grid(grid), sign, Fraction(1 << grid, k), n)
        low += least if is_last else -most
        high += most if is_last else -least
    aliases = error_term(2 * (mass + 1) / (4**k - 1))
    least = max(low / (2 * PI[1]) - aliases, Fraction(0))  # of S, which is not negative
    most = high / (2 * PI[0])
    return exp(-most, plane.one, meter)[0], exp(-least, plane.one, meter)[1]


def grid_sum(g: Iterator["Disc"], sign: int, h: Fraction, n: int) -> Bounds:
    """Bounds on sum c_j y_j, where y_j = sign^j g(j h)."""
    require(n * h >= 1, "a grid has too few samples for its weights to be convex")

    def c(j: int) -> Fraction:
        return 4 * h / (1 + (2 * j * h) ** 2)

    inner = next(g)  # the sum of y_j over |j| < m
    a = inner  # A_m
    largest = a.x + a.radius
    fall = c(0) - c(1)
    head = a.times(0)
    for m in range(1, n + 1):
        if m > 1:
            inner += next(g).times(2 * sign ** (m - 1))
            a += inner
            largest = max(largest, a.x + a.radius)
        next_fall = c(m) - c(m + 1)
        head += a.times(fall - next_fall)  # w_m, which may be negative
        fall = next_fall
    tail = error_term(divide_up(11 * largest, h * n**3))
    low, high = head.real_part()
    return low, high + Fraction(tail, head.plane.one)


# ---- The transform of each family

# phi(s) is a function of s and of some powers p^s q^(1-s). With it come their (log p, log q).
Transform = tuple[Callable[["Disc", list["Disc"]], "Disc"], list[tuple["Disc", "Disc"]]]


def transform(arm: Data, witness: Data, plane: "Plane") -> Transform:
    """An outcome that only one state allows adds nothing to phi."""
    family = arm["family"]
    zero = plane.at(0)
    one = plane.at(1)

    def logs(pairs: Outcomes) -> list[tuple[Disc, Disc]]:
        return [(plane.log(p), plane.log(q)) for p, q in pairs if p and q]

    def finite(s: Disc, powers: list[Disc]) -> Disc:
        return sum(powers, zero)

    if family == "lattice":
        return finite, lattice_logs(table(arm, "steps"), ends_at(witness, "ratio"), plane)
    if family == "categorical":
        return finite, logs(outcomes(arm, plane.meter))
    p, q, third = parameters(arm)

    def trials(s: Disc, powers: list[Disc]) -> Disc:
        return sum(powers, zero).power(int(third))

    def geometric(s: Disc, powers: list[Disc]) -> Disc:
        success, *failure = powers  # success/(1 - failure)
        return success * (one - sum(failure, zero)).log().times(-1).exp()

    def poisson(s: Disc, powers: list[Disc]) -> Disc:
        return (sum(powers, zero) - s.times(p) - (one - s).times(q)).exp()

    def normal(s: Disc, powers: list[Disc]) -> Disc:
        return (s * (s - one)).times(((p - q) / third) ** 2 / 2).exp()

    if family in ("bernoulli", "binomial"):
        return trials, logs([(p, q), (1 - p, 1 - q)])
    if family == "geometric":
        return geometric, logs([(p, q), (1 - p, 1 - q)])
    if family == "poisson":
        return poisson, logs([(p, q)])
    if family == "normal":
        return normal, []
    log_ratio = plane.log(p / q)

    def gamma(s: Disc, powers: list[Disc]) -> Disc:
        """(r^s/(1 + (r - 1) s))^shape with r = p/q. Re(1 + (r - 1) s) = (1 + r)/2 > 0."""
        return (s * log_ratio - (one + s.times(p / q - 1)).log()).times(third).exp()

    return gamma, []


def lattice_logs(written: Data, ratio: Bounds, plane: "Plane") -> list[tuple["Disc", "Disc"]]:
    steps = whole_steps(written, plane.meter)
    require_tilt(steps, *ratio, plane.meter)
    low, high = map(plane.log, ratio)
    spread = error_term((high - low).reach())
    log_r = Disc(low.x, low.y, low.radius + spread, plane)
    log_q = {k: plane.log(mass) for k, mass in steps.items()}
    return [(log_q[k] + log_r.times(k), log_q[k]) for k in steps]


class CosineIntegrals:
    """Discs whose real parts hold g(m/k). A value that several grids need is found once."""

    def __init__(self, transform: Transform, discount: Fraction, k: int, plane: "Plane") -> None:
        self.phi, logs = transform
        self.discount = discount
        self.k = k
        self.plane = plane
        self.known: dict[int, Disc] = {}
        # p^s q^(1-s) is sqrt(p q) at s = 1/2, and turns by the angle t log(p/q).
        self.roots = [(log_p + log_q).times(Fraction(1, 2)).exp() for log_p, log_q in logs]
        step = plane.at(0, Fraction(1, k))
        self.turns = [[(step * (log_p - log_q)).exp() for log_p, log_q in logs]]  # by grid

    def on_grid(self, grid: int) -> Iterator["Disc"]:
        """For m = 0, 2^grid, 2 2^grid, and so on."""
        while len(self.turns) <= grid:
            self.turns.append([turn * turn for turn in self.turns[-1]])
        powers = self.roots
        for m in count(0, 1 << grid):
            if m not in self.known:
                s = self.plane.at(Fraction(1, 2), Fraction(m, self.k))
                distance = self.plane.at(1) - self.phi(s, powers).times(self.discount)
                self.known[m] = distance.log().times(-1)
            yield self.known[m]
            powers = [power * turn for power, turn in zip(powers, self.turns[grid], strict=True)]


# ---- Complex discs

SAMPLE_WORK = 50  # of a sample, beside its products
PRODUCT_WORK = 4


class Plane:
    """The complex numbers, in multiples of 1/one."""

    def __init__(self, one: int, meter: Meter) -> None:
        self.one = one
        self.bits = one.bit_length() - 1
        self.meter = meter
        self.terms = self.bits // 8 + 1  # of a power series; one or more are sound
        require(self.bits >= 16, "the witness has too few bits")

    def rounded(self, x: int, y: int, radius: int) -> "Disc":
        """From three numbers that were each rounded down, by less than 1."""
        rounding = error_term(3)  # sqrt(2) for the centre, and 1 for the radius
        return Disc(x, y, radius + rounding, self)

    def at(self, x: int | Fraction, y: int | Fraction = 0) -> "Disc":
        return self.rounded(x * self.one // 1, y * self.one // 1, 0)

    def log(self, x: Fraction) -> "Disc":
        top, bottom = (Disc(part * self.one, 0, 0, self) for part in x.as_integer_ratio())
        return top.log() - bottom.log()


class Disc:
    """The numbers within radius/one of (x + i y)/one. A result holds every possible value."""

    __slots__ = ("plane", "radius", "x", "y")

    def __init__(self, x: int, y: int, radius: int, plane: Plane) -> None:
        self.x = x
        self.y = y
        self.radius = radius
        self.plane = plane

    def real_part(self) -> Bounds:
        one = self.plane.one
        return Fraction(self.x - self.radius, one), Fraction(self.x + self.radius, one)

    def reach(self) -> int:
        """At least the modulus of every number in the disc, in multiples of 1/one."""
        return isqrt(self.x * self.x + self.y * self.y) + 1 + self.radius

    def __add__(self, other: "Disc") -> "Disc":
        return Disc(self.x + other.x, self.y + other.y, self.radius + other.radius, self.plane)

    def __sub__(self, other: "Disc") -> "Disc":
        return Disc(self.x - other.x, self.y - other.y, self.radius + other.radius, self.plane)

    def times(self, factor: int | Fraction) -> "Disc":
        top, bottom = factor.as_integer_ratio()
        self.plane.meter.charge(1, self.plane.bits + top.bit_length() + bottom.bit_length())
        carried = error_term(self.radius * abs(top) // bottom)
        return self.plane.rounded(self.x * top // bottom, self.y * top // bottom, carried)

    def __mul__(self, other: "Disc") -> "Disc":
        """|u v - u' v'| <= |u| |v - v'| + |v'| |u - u'|."""
        bits = self.plane.bits
        reach = self.reach()
        other_reach = other.reach()
        self.plane.meter.charge(PRODUCT_WORK, 2 * max(reach, other_reach).bit_length())
        carried = error_term((reach * other.radius + other_reach * self.radius) >> bits)
        require(carried < self.plane.one, "the witness has too few bits")
        x = self.x * other.x - self.y * other.y
        y = self.x * other.y + self.y * other.x
        return self.plane.rounded(x >> bits, y >> bits, carried)

    def power(self, n: int) -> "Disc":
        """For n >= 1, by its binary digits."""
        result = self
        for digit in f"{n:b}"[1:]:
            result *= result
            if digit == "1":
                result *= self
        return result

    def exp(self) -> "Disc":
        """e^z = (e^u)^n, where u = z/n and |u| <= 1/256.

        e^u = 1 + u (1 + u/2 (... (1 + u/N R))), and R = 1 + u/(N + 1) + ... is within 1/128 of 1.
        """
        plane = self.plane
        one = Disc(plane.one, 0, 0, plane)
        n = 1 << (256 * self.reach() // plane.one).bit_length()
        u = self.times(Fraction(1, n))
        rest = error_term(plane.one // 128)
        series = Disc(plane.one, 0, rest, plane)
        for order in range(plane.terms, 0, -1):
            series = one + (series * u).times(Fraction(1, order))
        return series.power(n)

    def log(self) -> "Disc":
        """The principal value, in the right half-plane. Square roots bring z = 1 - u near to 1.

        -log(1 - u) = u (1 + u (1/2 + ... u (1/N + u R))), and |R| <= 1 for |u| <= 1/256.
        """
        plane = self.plane
        one = Disc(plane.one, 0, 0, plane)
        z = self
        halvings = 0
        while 256 * (one - z).reach() > plane.one:
            z = z.square_root()
            halvings += 1
        u = one - z
        rest = error_term(plane.one)
        series = Disc(0, 0, rest, plane)
        for order in range(plane.terms, 0, -1):
            series = plane.rounded(plane.one // order, 0, 0) + u * series
        return (u * series).times(-(1 << halvings))

    def square_root(self) -> "Disc":
        """The principal value. For any w, |sqrt(z) - w| = |z - w^2|/|sqrt(z) + w|.

        The divisor is at least sqrt(Re z) + Re w. How w is found does not matter to the proof.
        """
        one = self.plane.one
        require(self.radius < self.x, "the witness has too few bits, or the series diverges")
        modulus = isqrt(self.x * self.x + self.y * self.y)
        x = isqrt((modulus + self.x) * one // 2)
        w = Disc(x, self.y * one // (2 * x), 0, self.plane)
        divisor = isqrt((self.x - self.radius) * one) + x
        misfit = error_term(divide_up((self - w * w).reach() * one, divisor))
        return Disc(w.x, w.y, misfit, self.plane)


# ==================================================================================================
# The table of methods. Each takes an arm, the discount, a witness and the meter, and bounds V.
# ==================================================================================================

METHODS: dict[str, Callable[[Data, Fraction, Data, Meter], Bounds]] = {
    "none": by_equal_laws,
    "states": by_states,
    "boundary": by_boundary,
    "factors": by_factors,
    "fourier": by_fourier,
}

if __name__ == "__main__":
    main(sys.argv[1:])
