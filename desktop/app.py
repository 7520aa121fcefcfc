"""The `gridlens` command. Qt is imported late, so that a missing library gets a plain message."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from gridlens.desktop.system_libraries import install_advice, missing_packages

# Each callback into Python waits this long for a worker that is in Python too, as when compiling.
SWITCH_SECONDS = 0.0002


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="gridlens", description="Find clusters and their boundaries, and see how."
    )
    parser.add_argument("file", nargs="?", type=Path, help="a table or a saved project")
    parser.add_argument(
        "--self-test", action="store_true", help="try every method and file format, then exit"
    )
    parser.add_argument("--version", action="version", version=f"GridLens {version('gridlens')}")
    options = parser.parse_args(arguments)
    _check_system(options.self_test)

    from PySide6.QtCore import QTimer

    from gridlens.desktop.application import Application

    application = Application()
    sys.setswitchinterval(SWITCH_SECONDS)
    if options.self_test:
        from gridlens.desktop.self_test import self_test

        return self_test()

    from gridlens.desktop.preferences import Preferences, install_translators

    gc.disable()  # importing makes many objects and no garbage
    from gridlens.desktop.window import Window
    from gridlens.engine.precompile import compile_in_background

    preferences = Preferences()
    install_translators(application, preferences.get("language", "system"))
    window = Window(preferences)
    sys.excepthook = lambda kind, error, traceback: window.show_error(error)
    window.show()
    gc.freeze()  # later collections skip them, and so never pause the window for long
    gc.enable()
    if options.file:
        window.opener.open_path(options.file)
    application.file_opened.connect(window.opener.open_path)
    QTimer.singleShot(0, compile_in_background)
    return application.exec()


def _check_system(self_test: bool) -> None:
    """Qt would abort, and blame the wrong library."""
    if sys.platform != "linux":
        return
    if not any(map(os.environ.get, ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"))):
        if not self_test:
            sys.exit("There is no display to open a window on. gridlens-batch needs none.")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if packages := missing_packages(window=os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb"):
        sys.exit(install_advice(packages))
