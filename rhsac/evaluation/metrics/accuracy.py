"""Diagnostic accuracy, from predictions for samples that the model had not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rhsac.arrays import FloatArray
from rhsac.errors import InputError
from rhsac.evaluation.metrics import error_rates
from rhsac.evaluation.metrics.roc import AucEstimate, compute_roc_curve

PROBABILITY_PREFIX = "probability "
PREVALENCES = (
    0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8,
    0.9,
)  # fmt: skip


@dataclass(frozen=True, repr=False, eq=False)
class Accuracy:
    """How well held-out samples were classified. Figures are means over repeats.

    Every interval is a 95% interval on the effective number of independent samples. With
    two classes, ``roc``, ``calibration`` and ``predictive_values`` are the positive class's. With
    more, each ``class`` is compared with the rest.

    Attributes
    ----------
    summary : Series
        ``error``, ``balanced_error`` and ``auc`` with their intervals; the ``brier`` score; and
        the ``majority_error`` and ``guessing_error`` that the two errors have to beat. With more
        than two classes, ``auc`` is the mean over the classes.
    classes : DataFrame
        Each class's ``samples``, ``sensitivity``, ``specificity`` and ``auc``, with intervals.
    confusion : DataFrame
        How many samples of each true class (rows) were predicted as each class (columns).
    roc : DataFrame
        The ``sensitivity`` at each ``specificity``.
    calibration : DataFrame
        Samples binned by their ``probability``, and the fraction ``observed`` to be in the class.
    predictive_values : DataFrame
        ``ppv`` and ``npv`` at each ``prevalence``, with the range that the intervals of
        sensitivity and specificity allow.
    """

    summary: pd.Series
    classes: pd.DataFrame
    confusion: pd.DataFrame
    roc: pd.DataFrame
    calibration: pd.DataFrame
    predictive_values: pd.DataFrame

    def __repr__(self) -> str:
        return (
            "<Accuracy: AUC {auc:.2f} ({auc_low:.2f} to {auc_high:.2f}), balanced error "
            "{balanced_error:.1%} ({balanced_low:.1%} to {balanced_high:.1%})>"
        ).format(**self.summary)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that a report's directory contains, by name."""
        names = ("classes", "roc", "calibration", "predictive_values")
        return {name: getattr(self, name) for name in names}


class _HeldOutArrays:
    """A long table of predictions, whose columns are read as (n_repeats, n_samples) arrays."""

    def __init__(self, table: pd.DataFrame, positive: Any) -> None:
        rows, repeats = pd.factorize(table["repeat"], sort=True)
        columns, samples = pd.factorize(table["sample"], sort=True)
        self._table, self._row_indices = table, np.full((len(repeats), len(samples)), -1)
        self._row_indices[rows, columns] = np.arange(len(table))
        if self._row_indices.size != len(table) or (self._row_indices < 0).any():
            raise InputError("Held-out predictions need one row for each sample in each repeat.")
        self.labels, self.groups = self["label"][0], pd.factorize(self["group"][0])[0]
        self.codes, classes = pd.factorize(self.labels, sort=True)
        self.classes = classes.tolist()
        if len(self.classes) < 2:
            raise InputError("Accuracy needs samples of at least two classes.")
        #: One for each of the model's classes. Another cohort may lack some of those classes.
        self.probability_columns = [name for name in table if name.startswith(PROBABILITY_PREFIX)]
        self.is_binary = max(len(self.classes), len(self.probability_columns)) == 2
        if self.is_binary and positive not in self.classes:
            raise InputError(f"The positive class {positive!r} is not one of {self.classes}.")
        self.reported_classes = [positive] if self.is_binary else self.classes

    def __getitem__(self, column: str) -> np.ndarray:
        return self._table[column].to_numpy()[self._row_indices]

    def get_scores(self, label: Any) -> FloatArray:
        scores = self["score" if self.is_binary else f"{PROBABILITY_PREFIX}{label}"].astype(float)
        if np.isnan(scores).any():
            raise InputError("Some held-out predictions have no score.")
        return scores

    def estimate_aucs(self) -> list[AucEstimate]:
        return [
            AucEstimate.from_scores(self.get_scores(label), self.labels == label, self.groups)
            for label in self.reported_classes
        ]


def _label_estimate(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}


def compute_auc(
    held_out: pd.DataFrame, positive: Any, cross_validated: bool = True
) -> tuple[float, float, float]:
    """Return :func:`compute_accuracy`'s AUC and interval. Two classes need no probabilities."""
    auc = AucEstimate.average_classes(_HeldOutArrays(held_out, positive).estimate_aucs())
    return auc.value, *auc.compute_interval(cross_validated)


def compute_auc_difference(
    held_out_a: pd.DataFrame, held_out_b: pd.DataFrame, positive: Any, cross_validated: bool = True
) -> tuple[float, float, float]:
    """Return the first AUC minus the second, on the same folds, and the paired 95% interval."""
    a, b = _HeldOutArrays(held_out_a, positive), _HeldOutArrays(held_out_b, positive)
    if not all(np.array_equal(a[name], b[name]) for name in ("sample", "group", "label")):
        raise InputError("The two models were not tested on the same samples and repeats.")
    auc_a, auc_b = (AucEstimate.average_classes(arrays.estimate_aucs()) for arrays in (a, b))
    return auc_a.compute_difference(auc_b, cross_validated)


