"""The list of methods. It imports them only on demand, so that ``--help`` is fast."""

import re
import tomllib
import unicodedata
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

from rhsac.errors import InputError

Role = Literal["paper", "comparator", "ours", "control", "variant", "baseline"]
#: The roles of :func:`rhsac.default_methods`.
DEFAULT_ROLES: tuple[Role, ...] = ("paper", "comparator", "ours", "control")
#: The roles whose methods select features by the class labels, and so can run an analysis.
SUPERVISED_ROLES: tuple[Role, ...] = ("paper", "comparator", "ours")


class MethodEntry(NamedTuple):
    """One method. ``registry.toml`` describes the fields."""

    name: str
    module: str
    class_name: str
    role: Role
    description: str
    parameters: frozendict[str, Any]

    def make(self, k: int = 50, parameter: float | None = None) -> Any:
        """Build the method for at most ``k`` outputs, with ``parameter`` as its tuned parameter."""
        method = getattr(import_module(f"{__package__}.{self.module}"), self.class_name)()
        parameters = dict(self.parameters)
        if method.limit_parameter:
            parameters[method.limit_parameter] = k
        if method.tuning and parameter is not None:
            parameters[method.tuning[0]] = parameter
        return method.set_params(**parameters)


def _build_entry(name: str, fields: dict[str, Any]) -> MethodEntry:
    module, _, class_name = fields["class"].rpartition(".")
    parameters = fields.get("parameters", {}) | dict.fromkeys(fields.get("unset", ()))
    description = fields["description"]
    return MethodEntry(
        name, module, class_name, fields["role"], description, frozendict(parameters)
    )


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
METHODS = tuple(_build_entry(name, fields) for name, fields in _TABLES.items())


def entries(*roles: Role) -> list[MethodEntry]:
    """Return the methods that have one of ``roles`` (by default all), in the order of tables."""
    return [entry for entry in METHODS if not roles or entry.role in roles]


def names(*roles: Role) -> tuple[str, ...]:
    """Return the names of the methods that :func:`entries` lists."""
    return tuple(entry.name for entry in entries(*roles))


def _normalize_name(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]", "", folded.replace("\u03bc", "mu"))


def get_entry(name: str, *roles: Role) -> MethodEntry:
    """Find a method that has one of ``roles`` by name or class, ignoring case and punctuation."""
    for entry in METHODS:
        if _normalize_name(str(name)) in map(_normalize_name, (entry.name, entry.class_name)):
            if entry in entries(*roles):
                return entry
            raise InputError(f"{entry.name} cannot be used here. Use: {', '.join(names(*roles))}.")
    raise InputError(f"Unknown method {name!r}. The methods are: {', '.join(names(*roles))}.")
