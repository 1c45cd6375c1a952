"""Histories as people have them."""

import math
from fractions import Fraction

import pandas as pd
import pytest
from support import EVERYDAY, REVEALING

import keener
from keener import Bernoulli, Categorical, InputError, Normal, Problem

WEAK = Problem(Bernoulli(0.030, 0.031), Bernoulli(0.020, 0.022))
COUNTS = [("A", 1, 300), ("A", 0, 9700), ("B", 1, 200), ("B", 0, 9800)]
COUNTED = pd.DataFrame(COUNTS, columns=["arm", "outcome", "count"])
PULLS = COUNTED.loc[COUNTED.index.repeat(COUNTED["count"]), ["arm", "outcome"]]
TOTALS = pd.DataFrame({"Arm": ["a", "b"], "Successes": [300, 200], "Trials": [1e4, 1e4]})
FORMS = {
    "repeats": "A:1*300 A:0*9700 B:1*200 B:0*9800",
    "spaced and grouped": "A: 1 * 300, A:0*9,700; B:1*200 b:0*9800 B:1*0",
    "in words": "A:300 of 10,000 B:200 OF 10000",
    "triples": COUNTS,
    "mapping": {(arm, outcome): count for arm, outcome, count in COUNTS},
    "records": COUNTED.to_dict("records"),
    "a row for each count": COUNTED,
    "a row for each pull": PULLS,
    "true and false": PULLS.astype({"outcome": bool}),
    "value counts": PULLS.value_counts(),
    "group sizes": PULLS.groupby(["arm", "outcome"]).size(),
    "totals": TOTALS,
    "totals by arm": TOTALS.set_index("Arm"),
    "failures": TOTALS.rename(columns={"Trials": "failures"}).assign(failures=[9700, 9800]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_posterior(form):
    log_odds = 300 * math.log(30 / 31) + 9700 * math.log(970 / 969)
    log_odds += 200 * math.log(20 / 22) + 9800 * math.log(980 / 978)
    decision = keener.decide(WEAK, 0.5, FORMS[form], digits=3)
    assert decision.action == "B"
    assert float(decision.posterior) == pytest.approx(1 / (1 + math.exp(-log_odds)), rel=1e-11)


def test_the_recorded_history_reads_back():
    first = keener.decide(EVERYDAY, 0.5, "A:3 of 5 B:0")
    assert keener.decide(EVERYDAY, 0.5, first.report.inputs["history"]) == first


def test_huge_counts_and_exact_ties():
    feldman = keener.feldman(Bernoulli(0.030, 0.031))
    assert keener.decide(feldman, 0.5, "A:1*1e18 B:1*1e18").action == "either"
    assert keener.decide(feldman, 0.5, "A:1*1e18").action == "B"
    assert keener.decide(Problem(Normal(1, 0), REVEALING), 0.5, "A:-3*50 B:1*2").posterior == 1


def test_a_label_may_hold_a_star():
    stars = Categorical([0.25, 0.75], [0.5, 0.5], labels=["1*", "5*2"])
    posterior = keener.decide(keener.feldman(stars), 0.5, "A:1* A:5*2 A:1**2").posterior
    assert posterior == Fraction(3, 19)


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        ("A:1*-3", "count: must be a whole number"),
        ("A:1*2.5", "count: must be a whole number"),
        ("A:3 of 10.000", "write 10000 or 10"),
        ("A:2*3", "1 or 0"),
        ("A:300 of 200", "add up"),
        ("B:3 of 10", "Bernoulli"),
        (COUNTED.rename(columns={"count": "n"}), "no key 'n'"),
        (COUNTED[["arm", "count"]], "expected an outcome"),
        (COUNTED.assign(outcome=math.nan), "1 or 0"),
        ({"A": 1}, "mapping"),
        (7, "expected pulls"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_counts(history, cause):
    with pytest.raises(InputError, match=cause):
        keener.decide(Problem(EVERYDAY.A, Normal(1, 0)), 0.5, history)


@pytest.mark.parametrize(
    "history",
    [
        "A:3 of 10 A:1 B:1 B:7",
        pd.DataFrame({"arm": list("AAABB"), "outcome": [1, 1, 1, 7, 7]}),
        pd.DataFrame({"arm": list("AAAA"), "outcome": [1, 1, 1, None]}, dtype="string"),
    ],
)
def test_a_fault_names_the_place_where_it_was_written(history):
    with pytest.raises(InputError, match="history, pull 4: "):
        keener.decide(WEAK, 0.5, history)