def _summarize_class(
    arrays: _HeldOutArrays, label: Any, auc: AucEstimate, cross_validated: bool
) -> dict[str, Any]:
    in_class, groups = arrays.labels == label, arrays.groups
    losses = ((arrays["predicted"] == label) != in_class).mean(axis=0)
    row = {"class": label, "samples": int(in_class.sum())}
    for name, mask in (("sensitivity", in_class), ("specificity", ~in_class)):
        low, high = error_rates.compute_error_interval(losses[mask], groups[mask], cross_validated)
        row |= _label_estimate(name, 1 - losses[mask].mean(), 1 - high, 1 - low)
    return row | _label_estimate("auc", auc.value, *auc.compute_interval(cross_validated))


def _summarize_errors(
    arrays: _HeldOutArrays, auc: AucEstimate, cross_validated: bool
) -> dict[str, float]:
    codes, groups, class_sizes = arrays.codes, arrays.groups, np.bincount(arrays.codes)
    losses = (arrays["predicted"] != arrays.labels).mean(axis=0)
    true_columns = np.array([f"{PROBABILITY_PREFIX}{label!s}" for label in arrays.labels])
    residuals = (arrays[name] - (true_columns == name) for name in arrays.probability_columns)
    low, high = error_rates.compute_error_interval(losses, groups, cross_validated)
    balanced = error_rates.compute_balanced_interval(losses, codes, groups, cross_validated)
    return {
        "error": losses.mean(),
        "low": low,
        "high": high,
        "balanced_error": error_rates.compute_balanced_error(losses, codes),
        "balanced_low": balanced[0],
        "balanced_high": balanced[1],
        **_label_estimate("auc", auc.value, *auc.compute_interval(cross_validated)),
        "brier": sum((r**2).mean() for r in residuals) / (2 if arrays.is_binary else 1),
        "majority_error": 1 - class_sizes.max() / len(codes),
        "guessing_error": 1 - 1 / len(class_sizes),
    }


def _tabulate_roc(arrays: _HeldOutArrays, label: Any) -> pd.DataFrame:
    false_rates, true_rates = compute_roc_curve(arrays.get_scores(label), arrays.labels == label)
    columns = {"class": label, "specificity": 1 - false_rates, "sensitivity": true_rates}
    return pd.DataFrame(columns).drop_duplicates()


def _tabulate_calibration(arrays: _HeldOutArrays, label: Any) -> pd.DataFrame:
    probabilities = arrays[PROBABILITY_PREFIX + str(label)].astype(float)
    n_repeats, n_samples = probabilities.shape
    n_bins = np.clip(n_samples // 15, 2, 10)
    edges = np.quantile(probabilities, np.linspace(0, 1, n_bins + 1)[1:-1])
    bins = np.unique(np.searchsorted(edges, probabilities.ravel()), return_inverse=True)[1]
    counts = np.bincount(bins)
    observed = np.bincount(bins, np.tile(arrays.labels == label, n_repeats)) / counts
    effective_sizes = counts / n_repeats * (arrays.groups.max() + 1) / n_samples
    table = pd.DataFrame({"class": label, "samples": counts / n_repeats})
    table["probability"] = np.bincount(bins, probabilities.ravel()) / counts
    table["observed"] = observed
    intervals = map(error_rates.compute_binomial_interval, observed, effective_sizes, strict=True)
    table[["low", "high"]] = list(intervals)
    return table


def _tabulate_predictive_values(label: Any, rates: pd.Series) -> pd.DataFrame:
    prevalences = np.array(PREVALENCES)
    columns = {"class": label, "prevalence": prevalences}
    for name, prior, true_rate, opposite_rate in (
        ("ppv", prevalences, "sensitivity", "specificity"),
        ("npv", 1 - prevalences, "specificity", "sensitivity"),
    ):
        for suffix in ("", "_low", "_high"):
            correct = prior * rates[true_rate + suffix]
            incorrect = (1 - prior) * (1 - rates[opposite_rate + suffix])
            with np.errstate(invalid="ignore"):  # NaN for a class that is never predicted.
                columns[name + suffix] = correct / (correct + incorrect)
    return pd.DataFrame(columns)


def compute_accuracy(
    held_out: pd.DataFrame, positive: Any, cross_validated: bool = True
) -> Accuracy:
    """Measure diagnostic accuracy from held-out predictions.

    ``held_out`` has a row for each ``sample`` in each ``repeat``, with its ``group``, true
    ``label``, ``predicted`` class, ``score`` (with two classes, above 0 for the ``positive`` one),
    and ``probability <class>`` for each class. ``cross_validated`` is False for one fixed model in
    another cohort; otherwise the predictions share training samples, which widens the intervals.

    Each figure is computed in each repeat and then averaged. Averaging the scores first would
    describe an ensemble of models, which is better than the one model that is saved.
    """
    arrays = _HeldOutArrays(held_out, positive)
    predicted, aucs, reported = arrays["predicted"], arrays.estimate_aucs(), arrays.reported_classes
    summary = _summarize_errors(arrays, AucEstimate.average_classes(aucs), cross_validated)
    class_aucs = zip(arrays.classes, aucs * 2 if arrays.is_binary else aucs, strict=True)
    class_rows = [_summarize_class(arrays, *pair, cross_validated) for pair in class_aucs]
    classes = pd.DataFrame(class_rows).set_index("class")
    labels = list(dict.fromkeys([*arrays.classes, *pd.unique(predicted.ravel())]))
    counts = [np.bincount(arrays.codes, (predicted == label).mean(axis=0)) for label in labels]
    class_tables = (
        [_tabulate_roc(arrays, label) for label in reported],
        [_tabulate_calibration(arrays, label) for label in reported],
        [_tabulate_predictive_values(label, classes.loc[label]) for label in reported],
    )
    return Accuracy(
        pd.Series(summary, dtype=float),
        classes,
        pd.DataFrame(np.transpose(counts), classes.index, labels),
        *(pd.concat(tables, ignore_index=True) for tables in class_tables),
    )
