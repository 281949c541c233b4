"""Compile kernels with Numba, and cache the machine code in the user's cache directory.

Compilation time grows with the depth of calls, because LLVM optimises each callee again in every
caller. So kernels nest little, and use explicit loops rather than slices or array expressions.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event

from rhsac.progress import is_progress_visible

_module_hashes: dict[str, str] = {}
_subroutines: list[Callable[..., Any]] = []


class _CompilationListener(event.Listener):
    """Print one message when the first kernel compiles. A cache hit raises no compile event."""

    is_message_pending = True

    def on_start(self, compile_event: Any) -> None:
        module = compile_event.data["dispatcher"].py_func.__module__
        if self.is_message_pending and module in _module_hashes:
            self.is_message_pending = False
            if is_progress_visible():
                message = "rhsac is compiling its kernels. Later runs load them from the cache."
                print(message, file=sys.stderr, flush=True)

    def on_end(self, compile_event: Any) -> None:
        """Do nothing: ``Listener`` requires this method."""


event.register("numba:compile", _CompilationListener())


def _hash_sources(function: Any) -> str:
    """Hash the function's source file and those of the kernels that the file imports.

    Numba's own cache misses an edit to a callee in another file.
    """
    module = function.__module__
    if module not in _module_hashes:
        values = function.__globals__.values()
        callees = [value.py_func for value in values if numba.extending.is_jitted(value)]
        callees += [f for f in _subroutines if any(f is value for value in values)]
        imported = sorted({_hash_sources(f) for f in callees if f.__module__ != module})
        source = Path(__file__).read_bytes() + Path(function.__code__.co_filename).read_bytes()
        digest = hashlib.sha256(source + "".join(imported).encode())
        _module_hashes[module] = digest.hexdigest()[:16]
    return _module_hashes[module]


def compile_kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use and cache. Arithmetic is strict: a rounding change can flip a tie."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("rhsac") / "kernels"
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(Path(root, _hash_sources(function)))
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        config.CACHE_DIR = previous


def compile_subroutine(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call, without a Python wrapper.

    Do not allocate in it: Numba would compile its array constructors again for these options.
    """
    _subroutines.append(function)
    return numba.extending.register_jitable(error_model="numpy")(function)


def compile_inline(function: Callable[..., Any]) -> Any:
    """Inline before type inference, so that a function with one call site is compiled only once.

    A function that takes another as an argument needs this too, or it is never cached.
    """
    return numba.njit(inline="always", error_model="numpy")(function)


def _build_select_intrinsic(comparison: str) -> Any:
    def resolve_types(context: Any, a: Any, b: Any) -> Any:
        def generate_code(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
            flags = ("nnan", "nsz")
            condition = builder.fcmp_ordered(comparison, *operands, flags=flags)
            return builder.select(condition, *operands, flags=flags)

        return numba.float64(numba.float64, numba.float64), generate_code

    return numba.extending.intrinsic(resolve_types)


#: ``min`` and ``max`` of two floats that are not NaN. Unlike the built-ins, LLVM vectorises them.
select_min, select_max = _build_select_intrinsic("<"), _build_select_intrinsic(">")


def _resolve_popcount(context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, operands: builder.ctpop(*operands)


#: Count the set bits of a 64-bit word, in a kernel.
count_bits: Any = numba.extending.intrinsic(_resolve_popcount)
