"""The bottom line: how the file was read, what was found, and what is being worked on."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QStatusBar

from gridlens.desktop.model.assessment import Assessment
from gridlens.desktop.model.document import Document
from gridlens.desktop.runner import Jobs
from gridlens.desktop.widgets.controls import button
from gridlens.desktop.widgets.layouts import holder, row
from gridlens.desktop.widgets.text import ElidedLabel, label, menu_text, percent, tip
from gridlens.engine.compute.kernel import COMPILATIONS
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Clustering
from gridlens.engine.results.result import Result, is_stored

POLL_MS = 150  # quicker work never shows a progress bar
NEWS_MS = 8_000
BAR_STEPS = 200


class StatusBar(QStatusBar):
    reading_requested = Signal()

    def __init__(self, document: Document, jobs: Jobs, assessment: Assessment) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document, self._jobs, self._assessment = document, jobs, assessment
        self.reading = button("", self.reading_requested.emit, "link")
        self.reading.setToolTip(tr("See or change how the file is read"))
        self.summary = ElidedLabel("muted")
        self.stage = label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(120)
        self._bar.setAccessibleName(tr("Progress"))
        self.cancel = button(tr("Cancel"), jobs.cancel_foremost, "link")
        self.again = button(tr("Out of date. Run again"), document.rerun, "link")
        self._working = holder(row(self.stage, self._bar, self.cancel))
        line = row(self.reading, self.summary, self.again, self._working, gap=10)
        line.setStretch(1, 1)
        line.setContentsMargins(6, 0, 6, 0)
        self.addPermanentWidget(holder(line), 1)
        self.setFixedHeight(self.fontMetrics().height() + 14)
        self._news = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._news.timeout.connect(self._show_summary)
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._show_progress)
        self._poll.start()
        document.result_changed.connect(self._show_summary)
        assessment.changed.connect(self._show_assessment)
        self._show_summary()
        self._show_progress()

    def announce(self, text: str) -> None:
        """Say for a moment that something was done."""
        self.summary.setText(text)
        self._news.start()

    def _show_assessment(self) -> None:
        if not self._news.isActive():
            self._show_summary()

    def _show_summary(self) -> None:
        table, dataset, result = self._document.table, self._document.dataset, self._document.result
        self.reading.setVisible(table is not None)
        parts = []
        if table:
            self.reading.setText(menu_text(table.description))
            self.reading.setAccessibleName(table.description)
            parts.append(tr("{count:,} rows", count=table.row_count))
        if dataset and dataset.skipped:
            parts.append(tr("{count:,} skipped", count=dataset.skipped))
        unsteady = self._assessment.unsteady
        parts += _findings(result, unsteady) if result else ()
        if dataset and dataset.wide and dataset.wide.seconds:
            parts.append(tr("map {time:,.0f} ms", time=max(1, 1000 * dataset.wide.seconds)))
        self.summary.setText("  ·  ".join(parts))
        if unsteady:
            why = tr(
                "Unsteady: other clusters appear when some of the points are left out. "
                "The cluster table shows which ones come back."
            )
            self.summary.setToolTip(self.summary.toolTip() + tip(why))

    def _show_progress(self) -> None:
        runner = self._jobs.foremost
        progress, compiling = runner.progress if runner else None, COMPILATIONS.running > 0
        self._working.setVisible(progress is not None or compiling)
        self.cancel.setVisible(progress is not None)
        self.again.setVisible(self._document.stale and not self._document.runner.busy)
        stage = progress.stage if progress else ""
        self.stage.setText(tr("Compiling. This happens only once.") if compiling else stage)
        fraction = progress.fraction if progress and not compiling else None
        self._bar.setMaximum(0 if fraction is None else BAR_STEPS)
        self._bar.setValue(round(BAR_STEPS * (fraction or 0)))


def _count(found: Clustering) -> str:
    """Where the count says little, the finding leads."""
    count, finding = len(found.sizes), tr(found.finding)
    text = tr("1 cluster") if count == 1 else tr("{count:,} clusters", count=count)
    if not (finding and count):
        return finding.capitalize() or text
    first, second = (finding.capitalize(), text) if found.undivided else (text, finding)
    return tr("{first} ({second})", first=first, second=second)


def _findings(result: Result, unsteady: bool) -> list[str]:
    parts = []
    if found := result.clustering:
        parts.append(tr("{count}, unsteady", count=_count(found)) if unsteady else _count(found))
        if len(found.sizes) or not found.finding:
            share = percent(1 - found.sizes.sum() / len(result.points))
            parts.append(tr("{share} noise", share=share))
    if result.history:
        parts.append(tr("edited"))
    if any(map(is_stored, result.outcomes)):
        parts.append(tr("as saved"))
    elif result.outcomes:
        parts.append(tr("{time:,.0f} ms", time=max(1, 1000 * result.seconds)))
    return parts
