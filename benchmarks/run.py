"""The tables of docs/developing/benchmarks.md:  python benchmarks/run.py [SECTION...]

Every figure is the processor time of a whole process, start-up included, on Linux.
The peers need the extra `bench`, and PARI/GP's `gp`. The section `coq` needs Coq.
"""

import json
import math
import os
import random
import shlex
import subprocess
import sys
import tempfile
import threading
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"
KEENER = [Path(sys.executable).with_name("keener")]
PEER = [sys.executable, HERE / "peers.py"]
LIMIT = 30  # seconds, for a peer that may never finish
RUNS, ENOUGH_SECONDS = 5, 20
PEERS = [
    ("mpmath `betainc`", "betainc_sum", 30, "no"),
    ("mpmath `nsum`", "nsum", 30, "no"),
    ("dp-accounting", "dp_accounting", 6, "one side, without rounding"),
]


class Measured(NamedTuple):
    output: str
    seconds: float
    megabytes: int

    def cells(self):
        return [f"{self.seconds:.2f}" if self.output else f"over {LIMIT}", self.megabytes]


def once(command, limit):
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), text=True, env=one_thread, **pipes) as process:
        (timer := threading.Timer(limit, process.kill)).start()
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
        timer.cancel()
    return Measured(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)


def in_turns(*commands, runs=RUNS, limit=600):
    """The best run of each. They take turns, so that a slow spell of the machine meets all."""
    rounds = []
    while len(rounds) < runs and sum(run.seconds for r in rounds for run in r) < ENOUGH_SECONDS:
        rounds.append([once(command, limit) for command in commands])
    return [min(own, key=lambda run: run.seconds) for own in zip(*rounds, strict=True)]


def measure(command, limit=600):
    return in_turns(command, limit=limit)[0]


def asking(verb, arm, digits, *options):
    return [*KEENER, verb, "-A", arm, "--digits", digits, "--json", *options]


def value_of(run, key):
    return json.loads(run.output)[key]


def correct_digits(run, truth):
    if not run.output:
        return "no answer"
    error = abs(Fraction(Decimal(run.output)) / Fraction(Decimal(truth)) - 1)
    return max(0, math.floor(math.log10(error.denominator) - math.log10(error.numerator)))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def peers():
    header("Bernoulli", "program", "seconds", "MB", "correct digits", "guaranteed")
    for p, q in (("0.7", "0.4"), ("0.031", "0.030")):
        arm = f"bernoulli {p} {q}"
        truth = value_of(once(asking("index", arm, 40), 600), "index")["lower"]
        ours, scipy = in_turns(asking("index", arm, 30), [*PEER, "scipy_sum", p, q, 13])
        row(f"{p} against {q}", "keener", *ours.cells(), value_of(ours, "index")["digits"], "yes")
        row("", "scipy, vectorised", *scipy.cells(), correct_digits(scipy, truth), "no")
        for label, name, digits, guaranteed in PEERS:
            peer = measure([*PEER, name, p, q, digits], LIMIT)
            row("", label, *peer.cells(), correct_digits(peer, truth), guaranteed)
    print(
        f"\nOn the last pair, keener is {scipy.seconds / ours.seconds:.1f} times as fast as scipy."
    )


def calls():
    """The same pair once more, without the start-up of either program."""
    header("0.031 against 0.030, the call alone", "seconds")
    ours, scipy = (
        min(
            float(once([*PEER, name, "0.031", "0.030", digits, "--time"], 600).output)
            for _ in range(3)
        )
        for name, digits in (("keener_index", 30), ("scipy_sum", 13))
    )
    row("keener, 30 digits", f"{ours:.3f}")
    row("scipy, 13 digits", f"{scipy:.2f}")
    print(f"\nThe call is {scipy / ours:.0f} times as fast as scipy's.")


def pari():
    header("0.7 against 0.4, digits asked", "program", "seconds", "MB", "correct digits")
    arm = "bernoulli 0.7 0.4"
    truth = value_of(once(asking("index", arm, 10_050), 600), "index")["lower"]
    for digits in (1000, 10_000):
        with tempfile.NamedTemporaryFile("w", suffix=".gp") as call:
            print(f'printf("%.{digits + 10}f", walk(7/10, 2/5, {digits}))', file=call, flush=True)
            command = ["gp", "--quiet", "--fast", HERE / "walk.gp", call.name]
            ours, peer = in_turns(asking("index", arm, digits), command)
        row(f"{digits:,}", "keener", *ours.cells(), value_of(ours, "index")["digits"])
        row("", "PARI/GP", *peer.cells(), correct_digits(peer, truth))
    print(f"\nAt the last, keener is {peer.seconds / ours.seconds:.1f} times as fast as PARI/GP.")


