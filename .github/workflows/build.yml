name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: sudo apt-get update && sudo apt-get install -y libegl1 libgl1 libxkbcommon0
      - run: bash .ci/run

  bundle:
    if: startsWith(github.ref, 'refs/tags/') || github.event_name == 'workflow_dispatch'
    needs: check
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs its builder's glibc or newer. numba has no build for Intel Macs.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - if: runner.os == 'Linux'
        run: >-
          sudo apt-get update && sudo apt-get install -y libegl1 libgl1 libxkbcommon0
          libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0
      - run: python packaging/bootstrap.py bundle
      - uses: actions/upload-artifact@v7
        with:
          name: gridlens-${{ matrix.os }}
          path: dist/gridlens-*

  installer:
    needs: bundle
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: gridlens-windows-2022
          path: dist
      - run: sudo apt-get update && sudo apt-get install -y nsis
      - run: unzip -q dist/gridlens-*.zip -d dist
      - run: makensis -V2 packaging/installer.nsi
      - uses: actions/upload-artifact@v7
        with:
          name: gridlens-windows-installer
          path: dist/gridlens-*-setup.exe
