import csv
import io
import json
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support import EVERYDAY, ROOT, THREE

import keener
from keener import Interval
from keener.quantities.catalogue import OUTPUTS, declared
from keener.series.index import choosing
from keener.tables.entries import _rounding_cell

CLEAN = """\
family,theta1,theta2,discount,steps
bernoulli,0.7,0.4,0.875,
categorical,0.5 0.25 0.25,0.2 0.3 0.5,0.5,
lattice,,,,-3:3/4 2:1/4
normal,-1.125,0.5,,
"""


def as_r_writes(delimiter, header=""):
    first, *rest = (line.split(",") for line in CLEAN.splitlines())
    lines = [first, *([str(n), *cells] for n, cells in enumerate(rest, 1))]
    return header + "".join(
        delimiter.join(f'"{cell}"' if cell else "NA" for cell in cells) + "\n" for cells in lines
    )


SPREADSHEETS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "german": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "quoted commas": "".join(
        ",".join(f'"{c}"' for c in line.split(",")).replace(".", ",") + "\n"
        for line in CLEAN.splitlines()
    ),
    "excel's hint": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "a delimiter that only the hint names": "sep=!\n" + CLEAN.replace(",", "!"),
    "old macintosh": CLEAN.replace("\n", "\r"),
    "write.csv": as_r_writes(",", header='"",'),
    "write.table with tabs": as_r_writes("\t"),
    "write.table": as_r_writes(" "),
    "matlab": as_r_writes(",", header="Unnamed: 0,").replace("NA", "NaN"),
    "pandas": as_r_writes(";", header=";").replace("NA", "<NA>"),
    "capitals": CLEAN.upper(),
    "title and gaps": "Our family of cases, 2026,,,\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "spaces and a spare column": CLEAN.replace(",", ", ").replace("\n", ",\n"),
    "short rows": CLEAN.replace(",,\n", "\n").replace(",\n", "\n"),
}


def table(run, content, *options, digits=10):
    Path("cases.csv").write_bytes(content.encode())
    return run(
        "table", "cases.csv", "--quantity", "index", "--digits", digits, "--jobs", 1, *options
    )


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def ends(row):
    return Interval(Fraction(row["lower"]), Fraction(row["upper"]))


@pytest.mark.parametrize("form", SPREADSHEETS)
def test_spreadsheet_files_give_the_same_table(run, form):
    clean = table(run, CLEAN)
    assert clean.status == 0
    assert table(run, SPREADSHEETS[form]) == clean


def test_a_row_holds_its_inputs_ends_double_and_method(run):
    row = rows(table(run, CLEAN).out)[0]
    truth = keener.index(EVERYDAY.A, 0.875)
    assert truth in ends(row)
    assert ends(row).digits >= 10
    assert (row["theta1"], float(row["double"]), row["method"], row["format"]) == (
        "0.7",
        float(truth),
        "walk",
        "1",
    )


@pytest.mark.parametrize("value", ["0.123456789", "0.99999999999", "1.00000000001", "12345678.9"])
def test_the_ends_depend_on_the_value_alone(value):
    def cell(below, above):
        return _rounding_cell(
            keener.Enclosure(Fraction(value) - Fraction(below), Fraction(value) + Fraction(above)),
            4,
        )

    assert cell("1e-9", "1e-12") == cell("1e-20", "1e-8")
    assert Fraction(value) in (found := Interval(*map(Fraction, cell("1e-9", 0))))
    assert found.digits >= 4


@pytest.mark.parametrize("quantity", [re.sub(r"\[.\]", "[1]", name) for name in OUTPUTS])
def test_every_quantity(quantity):
    case = {
        "A": keener.Lattice({1: 0.25, -2: 0.75}),
        "B": keener.Bernoulli(0.8, 0.2),
        "prior": 0.3,
    }
    further = {"policy_threshold": 0.1, "alarm_cost": 10}
    case |= {key: further[key] for key in further if key in declared(quantity)[0].columns}
    if quantity.startswith("horizon"):
        case |= {"A": keener.Bernoulli(0.7, 0.4), "pulls": 3}
    if quantity == "log_ratio":
        case |= {"smooth": 0.01}
    if quantity == "reward":
        case |= {"A": keener.Bernoulli("1/3", "2/3"), "discount": 0.9, "rewards": True}
    if quantity in OUTPUTS and OUTPUTS[quantity][0].subject == "walk":
        state = "theta1" if quantity == "up_rho" else "theta2"
        case |= {"state": state, "tail_at": 1, "percentile": "99%"}
    (row,) = keener.table([case], quantity, digits=12).rows
    assert row["status"] == "ok"
    assert ends(row).digits >= 12
    assert keener.check([case | {quantity: row["double"]}], "2e-16")


