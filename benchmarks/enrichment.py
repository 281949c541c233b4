"""The empirical pathway test against a loop over SciPy's Fisher test."""

import numpy as np
from scipy.stats import fisher_exact

import rhsac
from benchmarks.measurement import Ratio, measure_seconds
from rhsac.pathways.enrichment import PathwayTest
from rhsac.pathways.statistics import draw_random_sets


def measure_ratios() -> list[Ratio]:
    """Time a whole call of ``enrich``, and SciPy's tests alone on a hundredth of its draws."""
    names = rhsac.load("breast_er").X.columns
    test = PathwayTest(names)
    incidence, mirnas = test.incidence, test.pool[:20]
    (draws,) = draw_random_sets(len(test.pool), 20, 100, np.random.RandomState(0))
    hits, drawn = incidence.count_overlaps(draws)
    total, expected = incidence.n_genes, np.empty(hits.shape)

    def run_fisher_tests() -> None:
        for (i, j), x in np.ndenumerate(hits):
            size, n = incidence.sizes[i], drawn[j]
            cells = [[x, n - x], [size - x, total - size - n + x]]
            expected[i, j] = fisher_exact(cells, alternative="greater").pvalue

    scipy_seconds = measure_seconds(run_fisher_tests)
    np.testing.assert_allclose(np.exp(incidence.compute_union_log_p(draws)), expected, rtol=1e-8)
    test.run(mirnas)
    return [
        Ratio(
            "enrich, 10,000 null draws of 20 miRNAs against KEGG",
            "100 draws with scipy.stats.fisher_exact",
            measure_seconds(lambda: rhsac.enrich(mirnas, universe=names, n_draws=10_000)),
            scipy_seconds,
            target=1,
        )
    ]
