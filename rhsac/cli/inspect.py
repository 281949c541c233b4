"""The command that describes the contents of a file."""

import argparse
from typing import Any

from rhsac.cli.reading import READ_OPTION_NAMES, add_source_arguments, get_load_options
lazy from rhsac.data.inspection import inspect


def register_commands(commands: Any) -> None:
    """Add ``inspect``."""
    parser = commands.add_parser(
        "inspect",
        help="say what a file or an accession holds, and how to analyse it",
        description="Print the shape, layout, scale, missing values and possible labels of a "
        "table, and then the command that analyses it.",
    )
    add_source_arguments(parser, "samples", "samples_worksheet", *READ_OPTION_NAMES)
    parser.add_argument("--sheet", metavar="FILE", help="write a sample sheet to fill in (CSV)")
    parser.set_defaults(run=_inspect_source)


def _inspect_source(arguments: argparse.Namespace) -> int:
    inspection = inspect(arguments.source, **get_load_options(arguments))
    if arguments.sheet:
        inspection.write_sheet(arguments.sheet)
    print(inspection)
    return 0
