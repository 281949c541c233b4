"""Run fits in parallel, and save each result so that an interrupted run can resume."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhsac.model_selection.parallel import map_parallel
from rhsac.output.atomic import replace_atomically


@dataclass(frozen=True)
class CheckpointedExecutor:
    """Runs tasks on ``n_jobs`` cores. ``directory``, if set, holds one analysis's checkpoints."""

    n_jobs: int | None = None
    directory: Path | None = None

    def map_tasks(
        self, label: str, task: Callable[[int], Any], indices: Sequence[int], threads: bool = True
    ) -> list[NDArray[Any]]:
        """Return ``task(index)`` for each index. ``label`` names the progress bar and the files."""
        if self.directory is None:
            return list(map_parallel(task, indices, self.n_jobs, label, threads))
        stem = re.sub(r"\W+", "-", label)
        paths = {index: self.directory / f"{stem}-{index}.npy" for index in indices}
        pending = [index for index, path in paths.items() if not path.exists()]
        results = map_parallel(task, pending, self.n_jobs, label, threads)
        for result, index in zip(results, pending, strict=True):
            with replace_atomically(paths[index]) as draft:
                np.save(draft, result)
        return [np.load(path) for path in paths.values()]
