"""The paper's two tables and the book's summaries of results, as DataFrames for display."""

from collections.abc import Collection, Mapping

import pandas as pd

from rhsac.arrays import TIE_TOLERANCE
from rhsac.claims import paper
from rhsac.claims.cohorts import compute_mean_interval
from rhsac.claims.collection import gather_column
from rhsac.claims.phrases import (
    format_method_label,
    format_number,
    format_range,
    format_study_label,
    format_threshold,
)
from rhsac.claims.rules import compute_difference_signs
from rhsac.data.catalog.recipes import RECIPES
from rhsac.evaluation.curves import select_best_curve, selected_minimum
from rhsac.experiments.optimism import LEAKED, MINIMUM, NESTED, SPLIT
from rhsac.publish.results import Result, find

#: The studies that are one of the paper's series, as deposited or from the raw arrays.
PAPER_STUDIES = [study for study in RECIPES if paper.get_series(study) in paper.REPORTED]
# The tables put B.632+ before these rates, so that a narrow screen never hides it.
_SECONDARY_RATES = {"apparent": "AE", "b1": "B1", "no_information": "γ"}
_SIGN_MARKERS = {-1: "\u00a0▼", 1: "\u00a0▲"}
# Each variant of the sensitivity experiment, and the variant that differs from it in one choice.
_VARIANT_BASELINES = {
    "strict improvement": "baseline",
    "shuffled columns": "baseline",
    "standardised": "baseline",
    "RBF kernel": "few resamples",
}


def _format_minimum(curve: pd.DataFrame, rate: str) -> str:
    best = selected_minimum(curve, rate)
    return f"{best[rate]:.3f}\u00a0({best['k']})"


def _format_secondary_minima(curve: pd.DataFrame) -> dict[str, str]:
    return {title: _format_minimum(curve, rate) for rate, title in _SECONDARY_RATES.items()}


def build_table1(sweeps: Mapping[str, Result]) -> pd.DataFrame:
    """Return each study's minimum of each error rate at delta*, with its k in brackets."""
    rows = {}
    for study, result in sweeps.items():
        for table_name, suffix in (("errors", ""), ("grouped_errors", ", patients whole")):
            if table_name in result:
                curve = select_best_curve(result[table_name], "delta")
                best = selected_minimum(curve)
                rows[format_study_label(study) + suffix] = {
                    "B.632+": _format_minimum(curve, "b632plus"),
                    "δ*": format_threshold(best["delta"]),
                    **_format_secondary_minima(curve),
                    "miRNAs at k*": best["n_features"],
                }
    return pd.DataFrame.from_dict(rows, orient="index")


