"""Wide lattices and scoring matrices."""

import contextlib
import json
from fractions import Fraction

import keener

from . import draws
from .bandits import compare_methods, compare_questions
from .rules import check_rule
from .trial import TIME_LIMIT, assert_all_overlap, assert_overlap

REACHES = (100, 1000, 3000, 10**5, 5 * 10**8)
LETTERS = ["AC", "ACGT", "ACGT", "ARNDCQEGHILKMFPSTWYV"]


def lattices(trial):
    if trial.random() < 0.4:
        check_matrix(trial)
        return
    with trial.within(0):
        arm = trial.noted(draws.accepted(wide_arm, trial))
    problem = trial.noted(draws.problem(trial).replace(A=arm))
    compare_methods(trial, arm, problem.discount)
    trial.choice([compare_questions, check_rule, compare_with_walk])(trial, problem)
    trial.count("wide lattices")


def wide_arm(rng):
    """At times its mean is moved to just beside 0."""
    steps = draws.scores(rng, REACHES)
    if rng.random() < 0.3:
        shift = int(sum(score * mass for score, mass in steps.items())) + rng.randint(-1, 1)
        steps = {score - shift: mass for score, mass in steps.items()}
    return keener.Lattice(steps)


def compare_with_walk(trial, problem):
    """Karlin and Altschul's λ is Lundberg's γ, which other code finds."""
    found = trial.ask(keener.constants, problem.A)
    if "lambda" in found:
        walk = trial.ask(keener.walk, problem.A.steps)
        assert_overlap("λ and γ", found["lambda"], walk.lundberg)
        trial.count("pairs of λ and γ")


def check_matrix(trial):
    """Through the command, and from Python with the matrix transposed and scaled."""
    letters = trial.choice(LETTERS)
    reach = trial.choice((5, 12, *REACHES))
    unit = Fraction(1, 10 ** trial.choice([0, 0, 1, 4, 40]))
    scores = {
        (a, b): unit * (trial.randint(0, reach) if a == b else trial.randint(-reach, reach // 4))
        for a in letters
        for b in letters
    }
    rows = [" ".join([a, *(str(scores[a, b]) for b in letters)]) for a in letters]
    file = trial.saved("scores.mat", trial.noted("\n".join([" ".join(letters), *rows, ""])))
    background = {letter: trial.choice([1, 2, 3, draws.scale(trial)]) for letter in letters}
    written = " ".join(f"{letter}:{mass}" for letter, mass in background.items())
    words = ["constants", "--matrix", file, "--background", written, "--time-limit", TIME_LIMIT]
    status, printed = trial.command(*words, "--json")
    trial.count(f"matrices with exit {status}")
    with contextlib.suppress(keener.InputError):
        arm = keener.matrix_arm({(b, a): 3 * score for (a, b), score in scores.items()}, background)
        assert status == 0, "only the file is refused"
        other = dict(trial.ask_digits(keener.constants, arm))
        other["lambda"] *= 3
        found = keener.Report.from_json(json.loads(printed))
        assert_all_overlap([("the file", found), ("the mapping", other)])
