import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from rhsac import InputError, load, simulate


def test_the_simulation_plants_what_its_truth_says():
    study = simulate(4000, 60, effect=2)
    means = study.X.groupby(study.y).mean()
    strength = study.truth["cluster"].map({-1: 0, 0: 2, 1: 1.7, 2: 1.4})
    expected = strength * study.truth["sign"]
    np.testing.assert_allclose(means.loc["disease"] - means.loc["control"], expected, atol=0.25)


def test_unsupervised_clustering_misses_the_simulated_classes():
    study = load("simulated")
    variance = study.X.var()
    assert variance[study.truth["block"] >= 0].sum() > variance.sum() / 2
    assert adjusted_rand_score(study.y, AgglomerativeClustering(2).fit_predict(study.X)) < 0.1


def test_noise_seeds_and_many_classes():
    noise = simulate(500, 5, effect=0, n_blocks=0)
    assert (noise.truth["sign"] == 0).all()
    assert np.abs(np.corrcoef(noise.X.T) - np.eye(5)).max() < 0.15
    assert simulate().checksum() == simulate().checksum() != simulate(random_state=1).checksum()
    assert simulate(n_classes=4).y.value_counts().tolist() == [15] * 4
    with pytest.raises(InputError, match="n_features"):
        simulate(n_features=10)
