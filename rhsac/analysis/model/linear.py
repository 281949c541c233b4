"""The one form of a fitted classifier that is saved: signed means of features, and their weights.

Every method takes the members' log values, of shape (n_samples, n_members), with gaps as NaN.
Sums run column by column, so that a sample's score is the same alone and in any batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from rhsac.arrays import FloatArray
from rhsac.evaluation.metrics.accuracy import PROBABILITY_PREFIX


@dataclass(frozen=True)
class Member:
    """A feature's term in its cluster's mean, and its median and range in the training samples."""

    feature: str
    sign: int
    center: float
    scale: float
    median: float
    low: float
    high: float


@dataclass(frozen=True)
class Cluster:
    """Members, the class in which their mean is higher, and that mean's training moments."""

    name: str
    higher_in: Any
    mean: float
    sd: float
    members: list[Member]


@dataclass(frozen=True)
class PairwiseRule:
    """A one-against-one decision function. Above zero it votes for the first of ``classes``."""

    classes: list[Any]
    weights: list[float]
    intercept: float


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Class scores that are linear in the standardized cluster means."""

    #: In sorted order.
    classes: list[Any]
    positive: Any
    clusters: list[Cluster]
    #: Of shapes (n_clusters, n_classes) and (n_classes,).
    weights: FloatArray
    intercepts: FloatArray
    #: The class frequencies that the probabilities assume; empty if the scores are not log odds.
    class_priors: Sequence[float]
    #: Whether the weights on the members' log values sum to zero.
    is_panel: bool = False
    #: If there are any, their majority vote decides the class, in place of the highest score.
    pairwise_rules: Sequence[PairwiseRule] = ()

    @cached_property
    def members(self) -> pd.DataFrame:
        """A row for each member, with its ``cluster`` and that cluster's ``higher_in``."""
        return pd.DataFrame(
            {"cluster": cluster.name, "higher_in": cluster.higher_in, **vars(member)}
            for cluster in self.clusters
            for member in cluster.members
        )

    def center_samples(self, values: FloatArray) -> FloatArray:
        """Return ``values``; in a panel, with each sample shifted to the study's level."""
        medians = self.members["median"].to_numpy()
        return center_on_medians(values, medians) if self.is_panel else values

    def compute_terms(self, values: FloatArray) -> FloatArray:
        """Return each member's term in its cluster's mean: imputed, standardized and signed."""
        values = self.center_samples(values)
        columns = ["median", "center", "scale", "sign"]
        median, center, scale, sign = self.members[columns].to_numpy().T
        return sign * ((np.where(np.isnan(values), median, values) - center) / scale)

    def compute_cluster_scores(self, values: FloatArray) -> FloatArray:
        """Return each cluster's standardized mean, of shape (n_samples, n_clusters)."""
        terms, scores = iter(self.compute_terms(values).T), []
        for cluster in self.clusters:
            mean = sum(next(terms) for _ in cluster.members) / len(cluster.members)
            scores.append((mean - cluster.mean) / cluster.sd)
        return np.column_stack(scores)

    def compute_class_scores(self, values: FloatArray) -> FloatArray:
        """Return each class's score, of shape (n_samples, n_classes)."""
        cluster_scores = self.compute_cluster_scores(values)
        return sum(map(np.outer, cluster_scores.T, self.weights, strict=True)) + self.intercepts

    def predict(self, values: FloatArray) -> pd.DataFrame:
        """Return the columns of :meth:`rhsac.Model.predict`, other than the cluster scores."""
        if self.pairwise_rules:
            table = self._count_votes(self.compute_cluster_scores(values))
        else:
            scores = self.compute_class_scores(values)
            table = build_prediction_table(scores, self.classes, self.positive, self.class_priors)
            table.insert(1, "margin", table["score"].abs())
        values = self.center_samples(values)
        low, high = self.members[["low", "high"]].to_numpy().T
        table.insert(2, "filled", np.isnan(values).sum(axis=1))
        table.insert(3, "outside", ((values < low) | (values > high)).sum(axis=1))
        return table

    def _count_votes(self, cluster_scores: FloatArray) -> pd.DataFrame:
        """Return the class with the most votes, and its least margin against another class."""
        rows = np.arange(len(cluster_scores))
        votes = np.zeros((len(rows), len(self.classes)))
        margins = np.full(votes.shape, np.inf)
        for rule in self.pairwise_rules:
            first, second = map(self.classes.index, rule.classes)
            products = map(np.multiply, rule.weights, cluster_scores.T, strict=True)
            margin = sum(products) + rule.intercept
            votes[rows, np.where(margin > 0, first, second)] += 1
            margins[:, first] = np.minimum(margins[:, first], margin)
            margins[:, second] = np.minimum(margins[:, second], -margin)
        winners = votes.argmax(axis=1)
        predicted = [self.classes[winner] for winner in winners]
        return pd.DataFrame({"predicted": predicted, "margin": margins[rows, winners]})


def center_on_medians(values: FloatArray, medians: FloatArray) -> FloatArray:
    """Subtract from each sample its mean deviation from ``medians``, over its non-NaN values."""
    deviations = values - medians
    counts = np.maximum((~np.isnan(deviations)).sum(axis=1), 1)
    return values - (sum(np.nan_to_num(deviations).T) / counts)[:, None]


def build_prediction_table(
    scores: FloatArray, classes: Sequence[Any], positive: Any, class_priors: ArrayLike
) -> pd.DataFrame:
    """Return the ``predicted`` class, ``score`` and ``probability <class>`` of each sample.

    ``scores`` (n_samples, n_classes) are log odds for equally common classes. The highest decides,
    however rare its class, and ``class_priors`` enter only the probabilities. With two classes the
    ``score`` is above 0 for the positive one; with more it is the winner's margin.
    """
    classes = list(classes)
    if len(classes) == 2:
        positive_index = classes.index(positive)
        score = scores[:, positive_index] - scores[:, 1 - positive_index]
        winners = np.where(score > 0, positive_index, 1 - positive_index)
    else:
        ordered = np.sort(scores, axis=1)
        score, winners = ordered[:, -1] - ordered[:, -2], scores.argmax(axis=1)
    probabilities = softmax(scores + np.log(np.asarray(class_priors, dtype=float)), axis=1)
    columns = {f"{PROBABILITY_PREFIX}{c}": probabilities[:, i] for i, c in enumerate(classes)}
    return pd.DataFrame({"predicted": [classes[i] for i in winners], "score": score, **columns})
