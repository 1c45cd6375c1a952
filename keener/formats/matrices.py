"""Scoring matrices from files, as aligners and spreadsheets write them, or from objects."""

import itertools
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from keener.exact.laws.finite import MAX_OUTCOMES
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.reading import rational
from keener.formats.files import MAX_DOCUMENT_CHARACTERS, read_text
from keener.model.containers import entries_of
from keener.model.families.lattice import Lattice
from keener.model.matrices import MAX_LETTERS, Alphabet, Background, ScoringMatrix
from keener.model.outcomes import label_of

_OWN_BACKGROUND = re.compile(r"# ?background ?(?:\(precomputed optional\) ?:|:(?= ?[\d.]))", re.I)
_FREQS = re.compile(r"(?:# ?)?freqs[ ,;:]+(?=\S+?[ ,;:=]+[\d.])", re.I)
_SCORE = re.compile(r"[-−+]?[.,]?\d")
_MOST_TITLE_LINES = 100
_BEFORE_A_LETTER = re.compile(r"(?:[,;] ?| )(?=[^ ,;:]+:)")
_EXAMPLE = '"A:0.3 C:0.2 G:0.2 T:0.3"'


class MatrixLine(NamedTuple):
    number: int
    cells: list[str]
    ends: list[int]  # where in the line each cell ends


def matrix_arm(matrix: object, background: object = None) -> Lattice:
    """Return the `Lattice` arm whose θ2 law is the score of two letters drawn from the background.

    `matrix` is a path, a mapping by pairs or by rows, a DataFrame, or one of Biopython's arrays.
    `background` is text such as "A:0.3 C:0.2 G:0.2 T:0.3", a mapping or a Series. By default it is
    the file's own, or else Robinson and Robinson's for amino acids and uniform for nucleotides.

    >>> import keener
    >>> keener.matrix_arm("examples/transitions.mat")
    Lattice(steps={'-3': '1/2', '-1': '1/4', '2': '1/4'})
    """
    given = None if background is None else _background(background)
    if not isinstance(matrix, str | os.PathLike):
        with located("matrix: "):
            return _from_object(matrix).arm(given)
    if not os.path.exists(matrix):  # noqa: PTH110, since Path.exists raises for a very long name
        raise InputError(
            f"{matrix}: there is no such file. No matrix is built in, "
            "since different ones go by the same name; give the path of yours"
        )
    content = read_text(matrix, MAX_DOCUMENT_CHARACTERS, has_comments=True)
    with located(f"{matrix}: "):
        return read_matrix(content).arm(given)


def read_matrix(content: str) -> ScoringMatrix:
    """A line of letters, then a row for each, whole or up to the diagonal. `#` starts a comment."""
    lines = content.replace('"', " ").split("\n")
    header, rows = _table(lines)
    with located(f"line {header.number}: "):
        if any(re.match(r"[-−]\d|\d\.", cell) for cell in header.cells):
            raise InputError("expected the letters of the columns, not scores")
        alphabet = Alphabet(_without_corner(header.cells, rows))
    letters = alphabet.letters
    if _have_no_letters(header, rows):
        if len(rows) > len(letters):
            raise InputError(f"there are {len(rows)} rows for {len(letters)} letters")
        rows = [row._replace(cells=[a, *row.cells]) for a, row in zip(letters, rows, strict=False)]
    rows = [row for row in rows if alphabet.spelt(row.cells[0]) in letters]
    listed = alphabet.distinct((row.cells[0] for row in rows), "the rows")
    if lacking := [letter for letter in letters if letter not in listed]:
        raise InputError(f"there is no row for {quoted(lacking[0])}; is the file cut off?")
    scores = {}
    for letter, row, columns in zip(listed, rows, _columns(letters, listed, rows), strict=True):
        cells = row.cells[1:]
        with located(f"line {row.number}: "):
            if len(cells) != len(columns):
                hint = "; is the file cut off?" if len(cells) < len(columns) else ""
                raise InputError(
                    f"row {quoted(letter)} has {len(cells)} scores for {len(columns)} columns{hint}"
                )
            for column, cell in zip(columns, cells, strict=True):
                scores[letter, column] = rational(cell, f"column {quoted(column)}")
    if _ends_within_a_score(rows, lines):
        raise InputError(
            "the file seems cut off within its last score; if it is whole, end it with a new line"
        )
    mirrored = {(column, row): score for (row, column), score in scores.items()}
    return ScoringMatrix(alphabet, mirrored | scores, _own_background(lines, letters))


