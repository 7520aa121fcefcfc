"""What the methods do, what GridLens is, and the report of an unexpected error."""

import platform
import traceback
from html import escape
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QTextBrowser, QWidget

from gridlens.desktop.widgets.controls import Segments, button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.text import label
from gridlens.engine.language import tr
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS

METHODS = {**CLUSTERERS, **BOUNDARY_FINDERS}


class MethodsDialog(QDialog):
    def __init__(self, parent: QWidget, key: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("How the methods work"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(600, 480)
        options = [(key, tr(method.title), tr(method.title)) for key, method in METHODS.items()]
        self.choice = Segments(tr("Method"), options, self._explain)
        self.page = named(QTextBrowser(openLinks=False), tr("How this method works"))
        self.page.document().setDocumentMargin(12)
        close = row(STRETCH, button(tr("Close"), self.accept, "primary"))
        self.setLayout(column(self.choice, self.page, close, margin=14, gap=10))
        self.choice.show_value(key)
        self._explain(key)

    def _explain(self, key: str) -> None:
        method = METHODS[key]
        settings = [(kind.label, kind.help) for kind in method.settings.kinds().values()]
        marks = [(layer.title, layer.meaning) for layer in method.layers]
        parts = [f"<p>{escape(tr(method.summary))}</p><p><i>{escape(tr(method.citation))}</i></p>"]
        for heading, entries in ((tr("Settings"), settings), (tr("Marks"), marks)):
            rows = (
                f"<tr><td width=150><b>{escape(tr(name))}</b></td><td>{escape(tr(text))}</td></tr>"
                for name, text in entries
            )
            parts.append(f"<h3>{heading}</h3><table cellpadding=2>{''.join(rows)}</table>")
        self.page.setHtml("".join(parts))


def show_about(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(tr("About GridLens"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setMinimumWidth(420)
    dialog.setLayout(
        column(
            label(f"GridLens {version('gridlens')}", "title"),
            label(
                tr("Finds clusters and their boundaries, and shows how it found them."), wrap=True
            ),
            label(tr("Your data stays on this computer: GridLens uses no network."), wrap=True),
            label(tr("The Chinese interface is model-translated."), "muted", wrap=True),
            row(STRETCH, button(tr("Close"), dialog.accept, "primary")),
            margin=20,
            gap=10,
        )
    )
    dialog.show()


class ReportDialog(QDialog):
    """For the user to copy. Nothing is sent anywhere."""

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
