"""The method's rule with the current line lit, and this step's numbers put into its formula."""

from functools import partial
from html import escape

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QSizePolicy

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.controls import button, named
from gridlens.desktop.widgets.layouts import STRETCH, clear, column, holder, row
from gridlens.desktop.widgets.text import label, small_font
from gridlens.engine.language import tr
from gridlens.engine.methods.marks import Ink
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.registry import method_of
from gridlens.engine.methods.rule import Calculation, Line, Working
from gridlens.engine.render.theme import theme_of
from gridlens.resources.tours import TOURS

VERDICT = 7  # characters of room beside a calculation


class Numbers(QLabel):
    """Rich text whose links are quantities. Keys reach them too, and Enter points at one."""

    pointed = Signal(str)  # a quantity's key, or nothing

    def __init__(self, name: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        flags = Qt.TextInteractionFlag
        self.setAccessibleName(name)
        self.setTextInteractionFlags(flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.linkHovered.connect(self.pointed)
        self.linkActivated.connect(self.pointed)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.pointed.emit("")


class StepsPanel(QScrollArea):
    tour_requested = Signal(object)
    visibility_changed = Signal(bool)

    def __init__(self, presentation: Presentation) -> None:
        super().__init__(widgetResizable=True)
        self._presentation = presentation
        self._rule: tuple[Line, ...] = ()
        self._shown: tuple[Working | None, bool] | None = None  # and whether the theme was dark
        self.working: Working | None = None
        self.lines: list[QFrame] = []
        self._lines = column(gap=0)
        self.calculations = Numbers(tr("This step's calculation"))
        self.quantities = Numbers(tr("This step's numbers"))
        self._card = QFrame()
        self._card.setProperty("role", "working")
        self._card.setLayout(column(self.calculations, self.quantities, margin=7, gap=4))
        self._hint = label(
            tr("Point at a purple number to see where it comes from."), "muted", wrap=True
        )
        self._hint.setFont(small_font(self))
        self.question = label(role="strong", wrap=True)
        self.question.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.ask = button(tr("Show me the numbers first"), presentation.playback.ask, "link")
        self.start = button(
            tr("Step through from the start"), partial(presentation.playback.study, 0), "primary"
        )
        self.tour = button(tr("Take the tour"), self._request_tour, "link")
        self._none = label(tr("There are no steps to show."), "muted", wrap=True)
        self.chart = column()  # a method's own, such as GRPC's histogram
        ending = row(self.ask, self.start, self.tour, STRETCH)
        parts = (
            self._none,
            self._lines,
            self._card,
            self.chart,
            self.question,
            ending,
            STRETCH,
            self._hint,
        )
        self.setWidget(holder(column(*parts, gap=7)))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        named(self, tr("Steps"))
        for numbers in (self.calculations, self.quantities):
            numbers.pointed.connect(self._point_at)

    def show_step(self, outcome: Outcome | None, working: Working | None) -> None:
        """Of the picture that is on the canvas, so that the two always agree."""
        rule, self.working = outcome.trace.rule if outcome else (), working
        if rule != self._rule:
            self._rule, self._shown = rule, None
            clear(self._lines)
            self.lines = [self._line(*one) for one in enumerate(rule, 1)]
        playback = self._presentation.playback
        ended = bool(rule) and playback.step == playback.last
        self._none.setVisible(not rule)
        self.ask.setVisible(playback.can_ask)
        self.start.setVisible(ended)
        self.tour.setVisible(ended and self._tour_key() in {one.key for one in TOURS})
        self._refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide) and not event.spontaneous():
            self._refresh()
            self._point_at("")
            self.visibility_changed.emit(event.type() == QEvent.Type.Show)
        return super().event(event)

    def _line(self, number: int, line: Line) -> QFrame:
        words = QLabel(f"<b>{escape(line.title)}.</b> {escape(line.text)}", wordWrap=True)
        words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        digit = label(str(number), "strong")
        digit.setAlignment(Qt.AlignmentFlag.AlignTop)
        frame, layout = QFrame(), row(digit, words)
        layout.setContentsMargins(5, 3, 4, 3)
        layout.setStretch(1, 1)
        frame.setProperty("role", "rule")
        frame.setLayout(layout)
        self._lines.addWidget(frame)
        return frame

    def _refresh(self) -> None:
        working, shown = self.working, (self.working, self._presentation.dark)
        if not self.isVisible() or shown == self._shown:
            return
        self._shown = shown
        for at, frame in enumerate(self.lines):
            if frame.property("lit") != (lit := working is not None and working.line == at):
                frame.setProperty("lit", lit)
                frame.style().polish(frame)
                frame.update()
        self._card.setVisible(bool(working and working.quantities))
        self._hint.setVisible(bool(working and working.quantities))
        self.calculations.setVisible(bool(working and working.formula))
        self.question.setVisible(bool(working and working.upcoming))
        if working:
            self.calculations.setText(self._calculations(working))
            self.quantities.setText(self._quantities(working))
            self.question.setText(tr("Next: {question}", question=working.upcoming))

    def _calculations(self, working: Working) -> str:
        longest = max((len(working.written(one)) for one in working.calculations), default=0)
        fits = self.viewport().width() / self.fontMetrics().averageCharWidth() - VERDICT
        style = "white-space: pre" if longest <= fits else ""
        if longest <= 0.6 * fits and len(working.calculations) == 1:
            style += "; font-size: large"
        rows = "".join(
            f'<tr><td style="{style}">{self._calculation(working, one)}</td>'
            f'<td align="right" valign="middle">{self._verdict(one)}</td></tr>'
            for one in working.calculations
        )
        formula = f'<div style="margin-left: 1px"><i>{escape(working.formula)}</i></div>'
        return f'{formula}<table width="100%" cellspacing="0" cellpadding="1">{rows}</table>'

    def _calculation(self, working: Working, calculation: Calculation) -> str:
        return "".join(self._link(working, key, text) for text, key in working.parts(calculation))

    def _verdict(self, calculation: Calculation) -> str:
        ink = self._ink("green" if calculation.passed else "red")
        return f'<b style="color: {ink}">{escape(calculation.verdict)}</b>'

    def _quantities(self, working: Working) -> str:
        plain, muted = self._ink("strong"), self.palette().placeholderText().color().name()
        rows = []
        for key, one in working.quantities.items():
            link = partial(self._link, working, key)
            rows += [
                f"<tr><td><i>{link(one.symbol, plain)}</i></td>"
                f'<td align="right">{link(one.text)}</td>'
                f'<td width="100%" style="color: {muted}">{link(one.meaning, muted)}</td></tr>'
            ] * bool(one.meaning)
        style = "<style>td { padding: 1px 8px 1px 1px }</style>"
        return f'{style}<table width="100%" cellspacing="0">{"".join(rows)}</table>'

    def _link(self, working: Working, key: str | None, text: str, ink: str = "") -> str:
        """A number that can be pointed at has the colour in which its source lights up."""
        if key is None or not working.quantities[key].source:
            return escape(text)
        style = f"text-decoration: none; color: {ink or self._ink('purple')}"
        return f'<a href="{key}" style="{style}">{escape(text)}</a>'

    def _ink(self, name: Ink) -> str:
        return "#" + bytes(theme_of(self._presentation.dark).inks[name]).hex()

    def _point_at(self, key: str) -> None:
        quantity = self.working.quantities.get(key) if self.working else None
        self._presentation.light(quantity.source if quantity else ())

    def _tour_key(self) -> str:
        outcome = self._presentation.playback.outcome
        return method_of(outcome.settings).key if outcome else ""

    def _request_tour(self) -> None:
        self.tour_requested.emit(next(one for one in TOURS if one.key == self._tour_key()))
