"""Scoring matrices and their backgrounds."""

import pickle
import random
from fractions import Fraction

import pandas as pd
import pytest
from support import assert_near

import keener
from keener import InputError, Lattice
from keener.formats.matrices import matrix_arm, read_matrix

DNA = """\
# Not symmetric.
    A   C   G   T
A   2  -3  -1  -3
C  -3   2  -3  -2
G  -1  -3   2  -3
T  -3  -1  -3  12
"""
DNA_ARM = Lattice({12: 1, 2: 3, -1: 3, -2: 1, -3: 8}, normalize=True)
OWN = "# Background (precomputed optional): 0.3 0.2 0.2 0.30001\n# Lambda (optional): 0.6\n"
AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"


def identity(letters, match=1, mismatch=-3):
    rows = ([a, *(str(match if a == b else mismatch) for b in letters)] for a in letters)
    return "".join(" ".join(row) + "\n" for row in (letters, *rows))


@pytest.fixture
def read(tmp_path):
    def arm(content, background=None):
        (tmp_path / "m").write_bytes(content.encode())
        return matrix_arm(tmp_path / "m", background)

    return arm


def with_separator(separator):
    lines = [line.split() for line in DNA.splitlines()[1:]]
    return "\n".join(map(separator.join, [["", *lines[0]], *lines[1:]]))


@pytest.mark.parametrize(
    "content",
    [
        DNA,
        DNA.lower(),
        DNA.rstrip(),
        DNA.replace("\nA", "\na").replace("-", "−"),
        "\ufeff" + DNA.replace("\n", " \r\n\r\n"),
        DNA.replace("\n", " # a remark, or two\n"),
        DNA.replace("T", "U"),
        DNA.replace("12", "+12.00"),
        "# Background: see the paper\n" + DNA,
        DNA + "N -1 -1 -1 -1\nFrom my thesis\n",
        "Scores, version 2\nTable 1\n" + DNA.replace("    A", "from / to A"),
        "My scores,,,,\nbase" + with_separator(","),
        "".join(line[1:] + "\n" for line in DNA.splitlines()[1:]),
        *map(with_separator, "\t,;"),
        with_separator(";").replace("12", "12,0"),
    ],
)
def test_files_as_they_come(content, read):
    assert read(content) == DNA_ARM


@pytest.mark.parametrize(
    "rows",
    ["A 2\nC -3 2\nG -1 -3 1\n", "A 2 -3 -1\nC 2 -3\nG 1\n", "A 2 -3 -1\nC -3 2 -3\nG -1 -3 1\n"],
)
@pytest.mark.parametrize("corner", ["", "base "])
def test_half_a_matrix_is_symmetric(corner, rows, read):
    expected = Lattice({2: 2, 1: 1, -1: 2, -3: 4}, normalize=True)
    assert read(f"{corner}A C G\n{rows}", "A:1 C:1 G:1") == expected


@pytest.mark.parametrize(
    "line",
    ["FREQS A 0.3 C 0.2 G 0.2 T 0.3", "# freqs: T 0,3 A 0,3 C 0,2 G 0,2", "FREQS,A,3,C,2,G,2,T,3"],
)
def test_a_matrix_may_list_its_frequencies(line, read):
    assert read(f"{line}\n{DNA}") == read(DNA, "A:3 C:2 G:2 T:3")


def test_codes_for_bases_do_not_count(read):
    arm = read(identity("ATGCSWRYKMBVHDNUX*"))
    assert arm == Lattice({1: "1/4", -3: "3/4"})
    assert arm.origin == "The background is uniform: A:0.25 C:0.25 G:0.25 T:0.25."
    assert_near(keener.constants(arm, digits=6).K, "0.711")  # as blastn prints it


def test_amino_acids_have_robinsons_background(read):
    arm = read(identity(AMINO_ACIDS + "BZXU*"))
    assert arm == read(identity(AMINO_ACIDS))
    assert arm.origin.startswith("The background is Robinson and Robinson's: A:0.07805 C:0.01925")


def test_case_counts_where_it_tells_letters_apart(read):
    assert read(identity("Aa"), "A:1 a:2").steps == {1: Fraction(5, 9), -3: Fraction(4, 9)}


def test_the_given_background_comes_before_the_files_own(read):
    own = read(OWN + DNA)
    assert own == read(DNA, "A:30000 C:20000 G:20000 T:30001")
    assert "the file's own, rescaled to a sum of 1: A:0.3 C:0.2 G:0.2 T:0.30001" in own.origin
    assert read(OWN + DNA, "A:1 C:1 G:1 T:1") == DNA_ARM


@pytest.mark.parametrize(
    "background",
    [
        "A:0.6 C:0.4",
        "a = 60%, c = 40%, N=0;",
        "A:0,6,C:0,4",
        {"A": 3, "C": 2, "T": 0},
        pd.Series({"A": 0.6, "C": 0.4}, dtype="float32"),
    ],
)
def test_backgrounds(background, read):
    assert read(DNA, background) == Lattice({2: "0.52", -3: "0.48"})


def test_objects():
    rows = {"A": {"A": 1.1, "B": -2.3}, "B": {"A": -2.3, "B": 0.7}}
    pairs = {(a, b): score for a, row in rows.items() for b, score in row.items()}
    triangle = {"AA": 1.1, "AB": -2.3, "BB": 0.7}
    expected = Lattice({"1.1": "1/4", "0.7": "1/4", "-2.3": "1/2"})
    for matrix in (rows, pairs, triangle, pd.Series(pairs), pd.DataFrame(rows, dtype="float32")):
        assert matrix_arm(matrix, "A:1 B:1") == expected


