"""The risk of every kind of rule: its identities, its recursion, and each method against others."""

import json
from fractions import Fraction

import keener
from keener.series.control.method import meeting_hypotheses
from keener.series.risk.choosing import RISK_METHODS
from keener.series.risk.pair import LeastCost, Pair

from . import draws
from .trial import TIME_LIMIT, assert_all_overlap, assert_overlap


def rules(trial):
    problem = trial.noted(draws.problem(trial, trial.choice([draws.arm, draws.finite_arm])))
    check_rule(trial, problem)


def check_rule(trial, problem):
    prior = trial.noted(draws.probability(trial))
    name = trial.choice(["optimal", "threshold", "myopic", "thompson"])
    level = trial.choice([prior, draws.probability(trial), draws.probability(trial)])
    rule = trial.noted({"threshold": level} if name == "threshold" else {"rule": name})
    found = trial.ask(keener.risk, problem, prior, **rule)
    cost = prior * problem.c1 * found.f1 + (1 - prior) * problem.c2 * found.f2
    if problem.bandit.has_threshold:
        assert_overlap("the risk and its f1 and f2", found.risk, cost)
    assert all(value.lower >= 0 for value in found.values()), found
    other = trial.ask_digits(keener.risk, problem, prior, **rule)
    assert_all_overlap([("default", found), ("other digits", other)])
    trial.count(f"risks of {name}")
    checks = [compare_with_least, compare_with_least, print_table]
    if 0 < prior < 1 and {problem.A.family, problem.B.family} <= {"bernoulli", "categorical"}:
        checks += [take_one_pull] * 6
    trial.choice(checks)(trial, problem, prior, rule, found)
    compare_methods(trial, problem)


def compare_with_least(trial, problem, prior, rule, found):
    """The Bayes risk is that of the mirror image, where another part of each method works."""
    least = trial.ask(keener.risk, draws.mirrored(problem), 1 - prior).risk
    assert_overlap("the Bayes risk", found.get("bayes_risk", found.risk), least)
    assert_overlap("the regret", found.risk, least + found.get("regret", 0))
    trial.count("risks beside the least")


def take_one_pull(trial, problem, prior, rule, found):
    """A rule's risk is the cost of one pull, and then its discounted risk at the posterior."""
    after_a, after_b = (_posteriors(arm, prior) for arm in (problem.A, problem.B))
    points = list({posterior for posterior, _ in after_a + after_b})
    later = dict(zip(points, trial.ask(keener.risk_curve, problem, points, **rule), strict=True))

    def future(outcomes):
        return problem.discount * sum(chance * later[point].risk for point, chance in outcomes)

    with_a = (1 - prior) * problem.c2 + future(after_a)
    with_b = prior * problem.c1 + future(after_b)
    if rule == {"rule": "optimal"}:
        risk = keener.Interval(min(with_a.lower, with_b.lower), min(with_a.upper, with_b.upper))
    elif rule == {"rule": "thompson"}:
        risk = prior * with_a + (1 - prior) * with_b
    else:
        level = rule.get("threshold", problem.c2 / (problem.c1 + problem.c2))
        risk = with_a if prior > level else with_b
    assert_overlap("the risk and its recursion", found.risk, risk)
    trial.count("risks beside their recursion")


def _posteriors(arm, prior):
    """Each with its probability."""
    laws = [arm.theta1, arm.theta2]
    if arm.family == "bernoulli":
        laws = [(rate, 1 - rate) for rate in laws]
    joint = [(prior * p, prior * p + (1 - prior) * q) for p, q in zip(*laws, strict=True)]
    return [(part / chance, chance) for part, chance in joint if chance]


def print_table(trial, problem, prior, rule, found):
    file = trial.saved("problem.json", json.dumps(problem.to_dict()))
    (written,) = rule.values()
    words = ["compare", file, "--prior", prior, "--rule", written, "--time-limit", TIME_LIMIT]
    if trial.random() < 0.5:
        assert trial.command(*words, "--decimals", trial.choice([0, 3]))[0] in (0, 3)
    else:
        (row,) = json.loads(trial.command(*words, "--json")[1])["rules"].values()
        assert_all_overlap([("risk", found), ("compare", keener.Report.from_json(row))])
    trial.count("risks printed")


def compare_methods(trial, problem):
    """A method that gives only the least cost needs the indices, so the risks test it."""
    if not problem.bandit.has_threshold:
        return
    pair = Pair(problem.A.law, problem.B.law, problem.bandit.discounts)
    y = trial.noted(trial.choice([Fraction(1), Fraction(trial.randint(1, 40), 8)]))
    methods = [method for method in meeting_hypotheses(RISK_METHODS, pair) if method.sharp]
    found = [("bounds", pair.universal(y)._asdict())]
    for method, _, curve in trial.runs(methods, "the risk"):
        if not isinstance(curve, LeastCost):
            found.append((method.name, curve(y)._asdict()))
    assert_all_overlap(found)
