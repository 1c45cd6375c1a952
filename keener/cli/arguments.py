"""What is done to any command line, before the command starts."""

import re

import click

from keener.exact.numbers.commas import refuse_decimal_commas
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.locks import IMPORTING, imported

_OUTPUT_OPTIONS = "output", "latex", "coq"  # every other path is taken for an input
_WITH_COMMAS = "A", "B", "above", "percentile", "axes", "values", "keep"  # lists, and names
_UNDECODED = re.compile(r"[\ud800-\udfff]")
_SIGNED_LAW = r"-(?![-AB])(?:[\d.\s]|[^(\[]*+[(\[])"


def escape_negative_laws(words: list[str]) -> list[str]:
    """A space before a law's leading minus sign keeps click from taking it for an option."""
    if words[:1] != ["walk"] and words[:2] != ["plot", "tail"]:
        return words
    return [f" {word}" if re.match(_SIGNED_LAW, word) else word for word in words]


def names_file(parameter: click.Parameter) -> bool:
    """May its value be a path?"""
    return isinstance(parameter, click.Argument) or parameter.metavar in ("FILE", "FOLDER")


def validate(command: click.Command, words: list[str]) -> None:
    """Refuse a value that would be dropped, one that would be misread, and an unsafe output."""
    given = _given(command, words)
    for parameter, values in given.items():
        flag = parameter.opts[0]
        if _takes_one_value(parameter) and len(distinct := list(dict.fromkeys(values))) > 1:
            first, second = map(quoted, distinct[:2])
            raise InputError(f"{flag}: is given twice, as {first} and {second}")
        if not names_file(parameter) and _UNDECODED.search("".join(values)):
            raise InputError(f"{flag}: the text is not UTF-8")
        if not names_file(parameter) and parameter.name not in _WITH_COMMAS:
            refuse_decimal_commas(" ".join(values), flag)
    files = {p.name: values for p, values in given.items() if names_file(p)}
    outputs = [(name, value) for name in _OUTPUT_OPTIONS for value in files.pop(name, ())[:1]]
    if outputs:
        _validate_outputs(outputs, [value for values in files.values() for value in values])


def _validate_outputs(outputs: list[tuple[str, str]], inputs: list[str]) -> None:
    """Each of the `outputs` is the name of an option, with its value."""
    with IMPORTING:
        from pathlib import Path

        from keener.formats.writing import check_output
    taken = list(map(Path, inputs))
    for name, value in outputs:
        with located(f"--{name}: "):
            if name == "coq":
                imported("keener.proofs.coq.folder:check_folder")(value, taken)
            else:
                check_output(Path(value), taken)
        taken.append(Path(value))


def _given(command: click.Command, words: list[str]) -> dict[click.Parameter, tuple[str, ...]]:
    """Every value of each parameter of the command named. click itself keeps only the last."""
    if isinstance(command, click.Group):
        name, *rest = (words[1:] if words[:1] == ["--"] else words) or [""]
        named = None if name.startswith("-") else command.get_command(click.Context(command), name)
        return _given(named, rest) if named else {}
    repeatable = [
        click.Option([str(p.name), *p.opts], multiple=True) if _takes_one_value(p) else p
        for p in command.params
    ]
    twin = click.Command(None, params=repeatable)
    parsed = twin.make_context(None, list(words), resilient_parsing=True).params
    found = {parameter: parsed.get(str(parameter.name)) for parameter in command.params}
    return {
        parameter: tuple(map(str, values)) if isinstance(values, tuple) else (str(values),)
        for parameter, values in found.items()
        if values is not None
    }


def _takes_one_value(parameter: click.Parameter) -> bool:
    return isinstance(parameter, click.Option) and not (parameter.is_flag or parameter.multiple)
