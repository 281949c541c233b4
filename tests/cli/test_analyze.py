"""The three commands, from a file to a report and on to predictions."""

import base64
import csv
import io
import json
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from xml.etree import ElementTree

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import rhsac
from devtools.shared_files import get_data_file
from rhsac import read_model
from rhsac.analysis import result
from rhsac.analysis.fitting import evaluator
from rhsac.cli import main
from rhsac.methods.registry import names
from rhsac.output.atomic import list_relative_paths
from rhsac.output.tables import read_csv

CLASSES = ["<b>", "$x$", "=1+1"]
NAMES = ["<b>f</b>", r"$\nope$", "=2+2", "../x", "{{ x }}", 'it\'s "q"', "_a", "007", "\u809d"]
LABEL, FIELD = "{{ 7*7 }} <i>", "<script>kind</script>"
QUICK_OPTIONS = ["--permutations", "19", "--max-k", "3", "--repeats", "2"]


def run_command(*arguments):
    """Run a command; return its status and its output."""
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        status = main([str(argument) for argument in arguments])
    return status, output.getvalue()


def parse_report(out):
    return BeautifulSoup((out / "report.html").read_bytes(), "html.parser")


def extract_text(element):
    return " ".join(element.get_text().split())


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """Counts for 36 samples, of which the first 30 are in a sheet. Names need escaping."""
    directory, random = tmp_path_factory.mktemp("study"), np.random.RandomState(0)
    codes = np.arange(36) % 3
    means = np.full((36, 30), 300.0)
    means[:, :9] *= np.where(np.arange(9) % 3 == codes[:, None], 4, 1)
    depth = random.lognormal(0.5 * codes, 0.4)[:, None]
    counts = pd.DataFrame(
        random.poisson(means * random.lognormal(0, 0.35, means.shape) * depth),
        index=pd.Index([f"=<u>{n}" for n in range(36)], name="sample"),
        columns=[*NAMES, *(f"gene{n}" for n in range(21))],
    )
    counts[:30].T.rename_axis("feature").to_csv(directory / "counts.csv")
    counts[30:].iloc[:, ::-1].to_csv(directory / "new.csv")
    y = np.array(CLASSES)[codes[:30]]
    sheet = {LABEL: y, FIELD: y == "<b>", "permuted": random.permutation(y)}
    pd.DataFrame(sheet, counts.index[:30]).to_csv(directory / "sheet.csv")
    return directory


def run_analyze(input_directory, out, *options):
    source = [input_directory / "counts.csv", "--samples", input_directory / "sheet.csv"]
    return run_command("analyze", *source, "--out", out, *QUICK_OPTIONS, *options)


@pytest.fixture(scope="module")
def out(input_directory):
    directory = input_directory / "it's {{ out }}"
    status, output = run_analyze(input_directory, directory, "--label", LABEL, "--compare")
    assert status == 0, output
    return directory


def read_files(out):
    names = (name for name in list_relative_paths(out) if not name.startswith("."))
    return {name: (out / name).read_bytes() for name in names}


def test_the_report_leads_with_the_verdict_that_python_gives(out):
    study, report = rhsac.load(out / "study"), parse_report(out)
    analysis = rhsac.analyze(study, permutations=19, max_k=3, repeats=2)
    error = analysis.summary.at[0, "balanced_error"]
    verdict = extract_text(report.main.find("section"))
    assert "the classes can be told apart" in verdict.lower()
    assert f"The balanced error is {error:.1%}" in verdict and "against 67%" in verdict
    assert all(f"{label} (10 samples)" in verdict for label in CLASSES)
    assert "--permutations adds more" in verdict
    assert "also differ in the samples' depth" in extract_text(report.aside)
    assert f"{FIELD} (" in extract_text(report.aside)
    assert "Pathways were not tested" in extract_text(report)
    assert "random seed 0" in extract_text(report)
    order = ["verdict", "accuracy", "members", "sizes", "quality", "comparison", "input", "methods"]
    assert [tag["id"] for tag in report.find_all(id=order)] == order
    compared = read_csv(out / "tables/comparison_nested.csv").set_index("method")["balanced_error"]
    assert compared["Compact RH-SAC"] == error and tuple(compared.index) == names()


def test_the_report_needs_no_other_file(out):
    report = parse_report(out)
    urls = [tag.get(key) for tag in report.find_all() for key in ("src", "href")]
    assert all(url.startswith(("#", "data:")) for url in urls if url)
    embedded = {base64.b64decode(image["src"].partition(",")[2]) for image in report("img")}
    assert embedded == {path.read_bytes() for path in out.glob("figures/*.svg")}
    assert all(report.find(id=link["href"][1:]) for link in report("a"))


