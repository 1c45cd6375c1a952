"""Ready sets of cases on which fast implementations tend to fail."""

from keener.exact.numbers.errors import InputError, quoted
from keener.formats.cells import Cells
from keener.model.problem import family_named


def _arms(family: str, *pairs: str, **more: str) -> list[Cells]:
    laws = (pair.split(" | ") for pair in pairs)
    return [{"family": family, "theta1": first, "theta2": second, **more} for first, second in laws]


def _scores(*steps: str) -> list[Cells]:
    return [{"family": "lattice", "steps": law} for law in steps]


# The ties are in binary fractions where possible, so that they survive being read as doubles.
HARD_CASES: dict[str, list[Cells]] = {
    "ties": [
        *_arms("bernoulli", "0.75 | 0.25", "0.875 | 0.125", "0.5625 | 0.4375"),
        *_arms("bernoulli", "0.9 | 0.1", "4/7 | 1/7"),
        *_arms("categorical", "0.5 0.25 0.25 | 0.25 0.25 0.5", "2/5 3/7 6/35 | 1/5 2/7 18/35"),
    ],
    "near-ties": [
        *_arms("bernoulli", "0.75 | 0.250000001", "0.750000000000001 | 0.25"),
        *_arms("bernoulli", "0.666666666667 | 0.333333333334"),
        *_arms("categorical", "0.5 0.250000001 0.249999999 | 0.25 0.25 0.5"),
    ],
    "weak": [
        *_arms("bernoulli", "0.5 | 0.55", "0.5 | 0.51", "0.03 | 0.031", "0.5 | 0.501"),
        *_arms("normal", "0.01 | 0", "0.000001 | 0"),
        *_arms("exponential", "1 | 0.999999"),
        *_arms("poisson", "3.1 | 3"),
    ],
    "rare": [
        *_arms("bernoulli", "0.001 | 0.002", "1e-6 | 2e-6", "0.5 | 1e-12", "0.999999 | 0.9"),
        *_arms("categorical", "0.6 0.399999 0.000001 | 0.3 0.4 0.3"),
    ],
    "impossible": [
        *_arms("bernoulli", "0.25 | 0", "0 | 0.25", "1 | 0.5", "1 | 0"),
        *_arms("categorical", "0.5 0.25 0.25 | 0.25 0.75 0", "0.5 0.5 0 | 0 0.5 0.5"),
    ],
    "discount": [
        case
        for discount in ("0", "1e-12", "0.001", "0.999", "0.999999999999")
        for family, pair in (("bernoulli", "0.7 | 0.4"), ("normal", "0.5 | 0"))
        for case in _arms(family, pair, discount=discount)
    ],
    "scores": _scores(
        "2:1/4 -3:3/4",
        "4:1/4 -6:3/4",
        "1:1/4 -1.5:3/4",
        "10:1/4 -8:3/4",
        "2:1/4 -2:3/4",
        "6:1/8 0:1/8 -3:3/4",
    ),
}

# These have no arm, so they come only when they are named.
HARD_WALKS: list[Cells] = [
    {"walk": steps}
    for steps in (
        "exp(1) - exp(0.9999)",
        "1 - exp(0.9999)",
        "erlang(2, 2) - erlang(2, 1.9998)",
        "gamma(1/2, 1/2) - gamma(1/2, 0.4999)",
        "uniform(0, 1.9998) - uniform(0, 2)",
        "hyperexp(1/100:1/100 100:99/100) - exp(1/2)",
        "gamma(1/100, 1) - 100",
        "normal(-0.0001, 1)",
        "poisson(999.9) - 1000",
        "lattice(4:1/4 -6:3/4)",
    )
]


def hard_cases(*names: str, family: str | None = None) -> list[Cells]:
    """Return cases on which implementations tend to fail, as a list of mappings of columns.

    The `names` are of sets, and the default is all the sets of arms: "ties", "near-ties", "weak",
    "rare", "impossible", "discount" and "scores". The set "walks" has step laws in place of arms.
    `family` keeps only the arms of one family.

    >>> import keener
    >>> keener.hard_cases("ties", family="bernoulli")[0]
    {'family': 'bernoulli', 'theta1': '0.75', 'theta2': '0.25'}
    """
    sets = HARD_CASES | {"walks": HARD_WALKS}
    if unknown := [name for name in names if name not in sets]:
        raise InputError(f"{quoted(unknown[0])} is not one of {', '.join(sets)}")
    wanted = family and family_named(family).family
    cases = (case for name in names or HARD_CASES for case in sets[name])
    return [dict(case) for case in cases if wanted in (None, case.get("family"))]
