"""The compilation message and the progress bars reach a terminal and Jupyter, but no pipe."""

import os
import subprocess
import sys
from contextlib import suppress

import nbformat
import pytest
from nbclient import NotebookClient

MESSAGE, LABEL = "rhsac is compiling", "Test progress"
SCRIPT = f"""
from functools import partial
import numpy as np
from rhsac.methods.base import find_best_index
from rhsac.model_selection import parallel
find_best_index(np.ones(2), np.ones(2, bool))
find_best_index(np.ones(4)[::2], np.ones(2, bool))  # A second compilation, for another layout.
parallel.tqdm = partial(lambda tqdm, *a, **k: tqdm(*a, **k | dict(delay=0)), parallel.tqdm)
assert list(parallel.map_parallel(abs, [1, 2], 1, {LABEL!r})) == [1, 2]
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("TQDM_DISABLE", raising=False)


def run_in_terminal():
    termios = pytest.importorskip("termios")
    controller, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    output = b""
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux raises EIO when the terminal is closed.
            while chunk := os.read(controller, 4096):
                output += chunk
    os.close(controller)
    assert process.returncode == 0, output
    return output.decode()


def test_terminal_shows_progress_and_one_message_on_a_cache_miss_only():
    cold, warm = run_in_terminal(), run_in_terminal()
    assert (cold.count(MESSAGE), warm.count(MESSAGE)) == (1, 0)
    assert LABEL in cold
    assert LABEL in warm


def test_pipe_receives_nothing():
    process = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=True)
    assert process.stdout + process.stderr == b""


@pytest.mark.parametrize("is_disabled", [False, True])
def test_jupyter_shows_both_unless_disabled(is_disabled, monkeypatch):
    if is_disabled:
        monkeypatch.setenv("TQDM_DISABLE", "1")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SCRIPT)])
    outputs = NotebookClient(notebook, kernel_name="python3").execute().cells[0].outputs
    text = "".join(output.text for output in outputs)
    assert (text.count(MESSAGE), LABEL in text) == ((0, False) if is_disabled else (1, True))
