"""A report of an unexpected error, for the user to copy. Nothing is sent anywhere."""

import platform
import traceback
from importlib.metadata import version

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from gridlens.desktop.widgets.basic import STRETCH, button, column, label, named, row
from gridlens.engine.language import tr


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Unexpected error"))
        self.resize(680, 400)
        self.report = named(QPlainTextEdit(readOnly=True), tr("Error report"))
        self.report.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy = button(tr("Copy the report"), self._copy)
        words = tr(
            "Something went wrong inside GridLens. Your work is still open, and can be saved."
        )
        buttons = row(self.copy, STRETCH, button(tr("Close"), self.accept, "primary"))
        self.setLayout(column(label(words, wrap=True), self.report, buttons, margin=14, gap=10))

    def show_error(self, error: BaseException) -> None:
        where = f"GridLens {version('gridlens')}, Python {platform.python_version()}"
        lines = [f"{where}, {platform.platform()}\n\n", *traceback.format_exception(error)]
        self.report.setPlainText("".join(lines))
        self.show()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.report.toPlainText())