def test_names_and_labels_stay_text(out):
    report, members = parse_report(out), read_csv(out / "tables/members.csv")["feature"].tolist()
    assert set(NAMES) <= set(members)
    assert not report(["b", "i", "u", "script"])
    assert all(text in extract_text(report) for text in [*NAMES, *CLASSES, LABEL])

    def read_svg_texts(name):
        texts = ElementTree.parse(out / "figures" / name).iterfind(".//{*}text")
        return {(text.text or "").lstrip("+\u2212 ") for text in texts}

    assert read_svg_texts("members.svg") >= {*NAMES, *CLASSES}
    assert read_svg_texts("separation.svg") >= set(CLASSES) <= read_svg_texts("quality.svg")
    for path in out.glob("tables/*.csv"):
        rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8")))
        assert not [cell for row in rows for cell in row if cell.startswith("=")]


def test_the_directory_holds_what_its_manifest_lists(out):
    manifest = json.loads((out / "run.json").read_bytes())
    assert sorted([*manifest["files"], "run.json"]) == sorted(read_files(out))
    assert not (out / ".unfinished").exists()
    assert rhsac.load(out / "study").checksum() == manifest["checksum"]
    clusters = read_csv(out / "tables/members.csv").set_index("feature")["cluster"]
    numbers = read_csv(out / "tables/stability.csv").set_index("feature")["cluster"].dropna()
    assert clusters.to_dict() == numbers.map("cluster {:.0f}".format).to_dict()


def test_the_notebook_repeats_the_run_and_obeys_its_one_parameters_cell(out, monkeypatch):
    monkeypatch.chdir(out / "notebooks")
    notebook = nbformat.read("study_analysis.ipynb", 4)
    nbformat.validate(notebook)
    parameters_cell, *other_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert parameters_cell.metadata.tags == ["parameters"]
    assert not any(cell.metadata for cell in other_cells)
    edited = parameters_cell.source.replace("compare = True", "compare = False")
    exec("\n".join([edited, *(cell.source for cell in other_cells)]), namespace := {})
    assert "comparison_nested" not in namespace["analysis"].tables
    stored = read_csv(out / "tables/held_out.csv")
    pd.testing.assert_frame_equal(namespace["analysis"].held_out, stored, check_dtype=False)


def test_new_samples_are_classified_identically_alone_and_together(input_directory, out, tmp_path):
    assert (
        run_command("predict", out, input_directory / "new.csv", "--out", tmp_path / "all.csv")[0]
        == 0
    )
    batch_predictions = read_csv(tmp_path / "all.csv")
    assert batch_predictions["predicted"].tolist() == 2 * CLASSES
    pd.read_csv(input_directory / "new.csv", index_col=0).iloc[[4]].T.to_csv(tmp_path / "one.csv")
    status, output = run_command("predict", out, tmp_path / "one.csv", "--out", tmp_path / "1.csv")
    assert status == 0 and "$x$" in output and "Warning" not in output
    assert read_csv(tmp_path / "1.csv").iloc[0].tolist() == batch_predictions.iloc[4].tolist()


def test_the_study_s_own_file_gives_the_scores_in_the_report(input_directory, out, tmp_path):
    run_command(
        "predict", out / "model.json", input_directory / "counts.csv", "--out", tmp_path / "own.csv"
    )
    scores = read_csv(out / "tables/scores.csv").drop(columns="label")
    assert read_csv(tmp_path / "own.csv")[scores.columns].equals(scores)


def test_a_model_of_a_study_built_in_python_takes_values_as_they_are(tmp_path):
    source = rhsac.simulate(20, 30, effect=3)
    analysis = rhsac.analyze(rhsac.Study(source.X, source.y), method="golub", repeats=1)
    analysis.model.save(tmp_path / "model.json")
    source.X.to_csv(tmp_path / "new.csv")
    assert (
        run_command("predict", tmp_path, tmp_path / "new.csv", "--out", tmp_path / "p.csv")[0] == 0
    )
    expected = analysis.model.predict(source.X)["score"].tolist()
    assert read_csv(tmp_path / "p.csv")["score"].tolist() == pytest.approx(expected)


