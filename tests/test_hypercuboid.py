"""Equations 1 to 11: cases worked by hand, and the properties that the book proves."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from rhsac import hypercuboid as rh
from rhsac.errors import InputError
from rhsac.toy import running_example

X, y = running_example()
# Three classes with ranges [1, 4], [3, 6] and [4, 9]; the value 4 lies in all of them.
THREE_CLASSES = [1, 4, 3, 6, 4, 9], ["p", "p", "q", "q", "r", "r"]


def parse_bits(*rows):
    return np.squeeze([[digit == "1" for digit in row] for row in rows])


def flag_confused(x, labels):
    return rh.confusion_vector(rh.partition_matrix(x, labels))


@st.composite
def generate_studies(draw, max_classes=5):
    """Three features of few values, so that ties are common, and labels in any order."""
    classes = draw(st.integers(2, max_classes))
    extra = draw(st.lists(st.integers(0, classes - 1), max_size=10))
    labels = np.array(draw(st.permutations([*range(classes), *extra])))
    table = draw(arrays(int, (len(labels), 3), elements=st.integers(-4, 4), fill=st.nothing()))
    return table, labels


def test_class_intervals_matches_hand_computed_values():
    assert_array_equal(rh.class_intervals(X["A"], y), [[1, 4], [6, 9]])
    lower, upper = rh.class_intervals(X[["A", "B"]], y)
    assert_array_equal(lower, [[1, 3], [4, 2]])
    assert_array_equal(upper, [[6, 9], [9, 5]])


def test_partition_matrix_matches_hand_computed_values():
    assert_array_equal(rh.partition_matrix(X["A"], y), parse_bits("11111000", "00111111"))
    assert_array_equal(
        rh.partition_matrix(*THREE_CLASSES), parse_bits("111010", "011110", "010111")
    )


def test_ranges_are_closed():
    assert_array_equal(rh.partition_matrix([1, 2, 2, 3], [0, 0, 1, 1]), parse_bits("1110", "0111"))


def test_classes_are_in_sorted_order():
    assert_array_equal(rh.partition_matrix([1, 2], ["z", "a"]), parse_bits("01", "10"))


@given(generate_studies())
def test_partition_matrix_follows_the_definition(study):
    table, labels = study
    partition = rh.partition_matrix(table, labels)
    for i, j in np.ndindex(partition.shape):
        class_rows = table[labels == i]
        is_inside = all(
            min(class_rows[:, k]) <= table[j, k] <= max(class_rows[:, k]) for k in range(3)
        )
        assert partition[i, j] == is_inside


@given(generate_studies())
def test_axioms_always_hold(study):
    table, labels = study
    for x in (table[:, 0], table):
        partition = rh.partition_matrix(x, labels)
        assert partition[labels, np.arange(len(labels))].all()
        assert rh.satisfies_axioms(partition)


@pytest.mark.parametrize("matrix", [[[1, 1], [0, 0]], [[1, 0], [1, 0]], [1, 1]])
def test_axioms_can_fail(matrix):
    assert not rh.satisfies_axioms(matrix)
    with pytest.raises(InputError, match="Eq. 3"):
        rh.confusion_vector(matrix)


def test_confusion_vector_matches_hand_computed_values():
    assert_array_equal(flag_confused(X["A"], y), parse_bits("00111000"))
    assert_array_equal(flag_confused(X["F"], y), parse_bits("11111111"))
    assert_array_equal(flag_confused(*THREE_CLASSES), parse_bits("011110"))


@given(generate_studies())
def test_confusion_vector_follows_the_formula(study):
    partition = rh.partition_matrix(study[0][:, 0], study[1])
    assert_array_equal(rh.confusion_vector(partition), np.minimum(1, partition.sum(axis=0) - 1))


def test_approximations_matches_hand_computed_values():
    partition = rh.partition_matrix(X["A"], y)
    assert_array_equal(rh.lower_approximation(partition), parse_bits("11000000", "00000111"))
    assert_array_equal(rh.upper_approximation(partition), parse_bits("11111000", "00111111"))


def test_boundary_region_matches_hand_computed_values():
    boundary = rh.boundary_region(rh.partition_matrix(*THREE_CLASSES))
    assert_array_equal(boundary, parse_bits("011010", "011110", "010110"))


@given(generate_studies())
def test_approximations_enclose_the_class(study):
    table, labels = study
    partition = rh.partition_matrix(table[:, 0], labels)
    members = labels == np.unique(labels)[:, None]
    lower, upper = rh.lower_approximation(partition), rh.upper_approximation(partition)
    assert (lower <= members).all() and (members <= upper).all()
    assert_array_equal(rh.boundary_region(partition), upper & ~lower)


def test_dependency_matches_hand_computed_values():
    assert rh.dependency(X["A"], y) == 5 / 8
    assert rh.dependency(X[["A", "B"]], y) == 6 / 8
    assert rh.dependency(X, y) == 7 / 8
    assert rh.dependency(*THREE_CLASSES) == pytest.approx(2 / 6)


@given(generate_studies())
def test_two_forms_of_dependency_agree(study):
    table, labels = study
    for x in (table[:, 0], table):
        h = rh.partition_matrix(x, labels)
        first_form = (h * (1 - rh.confusion_vector(h))).sum() / len(labels)
        assert rh.dependency(x, labels) == pytest.approx(first_form)


def test_relevance_matches_hand_computed_values():
    assert_array_equal(8 * rh.relevance(X, y), [5, 4, 3, 1, 5, 0])
    assert rh.relevance(X["A"], y) == 5 / 8


@given(generate_studies())
def test_relevance_is_each_features_dependency(study):
    table, labels = study
    assert_allclose(rh.relevance(table, labels), [rh.dependency(x, labels) for x in table.T])


@given(generate_studies(), st.data())
def test_relevance_depends_only_on_order(study, data):
    table, labels = study
    expected = rh.relevance(table, labels)
    steps = data.draw(arrays(int, 9, elements=st.integers(1, 1000)))
    for changed in (np.cumsum(steps)[table + 4], -table, np.exp(table)):
        assert_array_equal(rh.relevance(changed, labels), expected)
    rows = data.draw(st.permutations(range(len(labels))))
    assert_array_equal(rh.relevance(table[rows], -labels[rows]), expected)


def test_mean_relevance_of_noise_matches_the_formula():
    """Average over every way of labelling 3 + 4 distinct values."""
    scores = [
        rh.relevance(np.arange(7), np.isin(np.arange(7), first))
        for first in combinations(range(7), 3)
    ]
    assert np.mean(scores) == pytest.approx(2 / 7 * (3 / 5 + 4 / 4))


def test_outliers_reduce_relevance():
    labels = [0] * 3 + [1] * 7
    x = np.arange(10.0)
    assert rh.relevance(x, labels) == 1
    x[0] = 100
    assert rh.relevance(x, labels) == pytest.approx(3 / 10)
    x[-1] = -100
    assert rh.relevance(x, labels) == pytest.approx(2 / 10)


def test_joint_partition_matches_hand_computed_values():
    joint = rh.joint_partition(rh.partition_matrix(X["A"], y), rh.partition_matrix(X["B"], y))
    assert_array_equal(joint, parse_bits("11111000", "00011111"))


@given(generate_studies())
def test_joint_partition_is_the_partition_of_the_set(study):
    table, labels = study
    joint = rh.joint_partition(*(rh.partition_matrix(x, labels) for x in table.T))
    assert_array_equal(joint, rh.partition_matrix(table, labels))


def test_significance_matches_hand_computed_values():
    assert rh.significance(X["B"], X["A"], y) == 1 / 8
    assert rh.significance(X["A"], X["B"], y) == 2 / 8
    assert rh.significance(X["F"], X["A"], y) == 0


@given(generate_studies())
def test_significance_is_the_gain_and_never_negative(study):
    table, labels = study
    a, b, _ = table.T
    sigma, given_b = rh.significance(a, b, labels), rh.dependency(b, labels)
    assert sigma == pytest.approx(rh.dependency(table[:, :2], labels) - given_b)
    assert 0 <= sigma <= 1 - given_b + 1e-12
    assert rh.significance(a, a, labels) == 0


def test_similarity_matches_hand_computed_values():
    assert rh.similarity(X["A"], X["B"], y) == pytest.approx(16 / np.sqrt(16**2 + 3**2))
    assert rh.similarity(X["A"], X["F"], y) == pytest.approx(16 / np.sqrt(16**2 + 5**2))


@given(generate_studies())
def test_similarity_is_symmetric_and_follows_the_formula(study):
    (a, b, _), labels = study[0].T, study[1]
    kappa = (rh.significance(a, b, labels) + rh.significance(b, a, labels)) / 2
    psi = rh.similarity(a, b, labels)
    assert psi == rh.similarity(b, a, labels) == pytest.approx(1 / np.hypot(kappa, 1))
    assert 1 / np.sqrt(2) <= psi <= 1
    assert rh.similarity(a, -(a**3), labels) == 1


@given(generate_studies(max_classes=2))
def test_two_class_similarity_is_a_hamming_distance(study):
    table, labels = study
    a, b, _ = table.T
    assert_array_equal(
        flag_confused(table[:, :2], labels), flag_confused(a, labels) & flag_confused(b, labels)
    )
    differing = (flag_confused(a, labels) != flag_confused(b, labels)).sum()
    assert rh.similarity(a, b, labels) == rh.compute_psi(differing, len(labels)) >= 2 / np.sqrt(5)


def test_two_classes_attain_their_minimum_similarity():
    assert rh.similarity([1, 3, 2, 4], [3, 1, 4, 2], [0, 0, 1, 1]) == pytest.approx(2 / np.sqrt(5))


@pytest.mark.parametrize("n", [3, 10, 1000])
def test_three_classes_approach_the_papers_bound(n):
    a, b, labels = [1, 0] + [0] * (n - 2), [0, 1] + [0] * (n - 2), [0, 1] + [2] * (n - 2)
    assert rh.similarity(a, b, labels) == pytest.approx(1 / np.hypot(1 - 1 / n, 1))


def test_three_classes_never_attain_the_papers_bound():
    """Try every pair of zero-relevance features with three levels on five samples."""
    labels = np.array([0, 0, 1, 1, 2])
    features = np.array(list(product(range(3), repeat=5)))
    irrelevant = features[rh.relevance(features.T, labels) == 0]
    partitions = np.array([rh.partition_matrix(x, labels) for x in irrelevant])
    still_confused = ((partitions[:, None] & partitions).sum(axis=2) > 1).sum(axis=2)
    assert len(irrelevant) > 3 and still_confused.min() > 0


@pytest.mark.parametrize("classes", [4, 5, 9])
def test_four_or_more_classes_attain_the_papers_bound(classes):
    top = [(a, 1, a) for a in range(classes - 2)]
    bottom = [(a, 0, classes - 2 + (a > 0)) for a in range(classes - 2)]
    a, b, labels = np.transpose(top + bottom)
    assert len(set(labels)) == classes
    assert rh.similarity(a, b, labels) == pytest.approx(1 / np.sqrt(2))


@pytest.mark.parametrize(
    ("x", "labels", "message"),
    [
        ([1, np.nan, 3], [0, 0, 1], "gaps"),
        ([1, np.inf, 3], [0, 0, 1], "infinite"),
        (["a", "b", "c"], [0, 0, 1], "table of numbers"),
        ([1, 2, 3], [0, 1], "3 samples but y has 2"),
        ([1, 2, 3], [0, 0, 0], "only one class"),
        (X["A"], y[::-1], "indexed differently"),
    ],
)
def test_invalid_input_is_rejected(x, labels, message):
    for function in (rh.class_intervals, rh.partition_matrix, rh.dependency, rh.relevance):
        with pytest.raises(InputError, match=message):
            function(x, labels)
    for function in (rh.significance, rh.similarity):
        with pytest.raises(InputError, match=message):
            function(x, x, labels)
