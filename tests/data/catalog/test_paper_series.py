"""The paper's recipes, on synthetic series whose annotation takes many forms."""

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rhsac import InputError, load
from rhsac.cli import main
from rhsac.data.catalog.recipes import RECIPES
from rhsac.experiments.protocol import bootstrap_groups
from tests.geo_server import (
    LABEL_FIELDS,
    format_paper_series,
    format_series_matrix,
    simulate_values,
)
from tests.geo_server import geo as geo


def publish_series(geo, name, **fields):
    """Publish a series whose fields are pairs of texts, one for each class; return the classes."""
    recipe = RECIPES[name]
    rows = [(i, n) for i, size in enumerate(recipe.counts.values()) for n in range(1, size + 1)]
    lines = []
    for field, texts in fields.items():
        cells = [texts[i].format(n) for i, n in rows] if len(texts) == 2 else texts
        if field in LABEL_FIELDS:
            lines.append((field, cells))
        else:
            lines.append(("characteristics_ch1", [f"{field}: {cell}" for cell in cells]))
    geo.add_series(
        recipe.accession,
        format_series_matrix(recipe.accession, simulate_values(len(rows), 8), lines),
    )
    return [list(recipe.counts)[i] for i, _ in rows]


@pytest.mark.parametrize("field", LABEL_FIELDS)
@pytest.mark.parametrize("name", ["blood_ms", "prostate", "stomach"])
def test_paper_recipes_find_the_class_wherever_it_is(geo, name, field):
    recipe = RECIPES[name]
    geo.add_series(recipe.accession, format_paper_series(name, field, n_features=8))
    study = load(name)
    assert study.y.tolist() == [label for label, n in recipe.counts.items() for _ in range(n)]
    assert bootstrap_groups(study) is None
    assert f"The file has 8 features, not {recipe.n_features}." in " ".join(study.notes)
    if recipe.paired:
        assert (study.y.groupby(study.groups).nunique() == 2).sum() == min(recipe.counts.values())


def test_a_paper_recipe_keeps_the_values_as_deposited(geo):
    values = (2 ** simulate_values(41, 4)).set_axis(["miR-1", "miR-2", "miR-1", "U6"], axis=1)
    titles = ["MS patient"] * 20 + ["Control"] * 21
    geo.add_series("GSE17846", format_series_matrix("GSE17846", values, [("title", titles)]))
    study = load("blood_ms")
    assert_array_equal(study.X, values)
    assert study.X.columns.is_unique
    assert "base" not in study.preparation
    assert "log2" not in " ".join([*study.notes, *study.quality])


def test_a_paper_recipe_stops_at_other_counts_and_lists_the_fields(geo):
    text = format_paper_series("blood_ms", n_features=8)
    geo.add_series("GSE17846", text.replace("healthy control", "multiple sclerosis", 3))
    with pytest.raises(InputError, match=r"disease state: multiple sclerosis \(23\)"):
        load("blood_ms")


def test_a_slightly_different_count_of_named_classes_is_reported(geo):
    titles = ["MS patient"] * 20 + ["Control"] * 19
    geo.add_series(
        "GSE17846", format_series_matrix("GSE17846", simulate_values(39, 8), [("title", titles)])
    )
    study = load("blood_ms")
    assert study.y.tolist() == ["multiple sclerosis"] * 20 + ["control"] * 19
    assert "control (19); the recipe expects control (21)" in " ".join(study.notes)


