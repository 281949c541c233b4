"""Tests that need abess, from the ``bench`` extra. ``make bench`` runs them."""

import pandas as pd
import pytest

from devtools.shared_files import get_reference_file
from rhsac.experiments.panel_sizes import ABESS, get_installed_contenders
from tests.experiments import test_panel_sizes


@pytest.mark.parametrize("name", ["breast_er", "plasma_glioblastoma"])
def test_our_run_of_abess_matches_the_reference_run(name):
    peers = pd.read_csv(get_reference_file("arena_peers.csv")).set_index(["data", "method", "size"])
    actual = test_panel_sizes.score_reference_folds(name, ABESS)
    assert (actual - peers.loc[name, "auc"].loc[actual.index]).abs().max() < 0.001


@pytest.mark.parametrize("class_count", [2, 3])
def test_abess_respects_the_size_and_ignores_held_out_rows(class_count):
    assert ABESS in get_installed_contenders()
    test_panel_sizes.test_no_method_exceeds_its_size_or_learns_from_the_test_rows(class_count)
