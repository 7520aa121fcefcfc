import os
import runpy
from itertools import cycle
from pathlib import Path
from string import Formatter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QWidget,
)
from user import write_blobs

from gridlens.desktop.dialogs.help import MethodsDialog
from gridlens.desktop.preferences import install_translators
from gridlens.engine.language import tr, use_translator

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit)
TRANSLATIONS = runpy.run_path(str(Path(__file__).parents[3] / "packaging" / "translations.py"))


def every_state(user):
    user.method("bgn", user.window.boundary)
    for method, page in zip(
        cycle(("auto", "gecm", "grpc", "gecm", "auto")), user.window.sidebar.switches
    ):
        user.method(method)
        user.window.sidebar.open(page)
        user.presentation.inspection.inspect(3)
        user.settle()
        yield [widget for widget in user.window.findChildren(QWidget) if widget.isVisible()]


def test_every_control_has_a_name_and_is_reached_with_tab(user):
    for widgets in every_state(user):
        reached = set()
        for _ in range(150):
            user.window.focusNextChild()
            reached.add(QApplication.focusWidget())
        for control in widgets:
            inner = isinstance(control.parent(), QAbstractItemView) or control.inherits(
                "QScrollBar"
            )
            if isinstance(control, CONTROLS) and control.isEnabled() and not inner:
                name = control.accessibleName() or getattr(control, "text", str)()
                assert name, control
                in_a_row = isinstance(control, QAbstractButton) and control.autoExclusive()
                assert control in reached or in_a_row, name  # arrows move within a row


def test_nothing_is_clipped_at_1280_by_720(user):
    for widgets in every_state(user):
        assert (user.window.width(), user.window.height()) == (1280, 720)
        for widget in widgets:
            plain_label = type(widget) is QLabel and not widget.wordWrap()
            if plain_label or widget.inherits("QPushButton"):
                assert widget.width() >= widget.fontMetrics().horizontalAdvance(widget.text())
        panel = user.window.data
        assert panel.visibleRegion().boundingRect().width() == panel.width()


def test_no_two_commands_share_a_shortcut(user):
    keys = [
        key
        for one in user.window.findChildren(QAction)
        for key in one.shortcuts()
        if not key.isEmpty()
    ]
    assert len(keys) == len({key.toString() for key in keys}) > 20


def test_the_dark_theme_reaches_the_panels_and_the_picture(user):
    for choice, dark in (("dark", True), ("light", False)):
        user.menus.themes[choice].trigger()
        user.settle()
        assert user.shown.dark == dark
        assert (user.window.data.palette().window().color().lightness() < 128) == dark


def test_each_method_is_explained_with_its_source(user):
    user.method("gecm")
    user.keys("F1")
    dialog = user.window.findChild(MethodsDialog)
    assert "2006" in dialog.page.toPlainText()
    dialog.choice.buttons["bgn"].click()
    assert "2015" in dialog.page.toPlainText()
    dialog.close()


def test_html_in_names_stays_text(newcomer, tmp_path):
    odd = "<b>x</b>&amp;'\"; DROP TABLE t; --"
    name = "&lt;a" if os.name == "nt" else "<i>a"  # Windows allows no < in a name
    newcomer.drop(write_blobs(tmp_path / f"{name}.csv", (odd, "=1+1")))
    newcomer.document.change("", columns=(1, 2))
    newcomer.settle()
    newcomer.document.tag(0, name=odd)
    newcomer.click_point(int(newcomer.labels.argmin()))
    assert odd in newcomer.window.inspector.title.text()
    newcomer.window.sidebar.open("steps")
    newcomer.settle()
    for label in newcomer.window.findChildren(QLabel):
        marked_up = odd in label.text() or name in label.text()
        assert not marked_up or label.textFormat() == Qt.TextFormat.PlainText
    newcomer.press("Cluster table")
    model, page = newcomer.window.clusters.model, QTextDocument()
    centre = [one.key for one in model.statistics].index(f"centre {odd}") + 1
    page.setHtml(model.headerData(centre, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole))
    assert odd in page.toPlainText()


@pytest.fixture
def chinese(qapp):
    translators = install_translators(qapp, "zh_CN")
    yield
    use_translator(str)
    for translator in translators:
        qapp.removeTranslator(translator)


def test_every_sentence_is_translated_and_keeps_its_fields(chinese):
    def fields(text):
        return {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name}

    translations = TRANSLATIONS["read"](TRANSLATIONS["FOLDER"] / "gridlens_zh_CN.ts")
    assert sorted(translations) == TRANSLATIONS["sentences"]()
    for english, translated in translations.items():
        assert translated and fields(translated) == fields(english), english
        assert QApplication.translate("GridLens", english) == translated


def test_the_window_and_the_engine_speak_chinese(chinese, user):
    assert user.menus.open.text() == tr("&Open…") != "&Open…"
    assert "簇" in user.window.timeline.caption.text()