def test_predict_lists_missing_members_and_overwrites_only_its_own_file(
    input_directory, out, tmp_path
):
    pd.read_csv(input_directory / "new.csv").drop(columns=NAMES[2:4]).to_csv(
        tmp_path / "few.csv", index=False
    )
    status, output = run_command("predict", out, tmp_path / "few.csv")
    assert status == 1 and "=2+2" in output and "../x" in output
    predict = ["predict", out, input_directory / "new.csv", "--out"]
    statuses = [
        run_command(*predict, tmp_path / "p.csv", *force)[0] for force in ([], [], ["--force"])
    ]
    assert statuses == [0, 1, 0]
    assert "does not hold predictions" in run_command(*predict, tmp_path / "few.csv", "--force")[1]


def test_permuted_labels_find_nothing_and_an_interrupted_run_resumes(
    input_directory, out, tmp_path, monkeypatch
):
    out_copy = shutil.copytree(out, tmp_path / "out_copy")
    (out_copy / "tables/mine.csv").write_bytes(b"mine")
    before = read_files(out_copy)
    assert "--force" in run_analyze(input_directory, out_copy, "--label", "permuted")[1]

    def raise_interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(result, "write_notebook", raise_interrupt)
        assert run_analyze(input_directory, out_copy, "--label", "permuted", "--force")[0] == 130
    assert read_files(out_copy) == before

    monkeypatch.setattr(evaluator, "_score_split", raise_interrupt)  # Every fit has a checkpoint.
    status, output = run_analyze(input_directory, out_copy, "--label", "permuted", "--force")
    assert status == 0 and "Nothing was found." in output
    report = parse_report(out_copy)
    assert report.h2.text == "Nothing was found."
    assert not report.find(id=["members", "pathways"])
    assert not any(name in extract_text(report) for name in read_model(out_copy).members["feature"])
    assert not {"tables/members.csv", "figures/members.svg"} & set(read_files(out_copy))
    assert (out_copy / "tables/mine.csv").read_bytes() == b"mine"
    assert "found nothing" in run_command("predict", out_copy, input_directory / "new.csv")[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Fields that could be a label"),
        (["--label", LABEL, "--method", "svm"], "The methods are: RH-SAC"),
        (["--label", LABEL, "--permutations", "5"], "at least 19"),
        (["--label", LABEL, "--max-k", "0"], "--max-k"),
        (["--label", LABEL, "--panel", "1"], "--panel"),
        (["--label", LABEL, "--repeats", "1000"], "at most 200"),
        (["--label", LABEL, "--batch", "plate"], "--batch names 'plate', which is not a field"),
        (["--label", LABEL, "--adjust", LABEL], "--adjust names"),
        (["--label", LABEL, "--seed", "-1"], "seed"),
        (["--label", LABEL, "--classes", "<b>", "other"], "no class 'other'"),
    ],
)
def test_an_invalid_option_is_refused_before_anything_is_written(
    input_directory, tmp_path, options, message
):
    status, output = run_analyze(input_directory, tmp_path / "out", *options)
    assert status == 1 and message in output
    assert not (tmp_path / "out").exists()


def test_inspect_writes_a_sheet_of_the_sample_names(input_directory, tmp_path):
    status, output = run_command(
        "inspect", input_directory / "counts.csv", "--sheet", tmp_path / "s.csv"
    )
    assert status == 0 and "30 samples by 30 features" in output and "rhsac analyze" in output
    assert read_csv(tmp_path / "s.csv")["sample"].tolist() == [f"=<u>{n}" for n in range(30)]


def test_the_command_that_inspect_prints_takes_a_geo_series_to_pathways(tmp_path, monkeypatch):
    source = get_data_file("geo/GSE19783-GPL8227_series_matrix.txt.gz")
    monkeypatch.setenv("RHSAC_DATA", str(source.parents[1]))
    monkeypatch.setenv("RHSAC_OFFLINE", "1")
    monkeypatch.chdir(tmp_path)
    suggested_command = run_command("inspect", "GSE19783")[1].splitlines()[-1]
    status, output = run_command(
        *shlex.split(suggested_command)[1:], *QUICK_OPTIONS, "--method", "golub"
    )
    assert status == 0, output
    report, pathways = (
        parse_report(tmp_path / "report"),
        read_csv(tmp_path / "report/tables/pathways.csv"),
    )
    assert f"of {len(pathways)} KEGG pathways" in extract_text(report)
    assert "signal-to-noise" in extract_text(report) and "--method golub" in report.pre.text
    assert (tmp_path / "report/figures/pathways.svg").is_file()
