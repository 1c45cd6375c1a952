"""What the commands on many cases share: how the cases are read, and where they run."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

import click

from keener.cli.options import stacked
from keener.cli.progress import show
from keener.series.control.progress import observer
from keener.workers import dask_cluster, every_core

inputs_option = click.option(
    "--inputs",
    type=click.Choice(["exact", "double"]),
    default="exact",
    help="Read each input as written, or as the double nearest to it.  [default: exact]",
)
keep_option = click.option(
    "--keep", metavar="NAME", multiple=True, help="Accept this column of your own. Repeat for more."
)
reading_and_running = stacked(
    inputs_option,
    keep_option,
    click.option("--time-limit", metavar="SECONDS", help="For each value.  [default: 60]"),
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Processes to use.  [default: one for each core]",
    ),
    click.option("--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
)


@contextlib.contextmanager
def workers(
    rows: int, jobs: int | None, dask: str | None
) -> Iterator[tuple[Executor | None, Callable[[int, int], None]]]:
    """Where the rows run, and a function that shows how many are done."""
    token = observer.set(None)
    try:
        with dask_cluster(dask) if dask else every_core(1 if rows == 1 else jobs) as executor:
            yield executor, lambda done, count: show(f"{done:,} of {count:,} done")
    finally:
        observer.reset(token)
