"""The manual's three arms, on which ranking by the index is wrong, by plain value iteration."""

from typing import NamedTuple

import numpy as np
import pytest

import keener


class Arm(NamedTuple):
    theta1: float
    theta2: float
    cost_under_theta1: float
    cost_under_theta2: float

    @property
    def experiment(self):
        return keener.Bernoulli(self.theta1, self.theta2)


ARMS = {"A1": Arm(0.3, 0.01, 0, 1), "A2": Arm(0.01, 0.3, 0, 1.1), "B": Arm(0.2, 0.6, 1, 0)}
PRIORS = np.concatenate([[0], 1 / (1 + np.exp(-np.linspace(-22, 22, 4401))), [1]])
INNER = np.minimum(PRIORS, 1 - PRIORS) >= 1e-6


def cost_of_starting_with(arm, risk, discount):
    cost = PRIORS * arm.cost_under_theta1 + (1 - PRIORS) * arm.cost_under_theta2
    for p, q in ((arm.theta1, arm.theta2), (1 - arm.theta1, 1 - arm.theta2)):
        chance = PRIORS * p + (1 - PRIORS) * q
        cost += discount * chance * np.interp(PRIORS * p / chance, PRIORS, risk)
    return cost


def value_iteration(discount):
    """The least risk at each prior, and the arms that are best at some inner prior."""
    risk = np.zeros_like(PRIORS)
    for _ in range(2000):
        costs = np.array([cost_of_starting_with(arm, risk, discount) for arm in ARMS.values()])
        last, risk = risk, costs.min(axis=0)
        if np.allclose(risk[INNER], last[INNER], rtol=1e-8, atol=0):
            return risk, {list(ARMS)[best] for best in costs.argmin(axis=0)[INNER]}
    pytest.fail("value iteration did not converge")


def test_the_index_over_the_cost_favours_a1():
    a1, a2 = (keener.index(ARMS[name].experiment, digits=15) for name in ("A1", "A2"))
    assert a1.overlaps(a2)
    assert a1 / ARMS["A1"].cost_under_theta2 > a2 / ARMS["A2"].cost_under_theta2


def test_without_a_discount_value_iteration_never_uses_a1():
    risk, used = value_iteration(discount=1)
    assert used == {"A2", "B"}
    without_a1 = keener.Problem(ARMS["A2"].experiment, ARMS["B"].experiment, c2=1.1)
    priors = [0.01, 0.5, 0.99]
    for prior, report in zip(priors, keener.risk_curve(without_a1, priors, digits=6), strict=True):
        assert np.interp(prior, PRIORS, risk) == pytest.approx(float(report.risk.mid), rel=1e-3)


def test_under_a_heavy_discount_it_uses_all_three():
    assert value_iteration(discount=0.5)[1] == {"A1", "A2", "B"}
