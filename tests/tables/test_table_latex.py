"""Tables for a paper: what they say, and that they compile."""

import re
import shutil
import subprocess
from fractions import Fraction

import pytest
from support import simple

import keener
from keener import Bernoulli, Normal
from keener.quantities.catalogue import OUTPUTS

HOSTILE = "[\\input{x}_$%&#~^<θ ř中\\\\ ^^5cend"
PAIR = {"A": simple("2/3"), "B": simple("4/5")}


def body(latex):
    """The cells of each line, headings included."""
    lines = (line.removesuffix(r" \\") for line in latex.splitlines() if line.endswith(r" \\"))
    return [line.split(" & ") for line in lines]


def caption(latex):
    return next(line for line in latex.splitlines() if line.startswith(r"\caption"))


def rules():
    cases = keener.grid(**PAIR, discount=0.9, prior="1/2", rule=["optimal", "thompson"])
    return keener.table(cases, ["threshold", "risk", "f1"], decimals=3)


def noted():
    cases = [
        {"note": HOSTILE, "family": "bernoulli", "theta1": "25%", "theta2": 0},
        {"note": "*" + "W" * 90, "family": "normal", "theta1": HOSTILE, "theta2": 0},
    ]
    return keener.table(cases, ["index", "kl_12"], digits=3, keep=["note"])


def test_quantities_stand_side_by_side_and_constants_in_the_caption():
    table = rules()
    values = [f"${row['value']}$" for row in table.rows]
    assert body(table.to_latex()) == [
        ["rule", r"$\xi^*$", "$R$", "$f_1$"],
        ["optimal", *values[:3]],
        ["Thompson", *values[3:]],
    ]
    for part in (r"Arm A: Bernoulli; $\theta_1$~= $2/3$", r"$\beta$~= $0.9$", "discounted pulls"):
        assert part in caption(table.to_latex())


@pytest.mark.parametrize("digits", [1, 2, 3, 4, 5, 6, 30])
def test_a_cell_is_the_correct_rounding_to_the_digits(digits):
    means = [Fraction(k, 10) for k in range(1, 21)]
    table = keener.table([Normal(mean, 0) for mean in means], "overshoot", digits=digits)
    table.rows.reverse()
    truths = [keener.constants(Normal(mean, 0), digits=40).overshoot for mean in reversed(means)]
    assert [row[-1] for row in body(table.to_latex())[1:]] == [f"${t:.{digits}g}$" for t in truths]


@pytest.mark.parametrize(
    ("lower", "upper", "digits", "shown"),
    [
        ("0.123449", "0.123451", 4, r"$0.1234 \pm 6 \times 10^{-5}$"),
        ("0.2", "0.5", 0, "$[0.2, 0.5]$"),
        ("0", "inf", 0, r"$[0, \infty]$"),
        ("", "", 0, "?"),
    ],
)
def test_a_value_out_of_reach_shows_only_what_is_proved(lower, upper, digits, shown):
    row = {"lower": lower, "upper": upper, "digits": str(digits), "status": "out of reach: "}
    table = keener.Table(["quantity", *row], [{"quantity": "index", **row}], [1])
    assert body(table.to_latex()) == [["$W$"], [shown + r"\rlap{$\,^\dagger$}"]]
    assert "dagger" in caption(table.to_latex())


def test_infinite_and_refused_values_and_the_users_text():
    latex = noted().to_latex(label="a}\\b")
    assert [row[-2:] for row in body(latex)[-2:]] == [["$0.250$", r"$\infty$"], ["---", "---"]]
    assert "A dash marks one that was refused (theta1: " in caption(latex)
    escaped = r"[\textbackslash{}input\{x\}\_\$\%\&\#\~{}\^{}$<$$\theta$ \v{r}(U+4E2D)"
    assert escaped in latex
    assert r"\label{a--b}" in latex


def test_numbers_with_equally_many_decimals_are_flush_right():
    cases = keener.grid(family="normal", theta1=[0.25, 10, "x"], theta2=0)
    assert r"\begin{tabular}{lr}" in keener.table(cases, "kl_12", decimals=2).to_latex()


def test_a_case_given_twice_stays_two_rows():
    assert len(body(keener.table([Normal(1, 0)] * 2, ["L", "kl_12"], digits=3).to_latex())) == 3


def every_heading():
    """Each case is refused, which takes no time."""
    names = [re.sub(r"\[.\]", "[12]", name) for name in OUTPUTS]
    bad = {"family": "none"}
    return [keener.table([bad, bad], names[k : k + 12]) for k in range(0, len(names), 12)]


def demanding():
    def ramp(size, shift):
        masses = range(shift, size + shift)
        return keener.Categorical(list(masses), list(reversed(masses)), normalize=True)

    weak = keener.grid(family="normal", theta1=["1e-6", "0.001", "3%", "2/3", 40], theta2=0)
    walks = ["erlang(2, 2) - erlang(2, 1.98)", "hyperexp(3:1/2 7:1/2) - exp(3)", "poisson(9) - 10"]
    unlike = [
        keener.Problem(Bernoulli(0.7, 0.4), Normal(1, 0, sd=2), 2, 3, 0.9),
        keener.Problem(keener.Gamma(1, 2, 3), keener.Binomial(0.7, 0.4, 2)),
    ]
    many = keener.grid(family="normal", theta1=range(1, 41), theta2=range(-3, 0))
    return [
        rules(),
        noted(),
        *every_heading(),
        *(keener.table(weak, ["index", "overshoot", "kl_12"], digits=d) for d in (6, 20, 30, 300)),
        keener.table(keener.grid(walk=walks), ["max_mean", "max_zero", "lundberg"], decimals=8),
        keener.table([ramp(20, 1), ramp(20, 7), ramp(400, 1)], ["kl_12", "kl_21"], digits=30),
        keener.table([ramp(50, 1), ramp(50, 7)], "kl_12", digits=30),
        keener.table([ramp(2000, 1)], ["kl_12", "kl_21"], decimals=4),
        keener.table(unlike, ["threshold", "odds"], digits=30),
        keener.table(many, "kl_12", decimals=1),
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_tables_compile_with_the_packages_that_they_name(tmp_path):
    by_packages = {}
    for latex in (table.to_latex() for table in demanding()):
        packages = re.match(r"%.*(\\usepackage\{.*\})", latex)[1]
        by_packages[packages] = by_packages.get(packages, "") + latex + "\\clearpage\n"
    assert len(by_packages) == 2
    for packages, tables in by_packages.items():
        (tmp_path / "d.tex").write_text(
            rf"\documentclass{{article}}{packages}\begin{{document}}{tables}\end{{document}}",
            encoding="utf-8",
        )
        command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "d.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
        assert done.returncode == 0, done.stdout[-2000:]
        log = (tmp_path / "d.log").read_text(encoding="latin-1")
        assert re.findall("Float too large.*|Missing character.*", log) == []
