import math
from fractions import Fraction
from pathlib import Path

import flint
import mpmath
import numpy as np
import pytest
import sympy
from support import EVERYDAY, ROOT, simple

import keener
from keener.quantities.catalogue import Case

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


def test_a_quantity_spelt_as_words(run):
    assert check(run, "Family,Theta1,Theta2,Up Strict\nbernoulli,0.8,0.2,5/3\n", 1e-9).status == 0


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


INTERVAL = "family,theta1,theta2,quantity,lower,upper\nnormal,1,0,overshoot,{},{}\n"


@pytest.mark.parametrize(
    ("lower", "upper", "status", "says"),
    [
        ("0.560370228420", "0.560370228421", 0, "upper: 1 within"),
        ("0.560370228421", "0.560370228422", 1, "lies above the true value"),
        ("0.560370228419", "0.560370228420", 1, "lies below the true value"),
        ("0.560370228421", "0.560370228420", 1, "lies below the true value"),
        ("0.5", "0.6", 1, "lower = 0.5 is outside"),
    ],
)
def test_an_interval_must_hold_the_truth(run, lower, upper, status, says):
    done = check(run, INTERVAL.format(lower, upper), "1e-9")
    assert (done.status, says in done.out) == (status, True)


def test_containment_is_refined_until_it_is_decided(run):
    lower, upper = keener.constants(keener.Normal(1, 0), digits=80).overshoot.to_text()
    assert check(run, INTERVAL.format(lower, upper), 0.1).status == 0
    assert check(run, INTERVAL.format(upper, "0.57"), 0.1).status == 1


def test_beside_a_column_of_values_an_interval_need_only_hold_the_truth():
    case = {"A": simple("4/5"), "index": 0.45, "quantity": "index", "upper": "inf"}
    assert keener.check([case | {"lower": 0}, case | {"lower": None}], 1e-15)
    assert keener.check([case | {"lower": 0.46}], 1e-15).counts["outside"] == 1


def test_negative_values_are_tabulated_and_judged(run):
    problem = keener.Problem(simple("2/3"), simple("4/5"))
    written = keener.table([problem, EVERYDAY], "f1_jump", digits=8).to_csv()
    assert ",f1_jump,-" in written
    assert check(run, written, "1e-7").status == 0
    jump = float(keener.jumps(problem).f1_jump)
    cases = [problem.to_dict() | {"f1_jump": value} for value in (jump, -jump)]
    assert [v.outcome for v in keener.check(cases, 1e-15).verdicts] == ["within", "outside"]


def test_printed_errors_are_rounded_up():
    judgement = keener.check([{"A": simple("4/5"), "index": "0.45451"}], 0.5, atol="1/3")
    assert "rtol 0.5 and atol ≈0.333333333333" in repr(judgement)
    assert "max ≤ 0.011, rms ≤ 0.011" in repr(judgement)


def test_a_judgement_prints_no_terminal_escape():
    arm = keener.Categorical([0.8, 0.2], [0.2, 0.8], labels=["\x1bc", "\x9b2J"])
    printed = repr(keener.check([{"A": arm, "index": "#\x1b]0;title\x07"}], 0.1))
    assert "\\x1bc" in printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("result", "rtol", "passes"),
    [
        (sympy.Rational(9, 20), 0, True),
        (flint.fmpq(9, 20), 0, True),
        (sympy.Float("0.45", 40), 1e-39, True),
        (sympy.cos(1) ** 2 + sympy.sin(1) ** 2 - sympy.Rational(11, 20), 1e-39, True),
        (np.longdouble("0.45"), np.finfo(np.longdouble).eps, True),
        (flint.arb("0.45"), 1e-15, True),
        (np.array(0.45), 1e-15, True),
        (0.45, 1e-18, False),
        (np.float32(0.45), 1e-9, False),
        (mpmath.inf, 1, False),
        (None, 1, False),
    ],
    ids=str,
)
def test_a_routines_result_is_read_exactly(result, rtol, passes):
    judgement = keener.check_function(
        lambda: result, [simple("4/5")], "index", rtol, inputs="exact"
    )
    assert judgement.counts == {"within" if passes else "outside": 1}


def test_a_question_that_cannot_be_built_in_time_is_out_of_reach(monkeypatch):
    def too_slow(*_):
        raise keener.OutOfReach("the time limit was reached")

    monkeypatch.setattr(Case, "question", too_slow)
    assert keener.table([EVERYDAY], "threshold").faults == [(1, "out of reach: 0 of 20 digits")]
    assert keener.check_function(lambda: 1, [EVERYDAY], "threshold", 0.1).counts == {"undecided": 1}


def test_na_where_a_quantity_does_not_apply(run):
    header = "family,theta1,theta2,index,K\n"
    assert check(run, header + "bernoulli,0.8,0.2,0.45D+00,NA\n", 0).status == 0
    assert check(run, "family,theta1,theta2,K\nbernoulli,0.8,0.2,NA\n", 0).status == 2
