"""The folder that Coq checks. Each file ends with a checksum, by which we know it as ours."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from keener.exact.numbers.errors import InputError, quoted
from keener.formats.files import FilePath
from keener.formats.writing import check_output, write

_HERE = Path(__file__).parent
_REQUIRED = re.compile(r"^From Keener Require (?:Import |Export )?([\w ]+)\.", re.MULTILINE)
_COMPILED = ".vo", ".vok", ".vos"
_PREFERRED_BY_MAKE = "GNUmakefile", "makefile"
_LONGEST_FILE = 10**7


def check_folder(name: FilePath, others: Iterable[Path] = ()) -> None:
    """Refuse a folder in which we, or make, would replace the `others` or anything not ours."""
    if not isinstance(name, str | os.PathLike) or name == "":
        raise InputError(f"expected the name of a folder, not {quoted(name)}")
    folder = Path(name)
    sources = [folder / f"{module}.v" for module in ["Claim", *_library()]]
    written = [*sources, folder / "Makefile"]
    compiled = [source.with_suffix(suffix) for source in sources for suffix in _COMPILED]
    taken = {os.path.realpath(path) for path in [folder, *written, *compiled]}
    for other in others:
        if os.path.realpath(other) in taken:
            raise InputError(f"{folder}: would overwrite {other}; these must be different files")
    if not os.path.lexists(folder):
        check_output(folder)
        return
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder")
    ours = list(filter(_is_ours, written))
    in_the_way = [path.name for path in written if os.path.lexists(path) and path not in ours]
    in_the_way += [  # beside sources of ours, compiled files are what make left
        path.name for path in compiled if path.is_symlink() or (path.exists() and not ours)
    ]
    in_the_way += [path.name for path in folder.iterdir() if path.name in _PREFERRED_BY_MAKE]
    if in_the_way:
        raise InputError(
            f"{folder}: holds files that are not as keener wrote them; name another folder, "
            f"or move away {', '.join(in_the_way)}"
        )
    for path in written:
        check_output(path)


def write_folder(folder: Path, claim: str) -> None:
    """The old claim goes first and the new one comes last, so a failure leaves none to pass."""
    check_folder(folder)
    sources = _library() | {"Claim": claim}
    folder.mkdir(exist_ok=True)
    for suffix in (*_COMPILED, ".v"):
        (folder / f"Claim{suffix}").unlink(missing_ok=True)
    files = {folder / "Makefile": _makefile(sources)}
    files |= {folder / f"{module}.v": source for module, source in sources.items()}
    for path, content in files.items():
        signed = _signed(path, content)
        if not path.exists() or path.read_text(encoding="utf-8") != signed:
            write(path, signed)  # make compiles again what has a new date


def _library() -> dict[str, str]:
    paths = sorted((_HERE / "library").glob("*.v"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def _makefile(sources: dict[str, str]) -> str:
    """With what each file requires, so that make compiles only what the claim needs."""
    rules = [f"MODULES = {' '.join(sources)}"]
    for module, source in sources.items():
        required = " ".join(_REQUIRED.findall(source)).split()
        rules.append(" ".join([f"{module}.vo: {module}.v", *(f"{name}.vo" for name in required)]))
    return "\n".join([(_HERE / "Makefile").read_text(encoding="utf-8"), *rules, ""])


def _signed(path: Path, content: str) -> str:
    checksum = hashlib.sha256(content.encode()).hexdigest()[:32]
    note = f"keener replaces this file only while it is unchanged: {checksum}"
    return content + (f"(* {note} *)\n" if path.suffix == ".v" else f"# {note}\n")


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _LONGEST_FILE:
        return False
    found = path.read_text(encoding="utf-8", errors="replace")
    return found == _signed(path, "".join(found.splitlines(keepends=True)[:-1]))
