"""The clicked point: why it got its label, and its row as the file has it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QSplitter, QWidget

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.controls import button, named
from gridlens.desktop.widgets.layouts import STRETCH, clear, column, holder, row
from gridlens.desktop.widgets.tables import TextTable, fit_columns, table_view
from gridlens.desktop.widgets.text import label
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.registry import method_of
from gridlens.engine.methods.trace import Explanation
from gridlens.engine.results.result import is_stored


class InspectorPanel(QWidget):
    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation = presentation
        self.title = label(role="strong", wrap=True)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self._reasons = column(gap=12)
        reasons = named(QScrollArea(widgetResizable=True), tr("Why?"))
        reasons.setWidget(holder(column(self._reasons, STRETCH)))
        self.cells = TextTable()
        self._view = table_view(tr("The point's row"), self.cells)
        self._view.horizontalHeader().setStretchLastSection(True)
        parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        parts.addWidget(reasons)
        parts.addWidget(self._view)
        parts.setSizes([3000, 2000])
        self.setLayout(column(self.title, parts))
        presentation.inspection.changed.connect(self._refresh)
        presentation.result_changed.connect(self._refresh)
        presentation.document.tags_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document, inspection = self._presentation.document, self._presentation.inspection
        findings = inspection.value
        clear(self._reasons)
        self._view.setVisible(findings is not None)
        self.title.setVisible(findings is not None)
        if findings is None or inspection.point is None or document.table is None:
            invitation = tr("Click a point to see its row, and why it got its label.")
            text = invitation if inspection.point is None else tr("Working it out…")
            self._reasons.addWidget(label(text, "muted", wrap=True))
            return
        parts = [tr("Line {line:,}", line=findings.line)]
        if found := document.clustering:
            parts.append(document.cluster_title(int(found.labels[inspection.point])))
        if findings.strength is not None:
            parts.append(tr("Strength {value:.2f}", value=findings.strength))
        self.title.setText("  ·  ".join(parts))
        if findings.edits:
            edits = (label(text, wrap=True) for text in findings.edits)
            note = label(tr("The reasons below are from before the edits."), "muted", wrap=True)
            heading = label(tr("Edited by hand"), "heading")
            self._reasons.addWidget(holder(column(heading, *edits, note, gap=5)))
        for outcome, explanation in findings.explanations:
            self._reasons.addWidget(self._why(outcome, explanation))
        cells = list(zip(document.table.names, findings.cells, strict=False))
        self.cells.fill((tr("Column"), tr("Value")), cells)
        fit_columns(self._view)

    def _why(self, outcome: Outcome, explanation: Explanation) -> QWidget:
        method = tr(method_of(outcome.settings).title)
        reasons = [label(reason, wrap=True) for reason in explanation.reasons]
        for reason in reasons:
            reason.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        jump = button(
            tr("Go to step {step:,}", step=explanation.step + 1),
            partial(self._presentation.playback.study, explanation.step, outcome),
            "link",
        )
        if is_stored(outcome):
            jump = button(tr("Run again"), self._presentation.document.rerun, "link")
        elif outcome.trace.steps == 1:
            jump.hide()
        heading = label(tr("Why, by {method}?", method=method), "heading")
        return holder(column(row(heading, STRETCH, jump), *reasons, gap=5))
