"""Wrong answers that an exercise's key must reject."""

import numpy as np


def generate_near_misses(key):
    """Yield the listed mistakes, then the answer with each element perturbed in turn."""
    yield from key.wrong
    answer = np.array(key.answer)
    for index in () if key.rule else np.ndindex(answer.shape):
        value = answer[index].item()
        if isinstance(value, str | bool):
            replacements = [not value] if key.is_numeric else [value[:-1]]
        elif isinstance(value, int):
            replacements = [value - 1, value + 1, value + 0.1]
        else:
            step = 1.5 * key.tolerance * (value or float(np.abs(answer).max()))
            replacements = [value - step, value + step, *([0, -value] if value else [])]
        for replacement in replacements:
            miss = answer.astype(object)
            miss[index] = replacement
            yield miss.tolist()
