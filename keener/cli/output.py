"""What the command prints: lines, files, its progress, and the cause and status of its end."""

import contextlib
import errno
import re
import sys
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.locks import IMPORTING, imported
from keener.formats.messages import naming, one_line, visible
from keener.results.refine import OutOfReach
from keener.version import __version__

if TYPE_CHECKING:
    from pathlib import Path

DONE = 0
FOUND_WRONG = 1
BAD_INPUT = 2
OUT_OF_REACH = 3
STOPPED = 4  # by something other than the input: a full disk, a lost worker, a bug
INTERRUPTED = 130
PIPE_CLOSED = 141

STANDARD_OUTPUT = "standard output"
_EMPHASIS = re.compile(r"(\x1b\[(?:1|2|22)m)([^\x1b]*)(\x1b\[0m)")  # our own bold or dim text


def write_file(path: "Path | None", content: str) -> None:
    """Write the file, or print it. Only a terminal gets other characters than those given."""
    if path is not None:
        with IMPORTING:
            from keener.formats.writing import write
        write(path, content)
    else:
        shown = visible(content) if sys.stdout and sys.stdout.isatty() else content
        _print(shown.removesuffix("\n"), keep_escapes=True)


def print_json(data: Mapping[str, object]) -> None:
    with IMPORTING:
        import json
    say(json.dumps({**data, "version": __version__}, indent=2))


def say(message: str, err: bool = False) -> None:
    """Print for people, with control characters spelt out. With `err` it is always one line."""
    if err:
        clear_progress()
        with contextlib.suppress(OSError):  # that nobody reads it must not change the status
            click.echo(one_line(message), err=True)
    else:
        parts = _EMPHASIS.split(message)  # text and escapes in turn
        parts[::2] = map(visible, parts[::2])
        _print("".join(parts))


def _print(text: str, keep_escapes: bool = False) -> None:
    clear_progress()
    with naming(STANDARD_OUTPUT):
        click.echo(text, nl=False, color=keep_escapes or None)
        click.echo()  # apart, since an unbuffered stream reports a short write only at the next


_DELAY = 1  # seconds
# No size, or tqdm draws nothing on a terminal that does not know its own.
_STYLE = {"bar_format": "{desc}, {elapsed} (Ctrl-C stops)", "leave": False, "ncols": 0, "nrows": 0}


class _ProgressLine(threading.Thread):
    """Shows its `activity` after a second, until `ended`. A quick command never loads tqdm."""

    def __init__(self, activity: str) -> None:
        super().__init__(daemon=True)
        self.activity = activity
        self.ended = threading.Event()

    def run(self) -> None:
        if self.ended.wait(_DELAY):
            return
        with imported("tqdm:tqdm")(desc=self.activity, **_STYLE) as bar:
            bar.start_t -= _DELAY
            while not self.ended.wait(0.2):
                bar.set_description_str(self.activity)


_line: _ProgressLine | None = None


def show_progress(activity: str) -> None:
    """On a terminal, say what runs from now on."""
    global _line
    if _line:
        _line.activity = activity
    elif sys.stderr and sys.stderr.isatty():
        (line := _ProgressLine(activity)).start()
        _line = line


def clear_progress() -> None:
    """Make way for other output."""
    global _line
    if _line:
        _line.ended.set()
        _line.join()
        _line = None


_LONGEST_CAUSE = 300


def report_failure(error: BaseException) -> int:
    """Say the cause and any notes, such as where the finished rows are. Returns the status."""
    if _is_closed_pipe(error):
        return PIPE_CLOSED
    status, cause = _status_and_cause(error)
    say("; ".join([f"keener: {cause}", *getattr(error, "__notes__", [])]), err=True)
    return status


def _is_closed_pipe(error: BaseException) -> bool:
    """Windows reports one as an invalid argument."""
    if isinstance(error, OSError) and error.errno == errno.EINVAL and sys.platform == "win32":
        return error.filename in (None, STANDARD_OUTPUT)
    return isinstance(error, BrokenPipeError)


def _status_and_cause(error: BaseException) -> tuple[int, str]:
    with IMPORTING:
        import traceback
        from concurrent.futures import BrokenExecutor
        from pathlib import Path
    match error:
        case KeyboardInterrupt():
            return INTERRUPTED, "interrupted"
        case click.ClickException():
            return BAD_INPUT, " ".join(error.format_message().split())
        case InputError():
            return BAD_INPUT, str(error)
        case OutOfReach():  # before OSError, of which it is one
            return OUT_OF_REACH, str(error)
        case OSError() if error.strerror:
            place = f"{error.filename}: " if error.filename else ""
            return STOPPED, place + error.strerror
        case BrokenExecutor():
            return STOPPED, str(error)
        case MemoryError():
            return STOPPED, "out of memory"
    cause = traceback.format_exception_only(error)[0].strip()[:_LONGEST_CAUSE]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return STOPPED, f"internal error at {Path(frame.filename).name}:{frame.lineno}: {cause}"
