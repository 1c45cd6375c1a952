"""How results read, in text, Jupyter, LaTeX and pandas."""

from fractions import Fraction

import pytest
from support import EVERYDAY, simple

import keener

COINS = keener.Problem(simple("2/3"), simple("4/5"))


@pytest.fixture(scope="module")
def comparison():
    return keener.compare(COINS, 0.6, ["optimal", "myopic", "1/3"])


def test_an_exact_value_prints_as_a_fraction():
    threshold = keener.threshold(COINS)
    assert (str(threshold), f"{threshold:>7}", threshold._repr_latex_()) == (
        "27/37",
        "  27/37",
        "$27/37$",
    )
    assert (f"{threshold:.3f}", threshold.show(3)) == ("0.730", "0.730 ± 3e-4")
    assert str(keener.index(simple("4/5"))) == "0.45"
    assert "±" in str(keener.threshold(EVERYDAY))


def test_a_comparison_goes_to_latex(comparison):
    latex = comparison.to_latex(label="tab:rules")
    assert r"myopic & $2.667$ & $0.533$ & $1.111$ & $5.000$ \\" in latex
    assert r"prior $3/5$" in latex and r"\label{tab:rules}" in latex
    assert r"\pm" in comparison.to_latex(decimals=200)
    assert keener.Enclosure(Fraction(99995), Fraction(100005))._repr_latex_() == r"$100000 \pm 5$"


def test_a_comparison_goes_to_pandas(comparison):
    myopic = comparison.to_pandas().loc["myopic"]
    assert myopic.risk == pytest.approx(8 / 3) and myopic.f2 == pytest.approx(5)
    assert Fraction(myopic.regret_lower) < Fraction(8, 15) < Fraction(myopic.regret_upper)
    assert myopic.regret_upper - myopic.regret_lower < 1e-7


def test_the_command_writes_a_comparison_for_a_paper(run, tmp_path):
    arms = "-A", "bernoulli 2/3 1/3", "-B", "bernoulli 4/5 1/5"
    path = tmp_path / "rules.tex"
    assert (
        run("compare", *arms, "--prior", "0.6", "--decimals", "2", "--latex", str(path)).status == 0
    )
    assert "optimal & $2.13$ & $0.00$" in path.read_text(encoding="utf-8")


def test_a_table_shows_in_jupyter_with_its_text_as_text():
    cases = [{"family": "bernoulli", "theta1": 0.8, "theta2": 0.2, "note": "<b>"}] * 61
    html = keener.table(cases, "index", decimals=3, keep=["note"])._repr_html_()
    assert html.count(">0.450</td>") == html.count("&lt;b&gt;") == 60
    assert "60 of 61 rows" in html


def test_the_regret_is_drawn():
    (myopic, *_) = keener.plot_risk(COINS, rules=["myopic"], regret=True).get_lines()
    prior, regret = myopic.get_xdata()[30], myopic.get_ydata()[30]
    truth = keener.risk(COINS, prior, rule="myopic").regret
    assert regret == pytest.approx(float(truth.mid), rel=1e-2) and regret > 0.05
