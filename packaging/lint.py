"""Run ruff, strict mypy and import-linter over the project."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(sys.executable).parent
CONFIG = ROOT / "pyproject.toml"


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        # The checkers cannot follow an editable install, so lay the folders out as installed.
        package = Path(folder) / "gridlens"
        package.mkdir()
        (package / "__init__.py").touch()
        for name in ("engine", "desktop", "resources"):
            (package / name).symlink_to(ROOT / name)
        scripts = [ROOT / "main.py", *(ROOT / "packaging").glob("*.py")]
        mypy = ["--config-file", CONFIG, "--cache-dir", ROOT / ".mypy_cache", "gridlens", *scripts]
        failures = [
            subprocess.call([TOOLS / "ruff", "check"], cwd=ROOT),
            subprocess.call([TOOLS / "ruff", "format", "--check"], cwd=ROOT),
            subprocess.call([sys.executable, "-m", "mypy", *map(str, mypy)], cwd=folder),
            subprocess.call([TOOLS / "lint-imports", CONFIG], cwd=folder),
        ]
    return int(any(failures))


if __name__ == "__main__":
    sys.exit(main())