def _table(lines: list[str]) -> tuple[MatrixLine, list[MatrixLine]]:
    """The header, which is the first line with a row under it, and the lines below it."""
    uncommented = ((number, line.partition("#")[0]) for number, line in enumerate(lines, 1))
    filled = (
        (number, line)
        for number, line in uncommented
        if re.search(r"[^\s,;]", line) and not _FREQS.match(" ".join(line.split()))
    )
    listed = list(itertools.islice(filled, _MOST_TITLE_LINES + 2 * MAX_LETTERS))
    for place, (_, line) in enumerate(listed[:-1]):
        # The header shows whether a spreadsheet has put commas between the cells.
        cell = re.compile(r"[^\s,;]+" if "," in line else r"[^\s;]+")
        header, first = (_split(*found, cell) for found in listed[place : place + 2])
        count = sum(1 for text in first.cells if _SCORE.match(text))
        has_its_letter = first.cells[0].upper() in map(str.upper, header.cells)
        has_scores = count >= (1 if has_its_letter else len(header.cells))
        # A triangle's first row has one score, and a slip in that must not hide the header.
        starts = [_split(*found, cell).cells[0] for found in listed[place + 1 : place + 3]]
        starts_triangle = len(first.cells) == 2 and starts == header.cells[:2]
        if len(header.cells) > 1 and (has_scores or starts_triangle):
            return header, [_split(*found, cell) for found in listed[place + 1 :]]
    raise InputError("the file holds no matrix: a line of letters, with rows of scores below it")


def _split(number: int, line: str, cell: re.Pattern[str]) -> MatrixLine:
    found = list(cell.finditer(line))
    return MatrixLine(number, [match[0] for match in found], [match.end() for match in found])


def _have_no_letters(header: MatrixLine, rows: list[MatrixLine]) -> bool:
    """As in cross_match's files, where the rows are in the order of the columns."""
    return bool(_SCORE.match(rows[0].cells[0])) and not any(map(_SCORE.match, header.cells))


def _without_corner(header: list[str], rows: list[MatrixLine]) -> list[str]:
    """Words above the rows' letters, such as "base", have neither a row nor a column."""
    names = {row.cells[0].upper() for row in rows}
    widths = [len(row.cells) - 1 for row in rows if row.cells[0].upper() in map(str.upper, header)]
    corner = header[: max(len(header) - max(widths, default=len(header)), 0)]
    return header if names.intersection(map(str.upper, corner)) else header[len(corner) :]


def _columns(letters: list[str], listed: list[str], rows: list[MatrixLine]) -> list[list[str]]:
    """For each row, the columns that it fills: all, or its part of a triangle."""
    places = list(map(letters.index, listed))
    for triangle in ([letters[: i + 1] for i in places], [letters[i:] for i in places]):
        if all(len(row.cells) - 1 == len(part) for row, part in zip(rows, triangle, strict=True)):
            return triangle
    return [letters] * len(rows)


def _ends_within_a_score(rows: list[MatrixLine], lines: list[str]) -> bool:
    """Whether the rows are aligned, but for the last cell, which stops short at the file's end."""
    *others, last = rows
    if not others or (last.number, last.ends[-1]) != (len(lines), len(lines[-1])):
        return False
    is_aligned = all(row.ends[:-1] == last.ends[:-1] for row in others)
    return is_aligned and all(last.ends[-1] < row.ends[-1] for row in others)


