"""Tables that describe a study and its RH-SAC clusters, to be read beside the error rates.

Except where a resample is named, they describe all the samples, with NaN imputed by medians, and
so do not estimate error.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import cut_tree, ward
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import StandardScaler

from rhsac.arrays import FloatArray, IndexArray
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.hypercuboid import class_intervals, compute_psi, relevance
from rhsac.methods.base import flag_varying_features
from rhsac.methods.confusion import compute_partitions, count_jointly_confused
from rhsac.methods.discrete import DiscretizedTable
from rhsac.methods.rhsac import RHSAC
from rhsac.model_selection.cross_validation import Split, cross_validate

#: Thresholds that the paper does not try, where most of the change in cluster size happens.
FINE_DELTAS = (0.995, 0.999)
#: The most pairs of features whose similarity is computed: all pairs of 5,000 features.
MAX_PAIRS = 25_000_000


def _prepare_table(X: ArrayLike, y: ArrayLike) -> tuple[FloatArray, IndexArray]:
    """Return the imputed table without constant features, and the class codes."""
    samples = EncodedSamples.from_arrays(X, y)
    table = samples.impute_missing(np.arange(len(samples.codes)))
    return np.ascontiguousarray(table[:, flag_varying_features(table)]), samples.codes


def _partition_features(table: FloatArray, codes: IndexArray) -> tuple[Any, IndexArray]:
    return compute_partitions(table, np.arange(len(codes)), *class_intervals(table, codes))


def _count_confused_with(partitions: Any, feature: int | np.intp) -> IndexArray:
    """Return the number of samples that each feature confuses jointly with ``feature``."""
    return count_jointly_confused(partitions, partitions[:, :, feature].copy())


def relevances(X: ArrayLike, y: ArrayLike, random_state: int = 0) -> pd.DataFrame:
    """Return each feature's ``relevance``, and as ``shuffled`` that under permuted labels.

    ``significance`` is what it adds to the most relevant feature, and ``pawlak`` is Pawlak's
    dependency on its three states.
    """
    table, codes = _prepare_table(X, y)
    permuted = np.random.RandomState(random_state).permutation(codes)
    partitions, confused = _partition_features(table, codes)
    confused_with_best = _count_confused_with(partitions, confused.argmin())
    columns = {
        "relevance": 1 - confused / len(codes),
        "shuffled": relevance(table, permuted),
        "significance": (confused.min() - confused_with_best) / len(codes),
        "pawlak": DiscretizedTable(table, codes).dependency(),
    }
    return pd.DataFrame(columns)


def facts(X: ArrayLike, y: ArrayLike, most_pairs: int = MAX_PAIRS) -> pd.DataFrame:
    """Return one row: the table's size, its least similarity, and how separable its classes are.

    ``least_psi`` is over all pairs of features if ``all_pairs``. In a wider table it is over the
    pairs that include one of the most relevant features, and the true least may be lower.
    ``unsupervised_ari`` is the adjusted Rand index of the classes against Ward's clustering of the
    samples.
    """
    table, codes = _prepare_table(X, y)
    (n_samples, n_features), n_classes = table.shape, codes.max() + 1
    partitions, confused = _partition_features(table, codes)
    anchors = np.argsort(confused, kind="stable")[: max(1, most_pairs // n_features)]
    max_gain = max(
        (confused[anchor] + confused - 2 * _count_confused_with(partitions, anchor)).max()
        for anchor in anchors
    )
    row = {
        "n_samples": n_samples,
        "n_features": n_features,
        "n_classes": n_classes,
        "least_psi": float(compute_psi(max_gain, n_samples)),
        "all_pairs": len(anchors) == n_features,
        "unsupervised_ari": adjusted_rand_score(codes, cut_tree(ward(table), n_classes).ravel()),
    }
    return pd.DataFrame([row])


def _count_opposed_members(model: RHSAC, table: FloatArray, codes: IndexArray) -> float:
    """Count the first cluster's members whose signed class difference opposes the cluster's."""
    if codes.max() > 1:
        return np.nan
    members = model.clusters_[0]
    signed = table[:, members] * model.signs_[members]
    changes = signed[codes == 1].mean(axis=0) - signed[codes == 0].mean(axis=0)
    return float((changes * changes.sum() < -1e-12).sum())


def cluster_sizes(
    X: ArrayLike, y: ArrayLike, deltas: Sequence[float], n_clusters: int = 50
) -> pd.DataFrame:
    """Count clusters and members at each delta, with ties accepted and without.

    :data:`FINE_DELTAS` are added; ``swept`` is False for those that are not among ``deltas``.
    """
    table, codes = _prepare_table(X, y)
    rows = []
    for accept_ties in (True, False):
        for delta in sorted({*deltas, *FINE_DELTAS}):
            model = RHSAC(n_clusters, delta, accept_ties).fit(table, codes)
            sizes = [len(cluster) for cluster in model.clusters_]
            row = {
                "delta": delta,
                "swept": delta in deltas,
                "accept_ties": accept_ties,
                "n_clusters": len(sizes),
                "n_members": sum(sizes),
                "first_size": sizes[0],
                "first_relevance": model.cluster_relevance_[0],
                "first_opposed": _count_opposed_members(model, table, codes),
            }
            rows.append(row)
    return pd.DataFrame(rows)


def resampled_sizes(
    X: ArrayLike,
    y: ArrayLike,
    resamples: Iterable[IndexArray],
    deltas: Sequence[float],
    n_clusters: int = 50,
) -> pd.DataFrame:
    """Return ``n_clusters`` and ``n_members`` for each ``resample`` and ``delta``."""
    samples = EncodedSamples.from_arrays(X, y)
    candidate = Candidate.from_method((RHSAC(n_clusters), {"delta": deltas}), samples, None, seed=0)
    splits = [Split(train, test=train[:0]) for train in resamples]
    result = cross_validate(partial(candidate.fit, samples, count_features=True), splits)
    rows = [
        (index, delta, fit.n_outputs[setting], int(fit.n_features[setting, -1]))
        for index, fit in enumerate(result.predictions)
        for setting, delta in enumerate(candidate.values)
    ]
    return pd.DataFrame(rows, columns=["resample", "delta", "n_clusters", "n_members"])


def fragility(
    X: ArrayLike, y: ArrayLike, delta: float = 0.95, random_state: int = 0
) -> pd.DataFrame:
    """Refit after three changes that should have no effect, and compare with the unchanged fit.

    ``first_overlap`` is the Jaccard index of the first clusters' members, and ``same`` says whether
    every feature kept its cluster and sign.
    """
    table, codes = _prepare_table(X, y)
    random = np.random.RandomState(random_state)
    order, identity = random.permutation(table.shape[1]), np.arange(table.shape[1])
    perturbed = np.where(random.rand(*table.shape) < 0.5, np.nextafter(table, np.inf), table)
    changes = {
        "shuffled columns": (table[:, order], np.argsort(order)),
        "standardised": (StandardScaler().fit_transform(table), identity),
        "last bit": (perturbed, identity),
    }
    baseline, rows = RHSAC(delta=delta).fit(table, codes), []
    for change, (changed_table, inverse_order) in changes.items():
        model = RHSAC(delta=delta).fit(changed_table, codes)
        labels, signs = model.labels_[inverse_order], model.signs_[inverse_order]
        is_first, was_first = labels == 0, baseline.labels_ == 0
        is_same = (labels == baseline.labels_).all() and (signs == baseline.signs_).all()
        rows.append((change, (is_first & was_first).sum() / (is_first | was_first).sum(), is_same))
    return pd.DataFrame(rows, columns=["change", "first_overlap", "same"])


def representatives(model: RHSAC, X: ArrayLike, y: ArrayLike, resample: IndexArray) -> pd.DataFrame:
    """Project every sample on two clusters, fitted to all samples and to one resample.

    The columns are ``fit``, ``label``, ``seen`` (whether that fit used the sample), and ``first``
    and ``second``, in standard deviations of the training rows. With one cluster, ``second`` is 0.
    """
    samples = EncodedSamples.from_arrays(X, y)
    all_rows, parts = np.arange(len(samples.codes)), []
    for fit, rows in (("all samples", all_rows), ("one resample", resample)):
        table = samples.impute_missing(rows)
        fitted = clone(model).set_params(n_clusters=2).fit(table[rows], samples.codes[rows])
        outputs = fitted.transform(table)
        scores = StandardScaler().fit(outputs[rows]).transform(outputs).round(6)
        part = {
            "fit": fit,
            "label": samples.classes[samples.codes],
            "seen": np.isin(all_rows, rows),
            "first": scores[:, 0],
            "second": scores[:, 1] if scores.shape[1] > 1 else 0.0,
        }
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)
