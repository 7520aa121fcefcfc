"""The Linux libraries that Qt needs and pip cannot install. Set-up reads this file on its own."""

import ctypes
import sys

_FOR_QT = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_A_WINDOW = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_packages(*, window: bool) -> list[str]:
    """Debian's names for the libraries that do not load."""
    needed = {**_FOR_QT, **(_FOR_A_WINDOW if window else {})} if sys.platform == "linux" else {}
    return [package for library, package in needed.items() if not _loads(library)]


def install_advice(packages: list[str]) -> str:
    return (
        "GridLens needs system packages that are missing. On Debian or Ubuntu, run:\n\n"
        f"    sudo apt-get update && sudo apt-get install -y {' '.join(packages)}\n"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
