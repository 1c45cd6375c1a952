"""How every command writes its files, and what becomes of the user's text in them."""

import csv
import io
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, posix_only

import keener
from keener.formats import writing
from keener.formats.delimited import csv_text

WEAK = "--grid", "family=bernoulli", "--grid", "theta1=0.031", "--grid", "theta2=0.030"
TABLE = "table", *WEAK, "--quantity", "kl_12", "--digits", "5"
CERTIFY = "certify", "-A", "bernoulli 0.8 0.2", "--claim", "index", "--digits", "3"
WRITERS = {
    "table": ([*TABLE, "--output"], "out.csv", b"family,"),
    "certificate": ([*CERTIFY, "--output"], "out.json", b"{"),
    "lemma": ([*CERTIFY, "--latex"], "out.tex", b"\\begin"),
    "picture": (["plot", "convergence", "-A", "bernoulli 0.8 0.2", "--output"], "out.svg", b"<svg"),
}
every_writer = pytest.mark.parametrize(("command", "name", "mark"), WRITERS.values(), ids=WRITERS)


def names():
    return sorted(path.name for path in Path().iterdir())


def launch(*words, **options):
    return subprocess.run([sys.executable, "-m", "keener", *words], **options)


@posix_only
@every_writer
def test_an_output_keeps_its_mode_and_its_links(run, command, name, mark):
    real = Path("real")
    Path(name).symlink_to(real)  # dangling
    assert run(*command, name).status == 0
    assert mark in real.read_bytes()
    real.write_text("old")
    real.chmod(0o640)
    assert run(*command, name).status == 0
    assert (mark in real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o640)
    assert Path(name).is_symlink()
    assert names() == [name, "real"]


@every_writer
def test_an_unwritable_output_is_refused_before_the_work(run, monkeypatch, command, name, mark):
    monkeypatch.setattr(keener.cli.keener, "invoke", lambda _: pytest.fail("the work began"))
    Path(name).write_text("old")
    Path(name).chmod(0o444)
    Path(f"linked-{name}").write_text("old")
    Path("twin").hardlink_to(f"linked-{name}")
    Path("folder", name).mkdir(parents=True)
    for path, cause in {
        name: "is write-protected",
        f"linked-{name}": "has a hard link",
        f"missing/{name}": "does not exist",
        f"folder/{name}": "is a folder",
    }.items():
        done = run(*command, path)
        assert (done.status, cause in done.err) == (2, True)
    assert Path(name).read_text() == "old"


@pytest.mark.parametrize(
    "link", [pytest.param(Path.symlink_to, marks=posix_only), Path.hardlink_to]
)
@pytest.mark.parametrize(
    "command",
    [
        ["table", "input", "--quantity", "index", "--format", "csv", "--output"],
        ["certify", "input", "--output"],
        ["certify", "input", "--latex"],
        ["certify", "-A", "bernoulli 0.8 0.2", "--output", "input", "--latex"],
        ["plot", "risk", "input", "--output"],
        ["plot", "errors", "input", "--rtol", "1", "--output"],
    ],
)
def test_no_output_replaces_an_input_or_another_output(run, command, link):
    Path("input").write_text(content := (ROOT / "examples" / "bernoulli.toml").read_text())
    link(Path("other.png"), "input")
    done = run(*command, "other.png")
    assert done.status == 2
    assert "would overwrite input" in done.err or "input: has a hard link" in done.err
    assert Path("input").read_text() == content


@posix_only
def test_a_loop_of_links_is_refused(run):
    Path("loop.csv").symlink_to("loop.csv")
    done = run(*TABLE, "--output", "loop.csv")
    assert (done.status, "symbolic links" in done.err) == (2, True)


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="gives a file away")
def test_an_output_keeps_its_owner_or_is_refused(run, monkeypatch):
    def forbidden(*_):
        raise PermissionError

    (output := Path("out.csv")).touch()
    os.chown(output, 1234, 5678)
    assert run(*TABLE, "--output", output).status == 0
    assert (output.stat().st_uid, output.stat().st_gid) == (1234, 5678)
    output.write_text("old")
    monkeypatch.setattr(os, "chown", forbidden)
    done = run(*TABLE, "--output", output)
    assert (done.status, "another owner" in done.err, output.read_text()) == (2, True, "old")


