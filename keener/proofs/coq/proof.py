"""From a problem and a claim to a proof that Coq will accept, or the reason why there is none."""

import contextlib
import math
from pathlib import Path
from typing import NamedTuple

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import Number, whole
from keener.formats.files import FilePath
from keener.model.problem import Problem, as_problem
from keener.proofs.claims import Claim, Inequality, TooHard, allowed_error, require_true
from keener.proofs.coq.arms import ListedArm, listed, literal
from keener.proofs.coq.folder import check_folder, write_folder
from keener.proofs.coq.statement import bound_literal, claim_file
from keener.proofs.coq.witnesses import CoqWitness, SeriesPlan, TooSlow
from keener.proofs.ranges import ProblemRange
from keener.results.enclosure import Enclosure
from keener.results.goal import DEFAULT_TIME_LIMIT, MAX_DIGITS, seconds
from keener.series.control.budget import Budget

MAX_COQ_DIGITS = 100

_DEFAULT_DIGITS = 20, 10, 6, 3, 1  # the first that is quick, or else the last
_QUICK_SECONDS = 10.0
_SECONDS_TO_LOAD = 2.0  # and to list the assumptions
_ENGINE_SPEEDUP = 30  # at least: a claim that the engine is slow to decide is beyond Coq
_LARGEST_ERROR = 2.0


class CoqProof(NamedTuple):
    """What is claimed, the text of Claim.v, and about how many seconds Coq takes over it."""

    claim: Claim
    source: str
    seconds: float


def write_coq(
    problem: Problem,
    folder: FilePath,
    claim: str | None = None,
    *,
    digits: Number | None = None,
    time_limit: Number | None = None,
) -> str:
    """Write a `folder` in which `make` has Coq check a claim, and return the claim.

    `claim` and `digits` are as for `certify`. TooHard is raised, with nothing written, if Coq would
    need more than about `time_limit` seconds. Coq itself is not run, and need not be there.

    >>> import keener
    >>> problem = keener.Problem(keener.Binomial(0.7, 0.4, trials=5), discount=0.9)
    >>> keener.write_coq(problem, "proof", "0.5 < index < 0.9")
    '0.5 < index < 0.9'
    """
    check_folder(folder)
    proof = coq_proof(problem, claim, digits, time_limit)
    write_folder(Path(folder), proof.source)
    return str(proof.claim)


def coq_proof(
    problem: Problem | ProblemRange,
    claim: str | None,
    digits: Number | None,
    time_limit: Number | None,
) -> CoqProof:
    if isinstance(problem, ProblemRange):
        raise InputError("a proof in Coq is about one problem, and not about a range of them")
    as_problem(problem)
    asked = Claim.of(claim or ("index" if problem.B is None else "threshold"))
    required = None if digits is None else whole(digits, "digits", 1, MAX_DIGITS)
    limit = seconds(time_limit, DEFAULT_TIME_LIMIT)
    arms = {name: listed(problem.arm(name).as_family(), name) for name in asked.arms}
    _require_stated(problem, asked)
    deciding = Budget(_SECONDS_TO_LOAD + limit / _ENGINE_SPEEDUP)
    prover = _Prover(problem, asked, arms, require_true(problem, asked, deciding))
    try:
        if asked.inequalities:
            return prover.of_inequalities(limit)
        if required is not None:
            return prover.of_digits(required, limit)
        for many in _DEFAULT_DIGITS[:-1]:
            with contextlib.suppress(TooSlow, TooHard):
                return prover.of_digits(many, min(limit, _QUICK_SECONDS))
        return prover.of_digits(_DEFAULT_DIGITS[-1], limit)
    except TooSlow as slow:
        if slow.seconds is None:
            raise TooHard(
                f"Coq would need more than the time limit of {limit:g} s for this: an arm is too "
                "weak, or has too many outcomes, for the precision that it takes"
            ) from None
        needed = math.ceil(slow.seconds)
        raise TooHard(
            f"Coq would need about {needed} s for this, and the time limit is {limit:g} s; "
            f"raise it to {needed}"
        ) from None


