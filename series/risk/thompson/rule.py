"""The risk, f1 and f2 of Thompson sampling. At the prior odds y, always f2 = y·f1."""

import contextlib
import math
import operator
from fractions import Fraction

from keener.exact.numbers.balls import log, precision
from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ...arms.arm import ArmLaw
from ...bandit import Bandit, Discounts
from ...control.budget import Budget
from ...control.method import Inapplicable, Work
from ...control.scheduler import MAIN, REQUIRED, ROUGH, Part, Schedule, choose
from ..pair import until_revealed, when_certain
from ..threshold_rule import Risk, ThresholdRule, regret_of
from .integral import ThompsonIntegral
from .symbols import Symbols

_NAME = "thompson"

# For the Bayes risk beside that of Thompson sampling, when it was not asked for.
_BRIEF_SECONDS = 0.5
_LEAST_SECONDS = 0.12
_SECONDS_FOR_EACH_PRIOR = 0.02


class ThompsonRule:
    """With its regret. The Bayes risk is far slower, so it gets one short run unless required."""

    def __init__(self, bandit: Bandit, regret_is_required: bool) -> None:
        self.bandit = bandit
        self.regret_is_required = regret_is_required
        self._optimal = ThresholdRule(bandit, None)
        self._best: tuple[list[Risk], list[Work]] | None = None

    def assess(
        self, priors: list[Fraction], bits: int, budget: Budget
    ) -> tuple[list[Risk], list[Work]]:
        before = budget.left
        schedule = Schedule(
            budget, own=REQUIRED, best=REQUIRED if self.regret_is_required else None
        )
        own, work = thompson(self.bandit, priors, bits, schedule.time_for("own"))
        if self.regret_is_required:
            self._best = self._optimal.assess(priors, bits, schedule.time_for("best"))
        elif self._best is None:
            self._best = self._best_briefly(priors, bits, budget, spent=before - budget.left)
        best, best_work = self._best
        return list(map(_beside, own, best)), work + best_work

    def _best_briefly(
        self, priors: list[Fraction], bits: int, budget: Budget, spent: float
    ) -> tuple[list[Risk], list[Work]]:
        """It gets what the seconds `spent` on Thompson sampling leave of a brief answer."""
        brief = _BRIEF_SECONDS + _SECONDS_FOR_EACH_PRIOR * len(priors)
        optional = Part(most_seconds=max(brief - spent, _LEAST_SECONDS))
        schedule = Schedule(budget, best=optional, next_round=REQUIRED)
        best, work = self._optimal.assess(priors, bits, schedule.time_for("best"))
        return best, [entry.optional() for entry in work]


def _beside(own: Risk, best: Risk) -> Risk:
    """No rule has less than the Bayes risk, so each of the two bounds the other."""
    risk = own.risk & Interval(best.risk.lower, math.inf)
    least = best.risk & Interval(Fraction(0), risk.upper)
    return own._replace(risk=risk, bayes_risk=least, regret=regret_of(risk, least))


def thompson(
    bandit: Bandit, priors: list[Fraction], bits: int, budget: Budget
) -> tuple[list[Risk], list[Work]]:
    """At each prior, from one set-up for those up to 1/2 and one for those above."""
    a, b, c1, c2, discounts, _ = bandit
    odds = {prior: prior / (1 - prior) for prior in priors if 0 < prior < 1}
    low = [y for y in odds.values() if y <= 1]
    high = [1 / y for y in odds.values() if y > 1]
    schedule = Schedule(budget, low=REQUIRED, high=REQUIRED if high else None)
    f1_when_low, low_work = _pulls_of_b(a, b, discounts, low, bits, schedule.time_for("low"))
    # Exchanging the states, and then the arms, turns f2 at y into f1 at 1/y.
    exchanged = discounts[1], discounts[0]
    f2_when_high, high_work = _pulls_of_b(b.mirror(), a.mirror(), exchanged, high, bits, budget)

    def counts(prior: Fraction) -> tuple[Interval, Interval]:
        if prior not in odds:
            return when_certain(prior, discounts)
        y = odds[prior]
        f1 = f1_when_low[y] if y <= 1 else f2_when_high[1 / y] / y
        return f1, f1 * y

    def risk(prior: Fraction) -> Risk:
        f1, f2 = counts(prior)
        return Risk(prior * c1 * f1 + (1 - prior) * c2 * f2, f1, f2)

    work = [entry for entry, used in ((low_work, low), (high_work, high)) if used]
    return list(map(risk, priors)), work or [low_work]


