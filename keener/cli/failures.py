"""The exit status and the one line for each way in which a command can end early."""

import errno
import sys
import traceback
from concurrent.futures import BrokenExecutor
from pathlib import Path

import click

from keener.cli.output import (
    BAD_INPUT,
    INTERRUPTED,
    OUT_OF_REACH,
    PIPE_CLOSED,
    STANDARD_OUTPUT,
    STOPPED,
    say,
)
from keener.exact.numbers.errors import InputError
from keener.results.refine import OutOfReach

_LONGEST_CAUSE = 300


def report(error: BaseException) -> int:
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
