"""How hot loops are compiled, and the array types that they take.

A kernel calls only kernels of its own file and of this one, because Numba's cache does not notice a
change to a callee elsewhere: after changing this file, delete the `.nbi` files. Kernels check no
bounds, so their Python callers do.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from threading import Lock
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Int32s: TypeAlias = NDArray[np.int32]
Int64s: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Records: TypeAlias = NDArray[np.void]

Scalar = TypeVar("Scalar", bound=np.generic)
F = TypeVar("F", bound=Callable[..., object])

_LOADING = Lock()


def kernel(function: F) -> F:
    """Compile on first use, cache on disk if that can be written, and release the GIL.

    Kernels allocate nothing, so they can do without Numba's reference counting, which would
    otherwise cost two atomic operations per array in every call between them.
    """
    return cast(F, _Deferred(partial(_cached, function), function.__globals__))


def inner_kernel(function: F) -> F:
    """Only for other kernels to call: it is inlined, and has no way in from Python to compile."""
    return cast(
        F, _Deferred(partial(_compiled, function, no_cpython_wrapper=True, forceinline=True), {})
    )


class _Deferred:
    """Stands in for a kernel until one of its file is called, as Numba is slow to import."""

    def __init__(self, build: Callable[[], Any], module: dict[str, Any]) -> None:
        self._build, self._module = build, module
        self._built: Any = None

    def __call__(self, *arguments: Any) -> Any:
        with _LOADING:
            for name, value in list(self._module.items()):
                if isinstance(value, _Deferred):
                    self._module[name] = value._built = value._built or value._build()
        return self._built(*arguments)


def _compiled(function: Any, **options: Any) -> Any:
    from numba import njit

    options |= {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True}
    return njit(**options)(function)


def _cached(function: Any) -> Any:
    compiled = _compiled(function)
    # Numba raises this if it finds no folder that it can write in.
    with suppress(RuntimeError):
        compiled._cache = _OptionalCache(function)
    return compiled


class _OptionalCache:
    """Numba's cache, which would otherwise end the program if the disk is full or a file is cut."""

    def __init__(self, function: Any) -> None:
        from numba.core import caching

        self._cache = cast(Any, caching).FunctionCache(function)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, *arguments: Any) -> Any:
        return self._attempt(self._cache.load_overload, arguments)

    def save_overload(self, *arguments: Any) -> None:
        self._attempt(self._cache.save_overload, arguments)

    def _attempt(self, method: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        try:
            return method(*arguments)
        except (OSError, EOFError, UnpicklingError):
            # The index is saved before the code, so it may now point to an older version's code.
            with suppress(OSError):
                Path(self._cache._cache_file._index_path).unlink()
            return None


def _prefetch_intrinsic() -> Any:
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils
    from numba.extending import intrinsic

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        byte, number = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [byte, number, number, number])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        address = builder.bitcast(builder.gep(data, [values[1]]), byte)
        # For reading, into every level of the cache, and as data.
        builder.call(hint, [address, number(0), number(3), number(1)])

    def prefetch(_: Any, array: Any, element: Any) -> Any:
        return types.void(array, types.intp), generate

    return intrinsic(prefetch)


prefetch = cast(Callable[[NDArray[Any], int], None], _Deferred(_prefetch_intrinsic, {}))
"""In a kernel: start fetching this element of a flat array. One outside the array does no harm."""

AHEAD = 12
"""So many turns of a loop hide the wait for memory."""


@inner_kernel
def home_slot(key: int, slots: int) -> int:
    """Where a hash table first looks for a key. `slots` is a power of two."""
    # Unsigned, because the compiler may assume that a signed product never overflows.
    mixed = np.uint64(key) * np.uint64(0x2545F4914F6CDD1D)
    return int(np.int64(mixed >> np.uint64(33)) & (slots - 1))


def table_size(entries: int) -> int:
    """The power of two that keeps a hash table with so many entries at most half full."""
    return 1 << (2 * entries).bit_length()


def with_room(array: NDArray[Scalar], rows: int) -> NDArray[Scalar]:
    """`array` itself if it has so many rows, or else a copy with zeros to spare."""
    if len(array) >= rows:
        return array
    larger = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
