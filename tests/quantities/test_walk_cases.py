"""`keener walk`, and walks in files, tables, checks and pictures."""

import csv
import io
import math
import pickle
from fractions import Fraction
from pathlib import Path

import pytest
from support import ROOT

import keener
from keener import InputError, Steps

MM1 = "exp(1) - exp(0.9)"  # P(M > x) = 0.9·exp(−x/10)
SIMPLE = "lattice(1:1/3 -1:2/3)"  # P(M ≥ k) = 2^−k
NEARLY = 0.1 + 0.2


def near(value, expected):
    if isinstance(value, dict):
        value = keener.Enclosure.from_json(value)
    return value.digits >= 8 and float(value.mid) == pytest.approx(expected, rel=1e-8)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_command_gives_tails_percentiles_and_the_rest(run):
    found = run("walk", MM1, "--above", 50, "--percentile", 99, "--digits", 9, "--json").json
    assert near(found["max_tail"], 0.9 * math.exp(-5))
    assert near(found["max_percentile"], 10 * math.log(90))
    assert near(found["max_mean"], 9)
    assert found["inputs"] == {"walk": {"steps": MM1, "tail_at": ["50"], "percentile": ["99%"]}}
    assert "up_rho" not in found
    assert any(note.startswith("up_rho is undefined: ") for note in found["notes"])


def test_repeated_options_name_their_values(run):
    options = "--above", -1, "--above", "5/2", "--percentile", 0.8, "--percentile", "90%"
    found = run("walk", SIMPLE, *options, "--digits", 9, "--json").json
    keys = "max_tail(-1)", "max_tail(2.5)", "max_percentile(80%)", "max_percentile(90%)"
    assert all(map(near, (found[key] for key in keys), (1, 1 / 8, 2, 3)))


@pytest.mark.parametrize("steps", ["-exp(1/2)+1", "-1*exp(0.5) + 1", "- exp(.5)+1", "-(exp(.5)-1)"])
def test_a_leading_minus_is_no_option_and_the_text_ends_with_the_law(run, steps):
    out = run("walk", steps, "--digits", 5).out
    assert out.endswith("walk: 1 - exp(rate=0.5), with mean step -1\n")


def test_a_percentile_is_not_misread():
    same = keener.walk(SIMPLE, percentile=[99, 0.99, "99%", "99 %", "0,99"], digits=5)
    assert same.max_percentile.point == 6
    assert keener.walk(SIMPLE, percentile="0.9%", digits=5).max_percentile.point == 0
    for wrong in (1, 0, 100, "100%", "150%", -5, 101):
        with pytest.raises(InputError, match=r"^percentile: "):
            keener.walk(SIMPLE, percentile=wrong)
    table = keener.table([{"walk": MM1, "percentile": "110%"}], "max_percentile", inputs="double")
    assert "between 0% and 100%" in table.rows[0]["status"]


def test_a_law_out_of_reach_gives_wide_values_and_the_reason():
    with pytest.raises(keener.OutOfReach, match="smooth them too little") as beyond:
        keener.walk("poisson(1/2) + exp(4) - 1", digits=20, time_limit=0.3)
    assert 0 <= beyond.value.report.max_zero.lower < beyond.value.report.max_zero.upper <= 1


def test_a_table_says_why_a_law_is_out_of_reach():
    table = keener.table([{"walk": "poisson(1/2) + exp(4) - 1"}], "max_zero", time_limit=0.3)
    assert table.rows[0]["status"].endswith("smooth them too little")


@pytest.mark.parametrize("inputs", ["exact", "double"])
def test_bare_pairs_with_no_family_point_to_the_lattice(inputs):
    status = keener.table([{"steps": "1:1/4 -1:3/4"}], "max_mean", inputs=inputs).rows[0]["status"]
    assert status.startswith("bad input: steps: at character 2")
    assert "lattice(value:mass" in status


