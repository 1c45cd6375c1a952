"""The list of commands. Each is loaded when it is asked for."""

from collections.abc import Iterator

import click

from keener.cli.arguments import names_file
from keener.exact.numbers.locks import imported
from keener.model.families import FAMILIES
from keener.quantities import declared_quantities
from keener.quantities.declaration import Quantity
from keener.version import __version__

_MAIN = "threshold", "decide", "risk", "compare", "walk", "formula", "table", "check", "certify"

# The module of each command that does not follow from the declaration of a quantity.
_MODULES = {
    "cases": "batches",
    "certify": "proofs",
    "check": "batches",
    "compare": "rules",
    "decide": "rules",
    "export": "export",
    "formula": "formulas",
    "invert": "slopes",
    "plot": "pictures",
    "slope": "slopes",
    "table": "batches",
    "terms": "walks",
    "verify": "proofs",
    "walk": "walks",
}


def _with_commands() -> Iterator[Quantity]:
    return (quantity for quantity in declared_quantities() if quantity.summary)


def _offer_files(command: click.Command) -> None:
    """click has the shell complete file names only for its own type of path."""
    for parameter in filter(names_file, command.params):
        parameter.type = click.Path()
    for subcommand in getattr(command, "commands", {}).values():
        _offer_files(subcommand)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = {*_MODULES, *(quantity.name for quantity in _with_commands())}
        return [*_MAIN, *sorted(names - set(_MAIN))]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = (self.get_command(ctx, name) for name in self.list_commands(ctx))
        rows = [(str(c.name), c.get_short_help_str(limit=100)) for c in commands if c]
        families = [(name, " ".join(f.keys)) for name, f in FAMILIES.items() if name != "laws"]
        sections = {
            "Main commands": rows[: len(_MAIN)],
            "Other commands": rows[len(_MAIN) :],
            "Families of arms, with their values under θ1 and θ2 and their further keys": families,
        }
        for title, lines in sections.items():
            with formatter.section(title):
                formatter.write_dl(lines)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or self._load(cmd_name):
            if ctx.resilient_parsing:  # the shell asks for completions
                _offer_files(self.commands[cmd_name])
            return self.commands[cmd_name]
        for name in self.list_commands(ctx):  # click suggests a name among those that are loaded
            self._load(name)
        return None

    def _load(self, name: str) -> bool:
        if name in _MODULES:
            self.add_command(imported(f"keener.cli.{_MODULES[name]}:{name}"))
        elif quantity := next((q for q in _with_commands() if q.name == name), None):
            self.add_command(imported("keener.cli.quantities:command_for")(quantity))
        return name in self.commands


@click.group(
    cls=Commands,
    epilog="Exit status: 0 done, 1 a check failed, 2 bad input, 3 the precision was not reached "
    "(a wider, valid result is printed), 4 a fault such as a full disk.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def keener() -> None:
    """Certified intervals for Keener's two-armed bandit and for Spitzer series.

    \b
    keener threshold problem.toml --digits 50
    keener threshold -A "bernoulli 0.7 0.4" -B "normal(1, 1) vs normal(0, 2)"
    """