def _require_stated(problem: Problem, claim: Claim) -> None:
    """Refuse what Claim.v cannot say, before any work."""
    for name in claim.arms:
        if problem.discount == 1 and problem.arm(name).law.uninformative:
            raise InputError(
                f"{name}: the arm tells nothing, so without a discount its series diverges, "
                "and the theorem in Coq does not apply"
            )
    for number in (problem.discount, problem.c1, problem.c2):
        literal(number)
    if not claim.compares_indices:
        for side in claim.inequalities:
            bound_literal(side)


class _Prover(NamedTuple):
    """`value` is the engine's enclosure, from `require_true`. It serves only to choose sizes."""

    problem: Problem
    claim: Claim
    arms: dict[str, ListedArm]
    value: Enclosure

    def of_inequalities(self, limit: float) -> CoqProof:
        judged = self.claim.judged
        error = min(
            allowed_error(judged.quantity, side, self.value) for side in judged.inequalities
        )
        if error == 0:
            raise TooHard("the claim holds with equality, and a proof in Coq needs some margin")
        log_error = -math.log1p(-min(float(error), 0.99))
        witnesses, time = self._witnesses(0.95 * log_error / len(self.arms), limit)
        found = self._found(witnesses)
        if not all(side.margin(found).lower > 0 for side in judged.inequalities):
            raise TooHard("the claim is too close to its bound for a proof in Coq")
        return CoqProof(
            self.claim, claim_file(self.problem, self.claim, self.arms, witnesses), time
        )

    def of_digits(self, digits: int, limit: float) -> CoqProof:
        """An error in log V moves ξ* by a share of at most 1 − ξ* times as much."""
        slope = 1 - self.value.lower if self.claim.quantity == "threshold" else 1
        error = 0.8 * 10.0**-digits / max(float(slope), 1e-100) / len(self.arms)
        witnesses, time = self._witnesses(min(error, 0.1), limit)
        lower, upper = self._found(witnesses).to_text(digits)
        stated = Claim(self.claim.quantity, (Inequality(">=", lower), Inequality("<=", upper)))
        return CoqProof(stated, claim_file(self.problem, stated, self.arms, witnesses), time)

    def _witnesses(self, error: float, limit: float) -> tuple[dict[str, CoqWitness], float]:
        """For enclosures of each log V no wider than `error`, and Coq's time for all of it."""
        if error < 10.0 ** -(MAX_COQ_DIGITS + 1):
            raise TooHard(f"a proof in Coq reaches at most {MAX_COQ_DIGITS} digits")
        plans = {
            name: SeriesPlan.of(arm.masses, self.problem.discount, min(error, _LARGEST_ERROR))
            for name, arm in self.arms.items()
        }
        time = _SECONDS_TO_LOAD + sum(plan.least_seconds for plan in plans.values())
        if time > limit:
            is_whole = all(plan.has_boundary for plan in plans.values())
            raise TooSlow(time if is_whole else None)
        witnesses = {}
        # An arm whose time is not yet known goes first, so that a refusal comes soon.
        for name, plan in sorted(plans.items(), key=lambda item: item[1].has_boundary):
            others = time - plan.least_seconds
            try:
                witnesses[name] = plan.witness(limit - others)
            except TooSlow as slow:
                raise TooSlow(slow.seconds and others + slow.seconds) from None
            time = others + witnesses[name].seconds
        return witnesses, time

    def _found(self, witnesses: dict[str, CoqWitness]) -> Enclosure:
        """The ends that Coq will test. Two indices are compared as with equal costs."""
        if len(witnesses) == 1:
            (witness,) = witnesses.values()
            return Enclosure(witness.ends.lower, witness.ends.upper)
        costs = 1 if self.claim.compares_indices else self.problem.c1 / self.problem.c2
        odds_against = costs * witnesses["A"].ends / witnesses["B"].ends
        threshold = 1 / (1 + odds_against)
        return Enclosure(threshold.lower, threshold.upper)
