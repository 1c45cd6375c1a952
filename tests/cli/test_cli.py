"""Problem files and the commands on a problem."""

import json
import os
import re
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from support import EVERYDAY, ROOT, posix_only

import keener

EXAMPLE = ROOT / "examples" / "bernoulli.toml"
WALKS = "-A", "bernoulli 2/3 1/3", "-B", "bernoulli 4/5 1/5"
MANY = "categorical 1,2,3,4,5,6,7 5,3,11,2,7,13,1 normalize=true"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.toml", EXAMPLE.read_text()),
        (
            "p.txt",
            '\ufeff\r\n[a]\r\nFamily = "Bernoulli"\r\nTHETA1 = "70%"\r\ntheta2 = " 2/5 "\r\n'
            '\r\n[B]\r\nfamily = "bernoulli"\r\ntheta1 = 2e-1\r\ntheta2 = "0,6"\r\n',
        ),
        ("p", "\ufeff" + json.dumps(EVERYDAY.to_dict())),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert keener.load(tmp_path / name) == EVERYDAY


def test_long_decimals_in_a_file_are_exact(tmp_path):
    digits = "0." + "3" * 5000
    for content in (
        f'{{"A": {{"family": "bernoulli", "theta1": {digits}, "theta2": 0}}}}',
        f'A = {{family = "bernoulli", theta1 = {digits}, theta2 = 0}}',
    ):
        (tmp_path / "p").write_text(content)
        assert keener.load(tmp_path / "p").A.theta1 == Fraction(10**5000 - 1, 3 * 10**5000)


ARM = '[A]\nfamily = "bernoulli"\ntheta1 = 0.7\ntheta2 = 0.4\n'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("discont = 0.9\n" + ARM, "did you mean discount"),
        (ARM + "discount = 0.9\n", "move it above"),
        (ARM.replace("0.7", "7/10"), "needs quotes"),
        (ARM + "Theta1 = 0.7\n", "twice"),
        (ARM.replace("0.7", "1.2"), "A.theta1"),
        (ARM.replace("0.7", "1e-999999999"), "10,000 digits"),
        (ARM.replace("0.7", "1e99999999999999999999"), "too large"),
        (ARM.replace("0.7", "nan"), "A.theta1"),
        (ARM.replace("0.7", "true"), "A.theta1"),
        (ARM.replace("theta2 = 0.4", ""), "A.theta2: is missing"),
        (ARM.replace("bernoulli", "beta"), "A.family"),
        (ARM.replace("[A]", "[B]"), "needs arm A"),
        ("A = 3", "expected a table"),
        ("[A", "not valid TOML"),
        ('{"c1": 1, "c1": 2}', "twice"),
        ('{"A": ' + "[" * 100_000, "not valid JSON"),
        (" " * 2_000_001, "at most 2,000,000"),
        (ARM.encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_files_get_one_line(run, content, cause):
    Path("p.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    done = run("index", "p.toml")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["threshold"], "problem file"),
        (["threshold", "missing.toml"], "missing.toml"),
        (["threshold", EXAMPLE, "--digits", 100_001], "digits"),
        (["threshold", EXAMPLE, "--digits", "x"], "digits"),
        (["threshold", EXAMPLE, "--time-limit", -1], "time limit"),
        (["threshold", EXAMPLE, "--smooth", -1], "smooth"),
        (["threshold", EXAMPLE, "--digit", 3], "--digit"),
        (["threshold", "-A", "bernoulli 0.7 0.4"], "arm B"),
        (["index", "-A", "bernoulli 0.7 0.4 0.2"], "too many"),
        (["index", "-A", "normal 1 0 sdev=2"], "did you mean sd"),
        (["decide", EXAMPLE], "--prior"),
        (["index", EXAMPLE, "--digits", 5, "--digits=6"], "--digits: is given twice"),
        (["index", "-A", "normal 1 0", "-Anormal 2 0"], "-A: is given twice"),
        (["plot", "risk", EXAMPLE, "--discount", 1, "--discount", 0.5], "given twice"),
        (["table", "c.csv", "--output", "a.csv", "--output", "b.csv"], "given twice"),
        (["table", "c.csv", "--quantity", "K", "--json", "--format", "csv"], "either --json"),
        (["index", "-A", "normal 1 0\udcff"], "not UTF-8"),
        (["\udcff"], r"\udcff"),
        (["terms", EXAMPLE, "--count", 10**6], "count"),
        (["ladder", EXAMPLE, "--heights", 3], "lattice"),
    ],
)
def test_bad_arguments_get_one_line(run, arguments, cause):
    done = run(*arguments)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert cause in done.err


