from pathlib import Path

import pytest
from matplotlib import pyplot
from support import EVERYDAY, ROOT, simple

import keener

EXAMPLE = ROOT / "examples" / "bernoulli.toml"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_the_risk_curve_marks_the_threshold():
    best, other, mark = keener.plot_risk(keener.Problem(simple("2/3"), simple("4/5")), "1/3").lines
    assert mark.get_xdata()[0] == pytest.approx(27 / 37)
    middle = list(best.get_xdata()).index(0.5)
    assert (best.get_ydata()[middle], other.get_ydata()[middle]) == pytest.approx(
        (145 / 72, 55 / 18)
    )


def test_the_threshold_against_a_parameter():
    (line,) = keener.plot_threshold(EVERYDAY, "a.THETA1", [0.4, 0.7]).lines
    assert list(line.get_ydata()) == pytest.approx([1, 0.6315243])


def test_the_enclosure_closes():
    for line in keener.plot_convergence(EVERYDAY.A).lines:
        assert line.get_ydata()[0] > 1e-3 > 1e-11 > line.get_ydata()[-1] > 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["risk", EXAMPLE, "--discount", 0.5],
        ["threshold", EXAMPLE, "--against", "c1", "--values", "1..3"],
        ["convergence", "-A", "normal 1 0"],
        ["errors", ROOT / "examples" / "blastn-2.12.csv", "--rtol", 0.01],
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_command_writes_a_picture(run, arguments):
    assert run("plot", *arguments, "--output", "p.png").status == 0
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_refusals(run):
    blind = "-A", "bernoulli 0.5 0.5", "-B", "bernoulli 2/3 1/3"
    assert "infinite" in run("plot", "risk", *blind, "--output", "p.png").err
    assert run("plot", "risk", EXAMPLE, "--output", "p.toml").status == 2
    assert run("plot", "threshold", EXAMPLE, "--against", "c3", "--output", "p.png").status == 2
    assert run("plot", "convergence", "-A", "gamma 1 2 3", "--output", "p.png").status == 2
