"""The options of an analysis. This module imports little, so that ``--help`` is quick."""

from collections.abc import Sequence
from dataclasses import dataclass

from rhsac.errors import InputError
from rhsac.methods.registry import SUPERVISED_ROLES, get_entry
lazy from rhsac.evaluation.resampling import check_seed
lazy from rhsac.validation import check_count

#: The range of each integer option. With under 19 permutations no p-value can reach 0.05. Above
#: a maximum, a run would take longer and show no more.
LIMITS = {"max_k": (1, 200), "permutations": (19, 99_999), "panel": (2, 100), "repeats": (1, 200)}


@dataclass(frozen=True)
class Choices:
    """How a study is analysed. The attributes are described under :func:`rhsac.analyze`."""

    method: str = "CompactRHSAC"
    max_k: int = 10
    permutations: int = 999
    seed: int = 0
    compare: bool = False
    panel: int | None = None
    batch: Sequence[str] = ()
    adjust: Sequence[str] = ()
    repeats: int | None = None

    def __post_init__(self) -> None:
        """Validate each option, and convert it to a JSON-serializable type."""
        attributes = vars(self)  # The dataclass is frozen.
        attributes.update(seed=check_seed(self.seed), compare=bool(self.compare))
        attributes["method"] = get_entry(self.method, *SUPERVISED_ROLES).class_name
        for name, (minimum, maximum) in LIMITS.items():
            value, flag = attributes[name], "--" + name.replace("_", "-")
            if value is not None or name in ("max_k", "permutations"):
                check_count(flag, value, minimum)
                if value > maximum:
                    raise InputError(f"{flag} can be at most {maximum:,}; got {value:,}.")
                attributes[name] = int(value)
        for name in ("batch", "adjust"):
            fields = attributes[name] or ()
            attributes[name] = (fields,) if isinstance(fields, str) else tuple(map(str, fields))
