"""Writing a file so that nothing is lost."""

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.locks import imported
from keener.formats.messages import naming, visible


def check_output(path: Path, others: Iterable[Path] = ()) -> None:
    """Refuse a path that we cannot write, or that is one of the `others` by any name."""
    try:
        cause = _obstacle(path, others)
    except OSError as error:
        cause = error.strerror
    if cause:
        raise InputError(f"{path}: {cause}")


def is_stream(path: Path) -> bool:
    """Is it a pipe, a device or an open descriptor, which takes text but cannot be replaced?"""
    return path.exists() and (not path.is_file() or _descriptor(path) is not None)


def is_standard_output(path: Path) -> bool:
    """Is it where we print, as /dev/stdout is?"""
    return path.exists() and _descriptor(path) == 1


def write(path: Path, content: str | bytes) -> None:
    """Write through any links. A file keeps its mode and owner, and if we fail, its content."""
    check_output(path)
    with naming(path):
        if not is_stream(path):
            _replace(path.resolve(), _encoded(content))
            return
        descriptor = _descriptor(path)  # to open it anew would empty a file after the shell's >>
        with path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as file:
            shown = visible(content) if isinstance(content, str) and file.isatty() else content
            file.write(_encoded(shown))


def _obstacle(path: Path, others: Iterable[Path]) -> str | None:
    if path.is_dir():
        return "is a folder"
    if path.exists() and not path.is_file():
        return None
    for other in others:
        if _same_file(path, other):
            return f"would overwrite {other}; these must be different files"
    if is_stream(path):
        return None
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        return "its folder does not exist"
    if not os.access(target.parent, os.W_OK):
        return "its folder is write-protected"
    with contextlib.suppress(FileNotFoundError):
        old = target.stat()
        if not (os.access(target, os.W_OK) and old.st_mode & stat.S_IWUSR):  # root has access
            return "is write-protected"
        if old.st_nlink > 1:
            return "has a hard link, which would keep the old content; name another file"
    return None


def _same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def _descriptor(path: Path) -> int | None:
    """N, if a path that exists leads to /dev/fd/N, as /dev/stdout does."""
    if path.name.isdigit() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return _descriptor(path.parent / path.readlink()) if path.is_symlink() else None


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def _replace(target: Path, content: bytes) -> None:
    """Rename a finished draft over the file."""
    draft = target.with_name(f".keener-{os.urandom(8).hex()}")
    try:
        draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            if target.exists():
                _copy_permissions(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(target: Path, draft: Path) -> None:
    old, new = target.stat(), draft.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            imported("shutil").chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            raise InputError(f"{target}: has another owner or group; name another file") from None
    imported("shutil").copystat(target, draft)
