"""What cells, shorthand and Python objects are taken to mean."""

import csv
import itertools
import math
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy
from support import EVERYDAY, simple

import keener
from keener import Categorical, InputError, Lattice, Normal, Problem
from keener.formats.cells import case_of
from keener.formats.objects import axis_values
from keener.formats.sheet import sheet_of
from keener.formats.values import arm_from_words

COUNTS = "family,theta1,theta2,normalize\n"
WALKS = {"A": simple("2/3"), "B": simple("4/5"), "prior": 0.5}
TWO_ARMS = "A.family,A.theta1,A.theta2,B.family,B.theta1,B.theta2"
TWO_WALKS = "bernoulli,2/3,1/3,bernoulli,4/5,1/5"


@pytest.fixture
def read(tmp_path):
    """Each row's arm A, or the message that refuses it."""

    def arms(content):
        (tmp_path / "c.csv").write_bytes(content.encode())
        return [arm_of(row) for row in sheet_of(tmp_path / "c.csv").rows]

    return arms


def arm_of(row):
    try:
        return row.fault or case_of(row.cells).problem.A
    except InputError as error:
        return str(error)


def counts(*theta1):
    return Categorical(theta1, [1] * len(theta1), normalize=True)


@pytest.mark.parametrize(
    ("cell", "arm"),
    [
        ("50,30", counts(50, 30)),
        ("50, 30, 20", counts(50, 30, 20)),
        ("50,300,200", counts(50, 300, 200)),
        ("0.2,0.3, 0.5", counts(2, 3, 5)),
        ("2,5 7,5", counts(1, 3)),
        ("2,5;7,5", counts(1, 3)),
        ("0,05 0,95", counts(5, 95)),
        ("1,200 0,5", counts(12, 5)),
        ("1,000,000 2,000,000", counts(1, 2)),
        ("[0.25, 0.75]", counts(1, 3)),
        ("['1/4', '3/4']", counts(1, 3)),
        ("c(1, 3)", counts(1, 3)),
    ],
)
def test_commas_in_a_list(read, cell, arm):
    ones = " ".join("1" * len(arm.theta1))
    assert read(f'{COUNTS}categorical,"{cell}",{ones},true\n') == [arm]


@pytest.mark.parametrize(
    "cell", ["1,200 3,400", "1,000,2,000", "0,25,0,75", "50,30, 20", "1 000 2 000", "1\u202f200 3"]
)
def test_an_ambiguous_list_is_refused(read, cell):
    (message,) = read(f'{COUNTS}categorical,"{cell}",1 1,true\n')
    assert "is ambiguous: write " in message


@pytest.mark.parametrize(
    ("delimiter", "theta1", "theta2", "meant"),
    [
        (",", "1,125", "0", None),
        (",", "1,125", "0.5", None),
        (",", "1,125", "0,5", "1.125"),
        (",", "1.125", "0", "1.125"),
        (",", "1.125", "0,5", None),
        ("\t", "1,125", "0", None),
        (";", "1,125", "0", "1.125"),
        (";", "1,125", "0.5", None),
        (";", "1.125", "0", None),
        (";", "1.125", "0.5", "1.125"),
        (";", "1.125E+00", "0", "1.125"),
        (";", "1.125,5", "0", "1125.5"),
        (",", "1,125.5", "0", "1125.5"),
    ],
)
def test_three_digits_after_a_mark(read, delimiter, theta1, theta2, meant):
    content = f'family|theta1|theta2\nnormal|"{theta1}"|"{theta2}"\n'.replace("|", delimiter)
    (found,) = read(content)
    if meant:
        assert found == Normal(meant, theta2)
    else:
        assert "write 1125 or 1.1250" in found


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_row_never_changes_how_another_is_read(read, delimiter):
    header = COUNTS.replace(",", delimiter)
    lines = [
        line.replace("|", delimiter) + "\n"
        for line in (
            'normal|"0,5"|0',
            "normal|0.5|0",
            'normal|"1,125"|0',
            "normal|1.125|0",
            'categorical|"50,30"|"20,35"|true',
            '"1"|normal|1|0|NA',
        )
    ]
    for one, other in itertools.permutations(lines, 2):
        assert read(header + one + other) == read(header + one) + read(header + other)


