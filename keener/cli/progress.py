"""On a terminal, one line that says what is running once it has taken a second."""

import sys
import threading

from keener.exact.numbers.locks import imported

_DELAY = 1  # seconds
# No size, or tqdm draws nothing on a terminal that does not know its own.
_STYLE = {"bar_format": "{desc}, {elapsed} (Ctrl-C stops)", "leave": False, "ncols": 0, "nrows": 0}


class _Line(threading.Thread):
    """Redraws its `activity` until it is `ended`. A quick command never loads tqdm."""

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


_line: _Line | None = None


def show(activity: str) -> None:
    """Say what runs from now on."""
    global _line
    if _line:
        _line.activity = activity
    elif sys.stderr and sys.stderr.isatty():
        (line := _Line(activity)).start()
        _line = line


def clear() -> None:
    """Make way for other output."""
    global _line
    if _line:
        _line.ended.set()
        _line.join()
        _line = None
