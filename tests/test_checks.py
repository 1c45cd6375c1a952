import math
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
from support import EVERYDAY, ROOT, simple

import keener

HEADER = "family,theta1,theta2,index\n"


def check(run, content, rtol, *options):
    Path("values.csv").write_text(content)
    return run("check", "values.csv", "--rtol", rtol, "--jobs", 1, *options)


def exponential_index(theta1, theta2):
    ratio = min(theta1, theta2) / max(theta1, theta2)
    return 1 - ratio + ratio * math.log(ratio)


def test_blastn_is_caught(run):
    done = run(
        "check", ROOT / "examples" / "blastn-2.12.csv", "--rtol", "1e-2", "--jobs", 1, "--json"
    )
    assert done.status == 1
    wrong = [verdict for verdict in done.json["verdicts"] if verdict["outcome"] == "outside"]
    assert [verdict["line"] for verdict in wrong] == [3, 5, 7]
    assert (wrong[0]["value"][:5], wrong[0]["truth"]["lower"][:6]) == ("1.166", "0.4079")
    assert done.json["columns"]["K"]["worst_input"]["steps"] == "10:1/4 -8:3/4"


def test_errors_are_measured():
    unit = math.ulp(0.45)
    values = [Fraction(9, 20) + 3 * Fraction(unit), Fraction(9, 20) - 4 * Fraction(unit)]
    found = keener.check(
        [{"A": simple("4/5"), "index": value} for value in values], 1e-15
    ).accuracy["index"]
    assert (found.within, found.worst_line, found.max_ulps) == (2, 2, 4)
    assert found.rms_ulps == pytest.approx(math.sqrt(12.5))
    assert found.max_relative == pytest.approx(4 * unit / 0.45)


def test_the_precision_rises_until_the_verdict_is_proved():
    truth, rtol = keener.threshold(EVERYDAY, digits=200), Fraction(1, 1000)
    cases = [
        EVERYDAY.to_dict() | {"threshold": end * (1 + rtol)} for end in (truth.lower, truth.upper)
    ]
    assert [verdict.outcome for verdict in keener.check(cases, rtol).verdicts] == [
        "within",
        "outside",
    ]


def test_a_verdict_out_of_reach_is_undecided(run):
    row = "categorical,0.1 0.2 0.3 0.4,0.25 0.25 0.25 0.25,0.08874233896\n"
    assert check(run, HEADER + row, "1e-8").status == 0
    assert check(run, HEADER + row, "1e-30", "--time-limit", 0.01).status == 3


@pytest.mark.parametrize("value", ["nan", "NaN", "-nan", "NA", "", "inf", "#DIV/0!", "-0.45"])
def test_a_nan_fails(run, value):
    assert (
        check(run, f"{HEADER}bernoulli,0.8,0.2,0.45\nbernoulli,0.8,0.2,{value}\n", 0.5).status == 1
    )


@pytest.mark.parametrize(
    "content",
    [
        "family,theta1,theta2\nnormal,1,0\n",
        HEADER,
        HEADER + "normal,1,0,\n",
        HEADER + "normal,1,0,about 3\n",
        "family,theta1,theta2,indx\nnormal,1,0,0.28\n",
        "family,theta1,theta2,K\nnormal,1,0,0.28\n",
    ],
)
def test_nothing_to_judge_or_bad_input(run, content):
    assert check(run, content, 0.1).status == 2


def test_zero_infinity_and_quantities_that_do_not_apply(run):
    content = (
        "family,theta1,theta2,steps,index,up_strict,K\n"
        "bernoulli,0.5,0.5,,0,inf,\n"
        "lattice,,,1:1/4 -1:3/4,1/3,2,1/3\n"
    )
    done = check(run, content, "1e-20")
    assert done.status == 0
    assert done.out.startswith("Judged at rtol 1e-20: index, up_strict, K")


