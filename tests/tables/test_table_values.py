"""Tables with decimals, and tables as DataFrames."""

import math
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from support import EVERYDAY, THREE, simple

import keener
from keener import Bernoulli, Normal
from keener.tables.entries import Request, _rounded

NORMAL = "table", "--grid", "family=normal", "--grid", "theta1=0.002,1", "--grid", "theta2=0"
ENDLESS = {"A": Bernoulli(0.5, 0.5), "B": simple("2/3"), "prior": 0.5}


@pytest.mark.parametrize("places", [0, 3, 9, 25])
def test_decimals_are_the_rounding_of_the_true_value(places):
    arms = [EVERYDAY.A, Normal(0.002, 0), simple("2/3")]
    for arm, row in zip(arms, keener.table(arms, "index", decimals=places).rows, strict=True):
        truth = keener.index(arm, digits=40)
        lower, upper = Fraction(row["lower"]), Fraction(row["upper"])
        assert (row["value"], row["status"]) == (f"{truth:.{places}f}", "ok")
        assert lower < truth < upper == lower + Fraction(1, 10**places)


def test_exact_ties_go_to_even_and_infinity_stays():
    rows = keener.table([Bernoulli(0.125, 0), Bernoulli(0.375, 0)], "index", decimals=2).rows
    assert [row["value"] for row in rows] == ["0.12", "0.38"]
    (row,) = keener.table([ENDLESS], "risk", decimals=2).rows
    assert [row[column] for column in ("value", "lower", "status")] == ["inf", "inf", "ok"]


@pytest.mark.parametrize(
    ("lower", "upper", "digits", "places", "expected"),
    [
        ("0.1249", "0.1251", None, 2, ""),
        ("0.1249", "0.1251", 2, None, ""),
        ("0.124999999999999999", "0.125000000000000001", None, 2, ""),
        ("0.125", "0.125" + "0" * 32 + "1", 2, None, "0.125"),
        ("0.374" + "9" * 32, "0.375", None, 2, "0.375"),
        ("-0.001", "0.002", None, 2, "0.00"),
        ("25532", "25533", 3, None, "2.55e+4"),
        ("25532", "25532.1", 5, None, "25532"),
        ("0", "0", 5, None, "0"),
    ],
)
def test_only_proved_digits_are_written(lower, upper, digits, places, expected):
    value = keener.Enclosure(Fraction(lower), Fraction(upper))
    assert _rounded(value, Request((), "", "index", digits, places, 1)) == expected


def test_a_rounding_out_of_reach_is_left_empty():
    weak = keener.Categorical([0.3, 0.3, 0.4], [0.28, 0.31, 0.41])
    table = keener.table([weak], "index", decimals=200, time_limit=0.3)
    (row,) = table.rows
    assert row["value"] == ""
    assert table.faults[0][1].startswith("out of reach: the rounding to 200 decimals is not proved")
    assert 0.00095 < float(row["lower"]) < float(row["upper"]) < 0.00097


def test_digits_and_decimals_together():
    (row,) = keener.table([EVERYDAY.A], "index", digits=12, decimals=3).rows
    assert row == keener.table([EVERYDAY.A], "index", digits=12).rows[0] | {"value": "0.143"}


def test_a_journal_keeps_goals_apart(tmp_path):
    for goal in [{"digits": 3}, {"decimals": 3}, {"decimals": 0}, {"digits": 3, "decimals": 4}] * 2:
        resumed = keener.table([THREE], "index", journal=tmp_path / "j", **goal)
        assert resumed == keener.table([THREE], "index", **goal)
    assert (tmp_path / "j").read_text().count("quantity") == 4


def test_a_table_with_decimals_is_read_again(run):
    asked = "--quantity", "index", "--quantity", "overshoot", "--decimals", 7
    assert run(*NORMAL, *asked, "--jobs", 2, "--output", "t.csv").status == 0
    written = Path("t.csv").read_text()
    assert run(*NORMAL, *asked, "--jobs", 1, "--json").json["rows"][2]["value"] == "0.2801851"
    assert keener.check("t.csv", 0, atol="5e-8").counts == {"within": 12}
    assert "value" not in keener.table("t.csv", "index", digits=3).columns
    Path("t.csv").write_text(written.replace(",0.2801851,", ",0.2801852,"))
    wrong = [v for v in keener.check("t.csv", 0, atol="5e-8").verdicts if v.outcome != "within"]
    assert [(verdict.line, verdict.column) for verdict in wrong] == [(4, "value")]


