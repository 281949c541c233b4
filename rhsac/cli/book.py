"""The commands that run the experiments, build the book and export its notebooks and data."""

import argparse
import ast
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rhsac.errors import InputError
lazy from rhsac.data.catalog.recipes import ALL_RECIPES, list_study_files
lazy from rhsac.data.remote.download import fetch_files
lazy from rhsac.output.directory import check_output_directory
lazy from rhsac.pathways.annotation_files import ANNOTATION_FILES
lazy from rhsac.publish import handouts, reproduce, results, site, sources

_NAMES: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}


def register_commands(commands: Any) -> None:
    """Add ``book``, ``reproduce``, ``notebooks`` and ``fetch``."""
    parser = commands.add_parser(
        "book",
        help="run the experiments that are due and build the book",
        description="Run the experiments that are due, on the simulated study and on each of the "
        "paper's series that is available. Then build the book and print the page to open.",
    )
    out_help = "the output directory (default: %(default)s)"
    parser.add_argument("--out", metavar="DIR", type=Path, default="_build/html", help=out_help)
    scope = parser.add_mutually_exclusive_group()
    _add_parameter_option(scope)
    scope.add_argument("--no-run", action="store_true", help="use the results as they are")
    scope.add_argument(
        "--pages", metavar="PAGE", help="build only these; implies --no-run", **_NAMES
    )
    parser.set_defaults(run=_build_book)

    parser = commands.add_parser(
        "reproduce",
        help="run the experiment notebooks through papermill",
        description="Run the experiments that are due, and write their tables to results/. A run "
        "is due when its input, its parameters or the code have changed. With -p the tables go to "
        "a directory under results/mine/, and the book's results are unchanged.",
    )
    studies_help = (
        "default: all that are available; prostate_raw (845 MB) is downloaded only if named"
    )
    parser.add_argument("studies", metavar="STUDY", nargs="*", help=studies_help)
    parser.add_argument("--only", metavar="EXPERIMENT", help="run only these experiments", **_NAMES)
    _add_parameter_option(parser)
    mode = parser.add_mutually_exclusive_group()
    for flag, text in {
        "--force": "also run what is up to date",
        "--check": "recompute stored results and compare; with no names, skip most of the atlas",
        "--store": "run what the book stores, and copy it to book/stored",
    }.items():
        mode.add_argument(flag, action="store_true", help=text)
    parser.set_defaults(run=_reproduce_results)

    parser = commands.add_parser(
        "notebooks",
        help="write the chapters as .ipynb files, to keep or hand out",
        description="Write every chapter and experiment as a notebook for plain Jupyter.",
    )
    parser.add_argument("out", metavar="DIR", type=Path, help="the output directory")
    parser.add_argument("--student", action="store_true", help="omit the solutions")
    parser.add_argument("--force", action="store_true", help="replace notebooks that differ")
    parser.set_defaults(run=_write_notebooks)

    parser = commands.add_parser(
        "fetch",
        help="download the data files, for use offline",
        description="Put every study's files and the pathway annotation in a directory. "
        "Set RHSAC_DATA to that directory on a computer with no network.",
    )
    parser.add_argument("out", metavar="DIR", type=Path, help="the output directory")
    raw_help = "also fetch this study's raw arrays: prostate_raw (845 MB)"
    parser.add_argument(
        "studies", metavar="STUDY", nargs="*", choices=["prostate_raw"], help=raw_help
    )
    parser.set_defaults(run=_fetch_data)


def _add_parameter_option(parser: Any) -> None:
    parser.add_argument(
        "-p",
        "--parameter",
        metavar="NAME=VALUE",
        dest="parameters",
        type=_parse_parameter,
        action="append",
        default=[],
        help="set a notebook parameter, as in -p seed=1 -p deltas=0.95,0.99",
    )


def _parse_parameter(text: str) -> tuple[str, Any]:
    name, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, got {text!r}")
    return name, _parse_value(value)


def _parse_value(text: str) -> Any:
    """Parse a number, true, false, none, or a comma-separated list; anything else is a string."""
    if "," in text:
        return [_parse_value(item.strip()) for item in text.strip("[]").split(",")]
    try:
        value = ast.literal_eval(text.capitalize())
    except ValueError, SyntaxError:
        return text
    return value if isinstance(value, int | float | list | None) else text


def _report_errors(errors: Sequence[str], unavailable: Sequence[str] = ()) -> int:
    """Print the messages, and return the exit status, which only ``errors`` affect."""
    for message in unavailable:
        print(f"Not run: {message}")
    for message in errors:
        print(f"rhsac: {message}", file=sys.stderr)
    return 1 if errors else 0


def _build_book(arguments: argparse.Namespace) -> int:
    out, outcome = arguments.out.resolve(), reproduce.Outcome()
    check_output_directory(out, site.MANIFEST_NAME)
    if not (arguments.pages or arguments.no_run):
        selection, root = reproduce.select_book_runs(), results.get_results_directory()
        outcome = reproduce.update_results(selection, root, dict(arguments.parameters))
        _report_errors([], outcome.unavailable)
    print("Building the book.")
    try:
        page = site.build_site(out, arguments.pages)
    except site.BuildError as error:
        return _report_errors([*outcome.errors, str(error)])
    status = _report_errors(outcome.errors)
    print(f"Open {page.as_uri()}")
    return status


def _reproduce_results(arguments: argparse.Namespace) -> int:
    studies, only, parameters = arguments.studies, arguments.only, dict(arguments.parameters)
    if parameters and (arguments.check or arguments.store):
        raise InputError("Stored results use the default parameters, so omit -p.")
    if arguments.check:
        outcome = reproduce.check_stored_results(reproduce.select_checked_runs(studies, only))
    elif arguments.store:
        outcome = reproduce.store_results(reproduce.select_stored_runs(studies, only))
    else:
        selection = reproduce.select_runs(studies, only)
        root = reproduce.choose_results_directory(selection, parameters)
        outcome = reproduce.update_results(selection, root, parameters, arguments.force)
        if outcome.completed and root != results.get_results_directory():
            print(
                f"Saved in {root}; the book's results are unchanged. To build the book from "
                "yours, set RHSAC_RESULTS to that directory and run: rhsac book --no-run"
            )
        if not studies:  # An unavailable study is an error only if it was requested.
            return _report_errors(outcome.errors, outcome.unavailable)
    return _report_errors(outcome.unavailable + outcome.errors)


def _write_notebooks(arguments: argparse.Namespace) -> int:
    book = handouts.Handouts(sources.ROOT)
    paths = book.write_notebooks(arguments.out, arguments.student, arguments.force)
    print(f"Wrote {len(paths)} notebooks to {arguments.out}")
    return 0


def _fetch_data(arguments: argparse.Namespace) -> int:
    arrays = [*ALL_RECIPES[name].arrays for name in set(arguments.studies)]
    files, errors = [*list_study_files(), *ANNOTATION_FILES, *arrays], []
    if not arrays:
        print(f"For the raw arrays too (845 MB), run: rhsac fetch {arguments.out} prostate_raw")
    for file in files:
        outcome = fetch_files(arguments.out, [file])[file.name]
        if isinstance(outcome, Path):
            print(f"{file.name}: {file.terms}" if file.terms else file.name)
        else:
            errors.append(str(outcome))
    status = _report_errors(errors)
    print(
        f"{len(files) - len(errors)} of {len(files)} files are in {arguments.out}. "
        "Set RHSAC_DATA to that directory to use them."
    )
    return status
