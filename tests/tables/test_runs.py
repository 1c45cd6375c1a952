"""Long runs of tables: their files, journals and workers."""

import _thread
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ROOT, THREE

import keener
from keener import workers
from keener.formats.delimited import csv_text
from keener.tables import journal as journals

CLEAN = """\
family,theta1,theta2,discount,steps
bernoulli,0.7,0.4,0.875,
categorical,0.5 0.25 0.25,0.2 0.3 0.5,0.5,
lattice,,,,-3:3/4 2:1/4
normal,-1.125,0,,
"""


def table(run, content, *options):
    Path("cases.csv").write_bytes(content.encode())
    return run("table", "cases.csv", "--quantity", "index", "--digits", 10, "--jobs", 1, *options)


CASES = keener.grid(family="bernoulli", theta1=[f"0.{k}" for k in range(600, 900)], theta2=0.4)


def test_the_output_never_replaces_the_cases(run):
    assert table(run, CLEAN, "--output", "./cases.csv").status == 2
    assert Path("cases.csv").read_text() == CLEAN


def test_a_killed_table_resumes_with_no_row_lost_or_repeated(run):
    Path("cases.csv").write_text(
        csv_text(list(CASES[0]), [{k: str(v) for k, v in c.items()} for c in CASES])
    )
    arguments = ["table", "cases.csv", "--quantity", "index", "--output", "out.csv", "--jobs", "2"]
    process = subprocess.Popen([sys.executable, "-m", "keener", *arguments])
    journal = Path("out.csv.partial")
    while not journal.exists() or journal.read_text().count("\n") < 20:
        time.sleep(0.005)
    process.kill()
    assert process.wait() != 0
    assert not Path("out.csv").exists()
    journal.write_text(journal.read_text()[:-30])  # as if the kill had cut a line
    seen = []
    keener.table(
        "cases.csv",
        "index",
        journal=shutil.copy(journal, "copy"),
        progress=lambda done, _: seen.append(done),
    )
    assert 15 < seen[0] <= seen[-1] == len(CASES)
    assert run(*arguments).status == 0
    assert Path("out.csv").read_text() == keener.table(CASES, "index").to_csv()
    assert not journal.exists()


def test_a_journal_is_not_used_for_other_settings(tmp_path):
    keener.table([THREE], "index", digits=3, journal=tmp_path / "j")
    assert keener.table([THREE], "index", digits=9, journal=tmp_path / "j") == keener.table(
        [THREE], "index", digits=9
    )


def test_any_executor():
    with ThreadPoolExecutor(3) as pool:
        assert keener.table(CASES[:30], "index", executor=pool) == keener.table(CASES[:30], "index")


ONE = "table", "--grid", "family=normal", "--grid", "theta1=1", "--grid", "theta2=0", "--jobs", "1"
OLD_JOURNAL = (ROOT / "tests" / "stored" / "journal-1.partial").read_text()  # 5 digits, by 0.1.0


def test_several_quantities_give_a_row_each_case_by_case():
    cases = keener.grid(family="bernoulli", theta1=["0.031", "0.032"], theta2="0.030")
    both = keener.table(cases, ["kl_12", "index", "KL_12"], digits=5)
    first, second = (keener.table(cases, name, digits=5) for name in ("kl_12", "index"))
    assert both.rows == [first.rows[0], second.rows[0], first.rows[1], second.rows[1]]
    assert (both.columns, both.lines) == (first.columns, [1, 1, 2, 2])
    assert json.loads(both.to_json())["version"] == keener.__version__
    with pytest.raises(keener.InputError, match="at least one"):
        keener.table(cases, [])


def test_a_fault_names_its_quantity(run):
    done = run(*ONE, "--quantity", "index", "--quantity", "threshold")
    assert (done.status, done.out.count("\n"), done.err.count("\n")) == (2, 3, 1)
    assert done.err.startswith("keener: case 1, threshold: bad input")


def test_a_file_where_the_journal_would_go_is_kept(run):
    words = *ONE, "--quantity", "index", "--output", "out.csv"
    Path("out.csv.partial").write_text("my notes")
    done = run(*words)
    assert (done.status, "move it" in done.err) == (2, True)
    assert Path("out.csv.partial").rename("notes").read_text() == "my notes"
    assert run(*words) == (0, "", "")


@pytest.mark.parametrize("content", ["", OLD_JOURNAL, "keener 9.9 journal\r\n"], ids=len)
def test_a_journal_of_any_version_is_removed_with_the_run(run, content):
    Path("out.csv.partial").write_bytes(content.encode())
    assert run(*ONE, "--quantity", "index", "--digits", 5, "--output", "out.csv") == (0, "", "")
    assert list(Path().iterdir()) == [Path("out.csv")]


@pytest.mark.parametrize("content", [CLEAN.encode(), b"\n[1, 2]\n", b"\xff\xfe"])
def test_another_file_is_refused_as_a_journal(tmp_path, content):
    (tmp_path / "j").write_bytes(content)
    with pytest.raises(keener.InputError, match="not a journal"):
        keener.table([THREE], "index", journal=tmp_path / "j")
    assert (tmp_path / "j").read_bytes() == content


