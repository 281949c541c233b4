"""The public files as their owners saved them, against independently prepared tables."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import mannwhitneyu

from devtools.shared_files import PREPARED_TABLES, get_data_file, load_prepared_table
from rhsac import InputError, load
from rhsac.data.inspection import inspect


@pytest.fixture(autouse=True)
def real_files(offline, monkeypatch):
    monkeypatch.setenv("RHSAC_DATA", str(get_data_file("geo").parent))


def assert_study_equals(study, X, y, atol=1e-6):
    assert_allclose(study.X, X.loc[study.X.index, study.X.columns], rtol=0, atol=atol)
    assert study.X.shape == X.shape
    assert y.groupby(study.y).nunique().eq(1).all()


def test_the_breast_studies_equal_the_prepared_table():
    study = load("breast_er")
    assert_study_equals(study, *load_prepared_table("breast_er"))
    by_accession = load("GSE19783", platform="GPL8227", label="estrogen receptor status")
    assert by_accession.X.equals(study.X) and by_accession.y.equals(study.y)
    assert by_accession.groups is None and study.groups is None
    assert load("breast_subtype").X.shape == (95, 489)


def test_the_cervical_study_is_log_cpm_in_pairs():
    study, (X, y) = load("cervical"), load_prepared_table("cervical")
    counts = (2**X - 1).round()  # the prepared table is logged, but not scaled for depth
    cpm = counts.div(counts.sum(axis=1), axis=0) * 1e6
    assert_study_equals(study, np.log2(cpm + 1), y, atol=1e-5)
    assert study.groups["N7"] == study.groups["T7"] and study.groups.nunique() == 29
    from_file = load(get_data_file("tables/cervical.txt"), label="names", groups="names")
    assert from_file.X.equals(study.X) and from_file.groups.equals(study.groups)


def test_the_serum_study_is_minus_delta_ct():
    path = get_data_file("tables/GSE41922_non-normalized.txt")
    ct = pd.read_csv(path, sep="\t", skiprows=5, index_col=0).groupby(level=0).mean().T
    ct = ct.filter(like="hsa-")
    most_abundant = int(np.ceil(2 * np.sqrt(ct.shape[1])))
    level = ct.apply(lambda sample: sample.nsmallest(most_abundant).mean(), axis=1)
    expected = ct.rsub(level, axis=0).fillna(-15).clip(lower=-15)
    study = load("serum_qpcr")
    assert_study_equals(study, expected, load_prepared_table("serum_qpcr")[1])
    assert load(path, label="names").X.equals(study.X)
    # The recipe's caveat says that this marker differs between the classes.
    marker = study.quality["haemolysis (miR-23a less miR-451 Ct)"]
    assert_allclose(marker, ct["hsa-miR-23a"] - ct["hsa-miR-451"], atol=1e-6)
    assert mannwhitneyu(*(values for _, values in marker.groupby(study.y))).pvalue < 0.001


def test_an_r_table_loads_with_a_sheet(tmp_path):
    X, y = load_prepared_table("blood")
    y.to_csv(tmp_path / "sheet.csv")
    path = get_data_file("tables/GSE61741table")
    assert_study_equals(load(path, samples=tmp_path / "sheet.csv", label="label"), X, y)


@pytest.mark.parametrize("name", PREPARED_TABLES)
def test_prepared_tables_load_unchanged(name):
    path, (X, y) = get_data_file(f"prepared/{name}.csv.gz"), load_prepared_table(name)
    study = load(path, label="label", scale="log", independent=True)
    controls = ["SNORD38B", "U6", "U6.1", "UniSp6", "UniSp6 CP"] if name == "serum_qpcr" else []
    assert np.array_equal(study.X, X.drop(columns=controls))
    assert study.y.tolist() == y.tolist()


def test_soft_files_load():
    study = load(get_data_file("formats/GDS507.soft.gz"), label="disease state")
    assert study.y.value_counts().to_dict() == {"RCC": 9, "normal": 8}
    assert study.groups.nunique() == 10
    rows = pd.read_csv(get_data_file("formats/GDS507.soft.gz"), sep="\t", skiprows=104, nrows=1)
    name, values = rows.at[0, "IDENTIFIER"], rows.loc[0, study.X.index].astype(float)
    assert_allclose(study.X[name], np.log2(values + 1), atol=1e-6)
    assert inspect(get_data_file("formats/soft_ex_family.txt")).table.values.shape == (3, 20)
    with pytest.raises(InputError, match="GSE105845_RAW.tar"):
        load(get_data_file("formats/GSE105845_family.soft"), label="tissue")


@pytest.mark.parametrize(
    ("values", "sheet", "options", "shape", "n_groups"),
    [
        ("brain_paediatric/pbta*", None, {"label": "short_histology"}, (255, 2083), 219),
        ("serum_lynch/rawCounts.tsv", "phenodata.txt", {"label": "type"}, (155, 1349), None),
        ("serum_breast_sister/*_exp.csv", "*_pd.csv", {"label": "status:ch1"}, (410, 1078), 205),
        ("tcga_stad_tumour/*.gz", None, {"label": "sample type"}, (477, 1881), 436),
        (
            "tcga_brca_er/*.gz",
            "*clinical*",
            {"label": "er_status_by_ihc", "classes": ["positive", "negative"]},
            (342, 1046),
            None,
        ),
    ],
)
def test_irregular_atlas_tables_need_no_recipe(values, sheet, options, shape, n_groups):
    (path,) = get_data_file("atlas").glob(values)
    study = load(path, samples=sheet and next(path.parent.glob(sheet)), **options)
    assert study.X.shape == shape
    assert (None if study.groups is None else study.groups.nunique()) == n_groups
