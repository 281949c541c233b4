"""The selectors and their error curve, against other libraries."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from fast_select import mRMR
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import rhsac
from benchmarks.measurement import Ratio, load_arrays, measure_seconds
from rhsac.methods.discrete import compute_state_boundaries


def fit_pipelines(X, y, resamples):
    for rows in [np.arange(len(y)), *resamples]:
        for k in range(1, 51):
            model = make_pipeline(SelectKBest(k=k), StandardScaler(), SVC(kernel="linear"))
            model.fit(X[rows], y[rows]).predict(X)


def measure_mrmrs_seconds(X, y) -> float:
    script = Path(__file__).with_name("time_mrmrs.py")
    with tempfile.TemporaryDirectory() as directory:
        np.savez(arrays_path := Path(directory, "arrays.npz"), X=X, y=y)
        command = [sys.executable, "-m", "uv", "run", "--quiet", "--script", script, arrays_path]
        # Otherwise the script's directory is on sys.path, and this module shadows `selectors`.
        environment = os.environ | {"PYTHONSAFEPATH": "1"}
        return float(subprocess.check_output(command, env=environment))


def measure_selectors(name) -> Iterator[Ratio]:
    X, y = load_arrays(name)
    low, high = compute_state_boundaries(X)
    # The peers receive the discretised table; our time includes discretising.
    states = (low <= X).astype(int) + (high < X)

    fit = partial(rhsac.MRMR(50).fit, X, y)
    fit_peer = partial(mRMR(50, backend="cpu").fit, states, y)
    assert fit().selected_.tolist() == fit_peer().top_features_.tolist(), name
    seconds = measure_seconds(fit)
    times = seconds, measure_seconds(fit_peer)
    yield Ratio(f"MRMR, {name}", "fast-select, same ranking", *times, 10)
    times = seconds, measure_mrmrs_seconds(X, y)
    yield Ratio(f"MRMR, {name}", "mrmrs (F test and correlation)", *times, 2)

    fit = partial(rhsac.InfoGain(50).fit, X, y)
    fit_peer = partial(mutual_info_classif, states, y, discrete_features=True)
    assert np.allclose(fit().relevance_, fit_peer()), name
    times = measure_seconds(fit), measure_seconds(fit_peer)
    yield Ratio(f"InfoGain, {name}", "mutual_info_classif", *times, 10)


def measure_ratios() -> Iterator[Ratio]:
    for name in ("breast_er", "blood"):
        yield from measure_selectors(name)
    X, y = load_arrays("breast_er")
    resamples = rhsac.draw_resamples(y)
    compute_curve = partial(rhsac.error_curve, SelectKBest(k=50), X, y, resamples=resamples)
    compute_curve()
    times = measure_seconds(compute_curve), measure_seconds(partial(fit_pipelines, X, y, resamples))
    yield Ratio("error_curve of SelectKBest, breast_er", "Pipeline with SVC for each k", *times, 15)
