import re

import matplotlib.pyplot as plt
import pytest

from rhsac import InputError
from rhsac.plots.interactive import render_slider_html, show_live_figure


def test_slider_starts_on_one_frame_and_escapes_its_text():
    frames = {value: (plt.figure(figsize=(1, 1)), "caption", "alt") for value in ("a", '"<b>', "c")}
    page = render_slider_html("<i>", frames, start='"<b>')
    assert re.findall(r'<div data-value="(.*?)"( hidden)?>', page) == [
        ("a", " hidden"),
        ("&quot;&lt;b&gt;", ""),
        ("c", " hidden"),
    ]
    assert 'max="2" value="1"' in page and "<i>" not in page


def test_an_unknown_concept_is_refused_with_the_choices():
    with pytest.raises(InputError, match="no figure for 'psi'. Choose from: partition, confusion"):
        show_live_figure("psi")