@posix_only
def test_dev_stdout_adds_to_the_file_that_it_is_redirected_to(run):
    Path("log").write_text("before\n")
    with Path("log").open("a") as log:
        assert launch(*TABLE, "--output", "/dev/stdout", stdout=log).returncode == 0
        log.write("after\n")
    assert Path("log").read_text() == f"before\n{run(*TABLE).out}after\n"
    assert names() == ["log"]


@posix_only
def test_a_full_disk_leaves_the_old_file_and_the_rows(run):
    import resource

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    Path("out.csv").write_text("old")
    words = *TABLE, "--grid", "note=" + "x" * 2000, "--keep", "note", "--output", "out.csv"
    done = launch(*words, preexec_fn=little_room, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (4, 1)
    assert "out.csv: File too large; finished rows are in out.csv.partial" in done.stderr
    assert Path("out.csv").read_text() == "old"
    assert names() == ["out.csv", "out.csv.partial"]


def test_ctrl_c_while_writing_leaves_no_draft(run, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    Path("out.json").write_text("old")
    monkeypatch.setattr(writing.os, "fsync", interrupt)
    assert run(*CERTIFY, "--output", "out.json").status == 130
    assert (names(), Path("out.json").read_text()) == (["out.json"], "old")


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("column", ["note", "theta1", "steps", "labels", "status", "lower"])
@pytest.mark.parametrize(
    "cell", ["-1+a1", "-1-a1", "-1:a1", "+1+1", "-e1", "=1", " @x", "\tx", "\rx", "\n=1", "-1e1+f2"]
)
def test_no_cell_is_a_formula(column, cell):
    assert cells(csv_text([column], [{column: cell}])) == [[column], [f"'{cell}"]]
    assert cells(csv_text([cell], [])) == [[f"'{cell}"]]


@pytest.mark.parametrize(
    "cell", ["-.5", "-1e-3", "-0.45D+00", "-1/3", "-5%", "-0x1.8p-2", "-3:3/4 2:1/4", "-1 -2.5"]
)
def test_inputs_stay_readable(cell):
    assert csv_text(["theta1"], [{"theta1": cell}]) == f"theta1\n{cell}\n"


NOTE = "a\r=1+1\x1b[31m\x1b]0;title\x07\x9b2Jz"
NOTED = *TABLE, "--grid", f"note={NOTE}", "--keep", "note"


def test_files_and_pipes_keep_the_users_characters(run):
    run(*NOTED, "--output", "out.csv")
    assert Path("out.csv").read_bytes().decode() == run(*NOTED).out
    assert [row[3] for row in cells(run(*NOTED).out)] == ["note", NOTE]
    assert json.loads(run(*NOTED, "--json").out)["rows"][0]["note"] == NOTE
    assert run(*NOTED, "--format", "latex").out.replace("\n", "").isprintable()


@posix_only
@pytest.mark.parametrize("output", [[], ["--output", "/dev/stdout"]])
def test_a_terminal_gets_escapes_spelt_out(output):
    ours, theirs = os.openpty()
    launch(*NOTED, *output, stdout=theirs, check=True)
    assert rb"a\r=1+1\x1b[31m\x1b]0;title\x07\x9b2Jz" in os.read(ours, 9999)
    os.close(ours), os.close(theirs)


def test_messages_get_escapes_spelt_out(run):
    done = run("index", "a\r\n\x1b[1mb\x1b[0m\udcff.toml")
    assert done.err.startswith(r"keener: a\r\n\x1b[1mb\x1b[0m\xff.toml: ")
