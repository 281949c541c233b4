"""Compact RH-SAC: small clusters that do not depend on order, units or names."""

from numbers import Real

import numpy as np

from rhsac.arrays import FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.methods.base import Clusterer, check_boolean, compute_signed_means
from rhsac.methods.compact.scatter import standardize_features
from rhsac.methods.compact.search import SearchParameters, find_clusters
from rhsac.methods.confusion import build_class_layout, compute_class_ranges, compute_partitions
from rhsac.validation import check_count, check_fraction


class CompactRHSAC(Clusterer):
    """Small signed clusters of standardised features. This method is ours, not the paper's.

    As in :class:`RHSAC`, a cluster grows from a seed, and is represented by the signed, equally
    weighted mean of its members. Here the features are standardised, and each step adds the one
    that most raises the mean's ratio of squared class difference to variance within classes. The
    cluster is then truncated to the size that confused the fewest samples (Eq. 4). Later clusters
    give more weight to the samples and the pairs of classes that earlier ones left confused.

    The representatives do not change, sign aside, when rows or columns are permuted, a feature is
    rescaled or shifted, or the classes are renamed. Column order decides only between features
    that the table does not distinguish. The defaults are not meant to be tuned; the parameters
    after ``max_size`` are there to show what each part of the method contributes. It has the
    attributes of :class:`RHSAC`, and two more.

    Parameters
    ----------
    n_clusters : int, default 50
        The maximum number of clusters. There are fewer if the features run out.
    max_size : int, default 16
        The maximum number of members of a cluster.
    n_factors : int, default 8
        The number of noise factors that the features share. With 0 they are independent.
    shrinkage : float, default 0.3
        The fraction by which covariances between features are shrunk towards zero.
    threshold : float, default 1.0
        The number of standard errors by which each class difference is shrunk towards zero.
    trim : bool, default True
        Whether to truncate a cluster to the last size at which it confused the fewest samples.
    focus : int, default 4
        The weight of a sample that the previous clusters jointly confuse (Eq. 8).
    weight_pairs : bool, default True
        Whether to lower the weight of a pair of classes that previous clusters separate. This has
        no effect with two classes.

    Attributes
    ----------
    center_ : ndarray of shape (n_features,)
        Each feature's mean in the training samples.
    scale_ : ndarray of shape (n_features,)
        Each feature's standard deviation in them, or 1 for a constant feature. A representative is
        the signed mean of ``(x - center_) / scale_``.

    Examples
    --------
    Both features rise with a nuisance, such as the amount of RNA. Their difference cancels it.

    >>> from rhsac import CompactRHSAC
    >>> X = [[1, 20], [3, 40], [5, 60], [7, 80], [4, 10], [6, 30], [8, 50], [10, 70]]
    >>> model = CompactRHSAC().fit(X, list("aaaabbbb"))
    >>> model.summary()["members"].tolist()
    ['+x0 -x1']
    >>> model.relevance_, model.cluster_relevance_
    (array([0.5 , 0.25]), array([1.]))
    """

    def __init__(
        self,
        n_clusters: int = 50,
        *,
        max_size: int = 16,
        n_factors: int = 8,
        shrinkage: float = 0.3,
        threshold: float = 1.0,
        trim: bool = True,
        focus: int = 4,
        weight_pairs: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_size = max_size
        self.n_factors = n_factors
        self.shrinkage = shrinkage
        self.threshold = threshold
        self.trim = trim
        self.focus = focus
        self.weight_pairs = weight_pairs

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_count("max_size", self.max_size)
        check_count("n_factors", self.n_factors, 0)
        check_count("focus", self.focus)
        check_fraction("shrinkage", self.shrinkage)
        if not isinstance(self.threshold, Real) or not 0 <= self.threshold < np.inf:
            raise InputError(f"threshold must be a number of at least 0; got {self.threshold!r}.")
        check_boolean("trim", self.trim)
        check_boolean("weight_pairs", self.weight_pairs)

    def _fit_arrays(self, X: FloatArray, codes: IndexArray) -> None:
        (n, m), rows = X.shape, np.arange(len(X))
        lower, upper = compute_class_ranges(X, build_class_layout(codes, rows))
        self.relevance_ = 1 - compute_partitions(X, rows, lower, upper)[1] / n
        spans = upper.max(axis=0) - lower.min(axis=0)
        Z, self.center_, self.scale_ = standardize_features(X, spans)
        parameters = SearchParameters(
            n_clusters=int(min(self.n_clusters, m)),
            max_size=int(min(self.max_size, m)),
            n_factors=int(min(self.n_factors, n, m)),
            shrinkage=float(self.shrinkage),
            threshold=float(self.threshold),
            trim=bool(self.trim),
            focus=float(self.focus),
            weight_pairs=bool(self.weight_pairs),
        )
        sizes = np.bincount(codes).astype(float)
        members, ends, signs, n_confused = find_clusters(Z, codes, sizes, spans > 0, parameters)
        self._store_clusters(members, ends, signs, 1 - n_confused / n)

    def _transform_array(self, X: FloatArray) -> FloatArray:
        members = self._members
        z_scores = (X.take(members, axis=1) - self.center_[members]) / self.scale_[members]
        return compute_signed_means(
            z_scores, np.arange(len(members)), self.signs_[members], self._ends
        )
