"""Fixed inputs at the ends of the stated ranges, at the default time limits and at 1 s."""

import functools
import random
from typing import NamedTuple

from keener.results.goal import DEFAULT_TIME_LIMIT, QUICK_TIME_LIMIT

from .samples import example

MOST_DIGITS = ["--digits", "100000"]
ONE_SECOND = ["--time-limit", "1"]
READING_SECONDS = 10  # for a solver's file of the greatest size
WIDEST, WIDEST_SECONDS = "lattice(199999:0.49 -200000:0.51)", 45  # its default limit, for 8 digits
OTHER = ["-B", "bernoulli 0.2 0.6"]


class File(NamedTuple):
    name: str
    content: str


def digits(rng, count):
    return "".join(rng.choices("123456789", k=count))


def arms():
    rng = random.Random(0)
    first, second = (digits(rng, 9_990) for _ in "PQ")
    many = (",".join(str(rng.randint(1, 1000)) for _ in range(5000)) for _ in "PQ")
    return [
        "bernoulli 0.7 0.4",
        "bernoulli 0.03 0.031",
        "bernoulli 1e-9999 2e-9999",
        f"bernoulli 0.7{first} 0.4{second}",
        f"categorical {' '.join(many)} normalize=true",
        "binomial 0.5 0.500001 1000000000000",
        "poisson 1e12 1000001e6",
        "lattice 199:1/2 -200:1/2",
        "lattice 499999999:1/2 -500000000:1/2",
        "normal 1e-9999 0",
        "normal 1e9999 0",
        "gamma 1 2 1e-9999",
        "negbin 0.5 0.500001 1e12",
        "normal(0, 1) vs normal(0, 1 + 1e-999)",
        "t(1e-9, 0, 1) vs cauchy(1e99, 1e-99)",
        "batch(weibull(2, 1) vs weibull(2.001, 1), 1000000000)",
    ]


def step_laws():
    rng = random.Random(0)
    values = " ".join(f"{value}:1/5000" for value in rng.sample(range(-(10**6), 900_000), 5000))
    rates = " ".join(f"{rate}:1/5000" for rate in range(1, 5001))
    return [
        "exp(1) - exp(0.9)",
        f"exp(1) - exp(0.{'9' * 990})",
        "exp(1e999) - exp(1e-999)",
        "erlang(1000000000, 1) - 1000000001",
        "gamma(1e-999, 1) - 1e-990",
        "normal(-1e-999, 1e999)",
        "binomial(1000000000, 0.5) - 500000001",
        "poisson(1e999) - 2e999",
        "geometric(1e-999) - 2e999",
        f"lattice({values})",
        WIDEST,
        "0.001*poisson(1e6) - exp(0.0009)",
        f"hyperexp({rates}) - 0.01",
        " + ".join(f"exp(1.{digits(rng, 990)})" for _ in range(5)) + " - 5",
        " + ".join(f"exp(1.{digits(rng, 990)})" for _ in range(100)) + " - 100",
        " + ".join(f"uniform(-{k + 1}, {k})" for k in range(1, 101)),
        " + ".join(f"exp({k}) - gamma(1.5, {k})" for k in range(1, 51)),
    ]


def questions():
    at_prior = [*OTHER, "--prior", "0.4"]
    of_arms = [["index"], ["ladder"], ["constants"], ["threshold", *OTHER], ["jumps", *OTHER]]
    of_arms += [["risk", *at_prior], ["risk", *at_prior, "--rule", "thompson"]]
    of_arms.append(["slope", "threshold", *OTHER, "--against", "discount"])
    for arm in arms():
        yield from ([*question, "-A", arm] for question in of_arms)
    for steps in step_laws():
        yield ["walk", steps]
        yield ["walk", steps, "--above", "10", "--percentile", "99.9%"]


