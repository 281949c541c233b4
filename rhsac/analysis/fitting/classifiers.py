"""The classifiers that are fitted in each fold, each over a grid of hyperparameters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.base import clone

from rhsac.analysis.confounding.confounders import Confounder, remove_confounder_shifts
from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.methods.panel.candidates import flag_reliable_features
from rhsac.methods.panel.estimator import Panel
from rhsac.model_selection.cross_validation import Split
from rhsac.model_selection.imputation import impute_medians

#: Added to the within-class variance of each standardised output, which is underestimated for
#: outputs that were selected to separate the training samples.
SHRINKAGE = 0.5


@dataclass(frozen=True)
class TrainingSet:
    """The samples that one fit may use, imputed and adjusted for confounders."""

    samples: EncodedSamples
    #: The same rows before imputation and adjustment.
    measured_values: FloatArray

    @cached_property
    def eligible(self) -> BoolArray:
        """Whether each feature is detected reliably enough for a panel."""
        return flag_reliable_features(self.measured_values, self.samples.codes)


def prepare_split(
    samples: EncodedSamples, confounders: list[Confounder], split: Split
) -> tuple[TrainingSet, FloatArray]:
    """Return the training set, and the test rows imputed but, like new samples, not adjusted."""
    imputed = impute_medians(samples.X, split.train, samples.nan_columns)
    adjusted = remove_confounder_shifts(imputed, samples.codes, confounders, split.train)
    measured = samples.select_rows(split.train)
    prepared = replace(measured, X=adjusted, nan_columns=measured.nan_columns[:0])
    return TrainingSet(prepared, measured.X), imputed[split.test]


class ClassifierGrid(Protocol):
    """A classifier, with the hyperparameters to choose among."""

    @property
    def hyperparameters(self) -> pd.DataFrame:
        """A row for each grid point: its size ``k``, and its ``parameter``."""

    def predict_scores(self, training: TrainingSet, X_test: FloatArray) -> FloatArray:
        """Fit, and return uncalibrated scores of shape (n_grid_points, n_test, n_classes)."""


def fit_discriminants(
    outputs: FloatArray, codes: IndexArray, ks: IndexArray
) -> tuple[FloatArray, FloatArray]:
    """Fit a shrunken linear discriminant, with equal class weights, to the first k outputs.

    Return weights of shape (len(ks), n_outputs, n_classes) and intercepts (len(ks), n_classes).
    """
    class_averaging = np.eye(codes.max() + 1)[codes]
    class_averaging /= class_averaging.sum(axis=0)
    sample_weights = class_averaging.mean(axis=1)
    center = sample_weights @ outputs
    scale = np.sqrt(sample_weights @ (outputs - center) ** 2)
    scale[scale <= 1e-12 * np.abs(center)] = np.inf
    z = (outputs - center) / scale
    means = z.T @ class_averaging
    all_residuals = (z - means.T[codes]) * np.sqrt(sample_weights)[:, None]
    weights = np.zeros((len(ks), *means.shape))
    for index, k in enumerate(np.minimum(ks, outputs.shape[1])):
        residuals = all_residuals[:, :k]
        if k <= len(residuals):
            covariance = residuals.T @ residuals + SHRINKAGE * np.eye(k)
            weights[index, :k] = np.linalg.solve(covariance, means[:k])
        else:  # The same solution, by Woodbury's identity.
            gram = residuals @ residuals.T + SHRINKAGE * np.eye(len(residuals))
            correction = residuals.T @ linalg.solve(gram, residuals @ means[:k])
            weights[index, :k] = (means[:k] - correction) / SHRINKAGE
    intercepts = -(weights * means).sum(axis=1) / 2
    weights /= scale[:, None]
    return weights, intercepts - center @ weights


def expand_binary_columns(values: FloatArray) -> FloatArray:
    """Expand a last axis of length 1, as scikit-learn has for two classes, to one per class."""
    return values * [-0.5, 0.5] if values.shape[-1] == 1 else values


@dataclass(frozen=True)
class DiscriminantGrid:
    """A discriminant on a method's first k outputs, for each k and each value of its parameter."""

    candidate: Candidate

    @property
    def hyperparameters(self) -> pd.DataFrame:
        pairs = [(k, value) for value in self.candidate.values for k in self.candidate.ks]
        return pd.DataFrame(pairs, columns=["k", "parameter"])

    def predict_scores(self, training: TrainingSet, X_test: FloatArray) -> FloatArray:
        samples, n_train = training.samples, len(training.samples.X)
        combined, scores = replace(samples, X=np.concatenate([samples.X, X_test])), []
        for outputs in self.candidate.compute_outputs(combined, np.arange(n_train)):
            train_outputs, test_outputs = outputs[:n_train], outputs[n_train:]
            weights, intercepts = fit_discriminants(train_outputs, samples.codes, self.candidate.ks)
            scores.append(test_outputs @ weights + intercepts[:, None])
        return np.concatenate(scores)


@dataclass(frozen=True)
class PanelGrid:
    """An uncalibrated :class:`Panel` of each size."""

    sizes: tuple[int, ...]

    @property
    def hyperparameters(self) -> pd.DataFrame:
        return pd.DataFrame({"k": self.sizes, "parameter": np.nan})

    def fit(self, training: TrainingSet) -> list[Panel]:
        X, codes = training.samples.X, training.samples.codes
        return Panel(calibrate=False).fit_sizes(X, codes, self.sizes, training.eligible)

    def predict_scores(self, training: TrainingSet, X_test: FloatArray) -> FloatArray:
        # Not decision_function, which would validate all of X_test again for each size.
        scores = [X_test[:, p.selected_] @ p.coef_.T + p.intercept_ for p in self.fit(training)]
        return expand_binary_columns(np.array(scores))


@dataclass(frozen=True)
class BaselineGrid:
    """A scikit-learn classifier on all the features: a grid of one point."""

    classifier: Any

    @property
    def hyperparameters(self) -> pd.DataFrame:
        return pd.DataFrame({"k": [0], "parameter": np.nan})

    def predict_scores(self, training: TrainingSet, X_test: FloatArray) -> FloatArray:
        samples = training.samples
        fitted = clone(self.classifier).fit(samples.X, samples.codes, groups=samples.groups)
        if not hasattr(fitted, "decision_function"):
            return np.log(fitted.predict_proba(X_test) + 0.02)[None]
        return expand_binary_columns(fitted.decision_function(X_test).reshape(1, len(X_test), -1))
