"""Certificates: claims that the independent checker can prove from a small witness."""

import bisect
import json
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import Number, whole
from keener.formats.files import FilePath, read_text
from keener.model.problem import SETTINGS, Problem, as_problem
from keener.proofs import checker
from keener.proofs.boxes import BoxProof, box_as_checked
from keener.proofs.claims import Claim, TooHard, digits_to_separate, require_true
from keener.proofs.ranges import ProblemRange
from keener.proofs.witnesses import (
    PLANS,
    PLANS_FOR_MANY_DIGITS,
    CheckedArm,
    WitnessPlan,
    allowed_work,
    cheapest_witness,
    exact_witness,
)
from keener.quantities.catalogue import Case
from keener.results.enclosure import Enclosure
from keener.results.goal import DEFAULT_TIME_LIMIT, MAX_DIGITS, seconds
from keener.results.report import Report
from keener.series.control.budget import Budget
from keener.series.control.scheduler import MAIN, REQUIRED, Schedule
from keener.version import __version__

__all__ = ["TooHard", "certificate_of", "certify", "verify"]

FORMAT = 2
DEFAULT_DIGITS = 20
DEFAULT_BOX_DIGITS = 2

# Of checking, when no digits are asked for. By `fourier`, waiting longer would buy only one more.
_QUICK_SECONDS = 4.0
_QUICK_SECONDS_BY_FOURIER = 0.7


def certify(
    problem: Problem | ProblemRange,
    claim: str | None = None,
    *,
    digits: Number | None = None,
    time_limit: Number | None = None,
) -> dict[str, Any]:
    """Return a certificate of a claim about a problem, as JSON data that the checker has accepted.

    `claim` is "threshold", "index", "index_A" or "index_B" for an enclosure with `digits` digits,
    by default up to 20. It may also be an inequality, such as "threshold > 5/8", "0.85 <= threshold
    < 0.86" or "index_A < index_B". For a `ProblemRange` the claim is about every problem in the
    box, and an enclosure has 2 digits by default. A false claim raises InputError, and one that the
    checker cannot reach raises TooHard.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
    >>> keener.certify(problem, "threshold > 5/8")["claim"]
    {'threshold': {'>': '5/8'}}
    """
    if not isinstance(problem, ProblemRange):
        as_problem(problem)
    asked = Claim.of(claim or ("index" if problem.B is None else "threshold"))
    required = None if digits is None else whole(digits, "digits", 1, MAX_DIGITS)
    budget = Budget(seconds(time_limit, DEFAULT_TIME_LIMIT))
    if isinstance(problem, Problem) and asked.quantity == "threshold":
        Case(problem).question("threshold")  # refuses a problem that has no threshold
    try:
        certificate = _certificate(problem, asked, required, budget)
        checker.verify(certificate)
    except checker.Invalid as error:
        raise TooHard(f"the checker cannot prove this: {error}") from None
    return certificate


def verify(certificate: Mapping[str, Any] | FilePath) -> str:
    """Check a certificate or its file, and return the claim that it proves.

    A certificate that proves nothing raises InvalidCertificate.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
    >>> keener.verify(keener.certify(problem, "index_A < index_B"))
    'index_A < index_B'
    """
    return checker.verify(certificate_of(certificate))


def certificate_of(source: Mapping[str, Any] | FilePath) -> Any:
    """The data of a file, and any other data as it is. Nothing is checked yet."""
    if isinstance(source, Report):
        raise checker.Invalid(
            "a report is not a certificate: certify makes one, for a Problem or a ProblemRange"
        )
    if not isinstance(source, str | os.PathLike):
        return source
    try:
        return checker.parse(read_text(source, checker.MAX_CHARACTERS))
    except json.JSONDecodeError as error:
        raise InputError(f"{source}: not valid JSON: {error}") from None


def _certificate(
    problem: Problem | ProblemRange, claim: Claim, digits: int | None, budget: Budget
) -> dict[str, Any]:
    """It holds nothing of the problem that the checker does not read."""
    box = ProblemRange.of(problem) if isinstance(problem, Problem) else problem
    data = box_as_checked(box, claim.arms)
    for key in SETTINGS:
        checker.ends_at(data, key)  # refuses one that is too long, before any work
    if exact := _bounds_of_twins(data, claim):
        stated = _claim_about_twins(claim, exact, digits or DEFAULT_DIGITS)
        witness: dict[str, Any] = {"twins": True}
    elif isinstance(problem, ProblemRange):
        proof = BoxProof(box, data, claim, budget)
        stated, witness = proof.claim_and_witness(digits or DEFAULT_BOX_DIGITS)
    else:
        arms = {name: CheckedArm.of(data[name], problem.discount) for name in claim.arms}
        if claim.inequalities:
            stated = claim.as_checked()
            witness = _witness_of_inequality(problem, data, claim, arms, budget)
        else:
            stated, witness = _enclosure(data, claim.quantity, arms, digits, budget)
    return {
        "format": FORMAT,
        "problem": data,
        "claim": stated,
        "witness": witness,
        "sha256": checker.digest(data, stated),
        "version": __version__,
    }


