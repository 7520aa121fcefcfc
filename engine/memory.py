"""Refuse work that would not fit in the memory at hand, before it starts."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gridlens.engine.messages import GridLensError

_TRIFLE = 1 << 22  # asking the system would take longer than filling this many bytes
_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_GROUP_FILES = {  # by controller: version 2 has no name for it
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def _room_in_groups() -> Iterator[int]:
    """What each control group around this process, such as a container, still allows."""
    memberships = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controller, name in (line.split(":", 2) for line in memberships):
        if controller not in _GROUP_FILES:
            continue
        limit, usage, prefix = _GROUP_FILES[controller]
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            folder = _GROUPS / controller / group
            with suppress(OSError, ValueError):  # no limit here
                room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                cached = (stat.get(f"{prefix}{age}_file", 0) for age in ("active", "inactive"))
                yield room + sum(map(int, cached))


def available_memory() -> int:
    """Bytes that this process may still use, under the machine's limits and its own."""
    import psutil

    rooms = [psutil.virtual_memory().available, *_room_in_groups()]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            limit, _ = process.rlimit(kind)
            if limit != psutil.RLIM_INFINITY:
                rooms.append(limit - taken)
    return max(0, int(min(rooms)))


def require_memory(size: int, what: str) -> None:
    """Refuse `what`, a translated phrase such as "Reading a.csv", unless `size` bytes are free."""
    if size > _TRIFLE and size > (free := available_memory()):
        raise GridLensError(
            "{what} needs about {needed:,} MB of memory, and {free:,} MB is free. "
            "Close other programs or use fewer rows.",
            what=what,
            needed=-(-size // 10**6),
            free=free // 10**6,
        )
