"""Proofs for Coq: the folder, the refusals, and what Coq itself accepts and rejects."""

import itertools
import os
import re
import shutil
import subprocess
from fractions import Fraction

import pytest
from support import ROOT

import keener
from keener import Bernoulli, Binomial, Categorical, InputError, Problem, TooHard
from keener.proofs.coq import replay
from keener.proofs.coq.arms import listed, literal
from keener.proofs.coq.proof import coq_proof
from keener.proofs.coq.witnesses import SeriesPlan

LIBRARY = sorted((ROOT / "keener/proofs/coq/library").glob("*.v"))
README = Problem(Bernoulli(0.7, 0.4), Bernoulli(0.2, 0.6))
ARMS = "-A", "bernoulli 0.7 0.4", "-B", "bernoulli 0.2 0.6"
THREE = Categorical([0.5, 0.3, 0.2], [0.2, 0.35, 0.45])
TWENTY_DECIMALS = "0.63152430456431120717 < threshold < 0.63152430456431120718"

AXIOMS_OF_THE_REALS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
}

ARMS_AND_DISCOUNTS = [
    (Bernoulli(0.2, 0.6), 1),
    (Bernoulli("2/3", "1/3"), 1),  # ties at every other step
    (Bernoulli("4/7", "1/7"), "9/10"),
    (Bernoulli(0.5, 0.5), "4/5"),
    (Bernoulli(0.7, 0.4), 0),
    (Bernoulli(Fraction(2**200, 3**127), 0.9), 0),  # too long for exact powers
    (Bernoulli(0.56, 0.5), 1),  # long enough for Bignums
    (Bernoulli(1, 0.5), 1),
    (Bernoulli(1, 0), 1),
    (Categorical([0.5, 0.3, 0.2, 0, 0], [0, 0.2, 0.5, 0.3, 0]), "9/10"),
    (Binomial("2/3", 0.4, 4), 1),
]


def witness_of(arm, discount, error):
    return SeriesPlan.of(listed(arm, "A").masses, Fraction(discount), error).witness(60)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


# Without Coq


@pytest.mark.parametrize("path", LIBRARY, ids=[path.name for path in LIBRARY])
def test_the_library_assumes_nothing(path):
    source = path.read_text(encoding="utf-8")
    code = re.sub(r"\(\*.*?\*\)", "", source, flags=re.S)
    forbidden = (
        r"\b(Admitted|admit|give_up|Admit|Abort|Axioms?|Conjectures?|Parameters?|Primitive|Declare"
        r"|Unset|Load|bypass_check|native_compute|native_cast_no_check)\b"
    )
    assert re.findall(forbidden, code) == []
    outside_sections = re.sub(r"^Section (\w+)\..*?^End \1\.", "", code, flags=re.S | re.M)
    assert re.findall(r"\b(?:Variables?|Hypothes[ie]s|Context)\b", outside_sections) == []
    assert source.count("\n") < 300


@pytest.mark.parametrize(("arm", "discount"), ARMS_AND_DISCOUNTS, ids=str)
@pytest.mark.parametrize("error", [1.0, 1e-8])
def test_a_witness_encloses_the_index_as_narrowly_as_asked(arm, discount, error):
    found = witness_of(arm, discount, error).ends
    assert found.overlaps(keener.index(arm, discount, digits=15))
    assert found.width <= 2 * error * found.lower


@pytest.mark.parametrize("written", ["0", "3", "0.03", "12.5", "-0.25", "1/3", "-22/7"])
def test_numbers_are_written_exactly(written):
    assert literal(Fraction(written)) == written


def test_an_enclosure_has_the_digits_asked_for():
    for problem, digits in (README, 25), (README.replace(c1=1000), 5), (README.replace(A=THREE), 4):
        lower, upper = coq_proof(problem, None, digits, None).claim.inequalities
        stated = keener.Interval(lower.bound, upper.bound)
        assert stated.digits >= digits
        assert stated.overlaps(keener.threshold(problem, digits=digits + 5))


