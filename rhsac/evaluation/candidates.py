"""One fit of a method and its classifier: to training rows alone, under each of its settings."""

import copy
import inspect
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from rhsac.arrays import FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.evaluation.classifier import predict_each_k
from rhsac.evaluation.ordered import OrderedTransformer
from rhsac.evaluation.pipeline import check_classifier, check_method
from rhsac.evaluation.resampling import (
    check_resamples,
    draw_bootstrap_rows,
    encode_samples,
    make_split,
)
from rhsac.methods.base import Method, TrainingRows, check_has_variation, is_native_method
from rhsac.model_selection.cross_validation import Executor, Split
from rhsac.model_selection.imputation import impute_medians
from rhsac.model_selection.parallel import map_parallel
from rhsac.validation import check_table


@dataclass(frozen=True)
class EncodedSamples:
    """A validated table, with each sample's class and group as integer codes."""

    X: FloatArray
    codes: IndexArray
    groups: IndexArray
    classes: NDArray[Any]
    feature_names: Any
    #: The columns that contain a NaN.
    nan_columns: IndexArray

    @classmethod
    def from_arrays(cls, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        table = check_table(X, allow_nan=True)
        classes, codes, groups = encode_samples(y, groups, X)
        check_has_variation(table)
        nan_columns = np.flatnonzero(np.isnan(table.sum(axis=0)))
        return cls(table, codes, groups, classes, getattr(X, "columns", None), nan_columns)

    def select_rows(self, rows: IndexArray) -> Self:
        return replace(self, X=self.X[rows], codes=self.codes[rows], groups=self.groups[rows])

    def impute_missing(self, train: IndexArray) -> FloatArray:
        """Return all rows, with each NaN replaced by its column's median in the training rows."""
        return impute_medians(self.X, train, self.nan_columns)

    def attach_names(self, table: FloatArray) -> Any:
        """Return ``table`` as a DataFrame if X had feature names."""
        names = self.feature_names
        return table if names is None else pd.DataFrame(table, columns=names)

    def make_bootstrap_splits(
        self, n_bootstraps: int, seed: int, resamples: Iterable[ArrayLike] | None = None
    ) -> list[Split]:
        """Return a split for each of ``resamples``, or for ``n_bootstraps`` new ones."""
        if resamples is None:
            training_sets = draw_bootstrap_rows(self.codes, self.groups, n_bootstraps, seed)
        else:
            training_sets = check_resamples(resamples, self.codes, self.groups)
        return [make_split(train, len(self.X)) for train in training_sets]


class CandidateFit(NamedTuple):
    """The result of one training set, for each setting and each k."""

    #: (n_settings, n_ks, n_test) class codes.
    predicted: IndexArray
    #: (n_settings,) the number of outputs that the method produced.
    n_outputs: IndexArray
    #: (n_settings, n_ks) the features used by the first k outputs; NaN if not counted or unknown.
    n_features: FloatArray


@dataclass(frozen=True)
class Candidate:
    """A method and a classifier, with the settings and the values of k to choose among."""

    method: Any
    classifier: Any
    settings: tuple[dict[str, Any], ...]
    ks: IndexArray

    @classmethod
    def from_method(
        cls, entry: Any, samples: EncodedSamples, classifier: Any, seed: int, *, tune: bool = True
    ) -> Self:
        """Validate a transformer or classifier, or a pair of one and ``{parameter: values}``."""
        method, grid = entry if isinstance(entry, tuple) else (entry, None)
        if not _is_plain_classifier(method):
            check_method(method)
        check_classifier(classifier)
        method = _clone_with_seed(method, seed)
        if grid is None:
            grid = _get_default_grid(method) if tune else {}
        settings, (n_samples, n_features) = _expand_grid(method, grid), samples.X.shape
        if _is_plain_classifier(method):
            return cls(method, None, settings, np.array([n_features]))
        n_outputs = 1
        if not is_native_method(method):
            trial = cls(method, None, settings, np.array([1]))
            n_outputs = max(
                o.shape[1] for o in trial.compute_outputs(samples, np.arange(n_samples))
            )
        if not isinstance(method, Method):
            ks = np.arange(1, max(n_outputs, 1) + 1)
        elif method.limit_parameter:
            # There are at most n_features outputs, so a huge limit need not cost memory.
            limit = min(getattr(method, method.limit_parameter), max(n_features, 1000))
            ks = np.arange(1, max(limit, n_outputs) + 1)
        else:
            ks = np.array([max(n_features, n_outputs)])
        classifier = None if classifier is None else _clone_with_seed(classifier, seed)
        return cls(method, classifier, settings, ks)

    @property
    def values(self) -> list[float]:
        """The tuned parameter's value in each setting; NaN where nothing is tuned."""
        return [next(iter(setting.values()), np.nan) for setting in self.settings]

    def make_executor(self, n_jobs: int | None) -> Executor:
        """Return an executor that runs fits of this candidate on ``n_jobs`` cores."""
        # Our kernels release the GIL, so threads suffice, and they start faster than processes.
        threads = is_native_method(self.method) and self.classifier is None
        label = type(self.method).__name__
        return partial(map_parallel, n_jobs=n_jobs, label=label, threads=threads)

    def fit(self, samples: EncodedSamples, split: Split, count_features: bool) -> CandidateFit:
        """Fit to the training rows under every setting, and predict the test rows at every k."""
        train, test = split.train, split.test
        if _is_plain_classifier(self.method):
            return self._fit_classifier(samples, train, test)
        predicted, output_counts = [], []
        n_features = np.full((len(self.settings), len(self.ks)), np.nan)
        for index, (model, outputs) in enumerate(self.generate_outputs(samples, train)):
            if outputs is not None:
                n_outputs = outputs.shape[1]
                prediction = predict_each_k(
                    outputs, samples.codes, samples.classes, train, test, self.ks, self.classifier
                )
            predicted.append(prediction)
            output_counts.append(n_outputs)
            if count_features:
                n_features[index] = _count_features(model, np.minimum(self.ks, n_outputs))
        return CandidateFit(np.array(predicted), np.array(output_counts), n_features)

    def _fit_classifier(
        self, samples: EncodedSamples, train: IndexArray, test: IndexArray
    ) -> CandidateFit:
        table, labels = samples.impute_missing(train), samples.classes[samples.codes[train]]
        takes_groups = has_fit_parameter(self.method, "groups")
        fit_parameters = {"groups": samples.groups[train]} if takes_groups else {}
        predicted, n_features = [], []
        for setting in self.settings:
            model = clone(self.method).set_params(**setting)
            model.fit(samples.attach_names(table[train]), labels, **fit_parameters)
            y_pred = model.predict(samples.attach_names(table[test])) if test.size else labels[:0]
            predicted.append([samples.classes.searchsorted(y_pred)])
            n_features.append([len(model.selected_) if hasattr(model, "selected_") else np.nan])
        n_outputs = self.ks.repeat(len(predicted))
        return CandidateFit(np.array(predicted), n_outputs, np.array(n_features))

    def compute_outputs(self, samples: EncodedSamples, train: IndexArray) -> list[FloatArray]:
        """Fit to the training rows under every setting, and return all rows' outputs for each."""
        by_setting: list[FloatArray] = []
        for _, outputs in self.generate_outputs(samples, train):
            by_setting.append(by_setting[-1] if outputs is None else outputs)
        return by_setting

    def generate_outputs(
        self, samples: EncodedSamples, train: IndexArray
    ) -> Iterator[tuple[Any, FloatArray | None]]:
        """Yield each setting's model, and all rows' outputs or None if they equal the previous."""
        table = samples.impute_missing(train)
        if is_native_method(self.method):
            model, training = (
                copy.copy(self.method),
                TrainingRows.from_indices(table, samples.codes, train),
            )
            for has_changed in model._fit_settings(training, self.settings):
                yield model, model._transform_array(table) if has_changed else None
            return
        labels, test = samples.classes[samples.codes[train]], make_split(train, len(table)).test
        for setting in self.settings:
            ordered = OrderedTransformer(clone(self.method).set_params(**setting))
            training_outputs = ordered.fit_transform(samples.attach_names(table[train]), labels)
            outputs = np.empty((len(table), training_outputs.shape[1]))
            outputs[train] = training_outputs
            if test.size:  # A separate call, since a transform may pool the rows that it receives.
                outputs[test] = ordered.transform(samples.attach_names(table[test]))
            yield ordered, outputs


def _clone_with_seed(estimator: Any, seed: int) -> Any:
    """Clone an estimator, and set each ``random_state`` in it that is None to ``seed``."""
    parameters = estimator.get_params()
    unset = [p for p, value in parameters.items() if p.endswith("random_state") and value is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


def _is_plain_classifier(method: Any) -> bool:
    """Return whether a method predicts by itself, with no outputs for another classifier."""
    is_estimator = isinstance(method, BaseEstimator)
    return is_estimator and is_classifier(method) and not hasattr(method, "transform")


def _get_default_grid(method: Any) -> dict[str, Any]:
    """Return the values that the paper tries, unless the parameter differs from its default."""
    name, values = getattr(method, "tuning", None) or ("", ())
    if name not in method.get_params():
        return {}
    value, default = getattr(method, name), inspect.signature(type(method)).parameters[name].default
    return {name: values if value == default else [value]}


def _expand_grid(method: Any, grid: Any) -> tuple[dict[str, Any], ...]:
    """Return a validated ``{parameter: value}`` for each value of ``grid``, in ascending order."""
    if not isinstance(grid, Mapping) or len(grid) > 1:
        raise InputError(f"Tune at most one parameter, as {{'delta': [0.9, 1]}}; got {grid!r}.")
    settings: list[dict[str, Any]] = [{}]
    for name, values in grid.items():
        if name not in method.get_params() or name == getattr(method, "limit_parameter", None):
            raise InputError(f"{type(method).__name__} has no parameter {name!r} to tune.")
        if np.ndim(values) != 1 or not len(values) or np.asarray(values).dtype.kind not in "iuf":
            raise InputError(f"The values of {name} must be a list of numbers; got {values!r}.")
        settings = [{name: value} for value in sorted(set(values))]
    for setting in settings if isinstance(method, Method) else ():
        trial = copy.copy(method)
        vars(trial).update(setting)
        trial._check_parameters()
    return tuple(settings)


def _count_features(model: Any, ks: IndexArray) -> FloatArray | float:
    """Return the number of distinct features in the first k outputs, for each k; NaN if unknown."""
    if (output_columns := model.features_used()) is None:
        return np.nan
    features: set[int] = set()
    counts = [0]
    for columns in output_columns:
        features.update(columns.tolist())
        counts.append(len(features))
    return np.array(counts, dtype=np.float64)[ks]
