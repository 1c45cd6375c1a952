"""The tables of docs/benchmarks.md:  python benchmarks/run.py [SECTION...]

Every figure is a whole process, start-up included, on Linux. The peers need the extra `bench`.
"""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

KEENER = [sys.executable, "-m", "keener"]
PEER = [sys.executable, str(Path(__file__).with_name("peers.py"))]
LIMIT, REPEAT_BELOW = 30, 5
PEERS = [
    ("scipy, vectorised", "scipy_sum", 13, "no"),
    ("mpmath `betainc`", "betainc_sum", 30, "no"),
    ("mpmath `nsum`", "nsum", 30, "no"),
    ("dp-accounting", "dp_accounting", 6, "one side, without rounding"),
]


class Run(NamedTuple):
    output: str
    seconds: float
    megabytes: int

    def cells(self):
        return [f"{self.seconds:.2f}" if self.seconds < LIMIT else f"over {LIMIT}", self.megabytes]


def once(command):
    start, one_thread = time.perf_counter(), os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), text=True, env=one_thread, **pipes) as process:
        (timer := threading.Timer(LIMIT, process.kill)).start()
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
        timer.cancel()
    return Run(output, time.perf_counter() - start, usage.ru_maxrss // 1024)


def measure(command):
    """The best of three runs, unless one takes long."""
    runs = [once(command)]
    while len(runs) < 3 and runs[0].seconds < REPEAT_BELOW:
        runs.append(once(command))
    return min(runs, key=lambda run: run.seconds)


def ours(verb, key, arm, digits, *options):
    run = measure(
        [*KEENER, verb, "-A", arm, "--digits", digits, "--time-limit", 20, "--json", *options]
    )
    report = json.loads(run.output)
    return run, report[key], report["work"][-1]["method"]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def peers():
    header("Bernoulli", "program", "seconds", "MB", "correct digits", "guaranteed")
    ratios = {}
    for p, q in (("0.7", "0.4"), ("0.51", "0.5"), ("0.504", "0.5")):
        run, value, _ = ours("index", "index", f"bernoulli {p} {q}", 30)
        row(f"{p} against {q}", "keener", *run.cells(), value["digits"], "yes")
        truth = Fraction(ours("index", "index", f"bernoulli {p} {q}", 40)[1]["lower"])
        for label, name, digits, guaranteed in PEERS:
            peer = measure([*PEER, name, p, q, digits])
            error = abs(Fraction(peer.output) / truth - 1) if peer.output else None
            correct = "no answer" if error is None else max(0, math.floor(-math.log10(error)))
            row("", label, *peer.cells(), correct, guaranteed)
            ratios[name] = run.seconds / peer.seconds
    print(f"\nOn the last pair, keener takes {ratios['scipy_sum']:.2f} of scipy's time.")


def scaling(title, cases, verb="index", key="index"):
    header(title, "method", "seconds", "MB", "certified digits")
    for label, arm, digits, *options in cases:
        run, value, method = ours(verb, key, arm, digits, *options)
        row(label, method, *run.cells(), value["digits"])


def random_arm(outcomes):
    rng = random.Random(outcomes)
    laws = (",".join(str(rng.randint(1, 1000)) for _ in range(outcomes)) for _ in "PQ")
    return f"categorical {' '.join(laws)} normalize=true"


def digits():
    arms = {
        "bernoulli 0.7 0.4": (30, 1000, 10_000),
        "bernoulli 0.5 0.501": (15, 30, 100),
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
    scaling("outcomes, ladder epochs in 20 s", cases, "ladder", "up_strict")


def risks():
    three = "categorical 0.6,0.25,0.15 0.17,0.3,0.53", "categorical 0.2,0.2,0.6 0.6,0.26,0.14"
    weak = "categorical 0.1,0.2,0.3,0.4 0.14,0.25,0.29,0.32", "bernoulli 0.5 0.6"
    pairs = [
        ("lattice arms, 1000 digits", "bernoulli 2/3 1/3", "bernoulli 3/4 1/4", 1000),
        ("the README's arms, 10 digits", "bernoulli 0.7 0.4", "bernoulli 0.2 0.6", 10),
        ("three outcomes, ρ = 0.87, 15 digits", *three, 15),
        ("normal shifts 1 and 1.5, 12 digits", "normal 1 0", "normal 1.5 0", 12),
        ("four outcomes, ρ = 0.995, 3 digits", *weak, 3),
        ("Poisson and gamma, 4 digits", "poisson 3 1", "gamma 1 2 2.5", 4),
    ]
    cases = [(label, a, d, "-B", b, "--prior", 0.4) for label, a, b, d in pairs]
    scaling("risk at the prior 0.4", cases, "risk", "risk")


def tables():
    header("rows of W, 20 digits", "seconds", "MB in the largest process")
    for count in (1000, 10_000):
        axis = f"theta1=0.6..0.89999 by {Fraction(3, 10 * count)}"
        grid = ["--grid", "family=bernoulli", "--grid", axis, "--grid", "theta2=0.3"]
        with tempfile.TemporaryDirectory() as folder:
            run = measure(
                [*KEENER, "table", *grid, "--quantity", "index", "--output", Path(folder, "t.csv")]
            )
        row(f"{count:,}", *run.cells())


def commands():
    header("command", "seconds", "MB")
    example = Path(__file__).parent.parent / "examples" / "bernoulli.toml"
    with tempfile.TemporaryDirectory() as folder:
        certificate = Path(folder, "c.json")
        for label, arguments in {
            "`--help`": ["--help"],
            "`threshold`, 100 digits": ["threshold", example, "--digits", 100],
            "`certify`, 20 digits": ["certify", example, "--digits", 20, "--output", certificate],
            "`verify`": ["verify", certificate],
        }.items():
            row(label, *measure([*KEENER, *arguments]).cells())


SECTIONS = {
    f.__name__: f for f in (peers, digits, signal, outcomes, epochs, risks, tables, commands)
}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
