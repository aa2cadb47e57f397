"""Spread work over the cores with `fork`, where that is possible, safe and worth it.

Invariant: the result never depends on the workers. What one fails to deliver is redone here.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Job = Callable[[], object]

PER_PROCESS = 150
_MAX_WORKERS = 8
# Batches are numbered by one byte, which a pipe hands to exactly one reader.
_MAX_BATCHES = 250
_SIGKILL = 9
_is_busy = False


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def _process_count(wanted: int) -> int:
    threading = sys.modules.get("threading")
    # Another thread may hold a lock that the child would wait on for ever.
    if _is_busy or not hasattr(os, "fork") or (threading and threading.active_count() > 1):
        return 1
    return min(core_count(), _MAX_WORKERS, wanted)


@contextmanager
def more_workers() -> Iterator[None]:
    """Let a long job of `meanwhile` have workers of its own, as the others may end before it."""
    global _is_busy
    was_busy, _is_busy = _is_busy, False
    try:
        yield
    finally:
        _is_busy = was_busy


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    per_process: int = PER_PROCESS,
    progress: Callable[[int, int], None] | None = None,
    meanwhile: Job | None = None,
) -> list[Result]:
    """Return `function` of each item. A process is started for every `per_process` items.

    If there are workers, this process does `meanwhile` before it joins them.
    """
    if len(items) < 2 * per_process and not progress:
        return list(map(function, items))
    size = max(-(-len(items) // _MAX_BATCHES), per_process // 50, 1)
    batches = [items[start : start + size] for start in range(0, len(items), size)]

    def run(number: int) -> list[Result]:
        return [function(item) for item in batches[number]]

    def run_here(number: int) -> list[Result]:
        if progress:
            progress(number * size, len(items))
        return run(number)

    processes = _process_count(len(items) // per_process)
    done = _share_out(run, run_here, len(batches), processes, meanwhile) if processes > 1 else {}
    return [
        result
        for number in range(len(batches))
        for result in (done[number] if number in done else run_here(number))
    ]


def _share_out(
    run: Callable[[int], Result],
    run_here: Callable[[int], Result],
    count: int,
    processes: int,
    meanwhile: Job | None,
) -> dict[int, Result]:
    # The C half of `pickle`, whose Python half takes as long to import as a worker saves.
    import _pickle

    global _is_busy
    # Each process starts on a stretch of its own, since neighbours share much of their work.
    bounds = [count * number // processes for number in range(processes + 1)]
    queues = [_queue_of(range(*stretch)) for stretch in pairwise(bounds)]

    def drain(runner: Callable[[int], Result], own: int) -> dict[int, Result]:
        done = {}
        for queue in queues[own:] + queues[:own]:
            while taken := os.read(queue, 1):
                done[taken[0]] = runner(taken[0])
        return done

    workers: list[tuple[int, int]] = []
    _is_busy = True
    try:
        for own in range(1, processes):
            results, results_input = os.pipe()
            try:
                worker = os.fork()
            except OSError:
                os.close(results)
                os.close(results_input)
                break
            if not worker:
                try:
                    os.close(results)
                    with open(results_input, "wb") as pipe:
                        pipe.write(_pickle.dumps(drain(run, own), -1))
                finally:
                    os._exit(0)
            os.close(results_input)
            workers.append((worker, results))
        if meanwhile:
            meanwhile()
        done = drain(run_here, 0)
        for _, results in workers:
            with open(results, "rb", closefd=False) as output:
                try:
                    done.update(_pickle.loads(output.read()))
                except (EOFError, _pickle.UnpicklingError):
                    pass
        return done
    finally:
        _is_busy = False
        for queue in queues:
            os.close(queue)
        for worker, results in workers:
            os.close(results)
            try:
                os.kill(worker, _SIGKILL)
                os.waitpid(worker, 0)
            except OSError:
                pass  # the caller ignores SIGCHLD, so the worker is gone already


def _queue_of(batches: range) -> int:
    queue, queue_input = os.pipe()
    os.write(queue_input, bytes(batches))
    os.close(queue_input)
    return queue