def _own_background(lines: list[str], letters: list[str]) -> Background | None:
    """MMseqs2 gives a frequency for each column, and cross_match letters with their frequencies."""
    found = []
    for line in (" ".join(line.split()) for line in lines):
        if match := _OWN_BACKGROUND.match(line):
            if shares := re.sub("[,;] ", " ", line[match.end() :]).rstrip(",;").split():
                if len(shares) != len(letters):
                    raise InputError(
                        f"the file's background has {len(shares)} frequencies "
                        f"for {len(letters)} letters"
                    )
                found.append(list(zip(letters, shares, strict=True)))
        elif match := _FREQS.match(line):
            words = re.findall(r"\d+,\d+(?![.\d])|[^ ,;:=]+", line[match.end() :].partition("#")[0])
            if len(words) % 2:
                raise InputError(
                    "FREQS: expected each letter with its frequency, as in A 0.3 C 0.2"
                )
            found.append(list(zip(words[::2], words[1::2], strict=True)))
    if len(found) > 1:
        raise InputError("the file gives a background twice")
    return Background(found[0], "the file's own") if found else None


def _from_object(matrix: object) -> ScoringMatrix:
    """A table that gives each pair of letters in one order only is symmetric."""
    cells = list(itertools.islice(_cells(matrix), MAX_OUTCOMES + 1))
    alphabet = Alphabet(list(dict.fromkeys(letter for pair, _ in cells for letter in pair)))
    scores = {
        (alphabet.spelt(row), alphabet.spelt(column)): rational(score, quoted(f"{row}, {column}"))
        for (row, column), score in cells
    }
    if len(scores) < len(cells):
        raise InputError("a pair of letters appears twice")
    if not any((column, row) in scores for row, column in scores if row != column):
        scores |= {(column, row): score for (row, column), score in scores.items()}
    for row, column in itertools.product(alphabet.letters, repeat=2):
        if (row, column) not in scores:
            raise InputError(f"there is no score for {quoted(row)} against {quoted(column)}")
    return ScoringMatrix(alphabet, scores)


def _cells(matrix: object) -> Iterator[tuple[tuple[str, str], object]]:
    entries = _entries(matrix, "scores")
    if not entries:
        raise InputError('expected a path, or scores by letters as in {("A", "C"): -3, …}')
    for key, value in entries:
        if (row := _entries(value, "scores")) is not None:
            yield from (((label_of(key), label_of(column)), score) for column, score in row)
        elif isinstance(key, tuple | str) and len(key) == 2:
            yield (label_of(key[0]), label_of(key[1])), value
        else:
            raise InputError(f"{quoted(key)} is not a pair of letters, and has no row of scores")


def _entries(table: Any, field: str) -> list[tuple[Any, Any]] | None:
    """Also those of Biopython's arrays and of a DataFrame, which are not mappings."""
    entries = entries_of(table, field)
    if entries is None and hasattr(table, "items"):
        return list(itertools.islice(table.items(), MAX_OUTCOMES + 1))
    return entries


def _background(background: object) -> Background:
    if isinstance(background, str):
        line = re.sub(" ?[:=] ?", ":", " ".join(background.split())).rstrip(",;")
        parts = (entry.partition(":") for entry in _BEFORE_A_LETTER.split(line))
        entries = [(letter, frequency) for letter, _, frequency in parts]
        if not all(letter and frequency for letter, frequency in entries):
            raise InputError(f"background: {quoted(background)} is not of the form {_EXAMPLE}")
    else:
        entries = _entries(background, "background") or []
        if not entries:
            raise InputError(f"background: expected frequencies by letter, as in {_EXAMPLE}")
    return Background([(label_of(letter), share) for letter, share in entries], "the one given")