def test_biopython():
    matrices = pytest.importorskip("Bio.Align.substitution_matrices")
    found = keener.constants(matrix_arm(matrices.load("BLOSUM62")), digits=6)
    for name, printed in {"lambda": "0.3176", "H": "0.4012", "K": "0.134"}.items():  # by BLAST
        assert_near(found[name], printed)
    background = matrices.Array("ACGT", dims=1) + 1.0
    assert matrix_arm(matrices.load("NUC.4.4"), background) == Lattice({5: "1/4", -4: "3/4"})


@pytest.mark.parametrize(
    ("content", "background", "cause"),
    [
        ("# nothing\n", None, "holds no matrix"),
        (DNA[:-18], None, "no row for 'T'; is the file cut off"),
        (DNA[:-5], None, "line 6: row 'T' has 3 scores for 4 columns"),
        (DNA[:-2], None, "cut off within its last score"),
        (DNA.replace("G   T", "G   G"), None, "'G' appears twice in the columns"),
        (DNA.replace(" A ", " \x1b[1mA "), None, "control character"),
        (DNA + "a 1 1 1 1\n", None, "'A' appears twice in the rows"),
        ("A C\n1 -2\n-2 1\n0 0\n", None, "3 rows for 2 letters"),
        ("A C G\nA 1\nC -2 1\nG -2 1\n", None, "row 'A' has 1 scores for 3 columns"),
        ("A C G\nA x\nC -2 1\nG -2 -2 1\n", None, "line 2: column 'A': 'x' is not a number"),
        ("# FREQS A 0.5 C\n" + DNA, None, "each letter with its frequency"),
        (DNA.replace("12", "x"), None, "line 6: column 'T': 'x' is not a number"),
        ("1 -1\n-1 1\n", None, "expected the letters"),
        (DNA, "A:1 U:1", "lacks 'U', a letter of the background"),
        (DNA, "A:1 a:1", "'A' appears twice in the background"),
        (DNA, "A:1 C:-1", "negative"),
        (DNA, "A:0", "no outcome has positive"),
        (DNA, "0.25 0.25", "not of the form"),
        (DNA, [0.25] * 4, "frequencies by letter"),
        (OWN.replace("0.3 ", "") + DNA, None, "3 frequencies for 4 letters"),
        (OWN + OWN + DNA, None, "a background twice"),
        (identity(AMINO_ACIDS[:-1]), None, "lacks 'V'"),
        (identity("AB"), None, "give a background"),
        (identity([f"L{i}" for i in range(71)]), None, "at most 70 letters"),
        (identity("ACGT", 3, -1), None, "needs a negative mean score. The mean is 0,"),
        (identity("ACGT", 5, -1), None, "needs a negative mean score. The mean is 0.5,"),
        (identity("ACGT", 0, 0), None, "The mean is 0,"),
        (identity("ACGT", 0, -1), None, "no score is positive. The mean is -0.75,"),
        (identity("ACGT", "1.0000000001"), None, "round them"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_refusals(content, background, cause, read):
    with pytest.raises(InputError, match=cause):
        read(content, background)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[1, -1], [-1, 1]], "expected a path"),
        ({1: 2}, "not a pair"),
        ({"AA": 1, "AB": -2}, "no score for 'B' against 'B'"),
        ({"AA": 1, ("A", "A"): 2}, "appears twice"),
    ],
)
def test_refusals_of_objects(matrix, cause):
    with pytest.raises(InputError, match=cause):
        matrix_arm(matrix, "A:1 B:1")


def test_the_command(run, tmp_path):
    (tmp_path / "m").write_text(identity("ACGT", "1.3712", "-1.1043"))
    ran = run("constants", "--matrix", "m", "--digits", 8, "--json")
    assert (ran.status, ran.json["notes"]) == (0, [matrix_arm("m").origin])
    assert keener.Report.from_json(ran.json).K.digits >= 8
    given = run("constants", "--matrix", "m", "--background", "A:1 C:1 G:1", "--digits", 3)
    assert "The background is the one given, rescaled to a sum of 1: A:1 C:1 G:1." in given.out
    for arguments, cause in [
        (["--matrix", "BLOSUM62"], "no such file. No matrix is built in"),
        (["--matrix", "m", "-A", "normal 1 0"], "in place of a problem"),
        (["--matrix", "m", "problem.toml"], "in place of a problem"),
        (["--background", "A:1", "-A", "normal 1 0"], "needs --matrix"),
    ]:
        ran = run("constants", *arguments)
        assert ran.status == 2
        assert cause in ran.err


def test_a_pickle_keeps_the_background(read):
    arm = read(DNA)
    assert pickle.loads(pickle.dumps(arm)).origin == arm.origin


def test_damaged_files_are_read_or_refused():
    rng = random.Random(13)
    pieces = [*' \n\t#,;"*-.0159AaUE/%\0é', "", "1e999", "nan", "0.0001", OWN]
    refused = 0
    for _ in range(1500):
        content = rng.choice([DNA, OWN + DNA, with_separator(",")])
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(content) + 1)
            content = content[:start] + rng.choice(pieces) + content[start + rng.randint(0, 3) :]
        try:
            assert sum(read_matrix(content).arm(None).steps.values()) == 1
        except InputError:
            refused += 1
    assert 500 < refused < 1400
