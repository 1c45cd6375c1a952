"""Naming a rule in the library, the command, tables and checks; and comparing several."""

import json
import math
import pickle
from fractions import Fraction

import pandas as pd
import pytest
from support import BLIND, EVERYDAY, REVEALING, ROOT, assert_near, simple

import keener
from keener import InputError, Problem
from keener.series.risk.threshold_rule import ThresholdRule

EXAMPLE = ROOT / "examples" / "bernoulli.toml"
WALKS = Problem(simple("2/3"), simple("4/5"))  # ξ* = 27/37, and the least risk at 1/2 is 145/72
LEAST = Fraction(145, 72)


@pytest.fixture
def set_ups(monkeypatch):
    """The threshold rules that have been assessed."""
    rules = set()
    assess = ThresholdRule.assess
    monkeypatch.setattr(
        ThresholdRule, "assess", lambda self, *rest: rules.add(self) or assess(self, *rest)
    )
    return rules


def test_the_myopic_rule_is_the_threshold_of_the_costs():
    problem = WALKS.replace(c1=2)
    named, given = keener.risk(problem, 0.5, rule=" Myopic"), keener.risk(problem, 0.5, "1/3")
    assert all(named[name].overlaps(given[name]) and named[name].digits > 20 for name in given)
    assert (named.inputs["rule"], named.inputs["policy_threshold"]) == ("myopic", "1/3")


def test_every_rule_but_the_optimal_one_has_a_regret():
    assert list(keener.risk(WALKS, 0.5, rule="optimal")) == ["risk", "f1", "f2", "threshold"]
    for report in keener.risk_curve(WALKS, [0.5, "1/2"], rule="thompson", digits=20):
        assert list(report) == ["risk", "f1", "f2", "regret", "bayes_risk"]
        assert LEAST in report.bayes_risk
        assert report.regret.overlaps(report.risk - LEAST)
        assert report.regret.digits >= 15


def test_a_rule_and_a_threshold_must_agree():
    assert keener.risk(WALKS, 0.5, "1/2", rule="myopic").regret > 0
    assert LEAST in keener.risk(WALKS, 0.5, "27/37", rule="optimal").risk
    pairs = [("myopic", 0.4), ("optimal", 0.73), ("thompson", 0), ("thompson", 1)]
    for rule, threshold in pairs:
        with pytest.raises(InputError, match="not both"):
            keener.risk(WALKS, 0.5, threshold, rule=rule)


@pytest.mark.parametrize(
    ("rule", "hint"),
    [("thomson", "did you mean thompson"), (0.4, "under threshold"), ("", "takes")],
)
def test_an_unknown_rule(rule, hint):
    with pytest.raises(InputError, match=hint):
        keener.risk(WALKS, 0.5, rule=rule)


def test_the_text_says_which_rule(run):
    printed = run("risk", EXAMPLE, "--prior", 0.5, "--rule", "THOMPSON", "--digits", 8).out
    assert "5.3890181" in printed
    assert "Thompson sampling pulls A" in printed
    assert "rule = thompson" in printed.partition("as it was read")[2]


def test_one_grid_compares_all_rules():
    cases = keener.grid(A=WALKS.A, B=WALKS.B, prior=0.5, rule=["Optimal", "myopic", "thompson"])
    table = keener.table(cases, ["risk", "regret", "bayes_risk"], digits=15)
    assert [row["status"] for row in table.rows] == ["ok"] * 9
    assert (table.rows[1]["lower"], table.rows[1]["upper"]) == ("0", "0")
    values = [float(row["lower"]) for row in table.rows]
    for risk, regret, least in (values[:3], values[3:6], values[6:]):
        assert (risk - regret, least) == pytest.approx((145 / 72, 145 / 72), rel=1e-13)


def test_a_regret_that_is_asked_for_gets_its_digits():
    case = {"A": EVERYDAY.A, "B": EVERYDAY.B, "prior": 0.5, "rule": "thompson"}
    (row,) = keener.table([case], "regret", digits=9).rows
    assert (row["status"], row["lower"][:8]) == ("ok", "1.513073")


def test_the_risk_of_thompson_sampling_alone_needs_no_bayes_risk(set_ups):
    case = {"A": WALKS.A, "B": WALKS.B, "prior": "1/4", "rule": "thompson"}
    judgement = keener.check([case | {"risk": "2.1218124751"}, case | {"f1": "4.2436"}], 1e-9)
    verdicts = [v.outcome for v in judgement.verdicts if v.value]
    assert (verdicts, set_ups) == (["within", "outside"], set())


def test_a_rule_is_not_passed_over_where_it_would_matter():
    case = {"A": WALKS.A, "B": WALKS.B, "prior": 0.5, "pulls": 3}
    cases = [case | {"rule": rule} for rule in ("optimal", "thompson")]
    statuses = [row["status"] for row in keener.table(cases, "horizon_risk").rows]
    assert [status[:46] for status in statuses] == [
        "ok",
        "bad input: rule: horizon_risk does not read it",
    ]


def test_a_comparison_has_one_bayes_risk(set_ups):
    table = keener.compare(WALKS, 0.5, ["thompson", "1/3", "THOMPSON"], digits=12)
    assert (list(table), len(set_ups)) == (["thompson", "threshold 1/3"], 1)
    assert Fraction(55, 18) in table["threshold 1/3"].risk
    for report in table.values():
        assert LEAST in report.bayes_risk
        assert report.regret.overlaps(report.risk - LEAST)
        assert report.regret.digits >= 10


def test_thompson_sampling_alone_still_has_its_regret():
    assert_near(keener.compare(EVERYDAY, 0.5, "thompson")["thompson"].regret, "1.513073")


def test_infinite_risks_compare():
    table = keener.compare(Problem(BLIND, REVEALING), 0.75)  # the myopic rule never learns
    assert [report.risk for report in table.values()] == [3, math.inf, 6]
    assert [report.regret for report in table.values()] == [0, math.inf, 3]
    assert keener.compare(Problem(BLIND, BLIND), 0.5)["thompson"].risk == math.inf


def test_a_comparison_shows_and_travels(run):
    table = keener.compare(EVERYDAY, 0.5, digits=6)
    assert repr(table).splitlines()[3].split()[:2] == ["thompson", "5.38902"]
    assert table._repr_html_().count("<tr>") == 4
    assert pickle.loads(pickle.dumps(table)).to_json() == table.to_json()
    data = run("compare", EXAMPLE, "--prior", 0.5, "--decimals", 3, "--json").json
    assert data["rules"]["myopic"]["risk"]["rounded"] == "4.009"
    assert list(keener.Comparison.from_json(json.loads(json.dumps(data)))) == list(table)


def test_a_comparison_that_falls_short_is_still_printed(run):
    ran = run("compare", EXAMPLE, "--prior", 0.5, "--digits", 900, "--time-limit", 0.5)
    assert (ran.status, ran.err.split(",")[0]) == (3, "keener: thompson")
    assert [line.split()[0] for line in ran.out.splitlines()[1:4]] == [
        "optimal",
        "myopic",
        "thompson",
    ]


@pytest.mark.parametrize("rules", [[], [None], ["greedy"], [2], iter(int, 1)])
def test_bad_lists_of_rules(rules):
    with pytest.raises(InputError):
        keener.compare(WALKS, 0.5, rules)


def test_priors_in_single_precision_mean_what_they_show():
    problem = keener.feldman(keener.Bernoulli("2/3", "1/3"))
    curve = keener.risk_curve(problem, pd.Series([0.1, 0.3], dtype="float32"), digits=3)
    assert [report.inputs["prior"] for report in curve] == ["1/10", "3/10"]
