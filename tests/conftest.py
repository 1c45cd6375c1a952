import json
import os
import signal
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from keener.cli import main

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "agg")
# A job in the background ignores Ctrl-C, and the commands that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


SLOW_FILES = {"test_coq.py", "test_notebooks.py", "test_mutants.py"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="every sixth test, in under a minute")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = [item for item in items if item.path.name not in SLOW_FILES][::6]


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The command, in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        status = main(list(map(str, arguments)))
        return Ran(status, *capsys.readouterr())

    return command
