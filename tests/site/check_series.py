"""Build the results pages with synthetic series in place of the paper's, and open them in Chromium.

The series come from a server on this computer, and everything is written to a temporary directory.
Few features and few resamples keep it short.
"""

import shutil

from devtools.shared_files import get_data_file
from rhsac.data.catalog.recipes import RECIPES
from rhsac.publish import reproduce, results, runner, site, sources
from rhsac.publish.parameters import read_parameter_defaults
from tests.book import pages
from tests.geo_server import format_paper_series
from tests.geo_server import geo as geo
from tests.site.inspection import find_page_errors, serve_directory

SERIES = {name: recipe for name, recipe in RECIPES.items() if recipe.is_deposited}
STUDY_PAGES = [f"book/studies/{name}" for name in SERIES]
QUICK = {
    key: value for values in pages.QUICK_PARAMETERS.values() for key, value in values.items()
} | {
    "deltas": [0.95, 0.99, 1.0],  # the paper's three
    "compare_methods": True,
    "n_shuffles": 2,
    "n_permutations": 19,
}


def rename_as_probes(values):
    """Use names with known targets, a control probe and a viral miRNA."""
    names = [f"hsa-miR-{number}" for number in range(180, 178 + values.shape[1])]
    return values.set_axis([*names, "DarkCorner", "ebv-miR-BART1-5p"], axis=1)


def test_the_results_pages_hold_the_papers_series(geo, phone, tmp_path, monkeypatch):
    monkeypatch.setenv("RHSAC_DATA", str(get_data_file("annotation")))
    root, out = tmp_path / "results", tmp_path / "site"
    if (simulated := sources.ROOT / "results" / "simulated").is_dir():  # after "make book"
        shutil.copytree(simulated, root / "simulated")
    monkeypatch.setenv("RHSAC_RESULTS", str(root))
    for name, recipe in SERIES.items():
        alter = (lambda x: rename_as_probes(2**x)) if name == "blood_ms" else rename_as_probes
        geo.add_series(recipe.accession, format_paper_series(name, n_features=60, alter=alter))

    selection = reproduce.select_runs(list(SERIES))
    names = {name for experiments in selection.values() for name in experiments}
    parameter_names = {
        key for name in names for key in read_parameter_defaults(runner.read_experiment(name))
    }
    outcome = reproduce.update_results(
        selection, root, {key: QUICK[key] for key in parameter_names & {*QUICK}}
    )
    assert not outcome.errors + outcome.unavailable
    assert all(results.find(name, study) for study in SERIES for name in selection[study])

    page_names = [
        name for name in sources.find_pages(sources.ROOT) if name.startswith("book/results/")
    ]
    page_names += ["book/index", "book/studies/overview", *STUDY_PAGES]
    site.build_site(out, page_names)
    for name in STUDY_PAGES:
        text = (out / f"{name}.html").read_text()
        assert text.count("<img") >= 4 and "not run here" not in text
    errors = []
    with serve_directory(out) as base_url:
        for name in page_names:
            # A link to an unbuilt page becomes a local anchor; check_site.py follows those.
            unbuilt = f"broken anchor: {base_url}{name}.html#"
            with phone.new_page() as page:
                page_errors = find_page_errors(page, out, base_url, f"{name}.html")
            errors += [f"{name}: {error}" for error in page_errors if not error.startswith(unbuilt)]
    assert not errors, "\n".join(errors)
