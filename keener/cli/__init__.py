"""The `keener` command."""

import io
import os
import sys

import click

from keener.cli.arguments import escape_negative_laws, validate
from keener.cli.commands import keener
from keener.cli.output import BAD_INPUT, DONE, clear_progress, report_failure, show_progress
from keener.exact.numbers.locks import imported
from keener.series.control.method import observer

_COMPLETE = "_KEENER_COMPLETE"


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our products are too small to share
    token = observer.set(lambda name, bits: show_progress(f"{name} to {int(bits * 0.301)} digits"))
    try:
        _prepare_streams()
        return _run(sys.argv[1:] if arguments is None else list(arguments))
    except (Exception, KeyboardInterrupt) as error:
        return report_failure(error)
    finally:
        observer.reset(token)
        clear_progress()
        _drop_unwritable_output()


def _run(words: list[str]) -> int:
    """Not through click's own `main`, which exits with 1 on a closed pipe."""
    if instruction := os.environ.get(_COMPLETE):
        complete = imported("click.shell_completion:shell_complete")
        return BAD_INPUT if complete(keener, {}, "keener", _COMPLETE, instruction) else DONE
    show_progress("starting")
    words = escape_negative_laws(words)
    validate(keener, words)
    try:
        with keener.make_context("keener", words) as context:
            return int(keener.invoke(context) or 0)
    except click.exceptions.Exit as request:  # after --help or --version
        return request.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT


def _prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if sys.platform == "win32":
        imported("colorama").just_fix_windows_console()  # or bold text shows as its escapes


def _drop_unwritable_output() -> None:
    """Else Python tries again as it exits, prints the error and changes our status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
