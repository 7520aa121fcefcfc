"""Write the licence notices of everything in a bundle: notices.py OUTPUT BUNDLE.

It runs in the environment that the bundle was built from.
"""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any

NOT_SHIPPED = {"altgraph", "gridlens", "pip", "pyinstaller-hooks-contrib", "setuptools"}
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
REQUIRED = ("GNU LESSER GENERAL PUBLIC LICENSE", "GNU GENERAL PUBLIC LICENSE")
PREFACE = """\
GridLens includes the software below, each part under its own licence.

Qt and PySide6 are used under the GNU LGPL version 3, and GEOS under version 2.1. They are separate
shared libraries in this folder, which you may replace with your own builds. Their code is the same
as published, but on Linux their symbols are stripped. Their source is at https://code.qt.io and
https://libgeos.org. The LGPL version 3, and the GPL that it builds on, are below at basemap-data.

Qt comes with ICU, PCRE2, double-conversion and the code listed at Qt-third-party-code, and with
FreeType, HarfBuzz, libpng and zlib, whose licences are at pillow. Portions are copyright
The FreeType Project (https://freetype.org).

pyogrio carries GDAL, pyproj carries PROJ, and h5py carries HDF5, as shared libraries that you may
replace too. https://github.com/geopandas/pyogrio has the recipe that builds GDAL, and those below
that are part of it, from their sources. Any other library has a section of its own.

Library                   Copyright                           Licence text at
GDAL                      see the text                        pyogrio
PROJ                      see the text                        pyproj
GEOS                      The GEOS contributors               shapely (LGPL 2.1)
libiconv                  1999-2024 Free Software Foundation  shapely (LGPL 2.1)
SpatiaLite, FreeXL        2008-2023 Alessandro Furieri        MPL-1.1
OpenSSL (ssl, crypto)     The OpenSSL Project Authors         pyarrow (Apache 2.0)
LERC                      2016-2026 Esri                      pyarrow (Apache 2.0)
Boost, Zstandard          see the text                        pyarrow
libtiff, libpng, liblzma  see the text                        pillow
libjpeg-turbo             see the text                        pillow
zlib                      Jean-loup Gailly and Mark Adler     pillow
minizip                   1998-2010 Gilles Vollant and others pillow (zlib)
HDF5                      see the text                        h5py
libsz                     see the text                        libaec
SQLite                    public domain

The source of SpatiaLite and FreeXL is at https://www.gaia-gis.it. This software is based in part on
the work of the Independent JPEG Group. The reference systems come from the EPSG Dataset, which IOGP
owns (https://epsg.org/terms-of-use.html). On Windows, msvcp140 and vcruntime140 are
the redistributable files of Microsoft Visual C++.

The coastlines and borders are GSHHG 2.3.6, by Paul Wessel and Walter H. F. Smith, as basemap-data
ships it under the GNU LGPL version 3 or later. They are unmodified files in
_internal/mpl_toolkits/basemap_data, which you may replace. Their source is at
https://www.soest.hawaii.edu/pwessel/gshhg.
"""


def package_notice(package: Distribution) -> tuple[str, str]:
    about = package.metadata
    files = [
        Path(str(file.locate()))
        for file in package.files or ()
        if LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi")
    ]
    stated = about.get_all("License-Expression") or about.get_all("License") or []
    texts = [*stated, *(file.read_text("utf-8", "replace") for file in files), *components(package)]
    return f"{package.name} {package.version}", "\n\n".join(texts)


def components(package: Distribution) -> Iterator[str]:
    """What is built into a wheel, where it has a CycloneDX bill of materials."""
    for file in package.files or ():
        if file.parent.name == "sboms" and file.name.endswith((".cdx.json", "cyclonedx.json")):
            parts = json.loads(file.read_text("utf-8")).get("components", ())
            yield "\n".join(["Built from:", *sorted(set(map(component_line, parts)))])


def component_line(part: dict[str, Any]) -> str:
    licences = (one.get("license", one) for one in part.get("licenses", ()))
    names = (one.get("expression") or one.get("id") or one.get("name", "") for one in licences)
    holder = part.get("copyright") or part.get("author", "")
    return " | ".join(filter(None, (part["name"], part.get("version"), ", ".join(names), holder)))


def python_notice() -> tuple[str, str]:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    files = [place / "LICENSE.txt" for place in places if (place / "LICENSE.txt").exists()]
    text = files[0].read_text("utf-8") if files else "Python Software Foundation License"
    return f"Python {sys.version.split()[0]}", text


def system_notices(bundle: Path) -> Iterator[tuple[str, str]]:
    """The build machine's own libraries, where Debian's records say whose they are."""
    if not shutil.which("dpkg"):
        return
    names = [f"*/{file.name}" for file in bundle.glob("_internal/*.so*") if not file.is_symlink()]
    owners = subprocess.run(["dpkg", "-S", *names], capture_output=True, text=True).stdout
    packages = sorted({line.split(":")[0] for line in owners.splitlines()})
    files = [Path("/usr/share/doc", package, "copyright") for package in packages]
    for file in (*files, *Path("/usr/share/common-licenses").glob("*GPL-[23]*")):
        if file.is_file():
            title = file.parent.name if file.name == "copyright" else file.name
            yield title, file.read_text("utf-8", "replace")


def carried_notices() -> Iterator[tuple[str, str]]:
    """Of libraries that wheels carry without their licences."""
    for file in sorted(Path(__file__).with_name("licences").iterdir()):
        yield file.stem, file.read_text("utf-8")


def unnamed_libraries(bundle: Path, text: str) -> set[str]:
    """A new release of a wheel can bring another library along. Pillow lists all of its own."""
    files = (one for one in bundle.glob("_internal/*.libs/*") if one.parent.stem != "pillow")
    names = {re.split(r"[\W\d_]", file.name.removeprefix("lib"))[0] for file in files}
    return {name for name in names if name.lower() not in text.lower()}


def main(output: Path, bundle: Path) -> None:
    shipped = (one for one in distributions() if one.name.lower() not in NOT_SHIPPED)
    notices = [python_notice(), *sorted(map(package_notice, shipped))]
    notices += [*carried_notices(), *system_notices(bundle)]
    parts = (f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}\n" for title, text in notices)
    text = "\n".join([PREFACE, *parts])
    for title in REQUIRED:
        if not re.search(rf"{title}\s+Version 3", text):
            sys.exit(f"The notices lack the text of the {title}, version 3.")
    if unnamed := unnamed_libraries(bundle, text):
        sys.exit(f"Add the licences of these to packaging/licences: {', '.join(sorted(unnamed))}")
    output.write_text(text, "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
