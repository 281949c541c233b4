"""The options that say how to read a table, which several commands share."""

import argparse
from typing import Any

#: The options that go to the loading functions, each under its own name.
LOAD_OPTIONS: dict[str, dict[str, Any]] = {
    "label": {
        "metavar": "FIELD",
        "help": "the field of classes; 'names' takes the letters that start each sample's name",
    },
    "classes": {"metavar": "CLASS", "nargs": "+", "help": "keep only these classes"},
    "positive": {"metavar": "CLASS", "help": "the class of interest, for signs and fold changes"},
    "groups": {
        "metavar": "FIELD",
        "help": "the field of patients, who are resampled as units; 'names' pairs N1 with T1, and "
        "A_rep1 with A_rep2",
    },
    "independent": {"action": "store_true", "help": "take every sample as a different patient"},
    "reference": {"metavar": "NAME", "nargs": "+", "help": "the reference assays for Ct values"},
    "ignore": {"metavar": "NAME", "nargs": "+", "help": "features or samples to exclude"},
    "species": {"help": "such as 'Homo sapiens', for miRNA names that lack their prefix"},
    "samples": {"metavar": "SHEET", "help": "a sample sheet or GEO accession, joined by name"},
    "samples_worksheet": {"metavar": "NAME", "help": "the worksheet that holds the sample sheet"},
    "scale": {"help": "what the values are: counts, intensity, log, log2, ct or delta-ct"},
    "platform": {"metavar": "GPL", "help": "which of a series' platforms to read"},
    "worksheet": {"metavar": "NAME", "help": "the worksheet that holds the values"},
    "orientation": {"choices": ("rows", "columns"), "help": "where the samples are"},
    "decimal": {"metavar": "MARK", "choices": (".", ","), "help": "a point or a comma"},
    "measure": {
        "metavar": "NAME",
        "help": "which of several measures of each sample to read, such as UMIs",
    },
}
READ_OPTION_NAMES = ("platform", "worksheet", "orientation", "decimal", "measure")


def add_source_arguments(parser: argparse.ArgumentParser, *names: str) -> None:
    """Add SOURCE, and the options of ``LOAD_OPTIONS`` that ``names`` lists."""
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a table, a workbook, a directory of samples, or a GEO file or accession",
    )
    group = parser.add_argument_group("reading the data")
    for name in names:
        group.add_argument(format_flag(name), **LOAD_OPTIONS[name])


def format_flag(name: str) -> str:
    """Return the command-line flag for a keyword argument."""
    return "--" + name.replace("_", "-")


def get_load_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the loading options that the user set."""
    return {name: value for name in LOAD_OPTIONS if (value := getattr(arguments, name, None))}
