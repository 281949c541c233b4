"""Which experiment runs on which studies."""

from collections.abc import Collection

from rhsac.data.catalog.recipes import ALL_RECIPES, COHORTS, RECIPES

#: The paper's series and the cohorts. Studies with one ``accession`` count once.
_INDEPENDENT = [name for name, recipe in ALL_RECIPES.items() if recipe.independent]

#: The studies of each experiment that does not run on those of ``RECIPES``.
STUDIES_BY_EXPERIMENT: dict[str, Collection[str]] = {
    "atlas": _INDEPENDENT,
    # The cohorts with stored results: ``COHORTS``, and the series read from raw arrays.
    "panel_size": [name for name in _INDEPENDENT if name in COHORTS or ALL_RECIPES[name].arrays],
    "panel_transfer": ("breast_er", "tcga_brca_er", "tcga_prad_tumour"),
    "series_robustness": ("prostate_raw",),
}

#: The additional study with raw arrays that a run reads, by experiment and study.
RAW_PARTNERS = {("panel_transfer", "tcga_prad_tumour"): "prostate_raw"}

#: The cohorts on which a plain ``rhsac reproduce --check`` repeats the experiments above. They
#: are quick, and cover Ct values, pairs and three classes.
CHECKED_COHORTS = ("serum_qpcr", "cervical", "plasma_glioblastoma")


def is_planned(experiment: str, study: str) -> bool:
    """Return whether ``experiment`` runs on ``study`` by default."""
    return study in STUDIES_BY_EXPERIMENT.get(experiment, RECIPES)


def list_studies(experiment: str) -> list[str]:
    """List the studies that ``experiment`` runs on, in the book's order."""
    return [study for study in ALL_RECIPES if is_planned(experiment, study)]


def is_stored(study: str) -> bool:
    """Return whether the results of ``study`` ship with the book."""
    return ALL_RECIPES[study].kind != "simulated" and not ALL_RECIPES[study].is_deposited


def is_checked(experiment: str, study: str) -> bool:
    """Return whether a plain ``rhsac reproduce --check`` repeats this stored result."""
    return experiment not in STUDIES_BY_EXPERIMENT or study in CHECKED_COHORTS
