"""Convert a pickle of keener 0.1.0:  python upgrade_pickle.py OLD NEW

Run it with keener 0.2.0 or later installed. NEW must not exist yet. Like `pickle.load`, this runs
whatever the file asks for, so use it only on files that you trust.
"""

import io
import pickle
import sys
from pathlib import Path

import keener


class Inner:
    """A law inside an arm, which the arm builds again from its parameters."""


class Fields(tuple):
    """A named tuple that is no longer one."""

    def __new__(cls, *fields):
        return super().__new__(cls, fields)


class OldWork(Fields):
    def __reduce__(self):
        return keener.Work, tuple(self)


def arguments(kind, state):
    """Those of today's constructor, from the attributes of 0.1.0."""
    if kind is keener.Lattice:
        return {"steps": state["scores"]}
    if issubclass(kind, keener.Experiment):
        return {key: state[key] for key in kind.keys if key in state}
    if kind is keener.Problem:
        return state
    if kind is keener.Enclosure:
        return state | {"work": tuple(keener.Work(*work) for work in state["work"])}
    if kind is keener.Report:
        work = [keener.Work(*work) for work in state["work"]]
        kept = {"inputs": state["inputs"], "notes": state["notes"]}
        return kept | {"values": state["_values"], "work": work, "version": "0.1.0"}
    return state["spans"]


def rebuilt(kind):
    """A class whose instances turn into `kind` as they are loaded."""

    class Old(kind):
        def __setstate__(self, state):
            object.__setattr__(self, "__class__", kind)
            kind.__init__(self, **arguments(kind, state))

    return Old


REBUILT = (
    keener.Experiment,
    keener.Problem,
    keener.Enclosure,
    keener.Report,
    keener.BernoulliRange,
    keener.NormalRange,
)
REPLACED = {
    "Invalid": keener.InvalidCertificate,
    "Work": OldWork,
    "Span": Fields,
    "Atom": Fields,
    "FiniteLaw": Inner,
    "LatticeLaw": Inner,
}


class Upgrader(pickle.Unpickler):
    def find_class(self, module, name):
        if module.partition(".")[0] not in ("keener", "exact", "series"):
            return super().find_class(module, name)
        if name in REPLACED:
            return REPLACED[name]
        found = super().find_class("keener", name)
        needs_rebuilding = isinstance(found, type) and issubclass(found, REBUILT)
        return rebuilt(found) if needs_rebuilding and module != "keener" else found


def upgraded(old: bytes) -> bytes:
    """A file may hold several pickles, one after another."""
    stream = io.BytesIO(old)
    new = b""
    while stream.tell() < len(old):
        new += pickle.dumps(Upgrader(stream).load())
    return new


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        content = upgraded(Path(sys.argv[1]).read_bytes())
        with Path(sys.argv[2]).open("xb") as file:
            file.write(content)
    except Exception as error:  # loading a pickle can raise anything
        sys.exit(f"{sys.argv[1]} was not converted: {error}")
