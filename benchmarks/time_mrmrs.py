"""Print the minimum seconds of mrmrs on an ``.npz`` file of ``X`` and ``y``.

mrmrs has no wheel for Python 3.15, so ``uv run --script`` runs this file under Python 3.14.
"""

# /// script
# requires-python = "==3.14.*"
# dependencies = ["mrmrs", "numpy", "polars"]
# ///

import sys
import timeit
from functools import partial

import numpy as np
import polars
from mrmrs import mrmr

if __name__ == "__main__":
    arrays = np.load(sys.argv[1])
    X, y = polars.DataFrame(arrays["X"]), polars.Series(arrays["y"])
    print(min(timeit.repeat(partial(mrmr, X, y, 50, "classification"), number=1, repeat=100)))
