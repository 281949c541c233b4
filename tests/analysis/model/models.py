"""Small studies and models that the tests of prediction and validation share."""

import io
from contextlib import redirect_stderr, redirect_stdout

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import rhsac
from rhsac.analysis.model.export import export_cluster_model, export_panel_model
from rhsac.cli import main


def impute_values(study, X=None):
    return (study.X if X is None else X).fillna(study.X.median()).to_numpy()


def fit_cluster_model(study, method=None, k=3):
    """Return a Model, and a function for the class scores that it should have."""
    method = (method or rhsac.CompactRHSAC(k)).fit(impute_values(study), study.y.to_numpy())
    fit = LogisticRegression(max_iter=999).fit(
        method.transform(impute_values(study))[:, :k], study.y
    )
    weights, intercepts = _expand_to_classes(fit)
    model = export_cluster_model(method, weights, intercepts, study, True)
    return model, lambda X: method.transform(impute_values(study, X))[:, :k] @ weights + intercepts


def fit_panel_model(study, size=5):
    """Return a panel's Model, and a function for the class scores that it should have."""
    panel = rhsac.Panel(size).fit(impute_values(study), study.y.to_numpy())
    weights, intercepts = _expand_to_classes(panel)
    model = export_panel_model(panel.selected_, weights, intercepts, study, True)
    return model, lambda X: impute_values(study, X)[:, panel.selected_] @ weights + intercepts


def _expand_to_classes(classifier):
    weights, intercepts = classifier.coef_.T, classifier.intercept_
    if len(classifier.classes_) == 2:
        return weights * [0, 1], intercepts * [0, 1]
    return weights, intercepts


def simulate_cohort(seed, n=60, m=80, effect=1.0):
    """Log2 values with a class column. The first eight features follow the class."""
    random, y = np.random.RandomState(seed), np.arange(n) % 2
    X = np.linspace(9, 5, m) + 0.7 * random.normal(size=(n, m))
    X[:, :8] += effect * np.outer(y - 0.5, [1, -1] * 4)
    names = [f"hsa-miR-{9000 + j}-5p" for j in range(m)]
    frame = pd.DataFrame(X.round(3), pd.Index([f"s{seed}x{i}" for i in range(n)], name="id"), names)
    return frame.assign(state=np.where(y, "tumour", "normal"))


def convert_to_raw(frame, scale):
    """The same samples as counts or Ct values, each with its own depth or amount of RNA."""
    values = frame.drop(columns="state")
    values = values.add(np.random.RandomState(1).uniform(-1, 1, len(values)), axis=0)
    values = {"counts": (2 ** (values + 4)).round(), "ct": (33 - values).round(2), "log": values}
    return values[scale].assign(state=frame["state"])


def run_command(*arguments):
    """Run rhsac, and return its exit status and all that it printed."""
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        return main([str(argument) for argument in arguments]), printed.getvalue()
