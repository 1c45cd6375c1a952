"""The risk, f1 and f2 of Thompson sampling. At the prior odds y, always f2 = y·f1."""

import contextlib
from fractions import Fraction

from keener.exact.numbers.balls import log, precision
from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ...arms.arm import ArmLaw
from ...bandit import Bandit
from ...control.budget import Budget
from ...control.scheduler import choose
from ...control.method import Inapplicable
from ...control.work import Work
from ..revealing import until_revealed, when_certain
from ..threshold_rule import Pulls
from .integral import ThompsonIntegral
from .symbols import Symbols

_NAME = "thompson"


def thompson(
    bandit: Bandit, priors: list[Fraction], bits: int, budget: Budget
) -> tuple[list[Pulls], list[Work]]:
    """At each prior, from one set-up for those up to 1/2 and one for those above."""
    a, b, c1, c2, discount = bandit
    odds = {prior: prior / (1 - prior) for prior in priors if 0 < prior < 1}
    low = [y for y in odds.values() if y <= 1]
    high = [1 / y for y in odds.values() if y > 1]
    first_share = budget.share(0.5 if high else 1)
    f1_when_low, low_work = _pulls_of_b(a, b, discount, low, bits, first_share)
    # Exchanging the states, and then the arms, turns f2 at y into f1 at 1/y.
    f2_when_high, high_work = _pulls_of_b(b.mirror(), a.mirror(), discount, high, bits, budget)

    def counts(prior: Fraction) -> tuple[Interval, Interval]:
        if prior not in odds:
            return when_certain(prior, discount)
        y = odds[prior]
        f1 = f1_when_low[y] if y <= 1 else f2_when_high[1 / y] / y
        return f1, f1 * y

    def pulls(prior: Fraction) -> Pulls:
        f1, f2 = counts(prior)
        return Pulls(prior * c1 * f1 + (1 - prior) * c2 * f2, f1, f2)

    work = [entry for entry, used in ((low_work, low), (high_work, high)) if used]
    return list(map(pulls, priors)), work or [low_work]


def _pulls_of_b(
    a: ArmLaw, b: ArmLaw, discount: Fraction, odds: list[Fraction], bits: int, budget: Budget
) -> tuple[dict[Fraction, Interval], Work]:
    """f1 at each of the odds, which are at most 1."""
    known = _closed_forms(a, b, discount, odds, bits)
    if known is not None:
        return known, Work(_NAME, "exact")
    symbols = Symbols(a, b, discount)
    methods = []
    with contextlib.suppress(Inapplicable):
        methods.append(ThompsonIntegral(symbols, odds, budget))
    found = simple_bounds(symbols, odds, bits, budget.share(0.1))
    runs, needs, stand_in = choose(methods, bits, budget)
    for run in runs:
        found = [old & new for old, new in zip(found, run.result, strict=True)]
    method = runs[-1].method.name if runs else "bounds"
    return dict(zip(odds, found, strict=True)), Work(_NAME, method, needs=needs, stand_in=stand_in)


def _closed_forms(
    a: ArmLaw, b: ArmLaw, discount: Fraction, odds: list[Fraction], bits: int
) -> dict[Fraction, Interval] | None:
    if not odds:
        return {}
    if discount == 1 and a.uninformative:  # a pull of A only puts off the next pull of B
        return dict.fromkeys(odds, until_revealed(b, discount, bits))
    if discount == 1 and b.uninformative:
        f2 = until_revealed(a.mirror(), discount, bits)
        return {y: f2 / y for y in odds}
    if discount == 0:
        return {y: Interval.of(1 / (1 + y)) for y in odds}
    if _stands(a) and _stands(b):  # the symbols are constants
        symbol_a, symbol_b = (1 / until_revealed(arm, discount, bits) for arm in (a, b))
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
    most_f1 = until_revealed(b, symbols.discount, bits)
    most_f2 = until_revealed(a.mirror(), symbols.discount, bits)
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