def test_an_arm_walks_in_either_state(run):
    arm = keener.Exponential(1, 2)
    assert near(keener.walk(arm, state="theta1", digits=9).up_moment_2, 2)
    Path("p.toml").write_text(
        '[B]\nfamily="exponential"\ntheta1=2\ntheta2=1\n[walk]\nstate="theta2"', encoding="utf-8"
    )
    assert near(run("walk", "p.toml", "--arm", "B", "--digits", 9, "--json").json["down_rho"], 1)
    out = run("walk", "-A", "normal 1 0", "--state", "θ2", "--digits", 3).out
    assert out.endswith("log dP/dQ of A, under theta2\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one of"),
        ([MM1, "-A", "normal 1 0"], "give one of"),
        (["-A", "normal 1 0"], "state: an arm's walk needs one"),
        (["-A", "normal 1 0", "--state", "theta3"], "theta1 or theta2"),
        (["-A", "bernoulli 0.5 0", "--state", "theta1"], "A: an outcome"),
        ([MM1, "--state", "theta1"], "steps of its own"),
        (["absent.toml"], "absent.toml: No such file"),
        (["exp(1) - expo(2)"], "character 10"),
        (["1+" * 3000], "at the end"),
    ],
)
def test_a_bad_command_names_its_cause(run, arguments, message):
    ran = run("walk", *arguments)
    assert ran.status == 2
    assert message in ran.err


def test_a_problem_file_states_a_walk(run):
    path = ROOT / "examples" / "queue.toml"
    problem = keener.load(path)
    assert pickle.loads(pickle.dumps(problem)) == problem
    assert keener.Problem.from_dict(problem.to_dict()) == problem
    report = keener.walk(problem, digits=9)
    assert list(report)[:3] == ["max_tail(0)", "max_tail(100)", "max_percentile"]
    assert near(report["max_tail(0)"], 1 - float(report.max_zero.mid))
    assert "max_tail" in run("walk", path, "--above", 3, "--digits", 3, "--json").json
    table = keener.table([problem], ["max_percentile", "max_tail"], digits=5)
    assert [row["status"][:18] for row in table.rows] == ["ok", "bad input: tail_at"]
    as_object, as_data = keener.table([problem, problem.to_dict()], "max_mean", digits=5).rows
    assert as_object == as_data | {"status": "ok"}
    with pytest.raises(InputError, match="not discounted"):
        keener.walk(problem.replace(discount=0.9))


def test_a_computed_float_keeps_a_lattice_and_a_zero_drift():
    assert Steps.poisson(0.2) - NEARLY == Steps("poisson(0.2) - 0.3")
    assert keener.walk(Steps.normal(NEARLY, 1) - 0.3, digits=5).max_mean == math.inf
    tails = (
        keener.walk(Steps(SIMPLE) / 10, above=x, digits=5).max_tail for x in (0.7 - 0.4, "0.3")
    )
    assert len(set(tails)) == 1
    assert near(keener.walk(Steps.poisson(NEARLY) - 1, digits=9).max_mean, 0.09 / 1.4)
    queue = Steps.exp(1) - Steps.exp(NEARLY)
    assert near(keener.walk(queue, above=NEARLY, digits=9).max_tail, 0.3 * math.exp(-0.21))


@pytest.mark.parametrize(
    "content",
    [
        'walk\n"gamma(1, 1) - gamma(1, 0.9)"\n',
        "My queues\n\nWalk\ngamma(1, 1) - gamma(1, 0.9)\n",
        ",steps\n0,'-exp(0.9) + exp(1)\n",
        "walk.steps,tail_at\ngamma(1,1) - gamma(1,0.9),5\n",
        "tail_at;walk\n0,5;gamma(1, 1) - exp(0.9)\n",
        '"walk" "tail_at"\n"exp(1) - exp(0.9)" NA\n',
    ],
)
def test_a_csv_of_walks_is_read_however_it_is_saved(run, content):
    Path("w.csv").write_text(content, encoding="utf-8")
    ran = run("table", "w.csv", "--quantity", "max_mean", "--digits", 6, "--output", "out.csv")
    (row,) = rows(Path("out.csv").read_text(encoding="utf-8"))
    assert ran.status == 0
    assert Fraction(row["lower"]) < 9 < Fraction(row["upper"]) < 9.001
    assert run("check", "out.csv", "--rtol", "1e-5", "--jobs", 1).status == 0


def test_a_fault_names_its_column():
    assert (
        keener.table([{"walk": MM1, "tail_at": "far"}], "max_tail")
        .faults[0][1]
        .startswith("bad input: tail_at: 'far' is not a number")
    )


