"""Nested cross-validation, which tunes inside each fold, and a test against permuted labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import ceil
from operator import attrgetter
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rhsac.arrays import FloatArray
from rhsac.errors import InputError
from rhsac.evaluation.association import compute_permutation_p_value
from rhsac.evaluation.candidates import EncodedSamples
from rhsac.evaluation.comparison import check_reference, tabulate_differences
from rhsac.evaluation.metrics import error_rates
from rhsac.evaluation.permutation import permute_labels
from rhsac.evaluation.reruns import join_reruns
from rhsac.evaluation.resampling import check_seed, draw_seeds, encode_samples
from rhsac.evaluation.tuning import FoldPrediction, Protocol, TuningProcedure
from rhsac.model_selection.cross_validation import CrossValidationResult
from rhsac.validation import check_count

#: By default the cross-validation is repeated until about this many groups have been predicted,
#: within these limits. The choice of splits then moves the error by about one percentage point.
TARGET_PREDICTION_COUNT, MIN_REPEATS, MAX_REPEATS = 1000, 2, 10


@dataclass(frozen=True)
class NestedError:
    """The result of :func:`nested_error`."""

    #: The fraction of samples that were misclassified, over all repeats, and its 95% interval.
    error: float
    low: float
    high: float
    #: The mean of the per-class error rates. Guessing gives ``1 - 1 / n_classes``.
    balanced_error: float
    #: The error of always predicting the majority class.
    majority_error: float
    #: For each ``repeat`` and outer ``fold``: the ``parameter`` and ``k`` chosen, the
    #: ``n_features`` they use, their B.632+ as ``selected_minimum``, and the held-out ``error``.
    folds: pd.DataFrame = field(repr=False)
    #: For each sample: its ``group``, first ``fold`` and ``label``; the class most often
    #: ``predicted``, and if that is ``wrong``; and ``wrong_share``, its error over the repeats.
    predictions: pd.DataFrame = field(repr=False)
    #: The number of samples that were grouped with others because they look like reruns.
    n_joined: int = 0

    def summary(self) -> pd.Series:
        """Return the five rates as a Series."""
        return pd.Series({name: v for name, v in vars(self).items() if isinstance(v, float)})


@dataclass(frozen=True)
class PermutationTest:
    """The result of :func:`permutation_test`."""

    #: The error with the true labels.
    observed: float
    #: ``(1 + permutations with an error at most as large) / (1 + permutations)``.
    p_value: float
    #: The error with each permutation.
    null: FloatArray = field(repr=False)
    #: The number of samples that were grouped with others because they look like reruns.
    n_joined: int = 0


def _prepare_samples(X: Any, y: Any, groups: Any, protocol: Protocol) -> tuple[EncodedSamples, int]:
    """Return the validated samples with reruns grouped, and how many samples that affected."""
    if protocol not in ("careful", "paper"):
        raise InputError(f"protocol must be 'careful' or 'paper'; got {protocol!r}.")
    samples = EncodedSamples.from_arrays(X, y, groups)
    if protocol == "paper":
        return samples, 0
    stated, merged = samples.groups, join_reruns(samples.X, samples.groups)
    try:
        encode_samples(y, merged, samples.X)
    except InputError as error:
        raise InputError(f"{error} Samples that look like reruns count as one group.") from None
    is_joined = np.bincount(merged)[merged] > np.bincount(stated)[stated]
    return replace(samples, groups=merged), int(is_joined.sum())


def summarize_folds(
    result: CrossValidationResult[FoldPrediction], samples: EncodedSamples, protocol: Protocol
) -> NestedError:
    """Return the error rates of the held-out predictions in ``result``."""
    predicted, codes = result.assemble_held_out(attrgetter("codes")), samples.codes
    losses, class_sizes = (predicted != codes).mean(axis=0), np.bincount(codes)
    votes = (predicted[:, :, None] == np.arange(len(class_sizes))).sum(axis=0)
    first_folds = np.empty_like(codes)
    for split in reversed(result.splits):
        first_folds[split.test] = split.fold
    predictions = {
        "group": samples.groups,
        "fold": first_folds,
        "label": samples.classes[codes],
        "predicted": samples.classes[votes.argmax(axis=1)],
        "wrong": votes.argmax(axis=1) != codes,
        "wrong_share": losses,
    }
    if protocol == "paper":
        interval = error_rates.compute_uncorrected_interval(losses, samples.groups)
    else:
        interval = error_rates.compute_error_interval(losses, samples.groups)
    return NestedError(
        float(losses.mean()),
        *interval,
        balanced_error=error_rates.compute_balanced_error(losses, codes),
        majority_error=float(1 - class_sizes.max() / len(codes)),
        folds=pd.DataFrame([prediction.record for prediction in result.predictions]),
        predictions=pd.DataFrame(predictions),
    )


def nested_error(
    method: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    n_folds: int = 10,
    n_repeats: int | None = None,
    n_bootstraps: int = 20,
    protocol: Protocol = "careful",
    classifier: Any = None,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> NestedError:
    """Estimate the error of the whole analysis, the choice of delta and k included.

    In each outer fold, the training samples alone choose the method's parameter and k: the fewest
    features whose B.632+ is within one standard error of the minimum. That model is fitted to them
    and predicts the held-out samples. The error is the mean over several splits, which reduces its
    variance. Reruns of one specimen are detected from the values, and count as one group.

    The folds are stratified, keep groups whole, and are the same for every method.

    Parameters not listed here are those of :func:`error_curve`.

    Parameters
    ----------
    method : transformer or classifier, or a pair of one and ``{"parameter": values}``
        Tuned as in :func:`compare`.
    n_folds : int, default 10
        The outer folds; one for each group if there are fewer groups.
    n_repeats : int, optional
        The splits into folds. By default 10, falling to 2 as the groups grow from 100 to 500.
    n_bootstraps : int, default 20
        The resamples drawn inside each fold.
    protocol : {"careful", "paper"}
        ``"paper"`` tunes as the paper does, by the least B.632+. It joins no reruns, splits once by
        default, and gives an interval that is too narrow on small studies.

    Returns
    -------
    result : NestedError
        The error with its 95% interval, each fold's choice, and each sample's prediction.

    Examples
    --------
    >>> import rhsac
    >>> study = rhsac.load("simulated")
    >>> result = rhsac.nested_error(rhsac.RHSAC(5), study.X, study.y, n_folds=5, n_repeats=2)
    >>> result.low < result.error < result.high, len(result.folds)
    (True, 10)
    """
    (samples, n_joined), seed = _prepare_samples(X, y, groups, protocol), check_seed(random_state)
    if n_repeats is None:
        required = ceil(TARGET_PREDICTION_COUNT / len(np.unique(samples.groups)))
        n_repeats = 1 if protocol == "paper" else min(max(required, MIN_REPEATS), MAX_REPEATS)
    check_count("n_repeats", n_repeats)
    check_count("n_bootstraps", n_bootstraps)
    procedure = TuningProcedure(method, classifier, n_bootstraps, protocol)
    executor = procedure.make_candidate(samples, seed).make_executor(n_jobs)
    seeds = [seed, *draw_seeds(seed, n_repeats - 1)]
    held_out = procedure.run_folds(samples, n_folds, seeds, executor)
    result = summarize_folds(held_out, samples, protocol)
    if isinstance(X, pd.DataFrame):
        result.predictions.index = X.index
    return replace(result, n_joined=n_joined)


def nested_differences(
    results: Mapping[str, NestedError], reference: str = "RH-SAC"
) -> pd.DataFrame:
    """Return each method's nested error minus the reference's, with a paired 95% interval.

    The interval is Wald's, over groups, after adding a pseudocount of one half to each of the four
    ways in which two methods can be right or wrong. Without it, three discordant samples that
    happen to agree in direction would be significant.

    Returns
    -------
    differences : DataFrame
        With the columns of :func:`paired_differences`.

    Examples
    --------
    >>> import rhsac
    >>> study = rhsac.load("simulated")
    >>> result = rhsac.nested_error(rhsac.Golub(5), study.X, study.y, n_repeats=1)
    >>> rhsac.nested_differences({"one": result, "other": result}, "one")["tie"].tolist()
    [True]
    """
    check_reference(reference, results)
    baseline, rows = results[reference].predictions, []
    groups, n_samples = baseline["group"].to_numpy(), len(baseline)
    for name, result in results.items():
        if not result.predictions[["fold", "label"]].equals(baseline[["fold", "label"]]):
            raise InputError(f"{name!r} and {reference!r} were not tested on the same folds.")
        if name != reference:
            differences = result.predictions["wrong_share"].to_numpy()
            differences = differences - baseline["wrong_share"].to_numpy()
            center = differences.sum() / (n_samples + 2)
            variance = error_rates.compute_variance_of_mean(differences, groups)
            margin = 1.96 * np.sqrt(variance * n_samples**2 + 1) / (n_samples + 2)
            low, high = max(center - margin, -1), min(center + margin, 1)
            rows.append((name, differences.mean(), low, high))
    return tabulate_differences(rows)


def permutation_test(
    method: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    n_permutations: int = 99,
    statistic: Literal["selected_minimum", "nested"] = "selected_minimum",
    n_folds: int = 10,
    n_bootstraps: int = 20,
    protocol: Protocol = "careful",
    classifier: Any = None,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> PermutationTest:
    """Test whether the features carry information on the class, by rerunning on permuted labels.

    Every permutation repeats the whole selection, so the p-value is valid even though the selected
    minimum is biased. Groups of one class exchange labels with each other. A group with several
    classes permutes its own, and its samples of one class move together. Reruns of one specimen
    count as one group.

    Parameters not listed here are those of :func:`nested_error`.

    Parameters
    ----------
    n_permutations : int, default 99
        The p-value cannot go below ``1 / (1 + n_permutations)``.
    statistic : {"selected_minimum", "nested"}
        The error to compare. The nested one takes ``n_folds`` times as long, on one split.

    Returns
    -------
    result : PermutationTest

    Examples
    --------
    >>> import rhsac
    >>> study = rhsac.load("simulated")
    >>> rhsac.permutation_test(rhsac.Golub(5), study.X, study.y, n_permutations=9).p_value
    0.1
    """
    check_count("n_permutations", n_permutations)
    if statistic not in ("selected_minimum", "nested"):
        raise InputError(f"statistic must be 'selected_minimum' or 'nested'; got {statistic!r}.")
    (samples, n_joined), seed = _prepare_samples(X, y, groups, protocol), check_seed(random_state)
    procedure = TuningProcedure(method, classifier, n_bootstraps, protocol)
    executor = procedure.make_candidate(samples, seed).make_executor(n_jobs)
    permutation_seeds = draw_seeds(seed, n_permutations)

    def compute_error(index: int) -> float:
        """Return the statistic under one permutation; index -1 is the true labels."""
        permuted = samples
        if index >= 0:
            (codes,) = permute_labels(samples.codes, samples.groups, 1, permutation_seeds[index])
            permuted = replace(samples, codes=codes)
        if statistic == "nested":
            held_out = procedure.run_folds(permuted, n_folds, [seed])
            return float((held_out.assemble_held_out(attrgetter("codes")) != permuted.codes).mean())
        candidate = procedure.make_candidate(permuted, seed)
        return procedure.score_settings(candidate, permuted, seed).select_minimum().error

    errors = np.array(list(executor(compute_error, range(-1, n_permutations))))
    p_value = compute_permutation_p_value(-errors)
    return PermutationTest(float(errors[0]), p_value, errors[1:], n_joined)
