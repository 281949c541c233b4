"""The teaching figures draw what the equations say."""

from matplotlib.colors import same_color

from rhsac.plots.teaching import OVERLAP_COLOUR, plot_intervals, plot_rectangles
from rhsac.toy import running_example

X, y = running_example()


def list_hollow_points(ax):
    return sorted(
        tuple(point)
        for collection in ax.collections[-2:]
        for point, colour in zip(collection.get_offsets(), collection.get_facecolors(), strict=True)
        if same_color(colour, "white")
    )


def test_intervals_shade_the_overlap_and_draw_confused_samples_hollow():
    overlapping, separated = plot_intervals(X[["A"]].assign(sum=X["A"] - X["B"] + X["E"]), y).axes
    [band] = overlapping.patches
    assert (band.get_x(), band.get_width()) == (4, 2)
    assert list_hollow_points(overlapping) == [(4, 1), (5, 0), (6, 0)]
    assert not separated.patches and not list_hollow_points(separated)


def test_rectangles_shade_their_intersection():
    ax = plot_rectangles(X[["A", "B"]], y)
    [shared] = [patch for patch in ax.patches if same_color(patch.get_facecolor(), OVERLAP_COLOUR)]
    assert shared.get_bbox().extents.tolist() == [4, 3, 6, 5]
    assert list_hollow_points(ax) == [(4, 3), (6, 3)]