def test_check_accepts_what_table_writes(run):
    Path("cases.csv").write_text(run("cases", "impossible", "scores").out)
    written = run("table", "cases.csv", "--quantity", "index", "--jobs", 1).out
    assert check(run, written, "1e-19").status == 0
    assert check(run, written.replace("0.525084429", "0.525084428"), "1e-19").status == 1


def test_a_routine_is_judged_on_the_doubles_that_it_saw():
    def exact_on_its_inputs(theta1, theta2):
        with mpmath.workdps(60):
            ratio = mpmath.mpf(float(theta2)) / float(theta1)
            return 1 - ratio + ratio * mpmath.log(ratio)

    cases = [keener.Exponential(1, "0.999999")]
    assert keener.check_function(exact_on_its_inputs, cases, "index", 1e-30)
    assert not keener.check_function(exact_on_its_inputs, cases, "index", 1e-12, inputs="exact")


def test_a_wrong_implementation_is_caught():
    """The closed form is right, and cancels for weak arms."""
    cases = keener.grid(family="exponential", theta1=1, theta2=[0.1, 1 / 3, 0.999999])
    keener.assert_accurate(exponential_index, cases[:2], "index", 1e-14)
    with pytest.raises(AssertionError, match="2 within, 1 outside"):
        keener.assert_accurate(exponential_index, cases, "index", 1e-12)


def test_a_routine_that_drops_the_atom_at_zero_is_caught():
    def strict_on_both_sides(theta1, theta2):
        total = 0
        for n in range(1, 200):
            for k in range(n + 1):
                p, q = (s**k * (1 - s) ** (n - k) for s in (theta1, theta2))
                total += 0 if math.isclose(p, q) else math.comb(n, k) * min(p, q) / n
        return math.exp(-total)

    assert keener.check_function(strict_on_both_sides, [keener.Bernoulli(0.9, 0.2)], "index", 1e-12)
    judgement = keener.check_function(
        strict_on_both_sides, keener.hard_cases("ties", family="bernoulli"), "index", 1e-3
    )
    assert judgement.counts == {"outside": 5}


def test_what_a_routine_is_given():
    seen = []

    def routine(discount, **arguments):
        seen.append({"discount": discount, **arguments})
        raise ZeroDivisionError

    arms = {"A": keener.Lattice({2: 0.25, -3: 0.75}), "B": keener.Binomial(0.1, 0.5, 3)}
    assert "raised ZeroDivisionError" in repr(
        keener.check_function(routine, [arms], "threshold", 0.1)
    )
    assert seen == [
        {
            "discount": 1.0,
            "A_family": "lattice",
            "A_steps": {-3: 0.75, 2: 0.25},
            "B_family": "binomial",
            "B_theta1": 0.1,
            "B_theta2": 0.5,
            "B_trials": 3,
        }
    ]


@pytest.mark.parametrize("inputs", ["exact", "double"])
def test_every_hard_case_is_within_our_own_reach(inputs):
    assert keener.table(keener.hard_cases(), "index", digits=10, inputs=inputs).faults == []


def test_files_from_pandas(run):
    assert check(run, f",{HEADER}0,bernoulli,0.8,0.2,0.45\n", 1e-9).status == 0
    assert (
        check(
            run,
            "index,method,family,theta1,theta2,L\n0,x,bernoulli,0.8,0.2,0.45\n",
            1e-9,
            "--keep",
            "index",
            "--keep",
            "method",
        ).status
        == 0
    )


def test_a_printed_double_is_read_as_that_double(run):
    value = float(keener.index(keener.Bernoulli(0.75, 0.375)))
    done = check(
        run, f"{HEADER}bernoulli,0.75,0.375,{value!r}\n", 1e-15, "--inputs", "double", "--json"
    )
    truth = keener.index(keener.Bernoulli(0.75, 0.375))
    expected = abs(Fraction(value) - truth.lower) / Fraction(math.ulp(value))
    assert done.json["columns"]["index"]["max_ulps"] == pytest.approx(expected, abs=1e-4)
