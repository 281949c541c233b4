import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import gmean

from devtools.peers import TABLE_PATH, compare_with_peers
from rhsac.output.tables import read_csv


@pytest.fixture(scope="module")
def table():
    return compare_with_peers()


def test_the_books_table_is_what_the_code_gives(table):
    assert_frame_equal(read_csv(TABLE_PATH), table, check_dtype=False, rtol=0, atol=1e-4)


def test_three_clusters_hold_at_most_fifty_features(table):
    assert table.query("k == 3")["compact_features"].median() <= 50


def test_ten_clusters_come_near_all_features_with_many_classes(table):
    ratios = table.query("k == 10")["to_all_features"]
    assert len(ratios) == 2 and ratios.max() <= 1.25


def test_the_estimate_is_below_peloras_and_with_three_clusters_below_all_features(table):
    """The goals of 0.85, 0.75 and 0.85 times Pelora's error are missed, as the chapter says."""
    means = table.dropna(subset="pelora").groupby("k")[["to_pelora", "to_all_features"]].agg(gmean)
    assert list(means.index) == [1, 3, 5] and (means["to_pelora"] < 1).all()
    assert means.loc[3, "to_all_features"] < 1
