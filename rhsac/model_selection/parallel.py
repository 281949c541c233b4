"""Independent tasks run through joblib, in order, with a progress bar if they take long."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm

from rhsac.errors import InputError
from rhsac.progress import is_progress_visible


def map_parallel[T](
    task: Callable[[Any], T],
    items: Sequence[Any],
    n_jobs: int | None,
    label: str,
    threads: bool = True,
) -> Iterator[T]:
    """Yield ``task(item)`` for each item. ``joblib.parallel_config`` can choose another backend.

    Bind the data into the task with ``functools.partial`` and keep the items small: joblib scatters
    large arguments over a Dask cluster, where they are lost if their worker exits.
    """
    if n_jobs is not None and (not isinstance(n_jobs, int) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of cores, or -1 for all; got {n_jobs!r}.")
    parallel = Parallel(n_jobs, prefer="threads" if threads else None, return_as="generator")
    results = parallel(delayed(task)(item) for item in items)
    yield from tqdm(
        results, label, len(items), leave=False, delay=2, disable=not is_progress_visible()
    )
