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
        include:
          # A Linux bundle needs its builder's glibc or newer, so it is built on Debian 12.
          - { system: linux, os: ubuntu-24.04, container: "python:3.14-bookworm" }
          - { system: windows, os: windows-2022 }
          - { system: macos, os: macos-15 } # numba has no build for Intel Macs
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v7
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python packaging/bootstrap.py bundle
      - uses: actions/upload-artifact@v7
        with:
          name: gridlens-${{ matrix.system }}
          path: dist/gridlens-*

  installer:
    needs: bundle
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: gridlens-windows
          path: dist
      - run: sudo apt-get update && sudo apt-get install -y nsis
      - run: unzip -q dist/gridlens-*.zip -d dist
      - run: makensis -V2 packaging/installer.nsi
      - uses: actions/upload-artifact@v7
        with:
          name: gridlens-windows-installer
          path: dist/gridlens-*-setup.exe