def long_inputs():
    """For each parser, much input or long numbers, with unlike denominators where it takes any."""
    rng = random.Random(0)
    plain = example("bernoulli.toml")
    levels = [word for k in range(1000) for word in ("--percentile", f"{50 + k / 25:.2f}%")]
    yield ["walk", "gamma(1.5, 1) - uniform(1, 2.2)", *levels]
    yield ["certify", plain, "--claim", f"threshold > 0.6252{digits(rng, 1900)}"]
    decide = ["decide", "--prior", "0.5", *OTHER, "--history"]
    yield [*decide, "A:1 B:0 " * 10_000, "-A", "bernoulli 0.03 0.031"]
    yield [*decide, f"A:1*{digits(rng, 17)} A:0*{digits(rng, 17)}", "-A", arms()[3]]
    observed = " ".join(f"A:1/{digits(rng, 17)}" for _ in range(5000))
    yield from ([*decide, observed, "-A", arm] for arm in ("normal 1 0", "gamma 1 2 3"))
    invert = ["invert", *OTHER, "--threshold", "0.6", "--for"]
    yield from ([*invert, key, "-A", arm] for arm in arms() for key in ("discount", "A.theta1"))
    near = ["--discount", "beta", "--near", f"p=0.7{digits(rng, 55)}"]
    for arm in (
        "bernoulli p^200 1-p^200",
        "binomial p 1-p 29",
        "lattice 1:p -19:1-p",
        "lattice 1:p/2 -1:1-p/2-p^60/9 -3:p^60/9",
        f"exponential p 0.7{digits(rng, 400)}",
        "normal 1e999*p 0",
    ):
        yield from (["formula", name, "-A", arm, *near] for name in ("up_weak", "term[999]"))
    letters = [f"L{k}" for k in range(70)]
    for score in (lambda: rng.randint(-(10**8), 10**7), lambda: f"-1/{digits(rng, 17)}"):
        rows = (" ".join([letter, *(str(score()) for _ in letters)]) for letter in letters)
        matrix = File("scores.mat", "\n".join([" ".join(letters), *rows]))
        for mass in (lambda: digits(rng, 17), lambda: f"1/{digits(rng, 990)}"):
            background = " ".join(f"{letter}:{mass()}" for letter in letters)
            yield ["constants", "--matrix", matrix, "--background", background]


def long_solver_files():
    """Problems with many statements, and solutions whose every vector is the best at some prior."""
    rng = random.Random(0)
    head = "discount: 0.9 values: reward states: 2 actions: 2 observations: 5000 T: * identity\n"
    costs = "R: 1 : 0 : * : * -1 R: 0 : 1 : * : * -1\n"
    for repeated in ("O: * uniform\n", "O: * : * : * 0.0002\n", "R: * : * : * : * 0\n"):
        content = head + "O: * uniform\n" + repeated * 90_000 + costs
        yield ["threshold", File("problem.pomdp", content)]
    judge = ["--problem", example("bernoulli.pomdp"), "--atol", "0.1"]
    for count, length in ((100_000, 17), (4000, 990)):
        tangents = (((k / count) ** 2, (1 - k / count) ** 2) for k in range(count))
        vectors = (
            f"{k % 2}\n-{a:.12f}{digits(rng, length - 12)} -{b:.12f}\n"
            for k, (a, b) in enumerate(tangents)
        )
        yield ["check", File("solution.alpha", "\n".join(vectors)), *judge]


@functools.cache
def commands():
    """Each with its time limit. Only a few are worth a minute."""
    found = []
    for question in questions():
        found.append((question, WIDEST_SECONDS if WIDEST in question else QUICK_TIME_LIMIT))
        found.append(([*question, *MOST_DIGITS, *ONE_SECOND], 1))
    found += [(["certify", "-A", arm, *OTHER, *ONE_SECOND], 1) for arm in arms()]
    found += [([*words, *ONE_SECOND], 1) for words in long_inputs()]
    found += [([*words, *ONE_SECOND], READING_SECONDS) for words in long_solver_files()]
    slow = [["index", "-A", arm, *MOST_DIGITS] for arm in arms()]
    slow.append(["index", "-A", "poisson 1e12 1000001e6", "--digits", "9"])
    return found + [(words, DEFAULT_TIME_LIMIT) for words in slow]


def extremes(trial):
    words, seconds = commands()[trial.number]
    words = [trial.saved(*word) if isinstance(word, File) else word for word in words]
    status, _ = trial.command(*words, seconds=seconds)
    trial.count(f"extremes with exit {status}")
