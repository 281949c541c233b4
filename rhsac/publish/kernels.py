"""Run notebooks through papermill, in parallel, in Jupyter kernels that are reused."""

import logging
import os
import re
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbformat import NotebookNode, v4

from rhsac.errors import InputError, Unavailable

_THREAD_VARIABLES = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
_PATH_VARIABLES = ("RHSAC_DATA", "RHSAC_CACHE", "NUMBA_CACHE_DIR")

# Starting a kernel and importing the library take longer than most notebooks do. So kernels are
# reused, and this cell clears the names and settings that the previous notebook left.
_RESET_CELL = """\
import contextlib, os, warnings, matplotlib, matplotlib.pyplot, numpy
shell = get_ipython()
vars(shell).setdefault("rhsac_settings", contextlib.ExitStack()).close()
for settings in (matplotlib.rc_context(), numpy.printoptions(), warnings.catch_warnings()):
    shell.rhsac_settings.enter_context(settings)
os.chdir({directory!r})
shell.reset(new_session=True)
"""


class NotebookError(RuntimeError):
    """A notebook failed for a reason other than bad input; the message holds its traceback."""


@dataclass(frozen=True)
class ExecutedNotebook:
    """A notebook with its outputs, and its wall time."""

    notebook: NotebookNode
    seconds: float


#: A notebook, and the values that override those in its ``parameters`` cell.
type Task = tuple[NotebookNode, Mapping[str, Any]]
type Failure = InputError | Unavailable | NotebookError


class _KernelManager(AsyncKernelManager):
    """Remembers its client, because papermill does not close one for a kernel it did not start."""

    last_client: Any = None

    def client(self, **options: Any) -> Any:
        self.last_client = super().client(**options)
        return self.last_client

    def close_channels(self) -> None:
        if self.last_client:
            self.last_client.stop_channels()
            self.last_client = None


class _KernelPool:
    """One kernel for each worker thread."""

    def __init__(self, scratch: Path, environment: Mapping[str, str]) -> None:
        self.scratch = scratch
        # Notebooks run in another working directory, so paths must be absolute.
        paths = {name: Path(path) for name in _PATH_VARIABLES if (path := os.environ.get(name))}
        self.environment = {
            **os.environ,
            **{f"{prefix}_THREADS": "1" for prefix in _THREAD_VARIABLES},
            **{name: str(path.expanduser().resolve()) for name, path in paths.items()},
            "IPYTHONDIR": str(scratch / "ipython"),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "TQDM_DISABLE": "1",
            **environment,
        }
        self.kernels: dict[int, _KernelManager] = {}
        self.lock = threading.Lock()
        self.is_killed = False

    def _get_or_start_kernel(self, thread_id: int) -> _KernelManager:
        with self.lock:
            if self.is_killed:
                raise CancelledError
            if thread_id not in self.kernels:
                # With no kernel_dirs, "python3" is this interpreter and never a user's kernel.
                kernel = _KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
                with (self.scratch / f"{thread_id}.log").open("wb") as log:
                    run_sync(kernel.start_kernel)(
                        extra_arguments=["--HistoryManager.enabled=False"],
                        cwd=str(self.scratch),
                        env=self.environment,
                        stdout=log,
                        stderr=log,
                    )
                self.kernels[thread_id] = kernel
            return self.kernels[thread_id]

    def execute_task(self, task: Task) -> ExecutedNotebook | Failure:
        (source, parameters), thread_id = task, threading.get_ident()
        reset = v4.new_code_cell(_RESET_CELL.format(directory=tempfile.mkdtemp(dir=self.scratch)))
        kernel, start_time = self._get_or_start_kernel(thread_id), time.perf_counter()
        try:
            notebook = papermill.execute_notebook(
                v4.new_notebook(cells=[reset, *source.cells], metadata=source.metadata),
                None,
                dict(parameters),
                kernel_name="python3",
                language="python",
                progress_bar=False,
                start_timeout=300,
                km=kernel,
            )
        except papermill.PapermillExecutionError as error:
            return _convert_error(error)
        except RuntimeError as error:  # The kernel died, or never responded.
            with self.lock:
                run_sync(self.kernels.pop(thread_id).shutdown_kernel)(now=True)
            log = (self.scratch / f"{thread_id}.log").read_text(errors="replace")
            return NotebookError(f"{log[-2000:]}{error}. Did the computer run out of memory?")
        finally:
            kernel.close_channels()
        del notebook.cells[0], notebook.metadata["papermill"]
        return ExecutedNotebook(notebook, time.perf_counter() - start_time)

    def kill_kernels(self) -> None:
        """Kill every kernel process, since compiled code ignores an interrupt."""
        with self.lock:
            self.is_killed = True
            for kernel in self.kernels.values():
                if kernel.provisioner:
                    run_sync(kernel.provisioner.kill)()


def _convert_error(error: papermill.PapermillExecutionError) -> Failure:
    for error_type in (InputError, Unavailable):
        if error.ename == error_type.__name__:
            return error_type(error.evalue)
    return NotebookError(re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback)))


@contextmanager
def execute_notebooks[K](
    tasks: Mapping[K, Task], **environment: str
) -> Iterator[Iterator[tuple[K, ExecutedNotebook | Failure]]]:
    """Run each task in an empty directory, one per core, and yield outcomes as they complete.

    A progress line is printed for each. Leaving the block, even by Ctrl-C, kills every kernel.
    """
    # Papermill logs that it has no formatter, and its guesses at the parameters' names.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory(prefix="rhsac-", ignore_cleanup_errors=True) as scratch:
        pool = _KernelPool(Path(scratch), environment)
        # ZeroMQ needs a selector loop, which is not the default on Windows.
        executor = ThreadPoolExecutor(
            joblib.cpu_count(), initializer=lambda: ensure_event_loop(prefer_selector_loop=True)
        )

        def iterate_outcomes() -> Iterator[tuple[K, ExecutedNotebook | Failure]]:
            pending = {executor.submit(pool.execute_task, task): key for key, task in tasks.items()}
            while pending:
                # On Windows, a wait without a timeout ignores Ctrl-C.
                for future in wait(pending, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    key, outcome = pending.pop(future), future.result()
                    yield key, outcome
                    status = " failed"
                    if isinstance(outcome, ExecutedNotebook):
                        status = f", {outcome.seconds:.1f} s"
                    print(f"[{len(tasks) - len(pending)}/{len(tasks)}] {key}{status}", flush=True)

        try:
            yield iterate_outcomes()
        finally:
            pool.kill_kernels()
            executor.shutdown(cancel_futures=True)
            for kernel in pool.kernels.values():
                run_sync(kernel.shutdown_kernel)(now=True)
