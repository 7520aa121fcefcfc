#!/usr/bin/env bash
# Try the Windows build on Debian 12, under Wine 8. As root:
#   bash packaging/wine.sh                  the tests, the self-test, then the bundle and its installer
#   bash packaging/wine.sh test [ARGS]      or one of them: test, self-test, bundle
#   bash packaging/wine.sh run PROGRAM ...  any Windows program, such as python
# It needs pip and micromamba, and keeps what it sets up in $GRIDLENS_WINE, by default build/wine.
set -euo pipefail
cd "$(dirname "$0")/.."
TOP=$(realpath -m "${GRIDLENS_WINE:-build/wine}")
PYTHON=$TOP/python SITE=$TOP/python/Lib/site-packages SYSTEM=$TOP/prefix/drive_c/windows/system32
FOR_WINDOWS=(--platform win_amd64 --python-version "$(cat .python-version)" --only-binary=:all:)
export WINEPREFIX=$TOP/prefix WINEDEBUG=-all LANG=C.UTF-8
export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;ucrtbase,mscms=n,b"
export WINEPATH="Z:${PYTHON//\//\\};Z:${PYTHON//\//\\}\\Library\\bin"

# Windows Python cannot use a Linux file or terminal as a standard stream, so it gets pipes.
run() {
    xvfb-run -a -n 164 -s "-screen 0 1400x900x24" bash -c \
        'trap "/usr/lib/wine/wineserver -w" EXIT; /usr/lib/wine/wine64 "$@"' wine "$@" </dev/null 2>&1 | cat
}

# A library that has only the exports listed on standard input.
library() {
    { printf 'LIBRARY %s\nEXPORTS\n' "$1" && cat; } >"$TOP/$1.def"
    x86_64-w64-mingw32-ld --shared -e 0 -o "$SYSTEM/$1.dll" "$TOP/$1.def" "${@:2}"
}
imports_of() { x86_64-w64-mingw32-objdump -p "$SITE/PySide6/$1"; }

install_python() {
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        wine wine64 binutils-mingw-w64-x86-64 xvfb xauth fonts-dejavu-core nsis
    [ -e "$PYTHON/python.exe" ] || CONDA_OVERRIDE_WIN=10 micromamba create -q -y -r "$TOP/mamba" \
        -p "$PYTHON" --platform win-64 -c conda-forge python="$(cat .python-version)" icu
    rm -rf "${PYTHON:?}"/{lib,bin} # to Windows, lib would be a twin of Lib
    # Wine 8 aborts in WMI and lacks CopyFile2. The standard library can do without both.
    rm -f "$PYTHON"/DLLs/_wmi.pyd
    sed -i 's/hasattr(_winapi, "CopyFile2")/False/' "$PYTHON/Lib/shutil.py"
}

install_dependencies() {
    pip wheel -q --no-deps -w "$TOP/wheels" flowio # pure Python, and may come only as source
    # pip judges markers by the host, so what only Windows needs is named.
    pip download -q -d "$TOP/wheels" -f "$TOP/wheels" "${FOR_WINDOWS[@]}" \
        "$(echo "$TOP"/own/*.whl)[test,bundle]" pip setuptools colorama tzdata pefile pywin32-ctypes
    rm -f "$TOP"/wheels/gridlens-*
    install "$TOP"/wheels/*.whl
}
install() { pip install -q --no-compile --no-deps -U --target "$SITE" "${FOR_WINDOWS[@]}" "$@"; }

# Four parts of Windows 10 that Wine 8 lacks.
complete_windows() {
    run wineboot -i
    run winecfg -v win10
    cp "$PYTHON/ucrtbase.dll" "$SYSTEM/"                                     # numpy calls crealf
    echo "ProcessPrng=advapi32.SystemFunction036" | library bcryptprimitives # for Rust's libraries
    local icu
    icu=$(basename "$PYTHON"/Library/bin/icuuc[0-9]*.dll .dll) # Qt calls it by unversioned names
    mv "$PYTHON"/Library/bin/icu{uc,dt}"${icu#icuuc}".dll "$SYSTEM/"
    rm "$PYTHON"/Library/bin/icu*.dll
    imports_of Qt6Core.dll | grep -oiE '\bucnv_\w+' | sort -u |
        sed "s/.*/&=$icu.&_${icu#icuuc}/" | library icuuc
    printf '.globl none\nnone: xor %%eax,%%eax; ret\n' | x86_64-w64-mingw32-as -o "$TOP/none.o"
    imports_of plugins/platforms/qwindows.dll | sed -n '/DLL Name: mscms/I,/^$/p' |
        awk 'NR > 2 && NF {print $3 "=none"}' | library mscms "$TOP/none.o" # no colour profile
}

once() {
    if [ ! -e "$TOP/$2.done" ]; then
        "$1"
        touch "$TOP/$2.done"
    fi
}

set_up() {
    mkdir -p "$TOP"
    rm -rf "$TOP/own" build/lib # setuptools keeps deleted files
    pip wheel -q --no-deps -w "$TOP/own" .
    once install_python python
    once install_dependencies "dependencies-$(cksum <pyproject.toml | cut -d' ' -f1)"
    once complete_windows windows
    install "$TOP"/own/*.whl
}

tests() { run python -m pytest "$@"; }
self_test() { run python main.py --self-test; }

# For trying only: it holds conda's Python.
bundle() {
    PIP_NO_INDEX=1 PIP_FIND_LINKS="Z:$TOP/wheels" PIP_COMPILE=0 run python packaging/bundle.py
    makensis -V2 packaging/installer.nsi
    run dist/gridlens-*-setup.exe /S '/D=C:\GridLens'
    run 'C:\GridLens\gridlens.exe' --self-test
    run reg query 'HKCU\Software\Classes\GridLens.Project' /s
    run 'C:\GridLens\uninstall.exe' /S '_?=C:\GridLens'
}

case "${1:-all}" in
run) run "${@:2}" ;;
test) set_up; tests "${@:2}" ;;
self-test) set_up; self_test ;;
bundle) set_up; bundle ;;
all) set_up; tests; self_test; bundle ;;
*) sed -n '2,6s/^# //p' "$0" >&2 && exit 2 ;;
esac
