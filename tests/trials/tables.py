"""Tables of random cases: their roundings, and their LaTeX, which is compiled now and then."""

import csv
import io
import json
import shutil
import subprocess
from fractions import Fraction

import keener

from . import draws
from .trial import assert_overlap
from .walks import random_steps

SECONDS = 0.1
OF_PROBLEMS = [
    "threshold",
    "odds",
    "index",
    "up_strict",
    "kl_12",
    "risk",
    "f1",
    "regret",
    "f1_jump",
]
OF_WALKS = ["max_tail", "max_percentile", "max_mean", "lundberg", "up_moment_4", "down_rho"]
NOTES = ["", "a_b & 50% {x} #1 $ ~ ^ \\", "=1+1", "θ 中", "[1]", "*", "two\n\nlines", "word " * 150]


def tables(trial):
    draw, names = trial.choice([(problem_row, OF_PROBLEMS), (walk_row, OF_WALKS)])
    rows = [draw(trial) | {"note": trial.choice(NOTES)} for _ in range(trial.randint(1, 3))]
    quantities = trial.noted(trial.sample(names, trial.randint(1, 3)))
    places = trial.noted(trial.choice([0, 1, 3, 3, 8, 25]))
    file = trial.saved("cases.csv", trial.noted(_as_csv(rows)))
    with trial.within(SECONDS * len(rows) * len(quantities)):
        table = keener.table(file, quantities, decimals=places, time_limit=SECONDS, keep=["note"])
    words = ["table", file, "--keep", "note", "--jobs", 1, "--time-limit", SECONDS, "--digits", 3]
    words += [word for name in quantities for word in ("--quantity", name)]
    _, printed = trial.command(*words, seconds=SECONDS * len(table.rows))
    for row, other in zip(table.rows, csv.DictReader(io.StringIO(printed)), strict=True):
        assert_rounding(trial, row, other, places)
    assert json.loads(table.to_json())
    assert_latex(trial, table.to_latex())
    assert_latex(
        trial, trial.command(*words, "--format", "latex", seconds=SECONDS * len(table.rows))[1]
    )


def problem_row(rng):
    problem = draws.problem(rng).to_dict()
    arms = {f"{name}.{key}": value for name in "AB" for key, value in problem.pop(name).items()}
    rule = rng.choice(["optimal", "myopic", "thompson"])
    row = arms | problem | {"prior": draws.probability(rng), "rule": rule}
    return {column: _cell(value) for column, value in row.items()}


def walk_row(rng):
    steps = draws.accepted(random_steps, rng)
    return {"walk": steps, "tail_at": draws.scale(rng), "percentile": draws.probability(rng)}


def _cell(value):
    if isinstance(value, dict):
        return " ".join(f"{score}:{mass}" for score, mass in value.items())
    return " ".join(value) if isinstance(value, list) else value


def _as_csv(rows):
    writer = csv.DictWriter(
        text := io.StringIO(), dict.fromkeys(key for row in rows for key in row)
    )
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def assert_rounding(trial, row, other, places):
    """`row` is to so many decimals, and `other` is the same case to a few digits."""
    trial.count(f"rows {row['status'].partition(':')[0].partition(',')[0]}")
    assert bool(row["value"]) == row["status"].startswith("ok"), row
    if not row["lower"]:
        return
    second = keener.Enclosure.from_json(other)
    assert_overlap(row["quantity"], keener.Enclosure.from_json(row), second)
    if row["value"] not in ("", "inf"):
        assert len(row["value"].partition(".")[2]) == places, row
        value = keener.Interval.of(row["value"])
        half = Fraction(1, 2 * 10**places)
        assert_overlap("the rounding", value + keener.Interval(-half, half), second)


def assert_latex(trial, table):
    assert table.isascii(), table
    assert table.count("\\begin{") == table.count("\\end{") > 0, table
    if trial.random() < 0.25 and shutil.which("pdflatex"):
        preamble = r"\documentclass{article}\usepackage{booktabs,longtable}"
        document = f"{preamble}\\begin{{document}}\n{table}\\end{{document}}"
        command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode"]
        done = subprocess.run(
            [*command, trial.saved("table.tex", document)],
            cwd=trial.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="latin-1",
            timeout=60,
        )
        assert done.returncode == 0, done.stdout[-1000:]
        trial.count("tables compiled")
