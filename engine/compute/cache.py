"""Compiled kernels on disk, keyed by the content of their source.

numba's own cache goes stale when a kernel calls one in another file, depends on where the
program is installed, and fails on a damaged file.
"""

import ast
import hashlib
import os
import pickle
import re
import shutil
import time
import zlib
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
from numba.core.serialize import dumps
from platformdirs import user_cache_path

_ENGINE = Path(__file__).parents[1]
_PREFIX = "gridlens.engine."
KEPT_SECONDS = 30 * 86_400  # since its last use, for a folder of another version


def cache_folder() -> Path:
    return Path(numba.config.CACHE_DIR or user_cache_path("gridlens", appauthor=False)) / "kernels"


@cache
def _source(module: str) -> bytes:
    """Empty for a name that is no module of the engine. Packages hold no code."""
    path = _ENGINE.joinpath(*module.removeprefix(_PREFIX).split(".")).with_suffix(".py")
    return path.read_bytes() if module.startswith(_PREFIX) and path.is_file() else b""


@cache
def _imports(module: str) -> list[str]:
    """The modules of the engine that a module imports, where its kernels can see them."""
    # Parsing whole files would delay every start by a fifth of a second.
    head = re.split(rb"\n\r?\n(?:def |class |@)", _source(module), maxsplit=1)[0]
    names, package = [], module.rpartition(".")[0]
    for node in ast.walk(ast.parse(head)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names += [base] if _source(base) else [f"{base}.{one.name}" for one in node.names]
    return [name for name in names if _source(name)]


@cache
def _folder_name(module: str) -> str:
    """A module's name, and a hash of it together with all that it imports from the engine."""
    modules = [module]
    for name in modules:
        modules.extend(sorted(set(_imports(name)).difference(modules)))
    stamp = hashlib.sha256(b"".join([numba.__version__.encode(), *map(_source, modules)]))
    return f"{module.removeprefix(_PREFIX)}-{stamp.hexdigest()[:16]}"


@cache
def _prune() -> None:
    """Delete the folders of other versions, by age, since several may share the cache."""
    for folder in cache_folder().glob("*-" + "[0-9a-f]" * 16):
        unused = time.time() - folder.stat().st_mtime > KEPT_SECONDS
        if unused and folder.name != _folder_name(_PREFIX + folder.name.rpartition("-")[0]):
            shutil.rmtree(folder, ignore_errors=True)


class _Locator(_CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any, file: str) -> None:
        self._py_file = file
        self._folder, self._name = _folder_name(function.__module__), function.__name__

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder() / self._folder / self._name)

    def get_source_stamp(self) -> str:
        return self._folder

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
        with suppress(OSError):
            os.utime(Path(self.cache_path).parent)  # in use, so not to be pruned
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            shutil.rmtree(self.cache_path, ignore_errors=True)
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)
            _prune()
