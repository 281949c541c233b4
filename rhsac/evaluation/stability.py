"""How often a method selects each feature and pair over the resamples, and with which sign."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.evaluation.metrics.fold_change import compute_fold_change
from rhsac.evaluation.resampling import check_seed, make_split
from rhsac.methods.base import Clusterer, Method, Selector
from rhsac.model_selection.cross_validation import Split, cross_validate
from rhsac.validation import check_count, encode_vector

#: Pairs are counted among at most this many features, the most often selected.
MAX_PAIRED_FEATURES = 1000


def stability_index(selected: ArrayLike) -> float:
    """Return Nogueira, Sechidis and Brown's index of how similar several selections are.

    It is 1 for identical selections, and 0 on average for random ones of any size. It is NaN
    where nothing, or everything, is always selected.

    Parameters
    ----------
    selected : array-like of bool of shape (n_selections, n_features)

    Returns
    -------
    index : float

    Examples
    --------
    >>> from rhsac.evaluation.stability import stability_index
    >>> stability_index([[1, 1, 0, 0], [1, 1, 0, 0]])
    1.0
    >>> stability_index([[1, 1, 0, 0], [1, 0, 1, 0]])
    0.0
    """
    flags = np.asarray(selected)
    if flags.ndim != 2 or len(flags) < 2 or (flags != flags.astype(bool)).any():
        raise InputError("selected must be a table of 0 and 1, with two or more rows.")
    frequencies = flags.mean(axis=0)
    null_variance = frequencies.mean() * (1 - frequencies.mean())
    variance = len(flags) / (len(flags) - 1) * (frequencies * (1 - frequencies)).mean()
    return float(1 - variance / null_variance) if null_variance else np.nan


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The result of :func:`stability`.

    ``labels``, ``seeds`` and ``signs`` have shape (1 + n_resamples, n_features), and row 0 is the
    fit to all samples.
    """

    names: pd.Index
    #: Each output is oriented to be higher in this class than in the others.
    positive: Any
    #: Each feature's mean in that class minus its mean in the rest, over all samples.
    difference: FloatArray
    #: The first output that each feature is part of, or -1.
    labels: NDArray[np.int32]
    #: Whether it is that output's seed. A selected feature is its own seed.
    seeds: BoolArray
    #: Its sign in the oriented output, or 0.
    signs: NDArray[np.int8]

    def features(self) -> pd.DataFrame:
        """Tabulate every feature that any fit used, the most frequent seeds first.

        ``cluster`` (-1 for none), ``seed`` and ``sign`` are those of the fit to all samples.
        ``difference`` is the log2 fold change, if the values are log2. ``seed_share`` and
        ``member_share`` are fractions of the resamples; a seed is also a member. ``plus_share``
        is the fraction of its memberships that have a plus sign.
        """
        seeds, labels, signs = self.seeds[1:], self.labels[1:], self.signs[1:]
        n_signed = (signs != 0).sum(axis=0)
        columns = {
            "feature": self.names,
            "cluster": self.labels[0],
            "seed": self.seeds[0],
            "sign": self.signs[0],
            "difference": self.difference,
            "seed_share": seeds.mean(axis=0),
            "member_share": (labels >= 0).mean(axis=0),
            "plus_share": (signs > 0).sum(axis=0) / np.where(n_signed, n_signed, np.nan),
        }
        # Sort by how often a seed, then how early a seed, how often a member, and column.
        order = np.lexsort((-(labels >= 0).sum(0), (labels * seeds).sum(0), -seeds.sum(0)))
        is_used = self.labels.max(axis=0) >= 0
        return pd.DataFrame(columns).iloc[order[is_used[order]]].reset_index(drop=True)

    def numbered(self) -> pd.DataFrame:
        """Return :meth:`features` with clusters numbered from 1, as in a report; NA for none."""
        table = self.features()
        return table.assign(cluster=(table["cluster"] + 1).astype("Int64").replace(0, pd.NA))

    def always(self) -> list[Any]:
        """List the paper's set: the features that are members in every resample."""
        return self.names[(self.labels[1:] >= 0).all(axis=0)].tolist()

    def chosen(self, n_seeds: int = 20) -> tuple[str, list[Any]]:
        """Return the name of a rule, and the features to interpret under it.

        The rule is ``"always"``, the paper's set, unless that is empty or over a fifth of the
        features; then it is ``"seeds"``, the most frequent seeds.
        """
        always = self.always()
        if 0 < 5 * len(always) <= len(self.names):
            return "always", always
        return "seeds", self.features().query("seed_share > 0")["feature"].head(n_seeds).tolist()

    def indices(self) -> pd.DataFrame:
        """Return :func:`stability_index` of the members and of the seeds of the first k outputs."""
        labels, rows = self.labels[1:], []
        for k in range(1, int(labels.max(initial=0)) + 2):
            members = (labels >= 0) & (labels < k)
            indices = stability_index(members), stability_index(members & self.seeds[1:])
            rows.append((k, *indices, members.sum() / len(members)))
        return pd.DataFrame(rows, columns=["k", "index_members", "index_seeds", "mean_members"])

    def pairs(self, n_pairs: int = 50) -> pd.DataFrame:
        """List the pairs that share a cluster most often beyond chance; none for a selector.

        ``together`` is the fraction of resamples in which they do. ``expected`` is that fraction if
        each resample's members were assigned at random to clusters of the same sizes. ``same_sign``
        is the fraction of their co-occurrences in which their signs agree.
        """
        by_frequency = np.argsort(-(self.labels[1:] >= 0).sum(axis=0), kind="stable")
        columns = np.sort(by_frequency[:MAX_PAIRED_FEATURES])
        pair_counts = np.zeros((len(columns), len(columns)), dtype=np.int32)
        same_sign_counts, null_rates = pair_counts.copy(), []
        for labels, signs in zip(self.labels[1:], self.signs[1:, columns], strict=True):
            sizes, clusters = np.bincount(labels[labels >= 0]), labels[columns]
            n_member_pairs = max(sizes.sum() * (sizes.sum() - 1), 1)
            null_rates.append((sizes * (sizes - 1)).sum() / n_member_pairs)
            is_together = (clusters[:, None] == clusters) & (clusters >= 0)
            pair_counts += is_together
            same_sign_counts += is_together & (signs[:, None] == signs)
        members = 1.0 * (self.labels[1:, columns] >= 0)
        first, second = pairs = np.nonzero(np.triu(pair_counts, 1))
        counts, expected = pair_counts[pairs], ((members.T * null_rates) @ members)[pairs]
        # Rounded so that ties fall in column order on every processor.
        best = np.argsort((expected - counts).round(9), kind="stable")[:n_pairs]
        table = {
            "first": self.names[columns[first[best]]],
            "second": self.names[columns[second[best]]],
            "together": counts[best] / len(members),
            "expected": expected[best] / len(members),
            "same_sign": same_sign_counts[pairs][best] / counts[best],
        }
        return pd.DataFrame(table)


