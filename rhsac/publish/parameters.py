"""Validate notebook parameters: papermill would run with the default for a misspelt one."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from nbformat import NotebookNode

from rhsac.errors import InputError

#: The runner sets these in every experiment.
RESERVED_NAMES = ("study", "out")
_TYPE_NAMES = {bool: "true or false", int: "an integer", float: "a number", str: "text"}


def read_parameter_defaults(notebook: NotebookNode) -> dict[str, Any]:
    """Return the defaults in the ``parameters`` cell; None for one that is not a literal."""
    defaults: dict[str, Any] = {}
    cells = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    for statement in ast.parse("\n".join(cell.source for cell in cells)).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if name not in RESERVED_NAMES:
                defaults[name] = None
                with suppress(ValueError):
                    defaults[name] = ast.literal_eval(value)
    return defaults


def _coerce_value(name: str, value: Any, default: Any) -> Any:
    """Convert ``value`` to the type of ``default``, or raise ``InputError``."""
    if default is None:
        return value
    if isinstance(default, list | tuple):
        items = value if isinstance(value, list | tuple) else [value]
        return [_coerce_value(name, item, default[0] if default else None) for item in items]
    if type(default) is float and type(value) is int:
        return float(value)
    if type(value) is not type(default):
        kind = _TYPE_NAMES.get(type(default), f"a {type(default).__name__}")
        raise InputError(f"The parameter {name} takes {kind}, such as {default}; got {value!r}.")
    return value


def assign_parameters(
    parameters: Mapping[str, Any], notebooks: Mapping[str, NotebookNode]
) -> dict[str, dict[str, Any]]:
    """Return, for each notebook, the ``parameters`` that it declares with another default."""
    defaults = {
        experiment: read_parameter_defaults(notebook) for experiment, notebook in notebooks.items()
    }
    known_names = sorted(set().union(*defaults.values()))
    overrides: dict[str, dict[str, Any]] = {experiment: {} for experiment in notebooks}
    for name, value in parameters.items():
        if name not in known_names:
            choices = ", ".join(known_names)
            raise InputError(f"Unknown notebook parameter {name!r}. Choose from: {choices}.")
        for experiment in notebooks:
            if name in defaults[experiment]:
                default = defaults[experiment][name]
                coerced = _coerce_value(name, value, default)
                if coerced != _coerce_value(name, default, default):
                    overrides[experiment][name] = coerced
    return overrides
