"""Set up a clone in .venv with nothing but Python, then run one task there.

python3 packaging/bootstrap.py app [FILE]     open the window
python3 packaging/bootstrap.py test [ARGS]    run the tests
python3 packaging/bootstrap.py lint           run ruff, mypy and import-linter
python3 packaging/bootstrap.py bundle         build the executables in dist/
python3 packaging/bootstrap.py benchmark      time every feature beside its peers
"""

import compileall
import hashlib
import os
import platform
import runpy
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
VERSION = (ROOT / ".python-version").read_text().strip()
SYSTEM = runpy.run_path(str(ROOT / "desktop" / "system_libraries.py"))

# For each task: the project's extras that it needs, and the arguments for Python.
TASKS = {
    "app": ("", [str(ROOT / "main.py")]),
    "test": (
        "[test]",
        ["-m", "pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "worksteal"],
    ),
    "lint": ("[lint]", ["packaging/lint.py"]),
    "bundle": ("", ["packaging/bundle.py"]),
    "benchmark": ("[test,benchmark]", ["tests/benchmarks/speed.py"]),
}


def install_system_packages(window: bool) -> None:
    packages = SYSTEM["missing_packages"](window=window)
    if not PYTHON.exists() and find_spec("ensurepip") is None:  # Debian ships it separately
        packages.append(f"python{VERSION}-venv")
    if not packages:
        return
    if not shutil.which("apt-get") or os.geteuid() != 0:
        sys.exit(SYSTEM["install_advice"](packages))
    unattended = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run(["apt-get", "update", "-qq"], check=True)
    subprocess.run(["apt-get", "install", "-y", "-qq", *packages], check=True, env=unattended)


def install_project(extras: str) -> bool:
    """Return whether there was anything to do."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()
    receipt = ENVIRONMENT / f"installed-{VERSION}-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if receipt.exists():
        return False
    print(f"Installing GridLens into {ENVIRONMENT}. This happens once.", flush=True)
    if not any(ENVIRONMENT.glob(f"installed-{VERSION}-*")):  # new, interrupted or another Python's
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-e", f".{extras}"], check=True, cwd=ROOT)
    receipt.touch()
    return True


def compile_ahead() -> None:
    """Whatever this leaves undone is compiled on first use."""
    for folder in ("desktop", "engine", "resources"):  # as pip does unless the install is editable
        compileall.compile_dir(ROOT / folder, quiet=1)
    subprocess.run([PYTHON.with_name("gridlens-batch"), "--compile"])


def rerun_on_wanted_python() -> int:
    """Every library has a build for that version, which a newer one may lack."""
    for command in ([f"python{VERSION}"], ["py", f"-{VERSION}"]):  # the second is Windows's
        found = shutil.which(command[0])
        if found and not subprocess.run([*command, "-V"], capture_output=True).returncode:
            return subprocess.call([*command, *sys.argv])
    sys.exit(f"GridLens runs on Python {VERSION}. Install it beside this one, and try again.")


def main() -> int:
    if not platform.python_version().startswith(f"{VERSION}."):
        return rerun_on_wanted_python()
    task, *arguments = sys.argv[1:] or [""]
    if task not in TASKS:
        sys.exit(__doc__)
    extras, command = TASKS[task]
    try:
        install_system_packages(window=task in ("app", "bundle"))
        if install_project(extras) and task not in ("lint", "bundle"):
            compile_ahead()
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up stopped, because this failed: {' '.join(map(str, error.cmd))}")
    return subprocess.call([PYTHON, *command, *arguments], cwd=None if task == "app" else ROOT)


if __name__ == "__main__":
    sys.exit(main())
