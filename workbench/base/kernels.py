"""This module compiles hot loops (kernels) with Numba, and names the array types that they take.

A kernel calls only kernels of its own file and of this one, because Numba's cache does not notice a
change to a callee elsewhere. After changing this file, delete the `.nbi` files. Kernels check no
bounds, so their Python callers must.
"""

import gc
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
    """Make `function` a kernel, which is compiled on first use and releases the GIL.

    The compiled code is cached on disk where that can be written. A kernel must allocate nothing,
    because it runs without Numba's reference counting. That would cost two atomic operations per
    array in every call between kernels.
    """
    return cast(F, _Deferred(partial(_cached, function), function.__globals__))


def inner_kernel(function: F) -> F:
    """Make `function` a kernel that is inlined into other kernels, and that Python cannot call."""
    return cast(
        F, _Deferred(partial(_compiled, function, no_cpython_wrapper=True, forceinline=True), {})
    )


class _Deferred:
    """This stands in for a kernel until one in its file is called, as Numba is slow to import."""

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
    compiled.compile = partial(_without_collecting, compiled.compile)
    # Numba raises this if it finds no folder that it can write in.
    with suppress(RuntimeError):
        compiled.enable_caching()
        cache = compiled._cache
        cache.load_overload = partial(_unless_broken, cache, cache.load_overload)
        cache.save_overload = partial(_unless_broken, cache, cache.save_overload)
    return compiled


def _without_collecting(compile_for: Callable[[Any], Any], signature: Any) -> Any:
    """Compile with the garbage collector paused, which would take an eighth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return compile_for(signature)
    finally:
        if was_enabled:
            gc.enable()


def _unless_broken(cache: Any, method: Callable[..., Any], *arguments: Any) -> Any:
    """Call a method of Numba's cache, so that a full disk or a truncated file is only a miss."""
    try:
        return method(*arguments)
    except (OSError, EOFError, UnpicklingError):
        # The index is saved before the code, so it may now point to an older version's code.
        with suppress(OSError):
            Path(cache._cache_file._index_path).unlink()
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
        # The arguments ask for a read, into every level of the CPU's data cache.
        builder.call(hint, [address, number(0), number(3), number(1)])

    def prefetch(_: Any, array: Any, element: Any) -> Any:
        return types.void(array, types.intp), generate

    return intrinsic(prefetch)


prefetch = cast(Callable[[NDArray[Any], int], None], _Deferred(_prefetch_intrinsic, {}))
"""A kernel calls this to start loading an element of a flat array into the CPU's cache.

An index outside the array does no harm.
"""

AHEAD = 12
"""The number of loop iterations to prefetch ahead, which is enough to hide the wait for memory."""


@inner_kernel
def home_slot(key: int, slots: int) -> int:
    """Return the slot where a hash table first looks for `key`. `slots` is a power of two."""
    # The product is unsigned, because the compiler may assume that a signed one never overflows.
    mixed = np.uint64(key) * np.uint64(0x2545F4914F6CDD1D)
    return int(np.int64(mixed >> np.uint64(33)) & (slots - 1))


def table_size(entries: int) -> int:
    """Return the smallest power of two that `entries` keys fill to less than half.

    >>> table_size(3), table_size(4)
    (8, 16)
    """
    return 1 << (2 * entries).bit_length()


def with_capacity(array: NDArray[Scalar], rows: int) -> NDArray[Scalar]:
    """Return `array` if it has at least `rows` rows, or else a larger copy padded with zeros."""
    if len(array) >= rows:
        return array
    larger = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
