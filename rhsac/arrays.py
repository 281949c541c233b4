"""Array type aliases, and the tolerance within which two scores are tied."""

import numpy as np
from numpy.typing import NDArray

type BoolArray = NDArray[np.bool_]
type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]

#: Two scores that differ by at most this are tied.
TIE_TOLERANCE = 1e-12
