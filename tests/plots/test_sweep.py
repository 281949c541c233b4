import numpy as np
import pandas as pd

from rhsac.plots.sweep import plot_class_separation, plot_error_curves


def test_the_curves_are_shaded_where_most_resamples_run_out():
    rates = dict.fromkeys(["b632plus", "apparent", "b1", "no_information"], 0.1)
    ax = plot_error_curves(
        pd.DataFrame({"k": [1, 2, 3, 4], "short_share": [0, 0.5, 0.6, 1], **rates})
    )
    assert [(patch.get_x(), patch.get_width()) for patch in ax.patches] == [(2.5, 2)]


def test_class_names_stay_text_with_one_cluster_or_two():
    scores, y = pd.DataFrame(np.eye(3)), ["$x$", "_a", "_a"]
    assert [text.get_text() for text in plot_class_separation(scores, y).get_legend().texts] == [
        r"\$x\$",
        "_a",
    ]
    strips = plot_class_separation(scores[[0]], y)
    assert [text.get_text() for text in strips.get_yticklabels()] == [r"\$x\$", "_a"]