def test_weak_arms_have_a_proof_of_an_inequality():
    problem = Problem(Bernoulli("3.0%", "3.1%"), Bernoulli("2.0%", "2.2%"))
    assert "[(0.03, 0.031); (1 - 0.03" in coq_proof(problem, "threshold > 1/2", None, None).source


def test_the_command_needs_no_coq_and_prints_no_certificate(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    ran = run("certify", *ARMS, "--claim", "threshold > 5/8", "--coq", "my proof")
    assert ran.status == 0
    assert ran.out.splitlines() == [
        "Written to my proof, for Coq to check: threshold > 5/8",
        "Run: make -C 'my proof'",
    ]
    assert contents(tmp_path / "my proof").keys() == {"Claim.v", "Makefile"} | {
        path.name for path in LIBRARY
    }


def test_a_certificate_comes_too_when_asked_for(run, tmp_path):
    command = "certify", *ARMS, "--claim", "threshold > 5/8", "--coq"
    assert keener.verify(run(*command, "first", "--json").json)
    assert "make -C second" in run(*command, "second", "--output", "c.json").out
    assert keener.verify("c.json")
    assert contents(tmp_path / "first") == contents(tmp_path / "second")


def test_labels_do_not_reach_the_folder(tmp_path):
    arm = Categorical([0.7, 0.3], [0.4, 0.6], labels=["*) zebra", "$(zebra)"])
    keener.write_coq(Problem(arm), tmp_path, "index > 0.1")
    assert not any(b"zebra" in content for content in contents(tmp_path).values())


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        ([*ARMS, "--claim", "threshold > 0.632"], 2, "it is false"),
        ([*ARMS, "--discount", "0.9..1"], 2, "one problem"),
        ([*ARMS, "--digits", "500"], 3, "at most 100 digits"),
        ([*ARMS, "--claim", "threshold > 1e-500"], 3, "at most 200 digits"),
        ([*ARMS, "--discount", "0", "--claim", "threshold >= 1/2"], 3, "equality"),
        ([*ARMS, "--output", "proof"], 2, "different files"),
        (["-A", "normal 0 1"], 2, "not normal ones"),
        (["-A", "bernoulli 0.5 0.5"], 2, "diverges"),
        (["-A", "binomial 0.03 0.031 1000"], 3, "1,001 outcomes"),
        (["-A", "binomial 0.7 0.4 3", "--digits", "20"], 3, "about 11 digits"),
        (["-A", "binomial 0.03 0.031 2", "--digits", "3"], 3, "would need more than"),
        (["-A", "categorical 8,33,35,27 7,32,37,26 normalize=true"], 3, "too many outcomes"),
        (["-A", "bernoulli 3.0% 3.1%", "--digits", "10"], 3, "would need about"),
    ],
)
def test_a_refusal_comes_before_anything_is_written(run, tmp_path, words, status, reason):
    ran = run("certify", *words, "--coq", "proof")
    assert (ran.status, ran.out) == (status, "")
    assert reason in ran.err
    assert list(tmp_path.iterdir()) == []


def test_python_refuses_with_its_own_errors(tmp_path):
    with pytest.raises(TooHard, match="time limit is 5 s"):
        keener.write_coq(Problem(Bernoulli(0.51, 0.5)), tmp_path, digits=10, time_limit=5)
    for folder in ("", None, tmp_path / "no" / "parent"):
        with pytest.raises(InputError):
            keener.write_coq(README, folder)
    assert list(tmp_path.iterdir()) == []


def test_the_time_limit_that_a_refusal_names_suffices(run):
    command = "certify", "-A", "bernoulli 0.51 0.5", "--digits", "10", "--coq", "proof"
    (advised,) = re.findall(r"raise it to (\S+)", run(*command, "--time-limit", "5").err)
    assert run(*command, "--time-limit", advised).status == 0


