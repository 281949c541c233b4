from itertools import combinations

import numpy as np
import pytest

import rhsac
from rhsac.experiments.recovery import score_recovery


@pytest.mark.parametrize("method", [rhsac.RHSAC(3, delta=0.95), rhsac.CompactRHSAC(2)])
def test_scores_against_sets_and_pairs_counted_one_by_one(method):
    study = rhsac.simulate(effect=0.8, n_clusters=4)
    model, truth = method.fit(study.X, study.y), study.truth
    fitted = [set(cluster) for cluster in model.clusters_]
    planted = [set(np.flatnonzero(truth["cluster"] == c)) for c in range(4)]
    used, all_planted = set().union(*fitted), set().union(*planted)
    agreement = model.signs_ * truth["sign"].to_numpy()
    pairs = [pair for p in planted for f in fitted for pair in combinations(p & f, 2)]
    assert score_recovery(model, truth).to_dict() == pytest.approx(
        {
            "features": len(used),
            "precision": len(used & all_planted) / len(used),
            "recall": len(used & all_planted) / len(all_planted),
            "match": np.mean([max(len(p & f) / len(p | f) for f in fitted) for p in planted]),
            "signs": np.mean([agreement[a] == agreement[b] for a, b in pairs]),
        }
    )


def test_nothing_can_be_recovered_where_nothing_was_planted():
    study = rhsac.simulate(effect=0)
    scores = score_recovery(rhsac.CompactRHSAC(3).fit(study.X, study.y), study.truth)
    assert scores["precision"] == 0 and scores[["recall", "match", "signs"]].isna().all()
