import numpy as np
import pandas as pd
import pytest

from devtools.shared_files import get_reference_file
from rhsac.data.catalog.recipes import COHORTS
from rhsac.experiments import panel_sizes as sizes
from rhsac.model_selection.cross_validation import Split
from tests.tables import simulate_table


def score_reference_folds(name, *methods):
    """Score methods on a cohort's reference folds, as a Series by method and size."""
    table = pd.read_csv(get_reference_file(f"arena/{name}.csv.gz"), index_col=0)
    codes, groups = (np.unique(table.pop(c), return_inverse=True)[1] for c in ("label", "group"))
    fold_indices = [table.pop(f"fold{split}").to_numpy() for split in range(3)]
    contenders = {method: sizes.CONTENDERS[method] for method in methods}
    aucs = sizes.auc_by_size(
        table.to_numpy(float), codes, groups, fold_indices, [*sizes.GOALS], contenders
    )
    return aucs.set_index(["method", "size"])["auc"]


def test_the_goals_are_met_on_the_reference_folds():
    means = sum(score_reference_folds(name, sizes.PANEL)[sizes.PANEL] for name in COHORTS) / len(
        COHORTS
    )
    assert (means >= pd.Series(sizes.GOALS)).all(), means


@pytest.mark.parametrize("name", ["breast_er", "plasma_glioblastoma"])
def test_our_runs_of_the_peers_are_near_the_reference_runs(name):
    peers = pd.read_csv(get_reference_file("arena_peers.csv")).set_index(["data", "method", "size"])
    actual = score_reference_folds(name, sizes.LASSO, sizes.RIDGE)
    differences = (actual - peers.loc[name, "auc"].loc[actual.index]).abs()
    assert differences[sizes.RIDGE].max() < 0.01
    assert (
        differences[sizes.LASSO].max() < 0.03
    )  # The reference is logistic, and ours is least squares.


def test_the_reserved_cohorts_are_every_third():
    assert list(sizes.RESERVED) == sorted(COHORTS)[2::3]


def test_the_auc_is_the_mean_fraction_of_concordant_pairs():
    scores, y = simulate_table(m=3, classes=3)
    scores, expected = scores.round(), []
    for first, second in [(0, 1), (0, 2), (1, 2)]:
        margins = scores[:, second] - scores[:, first]
        signs = np.sign(margins[y == second][:, None] - margins[y == first])
        expected.append((signs.mean() + 1) / 2)
    assert sizes.compute_mean_auc(scores, y) == pytest.approx(np.mean(expected))
    binary_margins = (scores[:, 1] - scores[:, 0])[y < 2]
    assert sizes.compute_mean_auc(binary_margins, y[y < 2]) == pytest.approx(expected[0])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_no_method_exceeds_its_size_or_learns_from_the_test_rows(n_classes):
    X, y = simulate_table(60, 40, n_classes)
    X[::7, 3] = np.nan
    corrupted, split = X.copy(), Split(np.arange(12, 60), np.arange(12))
    corrupted[1:12] *= 50
    folds = [sizes.PreparedFold(table, y, np.arange(60), split) for table in (X, corrupted)]
    for contender in sizes.get_installed_contenders().values():
        results = zip(*(contender(fold, [3, 8]) for fold in folds), strict=True)
        for (size, n_features, scores), (_, _, corrupted_scores) in results:
            assert 0 < n_features <= (size or 40)
            assert scores[0] == pytest.approx(corrupted_scores[0])
