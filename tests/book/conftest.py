"""Synthetic series under the paper's names, in a temporary directory, and a page renderer."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rhsac
import rhsac.display
from rhsac.claims import paper
from rhsac.data.catalog.recipes import RECIPES
from rhsac.publish import results
from tests.book.pages import QUICK_PARAMETERS, run_experiment, run_notebook


@pytest.fixture(scope="session")
def synthetic_series(tmp_path_factory):
    directory = tmp_path_factory.mktemp("results")
    for seed, name in enumerate(paper.REPORTED):
        study = rhsac.simulate(24, 30, random_state=seed)
        pairs = pd.Series(np.arange(24) % 12, study.y.index) if RECIPES[name].paired else None
        study = replace(study, name=name, title=f"Synthetic {name}", kind="paper", groups=pairs)
        for experiment in QUICK_PARAMETERS:
            run_experiment(experiment, study, directory)
    return directory


@pytest.fixture
def render_page(monkeypatch, tmp_path):
    """Return a function that runs a page on a results directory and returns its text."""
    outputs, embed = [], rhsac.display._render_image_html

    def embed_without_clipping(drawing, alt):
        image = embed(drawing, alt)
        content_box, page = drawing.figure.get_tightbbox(), drawing.figure.bbox_inches.padded(0.03)
        assert page.contains(*content_box.min) and page.contains(*content_box.max), alt
        return image

    monkeypatch.setattr(rhsac.display, "_render_image_html", embed_without_clipping)
    monkeypatch.setenv("RHSAC_OFFLINE", "1")
    monkeypatch.setattr(results, "STORED", tmp_path / "stored")
    monkeypatch.setattr(rhsac.display, "display", lambda output: outputs.append(output.data))

    def render_page(page, directory):
        outputs.clear()
        monkeypatch.setenv("RHSAC_RESULTS", str(directory))
        with warnings.catch_warnings(action="error", category=UserWarning):
            run_notebook(f"book/{page}", on_prose=outputs.append)
        return " ".join(re.sub(r"base64,[^\"]*", "", "\n".join(outputs)).split())

    return render_page
