"""Running many small jobs: in this process, on any executor, on every core, or on Dask."""

import contextlib
import itertools
import logging
import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from typing import TypeVar

from keener.exact.numbers.errors import InputError, optional_package
from keener.exact.numbers.locks import make_forks_wait_for_imports

Job = TypeVar("Job")
Result = TypeVar("Result")

_IN_FLIGHT = 1024
_MOST_WORKERS_ON_WINDOWS = 61
_DASK_PATIENCE = 10  # seconds to reach a scheduler, or to find it again

make_forks_wait_for_imports()


class _OwnPool(ProcessPoolExecutor):
    """A pool of `every_core`, which stops its jobs by killing the workers."""


def completed(
    function: Callable[[Job], Result], jobs: Iterable[Job], executor: Executor | None
) -> Iterator[tuple[Job, Result]]:
    """Each job with its result, as they finish. Only so many are submitted at a time."""
    if executor is None:
        yield from ((job, function(job)) for job in jobs)
        return
    is_ours = isinstance(executor, _OwnPool)
    waiting = iter(jobs)
    running: dict[Future[Result], Job] = {}
    finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
    try:
        while True:
            with _interrupts_held() if is_ours else contextlib.nullcontext():
                for job in itertools.islice(waiting, _IN_FLIGHT - len(running)):
                    future = executor.submit(function, job)
                    running[future] = job
                    future.add_done_callback(finished.put)
                if not running:
                    return
                try:
                    future = finished.get(timeout=0.1)  # Ctrl-C cannot end a wait on Windows
                except queue.Empty:
                    continue
                result = future.result()
            yield running.pop(future), result
    finally:
        if not is_ours:  # a pool that breaks trips over cancelled jobs
            for future in running:
                future.cancel()


@contextlib.contextmanager
def every_core(workers: int | None) -> Iterator[Executor | None]:
    """A pool of so many processes, or of one for each core. One worker needs no pool."""
    count = worker_count(workers)
    if count == 1:
        yield None
        return
    others = set(multiprocessing.active_children())
    with _OwnPool(count, multiprocessing.get_context("spawn"), _follow_parent) as pool:
        try:
            yield pool
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            if isinstance(error, BrokenExecutor):
                raise BrokenExecutor(
                    "a worker process was killed, perhaps for lack of memory"
                ) from None
            raise


@contextlib.contextmanager
def dask_cluster(address: str) -> Iterator[Executor]:
    """The workers of the Dask scheduler at `address`, which must have keener installed."""
    distributed = optional_package("distributed", "--dask")
    with contextlib.ExitStack() as stack:
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()  # Dask logs a traceback for each fault that it also raises
        try:
            client = stack.enter_context(distributed.Client(address, timeout=_DASK_PATIENCE))
        except (OSError, ValueError) as error:
            raise InputError(f"--dask: {error}") from None
        try:
            yield client.get_executor(pure=False)
        except distributed.KilledWorker:
            raise BrokenExecutor("every Dask worker that took one of the rows died") from None
        except Exception as error:
            if isinstance(error, CancelledError) or client.status != "running":
                raise BrokenExecutor(f"the Dask scheduler at {address} was lost") from None
            raise


def worker_count(asked: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = asked or cores or 1
    return min(count, _MOST_WORKERS_ON_WINDOWS) if sys.platform == "win32" else count


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C takes effect afterwards, and never in a worker that is started meanwhile.

    Inside a method of a future it could leave a lock held, and the pool would never close.
    """
    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # a child inherits this
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
