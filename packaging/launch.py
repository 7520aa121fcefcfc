"""The bundle's one entry script. The name that it was called by says which command it is."""

import os
import platform
import sys
from pathlib import Path

X86_V3 = ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")


def processor_tier() -> str:
    """The bundle holds kernels for these, and for no particular processor."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "generic"
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    return "x86-64-v3" if all(map(features.get, X86_V3)) else "x86-64-v2"


def main() -> int:
    os.environ["GRIDLENS_KERNELS"] = str(Path(__file__).parent / "kernels")
    os.environ["NUMBA_CPU_FEATURES"] = ""
    os.environ["NUMBA_CPU_NAME"] = os.environ.get("GRIDLENS_CPU") or processor_tier()
    if Path(sys.argv[0]).stem.endswith("batch"):
        from gridlens.engine.batch.command import main as batch

        return batch()
    from gridlens.desktop.app import main as window

    return window()


if __name__ == "__main__":
    sys.exit(main())