def test_bad_and_unreachable_rows_do_not_stop_the_rest(run):
    hard = "categorical,0.1 0.2 0.3 0.15 0.25,0.11 0.19 0.31 0.16 0.23,,\n"
    done = table(
        run,
        CLEAN + hard + "\nbernoulli,1.2,0.4,,\nbernoulli,0.7,0.4,,,7\n",
        "--time-limit",
        1,
        digits=25,
    )
    assert done.status == 2
    assert [row["status"].partition(":")[0] for row in rows(done.out)] == ["ok"] * 4 + [
        "out of reach"
    ] + ["bad input"] * 2
    assert [line.split(": ")[1] for line in done.err.splitlines()] == ["line 6", "line 8", "line 9"]
    assert ends(rows(done.out)[4]).digits >= 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("discount", "discont"), "did you mean discount"),
        (CLEAN.replace("discount", "THETA1"), "twice"),
        (CLEAN.splitlines()[0], "no cases"),
        ("discount,0.9,,\n" + CLEAN, "line 1: discount stands above the header"),
        ("bernoulli,0.7,0.4\n", "no header"),
        (CLEAN + 'normal,"1,0\n', "line 6"),
        ("family;theta1;theta2\nnormal;0,5;1.000\n", "ambiguous"),
        ('family,theta1,theta2\nnormal,0.5,"1,000"\n', "ambiguous"),
        ("family,theta1,theta2,quantity,lower,upper,format\nnormal,1,0,L,0.2,0.3,2\n", "format 1"),
    ],
)
def test_unreadable_files(run, content, cause):
    done = table(run, content)
    assert done.status == 2
    assert cause in done.err


def test_kept_columns_pass_through_as_text(run):
    notes = ["007", "=1+1", "-2+3", "@x", "a,b", "0,5", "-3"]
    content = "Note;family;theta1;theta2\n" + "".join(f"{note};normal;0,5;0\n" for note in notes)
    found = [row["Note"] for row in rows(table(run, content, "--keep", "Note").out)]
    assert found == ["007", "'=1+1", "'-2+3", "'@x", "a,b", "0,5", "-3"]


def test_inputs_as_doubles(run):
    content = "family,theta1,theta2\nbernoulli,0.5,0.50001\ncategorical,0.1 0.2 0.7,0.7 0.1 0.2\n"
    exact, double = (table(run, content, "--inputs", mode).out for mode in ("exact", "double"))
    first, second = rows(exact)[0], rows(double)[0]
    assert second["theta2"] == (0.50001).hex()
    assert 1e-12 < abs(float(first["double"]) / float(second["double"]) - 1) < 1e-10
    assert table(run, double).out == double


def test_a_grid(run):
    axes = (
        "--grid",
        "family=normal",
        "--grid",
        "theta1=0.5..1 by 0.25, 4/3",
        "--grid",
        "theta2=0,0.1",
    )
    printed = json.loads(run("table", *axes, "--quantity", "overshoot", "--jobs", 1, "--json").out)
    cases = keener.grid(
        family="normal", theta1=[0.5, "0.75", 1, Fraction(4, 3)], theta2=np.array([0, 0.1])
    )
    assert [ends(row) for row in printed["rows"]] == [
        ends(row) for row in keener.table(cases, "overshoot").rows
    ]
    assert len(printed["rows"]) == 8


def test_the_shipped_tables_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "tables" / "regenerate.py", tmp_path], check=True)
    shipped = {path.name: path.read_text() for path in (ROOT / "tables").glob("*.csv")}
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == shipped
    assert len(shipped) == 3


def test_a_users_column_is_never_taken_for_one_of_ours(run):
    content = "method,family,theta1,theta2\nmine,normal,1,0\n"
    assert "--keep" in table(run, content).err
    assert "rename" in table(run, content, "--keep", "method").err


def test_a_row_with_a_stray_cell_stays_bad(run):
    written = table(run, "family,theta1,theta2,discount\nbernoulli,0.7,0.4,0,9\n").out
    assert table(run, written) == (
        2,
        written,
        "keener: line 2: bad input: '9' stands under no column name\n",
    )


def test_a_bad_case_in_python_does_not_stop_the_rest():
    found = keener.table(
        keener.grid(family="normal", theta1=[1, "one"], theta2=0, sd=float("nan")), "index"
    )
    assert [line for line, _ in found.faults] == [2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--grid", "theta1=0.6..0.9"], "needs a step"),
        (["--grid", "theta1=1", "--output", "t.xlsx"], ".csv"),
    ],
)
def test_grids_and_outputs_that_would_mislead(run, options, cause):
    done = run(
        "table", "--quantity", "index", "--grid", "family=normal", "--grid", "theta2=0", *options
    )
    assert done.status == 2
    assert cause in done.err


@pytest.mark.parametrize("hurry", [{"time_limited": True}, {"needs": 100.0}])
def test_a_row_is_plainly_ok_only_if_it_is_the_same_every_time(hurry, monkeypatch):
    (calm,) = keener.table([THREE], "index", digits=3).rows
    choose = choosing.choose
    monkeypatch.setattr(choosing, "choose", lambda *given: choose(*given)._replace(**hurry))
    (hurried,) = keener.table([THREE], "index", digits=3).rows
    assert (calm["status"], hurried["status"][:7]) == ("ok", "ok, but")
    assert hurried["lower"] == calm["lower"]


@pytest.mark.parametrize("prefix", ["", "A.", "B."])
def test_a_fault_names_the_column_as_the_row_has_it(prefix):
    row = {f"{prefix}family": "bernoulli", f"{prefix}theta1": 2, f"{prefix}theta2": 0.5}
    assert keener.table([row], "index").rows[0]["status"].startswith(f"bad input: {prefix}theta1:")
