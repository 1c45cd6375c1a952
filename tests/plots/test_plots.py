import itertools
import math
import re
from fractions import Fraction
from pathlib import Path

import pytest
from matplotlib import pyplot
from support import EVERYDAY, ROOT, simple

import keener
from keener.plots import drawing, threshold
from keener.plots import threshold as discounts
from keener.plots.threshold import Abscissa

EXAMPLE = ROOT / "examples" / "bernoulli.toml"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_the_risk_curve_marks_the_threshold():
    best, other, mark = keener.plot_risk(keener.Problem(simple("2/3"), simple("4/5")), "1/3").lines
    assert mark.get_xdata()[0] == pytest.approx(27 / 37)
    at_half = [dict(line.get_xydata())[0.5] for line in (best, other)]
    assert at_half == pytest.approx([145 / 72, 55 / 18])


def test_several_rules_in_one_picture():
    problem = keener.Problem(simple("2/3"), simple("4/5"))
    ax = keener.plot_risk(problem, "1/3", rules=["Thompson", "optimal", "myopic", "1/3"])
    labels = ["optimal rule", "threshold 1/3", "Thompson sampling", "myopic rule", "ξ* ≈ 0.7297"]
    assert ax.get_legend_handles_labels()[1] == labels
    assert [line.get_linestyle() for line in ax.lines[:4]] == ["-", "None", "-", "None"]
    risk = keener.risk(problem, 0.5, rule="thompson").risk
    assert dict(ax.lines[2].get_xydata())[0.5] == pytest.approx(float(risk), rel=1e-3)


def test_a_wide_enclosure_is_a_band_with_no_line():
    ax = drawing.axes(None, "x", "y")
    ends = [("1", "1.0001"), ("2", "3"), ("4", "4")]
    values = [keener.Enclosure(*map(Fraction, pair)) for pair in ends]
    drawing.band(ax, [0, 1, 2, 3], [*values, keener.Enclosure(Fraction(1), math.inf)], "red")
    drawn = [not math.isnan(y) for y in ax.lines[0].get_ydata()]
    assert drawn == [True, False, True, False]
    assert ax.collections[0].get_paths()[0].contains_point((1, 2.9))


@pytest.mark.parametrize(
    ("lower", "upper", "label"),
    [
        ("0.85062", "0.85063", "ξ* ≈ 0.8506"),
        ("0.8506", "0.8509", "ξ* ≈ 0.851"),
        ("0.8504", "0.8506", "ξ* in [0.8504, 0.8506]"),
        ("0.83", "0.9776", "ξ* in [0.83, 0.9776]"),
    ],
)
def test_the_label_of_the_threshold_has_only_proved_digits(lower, upper, label):
    ax = drawing.axes(None, "x", "y")
    drawing.mark_threshold(ax, keener.Enclosure(Fraction(lower), Fraction(upper)))
    assert ax.get_legend_handles_labels()[1] == [label]


def weak(a, b=None):
    return keener.Problem(a, keener.Normal(0, 0.01) if b is None else b)


@pytest.mark.parametrize(
    ("problem", "parameter", "values", "scale"),
    [
        (weak(keener.Bernoulli(0.03, 0.031)), "a.THETA1", None, "linear"),
        (weak(keener.Normal(100, 100.01)), "A.theta1", [0, 50, 1000], "linear"),
        (weak(keener.Normal(1e-9, 2e-9, 1e-7)), "A.theta2", None, "linear"),
        (weak(keener.Normal(0, 0)), "A.theta1", None, "linear"),
        (weak(keener.Exponential(1, 1.03)), "B.theta1", None, "linear"),
        (weak(keener.Exponential(1e-6, 1.01e-6)), "A.theta2", None, "linear"),
        (weak(keener.Gamma(1, 1.01, 3)), "B.sd", None, "log"),
        (weak(keener.Normal(0, 1), keener.Normal(0, 1e-5)), "c1", None, "log"),
    ],
)
def test_the_line_shows_all_that_the_threshold_does(problem, parameter, values, scale):
    ax = keener.plot_threshold(problem, parameter, values)
    xs, ys = ax.lines[0].get_data()
    assert (ax.get_xscale(), ax.lines[0].get_linestyle()) == (scale, "-")
    assert min(ys) < 0.01 < 0.99 < max(ys)
    if values is None:  # the change takes a good part of the axis
        ax.autoscale_view()
        across = (ax.transData + ax.transAxes.inverted()).transform
        changing = [across(point)[0] for point in zip(xs, ys, strict=True) if 0.1 < point[1] < 0.9]
        assert changing[-1] - changing[0] > 0.1
        varied = Abscissa(problem, parameter)
        for k in range(0, len(xs) - 1, 7):
            halfway = varied.problem_at(Fraction(f"{(xs[k] + xs[k + 1]) / 2:.9g}"))
            truth = keener.threshold(halfway, digits=4).mid
            assert (ys[k] + ys[k + 1]) / 2 == pytest.approx(truth, abs=0.01)