def banded():
    header("program", "seconds", "MB", "correct digits", "guaranteed")
    problem = "-A", "bernoulli 0.030 0.031", "-B", "bernoulli 0.020 0.022"
    threshold = value_of(once([*KEENER, "threshold", *problem, "--json"], 600), "threshold")
    for digits in (4, 10):
        ours = measure([*KEENER, "risk", *problem, "--prior", 0.5, "--digits", digits, "--json"])
        risk = value_of(ours, "risk")
        row(f"keener, {digits} digits asked", *ours.cells(), risk["digits"], "yes")
    for spacing in (0.001, 0.0003):
        peer = measure([sys.executable, HERE / "banded.py", spacing, threshold["lower"]])
        row(f"scipy, spacing {spacing}", *peer.cells(), correct_digits(peer, risk["lower"]), "no")


def scaling(title, cases, verb="index", key="index", seconds=120):
    header(title, "method", "seconds", "MB", "certified digits")
    for label, arm, digits, *options in cases:
        run = measure(asking(verb, arm, digits, "--time-limit", seconds, *options))
        method = value_of(run, "work")[-1]["method"]
        row(label, method, *run.cells(), value_of(run, key)["digits"])


def random_arm(outcomes):
    rng = random.Random(outcomes)
    laws = (",".join(str(rng.randint(1, 1000)) for _ in range(outcomes)) for _ in "PQ")
    return f"categorical {' '.join(laws)} normalize=true"


def digits():
    arms = {
        "bernoulli 0.7 0.4": (30, 100_000),
        "bernoulli 0.5 0.501": (30, 100, 1000),
        "normal 1 0": (30, 1000),
    }
    scaling("arm, digits asked", [(f"{arm}, {d}", arm, d) for arm, ds in arms.items() for d in ds])


def signal():
    gaps = [(k, Fraction(1, 2) + Fraction(1, 10**k)) for k in (1, 2, 3, 5, 9, 20, 40)]
    scaling(
        "1/2 against 1/2 + ε, 30 digits",
        [(f"ε = 1e-{k}", f"bernoulli 1/2 {q}", 30) for k, q in gaps],
    )


def outcomes():
    scaling("outcomes, 12 digits", [(k, random_arm(k), 12) for k in (3, 5, 10, 50, 200, 500)])


def epochs():
    cases = [(k, random_arm(k), 12) for k in (3, 5, 10, 50)]
    scaling("outcomes, ladder epochs in 20 s", cases, "ladder", "up_strict", seconds=20)


def laws():
    pairs = {
        "normal(0, 1) vs normal(0.01, 1.01)": 30,
        "gamma(3, 2) vs gamma(2, 1)": 30,
        "min(exp(2), 1) vs min(exp(1), 1)": 5,
        "cauchy(0, 1) vs cauchy(0.03, 1)": 5,
    }
    scaling("arm, digits asked", [(f"`{arm}`, {d}", arm, d) for arm, d in pairs.items()])


def risks():
    three = "categorical 0.6,0.25,0.15 0.17,0.3,0.53", "categorical 0.2,0.2,0.6 0.6,0.26,0.14"
    weak = "categorical 0.1,0.2,0.3,0.4 0.14,0.25,0.29,0.32", "bernoulli 0.5 0.6"
    pairs = [
        ("lattice arms, 1000 digits", "bernoulli 2/3 1/3", "bernoulli 3/4 1/4", 1000),
        (
            "0.7 against 0.4 and 0.2 against 0.6, 10 digits",
            "bernoulli 0.7 0.4",
            "bernoulli 0.2 0.6",
            10,
        ),
        ("three outcomes, ρ = 0.87, 15 digits", *three, 15),
        ("normal shifts 1 and 1.5, 12 digits", "normal 1 0", "normal 1.5 0", 12),
        ("four outcomes, ρ = 0.995, 8 digits", *weak, 8),
        ("two Poisson arms, 8 digits", "poisson 2 3", "poisson 2 1", 8),
        ("Poisson and gamma, 8 digits", "poisson 3 1", "gamma 1 2 2.5", 8),
    ]
    cases = [(label, a, d, "-B", b, "--prior", 0.4) for label, a, b, d in pairs]
    scaling("risk at the prior 0.4", cases, "risk", "risk")