def stability(
    method: Method,
    X: ArrayLike,
    y: ArrayLike,
    *,
    positive: Any = None,
    n_bootstraps: int = 50,
    resamples: Iterable[ArrayLike] | None = None,
    groups: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Stability:
    """Refit a method to each resample, and record the features that its outputs use.

    The parameters not listed are those of :func:`rhsac.error_curve`, and give the same resamples.

    Parameters
    ----------
    method : one of rhsac's methods
        Its own limit, such as ``n_clusters``, sets how many outputs count.
    positive : label, optional
        Each output is oriented to be higher in this class than in the others, in its training
        rows, before signs are counted. By default it is the last class in sorted order.
    strata : array of shape (n_samples,), optional
        Each sample's batch. Outputs are oriented, and differences taken, within batches.

    Returns
    -------
    result : Stability

    Examples
    --------
    >>> import rhsac
    >>> from rhsac.evaluation.stability import stability
    >>> study = rhsac.load("simulated")
    >>> result = stability(rhsac.Golub(5), study.X, study.y, n_bootstraps=10)
    >>> float(result.features()["member_share"].sum().round(6))
    5.0
    """
    if not isinstance(method, Method):
        raise InputError(f"method must be one of rhsac's, such as RHSAC(); got {method!r}.")
    samples, seed = EncodedSamples.from_arrays(X, y, groups), check_seed(random_state)
    classes = samples.classes.tolist()
    positive = classes[-1] if positive is None else positive
    if positive not in classes:
        raise InputError(f"positive must be one of the classes {classes}; got {positive!r}.")
    splits = samples.make_bootstrap_splits(n_bootstraps, seed, resamples)
    check_count("The number of resamples", len(splits), 2)

    candidate = Candidate.from_method(method, samples, None, seed, tune=False)
    is_positive = samples.codes == classes.index(positive)
    batches = None if strata is None else encode_vector(strata, X, "strata")[1]
    estimator = partial(_fit_memberships, candidate.method, samples, is_positive, batches)
    full_split = make_split(np.arange(len(samples.X)), len(samples.X))
    result = cross_validate(estimator, [full_split, *splits], candidate.make_executor(n_jobs))
    labels, seeds, signs = map(np.array, zip(*result.predictions, strict=True))
    names = samples.feature_names
    names = pd.RangeIndex(labels.shape[1]) if names is None else names
    difference = compute_fold_change(samples.X, is_positive, batches)
    return Stability(names, positive, difference, labels, seeds, signs)


def _fit_memberships(
    method: Method,
    samples: EncodedSamples,
    is_positive: BoolArray,
    batches: IndexArray | None,
    split: Split,
) -> tuple[Any, Any, Any]:
    """Fit to the training rows; return a row of :class:`Stability`'s labels, seeds and signs."""
    rows = split.train
    table = samples.impute_missing(rows)[rows]
    model = clone(method).fit(table, samples.codes[rows])
    labels = np.full(table.shape[1], -1, np.int32)
    seeds, signs = np.zeros_like(labels, bool), np.zeros_like(labels, np.int8)
    output_columns = model.features_used()
    for output, columns in reversed(list(enumerate(output_columns))):
        labels[columns] = output
    if isinstance(model, Clusterer | Selector) and output_columns:
        seeds[[columns[0] for columns in output_columns]] = True
        strata = None if batches is None else batches[rows]
        changes = compute_fold_change(model.transform(table), is_positive[rows], strata)
        # Rounded so that an output with equal class means keeps its sign on every processor.
        orientations = np.where(changes.round(12) < 0, -1, 1)
        member_signs = model.signs_ if isinstance(model, Clusterer) else labels >= 0
        signs[:] = member_signs * orientations[labels]
    return labels, seeds, signs
