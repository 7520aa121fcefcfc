"""Build the one-folder bundle and its archive in dist/, from a wheel in a clean environment."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
PYTHON = WORK / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
ICON = WORK / "gridlens.png"
X86 = platform.machine().lower() in ("x86_64", "amd64")
TIERS = ("x86-64-v3", "x86-64-v2") if X86 else ("generic",)
if sys.platform == "darwin":
    BUNDLE = DIST / "GridLens.app"
    PROGRAM, KERNELS = BUNDLE / "Contents/MacOS/gridlens", BUNDLE / "Contents/Frameworks/kernels"
    PAPERS = BUNDLE / "Contents/Resources"
else:
    BUNDLE = PAPERS = DIST / "gridlens"
    PROGRAM, KERNELS = BUNDLE / "gridlens", BUNDLE / "_internal/kernels"


def run(*command: str | Path, **environment: str) -> None:
    subprocess.run(command, check=True, cwd=WORK, env={**os.environ, **environment})


def install() -> None:
    """PyInstaller cannot follow an editable install, and would take along whatever it found."""
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # setuptools keeps deleted files
    venv.create(WORK / "venv", with_pip=True, symlinks=os.name != "nt")
    run(PYTHON, "-m", "pip", "install", "-q", f"{ROOT}[bundle]")


def draw_icon() -> None:
    from PySide6.QtGui import QColor, QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(QColor(0, 0, 0, 0))
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources/icons/gridlens.svg")).render(painter)
    image.save(str(ICON))


def freeze() -> None:
    options = ("--noconfirm", "--log-level=ERROR", f"--distpath={DIST}", f"--workpath={WORK}")
    run(PYTHON, "-m", "PyInstaller", *options, HERE / "gridlens.spec", GRIDLENS_ICON=str(ICON))
    run(PYTHON, HERE / "notices.py", PAPERS / "THIRD-PARTY-NOTICES.txt", BUNDLE)
    if os.name != "nt":
        PROGRAM.with_name("gridlens-batch").symlink_to(PROGRAM.name)
    if sys.platform == "linux":
        for file in (ICON, HERE / "gridlens.desktop", HERE / "add-to-menu.sh"):
            shutil.copy(file, BUNDLE)
        strip_symbols()


def strip_symbols() -> None:
    for library in BUNDLE.rglob("*.so*"):
        # Stripping breaks the libraries that were patched to be carried inside a wheel.
        if not library.is_symlink() and library.parent.suffix != ".libs":
            run("strip", "--strip-unneeded", library)


def self_test(tier: str, cache: Path) -> None:
    """What it has to compile goes to `cache`."""
    environment = {**os.environ, "GRIDLENS_CPU": tier, "NUMBA_CACHE_DIR": str(cache)}
    environment["QT_QPA_PLATFORM"] = "offscreen"
    done = subprocess.run([PROGRAM, "--self-test"], env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"The self-test failed for {tier}:\n{done.stdout}{done.stderr}")


def warm_tier(tier: str) -> None:
    """The first self-test compiles every kernel into the bundle, and the second needs none."""
    self_test(tier, KERNELS.parent)
    self_test(tier, WORK / tier)
    if missed := [file.name for file in (WORK / tier).rglob("*.nbc")]:
        sys.exit(f"The bundle does not keep these kernels for {tier}: {', '.join(missed)}")


def warm_kernels() -> None:
    print(f"Compiling the kernels for {' and '.join(TIERS)}", flush=True)
    with ThreadPoolExecutor() as threads:
        list(threads.map(warm_tier, TIERS))
    if not any(KERNELS.rglob("*.nbc")):
        sys.exit("The bundle holds no compiled kernels.")
    if sys.platform == "darwin":  # the kernels were added after PyInstaller signed the bundle
        kept = shutil.move(KERNELS, PAPERS / "kernels")
        KERNELS.symlink_to(os.path.relpath(kept, KERNELS.parent))
        run("codesign", "--force", "--deep", "--sign", "-", BUNDLE)


def archive() -> Path:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    name = f"gridlens-{version}-{platform.system()}-{platform.machine()}".lower()
    kind = "zip" if os.name == "nt" else "gztar"
    return Path(shutil.make_archive(str(DIST / name), kind, DIST, BUNDLE.name))


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    install()
    draw_icon()
    freeze()
    warm_kernels()
    files = (file for file in BUNDLE.rglob("*") if file.is_file() and not file.is_symlink())
    print(f"{BUNDLE}: {sum(file.stat().st_size for file in files) / 1e6:.1f} MB")
    print(archive())


if __name__ == "__main__":
    main()