def test_given_values_span_the_range():
    xs, ys = keener.plot_threshold(EVERYDAY, "A.theta1", [0.7, 0.1]).lines[0].get_data()
    assert (xs[0], xs[-1], ys[-1]) == (0.1, 0.7, pytest.approx(0.6315243, abs=1e-4))
    assert xs[ys.argmax()] == 0.4


def test_points_are_not_joined_where_nothing_is_known_between(monkeypatch):
    counts = keener.Problem(keener.Binomial(0.7, 0.4, 2), EVERYDAY.B)
    (dots,) = keener.plot_threshold(counts, "A.trials", [1, 4]).lines
    assert (dots.get_linestyle(), list(dots.get_xdata())) == ("None", [1, 2, 3, 4])
    monkeypatch.setattr(threshold, "_SECONDS_TO_REFINE", -1)
    (dots,) = keener.plot_threshold(EVERYDAY, "A.theta1", [0, 1]).lines
    assert (dots.get_linestyle(), list(dots.get_xdata())) == ("None", [0, 0.4, 1])


def test_the_discount_axis_shows_where_weak_arms_change():
    problem = weak(keener.Normal(0.002, 0), keener.Normal(0.004, 0))
    ax = keener.plot_threshold(problem)
    curve, at_one = (line.get_xydata() for line in ax.lines)
    assert at_one.tolist() == [pytest.approx([1, float(keener.threshold(problem))], rel=1e-4)]
    assert curve[0].tolist() == [0, 0.5]
    assert curve[-1, 1] == pytest.approx(at_one[0, 1], abs=1e-3)
    across = (ax.transData + ax.transAxes.inverted()).transform
    changing = [across(point)[0] for point in curve if 0.51 < point[1] < 0.79]
    assert changing[-1] - changing[0] > 0.2
    assert across(curve[-1])[0] + 0.05 < across(at_one[0])[0] < 1


@pytest.mark.parametrize(("values", "scale"), [([0, 0.9, 1], "linear"), ([0.9, 0.999], "function")])
def test_only_discounts_near_one_open_the_axis(values, scale):
    ax = keener.plot_threshold(EVERYDAY, values=values)
    assert (ax.get_xscale(), ax.dataLim.x0, ax.dataLim.x1) == (scale, values[0], values[-1])


@pytest.mark.parametrize("decades", range(2, 15))
def test_the_ticks_of_the_discount_are_true_and_apart(decades):
    ax = drawing.axes(None, "x", "y")
    ax.plot([0, 1], [0, 1])
    discounts.open_out_near_one(ax, 1 - Fraction(1, 10**decades))
    ax.figure.draw_without_rendering()
    labels = ax.get_xticklabels()
    for tick, label in zip(ax.get_xticks(), labels, strict=True):
        power = re.fullmatch(r"\$1-10\^\{(-\d+)\}\$", label.get_text())
        assert tick == (1 - 10.0 ** int(power[1]) if power else float(label.get_text()))
    boxes = [label.get_window_extent() for label in labels]
    assert all(left.x1 + 5 < right.x0 for left, right in itertools.pairwise(boxes))


def test_the_enclosure_closes():
    for line in keener.plot_convergence(EVERYDAY.A).lines:
        assert line.get_ydata()[0] > 1e-3 > 1e-11 > line.get_ydata()[-1] > 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["risk", EXAMPLE, "--discount", 0.5, "--rule", "thompson", "--rule", 0.2],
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


@pytest.mark.parametrize(
    ("parameter", "values", "message"),
    [
        ("A.theta1", [0.5, 1.5], "A.theta1: "),
        ("A.theta1", [], "there are none"),
        ("A.family", None, "no single number 'A.family'"),
        ("c1", [1, "1e400"], "beyond what an axis can show"),
        ("discount", [0, "0.9999999999999999999"], "cannot show"),
    ],
)
def test_values_that_cannot_be_drawn_are_refused(parameter, values, message):
    with pytest.raises(keener.InputError, match=message):
        keener.plot_threshold(EVERYDAY, parameter, values)