def test_a_grid_of_walks_and_a_table_beside_arms(run):
    axes = "--grid", f"walk=erlang(1, 1) - exp(0.9), {SIMPLE}", "--grid", "tail_at=0..1"
    found = rows(run("table", *axes, "--quantity", "max_tail", "--digits", 6, "--jobs", 1).out)
    expected = [0.9, 0.9 * math.exp(-0.1), 0.5, 0.25]
    assert [float(row["lower"]) for row in found] == pytest.approx(expected, rel=1e-5)
    cases = [Steps(SIMPLE), {"A": keener.Bernoulli(2 / 3, 1 / 3), "state": "theta2"}, Steps("1")]
    first, second, third = keener.table(cases, "cramer", digits=6).rows
    assert float(first["lower"]) == pytest.approx(0.5) == float(second["lower"])
    assert third["status"].startswith("bad input: cramer: ")


@pytest.mark.parametrize("name", ["walk", "state", "percentile", "tail_at", "max_mean"])
def test_a_column_of_the_users_own_can_still_be_kept(run, name):
    Path("c.csv").write_text(f"family,theta1,theta2,{name}\nnormal,1,0,Ohio\n", encoding="utf-8")
    (row,) = rows(run("table", "c.csv", "--quantity", "index", "--keep", name).out)
    assert (row[name], row["status"]) == ("Ohio", "ok")


def test_a_routine_is_judged_on_the_doubles_that_it_saw():
    seen = []

    def wait(walk, percentile):
        seen.append((walk.pieces[1].parameters["rate"], percentile))
        load = float(seen[-1][0])
        return math.log(load / (1 - percentile)) / (1 - load)

    cases = keener.grid(walk=[MM1, "erlang(2, 2) - exp(0.5)"], percentile="99")
    judgement = keener.check_function(wait, cases, "max_percentile", rtol=1e-9)
    assert [verdict.outcome for verdict in judgement.verdicts] == ["within", "outside"]
    assert seen[0] == (Fraction(0.9), 0.99)


def test_doubles_leave_a_walk_on_its_lattice():
    case = {"walk": f"0.1*{SIMPLE}", "tail_at": 0.25}
    (row,) = keener.table([case], "max_tail", inputs="double", digits=6).rows
    assert row["walk"].startswith("0.1*lattice(1:0x1.5555")
    assert float(row["lower"]) == pytest.approx(1 / 8)


def test_the_hard_walks_come_only_when_named(run):
    assert all("family" in case for case in keener.hard_cases())
    Path("hard.csv").write_text(run("cases", "walks").out, encoding="utf-8")
    table = keener.table("hard.csv", "max_mean", digits=6)
    assert (len(table.rows), table.faults) == (len(keener.hard_cases("walks")), [])


@pytest.mark.parametrize(
    ("steps", "truth"),
    [(MM1, lambda x: 0.9 * math.exp(-x / 10)), (SIMPLE, lambda x: 2.0 ** -math.floor(x + 1))],
)
def test_the_picture_holds_the_tail(steps, truth):
    from matplotlib import pyplot

    ax = keener.plot_tail(steps)
    xs, ys = ax.lines[0].get_data()
    assert list(ys) == pytest.approx(list(map(truth, xs)), rel=0.02)
    if steps == MM1:
        (boxes,) = ax.collections[0].get_paths()
        between = (xs[1:] + xs[:-1]) / 2
        assert all(boxes.contains_point((x, truth(x))) for x in between)
    pyplot.close(ax.figure)


def test_the_command_draws_the_tail_if_there_is_one(run):
    assert run("plot", "tail", "-2+exp(1)", "--up-to", 5, "--output", "t.svg").status == 0
    assert "infinite" in run("plot", "tail", "normal(0, 1)", "--output", "u.svg").err
    assert [path.name for path in Path().iterdir()] == ["t.svg"]


def test_the_work_names_the_method_that_gave_the_chance_of_zero():
    """The contour cannot follow so wide a lattice, and gives only a few digits of the cumulants."""
    report = keener.walk("lattice(1.234567:0.2 0.301:0.2 -1:0.6)", time_limit=3)
    assert report.work[0].method in ("sandwich", "types")
    assert report.max_zero.digits >= 5
