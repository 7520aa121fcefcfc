"""Keep what is derived from large objects for as long as they live, and no longer."""

import threading
import weakref
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any

from gridlens.engine.compute.progress import Progress

_PLAIN = (int, float, str, bytes, tuple, frozenset, type(None))
_ONCE: weakref.WeakKeyDictionary[Any, dict[Hashable, tuple[threading.Lock, list[Any]]]]
_ONCE = weakref.WeakKeyDictionary()


def once[T](owner: object, key: Hashable, work: Callable[[], T], progress: Progress) -> T:
    """Do slow work once for its owner, however many threads ask. Waiting can be cancelled."""
    lock, done = _ONCE.setdefault(owner, {}).setdefault(key, (threading.Lock(), []))
    while not lock.acquire(timeout=0.05):
        progress.check()
    try:
        if not done:
            done.append(work())
        value: T = done[0]
        return value
    finally:
        lock.release()


def memoised[**P, T](most: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, but objects count by identity, and take their entries with them.

    Arguments are positional, a `Progress` is ignored, and the value must not refer to them.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        entries: dict[Hashable, tuple[T, list[Any]]] = {}
        lock = threading.RLock()

        def forget(key: Hashable) -> tuple[T, list[Any]] | None:
            with lock:
                return entries.pop(key, None)

        @wraps(function)
        def recall(*args: P.args, **kwargs: P.kwargs) -> T:
            given = [one for one in args if not isinstance(one, Progress)]
            key = tuple(one if isinstance(one, _PLAIN) else (id(one),) for one in given)
            with lock:
                if entry := forget(key):
                    entries[key] = entry
                    return entry[0]
            value = function(*args, **kwargs)
            owners = [one for one in given if not isinstance(one, _PLAIN)]
            watchers = [weakref.ref(owner, lambda _: forget(key)) for owner in owners]
            with lock:
                entries[key] = value, watchers
                for oldest in list(entries)[:-most]:
                    forget(oldest)
            return value

        return recall

    return decorate