@pytest.mark.parametrize("field", ["title", "status"])
@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("blood_ms", ("HC", "RRMS")),
        ("blood_ms", ("C", "MS")),
        ("blood_ms", ("C{}", "MS{}")),
        ("blood_ms", ("unaffected", "affected")),
        ("blood_ms", ("non-MS", "MS")),
        ("blood_ms", ("patient {} volunteer", "patient {} RRMS")),
        ("blood_ms", ("healthy", "relapsing-remitting")),
        ("blood_ms", ("MS study, donor {}", "MS study, case {}")),
        ("stomach", ("N_{}", "T_{}")),
        ("stomach", ("GC{}N", "GC{}T")),
        ("stomach", ("{}N", "{}C")),
        ("stomach", ("paired mucosa {}", "tumor {}")),
        ("stomach", ("para-cancerous {}", "cancerous {}")),
        ("stomach", ("gastric cancer patient {}, mucosa", "gastric cancer patient {}, tumor")),
    ],
)
def test_the_counts_and_one_known_class_are_enough(geo, name, texts, field):
    expected = publish_series(geo, name, **{field: texts})
    study = load(name)
    assert study.y.tolist() == expected
    assert f"from the words in {field!r}" in " ".join(study.notes)
    if name == "stomach" and field == "title":
        assert study.groups.tolist()[:22] == study.groups.tolist()[22:]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("blood_ms", {"sex": ("F", "M")}),
        ("blood_ms", {"group": ("A", "B")}),
        ("blood_ms", {"batch": ("C", "D")}),
        ("blood_ms", {"status": ("P", "C")}),  # initials, with the counts swapped
        ("blood_ms", {"status": ["HC"] * 21 + ["MS"] * 19 + ["MS, normal MRI"]}),
        ("stomach", {"smoker": ("N", "Y")}),
        ("stomach", {"status": ("early cancer", "advanced cancer")}),
        ("stomach", {"status": ("normal", "tumor"), "tissue": ("tumor", "normal")}),
    ],
)
def test_a_split_of_the_right_size_alone_is_not_enough(geo, name, fields):
    publish_series(geo, name, **fields)
    with pytest.raises(InputError, match=r"samples have:(?s:.*)--sheet GSE\d+_samples.csv"):
        load(name)


def test_a_field_with_stronger_evidence_overrides_another(geo):
    expected = publish_series(
        geo, "stomach", history=["cancer", "never"] * 22, title=("N_{}", "T_{}")
    )
    assert load("stomach").y.tolist() == expected


def test_the_sheet_that_the_error_suggests_gives_the_classes(geo, tmp_path, monkeypatch):
    expected = publish_series(geo, "stomach", title=("A{}", "B{}"))
    sheet = tmp_path / "sheets" / "GSE28700_samples.csv"
    assert main(["inspect", "GSE28700", "--sheet", str(sheet)]) == 0
    with pytest.raises(InputError, match="'class' has no entry"):
        load("stomach", samples=sheet)
    filled = pd.read_csv(sheet).assign(**{"class": expected, "patient": [*range(22)] * 2})
    filled[::-1].to_csv(sheet, index=False)
    study = load("stomach", samples=sheet)
    assert (study.y.tolist(), study.groups.nunique()) == (expected, 22)
    monkeypatch.setenv("RHSAC_DATA", str(tmp_path))
    assert load("stomach").checksum() == study.checksum()
    filled.replace({"class": {"normal": "tumour"}}).to_csv(sheet, index=False)
    with pytest.raises(InputError, match=r"'class' has tumour \(44\)"):
        load("stomach")


def test_a_sheet_overrides_the_annotation_of_the_papers_series_only(geo):
    expected = publish_series(geo, "stomach", title=("N_{}", "T_{}"))[::-1]
    sheet = pd.DataFrame({"sample": load("stomach").X.index, "Class": expected})
    assert load("stomach", samples=sheet).y.tolist() == expected
    with pytest.raises(InputError, match="takes no --samples"):
        load("cervical", samples=sheet)


def test_control_and_viral_probes_are_counted_and_kept(geo):
    names = ["DarkCorner", "NC1_00000197", "ebv-miR-BART1-5p", "hsv1-miR-H1", "kshv-miR-K12-1"]
    values = simulate_values(41, 24)
    values.columns = [*names, *values.columns[5:]]
    geo.add_series(
        "GSE17846", format_series_matrix("GSE17846", values, [("title", ["MS"] * 20 + ["HC"] * 21)])
    )
    study = load("blood_ms")
    assert "2 control probes and 3 viral miRNAs" in " ".join(study.notes)
    assert study.X.shape == (41, 24)