def test_rows_of_another_version_are_kept_but_computed_anew(tmp_path, monkeypatch):
    def computed():
        seen = []
        found = keener.table(
            [keener.Normal(1, 0)],
            "index",
            digits=5,
            journal=path,
            progress=lambda *n: seen.append(n),
        )
        assert found.rows[0]["method"] == "zeta"
        return len(seen)

    path = tmp_path / "j"
    path.write_text(old := OLD_JOURNAL.replace("zeta", "stale"))
    assert [computed(), computed()] == [1, 0]
    monkeypatch.setattr(journals, "__version__", "9.9")
    assert [computed(), computed()] == [1, 0]
    assert path.read_text().startswith(old)


def test_a_refused_run_leaves_no_journal(run):
    assert run(*ONE, "--quantity", "nothing", "--output", "out.csv").status == 2
    assert list(Path().iterdir()) == []


def test_a_journal_that_another_run_removes_starts_anew(tmp_path):
    def remove(done, _):
        if done == 1:
            path.unlink()

    path, seen = tmp_path / "j", []
    keener.table(CASES[:3], "index", journal=path, progress=remove)
    keener.table(CASES[:3], "index", journal=path, progress=lambda *counts: seen.append(counts))
    assert seen == [(3, 3)]


def long_run(*options):
    """In a process group of its own, as a shell starts it."""
    grid = "family=bernoulli", "theta1=0.031..0.9 by 0.001", "theta2=0.03"
    words = [word for axis in grid for word in ("--grid", axis)]
    words += ["--quantity", "index", "--output", "out.csv", *options]
    return subprocess.Popen(
        [sys.executable, "-m", "keener", "table", *words],
        stderr=subprocess.PIPE,
        text=True,
        process_group=None if sys.platform == "win32" else 0,
    )


def wait_for(condition, process):
    while not (found := condition()):
        assert process.poll() is None
        time.sleep(0.002)
    return found


def has_rows():
    return Path("out.csv.partial").exists()


def workers_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [int(c) for c in children if "spawn_main" in Path(f"/proc/{c}/cmdline").read_text()]


def assert_ends(process, status, cause):
    message = process.communicate()[1]  # which waits for the workers too: they hold the pipe
    assert (process.returncode, message.count("\n")) == (status, 1), message
    assert cause in message
    assert ("finished rows are in out.csv.partial" in message) == has_rows()
    assert [path.name for path in Path().iterdir()] == (["out.csv.partial"] if has_rows() else [])


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")


@on_linux
@pytest.mark.parametrize("delay", [0, 0.1, None], ids=["at a worker's start", "importing", "later"])
def test_ctrl_c_with_workers(run, delay):
    process = long_run("--jobs", "2")
    wait_for(has_rows if delay is None else lambda: workers_of(process), process)
    time.sleep(delay or 0)
    os.killpg(process.pid, signal.SIGINT)
    assert_ends(process, 130, "interrupted")


@pytest.mark.parametrize("name", ["add_done_callback", "result"])
def test_ctrl_c_waits_until_a_future_has_let_go_of_its_lock(name, monkeypatch):
    method, returned = getattr(Future, name), []

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        returned.append(method(*arguments))

    monkeypatch.setattr(Future, name, interrupted)
    with pytest.raises(KeyboardInterrupt), workers.every_core(2) as pool:
        list(workers.completed(abs, [-1], pool))
    assert len(returned) == 1


def test_ctrl_c_is_seen_where_it_cannot_end_a_wait():
    """As on Windows, `interrupt_main` only leaves a note for when Python next runs."""
    released, stopped = threading.Event(), []

    def row(_):
        time.sleep(0.2)
        _thread.interrupt_main()
        stopped.append(released.wait(30))

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            list(workers.completed(row, [1], pool))
        released.set()
    assert stopped == [True]


def test_workers_do_not_outlive_a_killed_run(run):
    process = long_run("--jobs", "2")
    wait_for(has_rows, process)
    process.kill()
    assert "Traceback" not in process.communicate(timeout=60)[1]  # the workers hold the pipe


@on_linux
def test_a_killed_worker(run):
    process = long_run("--jobs", "2")
    wait_for(has_rows, process)
    os.kill(workers_of(process)[0], signal.SIGKILL)
    assert_ends(process, 4, "a worker process was killed")
    assert has_rows()


def test_windows_takes_at_most_61_workers(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert [workers.worker_count(n) for n in (2, 200)] == [2, 61]


def test_without_dask_the_advice_names_this_python(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = run(*ONE, "--quantity", "index", "--dask", "unused")
    assert (done.status, f"{sys.executable} -m pip install" in done.err) == (2, True)


@pytest.fixture
def dask(tmp_path_factory):
    """A scheduler's process and address, with one worker, on this machine alone."""
    card = tmp_path_factory.mktemp("dask") / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    roles = ["scheduler", "--port", "0"], ["worker", "--no-nanny", "--nthreads", "1"]
    scheduler, worker = (
        subprocess.Popen([sys.executable, "-m", "dask", *role, *local, "--scheduler-file", card])
        for role in roles
    )
    try:
        wait_for(lambda: card.exists() and card.read_text().endswith("}"), scheduler)
        yield scheduler, json.loads(card.read_text())["address"]
    finally:
        for process in (scheduler, worker):
            process.kill()
            process.wait()


def test_dask_on_a_local_cluster_and_its_loss(dask, run):
    scheduler, address = dask
    assert table(run, CLEAN, "--dask", address).out == table(run, CLEAN).out
    Path("cases.csv").unlink()
    process = long_run("--dask", address)
    wait_for(has_rows, process)
    scheduler.kill()
    assert_ends(process, 4, "was lost")
    assert has_rows()
