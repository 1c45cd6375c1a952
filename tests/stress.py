"""Random and extreme inputs through every method, and mangled ones through every parser.

A miss, a traceback, an undocumented exit status, a run far past its time limit or a process over
1 GB is a fault. With no option every random kind runs, and otherwise only the kinds that are named.
A fault is printed with its kind and seed, so `--walks 1 --seed 17` repeats it.
"""

import argparse
import faulthandler
import os
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

from trials import extremes
from trials.bandits import problems
from trials.claims import claims
from trials.lattices import lattices
from trials.laws import laws
from trials.readers import files
from trials.rules import rules
from trials.symbols import symbols
from trials.tables import tables
from trials.trial import Overrun, Trial
from trials.walks import walks

USUAL = {
    problems: 300,
    laws: 100,
    rules: 200,
    walks: 200,
    lattices: 100,
    claims: 200,
    symbols: 100,
    tables: 50,
    files: 4000,
}
GRACE = 4.0  # seconds past a time limit
HANG = 300  # seconds for one trial
MEMORY = 2**30


def attempt(kind, seed, counts, grace):
    """A fault is counted and printed."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        trial = Trial(kind.__name__, seed, Path(folder), counts, grace)
        try:
            kind(trial)
        except (Exception, Overrun):
            counts["faults"] += 1
            inputs = (f"  {value!r:.700}" for value in trial.inputs)
            cause = traceback.format_exc(-14)[-4000:]
            print(f"--{kind.__name__} 1 --seed {seed}", *inputs, cause, sep="\n", flush=True)


def guarded(kind, seeds, counts):
    """A hang that cannot be interrupted ends the run, whose last line of progress has the seed."""
    for seed in seeds:
        print(f"{kind.__name__} {seed}".ljust(20), end="\r", file=sys.stderr, flush=True)
        faulthandler.dump_traceback_later(HANG, exit=True, file=sys.__stderr__)
        attempt(kind, seed, counts, GRACE)
    faulthandler.cancel_dump_traceback_later()


def interrupt(*_):
    raise Overrun


def planned():
    """The seeds for each kind."""
    parser = argparse.ArgumentParser(description=__doc__)
    for kind, usual in USUAL.items():
        parser.add_argument(f"--{kind.__name__}", type=int, metavar="N", help=f"usually {usual}")
    fixed = len(extremes.commands())
    parser.add_argument(
        "--extremes", type=int, metavar="N", nargs="?", const=fixed, help=extremes.__doc__
    )
    parser.add_argument("--seed", type=int, default=0, help="the first")
    options = vars(parser.parse_args())
    first = options["seed"]
    named = {kind: options[kind.__name__] for kind in (*USUAL, extremes.extremes)}
    sizes = {kind: size for kind, size in named.items() if size} or USUAL
    plan = {kind: range(first, first + size) for kind, size in sizes.items()}
    if extremes.extremes in plan:
        plan[extremes.extremes] = range(fixed)[first:][: options["extremes"]]
    return plan


def main():
    import resource  # here, since Windows lacks it and runs the short trials

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, interrupt)
    faults = 0
    for kind, seeds in planned().items():
        counts = Counter(faults=0)
        start = time.process_time()
        guarded(kind, seeds, counts)
        print(f"{kind.__name__}: {len(seeds)} trials in {time.process_time() - start:.0f} s")
        print(
            *(f"{count:7} {name}" for name, count in sorted(counts.items())), sep="\n", flush=True
        )
        faults += counts["faults"]
    return faults > 0


if __name__ == "__main__":
    sys.exit(main())