def test_a_refused_row_stays_refused_in_the_written_table_until_it_is_mended(read):
    assert "ambiguous" in read(f"{COUNTS}normal,1.000,0\n".replace(",", ";"))[0]
    written = (
        "family,theta1,theta2,quantity,lower,upper,status,format\n"
        "normal,{},0,index,,,bad input: theta1: '1.000' is ambiguous: write 1000 or 1.0000,1\n"
    )
    assert "ambiguous" in read(written.format("1.000"))[0]
    assert read(written.format("1.0000")) == [Normal(1, 0)]


@pytest.mark.parametrize(
    "cell", ["2:1/4,-3:3/4", "2:0,25 -3:0,75", "2:0,25, -3:0,75", "{2: 0.25, -3: 0.75}"]
)
def test_commas_in_steps(read, cell):
    assert read(f'family,steps\nlattice,"{cell}"\n') == [Lattice({2: 0.25, -3: 0.75})]


@pytest.mark.parametrize(
    ("words", "arm"),
    [
        ("normal 0, 1,000,000 sd = 1.2", Normal(0, 10**6, 1.2)),
        ("categorical 50,30 1,1, normalize=true", counts(50, 30)),
        ("categorical 0.25; 0.75 0.5;0.5", counts(1, 3)),
        ("lattice steps=2:1/4,-3:3/4 mirrored=true", Lattice({2: 0.25, -3: 0.75}).mirror()),
    ],
)
def test_commas_in_shorthand(words, arm):
    assert arm == Problem.from_dict({"A": arm_from_words(words)}).A


@pytest.mark.parametrize(
    "words",
    [
        "normal 1,1 0,2",
        "normal 0 1 sd=1,2",
        "categorical 0,25;0,75 0,5;0,5",
        "lattice 2:0,25 -3:0,75",
    ],
)
def test_shorthand_has_no_decimal_comma(words):
    with pytest.raises(InputError, match="decimals take a point"):
        arm_from_words(words)


def test_commas_in_a_grid():
    assert axis_values("1,2, 0.5..1 by 0.5", "theta1") == ["1", "2", "0.5", "1"]
    assert axis_values("0.5..1 by 0.5; 2.5", "theta1") == ["0.5", "1", "2.5"]
    with pytest.raises(InputError, match="decimals take a point"):
        axis_values("0,5; 2,5", "theta1")
    for line in ("0,05", "1,000", "0,5,0,6", "0,5, 0,6"):
        with pytest.raises(InputError, match="ambiguous"):
            axis_values(line, "A_theta1")
    split = keener.grid(family="categorical", theta1=["50", "30"], theta2="20", normalize=True)
    assert all("expected a list" in arm_of(row) for row in sheet_of(split).rows)


def test_between_spaces_no_cell_may_be_left_out(read):
    assert "write NA" in read("family theta1 theta2 sd discount\nnormal 1 0  0.9\n")[0]
    assert read("The family and discount\n family  theta1  theta2 \n normal  1D0  0 \n") == [
        Normal(1, 0)
    ]


def test_row_names_are_kept(tmp_path):
    (tmp_path / "c").write_text('"family" "theta1" "theta2"\n"small shift" "normal" 1 0\n')
    frame = pd.DataFrame({"family": "normal", "theta1": 1, "theta2": 0}, index=["small shift"])
    for cases in (tmp_path / "c", frame):
        (row,) = keener.table(cases, "index", digits=5).rows
        assert (row["row"], row["status"]) == ("small shift", "ok")


