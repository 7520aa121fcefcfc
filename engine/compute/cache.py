"""Compiled kernels on disk, keyed by the content of their source.

numba's own cache goes stale when a kernel calls one in another file, depends on where the
program is installed, and fails on a damaged file.
"""

import hashlib
import pickle
import re
import shutil
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
from numba.core.serialize import dumps
from platformdirs import user_cache_path

_ENGINE = Path(__file__).parents[1]
_ENGINE_IMPORT = re.compile(rb"^from gridlens\.engine\.([\w.]+) import", re.MULTILINE)


def cache_folder() -> Path:
    return Path(numba.config.CACHE_DIR or user_cache_path("gridlens", appauthor=False)) / "kernels"


@cache
def _source(module: str) -> bytes:
    path = _ENGINE.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()


@cache
def _stamp(module: str) -> str:
    """Hash a module of the engine together with all that it imports from the engine."""
    modules = [module]
    for name in modules:
        imported = {found.decode() for found in _ENGINE_IMPORT.findall(_source(name))}
        modules.extend(sorted(imported.difference(modules)))
    sources = [numba.__version__.encode(), *map(_source, modules)]
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


class _Locator(_CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any, file: str) -> None:
        self._py_file = file
        self._module = function.__module__.removeprefix("gridlens.engine.")
        self._name = function.__name__

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder() / f"{self._module}-{_stamp(self._module)}" / self._name)

    def get_source_stamp(self) -> str:
        return _stamp(self._module)

    def get_disambiguator(self) -> str:
        return "0"


class _Storage(CompileResultCacheImpl):  # type: ignore[misc]
    """Compressed, which also adds a checksum: damaged machine code must never be run."""

    _locator_classes = (_Locator,)

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(dumps(super().reduce(compiled)))

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class KernelCache(FunctionCache):  # type: ignore[misc]
    """A cache whose failures cost a compilation and nothing else."""

    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            shutil.rmtree(self.cache_path, ignore_errors=True)
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)
