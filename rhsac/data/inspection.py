"""A description of a file or an accession, and the command that analyses it."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.feature_names import find_control_features
from rhsac.data.core.options import ReadOptions, Source
from rhsac.data.core.table import RawTable
from rhsac.data.metadata import labels, leaks
from rhsac.data.metadata.groups import AmbiguousGroupsError, find_patient_field, infer_groups
from rhsac.data.preprocessing.duplicates import merge_duplicate_features
from rhsac.data.preprocessing.scale import SCALES, infer_scale
from rhsac.data.sources import drop_empty_samples, read_table
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names, format_value_counts
from rhsac.output.atomic import PathLike
from rhsac.output.tables import write_csv

_UNLIKELY_LABEL = ColumnRole.TECHNICAL | ColumnRole.IDENTIFIER | ColumnRole.COVARIATE


def format_command_line(arguments: list[str]) -> str:
    """Quote a command for this computer's shell."""
    return subprocess.list2cmdline(arguments) if os.name == "nt" else shlex.join(arguments)


@dataclass(repr=False)
class Inspection:
    """The result of :func:`inspect`, which prints as a report."""

    source: str
    options: dict[str, str]
    table: RawTable
    #: Each field that could be a label.
    labels: dict[str, pd.Series]
    #: The file that :meth:`write_sheet` wrote.
    sheet: Path | None = None

    def write_sheet(self, path: PathLike) -> Path:
        """Write a CSV sheet of the sample names, with class and patient columns to fill in."""
        path = Path(path)
        if path.exists():
            raise InputError(f"{path} exists already, and may be filled in. Choose another name.")
        if path.suffix.lower() != ".csv":
            raise InputError(f"The sheet is a CSV file, so name it {path.stem}.csv.")
        sheet = self.table.samples.drop(columns="sample", errors="ignore")
        for name in ("patient", "class"):
            sheet.insert(0, name, sheet.pop(name) if name in sheet else None)
        write_csv(sheet, path, "utf-8-sig")  # Excel needs the byte-order mark to read UTF-8
        self.sheet = path
        return path

    def suggest_commands(self) -> list[tuple[str, list[str]]]:
        """Return the caption and the arguments of each command to run next."""
        table = self.table
        if table.values.isna().to_numpy().all() or len(table.values) == 1:
            return []
        if not self.labels and self.sheet is None:
            return [("Write a sample sheet:", self._build_command("inspect", sheet="samples.csv"))]
        options_by_condition: dict[str, dict[str, str]] = {"": {}}
        if self.sheet is not None:
            options = {"samples": str(self.sheet), "label": "class"}
            preface = f"Fill in {self.sheet}. "
        else:
            options = {"label": max(self.labels, key=self._score_label)}
            preface = "Any of the fields above can be the label. " if len(self.labels) > 1 else ""
            try:  # the steps that load will take
                table = drop_empty_samples(table)
                table, y = labels.select_labelled_samples(table, options["label"])
                infer_groups(leaks.check_duplicate_samples(table, y), y, None, independent=False)
            except AmbiguousGroupsError as error:
                options_by_condition = {
                    f" if names such as {error.args[0]} are one patient": {"groups": "names"},
                    " if the samples are unrelated": {"independent": ""},
                }
            except InputError as error:
                preface += f"{error}\nThen: "
        if infer_scale(table)[0] is None:
            preface += f"In place of SCALE put one of {', '.join(SCALES)}. "
            options["scale"] = "SCALE"
        commands = []
        for condition, group_options in options_by_condition.items():
            arguments = self._build_command("analyze", **options, **group_options, out="report")
            commands.append((f"{preface}To analyse it{condition}:", arguments))
            preface = ""
        return commands

    def _score_label(self, name: str) -> tuple[bool, ...]:
        """Return a sort key that is highest for the field most likely to be the label."""
        counts = self.labels[name].value_counts()
        is_usable = counts.min() > 1 and not has_role(name, _UNLIKELY_LABEL)
        is_field, has_label_heading = name != labels.FROM_NAMES, has_role(name, ColumnRole.LABEL)
        is_complete = counts.sum() == len(self.table.values)
        return is_usable, is_field, has_label_heading, len(counts) == 2, is_complete

    def _build_command(self, command: str, **options: str) -> list[str]:
        arguments = ["rhsac", command, f"./{self.source}" if self.source[0] == "-" else self.source]
        for name, value in (self.options | options).items():
            flag = "--" + name.replace("_", "-")
            arguments += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
        return [argument for argument in arguments if argument]

    def _format_report(self, sections: list[str], width: int | None = None) -> str:
        title = self.table.layout.title or self.table.name
        text = "\n\n".join([f"{title}\n{_describe_values(self.table)}", *sections])
        if name := find_patient_field(self.table):
            text += f"\nPatients: {self.table.samples[name].nunique()}, in the field {name!r}."
        lines = text.splitlines()
        if width:
            lines = [line if len(line) <= width else line[: width - 3] + "..." for line in lines]
        for caption, arguments in self.suggest_commands():
            lines += ["", caption, f"  {format_command_line(arguments)}"]
        return "\n".join(lines)

    def __str__(self) -> str:
        notes = "\n".join(self.table.notes)
        return self._format_report([notes, labels.describe_fields(self.table)])

    def __repr__(self) -> str:
        best = sorted(self.labels, key=self._score_label, reverse=True)[:4]
        lines = [f"{format_count(len(self.labels), 'field')} could be a label; print() shows all."]
        lines += [f"  {name}: {format_value_counts(self.labels[name], 4)}" for name in best]
        return self._format_report(["\n".join(lines)], width=100)


