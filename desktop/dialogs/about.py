"""What each method does and where it comes from, and what GridLens is."""

from html import escape
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from gridlens.desktop.widgets.basic import STRETCH, Segments, button, column, label, named, row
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
