"""The ``rhsac`` command.

Each module in ``COMMANDS`` has a ``register_commands`` that adds its subcommands, and gives each
a ``run`` default: a function from the parsed arguments to the exit status. Those modules import
the library with ``lazy import``, so that ``--help`` is fast.
"""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence

from rhsac.cli import analyze, book, inspect, model, precompile
from rhsac.errors import InputError

COMMANDS = (book, inspect, analyze, model, precompile)


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """Return the main parser, and each command's parser by name."""
    parser = argparse.ArgumentParser(
        prog="rhsac", description="Rough hypercuboid supervised clustering of miRNAs."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        module.register_commands(commands)
    return parser, commands.choices


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows cannot encode every character, and would buffer progress lines.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    if argv is None:
        # This is the main program. Repeated garbage collection of the libraries' objects, and the
        # final collection at exit, would take a fifth of a typical analysis.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    arguments = build_parser()[0].parse_args(argv)
    try:
        return arguments.run(arguments)
    except (InputError, OSError) as error:
        print(f"rhsac: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("rhsac: stopped. Run the command again to resume.", file=sys.stderr)
        return 130
