"""What the command prints: lines, files and exit statuses."""

import contextlib
import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

import click

from keener.cli import progress
from keener.formats.writing import naming, visible, write
from keener.version import __version__

DONE = 0
FOUND_WRONG = 1
BAD_INPUT = 2
OUT_OF_REACH = 3
STOPPED = 4  # by something other than the input: a full disk, a lost worker, a bug
INTERRUPTED = 130
PIPE_CLOSED = 141

STANDARD_OUTPUT = "standard output"
_EMPHASIS = re.compile(r"(\x1b\[(?:1|2|22)m)([^\x1b]*)(\x1b\[0m)")  # our own bold or dim text


def write_file(path: Path | None, content: str) -> None:
    """Write the file, or print it. Only a terminal gets other characters than those given."""
    if path is not None:
        write(path, content)
    else:
        shown = visible(content) if sys.stdout and sys.stdout.isatty() else content
        _print(shown.removesuffix("\n"), keep_escapes=True)


def print_json(data: Mapping[str, object]) -> None:
    say(json.dumps({**data, "version": __version__}, indent=2))


def say(message: str, err: bool = False) -> None:
    """Print for people, with control characters spelt out. With `err` it is always one line."""
    if err:
        progress.clear()
        with contextlib.suppress(OSError):  # that nobody reads it must not change the status
            click.echo(visible(message).replace("\n", r"\n").replace("\t", r"\t"), err=True)
    else:
        parts = _EMPHASIS.split(message)  # text and escapes in turn
        parts[::2] = map(visible, parts[::2])
        _print("".join(parts))


def _print(text: str, keep_escapes: bool = False) -> None:
    progress.clear()
    with naming(STANDARD_OUTPUT):
        click.echo(text, nl=False, color=keep_escapes or None)
        click.echo()  # apart, since an unbuffered stream reports a short write only at the next
