"""The file in which a table records its finished rows, so that a stopped run can resume.

A heading line is followed by a line of JSON for each row: [key, result columns]. The key is a hash
of all that the row depends on, keener's version too. Lines are only ever appended.
"""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from keener.exact.numbers.errors import InputError
from keener.formats.cells import Cells
from keener.formats.files import FilePath
from keener.formats.messages import naming
from keener.formats.writing import check_output
from keener.tables.entries import ENTRY_COLUMNS, Request
from keener.version import __version__

_HEADING = f"keener {__version__} journal"
# How a journal of any version starts. Those of 0.1.0 have an empty line for a heading.
_ANY_START = re.compile(rb'keener \S+ journal\r?\n|[\r\n]*\Z|[\r\n]+\["[0-9a-f]{32}", \{"quantity"')


class Journal:
    """The results known so far. With a `path`, they are read from it and added to it."""

    def __init__(self, path: FilePath | None) -> None:
        self._path = Path(path) if path else None
        self._results: dict[str, Cells] = {}
        if self._path is None:
            return
        if not may_be_journal(self._path):
            raise InputError(f"journal: {path} is not a journal of keener's; name another file")
        check_output(self._path)
        if self._path.exists():
            self._results = dict(_records(self._path))

    def __contains__(self, request: Request) -> bool:
        return _key(request) in self._results

    def __getitem__(self, request: Request) -> Cells:
        return self._results[_key(request)]

    def record(self, request: Request, result: Cells) -> None:
        """A row is one write, and starts a new line, since a kill may have cut the last one."""
        key = _key(request)
        self._results[key] = result
        if self._path:
            self._path.touch(0o600)  # private, since the table may be
            with naming(self._path), self._path.open("ab") as file:
                heading = "" if file.tell() else _HEADING
                file.write(f"{heading}\n{json.dumps([key, result])}".encode())


def may_be_journal(path: Path) -> bool:
    """Is it missing, empty, or a journal of any version?"""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return bool(_ANY_START.match(file.read(1000)))


def _key(request: Request) -> str:
    return hashlib.sha256(json.dumps([__version__, *request]).encode()).hexdigest()[:32]


def _records(path: Path) -> Iterator[tuple[str, Cells]]:
    """Headings, and lines that a kill has cut, are passed over."""
    with path.open("rb") as file:
        for line in file:
            with contextlib.suppress(ValueError):
                match json.loads(line):
                    case [str(key), dict(result)] if result.keys() == set(ENTRY_COLUMNS):
                        yield key, result