def test_a_kept_column_named_value_stays_the_users(tmp_path):
    cases = [{"A": Normal(1, 0), "value": "mine"}]
    table = keener.table(cases, "index", digits=4, keep=["value"])
    assert table.rows[0]["value"] == table.to_pandas().value[0] == "mine"
    assert "$0.2802$" in table.to_latex()
    (tmp_path / "t.csv").write_text(table.to_csv())
    assert keener.check(tmp_path / "t.csv", 1e-3, keep=["value"])
    with pytest.raises(keener.InputError, match="rename"):
        keener.table(cases, "index", decimals=4, keep=["value"])


def test_a_frame_has_numbers_as_numbers():
    cases = keener.grid(id="007", family="binomial", theta1=["3%", "2/3", 2], theta2=0.5, trials=2)
    frame = keener.table(cases, "kl_12", digits=30, keep=["id"]).to_pandas()
    assert frame.theta1.tolist() == [0.03, 2 / 3, 2]
    assert (frame.id[0], frame.family[0], frame.trials.dtype) == ("007", "binomial", "int64")
    truth = keener.constants(keener.Binomial("2/3", 0.5, 2)).kl_12
    lower, upper = float(frame.lower[1]), float(frame.upper[1])
    assert Fraction(lower) < truth < Fraction(upper)
    assert upper == math.nextafter(lower, 1)
    assert frame.value[1] == frame.double[1] == float(truth)
    assert frame[["value", "lower", "upper", "double"]].loc[2].isna().all()


def test_a_frame_keeps_walks_as_text_and_can_be_checked():
    cases = [{"walk": "exp(1) - exp(0.9)", "percentile": 99}, {"walk": "lattice(1:1/4 -1:3/4)"}]
    frame = keener.table(cases, "max_mean", decimals=6).to_pandas()
    assert (frame.percentile[0], frame.walk[0]) == (0.99, "exp(1) - exp(0.9)")
    assert frame.value.tolist() == [9, 0.5]
    assert keener.check(frame, 0, atol="5e-7")
    assert keener.table([ENDLESS], "risk").to_pandas().lower[0] == math.inf


@pytest.mark.parametrize("digits", [1, 3, 8])
def test_an_edited_row_keeps_its_value(digits):
    arms = [Normal(Fraction(k, 10), 0) for k in range(1, 31)]
    table = keener.table(arms, "overshoot", digits=digits)
    for row in table.rows:
        row["family"] = "Gauss"
    for arm, value in zip(arms, table.to_pandas().value, strict=True):
        truth = keener.constants(arm, digits=20).overshoot
        assert value in (float(f"{truth:.{digits}g}"), float(f"{truth:.{digits + 1}g}"))
        assert f"${value}" in table.to_latex()


@pytest.mark.parametrize(
    ("lower", "upper", "value", "shown"),
    [
        ("0.3745", "0.3755", 0.375, "0.375"),
        ("0.3735", "0.3745", 0.37, "0.37"),
        ("-0.9955", "-0.9945", -0.995, "-0.995"),
        ("0.9995", "1.005", 1, "1.0"),
        ("0.374", "0.377", 0.3755, r"0.38 \pm 6 \times 10^{-3}"),
        ("0", "0", 0, "0"),
        ("inf", "inf", math.inf, r"\infty"),
    ],
)
def test_every_ok_row_has_a_value_with_all_its_digits(lower, upper, value, shown):
    table = keener.table([Normal(1, 0)], "index", digits=2)
    table.rows[0].update(lower=lower, upper=upper)
    assert table.to_pandas().value[0] == value
    assert f"\n${shown}$ " in table.to_latex()


def test_a_frame_needs_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(keener.InputError, match="pip install pandas"):
        keener.table([Normal(1, 0)], "index").to_pandas()