def build_table2(comparison: Result) -> pd.DataFrame:
    """Return the paper's Table 2 for one study, with each method's nested error and size."""
    nested_errors, rows = comparison["nested"].set_index("method")["error"], {}
    for method, row in comparison["minima"].set_index("method").iterrows():
        curve = comparison["curves"][comparison["curves"]["method"] == method]
        suffix = "" if pd.isna(row["parameter"]) else f" at {format_threshold(row['parameter'])}"
        rows[format_method_label(method) + suffix] = {
            "B.632+": _format_minimum(curve, "b632plus"),
            "Nested": nested_errors[method],
            "miRNAs": "\u2013" if pd.isna(row["n_features"]) else f"{row['n_features']:.0f}",
            **_format_secondary_minima(curve),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _format_difference(row: pd.Series) -> str:
    values = row[["difference", "difference_low", "difference_high"]]
    return "{} ({}, {})".format(*(format_number(value, "+z.3f") for value in values))


def tabulate_differences(comparison: Result) -> pd.DataFrame:
    """Return each method's error minus RH-SAC's. Only a nested error is "better" or "worse"."""
    columns = {}
    for table_name, title, sign_labels in (
        ("nested", "Nested error", {-1: "better", 0: "tie", 1: "worse"}),
        ("minima", "Selected minimum", {-1: "lower", 0: "tie", 1: "higher"}),
    ):
        outcomes = compute_difference_signs(comparison[table_name]).map(sign_labels)
        rows = comparison[table_name].set_index("method").loc[outcomes.index]
        columns[title] = rows.apply(_format_difference, axis=1) + ": " + outcomes
    return pd.DataFrame(columns).rename(index=format_method_label).rename_axis(None)


def tabulate_nested_signs(comparisons: Mapping[str, Result]) -> pd.DataFrame:
    """Return the significant sign of each nested error minus RH-SAC's, as methods by studies."""
    tables = {study: result["nested"] for study, result in comparisons.items()}
    return pd.DataFrame({study: compute_difference_signs(table) for study, table in tables.items()})


def tabulate_nested_errors(comparisons: Mapping[str, Result]) -> pd.DataFrame:
    """Return the nested errors as methods by studies, marked where they differ from RH-SAC's."""
    errors = gather_column(comparisons, "nested", "error").T
    signs = tabulate_nested_signs(comparisons).reindex_like(errors)
    cells = errors.map("{:.3f}".format) + signs.map(lambda sign: _SIGN_MARKERS.get(sign, ""))
    return cells.where(errors.notna()).rename(index=format_method_label, columns=format_study_label)


def tabulate_reported_results(studies: Collection[str] = PAPER_STUDIES) -> pd.DataFrame:
    """Return the paper's and our delta*, k* and number of pathways, for each of ``studies``."""
    rows = {}
    for study in studies:
        delta = k = n_pathways = "not run"
        if sweep := find("delta_sweep", study):
            best = selected_minimum(sweep["errors"])
            delta, k = format_threshold(best["delta"]), f"{best['k']}"
            if sensitivity := find("sensitivity", study):
                draws = sensitivity["minima"].query("variant == 'baseline'")
                delta += f" ({format_range(draws['delta'], format_threshold)})"
                k += f" ({format_range(draws['k'], '.0f')})"
        if (pathways := find("pathways", study)) and "pathways" in pathways:
            n_pathways = f"{pathways['summary']['n_usual'].item()}"
        series = paper.get_series(study)
        reported_delta, reported_k, reported_count, _ = paper.REPORTED[series]
        rows[f"{series}, paper"] = [format_threshold(reported_delta), reported_k, reported_count]
        if sweep or pathways:
            rows[f"{study}, here"] = [delta, k, n_pathways]
    return pd.DataFrame.from_dict(rows, "index", columns=["δ*", "k*", "Pathways"]).astype(str)


def tabulate_variant_changes(results: Mapping[str, Result]) -> pd.DataFrame:
    """Return the mean ``change`` in the selected minimum for each ``study`` and ``variant``.

    The change is ``steady`` if its paired 95% t interval over the draws excludes zero.
    """
    rows = []
    for study, result in results.items():
        minima = result["minima"].pivot(index="seed", columns="variant", values="b632plus")
        changes = {name: minima[name] - minima[base] for name, base in _VARIANT_BASELINES.items()}
        for variant, mean, low, high, _ in compute_mean_interval(
            pd.DataFrame(changes)
        ).itertuples():
            rows.append((study, variant, mean, low > TIE_TOLERANCE or high < -TIE_TOLERANCE))
    return pd.DataFrame(rows, columns=["study", "variant", "change", "steady"])


def tabulate_error_estimates(
    optimism_results: Mapping[str, Result], comparisons: Mapping[str, Result]
) -> pd.DataFrame:
    """Return the optimism experiment's estimates by study, consistent with the other chapters.

    They are those of its first draw, which is the sweep's. The nested error is the comparison's,
    where there is one with the paper's classifier.
    """
    rows = {}
    for study, result in optimism_results.items():
        rows[study] = result["estimates"].groupby("estimate")["error"].first()
        if (comparison := comparisons.get(study)) and not comparison.parameters["classifier"]:
            rows[study][NESTED] = comparison["nested"].set_index("method")["error"][paper.METHOD]
    return pd.DataFrame(rows, index=[LEAKED, SPLIT, MINIMUM, NESTED]).T


def summarise_runs(minima: pd.DataFrame) -> pd.DataFrame:
    """Compare RH-SAC with its best comparator for each ``normalisation`` and ``seed``.

    The columns are RH-SAC's ``parameter``, ``k`` and ``b632plus``; the ``rival`` and its
    ``rival_b632plus``; ``lowest``, true if RH-SAC is below the rival; and ``n_clear``, the number
    of comparators whose paired 95% interval lies above RH-SAC.
    """
    keys = ["normalisation", "seed"]
    runs = minima[minima["method"] == paper.METHOD].set_index(keys)[["parameter", "k", "b632plus"]]
    comparators = minima[minima["method"].isin(paper.COMPARATORS)]
    best = comparators.loc[comparators.groupby(keys)["b632plus"].idxmin()].set_index(keys)
    return runs.assign(
        rival=best["method"],
        rival_b632plus=best["b632plus"],
        lowest=lambda runs: runs["b632plus"] < runs["rival_b632plus"],
        n_clear=comparators.set_index(keys)["difference_low"].gt(0).groupby(keys).sum(),
    )


def tabulate_slides(robustness: Result) -> pd.DataFrame:
    """Return the sample counts, with a row for each scan date and slide, and a column by class."""
    return robustness["slides"].pivot_table("n_samples", ["scan_date", "slide"], "label", "sum", 0)


def summarise_slide_errors(counts: pd.DataFrame) -> pd.DataFrame:
    """Return ``error`` and ``balanced_error`` for each ``predictor`` and ``held_out`` unit."""
    keys = ["predictor", "held_out"]
    by_class = counts.groupby([*keys, "label"], sort=False)[["n_errors", "n_samples"]].sum()
    totals = by_class.groupby(keys, sort=False).sum()
    errors = totals["n_errors"] / totals["n_samples"]
    class_errors = by_class["n_errors"] / by_class["n_samples"]
    balanced_errors = class_errors.groupby(keys, sort=False).mean()
    return pd.DataFrame({"error": errors, "balanced_error": balanced_errors})


def tabulate_top_pathways(pathways: pd.DataFrame, count: int = 8) -> pd.DataFrame:
    """Return the formatted statistics of the first ``count`` pathways."""
    columns = ["empirical_q", "empirical_p", "q", "p", "hits", "genes"]
    rows = pathways.head(count).set_index("pathway")[columns].rename_axis(None)
    return rows.map(format_number, spec=".3g").rename(columns=lambda name: name.replace("_", " "))


def tabulate_neighbour_tests(tests: pd.DataFrame) -> pd.DataFrame:
    """Return the observed and expected numbers of related pairs, as fits by relations."""
    methods = tests["method"].str.replace("RHSAC", " RH-SAC").str.strip()
    counts = tests.apply("{0.observed:.0f} / {0.expected:.1f} (p = {0.p:.2g})".format, axis=1)
    cells = tests.assign(fit=methods + ", " + tests["order"], counts=counts)
    table = cells.pivot_table("counts", "fit", "relation", "first", sort=False)
    return table.rename_axis(index=None, columns=None)
