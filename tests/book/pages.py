"""Run the experiments and the book's pages in this process, with overridden parameters."""

import jupytext

from rhsac.publish import results, sources

SMALL_SWEEP = {"n_bootstraps": 3, "n_clusters": 4}
SMALL_FOLDS = {"n_folds": 2, "inner_bootstraps": 2}
DELTAS = {"deltas": [0.925, 0.95, 1.0]}
QUICK_PARAMETERS = {
    "delta_sweep": SMALL_SWEEP | DELTAS,
    "method_comparison": SMALL_SWEEP | SMALL_FOLDS | {"n_splits": 1},
    "atlas": SMALL_SWEEP | SMALL_FOLDS | {"n_splits": 1},
    "sensitivity": SMALL_SWEEP | DELTAS | {"n_seeds": 2, "rbf_seeds": 1, "rbf_bootstraps": 1},
    "optimism": SMALL_SWEEP | SMALL_FOLDS | {"n_repeats": 1, "n_permutations": 3},
    "pathways": {"n_bootstraps": 3, "k": 4, "delta": 0.95, "compare_methods": False},
}


def read_cells(path):
    return jupytext.read(sources.ROOT / f"{path}.py").cells


def run_notebook(path, after_cell=lambda namespace: None, on_prose=lambda text: None, **parameters):
    """Execute a notebook's cells in this process, which is faster than in a kernel."""
    namespace = {}
    for cell in read_cells(path):
        if cell.cell_type != "code":
            on_prose(cell.source)
            continue
        exec(cell.source, namespace)
        if "parameters" in cell.metadata.get("tags", ()):
            namespace |= parameters
        after_cell(namespace)


def run_experiment(name, study, directory, **options):
    saved = study.save(directory / "input")
    output_directory = directory / study.name / name
    run_notebook(
        f"notebooks/experiments/{name}",
        study=saved,
        out=output_directory,
        **QUICK_PARAMETERS[name] | options,
    )
    return results.read(output_directory)
