"""Pathway enrichment of a study's selected miRNAs, with random sets and permuted labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from rhsac.data.study import Study
from rhsac.errors import InputError, Unavailable
from rhsac.methods.base import Method
from rhsac.pathways.controls import select_under_permutations
from rhsac.pathways.enrichment import PathwayTest
from rhsac.pathways.gene_sets import GeneSetSource
from rhsac.pathways.names import check_human_names

#: The heat map shows the pathways that are significant in either test, within these limits.
MIN_HEAT_MAP_ROWS, MAX_HEAT_MAP_ROWS = 10, 30


@dataclass(frozen=True)
class PathwayFindings:
    """The result of :func:`pathway_findings`."""

    #: ``tested``, and the ``reason`` if not. If so, also ``n_usable`` miRNAs, ``n_pathways``, the
    #: significant counts (``n_usual``, ``n_empirical``), and for random sets the median count
    #: (``random_usual_median``) and the fraction with none (``random_empirical_none``).
    summary: dict[str, Any]
    #: ``pathways``, strongest first; ``random_sets``; the unused ``names``; ``heat_map``; and after
    #: :meth:`with_control`, ``shuffled_sets``. Empty if nothing was tested.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    test: PathwayTest | None = field(default=None, repr=False)

    def with_control(self, method: Method, study: Study, **options: Any) -> Self:
        """Add the table ``shuffled_sets``. ``options`` go to :func:`select_under_permutations`."""
        if self.test is None:
            return self
        size = self.summary["n_usable"]
        if not (sets := select_under_permutations(method, study, self.test.pool, size, **options)):
            return self
        counts = _count_significant(self.test.run_many(sets), self.test.alpha)
        return replace(self, tables=self.tables | {"shuffled_sets": counts})


def pathway_findings(
    study: Study,
    chosen: Sequence[str],
    *,
    method: Method | None = None,
    gene_sets: GeneSetSource = "KEGG",
    random_state: int = 0,
    n_jobs: int | None = None,
) -> PathwayFindings:
    """Test the ``chosen`` columns of ``study.X`` for enrichment, or report why that is impossible.

    ``method`` is the one that selected them. If a pathway is significant, the method is also run on
    permuted labels.
    """
    universe = study.X.columns
    try:
        check_human_names(universe, "this study", study.species)
        test = PathwayTest(universe, gene_sets, species=study.species, random_state=random_state)
        used, unused = test.usable(chosen)
    except (InputError, Unavailable) as error:
        return PathwayFindings({"tested": False, "reason": str(error)})
    # One pass over the null draws serves the chosen set, which is draw -1, and the random ones.
    results = test.run_many([used, *test.random_lists(len(used))])
    results["draw"] -= 1
    random_results = results[results["draw"] >= 0]
    pathways = results[results["draw"] < 0].drop(columns="draw")
    pathways = pathways.sort_values(["empirical_p", "p"], ignore_index=True)
    null_rates = (random_results["q"] < test.alpha).groupby(random_results["pathway"]).mean()
    pathways["random_share"] = pathways["pathway"].map(null_rates)
    counts = _count_significant(random_results, test.alpha)
    names = [(name, reason, name in chosen) for name, reason in (test.unused | unused).items()]
    summary = {
        "tested": True,
        "reason": "",
        "n_usable": len(used),
        "n_pathways": len(pathways),
        "n_usual": int((pathways["q"] < test.alpha).sum()),
        "n_empirical": int(pathways["significant"].sum()),
        "random_usual_median": float(counts["n_usual"].median()),
        "random_empirical_none": float((counts["n_empirical"] == 0).mean()),
    }
    tables = {
        "pathways": pathways,
        "random_sets": counts,
        "names": pd.DataFrame(names, columns=["name", "reason", "chosen"]),
        "heat_map": _build_heat_map(test, used, pathways),
    }
    findings = PathwayFindings(summary, tables, test)
    if method is None or not summary["n_empirical"]:
        return findings
    # Only the method's bias matters here, so a permutation needs just enough fits to fill a set.
    n_outputs = method.get_params().get(method.limit_parameter, 1)
    options = {"n_bootstraps": max(5, 2 * len(used) // n_outputs), "n_jobs": n_jobs}
    return findings.with_control(method, study, random_state=random_state, **options)


def _count_significant(results: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Count each ``draw``'s significant pathways, as ``n_usual`` and ``n_empirical``."""
    q_values = results[["q", "empirical_q"]].set_axis(["n_usual", "n_empirical"], axis=1)
    return (q_values < alpha).groupby(results["draw"]).sum().reset_index()


def _build_heat_map(test: PathwayTest, mirnas: list[str], pathways: pd.DataFrame) -> pd.DataFrame:
    """Return each miRNA's p-value for the significant pathways, then for those of lowest p."""
    top = pathways.sort_values(["significant", "p"], ascending=[False, True])[:MAX_HEAT_MAP_ROWS]
    n_significant = (top["significant"] | (top["q"] < test.alpha)).sum()
    cells = test.each_mirna(mirnas)[top["pathway"].head(max(n_significant, MIN_HEAT_MAP_ROWS))]
    return cells.melt(ignore_index=False, value_name="p").reset_index()
