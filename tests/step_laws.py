"""Step laws from numbers as they are typed, and random ones."""

from fractions import Fraction

from keener.series.laws.law import StepLaw


def _from_text(constructor):
    return lambda *numbers: constructor(*map(Fraction, numbers))


constant = _from_text(StepLaw.constant)
gamma = _from_text(StepLaw.gamma)
normal = _from_text(StepLaw.normal)
poisson = _from_text(StepLaw.poisson)
uniform = _from_text(StepLaw.uniform)


def exp(rate):
    return gamma(1, rate)


def atoms(masses):
    return StepLaw.listed({Fraction(value): Fraction(mass) for value, mass in masses.items()})


def random_service(rng):
    """A law on the positive numbers."""
    a, b = (Fraction(rng.randint(1, 12), 4) for _ in "ab")
    p = Fraction(rng.randint(1, 9), 10)
    return rng.choice(
        [
            constant(a),
            gamma(a, b),
            StepLaw.hyperexp({a: p, a + b: 1 - p}),
            uniform(a, a + b),
            poisson(a).scaled(b),
            StepLaw.binomial(rng.randint(1, 6), p).scaled(a),
            StepLaw.geometric(p).scaled(a / 4),
            atoms({a: p, a + b: 1 - p}),
        ]
    )


def random_law(rng):
    """One that moves both ways."""
    while True:
        law = random_service(rng) - random_service(rng)
        if rng.random() < 0.2:
            law += normal(0, Fraction(rng.randint(1, 8), 4))
        if law.rises and law.falls:
            return law
