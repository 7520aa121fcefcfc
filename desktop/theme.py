"""Light and dark looks, and icons in the current text colour."""

from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QImage, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from gridlens.resources import FOLDER, icon_path

# Each colour in the light theme, then in the dark one.
_COLOURS = {
    "window": ("#f5f6f8", "#21252c"),
    "base": ("#ffffff", "#16191e"),
    "hover": ("#e8ebef", "#2e343d"),
    "border": ("#dde1e7", "#343a44"),
    "edge": ("#c6ccd6", "#48505d"),
    "text": ("#1c2330", "#e6e9ee"),
    "muted": ("#5b6574", "#a0a9b7"),
    "faint": ("#98a1ae", "#6b7482"),
    "accent": ("#2563d9", "#3574e8"),
    "link": ("#1d55c0", "#86b2ff"),
    "tint": ("#dfe9fc", "#25385a"),
    "danger": ("#b8282b", "#ff8f8a"),
    "alarm": ("#fde6e4", "#4d2729"),
}
_Role = QPalette.ColorRole
_ROLES = {
    "window": (_Role.Window, _Role.Button, _Role.AlternateBase),
    "base": (_Role.Base, _Role.ToolTipBase, _Role.Light),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "border": (_Role.Mid, _Role.Midlight),
    "edge": (_Role.Dark,),
    "accent": (_Role.Highlight, _Role.Accent),
    "link": (_Role.Link,),
}
_ICON_NAME = "themedIcon"
_ICON_PIXELS = 72  # sharp up to four times the toolbar's size


class Theme(QObject):
    """Styles the application, following the system unless the user chose light or dark."""

    changed = Signal()

    def __init__(self, window: QWidget, choice: str) -> None:
        super().__init__(window)
        self._window = window
        self.choose(choice)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)

    @property
    def dark(self) -> bool:
        system = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return {"light": False, "dark": True}.get(self.choice, system)

    def choose(self, choice: str) -> None:
        self.choice = choice
        self._apply()

    def _apply(self) -> None:
        colours = {name: pair[self.dark] for name, pair in _COLOURS.items()}
        sheet = Template((FOLDER / "style.qss").read_text("utf-8")).safe_substitute(
            colours, icons=(FOLDER / "icons").as_posix()
        )
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if application.styleSheet() != sheet:
            application.setPalette(_palette(colours))
            application.setStyleSheet(sheet)
        targets: list[QAction | QAbstractButton] = list(self._window.findChildren(QAction))
        for target in (*targets, *self._window.findChildren(QAbstractButton)):
            if name := target.property(_ICON_NAME):
                set_icon(target, name)
        self.changed.emit()


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    """Give `target` an icon that keeps up with the theme."""
    target.setProperty(_ICON_NAME, name)
    icon = QIcon()
    for mode, group in (
        (QIcon.Mode.Normal, QPalette.ColorGroup.Active),
        (QIcon.Mode.Disabled, QPalette.ColorGroup.Disabled),
    ):
        icon.addPixmap(_pixmap(name, QApplication.palette().color(group, _Role.Text)), mode)
    target.setIcon(icon)


def _pixmap(name: str, colour: QColor) -> QPixmap:
    drawing = icon_path(name).read_bytes().replace(b"currentColor", colour.name().encode())
    image = QImage(_ICON_PIXELS, _ICON_PIXELS, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(drawing).render(painter)
    return QPixmap.fromImage(image)


def _palette(colours: dict[str, str]) -> QPalette:
    palette = QPalette(QColor(colours["window"]))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[name]))
    palette.setColor(_Role.HighlightedText, QColor("white"))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["faint"]))
    return palette
