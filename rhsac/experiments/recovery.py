"""How much of a simulated study's planted structure a fitted method recovers."""

import numpy as np
import pandas as pd

from rhsac.methods.base import Clusterer, Selector


def score_recovery(model: Clusterer | Selector, truth: pd.DataFrame) -> pd.Series:
    """Score all of a fitted model's outputs against the ``truth`` of :func:`rhsac.simulate`.

    ``features`` is the number that the model uses, ``precision`` the fraction of those that were
    planted, and ``recall`` the fraction of the planted that it uses. A clusterer also gets
    ``match``, the mean over planted clusters of the best Jaccard index with a fitted cluster; and
    ``signs``, the fraction of feature pairs, among those that share both a planted and a fitted
    cluster, whose signs agree or differ as planted. A score that does not apply is NaN.
    """
    used = np.concatenate(model.features_used())
    is_planted = truth["cluster"] >= 0
    scores = {
        "features": len(used),
        "precision": is_planted.iloc[used].mean(),
        "recall": pd.Series(np.isin(np.flatnonzero(is_planted), used)).mean(),
        "match": np.nan,
        "signs": np.nan,
    }
    if isinstance(model, Clusterer):
        features = truth.assign(fitted=model.labels_, agreement=model.signs_ * truth["sign"])
        features["size_sum"] = sum(
            features.groupby(name)[name].transform("size") for name in ("cluster", "fitted")
        )
        cells = features[is_planted & (features["fitted"] >= 0)].groupby(["cluster", "fitted"])
        overlaps, sign_sums = cells.size(), cells["agreement"].sum()
        jaccard = (overlaps / (cells["size_sum"].first() - overlaps)).groupby("cluster").max()
        planted_clusters = truth["cluster"][is_planted].unique()
        scores["match"] = jaccard.reindex(planted_clusters, fill_value=0).mean()
        # Among b signs that sum to s, agreeing ordered pairs outnumber the others by s**2 - b.
        if n_pairs := (overlaps * (overlaps - 1)).sum():
            scores["signs"] = (1 + (sign_sums**2 - overlaps).sum() / n_pairs) / 2
    return pd.Series(scores)