def test_the_replay_of_many_outcomes_brackets_the_exact_terms():
    masses = listed(Categorical([8, 33, 35, 27], [3, 26, 40, 24], normalize=True), "A").masses
    keys = [[int(i == j) for j in range(4)] for i in range(4)]
    sequences, exact = [(1, 1)], 0
    for n, (living, ends) in enumerate(itertools.islice(replay.states(masses, 1, keys, 0), 5), 1):
        sequences = [(x * p, y * q) for x, y in sequences for p, q in masses]
        exact += sum(map(min, sequences)) / n
        assert living == len(set(sequences))
        assert ends[0] <= exact <= ends[1] < ends[0] + Fraction(1, 10**15)


@pytest.mark.parametrize("name", ["Claim.v", "Makefile", "Spec.v", "Claim.vo", "GNUmakefile"])
def test_a_file_of_the_users_is_not_replaced(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine\n")
    with pytest.raises(InputError, match=f"move away {name}$"):
        keener.write_coq(README, tmp_path, "threshold > 5/8")
    assert contents(tmp_path) == {name: b"mine\n"}


@pytest.mark.parametrize("edit", ["(* mine *)\n{}", "{}(* mine *)\n", "{}(* mine *)"])
def test_nor_is_one_of_ours_that_was_edited(tmp_path, edit):
    keener.write_coq(README, tmp_path, "threshold > 5/8")
    claim = tmp_path / "Claim.v"
    claim.write_text(edit.format(claim.read_text()))
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"move away Claim\.v$"):
        keener.write_coq(README, tmp_path, "threshold > 1/2")
    assert contents(tmp_path) == before


def test_moving_away_the_edited_files_is_enough(tmp_path):
    keener.write_coq(README, tmp_path, "threshold > 5/8")
    for name in ("Claim.v", "Claim.vo", "Spec.v", "Spec.vo", "Makefile"):
        (tmp_path / name).write_text("changed")
    with pytest.raises(InputError, match=r"move away Claim\.v, Spec\.v, Makefile$"):
        keener.write_coq(README, tmp_path, "threshold > 1/2")
    for name in ("Claim.v", "Spec.v", "Makefile"):
        (tmp_path / name).rename(tmp_path / f"{name}.mine")
    assert keener.write_coq(README, tmp_path, "threshold > 1/2") == "threshold > 1/2"


def test_a_new_claim_removes_the_compiled_one_and_nothing_else(tmp_path):
    keener.write_coq(README, tmp_path, "threshold > 5/8")
    for name in ("Claim.vo", "Spec.vo", "notes.txt"):
        (tmp_path / name).write_text("kept")
    assert keener.write_coq(README, tmp_path, "1/2 < threshold") == "threshold > 1/2"
    after = contents(tmp_path)
    assert b"1/2 < xi" in after["Claim.v"]
    assert "Claim.vo" not in after
    assert after["Spec.vo"] == after["notes.txt"] == b"kept"


# With Coq