def _describe_values(table: RawTable) -> str:
    try:
        drop_empty_samples(table)
    except InputError as error:
        return str(error)
    scale, evidence = infer_scale(table)
    values = merge_duplicate_features(table, scale or "log").values
    names = values.columns
    is_control = names.isin([*table.layout.controls, *find_control_features(names.tolist())])
    is_missing = values.isna().to_numpy()[:, ~is_control]
    sample_count, feature_count = is_missing.shape
    gaps = f"{is_missing.sum():,} ({is_missing.sum() / max(is_missing.size, 1):.1%} of the cells)"
    if empty_count := is_missing.all(axis=0).sum():
        gaps += f"; {format_count(empty_count, 'feature')} without any value"
    shape = f"{format_count(sample_count, 'sample')} by {format_count(feature_count, 'feature')}"
    lines = [
        f"Shape:    {shape}",
        f"Layout:   {table.layout.description}",
        f"Samples:  {format_names(values.index, 4)}",
        f"Features: {format_names(names[~is_control], 4)}",
        *([f"Controls: {format_names(names[is_control], 4)}"] if is_control.any() else []),
        f"Scale:    {SCALES[scale] if scale else 'cannot be told'}, because {evidence}",
        f"Gaps:     {gaps}",
    ]
    return "\n".join(lines)


def inspect(source: Source, **options: Any) -> Inspection:
    """Describe a file, an accession or a DataFrame: its shape, scale, gaps and possible labels.

    Parameters
    ----------
    source : str, path or DataFrame
        As for :func:`load`.
    **options
        :func:`load`'s ``samples``, ``samples_worksheet``, ``platform``, ``worksheet``,
        ``orientation``, ``decimal`` and ``measure``.

    Returns
    -------
    Inspection
        It prints as a report that ends with the ``rhsac analyze`` command to run, and its
        ``write_sheet(path)`` writes a sample sheet.
    """
    table = read_table(source, ReadOptions(**options))
    arguments = {name: _format_value(value) for name, value in options.items() if value is not None}
    return Inspection(_format_value(source), arguments, table, labels.find_label_candidates(table))


def _format_value(value: object) -> str:
    return "FILE" if isinstance(value, pd.DataFrame | pd.Series) else str(value)
