"""Figures declare their smallest label and have alt texts."""

import re

import matplotlib.pyplot as plt
import pytest

from rhsac.display import render_figure_html


def test_a_figure_has_a_minimum_width_that_keeps_its_smallest_label_legible():
    figure = plt.figure(figsize=(5, 1))
    figure.text(0, 0, "small", size=6)
    figure.text(0, 0, "large", size=12)
    figure.text(0, 0, "hidden", size=2, visible=False)
    page = render_figure_html(figure, "caption", "alt")
    # Six points are a sixtieth of five inches, and so 9 pixels of 540.
    assert float(re.search(r'smallest-label="(.*?)"', page)[1]) == pytest.approx(1 / 60, abs=1e-5)
    assert "min-width:540px" in page


def test_each_panel_has_its_own_alt_text():
    page = render_figure_html([plt.figure(figsize=(1, 1)) for _ in "ab"], "<caption>", ["a", '"b'])
    assert re.findall(r'alt="(.*?)"', page) == ["a", "&quot;b"] and "<caption>" not in page