def _pulls_of_b(
    a: ArmLaw, b: ArmLaw, discounts: Discounts, odds: list[Fraction], bits: int, budget: Budget
) -> tuple[dict[Fraction, Interval], Work]:
    """f1 at each of the odds, which are at most 1."""
    known = _closed_forms(a, b, discounts, odds, bits)
    if known is not None:
        return known, Work(_NAME, "exact")
    symbols = Symbols(a, b, discounts)
    methods = []
    with contextlib.suppress(Inapplicable):
        methods.append(ThompsonIntegral(symbols, odds, budget))
    schedule = Schedule(budget, bounds=ROUGH, integral=MAIN)
    bounds = simple_bounds(symbols, odds, bits, schedule.time_for("bounds"))
    choice = choose(methods, bits, schedule.time_for("integral"))
    found = choice.narrowest(bounds, lambda new, old: list(map(operator.and_, new, old)))
    return dict(zip(odds, found, strict=True)), choice.work(_NAME)


def _closed_forms(
    a: ArmLaw, b: ArmLaw, discounts: Discounts, odds: list[Fraction], bits: int
) -> dict[Fraction, Interval] | None:
    if not odds:
        return {}
    beta_a, beta_b = discounts
    if beta_a == 1 and a.uninformative:  # a pull of A only puts off the next pull of B
        return dict.fromkeys(odds, until_revealed(b, beta_b, bits))
    if beta_b == 1 and b.uninformative:
        f2 = until_revealed(a.mirror(), beta_a, bits)
        return {y: f2 / y for y in odds}
    if not any(discounts):
        return {y: Interval.of(1 / (1 + y)) for y in odds}
    if _stands(a) and _stands(b):  # the symbols are constants
        symbol_a = 1 / until_revealed(a, beta_a, bits)
        symbol_b = 1 / until_revealed(b, beta_b, bits)
        return {y: 1 / (y * symbol_a + symbol_b) for y in odds}
    return None


def _stands(arm: ArmLaw) -> bool:
    """Whether every finite step is 0."""
    return arm.finite is not None and all(p == q for p, q in arm.finite.atoms)


def simple_bounds(
    symbols: Symbols, odds: list[Fraction], bits: int, budget: Budget
) -> list[Interval]:
    """f1 is at least the first pull's 1/(1 + y), and neither arm is pulled past revealing."""
    a, b = symbols.arms
    most_f1 = until_revealed(b, symbols.discounts[1], bits)
    most_f2 = until_revealed(a.mirror(), symbols.discounts[0], bits)
    bounds: list[Interval] = []
    for y in odds:
        ceilings = [most_f1, most_f2 / y]
        if not bounds or budget.left > 0:
            ceilings.append(_geometric_ceiling(symbols, y))
        bounds.append(Interval(1 / (1 + y), min(ceiling.upper for ceiling in ceilings)))
    return bounds


def _geometric_ceiling(symbols: Symbols, y: Fraction) -> Interval:
    """f1 ≤ e^(−xs)/min(a(x), b(x)) for any x in [0, 1]. We take about the best x."""
    with precision(64):
        s = log(y)
        x = (1 / (2 - s)).mid()
        least = symbols.smaller(x)
        return Interval.of((-x * s).exp() / least) if least > 0 else NONNEGATIVE
