"""The report's text for results that the simulated studies do not produce."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import rhsac
from rhsac.analysis.report.rendering import convert_to_text, render_macro


def render_pathway_section(significant_count, permuted_counts):
    """Render the section for eight pathways, given how many each permutation found."""
    summary = {"tested": True, "n_empirical": significant_count, "n_pathways": 8, "n_usual": 7}
    summary |= {"random_usual_median": 3, "set_size": 2, "n_usable": 2, "set_used": "always"}
    result = {"pathway_summary": pd.DataFrame([summary])}
    if permuted_counts:
        result["shuffled_sets"] = pd.DataFrame({"n_empirical": permuted_counts})
    pathways = pd.DataFrame({"pathway": [f"<b>{index}" for index in range(8)], "q": 0.001})
    pathways = pathways.assign(hits=9, genes=40, significant=pathways.index < significant_count)
    pathways["empirical_q"] = np.where(pathways["significant"], 0.012, 0.5)
    stability = pd.DataFrame(
        {"feature": ["miR-1", "miR-2", "miR-3"], "chosen": [True, False, True]}
    )
    tables = {"pathways": pathways, "stability": stability, **result}
    context = {"tables": tables, "images": {}, "is_clustering": True}
    html = render_macro("analysis.html", "render_pathways", context)
    section = BeautifulSoup(html, "html.parser")
    return section, " ".join(section.get_text(" ").split())


def test_a_significant_pathway_is_starred_and_shown_open():
    section, text = render_pathway_section(1, [0, 0, 0])
    assert "1 of 8 KEGG pathways is targeted more than by random miRNAs" in text
    assert "Of 3 permutations of the labels, none found as many pathways." in text
    assert "selected in every resample: miR-1, miR-3." in text
    assert "\u2605 <b>0 9 of 40 0.012 0.001 <b>1 9 of 40 0.5" in text
    assert section.details.has_attr("open") and "none of them significant" not in text


def test_pathways_that_permuted_labels_also_find_get_a_caution():
    _, text = render_pathway_section(6, [6, 0, 7, 5])
    assert "6 of 8 KEGG pathways are targeted" in text and text.count("\u2605") == 6
    assert "Of 4 permutations of the labels, 2 found as many pathways, so these may reflect" in text


def test_a_significant_pathway_when_no_permutation_gave_a_usable_set():
    _, text = render_pathway_section(1, [])
    assert "1 of 8 KEGG pathways is" in text and "permutations" not in text


def test_the_table_is_collapsed_if_no_pathway_is_significant():
    section, text = render_pathway_section(0, [0])
    assert "None of 8 KEGG pathways is" in text and "none of them significant" in text
    assert not section.details.has_attr("open") and "\u2605" not in text


def test_terminal_text_has_a_line_for_each_block_and_restores_escaped_text():
    markup = "<h2>A</h2>\n<p><strong>b:</strong>\n&lt;/p&gt; &amp;lt;</p><ul><li>c</li></ul>"
    assert convert_to_text(markup) == "A\nb: </p> &lt;\n  c"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"scale": "counts"}, r"log2\(CPM \+ 1\)\.$"),
        ({"scale": "intensity"}, r"intensities, transformed to log2\(x \+ [\d.]+\)\.$"),
        ({"scale": "ct"}, r"each sample's \d+ most abundant assays, with non-detects at -?\d"),
        ({"scale": "ct", "reference": ["f0"]}, "against 'f0', with non-detects"),
        ({"scale": "ct", "reference": ["f0", "f1"]}, "against the mean of 'f0', 'f1', with"),
        ({"scale": "delta-ct"}, "signs reversed"),
        ({"scale": "log"}, "used as given"),
    ],
)
def test_the_methods_paragraph_describes_each_preprocessor(options, expected):
    table = pd.DataFrame(np.random.RandomState(0).randint(18, 32, (12, 40))).add_prefix("f")
    study = rhsac.load(table.assign(status=["a", "b"] * 6), label="status", **options)
    context = {"study": study, "is_clustering": True}
    assert re.search(
        expected, convert_to_text(render_macro("analysis.html", "render_preprocessing", context))
    )