@pytest.mark.parametrize(
    ("words", "arm"),
    [
        ("Normal -1 1 sd=2", keener.Normal(-1, 1, 2)),
        ("binomial 0.7 0.3 10", keener.Binomial(0.7, 0.3, 10)),
        ("categorical 9, 1 10,90 normalize=true", keener.Categorical([0.9, 0.1], [0.1, 0.9])),
        ("lattice 2:1/4 -3:3/4", keener.Lattice({2: 0.25, -3: 0.75})),
    ],
)
def test_an_arm_on_the_command_line(run, words, arm):
    assert arm == keener.Problem.from_dict(run("index", "-A", words, "--json").json["inputs"]).A


def test_options_change_a_file(run):
    inputs = run("threshold", EXAMPLE, "--discount", 0.9, "-B", "normal 1 0", "--json").json[
        "inputs"
    ]
    assert keener.Problem.from_dict(inputs) == EVERYDAY.replace(discount=0.9, B=keener.Normal(1, 0))


def test_output_for_people(run):
    assert "threshold ξ*  0.63152430456431120717" in run("threshold", EXAMPLE).out
    assert "27/37 = 0.7297" in run("threshold", *WALKS).out
    assert "ξ*  0.6315243046\n" in run("threshold", EXAMPLE, "--decimals", 10).out
    assert run("decide", EXAMPLE, "--prior", 0.5, "--history", "A:1").out.startswith("Pull A")
    assert "4/9" in run("terms", *WALKS).out


def test_rounded_and_exact_values_in_json(run):
    found = run("threshold", *WALKS, "--discount", 0.9, "--exact", "--decimals", 5, "--json").json
    assert found["threshold"]["rounded"] == "0.65043"
    assert sympy.sympify(found["index_A"]["exact"]) == (3 + sympy.sqrt(7)) / 20


def test_terms_in_json(run):
    rows = run("terms", *WALKS, "--count", 2, "--split", "weak", "--json").json["terms"]
    assert [rows[1][key] for key in ("below", "tie", "above", "term", "theta1")] == [
        "1/9",
        "4/9",
        "1/9",
        "2/3",
        "5/9",
    ]
    found = run("terms", "-A", "lattice 1:1/4 -2:3/4", "--count", 1, "--json").json
    below = sympy.sympify(found["terms"][0]["below"]).subs("r", sympy.sympify(found["r"]))
    assert sympy.simplify(below - 3 / (4 * sympy.sympify(found["r"]) ** 2)) == 0


def test_terms_past_pythons_digit_limit(run):
    rows = run("terms", "-A", f"bernoulli 0.{'7' * 500} 0.4", "--count", 10, "--json").json["terms"]
    assert len(rows[-1]["term"]) > 4300


def test_out_of_reach_prints_the_wider_result(run):
    done = run("index", "-A", MANY, "--digits", 100, "--time-limit", 0.5, "--json")
    assert done.status == 3
    assert 1 <= done.json["index"]["digits"] < 100
    assert "out of reach" in done.err
    assert run("index", "-A", MANY, "--time-limit", 0.5).status == 0


def test_an_undecided_decision_exits_3(run):
    arms = "-A", "normal 1 0", "-B", "normal 2 0"
    prior = run("threshold", *arms, "--digits", 600, "--json").json["threshold"]["lower"]
    done = run("decide", *arms, "--prior", prior, "--time-limit", 0.01, "--json")
    assert (done.status, done.json["action"]) == (3, "undecided")


