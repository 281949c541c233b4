"""Detection of numeric rows and columns that summarise or annotate the others."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from rhsac.data.core.columns import find_annotation_among_mirnas
from rhsac.data.core.feature_names import is_feature_name, is_gene_symbol
from rhsac.data.core.strings import make_word_set, normalize_heading, split_words

# The totals that spreadsheets and read counters add.
_TOTAL = re.compile(
    r"\*|(grand)?totals?|(total|(un|uniquely)?mapped|(un)?assigned)+(mirna)?(reads|counts?|umis)?"
    r"|lib(rary)?size|n?(nofeature|ambiguous|unmapped|multimapping)|toolowaqual|notaligned"
    r"|alignmentnotunique|othermirnas?"
)
# With a number these could be samples: SD_1 is a rat, and FC2 a frontal cortex.
_AMBIGUOUS_STATISTICS = make_word_set(
    "sum sd std fold se sem cv fc lfc min max var diff rank ratio total percent"
)
_STATISTIC = re.compile(
    r"\b(mean|means|average|avg|ave|median|stdev|std ?dev|variance|basemean|aveexpr|fold ?change|"
    r"log ?(2|10)? ?(fc|foldchange|ratio)|[pq] ?val(ue)?s?|p ?adj\w*|adj p|fdr|bonferroni|t ?test|"
    r"\w+ (vs|versus) \w+|dd ?c[tq])\b"
)
_CASE_BOUNDARY = re.compile("(?<=[a-z]{2})(?=[A-Z][a-z])")
_DIGIT = re.compile(r"\d")


def find_named_summaries(names: Sequence[str]) -> list[str]:
    """Return the names such as "Total reads", "Tumour mean" or "log2FC".

    >>> find_named_summaries(["SD_1", "SUM159", "N_avg", "Total RNA 2", "library size", "log2FC"])
    ['library size', 'N_avg', 'log2FC']
    """
    whole_matches, partial_matches = [], []
    genes = () if "MIN" in names else ("MAX", "RANK")
    for name in names:
        if is_feature_name(name) or name in genes:
            continue
        words = split_words(name if name.isupper() else _CASE_BOUNDARY.sub(" ", name))
        is_numbered = _DIGIT.search(name)
        has_statistic = not is_numbered and not _AMBIGUOUS_STATISTICS.isdisjoint(words)
        is_total = not is_numbered and _TOTAL.fullmatch(normalize_heading(name))
        if is_total or (has_statistic and len(words) == 1):
            whole_matches.append(name)
        elif has_statistic or _STATISTIC.search(" ".join(words)):
            partial_matches.append(name)
    # If nearly all names match, as "T1 mean" and "T1_vs_pool" do, they are the samples.
    unmatched_count = len(names) - len(whole_matches) - len(partial_matches)
    return whole_matches + (partial_matches if unmatched_count > 1 else [])


def find_non_samples(values: pd.DataFrame) -> dict[str, str]:
    """Among numbered samples, return the unnumbered rows that are not samples, with the reason."""
    is_numbered = values.index.str.contains(r"\d")
    is_mostly_numbered = max(4, len(values) / 2) <= is_numbered.sum() < len(values)
    if values.shape[1] < 10 or not is_mostly_numbered or values.index.has_duplicates:
        return {}
    subset = values.iloc[:, :: max(1, values.shape[1] // 2000)]
    samples = subset[is_numbered]
    by_stem = samples.groupby(samples.index.str.replace(r"\d", "", regex=True))
    groups = [samples, *(group for _, group in by_stem if len(group) > 1)][:20]
    aggregates = [group.agg(method) for group in groups for method in ("mean", "sum", "median")]
    median_ranks = samples.median().rank()

    def compute_correlation(row: pd.Series) -> float:
        with np.errstate(all="ignore"):  # a constant row gives NaN
            return row.rank().corr(median_ranks)

    min_correlation = min(compute_correlation(row) for _, row in samples.iloc[:50].iterrows())
    reasons = {}
    for name, row in subset[~is_numbered].dropna(thresh=10).iterrows():
        tolerance = 0.51 if (row.dropna() % 1 == 0).all() else 0.0051
        differences = ((row - aggregate).abs().dropna() for aggregate in aggregates)
        if row.nunique() > 5 and any((difference <= tolerance).all() for difference in differences):
            reasons[str(name)] = "a mean or sum of samples"
        elif min_correlation > 0.7 and not compute_correlation(row) > 0.3:
            reasons[str(name)] = "unrelated to the samples' values"
    return reasons


def find_numeric_annotation(values: pd.DataFrame) -> list[str]:
    """Return the columns of numbers that annotate the samples under unknown headings."""
    names = values.columns.tolist()
    annotation = _find_integer_codes(values)
    for name in find_annotation_among_mirnas(names):
        # PTEN may be a measurement, but ER as 0 or 1 is not.
        if not is_gene_symbol(name) or values[[name]].fillna(0).isin(range(10)).all(axis=None):
            annotation.add(name)
    return list(dict.fromkeys(filter(annotation.__contains__, names)))


def _find_integer_codes(values: pd.DataFrame) -> set[str]:
    """Return the integer columns at either end of a table of fractions.

    Such a column (relapse as 0 or 1) is annotation, and as a feature could leak the class.
    """
    matrix, names = values.to_numpy(), values.columns
    magnitudes = np.abs(matrix[:50, :: max(1, len(names) // 1000)])
    fraction_count = np.sum(magnitudes > np.floor(magnitudes))
    if len(names) < 10 or 4 * fraction_count < 3 * np.sum(magnitudes > 0):
        return set()

    def is_code(j: int) -> bool:
        column = matrix[np.isfinite(matrix[:, j]), j]
        return not is_feature_name(names[j]) and not (column % 1).any() and len(set(column)) > 1

    indices = range(len(names))
    return {names[j] for order in (indices, indices[::-1]) for j in takewhile(is_code, order)}
