"""Decide whether progress bars and the compilation message are written to stderr."""

import os
import sys


def is_progress_visible() -> bool:
    """Return whether stderr is a terminal or a Jupyter cell, and ``TQDM_DISABLE`` is unset.

    The kernels that execute the book and the stored notebooks set ``TQDM_DISABLE``.
    """
    if os.environ.get("TQDM_DISABLE") or sys.stderr is None:
        return False
    return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel.")