def _bounds_of_twins(data: checker.Data, claim: Claim) -> checker.Bounds | None:
    """The exact range of the quantity, if the checker sees that the arms have one index."""
    quantity = checker.DIFFERENCE if claim.compares_indices else claim.quantity
    try:
        return checker.enclose_twins(data, quantity, checker.Meter())
    except checker.Invalid:
        return None


def _claim_about_twins(claim: Claim, exact: checker.Bounds, digits: int) -> dict[str, Any]:
    if not claim.inequalities:
        lower, _ = Enclosure(exact[0], exact[0]).to_text(digits)
        _, upper = Enclosure(exact[1], exact[1]).to_text(digits)
        return {claim.quantity: {"lower": lower, "upper": upper}}
    _, sides = checker.read_claim(claim.as_checked())
    if not checker.follows(sides, exact):
        raise InputError(
            "claim: it is false, since the two indices are equal"
            + ("" if claim.compares_indices else ", so that threshold = c2/(c1 + c2)")
        )
    return claim.as_checked()


def _enclosure(
    data: checker.Data,
    quantity: str,
    arms: dict[str, CheckedArm],
    digits: int | None,
    budget: Budget,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The claim and the witness. The checker runs twice: to enclose, and to verify."""
    time = max(budget.left, 0.1) / 2
    if digits is None:
        many = _reach(arms, DEFAULT_DIGITS, min(_QUICK_SECONDS, time), PLANS_FOR_MANY_DIGITS)
        few = _reach(arms, DEFAULT_DIGITS, min(_QUICK_SECONDS_BY_FOURIER, time))
        digits = max(1, many, few)
    witness = _witnesses(arms, digits, time)
    proved = Enclosure(*checker.enclose(data, quantity, witness, checker.Meter()))
    checker.require(proved.digits >= digits, f"it proves only {proved.digits} digits")
    lower, upper = proved.to_text(digits)
    return {quantity: {"lower": lower, "upper": upper}}, witness


def _witness_of_inequality(
    problem: Problem, data: checker.Data, claim: Claim, arms: dict[str, CheckedArm], budget: Budget
) -> dict[str, Any]:
    schedule = Schedule(budget, value=REQUIRED, witness=MAIN)
    value = require_true(problem, claim, schedule.time_for("value"))
    judged = claim.judged
    digits = max(digits_to_separate(judged.quantity, side, value) for side in judged.inequalities)
    if digits < math.inf:
        return _witnesses(arms, digits, max(budget.left, 0.1))
    witness = {name: exact_witness(arm).build() for name, arm in arms.items()}
    quantity, sides = checker.read_claim(claim.as_checked())
    if not checker.follows(sides, checker.enclose(data, quantity, witness, checker.Meter())):
        raise TooHard("the claim holds with equality, and the checker is not exact on these arms")
    return witness


def _witnesses(arms: dict[str, CheckedArm], digits: float, time: float) -> dict[str, Any]:
    """Raises TooHard if the checker cannot reach the digits in `time` seconds."""
    work = _work(arms, digits, PLANS)
    if work <= allowed_work(time):
        each = _digits_of_each(arms, digits)
        return {name: cheapest_witness(arm, each).build() for name, arm in arms.items()}
    needed = math.ceil(digits)
    if work <= allowed_work(math.inf):
        raise TooHard(
            f"within the time limit the checker can reach about {_reach(arms, needed, time)} "
            f"digits here, and this needs {needed}"
        )
    if at_all := _reach(arms, needed, math.inf):
        raise TooHard(f"the checker can reach about {at_all} digits here, and this needs {needed}")
    raise TooHard("the arms are too weak, or have too many outcomes or digits, for the checker")


def _digits_of_each(arms: dict[str, CheckedArm], digits: float) -> float:
    """The relative errors of the arms add up."""
    return digits + math.log10(len(arms))


def _work(arms: dict[str, CheckedArm], digits: float, plans: Sequence[WitnessPlan]) -> float:
    each = _digits_of_each(arms, digits)
    return sum(cheapest_witness(arm, each, plans).work for arm in arms.values())


def _reach(
    arms: dict[str, CheckedArm], most: int, time: float, plans: Sequence[WitnessPlan] = PLANS
) -> int:
    """How many digits, up to `most`, the checker can prove in `time` seconds."""
    return bisect.bisect_right(
        range(1, most + 1), allowed_work(time), key=lambda digits: _work(arms, digits, plans)
    )
