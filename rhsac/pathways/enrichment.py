"""Pathway enrichment of a list of miRNAs: the usual test, and one against random miRNAs."""

import math
import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from rhsac.errors import InputError
from rhsac.evaluation.resampling import check_seed
from rhsac.formatting import format_names
from rhsac.pathways.gene_sets import (
    GeneSetSource,
    build_gene_matrix,
    load_gene_sets,
    restrict_to_background,
)
from rhsac.pathways.names import check_human_names, resolve_names
from rhsac.pathways.statistics import IncidenceMatrices, draw_random_sets
from rhsac.pathways.targets import load_targets
from rhsac.validation import check_count, check_fraction

NO_TARGET = "no validated target in the background"
DECIDING_COLUMNS = frozendict(empirical="empirical_q", usual="q")


class UnusedNamesWarning(UserWarning):
    """Some of the miRNAs could not be used."""


def enrich(
    mirnas: Iterable[str],
    *,
    universe: Iterable[str],
    gene_sets: GeneSetSource = "KEGG",
    species: str | None = None,
    background: str = "gene_sets",
    merge: str = "union",
    ease: bool = False,
    decide: str = "empirical",
    alpha: float = 0.05,
    n_draws: int | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Find the pathways that a list of human miRNAs targets more than random miRNAs do.

    Parameters
    ----------
    mirnas : iterable of str
        The miRNAs of interest, under names from any release of miRBase.
    universe : iterable of str
        Every miRNA that could have been selected, usually ``study.X.columns``.
    gene_sets : "KEGG", "Reactome", path of a GMT file, or dict
        The pathways, as human gene symbols.
    species : str, optional
        Pass ``"human"`` to accept names that lack the ``hsa-`` prefix.
    background : "gene_sets" or "targets"
        The genes that count: miRNA targets that lie in some gene set, or all miRNA targets.
        Use ``"targets"`` with a few gene sets of your own.
    merge : "union" or "fisher"
        How ``p`` combines the miRNAs: one test of all their targets, or Fisher's method.
    ease : bool
        Use the EASE score in place of Fisher's exact test for ``p``.
    decide : "empirical" or "usual"
        Whether ``empirical_q`` or ``q`` decides ``significant``. The usual test finds dozens of
        pathways for random miRNAs.
    alpha : float
        The false discovery rate.
    n_draws : int, optional
        The number of random sets; by default 10,000, or more if one pathway alone could not pass.
    random_state : int
        The seed of those sets.

    Returns
    -------
    DataFrame
        A row for each pathway, the strongest first: ``pathway``, its background ``genes``, the
        ``hits`` among them, miRPath-style ``p`` and ``q``, ``empirical_p``, ``empirical_q`` and
        ``significant``. Each q is Benjamini and Hochberg's. ``attrs["used"]`` lists the names
        tested; ``attrs["unused"]`` and ``attrs["unused_universe"]`` map every other name to the
        reason. Unused names in ``mirnas`` also raise a warning.
    """
    mirnas = check_human_names(mirnas, "mirnas", species)
    test = PathwayTest(
        universe,
        gene_sets,
        species=species,
        background=background,
        merge=merge,
        ease=ease,
        decide=decide,
        alpha=alpha,
        n_draws=n_draws,
        random_state=random_state,
    )
    result = test.run(mirnas)
    if unused := result.attrs["unused"]:
        warnings.warn(
            f"{len(unused)} of {len(mirnas)} names were not used: {_format_reasons(unused)}. "
            "The result's attrs['unused'] lists them all.",
            UnusedNamesWarning,
            stacklevel=2,
        )
    return result


class PathwayTest:
    """The test of :func:`enrich`, prepared once for an array. The parameters are the same.

    Attributes
    ----------
    pathways : list of str
        The gene sets that have a gene in the background.
    pool : list of str
        The array's miRNAs that random sets are drawn from, one name for each.
    unused : dict
        The array's names that cannot be used, and why.
    """

    def __init__(
        self,
        universe: Iterable[str],
        gene_sets: GeneSetSource = "KEGG",
        *,
        species: str | None = None,
        background: str = "gene_sets",
        merge: str = "union",
        ease: bool = False,
        decide: str = "empirical",
        alpha: float = 0.05,
        n_draws: int | None = None,
        random_state: int = 0,
    ) -> None:
        _check_choice("background", background, ("gene_sets", "targets"))
        _check_choice("merge", merge, ("union", "fisher"))
        _check_choice("decide", decide, tuple(DECIDING_COLUMNS))
        check_fraction("alpha", alpha)
        if alpha < 0.001:
            raise InputError(f"alpha must be at least 0.001; got {alpha!r}.")
        if n_draws is not None:
            check_count("n_draws", n_draws)
        self.species, self.merge, self.ease = species, merge, bool(ease)
        self.decide, self.alpha, self.random_state = decide, alpha, check_seed(random_state)

        names = check_human_names(universe, "universe", species)
        library, self._targets = load_gene_sets(gene_sets), load_targets()
        sets, self._gene_columns = restrict_to_background(library, self._targets, background)
        self.pathways = list(sets)
        # With one enriched pathway, q is at least pathways / (draws + 1), which must be < alpha.
        self.n_draws = n_draws or max(10_000, math.ceil(1.25 * len(sets) / alpha))
        self._accessions, self.unused = self._resolve_accessions(names)
        if not self._accessions:
            raise InputError(f"No name in universe can be used: {_format_reasons(self.unused)}.")
        # Sorted by accession, so that neither the array's order nor its names change the draws.
        first_names = {accession: name for name, accession in reversed(self._accessions.items())}
        self._rows = {accession: row for row, accession in enumerate(sorted(first_names))}
        self.pool = [first_names[accession] for accession in self._rows]
        self.incidence = IncidenceMatrices(
            build_gene_matrix([self._targets[key] for key in self._rows], self._gene_columns),
            build_gene_matrix(list(sets.values()), self._gene_columns),
        )

    def run(self, mirnas: Iterable[str]) -> pd.DataFrame:
        """Test one list of miRNAs.

        Returns
        -------
        pathways : DataFrame
            The table of :func:`enrich`.
        """
        rows, unused = self._find_rows(mirnas)
        order = ["empirical_p", "p"] if self.decide == "empirical" else ["p", "empirical_p"]
        result = self._test_sets([rows]).drop(columns="draw").sort_values(order, ignore_index=True)
        result.attrs = {"used": list(rows), "unused": unused}
        result.attrs |= {"unused_universe": self.unused, "n_draws": self.n_draws}
        return result

    def run_many(self, lists: Iterable[Iterable[str]]) -> pd.DataFrame:
        """Test several lists, numbered by ``draw``. Lists of one size share their null draws.

        Returns
        -------
        pathways : DataFrame
            The tables of :func:`enrich`, unsorted and concatenated.
        """
        if not (row_sets := [self._find_rows(mirnas)[0] for mirnas in lists]):
            raise InputError("lists is empty; pass at least one list of miRNAs.")
        return self._test_sets(row_sets)

    def random_lists(self, size: int, n_sets: int = 100) -> list[list[str]]:
        """Draw random sets of the array's miRNAs.

        Returns
        -------
        lists : list of list of str
        """
        check_count("size", size)
        check_count("n_sets", n_sets)
        self._check_size(size)
        # A separate stream, or these sets would be the first of their own null draws.
        random = np.random.RandomState([self.random_state, 1])
        masks = np.hstack(list(draw_random_sets(len(self.pool), size, n_sets, random)))
        return [[self.pool[row] for row in np.flatnonzero(mask)] for mask in masks.T]

    def run_random(self, size: int, n_sets: int = 100) -> pd.DataFrame:
        """Test random sets of the array's miRNAs.

        Returns
        -------
        pathways : DataFrame
            As from :meth:`run_many`.
        """
        return self.run_many(self.random_lists(size, n_sets))

    def usable(self, mirnas: Iterable[str]) -> tuple[list[str], dict[str, str]]:
        """Split a list of miRNAs into those that a test would use and the rest.

        Returns
        -------
        used : list of str
        unused : dict
            The reason for each other name.
        """
        rows, unused = self._find_rows(mirnas)
        return list(rows), unused

    def each_mirna(self, mirnas: Iterable[str]) -> pd.DataFrame:
        """Test each usable miRNA separately, as in Figure 2.

        Returns
        -------
        p : DataFrame
            miRNAs by pathways.
        """
        rows, _ = self._find_rows(mirnas)
        log_p = self.incidence.compute_single_log_p(self.ease)[:, list(rows.values())]
        table = pd.DataFrame(np.exp(log_p.T), list(rows), self.pathways)
        return table.rename_axis(index="mirna", columns="pathway")

    def _resolve_accessions(self, names: list[str]) -> tuple[dict[str, str], dict[str, str]]:
        """Map names with a target in the background to accessions, and the rest to reasons."""
        accessions, unused = {}, {}
        for name, accession, _, reason in resolve_names(names, species=self.species).itertuples():
            genes = self._targets.get(accession, ())
            if not reason and any(gene in self._gene_columns for gene in genes):
                accessions[name] = accession
            else:
                unused[name] = reason or NO_TARGET
        return accessions, unused

    def _find_rows(self, mirnas: Iterable[str]) -> tuple[dict[str, int], dict[str, str]]:
        """Map usable names to their indices in ``pool``, and the rest to reasons."""
        names = check_human_names(mirnas, "mirnas", self.species)
        accessions = {name: self._accessions[name] for name in names if name in self._accessions}
        unused: dict[str, str] = {}
        if len(accessions) < len(names):
            accessions, unused = self._resolve_accessions(names)
        if not accessions:
            raise InputError(f"No name in mirnas can be used: {_format_reasons(unused)}.")
        if missing := [name for name in accessions if accessions[name] not in self._rows]:
            raise InputError(
                f"The universe lacks {format_names(missing, 3)}. It must hold every miRNA that "
                "could have been selected."
            )
        first_names: dict[str, str] = {}
        for name, accession in accessions.items():
            if first_names.setdefault(accession, name) != name:
                unused[name] = f"the same miRNA as {first_names[accession]}"
        self._check_size(len(first_names))
        return {name: self._rows[accession] for accession, name in first_names.items()}, unused

    def _check_size(self, size: int) -> None:
        if size >= len(self.pool):
            raise InputError(
                f"{size} miRNAs leave nothing to compare with: the universe has {len(self.pool)} "
                "usable ones. It should be the whole array, not only the selected miRNAs."
            )

    def _test_sets(self, row_sets: list[dict[str, int]]) -> pd.DataFrame:
        masks = np.zeros((len(self.pool), len(row_sets)), dtype=bool)
        for draw, rows in enumerate(row_sets):
            masks[list(rows.values()), draw] = True
        if self.merge == "union":
            p = np.exp(self.incidence.compute_union_log_p(masks, self.ease))
        else:
            p = self.incidence.compute_combined_p(masks, self.ease)
        empirical_p = self.incidence.compute_empirical_p(masks, self.n_draws, self.random_state)
        columns = {
            "genes": np.broadcast_to(self.incidence.sizes[:, None], p.shape).astype(np.int64),
            "hits": self.incidence.count_overlaps(masks)[0].astype(np.int64),
            "p": p,
            "q": false_discovery_control(p, axis=0),
            "empirical_p": empirical_p,
            "empirical_q": false_discovery_control(empirical_p, axis=0),
        }
        columns["significant"] = columns[DECIDING_COLUMNS[self.decide]] < self.alpha
        keys = [range(len(row_sets)), self.pathways]
        index = pd.MultiIndex.from_product(keys, names=["draw", "pathway"])
        return pd.DataFrame({name: x.T.ravel() for name, x in columns.items()}, index).reset_index()


def _format_reasons(unused: dict[str, str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in unused.items():
        by_reason.setdefault(reason, []).append(name)
    return "; ".join(f"{format_names(names, 5)} ({reason})" for reason, names in by_reason.items())


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}; got {value!r}.")