def test_a_long_field(read):
    limit, masses = csv.field_size_limit(), " ".join(["0.00025" + "0" * 40] * 4000)
    (arm,) = read(f"{COUNTS}categorical,{masses},{masses}\n")
    assert (len(arm.theta1), csv.field_size_limit()) == (4000, limit)


def test_underscores_in_column_names(read):
    assert read("A_family,a_theta1,A theta2\nnormal,1,0\n") == [Normal(1, 0)]
    with pytest.raises(InputError, match="twice"):
        read("A_family,A.family,A_theta1\nnormal,normal,1\n")


LABELLED = Categorical([5, 3, 0], [1, 2, 4], labels=["a", "b", "c"], normalize=True)


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_labelled_masses_are_paired_by_label(kind):
    laws = {"theta1": kind({"a": 5, "b": 3}), "theta2": kind({"c": 4, "b": 2, "a": 1})}
    assert Categorical(**laws, normalize=True) == LABELLED
    assert Categorical(**laws, labels="c b a".split(), normalize=True).theta1[0] == 0  # noqa: SIM905
    (row,) = sheet_of([{"family": "categorical", **laws, "normalize": np.True_}]).rows
    assert arm_of(row) == LABELLED


def test_labels_of_pandas():
    first, second = pd.Series([2, 2, 1]).value_counts(), pd.Series([1, None, 1, 2]).value_counts()
    arm = Categorical(first, second, normalize=True)
    assert (arm.labels, arm.theta1) == (("2", "1"), arm.theta2[::-1])
    frame = pd.DataFrame({"p": [5, 3, 0], "q": [1, 2, 4], "name": list("abc")})
    assert Categorical(frame.p, frame.q, normalize=True).labels is None
    assert Categorical(frame.p, [1, 2, 4], frame.name, normalize=True) == LABELLED
    shuffled = frame.iloc[::-1].set_axis([7, 8, 9]).iloc[::-1]
    assert Categorical(shuffled.p, shuffled.q, shuffled.name, normalize=True) == LABELLED
    assert Lattice(pd.Series([0.75, 0.25], index=[-3, 2])) == Lattice({2: 0.25, -3: 0.75})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (({"a": 1, "b": 2}, [2, 1]), "one is a list"),
        (({"a": 1, "b": 2}, {"b": 1, "a": 2}, ["a", "x"]), "'b' has a mass"),
        ((pd.Series([1, 2], index=["a", "a"]), {"a": 1}), "different names"),
    ],
)
def test_masses_that_cannot_be_paired(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Categorical(*arguments, normalize=True)


def test_a_frames_index_counts_as_columns():
    frame = pd.DataFrame(
        {
            "family": "bernoulli",
            "theta1": np.float32(0.7),
            "theta2": 0.4,
            "discount": [0.5, 0.9],
            "trials": pd.array([None, None], dtype="Int64"),
        }
    )
    expected = [Problem(EVERYDAY.A, discount=beta) for beta in (0.5, 0.9)]
    for form in (
        frame,
        frame.set_index("discount"),
        frame.set_index(["theta1", "discount"]),
        frame.set_index("discount", drop=False, append=True),
    ):
        assert [case_of(row.cells).problem for row in sheet_of(form).rows] == expected
    with pytest.raises(InputError, match="differ"):
        sheet_of(frame.rename_axis("discount"))


def test_a_case_from_python_means_what_the_library_would_read():
    with mpmath.workdps(200):
        long = mpmath.sqrt(2)
    tiny = np.longdouble(1) / 3e300
    for value in (2 / 3, 0.1 + 0.2, np.exp(-0.01), long, tiny, sympy.Float(1 - 2**-53)):
        (row,) = sheet_of([{"family": "normal", "theta1": value, "theta2": 0}]).rows
        assert arm_of(row) == Normal(value, 0)


def test_computed_masses_are_rescaled():
    first, second = np.random.default_rng(0).dirichlet([1] * 6, size=2)
    assert sum(map(Fraction, first)) != 1
    arm = Categorical(first, second)
    assert sum(arm.theta1) == 1
    assert all(
        abs(mass / Fraction(x) - 1) < 1e-15 for mass, x in zip(arm.theta1, first, strict=True)
    )
    (row,) = sheet_of([{"family": "categorical", "theta1": first, "theta2": second}]).rows
    assert arm_of(row) == arm
    assert sum(Categorical(first.astype("float32"), second).theta1) == 1
    with pytest.raises(InputError, match="sum to"):
        Categorical(first * (1 + 1e-12), second)


def test_floats_mean_the_same_in_a_table_as_in_the_library():
    cases = [
        Categorical([2 / 3, 1 - 2 / 3], [1 / 3, 2 / 3]),
        {"family": "bernoulli", "theta1": 2 / 3, "theta2": 1 - 2 / 3},
        {"family": "categorical", "theta1": [2 / 3, 1 - 2 / 3], "theta2": "1/3 2/3"},
        {"family": "bernoulli", "theta1": 2 / 3, "theta2": Fraction(1 / 3)},
    ]
    rows = keener.table(cases, "up_strict", decimals=1).rows
    assert [row["value"] for row in rows] == ["3.0", "3.0", "3.0", "2.0"]
    (row,) = keener.table(cases[1:2], "up_strict", decimals=1, inputs="double").rows
    assert row["theta2"] == (1 - 2 / 3).hex()


def test_a_value_under_judgement_keeps_its_error():
    case = {"A": simple("4/5"), "index": math.nextafter(0.45, 1)}
    assert keener.check([case], 1e-17).counts == {"outside": 1}
    assert keener.index(simple("4/5")) < case["index"]


@pytest.mark.parametrize("style", ["{!r}", "{:.15g}", "{:.17g}", "{:.18e}"])
def test_a_printed_double_is_ambiguous_where_ties_count(style, tmp_path):
    path = tmp_path / "c.csv"
    path.write_text(
        f"family,theta1,theta2\nbernoulli,{style.format(2 / 3)},{style.format(1 / 3)}\n"
    )
    epoch, index = keener.table(path, ["up_strict", "index"], decimals=3).rows
    plain, exact = epoch["status"].rpartition("write ")[2].split(" or ")
    assert (plain, Fraction(exact), index["value"]) == ("2/3", Fraction(epoch["theta1"]), "0.167")
    assert keener.table(path, "up_strict", decimals=3, inputs="double").faults == []
    path.write_text(keener.table(path, "index", decimals=3).to_csv())
    assert keener.table(path, "up_strict", decimals=3).faults == []


@pytest.mark.parametrize(
    ("columns", "cells", "quantity", "is_refused"),
    [
        ("family,theta1,theta2", "bernoulli,0.6000000000000001,0.5", "up_strict", False),
        ("family,theta1,theta2", "bernoulli,0.75,0.25000000000000000000001", "up_strict", False),
        ("family,theta1,theta2", "bernoulli,0.97,0.030000000000000027", "tie[2]", True),
        ("family,theta1,theta2", "bernoulli,0.7,0.30000000000000004D+00", "tie[2]", True),
        ("walk", "exp(1) - exp(0.30000000000000004)", "max_mean", False),
        ("walk", "exp(1/0.3) - 0.30000000000000004", "max_mean", True),
        ("walk,tail_at", "lattice(0.1:0.4 -0.1:0.6),0.7999999999999999", "max_tail", True),
        (f"{TWO_ARMS},prior", f"{TWO_WALKS},0.6000000000000001", "risk", False),
        (f"{TWO_ARMS},prior,rule", f"{TWO_WALKS},0.6000000000000001,myopic", "risk", True),
    ],
)
def test_which_rows_are_ambiguous(columns, cells, quantity, is_refused, tmp_path):
    (tmp_path / "c.csv").write_text(f"{columns},{quantity}\n{cells},1\n")
    (row,) = keener.table(tmp_path / "c.csv", quantity, digits=3).rows
    assert ("is ambiguous" in row["status"], row["status"] == "ok") == (is_refused, not is_refused)
    assert ("bad input" in keener.check(tmp_path / "c.csv", 0.1).counts) == is_refused


@pytest.mark.parametrize(("delimiter", "value"), [(",", ""), (";", "0.315")])
def test_two_points_in_one_cell_are_not_one_number(delimiter, value, tmp_path):
    (tmp_path / "c.csv").write_text(f'walk{delimiter}tail_at\nexp(1) - exp(0.9){delimiter}"10,5"\n')
    assert keener.table(tmp_path / "c.csv", "max_tail", decimals=3).rows[0]["value"] == value


def test_a_count_with_three_digits_after_a_mark(read):
    assert keener.Binomial(0.03, 0.031, "10,000").trials == 10_000
    with pytest.raises(InputError, match=r"write 10000 or 10$"):
        keener.Binomial(0.03, 0.031, "10.000")
    (arm,) = read("family,theta1,theta2,trials\nbinomial,0.030,0.031,10.000\n")
    assert arm.trials == 10
    (arm,) = read('family,theta1,theta2,trials\nbinomial,0.030,0.031,"10,000"\n')
    assert arm.trials == 10_000


def test_a_threshold_column_beside_a_risk():
    def row(quantity, keep=(), **more):
        return keener.table([WALKS | more], quantity, digits=6, keep=keep).rows[0]

    assert "name it policy_threshold" in row("risk", threshold=0.1)["status"]
    assert row("risk", policy_threshold=0.1, threshold=0.5)["lower"][:7] == "7.06944"
    assert row("risk", keep=["threshold"], threshold=0.1)["lower"] == row("risk")["lower"]
    assert row("threshold", threshold=0.1)["status"] == "ok"
    judged = keener.check([WALKS | {"threshold": 0.1, "risk": 7.06944}], 1e-4)
    assert "name its column policy_threshold" in repr(judged)


@pytest.mark.parametrize(
    ("quantity", "column", "value"),
    [
        ("risk", "history", [("A", 1)]),
        ("risk", "state", "theta1"),
        ("risk", "percentile", 95),
        ("threshold", "pulls", 5),
        ("up_weak", "smooth", 0.1),
        ("up_strict", "state", "theta2"),
        ("overshoot", "state", "theta2"),
        ("f1_jump", "policy_threshold", 0.1),
        ("f1_jump", "rule", "myopic"),
    ],
)
def test_a_column_that_would_change_the_answer_is_not_passed_over(quantity, column, value):
    case = WALKS | {column: value}
    assert keener.table([case], quantity).faults[0][1].startswith(f"bad input: {column}: ")
    assert keener.check([case | {quantity: 1}], 0.1).counts == {"bad input": 1}


def test_a_column_that_cannot_bear_on_a_value_or_says_what_it_assumes():
    case = WALKS | {"rule": "Optimal", "smooth": 0, "state": 1, "policy_threshold": 0.1}
    assert keener.table([case], ["threshold", "index", "up[1]", "overshoot"], digits=3).faults == []
    (row,) = keener.table([WALKS | {"prior": 0.6}], "bayes_risk", decimals=4).rows
    assert row["value"] == "2.1333"


def test_a_history_of_pairs_in_a_case():
    (row,) = keener.table([WALKS | {"history": [("A", 1), ("B", 1.0)]}], "posterior").rows
    assert Fraction(row["lower"]) <= Fraction(8, 9) <= Fraction(row["upper"])


def test_a_kept_cell_is_read_as_it_stands(run):
    Path("c.csv").write_bytes(b'note,family,theta1,theta2\n"a\rb ",normal,1,0\nNA,normal,1,0\n')
    assert [row.cells["note"] for row in sheet_of("c.csv", ["note"]).rows] == ["a\rb ", "NA"]
