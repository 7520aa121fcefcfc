"""Compiled kernels on disk, keyed by the content of their source.

numba's own cache goes stale when a kernel calls one in another file, depends on where the
program is installed, fails on a damaged file, and is not safe for two processes to fill at once.
"""

import ast
import hashlib
import os
import pickle
import re
import secrets
import shutil
import sys
import time
import zlib
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import add_symbol
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import _nrt_python
from numba.core.serialize import dumps
from platformdirs import user_cache_path

_ENGINE = Path(__file__).parents[1]
_PREFIX = "gridlens.engine."
SHIPPED = "GRIDLENS_KERNELS"  # the variable that names a bundle's own kernels, never added to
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


def _hash(*parts: object) -> str:
    """Of the parts and of what the machine code is made for."""
    triple, processor, features = cpu_target.target_context.codegen().magic_tuple()
    system = re.sub(r"(?<=darwin)[\d.]+", "", triple)  # a bundle serves every release of macOS
    target = (system, processor, features, sys.implementation.cache_tag)
    return hashlib.sha256(repr((target, parts)).encode()).hexdigest()[:16]


def completion_mark() -> Path:
    """A folder that exists once this version of the engine has been compiled ahead."""
    sources = (zlib.crc32(path.read_bytes()) for path in sorted(_ENGINE.rglob("*.py")))
    return cache_folder() / f"complete-{_hash(numba.__version__, *sources)}"


@cache
def _name_runtime() -> None:
    """All that a stored kernel needs. numba would compile its runtime, and import its compiler."""
    for name, address in _nrt_python.c_helpers.items():
        add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


def _searched() -> list[Path]:
    return [Path(one) for one in (os.environ.get(SHIPPED), cache_folder()) if one]


class KernelCache(NullCache):  # type: ignore[misc]
    """One file for each signature. Its failures cost a compilation and nothing else.

    The files are compressed, which also adds a checksum: damaged machine code must never be run.
    """

    def __init__(self, function: Any) -> None:
        self._function = function

    def _file(self, signature: Any) -> Path:
        name = f"{self._function.__name__}-{_hash(*map(str, signature))}.nbc"
        return Path(_folder_name(self._function.__module__), name)

    @cached_property
    def has_files(self) -> bool:
        pattern = f"{_folder_name(self._function.__module__)}/{self._function.__name__}-*.nbc"
        return any(any(folder.glob(pattern)) for folder in _searched())

    def load_overload(self, signature: Any, context: Any) -> Any:
        _name_runtime()
        for folder in _searched():
            path = folder / self._file(signature)
            with suppress(OSError):
                os.utime(path.parent)  # in use, so not to be pruned
            with suppress(Exception):  # a damaged pickle can raise anything
                stored, compiled = pickle.loads(zlib.decompress(path.read_bytes()))
                if stored == signature:  # two types may print alike
                    return CompileResult._rebuild(context, *compiled)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process only
            return
        path = cache_folder() / self._file(signature)
        with suppress(Exception):
            # Last come its callees' environments, which only object mode uses. Loading them would
            # import numba's compiler after all.
            stored = (*compiled._reduce()[:-1], ())
            path.parent.mkdir(parents=True, exist_ok=True)
            # Not tempfile, which on Windows retries for hours in a protected folder.
            partial = path.with_suffix(f".{secrets.token_hex(4)}")
            partial.write_bytes(zlib.compress(dumps((signature, stored))))
            partial.replace(path)
            _prune()
