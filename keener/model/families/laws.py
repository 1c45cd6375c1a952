"""Any two laws as an arm, and arms that are made of others."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.locks import IMPORTING
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, probability
from keener.model.containers import entries_of
from keener.model.experiment import (
    NOT_AN_ARMS,
    OF_A_WHOLE_PULL,
    OWN_DISCOUNT,
    Experiment,
    Kind,
    Means,
)
from keener.model.families.categorical import Categorical
from keener.model.families.continuous import Normal
from keener.model.families.counts import Binomial, Poisson

if TYPE_CHECKING:
    from keener.model.steps.steps import Steps


class Arm(Experiment):
    """An arm from text, or from the outcome's laws under θ1 and θ2.

    A law is anything that `Steps` takes, such as text or a law of `scipy.stats`.

    >>> Arm("normal(1, 1) vs normal(0, 2)") == Arm("normal(1, 1)", "normal(0, 2)")
    True
    """

    family = "laws"
    keys = {"laws": Kind.WORD}

    def __init__(self, laws: object, theta2: object = None) -> None:
        with IMPORTING:
            from keener.model.steps.arms import parsed_arm
            from keener.model.steps.steps import steps_of
        if theta2 is not None:
            laws = f"{steps_of(laws, 'theta1')} vs {steps_of(theta2, 'theta2')}"
        if not isinstance(laws, str):
            raise InputError('laws: expected two laws, or text such as "exp(2) vs exp(1)"')
        laws, self.own_discount = _without_discount(laws)
        with located("laws: "):
            self.written = parsed_arm(laws)
            self.law = self.written.law
        self.laws = self.written.written()

    def _mirrored(self) -> Arm:
        return Arm(self.written.mirror().written())

    def evidence(self, outcome: object) -> Odds:
        return self.written.evidence(outcome)

    def means(self) -> Means:
        return self.written.means()

    def as_laws(self) -> str:
        return self.laws

    def as_family(self) -> Experiment:
        """Measurements together are looked at through the law of their step."""
        if (family := self.written.family()) is not None:
            return family
        if counts := self.law.counts:
            first, second = counts
            if first.most:
                return Binomial(first.chance, second.chance, first.most)
            if first.trials is None:
                return Poisson(first.mean, second.mean)
        if law := self.law.finite:
            theta1, theta2 = ([atom[state] for atom in law.atoms] for state in (0, 1))
            return Categorical([*theta1, 1 - law.mass.p, 0], [*theta2, 0, 1 - law.mass.q])
        variance = self.law.normal_variance
        if variance and (distance := Odds.of(variance, Fraction(1), Fraction(1, 2)).rational()):
            return Normal(distance, 0)
        return self


def _without_discount(written: str) -> tuple[str, Fraction | None]:
    """The laws in an arm's text, and the own_discount that may end it."""
    if (key := re.search(r"\b(own_)?discount\s*=", written, re.IGNORECASE)) is None:
        return written, None
    if not key[1]:
        raise InputError(NOT_AN_ARMS)
    laws, value = written[: key.start()], written[key.end() :]
    if re.search(r"[)&]|\band\b", value, re.IGNORECASE):
        raise InputError(OF_A_WHOLE_PULL)
    return laws.rstrip().rstrip(",;"), probability(value.strip(), OWN_DISCOUNT)


def mix(choices: Mapping[Any, Number]) -> Steps | Arm:
    """Return a mixture of laws as `Steps`, or a choice among arms that is seen as an `Arm`.

    `choices` maps each law or arm to its mass. Among arms, None is a pull that shows nothing.

    >>> import keener
    >>> print(keener.mix({"exp(1)": 0.25, 2: 0.75}))
    mix(exp(1): 0.25, 2: 0.75)
    """
    with IMPORTING:
        from keener.model.steps.steps import Steps, steps_of
        from keener.model.steps.sums import mixing_masses
    if not (entries := entries_of(choices, "mix")):
        raise InputError(
            f"mix: expected a table of laws or arms and their masses, not {quoted(choices)}"
        )
    items = [item for item, _ in entries]
    of_arms = all(item is None or isinstance(item, Experiment) for item in items)
    parts = (
        ("nothing" if x is None else x.as_part()) if of_arms else steps_of(x, "mix") for x in items
    )
    masses = mixing_masses([mass for _, mass in entries])
    inside = ", ".join(f"{part}: {text(mass)}" for part, mass in zip(parts, masses, strict=True))
    return (Arm if of_arms else Steps)(f"mix({inside})")
