"""Simulated tables for the tests."""

import numpy as np
from hypothesis import strategies as st


def simulate_table(n=40, m=20, classes=2, seed=0, shift=1.0):
    """Return normal noise in which the first quarter of the features shifts with the class."""
    random = np.random.RandomState(seed)
    y = random.permutation(np.arange(n) % classes)
    X = random.normal(size=(n, m))
    X[:, : m // 4] += shift * random.normal(size=(classes, m // 4))[y]
    return X, y


@st.composite
def generate_tables(draw, tied=None):
    """Draw a table of 2 to 5 classes, perhaps with over 64 rows, ties, duplicates or constants."""
    classes = draw(st.integers(2, 5))
    n = draw(st.sampled_from([2 * classes, 13, 30, 64, 65, 140]))
    X, y = simulate_table(
        n, draw(st.integers(4, 24)), classes, draw(st.integers(0, 10_000)), shift=2.0
    )
    if draw(st.booleans()) if tied is None else tied:
        X = np.round(2 * X)
    if draw(st.booleans()):
        X[:, -1], X[:, -2] = X[:, 0], 3.0
    return X, y
