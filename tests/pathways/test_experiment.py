"""The experiment notebook, run in this process, and the figures made from its tables."""

import io
from dataclasses import replace

import jupytext
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import rhsac
from rhsac.figures.stability import plot_seeds
from rhsac.plots.pathways import plot_heat_map, plot_neighbours
from rhsac.publish import results, sources


@pytest.fixture
def run_notebook(tmp_path):
    def execute_notebook(study, **parameters):
        arguments = {"study": study.save(tmp_path / "study"), "out": tmp_path / "out", **parameters}
        namespace = {}
        for cell in jupytext.read(sources.ROOT / sources.EXPERIMENTS / "pathways.py").cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)
                if "parameters" in cell.metadata.get("tags", ()):
                    namespace |= {"n_bootstraps": 5, "compare_methods": False, **arguments}
        return results.read(tmp_path / "out")

    return execute_notebook


def simulate_named_study(names):
    study = rhsac.simulate(30, len(names))
    return replace(study, X=study.X.set_axis(names, axis=1), truth=None)


def render_figure(figure):
    figure.savefig(io.BytesIO(), dpi=30)
    plt.close(figure)
    return figure


def test_the_default_is_the_sweeps_selected_minimum(run_notebook):
    study = rhsac.simulate(30, 60)
    summary = run_notebook(study)["summary"].iloc[0]
    best = rhsac.selected_minimum(rhsac.delta_sweep(study.X, study.y, n_bootstraps=5))
    assert (summary["delta"], summary["k"]) == (best["delta"], best["k"])
    assert not summary["tested"]
    assert "not miRNA names" in summary["reason"]


def test_without_the_annotation_stability_is_still_saved(run_notebook):
    result = run_notebook(
        simulate_named_study([f"hsa-miR-{i}" for i in range(60)]), method="MuHEM", k=3, delta=0.3
    )
    summary = result["summary"].iloc[0]
    assert (summary["k"], summary["delta"], summary["tested"]) == (3, 0.3, False)
    assert "is not on this computer" in summary["reason"]
    assert set(result.tables) == {"summary", "features", "pairs"}


def test_a_study_of_human_mirnas_gets_every_table_and_figure(run_notebook, array_names):
    study = simulate_named_study([*array_names[:79], "$\\bad{$"])
    result = run_notebook(study, k=4, delta=0.97, n_shuffles=2, compare_methods=True)
    summary, pathways = result["summary"].iloc[0], result["pathways"]
    chosen = result["features"].query("chosen")["feature"]
    usable = chosen[~chosen.isin(result["names"]["name"])]
    expected = rhsac.enrich(usable, universe=study.X.columns)
    pd.testing.assert_frame_equal(pathways.drop(columns="random_share"), expected)
    assert summary["n_usual"] == (expected["q"] < 0.05).sum()
    assert (len(result["random_sets"]), len(result["shuffled_sets"])) == (100, 2)
    assert result["methods"]["method"].nunique() == 8
    assert set(result["heat_map"]["mirna"]) == set(usable)

    render_figure(plot_heat_map(result["heat_map"], pathways))
    render_figure(plot_neighbours({"$\\a$": result["neighbours"]}).figure)
    render_figure(plot_seeds(result["features"].assign(feature="$\\bad{$").head(3), "$\\a$"))


@pytest.mark.parametrize(
    "parameters", [{"method": "SVC"}, {"method": "Golub", "delta": 0.9}, {"gene_sets": "KEG"}]
)
def test_bad_parameters_stop_the_run(run_notebook, parameters):
    with pytest.raises(rhsac.InputError):
        run_notebook(rhsac.simulate(20, 60), **parameters)


@pytest.mark.parametrize("mirnas", [["x"], ["x", "y", "z"]])
def test_the_heat_maps_labels_follow_its_cells(mirnas):
    random = np.random.RandomState(0)
    p = pd.DataFrame(10 ** -random.uniform(0, 5, (4, len(mirnas))), list("abcd"), mirnas)
    cells = p.rename_axis(index="pathway", columns="mirna").stack().reset_index(name="p")
    pathways = pd.DataFrame({"pathway": list("abcd"), "significant": False, "random_share": 0.5})
    axes = {ax.get_label(): ax for ax in render_figure(plot_heat_map(cells, pathways)).axes}
    rows = [label.get_text() for label in axes["bars"].get_yticklabels()]
    columns = [label.get_text() for label in axes["cells"].get_xticklabels()]
    plotted_values = axes["cells"].collections[0].get_array()
    np.testing.assert_allclose(plotted_values, -np.log10(p.loc[rows, columns]))
