"""The notebooks run, and show what they print today.

`PYTHONPATH=tests python tests/project/test_notebooks.py` runs them and stores their outputs.
"""

import os
import re
from decimal import Decimal
from unittest import mock

import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
VALUE = re.compile(rf"({NUMBER})(?: ± ({NUMBER}))?")


def executed(path):
    notebook = nbformat.read(path, as_version=4)
    with mock.patch.dict(os.environ):
        os.environ.pop("MPLBACKEND", None)
        resources = {"metadata": {"path": path.parent}}
        NotebookClient(notebook, resources=resources, record_timing=False).execute()
    notebook.metadata.language_info = {"name": "python"}
    return notebook


def printed(cell):
    outputs = cell.get("outputs", [])
    text = "".join(output.get("text") or output.data.get("text/plain", "") for output in outputs)
    return text.replace("float division", "division")  # as Python says from 3.14 on


def agree(stored, fresh):
    """The same words, enclosures that overlap and are about as wide, and the same plain numbers."""
    if VALUE.sub("#", stored).split() != VALUE.sub("#", fresh).split():
        return False
    for (x, r), (y, s) in zip(VALUE.findall(stored), VALUE.findall(fresh), strict=True):
        x, y, radii = Decimal(x), Decimal(y), sorted((Decimal(r or 0), Decimal(s or 0)))
        allowed = sum(radii) or abs(x) / 10**9  # doubles may differ between machines
        if abs(x - y) > allowed or radii[1] > max(1000 * radii[0], abs(x) / 10**15):
            return False
    return True


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_shows_what_it_prints(path):
    stored = nbformat.read(path, as_version=4)
    pairs = zip(map(printed, stored.cells), map(printed, executed(path).cells), strict=True)
    assert [pair for pair in pairs if not agree(*pair)] == []


@pytest.mark.parametrize(
    "stale",
    ["risk 3.876 ± 2e-4, 12 rows", "risk 3.8 ± 2e-0, 12 rows", "risk 3.875 ± 1e-4, 13 rows"],
)
def test_a_stale_number_is_noticed(stale):
    assert agree("risk 3.8751 ± 2e-4, 12 rows", "risk 3.875 ± 1e-4, 12 rows")
    assert not agree(stale, "risk 3.875 ± 1e-4, 12 rows")


if __name__ == "__main__":
    for path in NOTEBOOKS:
        nbformat.write(executed(path), path)
