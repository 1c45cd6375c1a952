"""Text for a terminal, and errors that name a file. Every command needs these, and few write."""

import contextlib
import os
import re
from collections.abc import Iterator

# Controls but tab and newline, marks that break or reverse a line, and bytes that were not UTF-8.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    r"""The text with each character that a terminal would act on spelt out, as in \x1b."""
    return _UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1].replace("udc", "x"), text)


def one_line(text: str) -> str:
    """As `visible`, with tabs and line breaks spelt out too."""
    return visible(text).replace("\n", r"\n").replace("\t", r"\t")


@contextlib.contextmanager
def naming(file: os.PathLike[str] | str) -> Iterator[None]:
    """Make an OSError name this file, where it would name a draft or nothing."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from None
