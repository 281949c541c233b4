"""The command that analyses a study."""

import argparse
from pathlib import Path
from typing import Any

from rhsac.analysis.choices import Choices
from rhsac.cli.reading import LOAD_OPTIONS, add_source_arguments, format_flag, get_load_options
from rhsac.methods.registry import SUPERVISED_ROLES, names
lazy from rhsac.analysis.report.base import REPORT_FILE_NAME
lazy from rhsac.analysis.result import lock_analysis_directory
lazy from rhsac.analysis.run import analyze
lazy from rhsac.data.inspection import format_command_line
lazy from rhsac.data.loading import load

_INTEGER_ARGUMENT: dict[str, Any] = {"metavar": "N", "type": int}
_FIELDS_ARGUMENT: dict[str, Any] = {"metavar": "FIELD", "nargs": "+", "action": "extend"}
#: The options that are passed to the analysis under their own names.
_CHOICE_ARGUMENTS: dict[str, dict[str, Any]] = {
    "batch": _FIELDS_ARGUMENT | {"help": "technical fields to adjust the verdict for"},
    "adjust": _FIELDS_ARGUMENT | {"help": "clinical fields, to see what the miRNAs add to them"},
    "panel": _INTEGER_ARGUMENT | {"help": "make the model a panel of at most N miRNAs"},
    "method": {"metavar": "NAME", "help": f"one of {', '.join(names(*SUPERVISED_ROLES))}"},
    "compare": {"action": "store_true", "default": None, "help": "also test every other method"},
    "max_k": _INTEGER_ARGUMENT | {"help": "the most clusters, or selected features, to use"},
    "permutations": _INTEGER_ARGUMENT | {"help": "how many times to permute the labels"},
    "repeats": _INTEGER_ARGUMENT | {"help": "cross-validation repeats (default: 2 to 20)"},
    "seed": _INTEGER_ARGUMENT | {"help": "the seed of folds, resamples and permutations"},
}


def register_commands(commands: Any) -> None:
    """Add the ``analyze`` command."""
    parser = commands.add_parser(
        "analyze",
        help="analyse a study and write a report",
        description="Test whether the classes can be told apart, how accurately, and by which "
        "features. Write an HTML report, its tables and figures, and a model for rhsac predict.",
    )
    add_source_arguments(parser, *LOAD_OPTIONS)
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="a new directory for the report"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace the files that an earlier run wrote in DIR"
    )
    parser.add_argument(
        "--for",
        dest="for_study",
        metavar="SOURCE",
        help="choose only among the miRNAs that this other table measures too",
    )
    for name, settings in _CHOICE_ARGUMENTS.items():
        default = getattr(Choices, name)
        suffix = "" if default in (None, ()) or default is False else f" (default: {default})"
        parser.add_argument(format_flag(name), **settings | {"help": settings["help"] + suffix})
    parser.set_defaults(run=_run_analysis)


def _format_command(source: str, options: dict[str, Any]) -> str:
    """Return the command line that sets ``options``, for the report to quote."""
    tokens = ["rhsac", "analyze", source]
    for name, value in options.items():
        if value is not None:
            values = [] if value is True else value if isinstance(value, list) else [str(value)]
            tokens += [format_flag(name), *values]
    return format_command_line(tokens)


def _run_analysis(arguments: argparse.Namespace) -> int:
    values = {name: getattr(arguments, name) for name in _CHOICE_ARGUMENTS}
    choices = Choices(**{name: value for name, value in values.items() if value is not None})
    load_options, out, for_study = get_load_options(arguments), arguments.out, arguments.for_study
    with lock_analysis_directory(out, arguments.force):
        pass  # Refuse an unusable directory before the data are read or downloaded.
    study = load(arguments.source, fields=[*choices.batch, *choices.adjust], **load_options)
    print(*study.notes, repr(study).strip("<>"), sep="\n", flush=True)
    options = load_options | values | {"for": for_study, "out": out}
    command = _format_command(arguments.source, options)
    result = analyze(
        study, out, choices, for_study=for_study, force=arguments.force, command=command
    )
    print(f"\n{result}\nOpen {(out.resolve() / REPORT_FILE_NAME).as_uri()}")
    return 0
