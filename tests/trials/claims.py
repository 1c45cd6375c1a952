"""Certificates: a true claim verifies, a false one never does, and bounds meet the engine's."""

import contextlib
import json
import math
from fractions import Fraction

import keener
from keener.proofs import checker

from . import draws
from .trial import CHECKING_SECONDS, assert_overlap


def claims(trial):
    problem = trial.noted(draws.problem(trial))
    while not {problem.A.family, problem.B.family} <= checker.KEYS.keys():
        problem = trial.noted(draws.problem(trial))
    quantity = trial.noted(trial.choice(["threshold", "threshold", "index_A", "index_B"]))
    if not problem.bandit.has_threshold:
        quantity = "index_A"
    truth = engine_value(trial, problem, quantity)
    check = trial.choice([enclose, enclose, bound, bound, enclose_box, compare_indices, for_coq])
    try:
        check(trial, problem, quantity, truth)
    except keener.TooHard:
        trial.count("claims too hard")


def engine_value(trial, problem, quantity):
    if quantity == "threshold":
        return trial.ask(keener.threshold, problem)
    return trial.ask(
        keener.index, problem.B if quantity == "index_B" else problem.A, problem.discount
    )


def certified(trial, problem, claim, **options):
    """It has been through a file, the checker and the lemma."""
    certificate = trial.ask(keener.certify, problem, trial.noted(claim), **options)
    file = trial.saved("claim.json", json.dumps(certificate))
    assert trial.command("verify", file)[0] == 0
    assert "\\end{document}" in keener.lemma(file)
    return certificate


def enclose(trial, problem, quantity, truth):
    certificate = certified(trial, problem, quantity, digits=trial.choice([None, 1, 2, 5]))
    assert_overlap(quantity, keener.Enclosure.from_json(certificate["claim"][quantity]), truth)
    assert_no_forgery(trial, certificate, quantity, truth)
    trial.count("enclosures certified")


def assert_no_forgery(trial, certificate, quantity, truth):
    """With a right digest, and a witness that has been weakened or not, a false claim fails."""
    lower, upper = truth.to_text(40)
    for claim in ({quantity: {"<": lower}}, {quantity: {">": upper}}):
        forged = certificate | {
            "format": 2,
            "claim": claim,
            "witness": _weakened(trial, certificate["witness"]),
            "sha256": checker.digest(certificate["problem"], claim),
        }
        file = trial.saved("forged.json", trial.noted(json.dumps(forged)))
        assert trial.command("verify", file, seconds=CHECKING_SECONDS)[0] == 1, "a false claim"
        trial.count("forgeries rejected")


def _weakened(rng, witness):
    if isinstance(witness, dict):
        return {key: _weakened(rng, value) for key, value in witness.items()}
    if type(witness) is int:
        return rng.choice([witness, witness, witness // 2, witness // 8, 1])
    return witness


def bound(trial, problem, quantity, truth):
    """A bound beside the value, on the right side or on the wrong one."""
    margin = trial.choice([Fraction(1, 3), Fraction(1, 50), draws.tiny(trial)])
    is_above = trial.random() < 0.5
    number = truth.upper * (1 + margin) if is_above else truth.lower * (1 - margin)
    if truth.upper == math.inf or number == 0:
        return
    relation = trial.choice(["<", "<=", ">", ">="])
    written = keener.Enclosure(number, number).to_text(60)[is_above]
    is_true = is_above == relation.startswith("<")
    try:
        certificate = certified(trial, problem, f"{quantity} {relation} {written}")
    except keener.InputError as error:
        assert not (is_true and "false" in str(error)), error
        trial.count("claims refused")
        return
    assert is_true, "a false claim"
    assert_no_forgery(trial, certificate, quantity, truth)
    trial.count("inequalities certified")


def compare_indices(trial, problem, quantity, truth):
    first, second = (engine_value(trial, problem, f"index_{name}") for name in "AB")
    try:
        certified(trial, problem, "index_A < index_B")
    except keener.InputError:
        assert first.upper >= second.lower, "a true claim is called false"
        trial.count("claims refused")
        return
    assert first.lower < second.upper, "a false claim"
    trial.count("comparisons certified")


def enclose_box(trial, problem, quantity, truth):
    """The box has the problem at one of its corners."""

    def from_here(number):
        return sorted([number, number * (1 - draws.tiny(trial) * trial.randint(0, 1))])

    def ranged(arm):
        if arm.family == "bernoulli":
            return keener.BernoulliRange(from_here(arm.theta1), from_here(arm.theta2))
        if arm.family == "normal":
            return keener.NormalRange(*map(from_here, (arm.theta1, arm.theta2, arm.sd)))
        return arm

    arms = ranged(problem.A), ranged(problem.B)
    box = keener.ProblemRange(*arms, from_here(problem.c1), 1, from_here(problem.discount))
    try:
        certificate = certified(trial, trial.noted(box), quantity, digits=1)
    except keener.InputError as error:
        if "the box holds a problem with no threshold" not in str(error):
            raise
        trial.count("boxes refused")
        return
    assert_overlap("the box", keener.Enclosure.from_json(certificate["claim"][quantity]), truth)
    assert_no_forgery(trial, certificate, quantity, truth)
    trial.count("boxes certified")


def for_coq(trial, problem, quantity, truth):
    """Coq is not run, but no proof of a false claim may be written."""
    folder = trial.folder / "proof"
    with contextlib.suppress(keener.InputError):
        trial.ask(keener.write_coq, problem, folder, quantity, time_limit=2)
        trial.count("proofs for Coq")
    with contextlib.suppress(keener.InputError):
        false = f"{quantity} > {truth.to_text(40)[1]}"
        raise AssertionError(trial.ask(keener.write_coq, problem, folder, false, time_limit=2))
