"""Random numbers, arms, problems and steps: plain, weak, rare, huge, tiny and degenerate."""

import contextlib
from fractions import Fraction

import keener
from keener import Steps


def tiny(rng):
    return Fraction(rng.randint(1, 9), 10 ** rng.choice([2, 3, 5, 9, 17, 40, 100, 400]))


def probability(rng):
    plain = Fraction(rng.randint(1, 19), 20)
    return rng.choice([plain] * 5 + [tiny(rng), 1 - tiny(rng), Fraction(rng.randint(0, 1))])


def scale(rng):
    return rng.choice([Fraction(rng.randint(1, 40), 8)] * 4 + [tiny(rng), 1 / tiny(rng)])


def signed(rng):
    return rng.choice([-1, -1, 0, 1, 1]) * scale(rng)


def pair(rng, draw):
    first = draw(rng)
    return first, rng.choice([draw(rng)] * 5 + [first * (1 - tiny(rng))] * 2 + [first])


def accepted(draw, rng):
    """The first draw that keener does not refuse."""
    while True:
        with contextlib.suppress(keener.InputError):
            return draw(rng)


def masses(rng, points):
    weights = {point: probability(rng) or 1 for point in points}
    total = sum(weights.values())
    return {point: Fraction(weight) / total for point, weight in weights.items()}


def scores(rng, reaches=(3, 8, 60)):
    reach = rng.choice(reaches)
    return masses(rng, rng.sample(range(-reach, reach), rng.randint(2, 5)))


def finite_arm(rng):
    if rng.random() < 0.5:
        return keener.Bernoulli(*pair(rng, probability))
    pairs = [pair(rng, probability) for _ in range(rng.choice([3, 3, 3, 4, 5, 8, 40]))]
    return keener.Categorical(*zip(*pairs, strict=True), normalize=True)


def arm(rng):
    if rng.random() < 0.45:
        return finite_arm(rng)
    trials = rng.choice([2, 7, 300, 10**4, 10**12])
    return rng.choice(
        [
            lambda: keener.Binomial(*pair(rng, probability), trials),
            lambda: keener.Geometric(*pair(rng, probability)),
            lambda: keener.NegativeBinomial(*pair(rng, probability), scale(rng)),
            lambda: keener.Poisson(*pair(rng, scale)),
            lambda: keener.Normal(*pair(rng, scale), scale(rng)),
            lambda: keener.Exponential(*pair(rng, scale)),
            lambda: keener.Gamma(*pair(rng, scale), scale(rng)),
            lambda: keener.Lattice(scores(rng)),
        ]
    )()


def problem(rng, draw=arm):
    """At times the arms are related, so that several methods apply to the risk."""
    first = accepted(draw, rng)
    second = rng.choice([accepted(draw, rng)] * 6 + [first, first.mirror()])
    discount = rng.choice([1, probability(rng)])
    return keener.Problem(first, second, scale(rng), 1, discount)


def mirrored(bandit):
    return keener.Problem(
        bandit.B.mirror(), bandit.A.mirror(), bandit.c2, bandit.c1, bandit.discount
    )


def discrete_piece(rng):
    return rng.choice(
        [
            lambda: Steps.poisson(scale(rng)),
            lambda: Steps.binomial(rng.choice([1, 2, 7, 300, 10**9]), probability(rng)),
            lambda: Steps.geometric(probability(rng)),
            lambda: Steps.lattice(scores(rng)),
            lambda: Steps.lattice(scores(rng, (3, 8, 3000, 10**9))),
        ]
    )()


def continuous_piece(rng):
    low = signed(rng)
    return rng.choice(
        [
            lambda: Steps.exp(scale(rng)),
            lambda: Steps.erlang(rng.choice([2, 3, 20, 1000, 10**9]), scale(rng)),
            lambda: Steps.gamma(scale(rng), scale(rng)),
            lambda: Steps.hyperexp(masses(rng, [scale(rng) for _ in range(rng.randint(1, 4))])),
            lambda: Steps.normal(low, scale(rng)),
            lambda: Steps.uniform(low, low + scale(rng)),
        ]
    )()


def queue(rng):
    """A service time less a gap, in the forms for which the tail has methods of their own."""
    phases = Steps.erlang(rng.choice([1, 2, 5, 60]), scale(rng))
    mixture = Steps.hyperexp(masses(rng, [scale(rng), scale(rng)]))
    service = rng.choice([phases, mixture, Steps.lattice({scale(rng): 1})])
    return service - rng.choice([Steps.exp(scale(rng)), continuous_piece(rng)])


def sum_of_pieces(rng):
    kinds = rng.choice([[discrete_piece], [continuous_piece], [discrete_piece, continuous_piece]])
    pieces = [accepted(rng.choice(kinds), rng) for _ in range(rng.choice([1, 1, 2, 2, 2, 3, 6]))]
    factors = [rng.choice([1, 1, -1, -1, -2, signed(rng)]) for _ in pieces]
    terms = [piece * factor for piece, factor in zip(pieces, factors, strict=True)]
    return sum(terms[1:], terms[0])