@posix_only
def test_progress_shows_on_a_terminal_and_ctrl_c_ends_cleanly():
    ours, theirs = os.openpty()
    arguments = ["index", "-A", "gamma 1 2 shape=1/3", "--digits", "2000", "--time-limit", "1000"]
    process = subprocess.Popen([sys.executable, "-m", "keener", *arguments], stderr=theirs)
    shown = b""
    while b"Ctrl-C" not in shown:
        shown += os.read(ours, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    shown += os.read(ours, 10_000)
    assert re.search(rb"contour to \d+ digits", shown)
    assert b"interrupted" in shown
    assert b"Traceback" not in shown
    os.close(ours), os.close(theirs)


def test_heavy_libraries_load_only_where_used():
    code = "import sys, keener.cli; keener.cli.main(sys.argv[1:]); print(*sys.modules)"
    output = subprocess.check_output(
        [sys.executable, "-c", code, "threshold", EXAMPLE], encoding="utf-8"
    )
    assert "flint" in output.split()
    assert not {"sympy", "numpy", "mpmath", "matplotlib", "tqdm"} & set(output.split())
    assert not {"concurrent.futures", "logging"} & set(output.split())
    unused = "public", "proofs", "tables", "checks", "formats.pomdp", "series.risk"
    unused += "series.laws.densities", "results.latex"
    assert not {f"keener.{name}" for name in unused} & set(output.split())


def test_the_library_loads_no_heavy_library():
    code = "import sys; from keener import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert "keener.public" in loaded
    assert not {"sympy", "numpy", "mpmath", "matplotlib"} & set(loaded)


@pytest.mark.parametrize(
    "code",
    [
        "from keener import *; assert Problem.__module__ == 'keener'",
        "import keener; assert 'threshold' in dir(keener) and not hasattr(keener, 'treshold')",
        "import pickle; assert pickle.loads(b'ckeener\\nReport\\n.').__name__ == 'Report'",
    ],
)
def test_any_first_use_loads_the_library(code):
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_listed_command_loads(run):
    commands, _, families = run("--help").out.partition("Main commands:")[2].partition("Families")
    names = re.findall(r"^  (\w+)  ", commands, re.MULTILINE)
    assert (len(names), names[0]) == (20, "threshold") and "theta1 theta2 sd" in families
    assert all(f"keener {name}" in run(name, "--help").out for name in names)


def test_several_histories_are_joined(run):
    done = run(
        "decide", EXAMPLE, "--prior", 0.5, "--history", "A:1 A:1 A:1", "--history", "A:0", "--json"
    )
    assert done.json["posterior"]["ends"] == ["343/471"] * 2


def test_commas_in_an_inline_arm(run):
    assert run("index", "-A", "bernoulli 0.7, 0.4").out == run("index", EXAMPLE).out
    assert (
        "ambiguous" in run("index", "-A", "categorical 1,000,2,000 2,000,1,500 normalize=true").err
    )


def test_the_output_says_when_there_is_no_closed_form(run):
    assert "No closed form was found for: index." in run("index", EXAMPLE, "--exact").out


def test_an_option_may_be_repeated_with_the_same_value(run):
    once = "index", EXAMPLE, "--digits", 5, "--json", "--arm", "B"
    assert (
        run(*once, "--digits", 5, "--json", "--arm", "B").json["inputs"]
        == run(*once).json["inputs"]
    )


def test_help_and_version(run):
    assert run("--version") == (0, f"keener, version {keener.__version__}\n", "")
    assert run("plot", "risk", "-h").out.startswith("Usage: keener plot risk")
    assert (run().status, run().err[:6]) == (2, "Usage:")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_need_not_be_utf8(run):
    Path("\udcff.toml").write_text(EXAMPLE.read_text())
    done = run("certify", "\udcff.toml", "--digits", 3, "--output", "\udcfe.json")
    assert (done.status, done.out.splitlines()[-1]) == (0, r"Written to \xfe.json.")
    assert run("verify", "\udcfe.json").status == 0


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [
        (MemoryError(), 4, "out of memory"),
        (EOFError("two\nlines"), 4, "internal error at test_cli.py:"),
        (ValueError(10**5000), 4, "internal error"),
        (OSError(28, "No space left on device", "x"), 4, "x: No space"),
        (keener.OutOfReach("too slow"), 3, "too slow"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_failure_is_one_line(run, monkeypatch, error, status, cause):
    def fail(_):
        raise error

    monkeypatch.setattr("keener.formats.files.read_problem", fail)
    done = run("index", EXAMPLE)
    assert (done.status, done.err.count("\n")) == (status, 1)
    assert cause in done.err


@pytest.mark.parametrize(
    ("arguments", "closed", "status"),
    [(["--help"], "stdout", 141), (["index", EXAMPLE], "stdout", 141), (["index"], "stderr", 2)],
)
def test_a_closed_pipe_is_silent_and_not_a_failed_check(arguments, closed, status):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writer}
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run([sys.executable, "-m", "keener", *arguments], env=buffered, **streams)
    os.close(writer)
    assert done.returncode == status
    assert not done.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("thr", "plain,threshold"),
        ("threshold --dig", "plain,--digits"),
        ("plot ri", "plain,risk"),
        ("table --format j", "plain,json"),
        ("threshold ex", "file,ex"),
        ("plot risk --output o", "file,o"),
    ],
)
def test_shell_completion(typed, offered):
    asked = {"COMP_WORDS": f"keener {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | asked | {"_KEENER_COMPLETE": "bash_complete"}
    printed = subprocess.check_output([sys.executable, "-m", "keener"], env=environment, text=True)
    assert printed.split() == [offered]