def walks():
    header("step, 25 digits", "asked", "seconds", "MB")
    for steps in ("erlang(2, 2) - erlang(2, 1.9998)", "normal(-0.01, 1)", "poisson(9) - 10"):
        for label, options in (("every constant", []), ("99th percentile", ["--percentile", 99])):
            run = measure([*KEENER, "walk", steps, "--digits", 25, *options])
            row(f"`{steps}`", label, *run.cells())


def questions():
    header("command", "seconds", "MB")
    weak = '-A "bernoulli 3% 3.1%" -B "bernoulli 2% 2.2%"'
    for line in (
        'formula index -A "bernoulli p 1-p" --discount beta --near p=0.7',
        'formula index -A "lattice 2:1/4 -3:3/4" --discount beta',
        f"slope threshold {weak} --against A.theta1 --digits 20",
        f"invert {weak} --threshold 0.8 --for discount --digits 20",
        f"certify {weak} --discount 0..1 --claim index_A<=index_B",
        'certify -A "gamma 1 1.1 2.5" --digits 6',
        'walk "lattice(0:0.9 100:0.06 500:0.03 1000:0.01) - 34.1" --above 5000 --digits 8',
    ):
        row(f"`{line}`", *measure([*KEENER, *shlex.split(line)]).cells())


def coq():
    """`make` after a first claim, which has compiled the library."""
    header("arm A, beside 0.2 against 0.6", "digits of ξ*", "seconds")
    with tempfile.TemporaryDirectory() as folder:
        for timed, arm, digits in (
            (False, "bernoulli 0.7 0.4", 20),
            (True, "bernoulli 0.7 0.4", 20),
            (True, "bernoulli 0.51 0.5", 10),
            (True, "bernoulli 3% 3.1%", 3),
        ):
            problem = "-A", arm, "-B", "bernoulli 0.2 0.6"
            once([*KEENER, "certify", *problem, "--digits", digits, "--coq", folder], 600)
            run = once(["make", "-C", folder], 600)
            if timed:
                row(f"`{arm}`", digits, f"{run.seconds:.1f}")


def tables():
    header("rows of W", "seconds", "MB", "ms for a row")
    for count, kind, theta1, theta2, digits in (
        (1000, "everyday", "0.6..0.89999 by 0.0003", 0.3, 20),
        (10_000, "everyday", "0.6..0.89999 by 0.00003", 0.3, 20),
        (200, "weak", "0.0301..0.05 by 0.0001", 0.03, 30),
    ):
        axes = "family=bernoulli", f"theta1={theta1}", f"theta2={theta2}"
        grid = [word for axis in axes for word in ("--grid", axis)]
        run = measure(
            [*KEENER, "table", *grid, "--quantity", "index", "--digits", digits, "--jobs", 1]
        )
        label = f"{count:,} {kind} arms, {digits} digits"
        row(label, *run.cells(), f"{1000 * run.seconds / count:.1f}")


def commands():
    header("command", "seconds", "MB", "over the first")
    example = [*KEENER, "threshold", "-A", "bernoulli 0.7 0.4", "-B", "bernoulli 0.2 0.6"]
    with tempfile.TemporaryDirectory() as folder:
        certificate = Path(folder, "c.json")
        certify = [*KEENER, "certify", EXAMPLES / "bernoulli.toml", "--digits", 20]
        certificate.write_text(once(certify, 600).output, encoding="utf-8")
        listed = {
            "importing flint and click alone": [
                sys.executable,
                "-c",
                "import flint, click; print()",
            ],
            "`threshold`": example,
            "`certify`, 20 digits": certify,
            "`verify`": [*KEENER, "verify", certificate],
            "`--help`": [*KEENER, "--help"],
        }
        runs = in_turns(*listed.values(), runs=15)
    for label, run in zip(listed, runs, strict=True):
        row(label, f"{run.seconds:.3f}", run.megabytes, f"{run.seconds / runs[0].seconds:.2f}")


SECTIONS = {
    section.__name__: section
    for section in (
        *(peers, calls, pari, banded),
        *(digits, signal, outcomes, epochs, laws, risks, walks),
        *(questions, coq, tables, commands),
    )
}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
