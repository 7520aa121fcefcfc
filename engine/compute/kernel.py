"""The one way in which functions are compiled."""

import gc
from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

import numba
from numba.core.event import Listener, register
from numba.core.registry import CPUDispatcher

from gridlens.engine.compute.cache import KernelCache
from gridlens.engine.compute.compiler import HelperCompiler, KernelCompiler

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def _helper(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return CPUDispatcher(function, {}, options | {"no_cpython_wrapper": True}, HelperCompiler)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    @cached_property
    def _called(self) -> Any:
        """Other kernels get it as a helper, or it would be optimised again at every level."""
        return _helper(self.py_func, self.targetoptions)

    @property
    def _numba_type_(self) -> Any:
        return self._called._numba_type_

    def _compilation_chain_init_hook(self) -> None:
        """numba would search every installed package for extensions, and import them."""


def kernel[F: Callable[..., Any]](function: F, **options: bool) -> F:
    """Compile on first call, keep the result on disk, and release the GIL while running."""
    # Left unsaid, forceinline is inherited from a helper that calls the kernel.
    given = _OPTIONS | {"nogil": True, "forceinline": False} | options
    compiled = _Kernel(function, {}, given, KernelCompiler)
    compiled._cache = KernelCache(function)
    return cast(F, compiled)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Compile a small helper that only kernels call, into each of its callers."""
    return cast(F, _helper(function, _OPTIONS | {"forceinline": True}))


def is_compiled(function: Any) -> bool:
    """Whether a call of the kernel is likely to need no compiling."""
    return bool(function.signatures or function._cache.has_files)


def lean_kernel[F: Callable[..., Any]](function: F, **options: bool) -> F:
    """A kernel that makes no array, and so counts no references when it passes tuples of them."""
    return kernel(function, _nrt=False, **options)


def vector_kernel[F: Callable[..., Any]](function: F) -> F:
    """A lean kernel whose sums may be reordered, and so vectorised."""
    return lean_kernel(function, fastmath=True)


# In a kernel, a literal or a 32-bit argument would compile its callee a second time.
as_int64 = cast(Callable[[Any], int], numba.int64)


class _Compilations(Listener):  # type: ignore[misc]
    """Whether a kernel is being compiled just now, so that a first run can say why it is slow."""

    running = 0
    started = 0
    _collecting = False

    def on_start(self, event: Any) -> None:
        if not self.running:  # collecting among the compiler's many objects takes a tenth longer
            self._collecting = gc.isenabled()
            gc.disable()
        self.running += 1
        self.started += 1

    def on_end(self, event: Any) -> None:
        self.running -= 1
        if not self.running and self._collecting:
            gc.enable()


COMPILATIONS = _Compilations()
register("numba:compile", COMPILATIONS)