def execute(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def compile_text(folder, text):
    (folder / "Trial.v").write_text(text, encoding="utf-8")
    quiet = "-q", "-w", "-deprecated-from-Coq"
    return execute(folder, "coqc", *quiet, "-Q", ".", "Keener", "Trial.v")


def assumptions(printed):
    return set(re.findall(r"^([\w.']+)(?: :|$)", printed.partition("Axioms:\n")[2], re.M))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A folder in which the whole library has compiled, without a warning."""
    folder = tmp_path_factory.mktemp("coq")
    has_programs = shutil.which("coqc") and shutil.which("make")
    if not has_programs or compile_text(folder, "From Bignums Require BigZ.").returncode:
        give_up = pytest.fail if os.environ.get("KEENER_REQUIRE_COQ") else pytest.skip
        give_up("needs make, Coq and Bignums (on Debian: make, coq and libcoq-bignums)")
    keener.write_coq(README, folder, "threshold > 5/8")
    built = execute(folder, "make", "-j2", *(f"{path.stem}.vo" for path in LIBRARY))
    assert (built.returncode, built.stderr) == (0, "")
    return folder


@pytest.fixture
def folder(library, tmp_path):
    return shutil.copytree(library, tmp_path / "proof")


def checked(folder, problem, claim=None, **options):
    keener.write_coq(problem, folder, claim, **options)
    made = execute(folder, "make")
    assert (made.returncode, made.stderr) == (0, "")
    return made.stdout


def test_coq_accepts_twenty_decimals_from_the_axioms_of_the_reals(folder):
    printed = checked(folder, README, TWENTY_DECIMALS)
    conclusion = (
        f"bayes_threshold A B beta c1 c2 xi /\\ {TWENTY_DECIMALS.replace('threshold', 'xi')}"
    )
    assert conclusion in " ".join(printed.split())
    assert assumptions(printed) == AXIOMS_OF_THE_REALS


def test_three_outcomes_add_only_the_standard_librarys_machine_words(folder):
    printed = checked(folder, README.replace(A=THREE), "0.5905050288 < threshold < 0.5905050289")
    added = assumptions(printed) - AXIOMS_OF_THE_REALS
    assert len(added) > 10
    located = compile_text(
        folder, "From Keener Require Claim.\n" + "".join(f"About {name}.\n" for name in added)
    )
    homes = re.findall(r"Expands to: Constant\s+([\w.]+)\.[\w']+", located.stdout)
    assert len(homes) == len(added)
    assert all(re.match(r"(Coq|Corelib)\.Numbers\.Cyclic\.Int63\.", home) for home in homes)


def test_the_papers_theorems_rest_on_the_axioms_of_the_reals(folder):
    printed = compile_text(
        folder,
        "From Keener Require Import Theorems.\n"
        "Definition both := (keener_theorem_1, keener_corollary_1).\nPrint Assumptions both.",
    )
    assert assumptions(printed.stdout) == AXIOMS_OF_THE_REALS


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("0.6315243045 < xi < 0.6315243046", "0.6315243046 < xi < 0.6315243047"),
        ("0.6315243045 < xi < 0.6315243046", "0.6315243044 < xi < 0.6315243045"),
        ("(0.7, 0.4); (1 - 0.7,", "(0.71, 0.4); (1 - 0.71,"),
    ],
)
def test_coq_rejects_a_false_claim(folder, true, false):
    keener.write_coq(README, folder, "0.6315243045 < threshold < 0.6315243046")
    claim = folder / "Claim.v"
    assert true in claim.read_text()
    claim.write_text(claim.read_text().replace(true, false))
    (folder / "Claim.vo").write_text("from an earlier claim")
    made = execute(folder, "make")
    assert made.returncode != 0
    assert '"true = true"' in made.stderr  # the computation gave false
    assert not (folder / "Claim.vo").exists()


@pytest.mark.parametrize(
    ("assumed", "proof"),
    [
        ("", "Admitted."),
        ("", "admit. Admitted."),
        ("Axiom classic : False.", "destruct classic. Qed."),
        ("Module Uint63. Axiom spec : False. End Uint63.", "destruct Uint63.spec. Qed."),
        (
            "Unset Guard Checking. Fixpoint loop (n : nat) : False := loop n.",
            "destruct (loop O). Qed.",
        ),
    ],
)
def test_make_fails_on_a_false_claim_that_is_assumed(folder, assumed, proof):
    claim = folder / "Claim.v"
    statement = claim.read_text().partition("Proof.")[0].replace("5/8 < xi", "7/8 < xi")
    claim.write_text(statement.replace("Theorem", f"{assumed}\nTheorem") + f"Proof. {proof}")
    made = execute(folder, "make")
    assert made.returncode != 0
    assert "NOT PROVED. It assumes: Claim." in made.stdout


def edit_keeping_the_date(path, old, new):
    date = path.stat().st_mtime_ns
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(date, date))


@pytest.mark.parametrize("is_dated", [False, True])
def test_make_fails_once_the_specification_is_edited(folder, is_dated):
    edit_keeping_the_date(folder / "Spec.v", b"exp (- s)", b"exp s")
    if is_dated:
        (folder / "Spec.v").touch()
    made = execute(folder, "make")
    assert made.returncode != 0
    assert "Spec.v was edited" in made.stdout


def test_a_compiled_specification_does_not_stand_in_for_its_source(folder):
    compiled = (folder / "Spec.vo").read_bytes()
    edit_keeping_the_date(folder / "Spec.vo", compiled, b"from another Spec.v")
    assert execute(folder, "make", "Spec.vo").returncode == 0
    assert (folder / "Spec.vo").read_bytes() == compiled


def test_make_fails_if_the_axioms_cannot_be_listed(folder):
    (folder / "Claim.v").write_text("")
    assert execute(folder, "make").returncode != 0


def test_coq_accepts_every_form_of_claim(folder):
    binomial = Problem(Binomial("2/3", 0.4, 3), Bernoulli(1, 0.5), c1=3, c2="1/7", discount=0.9)
    claims = [
        (binomial, "threshold", 6),
        (README, "index_A < index_B", None),
        (Problem(README.B, README.A), "index_A >= index_B", None),
        (README, "-0.5 <= index_B <= 1", None),
        (README, "-1/3 < index < 2/3", None),
    ]
    sources = [coq_proof(*claim, None).source.partition("Check claim.")[0] for claim in claims]
    text = "".join(
        source.replace("Theorem claim", f"Theorem claim{n}") for n, source in enumerate(sources)
    )
    compiled = compile_text(folder, text)
    assert (compiled.returncode, compiled.stderr) == (0, "")


def test_coq_finds_exactly_the_ends_that_python_foresaw(folder):
    def rational(number):
        return f"({number.numerator} # {number.denominator})"

    lines = [
        "From Coq Require Import QArith List. Import ListNotations.",
        "From Keener Require Boundary States Big.",
    ]
    for arm, discount in ARMS_AND_DISCOUNTS:
        witness = witness_of(arm, discount, 1e-6)
        masses = "; ".join(f"({rational(p)}, {rational(q)})" for p, q in listed(arm, "A").masses)
        lines.append(
            f"Goal match Enclosure.enclose [{masses}] {rational(Fraction(discount))} "
            f"({witness.term}) with None => False | Some (lower, upper) => "
            f"lower == {rational(witness.ends.lower)} /\\ upper == {rational(witness.ends.upper)}"
            " end. Proof. vm_compute. split; reflexivity. Qed."
        )
    compiled = compile_text(folder, "\n".join(lines))
    assert (compiled.returncode, compiled.stderr) == (0, "")


def test_make_uses_rocq_where_there_is_no_coqc(folder, tmp_path, monkeypatch):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("make", "awk", "cksum", "echo", "rm", "touch"):
        (programs / name).symlink_to(shutil.which(name))
    (programs / "rocq").write_text(
        f'#!/bin/sh\n[ "$1" = compile ] && shift && PATH="{os.environ["PATH"]}" coqc "$@"\n'
    )
    (programs / "rocq").chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    assert "5 / 8 < xi" in checked(folder, README, "threshold > 5/8")


def test_make_compiles_only_what_the_claim_needs(library, tmp_path):
    keener.write_coq(README, tmp_path, "index > 0.1")
    planned = set(re.findall(r"(\w+)\.v$", execute(tmp_path, "make", "-n").stdout, re.M))
    assert {"Spec", "Boundary", "IndexClaims", "Claim"} <= planned
    assert not planned & {"Optimal", "States", "Big", "Theorems"}
