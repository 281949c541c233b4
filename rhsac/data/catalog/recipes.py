"""The named studies, as ``recipes.toml`` describes them. Imports neither NumPy nor pandas."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from rhsac.data.remote.download import RemoteFile, find_local_files
from rhsac.data.remote.geo import get_series_file


@dataclass(frozen=True)
class ClassSpec:
    """A class of a study: its expected size, and how the annotation names it."""

    n: int
    pattern: str  # in the TOML file, by default the class's exact name
    initials: Sequence[str] = ()  # abbreviations, which count only if every class is recognised


@dataclass(frozen=True)
class FieldSpec:
    """A field of the annotation, or ``"names"`` for the sample names, or a part of either."""

    field: str
    pattern: str | None = None  # its one group is extracted
    default: str | None = None  # the value where the pattern does not match


@dataclass(frozen=True)
class Steps:
    """The steps from a recipe's files to labelled samples."""

    label: FieldSpec  # a sample that matches no class is dropped
    worksheet: str | None = None
    join: str | None = None  # the sheet's column of sample names
    join_pattern: str | None = None  # extracts the part of a sample's name that this column holds
    filters: Mapping[str, str] = frozendict()  # keeps the samples with these field values
    name_field: str | None = None  # renames the samples; a repeated name keeps its first row
    feature_pattern: str = ""  # keeps the features that match
    rename: Sequence[Sequence[str]] = ()  # patterns in the feature names, with replacements
    keep_largest: bool = False  # of features that share a name; otherwise they are averaged
    groups: FieldSpec | None = None
    fields: Mapping[str, FieldSpec] = frozendict()  # the annotation to keep, by new name

    @property
    def required_fields(self) -> list[str]:
        """The fields that the files must hold."""
        specs = [self.label, self.groups, *self.fields.values()]
        names = [self.name_field, *self.filters, *(spec.field for spec in specs if spec)]
        return [name for name in dict.fromkeys(names) if name and name != "names"]


@dataclass(frozen=True)
class Recipe:
    """How a named study is built, and what a reader should know of it."""

    title: str
    kind: Literal["paper", "companion", "atlas", "simulated"]
    description: str
    classes: Mapping[str, ClassSpec]
    positive: str
    caveat: str = ""  # printed beside every result of the study
    credit: str = ""
    origin: str = ""  # what a third party did to the values, if they are not as deposited
    specimen: Literal["", "tissue", "blood", "serum", "plasma"] = ""
    technology: Literal["", "array", "sequencing", "qPCR"] = ""
    independent: bool = True  # whether it counts as a cohort in comparisons across cohorts
    paper_question: str | None = None  # the paper's series whose question it also asks
    accession: str | None = None
    platform: str | None = None
    scale: str = "log"
    n_features: int | None = None  # as the paper describes its series
    paired: bool = False  # whether samples of different classes come in pairs
    batch: Sequence[str] = ()  # the technical fields, among those that are kept
    values: RemoteFile | None = None
    sheet: RemoteFile | None = None
    arrays: tuple[RemoteFile, ...] = ()  # raw arrays in place of the values: a large download
    steps: Steps | None = None

    @property
    def counts(self) -> dict[str, int]:
        """The expected number of samples in each class."""
        return {name: spec.n for name, spec in self.classes.items()}

    @property
    def is_deposited(self) -> bool:
        """Whether the study is a paper's series matrix, as GEO serves it."""
        return self.kind == "paper" and not self.arrays

    @property
    def needs_large_download(self) -> bool:
        """Whether any of the study's raw arrays is not on this computer."""
        return not all(find_local_files(file.name) for file in self.arrays)

    @property
    def files(self) -> tuple[RemoteFile, ...]:
        """The files that the study is built from, other than its ``arrays``."""
        if self.is_deposited:
            return (get_series_file(str(self.accession)),)
        return tuple(file for file in (self.values, self.sheet) if file)

    def match_classes(self, text: str) -> list[str]:
        """List the classes whose patterns occur in ``text``. The first is the sample's class."""
        return [name for name, spec in self.classes.items() if re.search(spec.pattern, text)]

    def format_counts(self) -> str:
        """Return the classes with their expected sizes, for a message."""
        return ", ".join(f"{name} ({n})" for name, n in self.counts.items())


def _parse_field_spec(entry: str | Mapping[str, str]) -> FieldSpec:
    return FieldSpec(entry) if isinstance(entry, str) else FieldSpec(**entry)


def _parse_steps(entry: dict[str, Any]) -> Steps:
    parsed = dict(entry)
    parsed |= {key: _parse_field_spec(entry[key]) for key in ("label", "groups") if key in entry}
    fields = entry.get("fields", {})
    parsed["fields"] = {name: _parse_field_spec(spec) for name, spec in fields.items()}
    return Steps(**parsed)


def _parse_recipe(entry: dict[str, Any], repositories: Mapping[str, Mapping[str, str]]) -> Recipe:
    def build_file(repository: str, path: str, sha256: str, name: str = "") -> RemoteFile:
        commit, terms = repositories[repository]["commit"], repositories[repository]["terms"]
        url = f"https://raw.githubusercontent.com/{repository}/{commit}/{quote(path)}"
        return RemoteFile(name or path.rpartition("/")[2], url, sha256, terms)

    parsed = dict(entry)
    parsed["classes"] = {
        name: ClassSpec(**{"pattern": f"^{re.escape(name)}$"} | spec)
        for name, spec in entry["classes"].items()
    }
    parsed |= {key: build_file(**entry[key]) for key in ("values", "sheet") if key in entry}
    if source := entry.get("values") or entry.get("sheet"):
        parsed["origin"] = repositories[source["repository"]].get("origin", "")
    if arrays := entry.get("arrays"):
        parsed["arrays"] = tuple(
            build_file(arrays["repository"], f"{arrays['directory']}/{name}", checksum)
            for name, checksum in arrays["sha256"].items()
        )
    if "steps" in entry:
        parsed["steps"] = _parse_steps(entry["steps"])
    return Recipe(**parsed)


def parse_recipes(text: str) -> dict[str, Recipe]:
    """Parse the recipes in a TOML document."""
    document = tomllib.loads(text)
    repositories = document["repositories"]
    return {name: _parse_recipe(entry, repositories) for name, entry in document["studies"].items()}


#: Every study that :func:`rhsac.load` knows by name.
ALL_RECIPES = parse_recipes(Path(__file__).with_suffix(".toml").read_text())
#: The studies on which the book runs each of its experiments.
RECIPES = {name: recipe for name, recipe in ALL_RECIPES.items() if recipe.kind != "atlas"}
#: The studies that serve only the comparisons across cohorts.
ATLAS = {name: recipe for name, recipe in ALL_RECIPES.items() if recipe.kind == "atlas"}
#: The cohorts of those comparisons, which the paper's series join once they have been run.
COHORTS = {
    name: recipe
    for name, recipe in sorted(ALL_RECIPES.items())
    if recipe.independent and recipe.kind != "paper"
}


def list_study_files() -> list[RemoteFile]:
    """List every file that the recipes need, each once, other than raw arrays."""
    return list(dict.fromkeys(file for recipe in ALL_RECIPES.values() for file in recipe.files))
