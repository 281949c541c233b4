import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from rhsac.figures.comparison import plot_error_ratios


def test_each_ratio_and_geometric_mean_is_plotted_in_its_row():
    ratios = pd.DataFrame({"a": [0.5, 3], "b": [2, np.nan]}, index=["first", "second"])
    ax = plot_error_ratios(ratios, "ratio", mean=True)
    points = {line.get_label(): line.get_xydata() for line in ax.lines}
    assert_allclose(points["a"], [[0.5, 0], [3, 1]], atol=0.4)
    assert_allclose(points["geometric mean"], [[1, 0], [3, 1]])
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["first", "second"]
    plt.close(ax.figure)
